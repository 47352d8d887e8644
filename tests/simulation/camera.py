"""A camera that reports the table imperfectly. It has its own luck, so a game is the same under any camera."""

import cmath
import math
import random
from itertools import count

from referee.game.commands import Sight
from tabletop.shapes import Base, Footprint, inches
from tabletop.tracks import Track
from tests.simulation.tabletop import DEPTH, WIDTH

ERROR_MM = 2.5
_FOUND_AGAIN = 0.25  # of the hidden bases, at each look
_FOUND_AS_IT_STANDS = 0.04  # instead, where it is its place that hides a base
_IN_THE_OPEN, _IN_A_SHADOW = 0.65, 2.5  # times the usual chance of being missed
_IF_LARGE = 0.25  # likewise
_SHADOW = 1.5  # inches, from terrain or a large model
_PHANTOM_STAYS = 0.4
_PHANTOMS, _OUTLIERS = 0.2, 0.05  # for each base that is missed
_MISREAD = 0.8  # likewise: new tracks that are given the next size
_READ_AGAIN = 0.3  # of those, at each move
_SIZES = (25, 28, 32, 40, 50, 60, 80, 90, 100)


class Camera:
    """Its ids are no guide among look-alikes that move together, and a base that it loses comes back as new.

    `missing` is the share of bases that it does not see at any one look. With more than none it also sees phantoms,
    misplaces a base now and then, gives some the next size, and in half of its games cannot tell paint. It loses bases
    at any moment, for a few looks; or, `by_place`, as they are put down, and mostly until they next move.
    """

    def __init__(self, seed, troops, terrain, missing=0.0, by_place=False):
        self._chance, self._troops, self._terrain = random.Random(f"camera {seed}"), troops, terrain
        self._missing, self._ids, self._told, self._phantoms = missing, count(1), {}, []
        self._sees_paint = not missing or self._chance.random() < 0.5
        self._by_place, self._places = by_place, {}
        self._sizing, self._sizes = random.Random(f"sizes {seed}"), {}
        self.hidden, self.bases, self.missed = set(), 0, 0

    def new_track(self, base_mm, at, paint):
        return self._track(next(self._ids), base_mm, at, paint)

    def _track(self, number, base_mm, at, paint):
        x, y = (inches(each) + self._chance.gauss(0, ERROR_MM / 3.1) for each in (at.real, at.imag))
        return Track(number, Footprint(Base(base_mm, base_mm), x, y, error=ERROR_MM), paint * self._sees_paint)

    def _is_in_a_shadow(self, mini, large):
        x, y = mini.at.real, mini.at.imag
        by_terrain = any(
            math.hypot(max(a - x, x - c, 0), max(b - y, y - d, 0)) < _SHADOW for a, b, c, d in self._terrain
        )
        return by_terrain or any(abs(o.at - mini.at) - o.radius - mini.radius < _SHADOW for o in large if o is not mini)

    def _chance_of_a_miss(self, mini, large):
        usual = self._missing * (_IF_LARGE if mini in large else 1)
        return usual * (_IN_A_SHADOW if self._is_in_a_shadow(mini, large) else _IN_THE_OPEN)

    def _lose_some(self, minis):
        large = [mini for mini in minis if mini.base_mm >= 60]
        found = _FOUND_AS_IT_STANDS if self._by_place else _FOUND_AGAIN
        placed = {m for m in minis if m not in self._places or (self._by_place and abs(self._places[m] - m.at) > 1)}
        placed = placed if self._by_place or not self.bases else set()
        self._places = {mini: mini.at for mini in minis}
        self.hidden = {m for m in minis if m in self.hidden and m not in placed and self._chance.random() > found}
        for mini in minis:
            if self._chance.random() < self._chance_of_a_miss(mini, large) * (1 if mini in placed else found):
                self.hidden.add(mini)
        self.bases, self.missed = self.bases + len(minis), self.missed + len(self.hidden)

    def _haunt(self, minis):
        """The phantoms that come, and the ids of those that go."""
        gone = [each for each in self._phantoms if self._chance.random() > _PHANTOM_STAYS]
        come = []
        for mini in minis:
            if self._chance.random() < self._missing * _PHANTOMS * (1 - _PHANTOM_STAYS) and mini.base_mm <= 40:
                beside = mini.at + cmath.rect(self._chance.uniform(1.3, 4), self._chance.uniform(0, math.tau))
                anywhere = complex(self._chance.uniform(1, WIDTH - 1), self._chance.uniform(1, DEPTH - 1))
                at = self._chance.choice([beside, anywhere])
                come.append(self.new_track(mini.base_mm, at, tuple(self._chance.randrange(255) for _ in range(3))))
        self._phantoms = [*(each for each in self._phantoms if each not in gone), *(track.id for track in come)]
        return come, gone

    def _where(self, mini):
        is_out = self._chance.random() < self._missing * _OUTLIERS
        return mini.at + cmath.rect(self._chance.uniform(0.3, 0.9) * is_out, self._chance.uniform(0, math.tau))

    def _paint(self, side):
        """An army is painted alike."""
        return tuple(60 + 120 * side + self._chance.randint(-6, 6) for _ in range(3))

    def _size(self, mini, has_moved):
        """As vision does, it holds to a track's first size unless a move gives it a better view."""
        if mini.track not in self._sizes:
            others = [size for size in _SIZES if 0 < abs(math.log(size / mini.base_mm)) < 0.25]
            is_misread = others and self._sizing.random() < self._missing * _MISREAD
            self._sizes[mini.track] = self._sizing.choice(others) if is_misread else mini.base_mm
        elif has_moved and self._sizing.random() < _READ_AGAIN:
            self._sizes[mini.track] = mini.base_mm
        return self._sizes[mini.track]

    def look(self):
        minis = [mini for troop in self._troops for mini in troop.minis if mini.at is not None]
        self._lose_some(minis)
        tracks, gone = self._haunt(minis)
        for troop in self._troops:
            places = {m: self._where(m) for m in troop.minis if m.at is not None and m not in self.hidden}
            moved = [mini for mini, at in places.items() if mini.track and abs(self._told[mini] - mini.at) > 1]
            numbers = [mini.track for mini in moved]
            self._chance.shuffle(numbers)
            for mini, number in zip(moved, numbers, strict=True):
                mini.track = number
            for mini in troop.minis:
                if mini not in places and mini.track:
                    gone.append(mini.track)
                    mini.track = None
                elif mini in places and (self._missing or not mini.track or self._told[mini] != places[mini]):
                    mini.track, self._told[mini] = mini.track or next(self._ids), places[mini]
                    paint = self._paint(troop.side)
                    tracks.append(self._track(mini.track, self._size(mini, mini in moved), places[mini], paint))
        return Sight(tracks=tuple(tracks), gone=tuple(gone))
