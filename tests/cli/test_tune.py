"""kernelscope-cli tune."""

import shutil
import signal
import subprocess

import numpy as np
import pytest
from programs import ROOT

DATA = ("--arg", "in=ramp", "--shape", "in=1024")
COPY = """__kernel void copy(__global const int *in, __global int *out, int n) {
  if (get_global_id(0) < n)
    out[get_global_id(0)] = in[get_global_id(0)];
}"""


@pytest.fixture(autouse=True)
def kernels(tmp_path):
    shutil.copy(ROOT / "tests/kernels/tunable.cl", tmp_path / "k.cl")
    (tmp_path / "copy.cl").write_text(COPY)


@pytest.fixture
def with_gpu(cli, gpu_and_cpu):
    cli.environment |= gpu_and_cpu


def tune(cli, *args, **options):
    return cli.json("tune", *args, "--budget", 600, **options)["searches"]


def by(name, search):
    return {row["setting"][name]: row for row in search["candidates"]}


def best(search):
    return next(row["setting"] for row in search["candidates"] if row["best"])


def test_each_fault_is_one_row_and_a_fast_wrong_candidate_loses(cli):
    tries = "--try=MODE=4,5,6,7,8,3,9"
    (search,) = tune(cli, "k.cl", *DATA, tries, "--timeout=2", "--device=pocl")
    rows = by("MODE", search)

    assert best(search) == {"MODE": "3"} and search["finished"]
    assert [row["state"] for row in search["candidates"]] == (
        2 * ["verified"] + 2 * ["differs"] + 4 * ["failed"]
    )
    assert "1 of 1,024 values" in rows["4"]["problem"].replace("1024", "1,024")
    assert "five is out" in rows["5"]["problem"]
    assert "past the end of out" in rows["6"]["problem"]
    assert "time limit" in rows["7"]["problem"]
    assert "crashed" in rows["8"]["problem"]
    # It writes nothing, into a buffer that had just held the right answer.
    assert rows["9"]["state"] == "differs"
    assert {name for name, row in rows.items() if row["final"]} == {"", "3"}


@pytest.mark.slow
def test_the_cpu_keeps_its_own_best_setting_in_later_runs(cli, with_gpu):
    gpu, cpu = tune(cli, "k.cl", *DATA, "--try", "MODE=2,3", "--save-experiment", "t.ksexp")
    assert (best(gpu), best(cpu)) == ({"MODE": "2"}, {"MODE": "3"})

    result = cli.json("run", "t.ksexp", "--save-experiment", "again.ksexp")
    notice = next(n for n in result["notices"] if n["code"] == "cpu-setting")
    assert "MODE = 3" in notice["text"]
    slow = by("MODE", cpu)["2"]["time"]["median"]
    assert min(result["baselines"][0]["kernel"]["samples"]) < slow / 3
    lines = (cli.folder / "again.ksexp").read_text().splitlines()
    assert {"define.MODE=2", "cpu.MODE=3", "tune.MODE=2,3"} <= set(lines)


@pytest.mark.parametrize(
    "stale", ["cpu.MODE=4", pytest.param("cpu.local.1=7", marks=pytest.mark.slow)]
)
def test_a_cpu_setting_that_no_longer_works_gives_way(cli, with_gpu, tmp_path, stale):
    (tmp_path / "t.ksexp").write_text(f"[Experiment]\nversion=1\nsource=k.cl\n{stale}\n")
    result = cli.json("run", "t.ksexp", *DATA, "-D", "MODE=2")

    assert "cpu-setting-unused" in [notice["code"] for notice in result["notices"]]
    assert [c["matches"] for c in result["baselines"][0]["comparisons"]] == [True]


@pytest.mark.slow
def test_a_reference_file_overrules_a_wrong_starting_point(cli, tmp_path):
    np.save(tmp_path / "right.npy", 2 * np.arange(1024, dtype=np.int32))
    wrong = ("k.cl", *DATA, "-D", "MODE=4", "--expect", "out=right.npy")

    (search,) = tune(cli, *wrong, "--try", "MODE=3")
    assert best(search) == {"MODE": "3"} and by("MODE", search)["4"]["state"] == "differs"
    tune(cli, *wrong, "--try", "MODE=9", "--save-experiment", "t.ksexp", status=3)
    assert not (tmp_path / "t.ksexp").exists()


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        (("--shape", "in=100"), {"", "25", "50", "100"}),
        pytest.param(
            ("--shape", "in=61", "--global", "roundup(n, local.x)", "--local", "32"),
            {"16", "32", "64", "128", "256", "512", "1024"},
            marks=pytest.mark.slow,
        ),
    ],
)
def test_local_sizes_divide_the_global_size_or_it_follows_them(cli, sizes, expected):
    (search,) = tune(cli, "copy.cl", "--arg", "in=ramp", *sizes)

    assert set(by("local.1", search)) == expected
    assert {row["state"] for row in search["candidates"]} == {"verified"}


@pytest.mark.slow
def test_a_local_size_follows_its_macro_which_starts_at_the_first_value(cli):
    (search,) = tune(cli, "copy.cl", *DATA, "--local", "GROUP", "--try", "GROUP=32,max(1,64),100")
    rows = by("GROUP", search)

    assert rows["32"]["start"] and rows["32"]["setting"] == {"GROUP": "32"}
    assert rows["max(1,64)"]["state"] == "verified"
    assert "not a multiple" in rows["100"]["problem"]


def test_the_budget_ends_the_search(cli):
    text = cli("tune", "copy.cl", *DATA, "--budget", "0.001").stdout
    assert "left some settings untried" in text and "Starting point" in text


@pytest.mark.slow
def test_an_interrupt_keeps_what_was_found(cli):
    command = [cli.program, "tune", "k.cl", *DATA, "--try", "MODE=3,7", "--budget", "600"]
    with subprocess.Popen(
        command,
        cwd=cli.folder,
        env=cli.environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        assert any("MODE = 3" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate()
    assert process.returncode == 1
    assert "with MODE = 3; not yet confirmed" in output


@pytest.mark.parametrize(
    ("args", "status", "words"),
    [
        (("--try", "MODE"), 2, "List 1 to 64 values"),
        (("--try", "MODE=" + "1," * 65), 2, "List 1 to 64 values"),
        (("--try", "a b=1"), 2, "cannot be tuned"),
        (("--budget", "soon"), 2, "--budget"),
        ((), 1, "nothing to tune"),
        (("-D", "MODE=9", "--try", "MODE=3"), 1, "changed no buffer"),
    ],
)
def test_refusals(cli, args, status, words):
    assert words in cli("tune", "k.cl", *DATA, *args, status=status).stderr
