#!/usr/bin/env python3
"""Each example on a GPU, and its native version, beside a peer on the same data.

Needs an NVIDIA GPU, CuPy, OpenCV and clpeak. Fails if any outputs disagree.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cupy
import cupyx
import cv2
import numpy as np
from cupyx.scipy import ndimage

EDGE = {"borderType": cv2.BORDER_REPLICATE}
PIXELS = 4096**2
VOXELS = 512 * 512 * 256


@dataclass
class Case:
    name: str
    buffers: tuple[str, ...]  # the output last
    on_gpu: Callable[..., Any] | None = None
    on_cpu: Callable[..., Any] | None = None
    bytes_moved: float = 0  # the least that the job needs
    operations: float = 0
    tolerance: float = 1e-4
    args: tuple[str, ...] = ()


def blur(data: Any) -> Any:
    return ndimage.gaussian_filter(data, 2, mode="nearest")


def sobel(image: Any) -> Any:
    return cupy.hypot(*(ndimage.sobel(image, axis, mode="nearest") for axis in (0, 1)))


def erode(mask: Any) -> Any:
    return ndimage.binary_erosion(mask, border_value=1)


def label(mask: Any) -> Any:
    return ndimage.label(mask)[0]


def keep_largest(mask: Any) -> Any:
    labels = label(mask)
    return labels == 1 + cupy.bincount(labels.ravel())[1:].argmax()


def remove_small(mask: Any) -> Any:
    labels = label(mask)
    kept = cupy.bincount(labels.ravel()) >= 100
    kept[0] = False
    return kept[labels]


def exactly(name: str, buffers: str, peer: Callable[..., Any], moved: int, *args: str) -> Case:
    """A filter, which moves so many bytes for each voxel."""
    names = tuple(buffers.split())
    return Case(name, names, peer, bytes_moved=moved * VOXELS, tolerance=0, args=args)


CASES = [
    Case("vector-add", ("a", "b", "sum"), cupy.add, bytes_moved=12 * 2**26),
    Case(
        "gaussian-blur",
        ("image", "blurred"),
        blur,
        lambda image: cv2.GaussianBlur(image, (17, 17), 2, **EDGE),
        bytes_moved=8 * PIXELS,
    ),
    Case("gaussian-3d", ("volume", "blurred"), blur, bytes_moved=8 * 2**26),
    Case(
        "median-filter",
        ("image", "filtered"),
        lambda image: ndimage.median_filter(image, 5, mode="nearest"),
        lambda image: cv2.medianBlur(image, 5),
        bytes_moved=8 * PIXELS,
    ),
    Case("sobel-edges", ("image", "edges"), sobel, bytes_moved=8 * PIXELS),
    # OpenCV interpolates its weights from a table.
    Case(
        "bilateral-filter",
        ("image", "filtered"),
        on_cpu=lambda image: cv2.bilateralFilter(image, 11, 0.1, 3, **EDGE),
        operations=11 * 40 * PIXELS,
        tolerance=1e-3,
        args=("sigma_value=0.1",),
    ),
    Case("non-local-means", ("image", "denoised"), operations=17 * 225 * PIXELS),
    Case("ct-back-projection", ("sinogram", "slice"), operations=8 * 1536 * 2048**2),
    Case("histogram", ("image", "counts"), bytes_moved=4 * PIXELS),
    Case("matrix-product", ("a", "b", "product"), cupy.matmul, np.matmul, operations=2 * 4096**3),
    Case("n-body", ("bodies", "accelerations"), operations=19 * 131072**2),
    Case("heat-diffusion", ("temperature", "later"), operations=7 * 1000 * 2048**2),
    exactly("threshold", "image mask", lambda image: image >= 0.5, 5, "low=0.5"),
    exactly("erode", "mask eroded", erode, 2),
    exactly("dilate", "mask dilated", ndimage.binary_dilation, 2),
    exactly("open", "mask opened", lambda mask: ndimage.binary_dilation(erode(mask)), 2),
    exactly("close", "mask closed", lambda mask: erode(ndimage.binary_dilation(mask)), 2),
    exactly("connected-components", "mask labels", label, 5),
    exactly("keep-largest", "mask largest", keep_largest, 2),
    exactly("remove-small", "mask kept", remove_small, 2),
    exactly(
        "median-3d",
        "volume filtered",
        lambda volume: ndimage.median_filter(volume, 3, mode="nearest"),
        8,
    ),
    exactly("maximum-projection", "volume projection", lambda volume: volume.max(0), 4),
    exactly("add-images", "a b sum", cupy.add, 12),
    exactly("subtract-images", "a b difference", cupy.subtract, 12),
    exactly("multiply-images", "a b product", cupy.multiply, 12),
    Case("divide-images", ("a", "b", "quotient"), cupy.divide, bytes_moved=12 * VOXELS),
]


def time_on_gpu(work: Callable[[], Any]) -> float:
    start, end, times = cupy.cuda.Event(), cupy.cuda.Event(), []
    for _ in range(30):
        start.record()
        work()
        end.record()
        end.synchronize()
        times.append(float(cupy.cuda.get_elapsed_time(start, end)) / 1e3)
    return statistics.median(times[5:])


def time_on_cpu(work: Callable[[], Any]) -> float:
    times = []
    for _ in range(11):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def time_both_ways(up: int, down: int) -> float:
    """Bare copies from and to pinned memory, both at once: the least that an overlap can take."""
    sizes, streams = (up, down), [cupy.cuda.Stream(non_blocking=True) for _ in range(2)]
    hosts = [cupyx.zeros_pinned(size, np.uint8) for size in sizes]
    cards = [cupy.zeros(size, np.uint8) for size in sizes]

    def copy() -> None:
        cards[0].data.copy_from_host_async(hosts[0].ctypes.data, up, streams[0])
        cards[1].data.copy_to_host_async(hosts[1].ctypes.data, down, streams[1])
        for stream in streams:
            stream.synchronize()

    return time_on_cpu(copy)


def report_overlap(device: dict[str, Any]) -> None:
    total, in_turn = device["total"]["median"], device["in_turn"]["median"]
    longest = max(device[part]["median"] for part in ("upload", "kernel", "download"))
    bare = time_both_ways(device["bytes_up"], device["bytes_down"])
    print(
        f"  {device['slabs']} slabs: {total * 1e3:.2f} ms, in turn {in_turn * 1e3:.2f} ms;",
        f"{total / longest:.2f}x the longest part, {total / bare:.2f}x bare copies both ways",
    )


def ceiling(test: str, platform: str) -> float:
    command = ["clpeak", "--platform", platform, "--use-event-timer", test]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return 1e9 * max(map(float, re.findall(r"float\d*\s*: ([\d.]+)", text)))


def report_floors(cli: str, bandwidth: float) -> None:
    """clpeak reads gigabytes. With one picture, starting and ending a launch count too."""
    source = str(Path(__file__).with_name("bare-memory.cl"))
    for kernel, outputs, moved in (("copy", PIXELS // 4, 8), ("only_read", 1, 4)):
        sizes = [f"--shape=in={PIXELS // 4}", f"--shape=out={outputs}", "--local=256"]
        command = [cli, "run", source, f"--kernel={kernel}", "--arg=in=random", *sizes]
        command += ["--device=gpu", "--json"]
        result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        seconds = result["device"]["kernel"]["median"]
        share = moved * PIXELS / bandwidth / seconds
        print(f"{kernel} of a picture: {seconds * 1e3:.4f} ms, {share:.0%} of the bandwidth")


def compare(what: str, ours: float, peer: float, error: float, tolerance: float) -> None:
    print(f"  {what}: {ours * 1e3:.3f} ms, peer {peer * 1e3:.3f} ms, {peer / ours:.2f}x its speed")
    if not error <= tolerance:
        raise SystemExit(f"The outputs differ by {error:.3g} of their magnitude.")


def measure(case: Case, cli: str, folder: Path, bandwidth: float, peak: float) -> None:
    saves = [f"--save={name}={folder / name}.npy" for name in case.buffers]
    args = [f"--arg={arg}" for arg in case.args]
    command = [cli, "run", case.name, "--device=gpu", "--json", *args, *saves]
    start = time.perf_counter()
    result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    print(f"{case.name}, in {time.perf_counter() - start:.1f} s: {result['verdict']['sentence']}")

    *inputs, output = (np.load(folder / f"{name}.npy") for name in case.buffers)
    kernel = result["device"]["kernel"]["median"]
    native = result["baselines"][0]["kernel"]["median"]
    share = max(case.bytes_moved / bandwidth, case.operations / peak) / kernel
    limit = "bandwidth" if case.bytes_moved else "arithmetic peak"
    print(
        f"  kernel {kernel * 1e3:.3f} ms, {share:.0%} of the {limit}; native {native * 1e3:.2f} ms"
    )

    if len(result["baselines"]) > 1 and (widened := result["baselines"][1]["kernel"]):
        print(f"  the vectorised kernel takes {widened['median'] / native:.2f}x the native time")
    if any(notice["code"] == "seams" for notice in result["notices"]):
        raise SystemExit("In slabs the outputs differ.")
    if result["device"]["slabs"]:
        report_overlap(result["device"])

    def error(theirs: Any) -> float:
        return float(np.abs(theirs - output.astype(float)).max() / np.abs(output).max())

    if on_gpu := case.on_gpu:
        held = [cupy.asarray(values) for values in inputs]
        peer = time_on_gpu(lambda: on_gpu(*held))
        compare("GPU", kernel, peer, error(on_gpu(*held).get()), case.tolerance)
    if on_cpu := case.on_cpu:
        peer = time_on_cpu(lambda: on_cpu(*inputs))
        compare("native", native, peer, error(on_cpu(*inputs)), case.tolerance)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="examples; all by default")
    parser.add_argument("--cli", default="build/src/kernelscope-cli")
    parser.add_argument("--platform", default="0", help="the GPU's platform number, for clpeak")
    args = parser.parse_args()

    bandwidth = ceiling("--global-bandwidth", args.platform)
    peak = ceiling("--compute-sp", args.platform)
    print(f"clpeak: {bandwidth / 1e9:.0f} GB/s, {peak / 1e12:.1f} TFLOP/s")
    if not args.names:
        report_floors(args.cli, bandwidth)
    with tempfile.TemporaryDirectory() as folder:
        for case in CASES:
            if case.name in args.names or not args.names:
                measure(case, args.cli, Path(folder), bandwidth, peak)


if __name__ == "__main__":
    main()
