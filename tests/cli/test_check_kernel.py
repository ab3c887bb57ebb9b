"""kernelscope-cli check, under the real Oclgrind."""

import pytest

REVERSE = """\
__kernel void k(__global const float *in, __global float *out) {
  __local float tile[16];
  int i = get_global_id(0), l = get_local_id(0);
  tile[l] = in[i];
  %s
  out[i] = tile[15 - l];
}
"""
SHIFT = """\
__kernel void k(__global const uchar *in, __global uchar *out) {
  out[get_global_id(0)] = in[get_global_id(0) + 1];
}
"""


@pytest.fixture
def check(cli, tmp_path):
    def check(source, *args, **options):
        (tmp_path / "k.cl").write_text(source)
        return cli.json("check", "k.cl", *args, **options)

    return check


def places(report):
    return [(m["severity"], m["file"], m["line"]) for m in report["messages"]]


def test_a_missing_barrier_is_one_mistake_with_both_its_lines(check):
    args = ("--arg", "in=ramp", "--global", "64", "--local", "16", "-D", "UNUSED=1")
    report = check(REVERSE % "", *args, status=1)

    assert places(report) == [("error", "k.cl", 6), ("note", "k.cl", 4)]
    assert report["mistakes"] == 1 and "no barrier" in report["messages"][0]["text"]

    report = check(REVERSE % "barrier(CLK_LOCAL_MEM_FENCE);", *args)
    assert report["messages"] == [] and report["complete"]

    report = check(REVERSE % "if (l < 8) barrier(CLK_LOCAL_MEM_FENCE);", *args, status=1)
    assert ("error", "k.cl", 5) in places(report)


def test_a_bad_read_is_placed_in_its_header(check, tmp_path):
    (tmp_path / "my tools.h").write_text(
        "\n\nfloat next(__global const float *p, int i) {\n  return p[i + 1];\n}\n"
    )
    report = check(
        """// First line
        #include "my tools.h"
        __kernel void k(__global const float *in, __global float *out) {
          out[get_global_id(0)] = next(in, get_global_id(0)); }""",
        *("--arg", "in=1", "--global", "100"),
        status=1,
    )

    assert places(report) == [("error", "my tools.h", 4), ("note", "k.cl", 2)]
    assert report["messages"][0]["text"] == (
        "This reads outside a buffer. Seen in work-item (99, 0, 0)."
    )


def test_a_race_on_a_buffer_is_found_and_an_atomic_is_none(check):
    source = "__kernel void k(__global int *sum) {\n%s;\n}"
    args = ("--shape", "sum=1", "--global", "128")

    assert set(places(check(source % "*sum += 1", *args, status=1))) == {("error", "k.cl", 2)}
    assert check(source % "atomic_inc(sum)", *args)["mistakes"] == 0


def test_large_data_is_checked_at_its_ends_and_says_so(check):
    report = check(SHIFT, "--arg", "in=1", "--global", "1 << 24", status=1)

    assert "(16777215, 0, 0)" in report["messages"][0]["text"] and not report["complete"]
    assert "first and last work-groups" in report["summary"]
    assert "Races were not looked for" in report["summary"]


def test_a_size_parameter_is_cut_down_so_that_races_are_found(cli, tmp_path):
    (tmp_path / "k.cl").write_text(REVERSE % "")
    (tmp_path / "k.ksexp").write_text(
        "[Experiment]\nversion=1\nsource=k.cl\nparameter.n=1 << 22\n"
        "[Buffer in]\nfill=ramp\nshape=n\n[Step 1]\nlocal=16\n"
    )
    report = cli.json("check", "k.ksexp", status=1)

    assert places(report)[0] == ("warning", "k.cl", 6)
    assert "Every work-item was checked with n = 512." in report["summary"]


def test_code_that_oclgrind_cannot_run_once_optimised_is_checked_too(check):
    source = """inline int away(int a, int b) { int d = a - b; return d < 0 ? -d : d; }
    __kernel void k(__global const int *in, __global int *out) {
      out[get_global_id(0)] = in[away(get_global_id(0), 8)]; }"""
    report = check(source, "--arg", "in=1", "--shape", "in=8", "--global", "8", status=1)

    assert places(report) == [("error", "k.cl", 3)]


def test_an_endless_kernel_ends_at_the_time_limit(check):
    source = "__kernel void k(volatile __global int *flag) { while (*flag == 0); }"
    report = check(source, "--global", "1", "--timeout", "0.5")

    assert not report["complete"] and "not even two work-groups finished" in report["summary"]


def test_without_oclgrind_it_says_how_to_get_it(check, tmp_path):
    report = check(SHIFT, "--global", "4", status=1, env={"PATH": str(tmp_path)})

    assert "install the package oclgrind" in report["error"]["message"]
