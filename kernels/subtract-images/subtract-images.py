import numpy as np


def run(a, b):
    return np.subtract(a, b)
