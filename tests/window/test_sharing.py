"""Saved results, the history and the full-screen view, in the window."""

import json
import re
from pathlib import Path

import pytest
from programs import ROOT

FIXTURE = ROOT / "tests" / "data" / "version-1.ksresult"


@pytest.fixture
def saved():
    return json.loads(FIXTURE.read_text())


@pytest.fixture
def history(environment):
    return Path(environment["HOME"], ".local/share/kernelscope/history")


def export(window, item, name):
    window.click("Export")
    window.click(re.compile(item))
    window.choose_file(name)
    window.wait((window.folder / name).exists, name)
    return (window.folder / name).read_text()


def test_opens_presents_and_exports_a_saved_result(window, saved, history):
    window.start(FIXTURE)
    window.find(saved["verdict"]["sentence"])
    window.find("Preview of output edges")
    assert not window.shows("View output edges")

    window.key("F11")
    assert saved["verdict"]["sentence"] in window.find("Slide").description
    window.key("Escape")
    window.wait_gone("Slide")

    assert export(window, "Web Page", "with.html").count("<img") == 3
    window.click("Export")
    window.click(re.compile("Include Pictures"))
    window.key("Escape")
    assert "preview" not in export(window, "Result for", "without.ksresult")
    assert not history.exists()


def test_refuses_a_later_version(window, saved, tmp_path):
    (tmp_path / "new.ksresult").write_text(json.dumps(saved | {"version": 99}))
    window.start()
    window.key("ctrl+o")
    window.choose_file("new.ksresult")
    window.wait_text("new.ksresult comes from a later version")


def test_a_run_is_in_the_history_after_a_restart(window, build_dir, history):
    window.program = build_dir / "tests" / "results-stage"
    window.start("wins")
    window.wait(lambda: list(history.glob("*.ksresult")), "the run to be kept")
    window.start("cancelled")
    window.click("History")
    window.click(re.compile("^Open Blur <b>& at"))
    window.find("Preview of input weights")
    window.wait_text("1,300× faster than 16 CPU cores")


def test_compares_two_runs_and_clears_them(window, saved, history):
    history.mkdir(parents=True)
    (history / "20200101-000000-000000.ksresult").write_text("{")
    for baseline in saved["baselines"]:
        for phase in ("total", "kernel"):
            baseline[phase]["samples"] = [0.02] * 10
    for day, total, kernel in [(2, 0.004, 0.001), (3, 0.002, 0.00101)]:
        saved["time"] = f"2020-01-0{day}T12:00:00Z"
        saved["options"] = f"-D TILE: {day}"
        saved["source"] = f"first\nint day = {day};\nlast"
        saved["device"]["total"]["samples"] = [total] * 10
        saved["device"]["kernel"]["samples"] = [kernel] * 10
        (history / f"2020010{day}-120000-000000.ksresult").write_text(json.dumps(saved))
    window.start()
    window.show_page("Results")
    window.click("History")
    window.wait_text("1 run is damaged")
    window.click("Compare")
    window.find("The later run is 2.0× faster, beyond the noise.")
    shown = window.dump()
    assert "1.01× slower, within the noise | Kernel, Change" in shown
    assert "3 | -D TILE, Later run" in shown and "Device, Later run" not in shown
    assert "-    2  int day = 2;\n+    2  int day = 3;" in shown

    window.click("Back to the History")
    window.click(re.compile("^Clear…"), "button")
    window.click(re.compile("Delete All"))
    window.find("No Earlier Runs")
    assert not list(history.iterdir())
