"""A kernel is not blamed for what its driver, the memory or the disk did, nor the reverse."""

import json
import subprocess
import time

import pytest
from programs import BUILD, cap_memory

FILL = "__kernel void k(__global float *out, int by) { out[get_global_id(0)] = by; }"
RUN = ["run", "k.cl", "--arg=by=1"]


@pytest.fixture(autouse=True)
def source(tmp_path):
    (tmp_path / "k.cl").write_text(FILL)


@pytest.fixture
def pretend(cli, tmp_path):
    """Makes the only device one with the faults of tests/fakes/pretend-faults.h."""

    def pretend(**faults):
        (tmp_path / "gpu.icd").write_text(f"{BUILD}/tests/fakes/libpretend-gpu.so\n")
        cli.environment["OCL_ICD_VENDORS"] = str(tmp_path)
        cli.environment |= {f"PRETEND_{name.upper()}": str(faults[name]) for name in faults}

    return pretend


@pytest.mark.parametrize(
    ("faults", "code", "words"),
    [
        ({"fails": "build", "status": -6}, "memory", "CL_OUT_OF_HOST_MEMORY"),
        ({"fails": "build", "status": -3}, "opencl", "CL_COMPILER_NOT_AVAILABLE"),
        ({"fails": "build", "status": "what(): std::bad_alloc"}, "memory", "not enough memory"),
        ({"fails": "upload", "status": -5}, "memory", "ran out of memory"),
        ({"fails": "upload", "status": "Assertion failed"}, "crashed", "before the kernel started"),
        ({"fails": "finish", "status": -2}, "opencl", "CL_DEVICE_NOT_AVAILABLE"),
        ({"fails": "finish", "status": -36}, "crashed", "does not say why"),
        ({"fails": "event", "status": -5}, "crashed", "does not say why"),
        ({"fails": "finish", "status": -36, "delay": 2}, "opencl", "probably reset"),
        ({"fails": "finish", "status": "reason :GPU Hang"}, "opencl", "probably reset"),
    ],
)
def test_a_drivers_failure_is_its_own(cli, pretend, faults, code, words):
    pretend(**faults)
    error = cli.json(*RUN, "--global=4", "--once", status=1)["error"]

    assert error["code"] == code and words in error["message"], error
    assert "out of bounds" not in error["message"]


@pytest.mark.parametrize(
    ("faults", "option", "code"),
    [
        ({"fails": "event"}, "--once", "timed-out"),
        ({"fails": "download"}, "--once", "crashed"),
        ({"fails": "finish", "after": 1}, "--json", "timed-out"),
    ],
    ids=["as it starts", "when it has ended", "in a sample"],
)
def test_the_time_limit_holds_in_a_wrecked_runtime(cli, pretend, faults, option, code):
    pretend(cpu=1, status="hang", **faults)
    start = time.monotonic()
    result = cli.json(*RUN, "--global=4", "--device=pocl", "--timeout=0.5", option, status=1)

    assert result["error"]["code"] == code
    assert time.monotonic() - start < 25


@pytest.mark.parametrize(
    "clock",
    ["constant", "0.024", *(pytest.param(each, marks=pytest.mark.slow) for each in ("none", "50"))],
)
def test_false_timestamps_give_way_to_wall_time(cli, pretend, clock):
    pretend(cpu=1, clock=clock)
    result = cli.json(*RUN, "--global=65536", "--device=pocl")

    assert result["device"]["kernel"]["median"] == result["device"]["total"]["median"]
    assert any("timestamps" in notice["text"] for notice in result["notices"])


def test_true_timestamps_are_kept(cli):
    result = cli.json(*RUN, "--global=65536", "--device=pocl")

    assert result["device"]["kernel"]["median"] < result["device"]["total"]["median"]
    assert not any("timestamps" in notice["text"] for notice in result["notices"])


def test_a_limit_on_address_space_is_a_lack_of_memory(cli):
    done = cli.json(*RUN, "--global=4", "--shape=out=250e6", preexec_fn=cap_memory, status=(0, 1))

    assert "ASAN_OPTIONS" in cli.environment or done["error"]["code"] == "memory"


def fail_with_mount(cli, folder, script, *args):
    """The error of a run that sees a file system of 1 MiB at `folder`, which `script` prepares."""
    line = f'mount -t tmpfs -o size=1m none {folder} && echo >&2 ready && {script}; exec "$@"'
    done = subprocess.run(
        ["unshare", "--map-root-user", "--mount", "sh", "-c", line, "sh", cli.program, *RUN, *args],
        cwd=cli.folder,
        env=cli.environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    if not done.stderr.startswith("ready"):
        pytest.skip("this system allows no private mounts")
    assert done.returncode == 1, done.stderr
    return json.loads(done.stdout)["error"]


def test_a_control_groups_limit_is_a_lack_of_memory(cli):
    script = "(cd /sys/fs/cgroup; echo 99000000 >memory.max; echo 0 >memory.swap.max)"
    error = fail_with_mount(cli, "/sys/fs/cgroup", script, "--global=5e7", "--once", "--json")

    assert error["code"] == "memory" and "190.7" in error["message"]


@pytest.mark.parametrize(
    ("variable", "options"), [("TMPDIR", []), ("POCL_CACHE_DIR", ["--once"])], ids=["tmp", "cache"]
)
def test_a_full_disk_is_no_build_error(cli, tmp_path, variable, options):
    (tmp_path / "disk").mkdir()
    script = f"cat /dev/zero >disk/filler; export {variable}=$PWD/disk"
    error = fail_with_mount(cli, "disk", script, "--global=4", "--json", *options)

    assert error["code"] == "file"
    assert "No space left" in error["message"] and variable in error["message"]


def test_a_buffer_that_is_only_read_is_not_blamed(cli, tmp_path):
    (tmp_path / "k.cl").write_text("""__kernel void k(__global const float *in, __global float *out,
      int by) { out[((long)in - (long)out) / 4 - by] = 1; }""")
    error = cli.json(*RUN, "--arg=in=1", "--global=1", "--once", status=1)["error"]
    sentence = next(line for line in error["message"].splitlines() if "out of bounds" in line)

    assert error["code"] == "overrun"
    assert sentence.endswith("indices into out.") and "in[" not in sentence


def test_a_buffer_that_swaps_is_blamed_by_the_name_it_is_written_under(cli, tmp_path):
    (tmp_path / "k.cl").write_text("""__kernel void k(__global const float *in, __global float *out,
      int by) { out[get_global_id(0) + by] = in[0]; }""")
    options = "--arg=in=1 --arg=by=1-round --global=8 --swap=in=out --repeat=2 --once --device=pocl"

    assert "at out[8]" in cli("run", "k.cl", *options.split(), status=1).stderr


def test_an_example_keeps_to_what_its_kernel_is_promised(cli, pretend):
    pretend(group=32)
    result = cli.json("run", "vector-add", "--arg=size=1000", "--once")

    assert "Local size: 32" in result["setup"]
