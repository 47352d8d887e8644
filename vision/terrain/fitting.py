"""Finds where a surveyed piece now stands, by sliding and turning it until its silhouette is what the cameras see."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
import shapely
from scipy.optimize import minimize

from calibration.camera import Camera
from tabletop.shapes import Array, Point
from vision import network
from vision.detect.reading import Reading
from vision.network import CELL_PX
from vision.overhead import MARGIN
from vision.terrain.grid import Grid
from vision.terrain.notes import PieceNote
from vision.terrain.outlines import overlap
from vision.terrain.ruins import RAISED
from vision.terrain.surveyed import decks_of, moved

_MM_PER_PX, _SUBPIXEL_BITS = 2, 4
_AROUND_MM = 30  # beyond where the piece could show
_USUAL_TOP_MM = 130  # for how far a neighbour of unknown height may lean
_BELOW_THE_EYE = 0.1  # of the camera's height: what is nearer to it would lean to the horizon
_TURNS = np.arange(0, 360, 15)  # degrees; one of these is near enough to start from
_MOST_STARTS = 4  # a rectangle fits two ways, and a square four
_FIRST_STEPS, _CLOSE_ENOUGH = (8, 8, 6), 0.4  # in millimetres and degrees
_BY_FLOORS = 0.2  # the say of where floors and walls show within the silhouette, which tells a piece's ends apart
_USUALLY = 0.5  # that overlap, for a piece that is rightly placed: the network reads floors only roughly
_AREA_RANGE = (0.5, 1.3)  # a piece's, over that of the ground that it seems to cover, which its lean adds to
_FOUND = 0.75  # in overlap, for a piece that is known to have been moved; models and dice about it take off the rest
_CLEARLY_BEST = 0.015  # in overlap, over any fit that would put a floor or a wall elsewhere
_NUDGES = np.array([-12, 0, 12])  # degrees
_ALIKE = 0.8  # two surveys of one piece are more alike than this
_WALL_MM = 12  # to each side of a wall's line, for it to be the same wall
_SAME_TOP_MM = 10


def _in_full(logits: Array) -> Array:
    return np.asarray(cv2.resize(logits, None, fx=CELL_PX, fy=CELL_PX) > 0)


def terrain_in(reading: Reading) -> Array:
    """For each pixel, whether something covers the mat. The network that finds bases tells that from a shadow."""
    return _in_full(np.maximum(reading.answers[network.COVER], reading.answers[network.FOOTING]))


@dataclass(frozen=True)
class Sight:
    """Masks over one camera's picture from above."""

    camera: Camera
    covered: Array  # by something that is not the mat
    raised: Array  # by a wall or an upper floor
    heeded: Array  # it is in the picture, and nothing else is known to stand there

    @classmethod
    def of(cls, reading: Reading, ruins: Array, camera: Camera, size_mm: Point) -> Sight:
        """From the networks' readings against the bare mat."""
        covered = terrain_in(reading)
        on_table = Grid((-MARGIN, -MARGIN), 1, covered.shape).filled(shapely.box(0, 0, *size_mm))
        return cls(camera, covered, _in_full(ruins[RAISED]), on_table)

    def without(self, mask: Array) -> Sight:
        """Whatever covers the ground there is no evidence, as something else may. Bare mat there still is."""
        return replace(self, heeded=self.heeded & ~(mask & self.covered))

    @property
    def grid(self) -> Grid:
        return Grid((-MARGIN, -MARGIN), 1, self.covered.shape)

    def swept(self, ground: shapely.Geometry, top: float) -> shapely.Geometry:
        return (ground | shapely.transform(ground, lambda points: self.camera.leant(points, top))).convex_hull

    def but_for(self, others: Sequence[shapely.Polygon]) -> Sight:
        """Without the ground that pieces with these footprints may lean over."""
        theirs = shapely.GeometryCollection([self.swept(other, _USUAL_TOP_MM) for other in others])
        return self.without(self.grid.filled(theirs))


@dataclass(frozen=True)
class Fit:
    note: PieceNote
    overlap: float


def _faces(note: PieceNote) -> tuple[list[Array], list[Array]]:
    """The flat faces of its body, and of its floors and walls, about the middle of its outline."""
    note = moved(note, (0, 0), 0)

    def level(outline: Sequence[Sequence[float]], z: float) -> Array:
        return np.column_stack([outline, np.full(len(outline), z)])

    outline = shapely.Polygon(note.outline).simplify(2).exterior.coords[:-1]
    foot, top = level(outline, 0), level(outline, note.height)
    sides = np.stack([foot, np.roll(foot, 1, axis=0), np.roll(top, 1, axis=0), top], axis=1)
    built = [level(deck.outline, deck.height) for deck in decks_of(note)]
    for wall in note.walls:
        joints = np.linspace(wall.ends[0], wall.ends[1], len(wall.tops) + 1).repeat(2, axis=0)
        built.append(np.column_stack([joints, [0, *np.repeat(wall.tops, 2), 0]]))
    return [foot, top, *sides, *(level(crown.outline, crown.height) for crown in note.crowns)], built


def _scorer(note: PieceNote, place: shapely.Polygon, sight: Sight) -> Callable[[Array], float]:
    """Takes x, y and a turn in degrees."""
    body, built = _faces(note)
    corners, ends = np.vstack([*body, *built]), np.cumsum([len(face) for face in (*body, *built)])
    reach = sight.swept(place, max(corners[:, 2].max(), _USUAL_TOP_MM))
    window = Grid.over(reach.bounds, _MM_PER_PX, 2 * _AROUND_MM)
    places = window.to_mm(np.argwhere(np.ones(window.shape))[:, ::-1])
    covered, raised, heeded = (
        sight.grid.holds(mask, places).reshape(window.shape) for mask in (sight.covered, sight.raised, sight.heeded)
    )
    own = covered & heeded & window.filled(reach.buffer(_AROUND_MM))
    eye, flat = complex(*sight.camera.eye_mm[:2]), corners[:, :2] @ (1, 1j)
    lean = 1 / np.maximum(1 - corners[:, 2] / sight.camera.eye_mm[2], _BELOW_THE_EYE)

    def agreement(drawn: Array, seen: Array) -> float:
        return int(np.count_nonzero(drawn & seen)) / max(int(np.count_nonzero((drawn & heeded) | seen)), 1)

    def score(pose: Array) -> float:
        seen = eye + (flat * np.exp(1j * np.radians(pose[2])) + complex(*pose[:2]) - eye) * lean
        pixels = np.rint(window.to_px(np.column_stack([seen.real, seen.imag])) * 2**_SUBPIXEL_BITS).astype(np.int32)
        drawn = np.zeros(window.shape, np.uint8)
        for index, face in enumerate(np.split(pixels, ends[:-1])):
            cv2.fillPoly(drawn, [face], (1 if index < len(body) else 2,), shift=_SUBPIXEL_BITS)
        whole = agreement(drawn > 0, own)
        return whole + _BY_FLOORS * whole * (agreement(drawn > 1, raised & own) - _USUALLY) * bool(built)

    return score


def fits_at(note: PieceNote, place: shapely.Polygon, sights: Sequence[Sight], turns: Array = _TURNS) -> list[Fit]:
    """The likeliest ways for it to stand about there, starting from each of these turns."""
    scorers = [_scorer(note, place, sight) for sight in sights]

    def misfit(pose: Array) -> float:
        return -float(np.mean([score(pose) for score in scorers]))

    starts = np.array([(*place.centroid.coords[0], turn) for turn in turns])
    misfits = np.array([misfit(start) for start in starts])
    dips = np.flatnonzero((misfits <= np.roll(misfits, 1)) & (misfits <= np.roll(misfits, -1)))
    fits = []
    for start in starts[dips[np.argsort(misfits[dips])][:_MOST_STARTS]]:
        options = {"initial_simplex": [start, *(start + np.diag(_FIRST_STEPS))], "xatol": _CLOSE_ENOUGH, "fatol": 1}
        best = minimize(misfit, start, method="Nelder-Mead", options=options)
        fits.append(Fit(moved(note, (best.x[0], best.x[1]), best.x[2]), -best.fun))
    return fits


def likeness(first: PieceNote, second: PieceNote) -> float:
    """Of two pieces as they stand: the overlap of their outlines, and of the ground under their floors and walls."""

    def built(note: PieceNote) -> shapely.Geometry:
        walls = shapely.MultiLineString([wall.ends for wall in note.walls]).buffer(_WALL_MM)
        return shapely.union_all([walls, *(shapely.Polygon(deck.outline) for deck in note.decks)])

    one, other = built(first), built(second)
    outlines = overlap(*(shapely.Polygon(note.outline).buffer(note.error) for note in (first, second)))
    return outlines if one.is_empty and other.is_empty else min(outlines, overlap(one, other) ** 0.5)


def is_alike(first: PieceNote, second: PieceNote) -> bool:
    return likeness(first, second) > _ALIKE and abs(first.top - second.top) < _SAME_TOP_MM


def could_stand_on(note: PieceNote, place: shapely.Polygon) -> bool:
    return bool(_AREA_RANGE[0] < shapely.Polygon(note.outline).area / place.area < _AREA_RANGE[1])


def is_clear(best: Fit, fits: Sequence[Fit]) -> bool:
    return all(is_alike(fit.note, best.note) for fit in fits if fit.overlap > best.overlap - _CLEARLY_BEST)


def found_again(note: PieceNote, nudged: bool, places: Sequence[shapely.Polygon], sight: Sight) -> PieceNote | None:
    """A piece that has left its place. If it cannot be told which way round it now is, its walls are only guesses."""
    near = fits_at(note, shapely.Polygon(note.outline), [sight], _NUDGES) if nudged else []
    far = [fit for place in places if could_stand_on(note, place) for fit in fits_at(note, place, [sight])]
    best = max([*near, *far], key=lambda fit: fit.overlap, default=None)
    if not best or best.overlap < _FOUND:
        return None
    if slight := next((fit for fit in near if fit.overlap > best.overlap - _CLEARLY_BEST), None):
        return slight.note  # a knock is far likelier than a half turn
    return best.note if is_clear(best, far) else best.note.model_copy(update={"partial": True})
