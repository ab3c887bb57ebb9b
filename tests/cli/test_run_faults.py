"""Each way a run can go wrong gets its exit status and a message that names the cause."""

import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

ENDLESS = "__kernel void k(volatile __global int *out) { while (out[0] == 0) {} }"
FILL = "__kernel void k(__global float *out, int n) { out[get_global_id(0)] = n; }"


@pytest.fixture
def fail(cli, tmp_path):
    def fail(source, *args, status=1, name="k.cl"):
        (tmp_path / name).write_text(source)
        return cli.json("run", name, "--once", *args, status=status)["error"]

    return fail


def test_a_syntax_error_names_file_and_line(fail):
    error = fail("\n\n__kernel void k(__global int *a) { a[0] = oops; }", "-DA", name='my "k".cl')

    assert error["code"] == "build"
    assert 'my "k".cl:3:43: error:' in error["message"] and "oops" in error["message"]


STRAY_WRITES = {
    "next": ("out[i + 1] = 0", "out[100]"),
    "earlier": ("out[i - 2] *= 2", "out[-1]"),
    "adding": ("out[i + 3] += in[i]", "out[100]"),
    "strided": ("out[i * 2] = in[i * 2]", "out[100]"),
}


@pytest.mark.parametrize("kernel", STRAY_WRITES)
def test_a_write_just_outside_names_the_element(fail, kernel):
    """They share a source, which is then compiled once."""
    source = "".join(
        f"""__kernel void {name}(__global const float *in, __global float *out) {{
          int i = get_global_id(0); {statement}; }}"""
        for name, (statement, _) in STRAY_WRITES.items()
    )
    error = fail(source, "--kernel", kernel, "--arg", "in=1", "--global", "100")

    assert error["code"] == "overrun"
    assert STRAY_WRITES[kernel][1] in error["message"]


def test_a_wild_write_is_a_message(fail):
    error = fail("__kernel void k(__global int *out) { out[1L << 44] = 1; }", "--global", "1")

    assert error["code"] == "crashed"
    assert "out of bounds" in error["message"]


def test_an_endless_loop_times_out(fail):
    error = fail(ENDLESS, "--global", "1", "--timeout", "0.2")

    assert error["code"] == "timed-out"
    assert "endless loop" in error["message"]


def test_the_time_limit_does_not_cover_compiling(cli, tmp_path):
    (tmp_path / "k.cl").write_text(FILL)
    result = cli.json("run", "k.cl", "--global", "4", "--timeout", "0.15")

    assert result["device"]["kernel"]["samples"]


def test_a_flood_of_printf_leaves_json_whole(cli, tmp_path):
    (tmp_path / "k.cl").write_text(r"""__kernel void k(__global int *out) {
      printf("{\"reply\": %d} \xff\n", (int)get_global_id(0)); out[get_global_id(0)] = 1; }""")
    result = cli.json("run", "k.cl", "--global", "20000")

    assert '{"reply": ' in result["printed"]
    assert len(result["printed"]) <= 64 * 1024
    assert result["printed_dropped"] > 0


@pytest.mark.parametrize(
    ("args", "status", "words"),
    [
        (["--shape", "out=1e12"], 1, "larger than"),
        (["--global", "100", "--local", "64"], 1, "not a multiple"),
        (["--global", "1048576", "--local", "1048576"], 1, "work-items in a group"),
        (["--global", "0"], 1, "1 or more"),
        (["--global", "8", "--arg", "n=2.5"], 1, "whole number"),
        (["--global", "8", "--arg", "n=1<<31"], 1, "holds only"),
        (["--arg", "n=out.count", "--shape", "out=n"], 1, "depends on itself"),
        (["--arg", "out=absent.npy"], 1, "absent.npy"),
        (["--arg", "typo=1"], 2, "out, n"),
        (["--kernel", "other"], 2, "no kernel"),
        (["--save", "n=n.npy"], 2, "no buffer"),
        (["--arg", "n"], 2, "NAME=VALUE"),
        (["--timeout", "soon"], 2, "seconds"),
        (["--device", "abacus"], 1, "abacus"),
    ],
)
def test_a_bad_request_is_explained(fail, args, status, words):
    assert words in fail(FILL, *args, status=status)["message"]


def test_a_chart_of_an_unknown_kind_is_refused(cli):
    assert "chart.doc" in cli("run", "vector-add", "--chart", "chart.doc", status=2).stderr


def test_a_cut_off_file_is_named(fail, tmp_path):
    np.save(tmp_path / "cut.npy", np.ones(100))
    os.truncate(tmp_path / "cut.npy", 300)

    assert "cut.npy" in fail(FILL, "--arg", "out=cut.npy")["message"]


def test_several_kernels_need_a_choice(fail):
    error = fail(FILL + FILL.replace("void k", "void second"), status=2)

    assert "k, second" in error["message"]


def live_workers(scratch):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if str(scratch).encode() in path.read_bytes():
                found.append(path)
        except OSError:
            continue
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_no_worker_or_file_outlives_a_killed_program(cli, tmp_path):
    (tmp_path / "k.cl").write_text(ENDLESS)
    scratch = tmp_path / "tmp"
    scratch.mkdir()
    command = [cli.program, "run", "k.cl", "--global", "1"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=cli.environment | {"TMPDIR": str(scratch)}
    ) as program:
        wait_until(lambda: any(scratch.glob("kernelscope-*/**/*k.so")))
        assert live_workers(scratch)
        program.kill()

    wait_until(lambda: not live_workers(scratch))
    assert not list(scratch.iterdir())
