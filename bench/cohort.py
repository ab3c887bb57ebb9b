#!/usr/bin/env python3
"""A cohort through a 3D Gaussian and a threshold: its speed, stages or memory, or a soak.

The peer uses CuPy with --gpu, and otherwise SciPy. Fails if any output is wrong.
"""

import argparse
import json
import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import nibabel
import numpy as np

LEVEL = 150
SMALL = (8, 32, 32)
CHAIN = f"""[Experiment]
version=2
[Scan]
path=none.nii
[Filter 1]
name=gaussian-3d
[Filter 2]
name=threshold
parameter.low={LEVEL}
"""


def make_case(shape: tuple[int, ...], number: int) -> None:
    z, y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in shape), indexing="ij", sparse=True)
    generator = np.random.default_rng(number)
    ball = z**2 + y**2 + x**2 < generator.uniform(0.3, 0.8)
    values = (300 * ball + generator.integers(0, 60, shape, np.int16)).astype(np.int16)
    nibabel.Nifti1Image(values.T, np.eye(4)).to_filename(f"in/{number}.nii.gz")


def make_cases(shape: tuple[int, ...], numbers: range) -> None:
    with multiprocessing.Pool() as pool:
        pool.map(partial(make_case, shape), numbers)


def load(path: str) -> Any:
    image: Any = nibabel.load(path)
    return np.asarray(image.dataobj)


def run_peer(on_gpu: bool, number: int) -> None:
    values = load(f"in/{number}.nii.gz").T
    if on_gpu:
        import cupy
        from cupyx.scipy.ndimage import gaussian_filter

        values = cupy.asarray(values)
    else:
        from scipy.ndimage import gaussian_filter

    mask = gaussian_filter(values.astype(np.float32), 2, mode="nearest") >= LEVEL
    mask = (mask.get() if on_gpu else mask).astype(np.uint8)
    nibabel.Nifti1Image(mask.T, np.eye(4)).to_filename(f"peer/{number}.nii.gz")


def check(number: int) -> None:
    """A blur's last digit may move a voxel across the level."""
    differs = load(f"out/{number}.nii.gz") != load(f"peer/{number}.nii.gz")
    assert differs.sum() <= 1 + 1e-6 * differs.size, f"Case {number} is wrong"


def start(cli: str, cache: str = "cache") -> "subprocess.Popen[bytes]":
    words = "batch chain.ksexp --json --each scan=in --save mask=out/{case}.nii.gz".split()
    environment = os.environ | {"XDG_CACHE_HOME": str(Path(cache).resolve())}
    return subprocess.Popen(
        [cli, *words], env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )


def speed(options: argparse.Namespace) -> None:
    numbers, peer = range(options.cases), partial(run_peer, options.gpu)
    make_cases((options.depth, 512, 512), numbers)
    # Both sides find their kernels in the drivers' caches, as they would from the second day on.
    with multiprocessing.Pool(1) as pool:
        pool.map(peer, [0])
    start(options.cli).communicate()
    shutil.rmtree("out")
    begun = time.monotonic()
    cohort = json.loads(start(options.cli).communicate()[0])
    own = time.monotonic() - begun
    print(f"Kernelscope: {own:.1f} s;", *cohort["remarks"])
    for name, processes in [
        ("Plain loop", 1),
        ("Pool of 8", 8),
        ("Process pool", len(os.sched_getaffinity(0))),
    ]:
        begun = time.monotonic()
        with multiprocessing.Pool(processes) as pool:
            pool.map(peer, numbers, chunksize=1)
        seconds = time.monotonic() - begun
        print(f"{name}: {seconds:.1f} s, {seconds / own:.2f} times as long")
    for number in numbers:
        check(number)


def convert(tool: Path, extension: str, number: int) -> None:
    subprocess.run([tool, f"in/{number}.nii.gz", f"typed/{number}{extension}"], check=True)


def stages(options: argparse.Namespace) -> None:
    build, numbers = Path(options.cli).parent.parent, range(options.cases)
    make_cases((options.depth, 512, 512), numbers)
    for extension in options.formats.split():
        os.mkdir("typed")
        with multiprocessing.Pool() as pool:
            pool.map(partial(convert, build / "tests/convert-data", extension), numbers)
        os.sync()
        print(extension, end=": ", flush=True)
        words = "chain.ksexp", "scan=typed", f"=out/{{case}}{extension}"
        environment = os.environ | {"XDG_CACHE_HOME": str(Path("cache").resolve())}
        subprocess.run([build / "bench/cohort-stages", *words], env=environment, check=True)
        shutil.rmtree("typed")
        shutil.rmtree("out")


def measure_tree(process: int) -> int:
    """Proportional memory in KiB, so that what is shared counts once."""
    try:
        own = Path(f"/proc/{process}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
        children = [p.read_text() for p in Path(f"/proc/{process}/task").glob("*/children")]
    except (OSError, IndexError):
        return 0
    return int(own) + sum(measure_tree(int(child)) for child in " ".join(children).split())


def memory(options: argparse.Namespace) -> None:
    """The peak is taken from the first output on, since the check's compilers would hide it."""
    for count in (40, 400):
        make_cases((16, 128, 128), range(count))
        for path in Path("out").glob("*"):
            path.unlink()
        with tempfile.TemporaryDirectory() as cache, start(options.cli, cache) as process:
            peak, report = 0, b""
            assert process.stdout is not None
            os.set_blocking(process.stdout.fileno(), False)
            while process.poll() is None:
                report += process.stdout.read() or b""
                peak = max(peak, measure_tree(process.pid) if any(Path("out").iterdir()) else 0)
                time.sleep(0.005)
        assert process.returncode == 0, report
        print(f"{count} cases: {peak / 1024:.0f} MiB")


def soak(options: argparse.Namespace) -> None:
    numbers, generator = range(1000), random.Random(1)
    make_cases(SMALL, numbers)
    broken = set(generator.sample(numbers, 30))
    for number in broken:
        path = Path(f"in/{number}.nii.gz")
        os.truncate(path, generator.randrange(path.stat().st_size - 8))
    moments = sorted(generator.sample(range(900), 6))
    for count in moments:
        with start(options.cli) as process:
            while len(os.listdir("out")) <= count and process.poll() is None:
                time.sleep(0.01)
            process.kill()
    cases = json.loads(start(options.cli).communicate()[0])["cases"]
    assert {int(row["case"]) for row in cases if row["state"] == "failed"} == broken
    for number in set(numbers) - broken:
        run_peer(False, number)
        check(number)
    print(f"{len(numbers) - len(broken)} right, {len(broken)} reported, {len(moments)} kills")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "stages", "memory", "soak"])
    parser.add_argument("--cli", type=os.path.abspath, default="build/src/kernelscope-cli")
    parser.add_argument("--cases", type=int, default=40)
    parser.add_argument("--depth", type=int, default=200)
    parser.add_argument("--formats", default=".nii.gz .nii .nrrd .mha .npy .tif .h5 .mrc")
    parser.add_argument("--gpu", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in ("in", "out", "peer"):
            os.mkdir(name)
        Path("chain.ksexp").write_text(CHAIN)
        getattr(sys.modules[__name__], options.part)(options)


if __name__ == "__main__":
    main()
