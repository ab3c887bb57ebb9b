"""The fixture that drives the window. It brings its own display."""

import pytest
from driver import Desktop, Window


@pytest.fixture(scope="session")
def desktop(tmp_path_factory):
    started = Desktop(tmp_path_factory.mktemp("desktop"))
    yield started
    started.close()


@pytest.fixture
def window(desktop, build_dir, tmp_path, environment, request):
    """Call start() on it. The test fails if the program crashes, GTK complains, or anything that
    was closed is not finalised."""
    driven = Window(desktop, build_dir / "src" / "kernelscope", tmp_path, environment)
    failures = request.session.testsfailed
    yield driven
    try:
        if driven.process and request.session.testsfailed == failures:
            driven.close_all()
    finally:
        driven.stop()
