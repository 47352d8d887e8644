"""Virtual tables with exact truth, as varied as the seed makes them."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from calibration.camera import Camera, Lens
from calibration.rig import Rig
from calibration.table import ERROR_GRID, Calibration
from hardware.virtual import clutter, miniatures
from hardware.virtual.lens import Webcam
from hardware.virtual.mats import any_mat
from hardware.virtual.scenery import SCENERY
from hardware.virtual.solids import placed, turned
from hardware.virtual.table import VirtualTable
from referee.session.setup.table import TableSetup
from tabletop.shapes import Base, Footprint
from vision.terrain.notes import PieceNote

BASES = tuple(map(Base.parse, ["25", "32", "40", "60", "75x42", "hull:100x65"]))


def true_calibration(webcam, size):
    ahead = np.subtract((*webcam.aim, 0), webcam.eye) / math.dist((*webcam.aim, 0), webcam.eye)
    right = turned(webcam.roll)[:, 0]
    right = right - ahead * (right @ ahead)
    right /= np.linalg.norm(right)
    turn = cv2.Rodrigues(np.array([right, np.cross(ahead, right), ahead]))[0].ravel().tolist()
    centre = tuple((side - 1) / 2 for side in webcam.size_px)
    lens = Lens(size_px=webcam.size_px, focal_px=(webcam.focal_px,) * 2, centre_px=centre, distortion=(-webcam.barrel,))
    camera = Camera(lens=lens, eye_mm=webcam.eye, turn=turn)
    return Calibration(size_mm=size, camera=camera, error_mm=np.zeros(ERROR_GRID).tolist(), height_doubt=0)


def any_webcam(rng, size, size_px):
    height = size[0] * rng.uniform(1, 1.3)
    eye = (size[0] * rng.uniform(0.44, 0.56), size[1] * rng.uniform(0.2, 0.5), height)
    focal = 0.84 * height * min(size_px[0] / size[0], size_px[1] / size[1])
    return Webcam(size_px, focal, eye, (size[0] / 2, size[1] * 0.48), rng.uniform(-1.5, 1.5), rng.uniform(-0.04, 0.15))


@dataclass
class Battle:
    table: VirtualTable
    webcam: Webcam
    setup: TableSetup
    outlines: list

    @property
    def truth(self):
        return [figure.footprint for figure in self.table.figures if figure.on_table]


def any_battle(seed, models, size=(1524, 1118), size_px=(3840, 2160), pieces=6, bases=BASES, cameras=()):
    """With no `cameras`, a webcam hangs overhead."""
    rng = np.random.default_rng([99, seed])  # apart from the seeds that the network was trained on
    webcam, mat = any_webcam(rng, size, size_px), any_mat(rng, size, 1.5)
    webcam, *others = cameras = cameras or [webcam]
    table, colour = VirtualTable(size, mat, webcam, others=others), mat.picture.mean(axis=(0, 1))
    empty, notes, outlines, taken = tuple(map(table.photo, range(len(cameras)))), [], [], []
    while len(notes) < pieces:
        paints = (miniatures.any_paint(rng) for _ in range(2))
        piece = SCENERY[len(notes) % 5](
            rng, (rng.uniform(100, 200), rng.uniform(80, 130)), rng.uniform(25, 70), *paints
        )
        at, angle = tuple(rng.uniform(130, np.subtract(size, 130))), rng.uniform(0, 360)
        outline = shapely.Polygon(piece.outline @ turned(angle)[:2, :2].T + at)
        if not shapely.dwithin(outline, outlines, 60).any():
            table.add_scenery(piece, at, angle)
            notes.append(PieceNote(kind=piece.kind, at=at, height=piece.height))
            outlines.append(outline)
            # Models keep to where the camera can see them: on a hill, or well clear of a piece.
            taken.append(outline.boundary.buffer(18) if piece.kind == "hill" else outline.buffer(35))
    rig = Rig.of(*(true_calibration(each, size) for each in cameras))
    setup = TableSetup(rig, bases, empty, tuple(map(table.photo, range(len(cameras)))), tuple(notes))
    liveries = [miniatures.any_livery(rng, colour) for _ in range(4)]
    while len(table.figures) < models:
        base = bases[rng.integers(len(bases) if rng.random() < 0.5 else min(2, len(bases)))]
        livery, middle = liveries[rng.integers(4)], rng.uniform((0, 0), size)
        sculpt = [miniatures.trooper, miniatures.trooper, miniatures.spirit, miniatures.stand][rng.integers(4)]
        for _ in range(400 // int(base.length) ** 2 + 500 // int(base.length) // 2):
            footprint = Footprint(base, *rng.normal(middle, 45), rng.uniform(0, 360))
            fits = shapely.box(0, 0, *size).contains(footprint.outline) and len(table.figures) < models
            if fits and not shapely.intersects(footprint.outline, taken).any():
                taken.append(footprint.outline)
                build = miniatures.vehicle if base.hull else lambda *a, s=sculpt: miniatures.miniature(*a, s)
                table.add_figure(build(rng, livery, base), footprint)
    for make in [*clutter.CLUTTER[:4], *[clutter.die] * 6, clutter.token] * (models // 40):
        thing = placed(make(rng), (*rng.uniform(50, np.subtract(size, 50)), 0), rng.uniform(0, 360))
        outline = shapely.MultiPoint(np.vstack([solid.corners[:, :2] for solid in thing])).convex_hull
        if not shapely.dwithin(outline, taken + outlines, thing[0].corners[:, 2].max()).any():
            taken.append(outline)
            table.add_thing(thing)
    return Battle(table, webcam, setup, outlines)


def compare(truth, seen, within=8):
    """Pairs of (true, seen), the missed, and the phantoms."""
    pairs, left = [], list(seen)
    for true in truth:
        if near := [each for each in left if math.dist(each.centre, true.centre) < within]:
            pairs.append((true, near[0]))
            left.remove(near[0])
    return pairs, [true for true in truth if true not in (pair[0] for pair in pairs)], left


def outline_error(true, seen):
    return shapely.hausdorff_distance(true.outline, seen.outline)
