"""The round, the phase, and what players agree."""

from __future__ import annotations

from dataclasses import replace

from referee.game import deep_strike, moves
from referee.game.commands import Begin, NextPhase, Redeploy, SetLeeway, Waive
from referee.game.draft import Draft, require
from referee.game.events import Called, LeewaySet, PhaseBegan, TableSet
from referee.game.state import Phase


def begin(draft: Draft, command: Begin) -> None:
    draft.emit(TableSet(size=command.size, terrain=(), sighted=False))


def next_phase(draft: Draft, _command: NextPhase) -> None:
    state = draft.state
    require(not state.strike, "Finish or cancel the Deep Strike first.")
    require(not state.faults, "A fault is open. Mend it on the table, or waive it.")
    moves.activate(draft, None)
    if not draft.state.faults:  # the last unit may have finished out of coherency
        _enter(draft, state.round + (state.phase == "combat"), "combat" if state.phase == "movement" else "movement")


def redeploy(draft: Draft, _command: Redeploy) -> None:
    require(draft.state.round == 1 and not draft.state.strike, "Deployment is over.")
    _enter(draft, 1, "deployment")


def _enter(draft: Draft, round: int, phase: Phase) -> None:
    draft.emit(PhaseBegan(round=round, phase=phase))
    if phase == "movement":
        placed = [model for model in draft.state.models.values() if model.status in ("on_table", "unseen")]
        draft.change(replace(model, start=model.footprint) for model in placed)
        draft.change((), forget=draft.state.models_of(None, "unseen"))


def set_leeway(draft: Draft, command: SetLeeway) -> None:
    draft.emit(LeewaySet(leeway=command.leeway))
    for unit in draft.state.units:
        if draft.state.last_call("move", unit):
            moves.judge(draft, unit)
    deep_strike.advance(draft)


def waive(draft: Draft, command: Waive) -> None:
    call = draft.state.standing.get(command.matter)
    require(call and call.is_fault, "That fault is no longer open.")
    assert call
    draft.emit(Called(call=replace(call, waived=True)))
    deep_strike.advance(draft)
