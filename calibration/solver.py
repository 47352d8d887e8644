"""One least-squares fit of lens, pose and print scale, with the flat sheets held to the table."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

import cv2
import numpy as np
from scipy.optimize import approx_fprime, least_squares

from calibration.camera import Camera, Lens
from calibration.edges import EdgePoint
from calibration.markers import SheetView
from calibration.mat import packed
from calibration.table import ERROR_GRID, Calibration, error_grid_points, table_corners
from tabletop.shapes import Array, Point

# The unknowns, in order: the lens, the camera's pose, the print's scale, the table's true depth over the typed one,
# then each sheet's pose.
_LENS, _POSE, _SCALE, _STRETCH, _SHEETS = slice(0, 8), slice(8, 14), 14, 15, 16
_FOCAL_POWERS = np.array([0, 0, 0, 2, 4, 1, 1, 6])  # in the focal length, the centre, k1, k2, p1, p2 and k3
_CORNER_PX = 0.08  # the scatter of a well-lit chessboard corner
_SIGMAS = 2.2  # a point is within this many times its RMS error of the truth, 99 times in 100
_HEIGHT_SIGMAS = 2.6  # and a single figure within this many standard deviations
_FLAT_WITHIN_MM = 40
_LEAST_AREA_PX = 100  # four points that enclose less are one tap made four times, or lie in a line
_TAPE_DOUBT = 0.01  # the share by which a typed height may be wrong
_PRINT_DOUBT = 0.1  # likewise a printer's scale
_USUAL_FOCAL = 0.8  # of the picture's length, in webcams and phones
# How far k1, k2, p1, p2 and k3 may be from nought. Sheets measure them, but a mat's edges need help.
_DISTORTION_DOUBTS = (0.5, 0.5, 0.002, 0.002, 0.2)
_DISTORTION_DOUBTS_BY_EDGES = (0.12, 0.1, 0.002, 0.002, 0.03)
_FOCAL_DOUBT, _FOCAL_DOUBT_BY_EDGES = 1, 1 / 6  # of the picture's length
_SMALL_STEP = 0.01  # of a standard deviation, over which a measurement changes evenly
_TIE_MM = 0.5  # how well two cameras agree on a spot of the print, allowing that neighbouring spots err alike
_BELIEVED = 1e-6  # the doubt in a typed depth that is taken as it is
_MOST_STEPS = 150  # views that fix the camera need half as many. Others only wander among fits that are equally good
_SETTLED = 1e-4  # a step that lessens the misfit by a smaller share than this moves nothing that matters
_FINEST = 1e-8  # sheets add so much misfit of their own that a telling step is a far smaller share of it
_NUDGE = 1.5e-8  # of an unknown, to find a slope: the square root of a float's precision


@dataclass(frozen=True)
class Evidence:
    size_mm: Point
    size_px: tuple[int, int]
    cards_px: Array  # a point near each corner, from the origin counter-clockwise
    inset_mm: float  # from both edges to that point, on a full-size print
    card_doubt_mm: float | Array  # for all four, or a row for each
    sheets: Sequence[SheetView]
    height_mm: float | None = None
    lens: Lens | None = None
    edges: Sequence[EdgePoint] = ()
    depth_doubt: float = _BELIEVED  # the share by which the typed depth may be wrong
    centre_doubt: float = 1 / 40  # of the picture's length: how far a webcam's lens may be off its middle
    spots: Array = field(default_factory=lambda: np.empty((0, 4)))  # of the print, as a pixel and its known place

    def quarter_turned(self, times: int = 1) -> Evidence:
        """With the origin at the corner that was so many before it."""
        doubts = np.roll(np.broadcast_to(self.card_doubt_mm, (4, 1)), times, axis=0)
        edges = [replace(edge, side=(edge.side + times) % 4) for edge in self.edges]
        return replace(self, cards_px=np.roll(self.cards_px, times, axis=0), card_doubt_mm=doubts, edges=edges)

    def cards_mm(self, print_scale: float) -> Array:
        corners = table_corners(self.size_mm)
        return np.asarray(corners + np.where(corners > 0, -1, 1) * self.inset_mm * print_scale)


def runs_counter_clockwise(corners_px: Array) -> bool:
    outline = corners_px.astype(np.float32)
    return cv2.isContourConvex(outline) and cv2.contourArea(outline, oriented=True) < -_LEAST_AREA_PX


@dataclass(frozen=True)
class Fit:
    evidence: Evidence
    flat: Sequence[bool]
    unknowns: Array
    covariance: Array
    misfit_px: Sequence[float]  # for each sheet
    cost: float  # the sum of all squared misfits, in standard deviations

    @property
    def camera(self) -> Camera:
        return _camera(self.evidence, self.unknowns)

    @property
    def print_scale(self) -> float:
        return float(self.unknowns[_SCALE])

    @property
    def stretch(self) -> float:
        return float(self.unknowns[_STRETCH])

    @property
    def size_mm(self) -> Point:
        """The table's size as the fit has it."""
        return (self.evidence.size_mm[0], self.evidence.size_mm[1] * self.stretch)

    @property
    def stretch_doubt(self) -> float:
        return float(np.sqrt(self.covariance[_STRETCH, _STRETCH]))

    @property
    def height_doubt(self) -> float:
        """As a share of the height, 99 times in 100."""
        return float(_HEIGHT_SIGMAS * self._spread(lambda camera: np.array(camera.eye_mm))[2] / self.camera.eye_mm[2])

    def calibration(self, photo: Array, unexplained_mm: float | Array) -> Calibration:
        """With errors from the fit's own spread, and from whatever it was seen not to explain."""
        grid_px = self.camera.to_pixels(error_grid_points(self.evidence.size_mm))
        errors = _SIGMAS * np.linalg.norm(self._spread(lambda camera: camera.to_table(grid_px)), axis=1)
        return Calibration(
            size_mm=self.evidence.size_mm,
            camera=self.camera,
            mat=packed(photo, self.camera, self.evidence.size_mm),
            error_mm=np.hypot(errors, unexplained_mm).reshape(ERROR_GRID).round(3).tolist(),
            height_doubt=self.height_doubt,
        )

    def _spread(self, measure: Callable[[Camera], Array]) -> Array:
        """The standard deviation that the fit leaves in a measurement."""
        sizes, directions = np.linalg.eigh(self.covariance[:_SCALE, :_SCALE])
        steps = (directions * np.sqrt(np.maximum(sizes, 0))).T * _SMALL_STEP
        usual = measure(self.camera)
        shifts = [measure(_camera(self.evidence, self.unknowns[:_SCALE] + step)) - usual for step in steps]
        return np.asarray(np.linalg.norm(shifts, axis=0) / _SMALL_STEP)

    def with_edges(self, edges: Sequence[EdgePoint]) -> Fit:
        return _solve(replace(self.evidence, edges=edges), self.flat, self.unknowns[:_SHEETS])

    def with_spots(self, spots: Array) -> Fit:
        return _solve(replace(self.evidence, spots=spots), self.flat, self.unknowns[:_SHEETS])

    def at_size(self, size_mm: Point) -> Fit:
        """With that size believed."""
        start = np.append(self.unknowns[:_STRETCH], 1)
        return _solve(replace(self.evidence, size_mm=size_mm, depth_doubt=_BELIEVED), self.flat, start)

    def half_turned(self) -> Fit:
        camera, start = self.camera.half_turned(self.size_mm), self.unknowns[:_SHEETS].copy()
        start[_POSE] = (*camera.turn, *camera.eye_mm)
        return _solve(self.evidence.quarter_turned(2), self.flat, start)

    def without(self, sheet: int) -> Fit:
        keep = [n for n in range(len(self.flat)) if n != sheet]
        evidence = replace(self.evidence, sheets=[self.evidence.sheets[n] for n in keep])
        return _solve(evidence, [self.flat[n] for n in keep], self.unknowns[:_SHEETS])


def _lens_units(evidence: Evidence, unknowns: Array) -> Array:
    """What turns the lens's unknowns into OpenCV's figures.

    Flat sheets look much the same through a longer lens from higher up. OpenCV's distortion changes steeply from one
    such fit to the next, and the solver would crawl between them. Measured in the picture's lengths, it stays put."""
    return np.asarray((unknowns[0] / max(evidence.size_px)) ** _FOCAL_POWERS)


def _lens(evidence: Evidence, unknowns: Array) -> Lens:
    focal, x, y, *distortion = (unknowns[_LENS] * _lens_units(evidence, unknowns)).tolist()
    return evidence.lens or Lens.model_construct(
        size_px=evidence.size_px, focal_px=(focal, focal), centre_px=(x, y), distortion=tuple(distortion)
    )


def _camera(evidence: Evidence, unknowns: Array) -> Camera:
    pose = unknowns[_POSE].tolist()
    return Camera.model_construct(lens=_lens(evidence, unknowns), turn=tuple(pose[:3]), eye_mm=tuple(pose[3:]))


def _whole_pose(pose: Array) -> Array:
    """A held sheet's pose is a rotation vector and a position. A flat one's is only its turn, x and y."""
    return np.array([0, 0, *pose, 0]) if len(pose) == 3 else pose


def _sheet_points(sheet: SheetView, scale: float, pose: Array) -> Array:
    turn, place = _whole_pose(pose).reshape(2, 3)
    return np.asarray(sheet.corners_mm * scale @ cv2.Rodrigues(turn)[0][:, :2].T + place)


def laid_on_table(camera: Camera, sheet: SheetView, scale: float) -> tuple[Array, Array]:
    """The flat pose that fits a sheet best, and how far each corner then appears from where it belongs."""
    seen, printed = camera.to_table(sheet.corners_px) @ (1, 1j), sheet.corners_mm @ (1, 1j) * scale
    turn = np.angle(np.vdot(printed - printed.mean(), seen - seen.mean()))
    offsets = seen - printed * np.exp(1j * turn)
    return np.array([turn, offsets.mean().real, offsets.mean().imag]), np.abs(offsets - offsets.mean())


def _held_pose(camera: Camera, sheet: SheetView, scale: float) -> Array:
    printed, lens = np.pad(sheet.corners_mm * scale, ((0, 0), (0, 1))), camera.lens
    _, turn, shift = cv2.solvePnP(printed, sheet.corners_px.copy(), lens.matrix, lens.coefficients)
    to_table = camera.rotation.T
    return np.append(cv2.Rodrigues(to_table @ cv2.Rodrigues(turn)[0])[0], to_table @ shift.ravel() + camera.eye_mm)


class _Problem:
    """The misfits to be made small, each in standard deviations: the sheets' corners, and then all the rest."""

    def __init__(self, evidence: Evidence, pose_sizes: Sequence[int]) -> None:
        self._evidence, sheets, edges = evidence, evidence.sheets, evidence.edges
        self._poses = _slices(_SHEETS, pose_sizes)
        self.corners = _slices(0, [sheet.corners_px.size for sheet in sheets])
        self._seen_px = np.vstack([np.empty((0, 2)), *(sheet.corners_px for sheet in sheets)])
        self._marks_px = np.vstack([evidence.cards_px, *(edge.pixel for edge in edges)])
        # Each edge point's distance from its side is one of its coordinates, over its doubt.
        self._across = np.array([np.eye(2)[edge.axis] / edge.doubt_mm for edge in edges]).reshape(-1, 2)
        self._edges_at = np.array([edge.at_mm(evidence.size_mm) / edge.doubt_mm for edge in edges])
        (width, height), length = evidence.size_px, max(evidence.size_px)
        # Loose expectations of a webcam keep the fit sane where the views say little.
        self._usual = np.array([length * _USUAL_FOCAL, (width - 1) / 2, (height - 1) / 2, 0, 0, 0, 0, 0])
        focal, centre = _FOCAL_DOUBT if sheets else _FOCAL_DOUBT_BY_EDGES, evidence.centre_doubt
        distortion = _DISTORTION_DOUBTS if sheets else _DISTORTION_DOUBTS_BY_EDGES
        self._unusual = np.array([length * focal, length * centre, length * centre, *distortion])

    def _projected(self, unknowns: Array) -> tuple[Array, Array, Array]:
        """The sheets' corners from the camera's eye, their pixels, and OpenCV's slopes of those."""
        camera, sheets = _camera(self._evidence, unknowns), zip(self._evidence.sheets, self._poses, strict=True)
        points = np.vstack([_sheet_points(s, unknowns[_SCALE], unknowns[pose]) for s, pose in sheets]) - camera.eye_mm
        lens = camera.lens
        return points, *cv2.projectPoints(points, np.array(camera.turn), np.zeros(3), lens.matrix, lens.coefficients)

    def _others(self, unknowns: Array) -> Array:
        """These do not depend on where any sheet is."""
        evidence, scale, stretch = self._evidence, unknowns[_SCALE], unknowns[_STRETCH]
        camera = _camera(evidence, unknowns)
        marks = camera.to_table(self._marks_px) / (1, stretch)
        cards = (marks[:4] - evidence.cards_mm(scale)) / evidence.card_doubt_mm
        sides = (marks[4:] * self._across).sum(axis=1) - self._edges_at
        expected = (unknowns[_LENS] * _lens_units(evidence, unknowns) - self._usual) / self._unusual
        hung = [(camera.eye_mm[2] / evidence.height_mm - 1) / _TAPE_DOUBT] if evidence.height_mm else []
        as_typed = [(scale - 1) / _PRINT_DOUBT, (stretch - 1) / evidence.depth_doubt]
        spots = camera.to_table(evidence.spots[:, :2]) - evidence.spots[:, 2:] if len(evidence.spots) else np.empty(0)
        return np.concatenate([cards.ravel(), sides, spots.ravel() / _TIE_MM, expected, as_typed, hung])

    def misfits(self, unknowns: Array) -> Array:
        corners = self._projected(unknowns)[1].ravel() - self._seen_px.ravel() if self._poses else np.empty(0)
        return np.concatenate([corners / _CORNER_PX, self._others(unknowns)])

    def _corner_slopes(self, unknowns: Array) -> Array:
        """By the chain rule. Nudging each sheet's pose in turn would take most of the time."""
        slopes = np.zeros((self._seen_px.size, len(unknowns)))
        if not self._poses:
            return slopes
        by_turn, by_shift, by_focal, by_rest = np.split(self._projected(unknowns)[2], [3, 6, 8], axis=1)
        by_point = by_shift @ _camera(self._evidence, unknowns).rotation
        if not self._evidence.lens:
            by_lens = np.column_stack([by_focal.sum(axis=1), by_rest[:, :7]]) * _lens_units(self._evidence, unknowns)
            slopes[:, _LENS] = by_lens
            slopes[:, 0] += by_lens @ (_FOCAL_POWERS * unknowns[_LENS]) / unknowns[0]
        slopes[:, _POSE] = np.hstack([by_turn, -by_point])
        for sheet, rows, columns in zip(self._evidence.sheets, self.corners, self._poses, strict=True):
            rotation, by_sheets_turn = cv2.Rodrigues(_whole_pose(unknowns[columns])[:3])
            printed, by_place = sheet.corners_mm.repeat(2, axis=0), by_point[rows]
            slopes[rows, _SCALE] = (by_place @ rotation[:, :2] * printed).sum(axis=1)
            turning = np.einsum("ri,tij,rj->rt", by_place, by_sheets_turn.reshape(3, 3, 3)[..., :2], printed)
            by_pose = np.hstack([turning * unknowns[_SCALE], by_place])
            slopes[rows, columns] = by_pose[:, 2:5] if len(unknowns[columns]) == 3 else by_pose
        return slopes / _CORNER_PX

    def slopes(self, unknowns: Array) -> Array:
        """Of each misfit, by each unknown."""
        shared = unknowns[:_SHEETS]
        others = approx_fprime(shared, self._others, _NUDGE * np.maximum(1, np.abs(shared)))
        return np.vstack([self._corner_slopes(unknowns), np.pad(others, ((0, 0), (0, len(unknowns) - _SHEETS)))])


def _slices(start: int, sizes: Sequence[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=start))]


def _solve(evidence: Evidence, flat: Sequence[bool], start: Array) -> Fit:
    camera, scale = _camera(evidence, start), start[_SCALE]
    poses = [
        laid_on_table(camera, sheet, scale)[0] if lying else _held_pose(camera, sheet, scale)
        for sheet, lying in zip(evidence.sheets, flat, strict=True)
    ]
    problem = _Problem(evidence, [len(pose) for pose in poses])
    best = least_squares(
        problem.misfits,
        np.concatenate([start, *poses]),
        problem.slopes,
        x_scale="jac",
        method="lm",
        ftol=_FINEST if evidence.sheets else _SETTLED,
        max_nfev=_MOST_STEPS,
    )
    each = [best.fun[rows] for rows in problem.corners]
    corners = np.concatenate([np.empty(0), *each])
    covariance = _covariance(best.jac) * max(1, corners @ corners / (corners.size + 1))
    misfits_px = [float(np.sqrt(np.mean(part**2))) * _CORNER_PX for part in each]
    return Fit(evidence, flat, best.x, covariance, misfits_px, 2 * best.cost)


def _covariance(slopes: Array) -> Array:
    scaled = np.linalg.norm(slopes, axis=0)
    return np.asarray(np.linalg.pinv((slopes / scaled).T @ (slopes / scaled), 1e-14) / np.outer(scaled, scaled))


def solve_together(fits: Sequence[Fit], ties: Mapping[tuple[int, int], tuple[Array, Array]]) -> list[Fit]:
    """For fits with no sheets. `ties` holds, for a pair of them, the pixels at which each sees the same spots."""
    if not ties:
        return list(fits)
    problems, each = [_Problem(fit.evidence, []) for fit in fits], _slices(0, [_SHEETS] * len(fits))

    def misfits(unknowns: Array) -> Array:
        cameras = [_camera(fit.evidence, unknowns[own]) for fit, own in zip(fits, each, strict=True)]
        apart = [cameras[a].to_table(ours) - cameras[b].to_table(theirs) for (a, b), (ours, theirs) in ties.items()]
        alone = [problem.misfits(unknowns[own]) for problem, own in zip(problems, each, strict=True)]
        return np.concatenate([*alone, np.vstack(apart).ravel() / _TIE_MM])

    start = np.concatenate([fit.unknowns for fit in fits])
    best = least_squares(misfits, start, x_scale="jac", max_nfev=_MOST_STEPS, ftol=_SETTLED)
    covariance = _covariance(best.jac)
    return [
        replace(fit, unknowns=best.x[own], covariance=covariance[own, own]) for fit, own in zip(fits, each, strict=True)
    ]


def _first_guess(evidence: Evidence) -> Array:
    width, height = evidence.size_px
    lens = np.array([max(width, height) * _USUAL_FOCAL, (width - 1) / 2, (height - 1) / 2, 0, 0, 0, 0, 0])
    guess, cards = _lens(evidence, lens), np.pad(evidence.cards_mm(1), ((0, 0), (0, 1)))
    _, turn, shift = cv2.solvePnP(cards, evidence.cards_px, guess.matrix, guess.coefficients, flags=cv2.SOLVEPNP_SQPNP)
    camera = Camera.from_pose(guess, turn, shift)
    return np.concatenate([lens, camera.turn, camera.eye_mm, [1, 1]])


def solve(evidence: Evidence) -> Fit:
    """First with every sheet free, to learn which of them lie on the table."""
    free = _solve(evidence, [False] * len(evidence.sheets), _first_guess(evidence))
    if not evidence.sheets:
        return free
    poses = free.unknowns[_SHEETS:].reshape(-1, 6)
    heights = [_sheet_points(s, free.print_scale, pose)[:, 2] for s, pose in zip(evidence.sheets, poses, strict=True)]
    # Until some sheet is held to the table, a small print cannot be told from a far one: the lowest level ones lie.
    level = [float(z.mean()) if np.ptp(z) < _FLAT_WITHIN_MM / 2 else np.inf for z in heights]
    flat = [bool(z < min(level) + _FLAT_WITHIN_MM) for z in level]
    start = free.unknowns[:_SHEETS].copy()
    if any(flat):
        start[_SCALE] /= 1 - min(level) / free.camera.eye_mm[2]
    return _solve(evidence, flat, start)
