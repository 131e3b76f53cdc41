"""A slow, obvious twin for each compiled routine of the search, in float64."""

import numpy as np


def indicators(points, category):
    slots = points.offsets[category + 1] - points.offsets[category]
    return np.eye(slots)[points.codes[:, category]]


def gaps(points, centre, p):
    """[row, column]"""
    columns = list(np.abs(points.numbers - centre[: points.offsets[0]].astype(float)).T)
    for category in range(points.codes.shape[1]):
        shares = centre[points.offsets[category] : points.offsets[category + 1]]
        apart = (np.abs(indicators(points, category) - shares) ** p).sum(axis=1)
        unseen = points.codes[:, category] == len(shares) - 1
        columns.append(np.where(unseen, 1, (apart / 2) ** (1 / p)))
    return np.transpose(columns)


def distances(points, weights, centres, p):
    return np.array([(gaps(points, centre, p) ** p @ weights) ** (1 / p) for centre in centres])


def cluster_means(points, assignments, k):
    blocks = [indicators(points, category) for category in range(points.codes.shape[1])]
    rows = np.hstack([points.numbers.astype(float), *blocks])
    members = [rows[assignments == cluster] for cluster in range(k)]
    return np.array([each.sum(axis=0) / max(len(each), 1) for each in members])


def lloyd(points, weights, centres, p, iterations):
    assignments = distances(points, weights, centres, p).argmin(axis=0)
    for _ in range(iterations):
        centres = cluster_means(points, assignments, len(centres))
        assignments = distances(points, weights, centres, p).argmin(axis=0)
    return centres, assignments


def cluster_variances(points, groups, k):
    blocks = [indicators(points, category) for category in range(points.codes.shape[1])]
    return np.array(
        [
            [
                *points.numbers[groups == group].astype(float).var(axis=0),
                *(block[groups == group].var(axis=0).sum() / 2 for block in blocks),
            ]
            for group in range(k)
        ]
    )


def information_gain(assignments, labels):
    def entropy(values):
        shares = np.unique(values, return_counts=True)[1] / len(values)
        return -(shares * np.log2(shares)).sum()

    assignments, labels = assignments[labels >= 0], labels[labels >= 0]
    left = sum(
        np.mean(assignments == cluster) * entropy(labels[assignments == cluster])
        for cluster in np.unique(assignments)
    )
    return (entropy(labels) - left) / entropy(labels)


def row_scores(points, rates, centres, p, labels, counts, by_likelihood):
    """[column, row], by central differences."""
    terms = np.array([gaps(points, centre, p) ** p for centre in centres])
    chances = ((counts + 0.5) / (counts + 0.5).sum(axis=1, keepdims=True))[:, labels]

    def fit(rates):
        odds = np.exp(-terms @ rates)
        belongs = odds / odds.sum(axis=0)
        if by_likelihood:
            return np.log((belongs * chances).sum(axis=0))
        return (belongs * np.log(chances)).sum(axis=0)

    steps = 1e-4 * np.eye(len(rates))
    return (
        np.array([fit(rates + step) - fit(rates - step) for step in steps]) / 2e-4 * (labels >= 0)
    )


def newton_step(scores, rates, sizes, caution, ridge, sweeps):
    curvature = scores @ scores.T + np.diag(sizes * (ridge + caution))
    slope, step = scores.sum(axis=1) - ridge * sizes * rates, np.zeros(len(rates))
    for j in list(range(len(rates))) * sweeps:
        step[j] += (slope[j] - curvature[j] @ step) / curvature[j, j]
        step[j] = max(step[j], 1e-4 * rates.mean() - rates[j])
    return rates + step


def scale(values, feature):
    scaled = (np.where(np.isnan(values), feature.median, values) - feature.low) / feature.span
    edge = scaled.clip(-0.5, 1.5)
    return edge + 0.01 * np.sign(scaled) * np.log1p(np.abs(scaled - edge))


def value_iteration(rewards, transitions, discount):
    """Q by pair. `transitions` lists (state, action, state reached), repeats included."""
    q = {(state, action): 0.0 for state, action, _ in transitions}
    for _ in range(400):
        value = {
            state: max([reward, *(each for pair, each in q.items() if pair[0] == state)])
            for state, reward in rewards.items()
        }
        q = {
            pair: np.mean(
                [
                    (1 - discount) * rewards[reached] + discount * value[reached]
                    for *left, reached in transitions
                    if tuple(left) == pair
                ]
            )
            for pair in q
        }
    return q
