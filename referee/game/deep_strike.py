"""A Deep Strike, step by step: the lead model, the dice, the landing, the others."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Literal

from calibration.shapes import inches
from referee.game import moves
from referee.game.commands import AcceptLead, CallLanding, CancelStrike, DeclareStrike, GiveRoll, GiveUpRest
from referee.game.draft import Draft, require
from referee.game.events import RollAsked, Rolled, StrikeChanged
from referee.game.state import Model, RollRequest, Strike
from referee.rules.li import deep_strike as rules
from referee.rules.li.deep_strike import Landing
from referee.rules.ruling import Ruling, tape

ON_THE_SPOT = inches(0.5)


def declare(draft: Draft, command: DeclareStrike) -> None:
    state = draft.state
    require(state.models_of(command.unit, "reserve"), "That unit is not in Reserve.")
    require(not state.strike, "Finish the Deep Strike in progress first.")
    require(state.phase == "movement", "A Deep Strike is made in the Movement phase (LI-DS-3).")
    moves.activate(draft, command.unit)
    draft.emit(StrikeChanged(strike=Strike(command.unit)))
    waiting = state.models_of(command.unit, "reserve")
    if state.newcomer in state.models and (down := state.models[state.newcomer]) in state.models_of(None):
        # The lead model was put down before the tap.
        for lead in [model for model in waiting if model.base == down.base][:1]:
            draft.change([replace(down, id=lead.id, unit=lead.unit)], forget=[down])
    advance(draft)


def cancel(draft: Draft, _command: CancelStrike) -> None:
    strike = _at(draft, "lead", "dice")
    models = [model for model in draft.state.models.values() if model.unit == strike.unit]
    _release(draft, models, "reserve")
    draft.close("deep_strike", strike.unit, "Stays in Reserve")
    draft.emit(RollAsked(request=None))
    draft.emit(StrikeChanged(strike=None))


def _release(draft: Draft, models: list[Model], status: Literal["reserve", "casualty"]) -> None:
    """Whatever is still on the table is a loose base until it is picked up."""
    first = max(draft.state.models) + 1
    left = [replace(m, id=first + n, unit=None) for n, m in enumerate(models) if m.status == "on_table"]
    draft.change([*(Model(m.id, m.base, status, m.unit) for m in models), *left])


def _at(draft: Draft, *stages: str) -> Strike:
    strike = draft.state.strike
    require(strike and strike.stage in stages, "The Deep Strike is not at that step.")
    assert strike
    return strike


def advance(draft: Draft) -> None:
    """Goes on as far as the table allows."""
    if (strike := draft.state.strike) and strike.stage in ("lead", "dice"):
        _check_lead(draft, strike)
    if (strike := draft.state.strike) and strike.stage in ("landing", "others"):
        _check_landed(draft, strike)
    if (strike := draft.state.strike) and strike.stage == "others":
        _check_others(draft, strike)


def _check_lead(draft: Draft, strike: Strike) -> None:
    state = draft.state
    down, board = state.models_of(strike.unit), state.board(strike.unit)
    lead = next((model for model in down if model.id == strike.lead), down[0] if down else None)
    if strike.stage == "dice" and (not lead or lead.footprint == strike.aim):
        return  # it may be in the player's hand already, ready for the scatter
    rulings = rules.may_land(state.units[strike.unit], state.order(strike.unit), board)
    waived = [call.rulings[0] for call in state.calls if call.waived and call.unit == strike.unit]
    rulings = [breach for breach in rulings if breach not in waived]
    rulings += rules.judge_aim(lead.footprint, board) if lead else []
    if not rulings:
        return
    call = draft.call("deep_strike", strike.unit, rulings, f"The lead model is down. {rulings[0].text}")
    if lead and not call.is_fault:
        changed = replace(strike, stage="dice", lead=lead.id, aim=lead.footprint)
        if not state.request:
            draft.emit(RollAsked(request=RollRequest(state.requests + 1, rules.D6, rules.SCATTER_DICE)))
    else:
        changed = replace(strike, stage="lead", lead=lead.id if lead else None, aim=None)
        if state.request:
            draft.emit(RollAsked(request=None))
    if changed != strike:
        draft.emit(StrikeChanged(strike=changed))


def give_roll(draft: Draft, command: GiveRoll) -> None:
    request, roll = draft.state.request, command.roll
    if not request or request != RollRequest(command.request, len(roll.d6), len(roll.scatter)):
        require(command.source == "device", "That is not the roll that is awaited.")
        return  # recorded, and not used
    strike = _at(draft, "dice")
    assert strike.aim
    draft.emit(Rolled(roll=roll, source=command.source))
    landing = rules.land(strike.aim, roll, draft.state.board(strike.unit))
    text = ". ".join([f"Rolled {roll}", *(ruling.text for ruling in landing.rulings)])
    draft.call("scatter", strike.unit, landing.rulings, text)
    if landing.doubtful:
        draft.emit(StrikeChanged(strike=replace(strike, stage="doubt", landing=landing)))
    else:
        _come_down(draft, strike, landing)


def call_landing(draft: Draft, command: CallLanding) -> None:
    strike = _at(draft, "doubt")
    assert strike.landing
    text = "The players find that it " + ("is destroyed" if command.destroyed else "lands safely")
    draft.call("scatter", strike.unit, [Ruling("LI-DS-6", "legal", text)])
    _come_down(draft, strike, replace(strike.landing, destroyed=command.destroyed))


def _come_down(draft: Draft, strike: Strike, landing: Landing) -> None:
    if landing.destroyed:
        _release(draft, [model for model in draft.state.models.values() if model.unit == strike.unit], "casualty")
        draft.emit(StrikeChanged(strike=None))
    else:
        draft.emit(StrikeChanged(strike=replace(strike, stage="landing", landing=landing)))
        advance(draft)


def _check_landed(draft: Draft, strike: Strike) -> None:
    assert strike.landing
    spot, down = strike.landing.lead, sorted(draft.state.models_of(strike.unit), key=lambda m: m.id != strike.lead)
    lead = next(
        (m for m in down if m.base == spot.base and math.dist(m.footprint.centre, spot.centre) <= ON_THE_SPOT), None
    )
    if lead and strike.stage == "landing":
        draft.note(
            f"The lead model has landed, {tape(math.dist(lead.footprint.centre, spot.centre))} from the spot",
            strike.unit,
        )
    # If it leaves the spot again, the others wait for it.
    changed = replace(strike, stage="others", lead=lead.id) if lead else replace(strike, stage="landing")
    if changed != strike:
        draft.emit(StrikeChanged(strike=changed))


def accept_lead(draft: Draft, _command: AcceptLead) -> None:
    strike = _at(draft, "landing")
    require(any(m.id == strike.lead for m in draft.state.models_of(strike.unit)), "Put the lead model down first.")
    draft.note("The players accept the lead model where it stands", strike.unit)
    assert strike.landing and strike.lead is not None
    landing = replace(strike.landing, lead=draft.state.models[strike.lead].footprint)
    draft.emit(StrikeChanged(strike=replace(strike, stage="others", landing=landing)))
    advance(draft)


def _check_others(draft: Draft, strike: Strike, giving_up: bool = False) -> None:
    state = draft.state
    assert strike.lead is not None
    lead, board = state.models[strike.lead], state.board(strike.unit)
    placed = [model.footprint for model in state.models_of(strike.unit) if model.id != lead.id]
    missing = state.models_of(strike.unit, "reserve") + state.models_of(strike.unit, "unseen")
    rulings = rules.judge_followers(lead.footprint, placed, board)
    last = state.last_call("placement", strike.unit)
    giving_up |= bool(missing and last and last.waived and last.rulings[0].rule == "LI-DS-9")
    if giving_up:
        rulings += rules.judge_lost([model.footprint for model in missing], lead.footprint, placed, board)
    rulings = [r for r in rulings if r.verdict != "too_close" or r.rule != "GEN-2"]  # bases may touch
    text = f"{len(placed)} of the other {len(placed) + len(missing)} placed"
    if (rulings and draft.call("placement", strike.unit, rulings, text).is_fault) or (missing and not giving_up):
        return
    draft.change(replace(model, status="casualty") for model in missing)
    draft.change(replace(model, start=model.footprint) for model in state.models_of(strike.unit))
    text = f"Arrived{f', with {len(missing)} destroyed' * bool(missing)}. It may move now, and fire later"
    draft.note(text, strike.unit, [Ruling("LI-DS-10", "legal", text)])
    draft.emit(StrikeChanged(strike=None))


def give_up_rest(draft: Draft, _command: GiveUpRest) -> None:
    _check_others(draft, _at(draft, "others"), giving_up=True)
