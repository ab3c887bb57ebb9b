"""The CUDA test kernel, from a made-up driver to the Devices page."""

import shutil
import subprocess

UNAVAILABLE, UNKNOWN = 46, 999


def test_each_card_has_its_own_outcome(window, machine, tmp_path):
    machine.add_cuda(
        {"name": "Dead", "status": UNKNOWN},
        {"name": "Good"},
        {"name": "Faulty", "error": 1},
        {"name": "Busy", "status": UNAVAILABLE},
        ptx=str(tmp_path / "test.ptx"),
    )
    window.start(env=machine.env, size=(1380, 860))
    for name, outcome in {
        "Dead": "cuDevicePrimaryCtxRetain, with CUDA_ERROR_UNKNOWN",
        "Good": "gave the right answer",
        "Faulty": "gave a wrong answer",
        "Busy": "The card is reserved",
    }.items():
        window.select_device_row(f"CUDA on {name}")
        window.wait_text(outcome)
    window.select_device_row("CUDA on Dead")
    window.find("cuda-failed")
    window.select_device_row("CUDA toolkit")
    window.wait_text("supports versions up to 12.4")

    # The made-up driver does not read PTX, so NVIDIA's assembler does, where there is one.
    if shutil.which("ptxas"):
        subprocess.run(["ptxas", "test.ptx"], cwd=tmp_path, check=True)
