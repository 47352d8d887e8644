"""Tells a cocked die from a flat one, by how it leans and by whether anything is there to hold it up."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.spatial.distance import cdist

from calibration.camera import Camera
from calibration.sampling import sampled
from tabletop.shapes import Array
from vision.dice.faces import Seen
from vision.dice.networks import USUAL_DOUBT, turned_by
from vision.overhead import MARGIN

_COCKED = 0.125  # tilt, of about 7 degrees. One flat virtual die in forty seems to be tilted more
_MAY_BE_PROPPED = 0.125  # tilt towards what it touches, plus its likely error. The rim of a base gives about 0.17
_VAGUER_WITH_LEAN = 1.5  # a lean is misjudged mostly along the line of sight, and the more so from a slant
_RAISED_EDGE = 0.75  # sides, from the middle of the top of a die that is cocked on a base
_BEYOND_MM = np.arange(0, 10, 3)  # that edge, where whatever it rests on must show
_BEARINGS = np.array([turned_by(radians)[:, 0] for radians in np.radians(np.arange(0, 360, 10))])
_FAN = 7  # bearings side by side, which is about what a small base covers
_TOUCHES = 0.5  # of the places in a fan. Fewer may be a shadow, or a sharp print that is slightly out of line
_SQUARELY = 0.9  # of the fullest fan's share. The fans beside it catch only the same thing's edge
_LIES_ON_IT = 0.7  # of the places all round it. What covers more is a tray or a hill, and no prop
_AROUND_A_DIE = 1  # sides, from its foot: all that it covers, with its lean and its shadow
_SPOT_MM = 3  # colours are averaged over this
_DARK = 20  # added to the light, since noise is as strong in the dark
_IN_SHADOW, _IN_LIGHT = 0.55, 1.12  # the bare mat's brightness, over that in its picture
_SAME_HUE = 0.12  # between the logs of any two of blue, green and red


@dataclass(frozen=True)
class Ground:
    """Overhead pictures in one light."""

    picture: Array
    empty: Array

    def is_bare(self, points_mm: Array) -> Array:
        """Whether the mat shows at each point, in shadow or not."""
        around = np.mgrid[:_SPOT_MM, :_SPOT_MM].reshape(2, -1).T - _SPOT_MM // 2
        places = points_mm[:, None] + MARGIN + around
        now, then = (
            sampled(each, places, cv2.INTER_LINEAR).mean(axis=1) + _DARK for each in (self.picture, self.empty)
        )
        light = (now / then).mean(axis=1)
        return np.asarray((light > _IN_SHADOW) & (light < _IN_LIGHT) & (np.ptp(np.log(now / then), axis=1) < _SAME_HUE))


def _towards_props(die: Seen, dice: Sequence[Seen], camera: Camera, ground: Ground) -> Array:
    """The bearings on which it touches a base, terrain or a token. Another die would tilt it far more than those."""
    foot = camera.lifted(die.centre, die.side)
    hidden_mm = np.maximum(0, _BEARINGS @ (die.centre - foot))  # by the die itself, on its far side from the camera
    reaches_mm = _RAISED_EDGE * die.side + hidden_mm[:, None] + _BEYOND_MM
    places = (foot + reaches_mm[..., None] * _BEARINGS[:, None]).reshape(-1, 2)
    feet = [camera.lifted(each.centre, each.side) for each in dice if each is not die]
    by_a_die = (cdist(places, np.reshape(feet, (-1, 2))) < _AROUND_A_DIE * die.side).any(axis=1)
    covered = ~ground.is_bare(places) & ~by_a_die
    if covered.sum() > _LIES_ON_IT * (~by_a_die).sum():
        return _BEARINGS[:0]
    shares = uniform_filter1d(covered.reshape(reaches_mm.shape).mean(axis=1), _FAN, mode="wrap")
    return np.asarray(_BEARINGS[(shares > _TOUCHES) & (shares >= _SQUARELY * shares.max())])


def _plain_tilt(die: Seen, camera: Camera) -> float:
    """Its tilt, discounted where that is hard to judge: on a round or marbled die, or along the line of sight."""
    to_camera = complex(*(camera.eye_mm[:2] - die.centre)) / camera.eye_mm[2]
    tilt = complex(*die.tilt) * np.exp(-1j * np.angle(to_camera))
    along = tilt.real / math.hypot(1, _VAGUER_WITH_LEAN * abs(to_camera))
    return math.hypot(along, tilt.imag) / math.sqrt(die.tilt_doubt / USUAL_DOUBT)


def is_cocked(die: Seen, dice: Sequence[Seen], camera: Camera, ground: Ground | None) -> bool:
    """A slight tilt is easily imagined, so in the open it must be plain. Against something, a doubt is enough."""
    if _plain_tilt(die, camera) > _COCKED:
        return True
    if not ground:
        return False
    return bool((_towards_props(die, dice, camera, ground) @ die.tilt + die.tilt_doubt > _MAY_BE_PROPPED).any())
