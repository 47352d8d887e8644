"""A table of miniatures, in inches, and a camera that reports it imperfectly. Its geometry is all its own."""

import math
from dataclasses import dataclass, field
from itertools import count

import shapely

from referee.game.commands import Sight
from tabletop.shapes import Base, Footprint, inches
from tabletop.tracks import Track

WIDTH, DEPTH = 60, 48
ERROR_MM = 1.4


@dataclass(eq=False)
class Mini:
    base_mm: int
    at: complex | None = None
    dead: bool = False
    track: int | None = None

    @property
    def radius(self):
        return self.base_mm / 50.8


@dataclass(eq=False)
class Troop:
    name: str
    side: int
    type: str
    move: float
    minis: list
    rules: tuple = ()
    leader: "Troop | None" = None
    leads: "Troop | None" = None
    carrier: "Troop | None" = None
    did: set = field(default_factory=set)

    @property
    def living(self):
        return [mini for mini in self.minis + (self.leader.minis if self.leader else []) if not mini.dead]

    @property
    def standing(self):
        return [mini for mini in self.living if mini.at is not None]

    @property
    def middle(self):
        return sum(mini.at for mini in self.standing) / len(self.standing)


def gap(first, second, at=None):
    return abs((first.at if at is None else at) - second.at) - first.radius - second.radius


def nearest(mini, others, at=None):
    return min((gap(mini, other, at) for other in others), default=math.inf)


def is_coherent(places, least_neighbours=1, span=math.inf):
    """With a margin, as careful players keep it."""
    minis = list(places)

    def apart(a, b):
        return abs(places[a] - places[b]) - a.radius - b.radius

    joined = minis[:1]
    for mini in joined:
        joined += [other for other in minis if other not in joined and apart(mini, other) <= 1.95]
    neighbours = (sum(apart(a, b) <= 1.95 for b in minis if b is not a) for a in minis)
    is_tight = len(minis) < 2 or min(neighbours) >= least_neighbours
    return len(joined) == len(minis) and is_tight and all(apart(a, b) < span for a in minis for b in minis)


def sweep(mini, to, margin=0.0):
    return shapely.LineString([(mini.at.real, mini.at.imag), (to.real, to.imag)]).buffer(mini.radius + margin, 4)


def passes_within(mini, to, other, distance):
    step, towards = to - mini.at, other.at - mini.at
    along = min(max((towards * step.conjugate()).real / (abs(step) ** 2 or 1), 0), 1)
    return abs(towards - along * step) - mini.radius - other.radius < distance


class Camera:
    """Its ids are no guide among look-alikes that move together, and a model that is lifted comes back as new."""

    def __init__(self, chance, troops):
        self._chance, self._troops, self._ids, self._told = chance, troops, count(1), {}

    def new_track(self, base_mm, at, paint):
        return self._track(next(self._ids), base_mm, at, paint)

    def _track(self, number, base_mm, at, paint):
        x, y = (inches(each) + self._chance.gauss(0, ERROR_MM / 4) for each in (at.real, at.imag))
        return Track(number, Footprint(Base(base_mm, base_mm), x, y, error=ERROR_MM), paint)

    def look(self):
        tracks, gone = [], []
        for troop in self._troops:
            moved = [mini for mini in troop.minis if mini.at is not None and mini.track and self._told[mini] != mini.at]
            numbers = [mini.track for mini in moved]
            self._chance.shuffle(numbers)
            for mini, number in zip(moved, numbers, strict=True):
                mini.track = number
            for mini in troop.minis:
                if mini.at is None and mini.track:
                    gone.append(mini.track)
                    mini.track = None
                elif mini.at is not None and (not mini.track or mini in moved):
                    mini.track, self._told[mini] = mini.track or next(self._ids), mini.at
                    # An army is painted alike.
                    paint = tuple(60 + 120 * troop.side + self._chance.randint(-6, 6) for _ in range(3))
                    tracks.append(self._track(mini.track, mini.base_mm, mini.at, paint))
        return Sight(tracks=tuple(tracks), gone=tuple(gone))
