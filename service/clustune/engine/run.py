"""A session's whole search, advanced a slice at a time. This is all that the service drives."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.base.answers import Answer
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.packing import nest, pack, part, unpack
from clustune.engine.base.progress import Findings, Progress
from clustune.engine.by_feedback.session import RatedSearch
from clustune.engine.by_label.session import LabelledSearch
from clustune.engine.problem import Problem
from clustune.engine.reuse.collect import collect
from clustune.engine.reuse.experience import Experience
from clustune.engine.reuse.reused import ReusedExperience
from clustune.engine.search.journal import write_entry


class Run:
    def __init__(self, problem: Problem, reused: ReusedExperience | None = None) -> None:
        self.problem, self.reused = problem, reused
        self.reused_answers = reused.answers if reused else []
        self.refreshed = bool(reused and reused.refresh)
        self.labelled = None if problem.label is None else LabelledSearch(problem, reused)
        self.rated = RatedSearch(problem, self.labelled.search if self.labelled else None)
        self.search = self.rated.ledger
        self._by_label: Clustering | None = None

    @classmethod
    def restore(
        cls,
        problem: Problem,
        checkpoint: bytes,
        journal: Iterable[bytes],
        reused: ReusedExperience | None = None,
    ) -> Self:
        run = cls(problem, reused)
        run.catch_up(checkpoint, journal)
        return run

    def catch_up(self, checkpoint: bytes, entries: Iterable[bytes]) -> None:
        """Follow slices that ran elsewhere, given the journal entries this run has not seen."""
        for entry in entries:
            self.search.replay(unpack(entry))
        saved = unpack(checkpoint)
        self.search.load(part("search", saved))
        self.rated.load(part("rated", saved))
        if self.labelled:
            self.labelled.load(part("labelled", saved))
            self._by_label = None

    def experience(self, best: Clustering, answers: Sequence[Answer] = ()) -> Experience:
        earlier = self.reused.states if self.reused else []
        return collect(self.problem, self.search, best, [*self.reused_answers, *answers], earlier)

    def advance(
        self,
        budget: int,
        answers: Sequence[Answer] = (),
        keep_going: Callable[[], bool] = lambda: True,
        as_refreshed: bool = False,
    ) -> Progress:
        """Search until `budget` evaluations in all, an answer is needed, or `keep_going` fails.

        `as_refreshed` says that the answers are those that stood at a refresh. Its clustering then
        stays the result, unless the label has shown a better one.
        """
        search = self.search
        if self.labelled:
            findings = self._advance_labelled(self.labelled, budget, answers, keep_going)
        else:
            earlier = [self.reused.anchor] if self.reused else []
            findings = self.rated.advance(
                budget, [*self.reused_answers, *answers], keep_going, earlier
            )
        if as_refreshed and (kept := self._refreshed_result()):
            findings = replace(findings, best=kept)
        progress = Progress(
            **vars(findings),
            checkpoint=pack(self._dump()),
            journal=write_entry(search.visits, search.q),
            evaluations=search.evaluations,
            improvements=search.improvements,
        )
        search.visits, search.improvements, search.q.changed = [], [], {}
        return progress

    def _advance_labelled(
        self,
        labelled: LabelledSearch,
        budget: int,
        answers: Sequence[Answer],
        keep_going: Callable[[], bool],
    ) -> Findings:
        """The label has the budget. Once that is spent, answers weigh in: reused ones only
        beside the session's own, or another's taste would pull the result from the label."""
        findings = labelled.advance(budget, keep_going)
        self._by_label = findings.best or self._by_label
        log = [*self.reused_answers, *answers] if answers else []
        if findings.status == "running" or not (log or self.rated.rounds):
            return findings
        self._by_label = self._by_label or labelled.result()
        if not log:
            self.rated.rewind([])
            return Findings("finished", self._by_label)
        mixed = self.rated.advance(budget, log, keep_going, [self._by_label])
        return replace(mixed, best=mixed.best or findings.best)

    def _refreshed_result(self) -> Clustering | None:
        assert self.reused is not None
        anchor = self.reused.anchor
        if not self.labelled:
            return anchor
        found = self._by_label
        return found if found and np.array_equal(found.assignments, anchor.assignments) else None

    def _dump(self) -> dict[str, ArrayLike]:
        return (
            nest("search", self.search.dump())
            | nest("rated", self.rated.dump())
            | nest("labelled", self.labelled.dump() if self.labelled else {})
        )
