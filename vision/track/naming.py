"""Decides which of the models that went each base that came is."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tabletop.pairing import cheapest_pairs
from tabletop.shapes import Footprint, inches
from tabletop.tracks import ALIKE, Track, may_be_read_as, paint_gap
from vision.detect.bases import LIKELY, furthest_from

_SAME_PLACE_MM = 1  # two readings of a model that stood still differ by less
SAME_SPOT_MM = 5  # a base read as another size keeps its centre to within this
_UNLIKE = 2 * ALIKE  # no change of light alters a model's paint by this much
_OF_ITS_ERROR = 1 / 3  # or by less than this share of their error, most of which they have in common
_USUAL_MOVE_MM, _USUAL_PAINT_GAP = inches(6), ALIKE / 2  # between two readings of one model; each costs the same
_MUCH_LIKER = 2  # times as near in paint: then a base is another model, though it stands where this one did
_FAINT_WITHIN_MM = inches(14)  # few moves are longer, so a faint base further off is likelier a phantom
_NO_MATCH = 1e6


@dataclass(frozen=True, eq=False)
class Seen:
    """A base in this picture, as a track with no id yet."""

    track: Track
    sure: bool
    faint: bool  # believed only where a model is missing
    otherwise: tuple[Footprint, ...] = ()  # as it would be on the other bases that nearly fit
    cameras: frozenset[int] = frozenset()  # those that found it
    overlooked: bool = False  # it stood there already, when the table was last read

    @property
    def footprint(self) -> Footprint:
        return self.track.footprint

    @property
    def nearly(self) -> list[Footprint]:
        """As it would be on each other base that its stated error allows."""
        return [each for each in self.otherwise if furthest_from(self.footprint, [each]) < self.footprint.error]


def turn_between(old: Footprint, new: Footprint) -> float:
    """In radians. A base that is turned half-way round looks the same."""
    return math.radians(abs((old.angle - new.angle + 90) % 180 - 90))


def same_place(old: Footprint, new: Footprint) -> bool:
    shift = math.dist(old.centre, new.centre) + turn_between(old, new) * old.base.reach
    sharp = min(old.error, new.error)
    return old.base == new.base and shift < max(_SAME_PLACE_MM, sharp * _OF_ITS_ERROR) and new.z_error >= old.z_error


def _too_far(gone: Track, come: Track) -> bool:
    return come.confidence <= LIKELY and math.dist(gone.footprint.centre, come.footprint.centre) > _FAINT_WITHIN_MM


def _cost(gone: Track, come: Track) -> float:
    apart, unlike = math.dist(gone.footprint.centre, come.footprint.centre), paint_gap(gone.paint, come.paint)
    if gone.footprint.base != come.footprint.base or unlike > _UNLIKE or _too_far(gone, come):
        return _NO_MATCH
    return (apart / _USUAL_MOVE_MM) ** 2 + (unlike / _USUAL_PAINT_GAP) ** 2


def _continuations(gone: Sequence[Track], come: Sequence[Track]) -> dict[int, Track]:
    """For each index into `come`, the track it continues, if any. Models are lifted, so velocity is no guide."""
    costs = np.array([[_cost(old, new) for old in gone] for new in come]).reshape(len(come), len(gone))
    return {new: gone[old] for new, old in cheapest_pairs(costs, _NO_MATCH).items()}


def _where_they_stood(come: Sequence[Seen], gone: Sequence[Track]) -> dict[int, Track]:
    """Most models have not moved. A base where one stood is that one, unless it is plainly painted as another."""
    chosen: dict[int, Track] = {}
    for index, new in enumerate(come):
        unlike = {old: paint_gap(old.paint, new.track.paint) for old in gone if old not in chosen.values()}
        here = (old for old in unlike if math.dist(old.footprint.centre, new.footprint.centre) < SAME_SPOT_MM)
        if old := next(here, None):
            is_another = unlike[old] > ALIKE and min(unlike.values()) < unlike[old] / _MUCH_LIKER
            if unlike[old] < _UNLIKE and not is_another:
                chosen[index] = old
    return chosen


def predecessors(
    come: Sequence[Seen], just_gone: Sequence[Track], lifted: Sequence[Track], covered: Sequence[Track]
) -> dict[int, Track]:
    """By index into `come`. Clear bases choose first, and a model that may only be covered is the last resort.

    A move needs a change at both of its ends, and one of them must be plain: a model that has gone, or a sure base.
    Those that were `lifted` went at an earlier look, and may well be off the table for good."""
    gone = [*lifted, *just_gone]
    chosen = _where_they_stood(come, gone)
    arrived = {index: new for index, new in enumerate(come) if not new.overlooked}
    clear = [index for index, new in arrived.items() if not new.faint]
    faint = [index for index, new in arrived.items() if new.faint]

    def left(tracks: Sequence[Track]) -> list[Track]:
        taken = {track.id for track in chosen.values()}
        return [track for track in tracks if track.id not in taken]

    def match(olds: Sequence[Track], indices: Sequence[int]) -> None:
        waiting = [index for index in indices if index not in chosen]
        matched = _continuations(left(olds), [come[index].track for index in waiting])
        chosen.update({waiting[n]: old for n, old in matched.items()})

    match(gone, clear)
    match(covered, [index for index in clear if come[index].sure])
    match(gone, faint)
    for index in (*clear, *faint):
        new = come[index]
        fitting = [old for old in lifted if not new.sure or any(e.base == old.footprint.base for e in new.nearly)]
        if index not in chosen and (old := _resized(new, left([*fitting, *just_gone]))):
            chosen[index] = old
    return chosen


def _resized(new: Seen, gone: Sequence[Track]) -> Track | None:
    """The same model, whose base is now read as another size. That alters which of its paint is sampled, too."""

    def apart(old: Track) -> float:
        return math.dist(old.footprint.centre, new.footprint.centre)

    def same(old: Track) -> bool:
        before, now, unlike = old.footprint.base, new.footprint.base, paint_gap(old.paint, new.track.paint)
        next_size = before.round and may_be_read_as(before, now)
        might_be = next_size or any(other.base == before for other in new.otherwise)
        return might_be and unlike < _UNLIKE and not _too_far(old, new.track)

    return min(filter(same, gone), key=apart, default=None)


def continued(old: Track, new: Seen) -> Track:
    """A model does not change its base, so another is believed only from a sharper reading that rules the old out."""
    before, now = old.footprint, new.footprint
    if same_place(before, now):
        return replace(new.track, id=old.id, footprint=before, floors=old.floors, flat=old.flat)
    track = replace(new.track, id=old.id, flat=old.flat and new.track.flat)
    as_before = next((other for other in new.otherwise if other.base == before.base), None)
    if before.base == now.base or (now.error < before.error and as_before not in new.nearly):
        return track
    if as_before:
        return replace(track, footprint=as_before)
    if before.base.round and now.base.round:
        error = now.error + abs(before.base.width - now.base.width)
        return replace(track, footprint=replace(now, base=before.base, error=error))
    return track
