"""A search for the clustering that an analyst wants. Its outcome is a function of the log."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.base.clustering import Clustering
from clustune.engine.base.packing import Saved, nest, part
from clustune.engine.base.progress import Findings
from clustune.engine.by_feedback import tuning
from clustune.engine.by_feedback.belief import Belief, Tally, log_total
from clustune.engine.by_feedback.choice import Choice
from clustune.engine.by_feedback.drafting import Drafter
from clustune.engine.by_feedback.natural.rounds import Rounds
from clustune.engine.by_feedback.outlook import outlook
from clustune.engine.by_feedback.past import PastResults
from clustune.engine.by_feedback.recipes.recipes import Recipes, columns_key
from clustune.engine.by_feedback.sample import Known, Sample, choose_rows
from clustune.engine.by_feedback.similarity import similarities
from clustune.engine.log import Answer, standing
from clustune.engine.measures.compare import match_ids
from clustune.engine.orders.constraints import Constraints
from clustune.engine.orders.drafts import Draft
from clustune.engine.orders.enforcer import obeying
from clustune.engine.problem import Problem
from clustune.engine.search.loop import Search


class RatedSearch:
    def __init__(self, problem: Problem, ledger: Search | None) -> None:
        """`ledger` counts and journals the evaluations, unless they are a label's to spend."""
        self.problem, self.ledger = problem, ledger
        self._rounds: Rounds | None = None
        self._recipes: Recipes | None = None
        self._saved: Saved = {}
        """Loaded once the log says which k and which columns are wanted."""

    def advance(
        self,
        budget: int,
        log: Sequence[Answer],
        constraints: Sequence[Constraints],
        keep_going: Callable[[], bool],
        rivals: Sequence[Clustering] = (),
        results: Sequence[Clustering] = (),
    ) -> Findings:
        """`constraints` are those before the log and after each answer. `rivals` were found by
        other means, the best first, and compete as they are. Earlier sessions' `results` do
        too, and are proposed first."""
        rounds, recipes = self._for(constraints[-1])
        before = list(rounds.done)
        while not rounds.follow(log, constraints, budget, [*rivals[:1], *results[1:]]):
            if not keep_going():
                return Findings("running")
        weighed = [answer for answer in standing(log) if answer.said.is_about_rows]
        columns = columns_key(constraints[-1])
        changed = max(
            (at for at, c in enumerate(constraints) if columns_key(c) != columns), default=0
        )
        settled = {*log[:changed], *(answer for answer in log if answer.reused)}
        while not recipes.follow(weighed, sum(answer in settled for answer in weighed)):
            pass
        past = PastResults(rounds.sample, results, log, constraints[-1])
        findings = self._findings(self._belief(log, past), log, constraints[-1], rivals, past)
        if self.ledger and findings.best and rounds.done != before:
            self.ledger.improvements.append((self.ledger.evaluations, findings.best.reward))
        return findings

    def _for(self, constraints: Constraints) -> tuple[Rounds, Recipes]:
        saved, self._saved, asked = self._saved, {}, constraints.asked_k
        if self._rounds is None or self._rounds.sample.asked_k != asked:
            self._rounds = Rounds(
                Sample(self.problem, choose_rows(self.problem, asked), asked), self.ledger
            )
            self._recipes = None
        sample = self._rounds.sample
        if self._recipes is None or self._recipes.columns != columns_key(constraints):
            self._recipes = Recipes(sample, constraints)
        # A checkpoint of format 1 has no `asked_k`, and its rounds are run again from the log.
        if saved.get("asked_k") == (asked or 0):
            self._rounds = Rounds(sample, self.ledger)
            self._rounds.load(part("natural", saved))
            self._recipes.load(part("recipes", saved))
        return self._rounds, self._recipes

    def _belief(self, log: Sequence[Answer], past: PastResults) -> Belief:
        """Remarks on columns are part of the recipes' prior, so they are put in the others' too."""
        assert self._rounds is not None
        assert self._recipes is not None
        natural, said = self._rounds.kind, standing(log)
        share = tuning.NATURAL_SHARE
        prior = natural.log_prior - log_total(natural.log_prior)
        prior += Tally.of([natural], [a for a in said if not a.said.is_about_rows]).log_likelihood()
        prior += np.log(share) - tuning.NAMED_REPRIEVE * log_total(prior)
        kinds = [natural._replace(log_prior=prior), *self._recipes.kinds(1 - share)]
        about_rows = [answer for answer in said if answer.said.is_about_rows]
        return Belief(self._rounds.sample, kinds, about_rows, past.kind())

    def _findings(
        self,
        belief: Belief,
        log: Sequence[Answer],
        constraints: Constraints,
        rivals: Sequence[Clustering],
        past: PastResults,
    ) -> Findings:
        assert self._rounds is not None
        assert self._recipes is not None
        problem, sample, edited = self.problem, belief.sample, constraints.edited
        drafter = Drafter(
            belief, self._rounds.pool, [*self._recipes.populations, past], constraints
        )
        choice = Choice(belief, drafter, log)
        count, rivals = 1 + (problem.options.proposals == "pairs"), [*rivals, *past.results]
        due = [] if edited else past.due()[:count]
        taken = [Draft(c.tree, c.assignments[sample.rows]) for c in ([edited] if edited else due)]
        chosen = [
            past.undisputed() or choice.best([*rivals, edited] if edited else rivals),
            *due,
            *choice.proposals(count, taken),
        ]
        whole = [each.finished(problem) if isinstance(each, Draft) else each for each in chosen]
        whole = [obeying(problem, constraints, each) for each in whole]
        partitions = sample.partitions([each.assignments[sample.rows] for each in whole])
        agreement = belief.agreement(partitions)
        rewards = belief.rewards(partitions, agreement).tolist()
        best, *proposals = (
            replace(each, reward=reward) for each, reward in zip(whole, rewards, strict=True)
        )

        judged = sample.all_shown(answer for answer in log if not answer.reused)
        judged += [sample.known(edited)] if edited else []
        best = constraints.locks.naming(
            _under_ids(sample, best, [*map(sample.known, rivals), *judged])
        )
        for at, proposal in list(enumerate(proposals))[len(due) :]:
            earlier = [*map(sample.known, proposals[:at])] or judged[-1:]
            named = _under_ids(sample, proposal, [*earlier, sample.known(best)])
            proposals[at] = constraints.locks.naming(named)
        if edited:
            proposals.insert(
                0, replace(edited, reward=float(belief.rewards(sample.partition_of(edited))[0]))
            )
        return Findings(
            "awaiting_feedback" if proposals else "finished",
            best,
            tuple(proposals),
            outlook(float(agreement[0]), log, not proposals, list(constraints.unmet.values())),
        )

    def dump(self) -> dict[str, ArrayLike]:
        if self._saved or self._rounds is None or self._recipes is None:
            return dict(self._saved)
        saved = nest("natural", self._rounds.dump()) | nest("recipes", self._recipes.dump())
        return saved | {"asked_k": self._rounds.sample.asked_k or 0}

    def load(self, saved: Saved) -> None:
        self._saved = saved


def _under_ids(sample: Sample, clustering: Clustering, known: list[Known]) -> Clustering:
    """Ids follow the most similar known clustering: an unrelated one would shuffle them. They
    skip no number, unless the clustering is that very one."""
    if not known:
        return clustering
    others = sample.partitions_of(known)
    nearest = known[int(similarities(sample.partition_of(clustering), others).argmax())].whole()
    matched = match_ids(nearest, clustering)
    if np.array_equal(matched.ids[matched.assignments], nearest.ids[nearest.assignments]):
        return matched
    ids = matched.ids.copy()
    ids[ids >= len(ids)] = np.setdiff1d(np.arange(len(ids)), ids)
    return replace(matched, ids=ids)
