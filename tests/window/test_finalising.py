"""Closed windows and pages are finalised. Every test ends with that check; this one shows that the
check sees them."""

from manners import close_top, open_window
from programs import ROOT

PAGES = {"KsDevicesPage", "KsExamplesPage", "KsKernelPage", "KsResultsPage"}


def test_a_window_is_counted_until_it_is_closed(window, machine):
    def alive():
        return set(window.probe.ask("alive"))

    window.start(ROOT / "tests/data/version-1.ksresult", env=machine.env)
    window.find("Preview of output edges")
    before = alive()
    assert before > PAGES | {"KsWindow", "KsDocument", "KsScanner"}

    open_window(window, lambda: window.key("F11"))
    (presentation,) = (name for name in alive() - before if name.endswith("Window"))
    close_top(window)
    window.wait(lambda: presentation not in alive(), f"{presentation} to be finalised")
    window.close()
