"""Three purposes taught on a table's even rows, and one of them wanted again on the odd rows."""

from functools import cache

import numpy as np

from benchmarks import real
from benchmarks.intents.wishes import described_wish
from benchmarks.ratings import saying
from benchmarks.ratings.analysts import Analyst, ari
from benchmarks.ratings.tasks import Case
from clustune.engine.base.columns import NumberColumn
from clustune.engine.base.options import Options
from clustune.engine.problem import Problem
from clustune.engine.reuse.inheritance import Inheritance, PastResult, common_answers, with_open_k
from clustune.engine.reuse.reused import prepare_reuse
from clustune.engine.run import Run

EVEN, ODD = 0, 1


def several_purposes(wish, seed, top):
    """The sources come in random order, and k is left to them."""
    purposes = [wish, *_other_purposes(wish.table, seed)]
    taught = [
        _session(each, EVEN, seed, top, 10, [saying.on_column(c, "matters") for c in each.named])
        for each in purposes
    ]
    order = np.random.default_rng([seed, *wish.hidden[:20]]).permutation(len(purposes))
    sources = [taught[at][1] for at in order]
    results = [PastResult.of(str(at), source) for at, source in enumerate(sources)]
    first = sources[0].model_copy(update={"answers": common_answers(sources)})
    scores, _ = _session(wish, ODD, seed, top, 3, [], Inheritance.of(first, results))
    return {
        "Even rows: named, then 10 stars": taught[0][0][-1],
        "Odd rows: three sources, 3 stars": scores[-1],
        "Odd rows: no source, 3 stars": _session(wish, ODD, seed, top, 3, [])[0][-1],
    }


@cache
def _other_purposes(table, seed):
    """A theme of three numbers and a rule on two, drawn at random."""
    frame, rng = real.frame(table), np.random.default_rng([seed, 2])
    numbers = [c.name for c in real.columns(table) if isinstance(c, NumberColumn)]
    varied = [name for name in numbers if frame[name].nunique() > 4]
    theme, ruled = (rng.choice(varied, count, replace=False).tolist() for count in (3, 2))
    rules = [[name, "over", frame[name].quantile(0.4)] for name in ruled]
    return [
        described_wish("themes", {"table": table, "k": 4, "theme": theme, "scale": "rank"}),
        described_wish("rules", {"table": table, "rules": rules}),
    ]


def _session(wish, half, seed, top, stars, log, inherited=None):
    """The ARI before each rating and after the last, and the experience."""
    rows = np.arange(half, len(wish.hidden), 2)
    case = Case([c.take(rows) for c in real.columns(wish.table)], wish.hidden[rows], top)
    ks = {len(r.experience.states[0].ids) for r in inherited.results} if inherited else {wish.k}
    problem = Problem.define(case.columns, None, Options(k=max(ks), seed=seed))
    if len(ks) > 1:
        problem = with_open_k(problem)
    analyst = Analyst(case, (), np.random.default_rng([seed, 1, half, *wish.hidden[:20]]))
    run, scores = Run(problem, inherited and prepare_reuse(inherited, problem, same_rows=False)), []
    for turn in range(stars + 1):
        now = run.advance(problem.default_budget, log)
        scores.append(ari(now.best.assignments, case.hidden))
        if now.proposals and turn < stars:
            log = [*log, *analyst.answer(now.proposals)]
    return scores, run.experience(now.best, log)
