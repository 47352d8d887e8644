import numpy as np
import shapely

from hardware.virtual import scenery
from hardware.virtual.table import VirtualTable
from tests.support.yard import MOSS, SIZE, STONE, WEBCAM, Yard
from vision.overhead import cells_in
from vision.scanner import Scanner
from vision.terrain.walls import walls_in

PLATE = shapely.box(100, 100, 400, 300)


def test_a_corner_with_a_doorway_becomes_three_walls_and_rubble_none():
    true = shapely.MultiLineString([[(110, 110), (390, 110)], [(110, 110), (110, 180)], [(110, 225), (110, 290)]])
    cells = cells_in(true.buffer(5) | shapely.Point(250, 200).buffer(10), (120, 140))
    walls = shapely.MultiLineString(walls_in(PLATE, cells))
    assert len(walls.geoms) == 3
    assert shapely.hausdorff_distance(walls, true, densify=0.1) < 20


def test_walls_are_found_along_those_of_a_ruin():
    yard, at = Yard(), (650, 300)
    table = VirtualTable(SIZE, yard.mat, WEBCAM)
    table.add_scenery(ruin := scenery.storeyed_ruin(np.random.default_rng(0), (260, 150), 75, STONE, MOSS), at, 0)
    (piece,) = Scanner(yard.setup.rig.calibrations[0], (), yard.setup.empty[0], table.photo()).pieces
    true, found = shapely.MultiLineString([ends + at for ends in ruin.walls]), shapely.MultiLineString(piece.walls)
    assert (found & true.buffer(10)).length > max(true.length / 2, found.length * 0.8)
