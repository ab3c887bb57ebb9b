"""Users' own files, bound to a kernel's arguments by `run`."""

import gzip
import json
from pathlib import Path

import nibabel
import numpy as np
import pytest
from PIL import Image

pytestmark = pytest.mark.usefixtures("in_own_folder")

SOURCE = """
kernel void add(global const float *mask, global const float *in, global float *out) {
  int i = get_global_id(0);
  out[i] = in[i] + mask[i];
}

kernel void swap(global const uchar *in, global uchar *out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
  for (int c = 0; c < 3; c++) out[3 * i + c] = in[3 * i + 2 - c];
}

kernel void alpha(global const uchar *in, global uchar *out, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = in[4 * i + 3] - in[4 * i + 1];
}
"""
PICTURE = np.random.default_rng(1).integers(0, 256, (6, 10, 3), np.uint8)


@pytest.fixture
def run(cli, in_own_folder):
    Path("k.cl").write_text(SOURCE)

    def run(kernel, *words, timed=False, **options):
        once = [] if timed else ["--once"]
        return cli("run", "k.cl", f"--kernel={kernel}", *once, *words, **options)

    return run


def test_packed_colours_come_back_as_a_colour_picture(run):
    Image.fromarray(PICTURE).save("in.png")
    run("swap", "--arg=in=in.png", "--pixels=in=rgb", "--save=out=out.png")
    np.testing.assert_array_equal(Image.open("out.png"), PICTURE[..., ::-1])


def test_rgba_gets_an_opaque_alpha_and_a_plain_index_is_grey(run):
    Image.fromarray(PICTURE).save("in.png")
    run("alpha", "--arg=in=in.png", "--pixels=in=rgba", "--save=out=out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), 255 - PICTURE[..., 1])


def test_an_array_is_chosen_by_name(run):
    np.savez("both.npz", first=np.float32([1, 2, 3]), second=np.float32([4, 5, 7]))
    words = ["--arg=in=both.npz", "--arg=mask=1", "--save=out=out.npy"]
    message = run("add", *words, status=2).stderr
    assert "second" in message and "--option in.array=first" in message

    run("add", *words, "--option=in.array=second")
    assert np.load("out.npy").tolist() == [5, 6, 8]


def test_the_output_lies_over_the_scan_and_names_no_patient(run):
    scan = np.random.default_rng(2).integers(-1000, 3000, (5, 4, 3), np.int16)
    affine = np.array([[0, -2, 0, 10], [0.5, 0, 0, -20], [0, 0, 3, 30], [0, 0, 0, 1]])
    image = nibabel.Nifti1Image(scan, affine)
    image.header["descrip"] = "Secret"
    Path("Secret").mkdir()
    image.to_filename("Secret/Secret.nii")
    np.save("Secret/Secret.npy", np.ones(scan.T.shape, np.float32))

    done = run(
        "add",
        *("--arg=mask=Secret/Secret.npy", "--arg=in=Secret/Secret.nii"),
        *("--save=out=out.nii.gz", "--chart=chart.svg", "--json"),
        timed=True,
    )
    saved = nibabel.load("out.nii.gz")
    np.testing.assert_array_equal(saved.get_fdata(), scan + 1)
    np.testing.assert_allclose(saved.affine, affine, atol=1e-5)

    assert [b["name"] for b in json.loads(done.stdout)["buffers"]] == ["mask", "in", "out"]
    assert "Secret" not in done.stdout + done.stderr + Path("chart.svg").read_text()
    assert b"Secret" not in gzip.decompress(Path("out.nii.gz").read_bytes())
