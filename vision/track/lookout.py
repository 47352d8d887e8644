"""Keeps what one camera knows of the table up to date, reading only where its picture changed."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibration.camera import Camera
from tabletop.errors import BadInputError
from tabletop.shapes import Array, Footprint
from vision.detect.bases import Found, as_seen, centred_in
from vision.detect.paint import light_around, paint_of, spread_over
from vision.network import CELL_PX
from vision.overhead import cells_under, grown
from vision.register.motion import Due, Watch
from vision.register.stillness import LastRead, Snapshot
from vision.scanner import Scan, Scanner
from vision.track.flattening import Flattening
from vision.track.people import painted_out, people_in
from vision.track.views import View

_AROUND_MM = 20  # from a changed cell to the centre of the base that changed it
ARM_BLUR_MM = 12  # a moving arm's edge is smeared this far
_SHADOW_BLUR_MM = 8
_RETRY_S = 1  # searching for a lost camera is too slow to do at every frame
_SILENT_S = 5  # with no frame or heartbeat for this long, what a camera last saw may be out of date
_RESTLESS = (
    "The picture never comes to rest, so nothing can be measured. "
    "Steady the camera, and if the lamps flicker, set its anti-flicker to 50 or 60 Hz."
)


@dataclass(frozen=True)
class Look:
    """Part of the table, newly read. The masks are cells of this camera's picture from above."""

    frame: Array
    picture: Array
    zone: Array  # the bases that are centred here were read
    changed: Array
    busy: Array  # hands were at work here
    arms: Array
    unseeable: Array  # under an arm, or out of the picture
    uncovered: Array  # something that stood here has gone
    hiding: Array  # something that the reference lacks is here, if only a shadow


def _colour_of_the_mat(scanner: Scanner) -> Array:
    in_view = scanner.overhead.on_table & scanner.overhead.in_view
    return np.asarray(np.median(scanner.survey.empty[::CELL_PX, ::CELL_PX][in_view], axis=0) + 1)


class Lookout:
    """Paint is given in the colours of the camera `like`, since no two phones agree on them."""

    def __init__(self, scanner: Scanner, like: Scanner) -> None:
        self.scanner, self._tint = scanner, _colour_of_the_mat(scanner) / _colour_of_the_mat(like)
        scanner.hurry()
        self.look: Look | None = None  # which the tracker has yet to take in
        self.shown: Array | None = None  # the table as it was last read, with nobody over it
        self.glance: Array | None = None  # at its last frame
        self._people = np.zeros_like(scanner.overhead.on_table)
        self._watch = Watch(scanner.survey.reference, scanner.overhead)
        self._flattening = Flattening(scanner)
        self._found: list[Found] = []
        self.covered = np.zeros_like(scanner.overhead.on_table)  # as each cell was last read
        self._unseeable = np.zeros_like(self.covered)
        self._snapshots: dict[Footprint, Snapshot] = {}
        self._last_read = LastRead(scanner.survey.reference)
        self._still: Array | None = None  # a phone's last picture, for as long as the table looks like it
        self._stirred = False  # a phone has said that its picture is changing
        self._failure: str | None = None
        self._heard_at = self._failed_at = -math.inf

    @property
    def camera(self) -> Camera:
        return self.scanner.overhead.camera

    @property
    def blind(self) -> str | None:
        """Why this camera can measure nothing just now."""
        return self._failure or (_RESTLESS if self._watch.restless else None)

    @property
    def hands(self) -> bool:
        return self._stirred or self._watch.hands

    @property
    def in_place(self) -> bool:
        return not (self.blind or self._watch.upheaval)

    def is_present(self, t: float) -> bool:
        return t < self._heard_at + _SILENT_S

    def will_report(self, cells: Array, t: float) -> bool:
        """Whether it has noticed a change there, which it has yet to read."""
        return self.is_present(t) and not self.blind and (self._stirred or bool((self._watch.unread & cells).any()))

    def wants_a_frame(self, t: float) -> bool:
        return self._watch.wants_a_frame(t)

    def look_again(self) -> None:
        self._watch.forget()

    def lose(self) -> None:
        """When it comes back, the table may have changed and the camera been moved."""
        self._heard_at, self._stirred, self._still = -math.inf, False, None
        self.look = None  # one that is still held would outvote what another camera has seen since
        self._watch.forget()

    def hear(self, t: float, moving: bool) -> None:
        self._heard_at, self._stirred = t, moving

    def see(self, frame: Array, t: float, settled: bool) -> None:
        """A `settled` frame is one that the camera held back until the table had come to rest."""
        self.hear(t, moving=False)
        if settled and frame is self._still:
            self.catch_up(t)
        else:
            self._still = frame if settled else None
            self._consider(frame, t, settled)

    def catch_up(self, t: float) -> None:
        """A phone sends no new picture of a table that rests, so its last one is read again if that was asked for."""
        if self._still is not None and self._watch.forgotten and not (self._stirred or self._failure):
            self._consider(self._still, t, settled=True)

    def _consider(self, frame: Array, t: float, settled: bool) -> None:
        scanner, hung = self.scanner, self.scanner.overhead
        try:
            scanner.check_size(frame)
            self.glance = glance = hung.glance(frame)
            due = self._watch.see_settled(glance, t) if settled else self._watch.see(glance, t)
            if not due or (t < self._failed_at + _RETRY_S and not settled):
                return
            picture = self._flattening.picture(frame, glance, self._to_scan(due))
        except BadInputError as error:
            self._failure, self._failed_at = str(error), t
            self._watch.forget()
            return
        self._failure = None
        if scanner.overhead is not hung:
            self._watch.hang(scanner.overhead)
            self.glance = glance = scanner.overhead.glance(frame)
        self._watch.settle(glance, self._read(frame, picture, due))

    def _to_scan(self, due: Due) -> Array:
        """A player is known by where they come from, so all of them is read again, however little they have moved."""
        return np.asarray(grown(due.changed, 3 * _AROUND_MM) | self._people)

    def _read(self, frame: Array, picture: Array, due: Due) -> Array:
        """Gives the cells that are now up to date."""
        around = grown(due.changed, _AROUND_MM)
        zone, scan = around & ~due.busy, self.scanner.scan(picture, self._to_scan(due))
        earlier = self.scanner.survey.reference if self.shown is None else self.shown
        self._people = people_in(scan, self.scanner)
        self.shown = painted_out(picture, self._people | due.busy, earlier)
        renewed = grown(around, _AROUND_MM)  # a base at the zone's edge may have been nudged out of it
        self._found = [each for each in self._found if not centred_in(each.footprint, self.camera, renewed)]
        self._found += [
            self._lit(each, scan) for each in scan.bases if centred_in(each.footprint, self.camera, renewed)
        ]
        unseeable = grown(scan.arms | self.scanner.anchor.lost, ARM_BLUR_MM)
        before, self.covered = self.covered, np.where(grown(around, 2 * _AROUND_MM), scan.reading.covered, self.covered)
        self._unseeable = np.where(renewed, unseeable, self._unseeable)
        hiding = self.covered | grown(due.reaching_in, _SHADOW_BLUR_MM)
        look = Look(
            frame,
            picture,
            zone,
            due.changed,
            due.busy,
            scan.arms,
            unseeable,
            before & ~self.covered & due.changed,
            hiding,
        )
        if held := self.look:  # for another camera's sake, and now there is more
            look = replace(look, zone=zone | held.zone, changed=due.changed | held.changed, unseeable=self._unseeable)
        self.look = look
        return np.asarray(zone)

    def _lit(self, found: Found, scan: Scan) -> Found:
        """With its paint as it would be in the reference's light."""
        reference = self.scanner.survey.reference
        light = light_around(as_seen(found.footprint, self.camera), scan.picture, reference, scan.reading.covered)
        return replace(found, paint=paint_of(found.footprint, scan.picture, self.camera, light * self._tint))

    def view(self, t: float) -> View | None:
        """What it knows of the table now, which is nothing where the table has changed since it was read."""
        if not self.look and (self._stirred or self.blind or not self.is_present(t)):
            return None
        known = ~self._watch.unread | (self.look.zone if self.look else False)
        found = [each for each in self._found if centred_in(each.footprint, self.camera, known)]
        return View.of(self.scanner, found, known & ~self._unseeable, self.covered)

    def share(self, footprint: Footprint, cells: Array) -> float:
        return float(cells_under(spread_over(as_seen(footprint, self.camera)), cells).mean())

    def has_read(self, footprint: Footprint) -> bool:
        """In the look that is waiting."""
        return self.look is not None and centred_in(footprint, self.camera, self.look.zone)

    def has_uncovered(self, footprint: Footprint) -> float:
        return self.share(footprint, self.look.uncovered) if self.look else 0

    def likeness(self, footprint: Footprint) -> float:
        """Of a model's base now, to how it looked when it was put down."""
        snapshot = self._snapshots.get(footprint)
        return snapshot.likeness(self.look.picture, self.scanner.survey.reference) if snapshot and self.look else 0

    def overlooked(self, footprint: Footprint) -> bool:
        """Whether it stood there already when the table was last read, and was taken for no model."""
        assert self.look
        seen = as_seen(footprint, self.camera)
        return self._last_read.overlooked(seen, self.look.picture, self.scanner.survey.reference)

    def take_note(self, models: Sequence[Footprint], in_view: Collection[Footprint]) -> None:
        """Of what the tracker has made of the look. Old snapshots are kept, so that small changes add up."""
        assert self.look
        look, known, self.look = self.look, self._snapshots, None
        self._snapshots = {at: known.get(at) or Snapshot.of(as_seen(at, self.camera), look.picture) for at in in_view}
        read = look.zone & ~grown(look.unseeable, _AROUND_MM)
        near = grown(read, max((each.base.length for each in models), default=0))
        models = [each for each in models if centred_in(each, self.camera, near)]
        self._last_read.remember(look.picture, read, self.scanner.cells_of(models))
