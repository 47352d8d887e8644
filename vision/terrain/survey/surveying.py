"""From a walk round the table, and the standing cameras' photos, to the terrain."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from pydantic import ValidationError

from calibration.mat import blurred
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Point
from vision.terrain.notes import MAX_PIECES, PieceNote
from vision.terrain.survey.cover import covered_ground, level_of, sight_of
from vision.terrain.survey.depth import cloud_of, pairs_of
from vision.terrain.survey.describing import Site, described, roughly_described
from vision.terrain.survey.frames import best_of
from vision.terrain.survey.ground import bare_mat, flats_of, in_the_air, mosaic, table_grid
from vision.terrain.survey.placing import roughly_placed
from vision.terrain.survey.plan import plan_of
from vision.terrain.survey.quality import PoorWalkError, check_walk, doubts_about, is_seen_all_round
from vision.terrain.survey.recognising import as_known, known_on_sight, paint_in
from vision.terrain.survey.refining import finely_placed
from vision.terrain.survey.sites import sites_in
from vision.terrain.survey.stands import Stand
from vision.terrain.survey.steps import Progress, each_of, part_of
from vision.terrain.survey.views import View
from vision.terrain.surveyed import PLATE_MM

__all__ = ["PoorWalkError", "Stand", "Survey", "survey"]

_RAGGED_MM = 12  # one camera misses bites this wide of a plate that is painted like the mat
_STRANGE = 1 / 3  # of a place: with less than this under known pieces, something else stands there


@dataclass(frozen=True)
class Survey:
    notes: tuple[PieceNote, ...]
    picture: Array  # the table alone, from above, with the pieces drawn on it
    doubts: list[str]
    recognised: int  # pieces that were known from before
    unmeasured: int  # pieces that a walk, or a better one, would improve


def _placed(
    walk: Sequence[Array], fixed: Sequence[View], size_mm: Point, bare: Array | None, progress: Progress
) -> list[View]:
    """Those of the pictures that could be placed."""
    greys = [cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY) for photo in walk]
    try:
        views = roughly_placed(greys, [view.in_grey() for view in fixed], size_mm, part_of(progress, 0, 0.6))
        views = finely_placed(views, size_mm, level_of(fixed, bare, size_mm), part_of(progress, 0.6, 1))
    except (np.linalg.LinAlgError, ValidationError):  # chance matches have led to cameras that cannot be
        return []
    colours = {id(grey): photo for grey, photo in zip(greys, walk, strict=True)}
    return [View(colours[id(view.photo)], view.camera) for view in views if not view.stands]


def _from_a_walk(
    walk: Sequence[Array],
    fixed: Sequence[View],
    of_terrain: Sequence[View],
    bare: Array | None,
    size_mm: Point,
    progress: Progress,
) -> tuple[list[PieceNote], Array, list[str]]:
    placed = _placed(walk, fixed, size_mm, bare, part_of(progress, 0, 0.45))
    pairs = pairs_of([view.in_grey() for view in placed], size_mm)
    check_walk(len(walk), placed, pairs, size_mm)
    cloud, grid = cloud_of(pairs, size_mm, part_of(progress, 0.45, 0.8)), table_grid(size_mm)
    raised = cloud.z > PLATE_MM
    flats = flats_of([*of_terrain, *placed], grid, cloud.points[raised], bare)
    ground = mosaic(flats, grid)
    progress(0.87)
    covered = covered_ground(ground, bare, cloud, grid)
    mistaken = raised.copy()
    mistaken[raised] = in_the_air(cloud.points[raised], flats, ground, ~covered, grid)
    cloud = cloud.where(~mistaken)

    def note_on(site: Site) -> PieceNote:
        note = described(site, cloud, partial=not is_seen_all_round(site.region, pairs))
        return note.model_copy(update={"paint": paint_in(ground, grid, site.footprint)})

    notes = each_of(sites_in(covered, grid, cloud, size_mm)[:MAX_PIECES], note_on, part_of(progress, 0.92, 1))
    return notes, ground, doubts_about(len(walk), placed, notes, bare is not None)


def _from_the_stands(
    both: Sequence[tuple[View, View]],
    bare: Array,
    size_mm: Point,
    known: Sequence[PieceNote],
    progress: Progress,
    watched: bool,
) -> Survey:
    """One camera gives no depth, so it only knows pieces again. The rest are left to the scanner."""
    grid, views = table_grid(size_mm), [terrain for _, terrain in both]
    sights = each_of(both, lambda pair: sight_of(*pair, size_mm), part_of(progress, 0.05, 0.2))
    cloud = cloud_of(pairs_of([view.in_grey() for view in views], size_mm), size_mm, part_of(progress, 0.2, 0.4))
    covered = np.all([sight.covered | ~sight.heeded for sight in sights], axis=0)
    covered &= np.any([sight.covered & sight.heeded for sight in sights], axis=0)
    cloud = cloud.where(grid.holds(covered, cloud.points) | (cloud.z <= PLATE_MM))
    sites = sites_in(grid.closed(covered, _RAGGED_MM), grid, cloud, size_mm)[:MAX_PIECES]
    ground = mosaic(flats_of(views, grid, cloud.points[cloud.z > PLATE_MM], bare), grid)
    again = known_on_sight([site.footprint for site in sites], sights, ground, known, part_of(progress, 0.4, 0.9))
    taken = shapely.union_all([shapely.Polygon(note.outline) for note in again])
    strangers = [site for site in sites if (site.footprint & taken).area < _STRANGE * site.footprint.area]
    rough = [note for site in strangers if (note := roughly_described(site, cloud))]
    doubts = []
    if strangers:
        how = "only roughly, and floors and walls may be missing" if rough else "in outline only"
        doubts = [f"With no walk, {len(strangers)} of the pieces are measured {how}. A walk would mend that."]
    notes = (*again, *rough)
    measured = shapely.MultiPoint([note.at for note in notes])
    traced = [site.footprint for site in strangers if site.footprint.disjoint(measured)]
    shown = ground if watched else blurred(ground, ground.shape[1])
    return Survey(notes, plan_of(shown, notes, size_mm, traced), doubts, len(again), len(strangers))


def survey(
    walk: Iterable[Array],
    stands: Sequence[Stand],
    progress: Progress | None = None,
    known: Sequence[PieceNote] = (),
    watched: bool = True,
) -> Survey:
    """`walk` may be empty. `known` are surveyed pieces of past games, as the players left them.

    Unless the stands were `watched`, a person may be in their pictures, and only a walk outvotes one in the plan."""
    report, size_mm = progress or (lambda _: None), stands[0].calibration.size_mm
    views, photos = each_of(stands, Stand.views, part_of(report, 0, 0.05)), best_of(walk)
    bare = bare_mat([empty for empty, _ in views if empty], table_grid(size_mm))
    of_terrain, known = [terrain for _, terrain in views if terrain], [note for note in known if note.outline]
    if photos:
        fixed = [view for empty, terrain in views if (view := terrain or empty)]
        notes, ground, doubts = _from_a_walk(photos, fixed, of_terrain, bare, size_mm, part_of(report, 0.05, 1))
        again = [as_known(note, known) for note in notes]
        found = tuple(old or new for old, new in zip(again, notes, strict=True))
        recognised, unmeasured = len(list(filter(None, again))), sum(note.partial for note in found)
        result = Survey(found, plan_of(ground, found, size_mm), doubts, recognised, unmeasured)
    elif bare is None or not (both := [(empty, terrain) for empty, terrain in views if empty and terrain]):
        raise BadInputError("With no walk, the survey needs photos both of the bare mat and of the terrain.")
    else:
        result = _from_the_stands(both, bare, size_mm, known, report, watched)
    report(1)
    return result
