"""A side's army as it stands in a game, with where each figure came from.

A game's state holds the figures alone, and its models have the bases that the camera read. So each unit is also kept
as it was mustered, and the two are compared.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, repeat

from referee.armies.figures import ArmyUnit
from referee.follow.records import Model
from referee.game.commands import Muster
from referee.game.message import Message
from referee.game.profiles import Guess
from referee.game.state import State
from referee.rules.core.units import Side, Unit
from tabletop.shapes import in_inches

Mustered = Mapping[int, tuple[ArmyUnit, ...]]  # by unit, the newest first: Undo may bring back an earlier one
_MOST_VERSIONS = 20  # as many as there are steps of Undo


class FieldedUnit(Message):
    id: int
    unit: ArmyUnit
    has_been_on_the_table: bool


def _models(state: State, number: int) -> list[Model]:
    return [model for model in state.models.values() if model.unit == number and model.status != "dismissed"]


def _own(state: State, side: Side) -> list[int]:
    return [number for number, unit in state.units.items() if unit.side == side and _models(state, number)]


def after_muster(mustered: Mustered, muster: Muster, state: State) -> Mustered:
    """`state` is the one that has accepted it. Namesakes are taken in order, as the game takes them."""
    own, now = _own(state, muster.side), dict(mustered)
    spare = [number for number in own if number not in muster.corrects]
    for listed, told in zip(muster.units, chain(muster.corrects, repeat(None)), strict=False):
        number = told if told in own else next((n for n in spare if state.units[n].name == listed.name), None)
        if number is not None:
            spare = [each for each in spare if each != number]
            now[number] = (ArmyUnit.model_validate(listed), *now.get(number, ()))[:_MOST_VERSIONS]
    return now


def _profile(unit: Unit) -> dict[Guess, object]:
    move = None if unit.move is None else round(in_inches(unit.move), 2)
    return {"type": unit.type, "move_inches": move, "rules": unit.rules}


def _has_move(unit: Unit, listed: ArmyUnit) -> bool:
    if unit.move is None:  # a game leaves a guess out
        return listed.move_inches is None or "move_inches" in listed.guessed
    return listed.move_inches is not None and math.isclose(in_inches(unit.move), listed.move_inches)


def _changes(unit: Unit, listed: ArmyUnit) -> dict[Guess, object]:
    """What players have changed in the unit's profile since it was mustered like this."""
    is_same = {"type": unit.type == listed.type, "rules": unit.rules == listed.rules}
    is_same["move_inches"] = _has_move(unit, listed)
    return {figure: value for figure, value in _profile(unit).items() if not is_same[figure]}


def _as_mustered(unit: Unit, models: Sequence[Model], versions: Sequence[ArmyUnit]) -> ArmyUnit:
    unseen_bases = {model.base for model in models if not model.track}
    if not versions:  # it was formed on the page
        figures = {"name": unit.name, "models": len(models), "base": min(unseen_bases or {models[0].base})}
        return ArmyUnit.model_validate({**figures, **_profile(unit), "guessed": () if unseen_bases else ("base",)})

    def misfit(listed: ArmyUnit) -> int:
        has_other_base = bool(unseen_bases) and listed.base not in unseen_bases
        return len(_changes(unit, listed)) + has_other_base + (listed.models != len(models))

    return min(versions, key=misfit)


def _as_it_stands(unit: Unit, models: Sequence[Model], versions: Sequence[ArmyUnit]) -> ArmyUnit:
    listed = _as_mustered(unit, models, versions)
    measured: dict[Guess, object] = {} if listed.models == len(models) else {"models": len(models)}
    seen_bases = Counter(model.base for model in models if model.track)
    if seen_bases and "base" in listed.guessed:
        ((measured["base"], _),) = seen_bases.most_common(1)
    listed = listed.with_figures("typed", _changes(unit, listed)).with_figures("measured", measured)
    return listed.model_copy(update={"name": unit.name})


def fielded(state: State, side: Side, mustered: Mustered) -> list[FieldedUnit]:
    rows = []
    for number in _own(state, side):
        models = _models(state, number)
        unit = _as_it_stands(state.units[number], models, mustered.get(number, ()))
        has_been = any(model.status != "reserve" for model in models)
        rows.append(FieldedUnit(id=number, unit=unit, has_been_on_the_table=has_been))
    return rows
