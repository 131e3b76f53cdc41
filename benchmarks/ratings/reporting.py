"""Tables that the benchmarks of ratings print."""

import numpy as np


def print_row(*cells, heading=False):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    if heading:
        print_row(*["---"] * len(cells))


def report_outlook(played):
    """Set what each turn's outlook said against the score then, and its gain by the end."""
    pairs = [(turn, turns[-1]) for turns in played for turn in turns[1:11]]
    said = np.array([turn.outlook.settled for turn, _ in pairs])
    more = np.array([turn.outlook.more_answers_help for turn, _ in pairs])
    score, gain = np.array([(turn.score, last.score - turn.score) for turn, last in pairs]).T
    print()
    headings = "Turns", "ARI", "Later gain", "Share that gain over 0.05"
    print_row("Outlook after 1 to 10 answers", *headings, heading=True)
    bands = {
        f"settled {low} to {high}": (said >= low) & (said < high + (high == 1))
        for low, high in ((0, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 1))
    }
    for name, where in (bands | {"more answers help": more, "they do not": ~more}).items():
        if where.any():
            means = (f"{values[where].mean():.3f}" for values in (score, gain, gain > 0.05))
            print_row(name, where.sum(), *means)
