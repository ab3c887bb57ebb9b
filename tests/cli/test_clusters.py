"""A cluster, through a real sshd and a real Slurm."""

import csv
from pathlib import Path

import numpy as np
import pytest
from ssh_server import wait_until
from test_batch import load, save
from test_chains import write_chain
from test_hosts import LAB, RUN, lab, start  # noqa: F401

pytestmark = [pytest.mark.slurm, pytest.mark.usefixtures("in_own_folder", "lab")]


def test_a_run_waits_in_the_queue_and_keeps_to_its_cores(cli, server, cluster):
    cli("computers", "--add=lab", "--partition=gpu", "--cores=1", "--minutes=5")
    other = cluster.occupy()
    with start(cli, *RUN, "--arg=mode=0", "--save=out=out.npy", *LAB) as run:
        assert b"queue" in run.stderr.readline()
        assert not any("worker" in name for name in server.list_processes())
        cluster("scancel", other)
        said, complaint = run.communicate(timeout=120)

    assert run.returncode == 0 and b"1 CPU thread in lab" in said, complaint
    assert np.array_equal(np.load("out.npy"), 2 * np.load("in.npy"))
    wait_until(lambda: not cluster.list_jobs() and not server.list_processes())
    assert not server.list_files()


def test_a_link_that_is_cut_in_the_queue_gives_the_place_up(cli, server, cluster):
    cli("computers", "--add=lab", "--cores=1")
    cluster.occupy()
    with start(cli, "devices", "--host=lab") as run:
        wait_until(lambda: "kernelscope PENDING" in cluster.list_jobs())
        server.is_cut = True
        assert run.wait(60) == 1
    wait_until(lambda: cluster.list_jobs() == ["other RUNNING"] and not server.list_processes())


def test_slurms_refusal_is_passed_on(cli, cluster):
    cli("computers", "--add=lab", "--partition=nowhere")
    assert "nvalid partition" in cli("devices", "--host=lab", status=1).stderr


def test_a_cohort_is_a_job_array_whose_table_is_fetched_later(cli, server, cluster, tmp_path):
    scans = [save(server.home / f"my cases/{n}.nii", n) for n in range(8)]
    (server.home / "my cases/broken.nii").write_text("no scan")
    write_chain(tmp_path, "source=k.cl", "name=threshold")
    cli("computers", "--add=lab", "--gpus=0", "--cores=1")
    words = "--each=scan=my cases", "--output=out/{case}.nii", "--arg=1:mode=0", "--arg=low=100"

    submitted = cli.json("batch", "chain.ksexp", *words, "--host=lab", "--submit")
    assert {row["state"] for row in submitted["cases"]} == {"waiting"}
    wait_until(lambda: not cluster.list_jobs())
    (job,) = cli.json("jobs")["jobs"]
    cli("jobs", f"--fetch={job['number']}", "--csv=table.csv", status=1)

    rows = list(csv.DictReader(Path("table.csv").read_text().splitlines()))
    assert [row["state"] for row in rows] == 8 * ["done"] + ["failed"], rows
    for n, scan in enumerate(scans):
        assert np.array_equal(load(server.home / f"out/{n}.nii"), scan >= 50)
        assert int(rows[n]["voxels"]) == (scan >= 50).sum()
    assert not list(server.home.glob(".local/share/kernelscope/jobs/*"))
    server.is_cut = True
    assert len(cli.json("jobs", f"--fetch={job['number']}", status=1)["cases"]) == 9


def test_a_kernel_that_is_submitted_again_goes_on_and_a_stopped_job_has_not_failed(
    cli, server, cluster
):
    save(server.home / "in/a.nii", 1)
    cli("computers", "--add=lab", "--gpus=0", "--cores=1")

    def submit(fetch):
        words = "--each=in=~/in", "--output=~/out/{case}.nii", "--arg=mode=0"
        cli("batch", "k.cl", *words, "--host=lab", "--submit")
        number = cli.json("jobs")["jobs"][0]["number"]
        wait_until(lambda: fetch == "stop" or not cluster.list_jobs())
        return cli.json("jobs", f"--{fetch}={number}")["cases"][0]

    assert [submit("fetch")["state"] for _ in range(2)] == ["done", "skipped"]
    assert (server.home / "out/a.nii").exists()
    assert not [path for path in server.list_files() if path.suffix in (".so", ".bc")]
    cluster.occupy()
    assert submit("stop")["warnings"] == "The job was stopped."
