"""One settled change to the table, with what else is known that bears on it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from referee.follow.records import Turn
from referee.rules.core.units import Side
from tabletop.tracks import Track

T = TypeVar("T")


@dataclass(frozen=True)
class Memo:
    """The accounts share their measurements, which are most of the cost."""

    _measured: dict[Hashable, Any] = field(default_factory=dict, init=False, compare=False, repr=False)

    def once(self, key: Hashable, measure: Callable[[], T]) -> T:
        try:
            result: T = self._measured[key]
        except KeyError:
            result = self._measured[key] = measure()
        return result


@dataclass(frozen=True)
class Look(Memo):
    tracks: tuple[Track, ...] = ()  # only those that changed
    gone: tuple[int, ...] = ()

    first_act: int = 0  # the id for the first act that it may begin, so that reading it again keeps their ids

    # Players act on what the referee has said, whichever account turns out to be right.
    called_out: frozenset[int] = frozenset()  # the units with a fault or an amber ruling against them
    queried: frozenset[int] = frozenset()  # the units whose arrival is at fault in one reading, and not in another
    waived: frozenset[int] = frozenset()  # acts
    scattering: int | None = None  # the unit whose lead model waits for its dice
    dice: Mapping[Side, int] = field(default_factory=dict)  # how many have just been thrown, if for a move of that side
    rolls: Mapping[int, tuple[int, ...]] = field(default_factory=dict)  # by act, where a throw was surely its roll
    on_the_clock: Side | None = None  # whose time is running, if players use the chess clock

    # What players have said since, when the past is read again.
    owners: Mapping[int, int] = field(default_factory=dict)  # the unit of each of these tracks
    no_later_than: Turn | None = None
