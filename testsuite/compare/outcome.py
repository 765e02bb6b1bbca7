# SPDX-License-Identifier: GPL-2.0-or-later
"""What became of a request on one cluster, read from sbatch and scontrol."""
from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum

from .setups import MOST_NODES, numbers


class State(Enum):
    RUNS = "runs"
    REFUSED = "refused"
    STUCK = "stuck"
    CRASHED = "crashed the controller"


@dataclass(frozen=True)
class Held:
    """What a job holds on one node."""
    node: int
    cpus: frozenset[int]
    memory: int
    gpus: frozenset[int]


@dataclass(frozen=True)
class Outcome:
    state: State
    message: str = ""  # from sbatch
    reason: str = ""  # why it pends
    tasks: int = 0
    held: tuple[Held, ...] = ()

    @property
    def runs(self) -> bool:
        return self.state is State.RUNS

    @property
    def accepted(self) -> bool:
        return self.state in (State.RUNS, State.STUCK)

    @property
    def advised(self) -> bool:
        return bool(re.search("GPUs here come in chunks|The nearest count", self.message))

    @property
    def advised_counts(self) -> list[int]:
        found = re.search(r"nearest counts? that would run (?:is|are) (\d+)(?: and (\d+))?",
                          self.message)
        return [int(count) for count in found.groups() if count] if found else []

    def __str__(self) -> str:
        parts = [f"n{held.node} GPUs {','.join(map(str, sorted(held.gpus))) or 'none'}"
                 f" CPUs {len(held.cpus)} {held.memory}M" for held in self.held]
        parts += [f"{self.tasks} tasks" if self.runs else self.reason, self.message]
        return f"{self.state.value}: {'; '.join(filter(None, parts))}".removesuffix(": ")


def tidy(stderr: str) -> str:
    noise = r"sbatch: (error: )?(Batch job submission failed: )?"
    return " ".join(re.sub(noise, "", stderr).split())


def read_job(line: str, message: str) -> Outcome:
    """Reads a job's line of `scontrol -o -d show job`."""
    def field(name: str) -> str:
        return line.partition(f" {name}=")[2].partition(" ")[0]

    if field("JobState") not in ("CONFIGURING", "RUNNING"):
        held_back = ", held" if field("Priority") == "0" else ""
        return Outcome(State.STUCK, message, f"{field('JobState')} {field('Reason')}{held_back}")
    held = []
    for nodes, cpus, memory, gres in re.findall(
            r" Nodes=(\S+) CPU_IDs=(\S*) Mem=(\d+) GRES=(\S*)", line):
        gpus = numbers(",".join(re.findall(r"IDX:([-,\d]+)", gres)))
        held += [Held(node % (MOST_NODES + 1), frozenset(numbers(cpus)), int(memory),
                      frozenset(gpus)) for node in numbers(re.sub(r"[n\[\]]", "", nodes))]
    if not held:
        raise RuntimeError(f"cannot read the allocation in: {line}")
    tasks = field("NumTasks")
    return Outcome(State.RUNS, message, "", int(tasks) if tasks.isdigit() else 0, tuple(held))
