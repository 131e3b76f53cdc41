"""The ARI with groupings that an analyst might want of real tables.

    python -m benchmarks.intents INTENTS.json [--seeds 5] [--trials named by_label]

The file lists wishes. A theme is {"table", "k", "theme": [columns], "scale": "plain" | "log" |
"rank"}, and rules are {"table", "rules": [[column, "over" | "is", value]]}. The engine gets the
whole table and k, and the simulated analyst gives stars by the ARI, with half a star of noise.
A cell is a mean over wishes and seeds, or for a number of answers the median. Nothing is timed.
"""

import argparse
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product

import numpy as np

from benchmarks.intents.trials import TRIALS, play
from benchmarks.intents.wishes import wishes
from benchmarks.ratings.reporting import print_row, report_outlook
from benchmarks.ratings.sessions import prepare

FAMILIES = "themes", "rules", "others"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("intents")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--trials", nargs="+", choices=TRIALS, default=list(TRIALS))
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=FAMILIES)
    parser.add_argument("--by-wish", action="store_true", help="add each wish's own figure")
    parser.add_argument("--processes", type=int, default=1)
    options = parser.parse_args()
    wanted = [wish for wish in wishes(options.intents) if wish.family in options.families]
    jobs, played = list(product(wanted, range(options.seeds))), []
    print_row("", *options.families, heading=True)
    with ProcessPoolExecutor(options.processes, initializer=prepare) as pool:
        for name in options.trials:
            rows = defaultdict(list)
            for outcome in pool.map(partial(play, name), jobs):
                played += [outcome.pop("turns")] if "turns" in outcome else []
                for row, figure in outcome.items():
                    rows[row].append(figure)
            for row, figures in rows.items():
                _report(row, np.reshape(figures, (len(wanted), -1)), wanted, options)
    if played:
        report_outlook(played)


def _report(row, figures, wanted, options):
    middle, form = (np.median, "g") if figures.dtype.kind == "i" else (np.mean, ".2f")
    families = np.array([wish.family for wish in wanted])
    cells = [format(middle(figures[families == each]), form) for each in options.families]
    own = [" ".join(format(middle(each), form) for each in figures)] * options.by_wish
    print_row(row, *cells, *own)


if __name__ == "__main__":
    main()
