from scipy import ndimage


def run(volume, radius_x, radius_y, radius_z):
    size = [2 * int(radius) + 1 for radius in [0] * volume.ndim + [radius_z, radius_y, radius_x]]
    return ndimage.median_filter(volume, size[-volume.ndim :], mode="nearest")
