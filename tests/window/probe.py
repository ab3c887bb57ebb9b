"""The driver's end of the library in probe/, which is preloaded into the program."""

import json
import socket

from programs import BUILD


class Probe:
    """Give `program_end` and `environment()` to the program."""

    def __init__(self, timeout):
        self.socket, self.program_end = socket.socketpair()
        self.socket.settimeout(timeout)
        self.lines = self.socket.makefile("rb")

    def environment(self, preloaded=""):
        return {
            "LD_PRELOAD": f"{BUILD}/tests/libprobe.so {preloaded}",
            "KS_PROBE_WORKERS_PRELOAD": f"{BUILD}/tests/libwarm-cache.so",
            "KS_PROBE_SOCKET": str(self.program_end.fileno()),
        }

    def ask(self, question):
        """The answer comes once the program has caught up with its input. None if it ends."""
        try:
            self.socket.sendall(f"{question}\n".encode())
            return json.loads(self.lines.readline() or "null")
        except ConnectionError:
            return None
        except TimeoutError:
            raise TimeoutError("The program's main loop has stopped") from None

    def close(self):
        self.lines.close()
        self.socket.close()
