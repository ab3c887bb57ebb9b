"""Comparing with the user's Python script, or with a time that they type in."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from programs import ROOT
from ssh_server import wait_until
from test_chains import write_chain
from test_filters import save_scan

pytestmark = pytest.mark.usefixtures("in_own_folder")

KERNEL = """kernel void k(global const int *in, global int *out, int by, int width, int height) {
  int i = get_global_id(1) * width + get_global_id(0);
  out[i] = in[i] * by;
}"""
RUN = "run", "k.cl", "--arg=in=in.npy", "--arg=by=3", "--device=gpu"
PYTHON = f"--python={sys.executable}"
EQUIVALENTS = sorted(path.stem for path in ROOT.glob("kernels/*/*.py"))
HANG = """import os, re, subprocess, tempfile
def run():
    tempfile.mkstemp()
    child = subprocess.Popen(["sleep", "100"])
    with open("pids", "w") as file:
        print(os.getpid(), child.pid, file=file)
    re.match("(a*)*b", "a" * 99)
"""


@pytest.fixture(autouse=True)
def files(cli, gpu_and_cpu, in_own_folder):
    cli.environment |= gpu_and_cpu
    Path("k.cl").write_text(KERNEL)
    np.save("in.npy", np.arange(1, 25, dtype=np.int32).reshape(4, 6))


def against(cli, text, *words, status=0):
    Path("mine.py").write_text(text)
    return cli.json(*RUN, "--against=mine.py", PYTHON, *words, status=status)


def test_the_call_alone_is_timed_on_fresh_inputs_and_shared_without_its_path(cli):
    result = against(
        cli,
        """import os, time
time.sleep(0.5)
def run(in_, by, unknown=7):
    assert in_.shape == (4, 6) and in_[0, 0] == 1 and unknown == 7
    print("in", __file__)
    os.write(1, b"{")
    time.sleep(0.02)
    in_ *= by
    return {"out": in_}
""",
        *(f"--report=r.{kind}" for kind in ("html", "csv")),
        "--save-result=r.ksresult",
        "--chart=c.svg",
    )
    script = result["script"]

    assert 0.02 <= script["total"]["median"] < 0.2 and len(script["total"]["samples"]) >= 10
    assert script["speedup"] == script["total"]["median"] / result["device"]["total"]["median"]
    assert "faster than your script" in script["sentence"] and "mine.py" in script["printed"]
    assert result["baselines"][result["verdict"]["baseline"]]["kind"] == "cpu"
    assert script["sentence"] in Path("r.html").read_text()
    assert "Against your script" in Path("r.html").read_text()
    assert re.search(r"Your script</th>.*<td>Python 3", Path("r.html").read_text(), re.S)
    assert ",script," in Path("r.csv").read_text()
    assert "mine.py" not in Path("r.ksresult").read_text()
    assert cli.json("report", "r.ksresult")["script"] == script | {"printed": None}
    assert not Path("__pycache__").exists()


def test_other_outputs_get_no_speedup(cli):
    text = "def run(**k): return k['in'] * 3 + 0.25"
    script = against(cli, text, "--report=r.html", status=3)["script"]
    report = Path("r.html").read_text()

    assert "Against your script — out: 24 of 24" in report and "was expected" not in report
    assert (script["outcome"], script["speedup"]) == ("different", None)
    assert "faster" not in script["sentence"] and "24 of 24" in script["sentence"]


def test_values_keep_their_kinds_and_an_output_left_out_is_named(cli):
    Path("k.cl").write_text("""typedef struct { int a; float b; } S;
kernel void k(global float4 *v, global int *o, float3 f, S s) {
  v[get_global_id(0)] += f.z * s.b;
  o[get_global_id(0)] = s.a;
}""")
    Path("mine.py").write_text("def run(v, f, s): return {'v': v + f[2] * s['b']}")
    values = (f"--arg={value}" for value in ("v=random", "f=1,2,3", "s.a=4", "s.b=0.5"))
    result = cli.json("run", "k.cl", *values, "--against=mine.py", PYTHON, "--save-script=new.py")

    assert result["script"]["sentence"].endswith("so not compared: o.")
    assert 'return {"v": v, "o": o}' in Path("new.py").read_text()


def test_a_result_on_a_gpu_is_fetched_within_the_time(cli):
    text = """import time
class Tensor:
    def __init__(self, values): self.values = values
    def detach(self): return self
    def cpu(self): return time.sleep(0.03) or self
    def numpy(self): return self.values
def run(in_): return Tensor(in_ * 3)
"""
    assert against(cli, text)["script"]["total"]["median"] >= 0.03


slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def run():\n    return 1 / 0", "mine.py, line 2: ZeroDivisionError"),
        ("def run(image): pass", "“image”, which is unknown. Choose from: in_, out, by"),
        ("def run(in_): return in_.T", "shape (6, 4) for out, which has the shape (4, 6)"),
        pytest.param("\n\ndef run(:", "mine.py, line 3: SyntaxError", marks=slow),
        pytest.param("def run(in_): return in_ + 0j", "complex numbers for out", marks=slow),
        pytest.param("\nraise SystemExit(2)", "line 2: It ends Python when it is", marks=slow),
        pytest.param("def go(): pass", "no function run()", marks=slow),
        pytest.param("def run(): pass", "returned nothing", marks=slow),
        pytest.param("def run(): return 'x'", "not an array of numbers", marks=slow),
        pytest.param("def run(): return {'o': 1}", "no output “o”", marks=slow),
        pytest.param("import os\ndef run(): os.abort()", "ended unexpectedly", marks=slow),
    ],
)
def test_a_mistake_is_named_and_the_run_is_kept(cli, text, message):
    result = against(cli, text, "--save-result=r.ksresult", status=1)

    assert message in result["script"]["sentence"] and result["script"]["total"] is None
    assert result["verdict"]["speedup"] > 0
    assert json.loads(Path("r.ksresult").read_text())["script"]["problem"] is None
    assert "mine.py" not in Path("r.ksresult").read_text()


def test_an_environment_is_used_and_python_may_be_missing(cli):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    Path("mine.py").touch()
    words = *RUN, "--against=mine.py"

    assert "has no NumPy" in cli(*words, "--python=bare", status=1).stderr
    assert "no Python at" in cli(*words, "--python=nowhere", status=1).stderr
    assert "Python was not found" in cli(*words, env={"PATH": "/nowhere"}, status=1).stderr


def is_alive(pid):
    try:
        return ") Z" not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


@pytest.mark.parametrize("ending", ["limit", "interrupt"])
def test_a_hang_leaves_no_process_or_file(cli, tmp_path, ending):
    Path("mine.py").write_text(HANG)
    Path("temporary").mkdir()
    pids, limit = Path("pids"), f"--timeout={2 if ending == 'limit' else 60}"
    with subprocess.Popen(
        [cli.program, *RUN, "--against=mine.py", PYTHON, limit, "--json"],
        env=cli.environment | {"TMPDIR": str(tmp_path / "temporary")},
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until(lambda: pids.exists() and pids.read_text())
        if ending == "limit":
            assert json.load(process.stdout)["script"]["state"] == "timed-out"
        else:
            process.send_signal(signal.SIGINT)

    wait_until(lambda: not any(map(is_alive, pids.read_text().split())))
    wait_until(lambda: not any(Path("temporary").iterdir()))


def test_a_typed_time_is_marked(cli):
    script = cli.json(*RUN, "--against-time=1,5 min")["script"]

    assert (script["typed"], script["total"]["median"]) == (True, 90)
    assert "typed in" in script["sentence"] and "outputs match" not in script["sentence"]
    assert cli.json(*RUN, "--against-time=3 Hours")["script"]["total"]["median"] == 10800
    for time in "soon", "3 m", "0", "-1s", "nan", "1,200 ms":
        assert "not a time" in cli(*RUN, f"--against-time={time}", status=2).stderr
    cli(*RUN, "--against-time=1", "--once", status=2)


def test_the_starting_file_runs_and_replaces_nothing_unasked(cli):
    words = *RUN, "--save-script=mine.py"
    Path("mine.py").write_text("precious")

    assert "--force" in cli(*words, status=1).stderr
    assert Path("mine.py").read_text() == "precious"
    cli(*words, "--force", "--against=mine.py", PYTHON, status=3)
    assert "def run(in_, out, by, width, height):" in Path("mine.py").read_text()


def test_a_chain_gives_its_scan(cli, tmp_path):
    save_scan(np.random.default_rng(1).integers(0, 99, (5, 7, 9), np.int16), "scan.nii")
    write_chain(tmp_path, "name=median-3d", "name=threshold\nparameter.low=50")
    Path("mine.py").write_text(
        "from scipy import ndimage\n"
        "def run(scan, low): return ndimage.median_filter(scan, 3, mode='nearest') >= low"
    )
    assert cli.json("run", "chain.ksexp", "--against=mine.py", PYTHON)["script"]["speedup"] > 0


@slow
@pytest.mark.parametrize("shape", [(9, 20, 31), (2, 9, 20, 31)])
def test_a_chain_starts_with_its_filters_equivalents(cli, tmp_path, shape):
    save_scan(np.random.default_rng(1).integers(0, 99, shape, np.int16), "scan.nii")
    write_chain(
        tmp_path,
        "name=median-3d",
        "name=threshold\nparameter.low=55",
        "name=dilate\nparameter.radius=1.5",
        "name=erode",
        "name=keep-largest",
        "name=gaussian-3d\nparameter.sigma=0.7",
        "name=maximum-projection",
    )
    result = cli.json("run", "chain.ksexp", "--save-script=s.py", "--against=s.py", PYTHON)

    assert result["script"]["speedup"] > 0
    assert Path("s.py").read_text().count("def ball") == 1


@slow
def test_with_another_computer_the_script_runs_here(cli, server, gpu_and_cpu):
    cli.environment |= server.client
    server.set_up(**gpu_and_cpu)
    result = against(cli, "def run(in_): return in_ * 3", "--host=lab", "--allow-data")

    assert "ran on this computer and the kernel on lab" in result["script"]["sentence"]


def test_every_filter_has_an_equivalent():
    assert set((ROOT / "kernels/filters.txt").read_text().split()) <= set(EQUIVALENTS)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name == "erode" else slow) for name in EQUIVALENTS]
)
def test_a_filter_starts_with_its_equivalent(cli, name):
    text = (ROOT / "kernels" / name / f"{name}.py").read_text()
    first = text.partition("def run(")[2].split(",")[0].split(")")[0]
    values = np.random.default_rng(1).random((7, 19, 37), np.float32)
    share = {"erode": 0.97, "open": 0.97, "dilate": 0.02, "close": 0.05}.get(name, 0.3)
    scan = save_scan((values < share).astype(np.uint8) if first == "mask" else values)
    words = [f"--arg={first}={scan}"]
    if "sigma_x" in text:
        words.append("--arg=sigma=1mm")
    elif "radius_x" in text:
        words.append("--arg=radius=1.2mm")
    elif "least" in text:
        words.append("--arg=least=4")
    result = cli.json("run", name, *words, "--save-script=s.py", "--against=s.py", PYTHON)

    assert Path("s.py").read_text().endswith(text)
    assert result["script"]["speedup"] > 0
