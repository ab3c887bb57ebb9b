import numpy as np
from scipy import ndimage


def edges(picture):
    return np.hypot(*(ndimage.sobel(picture, axis, mode="nearest") for axis in (0, 1)))


def run(image):
    pictures = image.reshape(-1, *image.shape[-2:])
    return np.reshape([edges(picture) for picture in pictures], image.shape)
