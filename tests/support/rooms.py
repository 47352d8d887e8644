"""A mat on a table in a room, with terrain, books and players about it, as cameras on stands see it."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.camera import Camera
from calibration.table import error_grid_points
from hardware.virtual.lens import Webcam
from hardware.virtual.mats import Mat, any_colour, any_mat, clouds, plain_cloth
from hardware.virtual.render import Lamp, photographed, render
from hardware.virtual.scenery import SCENERY
from hardware.virtual.solids import BOX, Paint, ball, limb, placed, standing
from tests.support.tables import true_calibration

_PX_PER_MM, _AROUND_MM = 0.8, 900
LAMPS = (Lamp((0.3, -0.35), 0.35, 1.6),)
_CROP_PX = 16  # cut unevenly from the picture, which puts the lens off its middle
STANDS = {"west": 0, "south": 90, "east": 180, "north": 270}  # and the way that a camera there looks


def any_paint(rng):
    return Paint(any_colour(rng, 0.6), any_colour(rng, 0.6), rng.uniform(4, 30))


def _boards(rng, shape, width_mm, colour):
    """Planks, each of its own shade, with dark joints."""
    across = np.indices(shape, np.float32)[rng.integers(2)] / (width_mm * _PX_PER_MM)
    shade = rng.normal(1, 0.07, int(across.max()) + 1)[across.astype(int)] - 0.3 * (across % 1 < 2 / width_mm)
    return ((shade + 0.02 * clouds(rng, shape, 6, 1))[..., None] * colour).astype(np.float32)


@dataclass(frozen=True)
class _Ground:
    """A mat with a dark side and a shadow, and all that lies about it. `outside` is the distance from its edge."""

    mat: Mat
    around: Mat
    outside: Mat
    thickness_mm: float
    eye: tuple = (0, 0, 1)

    def _cover(self, x, y):
        outside = self.outside.colour_at(x, y)
        return np.clip(0.5 - outside / (np.hypot(*np.gradient(outside)) + 1e-6), 0, 1)[..., None]

    def colour_at(self, x, y):
        below = [at + (at - eye) * self.thickness_mm / self.eye[2] for at, eye in zip((x, y), self.eye, strict=False)]
        shaded = [at - slant * self.thickness_mm for at, slant in zip(below, LAMPS[0].slant, strict=True)]
        light = self.around.colour_at(x, y) ** 2 * (1 - 0.4 * self._cover(*shaded))
        light += (0.03 - light) * self._cover(*below)
        light += (self.mat.colour_at(x, y) ** 2 - light) * self._cover(x, y)
        return np.sqrt(light).astype(np.float32)


def _ground(rng, size, mat, margins):
    """The mat's edges wander by a fraction of a millimetre, and its corners are round."""
    shape = tuple(int((side + 2 * _AROUND_MM) * _PX_PER_MM) for side in size[::-1])
    y, x = np.indices(shape, np.float32) / _PX_PER_MM - _AROUND_MM
    wood = np.array((0.25, 0.42, 0.6)) * rng.uniform(0.5, 1.4) if rng.random() < 0.6 else any_colour(rng, 0.4)
    on_table = (x > -margins[0]) & (x < size[0] + margins[1]) & (y > -margins[2]) & (y < size[1] + margins[3])
    table, floor = _boards(rng, shape, rng.choice([140, 9000]), wood), _boards(rng, shape, 90, any_colour(rng, 0.4))
    radius = rng.choice([3, 15])
    past = [np.abs(at - side / 2) - side / 2 + radius for at, side in zip((x, y), size, strict=True)]
    outside = np.hypot(*np.maximum(past, 0)) - radius + 0.2 * clouds(rng, shape, 300, 1)
    around = Mat(np.where(on_table[..., None], table, floor), _PX_PER_MM, -_AROUND_MM)
    return _Ground(mat, around, Mat(outside.astype(np.float32), _PX_PER_MM, -_AROUND_MM), rng.choice([0.5, 2]))


def any_terrain(rng, size, mirrored):
    """A tournament's layout is the same from both ends, but for the players' sloppiness."""
    things = []
    for _ in range(4 if mirrored else 8):
        build = SCENERY[rng.integers(len(SCENERY))]
        piece = build(rng, tuple(rng.uniform(90, 220, 2)), rng.uniform(30, 140), any_paint(rng), any_paint(rng)).solids
        at, angle = rng.uniform(0.07, 0.93, 2) * size, rng.uniform(0, 360)
        things.append(placed(piece, (*at, 0), angle))
        if mirrored:
            things.append(placed(piece, (*(size - at + rng.normal(0, 6, 2)), 0), angle + 180))
    return things


def _bystanders(rng, size):
    """A book over one corner, cards along the edges, and a player who leans on the table."""
    corner = rng.integers(2, size=2) * size
    things = [[standing(BOX, (*corner, 0), (280, 210, 25), any_paint(rng), rng.uniform(0, 90))]]
    for x in rng.uniform(0, size[0], 4):
        at = (x, rng.choice([-30, size[1] + 30]), 0)
        things.append([standing(BOX, at, (120, 70, 2), Paint.plain(0.9, 0.9, 0.9), rng.normal(0, 8))])
    x, (y, outwards) = rng.uniform(0.3, 0.7) * size[0], ((0, -1), (size[1], 1))[rng.integers(2)]
    shoulder, shirt = (x, y + 300 * outwards, 250), any_paint(rng)
    return [*things, [ball(shoulder, 340, shirt), limb(shoulder, (x + 120, y - 60 * outwards, 30), 80, shirt)]]


@dataclass
class Room:
    rng: np.random.Generator
    size: tuple[float, float]
    ground: _Ground
    things: list

    @classmethod
    def any(cls, seed, size=(1524.0, 1118.0), plain=False, mirrored=False):
        rng = np.random.default_rng(seed)
        mat = plain_cloth(rng, size, 0.2, any_colour(rng, 0.7) * 0.8 + 0.1) if plain else any_mat(rng, size, _PX_PER_MM)
        margins = np.append(rng.uniform(20, 280, 2), rng.uniform(0, 70, 2))
        return cls(
            rng, size, _ground(rng, size, mat, margins), any_terrain(rng, size, mirrored) + _bystanders(rng, size)
        )

    def camera_at(self, stand, size_px, askew_mm):
        """A camera on a stand that is aimed askew loses a near corner."""
        rng, middle = self.rng, np.divide(self.size, 2)
        if stand == "overhead":
            eye, aim, roll = (*rng.normal(middle, 40), self.size[0] * rng.uniform(0.8, 1.1)), middle, 0
            focal, barrel = 0.86 * eye[2] * min(np.divide(size_px, self.size)), rng.uniform(-0.03, 0.14)
        else:
            heading, barrel = math.radians(STANDS[stand]), rng.uniform(-0.015, 0.015)
            ahead, roll = np.array([math.cos(heading), math.sin(heading)]), STANDS[stand] - 90
            foot = middle - ahead * (middle + rng.uniform(200, 400)) + ahead[::-1] * rng.uniform(-200, 200)
            span = max(self.size[0], 1.25 * self.size[1])
            eye = (*foot, rng.uniform(0.7, 0.85) * span * (1 if stand in ("west", "east") else 1.2))
            aim, focal = middle - ahead * middle * 0.25 + ahead[::-1] * askew_mm, max(size_px) * rng.uniform(0.66, 0.76)
        return Webcam(size_px, focal, eye, tuple(aim), roll + rng.uniform(-3, 3), barrel)

    def photo_from(self, stand, size_px=(1600, 1200), askew_mm=0):
        """A photo, and the camera that truly took it."""
        rng, webcam = self.rng, self.camera_at(stand, size_px, askew_mm)
        picture = render(webcam.view(), replace(self.ground, eye=webcam.eye), self.things, LAMPS).picture
        off_middle = np.hypot(*np.meshgrid(*(np.linspace(-1, 1, side) for side in size_px)))
        picture = picture * (1 - 0.12 * off_middle**2)[..., None] * rng.uniform(0.9, 1.1, 3)
        noisy = photographed(picture.astype(np.float32), 0.8) + rng.normal(0, 2, picture.shape)
        left, top = rng.integers(_CROP_PX + 1, size=2).tolist()
        cut = np.clip(noisy, 0, 255).astype(np.uint8)[top:, left:][: size_px[1] - _CROP_PX, : size_px[0] - _CROP_PX]
        photo = cv2.imdecode(cv2.imencode(".jpg", cut, (cv2.IMWRITE_JPEG_QUALITY, 85))[1], cv2.IMREAD_COLOR)
        whole = true_calibration(webcam, self.size).camera
        centre = (whole.lens.centre_px[0] - left, whole.lens.centre_px[1] - top)
        lens = whole.lens.model_copy(update={"size_px": photo.shape[1::-1], "centre_px": centre})
        return photo, Camera(lens=lens, eye_mm=whole.eye_mm, turn=whole.turn)


def errors_of(calibration, true_camera):
    """How far out each point of the error grid is, and how far it was said that it might be, where it is in view."""
    grid = error_grid_points(calibration.size_mm)
    shown = true_camera.shows(grid)
    errors = np.linalg.norm(calibration.camera.to_table(true_camera.to_pixels(grid)) - grid, axis=1)
    return errors[shown], np.ravel(calibration.error_mm)[shown]
