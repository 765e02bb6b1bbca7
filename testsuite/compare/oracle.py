# SPDX-License-Identifier: GPL-2.0-or-later
"""Proves that chunks can serve a request, from plain Slurm's answers alone.

A proof is a job that plain Slurm runs with all that the request asks for, as an even split that
the rules allow into legal counts, where a chunk could stand in for the GPUs on each node. Where
there is doubt it gives no proof, so it misses some needless refusals and invents none.
"""
from dataclasses import dataclass

from . import quirks
from .outcome import Held, Outcome
from .request import Request
from .rounds import Inquiry, Side
from .setups import Domain, Setup, Shape
from .shortfall import gpus_due, is_unsound, shortfalls


@dataclass(frozen=True)
class Proof:
    request: Request
    outcome: Outcome

    def __str__(self) -> str:
        return f"plain Slurm with {self.request} {self.outcome}"


def domain_of(setup: Setup, held: Held) -> Domain | None:
    """The one domain that has all of a job's GPUs on a node."""
    return next((domain for domain in setup.nodes[held.node].domains
                 if held.gpus.issubset(domain.gpus)), None)


def sockets_suit(setup: Setup, request: Request, held: Held, chunk: frozenset[int]) -> bool:
    """Whether the cores that plain Slurm gave would do as well with a chunk."""
    shape = setup.nodes[held.node]
    given = sorted(map(shape.gpu_socket, held.gpus))
    offered = sorted(map(shape.gpu_socket, chunk))
    if given == offered:
        return True
    if request.has("gpus-per-socket", "sockets-per-node", "ntasks-per-socket", "reservation") \
            or setup.reserve or setup.limit("MaxCPUsPerNode"):
        return False
    return len(chunk) == len(held.gpus) and \
        {*given, *map(shape.cpu_socket, held.cpus)} <= set(offered)


def chunk_could_serve(setup: Setup, request: Request, held: Held) -> bool:
    domain = domain_of(setup, held)
    count = len(held.gpus)
    if not domain or not domain.granted(count):
        return False
    if not domain.sizes:
        return True
    by_socket = request.has("gpus-per-socket", "sockets-per-node") or \
        request.values.get("gres-flags") == "enforce-binding"
    if setup.reserved_gpus:
        # The clusters reserve different GPUs. Ours is a chunk, and so holds the smaller ones.
        return request.has("reservation") and not by_socket and not setup.nodes[
            held.node].domains[1:] and {count, setup.reserved_gpus} <= set(domain.sizes) \
            and count <= setup.reserved_gpus
    if not setup.nodes[held.node].affinity:
        return not request.has("gpus-per-socket")
    return not by_socket or any(sockets_suit(setup, request, held, chunk)
                                for chunk in domain.chunks(count))


def is_even_split(setup: Setup, request: Request, outcome: Outcome) -> bool:
    counts = {len(held.gpus) for held in outcome.held}
    total = sum(len(held.gpus) for held in outcome.held)
    return (len(counts) == 1 and len(outcome.held) <= (request.tasks or len(outcome.held))
            and not shortfalls(setup, request, outcome)
            and total == gpus_due(setup, request, outcome)
            and request.gpus_per_node in (0, *counts)
            and all(chunk_could_serve(setup, request, held) for held in outcome.held))


def serving_types(shape: Shape, request: Request, share: int) -> list[str]:
    return [domain.type for domain in shape.domains
            if request.type in ("", domain.type) and domain.granted(share)]


def pinned(setup: Setup, request: Request, nodes: int, share: int) -> list[Request]:
    """The request as a share on each of so many nodes, if that many have the share as a size."""
    able = {node: serving_types(shape, request, share) for node, shape in setup.nodes.items()}
    unable = {node for node in able if not able[node]} | request.named_nodes("exclude")
    if len(able) - len(unable) < nodes or share % max(1, request.count("gpus-per-task")):
        return []
    base = request.without("gpus", "gres", "gpus-per-node").replacing("nodes", nodes)
    if request.has("ntasks-per-gpu") and request.tasks:
        base = base.without("ntasks-per-gpu").replacing("ntasks", request.tasks)
    if unable:
        base = base.replacing("exclude", ",".join(f"n{node}" for node in sorted(unable)))
    types = {request.type}
    if not request.type and any(shape.domains[1:] for shape in setup.shapes):
        types.update(*able.values())
    return [base.replacing("gpus-per-node", f"{name}:{share}".lstrip(":"))
            for name in sorted(types)]


def is_allowed(setup: Setup, request: Request, outcome: Outcome, plain: Outcome) -> Inquiry[bool]:
    """Whether the job asked for this split or needs it, or it takes half of each domain."""
    nodes = len(outcome.held)
    if nodes == 1 or request.node_range or request.gpus_per_node or request.has("gpus-per-socket"):
        return True
    domains = [domain_of(setup, held) for held in outcome.held]
    if all(domain and 2 * len(outcome.held[0].gpus) >= len(domain.gpus) for domain in domains):
        return True
    # Plain Slurm tries to fit all tasks on the nodes of each count of a feature, and so fails.
    if "*" in request.values.get("constraint", ""):
        return False
    # What keeps a job from fewer nodes for now is no ground to spread it.
    if setup.keeps_out(request):
        return False
    # The split is needed if plain Slurm finds no way at all to do with fewer nodes.
    fewer = yield [(Side.PLAIN, request.replacing("nodes", count)) for count in range(1, nodes)]
    if any(other.runs and len(other.held) < nodes for other in (plain, *fewer)):
        return False
    # Plain Slurm refuses some counts of nodes for no good reason, so see that it takes this one.
    same, = yield [(Side.PLAIN, request.replacing("nodes", nodes))]
    return same.runs


def prove_servable(setup: Setup, request: Request, plain: Outcome) -> Inquiry[Proof | None]:
    """`plain` is the running job that plain Slurm made of the request."""
    if shortfalls(setup, request, plain) or is_unsound(setup, request, plain):
        return None
    if request.whole_nodes or not any(setup.nodes[held.node].sizes for held in plain.held):
        return Proof(request, plain)
    if is_even_split(setup, request, plain) and \
            (yield from is_allowed(setup, request, plain, plain)):
        return Proof(request, plain)
    total = request.gpu_total
    tries = []
    for nodes in request.node_range or range(1, len(setup.nodes) + 1):
        if nodes > len(plain.held) and not quirks.may_add_nodes(request, plain):
            break
        if total and total % nodes == 0 and request.gpus_per_node in (0, total // nodes):
            tries += pinned(setup, request, nodes, total // nodes)
        elif not total and request.gpus_per_node and nodes == len(plain.held):
            tries += pinned(setup, request, nodes, request.gpus_per_node)
    outcomes = yield [(Side.PLAIN, one) for one in tries]
    for one, outcome in zip(tries, outcomes):
        # Over several unchunked nodes, how a total is split is Slurm's own affair.
        is_ours = not outcome.held[1:] or any(setup.nodes[held.node].sizes for held in outcome.held)
        if is_ours and is_even_split(setup, request, outcome) and \
                (yield from is_allowed(setup, request, outcome, plain)):
            return Proof(one, outcome)
    return None


def prove_one_node(setup: Setup, request: Request) -> Inquiry[Proof | None]:
    """Proves that one chunk on one node can serve a total."""
    tries = pinned(setup, request, 1, request.gpu_total)
    outcomes = yield [(Side.PLAIN, one) for one in tries]
    return next((Proof(one, outcome) for one, outcome in zip(tries, outcomes)
                 if len(outcome.held) == 1 and is_even_split(setup, request, outcome)), None)
