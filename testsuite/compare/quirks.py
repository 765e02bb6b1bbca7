# SPDX-License-Identifier: GPL-2.0-or-later
"""Plain Slurm's own faults, which the judge excuses. docs/slurm-bugs.md describes them.

An excuse holds only when plain Slurm shows the fault on the same request in the same run.
"""
from .generate import Release
from .outcome import Outcome, State
from .request import Request


def may_crash(request: Request, release: Release) -> bool:
    """Whether plain Slurm is known to crash on such a request. This only speeds up the blame."""
    return release == (24, 11) and request.has("spread-job")


def excuse_crash(plain: Outcome) -> str | None:
    return "crashes too" if plain.state is State.CRASHED else None


def excuse_stuck(plain: Outcome) -> str | None:
    return f"is stuck too ({plain.reason})" if plain.state is State.STUCK else None


def excuse_shortfall(name: str, fraction: float, plain: dict[str, float]) -> str | None:
    """`plain` has plain Slurm's shortfalls, each with the fraction that its job has."""
    return f"is as short of {name}" if plain.get(name, 1.0) <= fraction else None
