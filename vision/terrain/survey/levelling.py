"""Sets a walk level. One standing camera holds its tilt only weakly, so a first match on a hill can leave it askew."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from tabletop.shapes import Array
from vision.terrain.survey.views import View

_TRIES = 1000  # of three points each; a fifth of the points may be all that lie on the ground
_ON_PLANE_MM = 2.5  # so that the mat and thin plates count as one plane
_MOST_SLOPE = 0.1  # anything steeper runs from the ground to a roof
_PATCH_MM = 60  # the ground is the plane that is spread the widest, not the one with the most points


def _on_the_ground(points: Array) -> Array:
    terms, best, widest = np.column_stack([points[:, :2], np.ones(len(points))]), np.zeros(len(points), bool), 0
    _, patches = np.unique(points[:, :2] // _PATCH_MM, axis=0, return_inverse=True)
    for three in np.random.default_rng(0).integers(len(points), size=(_TRIES, 3)):
        plane = np.linalg.lstsq(terms[three], points[three, 2])[0]
        on_it = np.abs(terms @ plane - points[:, 2]) < _ON_PLANE_MM
        spread = len(np.unique(patches[on_it]))
        if np.hypot(plane[0], plane[1]) < _MOST_SLOPE and spread > widest:
            best, widest = on_it, spread
    return best


def levelled(views: Sequence[View], points: Array, levels: Array) -> list[View]:
    """The walk's cameras, turned and lifted together so that the ground among the points lies at their `levels`."""
    ground = _on_the_ground(points)
    if not ground.any():
        return list(views)
    middle = points[ground].mean(axis=0)
    normal = np.linalg.svd(points[ground] - middle, full_matrices=False)[2][-1]
    upright, _ = Rotation.align_vectors([(0, 0, 1)], [normal * np.sign(normal[2])])

    def carried(view: View) -> View:
        eye = upright.apply(view.eye - middle) + np.append(middle[:2], levels[ground].mean())
        turn = (Rotation.from_rotvec(view.camera.turn) * upright.inv()).as_rotvec()
        placed = {"eye_mm": tuple(eye.tolist()), "turn": tuple(turn.tolist())}
        return replace(view, camera=view.camera.model_copy(update=placed))

    return [view if view.stands else carried(view) for view in views]
