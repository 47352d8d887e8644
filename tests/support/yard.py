"""A small virtual table, watched frame by frame."""

import json
import threading
from copy import deepcopy
from dataclasses import replace
from functools import cache, cached_property

import cv2
import numpy as np

from calibration.rig import Rig
from hardware.virtual import scenery
from hardware.virtual.lens import Webcam
from hardware.virtual.mats import printed_mat
from hardware.virtual.miniatures import Livery, miniature, vehicle
from hardware.virtual.solids import Paint
from hardware.virtual.table import VirtualTable
from referee.session.setup.table import TableSetup
from tabletop.shapes import Base, Footprint
from tests.support.seeing import tracked
from tests.support.tables import true_calibration
from vision.terrain.notes import PieceNote
from vision.track.tracker import Tracker

SIZE = (900, 560)
WEBCAM = Webcam((1600, 1000), 1500, (430, 180, 1050), (450, 275), roll=1, barrel=0.08)
ROUND, SMALL, OVAL, HULL = BASES = tuple(map(Base.parse, ["32", "25", "75x42", "hull:90x60"]))
STONE, MOSS = Paint((0.5, 0.5, 0.5), (0.35, 0.35, 0.38), 6), Paint((0.3, 0.55, 0.6), (0.2, 0.4, 0.45), 6)
_BLACK, _EARTH = Paint.plain(0.07, 0.07, 0.07), Paint((0.3, 0.42, 0.55), (0.2, 0.3, 0.4))
BLUE = Livery(Paint.plain(0.8, 0.3, 0.1), Paint.plain(0.9, 0.9, 0.9), Paint.plain(0.3, 0.3, 0.3), _EARTH, _BLACK)
RED = replace(BLUE, armour=Paint.plain(0.1, 0.1, 0.75), trim=Paint.plain(0.2, 0.7, 0.9))
HILL_AT, HOUSE_AT = (760, 420), (150, 420)


def _built(mat=None):
    rng, colours = np.random.default_rng(1), (np.array([0.3, 0.55, 0.4]), np.array([0.35, 0.5, 0.5]))
    mat = mat or printed_mat(rng, SIZE, 1.5, colours, "blades", 0.1)
    table = VirtualTable(SIZE, mat, WEBCAM)
    empty = table.photo()
    hill, house = scenery.hill(rng, (170, 130), 30, STONE, MOSS), scenery.structure(rng, (130, 100), 60, STONE, STONE)
    table.add_scenery(hill, HILL_AT, 0)
    table.add_scenery(house, HOUSE_AT, 0)
    return rng, mat, table, hill, house, empty


_usual = cache(_built)


def _copy_of_the_usual():
    """Copying takes a twentieth of the time of rendering. A lock cannot be copied, so the table gets a new one."""
    _, _, table, *_ = usual = _usual()
    return deepcopy(usual, {id(table._lock): threading.Lock()})


class Yard:
    """Has a hill 30 mm high and a house 60 mm high."""

    def __init__(self, floors=(), mat=None):
        self.rng, self.mat, self.table, self.hill, self.house, empty = _built(mat) if mat else _copy_of_the_usual()
        self.t, self.sighting = 0, None
        notes = (
            PieceNote(kind="hill", at=HILL_AT, height=30, floors=floors),
            PieceNote(kind="structure", at=HOUSE_AT, height=60),
        )
        self.setup = TableSetup(Rig.of(true_calibration(WEBCAM, SIZE)), BASES, (empty,), (self.table.photo(),), notes)

    @cached_property
    def tracker(self):
        return Tracker(self.setup.scanners())

    def saved_in(self, folder):
        """The table options."""
        self.setup.rig.calibrations[0].write(folder / "table.json")
        (folder / "pieces.json").write_text(json.dumps([note.model_dump() for note in self.setup.notes]))
        for name in ("empty", "terrain"):
            cv2.imencode(".jpg", getattr(self.setup, name)[0])[1].tofile(folder / f"{name}.jpg")
        names = {"calibration": "table.json", "empty": "empty.jpg", "terrain": "terrain.jpg", "pieces": "pieces.json"}
        options = [word for option, name in names.items() for word in (f"--{option}", folder / name)]
        return [*options, "--bases", ",".join(map(str, BASES))]

    def add(self, x, y, base=ROUND, livery=BLUE, angle=30):
        solids = (vehicle if base.hull else miniature)(self.rng, livery, base)
        return self.table.add_figure(solids, Footprint(base, x, y, angle))

    def rearranged(self, webcam=WEBCAM, house_at=HOUSE_AT, house_angle=0):
        """The same mat and figures, with the camera or the house somewhere else."""
        figures, self.table = self.table.figures, VirtualTable(SIZE, self.mat, webcam)
        self.table.add_scenery(self.hill, HILL_AT, 0)
        if house_at:
            self.table.add_scenery(self.house, house_at, house_angle)
        for figure in figures:
            self.table.add_figure(figure.solids, figure.footprint, figure.on_table)

    def watch(self, frames=4, through=lambda frame: frame):
        for _ in range(frames):
            self.t += 0.1
            self.sighting = tracked(self.tracker, 0, through(self.table.photo()), self.t) or self.sighting
        return {track.id: track for track in self.sighting.tracks}

    def carry(self, *moves):
        for _ in self.table.carry(moves, speed=1500):
            self.watch(1)
        return self.watch()

    @property
    def truth(self):
        return [figure.footprint for figure in self.table.figures if figure.on_table]
