"""A session's whole search, advanced a slice at a time. This is all that the service drives."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.base.clustering import Clustering
from clustune.engine.base.packing import nest, pack, part, unpack
from clustune.engine.base.progress import Findings, Progress
from clustune.engine.by_feedback.natural.maker import new_ledger
from clustune.engine.by_feedback.session import RatedSearch
from clustune.engine.by_label.session import LabelledSearch
from clustune.engine.log import Answer
from clustune.engine.orders.book import OrderBook
from clustune.engine.orders.enforcer import obeying
from clustune.engine.problem import RATED_BUDGET, Problem
from clustune.engine.reuse.collect import collect
from clustune.engine.reuse.experience import Experience
from clustune.engine.reuse.reused import ReusedExperience
from clustune.engine.search.journal import write_entry


class Run:
    def __init__(
        self,
        problem: Problem,
        reused: ReusedExperience | None = None,
        orders: Sequence[Answer] = (),
        book: OrderBook | None = None,
    ) -> None:
        """A labelled search obeys `orders` from its start, and proposes nothing for their sake."""
        self.book, self._orders = book or OrderBook(problem), orders
        self.problem, self.reused = problem, reused
        self.reused_answers = reused.answers if reused else []
        self.refreshed = bool(reused and reused.refresh)
        self.labelled = None if problem.label is None else LabelledSearch(problem, reused)
        self.search = self.labelled.search if self.labelled else new_ledger(problem)
        self.rated = RatedSearch(problem, None if self.labelled else self.search)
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
            earlier, past = ([self.reused.anchor], self.reused.rivals) if self.reused else ([], [])
            log = [*self.reused_answers, *answers]
            constraints = self.book.fold(log)
            findings = self.rated.advance(budget, log, constraints, keep_going, earlier, past)
        if as_refreshed and self._refresh_stands:
            assert self.reused is not None
            now = self.book.fold([*self.reused_answers, *answers] if answers else [])[-1]
            findings = replace(findings, best=obeying(self.problem, now, self.reused.anchor))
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
        log = [*self.reused_answers, *answers] if answers else []
        constraints = self.book.fold(log or self._orders)
        findings = labelled.advance(budget, constraints[-1], keep_going)
        if findings.status == "running":
            return findings
        self._by_label = best = findings.best or labelled.result(constraints[-1])
        if not log:
            return Findings("finished", best)
        # The first rival founds hypotheses, so it is one that later orders don't change.
        rivals = [labelled.result(constraints[0]), best]
        mixed = self.rated.advance(RATED_BUDGET, log, constraints, keep_going, rivals)
        return replace(mixed, best=mixed.best or findings.best)

    @property
    def _refresh_stands(self) -> bool:
        """It does unless the label has shown a better clustering."""
        assert self.reused is not None
        found = self._by_label if self.labelled else self.reused.anchor
        return bool(found and np.array_equal(found.assignments, self.reused.anchor.assignments))

    def _dump(self) -> dict[str, ArrayLike]:
        return (
            nest("search", self.search.dump())
            | nest("rated", self.rated.dump())
            | nest("labelled", self.labelled.dump() if self.labelled else {})
        )
