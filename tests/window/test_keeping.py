"""Work is kept: saved and opened, found after a move, reloaded, and brought back after a crash."""

import re
import resource
import signal
from pathlib import Path

import numpy as np
import pytest
from driver import TIMEOUT
from mishaps import fill, killed_when, small_disk

SOURCE = """\
kernel void mix_two(global const float *a, global const float *b, global float *sum, float factor)
{
    size_t i = get_global_id(0);
    sum[i] = a[i] + factor * b[i];
}
"""
EDITED = SOURCE + "// mine\n"
THEIRS = "// theirs\n" + SOURCE
EXPERIMENT = """\
# A note of my own
[Experiment]
version=1
source=mix.cl

[Buffer a]
fill=file
path=data/a.npy

[Buffer b]
fill=file
path=data/more/b.npy

[Step 1]
arg.factor=3
"""
EDITOR = "Kernel source"
FACTOR = "factor"
A, B = np.arange(64, dtype=np.float32), np.full(64, 5, np.float32)


@pytest.fixture
def study(tmp_path):
    folder = tmp_path / "study"
    (folder / "data/more").mkdir(parents=True)
    (folder / "mix.cl").write_text(SOURCE)
    (folder / "my_mix.ksexp").write_text(EXPERIMENT)
    np.save(folder / "data/a.npy", A)
    np.save(folder / "data/more/b.npy", B)
    return folder


def start(window, *files):
    window.start(*files, size=(1300, 1100))
    window.find("Settings of a")


def title(window, text):
    window.find(f"{text} – Kernelscope")


def answer(window, heading, response):
    window.click(response, "button", within=window.find_dialog(heading))
    window.wait_gone(heading)


def wait_source(window, text):
    window.wait(lambda: window.get_text(EDITOR) == text, "the source")


def copies(window):
    return list(Path(window.environment["HOME"], ".local/state/kernelscope/unsaved").glob("*.json"))


def wait_copy(window, text):
    window.wait(lambda: any(text in c.read_text() for c in copies(window)), "the unsaved copy")


def snapshot(folder):
    return {p: (p.stat().st_mtime_ns, p.read_bytes()) for p in folder.rglob("*") if p.is_file()}


def check_runs(cli, experiment, factor):
    cli("run", experiment, "--save", "sum=sum.npy")
    np.testing.assert_array_equal(np.load(cli.folder / "sum.npy"), A + factor * B)


def test_a_form_is_saved_as_an_experiment_and_is_among_the_recent(window, study, cli):
    start(window, study / "mix.cl", study / "data/a.npy", study / "data/more/b.npy")
    window.set_text(FACTOR, "7")
    window.click("Save Experiment…")
    window.choose_file(study / "new_one")
    title(window, "new_one.ksexp")
    assert "path=data/more/b.npy" in (study / "new_one.ksexp").read_text()

    window.set_text(FACTOR, "8")
    title(window, "• new_one.ksexp")
    window.key("ctrl+q")
    window.click("Save", "button", within=window.find_dialog("Save Changes?"))
    window.wait_exit()
    assert not copies(window)
    check_runs(cli, study / "new_one.ksexp", 8)

    window.start()
    window.click("Main Menu")
    window.click("Open Recent", "menu item")
    window.click(re.compile("^new_+one.ksexp, in study"), "menu item")
    title(window, "new_one.ksexp")
    assert window.get_text(FACTOR) == "8"


def test_an_example_is_saved_with_a_copy_of_its_source(window, tmp_path):
    (tmp_path / "mine.cl").write_text("// something else\n")
    window.start()
    window.show_page("Examples")
    window.click(re.compile("^Show Source of Vector"))
    source = window.wait(lambda: window.get_text(EDITOR), "the source")
    window.click("Save", "button")
    window.choose_file("mine.ksexp")
    title(window, "mine.ksexp")
    assert (tmp_path / "mine-2.cl").read_text() == source
    assert (tmp_path / "mine.cl").read_text() == "// something else\n"


def test_opening_runs_nothing_and_writes_nothing(window, study):
    before = snapshot(study)
    start(window, study / "my_mix.ksexp")
    window.wait_text("From 0 to 63")
    title(window, "my_mix.ksexp")
    window.show_page("Results")
    window.find("No Results Yet")
    window.close()
    assert snapshot(study) == before


def test_moved_files_are_found_with_their_neighbours(window, study, tmp_path, cli):
    (study / "data").rename(tmp_path / "archive")
    (study / "mix.cl").rename(tmp_path / "renamed.cl")
    window.start(study / "my_mix.ksexp")
    answer(window, "Where Is “mix.cl”?", "Find File…")
    window.choose_file("renamed.cl")
    answer(window, "Where Is “a.npy”?", "Find File…")
    window.choose_file("archive/a.npy")
    title(window, "• my_mix.ksexp")
    assert (study / "my_mix.ksexp").read_text() == EXPERIMENT
    window.click("Save", "button")
    title(window, "my_mix.ksexp")
    check_runs(cli, study / "my_mix.ksexp", 3)


def test_an_experiment_opens_without_its_data(window, study):
    (study / "data/a.npy").unlink()
    window.start(study / "my_mix.ksexp", size=(1300, 1100))
    answer(window, "Where Is “a.npy”?", "Open Anyway")
    title(window, "my_mix.ksexp")
    assert window.get_text(FACTOR) == "3"


def test_a_damaged_or_later_experiment_changes_nothing(window, study):
    (study / "damaged.ksexp").write_text(EXPERIMENT.replace("fill=file", "fill=<flie>", 1))
    (study / "later.ksexp").write_text(EXPERIMENT.replace("version=1", "version=9"))
    before = snapshot(study)
    start(window, study / "my_mix.ksexp")
    for name, message in (("damaged", "Line 7: “fill” cannot be “<flie>”"), ("later", "a later")):
        window.key("ctrl+o")
        window.choose_file(study / f"{name}.ksexp")
        window.wait_text(message)
        answer(window, "Could Not Open the File", "OK")
    title(window, "my_mix.ksexp")
    assert window.get_text(FACTOR) == "3" and snapshot(study) == before


def test_source_and_form_come_back_after_a_crash(window, study):
    start(window, study / "my_mix.ksexp")
    window.set_text(FACTOR, "2 * 21")
    window.set_text(EDITOR, EDITED)
    wait_copy(window, "// mine")
    window.stop()

    # Opening a file only offers it, and passing that over loses nothing.
    window.start(study / "mix.cl")
    window.find("Restore", "button")
    window.close()

    start(window)
    title(window, "• my_mix.ksexp")
    assert (window.get_text(EDITOR), window.get_text(FACTOR)) == (EDITED, "2 * 21")
    assert (study / "mix.cl").read_text() == SOURCE
    window.stop()

    window.start(study / "mix.cl")
    window.click("Restore", "button")
    wait_source(window, EDITED)
    window.key("ctrl+q")
    window.click("Discard", "button", within=window.find_dialog("Save Changes?"))
    window.wait_exit()
    assert not copies(window)


def test_another_editors_change_is_reloaded_or_asked_about(window, study):
    kernel = study / "mix.cl"
    start(window, kernel)
    window.set_text(FACTOR, "9")
    (study / "swap").write_text(THEIRS)
    (study / "swap").replace(kernel)
    wait_source(window, THEIRS)
    title(window, "mix.cl")
    assert window.get_text(FACTOR) == "9"

    window.set_text(EDITOR, EDITED)
    title(window, "• mix.cl")
    kernel.write_text(SOURCE)
    answer(window, "Reload the Kernel?", "Keep My Edits")
    assert (window.get_text(EDITOR), kernel.read_text()) == (EDITED, SOURCE)
    kernel.write_text(THEIRS)
    answer(window, "Reload the Kernel?", "Reload")
    wait_source(window, THEIRS)

    kernel.unlink()
    title(window, "• mix.cl")
    window.click("Save", "button")
    title(window, "mix.cl")
    assert kernel.read_text() == THEIRS


def test_odd_bytes_build_and_survive_a_save(window, study):
    kernel = study / "mix.cl"
    comments = b"// M\xfcller \x93x\x94\r\n// \xc2\xb5m\n// \x82\xa0\r\n"
    original = b"\xef\xbb\xbf" + comments + SOURCE.replace("\n", "\r\n").encode()
    kernel.write_bytes(original)
    start(window, kernel)
    window.mouse_click(EDITOR)
    window.key("ctrl+End")
    window.type("// done")
    window.wait(lambda: window.get_text(EDITOR).endswith("done"), "the typing")
    window.click("Save", "button")
    title(window, "mix.cl")
    assert kernel.read_bytes() == original + b"// done"


def test_a_full_disk_keeps_the_old_file_and_the_edits(window, study):
    # A limit on file sizes stands in for the disk, once its signal is ignored.
    program, window.program = window.program, "sh"
    start(window, "-c", 'trap "" XFSZ; exec "$0" "$@"', program, study / "my_mix.ksexp")
    before = snapshot(study)
    long = SOURCE + "// filler\n" * 2000
    resource.prlimit(window.process.pid, resource.RLIMIT_FSIZE, (8192, resource.RLIM_INFINITY))
    window.set_text(EDITOR, long)
    window.click("Save", "button")
    window.wait_text("mix.cl was not saved")
    answer(window, "Could Not Save", "OK")
    title(window, "• my_mix.ksexp")
    assert snapshot(study) == before and window.get_text(EDITOR) == long


def test_a_kill_in_mid_save_keeps_the_old_file_and_the_edits(window, study):
    start(window, study / "my_mix.ksexp")
    window.set_text(EDITOR, EDITED)
    wait_copy(window, "// mine")
    with killed_when(study, "written", window.process.pid):
        window.key("ctrl+s")
        assert window.process.wait(TIMEOUT) == -signal.SIGKILL
    window.process = None
    assert (study / "mix.cl").read_text() == SOURCE

    start(window)
    wait_source(window, EDITED)


def test_a_full_home_keeps_the_settings_and_the_last_unsaved_copy(window, study, tmp_path):
    with small_disk(tmp_path / "disk") as disk:
        window.environment["HOME"] = str(disk)
        start(window, study / "my_mix.ksexp")
        window.set_text(EDITOR, EDITED)
        wait_copy(window, "// mine")
        settings = disk / ".config/kernelscope/settings.ini"
        before = settings.read_text()
        fill(disk)

        window.set_text(EDITOR, THEIRS)
        window.wait_text("would not come back after a crash")
        window.click("Main Menu")
        window.click("Open Recent", "menu item")
        window.click("Clear the List", "menu item")
        window.wait(lambda: "settings.ini was not saved" in window.log.read_text(), "the attempt")
        window.stop()
        assert "my_mix.ksexp" in before and settings.read_text() == before

        (disk / "filler").unlink()
        start(window)
        wait_source(window, EDITED)
