"""What scripts rely on: each command's JSON keys, and the exit statuses."""

import json
import re
import sys

import numpy as np
import pytest
from fake_machine import cl_gpu, nvml_gpu
from programs import ROOT

DATA = ROOT / "tests" / "data"
KERNEL = """kernel void twice(global const int *in, global int *out, int n) {
  size_t i = get_global_id(0);
  %s
}"""
SOURCES = {
    "twice.cl": "out[i] = 2 * in[i];",
    "broken.cl": "out[i] = nothing;",
    "overrun.cl": "out[i + 1] = in[i];",
    "endless.cl": "while (((volatile global int *)in)[0] == 0);",
}
ON_DATA = "--arg in=in.npy --local 4"

# The name in json-keys.txt: the command, and its exit status.
DOCUMENTS = {
    "devices": ("devices", 0),
    "readings": ("readings", 0),
    "doctor": ("doctor --snapshot {data}/version-1.kssnap", 1),
    "measure": ("measure", 0),
    "inspect-data": ("inspect in.npy", 0),
    "inspect-mask": ("inspect in.npy --mask in.npy --reference in.npy", 0),
    "inspect-kernel": ("inspect twice.cl", 0),
    "examples": ("examples", 0),
    "check": (f"check overrun.cl {ON_DATA}", 1),
    "export": (f"export twice.cl {ON_DATA} --to project", 0),
    "run": (f"run twice.cl {ON_DATA}", 0),
    "run-script": (f"run twice.cl {ON_DATA} --against twice.py --python {sys.executable}", 0),
    "run-once": (f"run twice.cl {ON_DATA} --once", 0),
    "computers": ("computers --add lab --gpus 1", 0),
    "jobs": ("jobs", 0),
    "batch": ("batch twice.cl --each in=in.npy --local 4", 0),
    "sweep": (f"sweep twice.cl {ON_DATA} --sizes 16 --budget 600", 0),
    "all-devices": (f"all-devices twice.cl {ON_DATA}", 0),
    "tune": (f"tune twice.cl {ON_DATA} --budget 1 --device cpu", 0),
    "report": ("report {data}/version-1.ksresult", 0),
}
# Null is no kind: it stands for any value that is unknown.
KINDS = {dict: "object", list: "list", str: "text", bool: "bool", int: "number", float: "number"}


def promised(name):
    """Each key's path, and its kind of value."""
    rows = (line.split() for line in (DATA / "json-keys.txt").read_text().splitlines() if line)
    return {
        f"{parent.rstrip('.')}.{key}": kind
        for document, parent, *keys in rows
        if document == name
        for key, kind in (entry.split(":") for entry in keys)
    }


def keys_in(value, path=""):
    """Pairs of a path and a kind. The items of a list share one path."""
    if isinstance(value, list):
        for item in value:
            yield from keys_in(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}", KINDS.get(type(item))
            yield from keys_in(item, f"{path}.{key}")


@pytest.fixture
def run(cli, machine, build_dir, tmp_path):
    """Runs a command with --json, on a computer that has a GPU and a CPU."""
    machine.add_pocl()
    (machine.vendors / "gpu.icd").write_text(f"{build_dir}/tests/fakes/libpretend-gpu.so\n")
    np.save(tmp_path / "in.npy", np.arange(16, dtype=np.int32))
    (tmp_path / "twice.py").write_text("def run(in_): return 2 * in_")
    for name, line in SOURCES.items():
        (tmp_path / name).write_text(KERNEL % line)

    def run_command(command, status):
        words = [word.format(data=DATA) for word in command.split()]
        return cli(*words, "--json", status=status, env=machine.env | {"POCL_MEMORY_LIMIT": "1"})

    return run_command


@pytest.mark.parametrize("name", DOCUMENTS)
def test_no_key_goes_or_changes_its_kind(run, machine, name):
    if name in ("devices", "readings"):
        machine.add_card(1)
        machine.add_nvml(nvml_gpu("Card", 1))
        machine.add_driver("nvidia", cl_gpu("Card", bus=1))
    found = set(keys_in(json.loads(run(*DOCUMENTS[name]).stdout)))
    wanted = promised(name)

    assert wanted
    assert wanted.keys() - {path for path, _ in found} == set()
    assert [
        (p, kind) for p, kind in found if kind and wanted.get(p, "any") not in (kind, "any")
    ] == []


def test_every_command_has_promised_keys_and_refuses_wrong_usage(cli):
    commands = re.findall(r"^  ([a-z-]+) ", cli("--help").stdout, re.M)

    assert set(commands) - {"serve"} == {command.split()[0] for command, _ in DOCUMENTS.values()}
    for command in commands:
        assert cli.json(command, "--no-such-option", status=2)["error"]["code"] == "usage"
    cli(status=2)
    cli("no-such-command", status=2)


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("inspect missing.npy", "file"),
        (f"run broken.cl {ON_DATA} --once", "build"),
        (f"run twice.cl {ON_DATA} --device no-such-card", "no-device"),
        (f"run twice.cl {ON_DATA} --once --arg n=1+", "plan"),
        (f"run overrun.cl {ON_DATA} --once", "overrun"),
        (f"run endless.cl {ON_DATA} --once --timeout 0.2", "timed-out"),
    ],
)
def test_a_failure_is_status_1_with_its_code_and_its_cause(run, command, code):
    done = run(command, 1)
    error = json.loads(done.stdout)["error"]

    assert error["code"] == code
    assert error["message"] and error["message"] in done.stderr


def test_outputs_that_differ_are_status_3_with_the_whole_result(run):
    result = json.loads(run(f"run twice.cl {ON_DATA} --expect out=in.npy", 3).stdout)

    assert result["verdict"]["speedup"] is None
    assert result["device"]["kernel"]["median"] > 0
