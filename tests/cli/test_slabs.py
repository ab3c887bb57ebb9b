"""Data that goes through a GPU in slabs: to overlap the transfers, or since it is too large."""

from pathlib import Path

import nibabel
import numpy as np
import pytest
from scipy import ndimage
from test_chains import load, write_chain

pytestmark = pytest.mark.usefixtures("in_own_folder")

BELOW = """kernel void k(global const float *in, global float *out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) out[y * width + x] = in[min(y + 3, height - 1) * width + x];
}"""
BALL = ndimage.generate_binary_structure(3, 1)


@pytest.fixture
def small(gpu_and_cpu):
    return gpu_and_cpu | {"PRETEND_MEMORY": str(4 << 20)}


def noise(*shape):
    return np.random.default_rng(1).random(shape, np.float32)


def codes(result):
    return {notice["code"] for notice in result["notices"]}


@pytest.mark.parametrize(("reach", "has_seams"), [(3, False), (2, True)])
def test_slabs_count_only_if_their_outputs_are_the_same(cli, gpu_and_cpu, reach, has_seams):
    np.save("in.npy", noise(1025, 1024))
    Path("k.cl").write_text(BELOW)
    Path("k.ksexp").write_text(f"[Experiment]\nversion=2\nsource=k.cl\nreach=0, {reach}\n")

    result = cli.json("run", "k.ksexp", "--arg=in=in.npy", env=gpu_and_cpu)
    device = result["device"]
    assert ("seams" in codes(result)) == has_seams
    assert device["slabs"] == 0 or (
        not has_seams and device["total"]["median"] < device["in_turn"]["median"]
    )


@pytest.mark.slow
@pytest.mark.parametrize(("reach", "has_seams"), [(3, False), (2, True)])
def test_a_conversion_in_a_chain_goes_in_slabs_too(cli, gpu_and_cpu, tmp_path, reach, has_seams):
    np.save("in.npy", noise(1025, 1024))
    Path("k.cl").write_text(BELOW)
    write_chain(tmp_path, "name=threshold", f"source=k.cl\nreach=0, {reach}")

    result = cli.json("run", "chain.ksexp", "--arg=scan=in.npy", env=gpu_and_cpu)
    assert "convert" in [step["kernel"] for step in result["device"]["steps"]]
    assert ("seams" in codes(result)) == has_seams


def test_a_point_operation_may_depend_on_its_place(cli, gpu_and_cpu):
    np.save("in.npy", data := noise(1025, 1024))
    Path("k.cl").write_text(
        BELOW.replace("min(y + 3, height - 1) * width + x]", "y * width + x] + y")
    )

    result = cli.json("run", "k.cl", "--arg=in=in.npy", "--save=out=out.npy", env=gpu_and_cpu)
    assert result["device"]["slabs"] == 0 and "seams" not in codes(result)
    assert np.array_equal(np.load("out.npy"), data + np.arange(1025, dtype=np.float32)[:, None])


@pytest.mark.parametrize(
    ("name", "buffers", "shape", "words", "expect"),
    [
        (
            "gaussian-3d",
            ("volume", "blurred"),
            (301, 40, 52),
            ["--arg=sigma=1", "--once"],
            lambda data: ndimage.gaussian_filter(data, 1, mode="nearest"),
        ),
        (
            "median-filter",
            ("image", "filtered"),
            (2002, 301),
            ["--arg=radius=1"],
            lambda data: ndimage.median_filter(data, 3, mode="nearest"),
        ),
        (
            "open",
            ("mask", "opened"),
            (900, 50, 50),
            ["--once"],
            lambda mask: ndimage.binary_dilation(
                ndimage.binary_erosion(mask, BALL, border_value=1)
            ),
        ),
    ],
)
def test_a_filter_takes_more_than_the_card_holds(cli, small, name, buffers, shape, words, expect):
    data = (noise(*shape) < 0.9).astype(np.uint8) if name == "open" else noise(*shape)
    np.save("in.npy", data)

    files = f"--arg={buffers[0]}=in.npy", f"--save={buffers[1]}=out.npy"
    result = cli.json("run", name, *files, *words, env=small)
    assert "oversized" in codes(result)
    np.testing.assert_allclose(np.load("out.npy"), expect(data), atol=1e-6)
    if "--once" not in words:
        assert result["verdict"]["outcome"] in ("faster", "slower", "even")
        assert result["device"]["upload"]["median"] > 0


def test_so_does_a_cohort_through_a_chain_with_the_level_of_all_the_data(cli, small, tmp_path):
    Path("in").mkdir()
    scan = noise(520, 41, 50) + (np.arange(520) > 400)[:, None, None].astype(np.float32) * 3
    for name in "ab":
        nibabel.save(nibabel.Nifti1Image(scan.T, np.eye(4)), f"in/{name}.nii")
    write_chain(tmp_path, "name=median-3d", "name=threshold")

    cli("batch", "chain.ksexp", "--each=scan=in", "--output=out/{case}.nii", env=small)
    for name in "ab":
        assert np.array_equal(load(f"out/{name}.nii"), scan >= 2)


def test_a_starting_script_is_saved_for_it(cli, small):
    np.save("in.npy", noise(301, 60, 52))
    cli("run", "median-3d", "--arg=volume=in.npy", "--once", "--save-script=s.py", env=small)

    assert "median_filter" in Path("s.py").read_text()


def test_a_users_reach_is_not_trusted_with_that(cli, small):
    np.save("in.npy", noise(1025, 1024))
    Path("k.cl").write_text(BELOW)
    Path("k.ksexp").write_text("[Experiment]\nversion=2\nsource=k.cl\nreach=0\n")

    assert "smaller data" in cli("run", "k.ksexp", "--arg=in=in.npy", env=small, status=1).stderr
    words = "median-3d", "--arg=volume=in.npy", "--arg=radius_y=3", "--once"
    assert "smaller data" in cli("run", *words, env=small, status=1).stderr
