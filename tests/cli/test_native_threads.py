"""The CPU's opponents get every core, and a busy computer does not hold their threads up."""

import os

import pytest
from programs import BUILD

pytestmark = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")

RUN = "run", "sobel-edges", "--arg=size=64", "--device=pocl"


def test_openmp_settings_for_other_programs_do_not_weaken_the_baseline(cli):
    settings = {"OMP_NUM_THREADS": "1", "OMP_PROC_BIND": "true", "GOMP_CPU_AFFINITY": "0"}
    result = cli.json(*RUN, env=settings)

    assert result["baselines"][0]["native"]
    assert result["baselines"][0]["threads"] == result["device"]["threads"] > 1


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="nothing may be loaded before ASan")
def test_threads_that_share_a_core_are_timed_again_asleep(cli):
    crowded = {"LD_PRELOAD": f"{BUILD}/tests/fakes/libone-core.so", "G_MESSAGES_DEBUG": "all"}
    done = cli(*RUN, env=crowded)

    assert (done.stdout + done.stderr).count("execute-native answered") == 2
    assert "outputs match" in done.stdout
