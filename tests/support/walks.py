"""Virtual tables with exact terrain, seen from stands and on a hand-held walk round."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from hardware.virtual import miniatures, scenery
from hardware.virtual.lens import Webcam
from hardware.virtual.mats import any_colour, any_mat, plain_cloth
from hardware.virtual.render import Lamp, photographed, render
from hardware.virtual.solids import BOX, placed, turned
from hardware.virtual.table import on_a_table
from training.ruins.buildings import any_ruin

LAMPS = (Lamp((0.3, -0.35), 0.4, 1.6), Lamp((-0.4, 0.1), 0.15, 3))
NEAR_MM = 12  # for a wall to count as found


@dataclass(frozen=True)
class Placed:
    """A piece as it truly stands."""

    kind: str
    height: float
    outline: shapely.Polygon
    decks: list  # heights, with their outlines
    walls: list
    solids: list


def put(piece, at, angle):
    def carried(points):
        return np.asarray(points) @ turned(angle)[:2, :2].T + at

    decks = [(storey.height, shapely.Polygon(carried(storey.outline))) for storey in piece.storeys]
    walls = [shapely.LineString(carried(ends)) for ends in piece.walls]
    solids = placed(piece.solids, (*at, 0), angle)
    return Placed(piece.kind, piece.height, shapely.Polygon(carried(piece.outline)), decks, walls, solids)


def ragged_ruin(rng, mat_colour):
    """With windows, buttresses, rubble and broken floors."""
    while not ((ruin := any_ruin(rng, mat_colour)).plate and ruin.plate[0].form is BOX):
        pass
    slabs = [slab.corners for slab in ruin.slabs if slab.form is not BOX]
    storeys = tuple(scenery.Storey(each[: len(each) // 2, :2], each[:, 2].max()) for each in slabs)
    solids = ruin.plate + ruin.masonry + ruin.slabs
    return scenery.Scenery("ruin", solids, ruin.plate[0].corners[:4, :2], 3, storeys, tuple(ruin.walls))


def any_pieces(rng, mat_colour):
    def paints():
        return [miniatures.any_paint(rng) for _ in range(2)]

    ruins = [ragged_ruin(rng, mat_colour) for _ in range(3)]
    ruins += [scenery.storeyed_ruin(rng, rng.uniform((200, 120), (300, 160)), 76, *paints()) for _ in range(2)]
    others = (b(rng, rng.uniform((110, 90), (200, 130)), rng.uniform(25, 70), *paints()) for b in scenery.SCENERY)
    return [*ruins, *others]


def laid_out(rng, pieces, size):
    layout, table = [], shapely.box(0, 0, *size)
    for piece in pieces:
        for _ in range(999):
            new = put(piece, rng.uniform((0, 0), size), rng.uniform(0, 360))
            if table.contains(new.outline) and all(new.outline.distance(old.outline) > 40 for old in layout):
                layout.append(new)
                break
    return layout


def any_table(seed, size=(1524, 1118), plain=False):
    """Its mat and its pieces."""
    rng = np.random.default_rng([24, seed])
    mat = plain_cloth(rng, size, 1.5, any_colour(rng, 0.7) * 0.6 + 0.2) if plain else any_mat(rng, size, 1.5)
    return on_a_table(mat), any_pieces(rng, mat.picture.mean(axis=(0, 1)))


def held(eye, aim, size_px, focal_px, roll=0.0, barrel=0.0):
    """Upright, as a person holds a phone."""
    heading = math.degrees(math.atan2(aim[1] - eye[1], aim[0] - eye[0]))
    return Webcam(size_px, focal_px, tuple(eye), tuple(aim), heading - 90 + roll, barrel)


def on_stands(size, size_px=(1920, 1440)):
    width, depth = size
    ends = (((-0.18, 0.53, 0.73), 0.36), ((1.19, 0.44, 0.7), 0.64))
    return [
        held(np.multiply(eye, (width, depth, width)), (aim * width, depth / 2), size_px, 0.72 * size_px[0], 1, 0.01)
        for eye, aim in ends
    ]


def walked(rng, size, count=16, size_px=(1440, 1080), share=1.0):
    """Unevenly, over this share of the way round. No picture holds the whole mat."""
    middle, focal, barrel = np.divide(size, 2), size_px[0] * rng.uniform(0.7, 0.85), rng.uniform(-0.01, 0.04)
    for turn in (
        rng.uniform(0, math.tau) + (np.arange(count) + rng.uniform(-0.3, 0.3, count)) * share * math.tau / count
    ):
        out = np.array([math.cos(turn), math.sin(turn)])
        eye = (*(middle + out * (middle + size[0] * rng.uniform(0.22, 0.33))), size[0] * rng.uniform(0.45, 0.58))
        aim = middle + out * middle * 0.25 + rng.normal(0, 0.04 * size[0], 2)
        yield held(eye, aim, size_px, focal, rng.normal(0, 3), barrel)


def photo(rng, webcam, mat, layout, shaken=False):
    """A hand-held picture has its own exposure, and some are smeared."""
    picture = render(webcam.view(), mat, [piece.solids for piece in layout], LAMPS).picture.astype(np.float32)
    if shaken:
        picture = cv2.blur(picture * np.float32(rng.uniform(0.85, 1.1)), (int(rng.choice([1, 1, 1, 3, 5])), 1))
    noise = rng.standard_normal(picture.shape, np.float32) * 2.5
    return cv2.add(photographed(picture, 0.7), noise, dtype=cv2.CV_8U)


def overlap(first, second):
    return (first & second).area / (first | second).area


def marks(layout, notes):
    """How well notes describe the truth. A piece that was missed counts against every figure."""
    figures = {name: [] for name in ("outline", "within error", "kind", "height", "storeys", "decks")}
    for true in layout:
        note = max(notes, key=lambda each: overlap(shapely.Polygon(each.outline), true.outline))
        figures["outline"].append(fit := overlap(shapely.Polygon(note.outline), true.outline))
        out_by = shapely.hausdorff_distance(shapely.LinearRing(note.outline), true.outline.exterior, densify=0.1)
        figures["within error"].append(out_by <= note.error)
        figures["kind"].append(fit > 0.3 and note.kind == true.kind)
        figures["height"].append(fit > 0.3 and abs(note.height - true.height) < 4)
        if true.kind == "ruin":
            floors = sorted({round(height) for height, _ in true.decks})
            figures["storeys"].append(len(floors) == len(note.floors) and np.allclose(floors, note.floors, atol=8))
        for height, deck in true.decks:
            level = (shapely.Polygon(each.outline) for each in note.decks if abs(each.height - height) < 8)
            figures["decks"].append(max((overlap(each, deck) for each in level), default=0))
    true = shapely.MultiLineString([wall for piece in layout for wall in piece.walls])
    found = shapely.MultiLineString([wall.ends for note in notes for wall in note.walls])
    ground = shapely.union_all([piece.outline for piece in layout])
    return {name: float(np.mean(values)) for name, values in figures.items() if values} | {
        "walls found": (true & found.buffer(NEAR_MM)).length / true.length,
        "walls true": (found & true.buffer(NEAR_MM)).length / max(found.length, 1),
        "phantoms": sum(ground.disjoint(shapely.Polygon(note.outline)) for note in notes),
    }
