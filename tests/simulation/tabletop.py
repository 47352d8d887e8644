"""A table of miniatures, in inches. Its geometry is all its own."""

import math
from dataclasses import dataclass, field

import shapely

WIDTH, DEPTH = 60, 48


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
    tricks: set = field(default_factory=set)
    is_recalled: bool = False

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
