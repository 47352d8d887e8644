"""The demo's table and terrain, and the photos that the phones take of them."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibration.from_mat import MatShot, calibrate_from_mat
from hardware.virtual import scenery
from hardware.virtual.dice import Make, Plastic, pipped, scatter_faces
from hardware.virtual.lens import Webcam
from hardware.virtual.mats import printed_mat
from hardware.virtual.miniatures import Livery, miniature, vehicle
from hardware.virtual.solids import Paint
from hardware.virtual.table import VirtualTable
from referee.demo.armies import Detachment
from referee.session.setup.table import TableSetup
from tabletop.shapes import Array, Footprint, inches
from vision.terrain.notes import PieceNote

SIZE = (inches(44), inches(28))
# One on a stand at each end. Neither is quite in the middle, or quite level.
PHONES = (
    Webcam((1760, 1320), 1470, (-150, 370, 880), (412, 352), roll=-89.2, barrel=0.01),
    Webcam((1760, 1320), 1500, (1280, 335, 900), (700, 358), roll=91.1, barrel=0.01),
)

_STONE = Paint((0.5, 0.5, 0.5), (0.36, 0.37, 0.39), 7, relief=0.6)
_ROOF = Paint((0.42, 0.42, 0.45), (0.3, 0.31, 0.36), 12)
_EARTH = Paint((0.3, 0.42, 0.52), (0.2, 0.3, 0.4), 5, relief=1)
_MOSS = Paint((0.26, 0.5, 0.46), (0.2, 0.38, 0.36), 6, relief=0.5)
_LEAVES = Paint((0.16, 0.42, 0.2), (0.1, 0.25, 0.1), 3, relief=2)
_TERRAIN = (
    (scenery.structure, (120, 85), 60, _STONE, _ROOF, (545, 365), 18),
    (scenery.hill, (190, 130), 25, _STONE, _MOSS, (150, 400), 70),
    (scenery.ruin, (130, 100), 45, _STONE, _EARTH, (985, 130), -20),
    (scenery.wood, (150, 110), 40, _LEAVES, _MOSS, (330, 615), 10),
    (scenery.barricade, (110, 12), 30, _STONE, _STONE, (700, 190), -35),
)
_BLACK, _STEEL = Paint.plain(0.07, 0.07, 0.07), Paint.plain(0.32, 0.31, 0.3)
_LIVERIES = (
    Livery(Paint((0.8, 0.36, 0.14), (0.6, 0.25, 0.1)), Paint.plain(0.9, 0.9, 0.88), _STEEL, _EARTH, _BLACK, 2.5),
    Livery(Paint((0.12, 0.12, 0.75), (0.1, 0.1, 0.55)), Paint.plain(0.25, 0.72, 0.88), _STEEL, _STONE, _BLACK, 2.5),
)
BLUE_DIE = Make(16, Plastic((0.7, 0.3, 0.1), (0.95, 0.95, 0.95), marbling=(0.8, 0.45, 0.25)), pipped())
SCATTER_DIE = Make(16, Plastic((0.88, 0.94, 0.96), (0.08, 0.08, 0.08)), scatter_faces(np.random.default_rng(3)))


class Stage:
    """The referee gets photos, the tape-measured size, and what players would say of the terrain."""

    def __init__(self) -> None:
        self._rng = rng = np.random.default_rng(4)
        colours = (np.array([0.5, 0.66, 0.75]), np.array([0.4, 0.52, 0.6]))
        mat = printed_mat(rng, SIZE, 1.5, colours, "cobbles", 0.06)
        self.table = table = VirtualTable(SIZE, mat, PHONES[0], others=PHONES[1:])
        empty, notes = self._photos(), []
        rig = calibrate_from_mat([MatShot(photo) for photo in empty], SIZE).rig
        for build, size, height, side, top, at, angle in _TERRAIN:
            piece = build(rng, size, height, side, top)
            table.add_scenery(piece, at, angle)
            notes.append(PieceNote(kind=piece.kind, at=at, height=piece.height))
        self.setup = TableSetup(rig, (), empty, self._photos(), tuple(notes))
        self.figures: dict[Detachment, list[int]] = {}

    def _photos(self) -> tuple[Array, ...]:
        return tuple(self.table.photo(camera) for camera in range(len(PHONES)))

    def deploy(self, armies: Sequence[Detachment]) -> None:
        """Sets the armies out, on a table that is first cleared of any earlier game."""
        table, rng = self.table, copy.deepcopy(self._rng)  # so that a game looks the same each time
        table.hold_hand(None)
        table.lay_dice([])
        for index in range(len(table.figures)):
            table.put(index, None)
        table.figures.clear()
        self.setup = replace(self.setup, bases=tuple(dict.fromkeys(each.base for each in armies)))
        self.figures = {detachment: [] for detachment in armies}
        for detachment, figures in self.figures.items():
            base, livery = detachment.base, _LIVERIES[detachment.unit.side]
            for place in detachment.places or [(0, 0)] * len(detachment.unit.reserve):
                solids = vehicle(rng, livery, base) if base.hull else miniature(rng, livery, base, detachment.sculpt)
                footprint = Footprint(base, place[0], place[1], rng.normal(90 + 180 * detachment.unit.side, 8))
                figures.append(table.add_figure(solids, footprint, bool(detachment.places)))
