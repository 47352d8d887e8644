"""What each side has rolled in a game, beside what fair dice give."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from referee.game.events import Event, Rolled, ThrowSet
from referee.game.records import SeenThrow, faces_of
from referee.rules.core.units import Side

FACES = range(1, 7)
_FAIR_MEAN, _FAIR_DEVIATION = 3.5, math.sqrt(35 / 12)  # of one die
_DEVIATIONS = 1.96  # fair dice keep within so many in 19 games out of 20
_FEWEST_TO_JUDGE = 30  # dice: with fewer, that spread is too rough


@dataclass
class Luck:
    faces: Counter[int] = field(default_factory=Counter)
    by_place: int = 0  # of those dice, the ones that are this side's only because they landed in its half

    @property
    def count(self) -> int:
        return self.faces.total()

    @property
    def mean(self) -> float:
        return sum(self.faces.elements()) / self.count

    @property
    def usual_mean(self) -> tuple[float, float]:
        spread = _DEVIATIONS * _FAIR_DEVIATION / math.sqrt(self.count)
        return max(_FAIR_MEAN - spread, FACES[0]), min(_FAIR_MEAN + spread, FACES[-1])

    @property
    def usual_of_a_face(self) -> tuple[int, int]:
        share = 1 / len(FACES)
        spread = _DEVIATIONS * math.sqrt(self.count * share * (1 - share))
        return max(round(self.count * share - spread), 0), round(self.count * share + spread)

    @property
    def verdict(self) -> str:
        least, most = self.usual_mean
        if self.count < _FEWEST_TO_JUDGE:
            return "too few to tell"
        return "low" if self.mean < least else "high" if self.mean > most else "ordinary"


def luck(events: Iterable[Event], logo: int | None) -> dict[Side | None, Luck]:
    """A die that was thrown again counts both times. The side is None for a roll that is the table's."""
    sides, seen = defaultdict[Side | None, Luck](Luck), dict[int, SeenThrow]()
    for event in events:
        if isinstance(event, ThrowSet):
            seen[event.throw.id] = event.throw
        elif isinstance(event, Rolled) and event.throw.source != "camera":
            sides[event.throw.side].faces.update(event.throw.roll.d6)
    for throw in (each for each in seen.values() if not each.ignored):
        faces = faces_of(throw.dice + throw.replaced, logo)
        sides[throw.side].faces.update(faces)
        sides[throw.side].by_place += len(faces) if throw.side_from == "place" else 0
    return {side: sides[side] for side in (0, 1, None) if sides[side].count}
