import numpy as np


def run(a, b):
    return np.multiply(a, b)
