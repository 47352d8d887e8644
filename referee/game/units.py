"""Players say which bases make a unit, and correct what the camera believes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from calibration.shapes import Base, inches
from referee.game import arrivals, moves
from referee.game.commands import Assign, Disband, Dismiss, FormUnit, MarkCasualties, Muster, PickFloor, Profile
from referee.game.draft import Draft, refuse, require
from referee.game.events import UnitFormed
from referee.game.state import TO_DEPLOY, Model
from referee.rules.board import MAX_MODELS_IN_UNIT, MAX_UNITS, Side, Unit
from referee.rules.transports import TRANSPORTS


def _enlist(draft: Draft, profile: Profile, side: Side, waiting: Sequence[Base]) -> int:
    require(len(draft.state.units) < MAX_UNITS, f"A game holds at most {MAX_UNITS} units.")
    move = None if profile.move_inches is None else inches(profile.move_inches)
    unit_id, first = len(draft.state.units) + 1, max(draft.state.models, default=0) + 1
    draft.emit(UnitFormed(id=unit_id, unit=Unit(profile.name, side, profile.type, move, profile.rules)))
    draft.change(Model(first + n, base, "reserve", unit_id) for n, base in enumerate(waiting))
    draft.state.system.gait(draft.state.board(unit_id))  # refuses a unit that lacks a Move it needs
    return unit_id


def muster(draft: Draft, command: Muster) -> None:
    for listed in command.units:
        draft.mark(_enlist(draft, listed, command.side, [listed.base] * listed.models), TO_DEPLOY)


def form_unit(draft: Draft, command: FormUnit) -> None:
    require(bool(command.models) != bool(command.reserve), "Pick the unit's bases on the table, or put it in Reserve.")
    unit_id = _enlist(draft, command, command.side, command.reserve)
    system, board = draft.state.system, replace(draft.state.board(unit_id), round=2)
    if command.reserve:
        require(system.arrivals, f"Reserves are not refereed in {system.name}.")
        breaches = [way.may(board) for way in system.arrivals.values() if way.offered(board)]
        # A unit that cannot arrive by itself may still ride in one that can.
        carried = any(squad.unit.has(*TRANSPORTS) for squad in board.others(friendly=True))
        refuse(breaches[0] if all(breaches) and not carried else [], draft.state.house)
    assign(draft, Assign(models=command.models, unit=unit_id))


def _correct(draft: Draft, changed: Sequence[Model], forget: Sequence[Model] = ()) -> None:
    """Rules again on every unit that gained or lost a model."""
    state = draft.state
    before = [state.models[model.id] for model in (*changed, *forget)]
    lead = state.strike.lead if state.strike else None
    require(all(model.id != lead for model in before), "Finish or cancel the arrival first.")
    draft.change(changed, forget)
    for unit in sorted({model.unit for model in (*before, *changed) if model.unit is not None}):
        draft.close("coherency", unit, "The unit has changed")
        moves.judge(draft, unit)
    arrivals.advance(draft)


def assign(draft: Draft, command: Assign) -> None:
    models, state = draft.models(command.models), draft.state
    require(all(model.status == "on_table" for model in models), "Only bases that are on the table can be grouped.")
    joining = [model for model in models if model.unit != command.unit]
    stand_ins: list[Model] = []
    if command.unit is not None:
        draft.require_unit(command.unit)
        halves = {
            state.facts.get(f"half {model.unit}") == command.unit
            or state.facts.get(f"half {command.unit}") == (model.unit or 0)
            for model in joining
        }
        require(state.setting_up or True not in halves, "Combat Squads cannot merge or be dealt again (W7-CS-5).")
        # A base that joins is first of all one that the unit was missing.
        missing = state.models_of(command.unit, "unseen") + state.models_of(command.unit, "reserve")
        guessed = state.is_to_deploy(command.unit)
        for index, model in enumerate(joining):
            # A list only guesses at bases, and the camera measures them.
            spare = [m for m in missing if m not in stand_ins and (m.base == model.base or guessed)]
            if same := min(spare, key=lambda each: each.base != model.base, default=None):
                joining[index] = replace(model, id=same.id, start=same.start or model.start)
                stand_ins += [same, model]
        size = len(state.models_of(command.unit)) + len(joining)
        require(size <= MAX_MODELS_IN_UNIT, f"A unit holds at most {MAX_MODELS_IN_UNIT} models.")
    _correct(draft, [replace(model, unit=command.unit) for model in joining], forget=stand_ins[1::2])
    for mistaken in (
        m for m in stand_ins[1::2] if m.unit and state.setting_up and state.is_to_deploy(command.unit or 0)
    ):
        draft.change([Model(mistaken.id, mistaken.base, "reserve", mistaken.unit)])  # its unit is still to be put down
        draft.mark(mistaken.unit or 0, TO_DEPLOY)
    if command.unit is not None and not draft.state.models_of(command.unit, "reserve"):
        draft.mark(command.unit, remove=[TO_DEPLOY])


def disband(draft: Draft, command: Disband) -> None:
    strike = draft.state.strike
    require(not strike or strike.unit != command.unit, "Finish or cancel the arrival first.")
    models = [model for model in draft.state.models.values() if model.unit == command.unit]
    draft.close("move", command.unit, "The unit is disbanded")
    loose = [replace(model, unit=None) for model in models if model.status == "on_table"]
    _correct(draft, loose, forget=[model for model in models if model.status != "on_table"])


def dismiss(draft: Draft, command: Dismiss) -> None:
    models = [model for model in draft.models(command.models) if model.status in ("on_table", "dismissed")]
    _correct(draft, [replace(model, status="on_table" if command.undo else "dismissed", unit=None) for model in models])


def mark_casualties(draft: Draft, command: MarkCasualties) -> None:
    models = draft.models(command.models)
    require(all(model.status in ("unseen", "on_table") for model in models), "Only a model in play can be a casualty.")
    _correct(draft, [replace(model, status="casualty") for model in models])
    # One that is still standing is no longer a model, wherever it is put.
    first, standing = max(draft.state.models, default=0) + 1, [m for m in models if m.status == "on_table"]
    draft.change(Model(first + n, m.base, "dismissed", track=m.track) for n, m in enumerate(standing))


def pick_floor(draft: Draft, command: PickFloor) -> None:
    (model,) = draft.models([command.model])
    floor = next((f for f in (model.track.floors if model.track else ()) if f.z == command.z), None)
    require(floor, "That model cannot be on that floor.")
    assert floor and model.track
    start = floor if model.start == model.footprint else model.start
    _correct(draft, [replace(model, track=replace(model.track, footprint=floor), start=start)])
