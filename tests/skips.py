"""A pytest plugin: a skip fails the run unless allowed-skips.txt has that test and that reason."""

from pathlib import Path

import pytest

LIST = Path(__file__).with_name("allowed-skips.txt")
ALLOWED = {
    tuple(line.split(maxsplit=1))
    for line in LIST.read_text().splitlines()
    if line and not line.startswith("#")
}


def fail_if_unlisted(report):
    if not report.skipped:
        return
    test = report.nodeid.partition("[")[0]
    # Pytest reports an expected failure as a skip too, and never counts one that keeps this mark.
    is_xfail = vars(report).pop("wasxfail", None) is not None
    reason = "xfail" if is_xfail else report.longrepr[2].removeprefix("Skipped: ")
    if (test, reason) not in ALLOWED:
        report.outcome = "failed"
        report.longrepr = f"This skip is not in {LIST.name}: {test} {reason}"


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    fail_if_unlisted((yield).get_result())


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_make_collect_report():
    fail_if_unlisted((yield).get_result())
