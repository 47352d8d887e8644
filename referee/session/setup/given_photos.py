"""Takes people out of photos that come from files. Nobody watched those being taken, so each needs a witness.

A witness is the same camera's picture at another time. What no witness shows just as the photo does is not kept, if it
lies beside the mat or reaches in over its edge."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from calibration.leaning import ways_in
from calibration.mat import where_the_table_is, without_the_room
from calibration.stirring import Glance, Stirring
from calibration.table import Calibration, table_corners
from referee.session.setup.borrowed_mat import seen_from
from referee.session.setup.table import KEPT_MM
from tabletop.shapes import Array
from vision.register.motion import exposed_like
from vision.register.registration import hung_for

_AGREEING_FRAMES = 2  # the photo may be a frame of that very film, and one then agrees with all of it
_SHAKEN = 0.003  # of a picture's width. So small a shift is taken out more exactly by the comparison itself
_EDGE_MM = 20  # beyond the mat, so that its edge shows. No face fits in this
_HEAD_MM = 120  # across, at least, even at the far end. The edge of a shadow is narrower
_WASH_PX, _WASH_BLURS = 96, (2, 24)  # across the picture; and of those, how far colours spread from near and from far
_FROM_FAR = 1e-3  # the weight of far colours, which count only where no near one reaches


@dataclass(frozen=True, eq=False)
class Shot:
    """A picture, with the camera as it stood for it."""

    picture: Array
    calibration: Calibration

    @classmethod
    def of(cls, picture: Array, calibration: Calibration) -> Shot:
        return cls(picture, calibration.model_copy(update={"camera": hung_for(picture, calibration)[0].camera}))

    def table(self, margin_mm: float) -> Array:
        return where_the_table_is(self.picture.shape[:2], self.calibration.camera, self.calibration.size_mm, margin_mm)

    def without_the_room(self) -> Array:
        return without_the_room(self.picture, self.calibration.camera, self.calibration.size_mm, KEPT_MM)

    @cached_property
    def glance(self) -> Glance:
        return Glance(self.picture)

    def like(self, other: Shot) -> Array:
        """The table as it would be from where the other was taken, in that one's room."""
        moved = seen_from(self.picture, self.calibration.camera, other.calibration, other.picture)
        return cv2.copyTo(moved, other.table(KEPT_MM).view(np.uint8), other.picture.copy())

    def unlike(self, other: Shot) -> Array:
        """The cells of a `Stirring`, in the part that is kept."""
        ours, theirs = (
            each.calibration.camera.to_pixels(table_corners(each.calibration.size_mm)) for each in (self, other)
        )
        is_in_line = np.abs(ours - theirs).max() < _SHAKEN * self.picture.shape[1]
        witness = other.glance if is_in_line else Glance(other.like(self))
        return Stirring.between(self.glance, [witness]).within(self.table(KEPT_MM)).cells


@dataclass(frozen=True)
class Cleared:
    shot: Shot
    lost: float  # the share of the mat that was taken out


def _in_no_witness(photo: Shot, frames: Sequence[Shot], others: Sequence[Shot]) -> Stirring | None:
    """None if there is no witness. Another photo that is the same all over is a copy, and so is none."""
    verdicts = [unlike for other in others if (unlike := photo.unlike(other)).any()]
    if frames:
        agreeing = np.sum([~photo.unlike(frame) for frame in frames], axis=0)
        verdicts.append(agreeing < min(len(frames), _AGREEING_FRAMES))
    return Stirring(np.all(verdicts, axis=0)) if verdicts else None


def _wash(picture: Array, known: Array) -> Array:
    """The colours of the known part, spread over the whole picture."""
    height, width = known.shape
    weighted = cv2.copyTo(cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA), known.view(np.uint8))
    small = cv2.resize(weighted, (_WASH_PX, _WASH_PX * height // width), interpolation=cv2.INTER_AREA)
    near, far = (cv2.GaussianBlur(small.astype(np.float32), (0, 0), blur) for blur in _WASH_BLURS)
    spread = near + _FROM_FAR * far
    colours = cv2.convertScaleAbs(spread[..., :3] / (spread[..., 3:] + 1e-9), alpha=255)
    return np.asarray(cv2.resize(colours, (width, height)))


def cleared(photo: Shot, frames: Sequence[Shot], others: Sequence[Shot], bare: Shot | None = None) -> Cleared:
    """`frames` are from the camera or its film, and `others` are photos.

    Where something is taken out, the `bare` mat shows, or else the colour that lies around."""
    picture, camera, size_mm = photo.picture, photo.calibration.camera, photo.calibration.size_mm
    mat, doors = photo.table(0), ways_in(picture, camera, size_mm)
    doubted = ~photo.table(_EDGE_MM)
    if stirring := _in_no_witness(photo, frames, others):
        head_px = _HEAD_MM / max(camera.mm_per_px(corner) for corner in table_corners(size_mm).tolist())
        doubted &= stirring.within(doubted).around(mat.shape, closely=True)
        doubted |= stirring.coming_from(doors, head_px / picture.shape[1]).around(mat.shape)
    elif doors.any():
        doubted[:] = True
    kept = picture.copy()
    if bare:
        cv2.copyTo(exposed_like(bare.like(photo), picture), doubted.view(np.uint8), kept)
    else:
        for part in (mat, photo.table(KEPT_MM) & ~mat):
            known = part & ~doubted
            cv2.copyTo(_wash(picture, known if known.any() else part), (part & doubted).view(np.uint8), kept)
    shot = Shot(without_the_room(kept, camera, size_mm, KEPT_MM), photo.calibration)
    return Cleared(shot, float(doubted[mat].mean()))
