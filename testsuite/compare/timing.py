# SPDX-License-Identifier: GPL-2.0-or-later
"""Searches for the requests and loads on which our controller uses the most CPU beside plain's."""
import re
import shlex
import statistics
from dataclasses import dataclass, replace
from random import Random
from typing import Callable

from . import config, quirks
from .cluster import Cluster
from .generate import Release
from .request import Request
from .rounds import Pair, Side
from .setups import LOADS, Setup

MOST_RATIO = 1.1
# Whatever else the controller does only adds, so the least of several tries counts.
MOST_TRIES = 7
# Under this the command has refused the request itself, with no RPC.
LEAST_SECONDS = 0.0001
WAITS = "Resources\n"


def draw_load(rng: Random, setup: Setup) -> Setup:
    load = rng.choice(LOADS)
    return replace(setup, busy="", load=load,
                   preempt="cancel" if load != "idle" and rng.random() < 0.35 else "")


def draw_reach(rng: Random, request: Request) -> Request:
    """Mostly lets the job use every node, and then sometimes makes it many times as wide."""
    if rng.random() < 0.25:
        return request
    request = request.replacing("partition", config.WHOLE)
    factor = rng.choice([1, 1, 1, 4, 16, 32])
    for name in filter(request.has, ("nodes", "ntasks", "gpus")):
        request = request.replacing(name, re.sub(
            r"\b\d+\b", lambda count: str(int(count[0]) * factor), request.values[name]))
    return request


def put_load(cluster: Cluster) -> None:
    jobs = [cluster.allocate("--immediate", *options) for options in config.load(cluster.setup)]
    ended = list(filter(None, jobs[::2])) if cluster.setup.load == "scattered" else []
    if ended:
        cluster.ask("scancel", *ended)
        cluster.wait(lambda: not cluster.ask("squeue", "-ht", "CG"))


def estimate(cluster: Cluster, arguments: list[str]) -> float:
    before = cluster.cpu_seconds()
    cluster.command("sbatch", "--test-only", *arguments, "job")
    return cluster.cpu_seconds() - before


def cancel(cluster: Cluster, job: str) -> None:
    if job:
        cluster.ask("scancel", job)
        cluster.wait(lambda: not cluster.ask("squeue", "-hj", job, "-t", "PD,CF,R,CG"))


def submit(cluster: Cluster, arguments: list[str]) -> float:
    """Until the job has started, has preempted others, pends or is refused."""
    before = cluster.cpu_seconds()
    job = cluster.allocate(*arguments)
    used = cluster.cpu_seconds() - before
    cancel(cluster, job)
    return used


def is_queued(cluster: Cluster, job: str) -> bool:
    """A job that is held has priority 0."""
    return cluster.ask("squeue", "-hj", job, "-t", "PD", "-o", "%Q").strip() not in ("", "0")


def backfill_figure(cluster: Cluster, label: str) -> int:
    found = re.search(rf"^Backfilling.*?{label}: +(\d+)", cluster.ask("sdiag"), re.M | re.S)
    return int(found[1]) if found else 0


def backfill(cluster: Cluster, arguments: list[str]) -> float:
    """The wall time of a backfill cycle in which only this job waits, or 0 if it does not."""
    job = cluster.allocate(*arguments)
    used = 0.0
    if job and is_queued(cluster, job) and cluster.ask("squeue", "-hj", job, "-o", "%r") == WAITS:
        cluster.ask("sdiag", "--reset")
        # A cycle runs only after something has changed. Slurm refuses any change to some jobs.
        if not cluster.command("scontrol", "update", f"JobId={job}", "Comment=timed").returncode:
            cluster.wait(lambda: backfill_figure(cluster, "Total cycles") > 0
                         or not is_queued(cluster, job))
            used = backfill_figure(cluster, "Last cycle") / 1e6
    cancel(cluster, job)
    return used


Work = Callable[[Cluster, list[str]], float]
WORKS = estimate, submit, backfill


@dataclass(frozen=True)
class Timing:
    setup: Setup
    request: Request
    work: Work
    plain: float
    ours: float

    @property
    def ratio(self) -> float:
        return self.ours / self.plain

    def __str__(self) -> str:
        return (f"{self.ratio:.2f}x to {self.work.__name__}, {1000 * self.plain:.2f} ms"
                f" -> {1000 * self.ours:.2f} ms\n  scripts/compare --time"
                f" --setup {shlex.quote(str(self.setup))} -- {self.request}")


def time_work(pair: Pair, request: Request, work: Work) -> Timing:
    arguments = config.submit_arguments(request, 0)
    least = dict.fromkeys(Side, float("inf"))
    for tries in range(1, MOST_TRIES + 1):
        for side, cluster in pair.clusters.items():
            least[side] = min(least[side], work(cluster, arguments))
        if not min(least.values()):
            break
        if least[Side.OURS] < least[Side.PLAIN] * (0.5 if tries == 1 else MOST_RATIO):
            break
    return Timing(pair.clusters[Side.OURS].setup, request, work, least[Side.PLAIN],
                  least[Side.OURS])


def time_requests(pair: Pair, requests: list[Request], release: Release) -> list[Timing]:
    for cluster in pair.clusters.values():
        put_load(cluster)
    timings = [time_work(pair, request, work) for request in requests
               if not quirks.may_crash(request, release) for work in WORKS]
    return [timing for timing in timings
            if timing.plain and timing.ours and max(timing.plain, timing.ours) > LEAST_SECONDS]


def print_summary(name: str, timings: list[Timing]) -> None:
    ratios = [timing.ratio for timing in timings]
    if timings:
        print(f"{name}: {len(timings)} timings, {sum(ratio > MOST_RATIO for ratio in ratios)} over"
              f" {MOST_RATIO}x plain Slurm's; the median is {statistics.median(ratios):.2f}x, the"
              f" sum {sum(one.ours for one in timings) / sum(one.plain for one in timings):.2f}x,"
              f" the worst {max(ratios):.2f}x")


def print_timings(timings: list[Timing], examples: int) -> int:
    """Prints the worst of each set-up, worst first, and returns how many are too slow."""
    timings = sorted(timings, key=lambda timing: timing.ratio)
    worst = {timing.setup: timing for timing in timings}
    for timing in sorted(worst.values(), key=lambda timing: -timing.ratio)[:examples]:
        print(timing)
    for work in WORKS:
        print_summary(work.__name__, [timing for timing in timings if timing.work is work])
    return sum(timing.ratio > MOST_RATIO for timing in timings)
