"""A camera that errs as the product's own vision does. It reads only where the table has changed."""

import cmath
import math
from dataclasses import replace

from referee.game.commands import Sight
from tests.simulation.camera import Camera
from tests.simulation.naming import Namer

_READ_WITHIN = 2.5  # inches from where a model came or went
_FOUND, _LOST = 0.25, 0.25  # of those that stand there still; the second is for each base that is missed
_COVERED = 0.5  # of those lost, which stay listed as hidden
_PHANTOMS, _OUTLIERS = 0.3, 0.2  # for each base that is missed as it is put down


class LiveCamera(Camera):
    """A miss, a phantom or a misplaced base comes as a model is put down, and mostly lasts until it is picked up.

    A phantom is part of a figure, and has its paint. Ids go by nearness, so they pass between units and phantoms.
    """

    def __init__(self, seed, troops, terrain, missing):
        super().__init__(seed, troops, terrain, missing)
        self._namer, self._listed, self._phantom_of = Namer(self._ids), {}, {}

    def _is_missed(self, mini, large, has_moved):
        if has_moved:
            return self._chance.random() < self._chance_of_a_miss(mini, large)
        if mini in self.hidden:
            return self._chance.random() > _FOUND
        return self._chance.random() < _LOST * self._chance_of_a_miss(mini, large)

    def _astray(self, mini, share, least, most):
        """Where that share of misses puts a base that is not there, or None."""
        step = cmath.rect(self._chance.uniform(least, most), self._chance.uniform(0, math.tau))
        return mini.at + step if self._chance.random() < self._missing * share else None

    def _read(self, mini, side):
        mini.track, paint = next(self._ids), self._paint(side)
        at = self._astray(mini, _OUTLIERS, 0.3, 0.9) or mini.at
        self._listed[mini] = self._track(mini.track, self._size(mini, has_moved=False), at, paint)
        if mini.base_mm <= 40 and (beside := self._astray(mini, _PHANTOMS, 1.3, 2.5)):
            self._phantom_of[mini] = self.new_track(mini.base_mm, beside, paint)

    def _forget(self, mini):
        self._listed.pop(mini, None)
        self._phantom_of.pop(mini, None)
        mini.track = None

    def _all_tracks(self):
        return {track.id: track for track in (*self._listed.values(), *self._phantom_of.values())}

    def look(self):
        sides = {mini: troop.side for troop in self._troops for mini in troop.minis if mini.at is not None}
        moved = [mini for mini in {**self._places, **sides} if self._places.get(mini) != mini.at]
        changed = [at for mini in moved for at in (self._places.get(mini), mini.at) if at is not None]
        large, before = [mini for mini in sides if mini.base_mm >= 60], self._all_tracks()
        for mini in moved:
            self._forget(mini)
            self.hidden.discard(mini)
        for mini in (m for m in sides if any(abs(m.at - at) < _READ_WITHIN + m.radius for at in changed)):
            if not self._is_missed(mini, large, mini in moved):
                self.hidden.discard(mini)
                if mini in self._listed:
                    self._listed[mini] = replace(self._listed[mini], hidden=False)
                else:
                    self._read(mini, sides[mini])
            elif mini not in self.hidden:
                self.hidden.add(mini)
                if mini in self._listed and self._chance.random() < _COVERED:
                    self._listed[mini] = replace(self._listed[mini], hidden=True)
                else:
                    self._forget(mini)
        self._places, now = {mini: mini.at for mini in sides}, self._all_tracks()
        self.bases, self.missed = self.bases + len(sides), self.missed + len(self.hidden)
        tracks = tuple(track for track in now.values() if track != before.get(track.id))
        return self._namer.renamed(Sight(tracks=tracks, gone=tuple(before.keys() - now.keys())))
