"""One wish under each way of telling it, to Clustune's engine or to a peer."""

from dataclasses import replace
from itertools import combinations

import numpy as np
from sklearn.cluster import KMeans
from sklearn.tree import DecisionTreeClassifier

from benchmarks import real
from benchmarks.intents.purposes import several_purposes
from benchmarks.intents.wishes import standardised
from benchmarks.ratings import saying, sessions
from benchmarks.ratings.analysts import Analyst, ari
from benchmarks.ratings.tasks import Case
from clustune.engine.base.columns import CategoryColumn
from clustune.engine.base.options import Options
from clustune.engine.predict.model import Model
from clustune.engine.problem import Problem
from clustune.engine.run import Run
from clustune.errors import ConflictError

FIVE_STARS = 0.9
GOOD_ENOUGH = 0.8
MOST_ANSWERS = 40


def _case(wish):
    return Case(real.columns(wish.table), wish.hidden, FIVE_STARS)


def unnamed(wish, seed):
    turns = sessions.clustune_session(Analyst, _case(wish), seed, 20)
    return {
        "No answers": turns[0].score,
        "10 stars": turns[10].score,
        "20 stars": turns[20].score,
        "turns": turns,
    }


def named(wish, seed):
    said = [saying.on_column(column, "matters") for column in wish.named]
    turns = sessions.clustune_session(Analyst, _case(wish), seed, 20, said)
    return {
        "Named, no stars": turns[0].score,
        "Named, then 10 stars": turns[10].score,
        "turns": turns,
    }


def with_orders(wish, seed):
    """After each rating, the analyst gives the order that would raise the ARI most, if any would.
    Naming the columns is not counted."""
    case = _case(wish)
    problem = Problem.define(case.columns, None, Options(k=wish.k, seed=seed))
    analyst, run = Analyst(case, (), np.random.default_rng([seed, 1])), Run(problem)
    log = [saying.on_column(column, "matters") for column in wish.named]
    while (answers := len(log) - len(wish.named)) < MOST_ANSWERS:
        now = run.advance(problem.default_budget, log)
        if ari(now.best.assignments, wish.hidden) >= GOOD_ENOUGH:
            break
        if not now.proposals:
            answers = MOST_ANSWERS
            break
        log += analyst.answer(now.proposals)
        log += _best_order(run, log, now.proposals[0], wish.hidden)
    return {"Answers to an ARI of 0.8, with orders": min(answers, MOST_ANSWERS)}


def _best_order(run, log, shown, hidden):
    """A keep moves no row, so it is given when no edit helps and a free cluster is nearly right."""
    before, ids = run.book.fold(log)[-1], shown.ids.tolist()
    edits = [saying.on_cluster(shown, "split", each) for each in ids]
    edits += [saying.on_cluster(shown, "merge", *pair) for pair in combinations(ids, 2)]
    best, most = [], ari(shown.assignments, hidden)
    for order in edits:
        try:
            edited = run.book.after(before, order, len(log)).edited
        except ConflictError:
            continue
        if (score := ari(edited.assignments, hidden)) > most:
            best, most = [replace(order, edited=edited)], score
    if best:
        return best
    kept = {lock.id for lock in before.locks.each if lock.is_exact}
    for cluster, its_id in enumerate(ids):
        inside = shown.assignments == cluster
        group = hidden == np.bincount(hidden[inside]).argmax()
        if its_id not in kept and (inside & group).sum() >= 0.9 * (inside | group).sum():
            return [saying.on_cluster(shown, "keep", its_id)]
    return []


def purposes(wish, seed):
    return several_purposes(wish, seed, FIVE_STARS)


def _split(wish, seed):
    rows = np.random.default_rng(seed).permutation(len(wish.hidden))
    return np.sort(rows[len(rows) // 3 :]), np.sort(rows[: len(rows) // 3])


def by_label(wish, seed):
    (given, held), columns = _split(wish, seed), real.columns(wish.table)
    label = CategoryColumn(
        " wish", wish.hidden[given].astype(np.int32), tuple(map(str, range(wish.k)))
    )
    problem = Problem.define([c.take(given) for c in columns], label, Options(k=wish.k, seed=seed))
    model = Model.of(problem, Run(problem).advance(problem.default_budget).best, classify=False)
    clusters = model.assign(model.space.encode([column.take(held) for column in columns]))
    return {"By label, held out": ari(clusters, wish.hidden[held])}


def peers(wish, seed):
    frame, (given, held) = real.frame(wish.table), _split(wish, seed)
    on_named = KMeans(wish.k, random_state=seed).fit_predict(
        np.hstack(standardised(frame, wish.named))
    )
    matrix = np.hstack(standardised(frame, real.table(wish.table).used_names))
    tree = DecisionTreeClassifier(max_leaf_nodes=wish.k, random_state=seed)
    leaves = tree.fit(matrix[given], wish.hidden[given]).apply(matrix[held])
    return {
        "Optuna TPE + k-means, 20 stars": sessions.optuna_session(_case(wish), seed, 20)[20].score,
        "k-means on the named columns": ari(on_named, wish.hidden),
        "Decision tree with k leaves, by label": ari(leaves, wish.hidden[held]),
    }


TRIALS = {each.__name__: each for each in (unnamed, named, by_label, with_orders, purposes, peers)}


def play(name, job):
    return TRIALS[name](*job)
