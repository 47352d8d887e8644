"""What stands on a plain cloth, which is all that tells one of its ends from the other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.camera import Camera
from calibration.sampling import sampled
from tabletop.shapes import Array, Point

_SIZE_PX = (200, 150)  # of any mat
_CLOTH_PX = 61  # of those: broader than any piece of terrain
_STANDS_OUT = 14  # in Lab, from the cloth about it
_FOOT_PX = 2  # how far a thing's foot reaches in from its near side, and how far apart two cameras may see it
_LEAST_FEET = 100  # pixels, or about one book. Fewer may be noise
_CLEARLY_FEWER = 0.06  # of the feet are unmatched the right way round. A tournament layout may give no more
_MOSTLY = 0.5  # of the feet are unmatched either way round, if the table has been laid out afresh


@dataclass(frozen=True)
class Standing:
    """Masks over the mat, whose rows run along y."""

    things: Array
    feet: Array
    in_view: Array

    @classmethod
    def on(cls, mat: Array, camera: Camera, size_mm: Point) -> Standing:
        """`mat` is that camera's picture, flattened, and cut to the mat."""
        colours = cv2.cvtColor(cv2.resize(mat, _SIZE_PX, interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2Lab)
        unlike = np.linalg.norm(cv2.absdiff(colours, cv2.medianBlur(colours, _CLOTH_PX)), axis=2) > _STANDS_OUT
        things = cv2.medianBlur(unlike.astype(np.uint8), 3)
        # Tall things lean away from the camera, so they touch the cloth on the side that is nearest to it.
        places, mm_per_px = np.indices(things.shape)[::-1].transpose(1, 2, 0), np.divide(size_mm, _SIZE_PX)
        towards = np.divide(camera.eye_mm[:2], mm_per_px) - places
        nearer = places + _FOOT_PX * towards / (np.linalg.norm(towards, axis=2, keepdims=True) + 1e-9)
        in_view = camera.shows((places.reshape(-1, 2) + 0.5) * mm_per_px).reshape(things.shape)
        return cls(things, things > sampled(things, nearer, cv2.INTER_NEAREST), in_view)

    def half_turned(self) -> Standing:
        return Standing(*(np.flip(mask).copy() for mask in (self.things, self.feet, self.in_view)))

    def unmatched_share(self, other: Standing) -> float:
        """Of the feet that either camera sees, the share that stand where the other sees bare cloth."""
        feet, reach = np.array([self.feet, other.feet]) & self.in_view & other.in_view, 2 * _FOOT_PX - 1
        covered = np.array([cv2.dilate(each.things, np.ones((reach, reach), np.uint8)) for each in (other, self)]) > 0
        return float((feet & ~covered).sum() / max(feet.sum(), _LEAST_FEET))

    def is_turned_from(self, others: Sequence[Standing]) -> bool:
        """Whether things stand plainly more as they do in the others, once this is turned half round."""
        turned = self.half_turned()
        shares = [(self.unmatched_share(other), turned.unmatched_share(other)) for other in others]
        gains = [as_it_is - if_turned for as_it_is, if_turned in shares if min(as_it_is, if_turned) < _MOSTLY]
        return bool(max(gains, key=abs, default=0) > _CLEARLY_FEWER)
