"""Every example at awkward sizes: the kernel against NumPy or SciPy, and the native C too."""

import shutil

import numpy as np
import pytest
from programs import ROOT
from scipy import ndimage


def shifted(image, dy, dx, margin=0):
    """Each slice moved by an offset and grown by a margin, with its edges repeated."""
    height, width = image.shape[-2:]
    rows = np.clip(np.arange(-margin, height + margin) + dy, 0, height - 1)
    columns = np.clip(np.arange(-margin, width + margin) + dx, 0, width - 1)
    return image[..., rows[:, None], columns]


def offsets(radius):
    return [(dy, dx) for dy in range(-radius, radius + 1) for dx in range(-radius, radius + 1)]


def by_slice(function, **options):
    return lambda stack: np.array([function(image, **options) for image in stack])


def sobel(image):
    return np.hypot(*(ndimage.sobel(image, axis, mode="nearest") for axis in (0, 1)))


def bilateral(image, radius=5):
    sums, totals, sigma = 0, 0, 100
    for dy, dx in offsets(radius):
        other, distance = shifted(image, dy, dx), dy * dy + dx * dx
        weight = np.exp(-distance / 18 - (other - image) ** 2 / (2 * sigma**2))
        weight *= distance <= radius**2
        sums, totals = sums + weight * other, totals + weight
    return sums / totals


def non_local_means(image):
    sums, totals = 0, 0
    for dy, dx in offsets(7):
        squares = (shifted(image, dy, dx, 2) - shifted(image, 0, 0, 2)) ** 2
        means = ndimage.uniform_filter(squares, (1, 5, 5))[:, 2:-2, 2:-2]
        weight = np.exp(-means / 300**2)
        sums, totals = sums + weight * shifted(image, dy, dx), totals + weight
    return sums / totals


def back_project(sinogram):
    angles, n = sinogram.shape
    ramp = [0.25 if d == 0 else -(d % 2) / (np.pi * d) ** 2 for d in range(1 - n, n)]
    line = np.arange(n) - (n - 1) / 2
    x, y = np.meshgrid(line, line)
    total = 0
    for row, angle in zip(sinogram, np.pi * np.arange(angles) / angles, strict=True):
        sharp = np.convolve(ramp, row, "valid")
        total += np.interp(x * np.cos(angle) + y * np.sin(angle), line, sharp)
    return total * np.pi / angles * (x * x + y * y <= line[-1] ** 2)


def gravity(bodies):
    gaps = bodies[None, :, :3] - bodies[:, None, :3]
    pulls = bodies[:, 3] / ((gaps**2).sum(-1) + 0.05**2) ** 1.5
    return np.pad((pulls[..., None] * gaps).sum(1), ((0, 0), (0, 1)))


def diffuse(plate, rounds):
    for _ in range(rounds):
        plate = plate + 0.2 * ndimage.laplace(plate, mode="nearest")
    return plate


def median(side):
    return by_slice(ndimage.median_filter, size=side, mode="nearest")


def blur(sigma):
    return lambda image: ndimage.gaussian_filter(image, sigma, mode="nearest")


ORDER = (ROOT / "kernels/order.txt").read_text().split()
ODD, WIDE = (2, 37, 131), (1, 67, 268)
CASES = [
    ("vector-add", {"a": (10007,), "b": (10007,)}, "sum", [], np.add),
    ("gaussian-blur", {"image": ODD}, "blurred", [], blur((0, 2, 2))),
    ("gaussian-blur", {"image": WIDE}, "blurred", ["sigma=0.75"], blur((0, 0.75, 0.75))),
    ("gaussian-3d", {"volume": (35, 3, 5)}, "blurred", [], blur(2)),
    ("gaussian-3d", {"volume": (70, 41, 130)}, "blurred", [], blur(2)),
    ("sobel-edges", {"image": ODD}, "edges", [], by_slice(sobel)),
    ("sobel-edges", {"image": WIDE}, "edges", [], by_slice(sobel)),
    ("median-filter", {"image": (1, 1, 1)}, "filtered", ["radius=1"], median(3)),
    ("median-filter", {"image": ODD}, "filtered", [], median(5)),
    ("bilateral-filter", {"image": ODD}, "filtered", ["sigma_value=100"], bilateral),
    (
        "bilateral-filter",
        {"image": WIDE},
        "filtered",
        ["sigma_value=100", "radius=1"],
        lambda image: bilateral(image, 1),
    ),
    ("non-local-means", {"image": ODD}, "denoised", ["strength=300"], non_local_means),
    ("ct-back-projection", {"sinogram": ODD}, "slice", [], by_slice(back_project)),
    ("matrix-product", {"a": (197, 263), "b": (263, 517)}, "product", [], np.matmul),
    ("matrix-product", {"a": (5, 12), "b": (12, 132)}, "product", [], np.matmul),
    ("matrix-product", {"a": (130, 52), "b": (52, 260)}, "product", [], np.matmul),
    ("n-body", {"bodies": (301, 4)}, "accelerations", [], gravity),
    ("heat-diffusion", {"temperature": ODD}, "later", ["rounds=7"], by_slice(diffuse, rounds=7)),
    ("heat-diffusion", {"temperature": WIDE}, "later", ["rounds=20"], by_slice(diffuse, rounds=20)),
]
QUICK_IN_SMALL_GROUPS = ("matrix-product", "n-body")
SLOW_TO_COMPILE = pytest.param(
    "median-filter", {"image": WIDE}, "filtered", ["radius=3"], median(7), marks=pytest.mark.slow
)


def run(cli, example, output, *args, timed=False, **options):
    words = [f"--arg={arg}" for arg in args] + ([] if timed else ["--once"])
    result = cli.json("run", example, *words, f"--save={output}=out.npy", **options)
    return np.load(cli.folder / "out.npy"), result


def native_matches(result, output):
    native = result["baselines"][0]
    assert native["native"] and native["state"] == "done", native
    assert [each["buffer"] for each in native["comparisons"]] == [output]
    return native["comparisons"][0]["matches"]


# Only a timed run has the native version and the extra runs that look for mistakes.
once_and_timed = pytest.mark.parametrize(
    "timed",
    [pytest.param(False, id="once"), pytest.param(True, id="timed", marks=pytest.mark.slow)],
)


@once_and_timed
@pytest.mark.parametrize(("example", "shapes", "output", "args", "peer"), [*CASES, SLOW_TO_COMPILE])
def test_own_data(cli, tmp_path, example, shapes, output, args, peer, timed):
    random = np.random.default_rng(4)
    inputs = [random.uniform(-500, 500, shape).astype(np.float32) for shape in shapes.values()]
    for name, values in zip(shapes, inputs, strict=True):
        np.save(tmp_path / f"{name}.npy", values)
    files = (f"{name}={name}.npy" for name in shapes)
    found, result = run(cli, example, output, *args, *files, timed=timed)

    expected = peer(*(values.astype(float) for values in inputs))
    np.testing.assert_allclose(found, expected, rtol=0, atol=5e-5 * np.abs(expected).max())
    assert not timed or native_matches(result, output)
    assert [notice for notice in result["notices"] if notice["severity"] != "note"] == []


@pytest.mark.parametrize(
    "example",
    [
        pytest.param(name, marks=() if name in QUICK_IN_SMALL_GROUPS else pytest.mark.slow)
        for name in ORDER
        if name != "histogram"
    ],
)
def test_small_work_groups(cli, tmp_path, example):
    cli.environment["POCL_MAX_WORK_GROUP_SIZE"] = "32"
    test_own_data(cli, tmp_path, *next(case for case in CASES if case[0] == example), timed=False)


@once_and_timed
def test_histogram_spans_the_data_and_skips_nan(cli, tmp_path, timed):
    image = np.random.default_rng(2).integers(-1024, 1025, (37, 131)).astype(np.float32)
    image[0, :3] = -1024, 1024, np.nan
    np.save(tmp_path / "in.npy", image)
    counts, result = run(cli, "histogram", "counts", "image=in.npy", timed=timed)

    np.testing.assert_array_equal(counts, np.histogram(image, 256, (-1024, 1024))[0])
    assert not timed or native_matches(result, "counts")


@once_and_timed
@pytest.mark.parametrize(("bins", "width"), [(100, 41), (1000, 65)])
def test_histogram_counts_an_edge_in_the_bin_above(cli, tmp_path, bins, width, timed):
    np.save(tmp_path / "in.npy", np.arange(bins * width, dtype=np.uint16).reshape(bins, width))
    args = "image=in.npy", f"bins={bins}", f"high={bins * width}"
    counts, result = run(cli, "histogram", "counts", *args, timed=timed)

    assert counts.tolist() == [width] * bins
    assert not timed or native_matches(result, "counts")


@pytest.mark.slow
def test_a_native_sum_that_is_too_large_for_the_cache(cli):
    _, result = run(cli, "vector-add", "sum", f"size={2**23 + 77}", timed=True)

    assert native_matches(result, "sum")


def test_the_sinogram_reconstructs_to_the_phantom(cli):
    found, _ = run(cli, "ct-back-projection", "slice", "size=200")
    head, _ = run(cli, "sobel-edges", "image", "size=200")

    assert found.shape == head.shape
    assert np.abs(found - head)[50:150, 50:150].mean() < 0.05
    assert np.corrcoef(found.ravel(), head.ravel())[0, 1] > 0.95


def test_an_edited_example_is_not_judged_by_the_native_version(cli, tmp_path):
    source = shutil.copytree(ROOT / "kernels/vector-add", tmp_path / "own") / "vector-add.cl"
    source.write_text(source.read_text().replace("] + ", "] - "))
    _, result = run(cli, "own/vector-add.ksexp", "sum", "size=1001", timed=True)

    assert not native_matches(result, "sum") and result["verdict"]["outcome"] != "different"


def test_an_unedited_example_is_judged_by_it(cli):
    _, result = run(cli, "sobel-edges", "edges", "size=64", "height=32", timed=True, status=3)

    assert not native_matches(result, "edges")
    assert result["verdict"]["outcome"] == "different"
    assert result["verdict"]["sentence"].startswith("Outputs differ from the native C version")
    assert any("does not follow your change to height," in n["text"] for n in result["notices"])
    assert not any("race" in remark for remark in result["verdict"]["remarks"])


@pytest.mark.slow
@pytest.mark.parametrize("example", ORDER)
def test_a_short_sweep(cli, example):
    sweep = cli.json("sweep", example, "--sizes=17,40", "--budget=600")

    assert sweep["end"] == "complete"
    assert [max(size["shape"]) for size in sweep["sizes"]] == [17, 40]
    assert all(size["speedup"] for size in sweep["sizes"]), sweep["remarks"]


def test_every_example_is_listed_and_tested(cli):
    names = [line.split()[0] for line in cli("examples").stdout.splitlines()]

    assert names == ORDER + (ROOT / "kernels/filters.txt").read_text().split()
    assert set(ORDER) == {case[0] for case in CASES} | {"histogram"}
    assert all((ROOT / "kernels" / name / "picture.png").exists() for name in ORDER)
