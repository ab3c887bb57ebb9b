"""Work sizes, steps, rounds and swaps against NumPy, on the best device that the machine has."""

import shlex

import numpy as np
import pytest
from pipeline_kernels import HEAT, PRODUCT, REDUCE, heat
from programs import ON_DEVICE

pytestmark = pytest.mark.usefixtures("in_own_folder")

FIBONACCI = """
__kernel void start(__global int *last) { last[get_global_id(0)] = get_global_id(0); }
__kernel void add(__global const int *older, __global const int *last, __global int *next, int k) {
  int i = get_global_id(0);
  next[i] = older[i] + last[i] + k;
}
__kernel void finish(__global const int *next, __global int *out, int k) {
  out[get_global_id(0)] = k * next[get_global_id(0)];
}
"""


@pytest.fixture
def run(cli, tmp_path):
    def run(source, options, status=0, timed=False, **arrays):
        (tmp_path / "k.cl").write_text(source)
        for name, array in arrays.items():
            np.save(f"{name}.npy", array)
        words = ["run", "k.cl", *ON_DEVICE, *shlex.split(options)]
        words += [] if timed else ["--once"]
        return cli.json(*words) if status == 0 else cli(*words, status=status).stderr

    return run


def test_tiled_matrix_product(run):
    random = np.random.default_rng(1)
    a, b = random.random((37, 21), np.float32), random.random((21, 50), np.float32)
    options = "--arg a=a.npy --arg b=b.npy --arg M=a.height --arg K=a.width --arg N=b.width"
    options += " --shape c=N,M --global 'roundup(N, 8), roundup(M, 8)'"
    result = run(PRODUCT, options + " --save c=c.npy", timed=True, a=a, b=b)

    np.testing.assert_allclose(np.load("c.npy"), a.astype(np.float64) @ b, rtol=1e-5)
    assert result["device"]["steps"][0]["local"] == [8, 8]
    assert "reqd_work_group_size(8, 8, 1)" in run(PRODUCT, options + " --local 4,4", status=1)
    assert "not a multiple" in run(PRODUCT, options + " --global N,M", status=1)


def test_two_stage_reduction_and_its_shares(run, tmp_path):
    data = np.random.default_rng(2).integers(-999, 999, 10007, np.int32)
    result = run(
        REDUCE,
        "--parameter group=64 --step sum --step sum --arg in=data.npy"
        " --use 1:out=sums --global '1:roundup(n, group)' --local 1:group"
        " --shape sums=groups.count --role sums=scratch"
        " --use 2:in=sums --arg 2:n=sums.count --global 2:group --local 2:group"
        " --shape out=1 --save out=out.npy --chart chart.svg",
        timed=True,
        data=data,
    )

    assert np.load("out.npy").tolist() == [data.sum()]
    timing = result["device"]
    assert [step["global"] for step in timing["steps"]] == [[10048], [64]]
    by_step = np.sum([step["time"]["samples"] for step in timing["steps"]], axis=0)
    np.testing.assert_allclose(by_step, timing["kernel"]["samples"], rtol=1e-4)
    assert timing["bytes_down"] in (0, 4), "the partial sums stay on the device"


def test_a_reductions_sizes_are_guessed(run):
    data = np.random.default_rng(5).integers(-999, 999, 4096, np.int32)
    options = "--step sum --step sum --arg in=data.npy --use 1:out=sums --use 2:in=sums"
    run(REDUCE, options + " --save out=out.npy --save sums=sums.npy", data=data)

    np.testing.assert_array_equal(np.load("sums.npy"), data.reshape(16, 256).sum(1))
    assert np.load("out.npy").tolist() == [data.sum()]


@pytest.mark.parametrize(
    ("rounds", "timed"),
    [(1, False), (6, False), (7, False), (6, True), pytest.param(7, True, marks=pytest.mark.slow)],
)
def test_the_last_round_of_a_stencil_is_in_the_output(run, rounds, timed):
    plate = np.random.default_rng(3).random((24, 40), np.float32)
    options = f"--arg in=plate.npy --swap in=out --repeat {rounds} --save out=out.npy"
    options += " --arg 'rate=round % 2 == 0 ? 0.2 : 0.05'"
    result = run(HEAT, options, timed=timed, plate=plate)

    expected = heat(plate, np.resize([0.2, 0.05], rounds))
    np.testing.assert_allclose(np.load("out.npy"), expected, atol=1e-5)
    assert {b["name"]: b["role"] for b in result["buffers"]} == {"in": "input", "out": "output"}


def test_work_sizes_follow_the_round(run):
    data = np.random.default_rng(4).integers(-999, 999, 3000, np.int32)
    options = "--arg in=data.npy --swap in=out --repeat 3 --save out=out.npy"
    options += " --arg 'n=round == 0 ? in.count : round == 1 ? 47 : 2'"
    run(REDUCE, options + " --local '64 >> round' --global 'roundup(n, local.x)'", data=data)
    assert np.load("out.npy")[0] == data.sum()


@pytest.mark.parametrize("timed", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_three_buffers_rotate_between_steps_that_run_once(run, timed):
    run(
        FIBONACCI,
        "--step finish:after --step add --step start:before --repeat 5 --shape next=16"
        " --swap older=last --swap last=next --arg 2:k=round --arg 1:k=rounds --save out=out.npy",
        timed=timed,
    )
    older, last = np.zeros(16), np.arange(16)
    for k in range(5):
        older, last = last, older + last + k
    np.testing.assert_array_equal(np.load("out.npy"), 5 * last)


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--arg 'rate=1 ? 2'", 1, "rate: The expression ends too early"),
        (
            "--shape in=out.count --shape out=in.count",
            1,
            "in: This depends on itself: in → out → in.",
        ),
        ("--parameter a=b --parameter b=a+1", 1, "a: This depends on itself: a → b → a."),
        ("--global '1 << 40, 1 << 40'", 1, "Global size: This comes to 1.20893e+24"),
        ("--repeat 40 --arg 'height=1 << round' --arg width=8", 1, "height: When round is 31"),
        ("--repeat 3 --global '8 >> round, 8' --local 4,4", 1, "Local size: When round is 2"),
        ("--global 8192,8192 --local 8192,8192", 1, "67,108,864 work-items in a group"),
        ("--shape in=round+1", 1, "in: This is the same in every round"),
        ("--repeat 30000 --arg rate=round", 1, "Rounds: Where a field follows"),
        ("--step heat:after --arg rate=round", 1, "rate: This follows “round”"),
        ("--swap in=out --shape in=8,8 --shape out=4,4", 1, "the same type and size"),
        ("--swap in=typo", 1, "in cannot swap with “typo”"),
        ("--step heat --step heat --global 8,8", 2, "as in --global 1:8,8"),
        ("--arg 2:rate=1", 2, "names no step"),
        ("--use rate=in", 2, "rate is not a buffer"),
        ("--parameter 2x=1", 2, "cannot be a name"),
    ],
)
def test_a_mistake_is_named_at_its_field(run, options, status, message):
    assert message in run(HEAT, options, status=status)


def test_a_serial_last_stage_gets_one_work_item_and_one_element(run):
    finish = """__kernel void finish(__global const int *parts, __global int *total, int count) {
          for (int i = 0; i < count; i++) total[0] += parts[i];
        }"""
    options = "--step sum --step finish --arg in=a.npy --use 2:parts=out --save total=total.npy"
    run(REDUCE + finish, options, a=np.arange(4096, dtype=np.int32))
    assert np.load("total.npy").tolist() == [4095 * 4096 // 2]
