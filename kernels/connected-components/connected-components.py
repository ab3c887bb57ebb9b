import numpy as np
from scipy import ndimage


def run(mask, connectivity):
    if mask.ndim > 3:
        return np.stack([run(volume, connectivity) for volume in mask])
    neighbours = ndimage.generate_binary_structure(mask.ndim, connectivity)
    return ndimage.label(mask, neighbours)[0]
