from scipy import ndimage


def run(mask, connectivity):
    neighbours = ndimage.generate_binary_structure(mask.ndim, connectivity)
    return ndimage.label(mask, neighbours)[0]
