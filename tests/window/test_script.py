"""Compare with My Script."""

import re
import sys

SOURCE = "__kernel void k(__global int *out) { out[get_global_id(0)] = 7; }"
BUTTON = re.compile("^Compare with My Script")


def test_a_script_is_started_corrected_compared_and_cancelled(window, gpu_and_cpu, tmp_path):
    script = tmp_path / "mine.py"

    def compare(body):
        script.write_text(f"def run(out):\n    open('called', 'w')\n    {body}\n")
        (tmp_path / "called").unlink(missing_ok=True)
        window.click(BUTTON, "button")
        window.click("Compare", "button")

    (tmp_path / "k.cl").write_text(SOURCE)
    window.start("k.cl", env=gpu_and_cpu)
    window.click("Time It", "button")
    window.wait_text("outputs match")
    window.click(BUTTON, "button")
    window.click(re.compile("^New…"), "button")
    window.choose_file(script)
    window.wait_text("Saved. Put your code")
    window.set_text("Python program or environment", "nowhere")
    window.click("Compare", "button")
    window.wait_text("no Python at “nowhere”")
    window.set_text("Python program or environment", sys.executable)
    window.click("Compare", "button")
    window.wait_text("Outputs differ from your script’s")

    compare("raise ValueError('<b>&')")
    window.wait_text("mine.py, line 3: ValueError: <b>&")
    compare("return out + 7")
    window.wait_text(r"your script \(.*outputs match")
    assert "Against your script" in window.find("Timing chart").description

    compare("while True: pass")
    window.wait((tmp_path / "called").exists)
    window.wait(lambda: "outputs match" in (text := window.dump()) and "being timed" not in text)
    window.click("Cancel", "button")
    window.wait_text("was cancelled")

    # Time It would never end if it ran the script again.
    window.click("Time It", "button")
    window.wait(lambda: "outputs match" in (text := window.dump()) and "your script (" not in text)
    window.find("Time It", "button")
