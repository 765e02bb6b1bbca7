# SPDX-License-Identifier: GPL-2.0-or-later
"""Counts verdicts, and prints the findings by kind."""
import shlex
import threading
from collections import Counter, defaultdict

from .judge import Verdict
from .outcome import State
from .setups import Setup


def describe(verdict: Verdict, evidence: str = "") -> str:
    replay = f"scripts/compare --setup {shlex.quote(str(verdict.setup))} -- {verdict.request}"
    rows = {"set-up": verdict.setup, "options": verdict.request, "plain": verdict.plain,
            "ours": verdict.ours, "because": evidence, "replay": replay}
    return "".join(f"  {name + ':':9}{value}\n" for name, value in rows.items() if value)


class Report:
    """Set-ups that run side by side share one."""

    def __init__(self, examples: int) -> None:
        self.most_examples = examples
        self.lock = threading.Lock()
        self.states: Counter[State] = Counter()
        self.kinds: Counter[str] = Counter()
        self.claimed: Counter[str] = Counter()
        self.examples: dict[str, list[Verdict]] = defaultdict(list)
        self.excused: dict[str, list[Verdict]] = defaultdict(list)
        self.errors: list[str] = []

    def count(self, verdicts: list[Verdict]) -> None:
        with self.lock:
            for verdict in verdicts:
                self.states[verdict.ours.state] += 1
                self.kinds.update(verdict.findings.keys())
                for excuse in verdict.excuses:
                    self.excused[excuse].append(verdict)

    def claim_example(self, kind: str) -> bool:
        """Whether another finding of a kind will be printed, and so is worth shrinking."""
        with self.lock:
            self.claimed[kind] += 1
            return self.claimed[kind] <= self.most_examples

    def add_example(self, kind: str, verdict: Verdict) -> None:
        with self.lock:
            if verdict not in self.examples[kind]:
                self.examples[kind].append(verdict)

    def add_error(self, setup: Setup, error: Exception) -> None:
        self.errors.append(f"--setup '{setup}': {str(error) or 'a controller died'}")

    def print_errors(self) -> None:
        for error in self.errors:
            print(f"== could not run {error}\n")

    def print(self, show_excused: bool) -> None:
        for excuse, verdicts in sorted(self.excused.items()) if show_excused else ():
            print(f"== excused, as plain Slurm {excuse}: {len(verdicts)}")
            print(describe(min(verdicts, key=lambda verdict: (
                len(verdict.request.options), len(str(verdict.setup))))))
        for kind, count in self.kinds.most_common():
            print(f"== {kind}: {count}")
            for verdict in self.examples[kind]:
                print(describe(verdict, verdict.findings[kind]))
        self.print_errors()
        for kind, count in self.kinds.most_common():
            print(f"{count:6} {kind}")
        accepted = self.states[State.RUNS] + self.states[State.STUCK]
        print(f"{self.states.total()} requests, {accepted} accepted,"
              f" {self.states[State.REFUSED]} refused,"
              f" {sum(map(len, self.excused.values()))} excused, {self.kinds.total()} findings"
              + f", {len(self.errors)} set-ups failed" * bool(self.errors))
