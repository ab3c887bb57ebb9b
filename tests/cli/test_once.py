"""run --once, which works in the data's own memory: on a CPU, and on PoCL calling itself a GPU."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from pipeline_kernels import HEAT, heat

pytestmark = pytest.mark.usefixtures("in_own_folder")

MIXED = """
__kernel void k(__global float *in, __global float *both, __global float *out,
                __global float *work, __global const float *table) {
  int i = get_global_id(0);
  work[i] = in[i] * table[0];
  out[i] = work[i] + both[i];
  both[i] = -1;
}"""
ON_DATA = "--arg in=ramp --arg both=5 --arg table=2 --role work=scratch --shape in=1000"
ON_DATA += " --shape table=1"


@pytest.fixture(params=["cpu", "gpu"])
def once(request, cli, build_dir):
    Path("vendors").mkdir()
    Path("vendors/gpu.icd").write_text(f"{build_dir}/tests/fakes/libpretend-gpu.so\n")
    if request.param == "gpu":
        cli.environment["OCL_ICD_VENDORS"] = str(Path("vendors").resolve())

    def run(source, options, **more):
        Path("k.cl").write_text(source)
        return cli("run", "k.cl", "--once", "--device", request.param, *options.split(), **more)

    return run


def test_roles_inputs_and_outputs_are_those_of_a_timed_run(once):
    saves = "--save in=in.npy --save both=both.npy --save out=out.npy"
    document = json.loads(once(MIXED, f"{ON_DATA} {saves} --json").stdout)
    buffers = {b["name"]: b for b in document["buffers"]}

    assert [b["role"] for b in buffers.values()] == ["input", "both", "output", "scratch", "input"]
    assert (buffers["both"]["before"]["sum"], buffers["both"]["after"]["sum"]) == (5000, -1000)
    np.testing.assert_array_equal(np.load("in.npy"), np.arange(1000))
    np.testing.assert_array_equal(np.load("both.npy"), np.full(1000, -1))
    np.testing.assert_array_equal(np.load("out.npy"), 2 * np.arange(1000) + 5)
    assert document["format"] == "kernelscope-execution"
    assert "median" not in json.dumps(document)


@pytest.mark.parametrize("dtype", [np.float32, np.int16])
@pytest.mark.parametrize("rounds", [2, 3])
def test_buffers_that_swap_keep_their_names(once, dtype, rounds):
    plate = np.random.default_rng(1).integers(0, 100, (12, 20)).astype(dtype)
    np.save("plate.npy", plate)
    options = f"--arg in=plate.npy --arg rate=0.2 --swap in=out --repeat {rounds}"
    once(HEAT, f"{options} --save in=in.npy --save out=out.npy")

    np.testing.assert_allclose(np.load("out.npy"), heat(plate, [0.2] * rounds), rtol=1e-5)
    np.testing.assert_array_equal(np.load("in.npy"), plate)


def test_a_file_that_fills_two_buffers_is_not_changed_through_one(once):
    source = """__kernel void k(__global float *a, __global const float *b) {
      int i = get_global_id(0); a[i] = 0; a[i] += 2 * b[i]; }"""
    np.save("x.npy", np.arange(64, dtype=np.float32))
    once(source, "--arg a=x.npy --arg b=x.npy --save a=a.npy --save b=b.npy")

    np.testing.assert_array_equal(np.load("a.npy"), 2 * np.arange(64))
    np.testing.assert_array_equal(np.load("b.npy"), np.arange(64))


@pytest.mark.parametrize("size", [1000, 1024])
@pytest.mark.parametrize("shift", [-1, 1])
def test_guard_zones_name_the_stray_write(once, size, shift):
    source = """__kernel void k(__global int *out, int shift) {
      out[(int)get_global_id(0) + shift] = 1; }"""
    said = once(source, f"--shape out={size} --arg shift={shift}", status=1).stderr

    assert f"at out[{size if shift > 0 else -1}]" in said


def test_a_reference_decides_the_status(once):
    right = (2 * np.arange(1000) + 5).astype(np.float32)
    np.save("right.npy", right)
    np.save("wrong.npy", np.where(right == 7, 70, right))

    assert "all 1,000 values match" in once(MIXED, f"{ON_DATA} --expect out=right.npy").stdout
    done = once(MIXED, f"{ON_DATA} --expect out=wrong.npy --save out=out.npy", status=3)
    assert "differ from your reference: 1 of 1,000" in done.stderr
    np.testing.assert_array_equal(np.load("out.npy"), right)


@pytest.mark.parametrize("once", ["gpu"], indirect=True)
def test_the_kernel_is_launched_once(once):
    once(MIXED, ON_DATA, env={"PRETEND_LAUNCHES": str(Path("launches").resolve())})

    assert Path("launches").read_text() == "k\n"


@pytest.mark.parametrize("option", ["--chart=c.svg", "--report=r.pdf", "--save-result=r.ksresult"])
def test_what_needs_times_is_refused(cli, option):
    assert "--once takes none" in cli("run", "vector-add", "--once", option, status=2).stderr


@pytest.mark.parametrize("once", ["cpu"], indirect=True)
def test_the_log_has_requests_and_phases_and_no_path(once):
    np.save("patient.npy", np.arange(1000, dtype=np.float32))
    options = "--arg in=patient.npy --arg table=2 --json"
    done = once(MIXED, options, env={"G_MESSAGES_DEBUG": "all"})

    assert json.loads(done.stdout)["printed"] == ""
    assert re.findall(r"request (build|load|execute)", done.stderr) == ["build", "load", "execute"]
    assert "run: planning" in done.stderr and "patient" not in done.stderr
    assert "DEBUG" not in once(MIXED, options).stderr
