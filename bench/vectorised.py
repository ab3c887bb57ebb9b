#!/usr/bin/env python3
"""Plain kernels, vectorised, beside Intel's CPU runtime and PoCL in one `all-devices` run each.

Needs both runtimes: `build-aux/test-current intel` installs Intel's. With --gpu it gives instead
the headline of an ordinary run, and what that would be against the kernel as written. A folder of
cases has a cases.json of sizes and arguments, in which a list is a buffer's shape.
"""

import argparse
import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

MEAN_LIMIT = 1.2
WORST_LIMIT = 2.5


def list_arguments(folder: Path, name: str, case: dict[str, Any]) -> list[str]:
    def sizes(values: list[int]) -> str:
        return ",".join(map(str, values))

    words = [str(folder / case.get("file", f"{name}.cl")), f"--kernel={name}"]
    words += [f"--{key}={sizes(case[key])}" for key in ("global", "local") if key in case]
    for key, value in case["args"].items():
        if not isinstance(value, list):
            words.append(f"--arg={key}={value}")
            continue
        words.append(f"--shape={key}={sizes(value)}")
        words += [] if key == "out" else [f"--arg={key}=random"]
    return words


def run(cli: str, *words: str) -> Any:
    # Status 3 says that some outputs differ, which is looked at for each device.
    done = subprocess.run([cli, *words, "--json"], stdout=subprocess.PIPE, check=False)
    if done.returncode not in (0, 3):
        raise SystemExit(done.stdout.decode())
    return json.loads(done.stdout)


def pick(timings: list[Any]) -> tuple[Any, Any]:
    """The vectorised kernel's, and that of the kernel as written on the same runtime."""
    wide = next((t for t in timings if t["vectorised"] and t["state"] == "done"), None)
    if wide is None:
        raise SystemExit("The kernel was not vectorised.")
    return wide, next(t for t in timings if t["pocl"] and not t["vectorised"])


def get_ms(timing: Any) -> float:
    return 1e3 * float(timing["total"]["median"] if timing["total"] else timing["at_least"])


def against_intel(cli: str, name: str, words: list[str]) -> float:
    timings = run(cli, "all-devices", *words)["devices"]
    wide, written = pick(timings)
    intel = next(t for t in timings if t["runtime"].startswith("Intel") and t["kind"] == "cpu")
    ratio = get_ms(wide) / get_ms(intel)
    print(
        f"{name:12} as written {get_ms(written):7.1f} ms, vectorised {get_ms(wide):6.1f} ms,"
        f" Intel {get_ms(intel):6.1f} ms: {ratio:.2f}; outputs: {written['outputs']}",
        flush=True,
    )
    return ratio


def against_gpu(cli: str, name: str, words: list[str]) -> None:
    result = run(cli, "run", "--device=gpu", *words)
    wide, written = pick(result["baselines"])
    over = "" if written["total"] else "over "
    extra = wide["first_run"]["total"] - get_ms(wide) / 1e3
    print(
        f"{name:12} GPU {get_ms(result['device']):.2f} ms, vectorised {get_ms(wide):.1f} ms"
        f" (+{extra:.2f} s to make), as written {over}{get_ms(written):.0f} ms."
        f" {result['verdict']['sentence']}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="cases; all by default")
    parser.add_argument("--cli", default="build/src/kernelscope-cli")
    parser.add_argument("--cases", type=Path, default=Path(__file__).parent / "plain")
    parser.add_argument("--gpu", action="store_true")
    args = parser.parse_args()

    ratios = []
    for name, case in json.loads((args.cases / "cases.json").read_text()).items():
        if args.names and name not in args.names:
            continue
        words = list_arguments(args.cases, name, case)
        if args.gpu:
            against_gpu(args.cli, name, words)
        else:
            ratios.append(against_intel(args.cli, name, words))
    if ratios:
        mean, worst = statistics.geometric_mean(ratios), max(ratios)
        print(f"Over Intel's time: {mean:.2f} as a geometric mean, {worst:.2f} at worst")
        if mean > MEAN_LIMIT or worst > WORST_LIMIT:
            raise SystemExit(f"The limits are {MEAN_LIMIT} and {WORST_LIMIT}.")


if __name__ == "__main__":
    main()
