"""Writes small valid inputs for the fuzz targets, in a folder each. Usage: seeds.py FOLDER"""

import gzip
import json
import subprocess
import sys
import zlib
from pathlib import Path

import mrcfile
import nibabel
import numpy as np
import tifffile
from dicom_files import AXIAL, item, mosaic, picture, save
from PIL import Image
from pydicom import uid
from scipy.io import savemat

TESTS = Path(__file__).parent.parent
VOLUME = np.arange(2 * 5 * 6 * 3, dtype="u2").reshape(2, 5, 6, 3)
PICTURE = Image.fromarray(VOLUME[0].astype("u1"))


def dicom(folder: Path) -> None:
    frames = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=[0, 0, z])],
            PlaneOrientationSequence=[item(ImageOrientationPatient=AXIAL)],
            PixelValueTransformationSequence=[item(RescaleSlope=z + 0.5, RescaleIntercept=-3)],
        )
        for z in range(2)
    ]
    enhanced = picture(VOLUME[..., 0], PerFrameFunctionalGroupsSequence=frames)
    save(folder / "explicit", enhanced)
    enhanced["PerFrameFunctionalGroupsSequence"].is_undefined_length = True
    save(folder / "implicit", enhanced, uid.ImplicitVRLittleEndian)
    save(folder / "deflated", enhanced, uid.DeflatedExplicitVRLittleEndian)
    save(folder / "colour", picture(VOLUME[0].astype("u1"), colour=True))
    save(folder / "mosaic", mosaic(VOLUME[0, :, :2]))
    save(folder / "gated", picture(VOLUME[..., 0], TimeSlotVector=[2, 1], SliceVector=[1, 1]))
    table = item([(0x00283002, "US", [4, 0, 16]), (0x00283006, "OW", bytes(8))])
    line = item(RealWorldValueSlope=0.5)
    mapped = picture(VOLUME[0], ModalityLUTSequence=[table], RealWorldValueMappingSequence=[line])
    save(folder / "mapped", mapped)


def dicom_elements(folder: Path) -> None:
    """The same files, from where the data set starts."""
    dicom(folder)
    for path in map(folder.joinpath, ["explicit", "implicit", "deflated", "colour"]):
        content = path.read_bytes()
        path.write_bytes(content[144 + int.from_bytes(content[140:144], "little") :])


def matlab(folder: Path) -> None:
    variables = {"v": VOLUME, "s": {"z": [1j, 2], "text": "a"}}
    savemat(folder / "plain.mat", variables)
    savemat(folder / "packed.mat", variables, do_compression=True)


def npy(folder: Path) -> None:
    np.save(folder / "plain", VOLUME)
    np.save(folder / "fortran", VOLUME.astype(">f4", order="F"))
    np.save(folder / "complex", VOLUME.astype("c8", order="F"))
    np.save(folder / "bool", VOLUME > 9)
    np.save(folder / "long", VOLUME[0, 0].astype("g"))


def nifti(folder: Path) -> None:
    for kind in [nibabel.Nifti1Image, nibabel.Nifti2Image]:
        content = kind(VOLUME / 7, np.eye(4), dtype="i2").to_bytes()
        (folder / kind.__name__).write_bytes(content)
        (folder / f"{kind.__name__}.gz").write_bytes(gzip.compress(content, mtime=0))


def metaimage(folder: Path) -> None:
    header = (
        "NDims = 3\nDimSize = 6 5 2\nElementNumberOfChannels = 3\nElementType = MET_USHORT\n"
        "Offset = 1 2 3\nTransformMatrix = 0 1 0 1 0 0 0 0 1\nElementSpacing = 1 2 3\n"
        "DistanceUnits = um\nkernelscope_axes = cxytO\nkernelscope_order = xytco\n"
    )
    endings = {
        "raw": b"HeaderSize = -1\nElementDataFile = LOCAL\n" + VOLUME.tobytes(),
        "zlib": b"CompressedData = True\nElementDataFile = LOCAL\n" + zlib.compress(VOLUME),
        "text": b"BinaryData = False\nElementDataFile = LOCAL\n" + b"12 " * VOLUME.size,
        "list": b"ElementDataFile = LIST 2D\na\nb\n",
        "pattern": b"ElementDataFile = a%03d 1 2 1\n",
    }
    for name, ending in endings.items():
        (folder / name).write_bytes(header.encode() + ending)


def mrc(folder: Path) -> None:
    mrcfile.write(folder / "volumes", VOLUME, overwrite=True, voxel_size=2)
    mrcfile.write(folder / "swapped", VOLUME[0].astype(">f4"), overwrite=True)
    content = (folder / "volumes").read_bytes()
    (folder / "gzipped").write_bytes(gzip.compress(content, mtime=0))
    (folder / "nibbles").write_bytes(content[:12] + bytes([101]) + content[13:])


def tiff(folder: Path) -> None:
    tifffile.imwrite(folder / "tiles", VOLUME, tile=(16, 16), compression="zlib", bigtiff=True)
    tifffile.imwrite(folder / "planes", VOLUME[0, :3], photometric="rgb", planarconfig="separate")
    stack = VOLUME.transpose(0, 3, 1, 2)
    about = {"axes": "TZYX", "unit": "um", "spacing": 2, "PhysicalSizeX": 2}
    tifffile.imwrite(folder / "imagej", stack, imagej=True, truncate=True, metadata=about)
    tifffile.imwrite(folder / "ome", stack, ome=True, photometric="minisblack", metadata=about)
    for mode, compression in [("1", "group4"), ("P", "packbits"), ("LA", "tiff_lzw")]:
        PICTURE.convert(mode).save(folder / compression, "TIFF", compression=compression)


def png(folder: Path) -> None:
    for mode in ["1", "P", "LA", "RGB", "I"]:
        PICTURE.convert(mode).save(folder / mode, "PNG")


def jpeg(folder: Path) -> None:
    PICTURE.convert("L").save(folder / "grey", "JPEG")
    PICTURE.save(folder / "progressive", "JPEG", progressive=True)


def raw(folder: Path) -> None:
    (folder / "options").write_text("uint16\n3x2\n4\nbig\n")


def result(folder: Path) -> None:
    saved = TESTS / "data" / "version-1.ksresult"
    (folder / "version-1").write_bytes(saved.read_bytes())


def table(folder: Path) -> None:
    (folder / "commas").write_text(
        '\ufeffTitle\r\n"a","b"\r\n1,2.5e3\r\n# note\r\nnan,\r\n', "utf-8"
    )
    (folder / "semicolons").write_text("t;x;name\n1.000,5;2,25;a\n\n3;NA;b\n")
    (folder / "options").write_text("space\npoint\n1,2-3\n4\n1 2 3\n4  5 6\n")


def expression(folder: Path) -> None:
    (folder / "sizes").write_text("roundup(in.width, 16) x 0x1p4f × −(n << 2) % 3")
    (folder / "logic").write_text("a >= 1 && b != 2 || q ? sqrt(2e3) / 0 : max(1, 2)")


def cuda(folder: Path) -> None:
    source = (
        "#define D __attribute__((device))\nstruct P { float *at; int n[2]; }; D int t[2] = {1};\n"
        "int host() { return 1; }\nnamespace a { template <class T> D T f(T x) { return x; } }\n"
        "__attribute__((global)) void k(P p, const int n) { p.at[0] = a::f(t[n]); }\n"
    )
    options = "-x cuda --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_70 -g -S -o - -"
    ptx = subprocess.check_output(["clang", *options.split()], input=source, text=True)
    (folder / "builds").write_text(f"{source}\0\0{ptx}")
    (folder / "fails").write_text(f"{source}\0kernel-source:4:9: error: unknown type name 'T'\n\0")


def host_code(folder: Path) -> None:
    (folder / "launches").write_text(
        "#ifndef B\n#define B (1 << 4)\n#endif\n#define GO(f, ...) f##k<<<1, B>>>(__VA_ARGS__)\n"
        "enum { X = 2, Y }; typedef float2 pair; namespace a { void f(int &n) { GO(, 0, n); } }\n"
        "template <class T> void g(int n) { dim3 b; b.x = B; const int r = Y ? 3u : 0;\n"
        "  k<pair, r><< <1, b, (b.x + n) / 2 * sizeof(pair)>> >(0, n); k<T><<<1, {8, 8}>>>(); }\n"
    )
    (folder / "textures").write_text(
        'void f() { cudaTextureDesc d = {}; d.filterMode = cudaFilterModeLinear; /* R"(x)" */\n'
        "  for (int i = 0; i < 2; i++) d.addressMode[i] = cudaAddressModeBorder;\n"
        "  cudaTextureObject_t t; cudaCreateTextureObject(&t, &r, &d, 0); k<<<1, 1>>>(t, 1); }\n"
    )


def experiment(folder: Path) -> None:
    for path in [TESTS / "data/version-1.ksexp", *TESTS.parent.glob("kernels/*/*.ksexp")]:
        (folder / path.stem).write_bytes(path.read_bytes())
    (folder / "planned").write_text(
        "[Experiment]\nversion=1\nsource=a.cl\nrepeat=3\nparameter.s=8\noperations=s\n"
        "[Buffer in]\nfill=random\nshape=s, 4\nlow=-1\nhigh=9\nswap=b\n[Buffer b]\nfill=ramp\n"
        "[Buffer picture]\nfill=phantom\nformat=uchar4\n"
        "[Step 1]\nglobal=8, 4 << round\nlocal=2, 2\narg.n=round\narg.v=1, 2\narg.tile=4\n"
        "arg.p.a=0.5\narg.p.b=1\n[Step 2]\nkernel=finish\narg.in=b\narg.v=3\narg.p=1, 2, 3\n"
    )
    (folder / "chain").write_text(
        "[Experiment]\nversion=2\n[Scan]\npath=a.nii\noption.time=1\n"
        "[Filter 1]\nname=threshold\nparameter.low=2\nrange.low=0, 9\n[Filter 2]\nsource=a.cl\n"
        "[Filter 2 Buffer in]\nfill=previous\n[Filter 2 Buffer b]\nfill=scan\n"
        "[Filter 2 Step 1]\narg.n=3\n"
    )


def snapshot(folder: Path) -> None:
    for path in [*TESTS.glob("machines/built/*.json"), *TESTS.glob("machines/*/h100-*.kssnap")]:
        frame = {"format": "kernelscope-snapshot", "version": 1, "snapshot": {}}
        (folder / path.stem).write_text(json.dumps(frame | json.loads(path.read_text())))


def wire(folder: Path) -> None:
    def frame(kind: int, body: object) -> bytes:
        payload = body if isinstance(body, bytes) else json.dumps(body).encode()
        return np.array([kind, 1, len(payload)], "<u4").tobytes() + payload

    array = {"cargo": 0, "dtype": "float32", "shape": [4, 8]}
    reply = {"value": {"data": array}, "ending": 0, "output": "", "dropped": 0, "seconds": 0.5}
    values = bytes(range(128))
    for kind, piece in [(7, values), (8, zlib.compress(values, wbits=-15))]:
        frames = [
            frame(0, {"protocol": 1, "version": "1"}),
            frame(2, {"event": {"timeout": 1}}),
            frame(6, {"id": "a", "bytes": len(values)}) + frame(kind, piece) + frame(3, reply),
            frame(9, {"id": "a"}) + frame(3, reply),
            frame(5, {}) + frame(10, {"id": "a"}) + frame(4, {}),
        ]
        (folder / str(kind)).write_bytes(b"".join(frames))


def worker(folder: Path) -> None:
    """The workers of a run, in the order in which they start."""
    array = {"memory": "A", "dtype": "float32", "stored": "float32", "shape": [4, 4]}
    number = {"name": "", "dtype": "float32", "lanes": 1, "offset": 0}
    buffer = {"type": "float", "kind": "buffer", "size": 4, "fields": [number], "sides": ["", ""]}
    pair = {"size": 8, "struct": True, "fields": [number, number | {"name": "b", "offset": 4}]}
    arguments = [
        buffer | {"name": "in", "read_only": True},
        buffer | {"name": "out"},
        buffer | {"name": "n", "kind": "value"},
        buffer | {"name": "pairs"} | pair,
    ]
    kernel = {"name": "k", "arguments": arguments, "axes": 2, "max_group_size": 64}
    kernel |= {"required_local": [0, 0, 0], "bounds": ["n", "", ""], "uses_groups": False}
    message = {"severity": "warning", "file": "<source>", "line": 1, "column": 2, "text": "odd"}
    program = {"built": True, "kernels": [kernel], "messages": [message], "log": ""}
    build = {"reply": {"program": program, "context": 0.1, "build": 0.1}}
    choice = {"option": "array", "values": ["a", "b"], "labels": ["A", "B"]}
    load = [
        {"event": {"choice": choice}},
        {"event": {"phase": "Reading", "fraction": 0.5}},
        {"reply": {"array": array | {"colour": False, "untyped": False}, "notes": ["note"]}},
    ]
    wide = array | {"shape": [32]}
    written = [{"role": "output", "changed": True, "data": data} for data in (array, wide)]
    execute = {"buffers": [{"role": "input"}, *written], "execution": 0.1, "pinning": 0.1}
    sample = dict.fromkeys(["total", "upload", "launch", "download", "kernel"], 0.1)
    samples = [
        {"event": {"samples": [sample | {"steps": [0.1]}], "done": 1.0, "timeout": 30.0}},
        {"reply": {}},
    ]
    trial = [build, {"event": {"executing": True}}, {"reply": execute}, *samples]
    reruns = [{"reply": {"outputs": [None, array, wide]}}] * 5
    native = [{"reply": {"data": array, "output": "out", "threads": 2}}, *samples]
    failure = [{"error": {"code": 11, "message": "no"}}]
    for name, rest in {"whole": [native, trial], "short": [trial], "failed": [failure]}.items():
        parts = ["\n".join(map(json.dumps, part)) for part in [trial + reruns, load, *rest]]
        for padding in ["", " "]:
            (folder / f"{name}{len(padding)}").write_text(padding + "\n[]\n".join(parts) + "\n")


if __name__ == "__main__":
    arrays = [
        dicom,
        dicom_elements,
        jpeg,
        matlab,
        metaimage,
        mrc,
        nifti,
        npy,
        png,
        raw,
        table,
        tiff,
    ]
    for write in [*arrays, cuda, experiment, expression, host_code, result, snapshot, wire, worker]:
        target = Path(sys.argv[1], write.__name__.replace("_", "-"))
        target.mkdir(parents=True, exist_ok=True)
        write(target)
