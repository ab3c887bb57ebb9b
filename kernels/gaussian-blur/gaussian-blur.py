from scipy import ndimage


def run(image, sigma_x, sigma_y, radius_x, radius_y):
    radius = int(max(radius_x, radius_y))
    for axis, sigma in (-2, sigma_y), (-1, sigma_x):
        image = ndimage.gaussian_filter1d(
            image, sigma, axis, mode="nearest", truncate=radius / sigma
        )
    return image
