"""After any sequence of orders, ratings and undos, every order in force holds."""

import numpy as np
import pytest

from benchmarks.ratings import saying
from clustune.engine.base.clustering import Clustering
from clustune.engine.orders.book import OrderBook
from clustune.engine.predict.model import Model
from clustune.errors import ConflictError
from tests.engine.by_feedback.rig import Session, ids_of
from tests.engine.problems import category, number

CLUSTERERS = ["kmeans"] * 5 + ["split_merge", "knn_graph", "mutual_neighbour"]


def table(rng, rows):
    kind = rng.integers(3, size=rows)
    return [
        number("amount", np.exp(kind + rng.normal(size=rows))),
        number("visits", rng.poisson(1 + 2 * kind)),
        number("age", rng.integers(18, 80, rows)),
        number("rare", rng.poisson(0.3, rows) * rng.lognormal(size=rows)),
        category("region", rng.integers(4, size=rows)),
        category("member", rng.random(rows) < 0.2 + 0.2 * kind),
    ], category("kind", kind)


def any_answer(session, seen, rng):
    shown = seen[-1] if rng.random() < 0.8 else seen[rng.integers(len(seen))]
    one, other = rng.permutation(shown.ids)[:2].tolist()
    column = str(rng.choice(session.problem.space.names))
    rule = [{"column": "age", "under": 30}, {"column": "region", "levels": ["1", "2"]}]
    answers = [
        *[saying.stars(shown, int(rng.integers(1, 6)))] * 4,
        saying.on_cluster(shown, "keep", one),
        saying.on_cluster(shown, "merge", one, other),
        saying.on_cluster(shown, "split", one),
        saying.on_cluster(shown, "split", one, by=[column], into=int(rng.integers(2, 4))),
        saying.on_cluster(shown, "release", one),
        saying.answer("rule", clustering_id=shown, conditions=rule[: rng.integers(1, 3)]),
        saying.on_column(column, str(rng.choice(["matters", "matters", "ignore", "release"]))),
        saying.on_column(column, "matters"),
        saying.answer("sizes", k=int(rng.integers(2, 7))),
        saying.answer("sizes", min_share=float(rng.choice([0, 0.05, 0.12]))),
    ]
    return answers[rng.integers(len(answers))]


def promised(session):
    """For each cluster order in force, the rows that it named: one set, or the parts of a split."""
    folded = session.run.book.fold(session.log)
    for (about, _), (place, _) in folded[-1].orders.items():
        if about == "cluster":
            said, (shown,) = session.log[place].said, session.log[place].shown.values()
            made = folded[place + 1].edited or shown
            ids = [*np.setdiff1d(made.ids, shown.ids), *[getattr(said, "cluster", None)]]
            yield [ids_of(made) == each for each in ids if each is not None]


def assert_obeys(session, clustering, rng):
    problem, now, ids = session.problem, session.constraints, ids_of(clustering)
    for parts in promised(session):
        if len(parts) == 1:
            assert np.array_equal(ids == ids[parts[0]][0], parts[0])
        else:
            assert sum(len(set(ids[part])) for part in parts) == len(
                set(ids[np.any(parts, axis=0)])
            )
    assert now.k in (None, clustering.k)
    assert clustering.sizes.min() >= now.min_share * len(ids)
    assert not clustering.weights[~now.allowed].any()
    stored = Model.of(problem, Clustering.unpack(clustering.pack(), 0), classify=False)
    model = Model.model_validate_json(stored.model_dump_json())
    assert np.array_equal(model.predict(problem.columns).clusters, ids)
    for name in now.matters:
        moved = []
        for _ in range(5):
            rows = rng.permutation(len(ids))
            columns = [c.take(rows) if c.name == name else c for c in problem.columns]
            moved.append(np.mean(model.predict(columns).clusters != ids))
        assert np.mean(moved) >= 0.05, name


@pytest.mark.parametrize("seed", range(24))
def test_every_order_in_force_holds(seed):
    rng, clusterer = np.random.default_rng(seed), CLUSTERERS[seed % len(CLUSTERERS)]
    columns, label = table(rng, 1_500 if seed % 8 == 1 else 300)
    session = Session(columns, label if seed % 3 == 2 else None, clusterer=clusterer, seed=seed)
    seen = [session.now.best]
    for _ in range(12):
        before, answer = session.constraints, any_answer(session, seen, rng)
        if session.log and rng.random() < 0.15:
            del session.log[rng.integers(len(session.log))]
            session.say()
        else:
            try:
                edited = OrderBook(session.problem).after(before, answer, len(session.log)).edited
            except ConflictError:
                continue
            session.say(answer)
            assert not edited or np.array_equal(ids_of(session.shown), ids_of(edited))
        for clustering in (session.now.best, *session.now.proposals):
            assert_obeys(session, clustering, rng)
            seen.append(clustering)
