"""Chains of filters: their outputs against SciPy, their files, and their timing as a whole."""

import nibabel
import numpy as np
import pytest
from programs import ON_DEVICE
from scipy import ndimage

pytestmark = pytest.mark.usefixtures("in_own_folder")

AFFINE = np.diag([0.5, 0.5, 2, 1])
SEGMENT = ("name=gaussian-3d\nparameter.sigma=1", "name=threshold", "name=keep-largest")

# A picture at a time, so the slices of odd sizes are padded on the device.
FLIP = """kernel void flip(global const short *in, global short *out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) out[y * width + x] = in[y * width + width - 1 - x];
}"""
SHIFT = """__global__ void shift(float *values, float by, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] = values[i] * 2 + by;
}"""


def write_chain(folder, *filters, name="chain.ksexp", scan="scan.nii"):
    sections = [f"[Filter {number}]\n{text}" for number, text in enumerate(filters, 1)]
    (folder / name).write_text(
        "\n".join(["[Experiment]\nversion=2", f"[Scan]\npath={scan}", *sections])
    )


def load(path):
    return np.asarray(nibabel.load(path).dataobj).T


@pytest.fixture
def scan(tmp_path):
    """Two bright balls in noise, by z, y and x."""
    z, y, x = np.ogrid[:13, :30, :37]
    balls = ((z - 6) ** 2 + (y - 12) ** 2 + (x - 12) ** 2 < 30) | (
        (z - 6) ** 2 + (y - 22) ** 2 + (x - 28) ** 2 < 10
    )
    values = (300 * balls + np.random.default_rng(1).normal(0, 30, balls.shape)).astype(np.int16)
    nibabel.save(nibabel.Nifti1Image(values.T, AFFINE), tmp_path / "scan.nii")
    return values.astype(np.float32)


def keep_largest(mask):
    labels = ndimage.label(mask)[0]
    return labels == 1 + np.bincount(labels.ravel())[1:].argmax()


def test_each_filter_feeds_the_next_and_the_output_lies_on_the_scan(cli, tmp_path, scan):
    write_chain(tmp_path, *SEGMENT)
    saves = [
        "--save",
        "1:blurred=blurred.nii",
        "--save",
        "2:mask=mask.nii",
        "--save",
        "largest=out.nii",
    ]
    cli("run", "chain.ksexp", "--once", "--arg", "low=150", *saves, *ON_DEVICE)

    blurred = ndimage.gaussian_filter(scan, 1, mode="nearest")
    np.testing.assert_allclose(load("blurred.nii"), blurred, atol=0.01)
    assert ndimage.label(load("mask.nii"))[1] == 2
    assert np.array_equal(load("mask.nii"), load("blurred.nii") >= 150)
    assert np.array_equal(load("out.nii"), keep_largest(load("mask.nii")))
    np.testing.assert_allclose(nibabel.load("out.nii").affine, AFFINE)


def test_a_level_is_measured_in_what_the_filter_gets(cli, tmp_path, scan):
    write_chain(tmp_path, "name=multiply-images", "name=threshold")
    cli("run", "chain.ksexp", "--once", "--save", "1:product=square.nii", "--save", "mask=a.nii")
    cli("run", "threshold", "--once", "--arg", "image=square.nii", "--save", "mask=b.nii")
    assert np.array_equal(load("square.nii"), scan * scan)
    assert 0 < load("a.nii").sum() < 1000 and np.array_equal(load("a.nii"), load("b.nii"))


def test_the_device_is_timed_with_one_upload_and_one_download(cli, tmp_path, scan, gpu_and_cpu):
    write_chain(tmp_path, *SEGMENT)
    result = cli.json("run", "chain.ksexp", "--save-result", "r.ksresult", env=gpu_and_cpu)
    device, (baseline,) = result["device"], result["baselines"]

    assert (device["bytes_up"], device["bytes_down"]) == (4 * scan.size, scan.size)
    assert [step["kernel"].split(" · ")[1] for step in device["steps"]][:4] == [
        "blur_slices",
        "blur_depth",
        "threshold",
        "plant",
    ]
    assert all(step["time"]["median"] > 0 for step in device["steps"])
    assert baseline["native"] and baseline["total"]["median"] > 0
    assert [(c["buffer"], c["matches"]) for c in baseline["comparisons"]] == [
        ("1:blurred", True),
        ("2:mask", True),
        ("largest", True),
    ]
    assert "outputs match" in result["verdict"]["sentence"]
    assert str(tmp_path) not in (tmp_path / "r.ksresult").read_text()
    cli("report", "r.ksresult", "--to", "r.html")
    assert "3D Gaussian → Threshold → Keep the largest part" in (tmp_path / "r.html").read_text()


@pytest.mark.slow
def test_types_and_padding_are_converted_on_the_device(cli, tmp_path, scan, gpu_and_cpu):
    (tmp_path / "flip.cl").write_text(FLIP)
    write_chain(tmp_path, "name=threshold\nparameter.low=150", "source=flip.cl", "name=add-images")
    result = cli.json("run", "chain.ksexp", "--save", "sum=sum.nii", env=gpu_and_cpu)
    device, (baseline,) = result["device"], result["baselines"]

    assert np.array_equal(load("sum.nii"), (scan >= 150)[..., ::-1] + scan)
    kernels = [step["kernel"] for step in device["steps"]]
    assert kernels == [
        "Threshold · threshold",
        "convert",
        "flip.cl · flip",
        "convert",
        "Add images · add",
    ]
    assert (device["bytes_up"], device["bytes_down"]) == (2 * 4 * scan.size, 4 * scan.size)
    assert "native C" in baseline["runtime"] and "PoCL" in baseline["runtime"]
    assert "outputs match" in result["verdict"]["sentence"]


def test_opencl_and_cuda_mix_and_a_kernel_may_work_in_place(cli, tmp_path, scan):
    (tmp_path / "shift.cu").write_text(SHIFT)
    write_chain(tmp_path, "name=add-images", "source=shift.cu", "source=shift.cu")
    saves = ["--save", "1:sum=sum.nii", "--save", "3:values=out.nii"]
    cli("run", "chain.ksexp", "--once", "--arg", "2:by=1", "--arg", "by=5", *saves, *ON_DEVICE)
    assert np.array_equal(load("sum.nii"), 2 * scan)
    assert np.array_equal(load("out.nii"), 2 * (4 * scan + 1) + 5)


def test_a_wrong_output_in_the_middle_is_named(cli, tmp_path, scan, gpu_and_cpu):
    half = "name=threshold\n[Filter 1 Step 1]\narg.n=floor(image.count / 2)"
    write_chain(tmp_path, half, "name=dilate")
    done = cli("run", "chain.ksexp", env=gpu_and_cpu, status=3)
    assert "differ from the native C version’s" in done.stderr and "“1:mask”" in done.stderr


@pytest.mark.slow
def test_on_a_cpu_the_native_versions_are_a_bar_of_their_own(cli, tmp_path, scan):
    write_chain(tmp_path, *SEGMENT)
    result = cli.json("run", "chain.ksexp", "--device=cpu")
    assert [baseline["native"] for baseline in result["baselines"]] == [True, False]
    assert "outputs match" in result["verdict"]["sentence"]


def test_it_saves_built_in_filters_by_name_and_runs_again(cli, tmp_path, scan):
    write_chain(tmp_path, *SEGMENT, scan="")
    (tmp_path / "work").mkdir()
    options = ["--arg", "scan=scan.nii", "--arg", "low=200", "--save", "largest=a.nii"]
    cli("run", "chain.ksexp", "--once", *options, "--save-experiment", "work/saved.ksexp")
    assert (tmp_path / "work/saved.ksexp").read_text().split() == [
        *("[Experiment]", "version=2", "[Scan]", "path=../scan.nii"),
        *("[Filter", "1]", "name=gaussian-3d", "parameter.sigma=1"),
        *("[Filter", "2]", "name=threshold", "parameter.low=200"),
        *("[Filter", "3]", "name=keep-largest"),
    ]
    assert [path.name for path in (tmp_path / "work").iterdir()] == ["saved.ksexp"]
    cli("run", "work/saved.ksexp", "--once", "--save", "largest=b.nii")
    assert load("a.nii").any() and np.array_equal(load("a.nii"), load("b.nii"))


@pytest.mark.parametrize(
    "filters, options, status, message",
    [
        (["name=thresold"], [], 1, "no built-in filter “thresold”"),
        (["name=../masks/../threshold"], [], 1, "no built-in filter"),
        (["title=Nothing"], [], 1, "names no source file"),
        (["name=erode\n[Filter 3]\nname=dilate"], [], 1, "[Filter 3] cannot stand here"),
        (["name=erode"] * 33, [], 1, "up to 32 filters"),
        ([], [], 2, "Add a filter"),
        (["name=erode", "name=dilate"], ["--arg", "radius=2"], 2, "as in 2:radius=2"),
        (["name=erode"], ["--arg", "2:radius=2"], 2, "numbered 1 to 1"),
        (["name=erode"], ["--repeat", "2"], 2, "for one kernel"),
        (["name=erode"], ["--arg", "scan=gone.nii"], 1, "gone.nii"),
        (["name=erode"], ["--save", "eroded=scan.nii"], 1, "would replace a file"),
        (["name=erode", "name=dilate"], ["--arg", "2:radius=-1"], 1, "Filter 2, Dilation: "),
        (["name=erode"], ["--save", "mask=m.nii"], 1, "Choose one of: eroded"),
    ],
)
def test_a_mistake_is_named(cli, tmp_path, scan, filters, options, status, message):
    write_chain(tmp_path, *filters)
    assert message in cli("run", "chain.ksexp", "--once", *options, status=status).stderr


def test_a_question_says_which_filter_to_answer_for(cli, tmp_path, scan):
    (tmp_path / "flip.cl").write_text(FLIP)
    write_chain(tmp_path, SEGMENT[0], "source=flip.cl", "name=threshold")
    assert "--convert 2:in=round" in cli("run", "chain.ksexp", "--once", status=1).stderr
    cli("run", "chain.ksexp", "--once", "--convert", "2:in=round")


@pytest.mark.parametrize("command", ["sweep", "tune", "all-devices"])
def test_studies_take_one_kernel(cli, tmp_path, scan, command):
    write_chain(tmp_path, *SEGMENT)
    assert "takes one kernel" in cli(command, "chain.ksexp", status=2).stderr
