# SPDX-License-Identifier: GPL-2.0-or-later
"""Decides what is wrong with our answer to a request."""
from dataclasses import dataclass, field

from . import oracle, quirks
from .outcome import Outcome, State
from .request import Request
from .rounds import Inquiry, Side, together
from .setups import Setup
from .shortfall import gpus_due, is_unsound, shortfalls


@dataclass
class Verdict:
    setup: Setup
    request: Request
    plain: Outcome
    ours: Outcome
    findings: dict[str, str] = field(default_factory=dict)  # the evidence for each kind
    excuses: list[str] = field(default_factory=list)

    def add(self, kind: str, evidence: str = "", excuse: str | None = None) -> None:
        if excuse:
            self.excuses.append(excuse)
        else:
            self.findings[kind] = evidence


def shortfalls_on_same_nodes(verdict: Verdict) -> Inquiry[dict[str, float]]:
    """Plain Slurm's, when it is kept to the nodes that our job has."""
    setup, request = verdict.setup, verdict.request
    others = sorted(set(setup.nodes) - {held.node for held in verdict.ours.held})
    if others:
        request = request.replacing("exclude", ",".join(f"n{node}" for node in others))
    plain, = yield [(Side.PLAIN, request)]
    return shortfalls(setup, request, plain)


def judge_shortfalls(verdict: Verdict) -> Inquiry[None]:
    setup, request, ours = verdict.setup, verdict.request, verdict.ours
    plain_short = shortfalls(setup, request, verdict.plain)
    if not any(setup.nodes[held.node].sizes for held in ours.held):
        # Slurm alone has made this allocation, and how short that falls depends on the nodes.
        plain_short = dict.fromkeys(plain_short, 0.0)
    for name, fraction in shortfalls(setup, request, ours).items():
        excuse = quirks.excuse_shortfall(name, fraction, plain_short)
        if not excuse and not any(setup.nodes[held.node].enforces for held in ours.held):
            same = yield from shortfalls_on_same_nodes(verdict)
            excuse = quirks.excuse_shortfall(name, fraction, same)
            excuse = excuse and f"{excuse} on the same nodes, which enforce no chunks"
        verdict.add(f"short of {name}", f"it has {fraction:.0%} of what is due", excuse)


def judge_gpus(verdict: Verdict) -> None:
    setup, request, ours = verdict.setup, verdict.request, verdict.ours
    if request.whole_nodes:
        return
    for held in ours.held:
        shape = setup.nodes[held.node]
        parts = [(domain, part) for domain in shape.domains
                 if (part := held.gpus.intersection(domain.gpus))]
        if shape.prefers and (parts[1:] or setup.busy or setup.reserve or request.has(
                "gres-flags", "gpus-per-socket", "sockets-per-node")):
            continue
        if (shape.sizes and parts[1:]) or not all(domain.aligned(part) for domain, part in parts):
            verdict.add("misaligned", f"its GPUs on n{held.node} are not one chunk")
    given = [sum(len(held.gpus) for held in one.held) for one in (ours, verdict.plain)]
    if request.has("gpus", "gres", "gpus-per-node") and verdict.plain.runs \
            and not any(shape.round for shape in setup.shapes) \
            and given[0] > gpus_due(setup, request, ours) \
            and given[1] == gpus_due(setup, request, verdict.plain):
        verdict.add("more GPUs than it asked for")


def judge_spread(verdict: Verdict) -> Inquiry[None]:
    setup, request, ours = verdict.setup, verdict.request, verdict.ours
    if (len(ours.held) > 1 and request.gpu_total and not request.gpus_per_node
            and 1 in (request.node_range or [1]) and not request.whole_nodes
            and not request.has("spread-job") and not verdict.setup.keeps_out(request)
            and all(setup.nodes[held.node].enforces for held in ours.held)):
        if proof := (yield from oracle.prove_one_node(setup, request)):
            verdict.add("needlessly spread", str(proof))


def is_held_back_by_preference(verdict: Verdict) -> bool:
    """Whether only plain Slurm starts the job, with all its GPUs and on no enforcing node."""
    shapes = [verdict.setup.nodes[held.node] for held in verdict.plain.held]
    return not verdict.ours.runs and any(shape.prefers for shape in shapes) \
        and not any(shape.enforces for shape in shapes) \
        and not is_unsound(verdict.setup, verdict.request, verdict.plain)


def following(request: Request, count: int) -> list[Request]:
    """The ways in which a user could read a count that was advised."""
    named = [name for name in ("gres", "gpus-per-node", "gpus") if request.has(name)]
    if request.has("gpus-per-task") and request.has("ntasks"):
        tasks = request.replacing("ntasks", count // request.count("gpus-per-task"))
        return [tasks.without(*named)] + [request.recounting(name, count) for name in named]
    if named:
        return [request.recounting(name, count) for name in named] + [
            request.recounting(name, count).without(other)
            for name in named for other in named if other != name]
    if request.has("ntasks-per-gpu"):
        return [request.replacing("ntasks", count * request.count("ntasks-per-gpu"))]
    return []


def judge_advice(verdict: Verdict) -> Inquiry[None]:
    request = verdict.request
    if verdict.ours.accepted and verdict.ours.advised:
        # Slurm does not test a job until its partition allows it, and the nodes that it names are
        # out of their reservation. Until then the advice stands.
        if verdict.ours.runs or not (verdict.setup.keeps_out(request)
                                     or "Partition" in verdict.ours.reason):
            verdict.add("advice to a job that is accepted")
        return
    # sbatch has lowered the nodes to the tasks, so more tasks would make it another request.
    if 0 < request.tasks < max(len(request.named_nodes("nodelist")), *request.node_range or (), 0):
        return
    # The advice is for what sbatch has made of more nodes than tasks.
    if "setting nnodes to" in verdict.ours.message:
        request = request.replacing("nodes", request.count("ntasks"))
    for count in verdict.ours.advised_counts:
        tries = following(request, count)
        outcomes = yield [(Side.OURS, one) for one in tries]
        if tries and not any(outcome.accepted for outcome in outcomes):
            verdict.add("advice that is refused", f"ours with {tries[0]} {outcomes[0]}")


def judge(setup: Setup, request: Request) -> Inquiry[Verdict]:
    plain, ours = yield [(Side.PLAIN, request), (Side.OURS, request)]
    verdict = Verdict(setup, request, plain, ours)
    if ours.state is State.CRASHED:
        verdict.add("crash", excuse=quirks.excuse_crash(plain))
    elif is_held_back_by_preference(verdict):
        verdict.add("refused or kept waiting where chunks are only preferred")
    elif ours.state is State.STUCK and not verdict.setup.keeps_out(request):
        verdict.add("accepted and stuck", excuse=quirks.excuse_stuck(setup, request, plain, ours))
    elif ours.state is State.REFUSED and plain.runs:
        if proof := (yield from oracle.prove_servable(setup, request, plain)):
            verdict.add("needlessly refused", str(proof))
    elif ours.runs:
        yield from judge_shortfalls(verdict)
        judge_gpus(verdict)
        yield from judge_spread(verdict)
    yield from judge_advice(verdict)
    return verdict


def shrink(verdict: Verdict, kind: str) -> Inquiry[Verdict]:
    """Drops options for as long as a finding of the kind remains."""
    while True:
        request = verdict.request
        verdicts = yield from together(judge(verdict.setup, request.without(name))
                                       for name in request.values)
        smaller = next((one for one in verdicts if kind in one.findings), None)
        if not smaller:
            return verdict
        verdict = smaller
