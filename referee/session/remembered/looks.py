"""Keeps what the camera has learnt of each unit, its paint and its base, with the saved army that it came from."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Sequence

import numpy as np

from referee.armies.saved import Army, Look, SavedArmies
from referee.follow.records import Model
from referee.game.state import State
from referee.rules.core.units import Side
from tabletop.errors import BadInputError


def _look(models: Sequence[Model]) -> Look:
    paint = np.median([model.paint for model in models], axis=0).round().astype(int)
    return Look(tuple(paint.tolist()), Counter(model.base for model in models).most_common(1)[0][0])


def _looks(state: State, side: Side) -> dict[str, Look]:
    """By name. Namesakes cannot be told apart in a saved army, so they are left out."""
    names = Counter(unit.name for unit in state.units.values() if unit.side == side)
    looks = {}
    for number, unit in state.units.items():
        seen = [model for model in state.models_of(number) if model.paint]
        if seen and unit.side == side and names[unit.name] == 1:
            looks[unit.name] = _look(seen)
    return looks


def _fielded(state: State, side: Side, armies: Sequence[Army]) -> str | None:
    """The one saved army that has all of this side's units, with the fewest left at home."""
    names = Counter(unit.name for unit in state.units.values() if unit.side == side)
    fitting = [army for army in armies if names and names <= Counter(unit.name for unit in army.units)]
    fewest = [army.name for army in fitting if len(army.units) == min(len(each.units) for each in fitting)]
    return fewest[0] if len(fewest) == 1 else None


def keep_looks(state: State, saved: SavedArmies) -> None:
    armies, sides = saved.all()[0], sorted({unit.side for unit in state.units.values()})
    fielded = [_fielded(state, side, armies) for side in sides]
    for side, name in zip(sides, fielded, strict=True):
        if name and fielded.count(name) == 1:  # or two armies in different paint share one list
            with contextlib.suppress(BadInputError):  # on a full disk, the game comes first
                saved.learn(name, _looks(state, side))
