"""The virtual camera. Its projection shares no code with calibration, whose mistakes it would otherwise hide."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from hardware.virtual.solids import turned
from tabletop.shapes import Array

Window = tuple[slice, slice]


@dataclass(frozen=True)
class View:
    """For each pixel, the point (2, rows, columns) where its ray meets the table; and the way back."""

    eye: Array
    ground: Array
    to_pixels: Callable[[Array], Array]

    def window_on(self, points: Array, margin_px: int = 1) -> Window | None:
        pixels = self.to_pixels(points)
        (left, top), (right, bottom) = pixels.min(axis=0) - margin_px, pixels.max(axis=0) + margin_px + 1
        _, height, width = self.ground.shape
        rows = slice(max(int(top), 0), min(int(bottom), height))
        columns = slice(max(int(left), 0), min(int(right), width))
        return (rows, columns) if rows.start < rows.stop and columns.start < columns.stop else None

    def through(self, window: Window) -> View:
        rows, columns = window
        return replace(
            self,
            ground=self.ground[:, rows, columns],
            to_pixels=lambda points: self.to_pixels(points) - (columns.start, rows.start),
        )


@dataclass(frozen=True)
class Webcam:
    """Hangs at `eye`, looks at the table point `aim`, and bends straight lines by `barrel`."""

    size_px: tuple[int, int]
    focal_px: float
    eye: tuple[float, float, float]
    aim: tuple[float, float]
    roll: float = 0
    barrel: float = 0

    def view(self) -> View:
        width, height = self.size_px
        step = 8  # rays bend slowly, so they are traced coarsely and interpolated
        u, v = np.meshgrid(*((np.arange(-1, n // step + 2) + 0.5) * step - 0.5 for n in (width, height)))
        bent = (np.stack([u, v], axis=-1) - self._middle_px) / self.focal_px
        straight = bent
        for _ in range(20):
            straight = bent / self._stretch(straight)
        rays = np.dstack([straight, np.ones(u.shape)]) @ self._axes
        ground = (self.eye[:2] - rays[..., :2] * self.eye[2] / rays[..., 2:]).astype(np.float32)
        fine = cv2.resize(ground, None, fx=step, fy=step)[step : step + height, step : step + width]
        return View(np.array(self.eye, float), np.ascontiguousarray(fine.transpose(2, 0, 1)), self.to_pixels)

    def to_pixels(self, points: Array) -> Array:
        seen = (points - self.eye) @ self._axes.T
        # Far outside the picture a barrel lens would fold points back in.
        straight = np.clip(seen[:, :2] / seen[:, 2:], -0.9, 0.9)
        return np.asarray(straight * self._stretch(straight) * self.focal_px + self._middle_px)

    def _stretch(self, straight: Array) -> Array:
        return np.asarray(1 - self.barrel * (straight**2).sum(axis=-1, keepdims=True))

    @property
    def _middle_px(self) -> Array:
        return np.subtract(self.size_px, 1.0) * 0.5

    @property
    def _axes(self) -> Array:
        ahead = np.subtract((*self.aim, 0), self.eye, dtype=float)
        ahead /= np.linalg.norm(ahead)
        right = turned(self.roll)[:, 0]
        right = right - ahead * (right @ ahead)
        right /= np.linalg.norm(right)
        return np.array([right, np.cross(ahead, right), ahead])
