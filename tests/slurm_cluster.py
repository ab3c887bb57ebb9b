"""A real Slurm with one node, in a network namespace of its own, behind an ssh_server.Server."""

import getpass
import os
import socket
import subprocess
import tempfile
from pathlib import Path

from ssh_server import wait_until

CONFIGURATION = """ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/none
CredType=cred/none
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation={folder}/state
SlurmdSpoolDir={spool}
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
SlurmctldLogFile={folder}/controller.log
SlurmdLogFile={folder}/node.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=node1 NodeHostname={host} NodeAddr=127.0.0.1 CPUs=2 Gres=gpu:1
PartitionName=gpu Nodes=node1 Default=YES State=UP
"""


class Cluster:
    def __init__(self, server):
        folder = server.folder / "slurm"
        (folder / "state").mkdir(parents=True)
        self.spool = tempfile.TemporaryDirectory()  # sockets go there, whose paths must be short
        host = socket.gethostname().partition(".")[0]
        text = CONFIGURATION.format(
            host=host, user=getpass.getuser(), folder=folder, spool=self.spool.name
        )
        (folder / "slurm.conf").write_text(text)
        (folder / "gres.conf").write_text("Name=gpu File=/dev/null\n")
        self.environment = os.environ | {"SLURM_CONF": str(folder / "slurm.conf")}
        server.set_up(SLURM_CONF=folder / "slurm.conf")

        # With only 127.0.0.1, the C library resolves no address.
        start = "ip link set lo up && ip address add 127.0.0.2/8 dev lo && exec slurmctld -D"
        self.daemons = [self._start("unshare", "--net", "sh", "-c", start)]
        controller = self.daemons[0].pid
        wait_until(lambda: Path(f"/proc/{controller}/comm").read_text() == "slurmctld\n")
        self.prefix = server.prefix = ["nsenter", f"--target={controller}", "--net"]
        self.daemons.append(self._start(*self.prefix, "slurmd", "-D", "-N", "node1"))
        wait_until(lambda: self("sinfo", "--noheader", "--format=%t") == "idle")

    def _start(self, *words):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(words, env=self.environment, **quiet)

    def __call__(self, *words):
        done = subprocess.run(
            [*self.prefix, *words], env=self.environment, capture_output=True, text=True
        )
        return done.stdout.strip()

    def list_jobs(self):
        return self("squeue", "--noheader", "--format=%j %T").splitlines()

    def occupy(self):
        """Takes the GPU, and returns the job's number."""
        words = "--parsable", "--job-name=other", "--gres=gpu:1", "--output=/dev/null"
        number = self("sbatch", *words, "--wrap=sleep 600")
        wait_until(lambda: "other RUNNING" in self.list_jobs())
        return number

    def close(self):
        self("scancel", "--partition=gpu")
        wait_until(lambda: not self.list_jobs())
        for daemon in reversed(self.daemons):
            daemon.terminate()
            daemon.wait()
        self.spool.cleanup()
