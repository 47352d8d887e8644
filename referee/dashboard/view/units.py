"""Each unit, and what it can do just now."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace

from referee.dashboard import messages
from referee.follow.records import Status
from referee.game.commands import actions
from referee.game.state import State
from referee.rules.abilities.writing import ability_rules, with_its_abilities
from referee.rules.core.board import Board
from referee.rules.core.units import Side, Unit
from tabletop.shapes import in_inches


def open_actions(state: State, board: Board) -> messages.Names:
    """The actions that could be started just now."""
    offered = () if actions.held_up_by(state) else actions.offered(state, board).values()
    return {each.id: each.name for each in offered if each.listed}


def _order(state: State, unit: int, side: Side | None) -> str | None:
    order, is_secret = state.latest_order(unit)
    return "hidden" if is_secret and state.units[unit].side != side else order


def _abilities(unit: Unit) -> list[str]:
    in_words, typed = ability_rules(unit.rules), with_its_abilities(replace(unit, abilities=())).abilities
    given = (ability.name for ability in unit.abilities if ability not in typed)
    return [*(rule for rule in unit.rules if rule in in_words), *given]


def _whereabouts(board: Board) -> str:
    if board.stranded(board.squad):
        return "in a wreck"
    if board.carrier:
        return f"aboard {board.carrier.unit.name}"
    return "in a building" if board.squad.posting.building else "in Reserve"


def _unit(state: State, number: int, side: Side | None, board: Board, places: Counter[Status]) -> messages.Unit:
    unit, sheet, system = state.units[number], state.sheet(number), state.system
    done = (act for act in state.acts_of(number) if act.turn.index == state.turn.index)
    waiting = (model for model in state.models.values() if model.unit == number and model.status == "reserve")
    ways = () if sheet.joined or state.setting_up or state.is_rolling else system.arrivals
    return {
        "id": number,
        "name": unit.name,
        "side": unit.side,
        "type": unit.type,
        "rules": unit.rules,
        "abilities": _abilities(unit),
        "move_inches": unit.move and round(in_inches(unit.move), 2),
        "order": _order(state, number, side),
        "order_is_secret": state.latest_order(number)[1],
        "status": [system.statuses[each] for each in sheet.status if each in system.statuses],
        "done": [state.way_of(act).name for act in done],
        "engaged": bool(system.melee.foes(board)),
        "to_deploy": sheet.to_deploy,
        "joined": state.units[sheet.joined].name if sheet.joined else None,
        "host": state.host_of(number),
        "waiting_base": next((str(model.base) for model in waiting), None),
        "off_table": _whereabouts(board),
        "actions": {} if sheet.joined else open_actions(state, board),
        "arrivals": {way.id: way.name for way in ways if way.offered(board)},
        "on_table": places["on_table"] + places["hidden"],
        "hidden": sum(
            model.unit == number and not model.is_a_guess for model in state.hidden_of(state.host_of(number))
        ),
        "unseen": places["unseen"],
        "reserve": places["reserve"],
        "casualty": places["casualty"],
    }


def unit_views(state: State, side: Side | None) -> list[messages.Unit]:
    places = defaultdict[int | None, Counter[Status]](Counter)
    for model in state.models.values():
        if model.status != "dismissed":
            places[model.unit][model.status] += 1
    table = state.board(None)
    return [
        _unit(state, number, side, replace(table, own=state.host_of(number)), places[number])
        for number in state.units
        if number in places
    ]
