import numpy as np


def run(volume, axis):
    # Kernelscope counts the axes from x, and NumPy from z.
    return np.fmax.reduce(volume[np.newaxis], -1 - axis)
