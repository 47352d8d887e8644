"""python -m tests.benchmarks.rulings: deciding a sighting among 300 models, beside measuring every gap on the table."""

from itertools import combinations

from calibration.tracks import Track
from referee.game.commands import Sight
from referee.game.decide import decide
from referee.geometry.gaps import gap
from tests.benchmarks.speed import timed
from tests.support.games import Table, at, block

MOVES = {
    "in the open": (0, 1.5),
    "past a wall": (0, 5.6),
    "on the March, with no Order entered": (2, 12),
    "into an enemy's zone": (2, 12.65),
}


def main():
    table = Table(
        block("impassable", 7.6, 11.9, 8.4, 12), block("wood", 30, 14, 38, 18), block("structure", 45, 14, 50, 18)
    )
    for unit in range(30):
        side, column, rank = unit % 2, unit // 2 % 5, unit // 10
        places = [
            (5 + 11 * column + 1.5 * (n % 5), 7 + 15.5 * side + (8 * side - 3) * rank + 1.4 * (n // 5))
            for n in range(10)
        ]
        table.unit(f"Unit {unit}", side, *places)
    bases = [model.footprint for model in table.state.models.values()]
    print(f"Every gap on the table: {timed(lambda: [gap(*pair) for pair in combinations(bases, 2)], 3) * 1000:.0f} ms")
    for name, (x, y) in MOVES.items():
        starts = [model.track for model in table.state.models_of(1)]
        sight = Sight(
            tracks=[Track(t.id, at(t.footprint.x / 25.4 + x, t.footprint.y / 25.4 + y, error=1)) for t in starts]
        )
        verdict = decide(table.state, sight)[-1].call.verdict
        print(f"Ten models {name} ({verdict}): {timed(lambda s=sight: decide(table.state, s), 7) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
