"""Gives tracks their ids as vision has to: a base that comes is taken for the nearest like it that has just gone."""

import math
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from referee.game.commands import Sight

_STAYED_MM, _UNLIKE, _NEVER = 8, 50, 1e9


def _cost(went, came):
    is_alike = went.footprint.base == came.footprint.base and math.dist(went.paint, came.paint) < _UNLIKE
    return math.dist(went.footprint.centre, came.footprint.centre) ** 2 if is_alike else _NEVER


class Namer:
    """So the track of a model that is lost from view can leap to a phantom, or to another unit's that is found."""

    def __init__(self, new_ids):
        self._new_ids, self._named = new_ids, {}  # by the camera's own id

    def _has_stayed(self, track):
        was = self._named.get(track.id)
        return was and math.dist(was.footprint.centre, track.footprint.centre) < _STAYED_MM

    def renamed(self, sight):
        came = [track for track in sight.tracks if not self._has_stayed(track)]
        went = [self._named.pop(n) for n in (*sight.gone, *(track.id for track in came)) if n in self._named]
        costs = np.array([[_cost(old, new) for old in went] for new in came]).reshape(len(came), len(went))
        pairs = zip(*linear_sum_assignment(costs), strict=True)
        ids = {came[new].id: went[old].id for new, old in pairs if costs[new, old] < _NEVER}
        for track in sight.tracks:
            number = self._named[track.id].id if track.id in self._named else ids.get(track.id) or next(self._new_ids)
            self._named[track.id] = replace(track, id=number)
        gone = tuple(track.id for track in went if track.id not in ids.values())
        return Sight(tracks=tuple(self._named[track.id] for track in sight.tracks), gone=gone)
