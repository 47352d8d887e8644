"""Undo reverts a player's action, never a sighting."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from calibration.tracks import Track
from referee.game import commands, sightings
from referee.game.draft import Draft, require
from referee.game.events import Event, ProcedureChanged, Undone, apply
from referee.game.state import State

MOST_UNDONE = 20
_NAMES: dict[type, str] = {
    commands.NextPhase: "ending the phase",
    commands.JumpTo: "the jump to this phase",
    commands.SetRules: "the change of rules",
    commands.SwitchRule: "switching a rule",
    commands.SetLeeway: "the change of leeway",
    commands.Waive: "the waiver",
    commands.AddScore: "the score",
    commands.Muster: "adding the army",
    commands.FormUnit: "making the unit",
    commands.Assign: "handing models over",
    commands.Disband: "disbanding",
    commands.Dismiss: "the dismissal",
    commands.MarkCasualties: "the casualties",
    commands.PickFloor: "picking a floor",
    commands.PlaceByHand: "placing by hand",
    commands.CountAsHere: "counting as here",
    commands.DescribePiece: "the change to terrain",
    commands.DeletePiece: "deleting terrain",
    commands.GiveOrder: "the Order",
    commands.FinishUnit: "finishing the unit",
    commands.DeclareStrike: "the arrival",
    commands.CancelStrike: "calling off the arrival",
    commands.AcceptLead: "accepting the lead model",
    commands.GiveUpRest: "giving up the rest",
    commands.CancelAction: "cancelling",
}


def after(state: State, command: commands.Command, events: Sequence[Event]) -> State:
    """One step on. An action's answers are part of it, so they are undone with it."""
    name = command.action if isinstance(command, commands.Act) else _NAMES.get(type(command))
    if name and events and not state.paused:
        state = replace(state, past=(*state.past[1 - MOST_UNDONE :], (name, replace(state, past=()))))
    return apply(state, events)


def takes_back_dice(state: State) -> bool:
    return bool(state.past) and state.past[-1][1].thrown != state.thrown


def _as_the_camera_has_it(now: Track, then: Track | None) -> bool:
    """Rather than as the action that is being undone left it."""
    return (now.footprint not in then.floors or now.floors != then.floors) if then else not now.by_hand


def undo(draft: Draft, command: commands.Undo) -> None:
    state = draft.state
    require(state.past, "There is nothing to undo.")
    require(command.dice_too or not takes_back_dice(state), "Dice have been rolled, and stand unless you both agree.")
    draft.emit(Undone())
    if procedure := draft.state.procedure:  # under a new number, so that the dice are rolled afresh
        draft.emit(ProcedureChanged(procedure=replace(procedure, number=state.questions + 1)))
    now, then = sightings.tracks_in(state), sightings.tracks_in(draft.state)
    since = tuple(t for t in now.values() if t != then.get(t.id) and _as_the_camera_has_it(t, then.get(t.id)))
    sightings.sight(draft, commands.Sight(tracks=since, gone=tuple(track for track in then if track not in now)))
    put_back = ". Put back whatever was moved or placed for it" * bool(since)
    draft.note(f"Undid {state.past[-1][0]}{put_back}")
