"""A tournament layout as players set it out, and as a camera outlines it."""

import numpy as np
import shapely
from shapely import affinity

from referee.rules.core.board import Terrain
from referee.rules.systems.w10_w11 import layouts
from tabletop.shapes import inches

SIZE = (inches(60), inches(44))


def set_out(key, is_turned=False):
    return [area.polygon for area in layouts.layout(key, SIZE, is_turned).areas]


def moved(shape, x=0, y=0, turn=0):
    """In inches, and degrees anticlockwise."""
    return affinity.translate(affinity.rotate(shape, turn, "centroid"), inches(x), inches(y))


def exactly(shapes):
    return tuple(Terrain("terrain", tuple(shape.exterior.coords[:-1]), error=5) for shape in shapes)


def outlined(shapes, seed):
    """Each piece is up to 3 mm and a degree out, and 4 mm fat or 2 thin. Neighbours run together, and edges wander."""
    chance = np.random.default_rng(seed)
    laid = [
        moved(shape, *chance.uniform(-0.12, 0.12, 2), chance.uniform(-1, 1)).buffer(chance.uniform(-2, 4), 1)
        for shape in shapes
    ]
    parts = shapely.get_parts(shapely.union_all(shapely.buffer(laid, 3, quad_segs=1)).buffer(-3, 1))
    edges = (shapely.get_coordinates(part.exterior.simplify(2).segmentize(30))[:-1] for part in parts)
    ragged = (shapely.Polygon(edge + chance.normal(0, 2, edge.shape)) for edge in edges if len(edge) > 3)
    return exactly(
        part for each in ragged for part in shapely.get_parts(shapely.make_valid(each).buffer(0)) if part.area > 500
    )
