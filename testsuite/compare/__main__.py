# SPDX-License-Identifier: GPL-2.0-or-later
"""The command line, and the work on each set-up."""
import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from random import Random
from typing import Iterator

from .cluster import Cluster, ControllerLost
from .generate import Release, draw_request, draw_setup
from .judge import judge, shrink
from .report import Report, describe
from .request import Request
from .rounds import Pair, Side, together
from .setups import Setup
from .timing import Timing, draw_load, draw_reach, print_timings, time_requests

SHRUNK_PER_SETUP = 2


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/compare", description="Submits the same random requests to plain Slurm and"
        " to our plugins. Exits 1 on findings, and 2 if a set-up could not be run.")
    add = parser.add_argument
    add("--requests", type=int, default=2000, metavar="N", help="in all (default 2000)")
    add("--seed", default="1", metavar="S", help="(default 1)")
    add("--per-setup", type=int, default=192, metavar="N", help="requests (default 192)")
    add("--jobs", type=int, default=6, metavar="N", help="set-ups at a time (default 6)")
    add("--examples", type=int, default=4, metavar="N",
        help="findings to shrink and print, of each kind (default 4)")
    add("--excused", action="store_true", help="also print plain Slurm's own faults")
    add("--time", action="store_true",
        help="compare the controllers' CPU time under random loads, and print the worst")
    add("--setup", metavar="WORDS", help="use this set-up alone, written as a finding prints it")
    add("--keep", action="store_true", help="with options after --, leave both clusters up")
    add("options", nargs="*", help="after --, sbatch's options for one request to replay")
    arguments = parser.parse_args()
    if min(arguments.requests, arguments.per_setup, arguments.jobs) < 1:
        parser.error("--requests, --per-setup and --jobs must be at least 1")
    if arguments.keep and not arguments.options:
        parser.error("--keep needs a request, after --")
    try:
        arguments.request = Request.parse(arguments.options)
        if arguments.setup is not None or arguments.options:
            arguments.setup = Setup.parse(arguments.setup or "")
    except ValueError as error:
        parser.error(str(error))
    return arguments


@contextmanager
def started(setup: Setup, release: Release, keep: bool = False) -> Iterator[Pair]:
    with ExitStack() as stack:
        clusters = {}
        for side in Side:
            clusters[side] = Cluster(setup, release, side is Side.PLAIN)
            stack.callback(clusters[side].close, keep)
            clusters[side].create()
        for cluster in clusters.values():
            cluster.prepare()
        yield Pair(clusters)


def replay(arguments: argparse.Namespace, release: Release, report: Report) -> None:
    with started(arguments.setup, release, arguments.keep) as pair:
        verdict = pair.answer(judge(arguments.setup, arguments.request))
        report.count([verdict])
        for kind in verdict.findings:
            report.add_example(kind, verdict)
        if not verdict.findings:
            print(describe(verdict))
        for side, cluster in pair.clusters.items() if arguments.keep else ():
            print(f"{side.value}: export SLURM_CONF={cluster.directory}/slurm.conf\n"
                  f"  to remove it: (source scripts/cluster.sh; CLUSTER={cluster.directory};"
                  " wait_until cluster_kill_all; rm -r \"$CLUSTER\")")


def explore(arguments: argparse.Namespace, release: Release, report: Report, first: int) -> None:
    """Runs the set-up whose requests start at number `first`."""
    rng = Random(f"{arguments.seed}/{first // arguments.per_setup}")
    setup = arguments.setup or draw_setup(rng, release)
    requests = [draw_request(rng, setup, release)
                for _ in range(min(arguments.per_setup, arguments.requests - first))]
    try:
        with started(setup, release) as pair:
            verdicts = pair.answer(together(judge(setup, request) for request in requests))
            report.count(verdicts)
            chosen = [(kind, verdict)
                      for kind in {kind for verdict in verdicts for kind in verdict.findings}
                      for verdict in [one for one in verdicts if kind in one.findings][
                          :SHRUNK_PER_SETUP] if report.claim_example(kind)]
            shrunk = pair.answer(together(shrink(verdict, kind) for kind, verdict in chosen))
            for (kind, _), verdict in zip(chosen, shrunk):
                report.add_example(kind, verdict)
    except (RuntimeError, ControllerLost) as error:
        report.add_error(setup, error)
    if sys.stderr.isatty():
        print(f"{report.states.total()} requests, {report.kinds.total()} findings", end="\r",
              file=sys.stderr)


def time_setup(arguments: argparse.Namespace, release: Release, report: Report,
               first: int) -> list[Timing]:
    rng = Random(f"{arguments.seed}/{first // arguments.per_setup}")
    setup = arguments.setup or draw_load(rng, draw_setup(rng, release))
    setup = replace(setup, load=setup.load or "idle")
    requests = [arguments.request] if arguments.options else [
        draw_reach(rng, draw_request(rng, setup, release))
        for _ in range(min(arguments.per_setup, arguments.requests - first))]
    try:
        with started(setup, release, arguments.keep) as pair:
            return time_requests(pair, requests, release)
    except (RuntimeError, ControllerLost) as error:
        report.add_error(setup, error)
        return []


def main() -> int:
    arguments = parse_arguments()
    release = tuple(map(int, os.environ["GC_SLURM_RELEASE"].split(".")[:2]))
    report = Report(arguments.examples)
    firsts = range(0, 1 if arguments.options else arguments.requests, arguments.per_setup)
    if arguments.time:
        with ThreadPoolExecutor(arguments.jobs) as pool:
            parts = pool.map(lambda first: time_setup(arguments, release, report, first), firsts)
            timings = [timing for part in parts for timing in part]
        report.print_errors()
        slow = print_timings(timings, arguments.examples)
        return 2 if report.errors else 1 if slow else 0
    if arguments.options:
        try:
            replay(arguments, release, report)
        except (RuntimeError, ControllerLost) as error:
            report.add_error(arguments.setup, error)
    else:
        with ThreadPoolExecutor(arguments.jobs) as pool:
            list(pool.map(lambda first: explore(arguments, release, report, first), firsts))
    report.print(arguments.excused)
    return 2 if report.errors else 1 if report.kinds else 0


if __name__ == "__main__":
    sys.exit(main())
