#!/usr/bin/env python3
"""How many of other projects' kernels are vectorised, and give the same outputs as written.

FOLDER has a sub-folder of `.cl` files for each project. Each file's first kernel gets small random
inputs. It counts if it runs as written, and changes a buffer.
"""

import argparse
import hashlib
import json
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

SIDE = 32
ELEMENTS = 4 * SIDE**3


def run(cli: str, *words: str) -> Any:
    done = subprocess.run([cli, *words, "--json"], capture_output=True, check=False)
    return json.loads(done.stdout)


def fill(argument: dict[str, Any], folder: Path) -> list[str]:
    name, rng = argument["name"], np.random.default_rng(len(argument["name"]))
    first = argument["fields"][0] if argument["fields"] else {"dtype": "float32", "lanes": 1}
    is_real, path = first["dtype"].startswith("float"), folder / f"{name}.npy"
    if argument["struct"]:
        return [f"--shape={name}={ELEMENTS}"] if argument["kind"] == "buffer" else []
    if argument["kind"] == "value":
        is_small = re.search("radius|offset|start|scale|^(n|f)?[ijkt]$", name, re.IGNORECASE)
        return [f"--arg={name}={0.5 if is_real else 2 if is_small else SIDE}"]
    if argument["kind"] == "local":
        return [f"--shape={name}={4 * SIDE**2}"]
    if argument["kind"] == "image":
        shape = [SIDE] * argument["image_axes"] + [4]
    elif argument["kind"] == "buffer":
        shape = [SIDE**2 if argument["constant"] else ELEMENTS, first["lanes"]]
    else:
        return []
    if argument["write_only"]:
        return [f"--shape={name}={','.join(map(str, shape[-2::-1]))}"]
    values = rng.uniform(0.1, 1, shape) if is_real else rng.integers(0, 16, shape)
    np.save(path, values.astype(first["dtype"]).squeeze())
    return [f"--arg={name}={path}"]


def judge(cli: str, file: Path, folder: Path) -> str | None:
    """The word "vectorised", or why it was not; None for a kernel that does not count."""
    kernels = run(cli, "inspect", str(file), "--device=pocl").get("kernels")
    if not kernels:
        return None
    name, text = kernels[0]["name"], file.read_text(errors="replace")
    body = re.split(r"\b_*kernel\s+(?:static\s+)?void", text[text.find(name) :])[0]
    n_axes = 1 + max(map(int, re.findall(r"_id\s*\(\s*(\d)", body)), default=0)
    words = ["run", str(file), "--once", f"--kernel={name}", "--timeout=5"]
    words += [f"--global={','.join([str(SIDE)] * n_axes)}"]
    words += [word for argument in kernels[0]["arguments"] for word in fill(argument, folder)]

    written = run(cli, *words, "--device=pocl")
    if "error" in written or "nothing-changed" in [n["code"] for n in written["notices"]]:
        return None
    wide = run(cli, *words, "--device=vectorised")
    if "error" in wide:
        return str(wide["error"]["message"])
    doubts = [n["text"] for n in wide["notices"] if n["code"] in ("not-vectorised", "not-compared")]
    return str(doubts[0]) if doubts else "vectorised"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cli", default="build/src/kernelscope-cli")
    parser.add_argument("--each", type=int, default=18, help="files a project, by their hashes")
    args = parser.parse_args()

    counts: Counter[bool] = Counter()
    for project in sorted(args.folder.iterdir()):
        files = {hashlib.sha256(f.name.encode()).digest(): f for f in sorted(project.rglob("*.cl"))}
        for _, file in sorted(files.items())[: args.each]:
            with tempfile.TemporaryDirectory() as folder:
                outcome = judge(args.cli, file, Path(folder))
            print(f"{file.relative_to(args.folder)}: {outcome or 'does not count'}", flush=True)
            counts.update([outcome == "vectorised"] if outcome else [])
    print(f"{counts[True]} of {counts.total()} were vectorised and verified")


if __name__ == "__main__":
    main()
