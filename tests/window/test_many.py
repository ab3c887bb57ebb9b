"""Apply to Many, by mouse."""

import csv
import re

import nibabel
import numpy as np
from manners import check, close_top, open_window
from test_workbench import add_filter, make_scan, save_ct


def test_a_chain_goes_through_a_folder_and_a_case_opens(window):
    scans = {name: make_scan((8 + n, 24, 28), n) for n, name in enumerate(["jones", "smith"])}
    for name, scan in scans.items():
        save_ct(window.folder / "study" / name, scan)
    (window.folder / "study/<b>broken.nii").write_text("no scan")
    window.start("study/smith")
    add_filter(window, "Threshold")
    window.set_text("Parameters: low", "150")

    window.click("Main Menu")
    window.click(re.compile("Apply to _?Many"))
    window.click("Choose a folder for scan")
    window.choose_file("study")
    window.find("Cases: 3.")
    assert window.shows("smith.nii.gz") and window.shows("<b>broken")
    check(window)
    window.click(re.compile("^_?Start$"), "button")
    window.find("Done: 2. Failed: 1.")
    window.wait_gone(re.compile("^_?Cancel$"), "button")
    check(window)

    for name, scan in scans.items():
        saved = nibabel.load(window.folder / f"study-outputs/{name}.nii.gz")
        assert np.array_equal(np.asarray(saved.dataobj).T, scan >= 150)
    place = window.find("jones", "label").aim()
    twice = "mousemove", "--window", window.x_windows()[-1], *place, "click", "--repeat", 2, 1
    open_window(window, lambda: window.send(*twice))
    window.wait_text(f"jones inside the mask: {(scans['jones'] >= 150).sum()} voxels")
    close_top(window)

    window.click(window.find_all(re.compile("^_?Export$"), "button")[-1])
    window.click(re.compile("CSV Table"))
    window.choose_file("table.csv")
    window.wait((window.folder / "table.csv").exists)
    rows = csv.DictReader((window.folder / "table.csv").read_text().splitlines())
    assert [row["state"] for row in rows] == ["failed", "done", "done"]

    window.probe.ask("close")
    window.click("Main Menu")
    window.click(re.compile("Apply to _?Many"))
    window.wait_text("Outputs that exist: 2")
    window.click(re.compile("^_?Start$"), "button")
    window.find("Done before: 2. Failed: 1.")


def test_chosen_files_a_second_output_and_a_question_before_it_stops(window):
    scans = {name: make_scan((8, 24, 28), n) for n, name in enumerate("ab")}
    (window.folder / "study").mkdir()
    for name, scan in scans.items():
        nibabel.Nifti1Image(scan.T, np.eye(4)).to_filename(window.folder / f"study/{name}.nii")
    window.start("study/a.nii")
    add_filter(window, "Threshold")
    window.set_text("Parameters: low", "150")
    add_filter(window, "Keep the largest part")
    window.find("Output largest", "label")

    window.click("Main Menu")
    window.click(re.compile("Apply to _?Many"))
    window.click("Choose files as the cases")
    window.choose_file("study/b.nii")
    window.find("Cases: 1.")
    for label, role in [("More Options", "label"), ("Also save 1:mask", "check box")]:
        place = window.find(label, role).aim()
        window.send("mousemove", "--window", window.x_windows()[-1], *place, "click", 1)
    check(window)
    window.click(re.compile("^_?Start$"), "button")
    window.wait_text("Checking the first case")
    window.key("Escape")
    window.click(re.compile("^_?Go On$"), "button")
    window.find("Done: 1.")
    window.wait_gone(re.compile("^_?Cancel$"), "button")

    saved = nibabel.load(window.folder / "study-outputs/1-mask/b.nii.gz")
    assert np.array_equal(np.asarray(saved.dataobj).T, scans["b"] >= 150)
    assert not (window.folder / "study-outputs/a.nii.gz").exists()
