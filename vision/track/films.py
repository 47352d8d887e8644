"""Shows films to the tracker as fast as it can take them: the cameras side by side, and only the frames that matter."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tabletop.shapes import Array
from vision.threads import side_by_side
from vision.track.tracker import Tracker


class Filmed(NamedTuple):
    t: float
    camera: int
    frame: Callable[[], Array]  # most are never asked for, and giving one its colours takes time


def _together(frames: Iterable[Filmed], cameras: int) -> Iterator[list[Filmed]]:
    """In order, with at most one at a time from each camera."""
    batch: list[Filmed] = []
    for filmed in frames:
        if any(each.camera == filmed.camera for each in batch):
            yield batch
            batch = []
        batch.append(filmed)
        if len(batch) == cameras:
            yield batch
            batch = []
    if batch:
        yield batch


def shown_to(tracker: Tracker, frames: Iterable[Filmed], look: Callable[[int, Array, float], None]) -> Iterator[float]:
    """Gives the time whenever every camera has had its turn to `look`. The tracker should then be told to wait."""

    def show(filmed: Filmed) -> None:
        look(filmed.camera, filmed.frame(), filmed.t)

    for batch in _together(frames, len(tracker.lookouts)):
        side_by_side(show, [each for each in batch if tracker.wants_a_frame(each.camera, each.t)])
        yield batch[-1].t
