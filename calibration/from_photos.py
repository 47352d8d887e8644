"""Calibrates from photos of the sheet and the corner cards, and refuses a set that cannot be trusted."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from calibration.camera import Camera, Lens
from calibration.edges import find_edges
from calibration.leaning import is_leant_over
from calibration.markers import SheetView, find_cards, find_markers, find_sheet, in_linear_light
from calibration.plausibility import check_height, check_height_as_shown, doubt_about_height
from calibration.solver import Evidence, Fit, laid_on_table, runs_counter_clockwise, solve
from calibration.table import Calibration, error_grid_points
from calibration.targets import CARD_IDS, CARD_MM
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Point

MAX_SHEETS = 30
MIN_FLAT = 4
_MAX_ERROR_MM = 2.5
_MAX_HEIGHT_DOUBT = 0.05
_MAX_MISFIT_PX = 0.5
_EDGE_POINTS = 3  # the sheets have measured the lens, so the edges only place the table
_OUTLIER = 3  # times the usual sheet's misfit: it was bent or blurred
_MOST_UNCOVERED = 0.3  # of the table's diagonal, from any point to a flat sheet. Farther off, the lens is a guess
_CARD_DOUBT_MM = 0.4  # how well a card is laid in its corner
_PRINT_SCALES = (0.8, 1.15)  # from "fit to page" on a small sheet to the same on a large one
MIRRORED = "The picture is mirrored. Turn off mirroring (or flip) in the camera's settings, and start again."
_LEANT_OVER = (
    "Someone seems to be leaning over the table in the photo of the cards, so it is not kept. "
    "Without it, the mat is not known again if the camera is moved."
)


@dataclass(frozen=True)
class Report:
    calibration: Calibration
    cards_photo: Array  # from which the calibration has its picture of the mat
    flat_views: int
    held_views: int
    unused: list[str]
    print_scale: float
    left_out_error_mm: float  # 95th percentile, over the corners of each flat sheet when the fit did not use it
    doubt: str = ""  # about the typed height, or someone in the photo of the cards


@dataclass(frozen=True)
class Shot:
    """The targets in one photo. Only a photo of the cards is kept, for the mat's edges."""

    name: str
    size_px: tuple[int, int]
    sheet: SheetView | None
    cards: dict[int, Array]
    photo: Array | None
    mirrored: bool = False

    @classmethod
    def of(cls, name: str, photo: Array) -> Shot:
        markers = find_markers(light := in_linear_light(photo))
        sheet, cards = find_sheet(light, markers, name), find_cards(light, markers)
        mirrored = not sheet and len(cards) < len(CARD_IDS) and _shows_targets(np.fliplr(light).copy())
        return cls(name, (photo.shape[1], photo.shape[0]), sheet, cards, photo if cards else None, mirrored)


def _shows_targets(light: Array) -> bool:
    markers = find_markers(light)
    return bool(find_sheet(light, markers, "")) or all(card in markers for card in CARD_IDS)


def calibrate_from_photos(
    photos: Iterable[tuple[str, Array]], size_mm: Point, height_mm: float | None = None, lens: Lens | None = None
) -> Report:
    return calibrate_from_shots((Shot.of(*photo) for photo in photos), size_mm, height_mm, lens)


def calibrate_from_shots(
    shots: Iterable[Shot], size_mm: Point, height_mm: float | None = None, lens: Lens | None = None
) -> Report:
    evidence, cards_photo, unused = _gather(shots, size_mm)
    fit = _without_bad_sheets(replace(evidence, height_mm=height_mm, lens=lens and lens.at_size(evidence.size_px)))
    unused += [sheet.name for sheet in evidence.sheets if sheet.name not in {s.name for s in fit.evidence.sheets}]
    grid = error_grid_points(size_mm)
    if height_mm:
        _check_typed_height(height_mm, fit, evidence)
    if not _agrees(fit) and _agrees(solve(replace(fit.evidence, cards_px=np.roll(evidence.cards_px, 1, axis=0)))):
        raise BadInputError(
            "Cards 1 and 2 are on a short edge. Move each card on by one corner, and take that photo again."
        )
    _check_size(fit)  # first, since a wrong size makes flat sheets seem to be held up
    _check_cover(fit, grid)
    fit = fit.with_edges(find_edges(cards_photo, fit.camera, size_mm, points=_EDGE_POINTS))
    if fit.height_doubt > _MAX_HEIGHT_DOUBT:
        raise BadInputError(
            "These photos do not tell how high the camera hangs. "
            "Add three of the sheet held up and tilted by about 30 degrees, or give the camera's height."
        )
    flat = np.flatnonzero(fit.flat).tolist()
    misses = [laid_on_table(fit.without(n).camera, fit.evidence.sheets[n], fit.print_scale)[1] for n in flat]
    left_out = float(np.percentile(np.concatenate(misses), 95))
    calibration = fit.calibration(cards_photo, unexplained_mm=left_out)
    errors = np.ravel(calibration.error_mm)
    if errors.max() > _MAX_ERROR_MM:
        raise BadInputError(
            f"Measurements could be {errors.max():.1f} mm out. "
            f"Add a photo of the sheet lying flat {_place(fit.camera, grid[errors.argmax()], size_mm)}."
        )
    held = len(fit.flat) - len(flat)
    doubt = "" if held or lens else doubt_about_height(height_mm, fit.camera)
    if is_leant_over(cards_photo, fit.camera, size_mm):
        calibration, doubt = calibration.model_copy(update={"mat": b""}), f"{_LEANT_OVER} {doubt}".strip()
    return Report(calibration, cards_photo, len(flat), held, unused, fit.print_scale, left_out, doubt)


def _gather(shots: Iterable[Shot], size_mm: Point) -> tuple[Evidence, Array, list[str]]:
    sheets: list[SheetView] = []
    cards: dict[int, Array] = {}
    unused, size_px = [], (0, 0)
    for shot in shots:
        if any(size_px) and shot.size_px != size_px:
            raise BadInputError(
                f"{shot.name} differs in size from the photos before it. Take all with the same settings."
            )
        if shot.mirrored:
            raise BadInputError(MIRRORED)
        size_px = shot.size_px
        if shot.photo is not None and len(shot.cards) > len(cards):
            cards, cards_photo = shot.cards, shot.photo
        if shot.sheet:
            sheets.append(shot.sheet)
        elif not shot.cards:
            unused.append(shot.name)
    if missing := [str(index + 1) for index, card in enumerate(CARD_IDS) if card not in cards]:
        raise BadInputError(
            f"No photo shows all four corner cards (not found: {', '.join(missing)}). "
            "Add one with each card flat in its corner and free of glare."
        )
    if not MIN_FLAT <= len(sheets) <= MAX_SHEETS:
        raise BadInputError(
            f"The sheet was found in {len(sheets)} photos; it takes from {MIN_FLAT} to {MAX_SHEETS}. "
            "Photograph it lying near each corner and the middle of each long edge, then held up and tilted."
        )
    cards_px = np.array([cards[card] for card in CARD_IDS])
    if not runs_counter_clockwise(cards_px):
        raise BadInputError("The corner cards are out of order. Lay 1 to 4 counter-clockwise, as seen from above.")
    return Evidence(size_mm, size_px, cards_px, CARD_MM / 2, _CARD_DOUBT_MM, sheets), cards_photo, unused


def _without_bad_sheets(evidence: Evidence) -> Fit:
    """A bent or blurred sheet is dropped rather than let it pull the fit."""
    fit = solve(evidence)
    while len(fit.flat) > MIN_FLAT:
        if max(fit.misfit_px) <= max(_MAX_MISFIT_PX / 2, _OUTLIER * np.median(fit.misfit_px)):
            break
        fit = fit.without(int(np.argmax(fit.misfit_px)))
    return fit


def _check_cover(fit: Fit, grid: Array) -> None:
    """Beyond the sheets the lens is only guessed, however well the fit agrees with itself."""
    size_mm, camera = fit.evidence.size_mm, fit.camera
    lying = [sheet.corners_px for sheet, flat in zip(fit.evidence.sheets, fit.flat, strict=True) if flat]
    if not lying:
        raise BadInputError("No photo shows the sheet lying flat on the table. Add one near each corner.")
    apart = np.linalg.norm(grid[:, None] - camera.to_table(np.vstack(lying)), axis=2).min(axis=1)
    if len(lying) < MIN_FLAT or apart.max() > _MOST_UNCOVERED * np.hypot(*size_mm):
        raise BadInputError(
            "The photos leave part of the table unmeasured. "
            f"Add one of the sheet lying flat {_place(camera, grid[apart.argmax()], size_mm)}."
        )


def _agrees(fit: Fit) -> bool:
    """Whether the cards and the sheets fit a table of the size that was typed."""
    cards = np.abs(fit.camera.to_table(fit.evidence.cards_px) - fit.evidence.cards_mm(fit.print_scale)).max()
    printable = _PRINT_SCALES[0] < fit.print_scale < _PRINT_SCALES[1]
    return bool(cards <= _MAX_ERROR_MM and max(fit.misfit_px) <= _MAX_MISFIT_PX and printable)


def _check_typed_height(height_mm: float, fit: Fit, unhung: Evidence) -> None:
    """Tilted sheets tell the height by themselves. Without them, only the lens can look wrong."""
    alone = solve(replace(unhung, lens=fit.evidence.lens))
    if _agrees(alone) and alone.height_doubt < _MAX_HEIGHT_DOUBT:
        check_height_as_shown(height_mm, alone)
    elif _agrees(fit):
        check_height(fit)


def _check_size(fit: Fit) -> None:
    evidence = fit.evidence
    if not _agrees(fit):
        raise BadInputError(
            "The photos do not agree with a table of {:.0f}x{:.0f} mm. Measure the mat again, and check ".format(
                *evidence.size_mm
            )
            + "that cards 1 and 2 are flush in the corners of a long edge and that the camera did not move."
        )


def _place(camera: Camera, point_mm: Array, size_mm: Point) -> str:
    """As it appears in the photos, since that is how users know the table."""
    pixels = camera.to_pixels(error_grid_points(size_mm))
    share = (camera.to_pixels(point_mm[None])[0] - pixels.min(axis=0)) / np.ptp(pixels, axis=0)
    column, row = np.digitize(share, (1 / 3, 2 / 3))
    words = f"{('top', '', 'bottom')[row]} {('left', '', 'right')[column]}".strip() or "middle"
    return f"at the {words} of the table, as the camera sees it"
