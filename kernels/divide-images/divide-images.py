import numpy as np


def run(a, b):
    return np.divide(a, b)
