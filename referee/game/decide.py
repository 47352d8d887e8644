"""A state and a command give events. A command that cannot be obeyed raises BadInputError."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from referee.game import actions, agreements, arrivals, commands, moves, pauses, phases, sightings, terrain, undo, units
from referee.game.draft import Draft, require
from referee.game.events import Event
from referee.game.state import State

_HANDLERS: dict[type, Callable[[Draft, Any], None]] = {
    commands.Begin: phases.begin,
    commands.NextPhase: phases.next_phase,
    commands.JumpTo: phases.jump_to,
    commands.SetRules: agreements.set_rules,
    commands.SetLeeway: agreements.set_leeway,
    commands.Waive: agreements.waive,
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
    commands.Muster: units.muster,
    commands.CountAsHere: sightings.count_as_here,
    commands.DescribePiece: terrain.describe,
    commands.DeletePiece: terrain.delete,
    commands.SetPause: pauses.set_pause,
    commands.Undo: undo.undo,
    commands.SwitchRule: agreements.switch_rule,
    commands.AddScore: agreements.add_score,
}
_WHILE_PAUSED = (
    commands.Sight,
    commands.SetRules,
    commands.SetPause,
    commands.GiveAnswer,
    commands.Assign,
    commands.Dismiss,
)


def decide(state: State, command: commands.Command) -> list[Event]:
    draft = Draft(state)
    require(not state.paused or isinstance(command, _WHILE_PAUSED), "The game is paused. Play on first.")
    _HANDLERS[type(command)](draft, command)
    return draft.events
