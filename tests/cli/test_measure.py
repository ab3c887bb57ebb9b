"""Measuring a device, and what results then say."""

import json
import signal
import subprocess

import pytest

FIGURES = ("memory", "fp32", "fp64", "upload", "download", "launch")
SOURCE = """__kernel void k(__global const double *in, __global double *out) {
  out[get_global_id(0)] = 2 * in[get_global_id(0)];
}"""
RUN = ("run", "k.cl", "--arg", "in=ramp", "--shape", "in=1000", "--repeat", "3")


@pytest.fixture(autouse=True)
def small_gpu(cli, tmp_path, build_dir):
    (tmp_path / "vendors").mkdir()
    (tmp_path / "vendors/gpu.icd").write_text(f"{build_dir}/tests/fakes/libpretend-gpu.so\n")
    (tmp_path / "k.cl").write_text(SOURCE)
    cli.environment |= {"OCL_ICD_VENDORS": str(tmp_path / "vendors"), "POCL_MEMORY_LIMIT": "1"}


def remembered(tmp_path):
    (path,) = (tmp_path / "home/.local/state/kernelscope/peaks").glob("*.json")
    return path


@pytest.mark.slow
def test_a_result_is_judged_by_the_measured_peaks(cli):
    assert "Pretend GPU has not been measured" in cli(*RUN).stdout
    measured = cli.json("measure", "--device", "pretend")
    peak = {name: measured["peaks"][name]["value"] for name in FIGURES}
    assert measured["problems"] == {} and min(peak.values()) > 0

    result = cli.json(*RUN, "--operations", "2 * in.count")
    shares, seconds = result["limit"]["shares"], result["device"]["kernel"]["median"]
    assert result["peaks"] == measured["peaks"]
    assert result["workload"] == {"bytes": 48000, "operations": 6000, "launches": 3, "double": True}
    assert shares["memory"] == pytest.approx(48000 / seconds / peak["memory"])
    assert shares["arithmetic"] == pytest.approx(6000 / seconds / peak["fp64"])
    assert "Unknown: no count of operations" in cli(*RUN).stdout


def test_an_interrupted_measurement_keeps_what_it_had(cli, tmp_path):
    command = [cli.program, "measure"]
    with subprocess.Popen(
        command, env=cli.environment, stdout=subprocess.PIPE, text=True
    ) as process:
        assert any("Memory bandwidth" in line for line in process.stdout)
        process.send_signal(signal.SIGINT)
        assert "Not measured" in process.stdout.read()

    assert json.loads(remembered(tmp_path).read_text())["peaks"]["memory"]["value"] > 0


@pytest.mark.slow
def test_wrong_values_fail_only_their_own_figure(cli, tmp_path):
    (tmp_path / "vendors/gpu.icd").write_text("libpocl.so.2\n")
    # As if the compiler were faulty: the sums that the kernels write become zeros.
    broken = {"POCL_EXTRA_BUILD_FLAGS": "-Dunion=struct"}
    measured = cli.json("measure", env=broken, status=1)

    assert list(measured["problems"]) == ["memory", "fp32", "fp64"]
    assert all("wrong values" in problem for problem in measured["problems"].values())
    assert measured["peaks"]["fp32"] is None and measured["peaks"]["launch"]["value"] > 0


@pytest.mark.parametrize(
    "count, cause",
    [("-1", "0 or more"), ("round", "every round"), ("2 * nope", "“nope” is not known")],
)
def test_a_bad_count_of_operations_is_named(cli, count, cause):
    message = cli(*RUN, "--once", f"--operations={count}", status=1).stderr

    assert "Operations: " in message and cause in message
