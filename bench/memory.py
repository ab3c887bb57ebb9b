#!/usr/bin/env python3
"""What a run costs the host, over all its processes: `run --once` beside a timed run.

Memory is the proportional set size, which counts shared pages once. What the same run needs for
tiny buffers, which is the drivers and their compilers, is measured too, and taken off.
"""

import argparse
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

MIB = 2**20
ONCE_LIMIT = 1.3
TIMED_LIMIT = 2 * 2  # twice the buffers for the chosen device, and twice for its baseline
TIME_LIMIT = 0.5
SOURCE = """
__kernel void copy16(__global const short *in, __global short *out) { AT(out) = AT(in) / 2; }
__kernel void to_float(__global const float *in, __global float *out) { AT(out) = AT(in) / 2; }
__kernel void in_place(__global float *in) { AT(in) /= 2; }
""".replace("AT(in)", "in[get_global_id(0)]").replace("AT(out)", "out[get_global_id(0)]")

# From a side to the arguments of a run, and the bytes of its buffers and files.
Case = Callable[[int], tuple[list[str], int]]


def tree_memory(pid: int) -> int:
    """Bytes in a process and its descendants; 0 for one that has just ended."""
    folder = Path("/proc", str(pid))
    try:
        children = [int(c) for f in folder.glob("task/*/children") for c in f.read_text().split()]
        found = re.search(r"^Pss: +(\d+) kB", (folder / "smaps_rollup").read_text(), re.MULTILINE)
    except OSError:
        return 0
    return (int(found[1]) * 1024 if found else 0) + sum(map(tree_memory, children))


def peak_memory(command: list[str]) -> int:
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, tree_memory(process.pid))
            time.sleep(0.002)
    if process.returncode != 0:
        sys.exit(f"{' '.join(command)} ended with status {process.returncode}")
    return peak


def processor_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def list_cases(folder: Path) -> dict[str, Case]:
    (folder / "k.cl").write_text(SOURCE)

    def on_scan(kernel: str, saved: str, buffer_bytes: int) -> Case:
        def case(side: int) -> tuple[list[str], int]:
            scan = np.random.default_rng(1).integers(0, 3000, (side // 32, 512, side // 16), "i2")
            np.save(folder / "scan.npy", scan)
            files = [f"--arg=in={folder}/scan.npy", f"--save={saved}={folder}/out.nii"]
            size = scan.nbytes + scan.size * buffer_bytes
            return [str(folder / "k.cl"), "--kernel", kernel, *files], size

        return case

    return {
        "16-bit scan, as it is": on_scan("copy16", "out", 4),
        "16-bit scan, as floats": on_scan("to_float", "out", 8),
        "16-bit scan, in place": on_scan("in_place", "in", 4),
        "vector-add": lambda side: (["vector-add", f"--arg=size={side**2 // 2}"], 6 * side**2),
        "sobel-edges": lambda side: (["sobel-edges", f"--arg=size={side}"], 8 * side**2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", default="build/src/kernelscope-cli")
    parser.add_argument("--device", default="gpu")
    options = parser.parse_args()
    run = [options.cli, "run", "--device", options.device]
    modes = [["--once"], []]

    with tempfile.TemporaryDirectory() as folder:
        cases = list_cases(Path(folder))
        small = run + cases["16-bit scan, as floats"](32)[0]
        once, timed = (
            statistics.median(processor_seconds(small + mode) for _ in range(5)) for mode in modes
        )
        print(f"Processor time: once {once:.2f} s, timed {timed:.2f} s, ratio {once / timed:.2f}")
        within = once / timed < TIME_LIMIT

        print(f"{'Peak over buffers and files':<28}{'MiB':>6}{'once':>7}{'timed':>7}")
        for name, case in cases.items():
            tiny = run + case(32)[0]
            # The first run fills the compile cache, so that compiling hides no memory.
            fixed = [min(peak_memory(tiny + mode) for _ in range(2)) for mode in modes]
            arguments, size = case(8192)
            once, timed = (
                (peak_memory(run + arguments + mode) - base) / size
                for mode, base in zip(modes, fixed, strict=True)
            )
            within = within and once <= ONCE_LIMIT and timed <= TIMED_LIMIT
            print(f"{name:<28}{size / MIB:>6.0f}{once:>7.2f}{timed:>7.2f}")
    sys.exit(0 if within else 1)


if __name__ == "__main__":
    main()
