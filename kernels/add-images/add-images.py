import numpy as np


def run(a, b):
    return np.add(a, b)
