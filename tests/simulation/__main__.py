"""python -m tests.simulation [FIRST_SEED] [GAMES]: the same simulated games with their dice in view, and without."""

import sys

from tests.simulation.players import Players


def main(first_seed=4000, games=20):
    print("| Game | Throws | False faults without | With | Taps without | With | Short rolls pointed out |")
    for rules in ("w7", "w10", "w11"):
        seeds = range(first_seed, first_seed + games)
        without = [Players(rules, seed).play() for seed in seeds]
        throwing = [Players(rules, seed, throws=True) for seed in seeds]
        tallies = (without, [players.play() for players in throwing])
        totals = [
            sum(players.table.state.counts.throws for players in throwing),
            *(sum(len(tally.false) for tally in each) for each in tallies),
            *(sum(tally.taps for tally in each) for each in tallies),
        ]
        short = [called for players in throwing for called in players.dice.short]
        print(f"| {rules} |", *(f"{total / games:.2f} |" for total in totals), f"{sum(short)} of {len(short)} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
