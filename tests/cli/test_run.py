"""The engine, through `run`, against values computed independently."""

import numpy as np
import pytest
from PIL import Image

SCALE = """
__kernel void scale(__global const float *in, __global float *out, float factor, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = factor * in[i];
}
"""


@pytest.fixture
def run(cli, tmp_path):
    """Runs a source on arrays and numbers; returns the JSON result and the buffers in `save`."""

    def run(source, *extra, save=("out",), status=0, timed=False, **args):
        (tmp_path / "k.cl").write_text(source)
        words = [] if timed else ["--once"]
        for name, value in args.items():
            if isinstance(value, np.ndarray):
                np.save(tmp_path / f"{name}.npy", value)
                value = f"{name}.npy"
            words += ["--arg", f"{name.rstrip('_')}={value}"]
        for name in save:
            words += ["--save", f"{name}=saved-{name}.npy"]
        result = cli.json("run", "k.cl", *words, *extra, status=status)
        return result, *(np.load(tmp_path / f"saved-{name}.npy") for name in save)

    return run


def codes(result):
    return {notice["code"] for notice in result["notices"]}


ROWS = """
__kernel void flip(__global const float *in, __global float *out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (CHECK) out[y * PITCH + x] = in[(height - 1 - y) * width + x];
}
"""


@pytest.mark.parametrize(
    ("check", "pitch", "width", "launched"),
    [
        ("x < width && y < height", "width", 263, 320),
        ("x < width && y < height", "width", 264, 264),
        ("x < width && y < height", "get_global_size(0)", 263, 263),
        ("y < height", "width", 263, 263),
    ],
)
def test_a_prime_width_is_padded_where_that_is_safe(run, check, pitch, width, launched):
    data = np.random.default_rng(1).random((31, width), np.float32)
    result, out = run(ROWS.replace("CHECK", check).replace("PITCH", pitch), timed=True, in_=data)

    np.testing.assert_array_equal(out, data[::-1])
    assert result["device"]["steps"][0]["global"] == [launched, 31]
    assert ("set-up" in codes(result)) == (launched == 263)


def test_prime_size_and_the_figures(run, tmp_path):
    data = np.random.default_rng(1).random(1009, np.float32)
    result, out = run(SCALE, "--chart", "chart.svg", timed=True, in_=data, factor=2.5)

    np.testing.assert_array_equal(out, np.float32(2.5) * data)
    assert {b["name"]: b["role"] for b in result["buffers"]} == {"in": "input", "out": "output"}
    timing = result["device"]
    assert timing["steps"][0]["global"] == [1009]
    assert timing["bytes_up"] == timing["bytes_down"] == 0, "a CPU is charged no copies"
    assert timing["kernel"]["median"] == pytest.approx(np.median(timing["kernel"]["samples"]))
    assert "<svg" in (tmp_path / "chart.svg").read_text()


def test_a_picture_gives_width_and_height(run, tmp_path):
    rgb = np.random.default_rng(2).integers(0, 256, (13, 21, 3), np.uint8)
    Image.fromarray(rgb).save(tmp_path / "in.png")
    source = """
    #define ROW get_global_id(1)
    __kernel void flip(__global uchar4 *in, __global float *grey, __global uchar4 *out,
                       __global float *copy, int imageW, int num_rows) {
      int x = get_global_id(0), y = ROW;
      out[y * imageW + x] = in[(num_rows - 1 - y) * imageW + x];
      copy[y * imageW + x] = grey[y * imageW + x];
    }"""
    _, out, copy = run(source, save=("out", "copy"), in_="in.png", grey="in.png")

    np.testing.assert_array_equal(out[..., :3], rgb[::-1])
    assert (out[..., 3] == 255).all()
    np.testing.assert_allclose(copy, rgb @ [0.299, 0.587, 0.114], atol=0.501)


def test_in_place_saves_one_execution(run):
    source = "__kernel void rotate(__global int *step) { step[get_global_id(0)] += 1; }"
    result, out = run(source, save=("step",), timed=True, step=np.arange(50))

    np.testing.assert_array_equal(out, np.arange(50) + 1)
    assert result["buffers"][0]["role"] == "both"


def test_buffers_are_restored_between_samples(run):
    """A second execution on its own output would never end."""
    source = """
    __kernel void once(volatile __global int *out, volatile __global int *both) {
      int i = get_global_id(0);
      while (out[i] != 0 || both[i] != 7) {}
      out[i] = both[i] = 1;
    }"""
    result, out = run(source, "--timeout", "10", timed=True, both=np.full(8, 7))

    assert len(result["device"]["kernel"]["samples"]) > 1
    assert (out == 1).all()


def test_vectors_typedefs_and_wide_integers(run):
    source = """
    typedef float4 quad;
    typedef unsigned long wide;
    __kernel void k(__global const quad *in, __global quad *out, __global const float3 *points,
                    __global float3 *moved, __global wide *keys, float3 shift, wide key) {
      int i = get_global_id(0);
      out[i] = in[i].wzyx;
      moved[i] = points[i] + shift;
      keys[i] = key;
    }"""
    data = np.arange(1024, dtype=np.float32)
    points = np.arange(768, dtype=np.float32).reshape(256, 3)
    args = {"in_": data, "points": points, "shift": "1,2,3", "key": 2**64 - 1}
    result, out, moved, keys = run(source, save=("out", "moved", "keys"), timed=True, **args)

    assert result["device"]["steps"][0]["global"] == [256]
    np.testing.assert_array_equal(out, data.reshape(-1, 4)[:, ::-1].ravel())
    np.testing.assert_array_equal(moved, points + [1, 2, 3])
    assert keys.tolist() == [2**64 - 1] * 256


def test_a_reduction_gets_one_local_size_everywhere(run):
    source = """
    __kernel void sums(__global const int *in, __global int *out, __local int *part) {
      int l = get_local_id(0);
      part[l] = in[get_global_id(0)];
      for (int s = get_local_size(0) / 2; s > 0; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < s) part[l] += part[l + s];
      }
      if (l == 0) out[get_group_id(0)] = part[0];
    }"""
    data = np.random.default_rng(3).integers(-99, 99, 64 * 5)
    result, out = run(source, "--shape", "out=groups.count", timed=True, in_=data)

    np.testing.assert_array_equal(out, data.reshape(5, 64).sum(1))
    assert result["baselines"][0]["steps"][0]["local"] == [64]


def test_lost_values_are_reported(run):
    source = """__kernel void k(__global const uchar *in, __global uchar *out) {
      out[get_global_id(0)] = in[get_global_id(0)]; }"""
    result, out = run(source, "--convert=in=clip", in_=np.array([1, 300, -2, 4.25]))

    assert out.tolist() == [1, 255, 0, 4]
    assert "values-lost" in codes(result)


def test_rounding_to_float_is_only_a_note(run):
    source = "kernel void k(global const float *in, global float *out) { *out = *in; }"
    result, _ = run(source, in_=np.array([0.1]))

    assert [n["severity"] for n in result["notices"] if n["code"] == "values-lost"] == ["note"]


def test_random_values_follow_the_seed_and_the_name(run):
    source = """__kernel void k(__global const float *a, __global const float *b,
                                __global float *out, int n) { out[get_global_id(0)] = SIGN n; }"""
    words = (source, "-DSIGN=-")
    _, a, b, out = run(*words, save=("a", "b", "out"), a="random:-2:2", b="random:-2:2", n=5000)
    _, again = run(*words, save=("a",), a="random:-2:2", b=1, n=5000)

    np.testing.assert_array_equal(a, again)
    assert -2 <= a.min() < -1.9 and 1.9 < a.max() <= 2
    assert abs(np.corrcoef(a, b)[0, 1]) < 0.1
    assert out.tolist() == [-5000] * 5000


def test_a_run_that_changes_nothing_is_flagged(run):
    result, out = run(SCALE, "--global", "8", in_=np.ones(8), factor=2, n=0)

    assert "nothing-changed" in codes(result)
    assert not out.any()


def test_a_wrong_answer_is_exit_3_and_no_speedup(run, tmp_path):
    expected = np.full(100, 2.0)
    expected[37] = 2.01
    np.save(tmp_path / "expected.npy", expected)
    words = (SCALE, "--expect", "out=expected.npy")
    result, _ = run(*words, status=3, timed=True, in_=np.ones(100), factor=2)
    loose, _ = run(*words, "--tolerance", "0.01", in_=np.ones(100), factor=2)

    assert result["verdict"]["outcome"] == "different"
    assert not result["verdict"]["speedup"]
    assert result["comparisons"][0]["first_difference"]["index"] == 37
    assert loose["comparisons"][0]["matches"]


RANDOM = np.random.default_rng(5)
A, B, V = (RANDOM.integers(-9, 9, shape) for shape in [(30, 50), (50, 20), 50])
IDS = "int r = get_global_id(0), c = get_global_id(1);"
PRODUCT = "float s = 0; for (int k = 0; k < K; k++) s += a[r * K + k] * b[N * k + c];"


@pytest.mark.parametrize(
    ("signature", "body", "data", "expected"),
    [
        (
            "int rows, int cols",
            IDS + "if (r < rows && c < cols) out[c * rows + r] = a[r * cols + c];",
            {"a": A},
            A.T,
        ),
        ("int p, int q", IDS + "out[r + c * p] = a[r * q + c];", {"a": A}, A.T),
        (
            "__global float *b, int M, int N, int K",
            IDS + f"if (r >= M || c >= N) return; {PRODUCT} out[r * N + c] = s;",
            {"a": A, "b": B},
            A @ B,
        ),
        (
            "__global float *b, int N, int K",
            IDS + f"{PRODUCT} out[r * N + c] = s;",
            {"a": A, "b": B},
            A @ B,
        ),
        (
            "__global float *v, int rows, int cols",
            "int r = get_global_id(0); if (r < rows)"
            " for (int c = 0; c < cols; c++) out[r] += a[r * cols + c] * v[c];",
            {"a": A, "v": V},
            A @ V,
        ),
        (
            "__global float *f, int taps, int todo",
            "int i = get_global_id(0); if (i < todo)"
            " for (int j = 0; j < taps; j++) if (i - j >= 0) out[i] += f[j] * a[i - j];",
            {"a": V, "f": V[:5]},
            np.convolve(V, V[:5])[:50],
        ),
    ],
    ids=["transpose", "unguarded", "product", "unguarded-product", "matrix-vector", "filter"],
)
def test_sizes_follow_the_kernels_indices(run, signature, body, data, expected):
    source = f"__kernel void k(__global float *a, __global float *out, {signature}) {{ {body} }}"
    _, out = run(source, **data)

    np.testing.assert_array_equal(out, expected)
