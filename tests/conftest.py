"""What the tests of the whole programs share."""

import os
import subprocess

import numpy as np
import pytest
from cuda_runs import Runs
from fake_machine import Machine
from programs import BUILD, Cli
from slurm_cluster import Cluster
from ssh_server import Server

pytest_plugins = ["skips"]


@pytest.fixture(scope="session")
def build_dir():
    return BUILD


@pytest.fixture(scope="session")
def cache_dir(tmp_path_factory):
    """One for the whole run, so that PoCL compiles each source once."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "cache"
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture
def environment(tmp_path, cache_dir):
    """A user who has never run the program, and who reads English."""
    home = tmp_path / "home"
    home.mkdir()
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "LC_", "LANG"))}
    return kept | {"HOME": str(home), "XDG_CACHE_HOME": str(cache_dir), "LANG": "C.UTF-8"}


@pytest.fixture(scope="session")
def decimal_comma(tmp_path_factory):
    """What to add to an environment for English words with numbers like 1.234,5."""
    folder = tmp_path_factory.mktemp("locales")
    source = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    # It fails for the missing categories, but writes this one.
    subprocess.run(
        ["localedef", "-c", folder / "comma"], input=source.encode(), capture_output=True
    )
    assert (folder / "comma/LC_NUMERIC").exists()
    return {"LOCPATH": str(folder), "LC_NUMERIC": "comma"}


@pytest.fixture
def gpu_and_cpu(tmp_path):
    """What to add to an environment for a pretend GPU beside PoCL."""
    folder = tmp_path / "vendors"
    folder.mkdir()
    (folder / "gpu.icd").write_text(f"{BUILD}/tests/fakes/libpretend-gpu.so\n")
    (folder / "cpu.icd").write_text("libpocl.so.2\n")
    return {"OCL_ICD_VENDORS": str(folder)}


@pytest.fixture
def cli(tmp_path, environment):
    return Cli(tmp_path, environment)


@pytest.fixture
def convert(tmp_path, environment):
    """Loads one data file and saves it as another; stdout says what that loses."""
    tool = Cli(tmp_path, environment)
    tool.program = BUILD / "tests" / "convert-data"
    return tool


@pytest.fixture
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cuda(cli, in_own_folder):
    return Runs(cli)


@pytest.fixture
def read(convert):
    """A data file's values, as the program reads them. Needs in_own_folder."""

    def read_file(name):
        convert(name, "read.npy")
        return np.load("read.npy")

    return read_file


@pytest.fixture
def refusal(cli):
    def refuse(name, *options, status=1):
        message = cli("inspect", name, *(f"--option={o}" for o in options), status=status).stderr
        assert name in message
        return message

    return refuse


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path / "machine", BUILD)


@pytest.fixture
def server(tmp_path, environment):
    started = Server(tmp_path / "server", environment)
    yield started
    started.close()


@pytest.fixture
def cluster(server):
    started = Cluster(server)
    yield started
    started.close()
