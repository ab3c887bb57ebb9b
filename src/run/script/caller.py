"""Calls the user's run() for ks-python.c, as a worker that answers the requests of ks-worker.h.

It runs in the user's Python, which may be as old as 3.7. Problems go back as codes, since only the
program can translate them.
"""

from __future__ import annotations

import base64
import contextlib
import importlib.machinery
import importlib.util
import inspect
import json
import mmap
import os
import platform
import select
import shutil
import signal
import sys
import time
import traceback
from typing import Any

LIBRARIES = {"numpy": "NumPy", "scipy": "SciPy", "cupy": "CuPy", "torch": "PyTorch"}


class Problem(Exception):
    def __init__(self, code: str, **details: Any) -> None:
        self.reply = {"problem": code, **details}


def guard(scratch: str) -> None:
    """Ends the script, and all that it started, once the program has let go of stdin.

    It takes a process: a thread would die with a kill, and wait for ever for a script that hangs
    in C. On Windows a job object does this.
    """
    os.setsid()
    group = os.getpid()
    if os.fork() != 0:
        return
    try:
        os.setpgid(0, 0)
        os.closerange(1, 3)
        hang_up = select.poll()
        hang_up.register(0, 0)
        hang_up.poll()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)
        shutil.rmtree(scratch, ignore_errors=True)
    finally:
        os._exit(0)


def map_array(array: dict[str, Any], margin: int, writable: bool = False) -> Any:
    """What ks_array_to_json() describes."""
    import numpy as np

    size = int(np.prod(array["shape"], dtype=np.int64)) * np.dtype(array["dtype"]).itemsize
    access = mmap.ACCESS_WRITE if writable else mmap.ACCESS_READ
    if sys.platform == "win32":
        memory, offset = mmap.mmap(-1, size + 2 * margin, array["memory"], access), margin
    else:
        with open(array["memory"], "r+b" if writable else "rb") as file:
            memory, offset = mmap.mmap(file.fileno(), 0, access=access), 0
    return np.ndarray(array["shape"], array["dtype"], memory, offset)


def decode(value: dict[str, Any], margin: int) -> Any:
    import numpy as np

    if "number" in value:
        number = float("nan" if value["number"] is None else value["number"])
        return int(number) if number.is_integer() else number
    if "members" in value:
        return {name: decode(member, margin) for name, member in value["members"].items()}
    if "bytes" in value:
        lanes = np.frombuffer(base64.b64decode(value["bytes"]), value["dtype"], value["lanes"])
        return lanes.item() if lanes.size == 1 else lanes
    if "memory" in value:
        return map_array(value, margin)
    return np.zeros(value["shape"], value["dtype"])


def fetch(value: Any) -> Any:
    """Waits for a result that is on a GPU, or not computed yet, and brings it into memory."""
    import numpy as np

    if value is None:
        return None
    if isinstance(value, dict):
        return {str(name): fetch(item) for name, item in value.items()}
    if isinstance(value, tuple):
        raise Problem("several")
    if hasattr(value, "detach") and hasattr(value, "cpu"):  # PyTorch
        value = value.detach().cpu().numpy()
    elif type(value).__module__.split(".")[0] in ("cupy", "pyopencl", "pycuda"):
        value = value.get()
    elif hasattr(value, "copy_to_host"):  # Numba
        value = value.copy_to_host()
    return np.asarray(value)


def as_numbers(name: str, value: Any, shape: list[int]) -> Any:
    """In a type that the program has, without changing any value."""
    import numpy as np

    if value is None:
        raise Problem("none")
    if isinstance(value, dict) or value.dtype.kind not in "biufc":
        raise Problem("type", name=name)
    found = str(value.shape)
    is_complex = value.dtype.kind == "c"
    if is_complex:
        found += f" ({value.dtype.name})"
        value = np.stack([value.real, value.imag], -1)

    # A flat array has no shape to disagree with.
    sides = [[side for side in each if side != 1] for each in (value.shape, shape)]
    is_flat = min(map(len, sides)) == 1 and value.size == np.prod(shape, dtype=np.int64)
    if sides[0] != sides[1] and not is_flat:
        is_real = is_complex and sides[0][:-1] == sides[1]
        raise Problem(
            "complex" if is_real else "shape", name=name, found=found, wanted=str(tuple(shape))
        )
    if value.dtype.kind == "b":
        return value.astype(np.uint8)
    return value.astype(np.float64) if value.dtype.itemsize > 8 else value


class Script:
    """Each public method is a request."""

    path = ""

    def load(self, path: str, values: dict[str, Any], margin: int) -> dict[str, Any]:
        try:
            import numpy  # noqa: F401
        except ImportError as error:
            raise Problem("numpy") from error

        self.path = os.fsdecode(base64.b64decode(path))
        self.margin = margin
        try:
            function = getattr(self._import(), "run", None)
        except SystemExit as error:  # as from argparse
            raise Problem("exit", line=describe(error, self.path)["line"]) from error
        if not callable(function):
            raise Problem("run")
        self.function = function
        self.by_place: list[Any] = []
        self.by_name: dict[str, Any] = {}
        for name, parameter in inspect.signature(function).parameters.items():
            # As in `lambda_`, for a name that Python keeps to itself.
            if name.endswith("_") and name not in values and name[:-1] in values:
                values[name] = values[name[:-1]]
            if parameter.kind == parameter.VAR_KEYWORD:
                self.by_name = {key: decode(value, margin) for key, value in values.items()}
            elif name in values and parameter.kind == parameter.POSITIONAL_ONLY:
                self.by_place.append(decode(values.pop(name), margin))
            elif name in values and parameter.kind != parameter.VAR_POSITIONAL:
                self.by_name[name] = decode(values[name], margin)
            elif parameter.default is parameter.empty:
                raise Problem("parameter", name=name)
        return {}

    def check(self, outputs: dict[str, list[int]]) -> dict[str, Any]:
        """The first call, which also warms up. It replies with the type of each output."""
        returned = self._call()[1]
        if returned is None:
            raise Problem("none")
        if not isinstance(returned, dict):
            if len(outputs) > 1:
                raise Problem("several")
            returned = dict.fromkeys(outputs, returned)
        if not returned:
            raise Problem("none")
        for name in returned:
            if name not in outputs:
                raise Problem("output", name=name)
        self.outputs = {key: as_numbers(key, item, outputs[key]) for key, item in returned.items()}

        software = [f"Python {platform.python_version()}"] + [
            f"{title} {sys.modules[name].__version__}"
            for name, title in LIBRARIES.items()
            if hasattr(sys.modules.get(name), "__version__")
        ]
        dtypes = {name: value.dtype.name for name, value in self.outputs.items()}
        return {"dtypes": dtypes, "software": ", ".join(software)}

    def copy(self, name: str, to: dict[str, Any]) -> dict[str, Any]:
        map_array(to, self.margin, True)[...] = self.outputs.pop(name).reshape(to["shape"])
        return {}

    def sample(self) -> dict[str, Any]:
        return {"seconds": self._call()[0]}

    def _import(self) -> Any:
        # Under its own name, by which multiprocessing and Numba look for it.
        folder, file = os.path.split(self.path)
        name = os.path.splitext(file)[0]
        name = "_script" if name in sys.modules else name
        loader = importlib.machinery.SourceFileLoader(name, self.path)
        spec = importlib.util.spec_from_file_location(name, self.path, loader=loader)
        assert spec is not None
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        sys.path.insert(0, folder)
        sys.argv = [self.path]
        os.chdir(folder)
        loader.exec_module(module)
        return module

    def _call(self) -> tuple[float, Any]:
        """Each call gets its own copies, made before the clock starts."""

        def fresh(value: Any) -> Any:
            if isinstance(value, dict):
                return {name: fresh(item) for name, item in value.items()}
            return value.copy() if hasattr(value, "copy") else value

        by_place = [fresh(value) for value in self.by_place]
        by_name = {name: fresh(value) for name, value in self.by_name.items()}
        start = time.perf_counter()
        returned = fetch(self.function(*by_place, **by_name))
        return time.perf_counter() - start, returned


def describe(error: BaseException, path: str) -> dict[str, Any]:
    """With the last line of the script that it went through, or 0."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == path]
    text = str(error)
    if isinstance(error, SyntaxError) and error.filename == path:
        lines, text = [error.lineno], error.msg
    text = type(error).__name__ + (f": {text}" if text else "")
    return {"problem": "exception", "line": lines[-1] if lines else 0, "text": text}


def serve(scratch: str) -> None:
    os.mkdir(scratch, 0o700)
    if sys.platform != "win32":
        import resource

        guard(scratch)
        # A core file would hold the user's scans.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.environ["TMPDIR"] = scratch
    sys.dont_write_bytecode = True

    # The script can neither read the requests nor print into the replies.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sys.platform != "win32":
        # Or a child that outlived a crash would hide it.
        os.register_at_fork(after_in_child=replies.close)

    def answer(reply: dict[str, Any]) -> None:
        line = json.dumps({"reply": reply}, ensure_ascii=False).replace("\\u0000", " ")
        replies.write(line.encode(errors="replace") + b"\n")

    script = Script()
    answer({})
    for line in requests:
        request = json.loads(line)
        try:
            answer(getattr(script, request["op"])(**request.get("args", {})))
        except Problem as problem:
            answer(problem.reply)
        except BaseException as error:  # sys.exit() too
            answer(describe(error, script.path))


serve(sys.argv[1])
