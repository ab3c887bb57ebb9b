"""TIFF, JPEG and folders of pictures, against tifffile and Pillow."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from data_files import TYPES, noise
from PIL import Image

pytestmark = pytest.mark.usefixtures("in_own_folder")

GREY = {"photometric": "minisblack"}
RGB = {"photometric": "rgb"}


@pytest.mark.parametrize("dtype", TYPES)
def test_tiff_in_any_layout(read, dtype):
    cases = [
        ((5, 37, 21), GREY | {"rowsperstrip": 8, "byteorder": ">"}),
        ((2, 37, 21, 3), RGB | {"tile": (16, 16), "compression": "zlib", "bigtiff": True}),
        ((3, 37, 21), RGB | {"planarconfig": "separate", "rowsperstrip": 5}),
        ((3, 37, 21), RGB | {"planarconfig": "separate", "tile": (32, 16)}),
    ]
    for shape, options in cases:
        array = noise(dtype, shape)
        tifffile.imwrite("a.tif", array, metadata=None, **options)
        found = read("a.tif")
        assert found.dtype == dtype
        np.testing.assert_array_equal(found, array)


@pytest.mark.parametrize("dtype", TYPES)
def test_a_saved_tiff_is_exact(convert, read, dtype):
    random = np.random.default_rng(TYPES.index(dtype))
    for n_axes in range(1, 6):
        array = noise(dtype, random.integers(1, 6, n_axes))
        np.save("a.npy", array)
        assert convert("a.npy", "a.tif").stdout == ""
        np.testing.assert_array_equal(tifffile.imread("a.tif").squeeze(), array.squeeze())
        assert read("a.tif").shape == array.shape
        np.testing.assert_array_equal(np.load("read.npy"), array)


@pytest.mark.parametrize(
    ("mode", "compression"),
    [("1", "group4"), ("P", "packbits"), ("LA", "tiff_lzw"), ("RGBA", "raw"), ("YCbCr", "jpeg")],
)
def test_tiff_as_pillow_reads_it(read, convert, mode, compression):
    Image.fromarray(noise("u1", (19, 11, 3))).convert(mode).save("a.tif", compression=compression)
    wanted = Image.open("a.tif").convert("RGB" if mode == "YCbCr" else mode)
    np.testing.assert_array_equal(read("a.tif"), wanted)
    convert("a.tif", "b.tif")
    np.testing.assert_array_equal(Image.open("b.tif"), wanted)


@pytest.mark.parametrize("truncate", [False, True])
def test_imagej_stacks_keep_their_spacing(cli, convert, truncate):
    array = noise("u2", (2, 3, 800, 700))
    about = {"axes": "TZYX", "unit": "micron", "spacing": 2.5, "finterval": 0.5}
    options = {"imagej": True, "resolution": (4, 2), "truncate": truncate, "byteorder": ">"}
    tifffile.imwrite("a.tif", array, metadata=about, **options)
    convert("a.tif", "b.tif")
    for name in ["a.tif", "b.tif"]:
        found = cli.json("inspect", name)
        assert found["spacing"] == pytest.approx({"width": 25e-5, "height": 5e-4, "depth": 25e-4})
        assert (found["shape"], found["time_step"]) == (list(array.shape), 0.5)
    with tifffile.TiffFile("b.tif") as saved:
        np.testing.assert_array_equal(saved.asarray(), array)
        assert saved.imagej_metadata["spacing"] == 0.0025
        start = saved.pages[0].dataoffsets[0]
    assert Path("b.tif").read_bytes()[start : start + array.nbytes] == array.tobytes()


def test_ome_and_channels(cli):
    about = {"axes": "CZYX", "PhysicalSizeX": 2, "PhysicalSizeY": 2, "PhysicalSizeZ": 5}
    tifffile.imwrite("a.ome.tif", noise("u2", (2, 5, 6, 7)), metadata=about, **GREY)
    found = cli.json("inspect", "a.ome.tif")
    assert found["shape"] == [2, 5, 6, 7] and "2 channels, along axis 4" in found["notes"][0]
    assert list(found["spacing"].values()) == [0.002, 0.002, 0.005]

    planes = noise("u2", (3, 6, 7))
    tifffile.imwrite("b.tif", planes, planarconfig="separate", **RGB)
    found = cli.json("inspect", "b.tif", "--option=channels=pixels")
    assert (found["shape"], found["colour"], found["sum"]) == ([6, 7, 3], True, planes.sum())


@pytest.mark.parametrize("n_pages", [31, 33, 101])
def test_a_long_stack_keeps_every_page(read, n_pages):
    array = noise("u2", (n_pages, 5, 6))
    tifffile.imwrite("a.tif", array, compression="zlib", **GREY)
    np.testing.assert_array_equal(read("a.tif"), array)


def test_pages_of_other_sizes(cli):
    with tifffile.TiffWriter("a.tif") as file:
        for side, kind in [(2, 1), (8, 0), (5, 0), (8, 0)]:
            file.write(np.ones((side, side), "u1"), subfiletype=kind, metadata=None)
    found = cli.json("inspect", "a.tif")
    assert found["shape"] == [2, 8, 8] and "1 page" in found["notes"][0]
    assert cli.json("inspect", "a.tif", "--option=series=2")["shape"] == [5, 5]


@pytest.mark.parametrize(("mode", "progressive"), [("L", False), ("RGB", False), ("RGB", True)])
def test_jpeg_as_pillow_reads_it(read, mode, progressive):
    Image.fromarray(noise("u1", (35, 21, 3))).convert(mode).save("a.jpg", progressive=progressive)
    np.testing.assert_allclose(read("a.jpg"), Image.open("a.jpg"), atol=1)


def fill_folder(names, shape=(4, 5)):
    Path("scan").mkdir(exist_ok=True)
    for level, name in enumerate(names):
        Image.fromarray(np.full(shape, level, "u1")).save(f"scan/{name}", quality=100)


@pytest.mark.parametrize("pattern", ["{}.png", "rat 7_z{:03}.TIF", "s{0}_at_9{0}1.jpg"])
def test_a_folder_is_stacked_by_number(cli, read, pattern):
    fill_folder([*(pattern.format(n) for n in [8, 9, 10, 13]), "overview" + pattern[-4:]])
    Path("scan/log.txt").write_text("exposure 2 s")
    assert read("scan")[:, 0, 0].tolist() == [0, 1, 2, 3]
    notes = " ".join(cli.json("inspect", "scan")["notes"])
    assert "after picture 3 of 4. Missing: 2" in notes and "2 files" in notes


def test_a_folder_with_several_series(cli):
    fill_folder([f"z{z}_c{c}.png" for c in range(2) for z in range(3)])
    (choice,) = cli.json("inspect", "scan", status=2)["choices"]
    assert choice["labels"] == ["z0_c0.png, 3 pictures", "z0_c1.png, 3 pictures"]
    found = cli.json("inspect", "scan", "--option=series=2")
    assert (found["shape"], found["min"], found["max"]) == ([3, 4, 5], 3, 5)


def test_a_folder_with_a_bad_slice(refusal):
    fill_folder(["1.png", "2.png"])
    fill_folder(["3.png"], (4, 6))
    assert "“3.png” is 6 × 4" in refusal("scan")
    Path("scan/3.png").write_bytes(b"")
    assert "“3.png”: The file is empty" in refusal("scan")
    fill_folder(["03.png"])
    assert "the number 3" in refusal("scan")
