"""Follows each unit's move, however often its models are put down on the way."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import get_args

from calibration.shapes import Footprint, inches
from referee.game.commands import FinishUnit, GiveOrder
from referee.game.draft import Draft, refuse, require
from referee.game.events import Activated, Called, GaitSet, OrderGiven
from referee.game.state import Call, Model, State
from referee.rules.board import SIDE_NAMES, Order
from referee.rules.gait import Gait
from referee.rules.moves import Move, judge_move
from referee.rules.risks import losses
from referee.rules.ruling import Ruling, tape, verdict_of
from referee.rules.scene import Scene

KNOCK = inches(0.3)
TERRAIN_LOSSES = "Terrain losses"


def in_its_movement_phase(state: State, unit: int) -> bool:
    return state.phase == "movement" and (state.system.uses_orders or state.units[unit].side == state.side)


def gait_of(state: State, unit: int) -> Gait | None:
    """None when it has no business moving."""
    if unit in state.gaits or not in_its_movement_phase(state, unit):
        return state.gaits.get(unit)
    board = state.board(unit)
    return replace(state.system.gait(board), reach=0) if board.squad.is_("Arrived") else state.system.gait(board)


def follow(draft: Draft, shifted: Sequence[Model], lifted: Sequence[Model]) -> None:
    """Takes the models as they were before the sighting."""
    state = draft.state
    if state.setting_up:
        return
    arriving = state.strike.unit if state.strike else None
    steps = {m.id: _step(m.footprint, state.models[m.id].footprint) for m in shifted if m.start}
    moved = [m.unit for m in shifted if steps.get(m.id, 0) >= KNOCK]
    mending = {call.unit for call in state.faults}
    waived = {call.unit for call in state.standing.values() if call.waived}
    at_work = {*moved, *mending, *({state.acting} - waived)} - {None}
    knocked = [model for model in shifted if 0 < steps.get(model.id, 0) < KNOCK and model.unit not in at_work]
    draft.change(excused(state.models[model.id], model.footprint) for model in knocked)
    touched = {model.unit for model in (*shifted, *lifted)}
    # The acting unit goes first, so that the one which moved after it ends up acting.
    for unit in sorted(state.units, key=lambda unit: unit != state.acting):
        if unit != arriving and (unit in mending or unit in touched & at_work):
            if unit in moved:
                activate(draft, unit)
            judge(draft, unit)


def _step(before: Footprint, now: Footprint) -> float:
    """Learning how high a model stands shifts it, by no more than a knock."""
    length = math.dist(before.centre, now.centre)
    return min(length, KNOCK / 2) if now.z_error < before.z_error and length <= before.error else length


def excused(model: Model, then: Footprint) -> Model:
    """A knock from there uses up none of a model's move."""
    start, now = model.start or then, model.footprint
    return replace(
        model, start=now if start == then else start.at((start.x + now.x - then.x, start.y + now.y - then.y))
    )


def activate(draft: Draft, unit: int | None) -> None:
    """The unit that was acting has finished."""
    finished = draft.state.acting
    if finished == unit or (unit and unit in draft.state.group_of(finished)):
        return
    _alternate(draft, finished, unit)
    draft.emit(Activated(unit=unit))
    if finished is None or not _has_moved(draft.state.models_of(finished)) or not gait_of(draft.state, finished):
        return
    _judge_coherency(draft, finished)
    last = draft.state.last_call("move", finished)
    at_fault = any(call.unit == finished for call in draft.state.faults)
    if (
        finished in draft.state.gaits
        and draft.state.phase != "movement"
        and not at_fault
        and not (last and last.offers)
    ):
        start_afresh(draft, finished)
        draft.emit(GaitSet(unit=finished, gait=None))


def _alternate(draft: Draft, finished: int | None, unit: int | None) -> None:
    """LI-C-2. One reminder in a phase, and no fault: the other player may have activated without moving."""
    state = draft.state
    if not (state.system.uses_orders and state.phase == "movement" and finished and unit):
        return
    side = state.units[unit].side
    waiting = any(s.unit.side != side and s.models and not s.is_("Moved") for s in state.squads)
    if state.units[finished].side == side and waiting and not state.last_call("sequence", None):
        text = f"{SIDE_NAMES[side]} has moved twice running. Was it {SIDE_NAMES[1 - side]}'s activation?"
        draft.emit(
            Called(call=Call("sequence", state.round, None, "too_close", text, (Ruling("LI-C-2", "too_close", text),)))
        )


def start_afresh(draft: Draft, unit: int | None) -> None:
    models = draft.state.models_of(unit) + draft.state.models_of(unit, "unseen")
    draft.change(replace(model, start=model.footprint) for model in models)


def grant(draft: Draft, unit: int, gait: Gait) -> None:
    """It explains a move that has been made and not accepted; otherwise it is a new one."""
    last = draft.state.last_call("move", unit)
    if last and not last.is_fault and gait_of(draft.state, unit) and not gait.instead:
        start_afresh(draft, unit)
    draft.emit(GaitSet(unit=unit, gait=gait))
    if _has_moved(draft.state.models_of(unit)):
        judge(draft, unit)


def _farthest(models: Sequence[Model]) -> float:
    return max((math.dist(model.start.centre, model.footprint.centre) for model in models if model.start), default=0)


def _has_moved(models: Sequence[Model]) -> bool:
    return _farthest(models) >= KNOCK


def judge(draft: Draft, unit: int) -> None:
    state = draft.state
    if state.setting_up or state.paused or (state.strike and state.strike.unit == unit):
        return
    last, moved = state.last_call("move", unit), _has_moved(state.models_of(unit))
    if last and last.is_fault and _has_moved(state.models_of(unit, "unseen")):
        return  # lifting the model is no mend
    if not (gait := gait_of(state, unit)):
        if moved:
            _ask_whose_turn(draft, unit)
    elif moved:
        _judge_move(draft, unit, gait)
        coherency = draft.state.last_call("coherency", unit)
        if coherency and (coherency.is_fault or unit not in state.group_of(state.acting)):
            _judge_coherency(draft, unit)
    elif last:
        draft.call("move", unit, [Ruling("GEN-2", "legal", "The move is taken back")])
        draft.close("coherency", unit, "The move is taken back")
        draft.mark(unit, remove=["Moved"] * (state.phase == "movement"))


def _ask_whose_turn(draft: Draft, unit: int) -> None:
    """Once in a phase, however much is moved."""
    state = draft.state
    if not any(call.topic == "sequence" and call.unit for call in state.standing.values()):
        whose = "the" if state.system.uses_orders else f"{SIDE_NAMES[state.units[unit].side]}'s"
        text = f"Moved {tape(_farthest(state.models_of(unit)))} out of sequence. Is it {whose} Movement phase?"
        draft.emit(Called(call=Call("sequence", state.round, unit, "too_close", text)))


def _move(state: State, unit: int, gait: Gait, mends: bool = True) -> Move:
    # A model whose picture did not change stood still, so it cannot stand in for one that went too far.
    pairs = [(m.start, m.footprint) for m in state.models_of(unit) if m.start and m.start.centre != m.footprint.centre]
    board, (starts, ends) = state.board(unit), zip(*pairs, strict=True)
    move = judge_move(gait, starts, ends, board, mends)
    rulings = move.rulings if unit in state.gaits else [*move.rulings, *state.system.may_move(board)]
    return replace(move, rulings=state.house.heeding(rulings))


def _under(state: State, unit: int, order: Order) -> Move | None:
    """None if the unit may not take that Order, or cannot move under it."""
    ordered = replace(state, orders={unit: order})
    gait, breaches = gait_of(ordered, unit), state.house.heeding(state.system.may_move(ordered.board(unit)))
    return (
        _move(ordered, unit, gait, mends=False) if gait and gait.reach and verdict_of(breaches) != "illegal" else None
    )


def _likeliest(moves: Mapping[Order, Move], near_miss: float) -> Order:
    """Of a unit whose Order is only a token. A near miss may be a slip rather than a March, so it is asked about."""
    if "charge" in moves and moves["charge"].engaged:
        return "charge"
    over = (
        -min((r.margin or 0 for r in moves["advance"].rulings if r.travelled), default=0) if "advance" in moves else 0
    )
    return "march" if "march" in moves and over > near_miss else next(iter(moves), "advance")


def _judge_move(draft: Draft, unit: int, gait: Gait) -> None:
    state, by_order, takes = draft.state, dict[Order, Move](), ""
    draft.mark(unit, *["Moved"] * (state.phase == "movement"))
    move, takes_orders = _move(state, unit, gait), state.system.uses_orders and unit not in state.gaits
    plain = verdict_of(move.rulings) != "illegal" and (
        unit in state.orders or not state.units[unit].has("Cybernetica Cortex")
    )
    if takes_orders and not plain:
        by_order = {order: under for order in get_args(Order) if (under := _under(state, unit, order))}
    order = state.order(unit)
    if (
        by_order
        and unit not in state.orders
        and (order := _likeliest(by_order, inches(state.house.li.near_miss))) != "advance"
    ):
        state = replace(state, orders={unit: order})
        gait = gait_of(state, unit) or gait
        move, takes = _move(state, unit, gait), f", under a {gait.name} Order"
    if verdict_of(move.rulings) == "illegal":
        permitted = (
            each for each, under in by_order.items() if each != order and verdict_of(under.rulings) != "illegal"
        )
        draft.call("move", unit, move.rulings, permitted_by=tuple(permitted))
        return
    text, offers = move.rulings[0].text + takes + ", and is Engaged" * move.engaged, tuple[str, ...]()
    if at_risk := sum(clear.verdict != "legal" for clear in move.at_risk + move.in_closed):
        text += f". {at_risk} of its models met terrain that calls for a test ({gait.risk_rule})"
        offers = ("Difficult terrain" if gait.risk == "slowed" else TERRAIN_LOSSES,)
    # Whatever else was close passes quietly.
    shown = [r for r in move.rulings if r.travelled or r.on_leeway or r.decisive]
    draft.call("move", unit, shown, text, permitted_by=(order,) * bool(takes), offers=offers)


def terrain_losses(state: State, unit: int, scene: Scene) -> None:
    gait = gait_of(state, unit)
    if gait and _has_moved(state.models_of(unit)) and not losses(_move(state, unit, gait), gait, scene):
        scene.say(gait.risk_rule, "Nobody is lost")


def _judge_coherency(draft: Draft, unit: int) -> None:
    state = draft.state
    group = [squad for squad in state.squads if squad.id in state.group_of(unit)]
    last, footprints = state.last_call("coherency", unit), [model for squad in group for model in squad.models]
    if any(squad.lifted for squad in group) or not footprints:
        return  # the missing model may be the link
    rulings = state.house.heeding(state.system.coherency(footprints, state.board(unit)))
    if verdict_of(rulings) == "illegal" or (last and last.is_fault):
        draft.call("coherency", unit, rulings or [Ruling("GEN-1", "legal", "It needs no coherency")])


def give_order(draft: Draft, command: GiveOrder) -> None:
    draft.require_unit(command.unit)
    require(draft.state.system.uses_orders, "This game has no Orders.")
    draft.emit(OrderGiven(unit=command.unit, order=command.order))
    remarks = draft.state.system.may_move(replace(draft.state, phase="movement").board(command.unit))
    refuse(remarks, draft.state.house)
    if remarks and draft.state.phase != "orders":  # or it would give the Order away
        draft.note(remarks[0].text, command.unit, draft.state.house.heeding(remarks))
    judge(draft, command.unit)


def finish_unit(draft: Draft, _command: FinishUnit) -> None:
    activate(draft, None)
