"""kernelscope-cli devices, on this machine and on made-up ones."""

import re

import pytest
from fake_machine import AMD, ASPEED, INTEL, MCDM, POCL_ICD, TCC, WDDM, cl_gpu, nvml_gpu, ulong


@pytest.fixture
def scan(cli, machine):
    return lambda **env: cli.json("devices", env=machine.env | env)


def cards(report):
    return [row for row in report["tree"] if row["kind"] == "gpu"]


def software(report):
    return {row["name"]: row for row in report["tree"][-1]["children"]}


def test_pocl_gets_a_plain_name(scan, machine):
    machine.add_pocl()
    (device,) = scan()["devices"]
    assert re.fullmatch(r"PoCL \d+\.\d+", device["runtime"])
    assert not re.match("pthread|cpu-", device["name"])


def test_no_gpu_is_not_a_fault(cli, machine):
    machine.add_pocl()
    machine.add_card(3, ASPEED, 0x2000, "ast", 0x030000)
    machine.add_card(4, 0x1AF4, 0x1041, "virtio-pci", 0x020000)
    report = cli.json("devices", env=machine.env)
    assert [card["status"] for card in cards(report)] == ["neutral"]
    assert report["problem"] is None

    done = cli("devices", env=machine.env)
    assert done.stdout.split()[:4] == ["Name", "Status", "Driver", "Mode"]
    assert done.stdout.endswith("No GPU was found. Kernels will run on the CPU.\n")
    assert done.stderr == ""


def test_accelerators_are_not_called_gpus(scan, machine):
    machine.add_pocl()
    machine.add_card(1, INTEL, 0x7D1D, "intel_vpu", 0x120000)
    machine.add_driver("fpga", cl_gpu("FPGA emulator", vendor=0x1172) | {0x1000: ulong(8)})
    report = scan()
    rows = [(row["kind"], row["status"]) for row in report["tree"][:2]]
    assert rows == [("accelerator", "ready"), ("accelerator", "neutral")]
    assert report["summary"].startswith("No GPU was found.")


def test_unreadable_bus_is_not_an_empty_one(scan, machine):
    machine.add_pocl()
    machine.bus.rmdir()
    assert "PCI bus cannot be read" in scan()["summary"]


def test_sources_join_by_address_or_uuid(scan, machine):
    for bus in (0x17, 0x65, 0xB3):
        machine.add_card(bus)
    machine.add_card(0xC1, AMD, 0x73BF, "amdgpu")
    machine.add_nvml(nvml_gpu("C", 0xB3), nvml_gpu("A", 0x17), nvml_gpu("B", 0x65))
    machine.add_driver("nvidia", cl_gpu("by UUID", serial=0xB3), cl_gpu("by address", bus=0x17))
    machine.add_driver("amd", cl_gpu("Radeon", vendor=AMD, amd_bus=0xC1), platform="ROCm")
    machine.add_driver("mesa", cl_gpu("the only AMD card", vendor=AMD), platform="rusticl")

    report = scan()
    names = {device["id"]: device["name"] for device in report["devices"]}
    assert [
        (card["name"], card["status"], [names[row["device"]] for row in card["children"]])
        for card in cards(report)
    ] == [
        ("A", "ready", ["by address"]),
        ("B", "unusable", []),
        ("C", "ready", ["by UUID"]),
        ("Radeon", "ready", ["Radeon", "the only AMD card"]),
    ]
    assert report["summary"] == "3 of 4 GPUs are ready."


def test_cards_that_cannot_be_told_apart_are_not_called_broken(scan, machine):
    machine.add_card(1)
    machine.add_card(2)
    machine.add_driver("nvidia", cl_gpu("Tesla K80"), cl_gpu("Tesla K80"))
    report = scan()
    assert sorted(card["status"] for card in cards(report)) == ["neutral"] * 2 + ["ready"] * 2
    assert len({device["id"] for device in report["devices"]}) == 2


def test_identity_does_not_follow_order(scan, machine):
    gpus = [cl_gpu("Twin", bus=1), cl_gpu("Twin", bus=2)]
    machine.add_driver("nvidia", *gpus)
    before = [device["id"] for device in scan()["devices"]]
    machine.add_driver("nvidia", *reversed(gpus))
    assert [device["id"] for device in scan()["devices"]] == before[::-1] != before


def test_card_hidden_from_opencl_still_shows(scan, machine):
    machine.add_pocl()
    machine.add_card(6)
    machine.add_nvml(nvml_gpu("NVIDIA H200", 6))
    library = machine.add_driver("nvidia", cl_gpu("NVIDIA H200", bus=6))
    (machine.vendors / "nvidia.icd").unlink()

    # ocl-icd ignores this variable, so other programs do not see the card either.
    (card,) = cards(scan(OCL_ICD_FILENAMES=str(library)))
    assert (card["name"], card["status"]) == ("NVIDIA H200", "unusable")
    assert card["driver"] == "nvidia 580.65.06"
    assert card["codes"] == ["variable-ignored"]


def test_card_without_a_driver_is_named_from_the_bus(scan, machine):
    machine.add_card(1, device=0x2204, driver=None)
    machine.add_card(2, device=0xFFFE, driver=None)
    known, unknown = cards(scan())
    assert (known["name"], unknown["name"]) == ("NVIDIA GeForce RTX 3090", "NVIDIA card 10de:fffe")
    assert "no driver is attached" in known["summary"]


def test_device_without_a_compiler_is_not_usable(scan, machine):
    machine.add_driver("nvidia", cl_gpu("A", bus=1, compiler=False))
    report = scan()
    assert [device["usable"] for device in report["devices"]] == [False]
    assert cards(report)[0]["status"] == "unusable"
    assert report["problem"]


def test_failed_query_is_that_property_s_value(scan, machine):
    machine.add_driver("nvidia", cl_gpu("A"))
    properties = scan()["devices"][0]["properties"]
    assert properties["CL_DEVICE_VENDOR"] == {"error": "CL_INVALID_VALUE"}
    assert properties["CL_DEVICE_GLOBAL_MEM_SIZE"] == 40 << 30


@pytest.mark.parametrize(
    ("gpu", "old", "mode", "sentence"),
    [
        ({"model": WDDM, "pending": WDDM}, False, "WDDM", "In WDDM mode"),
        ({"model": TCC, "pending": TCC}, False, "TCC", "In TCC mode"),
        ({"model": MCDM, "pending": MCDM}, False, "MCDM", "In MCDM mode"),
        ({"model": TCC, "pending": MCDM}, False, "TCC, MCDM after restart", "changes to MCDM"),
        ({"model": WDDM, "display": 1}, False, "WDDM · drives a display", "In WDDM mode"),
        ({"model": WDDM, "pending": TCC}, True, "WDDM, TCC after restart", "changes to TCC"),
        ({}, False, "Not applicable", "On Linux"),
        ({}, True, "Not applicable", "On Linux"),
    ],
)
def test_mode(scan, machine, gpu, old, mode, sentence):
    machine.add_nvml(nvml_gpu("Tesla", 1, **gpu), old=old)
    (card,) = cards(scan())
    assert card["mode"] == mode
    assert sentence in card["mode_summary"]


@pytest.mark.parametrize(
    ("script", "cause"), [({"status": 18}, "version mismatch"), ({"fault": "abort"}, "Abort")]
)
def test_broken_nvml_costs_only_its_row(cli, scan, machine, script, cause):
    machine.add_nvml(**script)
    machine.add_driver("nvidia", cl_gpu("A", bus=1))
    report = scan()
    assert software(report)["NVIDIA management library"]["codes"] == ["nvml-failed"]
    assert cause in cli("doctor", env=machine.env).stdout
    assert cards(report)[0]["status"] == "ready"


def test_broken_drivers_cost_only_their_rows(scan, machine):
    machine.add_driver("aborts", fault="abort")
    machine.add_driver("idle")
    machine.add_driver("nvidia", cl_gpu("A", bus=1))
    (machine.vendors / "stale.icd").write_text("libgone.so.1\n")
    (machine.vendors / "blank.icd").touch()
    (machine.vendors / "ignored.icd.bak").write_text("libgone.so.1\n")

    report = scan()
    rows = software(report)
    assert {name: row["status"] for name, row in rows.items()} == {
        "OpenCL loader": "ready",
        "aborts.icd": "unusable",
        "blank.icd": "unusable",
        "idle.icd": "neutral",
        "nvidia.icd": "ready",
        "stale.icd": "unusable",
        "Developer tools": "neutral",
    }
    assert "crashed" in rows["aborts.icd"]["summary"]
    assert rows["stale.icd"]["codes"] == ["icd-stale"]
    assert [device["name"] for device in report["devices"]] == ["A"]


def test_hanging_driver_is_given_up_on(scan, machine):
    machine.add_driver("hangs", fault="hang")
    assert "hangs.icd hung" in scan(KERNELSCOPE_DRIVER_TIMEOUT="2")["problem"]


def test_driver_registered_twice_counts_once(scan, machine):
    machine.add_pocl()
    assert POCL_ICD.read_text().strip() != "libpocl.so.2"
    (machine.vendors / "second.icd").write_text("libpocl.so.2")
    report = scan()
    assert len(report["devices"]) == 1
    assert software(report)["second.icd"]["codes"] == ["icd-duplicate"]


@pytest.mark.parametrize("form", ["{}\r\n", " {} \n", "\ufeff{}\n", "\n{}\n\n"])
def test_untidy_registration_works_and_is_flagged(scan, machine, form):
    library = machine.add_driver("nvidia", cl_gpu("A"))
    (machine.vendors / "nvidia.icd").write_bytes(form.format(library).encode())
    report = scan()
    assert len(report["devices"]) == 1
    assert software(report)["nvidia.icd"]["status"] == "warning"


def test_no_driver(cli, machine):
    message = cli("devices", env=machine.env).stderr
    assert f"No OpenCL driver is registered in {machine.vendors}" in message
    assert "pocl-opencl-icd" in message


def test_no_loader(scan, machine):
    machine.add_pocl()
    machine.add_card(1)
    machine.break_loader()
    report = scan()
    assert "ocl-icd-libopencl1" in report["problem"]
    assert "loader" in cards(report)[0]["summary"]
