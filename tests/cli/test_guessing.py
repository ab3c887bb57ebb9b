"""With only its data given, a kernel runs as it was meant to, or says what it needs."""

import json
from pathlib import Path

import nibabel
import numpy as np
import pytest
from scipy import ndimage

pytestmark = pytest.mark.usefixtures("in_own_folder")

RANDOM = np.random.default_rng(4)
PICTURE = RANDOM.integers(1, 255, (12, 40)).astype(np.float32)
VOLUME = RANDOM.integers(1, 255, (3, 7, 9)).astype(np.float32)

# One source, as each costs a second to build.
SOURCE = """
#define ID(axis) get_global_id(axis)
#define TILE 16
typedef __global float *floats;
int place(int x, int y, int width) { return y * width + x; }

kernel void table_first(constant float *curve, floats src, floats dst) {
  dst[ID(0)] = src[ID(0)] * curve[(int)src[ID(0)] % 3]; }
kernel void columns(floats src, floats dst, int a, int b) {
  src += ID(0); dst += ID(0);
  for (float sum = 0; b > 0; b--, src += a, dst += a) *dst = sum += *src; }
kernel void row_sums(floats src, floats dst, int a) {
  for (int x = 0; x < a; x++) dst[ID(0)] += src[place(x, ID(0), a)]; }
kernel void fours(floats src, floats dst, int n) {
  if (ID(0) < n) dst[ID(0)] = src[4 * ID(0)] + src[4 * ID(0) + 3]; }
kernel void taps(floats src, floats weights, floats dst, int r, int2 dims) {
  int x = ID(0), y = ID(1);
  if (x >= dims.x || y >= dims.y) return;
  for (int k = -r; k <= r; k++)
    dst[place(x, y, dims.x)] += weights[k + r] * src[place(clamp(x + k, 0, dims.x - 1), y, dims.x)];
}
kernel void tiles(floats src, floats dst, int a, int b) {
  int x = get_group_id(0) * TILE + get_local_id(0), y = get_group_id(1) * 8 + get_local_id(1);
  if (x < a && y < b) dst[place(y, x, b)] = src[place(x, y, a)]; }
kernel void bins(global const uchar *src, global int *dst) { atomic_inc(&dst[src[ID(0)]]); }
kernel void grey(floats src, floats dst, int width) {
  int i = place(ID(0), ID(1), width); dst[i] = src[3 * i] + src[3 * i + 2]; }
kernel void down(floats src, floats dst, int width, int height) {
  int x = ID(0), y = ID(1);
  dst[place(x, y, width)] = src[place(x, min(y + 1, height - 1), width)]; }
kernel void step_down(read_only image2d_t src, write_only image2d_t dst) {
  const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  int2 at = (int2)(ID(0), ID(1));
#ifdef NEVER
  write_imageui(dst, at, read_imageui(src, edge, at));
#else
  write_imagef(dst, at, read_imagef(src, edge, at + (int2)(0, 1)) - read_imagef(src, edge, at));
#endif
}
kernel void steps(floats src, floats dst, int n) {
  if (ID(0) < n) dst[ID(0)] = src[ID(0) + 1] - src[ID(0)]; }
kernel void padded(floats src, floats dst) {
  for (int k = 0; k < 3; k++) dst[ID(0)] += src[ID(0) + k]; }
kernel void fixed(floats src, floats dst) { dst[ID(1) * 64 + ID(0)] = src[ID(1) * 64 + ID(0)]; }
kernel void few(floats src, floats dst) { if (ID(0) < 100) dst[ID(0)] = src[ID(0)]; }
kernel void scaled(floats src, floats flat, floats dst, float gain, int size, int unused) {
  dst[ID(0)] = size + gain * src[ID(0)] / flat[ID(0)]; }
kernel void minus(floats src, floats other, floats dst) { dst[ID(0)] = src[ID(0)] - other[ID(0)]; }
kernel void bytes(global const uchar *src, floats dst) { dst[ID(0)] = src[ID(0)]; }
kernel void points(global const float4 *src, floats dst) { dst[ID(0)] = src[ID(0)].w; }
"""
NEXT_ROW = np.concatenate([VOLUME[:, 1:], VOLUME[:, -1:]], 1)
COLOUR = RANDOM.integers(1, 255, (6, 7, 3)).astype(np.float32)


@pytest.fixture
def run(cli):
    def run_kernel(name, *options, status=0, env=None, **data):
        Path("k.cl").write_text(SOURCE)
        for key, values in data.items():
            np.save(f"{key}.npy", values)
        words = [f"--arg={key}={key}.npy" for key in data] + ["--save=dst=dst.npy", *options]
        return cli.json("run", "k.cl", "--once", f"--kernel={name}", *words, status=status, env=env)

    return run_kernel


def questions(done):
    return [n["about"] for n in done["notices"] if n["code"] == "unknown-value"]


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("table_first", {"curve": [1.0, 2, 3]}, PICTURE * (PICTURE % 3 + 1)),
        ("row_sums", {}, PICTURE.sum(1)),
        ("fours", {}, PICTURE.ravel()[::4] + PICTURE.ravel()[3::4]),
        (
            "taps",
            {"weights": [1.0, 2, 3, 4, 5]},
            ndimage.correlate1d(PICTURE, [1, 2, 3, 4, 5], mode="nearest"),
        ),
        ("steps", {}, np.diff(PICTURE.ravel())),
        ("tiles", {}, PICTURE.T),
        ("bins", {}, np.bincount(PICTURE.astype(int).ravel(), minlength=256)),
        ("grey", {"src": COLOUR}, COLOUR[..., 0] + COLOUR[..., 2]),
        ("down", {"src": VOLUME}, NEXT_ROW),
        ("down", {"src": np.stack([VOLUME, -VOLUME])}, np.stack([NEXT_ROW, -NEXT_ROW])),
        ("step_down", {"src": VOLUME}, NEXT_ROW - VOLUME),
    ],
)
def test_the_kernel_and_its_data_tell_the_rest(run, name, data, expected):
    done = run(name, **{"src": PICTURE} | data)

    assert questions(done) == []
    np.testing.assert_array_equal(np.load("dst.npy"), expected)


def test_an_image_that_is_written_holds_what_is_written(run):
    run("step_down", src=np.array([[255], [0]], np.uint8))

    assert np.load("dst.npy").ravel().tolist() == [-1, 0]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("scaled", ["flat", "gain", "size"]),
        ("few", ["Global size"]),
        ("padded", ["Global size"]),
        ("columns", ["a", "b"]),
    ],
)
def test_what_is_unknown_is_asked_for(run, name, expected):
    done = run(name, src=PICTURE, status=(0, 1))
    said = done["error"]["message"] if "error" in done else " ".join(questions(done))

    assert [name for name in expected if name in said] == expected and "unused:" not in said


def test_a_stand_in_gets_times_but_no_verdict(cli):
    Path("k.cl").write_text(SOURCE)
    options = "--kernel=scaled", "--arg=src=random", "--shape=src=64", "--arg=size=2"
    result = cli.json("run", "k.cl", *options, "--device=pocl")

    assert result["verdict"]["outcome"] == "unverified" and result["verdict"]["speedup"] is None
    assert result["verdict"]["sentence"].endswith("until you fill in: flat, gain.")
    assert result["device"]["total"]["median"] > 0
    assert "--arg gain=" in json.dumps(result["notices"])


def test_without_clang_the_work_is_asked_for(run):
    done = run("minus", src=PICTURE, other=PICTURE, env={"KERNELSCOPE_CLANG": "/nowhere/clang"})

    assert questions(done) == ["Global size"] and "Install Clang" in json.dumps(done["notices"])


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("fixed", {"src": PICTURE}, "rows of 64"),
        ("few", {"src": PICTURE[0]}, "100 values"),
        ("minus", {"src": PICTURE, "other": PICTURE.T}, "--grid other=ignore"),
        ("minus", {"src": PICTURE, "other": PICTURE[1:]}, "480 values"),
        ("points", {"src": PICTURE[:, :3]}, "rows have 3 values"),
        ("bytes", {"src": [-1, 5]}, "--convert src=clip"),
        ("bytes", {"src": [0.25, 5]}, "--convert src=round"),
        ("bytes", {"src": [np.nan, 5]}, "NaN"),
        ("minus", {"src": [2**24 + 1], "other": [0.0]}, "cannot tell apart"),
        ("minus", {"src": [1e-60], "other": [0.0]}, "so small"),
        ("minus", {"src": [1e60], "other": [0.0]}, "holds only"),
    ],
)
def test_what_cannot_go_together_is_refused(run, name, data, words):
    assert words in run(name, status=1, **data)["error"]["message"]
    assert not Path("dst.npy").exists()


@pytest.mark.parametrize(("how", "expected"), [("clip", [0, 0, 255]), ("rescale", [0, 51, 255])])
def test_a_conversion_is_the_users_choice_and_is_saved(run, how, expected):
    run("bytes", f"--convert=src={how}", "--save-experiment=k.ksexp", src=[-100, 0, 400])

    assert np.load("dst.npy").tolist() == expected
    assert f"convert={how}" in Path("k.ksexp").read_text()


def test_a_scan_that_lies_otherwise_is_refused_or_reoriented(run):
    scan = nibabel.Nifti1Image(VOLUME, np.diag([2.0, 3, 4, 1]))
    nibabel.save(scan, "a.nii")
    nibabel.save(scan.as_reoriented([[2, -1], [0, 1], [1, -1]]), "b.nii")
    nibabel.save(nibabel.Nifti1Image(VOLUME, np.diag([2.0, 3, 5, 1])), "c.nii")
    turned, other = (("minus", "--arg=src=a.nii", f"--arg=other={name}.nii") for name in "bc")

    assert "--grid other=reorient" in run(*turned, status=1)["error"]["message"]
    assert "another grid" in run(*other, "--grid=other=reorient", status=1)["error"]["message"]
    run(*turned, "--grid=other=reorient")
    assert np.load("dst.npy").shape == VOLUME.T.shape and not np.load("dst.npy").any()


def test_an_example_keeps_time_points_apart(cli):
    series = np.stack([np.zeros((6, 5, 7), np.float32), np.full((6, 5, 7), 1000, np.float32)])
    np.save("in.npy", series)
    result = cli.json("run", "gaussian-3d", "--arg=volume=in.npy", "--save=blurred=out.npy")

    np.testing.assert_allclose(np.load("out.npy"), series, atol=0.01)
    assert all(c["matches"] for b in result["baselines"] for c in b["comparisons"])


def test_matrices_of_the_wrong_sizes_are_refused(cli):
    np.save("a.npy", np.ones((3, 4)))
    np.save("b.npy", np.ones((5, 2)))
    refused = cli("run", "matrix-product", "--once", "--arg=a=a.npy", "--arg=b=b.npy", status=1)

    assert "do not go together" in refused.stderr
