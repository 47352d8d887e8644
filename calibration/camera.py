"""The camera model. Pixel centres are whole numbers, and the lens follows OpenCV's model."""

from __future__ import annotations

from typing import Annotated

import cv2
import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

from tabletop.errors import BadInputError
from tabletop.shapes import Array

Triple = tuple[float, float, float]
_CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 60, 1e-6)
_COEFFICIENTS = 14  # in OpenCV's fullest model of distortion
_SAME_SPOT_MM = 5  # a point that was folded in comes back much farther off than this


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Lens(Frozen):
    size_px: tuple[PositiveInt, PositiveInt]
    focal_px: tuple[PositiveFloat, PositiveFloat]
    centre_px: tuple[float, float]
    distortion: Annotated[tuple[float, ...], Field(max_length=_COEFFICIENTS)] = ()

    @property
    def matrix(self) -> Array:
        (fx, fy), (cx, cy) = self.focal_px, self.centre_px
        return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])

    @property
    def coefficients(self) -> Array:
        return np.array([*self.distortion, *[0] * (_COEFFICIENTS - len(self.distortion))], float)

    def at_size(self, size_px: tuple[int, int]) -> Lens:
        """Cameras crop as well as scale when their size is changed, so another size is refused."""
        if size_px != self.size_px:
            raise BadInputError(
                "The lens file is for {}x{} pixels, but the photos are {}x{}. ".format(*self.size_px, *size_px)
                + "Measure the lens at the size that you play at."
            )
        return self

    def rays(self, points_px: Array) -> Array:
        """Where each pixel's ray crosses the plane one unit in front of the camera."""
        points = np.asarray(points_px, float).reshape(-1, 1, 2)
        return cv2.undistortPoints(points, self.matrix, self.coefficients, criteria=_CONVERGED).reshape(-1, 2)


class Camera(Frozen):
    """A lens at `eye_mm`. `turn` is the rotation vector from the table's axes to the camera's."""

    lens: Lens
    eye_mm: Triple
    turn: Triple

    @classmethod
    def from_pose(cls, lens: Lens, turn: Array, shift: Array) -> Camera:
        eye = -cv2.Rodrigues(turn)[0].T @ shift.ravel()
        return cls(lens=lens, eye_mm=eye.tolist(), turn=tuple(turn.ravel()))

    @property
    def rotation(self) -> Array:
        return cv2.Rodrigues(np.array(self.turn))[0]

    @property
    def pose(self) -> tuple[Array, Array]:
        """OpenCV's rvec and tvec."""
        return np.array(self.turn), -self.rotation @ self.eye_mm

    def to_pixels(self, points_mm: ArrayLike) -> Array:
        """Takes (n, 3), or (n, 2) on the table."""
        points = np.pad(np.asarray(points_mm, float), ((0, 0), (0, 3 - np.shape(points_mm)[1])))
        return cv2.projectPoints(points, *self.pose, self.lens.matrix, self.lens.coefficients)[0].reshape(-1, 2)

    def shows(self, points_mm: ArrayLike) -> Array:
        """Which points of the table are in the picture. Far outside it, a lens's formula folds points back in."""
        points, pixels = np.asarray(points_mm, float), self.to_pixels(points_mm)
        inside = ((pixels >= 0) & (pixels <= np.subtract(self.lens.size_px, 1))).all(axis=1)
        return np.asarray(inside & (np.linalg.norm(self.to_table(pixels) - points, axis=1) < _SAME_SPOT_MM))

    def half_turned(self, size_mm: tuple[float, float]) -> Camera:
        """The same camera, when the table's origin is put in the opposite corner."""
        turn: Array = cv2.Rodrigues(self.rotation * (-1, -1, 1))[0].ravel()
        x, y, z = self.eye_mm
        return Camera(lens=self.lens, eye_mm=(size_mm[0] - x, size_mm[1] - y, z), turn=tuple(turn))

    def rays(self, points_px: Array) -> Array:
        """The direction in which each pixel looks, in the table's axes."""
        rotation = self.rotation
        return np.asarray(self.lens.rays(points_px) @ rotation[:2] + rotation[2])

    def to_table(self, points_px: Array) -> Array:
        rays = self.rays(points_px)
        return np.asarray(self.eye_mm[:2] - rays[:, :2] * self.eye_mm[2] / rays[:, 2:])

    def lifted(self, points_mm: ArrayLike, z: float) -> Array:
        """Where things `z` above the table are, that appear to lie on it at these points."""
        return np.asarray(self.eye_mm[:2] + (np.asarray(points_mm) - self.eye_mm[:2]) * (1 - z / self.eye_mm[2]))

    def leant(self, points_mm: ArrayLike, z: float) -> Array:
        """Where on the table things appear to lie, that are `z` above these points."""
        return np.asarray(self.eye_mm[:2] + (np.asarray(points_mm) - self.eye_mm[:2]) / (1 - z / self.eye_mm[2]))

    def mm_per_px(self, point_mm: tuple[float, float]) -> float:
        pixels = self.to_pixels(np.add(point_mm, [(0, 0), (1, 0), (0, 1)]))
        return float(abs(np.linalg.det(pixels[1:] - pixels[0])) ** -0.5)
