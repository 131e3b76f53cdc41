"""One session with a simulated analyst: Clustune's, as the service runs it, or a peer's."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
import optuna
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from benchmarks.ratings.analysts import ANALYSTS, Analyst, ari
from benchmarks.ratings.tasks import FAMILIES
from clustune.engine.base.columns import NumberColumn
from clustune.engine.base.options import Options
from clustune.engine.base.progress import Outlook
from clustune.engine.base.threads import set_threads
from clustune.engine.problem import Problem
from clustune.engine.run import Run
from clustune.errors import ConflictError


class Turn(NamedTuple):
    """Where a session stands after some number of answers."""

    score: float
    outlook: Outlook | None = None


def clustune_session(kind, case, seed, answers, said_first=()):
    options = Options(k=case.k if kind.gives_k else None, seed=seed, proposals=kind.proposals)
    problem = Problem.define(case.columns, None, options)
    analyst = kind(case, problem.space.names, np.random.default_rng([seed, 1]))
    run, log, turns = Run(problem), [], []
    _say(run, log, said_first)
    for _ in range(answers + 1):
        progress = run.advance(problem.default_budget, log)
        turns.append(Turn(ari(progress.best.assignments, case.hidden), progress.outlook))
        if progress.proposals:
            _say(run, log, analyst.answer(progress.proposals))
    return turns


def _say(run, log, answers):
    """An order that cannot be met is refused, as by the service."""
    for answer in answers:
        with suppress(ConflictError):
            run.book.after(run.book.fold(log)[-1], answer, len(log))
            log.append(answer)


def equal_weights_session(case, seed, answers):
    found = _kmeans([_scaled(column) for column in case.columns], case.k, seed)
    return [Turn(ari(found, case.hidden))] * (answers + 1)


def ceiling_session(case, _seed, answers):
    return [Turn(case.ceiling)] * (answers + 1)


def optuna_session(case, seed, answers):
    """TPE over log-weights for scikit-learn's k-means. The best-rated trial is the result."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    analyst = Analyst(case, (), np.random.default_rng([seed, 1]))
    blocks = [_scaled(column) for column in case.columns]
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=5)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    turns, scores = [], []
    for _ in range(answers):
        trial = study.ask()
        logs = [trial.suggest_float(column.name, -4, 4) for column in case.columns]
        weighted = [block * np.exp(log / 2) for block, log in zip(blocks, logs, strict=True)]
        found = _kmeans(weighted, case.k, seed)
        scores.append(ari(found, case.hidden))
        study.tell(trial, analyst.stars(found))
        turns.append(Turn(scores[study.best_trial.number]))
    return [turns[0], *turns]


def _kmeans(blocks, k, seed):
    return KMeans(k, random_state=seed).fit_predict(np.hstack(blocks))


def _scaled(column):
    if not isinstance(column, NumberColumn):
        return np.equal.outer(column.codes, np.unique(column.codes)) / np.sqrt(2)
    values = np.nan_to_num(column.values, nan=np.nanmedian(column.values))
    return ((values - values.min()) / (np.ptp(values) or 1))[:, None]


ROWS = {
    "equal_weights": equal_weights_session,
    "optuna": optuna_session,
    "ceiling": ceiling_session,
} | {name: partial(clustune_session, kind) for name, kind in ANALYSTS.items()}


def prepare():
    threadpool_limits(1)
    set_threads(1)


def play(folder, row, family, answers, job):
    task, seed = job
    case = FAMILIES[family][task](folder, np.random.default_rng([seed, *task.encode()]))
    return ROWS[row](case, seed, answers)
