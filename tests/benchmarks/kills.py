"""python -m tests.benchmarks.kills [GAMES]: whether a mission would be scored for the right destroyed units."""

import sys
from collections import Counter

from referee.game import tallies
from tests.simulation.players import Players


class Counting(Players):
    """As the referee ends each turn, it compares the units that it takes for destroyed with those that are."""

    def __init__(self, *args, **options):
        self.counts, self._turns_ended, self._counted = Counter(), 0, set()
        super().__init__(*args, **options)

    def step(self, *args, **options):
        super().step(*args, **options)
        state = self.table.state
        dead = {troop.name for troop in self.hosts if not troop.living}
        for index in range(self._turns_ended, state.turn.index):
            believed = {each.began.unit.name for each in tallies.losses_in(state, index) if each.is_destroyed}
            self.counts.update(turns=1, right=len(believed & dead), wrong=len(believed - dead))
            self._counted |= believed
            self.counts["missed"] = len(dead - self._counted)
        self._turns_ended = max(self._turns_ended, state.turn.index)


def main(games=10):
    print("| Bases missed | Turns | Kills counted rightly | Counted wrongly | Never counted |")
    for missing in (0, 0.04):
        counts = Counter()
        for seed in range(4000, 4000 + games):
            (players := Counting("w11", seed, missing=missing, abilities="listed")).play()
            counts += players.counts
        print(f"| {missing:.0%} |", *(f"{counts[each]} |" for each in ("turns", "right", "wrong", "missed")))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
