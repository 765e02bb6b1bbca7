# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs many inquiries on a pair of clusters, so that they share the scheduler's passes.

An inquiry is a generator. It yields the submissions that it needs next, is sent their outcomes,
and in the end returns its answer.
"""
from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from typing import Generator, Iterable, TypeVar

from .cluster import Cluster
from .config import PARTITIONS
from .outcome import Outcome
from .request import Request


class Side(Enum):
    PLAIN = "plain"
    OURS = "ours"


Answer = TypeVar("Answer")
Submission = tuple[Side, Request]
Inquiry = Generator[list[Submission], list[Outcome], Answer]


def together(inquiries: Iterable[Inquiry[Answer]]) -> Inquiry[list[Answer]]:
    """Advances several inquiries side by side."""
    running = dict(enumerate(inquiries))
    answers: dict[int, Answer] = {}
    replies: dict[int, list[Outcome]] = {}
    while running:
        wanted: dict[int, list[Submission]] = {}
        for key, inquiry in list(running.items()):
            try:
                wanted[key] = inquiry.send(replies[key]) if key in replies else next(inquiry)
            except StopIteration as stop:
                answers[key] = stop.value
                del running[key]
        outcomes = iter((yield [one for some in wanted.values() for one in some]))
        replies = {key: [next(outcomes) for _ in some] for key, some in wanted.items()}
    return [answers[key] for key in sorted(answers)]


class Pair:
    """Both clusters of a set-up. No request is submitted to one of them twice."""

    def __init__(self, clusters: dict[Side, Cluster]) -> None:
        self.clusters = clusters
        self.seen: dict[Side, dict[Request, Outcome]] = {side: {} for side in Side}

    def submit(self, side: Side, wanted: list[Submission]) -> None:
        new = list(dict.fromkeys(request for where, request in wanted
                                 if where is side and request not in self.seen[side]))
        for at in range(0, len(new), PARTITIONS):
            self.seen[side].update(self.clusters[side].run(new[at:at + PARTITIONS]))

    def answer(self, inquiry: Inquiry[Answer]) -> Answer:
        with ThreadPoolExecutor(len(Side)) as pool:
            try:
                wanted = next(inquiry)
                while True:
                    list(pool.map(self.submit, Side, [wanted] * len(Side)))
                    wanted = inquiry.send([self.seen[side][request] for side, request in wanted])
            except StopIteration as stop:
                answer: Answer = stop.value
                return answer
