"""python -m tests.benchmarks.no_taps [FIRST_SEED] [GAMES]: simulated players, four rounds a game, in every rule set."""

import sys

from tests.simulation.armies import BOOKS
from tests.simulation.players import Players


def main(first_seed=4000, games=20):
    print("| Game | Changes | Taps | Other questions | Faults | Missed | False | Wrong round | Wrong count |")
    for rules in BOOKS:
        tallies = [Players(rules, seed).play() for seed in range(first_seed, first_seed + games)]
        counts = [
            (t.steps, t.taps, t.questions, t.faults, *map(len, (t.missed, t.false, t.wrong_rounds, t.wrong_counts)))
            for t in tallies
        ]
        print(f"| {rules} |", " | ".join(f"{sum(column) / games:.2f}" for column in zip(*counts, strict=True)), "|")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
