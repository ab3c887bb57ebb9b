import numpy as np


def run(volume, axis):
    # Kernelscope counts the axes from x, and NumPy from z.
    return np.fmax.reduce(volume.reshape(-1, *volume.shape[-2:]), 2 - axis)
