# SPDX-License-Identifier: GPL-2.0-or-later
"""Plain Slurm's own faults, which the judge excuses. docs/slurm-bugs.md describes them.

The excuse_ functions go by what plain Slurm has made of the same request in the same run.
The others name set-ups in which it does not keep a rule at all.
"""
from .generate import Release
from .outcome import Outcome, State
from .request import Request
from .setups import Setup, Shape


def may_crash(request: Request, release: Release) -> bool:
    """Whether plain Slurm is known to crash on such a request. This only speeds up the blame."""
    return release == (24, 11) and request.has("spread-job")


def keeps_cpu_limit(setup: Setup) -> bool:
    """CR_Socket gives whole sockets, even past a partition's MaxCPUsPerNode."""
    return "CR_Socket" not in setup.select


def counts_sockets(shape: Shape) -> bool:
    """Without Cores in gres.conf, --gpus-per-socket can give one socket's count in all."""
    return bool(shape.affinity)


def keeps_memory_limit(setup: Setup, request: Request) -> bool:
    """MaxMemPerCPU adds no CPUs for memory that is asked for by the GPU."""
    return request.has("mem", "mem-per-cpu") or not (
        request.has("mem-per-gpu") or setup.limit("DefMemPerGPU"))


def keeps_memory_for_gpu_cpus(setup: Setup, request: Request) -> bool:
    """Slurm lowers --mem-per-cpu to MaxMemPerCPU, and makes up for it only in --cpus-per-task."""
    return not 0 < setup.limit("MaxMemPerCPU") < request.count("mem-per-cpu")


def keeps_mincpus(setup: Setup, request: Request) -> bool:
    """Slurm can start a job whose --mincpus is over MaxCPUsPerNode, which nothing could give it."""
    return not 0 < setup.limit("MaxCPUsPerNode") < request.count("mincpus")


def keeps_one_feature(request: Request) -> bool:
    """--nodelist wins over a constraint that all nodes have the same one of some features."""
    return not request.has("nodelist")


def keeps_contiguous(setup: Setup) -> bool:
    """A block topology chooses nodes with no regard for --contiguous."""
    return setup.topology != "block"


def keeps_nodelist(request: Request) -> bool:
    """--contiguous adds the nodes between those of -w, and 26.05 then takes any of them."""
    return not request.has("contiguous")


def may_add_nodes(request: Request, plain: Outcome) -> bool:
    """26.05 gives a job with --ntasks-per-node alone no more nodes than one node has tasks, and
    keeps one that names more nodes than it needs to those."""
    if request.node_range and request.node_range[0] < len(request.named_nodes("nodelist")):
        return False
    return request.has("nodes") or not request.has("ntasks-per-node") \
        or len(plain.held) != plain.tasks


def excuse_crash(plain: Outcome) -> str | None:
    return "crashes too" if plain.state is State.CRASHED else None


def excuse_stuck(setup: Setup, request: Request, plain: Outcome, ours: Outcome) -> str | None:
    if "PartitionNodeLimit" in ours.reason and not plain.runs \
            and 0 < setup.limit("MaxNodes") < max(request.node_range or [0]):
        return "keeps a job waiting whose -N is over MaxNodes"
    return f"is stuck too ({plain.reason})" if plain.state is State.STUCK else None


def excuse_shortfall(name: str, fraction: float, plain: dict[str, float]) -> str | None:
    """`plain` has plain Slurm's shortfalls, each with the fraction that its job has."""
    return f"is as short of {name}" if plain.get(name, 1.0) <= fraction else None
