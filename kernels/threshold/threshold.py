import numpy as np


def run(image, low, high):
    return np.logical_and(image >= low, image <= high)
