"""Follows each unit's move, however often its models are put down on the way."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from calibration.shapes import Footprint, inches
from referee.game.commands import FinishUnit, GiveOrder
from referee.game.draft import Draft, refuse, require
from referee.game.events import Activated, Called, GaitSet, OrderGiven
from referee.game.gaits import gait_of, measured_move
from referee.game.orders import read_move
from referee.game.state import Call, Model, State
from referee.rules.board import SIDE_NAMES
from referee.rules.gait import Gait
from referee.rules.risks import losses
from referee.rules.ruling import Ruling, tape, verdict_of
from referee.rules.scene import Scene

KNOCK = inches(0.3)
TERRAIN_LOSSES = "Terrain losses"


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


def _judge_move(draft: Draft, unit: int, gait: Gait) -> None:
    read = read_move(draft.state, unit, gait)
    gait, move = read.gait, read.move
    draft.mark(unit, *["Moved"] * (draft.state.phase == "movement"))
    if verdict_of(move.rulings) == "illegal":
        draft.call("move", unit, move.mended(), permitted_by=read.permitted_by)
        return
    text = (
        move.rulings[0].text + f", under a {gait.name} Order" * bool(read.implied) + ", and is Engaged" * move.engaged
    )
    offers = tuple[str, ...]()
    if at_risk := sum(clear.verdict != "legal" for clear in move.at_risk + move.in_closed):
        text += f". {at_risk} of its models met terrain that calls for a test ({gait.risk_rule})"
        offers = ("Difficult terrain" if gait.risk == "slowed" else TERRAIN_LOSSES,)
    # Whatever else was close passes quietly.
    shown = [r for r in move.rulings if r.travelled or r.on_leeway or r.decisive]
    draft.call("move", unit, shown, text, permitted_by=(read.implied,) if read.implied else (), offers=offers)


def terrain_losses(state: State, unit: int, scene: Scene) -> None:
    gait = gait_of(state, unit)
    if gait and _has_moved(state.models_of(unit)) and not losses(measured_move(state, unit, gait), gait, scene):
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
