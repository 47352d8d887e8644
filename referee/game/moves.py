"""Follows each unit's move, however often its models are put down on the way."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from calibration.shapes import inches
from referee.game.commands import FinishUnit, GiveOrder
from referee.game.draft import Draft, refuse
from referee.game.events import Activated, OrderGiven
from referee.game.state import Model
from referee.rules.checks import in_contact
from referee.rules.li import deep_strike, movement
from referee.rules.ruling import Ruling, verdict_of

KNOCK = inches(0.3)


def follow(draft: Draft, shifted: Sequence[Model], lifted: Sequence[Model]) -> None:
    """Takes the models as they were before the sighting."""
    state = draft.state
    if state.phase != "movement":
        return
    arriving = state.strike.unit if state.strike else None
    steps = {m.id: math.dist(m.footprint.centre, state.models[m.id].footprint.centre) for m in shifted if m.start}
    moved = [m.unit for m in shifted if steps.get(m.id, 0) >= KNOCK]
    mending = {call.unit for call in state.faults}
    waived = {call.unit for call in state.standing.values() if call.waived}
    at_work = {*moved, *mending, *({state.acting} - waived)} - {None}
    draft.change(
        _knocked(m, state.models[m.id]) for m in shifted if 0 < steps.get(m.id, 0) < KNOCK and m.unit not in at_work
    )
    touched = {model.unit for model in (*shifted, *lifted)}
    # The acting unit goes first, so that the one which moved after it ends up acting.
    for unit in sorted(state.units, key=lambda unit: unit != state.acting):
        if unit != arriving and (unit in mending or unit in touched & at_work):
            if unit in moved:
                activate(draft, unit)
            judge(draft, unit)


def _knocked(before: Model, now: Model) -> Model:
    """A knock uses up none of a model's move."""
    start, then = before.start or before.footprint, before.footprint
    if start == then:
        return replace(now, start=now.footprint)
    return replace(now, start=start.at((start.x + now.footprint.x - then.x, start.y + now.footprint.y - then.y)))


def activate(draft: Draft, unit: int | None) -> None:
    """The unit that was acting has finished."""
    finished = draft.state.acting
    if finished == unit:
        return
    draft.emit(Activated(unit=unit))
    if finished is not None and _has_moved(draft.state.models_of(finished)):
        _judge_coherency(draft, finished)


def _has_moved(models: Sequence[Model]) -> bool:
    return any(model.start and math.dist(model.start.centre, model.footprint.centre) >= KNOCK for model in models)


def judge(draft: Draft, unit: int) -> None:
    state = draft.state
    if state.phase != "movement" or (state.strike and state.strike.unit == unit):
        return
    last, models = state.last_call("move", unit), state.models_of(unit)
    if last and last.is_fault and _has_moved(state.models_of(unit, "unseen")):
        return  # lifting the model is no mend
    if _has_moved(models):
        _judge_move(draft, unit, models)
    elif last:
        draft.call("move", unit, [Ruling("GEN-2", "legal", "The move is taken back")])
        draft.close("coherency", unit, "The move is taken back")
    coherency = draft.state.last_call("coherency", unit)
    if coherency and (coherency.is_fault or unit != state.acting) and _has_moved(models):
        _judge_coherency(draft, unit)


def _judge_move(draft: Draft, unit: int, models: Sequence[Model]) -> None:
    state = draft.state
    # A model whose picture did not change stood still, so it cannot stand in for one that went too far.
    pairs = [(m.start, m.footprint) for m in models if m.start and m.start.centre != m.footprint.centre]
    starts, ends = zip(*pairs, strict=True)
    profile, order, board = state.units[unit], state.order(unit), state.board(unit)
    rulings = movement.judge_move(profile, order, starts, ends, board)
    text = rulings[0].text
    if verdict_of(rulings) == "illegal":
        draft.call("move", unit, rulings, permitted_by=movement.orders_that_permit(profile, starts, ends, board))
        return
    if order == "charge" and any(in_contact(end, board.enemies) for end in ends):
        text += ", and is Engaged"
    # Whatever else was close passes quietly.
    draft.call("move", unit, [r for r in rulings if r.rule == "LI-C-4" or r.on_leeway], text)


def _judge_coherency(draft: Draft, unit: int) -> None:
    state = draft.state
    last, footprints = state.last_call("coherency", unit), [model.footprint for model in state.models_of(unit)]
    if state.models_of(unit, "unseen") or not footprints:
        return  # the missing model may be the link
    ruling = movement.keeps_coherency(footprints, state.board(unit))
    if ruling.verdict == "illegal" or (last and last.is_fault):
        draft.call("coherency", unit, [ruling])


def give_order(draft: Draft, command: GiveOrder) -> None:
    draft.require_unit(command.unit)
    if draft.state.models_of(command.unit, "reserve"):
        refuse(deep_strike.may_wait_in_reserve(draft.state.units[command.unit], command.order))
    draft.emit(OrderGiven(unit=command.unit, order=command.order))
    judge(draft, command.unit)


def finish_unit(draft: Draft, _command: FinishUnit) -> None:
    activate(draft, None)
