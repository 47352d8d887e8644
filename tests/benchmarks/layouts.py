"""python -m tests.benchmarks.layouts: every layout with a simulated camera's error, right and with one slip."""

from collections import Counter

import numpy as np

from referee.rules.core.board import Board
from referee.rules.layouts.advice import advice
from referee.rules.layouts.plan import likeliest
from referee.rules.systems.w10_w11 import layouts
from tests.support.layouts import SIZE, moved, outlined, set_out

SLIPS = {  # what becomes of one piece, and how the advice on it starts
    "none": (lambda shape, _x, _y: [shape], None),
    'moved 1"': (lambda shape, x, y: [moved(shape, x, y)], "Move"),
    'moved 3"': (lambda shape, x, y: [moved(shape, 3 * x, 3 * y)], "Move"),
    "turned 20°": (lambda shape, x, _y: [moved(shape, turn=20 * np.sign(x))], "Turn"),
    "missing": (lambda _shape, _x, _y: [], "A "),
}


def trial(key, slip, seed):
    """Pieces cannot stand on each other, so a slip that would need it is drawn again."""
    chance = np.random.default_rng(seed)
    while True:
        shapes, way = set_out(key, bool(seed % 2)), chance.uniform(0, 2 * np.pi)
        piece = shapes.pop(chance.integers(len(shapes)))
        instead = SLIPS[slip][0](piece, np.cos(way), np.sin(way))
        if all((new & old).area < 100 for new in instead for old in shapes):
            return outlined([*shapes, *instead], seed), piece


def main():
    keys = layouts.tournament_layouts()
    every = layouts.either_way_round(keys, SIZE)
    for number, (slip, (_, start)) in enumerate(SLIPS.items()):
        tally = Counter()
        for seed, key in enumerate(keys, 100 * number):
            terrain, piece = trial(key, slip, seed)
            alike, is_sure = likeliest(every, terrain)
            tally["recognised" if alike[0].id == key else "taken for another"] += is_sure
            tally["unsure"] += not is_sure
            given = advice(layouts.layout(key, SIZE, bool(seed % 2)), Board(SIZE, terrain))
            on_it = [each for each in given if any(piece.exterior.coords[0] in place for place in each.places)]
            is_right = len(given) == len(on_it) == bool(start) and all(each.text.startswith(start) for each in given)
            tally["right advice" if is_right else "other advice" if given else "unnoticed"] += 1
        print(f"{slip}, of {len(keys)}:", ", ".join(f"{name} {count}" for name, count in tally.items()), flush=True)


if __name__ == "__main__":
    main()
