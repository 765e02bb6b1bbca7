# SPDX-License-Identifier: GPL-2.0-or-later
"""A set-up: the nodes, chunks and settings that both clusters share."""
from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from .request import Request

PARTITION_KEYS = ("MinNodes", "MaxNodes", "MaxCPUsPerNode")
CLUSTER_KEYS = ("DefCpuPerGPU", "DefMemPerGPU", "DefMemPerCPU", "MaxMemPerCPU",
                "EnforcePartLimits")
OWN_KEYS = ("select", "topology", "reserve", "busy", "load", "preempt")
# What other jobs hold of every node. "scattered" is every second of the smallest chunks.
LOADS = ("idle", "gpus", "scattered", "cpus", "memory")
MOST_NODES = 9
RESERVED_NODES = (1, 2)


def numbers(text: str) -> list[int]:
    """Expands a list such as 0-2,5."""
    result: list[int] = []
    for part in filter(None, text.split(",")):
        first, _, last = part.partition("-")
        result += range(int(first), int(last or first) + 1)
    return result


@dataclass(frozen=True)
class Domain:
    """A node's GPUs of one Type, by index and in the order of their positions."""
    type: str
    positions: tuple[int | None, ...]  # None is an empty one
    levels: tuple[int, ...]  # the listed sizes and the count of positions; none without chunks
    rounds: bool
    prefers: bool

    @cached_property
    def gpus(self) -> tuple[int, ...]:
        return tuple(gpu for gpu in self.positions if gpu is not None)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The counts that whole chunks have."""
        whole = {size for size in self.levels if any(len(one) == size for one in self.parts(size))}
        return tuple(sorted({*whole, len(self.gpus)})) if self.levels else ()

    def parts(self, size: int) -> list[frozenset[int]]:
        """What a job may have of each chunk of a size."""
        unit = 1 if self.prefers else self.levels[0]
        units = [self.positions[at:at + unit] for at in range(0, len(self.positions), unit)]
        return [frozenset(gpu for one in units[at:at + size // unit] if None not in one
                          for gpu in one if gpu is not None)
                for at in range(0, len(units), size // unit)]

    def granted(self, count: int) -> int | None:
        """What a job that asks for this many gets, or None if the count is not legal."""
        if not 0 < count <= len(self.gpus):
            return None
        if not self.sizes or self.prefers or (count in self.sizes and not self.rounds):
            return count
        raised = count + -count % self.levels[0]
        if raised > len(self.parts(self.levels[-1])[0]):
            raised = len(self.gpus)
        return raised if self.rounds else None

    def chunks(self, count: int) -> list[frozenset[int]]:
        """The chunks of the smallest size that holds a count."""
        for size in self.levels:
            if found := [part for part in self.parts(size) if len(part) >= count]:
                return found
        return [frozenset(self.gpus)]

    def aligned(self, held: frozenset[int]) -> bool:
        if not self.sizes:
            return True
        return self.granted(len(held)) == len(held) and any(
            held <= chunk for chunk in self.chunks(len(held)))


@dataclass(frozen=True)
class Shape:
    """Nodes that are alike. Their Types share the GPUs equally, and have the same chunks."""
    nodes: int = 4
    sockets: int = 2
    cores: int = 8  # on each socket
    threads: int = 1
    memory: int = 16000
    gpus: int = 8
    types: str = ""
    affinity: int = 1  # whether gres.conf has Cores
    sizes: str = "1,2,4,8"
    order: str = ""
    round: str = ""
    mode: str = ""

    @property
    def prefers(self) -> bool:
        return self.mode == "prefer"

    @property
    def enforces(self) -> bool:
        return bool(self.sizes) and not self.prefers

    @property
    def cpus(self) -> int:
        return self.sockets * self.cores * self.threads

    @cached_property
    def domains(self) -> list[Domain]:
        types = self.types.split(",")
        count = self.gpus // len(types)
        order = self.order.split(",") if self.order else list(map(str, range(count)))
        levels = tuple(sorted({*numbers(self.sizes), len(order)})) if self.sizes else ()
        return [Domain(name, tuple(None if gpu == "-" else at * count + int(gpu) for gpu in order),
                       levels, self.round == "up" and not self.prefers, self.prefers)
                for at, name in enumerate(types)]

    def gpu_socket(self, gpu: int) -> int:
        return gpu * self.sockets // self.gpus

    def cpu_socket(self, cpu: int) -> int:
        return cpu // (self.cores * self.threads)


@dataclass(frozen=True)
class Setup:
    """Nodes count from 1. Those of the second shape follow those of the first."""
    shapes: tuple[Shape, ...] = (Shape(),)
    settings: tuple[tuple[str, str], ...] = ()
    select: str = "CR_Core_Memory"
    topology: str = ""  # tree or block, with half of the nodes in each leaf or block
    reserve: str = ""  # on RESERVED_NODES: nodes, cores (half of them), or a number of GPUs
    busy: str = ""  # the GPUs that other jobs hold on each node, as in 0,3//1/2-5
    load: str = ""  # for timing: one of LOADS
    preempt: str = ""  # for timing: the PreemptMode of the load's jobs

    @cached_property
    def nodes(self) -> dict[int, Shape]:
        return dict(enumerate((shape for shape in self.shapes for _ in range(shape.nodes)), 1))

    @property
    def reserved_gpus(self) -> int:
        return int(self.reserve) if self.reserve.isdigit() else 0

    def busy_gpus(self, node: int) -> list[int]:
        return numbers(self.busy.split("/")[node - 1]) if self.busy else []

    def keeps_out(self, request: Request) -> bool:
        """To a job outside a reservation the cluster is not idle, so it may have to wait."""
        return bool(self.busy or (self.reserve and not request.has("reservation")))

    def limit(self, key: str) -> int:
        """A numeric setting, or 0 if it is not set."""
        return int(dict(self.settings).get(key, 0))

    def features(self, node: int) -> list[str]:
        return ["x" if node <= (len(self.nodes) + 1) // 2 else "y"] + ["z"] * (node % 2)

    def __str__(self) -> str:
        """The words that parse() takes, leaving out defaults."""
        words = [f"{key}={getattr(self, key)}" for key in OWN_KEYS
                 if getattr(self, key) != getattr(Setup, key)]
        for prefix, shape in zip(("", "b."), self.shapes):
            words += [f"{prefix}{field.name}={getattr(shape, field.name)}"
                      for field in fields(shape)
                      if field.name == "nodes" or getattr(shape, field.name) != field.default]
        return " ".join(words + [f"{key}={value}" for key, value in self.settings])

    @staticmethod
    def parse(text: str) -> Setup:
        own: dict[str, Any] = {}
        shapes: dict[str, dict[str, Any]] = {"": {}}
        settings = []
        defaults = {field.name: field.default for field in fields(Shape)}
        for word in text.split():
            key, _, value = word.partition("=")
            prefix, _, name = key.rpartition(".")
            if key in OWN_KEYS:
                own[key] = value
            elif key in PARTITION_KEYS + CLUSTER_KEYS:
                settings.append((key, value))
            elif prefix in ("", "b") and name in defaults:
                numeric = isinstance(defaults[name], int)
                shapes.setdefault(prefix, {})[name] = int(value) if numeric else value
            else:
                raise ValueError(f"a set-up has no key {key}")
        setup = replace(Setup(tuple(Shape(**keys) for keys in shapes.values()), tuple(settings)),
                        **own)
        if not 0 < len(setup.nodes) <= MOST_NODES:
            raise ValueError(f"a set-up has 1 to {MOST_NODES} nodes")
        if setup.topology not in ("", "tree", "block"):
            raise ValueError("topology is tree or block")
        if setup.reserve not in ("", "nodes", "cores") and not setup.reserved_gpus:
            raise ValueError("reserve is nodes, cores or a number of GPUs")
        if setup.busy and (setup.topology or len(setup.busy.split("/")) != len(setup.nodes)):
            raise ValueError("busy lists GPUs for each node, and needs no topology")
        if setup.load not in ("", *LOADS):
            raise ValueError(f"load is one of {', '.join(LOADS)}")
        return setup
