"""The path that a GPU takes, on PoCL calling itself one."""

import numpy as np
import pytest

SOURCE = """
__kernel void k(__global float *in, __global float *both, __global float *out,
                __global float *work, __global const float *table) {
  int i = get_global_id(0);
  while (((volatile __global float *)both)[i] != 5) {}  // endless unless it is restored
  work[i] = in[i] * table[0];
  out[i] = work[i] + both[i];
  both[i] = -1;
}"""
ARGS = ("--arg", "in=ramp", "--arg", "both=5", "--arg", "table=2", "--role", "work=scratch")
SIZES = ("--shape", "in=1000", "--shape", "table=1")


@pytest.fixture
def vendors(tmp_path, build_dir, cli):
    folder = tmp_path / "vendors"
    folder.mkdir()
    (folder / "gpu.icd").write_text(f"{build_dir}/tests/fakes/libpretend-gpu.so\n")
    cli.environment["OCL_ICD_VENDORS"] = str(folder)
    (tmp_path / "k.cl").write_text(SOURCE)
    return folder


def test_only_inputs_go_up_and_only_outputs_come_down(cli, vendors, tmp_path):
    (vendors / "cpu.icd").write_text("libpocl.so.2\n")
    result = cli.json("run", "k.cl", *ARGS, *SIZES, "--save", "out=out.npy")
    gpu, cpu = result["device"], result["baselines"][result["verdict"]["baseline"]]

    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), 2 * np.arange(1000) + 5)
    assert (gpu["name"], cpu["kind"]) == ("Pretend GPU", "cpu")
    assert (gpu["bytes_up"], gpu["bytes_down"]) == (8004, 8000)
    assert cpu["upload"] is None and cpu["threads"] == cpu["compute_units"]
    assert [c["buffer"] for c in cpu["comparisons"] if c["matches"]] == ["both", "out"]
    parts = sum(np.array(gpu[part]["samples"]) for part in ("upload", "launch", "download"))
    np.testing.assert_allclose(parts, gpu["total"]["samples"], atol=1e-8)
    assert gpu["unpinned"]["samples"]
    speedup = cpu["total"]["median"] / gpu["total"]["median"]
    assert result["verdict"]["speedup"] == pytest.approx(speedup)


def test_with_no_cpu_runtime_the_own_times_still_show(cli, vendors):
    result = cli.json("run", "k.cl", *ARGS, *SIZES)

    assert result["verdict"]["outcome"] == "alone"
    assert result["device"]["total"]["median"] > 0
