"""Another computer by mouse, through a real sshd."""

import re
from pathlib import Path

import nibabel
import numpy as np
import pytest
from manners import check, open_window
from scipy import ndimage
from ssh_server import Server, wait_until
from test_workbench import add_filter, make_scan, scan, wait_for_voxels  # noqa: F401


def open_dialog(window):
    window.click("Devices Menu")
    open_window(window, lambda: window.click(re.compile("Add a Computer")))


def connect(window):
    window.click(re.compile("^C_?onnect$"), "button")
    window.find("Send Your Data to lab?", "label")
    window.click(re.compile("^_?Allow$"), "button")


def answer(window, title, *keys):
    (question,) = window.wait(
        lambda: window.xdotool("search", "--onlyvisible", "--name", title).split(), title
    )
    window.xdotool("windowfocus", "--sync", question, *keys)


@pytest.mark.slow
def test_a_new_host_asks_for_trust_and_a_passphrase(window, tmp_path, environment, gpu_and_cpu):
    server = Server(tmp_path / "server", environment, passphrase="sesame", is_known=False)
    server.set_up(**gpu_and_cpu)
    configuration = Path(environment["HOME"], ".ssh/config")
    configuration.parent.mkdir()
    configuration.write_text("Include more/*\nHost *.example.org\n")
    (configuration.parent / "more").mkdir()
    (configuration.parent / "more/work").write_text("host=lab other\n")
    window.start(env=server.client)
    open_dialog(window)
    check(window)
    window.click("Known Hosts")
    window.click("lab", "menu item")
    connect(window)

    answer(window, "Trust lab", "key", "alt+t")
    answer(window, "Log In to lab", "key", *"sesame", "Return")
    window.wait_text("Kernels run on Pretend GPU in lab")

    assert (server.folder / "known").read_text()
    kept = b"".join(p.read_bytes() for p in Path(environment["HOME"]).rglob("*") if p.is_file())
    assert b"[lab]" in kept and b"sesame" not in kept
    window.close()
    window.start(env=server.client)
    window.find("Not connected")
    assert len(server.sessions) == 1
    server.close()


@pytest.mark.slow
def test_the_live_picture_outlasts_a_lost_link(window, server, gpu_and_cpu, scan):  # noqa: F811
    server.set_up(**gpu_and_cpu)
    window.start("smith/ct", env=server.client)
    window.show_page("Devices")
    open_dialog(window)
    window.set_text("Host", "lab")
    connect(window)
    window.wait_text("Kernels run on Pretend GPU in lab")
    window.show_page("Kernel")
    add_filter(window, "Threshold")
    window.set_text("Parameters: low", "150")
    wait_for_voxels(window, (scan >= 150).sum())
    assert any("kernelscope-wor" in name for name in server.list_processes())

    server.is_cut = True
    window.set_text("Parameters: low", "200")
    window.find("Reconnect", "button")
    window.wait_text("The link to lab was lost")
    server.is_cut = False
    window.click("Reconnect", "button")
    wait_for_voxels(window, (scan >= 200).sum())
    window.click("Time It")
    window.wait_text(r"in lab(, transfers included)?; outputs match")
    window.wait_text("The network is not in these times.*your own computer takes")


@pytest.mark.slow
def test_the_slice_in_view_comes_before_the_rest(window, server):
    volume = make_scan((64, 128, 128)).astype(np.float32)
    nibabel.Nifti1Image(volume.T, np.eye(4)).to_filename(window.folder / "scan.nii")
    window.start("scan.nii", env=server.client)
    window.show_page("Devices")
    open_dialog(window)
    window.set_text("Host", "lab")
    connect(window)
    window.wait_text("Kernels run on .* in lab")
    window.show_page("Kernel")
    add_filter(window, "3D Gaussian")

    def wait_for_value(sigma, z):
        value = ndimage.gaussian_filter(volume, sigma, mode="nearest")[z, 64, 64]
        pattern = rf"Values: Output blurred \| x 64, y 64, z {z}: (-?[\d.]+)"
        window.wait(lambda: float(window.wait_text(pattern)[1]) == pytest.approx(value, abs=0.06))

    wait_for_value(2, 32)
    server.bytes_a_second, earlier = 4e5, server.received
    window.set_text("Parameters: sigma", "1")
    wait_for_value(1, 32)
    window.find("Slice", "slider").set_value(20)
    wait_for_value(1, 20)
    assert server.received - earlier < volume.nbytes / 2
    assert not window.find("Save As").has_state("sensitive")
    window.wait_text("Fetching the other slices")
    server.bytes_a_second = 0
    window.wait(lambda: window.find("Save As").has_state("sensitive"), "the whole output")
    window.find("Slice", "slider").set_value(40)
    wait_for_value(1, 40)


@pytest.mark.slurm
def test_a_cluster_shows_its_queue_and_takes_a_cohort(window, server, cluster, scan):  # noqa: F811
    (server.home / "cases").mkdir()
    nibabel.Nifti1Image(scan.T, np.eye(4)).to_filename(server.home / "cases/a.nii")
    other = cluster.occupy()
    window.start("smith/ct", env=server.client | {"KERNELSCOPE_IDLE_SECONDS": "6"}, dark=True)
    add_filter(window, "Threshold")
    window.set_text("Parameters: low", "150")
    window.show_page("Devices")
    open_dialog(window)
    window.set_text("Host", "lab")
    window.find("It is a Slurm cluster", "check box").press()
    window.set_text("CPU cores", "1")
    check(window)
    connect(window)
    window.wait_text("Waiting in the queue of lab")
    cluster("scancel", other)
    window.wait_text("Time left on lab: 60 min")
    window.wait_text("its allocation was given back")
    window.wait(lambda: not cluster.list_jobs(), "the allocation to end")

    window.click("Main Menu")
    window.click(re.compile("Apply to _?Many"))
    window.click(re.compile("On a Cl_?uster"))
    window.set_text("Cases for scan", "~/cases")
    window.click(re.compile("Show Cases"), "button")
    window.find("Cases: 1.")
    check(window)
    window.click(re.compile("^_?Submit$"), "button")
    window.wait_text("goes on without this computer")
    window.close_all()

    wait_until(lambda: not cluster.list_jobs(), 120)
    window.start(env=server.client)
    window.click("Show", "button")
    window.click("Show Table", "button")
    window.wait_text(f"Done · {(scan >= 150).sum():,} voxels".replace(",", ",?"))
    saved = nibabel.load(server.home / "outputs/a.nii.gz")
    assert np.array_equal(np.asarray(saved.dataobj).T, scan >= 150)
