"""Dice that a camera sees from far to one side, as two phones see the middle of the table.

The top is still read well. But a side shows as plainly, and the reader cannot tell how far the die leans."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from calibration.camera import Camera
from tabletop.throws import Die
from vision.dice.faces import Seen

_SIDES_SHOW = 0.6  # lean. With less, a side is too narrow to be taken for a top
_A_SIDE = 0.65  # tilt. Most tops are given less, even from the middle of the table
_OF_ONE_DIE = 1.35  # sides, at most, between the middles of a die's top and of its side, as they show
_COCKED_SIDEWAYS = 0.2  # tilt across the line of sight, which is still read well


class Slanted(Die):
    """Its face counts only if another camera reads the same."""


def _towards(camera: Camera, seen: Seen) -> complex:
    way = complex(*camera.eye_mm[:2]) - complex(*seen.centre)
    return complex(np.exp(1j * np.angle(way)))


def is_cocked_sideways(seen: Seen, camera: Camera) -> bool:
    return abs((complex(*seen.tilt) / _towards(camera, seen)).imag) > _COCKED_SIDEWAYS


def is_a_side(seen: Seen, others: Sequence[Seen], camera: Camera) -> bool:
    """Whether it is steeply tilted, and lies just on the camera's side of a face that is less so."""
    tilt = np.linalg.norm(seen.tilt)

    def is_its_top(other: Seen) -> bool:
        nearer = (complex(*(seen.centre - other.centre)) / _towards(camera, seen)).real > 0
        close = math.dist(seen.centre, other.centre) < _OF_ONE_DIE * other.side
        return bool(nearer and close and np.linalg.norm(other.tilt) < tilt)

    is_from_the_side = math.dist(seen.centre, camera.eye_mm[:2]) > _SIDES_SHOW * camera.eye_mm[2]
    return bool(tilt > _A_SIDE) and is_from_the_side and any(map(is_its_top, others))
