"""Tables that are being prepared, and a small one that phones stand at. Each of its pictures is rendered once."""

import threading
from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

import cv2
import numpy as np

from calibration.files import as_jpeg, from_stored
from hardware.cameras import phone_feed
from hardware.cameras.phone_feed import Still
from hardware.virtual import scenery
from hardware.virtual.lens import Webcam
from hardware.virtual.mats import plain_cloth, printed_mat
from hardware.virtual.miniatures import miniature
from hardware.virtual.table import VirtualTable, on_a_table
from tabletop.shapes import Footprint
from tests.support import walks
from tests.support.yard import BLUE, MOSS, ROUND, STONE

SIZE = (760, 560)
_PIXELS, _FOCAL_PX = (1120, 840), 880
STANDS = {
    "west": Webcam(_PIXELS, _FOCAL_PX, (-170, 300, 720), (300, 280), roll=-91),
    "east": Webcam(_PIXELS, _FOCAL_PX, (930, 250, 700), (460, 280), roll=90),
    "east, a little out": Webcam(_PIXELS, _FOCAL_PX, (945, 275, 705), (465, 272), roll=92),
}
_WALK_PICTURES, _PATIENCE_S = 10, 90
HILL_AT, HOUSE_AT = (560, 420), (190, 410)
MODELS = ((250, 120), (480, 150))
MOVED_TO = (470, 260)  # the first model, by 10.3 inches
_SHIRT, _SKIN = (110, 60, 40), (140, 170, 220)
FACE = (255, 0, 255)  # nothing else has this colour, and it is in the top corner of every picture


def only(table):
    (camera,) = table.cameras
    return camera


def shows_a_face(picture):
    return bool(cv2.inRange(picture, (215, 0, 215), (255, 60, 255)).any())


def _with_a_face(picture):
    return as_jpeg(cv2.circle(picture, (70, 70), 12, FACE, -1), 92)


@cache
def _mat_and_terrain():
    rng = np.random.default_rng(1)
    colours = (np.array([0.3, 0.55, 0.4]), np.array([0.35, 0.5, 0.5]))
    hill, house = scenery.hill(rng, (170, 130), 30, STONE, MOSS), scenery.structure(rng, (130, 100), 60, STONE, STONE)
    return printed_mat(rng, SIZE, 1.5, colours, "cobbles", 0.1), {HILL_AT: hill, HOUSE_AT: house}


def seen_on_a_walk():
    rng, (mat, terrain) = np.random.default_rng(2), _mat_and_terrain()
    ground, layout = on_a_table(mat), [walks.put(piece, at, 0) for at, piece in terrain.items()]
    for camera in walks.walked(rng, SIZE, _WALK_PICTURES, _PIXELS):
        yield _with_a_face(walks.photo(rng, camera, ground, layout))


@cache
def _scenes(plain):
    rng, (mat, terrain), (first, *others) = np.random.default_rng(3), _mat_and_terrain(), STANDS.values()
    if plain:
        mat = plain_cloth(np.random.default_rng(4), SIZE, 0.5, np.array([0.25, 0.5, 0.2]))
    table, scenes = VirtualTable(SIZE, mat, first, 0, others), {}

    def take(scene):
        scenes.update({(stand, scene): _with_a_face(table.photo(index)) for index, stand in enumerate(STANDS)})

    take("bare")
    for at, piece in terrain.items():
        table.add_scenery(piece, at, 0)
    take("terrain")
    for place in MODELS:
        table.add_figure(miniature(rng, BLUE, ROUND), Footprint(ROUND, *place, 30))
    take("deployed")
    table.put(0, MOVED_TO)
    take("moved")
    return scenes


def seen_from(stand, scene, plain=False):
    """As a JPEG. A phone that points at the room sees no table in any scene."""
    if stand == "room":
        return _with_a_face(np.full((*_PIXELS[::-1], 3), 170, np.uint8))
    return _scenes(plain)[stand, scene]


def with_a_player(scene, gaze=0, from_the_side=False):
    """From the west, as a JPEG. They lean in over the far end, or over the side on its right."""
    picture = from_stored(seen_from("west", scene))
    body, (x, y) = ((880, 450), (700, 450)) if from_the_side else ((520, 20), (520, 240))
    cv2.ellipse(picture, body, (190, 170), 0, 0, 360, _SHIRT, -1)
    cv2.ellipse(picture, (x, y), (70, 90), 0, 0, 360, _SKIN, -1)
    for eye in (-25, 25):
        cv2.circle(picture, (x + eye + gaze, y + 10), 10, FACE, -1)
    return as_jpeg(picture, 92)


def with_a_head(scene, sway_px, at=(560, 520)):
    """From the west, as a JPEG. It hides none of the mat's edges, as when a shirt's stripes pass for one."""
    picture, (x, y) = from_stored(seen_from("west", scene)), at
    cv2.ellipse(picture, (x + sway_px, y), (45, 55), 0, 0, 360, _SKIN, -1)
    for eye in (-18, 18):
        cv2.circle(picture, (x + eye + sway_px, y), 7, FACE, -1)
    return as_jpeg(picture, 92)


class StandInPhone:
    """It does what the camera page does, with no browser."""

    def __init__(self, phones, key=""):
        self.key = phones.admit(key, str(id(self)))
        self.phone, self._receipt, self._off = phones.known_by(self.key), None, threading.Event()
        self._heart = threading.Thread(target=self._beat)
        self._lock = threading.Lock()

    def _beat(self):
        while not self._off.wait(0.3):
            with self._lock:
                self.phone.feed.hear("resting" if self._receipt else "moving", self._receipt)

    def sees_a_hand(self):
        with self._lock:
            self._receipt = None
            self.phone.feed.hear("moving")

    def sees(self, stand, scene, plain=False):
        return self.sends(seen_from(stand, scene, plain))

    def sends(self, jpeg):
        with self._lock:
            self._receipt = self.phone.feed.take(Still(jpeg), settled=True)
        if not self._heart.is_alive():
            self._heart.start()
        return self

    def dies(self):
        self._off.set()
        if self._heart.is_alive():
            self._heart.join()
        self.phone.feed.hear("hidden")


@contextmanager
def scanning(phones):
    """Gives the function by which one more phone scans the code.

    These phones say when they die, so a busy computer that holds up their heartbeats is not left to decide it."""
    made = []

    def scan(key=""):
        made.append(StandInPhone(phones, key))
        return made[-1]

    try:
        with patch.object(phone_feed, "_SILENT_S", _PATIENCE_S):
            yield scan
    finally:
        for phone in made:
            phone.dies()
