"""Another computer, through a real sshd."""

import os
import signal
import subprocess
from pathlib import Path

import nibabel
import numpy as np
import pytest
from dicom_files import save_series
from scipy import ndimage
from ssh_server import wait_until, write_script
from test_batch import load, save
from test_chains import SEGMENT, keep_largest, write_chain

pytestmark = pytest.mark.usefixtures("in_own_folder")

LAB = "--host=lab", "--allow-data"
DOUBLE = """#include "two.h"
kernel void k(global const float *in, global float *out, int mode) {
  int i = get_global_id(0);
  if (mode == 1) *(volatile global int *)(size_t)8 = 1;
  for (volatile int again = mode; again == 2;) {}
  out[i] = TWO * in[i];
}"""
RUN = "run", "k.cl", "--arg=in=in.npy"


@pytest.fixture
def lab(cli, server):
    cli.environment |= server.client
    Path("k.cl").write_text(DOUBLE)
    Path("two.h").write_text("#define TWO 2\n")
    np.save("in.npy", np.random.default_rng(1).random(1 << 20, np.float32))
    return server


def start(cli, *words):
    return subprocess.Popen(
        [cli.program, *words], env=cli.environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )


def test_its_cards_are_listed_and_examined(cli, lab, gpu_and_cpu):
    lab.set_up(**gpu_and_cpu)
    assert "Pretend GPU" not in cli("devices").stdout
    devices = cli.json("devices", "--host=lab")["devices"]
    assert [(d["host"], d["kind"]) for d in devices if "Pretend" in d["name"]] == [("lab", "gpu")]
    assert "without --host" in cli("doctor", "--host=lab", "--fix=x", status=2).stderr


@pytest.mark.slow
def test_a_timed_run_races_the_servers_cpu_and_sends_its_input_once(cli, lab, gpu_and_cpu):
    lab.set_up(**gpu_and_cpu)
    result = cli.json(*RUN, "--arg=mode=0", "--save=out=out.npy", *LAB)

    assert np.array_equal(np.load("out.npy"), 2 * np.load("in.npy"))
    assert {timing["host"] for timing in [result["device"], *result["baselines"]]} == {"lab"}
    assert " in lab" in result["verdict"]["sentence"]
    assert "outputs match" in result["verdict"]["sentence"]
    assert result["network"]["bytes"] == 8 << 20 and result["network"]["here_seconds"] > 0
    # Three devices ran it, and more than once.
    assert lab.sent < 4.5 * 2**20 and lab.received < 4.5 * 2**20
    wait_until(lambda: not lab.list_processes())
    assert not lab.list_files()


def test_data_needs_consent_once_and_no_name_travels(cli, lab):
    volume = np.random.default_rng(1).integers(0, 100, (4, 8, 8)).astype(np.int16)
    save_series(Path("Smithson"), volume, [0, 1, 2, 3], PatientName="Smithson^Ann")
    lab.set_up(f'tee {lab.folder}/heard | sh -c "$SSH_ORIGINAL_COMMAND"')
    Path("k.cl").rename("Smithson.cl")
    words = "run", "Smithson.cl", "--arg=in=Smithson", "--arg=mode=0", "--once", "--device=pocl"
    values = volume.astype(np.float32).tobytes()

    assert "--allow-data" in cli(*words, "--host=lab", status=1).stderr
    assert values not in (lab.folder / "heard").read_bytes()
    cli("computers", "--add=lab", "--allow-data")
    cli(*words, "--host=lab", "--save=out=out.nii")

    heard = (lab.folder / "heard").read_bytes()
    assert values in heard and b"Smithson" not in heard and os.getcwd().encode() not in heard
    assert nibabel.load("out.nii").header.get_zooms() == (0.75, 0.5, 1)


@pytest.mark.slow
def test_a_chain_and_a_cohort(cli, lab, tmp_path):
    scans = [save(f"in/{n}.nii", n, (6, 9, 10 + n)) for n in range(3)]
    write_chain(tmp_path, SEGMENT[0], "name=threshold\nparameter.low=50", SEGMENT[2])
    words = "--each=scan=in", "--output=out/{case}.nii"

    cohort = cli.json("batch", "chain.ksexp", *words, *LAB)

    for n, scan in enumerate(scans):
        blurred = ndimage.gaussian_filter(scan.astype(np.float32), 1, mode="nearest")
        assert np.array_equal(load(f"out/{n}.nii"), keep_largest(blurred >= 50))
        assert " in lab" in cohort["cases"][n]["device"]


@pytest.mark.slow
@pytest.mark.parametrize("mode, said", [(1, "The kernel crashed"), (2, "The kernel timed out")])
def test_a_kernels_fault_is_no_lost_link(cli, lab, mode, said):
    words = f"--arg=mode={mode}", "--once", "--device=pocl", "--timeout=1"
    assert said in cli(*RUN, *words, *LAB, status=1).stderr
    wait_until(lambda: not lab.list_processes())


@pytest.mark.slow
def test_a_cut_link_is_called_that_and_leaves_nothing_there(cli, lab):
    words = "--arg=mode=2", "--once", "--device=pocl", "--timeout=100"
    with start(cli, *RUN, *words, *LAB) as run:
        wait_until(lambda: lab.sent > 4 << 20)
        lab.is_cut = True
        assert "The link to lab was lost." in run.communicate(timeout=60)[1].decode()
    wait_until(lambda: not lab.list_processes())
    assert not lab.list_files()


@pytest.mark.slow
def test_a_slow_link_is_no_time_out_and_can_be_cancelled_in_mid_transfer(cli, lab):
    lab.delay, lab.bytes_a_second = 0.05, 2e6
    cli(*RUN, "--arg=mode=0", "--once", "--device=pocl", "--timeout=1", *LAB)

    Path("in").mkdir()
    np.save("in/a.npy", np.random.default_rng(2).random(1 << 25, np.float32))
    words = "batch", "k.cl", "--each=in=in", "--arg=mode=0", "--json", "--device=pocl"
    with start(cli, *words, *LAB) as run:
        wait_until(lambda: lab.sent > 6 << 20)
        run.send_signal(signal.SIGINT)
        run.communicate(timeout=60)
    assert run.returncode == 1 and lab.sent < 40 << 20
    wait_until(lambda: not lab.list_processes())


def test_a_missing_or_old_program_says_how_to_install_it(cli, lab):
    program = lab.home / "my tools; $HOME/cli"
    cli("computers", "--add=lab", f"--program=~/{program.relative_to(lab.home)}")
    assert "was not found on lab" in (said := cli("devices", "--host=lab", status=1).stderr)
    assert "ssh lab tar -xzf - < kernelscope-server-" in said

    write_script(program, 'printf "kernelscope-cli: No command.\\n all-devices\\n" >&2; exit 2')
    assert "on lab is too old" in cli("devices", "--host=lab", status=1).stderr
    write_script(program, f'exec {cli.program} "$@"')
    assert cli.json("devices", "--host=lab")["devices"]


def test_an_unknown_key_is_not_accepted_unasked(cli, lab):
    (lab.folder / "known").write_text("")
    done = cli("devices", "--host=lab", status=1, start_new_session=True)
    assert "Host key verification failed" in done.stderr
    assert not (lab.folder / "known").read_text()


@pytest.mark.parametrize(
    "option",
    [
        "--add=-oProxyCommand=x",
        "--add=a b",
        "--add=a;b",
        "--add=a@-b",
        "--add=lab\n",
        "--program=a'b",
        "--partition=a b",
        "--account=$(x)",
        "--minutes=0",
    ],
)
def test_what_could_become_an_option_or_shell_text_is_refused(cli, option):
    cli("computers", "--add=lab", option, status=2)
    assert cli.json("computers")["computers"] == []


def frame(kind, text, channel=1):
    payload = text.encode()
    return np.array([kind, channel, len(payload)], "<u4").tobytes() + payload


REPLY = '{"ending": 0, "output": "", "dropped": 0, "seconds": 0.0, "value": %s}'


@pytest.mark.parametrize(
    "frames",
    [
        frame(3, REPLY % '{"data": {"memory": "/etc/hostname", "dtype": "uint8", "shape": [1]}}'),
        frame(3, REPLY % '{"data": {"cargo": 0, "dtype": "uint8", "shape": [1]}}'),
        frame(6, '{"id": "a", "bytes": 2}')
        + frame(7, "ab")
        + frame(3, REPLY % '{"data": {"cargo": 0, "dtype": "uint8", "shape": [3]}}'),
        frame(6, '{"id": "a", "bytes": 2}') + frame(7, "abc"),
        frame(9, '{"id": "never sent"}'),
        frame(3, REPLY % '{"facts": []}'),
        frame(3, "{}"),
        frame(99, "{}"),
    ],
    ids=range(8),
)
def test_a_damaged_answer_ends_the_link(cli, lab, frames):
    version = cli("--version").stdout.split()[1]
    hello = frame(0, f'{{"protocol": 1, "version": "{version}"}}')
    (lab.home / "hello").write_bytes(b"\nkernelscope-server\n" + hello)
    (lab.home / "frames").write_bytes(frames)
    lab.set_up("cat hello; head -c 20 >/dev/null; cat frames; cat >/dev/null")
    assert "It sent a damaged message." in cli("devices", "--host=lab", status=1).stderr


def test_a_mistyped_key_does_not_make_a_cluster_a_server(cli, tmp_path):
    env = {"XDG_CONFIG_HOME": str(tmp_path / "own")}
    cli("computers", "--add=hpc", "--partition=gpu", env=env)
    path = tmp_path / "own/kernelscope/computers.ini"
    path.write_text(path.read_text().replace("=gpu", "=gpu  "))
    assert "--partition=gpu --cpus" in cli.json("computers", env=env)["computers"][0]["slurm"]

    path.write_text(path.read_text().replace("minutes", "Minutes"))
    assert "Minutes" in cli("devices", "--host=hpc", env=env, status=1).stderr
