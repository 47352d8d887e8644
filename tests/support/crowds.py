"""Crowded virtual tables with exact truth: storeyed ruins, overhanging creatures, tokens and casualties."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from calibration.rig import Rig
from hardware.virtual import clutter, creatures, miniatures, scenery
from hardware.virtual.lens import Webcam
from hardware.virtual.mats import any_colour, any_mat, plain_cloth
from hardware.virtual.solids import Paint, drum, placed, standing, turned
from hardware.virtual.table import VirtualTable
from referee.session.setup.table import TableSetup
from tabletop.shapes import Base, Footprint
from tests.support.tables import any_webcam, true_calibration
from vision.terrain.notes import PieceNote

UNITS = [
    ("170x105", 1, creatures.walker),
    ("100", 1, creatures.monster),
    ("hull:115x75", 1, None),
    ("60", 1, creatures.crawler),
    ("75x42", 3, creatures.rider),
    ("32", 5, creatures.laden),
    ("40", 4, miniatures.trooper),
    *[("32", 10, miniatures.trooper), ("28", 10, creatures.crawler), ("25", 10, miniatures.trooper)] * 2,
]
TRAY_MM, WOOD = 2, Paint.plain(0.35, 0.55, 0.75)
HEADROOM_MM = 38  # models stand under boughs that are higher than this
IN_VIEW = 0.6  # of a base's edge, for it to count


@dataclass
class Crowd:
    setup: TableSetup
    photo: np.ndarray
    truth: list
    in_view: list  # those of the truth that count
    walls: list


def tripod(size, size_px):
    """Beside a long edge, and looking across."""
    eye = (size[0] / 2, -0.28 * size[0], 0.9 * size[0])
    return Webcam(size_px, 0.62 * size_px[0], eye, (size[0] / 2, size[1] * 0.4), 0.5, 0.05)


def phones_at_the_ends(rng, size, size_px):
    """On stands of about the usual height, a little off centre."""
    phones = []
    for end, side in ((0, -1), (size[0], 1)):
        back, height = size[0] * rng.uniform(0.16, 0.24), size[0] * rng.uniform(0.7, 0.8)
        eye, aim = (
            (end + side * back, size[1] * rng.uniform(0.42, 0.58), height),
            (end - side * 0.35 * size[0], size[1] / 2),
        )
        phones.append(Webcam(size_px, 0.7 * size_px[0], eye, aim, 90 * side + rng.uniform(-1, 1), 0.01))
    return phones


def crowd_by_phones(seed, size=(1524, 1118), size_px=(1920, 1440), **options):
    """The same crowd from each end, on surveyed terrain. Gives it with a photo from each phone."""
    phones = phones_at_the_ends(np.random.default_rng([97, seed]), size, size_px)
    views = [any_crowd(seed, size, webcam=phone, surveyed=True, **options) for phone in phones]
    rig = Rig.of(*(view.setup.rig.calibrations[0] for view in views))
    empty, terrain = (tuple(getattr(view.setup, name)[0] for view in views) for name in ("empty", "terrain"))
    setup = replace(views[0].setup, rig=rig, empty=empty, terrain=terrain)
    in_view = [each for each in views[0].truth if any(each in view.in_view for view in views)]
    return replace(views[0], setup=setup, in_view=in_view), [view.photo for view in views]


def any_crowd(
    seed,
    size=(1524, 1118),
    size_px=(2560, 1440),
    plain=False,
    beside=False,
    awkward=False,
    mats=0,
    webcam=None,
    surveyed=False,
):
    """`awkward` adds movement trays, and paints one army's bases like the mat. `mats` come with the models."""
    rng = np.random.default_rng([98, seed])  # apart from the seeds that the network was trained on
    webcam = webcam or (tripod(size, size_px) if beside else any_webcam(rng, size, size_px))
    mat = plain_cloth(rng, size, 1.5, any_colour(rng, 0.7) * 0.6 + 0.2) if plain else any_mat(rng, size, 1.5)
    table = VirtualTable(size, mat, webcam)
    empty, ground = table.photo(), Ground(size)
    notes = tuple(
        ground.add_piece(rng, table, build, surveyed) for build in [scenery.storeyed_ruin] * 4 + [*scenery.SCENERY]
    )
    bases = tuple(dict.fromkeys(Base.parse(base) for base, _, _ in UNITS))
    setup = TableSetup(Rig.of(true_calibration(webcam, size)), bases, (empty,), (table.photo(),), notes)
    objectives = [ground.add_mat(rng, table) for _ in range(mats)]
    liveries = [miniatures.any_livery(rng, mat.picture.mean(axis=(0, 1))) for _ in range(2)]
    if awkward:
        earth = miniatures.any_paint(rng, mat.picture.mean(axis=(0, 1)) * rng.uniform(0.8, 1.1, 3))
        liveries[1] = replace(liveries[1], basing=earth, rim=Paint.plain(*np.multiply(earth.colour, 0.8)))
    for index, (text, count, sculpt) in enumerate(UNITS):
        base, livery = Base.parse(text), liveries[index % 2]
        places = [storey.centroid.coords[0] for storey, _ in ground.storeys] + [note.at for note in notes[4:7]]
        places += objectives
        middle = places[rng.integers(len(places))] if base.width < 40 else None
        for footprint in ground.spots(rng, base, count, middle):
            solids = (
                miniatures.miniature(rng, livery, base, sculpt) if sculpt else miniatures.vehicle(rng, livery, base)
            )
            tray = TRAY_MM if awkward and index >= len(UNITS) - 2 else 0
            if tray:
                size = (base.width + 9, base.width + 9, tray)
                table.add_thing([standing(drum(1), (*footprint.centre, footprint.z), size, WOOD)])
            table.put(table.add_figure(solids, footprint, on_table=False), footprint.centre, footprint.z + tray)
    casualty = creatures.laid_down(miniatures.miniature(rng, liveries[0], Base(32, 32)), 32)
    for thing in [*(clutter.disc(rng, 25) for _ in range(4)), *(clutter.die(rng) for _ in range(6)), *[casualty] * 3]:
        for spot in ground.spots(rng, Base(50, 50), 1):
            table.add_thing(placed(thing, (*spot.centre, spot.z), spot.angle))
    return crowd_on(table, setup, ground, webcam.eye)


def crowd_on(table, setup, ground, eye):
    truth = [figure.footprint for figure in table.figures]
    in_view = [each for index, each in enumerate(truth) if _edge_in_view(index, table, ground, eye) >= IN_VIEW]
    return Crowd(setup, table.photo(), truth, in_view, ground.walls)


class Ground:
    """Where there is room to stand, and at what height."""

    def __init__(self, size):
        self.size, self.surfaces, self.storeys, self.taken, self.terrain = size, [], [], [], []
        self.walls = []

    def add_piece(self, rng, table, build, surveyed=False, paints=None):
        storeyed = build is scenery.storeyed_ruin
        extent = (rng.uniform(200, 300), rng.uniform(120, 160)) if storeyed else rng.uniform((100, 80), (200, 130))
        paints = paints or (miniatures.any_paint(rng) for _ in range(2))
        piece = build(rng, tuple(extent), rng.uniform(70, 80) if storeyed else rng.uniform(25, 70), *paints)
        while True:
            at, angle = rng.uniform(150, np.subtract(self.size, 150)), rng.uniform(0, 360)
            turn = turned(angle)[:2, :2].T
            outline = shapely.Polygon(piece.outline @ turn + at)
            if not shapely.dwithin(outline, [surface for surface, _ in self.surfaces], 60).any():
                break
        table.add_scenery(piece, tuple(at), angle)
        solids = placed(piece.solids, (*at, 0), angle)
        self.terrain.append(solids)
        self.surfaces.append((outline, piece.height))
        self.storeys += [(shapely.Polygon(storey.outline @ turn + at), storey.height) for storey in piece.storeys]
        self.walls += [shapely.LineString(ends @ turn + at) for ends in piece.walls]
        obstacles = solids[2 : len(solids) - len(piece.storeys)]
        if build is scenery.thicket:
            obstacles = [solid for solid in obstacles if solid.corners[:, 2].min() < HEADROOM_MM]
        self.taken += [shapely.MultiPoint(solid.corners[:, :2]).convex_hull for solid in obstacles]
        if piece.kind == "hill":  # its sides may slope
            self.taken.append(outline.boundary.buffer(18))
        floors = [storey.height for storey in piece.storeys]
        note = PieceNote(kind=piece.kind, at=tuple(at), height=piece.height, floors=floors)
        return _as_surveyed(note, piece, lambda points: (points @ turn + at).tolist()) if surveyed else note

    def add_mat(self, rng, table):
        """It may touch terrain, as it does where an objective stands by a ruin."""
        while True:
            at = tuple(rng.uniform(100, np.subtract(self.size, 100)))
            if not shapely.dwithin(shapely.Point(at), [surface for surface, _ in self.surfaces], 85).any():
                break
        table.add_thing(placed(clutter.objective_mat(rng), (*at, 0)))
        self.surfaces.append((shapely.Point(at).buffer(100), 0))
        return at

    def spots(self, rng, base, count, middle=None):
        for _ in range(60 * count):
            centre = rng.normal(middle, 45) if middle else rng.uniform((0, 0), self.size)
            angle, upstairs = rng.uniform(0, 360), rng.random() < 0.7
            outline = Footprint(base, *centre, angle).outline
            under = [each for each in self.surfaces if each[1] and each[0].intersects(outline)]
            under += [each for each in self.storeys if upstairs and each[0].contains(outline)]
            level = all(surface.contains(outline) for surface, _ in under)
            if level and shapely.box(0, 0, *self.size).contains(outline):
                if shapely.intersects(outline, self.taken).any():
                    continue
                self.taken.append(outline)
                yield Footprint(base, *centre, angle, max((height for _, height in under), default=0))
                middle = middle or tuple(centre)
                if not (count := count - 1):
                    return


def _as_surveyed(note, piece, on_table):
    """Like a real survey, it has only the broad shape of each wall, and misses rubble and twigs."""
    tallest = max(solid.corners[:, 2].max() for solid in piece.solids)
    walls = [{"ends": on_table(ends), "tops": (0.9 * tallest, 0.75 * tallest, 0.5 * tallest)} for ends in piece.walls]
    decks = [{"height": storey.height, "outline": on_table(storey.outline)} for storey in piece.storeys]
    return PieceNote(**note.model_dump() | {"outline": on_table(piece.outline), "decks": decks, "walls": walls})


def _edge_in_view(index, table, ground, eye):
    """The share of a figure's rim that no other thing hides."""
    own = table.figures[index].footprint
    rays = (np.column_stack([own.rim(24), np.full(24, own.z + 3)]) - eye).T
    things = ground.terrain + [
        placed(other.solids, (*other.footprint.centre, other.footprint.z), other.footprint.angle)
        for n, other in enumerate(table.figures)
        if n != index
        and np.hypot(*np.subtract(other.footprint.centre, own.centre)) < 80 + 3 * other.footprint.base.reach
    ]
    hidden = np.zeros(24, bool)
    with np.errstate(invalid="ignore", divide="ignore"):
        for solid in (solid for thing in things for solid in thing):
            inward = np.linalg.inv(solid.axes)
            hidden |= solid.form.meet(inward @ (eye - solid.centre), inward @ rays)[0] < 1
    return 1 - hidden.mean()
