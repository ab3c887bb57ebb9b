"""The Build row of the form, and what a build lacks."""

SOURCE = """\
#ifndef TILE
#define TILE 16
#endif
__kernel void fill(__global real *dst, int side) { dst[get_global_id(0)] = TILE * GAIN; }
"""


def test_a_kernel_is_made_to_build_from_the_form(window, tmp_path):
    (tmp_path / "fill.cl").write_text(SOURCE)
    window.start("fill.cl", size=(1300, 1100))
    window.wait_text("The source does not define real, GAIN")
    assert not window.shows("Macro: TILE")
    window.set_text("Macro: GAIN", "eval(2*sigma)")
    window.wait_text("“sigma” is not known")
    window.set_text("Macro: GAIN", "eval(2*21)")
    window.find("= 42")
    window.mouse_click("Build", "label")
    window.find("Macro: TILE")
    window.set_text("Source in front of the kernel", "typedef float real;")
    window.click("Trust This File")
    window.find("Settings of dst")
    window.wait_gone("Macro: real")
    window.set_text("Name and value of a new macro", "EXTRA = 3")
    window.click("Add the Macro")
    assert window.get_text("Macro: EXTRA") == "3"
    window.find("GAIN · EXTRA · Source in front")


def test_a_header_is_found_and_then_corrected_in_another_editor(window, tmp_path):
    header = tmp_path / "far/lib/gain.h"
    header.parent.mkdir(parents=True)
    header.write_text("typedef float real; real half_of(real x) { return x /; }\n")
    (tmp_path / "other.h").touch()
    (tmp_path / "fill.cl").write_text('#include "lib/gain.h"\n' + SOURCE)
    window.start("fill.cl", size=(1024, 600))
    window.click("Find the Included File")
    window.choose_file("other.h")
    window.click("OK", within=window.find_dialog("That Is Another File"))
    window.click("Find the Included File")
    window.choose_file(header)
    window.wait_text(r"gain\.h:1:\d+: error")
    window.set_text("Macro: GAIN", "2")
    window.find("1 error")
    header.write_text("typedef float real;\n")
    window.click("Trust This File")
    window.find("Settings of dst")
    # The field that was being typed in has not been pushed out of sight by the arguments.
    assert window.find("Macro: GAIN").box.y < window.find("Settings of dst").box.y
