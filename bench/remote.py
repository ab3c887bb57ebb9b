#!/usr/bin/env python3
"""Another computer, through a real sshd on this one: the rate of arrays, and the live picture."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from programs import BUILD  # noqa: E402
from ssh_server import Server  # noqa: E402

CLI = BUILD / "src/kernelscope-cli"
FLIP = """kernel void flip(global const uint *in, global uint *out) {
  out[get_global_id(0)] = ~in[get_global_id(0)];
}"""


def run(*words: object) -> str:
    return subprocess.run(list(map(str, words)), check=True, capture_output=True).stdout.decode()


def time_cat(size: int) -> float:
    """There and back, one after the other, without the time to log in."""
    seconds = []
    for count in (0, size):
        start = time.monotonic()
        run("sh", "-c", f"head -c {count} in.raw | ssh lab 'cat >/dev/null'")
        run("sh", "-c", f"ssh lab head -c {count} {Path('in.raw').resolve()} >/dev/null")
        seconds.append(time.monotonic() - start)
    return seconds[1] - seconds[0]


def measure_rate(server: Server, name: str, rate: float, size: int) -> None:
    server.bytes_a_second = rate
    Path("in.raw").write_bytes(np.random.default_rng(1).bytes(size))
    own, peer = [], []
    for _ in range(3):
        words = "run", "flip.cl", "--arg=in=in.raw", "--once", "--host=lab", "--json"
        network = json.loads(run(CLI, *words))["network"]
        own.append(network["bytes"] / network["seconds"])
        peer.append(2 * size / time_cat(size))
    ours, cats = statistics.median(own), statistics.median(peer)
    print(f"{name}: {ours / 1e6:.0f} MB/s, {ours / cats:.2f} of cat's {cats / 1e6:.0f} MB/s")


def follow(server: Server, delay: float, rate: float, *words: object) -> float:
    server.delay, server.bytes_a_second = delay, rate
    said = run(BUILD / "bench/live", *words, "lab")
    print(f"{1e3 * delay:.0f} ms each way: {said}", end="")
    return float(re.findall(r": ([\d.]+) ms", said)[0]) / 1e3


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["XDG_CONFIG_HOME"] = folder
        server = Server(Path(folder, "server"), os.environ)
        os.environ.update(server.client)
        Path("flip.cl").write_text(FLIP)
        run(CLI, "computers", "--add=lab", "--allow-data")
        measure_rate(server, "100 Mbit/s", 12.5e6, 16 << 20)
        measure_rate(server, "1 Gbit/s", 125e6, 128 << 20)
        measure_rate(server, "Unlimited", 0, 256 << 20)
        near, far = (follow(server, d, 0, "threshold", "low", 0.2, 0.6, 64) for d in (0, 0.05))
        print(f"Round trips in a warm run: {(far - near) / 0.1:.1f}")
        follow(server, 0.03, 12.5e6, "bilateral-filter", "sigma_value", 0.05, 0.2, 512)
        follow(server, 0.03, 12.5e6, "threshold", "low", 0.2, 0.6, 512)
        server.close()


if __name__ == "__main__":
    main()
