"""The real CUDA back end and the studies, on the fake driver's card beside PoCL."""

from pathlib import Path

import numpy as np
import pytest
from cuda_runs import clang_as_nvrtc, list_options, values
from fake_machine import AMD, cl_gpu, cuda_gpu

TOOLKIT = Path("/usr/local/cuda")
IN = values(1000)
INDEX = "int i = blockIdx.x * blockDim.x + threadIdx.x;"
PTX = 'asm volatile("membar.gl;");'  # keeps a kernel from the CPU, which makes its test quick

# The fake driver has each of these in C, by its name.
WEIGH = f"""
struct Span {{ int n; const float *values; }};
__constant__ float weights[4];
__device__ unsigned count;
__global__ void weigh(Span in, float *out) {{
  extern __shared__ float tile[];
  {INDEX}
  if (i >= in.n) return;
  tile[threadIdx.x] = in.values[i];
  out[i] = tile[threadIdx.x] * weights[i % 4];
  atomicAdd(&count, 1);
}}
void host() {{ weigh<<<8, 128, 128 * sizeof(float)>>>(Span(), 0); }}"""


def twice(name="twice", before="", added="0", last="n - 1"):
    return f"""__global__ void {name}(const float *in, float *out, int n) {{
      {INDEX} {before}
      if (i <= {last}) out[i] = 2 * in[i] + {added};
    }}"""


@pytest.fixture
def card(cli, machine, in_own_folder, tmp_path):
    """Writes a kernel and its arguments, and gives the words that run it."""
    machine.add_pocl()
    machine.add_cuda(cuda_gpu("A100", 1), launches=str(tmp_path / "launches"))
    machine.add_nvrtc("/opt/cuda/lib64", "12.4", **clang_as_nvrtc(tmp_path))
    cli.environment |= machine.env
    return lambda source, **given: ["k.cu", *list_options(source, given or {"in": IN})]


def launches():
    return set(Path("launches").read_text().splitlines())


def test_a_run_has_a_verdict_and_opens_again(cli, card):
    words = card(WEIGH, weights="1,2,3,4", **{"in.values": IN})
    saves = "--save=out=out.npy", "--save=count=count.npy", "--save-experiment=e.ksexp"

    result = cli.json("run", *words, *saves, "--save-result=r.ksresult")

    np.testing.assert_array_equal(
        np.load("out.npy"), IN * np.resize(np.float32([1, 2, 3, 4]), 1000)
    )
    assert np.load("count.npy").tolist() == [1000]
    assert launches() == {"<<<(8, 1, 1), (128, 1, 1), 512>>>"}
    verdict = result["verdict"]
    assert result["device"]["name"] == "A100" and verdict["sentence"].endswith("outputs match.")
    assert not verdict["upper_bound"] and len(result["baselines"]) == 2

    assert cli.json("report", "r.ksresult")["verdict"] == verdict
    text = cli("report", "r.ksresult").stdout
    cli("report", "r.ksresult", "--to=r.html")
    page = Path("r.html").read_text()
    assert "512 bytes shared per block" in text and "1024 threads in blocks of 128" in page
    assert not [word for word in ("work-item", "a group", "OpenCL") if word in text + page]

    cli("run", "e.ksexp", "--once", "--save=out=again.npy")
    np.testing.assert_array_equal(np.load("again.npy"), np.load("out.npy"))


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("overrun", "past the end of out: at out[1000]"),
        ("stray", "The kernel crashed on A100 (CUDA_ERROR_ILLEGAL_ADDRESS, 700)"),
        ("endless", "holds the card for too long"),
        ("crash", "The kernel crashed on A100"),
    ],
)
def test_a_fault_ends_only_the_worker(cli, card, name, said):
    done = cli("run", *card(twice(name)), "--once", status=1)

    assert said in done.stderr and "global size" not in done.stderr


def test_with_one_lane_only_the_lead_is_at_most(cli, card):
    too_large = "volatile float own[100000]; for (int k = 0; k < 100000; k += 16) own[k] = 0;"
    source = twice(before=too_large, added="own[i % 8 * 16]")

    verdict = cli.json("run", *card(source), "--local=8")["verdict"]

    assert verdict["sentence"].startswith("At most") and verdict["upper_bound"]
    assert " ".join(verdict["remarks"]).count("was not vectorised") == 1


@pytest.mark.parametrize(
    ("before", "env", "reason"),
    [(PTX, {}, "inline PTX"), ("", {"KERNELSCOPE_CLANG": "/none"}, "Clang is not installed")],
)
def test_without_the_cpu_there_is_no_verdict(cli, card, before, env, reason):
    words = *card(twice(before=before)), "--global=1000", "--shape=out=1000", "--arg=n=1000"

    result = cli.json("run", *words, env=env)

    verdict = result["verdict"]
    said = " ".join([*verdict["remarks"], *(notice["text"] for notice in result["notices"])])
    assert verdict["outcome"] == "alone" and "on A100, transfers included" in verdict["sentence"]
    assert said.count(reason) == 1 and "vectorised" not in said


def test_all_devices_with_a_watchdog_and_another_makers_gpu(cli, card, machine, tmp_path):
    machine.add_cuda(cuda_gpu("A100", 1, limited=True), launches=str(tmp_path / "launches"))
    machine.add_driver("amd", cl_gpu("Radeon", vendor=AMD, amd_bus=3))

    ranking = cli.json("all-devices", *card("static " + twice()), "--device=vectorised")

    *able, radeon = ranking["devices"]
    assert [row["outputs"] for row in able] == 3 * ["match"]
    assert radeon["problem"].startswith("Radeon cannot run CUDA")
    # The forecast's smaller sizes fit in one block.
    assert launches() == {f"<<<({grid}, 1, 1), (256, 1, 1), 0>>>" for grid in (1, 4)}


@pytest.mark.slow
def test_when_the_lead_fails_only_an_able_device_takes_over(cli, card, machine):
    machine.add_driver("amd", cl_gpu("Radeon", vendor=AMD, amd_bus=3))

    rows = cli.json("all-devices", *card(twice("stray")))["devices"]

    assert [row["kind"] for row in rows if row["is_lead"]] == ["cpu"]
    assert {row["name"] for row in rows if row["outputs"] == "failed"} == {"A100", "Radeon"}


def test_a_cpu_that_cannot_lead_is_one_row(cli, card):
    rows = cli.json("all-devices", *card(twice(before=PTX)), "--device=cpu")["devices"]

    assert [(row["kind"], row["is_lead"]) for row in rows] == [("gpu", True), ("cpu", False)]


def tried_blocks(cli, *words):
    (search,) = cli.json("tune", *words, "--budget=600")["searches"]
    return {row["setting"]["local.1"]: row for row in search["candidates"]}


def test_tuning_never_takes_a_block_that_changes_the_answer(cli, card):
    rows = tried_blocks(cli, *card(twice("lanes", PTX, "threadIdx.x % 128")))

    # The default block is tried by its number too, if another happens to time better.
    assert {"256": "verified"} | {block: row["state"] for block, row in rows.items()} == {
        **dict.fromkeys(["", "128", "256", "512"], "verified"),
        **dict.fromkeys(["32", "64"], "differs"),
    }
    assert rows["128"]["label"] == "block 128"


def test_tuning_keeps_a_block_within_shared_memory_of_a_fixed_size(cli, card):
    source = WEIGH.replace(INDEX, INDEX + PTX)

    rows = tried_blocks(cli, *card(source, weights="1,2,3,4", tile=128, **{"in.values": IN}))

    assert set(rows) == {"", "32", "64"}


@pytest.mark.slow
def test_a_macro_is_tuned_on_the_cpu(cli, card):
    words = *card(twice(added="SHIFT / 2")), "--device=vectorised", "--local=64 + 0 * n"

    (search,) = cli.json("tune", *words, "--try=SHIFT=0,1,2", "--budget=600")["searches"]

    states = {row["setting"]["SHIFT"]: row["state"] for row in search["candidates"]}
    assert states == {"0": "verified", "1": "verified", "2": "differs"}


def test_a_sweep_rounds_each_size_up_to_blocks(cli, card):
    words = card(WEIGH.replace(INDEX, INDEX + PTX), weights="1,2,3,4", **{"in.values": IN})

    sweep = cli.json("sweep", *words, "--sizes=100,5000")

    assert [size["shape"] for size in sweep["sizes"]] == [[100], [5000]]
    assert launches() == {f"<<<({grid}, 1, 1), (128, 1, 1), 512>>>" for grid in (1, 40)}
    assert " ".join(sweep["remarks"]).count("inline PTX") == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "read", "picture"),
    [
        ("const float *", "in[y * width + x]", values(20 * 36)),
        ("cudaTextureObject_t", "tex2D<float>(in, x, y)", values(20, 36)),
    ],
)
def test_a_sweep_leaves_a_full_symbol_alone(cli, card, kind, read, picture):
    source = f"""__constant__ float table[36];
    __constant__ float spare[4096];
    __global__ void k({kind} in, float *out, int width, int height) {{
      int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
      if (x < width && y < height) out[y * width + x] = {read} * table[35] + spare[4095];
    }}"""
    given = {"in": picture, "table": values(36), "spare": values(4096), "width": 36, "height": 20}

    sweep = cli.json("sweep", *card(source, **given), "--device=vectorised", "--sizes=72")

    assert [(size["shape"], bool(size["speedup"])) for size in sweep["sizes"]] == [([40, 72], True)]
    assert "Unchanged: “table”, “spare”." in " ".join(sweep["remarks"])


def test_check_says_what_to_use_instead(cli, card):
    said = cli("check", *card(twice()), status=1, env={"PATH": "/none"}).stderr

    assert "cannot check a CUDA kernel" in said and "compute-sanitizer" in said


def test_the_real_nvrtc_reads_a_file_as_clang_does(cli, card, machine):
    library = next(TOOLKIT.glob("lib64/libnvrtc.so.1[2-9]"), None)
    if library is None:
        pytest.skip("there is no CUDA toolkit in /usr/local/cuda")
    machine.add_cuda(cuda_gpu("A100", 1), version=99000)
    card(f"""{WEIGH}
    namespace ns {{ struct Box {{ char on; double3 low; short steps[2][3]; }}; }}
    template <class T> __global__ void paint(cudaTextureObject_t picture, ns::Box box, T *out) {{
      out[threadIdx.x] = tex2D<float>(picture, box.low.x, box.steps[1][2]) * box.on;
    }}""")

    def read(device):
        words = "inspect", "k.cu", "--kernel=paint<double>", f"--device={device}"
        kernels = cli.json(*words, env={"KERNELSCOPE_NVRTC": str(library)})["kernels"]
        return {kernel["name"]: kernel["arguments"] for kernel in kernels}

    theirs = read("gpu")
    assert set(theirs) == {"weigh", "paint<double>"} and theirs == read("vectorised")


def test_a_point_operation_is_tried_in_slabs(cli, card):
    data = values(1 << 20)
    result = cli.json("run", *card(twice(), **{"in": data}), "--save=out=out.npy")

    np.testing.assert_array_equal(np.load("out.npy"), 2 * data)
    assert launches() == {f"<<<({blocks}, 1, 1), (256, 1, 1), 0>>>" for blocks in (4096, 1024)}
    assert "outputs match" in result["verdict"]["sentence"]


def test_a_chain_of_cuda_kernels_stays_on_the_card(cli, card):
    card(twice())
    Path("weigh.cu").write_text(WEIGH)
    np.save("scan.npy", IN)
    filters = [
        "source=k.cu",
        "source=weigh.cu\n[Filter 2 Buffer count]\nrole=scratch",
        "source=k.cu",
    ]
    sections = "".join(f"[Filter {n}]\n{text}\n" for n, text in enumerate(filters, 1))
    Path("c.ksexp").write_text(f"[Experiment]\nversion=2\n[Scan]\npath=scan.npy\n{sections}")
    result = cli.json("run", "c.ksexp", "--arg", "2:weights=1,2,3,4", "--save", "out=out.npy")

    np.testing.assert_allclose(np.load("out.npy"), 4 * IN * np.resize([1, 2, 3, 4], IN.size))
    assert (result["device"]["bytes_up"], result["device"]["bytes_down"]) == (4016, 4000)
    assert "outputs match" in result["verdict"]["sentence"]
