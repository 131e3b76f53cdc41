"""Which clustering to return, and which to ask about next."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Mask, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.by_feedback import scales, tuning
from clustune.engine.by_feedback.belief import Belief
from clustune.engine.by_feedback.drafting import Drafter
from clustune.engine.by_feedback.similarity import Partitions, similarities
from clustune.engine.log import Answer
from clustune.engine.orders.drafts import Draft

TRIES_A_SHORTLIST, MOST_TRIES = 4, 40
"""Where orders reshape hypotheses, which is slow and makes many of them alike."""


class Choice:
    def __init__(self, belief: Belief, drafter: Drafter, log: Sequence[Answer]) -> None:
        self.belief, self._drafter, self._sample = belief, drafter, belief.sample
        self._seen = self._sample.all_shown(log)
        self._reused = np.array([answer.reused for answer in log for _ in answer.shown], bool)
        self._answered = self._sample.partitions_of(self._seen)
        self._is_judged = any(answer.said.is_about_rows for answer in log)
        self._leading: list[Draft] = []
        """The drafts for the best clustering, which can be questions too."""
        self._between = similarities(belief.particles, belief.particles)
        chances = belief.posterior * (drafter.kept + 1e-9)
        chances[belief.which] += 1
        self._ranked: Rows = np.argsort(-chances, kind="stable")
        """The particles, and then the likeliest of the other hypotheses."""

    def best(self, rivals: Sequence[Clustering] = ()) -> Draft | Clustering:
        """The highest reward, among drafts on the sample and clusterings of the whole table."""
        belief, sample, drafter = self.belief, self._sample, self._drafter
        listed = self._ranked[: len(belief.which) + tuning.SHORTLIST // 4]
        partitions = drafter.locked(belief.partitions(listed))
        rewards = belief.rewards(partitions) * np.sqrt(drafter.kept[listed].clip(0))
        leaders = listed[np.argsort(-(rewards - self._lopsided(partitions)), kind="stable")]
        drafts = [drafter.of(at, tuning.PROPOSAL_STEPS) for at in leaders[: tuning.FINALISTS - 1]]
        if sample.by_centres:
            drafts.append(drafter.consensus(leaders[0]))

        known = [*map(sample.known, rivals), *self._seen]
        fit = np.flatnonzero([each.k in sample.ks or drafter.takes_any_k for each in known])
        own = sample.partitions_of(known[at] for at in fit)
        liked = fit[np.argsort(-belief.rewards(own), kind="stable")].tolist()
        places = list(islice((at for at in liked if drafter.is_ready(known[at].whole())), 1))
        ready = [known[at].whole() for at in places]
        if drafter.binds:
            favourites = dict.fromkeys([*range(len(rivals)), *liked[:1]])
            drafts += [
                drafter.from_whole(known[at].whole()) for at in favourites if at not in places
            ]
        made = [draft for draft in drafts if draft] or [drafter.last_resort()]
        self._leading = made
        groups = [sample.partition_of(each).groups[0] for each in ready]
        partitions = sample.partitions([*groups, *(draft.leaves for draft in made)])
        scores = belief.rewards(partitions)
        scores[len(ready) :] -= tuning.LOYALTY + self._lopsided(partitions)[len(ready) :]
        if sample.by_centres:
            scores -= np.count_nonzero(partitions.sizes, axis=1) < drafter.fewest_clusters
        choices: list[Draft | Clustering] = [*ready, *made]
        return choices[int(scores.argmax())]

    def proposals(self, count: int, taken: Sequence[Draft] = ()) -> list[Draft]:
        """Fewer if nothing distinct is left. Those `taken` are shown with them."""
        found = list(taken)
        for most_alike in (tuning.VISIBLY_DIFFERENT, tuning.DISTINCT):
            while len(found) < count and (draft := self._question(most_alike, found)):
                found.append(draft)
        return found[len(taken) :]

    def _question(self, most_alike: float, taken: list[Draft]) -> Draft | None:
        beside, others = next(iter(taken), None), self._partitions(taken)
        # Asking about something very like a reused favourite shows whether it still is one.
        limits = np.where(self._reused, 1 - 1e-6, most_alike)

        def unasked(partitions: Partitions) -> Mask:
            new = (similarities(partitions, self._answered) < limits).all(axis=1)
            return np.asarray(new & (similarities(partitions, others) < most_alike).all(axis=1))

        def is_fit(own: Partitions) -> bool:
            return bool(
                unasked(own)[0] and np.count_nonzero(own.sizes) >= self._drafter.fewest_clusters
            )

        finalists = []
        candidates = self._by_appeal(unasked, beside)
        for tried, at in enumerate(
            islice(candidates, MOST_TRIES if self._drafter.reshapes else None)
        ):
            draft = self._drafter.of(at, tuning.PROPOSAL_STEPS * (tried < 2 * tuning.FINALISTS))
            if draft and is_fit(self._partitions([draft])):
                finalists.append(draft)
            if finalists and tried + 1 >= tuning.FINALISTS:
                break
        finalists += [draft for draft in self._leading if is_fit(self._partitions([draft]))]
        if not finalists:
            return None
        return finalists[int(self._appeal(self._partitions(finalists), beside).argmax())]

    def _by_appeal(
        self, unasked: Callable[[Partitions], Mask], beside: Draft | None
    ) -> Iterator[int]:
        """A shortlist at a time."""
        size = len(self.belief.which) + self._sample.scaled(tuning.SHORTLIST, 32)
        for start in range(0, len(self._ranked), size):
            listed = self._ranked[start : start + size]
            partitions = self._drafter.locked(self.belief.partitions(listed))
            if len(new := np.flatnonzero(unasked(partitions))):
                appeal = (
                    self._appeal(partitions.take(new), beside) * self._drafter.kept[listed[new]]
                )
                order = listed[new[np.argsort(-appeal, kind="stable")]].tolist()
                yield from order[: TRIES_A_SHORTLIST if self._drafter.reshapes else None]

    def _partitions(self, drafts: Sequence[Draft]) -> Partitions:
        return self._sample.partitions([draft.leaves for draft in drafts])

    def _lopsided(self, partitions: Partitions) -> Mask:
        """A few stray rows beside nearly all the others are shown only once answers ask for it."""
        shares, (most, least) = partitions.sizes / len(self._sample), tuning.LOPSIDED
        strays = ((shares > 0) & ((shares < least) | (partitions.sizes <= 4))).any(axis=1)
        return np.asarray(strays & (shares.max(axis=1) > most) & (not self._is_judged))

    def _appeal(self, partitions: Partitions, beside: Draft | None) -> Floats:
        """For each candidate: how far its answer is expected to move the posterior's mean
        co-assignment of the rows, and a bonus for its reward."""
        belief, table = self.belief, scales.STARS
        alike: Floats32 = similarities(partitions, belief.particles)
        # A candidate that is a particle drawn only once seems far likelier than it is.
        own = (alike > 1 - 1e-6) & (belief.mass * tuning.PARTICLES < 1.5)
        alike = np.where(own, np.where(own, 0, alike).max(axis=1, keepdims=True), alike)
        steps = scales.steps(alike)
        if beside is not None:
            other = similarities(self._partitions([beside]), belief.particles)
            steps, table = scales.lead(steps, scales.steps(other)), scales.PREFERENCES
        by_particle = np.einsum("ps,ats->pta", belief.scale_chances, table)
        joint = by_particle[np.arange(len(belief.mass)), steps].transpose(0, 2, 1) * belief.mass
        chances = joint.sum(axis=2, keepdims=True)
        shift = joint - chances * belief.mass
        moved = (((shift @ self._between) * shift) / chances).sum(axis=(1, 2))
        reward = (alike * belief.mass).sum(axis=1)
        appeal: Floats = moved / (moved.max(initial=0) + 1e-9)
        appeal += tuning.REWARD_BONUS * reward / (reward.max(initial=0) + 1e-9)
        # Rounded, so that the order in which a matrix product is summed cannot break a tie.
        return (appeal - 2 * self._lopsided(partitions)).round(6)
