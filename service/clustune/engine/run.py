"""A session's whole search, advanced a slice at a time. This is all that the service drives."""

from collections.abc import Callable, Iterable, Sequence
from typing import Self

from clustune.engine.answers import Answer
from clustune.engine.journal import write_entry
from clustune.engine.labelled import LabelledSearch
from clustune.engine.packing import nest, pack, part, unpack
from clustune.engine.problem import Problem
from clustune.engine.progress import Progress
from clustune.engine.ratings.session import RatedSearch


class Run:
    def __init__(self, problem: Problem, experience: None = None) -> None:
        self.problem = problem
        self.labelled = None if problem.label is None else LabelledSearch(problem)
        self.rated = RatedSearch(problem)
        self.search = (self.labelled or self.rated).search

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
        saved = unpack(checkpoint)
        self.search.load(part("search", saved))
        self.rated.load(part("rated", saved))

    def advance(
        self,
        budget: int,
        answers: Sequence[Answer] = (),
        keep_going: Callable[[], bool] = lambda: True,
    ) -> Progress:
        """Search until `budget` evaluations in all, an answer is needed, or `keep_going` fails."""
        search = self.search
        if self.labelled:
            findings = self.labelled.advance(budget, keep_going)
        else:
            findings = self.rated.advance(budget, answers, keep_going)
        progress = Progress(
            **vars(findings),
            checkpoint=pack(nest("search", search.dump()) | nest("rated", self.rated.dump())),
            journal=write_entry(search.visits, search.q),
            evaluations=search.evaluations,
            improvements=search.improvements,
        )
        search.visits, search.improvements, search.q.changed = [], [], {}
        return progress
