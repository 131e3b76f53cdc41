"""Large problems breathe, and get the results that they would without."""

import threading

import numpy as np
import pytest

from clustune.engine.base import threads
from clustune.engine.base.breathing import Abandoned, breathing
from clustune.engine.by_feedback.consensus import consensus
from clustune.engine.clusterers.guided_kmeans import Guidance, guide
from clustune.engine.kernels import stretches
from clustune.engine.kernels.assignment import assign
from clustune.engine.kernels.distance import distances, own_distances
from clustune.engine.kernels.kmeans import best_centres, kmeans
from clustune.engine.kernels.neighbours import neighbourhood
from clustune.errors import InvalidInputError
from tests.engine.problems import category, customers, define, equal_weights

PROBLEM = define(customers()[0], k=5)
POINTS, WEIGHTS, P = PROBLEM.points, equal_weights(PROBLEM), 2.5
START = POINTS.as_centres(np.array([0, 0, 1, 2, 3]))
"""One centre is doubled, so a cluster must be refilled."""
GROUPS = (np.arange(len(POINTS)) % 3).astype(np.int32)
OTHERS = np.random.default_rng(0).integers(3, size=(6, len(POINTS)), dtype=np.int16)

WORK = {
    "assign": lambda: [assign(POINTS, WEIGHTS, START, P)],
    "distances": lambda: [distances(POINTS, WEIGHTS, START, P)],
    "own_distances": lambda: [own_distances(POINTS, WEIGHTS, START, GROUPS, P)],
    "kmeans": lambda: kmeans(POINTS, WEIGHTS, START, P),
    "best_centres": lambda: [best_centres(POINTS, WEIGHTS, 4, P, np.random.default_rng(0), 3)],
    "neighbourhood": lambda: neighbourhood(POINTS, WEIGHTS, P, 3),
    "guide": lambda: guide(POINTS, GROUPS, WEIGHTS, START[1:], P, Guidance(4, 0.5, 0)),
    "consensus": lambda: [consensus(OTHERS, np.full(6, 1 / 6), GROUPS)],
}


def with_breaths(work):
    breaths = []
    with breathing(lambda: breaths.append(None)):
        return work(), len(breaths)


@pytest.mark.parametrize("name", WORK)
def test_work_in_stretches_breathes_and_gives_the_same(name, monkeypatch):
    whole, few = with_breaths(WORK[name])
    monkeypatch.setattr(stretches, "STRETCH_COST", 20_000)
    stretched, many = with_breaths(WORK[name])
    assert many > few + 2
    # Only the guide's sums are taken in another order.
    for one, other in zip(whole, stretched, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-3 * (name == "guide"), rtol=0)


def test_abandoned_work_ends_on_every_thread(monkeypatch):
    monkeypatch.setattr(threads, "_count", 2)
    done = []

    def stop_after_three():
        if len(done) >= 3:
            raise Abandoned

    with breathing(stop_after_three), pytest.raises(Abandoned):
        threads.run_all(done.append, range(100), threads.WORTH_A_THREAD)
    assert len(done) <= 4


def test_a_search_does_not_wait_for_a_pool_that_others_have_filled(monkeypatch):
    freed = threading.Event()
    others = [threads._pool.submit(freed.wait, 60) for _ in range(threads._count)]
    monkeypatch.setattr(threads, "_count", 2)
    assert threads.run_all(abs, [-1, -2, -3], threads.WORTH_A_THREAD) == [1, 2, 3]
    assert not any(other.done() for other in others)
    freed.set()


def test_centres_past_the_limit_are_refused_with_the_k_that_fits():
    rng = np.random.default_rng(0)
    columns = [category(f"c{at}", rng.permutation(5_000) % 1_000) for at in range(50)]
    with pytest.raises(InvalidInputError, match="k can be at most 62"):
        define(columns, k=500)
    assert define(columns, k=62).k == 62
