"""Each call, with its working and the buttons that answer it."""

from __future__ import annotations

from typing import cast

from referee.dashboard import messages
from referee.dashboard.view.table import place
from referee.dashboard.view.units import open_actions
from referee.follow.acts.trips import trip_of
from referee.follow.arriving import placing
from referee.follow.records import Act
from referee.game.commands import queried
from referee.game.queries.abilities import abilities_that_would_do
from referee.game.records import Call
from referee.game.state import State
from referee.rules.actions import SPECIAL_MOVE
from referee.rules.core.board import DEPLOYMENT
from referee.rules.core.ruling import Ruling, why_it_passes
from referee.rules.systems.catalogue import rule_name

_WITH_WORKING = 12  # of the newest calls, besides those that still stand


def reason(ruling: Ruling) -> messages.Reason:
    return cast(messages.Reason, vars(ruling) | {"mend": ruling.mend and place(ruling.mend)})


def _button(label: str, do: str, **fields: object) -> messages.Button:
    return {"label": label, "command": {"do": do, **fields}}


def _other_readings(state: State, act: Act) -> list[messages.Button]:
    board = placing.board_before(state, act) if act.arrival else state.board_for(act)
    if act.arrival:
        ways = [] if act.arrival.rolled else [way for way in state.system.arrivals if way.offered(board)]
        return [_button(way.name, "reread", act=act.id, kind=way.id) for way in ways if way.id != act.kind]
    if not trip_of(state, act).places:  # none of the models that made it is on the table
        return []
    buttons = []
    for kind in (each for each in state.system.moves if each.id != act.kind and not each.lets):
        if board.squad.order and state.system.orders and kind.id in state.system.orders.names:
            buttons.append(_button(kind.name, "give_order", unit=act.unit, order=kind.id, act=act.id))
        elif kind.offered(board):
            buttons.append(_button(kind.name, "reread", act=act.id, kind=kind.id))
    if name := open_actions(state, state.board(act.unit)).get(SPECIAL_MOVE):
        buttons.append(_button(name, "act", action=SPECIAL_MOVE, unit=act.unit))
    return buttons


def _may_still_be_deploying(state: State) -> bool:
    """Whether nothing has happened since round 1 began, but that units have been put down. A guided set-up is surer."""
    is_early = state.turn.round == 1 and len(state.system.setup) == 1 and not (state.setting_up or state.is_rolling)
    return is_early and all(act.arrival for act in state.acts.values())


def _answers(state: State, call: Call, act: Act | None) -> list[messages.Button]:
    """What players are likeliest to want next."""
    open_to_it = open_actions(state, state.board(call.unit)) if call.offers else {}
    buttons = [
        _button(open_to_it[each], "act", action=each, unit=call.unit) for each in call.offers if each in open_to_it
    ]
    if call.is_fault:
        buttons.append(_button("Allow it", "waive", matter=call.matter))
    if act and (call.is_fault or call.asks) and _may_still_be_deploying(state):
        buttons.append(_button("We are still deploying", "jump_to", round=1, phase=DEPLOYMENT))
    if act and (call.is_fault or call.asks) and (state.latest_act(act.unit) == act or act.unlisted):
        buttons += [
            _button(words, "add_rule", unit=unit, rule=words) for unit, words in abilities_that_would_do(state, act)
        ]
    if act and call.asks and act.unlisted:
        buttons.append(_button("Allow it this once", "reread", act=act.id, kind=act.kind))
        if queried.may_have_opened_a_turn(state, act):
            label = "No: the game had begun" if act.turn.first is None else "No: the turn had changed"
            buttons.append(_button(label, "reread", act=act.id))
    elif act and call.asks:
        buttons.append(_button("It is legal", "reread", act=act.id, at_fault=False))
        if queried.may_be_a_fault(state, act):
            buttons.append(_button("It is a fault", "reread", act=act.id, at_fault=True))
    return buttons


def _passes_because(state: State, call: Call) -> str:
    if call.verdict == "illegal" or (call.verdict == "legal" and not any(each.on_leeway for each in call.rulings)):
        return ""
    is_unsure = call.verdict == "too_close" and not call.amber and call.topic not in ("note", "outcome", "due")
    return why_it_passes(call.rulings, state.board(None).leeway) or ("Too close to call" if is_unsure else "")


def call_view(state: State, call: Call, number: int) -> messages.Call:
    current = state.standing.get(call.matter) is call
    working = call.rulings if current or number > state.counts.calls - _WITH_WORKING else call.rulings[:1]
    act = state.acts.get(call.act or 0) if current else None
    may_change = act and state.latest_act(act.unit) == act and (call.is_fault or act.turn.index == state.turn.index)
    rules = list(dict.fromkeys(r.rule for r in call.rulings if r.rule and r.verdict == call.verdict))
    broken = rules if current and call.is_fault else []
    return {
        "number": number,
        "matter": call.matter,
        "topic": call.topic,
        "round": call.turn.round,
        "unit": call.unit,
        "title": state.title(call.unit) if call.unit and call.unit in state.units else "",
        "verdict": call.verdict,
        "text": call.text,
        "rules": rules,
        "rule_names": [rule_name(rule) for rule in rules],
        "passes_because": _passes_because(state, call),
        "on_leeway": any(ruling.on_leeway for ruling in call.rulings),
        "waived": call.fate == "waived",
        "let_stand": call.fate == "let_stand",
        "amber": call.amber,
        "current": current,
        "open": current and call.is_fault,
        "finished": not act or act.finished,
        "reading": state.way_of(act).name if act else None,
        "other_readings": _other_readings(state, act) if act and may_change and not state.setting_up else [],
        "answers": _answers(state, call, act) if current else [],
        "switches": [
            _button(f"Stop checking \u201c{rule_name(r)}\u201d", "switch_rule", rule=r, on=False) for r in broken
        ],
        "reasons": [reason(ruling) for ruling in working],
    }
