import numpy as np
from scipy import ndimage


def ball(radii):
    places = np.ogrid[tuple(slice(-int(radius), int(radius) + 1) for radius in radii)]
    return sum((at / max(radii[axis], 0.5)) ** 2 for axis, at in enumerate(places)) < 1 + 1e-6


def run(mask, radius_x, radius_y, radius_z):
    shape = ball(([0] * mask.ndim + [radius_z, radius_y, radius_x])[-mask.ndim :])
    return ndimage.binary_dilation(mask, shape)
