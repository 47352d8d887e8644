"""A state and a command give events. A command that cannot be obeyed raises BadInputError."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from referee.game import actions, arrivals, commands, moves, phases, sightings, units
from referee.game.draft import Draft
from referee.game.events import Event
from referee.game.state import State

_HANDLERS: dict[type, Callable[[Draft, Any], None]] = {
    commands.Begin: phases.begin,
    commands.NextPhase: phases.next_phase,
    commands.JumpTo: phases.jump_to,
    commands.SetRules: phases.set_rules,
    commands.SetLeeway: phases.set_leeway,
    commands.Waive: phases.waive,
    commands.Sight: sightings.sight,
    commands.FormUnit: units.form_unit,
    commands.Assign: units.assign,
    commands.Disband: units.disband,
    commands.Dismiss: units.dismiss,
    commands.MarkCasualties: units.mark_casualties,
    commands.PickFloor: units.pick_floor,
    commands.PlaceByHand: sightings.place_by_hand,
    commands.GiveOrder: moves.give_order,
    commands.FinishUnit: moves.finish_unit,
    commands.DeclareStrike: arrivals.declare,
    commands.CancelStrike: arrivals.cancel,
    commands.Act: actions.act,
    commands.GiveAnswer: actions.give_answer,
    commands.CancelAction: actions.cancel,
    commands.AcceptLead: arrivals.accept_lead,
    commands.GiveUpRest: arrivals.give_up_rest,
}


def decide(state: State, command: commands.Command) -> list[Event]:
    draft = Draft(state)
    _HANDLERS[type(command)](draft, command)
    return draft.events
