"""From a scan to a measured mask: the chain of filters, and the picture that follows it."""

import re

import nibabel
import numpy as np
import pytest
from dicom_files import save_series
from PIL import Image
from scipy import ndimage

SCALE = """kernel void scale(global const float *in, global float *out, float gain) {
  int i = get_global_id(0);
  out[i] = gain * in[i];
}"""


def make_scan(shape=(16, 48, 56), seed=1):
    """A large and a small ball of 300 HU, in noise."""
    z, y, x = (
        np.linspace(-1, 1, side)[index]
        for side, index in zip(shape, np.ogrid[tuple(map(slice, shape))], strict=True)
    )
    balls = (z**2 + y**2 + (x + 0.3) ** 2 < 0.25) | (z**2 + y**2 + (x - 0.7) ** 2 < 0.04)
    return (300 * balls + np.random.default_rng(seed).normal(40, 40, shape)).astype(np.int16)


def save_ct(folder, volume):
    save_series(folder, volume, 2.0 * np.arange(len(volume)), RescaleSlope=1, RescaleIntercept=0)


@pytest.fixture
def scan(tmp_path):
    volume = make_scan()
    save_ct(tmp_path / "smith/ct", volume)
    return volume


def add_filter(window, title):
    window.click("Add Filter")
    window.click(title, "button")


def wait_for_voxels(window, count):
    window.wait_text(rf"inside the mask: {count:,} voxels".replace(",", ",?"))


def keep_largest(mask):
    labels = ndimage.label(mask)[0]
    return labels == 1 + np.bincount(labels.ravel())[1:].argmax()


def test_a_segmentation_by_mouse_in_25_clicks(window, scan, gpu_and_cpu):
    """The manual's tour. A file chooser counts as three clicks."""
    clicks = 0

    def click(*target):
        nonlocal clicks
        clicks += 1
        window.click(*target)

    def choose(path):
        nonlocal clicks
        clicks += 3
        window.choose_file(path)

    window.start(env=gpu_and_cpu)
    click("Kernel", "page tab")
    click("Open Folder of Slices…")
    choose("smith/ct")
    window.find("ct, in smith")
    window.find("Values: scan")
    for title in ("3D Gaussian", "Threshold", "Keep the largest part"):
        click("Add Filter")
        click(title, "button")
    window.find("Output largest", "label")
    figures = window.wait_text(r"inside the mask: ([\d,]+) voxels · ([\d.]+) mL · mean ([\d.]+) HU")

    click("Save As")
    click(re.compile("^NIfTI, compressed|^NIfTI.*gz"))
    window.wait_text(r"ct-largest\.nii\.gz")
    choose("mask.nii.gz")
    window.wait((window.folder / "mask.nii.gz").exists, "the saved mask")
    click("Time It")
    window.wait_text(r"(transfers included|Too noisy .*); outputs match")
    assert clicks <= 25

    image = nibabel.load(window.folder / "mask.nii.gz")
    mask = np.asarray(image.dataobj).T.astype(bool)
    blurred = ndimage.gaussian_filter(scan.astype(np.float32), 2, mode="nearest")
    assert np.array_equal(mask, keep_largest(blurred >= blurred[mask].min() - 1e-3))
    assert 100 < blurred[mask].min() < 240
    assert int(figures[1].replace(",", "")) == mask.sum()
    assert float(figures[2]) == pytest.approx(mask.sum() * 0.5 * 0.75 * 2 / 1000, rel=1e-3)
    assert float(figures[3]) == pytest.approx(scan[mask].mean(), abs=0.5)


def test_the_picture_follows_a_slider_and_keeps_its_slice(window, scan):
    window.start("smith/ct")
    add_filter(window, "Threshold")
    window.wait_text("Otsu’s level")
    window.find("Slice", "slider").set_value(3)
    for low in range(100, 201, 10):
        window.find("Slider for low").set_value(low)
    wait_for_voxels(window, (scan >= 200).sum())
    assert window.get_text("Parameters: low") == "200"
    assert "z 3:" in window.find("Values: Input scan").description

    window.click("Reset low")
    window.wait_text("Otsu’s level")
    assert window.get_text("Parameters: low") == "image.otsu"


def test_filters_are_viewed_moved_removed_and_brought_back(window, scan):
    window.start("smith/ct")
    add_filter(window, "Threshold")
    window.set_text("Parameters: low", "150")
    add_filter(window, "Erosion")
    add_filter(window, "Dilation")
    mask = scan >= 150
    eroded = ndimage.binary_erosion(mask, border_value=1)
    wait_for_voxels(window, ndimage.binary_dilation(eroded).sum())

    window.click("Move filter 3 up")
    window.mouse_click("3. Erosion", "label")
    wait_for_voxels(
        window, ndimage.binary_erosion(ndimage.binary_dilation(mask), border_value=1).sum()
    )
    window.mouse_click("1. Threshold", "label")
    wait_for_voxels(window, mask.sum())

    window.click("Show the last filter")
    window.click("Remove filter 2")
    wait_for_voxels(window, eroded.sum())
    window.click("Undo")
    window.find("2. Dilation", "label")
    window.find("3. Erosion", "label")


def test_the_next_scan_takes_the_place_of_the_last(window, scan):
    other = make_scan((12, 40, 40), seed=2)
    save_ct(window.folder / "jones/ct", other)
    window.start("smith/ct")
    add_filter(window, "Threshold")
    window.set_text("Parameters: low", "150")
    wait_for_voxels(window, (scan >= 150).sum())
    window.click("Open Another Folder of Slices")
    window.choose_file("jones/ct")
    wait_for_voxels(window, (other >= 150).sum())
    assert "jones" in window.dump() and "smith" not in window.dump()


def test_own_source_runs_only_when_asked(window, tmp_path):
    (tmp_path / "scale.cl").write_text(SCALE)
    np.save(tmp_path / "flat.npy", np.full((8, 8), 7, np.float32))

    def wait_for_value(value):
        window.wait(lambda: window.find("Values: Output out").description.endswith(f": {value}"))

    window.start("scale.cl", "flat.npy")
    window.set_text("gain", "2")
    window.find("Not run yet")
    window.click("Run", "button")
    wait_for_value(14)
    window.find("Slider for gain").set_value(3)
    wait_for_value(21)

    window.set_text("Kernel source", SCALE.replace("in[i];", "in[i] + 100;"))
    window.set_text("gain", "4")
    window.find("New or edited source runs only when you ask.")
    wait_for_value(21)
    window.click("Update")
    wait_for_value(128)

    add_filter(window, "Add images")
    window.find("1. scale.cl", "label")
    window.wait(lambda: window.find("Values: Output sum").description.endswith(": 135"))


def test_a_chain_comes_back_without_running(window, scan):
    env = {"GSETTINGS_BACKEND": "keyfile"}
    window.start("smith/ct", env=env)
    add_filter(window, "Threshold")
    window.set_text("Parameters: low", "150")
    add_filter(window, "Keep the largest part")
    window.close()

    window.start(env=env)
    window.find("2. Keep the largest part", "label")
    window.find("Not run yet")
    window.click("Run", "button")
    wait_for_voxels(window, keep_largest(scan >= 150).sum())

    window.click("Save Experiment…")
    window.choose_file("segment.ksexp")
    window.wait((window.folder / "segment.ksexp").exists, "the saved chain")
    assert "name=threshold\nparameter.low=150" in (window.folder / "segment.ksexp").read_text()


def test_millimetres_are_shown_along_each_axis_and_nans_are_pointed_out(window):
    values = make_scan().astype(np.float32)
    values[0, 0, 0] = np.nan
    image = nibabel.Nifti1Image(values.T, np.diag([0.5, 1, 2, 1]))
    image.header.set_xyzt_units("mm")
    image.to_filename(window.folder / "scan.nii")
    window.start("scan.nii")
    add_filter(window, "Threshold")
    window.wait_text("The scan has NaNs")
    add_filter(window, "Closing")
    window.set_text("Parameters: radius", "2mm")
    window.find("= 4 × 2 × 1 voxels")
    window.find("5mm", "label")


def test_a_blur_in_millimetres_follows_the_next_scans_spacing(window):
    values = make_scan().astype(np.float32)
    for name, spacing in [("fine.nii", [0.5, 1, 2]), ("coarse.nii", [2, 2, 4])]:
        image = nibabel.Nifti1Image(values.T, np.diag([*spacing, 1]))
        image.header.set_xyzt_units("mm")
        image.to_filename(window.folder / name)

    def wait_for_blur(*sigmas):
        blurred = ndimage.gaussian_filter(values, sigmas, mode="nearest", truncate=8)
        wait_for_voxels(window, (blurred >= 150).sum())

    window.start("fine.nii")
    add_filter(window, "3D Gaussian")
    window.set_text("Parameters: sigma", "1.5mm")
    window.find("= 3 × 1.5 × 0.75 voxels")
    add_filter(window, "Threshold")
    window.set_text("Parameters: low", "150")
    wait_for_blur(0.75, 1.5, 3)
    window.click("Open Another Scan")
    window.choose_file("coarse.nii")
    wait_for_blur(0.375, 0.75, 0.75)


def test_a_colour_picture_is_said_to_be_filtered_in_grey(window):
    Image.new("RGB", (9, 8), (220, 0, 0)).save(window.folder / "red.png")
    window.start("red.png")
    add_filter(window, "Threshold")
    window.find("The filters see this colour picture in grey.")


def test_a_mask_of_a_projection_lies_over_that(window, scan):
    window.start("smith/ct")
    add_filter(window, "Maximum-intensity projection")
    add_filter(window, "Threshold")
    window.set_text("Parameters: low", "250")
    inside = scan.max(axis=0)[scan.max(axis=0) >= 250]
    window.wait_text(f"inside the mask: {inside.size} .*mean {inside.mean():.1f}")
