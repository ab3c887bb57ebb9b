from scipy import ndimage


def run(image, radius):
    side = 2 * int(radius) + 1
    return ndimage.median_filter(image, (1,) * (image.ndim - 2) + (side, side), mode="nearest")
