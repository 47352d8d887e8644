"""Masks over a part of the table, with sizes in millimetres."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from tabletop.shapes import Array, Point


@dataclass(frozen=True)
class Grid:
    """Pixel (0, 0) is centred on the table point `origin`."""

    origin: Point
    mm_per_px: float
    shape: tuple[int, int]

    @classmethod
    def over(cls, bounds: tuple[float, ...], mm_per_px: float, margin_mm: float = 0) -> Grid:
        left, bottom, right, top = bounds
        rows, columns = (int((side + 2 * margin_mm) / mm_per_px) + 1 for side in (top - bottom, right - left))
        return cls((left - margin_mm, bottom - margin_mm), mm_per_px, (rows, columns))

    def to_mm(self, points_px: Array) -> Array:
        return np.asarray(points_px * self.mm_per_px + self.origin)

    def to_px(self, points_mm: Array) -> Array:
        return np.asarray((points_mm - self.origin) / self.mm_per_px)

    def counts(self, points_mm: Array) -> Array:
        """How many of the points fall on each pixel."""
        column, row = np.rint(self.to_px(points_mm[:, :2])).astype(int).T
        inside = (row >= 0) & (row < self.shape[0]) & (column >= 0) & (column < self.shape[1])
        cells = row[inside] * self.shape[1] + column[inside]
        return np.bincount(cells, minlength=self.shape[0] * self.shape[1]).reshape(self.shape)

    def filled(self, shape: shapely.Geometry) -> Array:
        mask = np.zeros(self.shape, np.uint8)
        for ring in filter(None, shapely.get_exterior_ring(shapely.get_parts(shape))):
            cv2.fillPoly(mask, [np.rint(self.to_px(np.array(ring.coords))).astype(np.int32)], (1,))
        return mask > 0

    def traced(self, mask: Array) -> list[shapely.Polygon]:
        """The solid outline of each patch, the largest first."""
        contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        rings = (self.to_mm(contour.reshape(-1, 2)) for contour in contours if cv2.contourArea(contour))
        # A contour runs through the middles of the outermost pixels.
        patches = (shapely.Polygon(ring).buffer(self.mm_per_px / 2, join_style="mitre") for ring in rings)
        parts = (shapely.Polygon(part.exterior) for patch in patches for part in shapely.get_parts(patch))
        return sorted(parts, key=lambda part: -part.area)

    def holds(self, mask: Array, points_mm: Array) -> Array:
        """Whether each point falls on the mask."""
        column, row = np.rint(self.to_px(points_mm[:, :2])).astype(int).T
        inside = (row >= 0) & (row < self.shape[0]) & (column >= 0) & (column < self.shape[1])
        return np.asarray(inside & mask[row * inside, column * inside])

    def grown(self, mask: Array, by_mm: float) -> Array:
        """A negative distance shrinks."""
        return (cv2.dilate if by_mm > 0 else cv2.erode)(mask.astype(np.uint8), self.disc(2 * abs(by_mm))) > 0

    def disc(self, across_mm: float) -> Array:
        size = 2 * round(across_mm / self.mm_per_px / 2) + 1
        return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size))

    def opened(self, mask: Array, across_mm: float) -> Array:
        """Without what is narrower than this."""
        return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, self.disc(across_mm)) > 0

    def closed(self, mask: Array, across_mm: float) -> Array:
        """Without gaps narrower than this."""
        return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_CLOSE, self.disc(across_mm)) > 0
