"""Playing by intent: one player says it, the other agrees, and it holds until either unit moves."""

from __future__ import annotations

from dataclasses import replace

from referee.game import corrections
from referee.game.commands import AnswerAccord, SayAccord
from referee.game.draft import Draft, require
from referee.game.state import State
from referee.rules.core.accords import Accord, is_among
from referee.rules.core.ruling import tape
from referee.rules.core.units import SIDE_NAMES, Squad, opponent
from tabletop.shapes import Point, inches


def words(state: State, unit: int, accord: Accord) -> str:
    how = "out of sight of" if accord.over is None else f"over {tape(accord.over)} from"
    return f"{state.title(unit)} is {how} {state.title(accord.other)}"


def _places(squad: Squad) -> tuple[Point, ...]:
    return tuple(place.centre for place in squad.possible_places)


def _is_about(accord: Accord, other: int, over: float | None) -> bool:
    return accord.other == other and (accord.over is None) == (over is None)


def _write(draft: Draft, unit: int, old: Accord | None, new: Accord | None) -> None:
    kept = (each for each in draft.state.sheet(unit).accords if each != old)
    draft.write(unit, accords=(*kept, *filter(None, [new])))
    if any(each and each.is_agreed for each in (old, new)):
        corrections.review(draft, [unit, *(each.other for each in (old, new) if each)])


def _length(over_inches: float | None) -> float | None:
    return None if over_inches is None else inches(over_inches)


def say(draft: Draft, command: SayAccord) -> None:
    """What was agreed of the two units stands until the new figure is agreed."""
    state, over = draft.state, _length(command.over_inches)
    own, other = (state.squad(draft.require_unit(unit)) for unit in (command.unit, command.other))
    require(own.unit.side != other.unit.side, "Pick a unit of each side.")
    require(command.by in (None, own.unit.side), "That is the other player's unit.")
    for squad in (own, other):
        require(squad.possible_places, f"{squad.unit.name} is not on the table.")
    alike = [each for each in state.sheet(own.id).accords if _is_about(each, other.id, over)]
    if all(each.over != over for each in alike):
        unanswered = next((each for each in alike if not each.is_agreed), None)
        _write(draft, own.id, unanswered, Accord(other.id, over, _places(own), _places(other)))


def answer(draft: Draft, command: AnswerAccord) -> None:
    """Either player may refuse it or take it back."""
    unit, over = draft.require_unit(command.unit), _length(command.over_inches)
    alike = [each for each in draft.state.sheet(unit).accords if _is_about(each, command.other, over)]
    said = next((each for each in alike if each.over == over), None)
    if not command.agrees:
        _write(draft, unit, said, None)
        return
    require(said, "That is no longer being said. Perhaps a unit has moved.")
    assert said
    hearer = opponent(draft.state.units[unit].side)
    require(command.by in (None, hearer), f"That is for {SIDE_NAMES[hearer]} to agree to.")
    for earlier in (each for each in alike if each != said):
        _write(draft, unit, earlier, None)
    _write(draft, unit, said, replace(said, is_agreed=True))


def _has_stayed(state: State, unit: int, places: tuple[Point, ...]) -> bool:
    """Whether the unit's models still stand in those places. Losing some of them is no move."""
    if unit not in state.hosts:
        return False
    squad = state.squad(unit)
    return bool(squad.possible_places) and all(is_among(model, places) for model in squad.models)


def keep_up(draft: Draft) -> None:
    """Ends, in silence, any accord whose units have moved. What is shifted during a pause may yet be put back."""
    state = draft.state
    for unit, sheet in () if state.paused else state.sheets.items():
        for accord in sheet.accords:
            both = ((unit, accord.places), (accord.other, accord.other_places))
            if moved := [each for each, places in both if not _has_stayed(state, each, places)]:
                draft.write(unit, accords=tuple(each for each in draft.state.sheet(unit).accords if each != accord))
                if accord.is_agreed:
                    corrections.review(draft, moved)
