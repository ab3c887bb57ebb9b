"""A vectorised kernel computes what its source says."""

import os
from pathlib import Path

import numpy as np
import pytest
import random_kernels

pytestmark = pytest.mark.usefixtures("in_own_folder")

N = 37  # no multiple of any width
VALUES = np.random.default_rng(3).uniform(1, 9, 4 * N).astype(np.float32)
FIRST = VALUES[:N]
IDS = np.arange(N)
# More of them: KS_SEEDS=500 build-aux/test tests/cli/test_widening.py
SEEDS = int(os.environ.get("KS_SEEDS", 12))


@pytest.fixture
def run(cli):
    """Runs `k` vectorised, and gives its buffer `out`."""

    def run_kernel(source, given, out, *options, device="vectorised"):
        Path("k.cl").write_text(source)
        np.save("in.npy", given)
        shape = f"--shape=out={out}"
        files = "k.cl", "--kernel=k", "--arg=in=in.npy", "--save=out=out.npy"
        run_kernel.done = cli.json("run", *files, "--once", f"--device={device}", shape, *options)
        notices = " ".join(notice["text"] for notice in run_kernel.done["notices"])
        assert run_kernel.done["device"]["vectorised"] == (device == "vectorised"), notices
        return np.load("out.npy").ravel()

    return run_kernel


def kernel(body, before=""):
    return f"""{before}
__kernel void k(__global const float *in, __global float *out) {{
  int i = get_global_id(0);
  {body}
}}"""


CASES = {
    "idle lanes neither load nor divide": (
        "int far = i < 5 ? 0 : 400000000, by = i % 3; out[i] = 0;"
        "if (i < 5) out[i] = in[far + i]; if (by != 0) out[i] += 12 / by;",
        np.where(IDS < 5, FIRST, 0) + np.array([0, 12, 6])[IDS % 3],
    ),
    "a branch that no lane takes": (
        "out[i] = 1; int none = in[0] < 0; if (in[i] < 0) out[i] = in[400000000] + 5 / none;",
        np.ones(N),
    ),
    "vectors": (
        "float4 v = vload4(i, in); out[i] = dot(v.xyz, v.wzy) + length(v.lo);",
        [v[0] * v[3] + 2 * v[1] * v[2] + np.hypot(v[0], v[1]) for v in VALUES.reshape(N, 4)],
    ),
    "structs": (
        "Pair p = ((__global const Pair *)in)[i]; swap(&p); out[i] = p.a - 2 * p.b;",
        VALUES[1 : 2 * N : 2] - 2 * VALUES[: 2 * N : 2],
        "typedef struct { float a, b; } Pair;"
        "void swap(Pair *p) { float a = p->a; p->a = p->b; p->b = a; }",
    ),
    "a constant table and a private array": (
        "float own[3] = {0}; own[i % 3] = table[i & 3]; out[i] = own[1] + 2 * own[2];",
        IDS % 3 * np.array([0.5, 1.5, 2.5, 3.5])[IDS % 4],
        "__constant float table[] = {0.5f, 1.5f, 2.5f, 3.5f};",
    ),
    "doubles": ("out[i] = ((double)in[i] + 1e9) - 1e9;", FIRST),
    "atomics": (
        "if (i % 2) atomic_add((__global int *)out + i % 3, 0x100000);",
        np.bincount(IDS[1::2] % 3, minlength=N).astype(np.int32).__lshift__(20).view(np.float32),
    ),
    "calls that all lanes share, with other arguments for each vector": (
        "float sum = 0; int g = get_group_id(0);"
        "for (int t = 0; t < 5000; t++) sum += sin(0.01f * (t % 7 + g)); out[i] = sum / 5000;",
        np.full(N, np.sin(0.01 * (np.arange(5000) % 7)).mean()),
    ),
    "a choice of buffer": (
        "__global const float *from = i % 2 ? in : out + i; out[i] = 3; out[i] = *from;",
        np.where(IDS % 2, FIRST[0], 3),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_what_a_kernel_can_hold(run, name):
    body, expected, *before = CASES[name]
    options = f"--global={N}", f"--local={N}", "--arg=out=zeros"

    np.testing.assert_allclose(run(kernel(body, *before), VALUES, N, *options), expected, rtol=1e-4)


def test_three_axes(run):
    volume = VALUES[: 3 * 5 * 9].reshape(3, 5, 9)
    body = "int y = get_global_id(1), z = get_global_id(2);"
    body += "out[(i * 5 + y) * 3 + z] = in[(z * 5 + y) * 9 + i];"

    assert (run(kernel(body), volume, 135, "--global=9,5,3") == volume.T.ravel()).all()


def test_a_return_before_a_barrier_works_as_on_a_gpu(run):
    body = """__local float near[32];
      int own = get_local_id(0);
      if (i >= 37) return;
      near[own] = in[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = near[own / 2];"""
    got = run(kernel(body), VALUES, N, "--global=64", "--local=32")

    assert (got == FIRST[IDS // 32 * 32 + IDS % 32 // 2]).all()


def test_only_active_lanes_print(run):
    run(kernel('out[i] = i; if (i % 17 == 1) printf("<%d>\\n", i);'), VALUES, N, f"--global={N}")

    assert sorted(run.done["printed"].split()) == ["<18>", "<1>", "<35>"]


def test_an_image_is_read_lane_by_lane(run):
    source = """__kernel void k(__read_only image2d_t in, __global float *out) {
      const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
      int x = get_global_id(0), y = get_global_id(1);
      out[y * 37 + x] = read_imagef(in, edge, (int2)(x + 1, y)).x; }"""
    picture = VALUES.reshape(4, N)
    got = run(source, picture, 4 * N, f"--global={N},4")

    assert (got == picture[:, np.minimum(IDS + 1, N - 1)].ravel()).all()


# With OpenCL's limit on each one's error, in units of the last place.
FUNCTIONS = {
    "sin(x)": (4, lambda x, y: np.sin(x)),
    "cos(x)": (4, lambda x, y: np.cos(x)),
    "tan(x)": (5, lambda x, y: np.tan(x)),
    "exp(x)": (3, lambda x, y: np.exp(x)),
    "log(x)": (3, lambda x, y: np.log(x)),
    "log2(x)": (3, lambda x, y: np.log2(x)),
    "hypot(x, y)": (4, np.hypot),
    "pow(x, y)": (16, np.power),
}


@pytest.mark.parametrize(("name", "dtype"), [("float", np.float32), ("double", np.float64)])
def test_functions_keep_to_opencls_error_limits(run, name, dtype):
    rng, info = np.random.default_rng(5), np.finfo(dtype)
    edges = [0, -0.0, 1, -1, 2, -2, 3, -3, 0.5, 10, np.inf, -np.inf, np.nan, 1e-40, info.max]
    x = [rng.uniform(-size, size, 4000) for size in (1, 10, 110, 760, 2e5)]
    x += [np.exp(rng.uniform(-87, 88, 4000)), np.arange(4000) * np.pi / 2]
    y = np.concatenate([rng.uniform(-9, 9, 14000), rng.integers(-9, 9, 14000)])
    x = np.concatenate([*x, np.repeat(edges, len(edges))]).astype(dtype)
    y = np.concatenate([rng.permutation(y), np.tile(edges, len(edges))]).astype(dtype)
    lines = [f"out[{n * x.size} + i] = {call};" for n, call in enumerate(FUNCTIONS)]
    body = f"float x = in[i], y = in[{x.size} + i]; {' '.join(lines)}"
    # The limits are on each value alone, which is for this test to judge.
    options = f"--global={x.size}", "--tolerance=0.01"
    got = run(kernel(body).replace("float", name), np.append(x, y), 8 * x.size, *options)

    for (call, (limit, function)), row in zip(FUNCTIONS.items(), got.reshape(8, -1), strict=True):
        with np.errstate(all="ignore"):
            exact = function(x.astype(np.longdouble), y.astype(np.longdouble))
            rounded = exact.astype(dtype)
            same = (row == rounded) | (np.isnan(row) & np.isnan(exact))
            right = same | (abs(row - exact) <= limit * np.spacing(abs(rounded)))
        assert right.all(), (call, x[~right][:4], y[~right][:4], row[~right][:4])


def test_whole_powers_are_exact(run):
    got = run(kernel("out[i] = pow(in[i], (float)(i % 7));"), IDS // 7 * 2.0 + 2, N, "--global=37")

    assert (got == (IDS // 7 * 2 + 2) ** (IDS % 7)).all()


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_random_kernel_gives_the_same_as_written(run, seed):
    source, size, local = random_kernels.make(seed)
    given = np.random.default_rng(seed).integers(0, 2**32, random_kernels.COUNT, np.uint32)
    options = [f"--global={size[0]},{size[1]}", f"--arg=same={seed % 7 + 1}"]
    options += [f"--local={local[0]},{local[1]}"] if local else []
    wide, written = (
        run(source, given, size[0] * size[1], *options, device=device)
        for device in ("vectorised", "pocl")
    )

    assert len(set(written)) > 1
    assert (wide == written).all()
