# SPDX-License-Identifier: GPL-2.0-or-later
"""Turns a set-up into Slurm's configuration.

The scheduler starts batch jobs once a second. So that one pass can start many jobs that each find
an idle cluster, the set-up's nodes are repeated in many partitions. Partition p0 has n1, n2, ...
and reservation r0; p1 has n11, n12, ... and r1. A last partition is for the job that marks a pass.
"""
from typing import Iterable

from .generate import Release
from .request import Request
from .setups import CLUSTER_KEYS, MOST_NODES, PARTITION_KEYS, RESERVED_NODES, Setup, Shape

PARTITIONS = 64
MARKER_PARTITION = f"p{PARTITIONS}"
FILLER = "filler"
WHOLE = "whole"  # for timing, a partition of every node
EVERY_PARTITION = range(PARTITIONS + 1)


def hostlist(nodes: Iterable[int], *partitions: int) -> str:
    return "n[%s]" % ",".join(str(partition * (MOST_NODES + 1) + node)
                              for node in nodes for partition in partitions)


def submit_arguments(request: Request, partition: int) -> list[str]:
    for name in filter(request.has, ("nodelist", "exclude")):
        request = request.replacing(name, hostlist(sorted(request.named_nodes(name)), partition))
    if request.has("reservation"):
        request = request.replacing("reservation", f"r{partition}")
    return [f"--partition=p{partition}", "--time=10", *request.arguments()]


def settings(setup: Setup, plain: bool) -> list[str]:
    """Keys of slurm.conf. With no backfill and no priorities, jobs are tried in their order.

    Only the set-ups that are timed have a load, and backfill.
    """
    lines = [f"SelectTypeParameters={setup.select}", "PriorityType=priority/basic",
             "SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,"
             f"bf_interval={1 if setup.load else -1},default_queue_depth=1000",
             "MinJobAge=2", "MessageTimeout=30",
             f"PartitionName={MARKER_PARTITION} Nodes={hostlist(setup.nodes, PARTITIONS)}"]
    lines += [f"{key}={value}" for key, value in setup.settings if key in CLUSTER_KEYS]
    if setup.preempt:
        lines += ["PreemptType=preempt/partition_prio", f"PreemptMode={setup.preempt}"]
    if setup.topology:
        lines.append(f"TopologyPlugin=topology/{setup.topology}")
    return lines if plain else lines + ["JobSubmitPlugins=gpu_chunk"]


def node_settings(setup: Setup, node: int) -> str:
    shape = setup.nodes[node]
    gres = ",".join(":".join(filter(None, ("gpu", domain.type, str(len(domain.gpus)))))
                    for domain in shape.domains)
    return (f"Sockets={shape.sockets} CoresPerSocket={shape.cores} ThreadsPerCore={shape.threads}"
            f" RealMemory={shape.memory} Gres={gres} Features={','.join(setup.features(node))}")


def nodes(setup: Setup) -> list[tuple[str, str]]:
    """Names and settings, in the order that --contiguous goes by."""
    return [(hostlist([node], partition), node_settings(setup, node))
            for partition in EVERY_PARTITION for node in setup.nodes]


def partitions(setup: Setup) -> list[str]:
    limits = "".join(f" {key}={value}" for key, value in setup.settings if key in PARTITION_KEYS)
    lines = [f"PartitionName=p{partition} Nodes={hostlist(setup.nodes, partition)}{limits}"
             + " Default=YES" * (partition == 0) for partition in range(PARTITIONS)]
    if setup.load:
        lines.append(f"PartitionName={WHOLE} Nodes=ALL{limits}")
    # A victim outlives its preemption, so that the same can be timed again.
    if setup.busy or setup.load:
        lines.append(f"PartitionName={FILLER} Nodes=ALL PriorityTier=0 GraceTime=60000")
    return lines


def fillers(setup: Setup) -> list[list[str]]:
    """Options of jobs that each take one GPU of a node in every partition, until it has none."""
    return [[f"--partition={FILLER}", f"--job-name={FILLER}", "--gres=gpu:1", "--mem=500",
             "--cpus-per-task=1", f"--nodelist={hostlist([node], *range(PARTITIONS))}"]
            for node, shape in setup.nodes.items() if setup.busy_gpus(node)
            for _ in range(shape.gpus)]


def load(setup: Setup) -> Iterable[list[str]]:
    """Options of the jobs that make up the set-up's load, each on one node of some partitions."""
    for node, shape in setup.nodes.items():
        size = min(shape.domains[0].sizes, default=1)
        gpus = [[f"--gres=gpu:{size}", "--cpus-per-task=1", "--mem=100"]] * (shape.gpus // size)
        jobs = {"gpus": gpus, "scattered": gpus, "memory": [["--mem=0"]],
                "cpus": [[f"--cpus-per-task={shape.cpus}", "--mem=100"]]}.get(setup.load, [])
        for first in range(0, len(EVERY_PARTITION), 13):
            for at, options in enumerate(jobs):
                yield [f"--partition={FILLER}", f"--time={60 + (first * node + 37 * at) % 600}",
                       f"--nodelist={hostlist([node], *EVERY_PARTITION[first:first + 13])}",
                       *options]


def shape_gres(shape: Shape, plain: bool) -> Iterable[str]:
    chunks = {"ChunkSizes": shape.sizes, "ChunkOrder": shape.order, "ChunkRound": shape.round,
              "ChunkMode": shape.mode}
    for domain in shape.domains:
        groups: dict[str, list[int]] = {}
        for gpu in sorted(domain.gpus):
            first = shape.gpu_socket(gpu) * shape.cores
            cores = f"{first}-{first + shape.cores - 1}" if shape.affinity else ""
            groups.setdefault(cores, []).append(gpu)
        for cores, gpus in groups.items():
            keys = {"Type": domain.type, "File": f"@[{gpus[0]}-{gpus[-1]}]", "Cores": cores,
                    **({} if plain else chunks)}
            yield " ".join(f"{key}={value}" for key, value in keys.items() if value)


def gres(setup: Setup, plain: bool) -> list[str]:
    lines = []
    for shape in setup.shapes:
        names = hostlist((node for node in setup.nodes if setup.nodes[node] is shape),
                         *EVERY_PARTITION)
        lines += [f"NodeName={names} Name=gpu {keys}" for keys in shape_gres(shape, plain)]
    return lines


def topology(setup: Setup) -> list[str]:
    half = (len(setup.nodes) + 1) // 2
    halves = list(filter(None, (list(setup.nodes)[:half], list(setup.nodes)[half:])))
    key = "BlockName" if setup.topology == "block" else "SwitchName"
    lines = [f"{key}=leaf{partition}x{at} Nodes={hostlist(members, partition)}"
             for partition in EVERY_PARTITION for at, members in enumerate(halves)]
    if setup.topology == "block":
        return lines + [f"BlockSizes={half},{2 * half}"]
    lines += [f"SwitchName=top{partition} Switches=leaf{partition}x[0-{len(halves) - 1}]"
              for partition in EVERY_PARTITION]
    return lines + [f"SwitchName=root Switches=top[0-{PARTITIONS}]"] * bool(setup.load)


def reservations(setup: Setup, release: Release) -> list[str]:
    """Commands for scontrol."""
    if not setup.reserve:
        return []
    shapes = [setup.nodes[node] for node in RESERVED_NODES]
    if setup.reserve == "nodes":
        part = ""
    elif release < (23, 11):
        part = "CoreCnt=" + ",".join(str(shape.sockets * shape.cores // 2) for shape in shapes)
    else:
        part = f"TRESPerNode=cpu={min(shape.sockets * shape.cores for shape in shapes) // 2}"
        part += f",gres/gpu={setup.reserved_gpus}" * bool(setup.reserved_gpus)
    return [f"create reservation ReservationName=r{partition} StartTime=now Duration=1440"
            f" Users=root PartitionName=p{partition}"
            f" Nodes={hostlist(RESERVED_NODES, partition)} {part}"
            for partition in range(PARTITIONS)]
