"""A virtual table under virtual cameras: things stand on it, and an arm moves them."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np
import shapely

from hardware.virtual.clutter import arm
from hardware.virtual.dice import VirtualDie
from hardware.virtual.dice_render import draw_dice
from hardware.virtual.lens import View, Webcam, Window
from hardware.virtual.mats import Mat
from hardware.virtual.prints import calibration_scenes
from hardware.virtual.render import Lamp, photographed, render
from hardware.virtual.scenery import Scenery
from hardware.virtual.solids import Paint, Thing, placed, turned
from tabletop.shapes import Array, Footprint, Point

_LAMPS = (Lamp((0.3, -0.35), 0.4, 1.6), Lamp((-0.4, 0.1), 0.15, 3))
_BLUR_PX, _NOISE = 0.7, 2
_FRAME_S = 0.1
_SHADOW_PX = 40
_ARM_STEP_PX = 3  # an arm is moving and out of focus, so it is drawn coarsely
_LEANS_MM, _LEANS_BY_SIZE = 80, 3  # how far a figure shows from its centre; the larger its base, the taller it is
_HIDES_DICE_MM = 20  # a thing that is taller than this is drawn over them
_WOOD, _FLOOR = (0.24, 0.38, 0.55), (0.25, 0.24, 0.24)
_SKIN = Paint((0.55, 0.66, 0.86), (0.5, 0.6, 0.82), 14)
_SLEEVE = Paint((0.32, 0.24, 0.2), (0.4, 0.3, 0.24), 6)


@dataclass(frozen=True)
class Figure:
    """A miniature built around the origin, and where it stands or last stood."""

    solids: Thing
    footprint: Footprint
    on_table: bool = True


def on_a_table(mat: Mat) -> Mat:
    """The mat, with a table top and some floor around it."""
    edge, around = int(45 * mat.px_per_mm), int(400 * mat.px_per_mm)
    picture = cv2.copyMakeBorder(mat.picture, edge, edge, edge, edge, cv2.BORDER_CONSTANT, value=_WOOD)
    picture = cv2.copyMakeBorder(picture, around, around, around, around, cv2.BORDER_CONSTANT, value=_FLOOR)
    return Mat(picture, mat.px_per_mm, (0.5 - edge - around) / mat.px_per_mm)


def _may_lean_over(footprint: Footprint, ground: shapely.Polygon, eye: Array) -> bool:
    """On an upper floor, its base shows far from the ground that it is over."""
    shows_at = eye[:2] + (footprint.centre - eye[:2]) / (1 - footprint.z / eye[2])
    path = shapely.MultiPoint([footprint.centre, shows_at]).convex_hull
    return bool(ground.distance(path) < _LEANS_MM + _LEANS_BY_SIZE * footprint.base.reach)


class _Viewpoint:
    """One camera, and its picture of the table with no arm over it."""

    def __init__(self, webcam: Webcam, mat: Mat, rng: np.random.Generator) -> None:
        self.view = webcam.view()
        self.bare = render(self.view, mat, [], _LAMPS).picture.astype(np.float32)
        self.still = photographed(self.bare, _BLUR_PX)
        self.noise = rng.normal(0, _NOISE, (len(self.still) + 64, *self.still.shape[1:])).astype(np.int8)


class VirtualTable:
    """A source for the first of its cameras. Only what changed is drawn again."""

    def __init__(self, size_mm: Point, mat: Mat, webcam: Webcam, seed: int = 0, others: Sequence[Webcam] = ()) -> None:
        self.size_mm, self._mat = size_mm, on_a_table(mat)
        self.figures: list[Figure] = []
        self.dice: list[VirtualDie] = []
        self._things: list[Thing] = []
        self._floors: list[tuple[shapely.Polygon, float]] = []
        self._hand: tuple[Point, float] | None = None
        self._rng, self._lock = np.random.default_rng(seed), threading.Lock()
        self._cameras = [_Viewpoint(each, self._mat, self._rng) for each in (webcam, *others)]

    def calibration_photos(self) -> Iterator[tuple[str, Array]]:
        camera = self._cameras[0]
        for index, scene in enumerate(calibration_scenes(camera.bare, camera.view, self.size_mm)):
            yield f"photo {index}", self._noisy(photographed(scene, _BLUR_PX))

    def add_scenery(self, scenery: Scenery, at: Point, angle: float) -> None:
        outline = shapely.Polygon(scenery.outline @ turned(angle)[:2, :2].T + at)
        self._floors.append((outline, scenery.height))
        self.add_thing(placed(scenery.solids, (*at, 0), angle))

    def add_thing(self, thing: Thing) -> None:
        self._things.append(thing)
        self._redraw(_corners(thing))

    def add_figure(self, solids: Thing, footprint: Footprint, on_table: bool = True) -> int:
        self.figures.append(Figure(solids, footprint, on_table=False))
        if on_table:
            self.put(len(self.figures) - 1, footprint.centre)
        return len(self.figures) - 1

    def put(self, index: int, at: Point | None, z: float | None = None) -> None:
        """Stands a figure on whatever is there or at height `z`, or takes it off the table."""
        before = self.figures[index]
        self.figures[index] = replace(before, on_table=False)
        if before.on_table:
            self._redraw(_corners(_standing(before)))
        if at:
            if z is None:
                z = max((height for outline, height in self._floors if outline.contains(shapely.Point(at))), default=0)
            self.figures[index] = Figure(before.solids, replace(before.footprint.at(at), z=z))
            self._redraw(_corners(_standing(self.figures[index])))

    def lay_dice(self, dice: Sequence[VirtualDie]) -> None:
        """In place of those that lie there now."""
        before, self.dice = self.dice, list(dice)
        for changed in filter(None, ({*before} - {*dice}, {*dice} - {*before})):
            self._redraw(np.vstack([die.corners for die in changed]))

    @property
    def reaching(self) -> bool:
        return self._hand is not None

    def hold_hand(self, at: Point | None, heading: float = 90) -> None:
        self._hand = at and (at, heading)

    def _redraw(self, corners: Array) -> None:
        for camera in self._cameras:
            self._redraw_for(camera, corners)

    def _redraw_for(self, camera: _Viewpoint, corners: Array) -> None:
        margin = _SHADOW_PX + int(corners[:, 2].max() / 2)
        outer, inner = (camera.view.window_on(corners, margin + extra) for extra in (12, 0))
        if not (outer and inner):
            return
        view = camera.view.through(outer)
        ground = shapely.box(*view.ground.min(axis=(1, 2)), *view.ground.max(axis=(1, 2)))
        figures = (each for each in self.figures if each.on_table and _may_lean_over(each.footprint, ground, view.eye))
        things = self._things + [_standing(figure) for figure in figures]
        near = [t for t in things if view.window_on(_corners(t), _SHADOW_PX)]
        drawn = photographed(self._with_dice(view, near), _BLUR_PX)
        within: Window = tuple(slice(i.start - o.start, i.stop - o.start) for i, o in zip(inner, outer, strict=True))  # type: ignore[assignment]
        with self._lock:
            camera.still[inner] = drawn[within]

    def _with_dice(self, view: View, things: Sequence[Thing]) -> Array:
        drawn = render(view, self._mat, things, _LAMPS)
        if not (dice := [die for die in self.dice if view.window_on(die.corners, _SHADOW_PX)]):
            return drawn.picture
        picture = drawn.picture.astype(np.float32)
        draw_dice(picture, view, dice, _LAMPS)
        tall = [index for index, thing in enumerate(things) if _corners(thing)[:, 2].max() > _HIDES_DICE_MM]
        return np.where(np.isin(drawn.thing, tall)[..., None], drawn.picture, picture)

    def photo(self, camera: int = 0) -> Array:
        with self._lock:
            picture = self._cameras[camera].still.copy()
        self._draw_arm(picture, self._cameras[camera].view, _ARM_STEP_PX)
        return self._noisy(picture, camera)

    def preview(self, camera: int, step: int) -> Array:
        """A cheap picture, with one pixel for every `step` each way."""
        seen = self._cameras[camera]
        with self._lock:
            picture = cv2.resize(seen.still, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
        self._draw_arm(picture, _coarser(seen.view, step), 1)
        return picture

    def _draw_arm(self, picture: Array, view: View, step: int) -> None:
        if not (hand := self._hand):
            return
        limb = arm((*hand[0], 50), hand[1], _SKIN, _SLEEVE)
        if not (window := view.window_on(_corners(limb), 6)):
            return
        fine = view.through(window)
        drawn, size = render(_coarser(fine, step), self._mat, [limb], _LAMPS[:1]), fine.ground.shape[:0:-1]
        solid = cv2.resize((drawn.thing >= 0).astype(np.float32), size)
        skin = cv2.resize(photographed(drawn.picture, 0.5), size)
        picture[window] = cv2.blendLinear(skin, picture[window], solid, 1 - solid)

    def _noisy(self, picture: Array, camera: int = 0) -> Array:
        top = self._rng.integers(64)
        return cv2.add(picture, self._cameras[camera].noise[top : top + len(picture)], dtype=cv2.CV_8U)

    def read(self) -> Array:
        time.sleep(_FRAME_S - time.monotonic() % _FRAME_S)
        return self.photo()

    def close(self) -> None:
        pass

    def carry(self, moves: Sequence[tuple[int, Point | None]], speed: float = 900) -> Iterator[None]:
        """Moves figures by hand, from the nearer long edge. Each step takes a tenth of a second."""
        stops: list[tuple[Point, Callable[[], None]]] = []
        for index, to in moves:
            if (figure := self.figures[index]).on_table:
                stops.append((figure.footprint.centre, partial(self.put, index, None)))
            if to:
                stops.append((to, partial(self.put, index, to)))
        return self._reach(stops, speed)

    def handle_dice(self, at: Point, dice: Sequence[VirtualDie], speed: float = 900) -> Iterator[None]:
        """A hand goes there, and leaves these dice on the table in place of those that were on it."""
        return self._reach([(at, partial(self.lay_dice, dice))], speed)

    def _reach(self, stops: Sequence[tuple[Point, Callable[[], None]]], speed: float) -> Iterator[None]:
        x, y = stops[0][0] if stops else (0, 0)
        near = y < self.size_mm[1] / 2
        here = rest = (x + 60, -130 if near else self.size_mm[1] + 130)
        stops = [*stops, (rest, partial(self.hold_hand, None))]
        for stop, deed in stops:
            for x, y in np.linspace(here, stop, int(math.dist(here, stop) / speed / _FRAME_S) + 2)[1:].tolist():
                self.hold_hand((x, y), 100 if near else -80)
                yield
            here = stop
            deed()


def _coarser(view: View, step: int) -> View:
    return View(view.eye, view.ground[:, ::step, ::step], lambda points: view.to_pixels(points) / step)


def _corners(thing: Thing) -> Array:
    return np.vstack([solid.corners for solid in thing])


def _standing(figure: Figure) -> Thing:
    return placed(figure.solids, (*figure.footprint.centre, figure.footprint.z), figure.footprint.angle)
