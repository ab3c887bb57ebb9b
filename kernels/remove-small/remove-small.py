import numpy as np
from scipy import ndimage


def run(mask, least, connectivity):
    if mask.ndim > 3:
        return np.stack([run(volume, least, connectivity) for volume in mask])
    neighbours = ndimage.generate_binary_structure(mask.ndim, connectivity)
    labels = ndimage.label(mask, neighbours)[0]
    is_kept = np.bincount(labels.ravel()) >= least
    is_kept[0] = False
    return is_kept[labels]
