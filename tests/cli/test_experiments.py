"""Saving experiments from the command line, and opening damaged ones."""

import numpy as np
import pytest

SOURCE = b"""\xef\xbb\xbf// M\xfcller\r
kernel void scale(global const float *in, global float *out, float factor)\r
{\r
    out[get_global_id(0)] = factor * in[get_global_id(0)] + OFFSET;\r
}\r
"""
VALUES = np.arange(256, dtype=np.float32)


def test_a_saved_experiment_runs_again_after_its_folder_moves(cli, tmp_path):
    study = tmp_path / "study"
    (study / "runs").mkdir(parents=True)
    (study / "scale.cl").write_bytes(SOURCE)
    np.save(study / "my data.npy", VALUES)
    options = ["--arg", "in=study/my data.npy", "--arg", "factor=n / 128", "-D", "OFFSET=5"]
    cli("run", "study/scale.cl", "--once", *options, "--save-experiment", "study/runs/a.ksexp")
    assert (study / "scale.cl").read_bytes() == SOURCE

    study.rename(tmp_path / "moved")
    cli("run", "moved/runs/a.ksexp", "--once", "--save", "out=out.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), 2 * VALUES + 5)


def test_an_experiment_cannot_be_saved_over_a_kernel(cli, tmp_path):
    (tmp_path / "scale.cl").write_bytes(SOURCE)
    assert ".ksexp" in cli("run", "scale.cl", "--save-experiment", "scale.cl", status=2).stderr
    assert (tmp_path / "scale.cl").read_bytes() == SOURCE


def test_a_later_version_is_not_saved_over(cli, tmp_path):
    later = tmp_path / "later.ksexp"
    later.write_text("[Experiment]\nversion=9\n")
    done = cli("run", "vector-add", "--once", "--save-experiment", later, status=1)
    assert "a later" in done.stderr
    assert later.read_text() == "[Experiment]\nversion=9\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[Experiment]\nversion=9\nsource=a.cl\nnew=1\n", "later Kernelscope"),
        ("[Experiment]\nversion=1\nsource=a.cl\n[Step 1]\ngloba", "Line 5"),
        ("[Experiment]\nversion=1\nsource=gone.cl\n", "gone.cl"),
        ("", "no [Experiment] section"),
    ],
)
def test_a_bad_experiment_is_named_and_left_alone(cli, tmp_path, text, message):
    (tmp_path / "bad.ksexp").write_text(text)
    said = cli("run", "bad.ksexp", status=1).stderr
    assert "bad.ksexp" in said and message in said
    assert (tmp_path / "bad.ksexp").read_text() == text
