#!/usr/bin/python3
"""The window's opening time beside a bare one's, its main loop's longest turn with a volume, and
the wait for an example. It brings its own display.

The first two are given as the main thread's processor time, and as wall time less the thread's
waits for a core. Neither changes much on a busy machine."""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

sys.path[:0] = [str(Path(__file__).parent.parent / name) for name in ("tests", "tests/window")]
from driver import Desktop, Window, wait_until  # noqa: E402
from programs import BUILD  # noqa: E402

APP = BUILD / "src/kernelscope"
PATIENCE = 1800
FILTERS = ["Gaussian b", "Median f", "Sobel", "Bilateral", "Non-local", "3D Gauss"]
KERNEL = """\
kernel void twice(global const float *in, global float *out)
{
    size_t i = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0)
               + get_global_id(0);
    out[i] = 2 * in[i];
}
"""


class Turn(NamedTuple):
    """A line from loop-probe.c."""

    processor: float
    wall: float
    drew: float


def probe(log: Path) -> dict[str, str]:
    log.write_text("")
    return {"LD_PRELOAD": str(BUILD / "bench/libloop-probe.so"), "KS_PROBE_LOG": str(log)}


def read_turns(log: Path) -> list[Turn]:
    return [Turn(*map(float, line.split())) for line in log.read_text().split("\n")[:-1]]


def time_opening(program: Path, window: Any) -> tuple[float, float]:
    """From the start of the process to the end of its first frame."""
    log = window.folder / "turns"
    with subprocess.Popen([program], env=window.environment | probe(log)) as process:
        wait_until(lambda: any(turn.drew for turn in read_turns(log)), "the first frame")
        process.kill()
    turns = read_turns(log)
    turns = turns[: [turn.drew for turn in turns].index(1) + 1]
    return sum(turn.processor for turn in turns), sum(turn.wall for turn in turns)


def opening(window: Any, options: argparse.Namespace) -> None:
    programs = [APP, BUILD / "bench/bare-window"]
    if options.gl:
        window.environment |= {"GSK_RENDERER": "gl", "GDK_DEBUG": ""}
    rounds = [[time_opening(p, window) for p in programs] for _ in range(options.rounds + 1)]
    for i, clock in enumerate(["processor", "wall"]):
        pairs = [(ours[i], bare[i]) for ours, bare in rounds[1:]]
        ours, bare = (statistics.median(times) * 1e3 for times in zip(*pairs, strict=True))
        ratio = statistics.median(a / b for a, b in pairs)
        print(f"{clock:<10}{ours:6.0f} ms, bare{bare:5.0f} ms, ratio {ratio:.2f}")


def write_volume(path: Path, slices: int) -> None:
    picture = np.random.default_rng(1).random((1024, 1024), dtype="f4")
    volume = np.lib.format.open_memmap(path, "w+", "f4", (slices, *picture.shape))
    for z in range(slices):
        volume[z] = picture + z


def browse(window: Any, button: str) -> Iterator[str]:
    window.click(button)
    window.wait(lambda: ", z " in window.find(re.compile("^Values: ")).description, "a slice")
    yield f"{button}: open"
    for _ in range(2):
        for key in ["Next"] * 5 + ["plus", "0"]:
            window.key(key)
            time.sleep(0.3)
        window.choose_other("Plane")
    yield f"{button}: scroll, zoom, turn"


def work(window: Any, log: Path) -> Iterator[str]:
    """Names each step once it is done."""
    window.start("twice.cl", env=probe(log))
    window.find("Settings of in")
    yield "Start, with no data yet"
    window.key("ctrl+o")
    window.choose_file("volume.npy")
    yield "GTK's file chooser"
    window.find("View in", timeout=PATIENCE)
    yield "Load"
    yield from browse(window, "View in")
    window.key("Escape")
    window.click("Time It", "button")
    window.find(re.compile("outputs match"), timeout=PATIENCE)
    yield "Time It"
    yield from browse(window, "View output out")


def stalls(window: Any, options: argparse.Namespace) -> None:
    log, seen = window.folder / "turns", 0
    (window.folder / "twice.cl").write_text(KERNEL)
    write_volume(window.folder / "volume.npy", options.slices)
    print(f"{'longest turn, ms':<40}processor  wall")
    for step in work(window, log):
        time.sleep(2)
        turns = read_turns(log)[seen:]
        seen += len(turns)
        processor, wall = max(t.processor for t in turns), max(t.wall for t in turns)
        print(f"{step:<40}{processor * 1e3:9.0f}{wall * 1e3:6.0f}", flush=True)


def wait_for(window: Any, label: str, start: float) -> float:
    """The tests' own waits look too seldom to time one."""
    while not window.shows(re.compile(label)):
        if time.monotonic() - start > PATIENCE:
            raise SystemExit(f"“{label}” did not show.")
        time.sleep(0.05)
    return time.monotonic() - start


def waits(window: Any, options: argparse.Namespace) -> None:
    """From the click, in a window that has just opened and scanned."""
    for title in options.examples:
        window.start()
        window.wait_text("Kernels run on")
        window.show_page("Examples")
        button = window.find(re.compile(f"^Run {title}"))
        time.sleep(2)  # a person reads the page first
        start = time.monotonic()
        window.click(button)
        picture = wait_for(window, "^Preview of output", start)
        verdict = wait_for(window, "outputs match", start)
        print(f"{title:<12}picture {picture:.1f} s, verdict {verdict:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    benchmarks = {run.__name__: run for run in (opening, stalls, waits)}
    parser.add_argument("what", choices=benchmarks)
    parser.add_argument("--examples", nargs="+", default=FILTERS, help="how their titles begin")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--gl", action="store_true", help="open with OpenGL, not Cairo")
    parser.add_argument("--slices", type=int, default=512, help="of 4 MiB each")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        desktop = Desktop(Path(folder))
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "LC_", "LANG"))}
        window = Window(desktop, APP, Path(folder), kept | {"HOME": folder, "LANG": "C.UTF-8"})
        try:
            benchmarks[options.what](window, options)
        finally:
            window.stop()
            desktop.close()


if __name__ == "__main__":
    main()
