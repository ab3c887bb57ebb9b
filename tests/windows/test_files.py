"""Every library that opens files, with names that no code page but UTF-8 can hold."""

import subprocess
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
from dicom_files import save_series
from PIL import Image
from wine import AWKWARD, windows_path

VOLUME = np.random.default_rng(2).integers(0, 4000, (3, 37, 41)).astype(np.uint16)


def save_nifti(name):
    nibabel.save(nibabel.Nifti1Image(VOLUME.T, np.eye(4)), name)


def save_dicom(name):
    """Each slice goes through another of GDCM's decoders."""
    packers = ["dcmcjpeg", "+e1"], ["dcmcjpls"], ["gdcmconv", "--j2k"]
    for packer, path in zip(packers, save_series(name, VOLUME, range(3), "é"), strict=True):
        subprocess.run([*packer, path.rename("plain"), path], check=True)


WRITERS = {
    "": save_dicom,
    ".nii.gz": save_nifti,
    ".hdr": save_nifti,
    ".tif": lambda name: tifffile.imwrite(name, VOLUME, photometric="minisblack"),
    ".png": lambda name: Image.fromarray(VOLUME.reshape(-1, 41)).save(name),
    ".csv": lambda name: np.savetxt(name, VOLUME.reshape(-1, 41), "%d", ",", newline="\r\n"),
}


@pytest.mark.parametrize("ending", WRITERS)
def test_reading(cli, folder, ending):
    WRITERS[ending](AWKWARD + ending)
    found = cli.json("inspect", windows_path(folder / (AWKWARD + ending)))

    assert np.prod(found["shape"]) == VOLUME.size and found["shape"][-1] == 41
    assert (found["sum"], found["max"]) == (VOLUME.sum(), VOLUME.max())


def test_saving_replaces_files_and_changes_no_byte(cli):
    readers = {
        "é.nii.gz": lambda name: np.asarray(nibabel.load(name).dataobj).T,
        "é.tif": tifffile.imread,
        "é.png": lambda name: np.array(Image.open(name)),
        "é.raw": lambda name: np.fromfile(name, np.uint16),
    }
    np.save("in.npy", VOLUME[0])
    Path("é.tif").write_text("old")
    Path("k.cl").write_text("""__kernel void k(__global const ushort *in, __global ushort *out) {
      out[get_global_id(0)] = in[get_global_id(0)] + 10; }""")
    cli("run", "k.cl", "--once", "--arg=in=in.npy", *(f"--save=out={name}" for name in readers))

    for name, read in readers.items():
        np.testing.assert_array_equal(read(name).ravel(), VOLUME[0].ravel() + 10)


def test_a_missing_file_is_named(cli):
    assert f"“{AWKWARD}.npy”" in cli("inspect", f"{AWKWARD}.npy", status=1).stderr


def test_only_the_command_line_has_a_console(programs):
    """The subsystem is 92 bytes into the PE header, and 3 stands for a console."""
    images = {path.stem: path.read_bytes() for path in programs.glob("*.exe")}
    consoles = [name for name, image in images.items() if image[image.index(b"PE\0\0") + 92] == 3]

    assert consoles == ["kernelscope-cli"] and "kernelscope-worker" in images
