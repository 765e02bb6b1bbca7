# SPDX-License-Identifier: GPL-2.0-or-later
"""Draws random set-ups and requests, of the kinds that sites and users write."""
from dataclasses import replace
from random import Random
from typing import Sequence

from .request import Request
from .setups import RESERVED_NODES, Setup, Shape, numbers

Release = tuple[int, ...]
Options = dict[str, object]

SIZES = {4: ["1,2,4", "1,2,4", "2,4", "1,2", "2", "1,4"],
         6: ["1,2,6", "1,3", "1,3,6", "2"],
         8: ["1,2,4,8"] * 6 + ["2,4,8", "1,2,4", "1,4", "2", "4,8"]}


def draw_shape(rng: Random, nodes: int, types: str) -> Shape:
    gpus = 8 if "," in types else rng.choice([8] * 6 + [4, 4, 6])
    count = gpus // len(types.split(","))
    sockets, cores = rng.choice([(2, 8)] * 6 + [(1, 16), (2, 12), (4, 4), (2, 4)])
    # In the second of these orders, every pair spans the sockets.
    orders: list[list[int]] = [[], [gpu // 2 + gpu % 2 * count // 2 for gpu in range(count)],
                               rng.sample(range(count), count)]
    order = rng.choice(orders)
    return Shape(nodes=nodes, sockets=2 if gpus % sockets else sockets, cores=cores,
                 threads=rng.choice([1, 1, 2]), memory=rng.choice([16000] * 3 + [64000]),
                 gpus=gpus, types=types, affinity=int(rng.random() < 0.7),
                 sizes=rng.choice(SIZES[count]), order=",".join(map(str, order)),
                 round="up" if rng.random() < 0.15 else "")


def draw_shapes(rng: Random, nodes: int) -> tuple[Shape, ...]:
    types = rng.choice([""] * 5 + ["a100"] * 4 + ["a100,l4"])
    if rng.random() < 0.75:
        return (draw_shape(rng, nodes, types),)
    second = draw_shape(rng, nodes // 2, types and rng.choice(["a100", "l4"]))
    if rng.random() < 0.25:
        second = replace(second, sizes="", order="", round="")
    return draw_shape(rng, nodes - second.nodes, types), second


def draw_settings(rng: Random, nodes: int, memory: bool) -> tuple[tuple[str, str], ...]:
    settings: Options = {}
    for key, chance, values in (("DefCpuPerGPU", 0.15, [1, 2, 4]),
                                ("DefMemPerGPU", 0.12 * memory, [500, 2000, 3000]),
                                ("DefMemPerCPU", 0.2 * memory, [0, 250, 500]),
                                ("MaxMemPerCPU", 0.2 * memory, [500, 500, 1000]),
                                ("MaxNodes", 0.1, [2, max(2, nodes - 1)]),
                                ("MinNodes", 0.05, [2]),
                                ("MaxCPUsPerNode", 0.1, [8, 12])):
        if rng.random() < chance:
            settings[key] = rng.choice(values)
    if settings and rng.random() < 0.6:
        settings["EnforcePartLimits"] = "ALL"
    return tuple((key, str(value)) for key, value in settings.items())


def draw_losses(rng: Random, shape: Shape) -> Shape:
    """The same nodes with empty positions in the place of their last GPUs."""
    if "," in shape.types or shape.gpus < 6:
        return shape
    left = shape.gpus - rng.choice([1, 1, 2])
    order = numbers(shape.order) or rng.sample(range(shape.gpus), shape.gpus)
    return replace(shape, gpus=left,
                   order=",".join(str(gpu) if gpu < left else "-" for gpu in order))


def draw_preferring(rng: Random, setup: Setup) -> Setup:
    """The first nodes only prefer chunks. If no node enforces them, some GPUs may be busy."""
    setup = replace(setup, shapes=(replace(setup.shapes[0], mode="prefer"), *setup.shapes[1:]))
    if setup.topology or setup.reserve or any(shape.enforces for shape in setup.shapes) \
            or "Socket" in setup.select or rng.random() < 0.4:
        return setup
    busy = [sorted(rng.sample(range(shape.gpus), rng.randrange(shape.gpus)))
            for shape in setup.nodes.values()]
    return replace(setup, busy="/".join(",".join(map(str, gpus)) for gpus in busy))


def draw_setup(rng: Random, release: Release) -> Setup:
    topology = rng.choice([""] * 5 + ["tree", "block" if release >= (24, 5) else "tree"])
    nodes = rng.choice([4, 4, 8] if topology == "block" else [2, 3, 4, 4, 4, 6, 8])
    select = rng.choice(["CR_Core"] * 4 + ["CR_CPU", "CR_Socket"])
    select += "_Memory" * (rng.random() < 0.8)
    for flag, chance in (("CR_ONE_TASK_PER_CORE", 0.2 * ("CPU" not in select)),
                         ("CR_Pack_Nodes", 0.1), ("CR_LLN", 0.1),
                         ("CR_CORE_DEFAULT_DIST_BLOCK", 0.1)):
        select += f",{flag}" * (rng.random() < chance)
    shapes = draw_shapes(rng, nodes)
    if "ONE_TASK" in select:
        shapes = (replace(shapes[0], threads=2), *shapes[1:])
    setup = Setup(shapes, draw_settings(rng, nodes, "Memory" in select), select, topology)
    reserve = rng.choice([""] * 16 + ["nodes", "cores", "cores", "gpus"])
    if reserve == "gpus":
        least = min(len(setup.nodes[node].domains[0].gpus) for node in RESERVED_NODES)
        reserve = str(rng.choice([2, least // 2, least // 2])) if release >= (23, 11) else "cores"
        # Slurm applies DefCpuPerGPU to a reservation too, and cannot make one that lacks the CPUs.
        # Nor can it make one on nodes whose cores have different numbers of threads.
        if setup.limit("DefCpuPerGPU") or len(
                {setup.nodes[node].threads for node in RESERVED_NODES}) > 1:
            reserve = "cores"
    setup = replace(setup, reserve=reserve)
    if rng.random() < 0.25:
        setup = replace(setup, shapes=(draw_losses(rng, shapes[0]), *shapes[1:]))
    return draw_preferring(rng, setup) if rng.random() < 0.3 else setup


def draw_gpus(rng: Random, setup: Setup) -> Options:
    """One way to ask for GPUs, with the options that it cannot do without."""
    domain = rng.choice(rng.choice(setup.shapes).domains)
    kind = f"{domain.type}:" if domain.type and rng.random() < 0.35 else ""
    size = len(domain.gpus)
    share = rng.choice(domain.sizes) if domain.sizes and rng.random() < 0.85 else \
        rng.randint(1, size)
    nodes = min(rng.choice([1, 1, 1, 2, 2, 2, 3, 4]), len(setup.nodes))
    total = share * nodes if rng.random() < 0.9 else rng.randint(1, 2 * size)
    per_task = rng.choice([count for count in (1, 1, 2, 2, 4) if total % count == 0])
    per_gpu = rng.choice([1, 1, 2])
    forms: list[tuple[int, Options]] = [
        (12, {"gres": f"gpu:{kind}{share}"}),
        (8, {"gpus-per-node": f"{kind}{share}"}),
        (34, {"gpus": f"{kind}{total}"}),
        (20, {"gpus-per-task": f"{kind}{per_task}", "ntasks": total // per_task}),
        (4, {"gpus-per-task": f"{kind}{per_task}", "nodes": nodes,
             "ntasks-per-node": max(1, share // per_task)}),
        (2, {"gpus-per-task": f"{kind}{per_task}", "gpus": f"{kind}{total}"}),
        (2, {"gpus-per-node": f"{kind}{share}", "gpus": f"{kind}{share * nodes}"}),
        (6, {"gpus": f"{kind}{total}", "ntasks-per-gpu": per_gpu}),
        (3, {"ntasks": total * per_gpu, "ntasks-per-gpu": per_gpu}),
        (2, {"gres": f"gpu:{kind}{share}", "ntasks-per-gpu": per_gpu}),
        (6, {"gpus-per-socket": f"{kind}{rng.choice([1, 2, 2, 3, 4])}",
             "sockets-per-node": rng.choice([1, 1, 2])})]
    options = rng.choices([form for _, form in forms], [weight for weight, _ in forms])[0]
    if "nodes" not in options and rng.random() < 0.45:
        least = rng.randint(1, nodes)
        options["nodes"] = rng.choice([nodes] * 4 + [
            f"{least}-{nodes + 1}", f"1-{max(2, nodes)}", rng.randint(1, len(setup.nodes))])
    if not {"ntasks", "ntasks-per-gpu", "ntasks-per-node"} & options.keys() \
            and rng.random() < 0.35:
        options["ntasks"] = rng.choice([1, 2, 3, 4, 8, nodes, total, total, 2 * total])
    return options


def draw_request(rng: Random, setup: Setup, release: Release) -> Request:
    options = draw_gpus(rng, setup)

    def maybe(chance: float, *choices: tuple[str, Sequence[object]]) -> None:
        """Sometimes adds one of several options that exclude each other."""
        if rng.random() < chance:
            name, values = rng.choice(choices)
            options.setdefault(name, rng.choice(values))

    def some_nodes() -> list[object]:
        chosen = rng.sample(sorted(setup.nodes), rng.choice([1, 1, min(2, len(setup.nodes))]))
        return [",".join(f"n{node}" for node in sorted(chosen))]

    per_task: tuple[str, Sequence[object]] = ("cpus-per-task", [1, 2, 2, 3, 4, 4, 6, 8, 8, 16])
    maybe(0.4, per_task, per_task, ("cpus-per-gpu", [1, 1, 2, 2, 3, 4, 8]))
    maybe(0.3, ("mem", [0, 1000, 6000, 6000, 12000]), ("mem-per-cpu", [200, 500, 1000, 3000]),
          ("mem-per-gpu", [500, 1000, 2000, 4000]))
    if "ntasks-per-gpu" not in options:
        maybe(0.14, ("ntasks-per-node", [1, 1, 2, 2, 4, 8]))
    maybe(0.06, ("ntasks-per-socket", [1, 2, 4]))
    maybe(0.08, ("ntasks-per-core", [1, 2]), ("threads-per-core", [1, 1, 2]),
          ("hint", ["nomultithread", "nomultithread", "multithread", "compute_bound"]))
    maybe(0.07, ("mincpus", [2, 4, 10, 10, 16]))
    maybe(0.04, ("overcommit", [""]))
    maybe(0.1, ("constraint", ["x", "y", "z", "x|y", "x&z", "[x|y]", "x*1", "x*2", "x*2",
                               "[x*1&y*1]", "[x*1&y*1]", "[x*2&y*1]"]))
    maybe(0.08, ("nodelist", some_nodes()), ("exclude", some_nodes()))
    maybe(0.12, ("gres-flags", ["enforce-binding"] * 5 + ["disable-binding"]))
    maybe(0.03, ("sockets-per-node", [1, 2]))
    maybe(0.03, ("contiguous", [""]))
    maybe(0.04, ("exclusive", ["", "", "user"]))
    maybe(0.05, ("distribution", ["block", "cyclic", "block:block", "cyclic:cyclic", "plane=2",
                                  "block,Pack"]))
    # Rare, as each can cost a restart of both controllers.
    maybe(0.008, ("spread-job", [""]))
    if setup.topology == "block" and release >= (24, 5):
        maybe(0.25, ("segment", [1, 1, 2]))
    if setup.reserve:
        maybe(0.8, ("reservation", ["r0"]))
    return Request(tuple((name, str(value)) for name, value in options.items()))
