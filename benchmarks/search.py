"""Information gain for evaluations spent, through HTTP, beside Optuna with scikit-learn.

    python -m benchmarks.search DATA_DIR [--seeds 10] [--peer-seeds 2]

k is the number of classes. Clustune is a server process on SQLite; its time runs from the request
that creates the session to the answer that says it has finished, with every state stored. The peer
runs in this process: CMA-ES over log-weights, and one KMeans fit for each trial, on min-max scaled
numbers and one-hot categories. Each side has the machine to itself in turn.
"""

import argparse
import time
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from typing import get_args

import numpy as np
import optuna
from sklearn.cluster import KMeans
from sklearn.preprocessing import minmax_scale
from threadpoolctl import threadpool_limits

from benchmarks import deployments, uci
from clustune.engine.base.options import Options, StrategyName
from clustune.engine.measures.rewards import InformationGain
from clustune.engine.problem import Problem

MARKS = (30, 100, 300, 1_000)
PEER = "Optuna CMA-ES + scikit-learn"


def at_marks(curve):
    return [max(gain for evaluation, gain in curve if evaluation <= mark) for mark in MARKS]


def through_http(api, dataset, label, strategy, seed):
    started = time.perf_counter()
    session = api.start(dataset, label=label, strategy=strategy, budget=MARKS[-1], seed=seed)
    api.wait(session)
    seconds = time.perf_counter() - started
    assert api.read(f"/sessions/{session}/states", limit=1)["total"] == MARKS[-1]
    points = api.read(f"/sessions/{session}/history")["points"]
    return [*at_marks([(point["evaluation"], point["reward"]) for point in points]), seconds]


def peer(problem, seed):
    points, gain = problem.points, InformationGain(problem.labels)
    blocks = [minmax_scale(values)[:, None] for values in points.numbers.T]
    blocks += [
        np.eye(codes.max() + 1, dtype=np.float32)[codes] / 2**0.5 for codes in points.codes.T
    ]
    matrix, widths = np.hstack(blocks), [block.shape[1] for block in blocks]

    def objective(trial):
        logs = [trial.suggest_float(f"w{column}", -5, 0) for column in range(len(widths))]
        scale = np.repeat(np.exp(logs, dtype=np.float32), widths)
        clusters = KMeans(problem.k, n_init=1, random_state=seed).fit_predict(matrix * scale)
        return gain(clusters, problem.k)

    started = time.perf_counter()
    sampler = optuna.samplers.CmaEsSampler(seed=seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    with threadpool_limits(1):  # on tables this small, more threads only slow it down
        study.optimize(objective, n_trials=MARKS[-1])
    seconds = time.perf_counter() - started
    return [*at_marks([(trial.number + 1, trial.value) for trial in study.trials]), seconds]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--peer-seeds", type=int, default=2)
    arguments = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    results = {name: [] for name in (*get_args(StrategyName), PEER)}
    with ExitStack() as stack:
        _, api = deployments.serve(stack, data_dir=stack.enter_context(TemporaryDirectory()))
        for name in uci.PAPER_TABLES:
            dataset, label = deployments.upload(api, arguments.data, name)
            for strategy in get_args(StrategyName):
                seeds = range(arguments.seeds)
                results[strategy] += [through_http(api, dataset, label, strategy, s) for s in seeds]
            problem = Problem.define(*uci.load(arguments.data, name), Options())
            results[PEER] += [peer(problem, seed) for seed in range(arguments.peer_seeds)]
    print(f"| Mean gain after | {' | '.join(f'{mark:,}' for mark in MARKS)} | Seconds | Speed |")
    print("|---" * (len(MARKS) + 3) + "|")
    for name, runs in results.items():
        *gains, seconds = np.mean(runs, axis=0)
        speed = np.mean(results[PEER], axis=0)[-1] / seconds
        print(
            f"| {name} | {' | '.join(f'{g:.3f}' for g in gains)} | {seconds:.3f} | {speed:.1f}× |"
        )


if __name__ == "__main__":
    main()
