"""A unit comes from Reserve, step by step: the lead model, the dice, the landing, the others."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from calibration.shapes import inches
from referee.game import moves, procedures
from referee.game.commands import AcceptLead, CancelStrike, DeclareStrike, GiveUpRest
from referee.game.draft import Draft, require
from referee.game.events import Posted, StrikeChanged
from referee.game.gaits import in_its_movement_phase
from referee.game.state import TO_DEPLOY, Model, Procedure, State, Strike
from referee.rules.arrivals import GIVING_UP, judge_others
from referee.rules.board import Posting
from referee.rules.limits import judge_places
from referee.rules.ruling import Ruling, tape

ON_THE_SPOT = inches(0.5)


def _set(draft: Draft, strike: Strike | None) -> None:
    if strike != draft.state.strike:
        draft.emit(StrikeChanged(strike=strike))


def _current(draft: Draft, *stages: str) -> Strike:
    strike = draft.state.strike
    require(strike and (not stages or strike.stage in stages), "No arrival is at that step.")
    assert strike
    return strike


def declare(draft: Draft, command: DeclareStrike) -> None:
    state, way = draft.state, draft.state.system.arrivals.get(command.way)
    waiting = state.models_of(command.unit, "reserve")
    require(waiting and way and way.offered(state.board(command.unit)), "That unit cannot arrive that way.")
    draft.require_idle()
    require(
        (way and way.any_phase) or in_its_movement_phase(state, command.unit),
        "A unit arrives in its own Movement phase.",
    )
    moves.activate(draft, command.unit)
    _set(
        draft,
        Strike(
            command.unit,
            command.way,
            already=tuple(m.id for m in state.models.values() if m.unit == command.unit and m.track),
        ),
    )
    if (down := state.models.get(state.newcomer)) and down in state.models_of(None):
        # The first model was put down before the tap.
        for lead in [model for model in waiting if model.base == down.base][:1]:
            draft.change([replace(down, id=lead.id, unit=lead.unit)], forget=[down])
    advance(draft)


def cancel(draft: Draft, _command: CancelStrike) -> None:
    strike = _current(draft)
    require(strike.may_cancel, "The dice have been rolled, and they stand.")
    draft.mark(strike.unit, remove=["Dropped"])
    _end(draft, strike, "reserve")


def _end(draft: Draft, strike: Strike, status: Literal["reserve", "casualty"]) -> None:
    draft.take_off([model for model in draft.state.models.values() if draft.state.is_arriving(model)], status)
    draft.close("arrival", strike.unit, "It did not arrive")
    draft.close("placement", strike.unit, "It did not arrive")
    procedures.drop(draft)
    _set(draft, None)


def reopen(draft: Draft, shifted: Sequence[Model]) -> None:
    """A unit that may not move after arriving can still be tidied, until another unit acts."""
    state, strike = draft.state, draft.state.landed
    if not strike or state.procedure or state.acting != strike.unit or strike.unit in state.gaits:
        return
    own = (m for m in shifted if m.unit == strike.unit and m.start)
    tidied = any(math.dist(m.footprint.centre, state.models[m.id].footprint.centre) >= moves.KNOCK for m in own)
    if tidied and "Arrived" in state.statuses.get(strike.unit, ()) and state.way(strike).may_be_tidied:
        draft.mark(strike.unit, remove=["Arrived"])
        _set(draft, strike)


def advance(draft: Draft) -> None:
    """Goes on as far as the table allows."""
    if draft.state.paused:
        return
    if (strike := draft.state.strike) and not strike.rolled:
        _check_start(draft, strike)
    if (strike := draft.state.strike) and strike.rolled and strike.landing and not strike.landing.lead_lost:
        _check_landed(draft, strike)
    if (strike := draft.state.strike) and strike.stage == "others":
        _check_others(draft, strike)


def _check_start(draft: Draft, strike: Strike) -> None:
    state, way = draft.state, draft.state.way(strike)
    down, board = state.arriving(), state.board(strike.unit)
    lead = next((model for model in down if model.id == strike.lead), down[0] if down else None) if way.lead else None
    lifted = strike.lead is not None and state.models[strike.lead].status == "unseen"
    if strike.aim and (lifted or (lead and lead.footprint == strike.aim)):
        return  # it may be in the player's hand already, ready for the scatter
    waived = [call.rulings[0] for call in state.calls if call.waived and call.unit == strike.unit]
    rulings = [r for r in way.may(board) if r.verdict == "illegal" and r not in waived]
    rulings += judge_places([lead.footprint], way.lead(board), board) if lead and way.lead else []
    fault = (
        rulings and draft.call("arrival", strike.unit, rulings, f"The lead model is down. {rulings[0].text}").is_fault
    )
    if not rulings:
        draft.close("arrival", strike.unit, "It may arrive")
    if fault or (way.lead and not lead):
        procedures.drop(draft)
        _set(draft, replace(strike, stage="lead", lead=lead.id if lead else None, aim=None, landing=None))
    elif lead:
        _set(draft, replace(strike, stage="dice", lead=lead.id, aim=lead.footprint, landing=None))
        _land(draft, Procedure(way.name, strike.unit))
    else:
        _set(draft, replace(strike, stage="others"))


def land(draft: Draft, procedure: Procedure) -> None:
    """With one more answer."""
    _set(draft, replace(_current(draft), rolled=True))
    _land(draft, procedure)
    advance(draft)


def _land(draft: Draft, procedure: Procedure) -> None:
    strike = _current(draft)
    way, aim = draft.state.way(strike), strike.aim
    assert aim and strike.lead is not None
    if not (done := procedures.run(draft, procedure, lambda scene: way.land(aim, scene))):
        return
    landing = done[1]
    if landing.outcome == "misplaced":  # the old aim stands until the opponent has moved the model
        _set(draft, Strike(strike.unit, "misplaced", lead=strike.lead, aim=aim))
    elif landing.outcome != "arrived":
        _end(draft, strike, "reserve" if landing.outcome == "delayed" else "casualty")
    elif landing.lead_lost:
        draft.take_off([draft.state.models[strike.lead]], "casualty")
        _set(draft, replace(strike, stage="others", landing=landing))
    else:
        _set(draft, replace(strike, stage="landing" if strike.rolled else "others", landing=landing))


def _check_landed(draft: Draft, strike: Strike) -> None:
    assert strike.landing
    spot, down = strike.landing.lead, sorted(draft.state.arriving(), key=lambda m: m.id != strike.lead)
    offsets = {model.id: math.dist(model.footprint.centre, spot.centre) for model in down if model.base == spot.base}
    lead = next((model for model, offset in offsets.items() if offset <= ON_THE_SPOT), None)
    if lead and strike.stage == "landing":
        draft.note(f"The lead model has landed, {tape(offsets[lead])} from the spot", strike.unit)
    # If it leaves the spot again, the others wait for it.
    _set(draft, replace(strike, stage="others", lead=lead) if lead else replace(strike, stage="landing"))


def accept_lead(draft: Draft, _command: AcceptLead) -> None:
    strike = _current(draft, "landing")
    lead = draft.state.models[strike.lead or 0]
    require(lead.status == "on_table", "Put the lead model down first.")
    assert strike.landing
    draft.note("The players accept the lead model where it stands", strike.unit)
    _set(draft, replace(strike, stage="others", landing=replace(strike.landing, lead=lead.footprint)))
    advance(draft)


def still_to_place(state: State) -> list[Model]:
    return state.arriving("unseen") + state.arriving("reserve")


def _check_others(draft: Draft, strike: Strike, giving_up: bool = False) -> None:
    state, way, missing = draft.state, draft.state.way(strike), still_to_place(draft.state)
    if any(model.id == strike.lead for model in missing):
        return
    placed = [model.footprint for model in state.arriving() if model.id != strike.lead]
    last, board = state.last_call("placement", strike.unit), state.board(strike.unit)
    giving_up |= bool(last and last.waived and last.rulings[0].text in GIVING_UP)
    lost = [model.footprint for model in missing] if giving_up or not missing else None
    rulings = judge_others(way, state.as_landed(strike), placed, lost, board)
    rulings = [r for r in rulings if r.verdict != "too_close" or r.allowed]  # bases may touch
    text = f"{len(placed)} of {len(placed) + len(missing)}{' others' * bool(way.lead)} placed"
    if not rulings:
        draft.close("placement", strike.unit, text)
    if (rulings and draft.call("placement", strike.unit, rulings, text).is_fault) or lost is None:
        return
    draft.change(replace(model, status="casualty") for model in missing)
    draft.change(replace(model, start=model.footprint) for model in state.arriving())
    draft.mark(strike.unit, *["Arrived"] * (not way.then_moves), remove=["Ongoing Reserves", TO_DEPLOY])
    draft.emit(Posted(unit=strike.unit, posting=Posting(joined=board.squad.posting.joined)))
    rule, afterwards = way.afterwards(board)
    text = f"Arrived{f', with {len(missing)} lost' * bool(missing)}. {afterwards}"
    draft.note(text, strike.unit, [Ruling(rule, "legal", text)])
    _set(draft, None)


def give_up_rest(draft: Draft, _command: GiveUpRest) -> None:
    _check_others(draft, _current(draft, "others"), giving_up=True)
