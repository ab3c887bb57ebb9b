"""An example's picture and verdict come before its slower opponents have run."""

import re


def test_an_example_finds_the_gpu_open_and_shows_its_verdict_early(window, gpu_and_cpu):
    window.start(env=gpu_and_cpu | {"G_MESSAGES_DEBUG": "all"})
    window.wait_text("Kernels run on Pretend GPU")
    window.show_page("Examples")
    window.click(re.compile("^Run Sobel"))

    window.wait_text("Other CPU versions are still being timed")
    window.find("Preview of output edges")
    window.wait_text("outputs match")
    window.wait_gone(re.compile("still being timed"))
    assert "taking the spare worker" in window.log.read_text()
