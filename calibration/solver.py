"""One least-squares fit of lens, pose and print scale, with the flat sheets held to the table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.optimize import least_squares

from calibration.camera import Camera, Lens
from calibration.edges import EdgePoint
from calibration.markers import SheetView
from calibration.mat import packed
from calibration.table import ERROR_GRID, Calibration, error_grid_points, table_corners
from tabletop.shapes import Array, Point

# The unknowns, in order: the lens, the camera's pose, the print's scale, the table's true depth over the typed one,
# then each sheet's pose.
_LENS, _POSE, _SCALE, _STRETCH, _SHEETS = slice(0, 8), slice(8, 14), 14, 15, 16
_CORNER_PX = 0.08  # the scatter of a well-lit chessboard corner
_SIGMAS = 2.2  # a point is within this many times its RMS error of the truth, 99 times in 100
_FLAT_WITHIN_MM = 40


@dataclass(frozen=True)
class Evidence:
    size_mm: Point
    size_px: tuple[int, int]
    cards_px: Array  # a point near each corner, from the origin counter-clockwise
    inset_mm: float  # from both edges to that point, on a full-size print
    card_doubt_mm: float
    sheets: Sequence[SheetView]
    height_mm: float | None = None
    lens: Lens | None = None
    edges: Sequence[EdgePoint] = ()
    depth_doubt: float = 1e-6  # the share by which the typed depth may be wrong; by default it is believed

    def cards_mm(self, print_scale: float) -> Array:
        corners = table_corners(self.size_mm)
        return np.asarray(corners + np.where(corners > 0, -1, 1) * self.inset_mm * print_scale)


def runs_counter_clockwise(corners_px: Array) -> bool:
    outline = corners_px.astype(np.float32)
    return cv2.isContourConvex(outline) and cv2.contourArea(outline, oriented=True) < -100


@dataclass(frozen=True)
class Fit:
    evidence: Evidence
    flat: Sequence[bool]
    unknowns: Array
    covariance: Array
    misfit_px: Sequence[float]  # for each sheet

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
    def stretch_doubt(self) -> float:
        return float(np.sqrt(self.covariance[_STRETCH, _STRETCH]))

    @property
    def height_doubt(self) -> float:
        """As a share of the height, 99 times in 100."""
        return float(2.6 * self._spread(lambda camera: np.array(camera.eye_mm))[2] / self.camera.eye_mm[2])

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
        steps = (directions * np.sqrt(np.maximum(sizes, 0))).T * 0.01
        usual = measure(self.camera)
        shifts = [measure(_camera(self.evidence, self.unknowns[:_SCALE] + step)) - usual for step in steps]
        return np.asarray(np.linalg.norm(shifts, axis=0) / 0.01)

    def without(self, sheet: int) -> Fit:
        keep = [n for n in range(len(self.flat)) if n != sheet]
        evidence = replace(self.evidence, sheets=[self.evidence.sheets[n] for n in keep])
        return _solve(evidence, [self.flat[n] for n in keep], self.unknowns[:_SHEETS])


def _lens(evidence: Evidence, unknowns: Array) -> Lens:
    focal, x, y, *distortion = unknowns[_LENS].tolist()
    return evidence.lens or Lens.model_construct(
        size_px=evidence.size_px, focal_px=(focal, focal), centre_px=(x, y), distortion=tuple(distortion)
    )


def _camera(evidence: Evidence, unknowns: Array) -> Camera:
    pose = unknowns[_POSE].tolist()
    return Camera.model_construct(lens=_lens(evidence, unknowns), turn=tuple(pose[:3]), eye_mm=tuple(pose[3:]))


def _sheet_points(sheet: SheetView, scale: float, pose: Array) -> Array:
    """A flat sheet's pose is its turn, x and y; a held one's is a rotation vector and a position."""
    turn, place = (np.array([0, 0, pose[0]]), np.append(pose[1:], 0)) if len(pose) == 3 else (pose[:3], pose[3:])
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


def _solve(evidence: Evidence, flat: Sequence[bool], start: Array) -> Fit:
    camera, scale, sheets = _camera(evidence, start), start[_SCALE], evidence.sheets
    poses = [
        laid_on_table(camera, sheet, scale)[0] if lying else _held_pose(camera, sheet, scale)
        for sheet, lying in zip(sheets, flat, strict=True)
    ]
    splits = np.cumsum([_SHEETS, *map(len, poses)])[:-1]
    seen_px = np.vstack([np.empty((0, 2)), *(sheet.corners_px for sheet in sheets)])
    edges = evidence.edges
    width, height = evidence.size_px
    # Loose expectations of a webcam keep the fit sane where the views say little.
    usual = np.array([width * 0.8, (width - 1) / 2, (height - 1) / 2, 0, 0, 0, 0, 0])
    unusual = np.array([width, width / 40, width / 40, 0.5, 0.5, 0.002, 0.002, 0.2])
    if not sheets:
        unusual[[0, 3, 4, 7]] = width / 6, 0.12, 0.1, 0.03

    def misfits(unknowns: Array) -> Array:
        camera, scale = _camera(evidence, unknowns), unknowns[_SCALE]
        points = [_sheet_points(s, scale, pose) for s, pose in zip(sheets, np.split(unknowns, splits)[1:], strict=True)]
        corners = (camera.to_pixels(np.vstack(points)) - seen_px) / _CORNER_PX if sheets else seen_px
        stretch = np.array([1, unknowns[_STRETCH]])
        cards = (camera.to_table(evidence.cards_px) / stretch - evidence.cards_mm(scale)) / evidence.card_doubt_mm
        sides = [((camera.to_table(edge.pixel)[0] / stretch)[edge.axis] - edge.at_mm) / edge.doubt_mm for edge in edges]
        expected = (unknowns[_LENS] - usual) / unusual
        hung = [(camera.eye_mm[2] / evidence.height_mm - 1) / 0.01] if evidence.height_mm else []
        as_typed = [(scale - 1) / 0.1, (stretch[1] - 1) / evidence.depth_doubt]
        return np.concatenate([corners.ravel(), cards.ravel(), sides, expected, as_typed, hung])

    best = least_squares(misfits, np.concatenate([start, *poses]), x_scale="jac", method="lm", max_nfev=3000)
    corners = best.fun[: seen_px.size]
    each = np.split(corners * _CORNER_PX, np.cumsum([sheet.corners_px.size for sheet in sheets], dtype=int))[:-1]
    scaled = np.linalg.norm(best.jac, axis=0)
    information = (best.jac / scaled).T @ (best.jac / scaled)
    covariance = (
        np.linalg.pinv(information, 1e-14) / np.outer(scaled, scaled) * max(1, corners @ corners / (corners.size + 1))
    )
    return Fit(evidence, flat, best.x, covariance, [float(np.sqrt(np.mean(part**2))) for part in each])


def _first_guess(evidence: Evidence) -> Array:
    width, height = evidence.size_px
    lens = np.array([width * 0.75, (width - 1) / 2, (height - 1) / 2, 0, 0, 0, 0, 0])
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
