"""The vectorised kernel as an opponent, and as a device."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from programs import ROOT

pytestmark = pytest.mark.usefixtures("in_own_folder")

SMOOTH = """__kernel void k(__global const float *in, __global float *out) {
  int i = get_global_id(0);
  float sum = 0;
  for (int t = 1; t < 40; t++) sum += exp(-in[i] * t);
  out[i] = sum;
}"""
# Line 4 has no vector form.
OBSTINATE = """__kernel void k(__global const float *in, __global float *out) {
  int i = get_global_id(0);
  float first = in[i];
  out[i] = first + __builtin_popcount(i);
}"""
# Each work-item reads what the one before it wrote, which works only one at a time.
RACING = """__kernel void k(__global const float *in, __global float *out) {
  int i = get_global_id(0);
  out[i] = 1 + (i > 0 ? out[i - 1] : 0);
}"""
RUN = "run", "k.cl", "--arg=in=in.npy", "--shape=out=in.count", "--global=in.count"
NO_CLANG = {"KERNELSCOPE_CLANG": "/nowhere/clang"}


@pytest.fixture(autouse=True)
def files(in_own_folder):
    Path("k.cl").write_text(SMOOTH)
    np.save("in.npy", np.linspace(0, 1, 4096, dtype=np.float32))


@pytest.fixture
def gpu(gpu_and_cpu, cli):
    cli.environment |= gpu_and_cpu


def test_it_is_a_gpus_opponent_and_is_named(cli, gpu):
    result = cli.json(*RUN, "--save-vectorised=wide.cl")
    wide, written = result["baselines"]
    fastest = min(result["baselines"], key=lambda timing: timing["total"]["median"])

    assert (wide["vectorised"], written["vectorised"]) == (True, False)
    assert wide["vector_unit"] in ("AVX-512", "AVX2", "SSE", "NEON")
    assert wide["comparisons"][0]["matches"] and not result["verdict"]["upper_bound"]
    assert result["baselines"][result["verdict"]["baseline"]] == fastest
    assert (wide["vector_unit"] in result["verdict"]["sentence"]) == (fastest == wide)
    assert "wide_exp(" in Path("wide.cl").read_text().split("// line 4")[-1]


@pytest.mark.parametrize(
    ("source", "env", "reason"),
    [(OBSTINATE, {}, "(k.cl, line 4)"), (SMOOTH, NO_CLANG, "Install Clang 14")],
    ids=["obstacle", "no-clang"],
)
def test_without_it_a_speedup_is_an_upper_bound_with_its_reason(cli, gpu, source, env, reason):
    Path("k.cl").write_text(source)
    verdict = cli.json(*RUN, "--report=r.html", env=env)["verdict"]

    assert verdict["upper_bound"] and reason in verdict["upper_bound_reason"]
    assert reason in Path("r.html").read_text()


@pytest.mark.parametrize(
    ("device", "vectorised"), [("cpu", True), ("vectorised", True), ("pocl", False)]
)
def test_the_cpus_routes_by_name(cli, device, vectorised):
    result = cli.json(*RUN, f"--device={device}")
    (other,) = result["baselines"]

    assert result["device"]["vectorised"] == vectorised and not other["vectorised"]
    assert other["threads"] == (result["device"]["threads"] if vectorised else 1)
    assert other["comparisons"][0]["matches"]


def test_a_kernel_that_changes_when_vectorised_runs_as_written(cli):
    Path("k.cl").write_text(RACING)
    np.save("in.npy", np.zeros(64, np.float32))
    options = "--device=vectorised", "--local=64", "--arg=out=zeros", "--save=out=out.npy"
    done = cli.json(*RUN, "--once", *options)

    assert not done["device"]["vectorised"]
    assert "not-vectorised" in [notice["code"] for notice in done["notices"]]
    assert (np.load("out.npy") == np.arange(1, 65)).all()


@pytest.mark.parametrize("once", [[], ["--once"]])
def test_a_wild_index_is_still_a_crash(cli, once):
    Path("k.cl").write_text(SMOOTH.replace("out[i] =", "out[i + (1L << 45)] ="))

    assert cli.json(*RUN, *once, "--device=vectorised", status=1)["error"]["code"] == "crashed"


def test_without_clang_the_cpu_runs_the_kernel_as_written(cli):
    assert not cli.json(*RUN, "--device=cpu", env=NO_CLANG)["device"]["vectorised"]
    assert "Install Clang 14" in json.dumps(cli.json("devices", env=NO_CLANG)["tree"])


def test_only_the_cores_that_may_be_used_are_counted(cli):
    def confine():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    result = cli.json(*RUN, preexec_fn=confine)

    assert [result["device"]["threads"], result["baselines"][0]["threads"]] == [1, 1]


def test_an_old_result_against_pocl_alone_keeps_its_numbers_as_an_upper_bound(cli):
    saved = json.loads((ROOT / "tests/data/version-1.ksresult").read_text())
    saved["baselines"] = [timing for timing in saved["baselines"] if timing["pocl"]]
    total = saved["baselines"][0]["total"]
    total["samples"] = [100 * seconds for seconds in total["samples"]]
    Path("old.ksresult").write_text(json.dumps(saved))
    verdict = cli.json("report", "old.ksresult")["verdict"]
    ratio = 100 * total["median"] / saved["device"]["total"]["median"]

    assert verdict["speedup"] == pytest.approx(ratio)
    assert verdict["upper_bound"] and verdict["sentence"].startswith("At most ")
