"""New hypotheses after an answer: what the answer suggests, and successors of the likely ones."""

import numpy as np

from clustune.engine.base.answers import Answer, ClusterRemark, ColumnRemark, Skip
from clustune.engine.base.arrays import Ints, Mask
from clustune.engine.by_feedback import starts
from clustune.engine.by_feedback.belief import Belief
from clustune.engine.by_feedback.consensus import consensus
from clustune.engine.by_feedback.log import clusterings_in, features_of
from clustune.engine.by_feedback.maker import HypothesisMaker
from clustune.engine.by_feedback.mixtures import FORMS
from clustune.engine.by_feedback.pool import Hypothesis, in_order_of_appearance
from clustune.engine.by_feedback.remarks import members
from clustune.engine.kernels.assignment import assign
from clustune.engine.kernels.distance import distances
from clustune.engine.kernels.kmeans import cluster_means, seed_centres

PARENTS = 6
CLIMB = 16
SUGGESTED = 0.001
"""The share of the prior for a hypothesis that an answer brought up."""
REUSED = 0.01


def follow(maker: HypothesisMaker, answer: Answer) -> None:
    """Offer the groupings that an answer points to."""
    sample = maker.sample
    for shown in [] if isinstance(answer, Skip) else clusterings_in(answer):
        worth = REUSED if answer.reused else SUGGESTED / 10
        seen = Hypothesis(in_order_of_appearance(shown.assignments), shown.weights, worth)
        if sample.by_centres or not answer.reused:
            maker.offer(seen)
        if answer.reused:
            maker.cluster(seen.weights, seen, worth)
    if isinstance(answer, ClusterRemark) and members(answer, answer.cluster).any():
        for _ in range(sample.scaled(3)):
            edited = _edited(maker, answer)
            if sample.by_centres:
                maker.offer(edited)
            maker.cluster(sample.explaining(edited.groups), edited, SUGGESTED)
    elif isinstance(answer, ColumnRemark) and answer.remark == "matters":
        features = features_of(answer.column, sample.problem.space)
        for feature in np.flatnonzero(features & maker.allowed)[:3]:
            starts.from_column(maker, int(feature), SUGGESTED)
    elif isinstance(answer, ColumnRemark):
        starts.without(maker, features_of(answer.column, sample.problem.space), SUGGESTED)


def grow(maker: HypothesisMaker, belief: Belief) -> None:
    sample, pool, rng = maker.sample, belief.pool, maker.rng
    count = min(sample.scaled(PARENTS), pool.room // 50)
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
    starts.at_random(maker, SUGGESTED)
    best_first = belief.which[np.argsort(-belief.rewards(belief.particles), kind="stable")]
    leaders = [pool[at] for at in best_first[:4]]
    towards = consensus(belief.particles.groups, belief.mass, leaders[0].groups)
    same_k = [leader for leader in leaders if leader.groups.max() == towards.max()]
    maker.climb(same_k, towards, sample.scaled(CLIMB, 4))


def _regrouped(maker: HypothesisMaker, parent: Hypothesis) -> Ints:
    """Split one group and merge two others; where k is open, maybe only one of the two."""
    k, rng = int(parent.groups.max()) + 1, maker.rng
    wanted = int(np.clip(k + rng.integers(-1, 2), maker.sample.ks[0], maker.sample.ks[-1]))
    if wanted < k:
        return _merged(maker, parent, -1)
    chosen = parent.groups[rng.integers(len(parent.groups))]
    halved = parent._replace(groups=_split(maker, parent, parent.groups == chosen))
    return halved.groups if wanted > k else _merged(maker, halved, chosen)


def _edited(maker: HypothesisMaker, remark: ClusterRemark) -> Hypothesis:
    """The clustering with the remark carried out and, if k is fixed, its k restored elsewhere."""
    sample, shown, inside = maker.sample, remark.clustering, members(remark, remark.cluster)
    groups = in_order_of_appearance(shown.assignments)
    weights = shown.weights
    if (belief := maker.reward.belief) is not None:
        weights = (weights + belief.pool[belief.draw(1, maker.rng.random())[0]].weights) / 2
    edited, own = Hypothesis(groups, weights, SUGGESTED), int(groups[inside.argmax()])
    if remark.remark == "split":
        edited = edited._replace(groups=_split(maker, edited, inside))
        if edited.groups.max() >= sample.ks[-1]:
            edited = edited._replace(groups=_merged(maker, edited, own))
        return edited
    if remark.remark == "merge":
        inside = inside | members(remark, remark.other)
        edited = edited._replace(groups=in_order_of_appearance(np.where(inside, own, groups)))
        if edited.groups.max() + 1 in sample.ks:
            return edited
    if inside.all():
        return edited._replace(groups=_split(maker, edited, inside))
    if remark.remark == "merge":
        chosen = edited.groups[maker.rng.choice(np.flatnonzero(~inside))]
        return edited._replace(groups=_split(maker, edited, edited.groups == chosen))
    rest = np.zeros(len(groups), np.int32)
    rest[~inside] = 1 + _divided(maker, edited, ~inside, int(groups.max()))
    return edited._replace(groups=in_order_of_appearance(rest))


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
