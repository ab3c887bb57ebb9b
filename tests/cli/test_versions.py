"""Files of each version go on opening; a later version's are refused, and never written over."""

import pytest
from programs import ROOT

DATA = ROOT / "tests" / "data"
# How to open a file of each kind, and how to save one.
COMMANDS = {
    "ksexp": [("run",), ("run", "vector-add", "--arg=size=64", "--once", "--save-experiment")],
    "ksresult": [
        ("report",),
        ("run", "vector-add", "--arg=size=64", "--save-result"),
        ("report", DATA / "version-1.ksresult", "--to"),
    ],
    "kssnap": [
        ("doctor", "--snapshot"),
        ("doctor", "--snapshot", DATA / "version-1.kssnap", "--save-snapshot"),
    ],
}


def test_a_snapshot_of_version_1_gives_its_diagnosis(cli):
    report = cli.json("doctor", "--snapshot", DATA / "version-1.kssnap", status=1)
    finding = report["findings"][0]

    assert report["tree"][0]["name"] == "NVIDIA H100 80GB HBM3"
    assert (finding["code"], finding["fix"]) == ("icd-missing", "register-nvidia-918170")


def test_version_2_knows_the_vectorised_route(cli):
    tree = cli.json("doctor", "--snapshot", DATA / "version-2.kssnap")["tree"]
    result = cli.json("report", DATA / "version-2.ksresult")

    assert [row["name"] for row in tree[1]["children"]] == ["PoCL 5.0", "PoCL 5.0, vectorised"]
    assert result["baselines"][result["verdict"]["baseline"]]["vector_unit"] == "AVX-512"
    assert not result["verdict"]["upper_bound"]


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["plain", "byte-order-mark"])
@pytest.mark.parametrize(
    ("suffix", "command"), [(suffix, c) for suffix in COMMANDS for c in COMMANDS[suffix]]
)
def test_a_later_version_is_refused_and_left_alone(cli, tmp_path, suffix, command, mark):
    text = (DATA / f"version-1.{suffix}").read_text()
    text = mark + text.replace("version=1", "version=9").replace('"version": 1', '"version": 9', 1)
    later = tmp_path / f"later.{suffix}"
    later.write_text(text)

    error = cli.json(*command, later, status=1)["error"]

    assert error["code"] == "version"
    assert later.name in error["message"] and "a later" in error["message"]
    assert later.read_text() == text


@pytest.mark.parametrize("suffix", ["ksresult", "kssnap"])
def test_this_versions_file_can_be_saved_over(cli, tmp_path, suffix):
    text = (DATA / f"version-1.{suffix}").read_text() + "\n\n"
    own = tmp_path / f"own.{suffix}"
    own.write_text(text)

    cli(*COMMANDS[suffix][-1], own, status=(0, 1))

    assert own.read_text() != text
