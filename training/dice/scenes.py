"""A random throw of virtual dice as a camera sees it, and the truth about each die."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from hardware.virtual import dice_faces
from hardware.virtual.dice import FRAMES, Make, VirtualDie, any_make, lying
from hardware.virtual.dice_blocks import any_block_make
from hardware.virtual.dice_render import draw_dice
from hardware.virtual.lens import View
from hardware.virtual.mats import any_colour, clouds
from hardware.virtual.render import photographed
from tabletop.shapes import Array
from tabletop.throws import Showing
from training.dice.backdrops import (
    SIDE_PX,
    Backdrop,
    any_eye,
    any_lamps,
    beyond_a_wall,
    carpet,
    tray_floor,
    view_from,
    wall_in,
    wall_shadow,
)

_PX_PER_MM = 2.2
_SIDE_PX = 352
SIDE_MM = _SIDE_PX / _PX_PER_MM
_COCKED_SHARE = 0.22  # far more than in play, or the reader would learn to take every die for flat
_SNAPSHOT_SHARE, _COCKED_IN_SNAPSHOTS = 0.65, 0.06
_LARGE_PHOTO_SHARE = 0.6  # of snapshots. Most are shrunk and compressed again as they are used
_BARE_SHARE = 0.12  # of snapshots
_PLAIN_FACE = 0.75  # how much it is turned to the camera, beside the face that is most so
_INK_PX = 16
_FACE_GRID = np.dstack(np.meshgrid(*[np.linspace(-0.62, 0.62, 5)] * 2)).reshape(-1, 2)  # where pips can be


@dataclass(frozen=True)
class _Mix:
    """How often each sort of scene comes, besides snapshots."""

    trays: float
    carpets: float  # of trays' floors
    squashed: tuple[float, float, float]  # not at all, in part, and wholly


_FOR_THE_TABLE = _Mix(trays=0.5, carpets=0, squashed=(0.5, 0.25, 0.25))
_FOR_PHOTOS = _Mix(trays=0.35, carpets=0.12, squashed=(0.6, 0.2, 0.2))  # snapshots add more trays, mostly squashed


@dataclass(frozen=True)
class Truth:
    """Of a face that shows plainly. From far to one side, a die has two or three."""

    showing: Showing | None
    centre_px: Array
    side_px: float
    arrow: Array  # of length 1, or zeros
    lean: Array  # from this face to the one behind it, in sides
    in_view: float  # the share of its print that nothing hides
    rival: float  # the most that another face is turned to the camera, where this one is 1
    tilt: float  # degrees from lying flat
    axes: Array  # its columns go from the middle to two edges, in pixels: along the print's rows, and its columns
    ink: Array  # its print, in 8 bits


@dataclass(frozen=True)
class Scene:
    jpeg: Array
    dice: list[Truth]

    def picture(self) -> Array:
        picture = cv2.imdecode(self.jpeg, cv2.IMREAD_COLOR)
        assert picture is not None
        return picture


def _table(rng: Generator, backdrops: Sequence[Backdrop]) -> tuple[Array, Array]:
    """A picture, and where models stand in it."""
    backdrop = backdrops[int(rng.integers(len(backdrops)))]
    zoom = np.exp(rng.uniform(-0.4, 0.4))
    warp: Array = cv2.getRotationMatrix2D((_SIDE_PX / 2, _SIDE_PX / 2), rng.uniform(0, 360), zoom)
    warp[:, 2] += (SIDE_PX - _SIDE_PX) / 2 + rng.uniform(-70, 70, 2)
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    picture, models = (
        cv2.warpAffine(layer, warp, (_SIDE_PX, _SIDE_PX), flags=flags, borderMode=cv2.BORDER_REFLECT)
        for layer in (backdrop.picture, backdrop.models)
    )
    if rng.random() < 0.5:
        picture = picture[..., rng.permutation(3)]
    return np.ascontiguousarray(picture * np.float32(rng.uniform(0.8, 1.3) / 255)), models > 0


def _tray(rng: Generator, mix: _Mix) -> tuple[Array, Array]:
    """A picture of part of one, and the share of the light that its wall leaves."""
    picture = carpet(rng, _SIDE_PX) if rng.random() < mix.carpets else tray_floor(rng, _SIDE_PX)
    if rng.random() < 0.4:
        return picture, np.ones(1, np.float32)
    outside = beyond_a_wall(rng, _SIDE_PX, rng.uniform(0, _SIDE_PX, 2), rng.uniform(80, 130) * _PX_PER_MM)
    wall_in(rng, picture, outside, _PX_PER_MM)
    return picture, wall_shadow(rng, outside, _PX_PER_MM)


def _print_lookalikes(rng: Generator, picture: Array) -> None:
    """Badges on tokens, shields and hulls; rivets, lettering and polka dots. None is on a small square."""
    for _ in range(rng.choice([0, 0, 3, 8])):
        side, kind = int(rng.uniform(22, 70)), rng.random()
        if kind < 0.35:
            ink = dice_faces.logo(rng)
        elif kind < 0.6:
            ink = [dice_faces.numeral(rng), dice_faces.arrow(rng), dice_faces.hit(rng, False)][rng.integers(3)]
        else:
            ink, dots = np.zeros((48, 48), np.float32), rng.integers(10, 38, (rng.integers(1, 9), 2))
            for dot in dots.tolist():
                cv2.circle(ink, dot, int(rng.integers(2, 6)), (1,), -1)
        top, left = rng.integers(_SIDE_PX - side, size=2)
        patch = picture[top : top + side, left : left + side]
        if rng.random() < 0.6:
            corners = rng.choice([3, 3, 6, 30, 30, 30])
            turn = np.arange(corners) * 2 * np.pi / corners + rng.random()
            outline = (np.column_stack([np.cos(turn), np.sin(turn)]) + 1) * side / 2
            plate = cv2.fillConvexPoly(np.zeros((side, side), np.uint8), outline.astype(np.int32), (1,))
            patch[plate > 0] = any_colour(rng)
        warp: Array = cv2.getRotationMatrix2D((24, 24), rng.uniform(0, 360), side / 48 * rng.uniform(0.6, 0.95))
        warp[:, 2] += side / 2 - 24
        colour = any_colour(rng) if rng.random() < 0.5 else np.full(3, rng.choice([0.08, 0.95]))
        patch += (colour - patch) * cv2.warpAffine(ink, warp, (side, side))[..., None]
    for _ in range(rng.choice([0, 0, 0, 0, 3])):
        words = "".join(map(chr, rng.integers(40, 123, 14)))
        page = np.zeros(picture.shape[:2], np.uint8)
        cv2.putText(page, words, rng.integers(-50, _SIDE_PX, 2).tolist(), 0, rng.uniform(0.4, 1.6), (255,), 2)
        picture[page > 127] = any_colour(rng)


def any_face(rng: Generator, make: Make) -> Showing | None:
    """Logos and Hits come up more often than they would, since they vary the most."""
    weights = np.array([{"symbol": 3.0, "hit": 1.5}.get(str(face.showing), 1) for face in make.faces])
    return make.faces[rng.choice(6, p=weights / weights.sum())].showing


def _throw(rng: Generator, models: Array, makes: Sequence[Make], tries: int, cocked_share: float) -> list[VirtualDie]:
    dice: list[VirtualDie] = []
    feet: list[tuple[tuple[float, float], tuple[float, float], float]] = []
    huddle, last = rng.choice([0.1, 0.4, 0.8]), 0.0
    for _ in range(tries):
        make, at, angle = makes[int(rng.integers(len(makes)))], rng.uniform(6, SIDE_MM - 6, 2), rng.uniform(0, 360)
        if dice and rng.random() < huddle:
            make, bearing, apart = dice[-1].make if rng.random() < 0.7 else make, rng.uniform(0, 360), 1.4
            if rng.random() < 0.4:  # face to face
                angle, bearing, apart = (
                    last + 90 * rng.integers(4),
                    last + 90 * rng.integers(4) + rng.normal(0, 5),
                    1.08,
                )
            away = (make.side_mm + dice[-1].make.side_mm) / 2 * rng.uniform(1, apart)
            at = dice[-1].centre[:2] + away * np.array([np.cos(np.radians(bearing)), np.sin(np.radians(bearing))])
        x, y = at.tolist()
        if not (min(x, y) > 0 and max(x, y) < SIDE_MM - 1) or models[int(y * _PX_PER_MM), int(x * _PX_PER_MM)]:
            continue
        foot = ((x, y), (make.side_mm * 0.96,) * 2, float(angle))
        if any(math.dist((x, y), other[0]) < 25 and cv2.rotatedRectangleIntersection(foot, other)[0] for other in feet):
            continue
        tilt = rng.triangular(5, 15, 45) if rng.random() < cocked_share else 0
        dice.append(lying(make, (x, y), any_face(rng, make), angle, tilt, angle + rng.normal(0, 40)))
        feet.append(foot)
        last = angle
    return dice


def _truths(die: VirtualDie, view: View, own: Array, warp: Array) -> list[Truth]:
    facing = FRAMES[:, 2] @ die.turn.T @ (view.eye - die.centre)
    return [
        _truth(die, index, np.delete(facing, index).max() / facing[index], view, own, warp)
        for index in np.flatnonzero(facing > _PLAIN_FACE * facing.max()).tolist()
    ]


def _truth(die: VirtualDie, index: int, rival: float, view: View, own: Array, warp: Array) -> Truth:
    frame = FRAMES[index] @ die.turn.T
    along, across, outwards = frame * die.make.side_mm / 2
    middle = die.centre + outwards
    spots = np.array([middle, middle + along, middle + across, die.centre - outwards])
    centre, *others = view.to_pixels(spots) @ warp[:, :2].T + warp[:, 2]
    arrow, other, behind = np.subtract(others, centre)
    side = float(2 * np.linalg.norm([arrow, other], 2))  # as it is not foreshortened
    column, row = np.rint(view.to_pixels(middle + _FACE_GRID @ [along, across])).astype(int).T
    inside = (np.minimum(row, column) >= 0) & (np.maximum(row, column) < _SIDE_PX)
    face = die.make.faces[index]
    return Truth(
        face.showing,
        centre,
        side,
        arrow / np.linalg.norm(arrow) * face.points,
        behind / side,
        float(own[row[inside], column[inside]].sum() / len(inside)),
        float(rival),
        float(np.degrees(np.arccos(min(frame[2, 2], 1)))),
        np.column_stack([arrow, other]),
        cv2.convertScaleAbs(cv2.resize(face.ink, (_INK_PX, _INK_PX), interpolation=cv2.INTER_AREA), alpha=255),
    )


def _as_a_phone_shows_it(rng: Generator, picture: Array) -> Array:
    """It brightens a dark tray until the dice burn out, guesses at white, and deepens colours and shadows.

    It may also even out the light from place to place, smear noise, or have focused on something else."""
    if rng.random() < 0.4:
        around = cv2.GaussianBlur(picture.mean(axis=2), (0, 0), len(picture) / rng.uniform(15, 50)) + 0.05
        picture = picture * (around.mean() / around[..., None]) ** np.float32(rng.uniform(0.1, 0.5))
    if rng.random() < 0.25:
        picture = cv2.bilateralFilter(picture, 5, rng.uniform(0.05, 0.25), 2)
    if rng.random() < 0.15:
        picture = cv2.GaussianBlur(picture, (0, 0), len(picture) / rng.uniform(280, 600))
    picture = picture * np.exp(rng.normal(0, 0.07, 3)).astype(np.float32)
    picture = picture * np.clip((0.42 / picture.mean()) ** rng.uniform(0, 0.6), 0.7, 1.6)
    grey = picture.mean(axis=2, keepdims=True)
    picture = np.clip(grey + (picture - grey) * rng.uniform(0.9, 1.4), 0, 1)
    return np.asarray(picture + rng.uniform(0, 0.7) * picture * (1 - picture) * (2 * picture - 1), np.float32)


def through_a_camera(rng: Generator, picture: Array, warp: Array, side_px: int, by_phone: bool) -> Array:
    """As a JPEG file. `warp` takes the picture's pixels to the sensor's. A phone's large photo is crisp once shrunk."""
    scale = np.linalg.norm(warp[:, :2], 2)
    picture = _as_a_phone_shows_it(rng, picture) if by_phone else picture
    soft = photographed(picture, (rng.uniform(0.15, 0.6) if by_phone else rng.uniform(0.4, 0.95)) / scale)
    sensed: Array = cv2.warpAffine(soft, warp, (side_px, side_px), borderValue=cv2.mean(soft)).astype(np.float32)
    if rng.random() < 0.1:  # the camera shook
        sensed = cv2.blur(sensed, (1, 3) if scale > 0.7 else (1, 1))
    noise = rng.standard_normal((side_px, side_px, 4), np.float32) * np.float32(np.exp(rng.uniform(-0.5, 1.7)))
    sensed += noise[..., 3:] + noise[..., :3] * np.float32(rng.random())
    sensed += rng.choice([0, 1.3]) * rng.random() * (sensed - cv2.GaussianBlur(sensed, (0, 0), 1.3))
    quality = (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 96)))
    return cv2.imencode(".jpg", np.clip(sensed, 0, 255).astype(np.uint8), quality)[1]


def _from_a_large_photo(rng: Generator, picture: Array, warp: Array, side_px: int) -> Array:
    """As a JPEG file. Shrinking has averaged away the noise, and left colours as sharp as brightness."""
    soft = photographed(_as_a_phone_shows_it(rng, picture), rng.uniform(0.15, 0.5))
    sensed = cv2.warpAffine(soft, warp, (side_px, side_px), borderValue=cv2.mean(soft))
    whole_colours = (cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)
    return cv2.imencode(".jpg", np.clip(sensed, 0, 255).astype(np.uint8), whole_colours)[1]


def _to_the_sensor(view: View, squashed: float, scale: float) -> tuple[Array, int]:
    """And its side. A photo with no calibration is not flattened, so it is `squashed` along the line to the camera."""
    lean, side_px = (view.eye[:2] - SIDE_MM / 2) / view.eye[2], int(_SIDE_PX * scale)
    squash = (1 - (1 + lean @ lean) ** -0.5) * squashed
    linear = (np.eye(2) - squash * np.outer(lean, lean) / (lean @ lean)) * scale
    return np.column_stack([linear, side_px / 2 - linear @ np.full(2, _SIDE_PX / 2)]), side_px


def _snapshot(rng: Generator) -> Scene:
    """A trayful of shop dice under a lamp, from a phone in the hand."""
    picture, light = _tray(rng, _FOR_PHOTOS)
    eye = any_eye(rng, SIDE_MM / 2, most_lean=1.3, heights_mm=(250, 600))
    makes = [any_block_make(rng, rng.choice([13, 16])) for _ in range(16)]
    dice = _throw(rng, np.zeros((_SIDE_PX,) * 2, bool), makes, rng.choice([25, 50, 90]), _COCKED_IN_SNAPSHOTS)
    view = view_from(eye, _SIDE_PX, _PX_PER_MM)
    shown = draw_dice(picture, view, dice, any_lamps(rng), sheen=rng.choice([0, 0, 0.15]) * rng.random())
    picture *= light * np.float32(rng.uniform(0.7, 1.2))
    picture += rng.uniform(0, 0.3) * (picture - cv2.GaussianBlur(picture, (0, 0), rng.uniform(1.5, 5)))
    warp, side_px = _to_the_sensor(view, rng.choice([0, rng.random(), 1], p=[0.2, 0.3, 0.5]), 1)
    truths = [truth for index, die in enumerate(dice) for truth in _truths(die, view, shown == index, warp)]
    if rng.random() < _LARGE_PHOTO_SHARE:
        return Scene(_from_a_large_photo(rng, picture.clip(0), warp, side_px), truths)
    return Scene(through_a_camera(rng, picture.clip(0), warp, side_px, by_phone=True), truths)


def _bare_carpet(rng: Generator) -> Scene:
    """A reader that is taught faint, blurred dice would otherwise see them in any busy mat."""
    picture = carpet(rng, _SIDE_PX) * np.float32(rng.uniform(0.7, 1.3))
    return Scene(through_a_camera(rng, picture, np.eye(2, 3), _SIDE_PX, by_phone=True), [])


def make_scene(seed: int, backdrops: Sequence[Backdrop], snapshots: bool = False) -> Scene:
    """The photo reader is taught with `snapshots` among the rest."""
    rng = np.random.default_rng(seed)
    if snapshots and rng.random() < _SNAPSHOT_SHARE:
        return _bare_carpet(rng) if rng.random() < _BARE_SHARE else _snapshot(rng)
    mix = _FOR_PHOTOS if snapshots else _FOR_THE_TABLE
    in_a_tray = rng.random() < mix.trays
    by_phone = in_a_tray and rng.random() < 0.7
    if in_a_tray:
        (picture, light), models = _tray(rng, mix), np.zeros((_SIDE_PX,) * 2, bool)
    else:
        (picture, models), light = _table(rng, backdrops), np.ones(1, np.float32)
    _print_lookalikes(rng, picture)
    view = view_from(any_eye(rng, SIDE_MM / 2), _SIDE_PX, _PX_PER_MM)
    makes = [any_make(rng, rng.uniform(11.5, 17)) for _ in range(rng.choice([4, 9, 14]))]
    dice = _throw(rng, models, makes, rng.choice([0, 15, 40, 55, 70], p=[0.04, 0.16, 0.3, 0.3, 0.2]), _COCKED_SHARE)
    bare = picture.copy()
    shown = draw_dice(picture, view, dice, any_lamps(rng), sheen=rng.choice([0, 0, 0.1, 0.35]) * rng.random())
    if rng.random() < 0.5:  # models lean over the dice
        picture[models], shown[models] = bare[models], -1
    shadow = np.clip(clouds(rng, picture.shape, 200, 1) * rng.uniform(0.5, 5), 0, 1) * rng.choice([0, 0, 0.25, 0.55])
    picture *= light * (1 - shadow[..., None]) * (rng.uniform(0.65, 1.2) * rng.normal(1, 0.05, 3)).astype(np.float32)

    scale = rng.uniform(0.4, 0.6) if rng.random() < (0.08 if by_phone else 0.25) else rng.uniform(0.6, 1.1)
    warp, side_px = _to_the_sensor(view, rng.choice([0, rng.random(), 1], p=mix.squashed), scale)
    truths = [truth for index, die in enumerate(dice) for truth in _truths(die, view, shown == index, warp)]
    return Scene(through_a_camera(rng, picture, warp, side_px, by_phone), truths)
