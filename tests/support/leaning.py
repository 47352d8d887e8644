"""Players who lean over a table, or only stand by it, and a few seconds of what a camera sees of them."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.files import as_jpeg, from_stored
from calibration.table import table_corners
from hardware.virtual.lens import Webcam
from hardware.virtual.mats import any_colour
from hardware.virtual.render import photographed, render
from hardware.virtual.scenery import storeyed_ruin, structure
from hardware.virtual.solids import BALL, Paint, Solid, ball, limb, placed
from tests.support.rooms import LAMPS, any_paint

SKINS = ((0.72, 0.8, 0.95), (0.55, 0.68, 0.88), (0.4, 0.55, 0.75), (0.25, 0.36, 0.55), (0.13, 0.18, 0.28))
HAIRS = ((0.06, 0.06, 0.07), (0.12, 0.2, 0.3), (0.4, 0.62, 0.75), (0.7, 0.7, 0.7))
_CLEAR_OF_A_STAND_MM = 550
_SHADOW = 0.3  # of the light
_WOBBLE = 0.0007  # in radians, which is most of a pixel


def _oval(centre, size, paint, tilt=0.0):
    """Its top is tipped forward, along x."""
    cos, sin = np.cos(tilt), np.sin(tilt)
    return Solid(BALL, np.array(centre), np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]) * size / 2, paint)


def _head(rng, at, skin):
    nod, hair = rng.uniform(0, 0.7), Paint.plain(*HAIRS[rng.integers(len(HAIRS))])
    parts = [((0, 0, 0), (185, 150, 225), skin), ((88, 0, -15), (40, 30, 50), skin)]
    parts += [((78, side * 32, 15), (16, 26, 13), Paint.plain(0.1, 0.1, 0.1)) for side in (-1, 1)]
    parts += [((72, 0, -58), (18, 48, 12), Paint.plain(*np.multiply(skin.colour, (0.7, 0.6, 0.8))))]
    if rng.random() < 0.8:
        parts.append(((-16, 0, 26), (190, 162, 195), hair))
    axes = _oval(at, 2, skin, nod).axes
    return [_oval(at + axes @ offset, np.array(size), paint, nod) for offset, size, paint in parts]


def _shirt(rng, mat_colour):
    plain, dark = any_colour(rng, 0.8), rng.uniform(0.05, 0.15)
    shirts = (Paint.plain(*plain), Paint.plain(dark, dark, dark), Paint.plain(*mat_colour), any_paint(rng))
    return shirts[rng.integers(len(shirts))]


def _body(rng, lean, back_mm, shirt):
    """The head, and the rest. They face along x, and the mat's edge is at 0."""
    tone = np.array(SKINS[rng.integers(len(SKINS))])
    skin, up = Paint(tone, tone * 0.95, 14), np.array([np.sin(lean), 0, np.cos(lean)])
    hips = np.array([-back_mm, 0, rng.uniform(50, 200)])
    neck, broad = hips + up * rng.uniform(430, 520), rng.uniform(320, 460)
    rest = [limb(hips * (1, 1, 0), hips, broad * 0.85, shirt, flat=0.65), limb(neck, neck + up * 80, 100, skin)]
    rest += [limb(hips, neck, broad * 0.85, shirt, flat=0.65), _oval(hips, np.array((220, broad * 0.85, 220)), shirt)]
    for side in (-1, 1):
        shoulder = np.add(neck, (0, side * broad * 0.45, -30))
        hand = np.add(hips, (0, side * broad * 0.55, 0))
        if lean > 0.3 and rng.random() < 0.6:  # they prop themselves on the table
            hand = np.array([rng.uniform(-40, max(neck[0], 0)), side * rng.uniform(200, 330), 20])
        elbow = (shoulder + hand) / 2 + (-40, side * 30, 0)
        rest += [ball(shoulder, 120, shirt), limb(shoulder, elbow, 95, shirt), limb(elbow, hand, 70, skin)]
        rest.append(ball(hand, 80, skin))
    return _head(rng, neck + up * 130 + (0, 0, 40), skin), rest


def any_player(rng, room, eye, leaning):
    """At any side or corner, but not where a camera stands."""
    corners = table_corners(room.size)
    while True:
        side, along = rng.integers(4), np.clip(rng.uniform(-0.1, 1.1), 0, 1)
        at = corners[side] + along * (corners[(side + 1) % 4] - corners[side])
        if eye is None or np.linalg.norm(at - eye[:2]) > _CLEAR_OF_A_STAND_MM:
            break
    facing = 90 * (side + 1) + {0: -45, 1: 45}.get(along, rng.uniform(-20, 20) * leaning)
    lean, back_mm = (rng.uniform(0.5, 1.45), rng.uniform(130, 220)) if leaning else (0, rng.uniform(170, 400))
    mat_colour = room.ground.mat.picture.mean(axis=(0, 1))
    return [placed(part, (*at, 0), facing) for part in _body(rng, lean, back_mm, _shirt(rng, mat_colour))]


def tall_terrain(rng, size):
    """Four long ruins and buildings, up to a foot high, that all but touch the edges."""
    corners, things = table_corners(size), []
    for side in range(4):
        footprint = (rng.uniform(200, 350), rng.uniform(100, 180))
        build, height = ((storeyed_ruin, 110), (structure, rng.uniform(120, 300)))[rng.integers(2)]
        at = corners[side] + rng.uniform(0.2, 0.8) * (corners[(side + 1) % 4] - corners[side])
        piece = build(rng, footprint, height, any_paint(rng), any_paint(rng)).solids
        things.append(placed(placed(piece, (0, footprint[1] / 2 + rng.uniform(5, 80), 0)), (*at, 0), 90 * side))
    return things


def _moved(picture, matrix):
    return cv2.warpPerspective(picture, matrix, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def _shift(by_px):
    return np.column_stack([np.eye(3, 2), (*by_px, 1)])


@dataclass(frozen=True)
class Drawn:
    """A player alone, to be laid over a picture of the table."""

    solids: list
    picture: np.ndarray
    body: np.ndarray
    head: np.ndarray
    shadow: np.ndarray
    px_per_mm: np.ndarray  # how the picture of their head shifts, as it moves along each axis

    @classmethod
    def of(cls, player, webcam: Webcam, room):
        drawn, at = render(webcam.view(), room.ground.mat, player, LAMPS), player[0][0].centre
        shadow, slant = np.zeros(drawn.thing.shape, np.float32), np.multiply(LAMPS[0].slant, 2)
        for solid in (solid for part in player for solid in part):
            cast = np.pad(solid.corners[:, :2] + solid.corners[:, 2:] * slant, ((0, 0), (0, 1)))
            cv2.fillConvexPoly(shadow, cv2.convexHull(webcam.to_pixels(cast).astype(np.int32)), _SHADOW)
        shifts = webcam.to_pixels(at + np.eye(3)) - webcam.to_pixels(at[None])
        body = (drawn.thing >= 0).astype(np.float32)
        return cls(
            player,
            drawn.picture.astype(np.float32),
            body,
            drawn.thing == 0,
            cv2.GaussianBlur(shadow, (0, 0), 8),
            shifts,
        )

    def over(self, table, swayed_mm):
        """They sway as one, with no blink or turn of the head to give them away."""
        shift = _shift(swayed_mm @ self.px_per_mm)
        picture, body, shadow = (_moved(layer, shift) for layer in (self.picture, self.body, self.shadow))
        return cv2.blendLinear(picture, table * (1 - shadow[..., None]), body, 1 - body)


def table_from(webcam, room, things):
    return render(webcam.view(), replace(room.ground, eye=webcam.eye), things, LAMPS).picture.astype(np.float32)


def filmed(rng, table, players, sway_mm, shaky, count=3):
    """Pictures a second or so apart, whose exposure drifts. A `shaky` camera also wobbles, hunts and flickers."""
    height, width = table.shape[:2]
    lens = np.array([[0.7 * width, 0, width / 2], [0, 0.7 * width, height / 2], [0, 0, 1]])
    for number in range(count):
        picture = table
        for player in players:
            picture = player.over(picture, rng.normal(0, sway_mm / 3**0.5, 3) * bool(number))
        gain = rng.uniform(0.93, 1.07) * rng.uniform(0.98, 1.02, 3)
        if shaky:
            picture = _moved(picture, lens @ cv2.Rodrigues(rng.normal(0, _WOBBLE, 3))[0] @ np.linalg.inv(lens))
            gain = gain * (1 + 0.05 * np.sin(np.arange(height) / 35 + rng.uniform(0, 7)))[:, None, None]
        sharp = photographed((picture * gain).astype(np.float32), rng.uniform(0.7, 1.2) if shaky else 0.8)
        noise = rng.standard_normal(sharp.shape, np.float32) * (4 if shaky else 2)
        yield from_stored(as_jpeg(cv2.add(sharp, noise, dtype=cv2.CV_8U), 85))
