# SPDX-License-Identifier: GPL-2.0-or-later
"""Holds an allocation against what the request and the site's settings call for."""
import re
from typing import Iterator

from . import quirks
from .outcome import Held, Outcome
from .request import Request
from .setups import RESERVED_NODES, Setup

# What is measured, how much of it the job has, and how much it must have.
Measure = tuple[str, int, int]


def tasks_due(request: Request, outcome: Outcome) -> int:
    return request.tasks or len(outcome.held) * max(1, request.count("ntasks-per-node"))


def gpus_due(setup: Setup, request: Request, outcome: Outcome) -> int:
    sockets = sum(request.count("sockets-per-node") if quirks.counts_sockets(setup.nodes[held.node])
                  else 1 for held in outcome.held)
    return max(request.gpu_total, request.gpus_per_node * len(outcome.held),
               request.count("gpus-per-socket") * sockets,
               request.count("gpus-per-task") * tasks_due(request, outcome))


def usable_cpus(setup: Setup, request: Request, held: Held) -> int:
    one_thread = request.count("threads-per-core") == 1 or \
        request.values.get("hint") == "nomultithread"
    threads = setup.nodes[held.node].threads
    return len({cpu // threads for cpu in held.cpus}) if one_thread else len(held.cpus)


def gpu_measures(setup: Setup, request: Request, outcome: Outcome) -> Iterator[Measure]:
    total = 0
    for held in outcome.held:
        shape = setup.nodes[held.node]
        gpus = [gpu for domain in shape.domains if request.type in ("", domain.type)
                for gpu in held.gpus.intersection(domain.gpus)]
        total += len(gpus)
        yield "GPUs on a node", len(gpus), request.gpus_per_node
        if setup.reserved_gpus and request.has("reservation") and not request.whole_nodes:
            yield "room in its reservation", setup.reserved_gpus, len(held.gpus)
        if request.has("gpus-per-socket") and quirks.counts_sockets(shape):
            sockets = [shape.gpu_socket(gpu) for gpu in gpus]
            yield "sockets with their GPUs", sum(
                sockets.count(socket) >= request.count("gpus-per-socket")
                for socket in set(sockets)), request.count("sockets-per-node")
    yield "GPUs", total, gpus_due(setup, request, outcome)


def cpu_measures(setup: Setup, request: Request, outcome: Outcome) -> Iterator[Measure]:
    per_task = max(1, request.count("cpus-per-task"))
    per_gpu = request.count("cpus-per-gpu")
    if not request.has("cpus-per-gpu", "cpus-per-task"):
        per_gpu = setup.limit("DefCpuPerGPU")
    yield "CPUs for its GPUs", sum(len(held.cpus) for held in outcome.held), \
        per_gpu * gpus_due(setup, request, outcome)
    for held in outcome.held:
        shape = setup.nodes[held.node]
        if quirks.keeps_mincpus(setup, request):
            yield "CPUs for --mincpus", len(held.cpus), request.count("mincpus")
        if setup.limit("MaxMemPerCPU") and quirks.keeps_memory_limit(setup, request):
            yield "CPUs for MaxMemPerCPU", len(held.cpus), held.memory // setup.limit(
                "MaxMemPerCPU")
        if setup.limit("MaxCPUsPerNode") and quirks.keeps_cpu_limit(setup):
            yield "room under MaxCPUsPerNode", setup.limit("MaxCPUsPerNode"), len(held.cpus)
        if request.values.get("gres-flags") == "enforce-binding" and shape.affinity:
            sockets = {shape.gpu_socket(gpu) for gpu in held.gpus}
            yield "CPUs beside its GPUs", int(
                all(shape.cpu_socket(cpu) in sockets for cpu in held.cpus)), 1
    if not request.has("overcommit"):
        yield "CPUs for its tasks", sum(usable_cpus(setup, request, held) // per_task
                                        for held in outcome.held), tasks_due(request, outcome)


def memory_measures(setup: Setup, request: Request, outcome: Outcome) -> Iterator[Measure]:
    if "Memory" not in setup.select:
        return
    total = sum(held.memory for held in outcome.held)
    for held in outcome.held:
        yield "room in a node's memory", setup.nodes[held.node].memory, held.memory
    per_gpu = request.count("mem-per-gpu")
    if not request.has("mem", "mem-per-cpu", "mem-per-gpu"):
        per_gpu = setup.limit("DefMemPerGPU")
    yield "memory for its GPUs", total, per_gpu * gpus_due(setup, request, outcome)
    cpus = max(request.count("cpus-per-gpu") * gpus_due(setup, request, outcome)
               * quirks.keeps_memory_for_gpu_cpus(setup, request),
               len(outcome.held) if request.has("overcommit") else
               tasks_due(request, outcome) * max(1, request.count("cpus-per-task")))
    yield "memory for its CPUs", total, request.count("mem-per-cpu") * cpus
    for held in outcome.held if request.has("mem") else ():
        yield "memory on a node", held.memory, request.count("mem") or setup.nodes[held.node].memory


def task_measures(request: Request, outcome: Outcome) -> Iterator[Measure]:
    if outcome.tasks:
        yield "tasks", outcome.tasks, request.tasks
    if request.has("ntasks-per-node"):
        yield "nodes for its tasks", len(outcome.held) * request.count("ntasks-per-node"), \
            request.count("ntasks")
    if request.has("gpus-per-task"):
        yield "GPUs for whole tasks", sum(len(held.gpus) // request.count("gpus-per-task")
                                          for held in outcome.held), request.tasks


def feature_measures(setup: Setup, request: Request, nodes: set[int]) -> Iterator[Measure]:
    def having(feature: str) -> int:
        return sum(feature in setup.features(node) for node in nodes)

    constraint = request.values["constraint"]
    names = re.findall("[a-z]+", constraint)
    if "*" in constraint:
        for name, count in re.findall(r"(\w+)\*(\d+)", constraint):
            yield "nodes with a feature", having(name), int(count)
    elif "|" not in constraint:
        yield "nodes with a feature", min(map(having, names)), len(nodes)
    elif "[" in constraint and quirks.keeps_one_feature(request):
        yield "nodes with a feature", max(map(having, names)), len(nodes)


def node_measures(setup: Setup, request: Request, outcome: Outcome) -> Iterator[Measure]:
    nodes = {held.node for held in outcome.held}
    yield "nodes for MinNodes", len(nodes), setup.limit("MinNodes")
    yield "room under MaxNodes", setup.limit("MaxNodes") or len(nodes), len(nodes)
    if request.node_range:
        yield "nodes", len(nodes), request.node_range[0]
        yield "room under -N", request.node_range[-1], len(nodes)
    named = request.named_nodes("nodelist") if quirks.keeps_nodelist(request) else set()
    # With fewer nodes or tasks than -w has names, Slurm may choose among them.
    yield "nodes of -w", len(named & nodes), min(
        len(named), request.count("ntasks") or len(named), *request.node_range or ())
    yield "nodes outside -x", len(nodes - request.named_nodes("exclude")), len(nodes)
    if request.has("contiguous") and quirks.keeps_contiguous(setup):
        yield "contiguous nodes", int(max(nodes) - min(nodes) < len(nodes)), 1
    if request.has("reservation"):
        yield "reserved nodes", len(nodes.intersection(RESERVED_NODES)), len(nodes)
    if 0 < request.count("segment") < len(nodes):
        yield "whole segments", int(len(nodes) % request.count("segment") == 0), 1
    if request.has("constraint"):
        yield from feature_measures(setup, request, nodes)


def shortfalls(setup: Setup, request: Request, outcome: Outcome) -> dict[str, float]:
    """What a running job is short of, each with the fraction that it has."""
    short: dict[str, float] = {}
    for name, has, due in (*gpu_measures(setup, request, outcome),
                           *cpu_measures(setup, request, outcome),
                           *memory_measures(setup, request, outcome),
                           *task_measures(request, outcome),
                           *node_measures(setup, request, outcome)) if outcome.runs else ():
        if has < due:
            short[name] = min(has / due, short.get(name, 1.0))
    return short


def is_unsound(setup: Setup, request: Request, outcome: Outcome) -> bool:
    """Whether a job runs with too few GPUs or tasks for its nodes, or overfills them."""
    by_socket = request.count("gpus-per-socket") * request.count("sockets-per-node")
    if request.gpu_total and 0 < outcome.tasks < len(outcome.held):
        return True
    return any(len(held.gpus) < by_socket for held in outcome.held) or not {
        "GPUs", "room in its reservation", "room in a node's memory"}.isdisjoint(
            shortfalls(setup, request, outcome))
