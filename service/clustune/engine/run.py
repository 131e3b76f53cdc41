"""A session's whole search, advanced a slice at a time. This is all that the service drives."""

from collections.abc import Callable, Iterable, Sequence
from typing import Self

from clustune.engine.answers import Answer
from clustune.engine.journal import write_entry
from clustune.engine.labelled import LabelledSearch
from clustune.engine.packing import nest, pack, part, unpack
from clustune.engine.problem import Problem
from clustune.engine.progress import Progress


class Run:
    def __init__(self, problem: Problem, experience: None = None) -> None:
        self.problem = problem
        self.labelled = LabelledSearch(problem)
        self.search = self.labelled.search

    @classmethod
    def restore(
        cls, problem: Problem, checkpoint: bytes, journal: Iterable[bytes], experience: None = None
    ) -> Self:
        run = cls(problem, experience)
        run.catch_up(checkpoint, journal)
        return run

    def catch_up(self, checkpoint: bytes, entries: Iterable[bytes]) -> None:
        """Follow slices that ran elsewhere, given the journal entries this run has not seen."""
        for entry in entries:
            self.search.replay(unpack(entry))
        self.search.load(part("search", unpack(checkpoint)))

    def advance(
        self,
        budget: int,
        answers: Sequence[Answer] = (),
        keep_going: Callable[[], bool] = lambda: True,
    ) -> Progress:
        """Search until `budget` evaluations in all, an answer is needed, or `keep_going` fails."""
        search = self.search
        findings = self.labelled.advance(budget, keep_going)
        progress = Progress(
            **vars(findings),
            checkpoint=pack(nest("search", search.dump())),
            journal=write_entry(search.visits, search.q),
            evaluations=search.evaluations,
            improvements=search.improvements,
        )
        search.visits, search.improvements, search.q.changed = [], [], {}
        return progress
