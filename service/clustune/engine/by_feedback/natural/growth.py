"""New hypotheses after an answer: what the answer suggests, and successors of the likely ones."""

import numpy as np

from clustune.engine.base.arrays import Ints, Mask
from clustune.engine.by_feedback import tuning
from clustune.engine.by_feedback.belief import Belief
from clustune.engine.by_feedback.consensus import consensus
from clustune.engine.by_feedback.natural import starts
from clustune.engine.by_feedback.natural.maker import HypothesisMaker
from clustune.engine.by_feedback.natural.mixtures import FORMS
from clustune.engine.by_feedback.natural.pool import Hypothesis, Pool, in_order_of_appearance
from clustune.engine.kernels.assignment import assign
from clustune.engine.kernels.distance import distances
from clustune.engine.kernels.kmeans import cluster_means, seed_centres
from clustune.engine.log import Answer
from clustune.engine.orders.constraints import Constraints


def follow(maker: HypothesisMaker, answer: Answer) -> None:
    """Offer the clusterings that an answer was about."""
    sample, worth = (
        maker.sample,
        tuning.REUSED_SHARE if answer.reused else tuning.SUGGESTED_SHARE / 10,
    )
    for shown in answer.shown.values() if answer.said.is_about_rows else ():
        seen = Hypothesis(
            in_order_of_appearance(shown.assignments[sample.rows]), shown.weights, worth
        )
        if sample.by_centres or not answer.reused:
            maker.offer(seen)
        if answer.reused:
            maker.cluster(seen.weights, seen, worth)


def follow_columns(maker: HypothesisMaker, before: Constraints | None, after: Constraints) -> None:
    """Start afresh from the columns that were just named, and without those just left out."""
    named, allowed = (before.named, before.allowed) if before else ((), True)
    for column in [name for name in after.named if name not in named][: tuning.PARENTS]:
        features = maker.sample.problem.space.features_of(column)
        for feature in np.flatnonzero(features & maker.allowed)[:3]:
            starts.from_column(maker, int(feature), tuning.SUGGESTED_SHARE)
    if (dropped := allowed & ~after.allowed).any():
        starts.without(maker, dropped, tuning.SUGGESTED_SHARE)


def grow(maker: HypothesisMaker, belief: Belief, pool: Pool) -> None:
    sample, rng = maker.sample, maker.rng
    count = min(sample.scaled(tuning.PARENTS), pool.room // 50)
    if not count:
        return
    likely = [pool[at] for at in belief.draw(count, rng.random())]
    for parent in likely:
        related = sample.dependence.related(parent.groups)
        mixed = (parent.weights + sample.explaining(parent.groups) * related) / 2
        maker.cluster(mixed * rng.lognormal(0, 1.0, len(mixed)), parent)
        maker.cluster(parent.weights * rng.lognormal(0, 0.5, len(mixed)), parent)
        regrouped = maker.cluster(mixed, parent._replace(groups=_regrouped(maker, parent)))
        maker.mix(regrouped, np.flatnonzero(related), FORMS[rng.integers(len(FORMS))])
    starts.at_random(maker, tuning.SUGGESTED_SHARE)
    best_first = belief.which[np.argsort(-belief.rewards(belief.particles), kind="stable")]
    leaders = [pool[at] for at in best_first[:4]]
    towards = consensus(belief.particles.groups, belief.mass, leaders[0].groups)
    same_k = [leader for leader in leaders if leader.groups.max() == towards.max()]
    maker.climb(same_k, towards, sample.scaled(tuning.CLIMB, 4))


def _regrouped(maker: HypothesisMaker, parent: Hypothesis) -> Ints:
    """Split one group and merge two others; where k is open, maybe only one of the two."""
    k, rng = int(parent.groups.max()) + 1, maker.rng
    wanted = int(np.clip(k + rng.integers(-1, 2), maker.sample.ks[0], maker.sample.ks[-1]))
    if wanted < k:
        return _merged(maker, parent, -1)
    chosen = parent.groups[rng.integers(len(parent.groups))]
    halved = parent._replace(groups=_split(maker, parent, parent.groups == chosen))
    return halved.groups if wanted > k else _merged(maker, halved, chosen)


def _divided(maker: HypothesisMaker, hypothesis: Hypothesis, rows: Mask, parts: int) -> Ints:
    """The rows' nearest of that many seeded centres, after one move to the means."""
    points, p, weights = (
        maker.sample.points.take(np.flatnonzero(rows)),
        maker.sample.p,
        hypothesis.weights,
    )
    seeded = assign(points, weights, seed_centres(points, weights, parts, p, maker.rng), p)
    return assign(points, weights, cluster_means(points, seeded, parts), p)


def _split(maker: HypothesisMaker, hypothesis: Hypothesis, rows: Mask) -> Ints:
    """One half of the rows becomes the last group."""
    groups = hypothesis.groups.copy()
    if (half := _divided(maker, hypothesis, rows, 2) == 1).any() and not half.all():
        groups[np.flatnonzero(rows)[half]] = groups.max() + 1
    return groups


def _merged(maker: HypothesisMaker, hypothesis: Hypothesis, halved: int) -> Ints:
    """Join two groups that are cheap to join, other than `halved` and its other half, the last."""
    sample, groups = maker.sample, hypothesis.groups
    centres, sizes = sample.means(groups), np.bincount(groups)
    apart = distances(sample.points, hypothesis.weights, centres, sample.p)
    # [centre, group]: what the group's rows lose by going to that centre.
    loss = np.array([np.bincount(groups, row, len(sizes)) for row in apart])
    loss = (loss - loss.diagonal()) * maker.rng.lognormal(0, 0.7, loss.shape)
    np.fill_diagonal(loss, np.inf)
    if halved >= 0 and len(sizes) > 2:
        loss[halved, -1] = loss[-1, halved] = np.inf
    into, gone = np.unravel_index(loss.argmin(), loss.shape)
    return in_order_of_appearance(np.where(groups == gone, into, groups).astype(np.int32))
