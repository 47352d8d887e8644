"""python -m tests.benchmarks.sight: 200 models on tournament layouts, beside trying 16 by 16 lines for each pair."""

import time
from itertools import product

import numpy as np
import shapely
import wh40kdc

from referee.game.commands import JumpTo
from referee.game.queries import sight
from referee.rules.core.board import Terrain
from tabletop.shapes import Base, inches
from tests.benchmarks.speed import timed
from tests.support.games import Table

SIZES = (20, 10, 10, 10, 10, 10, 10, 5, 5, 5, 2, 1, 1, 1)  # of each army's units: the last four are tanks
TANK, FOOT = Base.parse("hull:115x75"), Base(32, 32)
CLOCK = time.process_time  # so that a busy machine does not count


def layout(number):
    """Its areas at full detail, some 200 corners each, with a wall along the first edge of each feature."""
    dataset = wh40kdc.Dataset.embedded()
    pieces = dataset.resolve_terrain(list(dataset.terrain_layouts)[number])
    outlines = [(p["piece_type"], tuple((inches(v["x"]), inches(v["y"])) for v in p["vertices"])) for p in pieces]
    walls = [outline[:2] for kind, outline in outlines if kind == "feature"]
    areas = [outline for kind, outline in outlines if kind == "area"]
    return [
        Terrain(
            "ruin",
            area,
            error=1,
            walls=tuple(w for w in walls if shapely.Polygon(area).intersects(shapely.LineString(w))),
        )
        for area in areas
    ]


def battle(rules, number):
    table, chance = Table(*layout(number), rules=rules), np.random.default_rng(number)
    for side, (slot, size) in product((0, 1), enumerate(chance.permutation(SIZES))):
        x, y = 2 + 8.2 * (slot % 7), 3 + 9 * (slot // 7) + chance.uniform(0, 3)
        if size <= 2:
            places = [(x + 3, y + 3.2 * n, TANK) for n in range(size)]
        else:
            places = [(x + 1.5 * (n % 5), y + 1.5 * (n // 5), FOOT) for n in range(size)]
        places = [(60 - x, 44 - y, base) if side else (x, y, base) for x, y, base in places]
        table.unit(f"Unit {side} {slot}", side, *places, **({"type": "vehicle", "move": 10} if size <= 2 else {}))
    table.do(JumpTo(round=2, phase="movement"))
    return table.state


def by_brute_force(state, unit, target):
    starts, ends = (np.vstack([model.rim(16) for model in state.squad(each).models]) for each in (unit, target))
    lines = shapely.linestrings(np.stack(np.broadcast_arrays(starts[:, None], ends[None]), axis=2).reshape(-1, 2, 2))
    shapely.prepare(ruins := shapely.union_all([piece.polygon for piece in state.landscape]))
    return shapely.intersects(ruins, lines)


def main():
    for rules in ("w10", "w11"):
        pairs, baseline, maps = [], [], {what: [] for what in sight.SHADES}
        for state in (battle(rules, number) for number in (0, 15, 30)):
            blue, red = ([squad.id for squad in state.squads if squad.unit.side == side] for side in (0, 1))
            pairs += [
                timed(lambda pair=pair, s=state: sight.between(s, *pair), 3, CLOCK) for pair in product(blue, red)
            ]
            baseline += [
                timed(lambda pair=p, s=state: by_brute_force(s, *pair), 1, CLOCK) for p in zip(blue, red, strict=True)
            ]
            for what, spans in maps.items():
                spans.append(timed(lambda what=what, s=state: sight.shade(s, 0, what, 1), 3, CLOCK))
        median, most, worst = np.percentile(pairs, (50, 95, 100)) * 1000
        print(f"{rules}, {len(pairs)} pairs: median {median:.0f} ms, 95% within {most:.0f} ms, worst {worst:.0f} ms")
        print(f"{rules}, by brute force: median {np.median(baseline) * 1000:.0f} ms")
        print(f"{rules}, the slowest map:", ", ".join(f"{what} {max(s) * 1000:.0f} ms" for what, s in maps.items()))


if __name__ == "__main__":
    main()
