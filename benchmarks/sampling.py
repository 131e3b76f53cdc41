"""The gain that a large table loses by being searched on a sample.

    python -m benchmarks.sampling [--rows 1000000] [--budget 1000]

The table is synthetic, with 20 columns and k = 8. Both gains are measured on all rows.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks import synthetic
from clustune.engine.base.options import Options
from clustune.engine.problem import Problem
from clustune.engine.run import Run
from clustune.tables import read_table


def search(name, problem, budget):
    started = time.perf_counter()
    gain = Run(problem).advance(budget).best.reward
    print(f"| {name} | {gain:.4f} | {time.perf_counter() - started:.1f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--budget", type=int, default=1_000)
    arguments = parser.parse_args()
    shape = replace(synthetic.SHAPES["1m"], rows=arguments.rows)
    with TemporaryDirectory() as folder:
        table = read_table(synthetic.file(Path(folder), shape, "parquet"))
    problem = Problem.define(
        table.columns(table.used_names), table.label(synthetic.LABEL), Options()
    )
    print("| Searched on | Gain | Seconds |\n|---|---|---|")
    search("A sample, then all rows", problem, arguments.budget)
    with patch("clustune.engine.by_label.session.search_rows", return_value=None):
        search("All rows", problem, arguments.budget)


if __name__ == "__main__":
    main()
