"""Numbers follow the locale on screen, and never in files."""

import json
import re

import numpy as np
import pytest
from programs import ROOT

FIXTURE = ROOT / "tests/data/version-1.ksresult"
SOURCE = "kernel void k(global float *out, float gain) { out[get_global_id(0)] = gain; }"
COMMA = r"\d,\d\d? [mµn]?s"


@pytest.mark.parametrize("name", ["r.html", "r.csv", "r.ksresult"])
def test_a_report_is_the_same_in_any_locale(cli, tmp_path, decimal_comma, name):
    cli("report", FIXTURE, "--to", name)
    plain = (tmp_path / name).read_bytes()
    cli("report", FIXTURE, "--to", name, env=decimal_comma)

    assert (tmp_path / name).read_bytes() == plain


def test_a_run_prints_commas_and_saves_points(cli, tmp_path, decimal_comma):
    (tmp_path / "k.cl").write_text(SOURCE)
    saving = ["--save=out=out.csv", "--save-result=r.ksresult", "--report=r.html"]
    done = cli("run", "k.cl", "--arg=gain=2.5", "--global=8", *saving, env=decimal_comma)

    assert re.search(COMMA, done.stdout)
    assert set(np.loadtxt(tmp_path / "out.csv", delimiter=",").flat) == {2.5}
    assert not re.search(COMMA, (tmp_path / "r.html").read_text())
    saved = json.loads((tmp_path / "r.ksresult").read_text())
    assert not re.search(r"\d,\d\d?\b", saved["verdict"]["sentence"])


def test_a_decimal_comma_in_a_value_is_explained(cli, tmp_path, decimal_comma):
    (tmp_path / "k.cl").write_text(SOURCE)
    for words in (["k.cl", "--arg=gain=2,5"], ["gaussian-blur", "--arg=sigma=2,5"]):
        said = cli("run", *words, "--once", env=decimal_comma, status=1).stderr
        assert "decimals with a point" in said
