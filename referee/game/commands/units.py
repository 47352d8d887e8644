"""Players correct which bases make a unit, and which are dead."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from referee.follow.acts.trips import trip_of
from referee.follow.arriving import placing
from referee.follow.records import BEFORE_PLAY, Model
from referee.follow.whereabouts import destroyed, is_beside, withdrawn
from referee.game import corrections, following, procedures
from referee.game.commands import Assign, Detach, Disband, Dismiss, MarkCasualties, arrivals, turns
from referee.game.draft import Draft, require
from referee.game.state import State
from referee.rules.core.units import MAX_MODELS_IN_UNIT, Posting
from tabletop.tracks import may_be_read_as


def tidy(draft: Draft) -> None:
    """After a correction, nothing may be left that names a model or a unit which is gone."""
    for unit in draft.state.units:
        state, sheet = draft.state, draft.state.sheet(unit)
        if sheet.joined and not any(model.unit == sheet.joined for model in state.models.values()):
            draft.write(unit, joined=None)
        waiting = state.models_of(unit, "reserve")
        hulls = {
            model.id
            for model in state.models.values()
            if model.unit and state.host_of(model.unit) == sheet.posting.carrier
        }
        if sheet.posting.carrier and (unseated := [model for model in waiting if model.hull not in hulls]):
            draft.take(withdrawn(draft.state, unit, unseated, sheet.posting if hulls else Posting()))
    for act in list(draft.state.acts.values()):
        state = draft.state
        own = {model.id for model in state.models_of(act.unit, "on_table", "hidden", "unseen", "reserve", "casualty")}
        if act.arrival and not act.arrival.done and not own >= set(act.arrival.models):
            kept = replace(act.arrival, models=tuple(number for number in act.arrival.models if number in own))
            turns.take_back_arrival(draft, replace(act, arrival=kept))
        elif not own:
            draft.clear(state.call_on(act), "The unit has changed")
            draft.forget(act)
    state = draft.state
    if state.procedure and state.procedure.action == procedures.SCATTER and not state.arriving:
        procedures.drop(draft)
    for call in (each for each in state.faults if each.topic == "coherency" and not state.models_of(each.unit)):
        draft.clear(call, "The unit has changed")


def _drop_moves_that_went_with(draft: Draft, taken: Sequence[Model], before: State) -> None:
    """A move was never made, if every model that seemed to make it has been taken from its unit."""
    for unit in {before.host_of(model.unit) for model in taken if model.unit}:
        act, kept = before.latest_act(unit), {model.id for model in draft.state.models_of(unit)}
        movers = trip_of(before, act).places if act and not act.arrival else {}
        if act and movers and kept.isdisjoint(movers):
            draft.withdraw(draft.state.call_on(act))
            draft.forget(act)


def _change(draft: Draft, changed: Sequence[Model], forget: Sequence[Model] = ()) -> None:
    """Rules again on every unit that gained or lost a model."""
    state = draft.state
    before = [state.models[model.id] for model in (*changed, *forget)]
    draft.change(changed, forget)
    _drop_moves_that_went_with(draft, before, state)
    tidy(draft)
    corrections.review(draft, {draft.state.host_of(model.unit) for model in (*before, *changed) if model.unit})


def _correct(draft: Draft, changed: Sequence[Model], forget: Sequence[Model] = ()) -> None:
    """Makes the change, and explains whatever that leaves unaccounted for."""
    _change(draft, changed, forget)
    following.follow(draft)


def _stand_in(state: State, unit: int, model: Model, taken: Sequence[int]) -> Model | None:
    """A base that joins a unit is first of all one that the unit was missing. The dead stay dead."""
    missing = [m for m in state.models.values() if m.unit == unit and not m.is_followed and m.id not in taken]
    missing = [each for each in missing if each.status != "casualty"]
    guessed = state.sheet(unit).to_deploy  # a list only guesses at bases, and the camera measures them
    spare = [each for each in missing if may_be_read_as(each.base, model.base) or guessed]
    order = ("hidden", "unseen", "reserve")
    return min(spare, key=lambda each: (each.base != model.base, order.index(each.status)), default=None)


def _are_halves(state: State, first: int | None, second: int) -> bool:
    return first is not None and (state.sheet(first).split_from == second or state.sheet(second).split_from == first)


def _unguessed(draft: Draft, picked: Sequence[int], unit: int | None) -> list[Model]:
    """Bases that were only taken for another unit's arrival are loose again, and that unit is back in Reserve."""
    models, state = draft.models(picked), draft.state
    for act in state.acts.values():
        if act.arrival and not act.told and act == state.latest_act(act.unit) and act.unit != unit:
            down = placing.models_of(state, act, "on_table")
            if down and all(model in models for model in down):
                turns.take_back_arrival(draft, act)
    standing = draft.state.followed()
    return [standing[model.track.id] if model.track and model.is_followed else model for model in models]


def _taken_for_the_character(state: State, unit: int, model: Model) -> Model | None:
    """A character is one model. If players hand it another from the unit beside it, the two had been mixed up."""
    own = [each for each in state.models.values() if each.unit == unit]
    if len(own) != 1 or not model.unit or not state.units[unit].is_a(*state.system.characters):
        return None
    is_alike = own[0].status == "on_table" and own[0].base == model.base
    return own[0] if is_alike and is_beside(own[0].footprint, state.models_of(state.host_of(model.unit))) else None


def _with_their_arrival(state: State, picked: Sequence[Model]) -> list[Model]:
    """Those bases, and any that were taken to arrive with them."""
    acts = map(state.latest_act, {state.host_of(model.unit) for model in picked if model.unit})
    guessed = (act for act in acts if act and act.arrival and not act.told)
    others = (model for act in guessed for model in placing.models_of(state, act, "on_table"))
    return [*{model.id: model for model in (*picked, *others)}.values()]


def _may_have_just_come(state: State, model: Model) -> bool:
    """Whether the base may be new to the table. One that was only given the wrong unit in deployment is not."""
    if not model.unit:
        return model.since != BEFORE_PLAY
    act = state.latest_act(state.host_of(model.unit))
    call = act and state.call_on(act)
    return bool(act and (act.arrival or (call and (call.is_fault or call.amber))))


def _was_deployed_for(state: State, picked: Sequence[Model], unit: int) -> bool:
    """Whether a unit that seems to be in Reserve was deployed as these bases, under another's name or none."""
    others = {model.unit for model in picked if model.unit}
    is_whole = all(model in picked for other in others for model in state.seen_of(other))
    return is_whole and state.squad(unit).in_reserve and not any(_may_have_just_come(state, model) for model in picked)


def _as_an_arrival(draft: Draft, picked: Sequence[Model], unit: int) -> bool:
    """Bases that are handed to a unit in Reserve are its arrival, even if the past cannot be read again."""
    state = draft.state
    if state.setting_up or state.paused or state.is_rolling or not state.squad(unit).in_reserve:
        return False
    if not any(_may_have_just_come(state, model) for model in picked):
        return False
    trial = Draft(state, draft.now)
    bases = _unguessed(trial, [model.id for model in _with_their_arrival(state, picked)], unit)
    _change(trial, [replace(base, unit=None) for base in bases])
    if not arrivals.begin_with(trial, unit, trial.models(base.id for base in bases)):
        return False
    for event in trial.events:
        draft.emit(event)
    return True


def assign(draft: Draft, command: Assign) -> None:
    before = draft.state
    _hand_over(draft, command)
    # What was said of an arrival that turns out to be another unit's no longer stands.
    for unit in (each for each in before.hosts if before.seen_of(each) and each in draft.state.hosts):
        if draft.state.squad(unit).in_reserve:
            said = (before.last_call("arrival", unit), draft.state.last_call("note", unit))
            draft.withdraw(*(call for call in said if call and call.act not in draft.state.acts))


def _hand_over(draft: Draft, command: Assign) -> None:
    picked = draft.models(command.models)
    is_misnamed = bool(command.unit and _was_deployed_for(draft.state, picked, draft.require_unit(command.unit)))
    if command.unit and not is_misnamed and all(model.status == "on_table" for model in picked):
        others = [model for model in picked if model.unit != command.unit]
        host = draft.require_unit(command.unit)
        is_a_misreading = all(not m.unit or draft.state.host_of(m.unit) != host for m in others)
        if is_a_misreading and (
            corrections.as_theirs(draft, others, command.unit) or _as_an_arrival(draft, others, host)
        ):
            return
    models, state, unit = _unguessed(draft, command.models, command.unit), draft.state, command.unit
    require(all(model.status == "on_table" for model in models), "Only bases that are on the table can be grouped.")
    joining = [model for model in models if model.unit != unit]
    if unit is None:
        _correct(draft, [replace(model, unit=None) for model in joining])
        return
    draft.require_unit(unit)
    if len(joining) == 1 and (other := _taken_for_the_character(state, unit, joining[0])):
        _correct(draft, [replace(joining[0], unit=unit), replace(other, unit=joining[0].unit)])
        return
    merging = any(_are_halves(state, model.unit, unit) for model in joining)
    require(state.setting_up or not merging, "The halves of a unit that has split cannot be dealt again.")
    require(
        len(state.models_of(unit)) + len(joining) <= MAX_MODELS_IN_UNIT,
        f"A unit holds at most {MAX_MODELS_IN_UNIT} models.",
    )
    changed: list[Model] = []
    replaced: list[Model] = []
    for model in joining:
        same = _stand_in(state, unit, model, [each.id for each in changed])
        # A loose base's move in this phase is ruled on now that it has a unit.
        start = same.rest if same and same.status == "unseen" else model.rest if model.unit else model.anchor
        changed.append(replace(model, id=same.id if same else model.id, unit=unit, rest=start, anchor=start))
        replaced += [model] if same else []
    is_deploying = state.setting_up and state.sheet(unit).to_deploy
    mistaken = [model for model in replaced if model.unit and (is_deploying or is_misnamed)]
    for model in mistaken:  # its own unit is still to be put down, or is the one in Reserve
        changed.append(Model(model.id, model.base, "reserve", model.unit))
        draft.write(model.unit or unit, to_deploy=is_deploying)
    _correct(draft, changed, forget=[model for model in replaced if model not in mistaken])
    if not any(model.unit == unit and model.status == "reserve" for model in draft.state.models.values()):
        draft.write(unit, to_deploy=False)


def detach(draft: Draft, command: Detach) -> None:
    host = draft.require_unit(command.unit)
    require(host != command.unit, "That unit has joined no other.")
    draft.write(command.unit, joined=None, posting=draft.state.sheet(host).posting)
    draft.note(f"It has left {draft.state.units[host].name}", command.unit)
    tidy(draft)
    corrections.review(draft, [host])


def break_up(draft: Draft, unit: int) -> None:
    models = [model for model in draft.state.models.values() if model.unit == unit]
    host, in_view = draft.state.host_of(unit), [model for model in models if model.is_followed]
    loose = [
        replace(model, unit=None, hull=None, lingers=False, status="dismissed" if model.lingers else "on_table")
        for model in in_view
    ]
    draft.write(unit, to_deploy=False, joined=None, intent=None)
    _correct(draft, loose, forget=[model for model in models if model not in in_view])
    corrections.review(draft, [host])


def disband(draft: Draft, command: Disband) -> None:
    draft.require_unit(command.unit)
    break_up(draft, command.unit)


def dismiss(draft: Draft, command: Dismiss) -> None:
    picked = _unguessed(draft, command.models, None)
    models = [model for model in picked if model.status in ("on_table", "dismissed")]
    _correct(draft, [replace(model, status="on_table" if command.undo else "dismissed", unit=None) for model in models])


def mark_casualties(draft: Draft, command: MarkCasualties) -> None:
    models = draft.models(command.models)
    require(all(model.unit for model in models), "Only a model of a unit can be a casualty.")
    draft.take(destroyed(draft.state, models))
    corrections.review(draft, {draft.state.host_of(model.unit) for model in models if model.unit})
