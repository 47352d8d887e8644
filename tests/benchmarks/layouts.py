"""python -m tests.benchmarks.layouts: layouts that are set out rightly, and with one slip.

All of them are outlined with a simulated error. A few are also rendered, and outlined by the scanner.
"""

import math
from collections import Counter

import numpy as np
import shapely

from hardware.virtual.lens import Webcam
from hardware.virtual.mats import printed_mat
from hardware.virtual.scenery import BOX, _slab, standing
from hardware.virtual.table import VirtualTable
from referee.geometry.fitting import best_fit
from referee.rules.core.board import Board
from referee.rules.layouts.advice import advice
from referee.rules.layouts.plan import likeliest
from referee.rules.systems.w10_w11 import layouts
from referee.session.play.terrain import as_terrain
from tests.support.layouts import SIZE, moved, outlined, set_out
from tests.support.tables import true_calibration
from tests.support.yard import MOSS, STONE
from vision.scanner import Scanner

WEBCAM = Webcam((1920, 1080), 1500, (740, 480, 1700), (762, 559), roll=1, barrel=0.08)
GRASS = np.array([0.3, 0.55, 0.4]), np.array([0.35, 0.5, 0.5])
SLIPS = {  # what becomes of one piece, and how the advice on it starts
    "none": (lambda shape, _x, _y: [shape], None),
    'moved 1"': (lambda shape, x, y: [moved(shape, x, y)], "Move"),
    'moved 3"': (lambda shape, x, y: [moved(shape, 3 * x, 3 * y)], "Move"),
    "turned 20°": (lambda shape, x, _y: [moved(shape, turn=20 * np.sign(x))], "Turn"),
    "missing": (lambda _shape, _x, _y: [], "A "),
}


def scanned(shapes, layout, seed):
    """Plates with straight edges, and the walls of the areas that they stand for, 100 mm tall."""
    table = VirtualTable(SIZE, printed_mat(np.random.default_rng(seed), SIZE, 1, GRASS, "blades", 0.1), WEBCAM)
    empty = table.photo()
    for number, shape in shapes.items():
        area = layout.areas[number]
        plate = shapely.orient_polygons(shape.buffer(-12).buffer(12, join_style="mitre").simplify(8).convex_hull)
        solids = _slab(np.array(plate.exterior.coords[:-1]), 3, STONE, MOSS if seed % 2 else STONE)
        fit, _ = best_fit(area.polygon, shape)
        for start, end in (fit.carry(shapely.LineString(wall)).coords for wall in area.walls):
            (x, y), middle = np.subtract(end, start), (*np.add(start, end) / 2, 3)
            solids.append(standing(BOX, middle, (math.hypot(x, y), 8, 100), STONE, math.degrees(math.atan2(y, x))))
        table.add_thing(solids)
    scanner = Scanner(true_calibration(WEBCAM, SIZE), (), empty, table.photo())
    return as_terrain(scanner.pieces, scanner.overhead.camera)


def trial(key, slip, seed, is_rendered=False):
    """Pieces cannot stand on each other, so a slip that would need it is drawn again."""
    chance = np.random.default_rng(seed)
    while True:
        shapes, way = dict(enumerate(set_out(key, bool(seed % 2)))), chance.uniform(0, 2 * np.pi)
        piece = shapes.pop(number := chance.integers(len(shapes)))
        instead = SLIPS[slip][0](piece, np.cos(way), np.sin(way))
        if all((new & old).area < 100 for new in instead for old in shapes.values()):
            shapes |= dict.fromkeys([number] * len(instead), *instead)
            layout = layouts.layout(key, SIZE, bool(seed % 2))
            return scanned(shapes, layout, seed) if is_rendered else outlined(shapes.values(), seed), piece


def measure(keys, is_rendered):
    every = layouts.either_way_round(layouts.tournament_layouts(), SIZE)
    for number, (slip, (_, start)) in enumerate(SLIPS.items()):
        tally = Counter()
        for seed, key in enumerate(keys, 100 * number):
            terrain, piece = trial(key, slip, seed, is_rendered)
            alike, is_sure = likeliest(every, terrain)
            tally["recognised" if alike[0].id == key else "taken for another"] += is_sure
            tally["unsure"] += not is_sure
            given = advice(layouts.layout(key, SIZE, bool(seed % 2)), Board(SIZE, terrain))
            on_it = [each for each in given if any(piece.exterior.coords[0] in place for place in each.places)]
            is_right = len(given) == len(on_it) == bool(start) and all(each.text.startswith(start) for each in given)
            tally["right advice" if is_right else "other advice" if given else "unnoticed"] += 1
        print(f"{slip}, of {len(keys)}:", ", ".join(f"{name} {count}" for name, count in tally.items()), flush=True)


def main():
    keys = list(layouts.tournament_layouts())
    for name, some in (("Simulated", keys), ("Rendered", keys[::11])):
        print(name)
        measure(some, name == "Rendered")


if __name__ == "__main__":
    main()
