"""A cohort: every output is right or reported, and nothing is lost."""

import csv
import os
import signal
import subprocess
import time
from pathlib import Path

import nibabel
import numpy as np
import pytest
from dicom_files import save_series
from programs import ON_DEVICE
from scipy import ndimage
from test_chains import write_chain

pytestmark = pytest.mark.usefixtures("in_own_folder")

SAVE = "--save=mask=out/{case}.nii.gz"
THRESHOLD = "batch", "threshold", "--each=image=in", "--arg=low=50", *ON_DEVICE
# What it leaves unwritten must be zeros, and not the last case's values.
SPARSE = """kernel void k(global const float *in, global float *out, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  if (in[i] == -1) *(volatile global int *)(size_t)8 = 1;
  for (volatile float v = in[i]; v == -2;) {}
  if (in[i] > 20) out[i] = in[i];
}"""


def save(path, seed, shape=(5, 6, 7), spacing=1.0):
    values = np.random.default_rng(seed).integers(0, 100, shape).astype(np.int16)
    image = nibabel.Nifti1Image(values.T, np.diag([spacing, 1, 2, 1]))
    image.header.set_xyzt_units("mm")
    Path(path).parent.mkdir(exist_ok=True, parents=True)
    image.to_filename(path)
    return values


def load(path):
    return np.asarray(nibabel.load(path).dataobj).T


def states(cohort):
    return {row["case"]: row["state"] for row in cohort["cases"]}


def test_each_case_keeps_its_size_and_geometry_and_a_broken_one_fails_alone(cli):
    names = "a1", "a2", "a10", "=cmd"
    cases = {
        name: (save(f"in/{name}.nii.gz", n, (4 + n % 2, 6, 7 + n), 1 + n), 1 + n)
        for n, name in enumerate(names)
    }
    Path("in/0broken.nii").write_bytes(b"no scan")
    Path("in/stray.xyz").write_bytes(bytes(400))
    Path("in/a1.json").write_text("{}")

    done = cli(*THRESHOLD, SAVE, "--csv=table.csv", status=1)

    rows = {row["case"]: row for row in csv.DictReader(Path("table.csv").read_text().splitlines())}
    assert list(rows) == ["0broken", "'=cmd", "a1", "a2", "a10", "stray"]
    assert "0broken.nii" in rows["0broken"]["cause"] and rows["stray"]["state"] == "failed"
    assert "Done: 4. Failed: 2." in done.stdout and "Not taken as cases: a1.json" in done.stdout
    assert sorted(os.listdir("out")) == sorted(f"{name}.nii.gz" for name in names)
    for name, (values, spacing) in cases.items():
        mask, row = values >= 50, rows[name.replace("=", "'=")]
        assert np.array_equal(load(f"out/{name}.nii.gz"), mask)
        assert nibabel.load(f"out/{name}.nii.gz").affine[0, 0] == spacing
        assert float(row["millilitres"]) == pytest.approx(mask.sum() * spacing * 2 / 1000)
        assert float(row["mean"]) == pytest.approx(values[mask].mean())


def test_a_folder_for_each_patient_and_an_empty_mask(cli):
    for name in ("jones", "smith"):
        save(f"in/{name}/t1.nii.gz", 1)
    Path("in/smith/t1.json").write_text("{}")

    cohort = cli.json(*THRESHOLD, SAVE, "--arg=low=500")

    rows = [(row["case"], row["voxels"], row["warnings"]) for row in cohort["cases"]]
    assert rows == [("jones", 0, None), ("smith", 0, None)]


@pytest.mark.slow
def test_only_what_has_changed_is_done_again(cli):
    for name in "abcd":
        save(f"in/{name}.nii", ord(name))
    first = cli.json(*THRESHOLD, SAVE)
    other = save("in/b.nii", 1)
    Path("out/c.nii.gz").unlink()
    Path("out/d.nii.gz").write_bytes(b"spoilt")

    second = cli.json(*THRESHOLD, SAVE)
    assert states(second) == {"a": "skipped", "b": "done", "c": "done", "d": "done"}
    assert second["cases"][0]["voxels"] == first["cases"][0]["voxels"] > 0
    assert np.array_equal(load("out/b.nii.gz"), other >= 50)
    assert set(states(cli.json(*THRESHOLD, SAVE, "--arg=high=70")).values()) == {"done"}


@pytest.mark.slow
def test_a_chain_in_millimetres_takes_a_second_input_by_name(cli, tmp_path):
    filters = "name=gaussian-3d\nparameter.sigma=2mm", "name=multiply-images"
    write_chain(tmp_path, *filters)
    scans = {n: save(f"in/p{n}.nii", n, spacing=n) for n in (1, 2, 3)}
    masks = {n: save(f"masks/P{n}_mask.nii", 10 + n, spacing=n) for n in (1, 2, 4)}
    each = "--each=scan=in", "--each=2:b=masks"

    cohort = cli.json("batch", "chain.ksexp", *each, "--save=product=out/{case}.nii", status=1)

    assert states(cohort) == {"p1": "done", "p2": "done", "p3": "failed"}
    assert "These have no case of their name: P4_mask.nii." in cohort["remarks"]
    for n in (1, 2):
        sigmas = 1, 2, 2 / n
        blurred = ndimage.gaussian_filter(1.0 * scans[n], sigmas, mode="nearest", truncate=8)
        np.testing.assert_allclose(load(f"out/p{n}.nii"), blurred * masks[n], rtol=2e-4)


@pytest.mark.slow
def test_a_crash_or_a_hang_costs_one_case_and_none_gets_anothers_values(cli):
    Path("k.cl").write_text(SPARSE)
    Path("in").mkdir()
    cases = np.random.default_rng(1).uniform(0, 100, (7, 200)).astype(np.float32)
    cases[2, 5], cases[5, 5] = -1, -2
    for n, values in enumerate(cases):
        np.save(f"in/{n}.npy", values)
    words = "--each=in=in", "--save=out=out/{case}.npy", "--timeout=2", "--device=pocl"

    cohort = cli.json("batch", "k.cl", *words, status=1)

    assert [name for name, state in states(cohort).items() if state != "done"] == ["2", "5"]
    for n in (0, 1, 3, 4, 6):
        assert np.array_equal(np.load(f"out/{n}.npy"), cases[n] * (cases[n] > 20))


@pytest.mark.slow
def test_a_killed_run_goes_on(cli):
    cases = [save(f"in/{n}.nii", n) for n in range(60)]
    command = [cli.program, *THRESHOLD, SAVE]
    with subprocess.Popen(command, env=cli.environment, stderr=subprocess.DEVNULL) as first:
        while len(list(Path("out").glob("*.gz"))) < 8 and first.poll() is None:
            time.sleep(0.005)
        first.send_signal(signal.SIGKILL)

    assert set(states(cli.json(*THRESHOLD, SAVE)).values()) == {"skipped", "done"}
    assert all(np.array_equal(load(f"out/{n}.nii.gz"), c >= 50) for n, c in enumerate(cases))


@pytest.mark.slow
def test_a_rule_picks_the_series(cli):
    volumes = np.random.default_rng(1).integers(0, 100, (2, 3, 8, 8)).astype(np.int16)
    for number, (volume, name) in enumerate(zip(volumes, ["Arterial", "Venous"], strict=True), 1):
        tags = {"SeriesInstanceUID": f"2.25.{number}", "SeriesNumber": number}
        save_series(Path("in/smith"), volume, [0, 1, 2], name, SeriesDescription=name, **tags)

    unruled = cli.json(*THRESHOLD, SAVE, status=1)
    assert "Venous" in unruled["cases"][0]["cause"] and not Path("out").exists()
    save_series(Path("in/jones"), volumes[0], [0, 1, 2], SeriesDescription="Arterial")
    save_series(Path("in/young"), volumes[0], [0, 1, 2], SeriesDescription="Venous")
    ruled = cli.json(*THRESHOLD, SAVE, "--series=venous", status=1)
    assert states(ruled) == {"jones": "failed", "smith": "done", "young": "done"}
    assert np.array_equal(load("out/smith.nii.gz"), volumes[1] >= 50)


@pytest.mark.slow
def test_outputs_that_differ_from_the_cpus_are_not_saved(cli, gpu_and_cpu):
    Path("k.cl").write_text(
        "kernel void k(global const float *in, global float *out) {\n"
        "  int i = get_global_id(0);\n#ifdef PRETEND_GPU\n  out[i] = in[i] + 1;\n"
        "#else\n  out[i] = in[i] + 2;\n#endif\n}"
    )
    save("in/a.nii", 1)
    cli.environment |= gpu_and_cpu

    words = "--each=in=in", "--save=out=out/{case}.nii", "--device=pretend"
    cohort = cli.json("batch", "k.cl", *words, status=3)

    assert cohort["check"] == "different" and not Path("out").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--save=mask=out.nii"], "Put {case} in its name"),
        (["--save=mask=in/{case}.nii"], "among the inputs"),
        (["--save=mask=link/{case}.nii"], "among the inputs"),
        (["--save=mask=in/{case}/mask.nii"], "among the inputs"),
        ([SAVE, "--csv=in/a.nii"], "among the inputs"),
        ([SAVE, SAVE], "Two outputs"),
        ([SAVE, "--each=image=twin"], "would both be the case"),
        ([SAVE, "--each=other=in"], "paired with itself"),
        ([SAVE, "--each=other=twin"], "There is no input “other”"),
        ([SAVE, "--each=mask=twin"], "There is no input “mask”. Choose one of: image."),
        ([], "Nothing would be kept"),
    ],
)
def test_refusals(cli, words, message):
    save("in/a.nii", 1)
    save("in/b/slice.nii", 1)
    save("twin/A.nii.gz", 2)
    Path("link").symlink_to("in")
    before = Path("in/a.nii").read_bytes()

    assert message in cli(*THRESHOLD, *words, status=2).stderr
    assert Path("in/a.nii").read_bytes() == before and not Path("out").exists()


def test_a_header_and_its_values_are_one_case_and_the_outputs_are_none(cli):
    Path("in").mkdir()
    nibabel.Nifti1Pair(np.ones((2, 3, 4), np.int16), np.eye(4)).to_filename("in/a.img")
    save("in/out/a.nii", 1)

    cohort = cli.json(*THRESHOLD, "--save=mask=in/out/{case}.nii", "--list")

    assert states(cohort) == {"a": "waiting"}


ROOT_OF = """kernel void k(global const float *in, global float *out) {
  out[get_global_id(0)] = sqrt(in[get_global_id(0)]);
}"""


@pytest.mark.slow
def test_an_output_of_only_nans_is_never_saved(cli):
    Path("k.cl").write_text(ROOT_OF)
    Path("in").mkdir()
    words = "batch", "k.cl", "--each=in=in", "--save=out=out/{case}.npy", "--device=pocl"
    np.save("in/a.npy", np.full(64, -4, np.float32))
    assert "Every value of out is NaN" in cli(*words, status=1).stderr
    assert not Path("out").exists()

    np.save("in/b.npy", np.full(64, 4, np.float32))
    np.save("in/c.npy", np.linspace(-1, 1, 64, dtype=np.float32))
    first, second, third = cli.json(*words, status=1)["cases"]
    assert "Every value of out is NaN" in first["cause"] and not Path("out/a.npy").exists()
    assert second["warnings"] is None and (np.load("out/b.npy") == 2).all()
    assert "32 of 64" in third["warnings"]


@pytest.mark.slow
def test_two_gpus_share_the_cases(cli, gpu_and_cpu):
    scans = [save(f"in/{n}.nii", n, (5, 6, 7 + n % 3)) for n in range(30)]
    words = "batch", "threshold", "--each=image=in", "--arg=low=50", SAVE, "--device=pretend"
    cli.environment |= gpu_and_cpu
    assert "No other GPU" in cli(*words, "--also=pretend", status=1).stderr

    cohort = cli.json(
        *words, "--also=all", env={"PRETEND_TWO": "1", "POCL_DEVICES": "pthread pthread"}
    )

    assert len({row["device"] for row in cohort["cases"]}) == 2
    for n, scan in enumerate(scans):
        assert np.array_equal(load(f"out/{n}.nii.gz"), scan >= 50)


def test_loose_slices_are_pointed_out(cli):
    save_series(Path("in"), np.zeros((3, 4, 4), np.int16), [0, 1, 2])
    assert "choose the folder above" in cli(*THRESHOLD, "--list").stdout


def test_cases_must_go_to_a_buffer_that_is_read(cli):
    save("in/a.nii", 1)
    Path("k.cl").write_text(SPARSE)
    for kernel, name, right in ("gaussian-3d", "image", "volume"), ("k.cl", "out", "in"):
        refused = cli("batch", kernel, f"--each={name}=in", "--output=out/{case}.nii", status=2)
        assert f"Choose one of: {right}" in refused.stderr and not Path("out").exists()


def test_a_tilde_is_the_home_folder_and_a_scan_of_nans_is_named(cli, tmp_path):
    save("home/in/a.nii", 1)
    nibabel.save(nibabel.Nifti1Image(np.full((4, 4, 4), np.nan, "f4"), np.eye(4)), "home/in/b.nii")
    words = "--each=image=~/in", "--output=~/out/{case}.nii", *ON_DEVICE

    cohort = cli.json("batch", "threshold", *words, status=1, env={"HOME": str(tmp_path / "home")})
    assert Path("home/out/a.nii").exists() and "only NaN" in cohort["cases"][1]["cause"]
