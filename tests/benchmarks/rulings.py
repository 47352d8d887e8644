"""python -m tests.benchmarks.rulings: deciding a sighting among 300 models, beside measuring every gap on the table."""

from itertools import combinations

import shapely

from referee.game.commands import Sight
from referee.game.decide import decide
from referee.geometry.gaps import gap
from referee.rules.core.board import Terrain
from tabletop.shapes import inches
from tabletop.tracks import Track
from tests.benchmarks.speed import timed
from tests.support.games import Table, at, block

MOVES = {
    "in the open": (0, 1.5),
    "past a wall": (0, 5.6),
    "on a longer move, with nothing entered": (2, 12),
    "into an enemy's zone": (2, 12.65),
}


def explained(table, sight):
    call = [event.call for event in decide(table.state, sight) if event.event == "called"][-1]
    return f"({call.verdict}): {timed(lambda: decide(table.state, sight), 7) * 1000:.0f} ms"


def shifted(table, x, y):
    starts = [model.track for model in table.state.models_of(1)]
    return Sight(tracks=[Track(t.id, at(t.footprint.x / 25.4 + x, t.footprint.y / 25.4 + y, error=1)) for t in starts])


def among_craters(count, rules):
    """Ten riders at the near edge of a field of round craters."""
    centres = [(6 + 5.5 * (n % 8) + 2 * (n // 8 % 2), 13 + 4.5 * (n // 8)) for n in range(count)]
    rims = (shapely.Point(inches(x), inches(y)).buffer(inches(1.5), 4).exterior.coords[:-1] for x, y in centres)
    table = Table(*(Terrain("crater", tuple(rim)) for rim in rims), rules=rules)
    table.unit("Riders", 0, *((8 + 1.5 * (n % 5), 8 + 1.4 * (n // 5)) for n in range(10)), type="cavalry", move=10)
    table.unit("Enemy", 1, (50, 44))
    return table


def crowded(rules):
    terrain = block("impassable", 7.6, 11.9, 8.4, 12), block("wood", 30, 14, 38, 18), block("structure", 45, 14, 50, 18)
    table = Table(*terrain, rules=rules)
    for unit in range(30):
        side, column, rank = unit % 2, unit // 2 % 5, unit // 10
        places = [
            (5 + 11 * column + 1.5 * (n % 5), 7 + 15.5 * side + (8 * side - 3) * rank + 1.4 * (n // 5))
            for n in range(10)
        ]
        table.unit(f"Unit {unit}", side, *places)
    return table


def main():
    bases = [model.footprint for model in crowded("li").state.models.values()]
    print(f"Every gap on the table: {timed(lambda: [gap(*pair) for pair in combinations(bases, 2)], 3) * 1000:.0f} ms")
    for rules in ("li", "w10"):
        table = crowded(rules)
        for name, step in MOVES.items():
            print(f"{rules}, ten models of 300 {name} {explained(table, shifted(table, *step))}")
    for count in (4, 40):
        table = among_craters(count, "li")
        for length in (8, 14, 19.5):
            print(f'li, ten riders go {length}" among {count} craters {explained(table, shifted(table, 2, length))}')


if __name__ == "__main__":
    main()
