"""Times `kernelscope-cli inspect` beside pydicom on a 512 x 512 x 300 CT series.

Ours includes starting two processes; pydicom is already imported, and rescales in place in int16,
its fastest way. Both find the minimum, the maximum and the sum.
Usage: load_dicom.py [BUILD_DIR [PACKER]], with a packer such as dcmcjpeg or "gdcmconv --j2k".
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pydicom

SIDE = 512
SLICES = 300
SAMPLES = 5


def write_series(folder: Path, n_slices: int, packer: list[str]) -> None:
    folder.mkdir()
    random = np.random.default_rng(0)
    template = pydicom.dcmread(pydicom.data.get_testdata_file("CT_small.dcm"))
    scale = SIDE // template.Rows
    pixels = template.pixel_array.repeat(scale, 0).repeat(scale, 1)
    template.Rows = template.Columns = SIDE
    for name, z in enumerate(random.permutation(n_slices)):
        template.SOPInstanceUID = pydicom.uid.generate_uid()
        template.ImagePositionPatient = [0, 0, int(z)]
        template.PixelData = (pixels + random.integers(0, 16, pixels.shape, "i2")).tobytes()
        path = folder / f"{name}.dcm"
        template.save_as(path)
        if packer:
            subprocess.run([*packer, path, path], check=True)


def load_with_pydicom(folder: Path) -> list[float]:
    slices = [pydicom.dcmread(path) for path in folder.iterdir()]
    slices.sort(key=lambda one: float(one.ImagePositionPatient[2]))
    volume = np.stack([one.pixel_array for one in slices])
    volume += int(slices[0].RescaleIntercept)
    return [volume.min(), volume.max(), volume.sum()]


def load_with_ours(build: Path, folder: Path) -> list[float]:
    command = [str(build / "src" / "kernelscope-cli"), "inspect", "--json", str(folder)]
    found = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return [found["min"], found["max"], found["sum"]]


def measure_peak(build: Path, folder: Path) -> int:
    """The most bytes that a worker holds while it loads the folder."""
    request = json.dumps({"op": "load", "args": {"path": str(folder)}})
    with subprocess.Popen(
        [build / "src" / "kernelscope-decoder", folder.parent / "scratch"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as worker:
        assert worker.stdin and worker.stdout
        print(request, file=worker.stdin, flush=True)
        answer = next(line for line in map(json.loads, worker.stdout) if "event" not in line)
        assert "reply" in answer, answer
        status = Path(f"/proc/{worker.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024


def time_once(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def compare(build: Path, folder: Path, n_slices: int) -> None:
    assert load_with_ours(build, folder) == load_with_pydicom(folder)
    pairs = [
        (
            time_once(lambda: load_with_ours(build, folder)),
            time_once(lambda: load_with_pydicom(folder)),
        )
        for _ in range(SAMPLES)
    ]
    ours, theirs = map(min, zip(*pairs, strict=True))
    peak = measure_peak(build, folder) / (n_slices * SIDE * SIDE * 2)
    print(
        f"{n_slices:3} slices: ours {ours:.3f} s, pydicom {theirs:.3f} s, "
        f"{theirs / ours:.1f} times as fast; peak memory {peak:.2f} times the array"
    )


def main() -> None:
    build = Path(sys.argv[1] if len(sys.argv) > 1 else "build")
    packer = sys.argv[2].split() if len(sys.argv) > 2 else []
    with tempfile.TemporaryDirectory() as scratch:
        for n_slices in [SLICES // 10, SLICES]:
            folder = Path(scratch, str(n_slices))
            write_series(folder, n_slices, packer)
            compare(build, folder, n_slices)


if __name__ == "__main__":
    main()
