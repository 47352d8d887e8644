"""Decides what has become of a model, by what each camera shows of the place where it stood."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from tabletop.shapes import Footprint
from tabletop.tracks import ALIKE, Track, paint_gap
from vision.register.stillness import RESEMBLES, UNTOUCHED
from vision.track.lookout import Lookout
from vision.track.naming import SAME_SPOT_MM, Seen, same_place, turn_between
from vision.track.views import View

Fate = Literal["untouched", "under an arm", "stayed", "covered", "gone"]

# Shares of a base:
_DISTURBED = 0.04  # that must have changed before its model can have gone; less is a neighbour's shadow
TOUCHED = 0.1  # under an arm, which is enough to spoil its rim
_A_FIGURE = 0.2  # that is newly uncovered, for a camera that saw only a figure over a wall to say that it has left
SOMETHING = 0.4  # covered, for more than a shadow or a die to be there
_HIDDEN = 0.7  # covered; less, and a rim would show
_PLAINLY_BARE = 0.7  # of the ground under it, for one camera to overrule another that sees less


def fate_of(
    track: Track,
    there: Sequence[Seen],
    lookouts: Sequence[Lookout],
    views: Mapping[int, View],
    witnesses: Collection[int],
) -> Fate:
    """`there` are the bases that overlap its place, and `witnesses` the cameras that found it there.

    What has gone may be named again."""
    finders = {camera for new in there for camera in new.cameras}
    readers = [camera for camera, lookout in enumerate(lookouts) if lookout.has_read(track.footprint)]
    see_it_bare = {n for n in readers if views[n].bare_share(track.footprint) > _PLAINLY_BARE}
    saw_it_leave = {n for n in readers if lookouts[n].has_uncovered(track.footprint) > _A_FIGURE}
    heard = {*witnesses, *finders, *see_it_bare, *saw_it_leave}
    said = {n: _as_shown_by(lookouts[n], track, there) for n in readers if n in heard}
    misread = there and all(_is_a_misreading(new, track) for new in there)
    if misread and any(lookouts[n].likeness(track.footprint) > RESEMBLES for n in said):
        return "stayed"
    if any(said.get(camera) == "gone" for camera in finders):
        return "gone"  # it sees a base there, and that is not this one as it stood
    if any(said[camera] == "gone" for camera in see_it_bare) and all(new.faint for new in there):
        return "gone"  # though to another camera, the figures that lean over its place look as they did
    if "stayed" in said.values():
        return "stayed"
    # A camera that still finds it, in a picture that has not changed there, outweighs one that has lost sight of it.
    unchanged = (camera for camera in witnesses if said.get(camera, "untouched") == "untouched")
    if any(camera in finders for camera in unchanged):
        return "untouched"
    by_weight: tuple[Fate, ...] = ("gone", "covered", "under an arm")
    return next((fate for fate in by_weight if fate in said.values()), "untouched")


def _as_shown_by(lookout: Lookout, track: Track, there: Sequence[Seen]) -> Fate:
    """It has gone only if it cannot be underneath what is there now."""
    assert lookout.look
    footprint, look = track.footprint, lookout.look
    if lookout.share(footprint, look.changed) < _DISTURBED:
        return "gone" if any(_crept(footprint, new) for new in there) else "untouched"
    if lookout.share(footprint, look.unseeable) > TOUCHED:
        return "under an arm"
    if _only_relit(lookout, footprint, there):
        return "stayed"
    if in_place := next((new for new in there if same_place(footprint, new.footprint)), None):
        # In other paint, it may be another model on the very same spot.
        return "stayed" if paint_gap(track.paint, in_place.track.paint) < ALIKE else "gone"
    return "covered" if all(new.faint for new in there) and lookout.share(footprint, look.hiding) > _HIDDEN else "gone"


def _is_a_misreading(new: Seen, track: Track) -> bool:
    """Where models close in on a large base, the part that still shows may be read as a smaller one, off its centre."""
    now, before = new.footprint, track.footprint
    a_part = now.base.length < before.base.length and math.dist(now.centre, before.centre) > SAME_SPOT_MM
    return a_part and paint_gap(track.paint, new.track.paint) < ALIKE


def _only_relit(lookout: Lookout, footprint: Footprint, there: Sequence[Seen]) -> bool:
    """No base is read there for sure, but it looks as it did; or somewhat so, and something plainly stands."""
    if any(new.sure for new in there):
        return False
    unread = all(new.faint for new in there) and lookout.share(footprint, lookout.covered) > SOMETHING
    return lookout.likeness(footprint) > (RESEMBLES if unread else UNTOUCHED)


def _crept(old: Footprint, new: Seen) -> bool:
    """Shifts and turns that were each too small to notice have added up to more than the stated error."""
    now = new.footprint
    turn = turn_between(old, now) * (old.base.reach - old.base.width / 2)
    shift = math.dist(old.centre, now.centre) + turn
    return new.sure and old.base == now.base and shift > max(old.error, now.error)
