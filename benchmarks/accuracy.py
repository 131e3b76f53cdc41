"""Table 1 and Figure 2 of the adaptive clustering paper, with its figures beside ours.

    python -m benchmarks.accuracy DATA_DIR [--columns ...] [--tables ...] [--repeats N]

Prints Markdown. Every figure comes from the engine's own evaluation, with stratified 10-fold
cross-validation in which scaling and search see only the training rows. The whole takes under
half an hour of one core, so the columns of 30,000 evaluations and more get 1 × 10 folds and the
others 10 × 10; `--repeats 10` gives them all 10 × 10. No figure but the CPU time depends on load.
"""

import argparse
import json
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks import uci
from clustune.engine.base.options import Options, Plan
from clustune.engine.base.threads import set_threads
from clustune.engine.heldout.evaluation import SIGNIFICANCE, Evaluation, paired_t_test
from clustune.engine.problem import Problem

FOLDS = 10
WIDE_GAP = 3
"""In points of accuracy: about twice the deviation between runs on the smaller tables."""


@dataclass(frozen=True)
class Setting:
    title: str
    strategy: str
    clusters_per_class: int
    beam_width: int | None
    budget: int
    repeats: int


def as_in_the_paper(clusters_per_class, open_list):
    """20 iterations, each of one start and 50 steps."""
    name = f"k = {'5' if clusters_per_class == 5 else ''}C, \\|L\\| = {open_list}"
    budget, repeats = 20 * (1 + 50 * open_list), 10 if open_list == 1 else 1
    return Setting(name, "paper", clusters_per_class, open_list, budget, repeats)


SETTINGS = {
    "rhc": Setting("2: Hill climbing", "hill_climbing", 1, None, 1_500, 10),
    "density": Setting("3: Density", "density", 1, None, 200, 10),
    "c1": as_in_the_paper(1, 1),
    "c30": as_in_the_paper(1, 30),
    "c60": as_in_the_paper(1, 60),
    "5c60": as_in_the_paper(5, 60),
    "default": Setting("Default, k = 5C", "adaptive", 5, None, 1_000, 10),
}
PAPER_COLUMNS = ("equal", "rhc", "density", "c1", "c30", "c60", "5c60")
PAPER = {
    "autos": (74.55, 55.30, 59.76, 75.53, 75.13, 75.28, 75.38),
    "breast.cancer": (68.58, 55.07, 61.80, 68.58, 68.58, 68.58, 68.58),
    "breast.w": (95.65, 96.42, 97.04, 95.38, 95.49, 95.28, 95.64),
    "credit.a": (81.58, 81.59, 75.52, 81.86, 81.74, 81.77, 81.84),
    "diabetes": (70.62, 73.69, 72.88, 69.29, 69.75, 70.12, 69.91),
    "credit.g": (71.63, 70.54, 68.61, 71.28, 70.92, 71.20, 71.42),
    "glass": (69.95, 68.60, 66.77, 68.89, 72.20, 72.01, 76.26),
    "heart.c": (75.70, 77.67, 77.04, 76.62, 76.59, 76.65, 76.72),
    "heart.h": (78.33, 75.90, 76.48, 78.32, 78.40, 77.86, 78.43),
    "heart.statlog": (76.15, 79.07, 79.67, 76.63, 77.41, 77.26, 77.37),
    "ionosphere": (87.10, 85.19, 90.15, 87.24, 88.24, 87.21, 88.52),
    "sonar": (86.17, 73.87, 76.02, 85.79, 86.12, 86.07, 86.22),
    "vehicle": (69.59, None, 63.96, 69.14, 68.83, 68.59, 70.55),
    "vote": (92.23, 95.22, 94.25, 92.23, 92.23, 92.23, 92.23),
    "vowel": (99.05, None, None, 98.22, 99.15, 99.27, 99.05),
    "zoo": (96.55, 92.85, 92.25, 96.55, 96.55, 96.55, 96.55),
}
"""Mean 1-NN accuracy in Table 1 of Bagherjeiran, Eick, Chen and Vilalta."""


def measure(arguments, column, table):
    """{"learned" | "equal": {measure: each fold's score}, "seconds": CPU time}."""
    setting = SETTINGS[column]
    repeats, budget = arguments.repeats or setting.repeats, arguments.budget or setting.budget
    name = f"{table}-{column}-{repeats}-{budget}-{arguments.seed}.json"
    if arguments.keep and (arguments.keep / name).exists():
        return json.loads((arguments.keep / name).read_text())
    set_threads(1)
    columns, label = uci.load(arguments.data, table)
    k = setting.clusters_per_class * len(np.unique(label.codes[label.codes >= 0]))
    problem = Problem.define(columns, label, Options(k=k, beam_width=setting.beam_width))
    plan = Plan(
        strategies=(setting.strategy,),
        folds=FOLDS,
        repeats=repeats,
        budget=budget,
        seed=arguments.seed,
    )
    started = time.process_time()
    evaluation = Evaluation(problem, plan)
    evaluation.advance()
    found = {"learned": {}, "equal": {}, "seconds": time.process_time() - started, "budget": budget}
    for result in evaluation.report().results:
        side = "equal" if result.contender == "equal_weights" else "learned"
        found[side][result.measure] = result.folds
    print(f"{column} on {table}: {found['seconds']:.0f} s", file=sys.stderr, flush=True)
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
        (arguments.keep / name).write_text(json.dumps(found))
    return found


def percent(folds):
    return 100 * float(np.mean(folds))


def runs(folds):
    return np.reshape(folds, (-1, FOLDS)).mean(axis=1)


def marks(folds, rivals):
    """The paper's test: paired over the runs, or over the folds if there is only one run."""
    found = ""
    for number, rival in rivals.items():
        shared = min(len(folds), len(rival))
        pair = [
            each[:shared] if shared == FOLDS else runs(each[:shared]) for each in (folds, rival)
        ]
        if (difference := paired_t_test(*pair, FOLDS)).p_value < SIGNIFICANCE:
            found += f" {'+' if difference.mean > 0 else '−'}{number}"
    return found


def markdown(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def table_1_scores(results, columns, table):
    learned = {column: results[column, table]["learned"] for column in columns}
    equal = max((results[column, table]["equal"]["1nn"] for column in columns), key=len)
    found = {"equal": equal} | {column: own["1nn_unrefined"] for column, own in learned.items()}
    return found | ({"refined": learned["default"]["1nn"]} if "default" in learned else {})


def title(column):
    titles = {"equal": "1: Equal weights", "refined": "Default, as `predict` refines it"}
    return titles.get(column) or SETTINGS[column].title


def table_1(results, columns, tables):
    def theirs(column, among):
        if column not in PAPER_COLUMNS or not set(among) <= set(PAPER):
            return ""
        figures = [PAPER[table][PAPER_COLUMNS.index(column)] for table in among]
        given = [figure for figure in figures if figure is not None]
        return f" ({np.mean(given):.2f})" if given else " (N/A)"

    every, rows = {table: table_1_scores(results, columns, table) for table in tables}, []
    for table, own in every.items():
        rivals = {n: own[rival] for n, rival in enumerate(PAPER_COLUMNS[:3], 1) if rival in own}
        cells = [table]
        for column, folds in own.items():
            spread = f" ± {100 * runs(folds).std(ddof=1):.1f}" if len(folds) > FOLDS else ""
            tested = "" if column in PAPER_COLUMNS[:3] else marks(folds, rivals)
            cells.append(f"{percent(folds):.2f}{spread}{theirs(column, [table])}{tested}")
        rows.append(cells)
    means = {c: np.mean([percent(own[c]) for own in every.values()]) for c in every[tables[0]]}
    rows.append(["**Mean**", *(f"**{m:.2f}**{theirs(c, tables)}" for c, m in means.items())])
    return markdown(["Table", *map(title, means)], rows)


def departures(results, columns, tables):
    every = {table: table_1_scores(results, columns, table) for table in tables if table in PAPER}
    rows = []
    for place, column in enumerate(PAPER_COLUMNS):
        gaps = {
            table: percent(own[column]) - PAPER[table][place]
            for table, own in every.items()
            if column in own and PAPER[table][place] is not None
        }
        if gaps:
            wide = [f"{table} {gap:+.1f}" for table, gap in gaps.items() if abs(gap) > WIDE_GAP]
            rows.append([title(column), f"{np.mean(list(gaps.values())):+.2f}", ", ".join(wide)])
    return markdown(["Column", "Mean gap", f"Gaps of more than {WIDE_GAP} points"], rows)


def figure_2(results, columns, tables):
    def scores(table):
        own = {column: results[column, table] for column in columns}
        found = {"1-NN, equal weights": max((r["equal"]["1nn"] for r in own.values()), key=len)}
        for column in sorted(own, key=lambda column: len(own[column]["equal"]["ncc"])):
            k = "5C" if SETTINGS[column].clusters_per_class == 5 else "C"
            found[f"NCC, equal weights, k = {k}"] = own[column]["equal"]["ncc"]
        if papers := [own[c]["learned"] for c in own if SETTINGS[c].strategy == "paper"]:
            ranked = sorted((each["ncc_unrefined"] for each in papers), key=percent)
            found |= {"NCC, paper's worst setting": ranked[0], "NCC, its best": ranked[-1]}
        if "default" in own:
            found["NCC, default"] = own["default"]["learned"]["ncc_unrefined"]
            found["NCC, default, as `predict` refines it"] = own["default"]["learned"]["ncc"]
        return {name: percent(folds) for name, folds in found.items()}

    every = {table: scores(table) for table in tables}
    rows = [[table, *(f"{score:.2f}" for score in own.values())] for table, own in every.items()]
    means = np.mean([list(own.values()) for own in every.values()], axis=0)
    rows.append(["**Mean**", *(f"**{mean:.2f}**" for mean in means)])
    return markdown(["Table", *every[tables[0]]], rows)


def protocol(results, columns, tables):
    rows = []
    for column in columns:
        own = [results[column, table] for table in tables]
        folds = f"{len(own[0]['equal']['1nn']) // FOLDS} × {FOLDS}"
        seconds = sum(each["seconds"] for each in own)
        rows.append([SETTINGS[column].title, folds, f"{own[0]['budget']:,}", f"{seconds:,.0f}"])
    return markdown(["Column", "Folds", "Evaluations a search", "CPU seconds"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of UCI tables")
    parser.add_argument("--columns", nargs="+", choices=SETTINGS, default=list(SETTINGS))
    parser.add_argument("--tables", nargs="+", default=uci.PAPER_TABLES)
    parser.add_argument("--repeats", type=int, help="for every column, in place of its own")
    parser.add_argument("--budget", type=int, help="for every column, in place of its own")
    parser.add_argument("--seed", type=int, default=0, help="deals the rows into folds")
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder of finished cells, to resume from")
    arguments = parser.parse_args()
    columns, tables = arguments.columns, list(arguments.tables)
    with ProcessPoolExecutor(arguments.processes) as pool:
        jobs = {(c, t): pool.submit(measure, arguments, c, t) for c in columns for t in tables}
        results = {cell: job.result() for cell, job in jobs.items()}
    sections = (
        "## Table 1: 1-NN accuracy",
        "Ours ± the deviation between runs (the paper's). +n and −n: better or worse than column n "
        f"by the paired t-test at {SIGNIFICANCE}.",
        table_1(results, columns, tables),
        "## Where we do not reproduce Table 1",
        "Ours minus the paper's, over the tables for which it gives a figure.",
        departures(results, columns, tables),
        "## Figure 2: the nearest-centroid classifier",
        "The paper gives two figures, both for vowel: 12 under equal weights and over 99 at best.",
        figure_2(results, columns, tables),
        "## Protocol",
        protocol(results, columns, tables),
    )
    print("\n\n".join(sections))


if __name__ == "__main__":
    main()
