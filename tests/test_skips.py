"""No test skips unnoticed."""

import os
import re
import subprocess
import sys

from programs import ROOT

TESTS = """
import pytest

def test_public_samples():
    pytest.skip("for a reason that is not the listed one")

@pytest.mark.skip(reason="KS_SAMPLES names no folder of public files")
def test_that_is_not_listed(): pass

@pytest.mark.xfail
def test_that_is_expected_to_fail():
    assert False
"""


def test_an_unlisted_skip_fails(tmp_path):
    folder = tmp_path / "tests/cli"
    folder.mkdir(parents=True)
    (folder / "test_formats.py").write_text(TESTS)
    (folder / "test_whole_file.py").write_text("import pytest\npytest.importorskip('absent')")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "skips", "--continue-on-collection-errors"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT / "tests")},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 1 and " 2 failed, 2 errors in " in done.stdout, done.stdout


def test_no_c_test_can_skip():
    """Meson would let it pass."""
    skip = r"g_test_skip|g_test_incomplete|return 77"

    assert [p for p in (ROOT / "tests").rglob("*.c") if re.search(skip, p.read_text())] == []
