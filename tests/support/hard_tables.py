"""Virtual tables of hard kinds: armies based like the woods that they stand in, and tall models seen from the side."""

from dataclasses import replace

import numpy as np
import shapely

from calibration.rig import Rig
from hardware.virtual import clutter, creatures, miniatures, scenery
from hardware.virtual.lens import Webcam
from hardware.virtual.mats import any_mat, plain_cloth
from hardware.virtual.solids import Paint, placed, turned
from hardware.virtual.table import VirtualTable
from referee.session.setup.table import TableSetup
from tabletop.shapes import Base, Footprint
from tests.support.crowds import IN_VIEW, UNITS, Ground, crowd_on
from tests.support.tables import true_calibration

GRASS, EARTH, STONE = np.array([(0.22, 0.5, 0.24), (0.25, 0.38, 0.5), (0.55, 0.55, 0.55)])
COUNTRYSIDE = [*[scenery.storeyed_ruin, scenery.hill] * 2, *[scenery.thicket] * 3, scenery.ruin]
BEVELLED_UNITS = [
    ("120x92", 1, creatures.monster),
    ("90", 1, creatures.giant),
    ("60x35", 4, creatures.rider),
    ("50", 3, creatures.hero),
    ("40", 5, creatures.hero),
    ("40", 3, miniatures.trooper),
    ("32", 5, creatures.hero),
    ("32", 5, miniatures.trooper),
    ("28", 5, creatures.crawler),
    ("25", 6, miniatures.trooper),
]
RANKED_UNITS = [("75x42", 6, creatures.rider), ("60x35", 6, creatures.rider), ("32", 10, creatures.hero)]
TOWERING_UNITS = [("120x92", 1, creatures.flyer), ("105x70", 1, creatures.flyer), ("130", 1, creatures.giant)]


def blotched(rng, colour):
    colour = colour * rng.uniform(0.75, 1.25) * rng.uniform(0.9, 1.1, 3)
    return Paint(colour * 1.15, colour * 0.55, rng.uniform(5, 14), 1)


def _bare_table(webcam, size, mat):
    table = VirtualTable(size, mat, webcam)
    return table, TableSetup(Rig.of(true_calibration(webcam, size)), (), (table.photo(),)), Ground(size)


def _add_unit(rng, table, ground, livery, unit, middle=None):
    base, count, sculpt = Base.parse(unit[0]), *unit[1:]
    for place in ground.spots(rng, base, count, middle):
        solids = miniatures.miniature(rng, livery, base, sculpt) if sculpt else miniatures.vehicle(rng, livery, base)
        table.put(table.add_figure(solids, place, on_table=False), place.centre, place.z)


def in_the_woods(seed, size=(1524, 1118)):
    """A green cloth under a low 1080p webcam, with most squads on terrain. Only the empty mat is given."""
    rng = np.random.default_rng([96, seed])
    middle = np.divide(size, 2)
    webcam = Webcam((1920, 1080), 1000, (*rng.normal(middle, 15), 1200), tuple(middle), rng.uniform(-1, 1), 0.12)
    table, setup, ground = _bare_table(webcam, size, plain_cloth(rng, size, 1.5, GRASS * rng.uniform(0.85, 1.2, 3)))
    places = []
    for build in COUNTRYSIDE:
        side = GRASS * 1.2 if build is scenery.thicket else STONE
        places.append(ground.add_piece(rng, table, build, paints=(blotched(rng, side), blotched(rng, GRASS))).at)
    places += [storey.centroid.coords[0] for storey, _ in ground.storeys]
    liveries = [
        replace(miniatures.any_livery(rng, GRASS), basing=blotched(rng, colour), rim=Paint.plain(*colour * 0.7))
        for colour in (GRASS, EARTH)
    ]
    for index, unit in enumerate(UNITS):
        on_terrain = Base.parse(unit[0]).length <= 40
        _add_unit(
            rng, table, ground, liveries[index % 2], unit, places[rng.integers(len(places))] if on_terrain else None
        )
    for spot in ground.spots(rng, Base(50, 50), 2):
        table.add_thing(placed(clutter.disc(rng, 25), (*spot.centre, spot.z)))
    return crowd_on(table, setup, ground, webcam.eye)


def _in_the_picture(footprint, setup):
    """A phone that is held close cuts off the table's near corners."""
    camera = setup.rig.calibrations[0].camera
    pixels = camera.to_pixels(footprint.rim(24))
    return ((pixels >= 0) & (pixels < camera.lens.size_px)).all(axis=1).mean() >= IN_VIEW


def _in_two_ranks(rng, ground, base, count):
    """Base to base or nearly, and all facing about the same way."""
    while True:
        middle, facing = rng.uniform((0, 0), ground.size), rng.uniform(0, 360)
        steps = np.array([divmod(n, count // 2) for n in range(count)]) * (base.length + 2, base.width + 3)
        centres = middle + (steps + rng.uniform(-1, 1, steps.shape)) @ turned(facing)[:2, :2].T
        places = [Footprint(base, *centre, facing + rng.normal(0, 4)) for centre in centres]
        block = shapely.union_all([each.outline for each in places]).convex_hull
        if shapely.box(0, 0, *ground.size).contains(block) and not shapely.intersects(block, ground.taken).any():
            ground.taken.append(block)
            return places


def from_the_side(seed, size=(900, 640), ranked=(), loose=BEVELLED_UNITS):
    """Tall figures on broad bevels, from a phone that is held by the table. No sizes are given."""
    rng = np.random.default_rng([95, seed])
    eye = (size[0] / 2, -rng.uniform(150, 350), rng.uniform(520, 700))
    webcam, mat = Webcam((1920, 1440), 1400, eye, (size[0] / 2, size[1] * 0.4), 0, 0.01), any_mat(rng, size, 1.5)
    table, setup, ground = _bare_table(webcam, size, mat)

    def any_livery():
        return miniatures.bevelled(rng, miniatures.any_livery(rng, mat.picture.mean(axis=(0, 1))))

    for text, count, sculpt in ranked:
        base, livery = Base.parse(text), any_livery()
        for place in _in_two_ranks(rng, ground, base, count):
            table.add_figure(miniatures.miniature(rng, livery, base, sculpt), place)
    for unit in loose:
        _add_unit(rng, table, ground, any_livery(), unit)
    crowd = crowd_on(table, setup, ground, eye)
    return replace(crowd, in_view=[each for each in crowd.in_view if _in_the_picture(each, setup)])


def in_ranks(seed):
    """Likewise, with riders and infantry in close order, two airships and a giant."""
    return from_the_side(seed, ranked=RANKED_UNITS, loose=TOWERING_UNITS)
