# SPDX-License-Identifier: GPL-2.0-or-later
"""One private cluster, started through scripts/cluster.sh, that runs rounds of requests."""
import ctypes
import os
import re
import shlex
import subprocess
import time
from pathlib import Path
from typing import Callable

from . import config, quirks
from .generate import Release
from .outcome import Outcome, State, read_job, tidy
from .request import Request
from .setups import Setup

CLUSTER_SH = Path(__file__).resolve().parents[2] / "scripts" / "cluster.sh"
NO_ANSWER = re.compile("Zero Bytes|Unable to contact|Connection re|Socket timed out|"
                       "missing socket|Communication|Transport endpoint|Broken pipe")
WAIT_SECONDS = 120


class ControllerLost(Exception):
    """The controller has died, or no longer answers."""


class Cluster:
    def __init__(self, setup: Setup, release: Release, plain: bool) -> None:
        self.setup, self.release, self.plain = setup, release, plain
        self.directory = Path()
        self.pid = 0
        self.environment = {key: value for key, value in os.environ.items()
                            if not key.startswith(("SBATCH_", "SLURM_", "SQUEUE_", "SCANCEL_"))}
        self.environment["CLUSTER_PLAIN"] = "1" * plain
        # The shell removes the cluster when its input ends, however this program does.
        self.shell = subprocess.Popen(["bash"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                      text=True, env=self.environment, start_new_session=True)

    def call(self, *words: str) -> str:
        """Runs a command in the shell that has sourced cluster.sh."""
        assert self.shell.stdin and self.shell.stdout
        self.shell.stdin.write(f"{shlex.join(words)} </dev/null; echo \"status $?\"\n")
        self.shell.stdin.flush()
        output = ""
        while (line := self.shell.stdout.readline()) and not line.startswith("status "):
            output += line
        if line != "status 0\n":
            raise RuntimeError(f"{words[0]} failed. {self.log_tail()}")
        return output.strip()

    def log_tail(self) -> str:
        log = self.directory / "log" / "slurmctld.out"
        lines = log.read_text(errors="replace").splitlines() if log.exists() else []
        return "\n".join([f"The {'plain' if self.plain else 'chunked'} controller's log ends:",
                          *lines[-8:]])

    def create(self) -> None:
        self.call("source", str(CLUSTER_SH))
        self.call("trap", "trap '' PIPE; cluster_destroy", "EXIT")
        self.call("cluster_create")
        self.environment["SLURM_CONF"] = self.call("printenv", "SLURM_CONF")
        self.directory = Path(self.environment["SLURM_CONF"]).parent
        first, *others = config.nodes(self.setup)
        self.call("cluster_sleeping_nodes", *first)
        self.call("cluster_set", *config.settings(self.setup, self.plain))
        # Commands spend most of their time on the list of nodes, which they do not need.
        self.environment["SLURM_CONF"] = str(self.directory / "client.conf")
        self.call("cp", str(self.directory / "slurm.conf"), self.environment["SLURM_CONF"])
        asleep = f"State=CLOUD {self.call('cluster_no_address')}"
        self.call("cluster_add", *(f"NodeName={name} {asleep} {keys}" for name, keys in others),
                  *config.partitions(self.setup))
        self.call("cluster_gres", *config.gres(self.setup, self.plain))
        if self.setup.topology:
            lines = config.topology(self.setup)
            (self.directory / "topology.conf").write_text("\n".join(lines) + "\n")
        (self.directory / "job").write_text("#!/bin/sh\n")
        if self.setup.reserved_gpus:
            self.call("cluster_start_accounting")
        self.start()

    def start(self) -> None:
        self.call("cluster_start_controller", "-c")
        self.pid = int((self.directory / "run" / "slurmctld.pid").read_text())
        # Slurm prefers nodes that are powering up, so no job may be the first to wake one.
        names = config.hostlist(self.setup.nodes, *config.EVERY_PARTITION)
        self.ask("scontrol", "update", f"NodeName={names}", "State=POWER_UP")

    def prepare(self) -> None:
        """Completes a start, which takes the controller a few seconds."""
        self.wait(lambda: all(state.endswith("#")
                              for state in self.ask("sinfo", "-ho", "%T").split()))
        for command in config.reservations(self.setup, self.release):
            self.ask("scontrol", *command.split())
        if self.setup.busy:
            self.fill()

    def fill(self) -> None:
        """Takes every GPU and gives some back, so that the same are busy on both clusters."""
        jobs = [self.ask("sbatch", "--parsable", *options, "job").strip()
                for options in config.fillers(self.setup)]
        self.wait(lambda: not self.ask("squeue", "-ht", "PD"))
        for job in jobs:
            held = read_job(self.ask("scontrol", "-o", "-d", "show", "job", job), "").held[0]
            if held.gpus.isdisjoint(self.setup.busy_gpus(held.node)):
                self.ask("scancel", job)
        self.wait(lambda: not self.ask("squeue", "-ht", "CG"))

    def restart(self) -> None:
        if self.alive():
            self.call("cluster_stop_daemon", "slurmctld", "KILL")
        # A clean start keeps reservations.
        for saved in (self.directory / "state").glob("resv_state*"):
            saved.unlink()
        self.start()
        self.prepare()

    def close(self, keep: bool) -> None:
        if keep:
            self.call("trap", "-", "EXIT")
        assert self.shell.stdin
        self.shell.stdin.close()
        self.shell.wait()

    def alive(self) -> bool:
        try:
            return ") Z " not in Path(f"/proc/{self.pid}/stat").read_text()
        except OSError:
            return False

    def command(self, *words: str) -> subprocess.CompletedProcess[str]:
        if not self.alive():
            raise ControllerLost
        done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              env=self.environment, cwd=self.directory, check=False)
        if done.returncode and NO_ANSWER.search(done.stderr):
            raise ControllerLost
        return done

    def ask(self, *words: str) -> str:
        done = self.command(*words)
        if done.returncode:
            raise RuntimeError(f"{shlex.join(words)}: {done.stderr}{self.log_tail()}")
        return done.stdout

    def allocate(self, *options: str) -> str:
        """Asks as salloc does, which is answered in one RPC. Returns the job's id, if any."""
        with subprocess.Popen(["salloc", "--no-shell", *options], stdin=subprocess.DEVNULL,
                              stderr=subprocess.PIPE, text=True, env=self.environment) as salloc:
            found = next(filter(None, (re.search(r"job allocation (\d+)", line)
                                       for line in salloc.stderr or ())), None)
            # It would wait for nodes that never wake.
            salloc.kill()
        if not self.alive():
            raise ControllerLost
        return found[1] if found else ""

    def cpu_seconds(self) -> float:
        clock = ctypes.c_int()
        if ctypes.CDLL(None).clock_getcpuclockid(self.pid, ctypes.byref(clock)):
            raise ControllerLost
        return time.clock_gettime(clock.value)

    def wait(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + WAIT_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                raise RuntimeError(f"timed out waiting for Slurm. {self.log_tail()}")
            time.sleep(0.2)

    def collect(self, messages: dict[str, str]) -> dict[str, Outcome]:
        """Reads and cancels jobs, given by id with what sbatch said.

        Once a job that was submitted after them has started, the scheduler has tried each of them
        in an idle partition. Any that still pends is stuck.
        """
        marker = self.ask("sbatch", "--parsable", "-p", config.MARKER_PARTITION, "--mem=1",
                          "-t1", "job").strip()
        self.wait(lambda: self.ask("squeue", "-hj", marker, "-o", "%t").strip() == "CF")
        outcomes = {}
        for line in self.ask("scontrol", "-o", "-d", "show", "job").splitlines():
            job = line.partition(" ")[0].removeprefix("JobId=")
            if job in messages:
                outcomes[job] = read_job(line, messages[job])
        self.command("scancel", marker, *messages)
        self.wait(lambda: not self.ask("squeue", "-hn", "job"))
        return outcomes

    def run(self, requests: list[Request]) -> dict[Request, Outcome]:
        """Runs up to config.PARTITIONS requests. After a crash it finds the one to blame."""
        outcomes: dict[Request, Outcome] = {}
        jobs: dict[str, Request] = {}
        messages: dict[str, str] = {}
        suspect = None
        try:
            ordered = sorted(requests, key=lambda one: not quirks.may_crash(one, self.release))
            for partition, suspect in enumerate(ordered):
                done = self.command("sbatch", "--parsable",
                                    *config.submit_arguments(suspect, partition), "job")
                if done.returncode:
                    outcomes[suspect] = Outcome(State.REFUSED, tidy(done.stderr))
                else:
                    jobs[done.stdout.strip()] = suspect
                    messages[done.stdout.strip()] = tidy(done.stderr)
            suspect = None
            if jobs:
                outcomes.update((jobs[job], seen) for job, seen in self.collect(messages).items())
            return outcomes
        except ControllerLost:
            self.restart()
        if len(requests) == 1 or (suspect and quirks.may_crash(suspect, self.release)):
            outcomes[suspect or requests[0]] = Outcome(State.CRASHED)
            suspect = None
            parts = [[one for one in requests if one not in outcomes]]
        else:
            left = [one for one in requests if one not in outcomes and one != suspect]
            parts = [[suspect], left] if suspect else [left[::2], left[1::2]]
        for part in filter(None, parts):
            outcomes.update(self.run(part))
        return outcomes
