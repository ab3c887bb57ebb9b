"""Exported C projects, built and run, against NumPy and SciPy."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from mishaps import small_disk
from pipeline_kernels import HEAT, REDUCE, heat
from programs import BUILD, ROOT
from scipy import ndimage

pytestmark = pytest.mark.usefixtures("in_own_folder")

KERNELS = ROOT / "tests" / "kernels"
STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Werror"
PLATE = np.random.default_rng(1).random((12, 20), np.float32)
TWICE = "__kernel void k(__global const float *a, __global float *b) {\n"
TWICE += "  b[get_global_id(0)] = 2 * a[get_global_id(0)]; }\n"


@pytest.fixture
def shell(environment):
    def shell(command, status=0, cwd="project", **env):
        words = shlex.split(command)
        done = subprocess.run(words, cwd=cwd, env=environment | env, capture_output=True)
        said = (done.stdout + done.stderr).decode(errors="replace")
        assert done.returncode == status, said
        return said

    return shell


@pytest.fixture
def export(cli):
    """Exports a source, or a file or an example by its name. Each array becomes NAME.npy."""

    def export(source, options="", status=0, **arrays):
        if "__kernel" in str(source):
            Path("k.cl").write_text(source)
            source = "k.cl"
        for name, array in arrays.items():
            np.save(f"{name}.npy", array)
        return cli("export", source, "--to=project", *shlex.split(options), status=status).stderr

    return export


@pytest.fixture
def reproduce(export, shell):
    def reproduce(*args, **arrays):
        export(*args, **arrays)
        shell(f"sh -c 'cc -std=c99 {STRICT} *.c -o host -lOpenCL -lm'")
        return shell("./host")

    return reproduce


def output(name, dtype):
    return np.fromfile(f"project/output-{name}.raw", dtype)


def change_expected(name, dtype, index, change):
    values = output(name, dtype)
    values[index] = change(values[index])
    values.tofile(f"project/data/expected-{name}.raw")


@pytest.mark.parametrize(
    ("configure", "compile", "test"),
    [
        ("cmake -B build -G Ninja", "cmake --build build", "ctest --test-dir build"),
        ("meson setup build", "meson compile -C build", "meson test -C build"),
    ],
    ids=["cmake", "meson"],
)
def test_a_moved_project_builds_and_reproduces(export, shell, configure, compile, test):
    options = "--arg in=plate.npy --swap in=out --repeat 6 --arg 'rate=round % 2 ? 0.05 : 0.2'"
    export(HEAT, options, plate=PLATE)
    moved = Path("project").rename("moved here é")
    shell(configure, cwd=moved, CFLAGS=STRICT)
    shell(compile, cwd=moved)
    shell(test, cwd=moved)
    said = shell("build/host", cwd=moved)

    assert "out: all 240 values match" in said
    assert float(re.search(r"Kernel time: (\S+) ms", said)[1]) > 0
    found = np.fromfile(moved / "output-out.raw", np.float32)
    np.testing.assert_allclose(found, heat(PLATE, [0.2, 0.05] * 3).ravel(), atol=1e-5)


def test_what_is_wrong_is_named(reproduce, shell):
    values = np.float32([1, 50, np.nan, np.inf, 1e35, -3])
    reproduce(TWICE, "--arg a=a.npy", a=values)
    np.testing.assert_array_equal(output("b", np.float32), 2 * values)

    change_expected("b", np.float32, 0, lambda value: value + 0.009)
    shell("./host")
    change_expected("b", np.float32, 0, lambda value: value + 0.011)
    assert "1 of 6 values differ; the first, in element 0, is 2 and not" in shell("./host", 1)
    change_expected("b", np.float32, [2, 3, 4], lambda _: [0, -np.inf, 3e35])
    assert "3 of 6 values differ; the first, in element 2" in shell("./host", 1)

    assert "from the project's folder" in shell("project/host", 1, cwd=".")
    Path("project/data/input-a.raw").write_bytes(bytes(25))
    assert "input-a.raw should hold exactly 24 bytes" in shell("./host", 1)
    Path("project/kernel.cl").write_text(TWICE.replace("2 *", "missing *"))
    assert re.search("missing.*CL_BUILD_PROGRAM_FAILURE", shell("./host", 1), re.S)


@pytest.mark.slow
def test_the_device_is_found_on_any_platform(reproduce, shell, tmp_path):
    usual = reproduce(TWICE, "--arg a=ramp --shape a=8 --device cpu").splitlines()[0]
    drivers = tmp_path / "vendors"
    drivers.mkdir()
    env = {"OCL_ICD_VENDORS": str(drivers)}
    assert "CL_PLATFORM_NOT_FOUND_KHR" in shell("./host", 1, **env)

    # PoCL's second device stays a CPU, behind the one that pretends.
    (drivers / "gpu.icd").write_text(f"{BUILD}/tests/fakes/libpretend-gpu.so\n")
    assert "Device: Pretend GPU" in shell("./host", **env)
    env["POCL_DEVICES"] = "basic pthread"
    assert usual in shell("./host", **env)
    assert "Device: Pretend GPU" in shell("./host pretend", **env)
    number = re.search(r"(\d+): Pretend GPU", shell("./host --list", **env))[1]
    assert "Device: Pretend GPU" in shell(f"./host {number}", **env)
    assert 'no device "77"' in shell("./host 77", 1, **env)


@pytest.mark.slow
def test_sizes_and_local_memory_follow_the_round(reproduce):
    data = np.random.default_rng(4).integers(-999, 999, 3000, np.int32)
    options = "--arg in=data.npy --swap in=out --repeat 3 --local '64 >> round'"
    options += " --arg 'n=round == 0 ? in.count : round == 1 ? 47 : 2'"
    reproduce(REDUCE, options + " --global 'roundup(n, local.x)'", data=data)
    assert output("out", np.int32)[0] == data.sum()


@pytest.mark.slow
def test_three_buffers_rotate_between_steps_that_run_once(reproduce):
    source = """
    typedef struct { char unused; int k; } Extra;
    __kernel void start(__global uint *last) { last[get_global_id(0)] = get_global_id(0); }
    __kernel void step(__global const uint *older, __global const uint *last, __global uint *next,
                       Extra extra) {
      int i = get_global_id(0); next[i] = older[i] + last[i] + extra.k; }
    __kernel void finish(__global const uint *next, __global uint *out, int k) {
      out[get_global_id(0)] = k * next[get_global_id(0)]; }"""
    options = "--step finish:after --step step --step start:before --repeat 4200 --shape next=16"
    options += " --swap older=last --swap last=next --arg 2:extra=0,round --arg 1:k=rounds"
    reproduce(source, options)

    older, last = np.zeros(16, np.uint32), np.arange(16, dtype=np.uint32)
    for k in range(4200):
        older, last = last, older + last + np.uint32(k)
    np.testing.assert_array_equal(output("out", np.uint32), np.uint32(4200) * last)


def test_structs_and_extreme_numbers(reproduce, shell):
    source = """
    typedef struct { char tag; float3 at; ulong key; } Item;
    __kernel void k(__global Item *items, __global double *reals, __global long *wholes,
                    __global half *halves, Item item, float3 f, double2 d, long2 l, int i) {
      items[1] = item;
      vstore3(convert_double3(f), 0, reals); vstore2(d, 0, reals + 3);
      vstore2(l, 0, wholes); wholes[2] = i;
      vstore_half(-1.5f, 0, halves); }"""
    options = "--shape items=2 --shape reals=5 --shape wholes=3 --shape halves=1 --global 1"
    options += f" --arg item.tag=-128 --arg item.at=1,2,3 --arg item.key={2**64 - 3}"
    options += " --arg f=0.1,1e-44,3.4028234e38 --arg d=1/3,1e300"
    reproduce(source, options + f" --arg l={-(2**63)},{2**62 + 1} --arg i={-(2**31)}")

    layout = {"formats": ["i1", "3f4", "u8"], "offsets": [0, 16, 32], "itemsize": 48}
    tag, at, key = output("items", layout | {"names": ["tag", "at", "key"]})[1]
    assert (tag, at.tolist(), int(key)) == (-128, [1, 2, 3], 2**64 - 3)
    singles = np.float32([0.1, 1e-44, 3.4028234e38]).tolist()
    assert output("reals", np.float64).tolist() == [*singles, 1 / 3, 1e300]
    assert output("wholes", np.int64).tolist() == [-(2**63), 2**62 + 1, -(2**31)]

    change_expected("items", np.uint8, [49, 76], lambda padding: ~padding)
    shell("./host")
    change_expected("items", np.uint8, 80, lambda lowest: lowest ^ 1)
    change_expected("halves", np.float16, 0, lambda _: 2**-24)
    said = shell("./host", 1)
    assert "items: 1 of 10 values differ; the first, in element 1" in said
    assert "is -1.5 and not 5.96046448e-08" in said


def test_a_colour_image_and_a_sampler(reproduce, shell):
    rgba = np.random.default_rng(2).integers(0, 250, (8, 16, 4), np.uint8)
    options = "--arg src=rgba.npy --format src=uchar4 --arg how=repeat,normalized --arg by=3,2"
    options += " --arg scale=1/16,1/8 --format dst=uchar4"
    reproduce(KERNELS / "shift.cl", options, rgba=rgba)
    np.testing.assert_array_equal(output("dst", np.uint8), np.roll(rgba, (2, 3), (0, 1)).ravel())

    change_expected("dst", np.uint8, [5, 9], lambda values: values + [1, 2])
    assert "1 of 512 values differ; the first, in element 2" in shell("./host", 1)


def test_a_sampler_that_interpolates(reproduce):
    options = "--arg src=plate.npy --arg how=linear --arg by=1.25,-2.5 --arg scale=1"
    reproduce(KERNELS / "shift.cl", options, plate=PLATE)
    expected = ndimage.shift(PLATE, (-2.5, 1.25), order=1, mode="nearest")
    np.testing.assert_allclose(output("dst", np.float32), expected.ravel(), atol=1e-5)


def test_a_volume_as_an_image(reproduce):
    volume = np.random.default_rng(3).integers(-1000, 3000, (5, 6, 7), np.int16)
    options = "--arg volume=volume.npy --arg mask=mask.npy"
    options += " --shape brightest=width,height --shape mean=width,height"
    reproduce(KERNELS / "labels.cl", options, volume=volume, mask=np.full((6, 7), 255, np.uint8))
    np.testing.assert_array_equal(output("brightest", np.int32), volume.max(0).ravel())


def test_names_stay_text_and_paths_stay_behind(reproduce, tmp_path):
    home = tmp_path / "Patient Doe"
    (home / "more").mkdir(parents=True)
    (home / "more" / "gain.h").write_text(
        f'#define GAIN (BASE + 1)\n#if 0\n#error "Failed to open “{home}/x.h”"\n#endif\n'
    )
    np.save(home / "scan of Doe.npy", np.arange(4, dtype=np.int32))
    (home / "k.cl").write_text("""#include "gain.h"
    __kernel void k(__global const int *main_, __global int *out, __global int *OUT,
                    __global int *größe, __global int *odd, int argc) {
      int i = get_global_id(0);
      out[i] = GAIN * main_[i]; OUT[i] = argc; größe[i] = sizeof(TEXT); odd[i] = 9; }""")
    words = [f"--arg=main_={home}/scan of Doe.npy", "--arg=argc=7", "-DBASE=2", "--use=odd=int"]
    words += [f"--build-options=-I '{home}/more' -DTEXT=int -DODD=\\é??/@STEPS@%s -DQ=\"q\""]
    said = reproduce(home / "k.cl", shlex.join(words))

    assert "größe: all 4 values match" in said
    assert output("out", np.int32).tolist() == [0, 3, 6, 9]
    assert output("OUT__3", np.int32).tolist() == [7] * 4
    assert output("grosse", np.int32).tolist() == [4] * 4
    for file in Path("project").rglob("*.*"):
        assert not re.search(b"Doe|" + re.escape(bytes(tmp_path)), file.read_bytes()), file
    assert Path("project/main.c").read_text().isascii()


def test_an_include_that_cannot_travel_is_refused(export):
    Path("project").mkdir()
    Path("own").mkdir()
    Path("own/one.h").write_text("\n")
    choice = '#if 1\n#define NAME "one.h"\n#else\n#define NAME "two.h"\n#endif\n#include NAME\n'
    Path("own/k.cl").write_text(choice + TWICE)
    assert "away from its folder" in export("own/k.cl", "--shape a=4", status=1)
    assert not any(Path("project").iterdir())


def test_files_are_replaced_only_when_asked(export):
    options = "--arg a=ramp --shape a=4"
    Path("project").mkdir()
    for name in ("main.c", "notes.txt"):
        Path("project", name).write_text("mine")
    assert "--force" in export(TWICE, options, status=1)
    assert "missing" in export(TWICE.replace("2 *", "missing *"), "--force", status=1)
    shutil.copy(KERNELS / "shift.cl", "project/kernel.cl")
    assert "itself reads" in export("project/kernel.cl", "--force --shape src=4,4", status=1)
    assert Path("project/main.c").read_text() == "mine"

    export(TWICE, options + " --force")
    assert "make_kernel" in Path("project/main.c").read_text()
    assert Path("project/notes.txt").read_text() == "mine"


def list_tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_failed_export_leaves_the_folder_as_it_was(export, tmp_path):
    with small_disk(tmp_path / "disk") as disk:
        options = f"--to={disk}/new/project --force --arg a=ramp --shape a="
        assert "No space left" in export(TWICE, options + "600000", status=1)
        assert list_tree(disk) == {}

        export(TWICE, options + "4")
        before = list_tree(disk)
        assert "No space left" in export(TWICE, options + "600000", status=1)
        assert list_tree(disk) == before

        export(TWICE, options + "8")
        assert list_tree(disk).keys() == before.keys()


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--to=", 2, "--to FOLDER"),
        ("--to=k.cl", 1, "is a file"),
        ("--to=k.cl/below", 1, "cannot be made"),
        ("--save b=b.npy", 2, "--save is for"),
        ("--role b=scratch", 1, "nothing to check"),
        ("--expect b=a.npy", 3, "b: 4 of 4 values differ"),
    ],
)
def test_mistakes_are_named(export, options, status, message):
    assert message in export(TWICE, "--arg a=a.npy " + options, status, a=np.ones(4, np.float32))
    assert Path("project").exists() == (status == 3)


@pytest.mark.parametrize(("last", "status"), [(3, 0), (9, 3)])
def test_a_struct_output_is_compared_with_a_raw_reference(export, last, status):
    source = """typedef struct { char tag; float value; } Item;
    __kernel void k(__global Item *out) {
      int i = get_global_id(0); out[i].tag = 7; out[i].value = i; }"""
    layout = np.dtype([("tag", "i1"), ("value", "f4")], align=True)
    np.array([(7, 0), (7, 1), (7, 2), (7, last)], layout).tofile("expected.raw")
    said = export(source, "--shape out=4 --expect out=expected.raw", status=status)

    assert ("differs" in said) == (status == 3)
    assert Path("project/data/expected-out.raw").stat().st_size == 32
