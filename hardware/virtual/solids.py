"""Convex solids, and where a ray from the camera meets each."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from tabletop.shapes import Array

Vector = Sequence[float] | Array


@dataclass(frozen=True)
class Paint:
    """Two colours (blue, green, red; 0 to 1), mottled at a grain of so many millimetres."""

    colour: Vector
    mottle: Vector
    grain_mm: float = 4
    relief: float = 0
    gloss: float = 0
    like_mat: bool = False

    @classmethod
    def plain(cls, *colour: float) -> Paint:
        return cls(colour, colour)


class Form:
    """A shape within the cube from -1 to 1."""

    corners: Array

    def meet(self, start: Array, rays: Array) -> tuple[Array, Array]:
        """For rays (3, n): how far along each is first hit (NaN or inf for a miss), and the normal there."""
        raise NotImplementedError


def _ring(count: int, radius: float, z: float) -> Array:
    turn = np.arange(count) * math.tau / count
    return np.column_stack([radius * np.cos(turn), radius * np.sin(turn), np.full(count, z)])


class Ball(Form):
    corners = np.vstack([_ring(8, 1.08, 0), _ring(6, 0.85, 0.7), _ring(6, 0.85, -0.7), [[0, 0, 1.05], [0, 0, -1.05]]])

    def meet(self, start: Array, rays: Array) -> tuple[Array, Array]:
        a, b = (rays * rays).sum(axis=0), start @ rays
        along = (-b - np.sqrt(b * b - a * (start @ start - 1))) / a
        return along, start[:, None] + along * rays


class Drum(Form):
    """An upright cylinder whose top is `taper` times as wide as its foot."""

    def __init__(self, taper: float) -> None:
        self._middle, self._slope = (1 + taper) / 2, (taper - 1) / 2
        self.corners = np.vstack([_ring(20, 1.01, -1), _ring(20, 1.01 * taper, 1)])

    def meet(self, start: Array, rays: Array) -> tuple[Array, Array]:
        radius, widening = self._middle + self._slope * start[2], self._slope * rays[2]
        a = rays[0] ** 2 + rays[1] ** 2 - widening**2
        b = start[0] * rays[0] + start[1] * rays[1] - radius * widening
        wall = (-b - np.sqrt(b * b - a * (start[0] ** 2 + start[1] ** 2 - radius**2))) / a
        normal = start[:, None] + wall * rays
        wall[~(np.abs(normal[2]) <= 1)] = np.inf
        normal[2] = -self._slope * (self._middle + self._slope * normal[2])
        end = math.copysign(1, start[2])
        cap = (end - start[2]) / rays[2]
        across = (start[0] + cap * rays[0]) ** 2 + (start[1] + cap * rays[1]) ** 2
        on_cap = (across <= (self._middle + self._slope * end) ** 2) & (cap < wall)
        return np.where(on_cap, cap, wall), np.where(on_cap, np.array([[0], [0], [end]]), normal)


class Prism(Form):
    """Stands on a convex, counter-clockwise outline."""

    def __init__(self, outline: Array, taper: float = 1) -> None:
        foot = np.column_stack([outline, -np.ones(len(outline))])
        top = foot * (taper, taper, -1)
        walls = np.cross(np.roll(foot, -1, axis=0) - foot, top - foot)
        self._normals = np.vstack([walls, [[0, 0, 1], [0, 0, -1]]])
        self._offsets = np.append((walls * foot).sum(axis=1), [1, 1])
        self.corners = np.vstack([foot, top])

    def meet(self, start: Array, rays: Array) -> tuple[Array, Array]:
        closing = (self._normals @ rays).astype(np.float32)
        along = (self._offsets - self._normals @ start).astype(np.float32)[:, None] / closing
        entries = np.where(closing < 0, along, -np.inf)
        enter, leave = entries.max(axis=0), np.where(closing > 0, along, np.inf).min(axis=0)
        return np.where(enter <= leave, enter, np.inf), self._normals.T[:, entries.argmax(axis=0)]


BALL = Ball()
BOX = Prism(np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]))
drum = cache(Drum)


@dataclass(frozen=True)
class Solid:
    """A form, stretched and turned by the columns of `axes`."""

    form: Form
    centre: Array
    axes: Array
    paint: Paint

    @property
    def corners(self) -> Array:
        return np.asarray(self.form.corners @ self.axes.T + self.centre)


Thing = list[Solid]


def turned(angle: float) -> Array:
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def standing(form: Form, foot: Vector, size: Vector, paint: Paint, angle: float = 0) -> Solid:
    return Solid(form, np.add(foot, (0, 0, size[2] / 2)), turned(angle) * np.divide(size, 2), paint)


def ball(centre: Vector, across: float, paint: Paint) -> Solid:
    return Solid(BALL, np.array(centre, float), np.eye(3) * across / 2, paint)


def limb(start: Vector, end: Vector, width: float, paint: Paint, form: Form = drum(1), flat: float = 1) -> Solid:  # noqa: B008
    half = np.subtract(end, start) / 2
    x, y, z = half / np.linalg.norm(half)
    level = math.hypot(x, y)
    sx, sy = (-y / level, x / level) if level else (1, 0)
    side, over = np.array([sx, sy, 0]), np.array([-z * sy, z * sx, x * sy - y * sx])
    return Solid(form, half + start, np.array([side * width / 2, over * width / 2 * flat, half]).T, paint)


def placed(thing: Thing, at: Vector, angle: float = 0, scale: float = 1) -> Thing:
    turn = turned(angle) * scale
    return [replace(solid, centre=turn @ solid.centre + at, axes=turn @ solid.axes) for solid in thing]
