"""One session with a simulated analyst: Clustune's, as the service runs it, or the peer's."""

from time import process_time
from typing import NamedTuple

import numpy as np

from benchmarks.ratings.analysts import Analyst, ari
from clustune.engine.columns import NumberColumn
from clustune.engine.options import Options
from clustune.engine.problem import Problem
from clustune.engine.progress import Outlook
from clustune.engine.run import Run


class Turn(NamedTuple):
    """Where a session stands after some number of answers."""

    score: float
    seconds: float
    outlook: Outlook | None = None


def clustune_session(case, kind, seed, answers):
    options = Options(k=case.k, seed=seed, proposals=kind.proposals)
    problem = Problem.define(case.columns, None, options)
    analyst = kind(case, problem.space.names, np.random.default_rng([seed, 1]))
    run, log, turns = Run(problem), [], []
    for _ in range(answers + 1):
        started = process_time()
        progress = run.advance(problem.default_budget, log)
        seconds = process_time() - started
        turns.append(Turn(ari(progress.best.assignments, case.hidden), seconds, progress.outlook))
        if progress.proposals:
            log += analyst.answer(progress.proposals)
    return turns


def optuna_session(case, seed, answers):
    """TPE over log-weights for scikit-learn's k-means. The best-rated trial is the result."""
    import optuna
    from sklearn.cluster import KMeans

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    analyst = Analyst(case, (), np.random.default_rng([seed, 1]))
    blocks = [_scaled(column) for column in case.columns]
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=5)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    turns, scores = [], []
    for _ in range(answers):
        started, trial = process_time(), study.ask()
        logs = [trial.suggest_float(column.name, -4, 4) for column in case.columns]
        rows = np.hstack([block * np.exp(log / 2) for block, log in zip(blocks, logs, strict=True)])
        found = KMeans(case.k, random_state=seed).fit_predict(rows)
        scores.append(ari(found, case.hidden))
        study.tell(trial, analyst.stars(found))
        turns.append(Turn(scores[study.best_trial.number], process_time() - started))
    return [turns[0], *turns]


def _scaled(column):
    if not isinstance(column, NumberColumn):
        return np.equal.outer(column.codes, np.unique(column.codes)) / np.sqrt(2)
    values = np.nan_to_num(column.values, nan=np.nanmedian(column.values))
    return ((values - values.min()) / (np.ptp(values) or 1))[:, None]
