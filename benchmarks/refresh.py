"""What ratings are worth on other rows, and what a refresh keeps.

    python -m benchmarks.refresh DATA_DIR [--seeds 5] [--parts reuse misleading refresh]

Every analyst is simulated, and gives stars. A task's rows are split in two at random.

reuse: the first half gets ten answers. A session on the second half reuses them, directly or
through a session file, and gets none. The score is the ARI with the hidden grouping.

misleading: the second half gets ten answers, from a cold start or after reusing ten that wanted
another grouping, or were given with the columns' names shuffled.

refresh: a session on five sixths of a table is refreshed with the rest, which is 20% more rows.
A labelled one had 300 evaluations, and a rated one ten answers.
"""

import argparse
from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks import uci
from benchmarks.ratings.__main__ import prepare
from benchmarks.ratings.analysts import Analyst, ari
from benchmarks.ratings.tasks import FAMILIES, planted
from benchmarks.reuse import TABLES, shuffled_names
from clustune.engine.base.options import Options
from clustune.engine.problem import Problem
from clustune.engine.refresh.changes import changes
from clustune.engine.refresh.follow import follow, successor
from clustune.engine.refresh.version_pair import VersionPair
from clustune.engine.reuse.privacy import blurred
from clustune.engine.reuse.reused import prepare_reuse
from clustune.engine.run import Run

ANSWERS = 10
RATED = ("planted", "stacked", "many", "plain")


class Rated:
    """A session with that many answers, and the ARI before the first and after each."""

    def __init__(self, case, seed, answers, experience=None):
        self.problem = problem = Problem.define(case.columns, None, Options(k=case.k, seed=seed))
        analyst = Analyst(case, problem.space.names, np.random.default_rng([seed, 1]))
        run = Run(problem, experience and prepare_reuse(experience, problem, same_rows=False))
        log, self.scores = [], []
        for turn in range(answers + 1):
            progress = run.advance(problem.default_budget, log)
            self.scores.append(ari(progress.best.assignments, case.hidden))
            if progress.proposals and turn < answers:
                log += analyst.answer(progress.proposals)
        self.best = progress.best
        self.experience = run.experience(progress.best, log)


def part(case, rows):
    return replace(case, columns=[c.take(rows) for c in case.columns], hidden=case.hidden[rows])


def shuffled_rows(count, seed):
    return np.random.default_rng(seed).permutation(count)


def halves(case, seed):
    return [part(case, rows) for rows in np.array_split(shuffled_rows(len(case.hidden), seed), 2)]


def cases(folder, family, seeds):
    for (name, make), seed in product(FAMILIES[family].items(), seeds):
        yield make(folder, np.random.default_rng([seed, *name.encode()])), seed


def table(*heads):
    print(f"\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")


def line(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def reuse(folder, seeds):
    table("ARI", "First session, ten answers", "Cold, none", "Reuse, none", "Through a file, none")
    for family in RATED:
        scores = []
        for case, seed in cases(folder, family, seeds):
            old, new = halves(case, seed)
            first = Rated(old, seed, ANSWERS)
            starts = None, first.experience, blurred(first.experience, first.problem)
            scores.append([first.scores[-1], *(Rated(new, seed, 0, s).scores[0] for s in starts)])
        own, *others = np.mean(scores, axis=0)
        line(family, f"{own:.3f}", *(f"{each:.3f} ({each / own:.0%})" for each in others))


def changed_minds(seeds):
    for wanted, seed in product((1, 2, 3), seeds):
        before, now = (
            planted(each, None, np.random.default_rng([seed, wanted]))
            for each in (wanted % 3 + 1, wanted)
        )
        yield halves(before, seed)[0], halves(now, seed)[1], seed


def shuffled_columns(folder, seeds):
    for case, seed in cases(folder, "stacked", seeds):
        old, new = halves(case, seed)
        columns = shuffled_names(old.columns, np.random.default_rng(seed))
        yield replace(old, columns=columns), new, seed


def misleading(folder, seeds):
    table("ARI after 5 / 10 answers", "Cold", "Misled", "Difference after 10 ± standard error")
    for name, trials in (
        ("A changed mind (planted)", changed_minds(seeds)),
        ("Shuffled columns (stacked)", shuffled_columns(folder, seeds)),
    ):
        scores = np.array(
            [
                [
                    Rated(new, seed, ANSWERS, start).scores
                    for start in (None, Rated(old, seed, ANSWERS).experience)
                ]
                for old, new, seed in trials
            ]
        )
        cells = (f"{curve[5]:.3f} / {curve[-1]:.3f}" for curve in scores.mean(axis=0))
        gaps = scores[:, 1, -1] - scores[:, 0, -1]
        line(name, *cells, f"{gaps.mean():+.3f} ± {gaps.std(ddof=1) / np.sqrt(len(gaps)):.3f}")


def refreshed(old, best, columns, label):
    new = Problem.define(columns, label, old.options.model_copy(update={"k": old.k}))
    versions = VersionPair(old, best, successor(old, new, True), same_rows=True)
    found = changes(versions, follow(versions))
    return found.kept_share, any(course.changes for course in found.clusters)


def labelled_refreshes(folder, seeds):
    for name in dict.fromkeys([*uci.PAPER_TABLES, *TABLES]):
        columns, label = uci.load(folder, name)
        for seed in seeds:
            rows = shuffled_rows(len(label), seed)
            first, whole = (
                ([column.take(taken) for column in columns], label.take(taken))
                for taken in (rows[: len(rows) * 5 // 6], rows)
            )
            old = Problem.define(*first, Options(seed=seed))
            yield refreshed(old, Run(old).advance(300).best, *whole)


def rated_refreshes(folder, seeds):
    for family in RATED:
        for case, seed in cases(folder, family, seeds):
            rows = shuffled_rows(len(case.hidden), seed)
            first = Rated(part(case, rows[: len(rows) * 5 // 6]), seed, ANSWERS)
            yield refreshed(first.problem, first.best, part(case, rows).columns, None)


def refresh(folder, seeds):
    table("Old rows that keep their id", "Refreshes", "Mean", "Least", "Reports of a change")
    for name, trials in (("Labelled", labelled_refreshes), ("Rated", rated_refreshes)):
        kept, changed = np.transpose(list(trials(folder, seeds)))
        line(name, f"{len(kept)}", f"{kept.mean():.1%}", f"{kept.min():.1%}", f"{changed.sum():g}")


def main():
    parts = {each.__name__: each for each in (reuse, misleading, refresh)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    prepare()
    for name in options.parts:
        parts[name](options.folder, range(options.seeds))


if __name__ == "__main__":
    main()
