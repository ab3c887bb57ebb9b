from scipy import ndimage


def run(volume, sigma_x, sigma_y, sigma_z, radius_x, radius_y, radius_z):
    radius = int(max(radius_x, radius_y, radius_z))
    for axis, sigma in [(-3, sigma_z), (-2, sigma_y), (-1, sigma_x)][-volume.ndim :]:
        volume = ndimage.gaussian_filter1d(
            volume, sigma, axis, mode="nearest", truncate=radius / sigma
        )
    return volume
