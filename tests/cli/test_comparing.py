"""Outputs match only where they do, and rounding at an edge is told from a bug."""

from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("in_own_folder")

SOURCE = """
kernel void copy(global const float *in, global float *out) {
  out[get_global_id(0)] = in[get_global_id(0)]; }
kernel void copy4(global const float4 *in, global float4 *out) {
  out[get_global_id(0)] = in[get_global_id(0)]; }
kernel void edge(global const float *in, global float *out) {
  out[get_global_id(0)] = sin(in[get_global_id(0)]) > 0.6f; }
kernel void nans(global const float *in, global float *out) {
  out[get_global_id(0)] = sqrt(-1 - in[get_global_id(0)]); }
kernel void sparse(global const float *in, global float *out) {
  if (in[get_global_id(0)] < 0.02f) out[get_global_id(0)] = 1; }
"""
RIGHT = np.random.default_rng(6).uniform(1, 2, (256, 4)).astype(np.float32)


@pytest.fixture
def compare(cli):
    def against(name, given, expected, *options, status):
        Path("k.cl").write_text(SOURCE)
        np.save("in.npy", given)
        np.save("expected.npy", expected)
        files = "k.cl", "--arg=in=in.npy", "--expect=out=expected.npy"
        return cli.json("run", *files, "--once", f"--kernel={name}", *options, status=status)

    return against


@pytest.mark.parametrize(
    ("name", "large"),
    [("copy", np.s_[0, 0]), ("copy", np.s_[:200]), ("copy", np.s_[:, 3]), ("copy4", np.s_[:, 3])],
    ids=["hot-pixel", "mostly-markers", "column", "lane"],
)
def test_large_values_hide_no_error_among_small_ones(compare, name, large):
    expected = RIGHT.copy()
    expected[large] = 1e9 * (RIGHT[large] if name == "copy4" or large == np.s_[:, 3] else 1)
    given = expected * np.float32(1 + 2e-5)
    compare(name, given, expected, status=0)

    given[255, 1] += 0.01
    assert compare(name, given, expected, status=3)["comparisons"][0]["different"] == 1


@pytest.mark.parametrize("role", ["scratch", "input"])
def test_a_reference_is_checked_whatever_the_role(compare, role):
    compare("copy", RIGHT, -RIGHT, f"--role=out={role}", status=3)


@pytest.mark.parametrize("expected", [RIGHT[1:], RIGHT.T], ids=["count", "shape"])
def test_a_reference_of_another_size_is_refused(compare, expected):
    assert "expected output" in compare("copy", RIGHT, expected, status=1)["error"]["message"]


def test_rounding_at_an_edge_is_excused_and_one_wrong_value_is_not(compare):
    given = np.linspace(0, 1.5, 1000, dtype=np.float32)
    given[:6] = np.arcsin(0.6) + np.arange(-3, 3) * np.spacing(np.float32(0.64))
    expected = (np.sin(given) > 0.6).astype(np.float32)
    expected[:6] = [1, 1, 1, 0, 0, 0]

    (comparison,) = compare("edge", given, expected, status=0)["comparisons"]
    assert comparison["matches"] and comparison["sensitive"] >= 4

    expected[900] = 0
    (comparison,) = compare("edge", given, expected, status=3)["comparisons"]
    assert comparison["different"] == 1 and comparison["first_difference"]["index"] == 900


@pytest.mark.parametrize(
    ("name", "options", "ending"),
    [
        ("nans", [], "out is all NaN."),
        ("sparse", [], "was never written."),
        ("sparse", ["--arg=out=zeros"], "outputs match."),
    ],
)
def test_an_empty_output_gets_no_verdict(cli, name, options, ending):
    Path("k.cl").write_text(SOURCE)
    data = "--arg=in=random", "--shape=in=1024", "--device=pocl"
    result = cli.json("run", "k.cl", f"--kernel={name}", *data, *options)

    assert result["verdict"]["sentence"].endswith(ending)
