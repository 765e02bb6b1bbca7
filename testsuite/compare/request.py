# SPDX-License-Identifier: GPL-2.0-or-later
"""A request: sbatch's options, and what they ask for."""
from __future__ import annotations

import re
import shlex
from dataclasses import dataclass
from functools import cached_property
from typing import Iterable

SHORT = {"-N": "nodes", "-n": "ntasks", "-c": "cpus-per-task", "-C": "constraint",
         "-w": "nodelist", "-x": "exclude", "-m": "distribution", "-O": "overcommit"}
GPU_OPTIONS = ("gres", "gpus-per-node", "gpus", "gpus-per-task", "gpus-per-socket")


@dataclass(frozen=True)
class Request:
    """Options by their long names. One that takes no value has an empty one."""
    options: tuple[tuple[str, str], ...]

    @cached_property
    def values(self) -> dict[str, str]:
        return dict(self.options)

    def has(self, *names: str) -> bool:
        return any(name in self.values for name in names)

    def count(self, name: str) -> int:
        """The number that ends an option's value, or 0 if the option is not given."""
        return int(self.values.get(name, "0").rpartition(":")[2])

    def replacing(self, name: str, value: object) -> Request:
        return Request(tuple({**self.values, name: str(value)}.items()))

    def recounting(self, name: str, count: int) -> Request:
        """The same with another count in an option, keeping its Type."""
        return self.replacing(name, re.sub(r"\d+$", str(count), self.values[name]))

    def without(self, *names: str) -> Request:
        return Request(tuple(option for option in self.options if option[0] not in names))

    def named_nodes(self, name: str) -> set[int]:
        return {int(node) for node in re.findall(r"\d+", self.values.get(name, ""))}

    @property
    def type(self) -> str:
        for name in GPU_OPTIONS:
            parts = self.values.get(name, "").removeprefix("gpu:").split(":")
            if len(parts) > 1:
                return parts[0]
        return ""

    @property
    def node_range(self) -> range | None:
        if not self.has("nodes"):
            return None
        least, _, most = self.values["nodes"].partition("-")
        # sbatch lowers the count of nodes to that of the tasks, with a warning.
        return range(min(int(least), self.count("ntasks") or int(least)), int(most or least) + 1)

    @property
    def whole_nodes(self) -> bool:
        return self.values.get("exclusive") == ""

    @property
    def gpus_per_node(self) -> int:
        return self.count("gres") or self.count("gpus-per-node")

    @property
    def tasks(self) -> int:
        """The tasks in all, or 0 if that depends on the placement."""
        nodes = self.node_range
        per_task = self.count("gpus-per-task")
        return (self.count("ntasks") or (per_task and self.count("gpus") // per_task)
                or self.count("gpus") * self.count("ntasks-per-gpu")
                or (nodes[0] * self.count("ntasks-per-node") if nodes and len(nodes) == 1 else 0))

    @property
    def gpu_total(self) -> int:
        """The GPUs in all, or 0 if that depends on the placement."""
        if self.has("gpus"):
            return self.count("gpus")
        if self.has("ntasks-per-gpu") and not self.gpus_per_node:
            return -(-self.tasks // self.count("ntasks-per-gpu"))
        return self.tasks * self.count("gpus-per-task")

    def arguments(self) -> list[str]:
        return [f"--{name}={value}" if value else f"--{name}" for name, value in self.options]

    def __str__(self) -> str:
        return shlex.join(self.arguments())

    @staticmethod
    def parse(arguments: Iterable[str]) -> Request:
        options = {}
        rest = iter(arguments)
        for word in rest:
            if word.startswith("--"):
                name, _, value = word[2:].partition("=")
            elif word[:2] in SHORT:
                name = SHORT[word[:2]]
                value = "" if name == "overcommit" else word[2:] or next(rest, "")
            else:
                raise ValueError(f"write {word} as part of an option of the form --name=value")
            if name.startswith("mem") and not value.isdigit():
                raise ValueError(f"give --{name} in megabytes, with no unit")
            options[name] = value
        return Request(tuple(options.items()))
