"""A real sshd behind a loopback port, with a link that can be delayed, narrowed and cut."""

import contextlib
import getpass
import os
import queue
import shlex
import shutil
import socket
import subprocess
import threading
import time
from pathlib import Path

from programs import BUILD

MARK = "KS_TEST_SERVER"


def make_key(path, passphrase=""):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", path], check=True)
    return Path(f"{path}.pub").read_text()


def write_script(path, text):
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


class Server:
    """Its name is "lab". Add `client` to the environment of whatever is to reach it."""

    def __init__(self, folder, environment, passphrase="", is_known=True):
        self.folder, self.home = folder, folder / "home"
        self.delay, self.bytes_a_second, self.is_cut = 0.0, 0.0, False
        self.prefix, self.sent, self.received, self.sessions = [], 0, 0, []
        (self.home / "tmp").mkdir(parents=True)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.variables = {
            name: value
            for name, value in environment.items()
            if not name.startswith(("XDG_", "PYTEST_")) and name.isidentifier()
        }
        self.variables |= {"HOME": self.home, "TMPDIR": self.home / "tmp", MARK: folder}
        self.set_up(PATH=f"{BUILD}/src:{environment['PATH']}")

        (folder / "authorized").write_text(make_key(folder / "key", passphrase))
        host_key = make_key(folder / "host-key")
        (folder / "known").write_text(f"lab {host_key}" if is_known else "")
        (folder / "sshd.conf").write_text(
            f"HostKey {folder}/host-key\nAuthorizedKeysFile {folder}/authorized\nStrictModes no\n"
            f"PasswordAuthentication no\nPermitUserRC no\nForceCommand {folder}/login\n"
        )
        (folder / "ssh.conf").write_text(
            f"Host lab\n HostName 127.0.0.1\n Port {self.listener.getsockname()[1]}\n"
            f" User {getpass.getuser()}\n HostKeyAlias lab\n IdentitiesOnly yes\n"
            f" IdentityFile {folder}/key\n UserKnownHostsFile {folder}/known\n"
            "Host *\n ProxyCommand none\n"
        )
        # ssh finds its configuration through the user database, and not through HOME.
        write_script(folder / "bin/ssh", f'exec {shutil.which("ssh")} -F {folder}/ssh.conf "$@"')
        self.client = {"PATH": f"{folder}/bin:{environment['PATH']}"}
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        threading.Thread(target=self._accept, daemon=True).start()

    def set_up(self, command='exec sh -c "$SSH_ORIGINAL_COMMAND"', **variables):
        """What a login there finds. Like many, it prints a banner."""
        self.variables |= variables
        exports = "".join(f"export {k}={shlex.quote(str(v))}\n" for k, v in self.variables.items())
        write_script(self.folder / "login", f"{exports}cd\necho Welcome\n{command}")

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                far, own = socket.socketpair()
                with own:
                    command = [*self.prefix, "/usr/sbin/sshd", "-ie", "-f", "sshd.conf"]
                    self.sessions.append(
                        subprocess.Popen(
                            command,
                            cwd=self.folder,
                            stdin=own,
                            stdout=own,
                            stderr=subprocess.DEVNULL,
                        )
                    )
                self._pass_on(near, far, "sent")
                self._pass_on(far, near, "received")

    def _pass_on(self, source, target, counter):
        chunks = queue.Queue(64)

        def read():
            with contextlib.suppress(OSError):
                while chunk := source.recv(1 << 18):
                    chunks.put((time.monotonic() + self.delay, chunk))
            chunks.put((0, b""))

        def write():
            free = 0.0
            with contextlib.suppress(OSError):
                while (item := chunks.get())[1]:
                    due, chunk = item
                    if self.bytes_a_second:
                        due = free = max(due, free) + len(chunk) / self.bytes_a_second
                    time.sleep(max(due - time.monotonic(), 0))
                    setattr(self, counter, getattr(self, counter) + len(chunk))
                    if not self.is_cut:
                        target.sendall(chunk)
                if not self.is_cut:
                    target.shutdown(socket.SHUT_WR)

        for job in (read, write):
            threading.Thread(target=job, daemon=True).start()

    def list_processes(self):
        """The names of those that came of a login."""
        names = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if f"{MARK}={self.folder}\0".encode() in (process / "environ").read_bytes():
                    names.append((process / "comm").read_text().strip())
        return names

    def list_files(self):
        return [path for path in self.home.rglob("*") if path.is_file()]

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        for session in self.sessions:
            session.terminate()
            session.wait()


def wait_until(condition, timeout=30):
    start = time.monotonic()
    while not (value := condition()):
        assert time.monotonic() - start < timeout, "Gave up waiting"
        time.sleep(0.05)
    return value
