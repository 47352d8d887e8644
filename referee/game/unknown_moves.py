"""A Move that nobody has given is never guessed at. The players are asked once, when such a unit first moves."""

from __future__ import annotations

from dataclasses import replace

from referee.game import procedures
from referee.game.draft import Draft
from referee.game.events import UnitSet
from referee.game.profiles import MOST_MOVE_INCHES
from referee.game.state import State
from referee.rules.core.scene import Scene
from referee.rules.system import Action
from tabletop.errors import BadInputError
from tabletop.shapes import inches

GIVE_MOVE = "give_move"  # an action
_ASKED = "asked_for_the_move_of_unit_{}"  # a fact


def _lacking(state: State, host: int) -> list[int]:
    """Finds which of the unit and its characters have no known Move."""
    if state.system.move_by_type:
        return []
    return [number for number, unit in state.units.items() if unit.move is None and state.host_of(number) == host]


def _namesakes(state: State, number: int) -> list[int]:
    return [each for each in state.namesakes(number) if state.units[each].move is None]


def giving(state: State, host: int) -> Action | None:
    """The action that asks for the unit's unknown Moves, and gives each in inches. It is None if all are known."""

    def run(scene: Scene) -> dict[int, int]:
        moves = {}
        for number in lacking:
            name = state.units[number].name
            moves[number] = scene.number(f"What is the Move of {name}, in inches?")
            if moves[number] > MOST_MOVE_INCHES:
                raise BadInputError(f"A Move is {MOST_MOVE_INCHES} inches at most.")
        return moves

    lacking = _lacking(state, host)
    return Action(GIVE_MOVE, "Give its Move", run) if lacking else None


def take(draft: Draft, moves: dict[int, int]) -> set[int]:
    """Gives the units that now have theirs, which includes those of the same name."""
    given = {each: move for number, move in moves.items() for each in _namesakes(draft.state, number)}
    for number, move in given.items():
        draft.emit(UnitSet(id=number, unit=replace(draft.state.units[number], move=inches(move))))
    return {draft.state.host_of(number) for number in given}


def keep_up(draft: Draft, before: State) -> None:
    """Asks of any unit that has just moved, and stops asking once the Move has been given in any way."""
    state = draft.state
    if state.units is not before.units:
        asking = (call for call in state.standing.values() if GIVE_MOVE in call.offers)
        draft.close(*(call for call in asking if not _lacking(state, call.unit or 0)))
    for act in (each for number, each in state.acts.items() if number not in before.acts and not each.arrival):
        unasked = [number for number in _lacking(state, act.unit) if not draft.state.facts.get(_ASKED.format(number))]
        due = state.last_call("due", act.unit)
        if unasked and not (due and due.offers):
            for number in (each for unit in unasked for each in _namesakes(state, unit)):
                draft.set_fact(_ASKED.format(number), 1)
            whose = "Its Move" if unasked == [act.unit] else f"The Move of {state.units[unasked[-1]].name}"
            procedures.offer(draft, act.unit, GIVE_MOVE, "", f"{whose} is not known, so it is only measured")
