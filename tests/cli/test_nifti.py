"""NIfTI, against nibabel."""

import gzip
import struct
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
import tifffile
from data_files import TYPES, noise

pytestmark = pytest.mark.usefixtures("in_own_folder")

TURN = nib.eulerangles.euler2mat(0.3, -0.2, 0.1)
OBLIQUE = nib.affines.from_matvec(TURN * [-0.7, 0.8, 2.5], [90, -126, -72])


def save(name, array, affine=OBLIQUE, kind=nib.Nifti1Image, order="<"):
    header = kind.header_class(endianness=order)
    kind(array.T, affine, header, dtype=array.dtype).to_filename(name)


def patch(name, offset, layout, *values):
    whole = bytearray(Path(name).read_bytes())
    struct.pack_into(layout, whole, offset, *values)
    Path(name).write_bytes(whole)


@pytest.mark.parametrize("dtype", [t for t in TYPES if t != "f2"])
def test_every_type_version_order_and_packing(convert, dtype):
    random = np.random.default_rng(TYPES.index(dtype))
    cases = [(nib.Nifti1Image, ">", ".nii.gz", ".nii"), (nib.Nifti2Image, ">", ".nii", ".nii.gz")]
    cases += [(nib.Nifti2Image, "<", ".nii.gz", ".nii"), (nib.Nifti1Pair, "<", ".hdr", ".NII")]
    for kind, order, given, made in cases:
        array = noise(dtype, random.integers(1, 7, random.integers(2, 6)))
        save("a" + given, array, kind=kind, order=order)
        assert convert("a" + given, "b" + made).stdout == ""
        found = nib.load("b" + made)
        assert found.get_data_dtype() == dtype
        np.testing.assert_array_equal(np.asarray(found.dataobj).T, array)
        np.testing.assert_allclose(found.get_sform(), OBLIQUE, atol=1e-5)
        np.testing.assert_allclose(found.get_qform(), OBLIQUE, atol=1e-4)


@pytest.mark.parametrize(
    ("slope", "intercept", "dtype"), [(1, -1024, "f4"), (0.1, 3, "f8"), (9999, 1, "f8")]
)
def test_scaling_is_exact(read, slope, intercept, dtype):
    save("a.nii", noise("i2", (3, 700, 600)))
    patch("a.nii", 112, "<ff", slope, intercept)
    found = read("a.nii")
    assert found.dtype == dtype
    np.testing.assert_allclose(found, nib.load("a.nii").get_fdata().T, rtol=1e-15, atol=1e-12)


def test_qform_units_and_time(cli, convert):
    image = nib.Nifti1Image(np.zeros((2, 3, 4, 5), "u1"), None)
    image.set_qform(OBLIQUE, "scanner")
    image.header.set_xyzt_units("micron", "msec")
    image.header["pixdim"][4] = 1500
    image.to_filename("a.nii")
    found = cli.json("inspect", "a.nii")
    assert found["axes"] == ["volume", "depth", "height", "width"]
    assert found["spacing"] == pytest.approx({"width": 7e-4, "height": 8e-4, "depth": 25e-4})
    assert found["orientation"] == "".join(nib.aff2axcodes(OBLIQUE)) == "LAS"
    np.testing.assert_allclose(found["affine"], OBLIQUE[:3] / 1000, atol=1e-8)
    text = cli("inspect", "a.nii").stdout
    assert "0.0007 × 0.0008 × 0.0025 mm, 1.5 s" in text and "left, front, head (LAS)" in text

    convert("a.nii", "b.nii")
    header = nib.load("b.nii").header
    assert header.get_xyzt_units() == ("mm", "sec") and header.get_zooms()[3] == 1.5


def test_a_sheared_grid_gets_no_qform(convert):
    sheared = np.array([[1, 0, 0, 5], [0, 1, 0.5, 6], [0, 0, 2, 7], [0, 0, 0, 1]])
    save("a.nii", noise("u1", (2, 3, 4)), sheared)
    convert("a.nii", "b.nii")
    found = nib.load("b.nii")
    assert found.header["qform_code"] == 0 and (found.affine == sheared).all()


def test_what_nifti_1_cannot_hold(convert):
    array = noise("f2", (2, 40_000))
    np.save("a.npy", array)
    assert convert("a.npy", "a.nii").stdout == ""
    assert isinstance(nib.load("a.nii"), nib.Nifti2Image)
    np.testing.assert_array_equal(np.asarray(nib.load("a.nii").dataobj).T, array)
    np.save("a.npy", np.zeros([1] * 8))
    assert "7 axes" in convert("a.npy", "a.nii", status=1).stderr


def test_colour(convert, read):
    small, deep = noise("u1", (4, 5, 3)), noise("u2", (4, 5, 3))
    tifffile.imwrite("small.tif", small, photometric="rgb")
    tifffile.imwrite("deep.tif", deep, photometric="rgb")
    assert convert("small.tif", "a.nii").stdout == ""
    np.testing.assert_array_equal(np.asarray(nib.load("a.nii").dataobj)["G"].T, small[..., 1])
    np.testing.assert_array_equal(read("a.nii"), small)
    assert "separate volumes" in convert("deep.tif", "a.nii.gz").stdout
    np.testing.assert_array_equal(nib.load("a.nii.gz").dataobj[:, :, 0, 0], deep.swapaxes(0, 1))


def test_gzip_as_other_tools_write_it(read, refusal):
    array = noise("i2", (4, 50, 60))
    save("a.nii", array)
    plain = Path("a.nii").read_bytes()
    members = b"".join(gzip.compress(plain[i : i + 5000]) for i in range(0, len(plain), 5000))
    packed = gzip.compress(plain)
    for content in [members, packed + bytes(512), gzip.compress(plain + b"more"), plain]:
        Path("b.nii.gz").write_bytes(content)
        np.testing.assert_array_equal(read("b.nii.gz"), array)
    Path("b.nii.gz").write_bytes(packed[:9000] + bytes([packed[9000] ^ 1]) + packed[9001:])
    assert "damaged" in refusal("b.nii.gz")


def test_what_is_no_volume(refusal):
    save("a.nii", np.zeros((2, 2), "c8"))
    assert "COMPLEX64" in refusal("a.nii")
    save("b.hdr", np.zeros((2, 2), "u1"), kind=nib.Nifti1Pair)
    Path("b.img").unlink()
    assert ".img" in refusal("b.hdr")
