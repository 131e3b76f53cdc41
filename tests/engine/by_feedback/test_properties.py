"""Random answers on small awkward tables."""

import numpy as np
import pytest

from benchmarks.ratings import saying
from clustune.errors import ClustuneError
from tests.engine.by_feedback.rig import Session
from tests.engine.problems import category, define, number

CLUSTERERS = ["kmeans"] * 4 + ["split_merge", "nearest_neighbour", "mutual_neighbour", "knn_graph"]


def awkward_session(rng):
    rows = int(rng.choice([3, 5, 12, 60]))
    choices = [
        number("plain", rng.normal(size=rows)),
        number("mostly zero", np.arange(rows) == 1),
        number("constant", np.ones(rows)),
        number("blanks", np.where(np.arange(rows) % 3 == 2, np.nan, np.arange(rows))),
        number("outlier", [1e9, *rng.random(rows - 1)]),
        category("pair", np.arange(rows) % 2),
        category("many", [None, *rng.integers(30, size=rows - 1)]),
    ]
    columns = [choices[at] for at in rng.permutation(len(choices))[: rng.integers(2, 6)]]
    most = define(columns, k=2).points.distinct_rows(rows)
    return Session(
        columns,
        category("y", np.arange(rows) % 2) if rng.random() < 0.2 else None,
        k=min(int(rng.choice([2, 3, 5, 40])), most) if rng.random() < 0.7 else None,
        p=float(rng.choice([1, 2, 3])),
        clusterer=str(rng.choice(CLUSTERERS)),
        strategy=str(rng.choice(["adaptive", "paper", "hill_climbing", "density"])),
        proposals=str(rng.choice(["single", "pairs"])),
    )


def any_answer(session, rng):
    shown = [session.now.best, *session.now.proposals][-1]
    ids, column = rng.permutation(shown.ids).tolist(), rng.choice(session.problem.space.names)
    answers = [
        saying.stars(shown, int(rng.integers(1, 6)), analyst=str(rng.integers(2))),
        saying.prefer(shown, session.now.best, tie=rng.random() < 0.3),
        saying.on_cluster(shown, str(rng.choice(["keep", "split"])), ids[0]),
        saying.on_cluster(shown, "merge", ids[0], ids[-1] if len(ids) > 1 else 99),
        saying.on_column(str(column), "ignore"),
        saying.on_column(str(column), "matters"),
        saying.on_rows(0, 2, rng.random() < 0.5),
        saying.skip(shown),
    ]
    return answers[rng.integers(len(answers))]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(24))
def test_any_answers_leave_a_sound_result_and_either_a_question_or_a_reason(seed):
    rng = np.random.default_rng(seed)
    session = awkward_session(rng)
    for _ in range(6):
        answer = any_answer(session, rng)
        try:
            answer.check(session.problem.space, len(session.problem.points))
            session.run.book.after(session.constraints, answer, len(session.log))
        except ClustuneError:
            continue
        now = session.say(answer).now
        assert bool(now.proposals) != now.outlook.exhausted
        said = {a.said.column: a.said.remark for a in session.log if a.said.kind == "column"}
        ignored = np.array([said.get(name) == "ignore" for name in session.problem.space.names])
        for each in (now.best, *now.proposals):
            assert each.sizes.all()
            assert len(set(each.ids)) == each.k
            assert np.isfinite(each.reward)
            assert each.weights.sum() == pytest.approx(1)
            assert not each.weights[ignored].any()
