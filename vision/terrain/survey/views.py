"""A photo with the camera that took it."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.camera import Camera
from calibration.sampling import sampled
from tabletop.shapes import Array
from vision.terrain.grid import Grid

_DARK = 12  # added to the light, so that noise in black paint is not taken for texture
_CONTRAST = 400  # 8-bit steps for a doubling; anything bolder than a third either way is cut off
_PAST_THE_EDGE = 1.3  # of the picture's half width
_COARSE_PX = 8  # the lens bends slowly, so only one point in this many is projected


@dataclass(frozen=True, eq=False)
class View:
    photo: Array
    camera: Camera
    stands: bool = False  # its camera is calibrated, and is not to be moved

    @property
    def eye(self) -> Array:
        return np.array(self.camera.eye_mm)

    def warped(self, rays: Array, shape: tuple[int, int]) -> tuple[Array, Array]:
        """A picture whose pixel (column, row, 1) looks along `rays @ pixel`, and where the photo has anything there."""
        step, lens = _COARSE_PX, self.camera.lens
        axes = ((np.arange(-1, side // step + 2) + 0.5) * step - 0.5 for side in shape[::-1])
        pixels = np.dstack(np.meshgrid(*axes))
        ahead = (pixels @ rays[:, :2].T + rays[:, 2]) @ self.camera.rotation.T
        # Far outside the picture, a barrel lens would fold points back in.
        reach = _PAST_THE_EDGE * np.divide(lens.size_px, lens.focal_px) / 2
        flat = np.clip(ahead[..., :2] / np.maximum(ahead[..., 2:], 1e-9), -reach, reach)
        unit = np.pad(flat.reshape(-1, 2), ((0, 0), (0, 1)), constant_values=1)
        coarse = cv2.projectPoints(unit, np.zeros(3), np.zeros(3), lens.matrix, lens.coefficients)[0]
        fine = cv2.resize(coarse.reshape(pixels.shape).astype(np.float32), None, fx=step, fy=step)
        places = np.ascontiguousarray(fine[step : step + shape[0], step : step + shape[1]])
        inside = cv2.inRange(places, (0, 0), (lens.size_px[0] - 1, lens.size_px[1] - 1)) > 0
        return sampled(self.photo, places), inside

    def flattened(self, grid: Grid, z: float = 0) -> tuple[Array, Array]:
        """As if all that it shows lay at height `z`."""
        rays = np.diag([grid.mm_per_px, grid.mm_per_px, 0.0])
        rays[:, 2] = np.subtract((*grid.origin, z), self.eye)
        return self.warped(rays, grid.shape)

    def in_grey(self) -> View:
        return View(cv2.cvtColor(self.photo, cv2.COLOR_BGR2GRAY), self.camera, self.stands)


def contrast_of(grey: Array, within_px: float) -> Array:
    """Texture alone, in 8 bits: exposure, shading and broad shadows are divided out."""
    light = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 0.7) + np.float32(_DARK)
    size = 2 * round(within_px) + 1
    stretched = (light / cv2.blur(light, (size, size)) - 1) * _CONTRAST + 128
    return np.asarray(cv2.convertScaleAbs(np.maximum(stretched, 0)))
