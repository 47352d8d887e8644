"""Guided set-up: a step asks its questions by itself, so that players only answer."""

from __future__ import annotations

from referee.game import procedures
from referee.game.commands import CancelAction, Command, JumpTo, NextPhase, SetRules, TakeAction, Undo, actions
from referee.game.draft import Draft
from referee.game.state import State


def _has_got_on(before: State, now: State) -> bool:
    """Whether the set-up has reached another step, or got further in this one. A refused step does not ask again."""
    if (before.rules, before.turn.phase, before.markers) != (now.rules, now.turn.phase, now.markers):
        return True
    return bool(before.procedure and before.procedure.action != procedures.END_PHASE)


def lead_on(draft: Draft, before: State, command: Command) -> None:
    """Players who cancel, undo or jump have taken over, and are left to the step's buttons."""
    if isinstance(command, CancelAction | Undo | JumpTo) or not draft.state.setting_up or draft.state.paused:
        return
    if isinstance(command, SetRules) and not command.guided:
        return
    while not draft.state.procedure and _has_got_on(before, draft.state):
        before = draft.state
        if (due := procedures.opened_by_the_step(before)) == procedures.END_PHASE:
            actions.next_phase(draft, NextPhase())
        elif due:
            actions.take(draft, TakeAction(action=due))
