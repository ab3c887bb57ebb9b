"""The catalogues are sound, and a language changes labels but never data."""

import subprocess

import pytest
from programs import ROOT

LANGUAGES = (ROOT / "po/LINGUAS").read_text().split()
TEMPLATE = ROOT / "po/kernelscope.pot"


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_template_and_its_list_of_files_are_current():
    run(ROOT / "build-aux/update-potfiles", "--check")
    fresh = run(ROOT / "build-aux/update-translations", "--print")
    assert fresh == TEMPLATE.read_text(), "Run build-aux/update-translations"


@pytest.mark.parametrize("language", ["de", "es", "zh_CN"])
def test_a_catalogue_is_sound_and_says_who_made_it(language):
    """It may have gaps: build-aux/test-all looks for those."""
    catalogue = ROOT / f"po/{language}.po"
    assert language in LANGUAGES
    run("msgfmt", "--check", "--output-file=/dev/null", catalogue)
    assert "Machine-translated" in catalogue.read_text()


@pytest.fixture(scope="module")
def locales(tmp_path_factory):
    """LANGUAGE is heeded only outside the C locale."""
    folder = tmp_path_factory.mktemp("locales")
    run("localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8")
    return {"LOCPATH": str(folder), "LANG": "de_DE.UTF-8"}


@pytest.mark.parametrize(
    ("language", "word"),
    [
        ("de", "Ausgaben"),
        pytest.param("es", "salidas", marks=pytest.mark.slow),
        pytest.param("zh_CN", "输出", marks=pytest.mark.slow),
    ],
)
def test_a_run_speaks_the_language_and_keeps_its_keys_and_files(cli, locales, language, word):
    (cli.folder / "k.cl").write_text(
        "kernel void k(global float *out, float x) { out[get_global_id(0)] = x; }"
    )
    options = ["--arg=x=2.5", "--shape=out=2", "--save=out=out.csv"]
    verdict = cli.json("run", "k.cl", *options, env=locales | {"LANGUAGE": language})["verdict"]
    assert word in verdict["sentence"]
    assert verdict["outcome"] in ("faster", "slower", "even")
    assert (cli.folder / "out.csv").read_text().split() == ["2.5", "2.5"]


def test_the_examples_are_described_in_the_language(cli, locales):
    assert "Jeder Stern" in cli("examples", env=locales | {"LANGUAGE": "de"}).stdout
