"""A state and a command give events. A command that cannot be obeyed raises BadInputError."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from referee.game import commands, returned_models, secrecy, undo_words, unknown_moves
from referee.game.commands import (
    accords,
    actions,
    agreements,
    armies,
    arrivals,
    clock,
    command_points,
    orders,
    pauses,
    queried,
    scoring,
    secondaries,
    sightings,
    steps,
    terrain,
    throws,
    turn_taps,
    turns,
    undo,
    units,
)
from referee.game.draft import Draft, require
from referee.game.events import BeamKept, Event, Tapped
from referee.game.state import State


class _Handler(NamedTuple):
    run: Callable[[Draft, Any], None]
    undone_as: str = ""  # if it can be undone, and `undo_words` has nothing more exact
    while_paused: bool = False
    once: bool = False  # doing it twice does harm, so a sender who has not seen the first is refused


_HANDLERS: dict[type, _Handler] = {
    commands.Begin: _Handler(turns.begin),
    commands.Sight: _Handler(sightings.sight, while_paused=True),
    commands.SeeThrow: _Handler(throws.see, while_paused=True),
    commands.FieldArmies: _Handler(armies.field),
    commands.NextPhase: _Handler(actions.next_phase, "ending the phase", once=True),
    commands.JumpTo: _Handler(turn_taps.jump_to, "the change of turn"),
    commands.EndTurn: _Handler(turn_taps.end_turn),
    commands.SetClock: _Handler(clock.set_clock, "setting the clock", while_paused=True),
    commands.PressClock: _Handler(clock.press),
    commands.StopClock: _Handler(clock.stop, while_paused=True),
    commands.SetRules: _Handler(agreements.set_rules, "the change of rules", while_paused=True),
    commands.SetLeeway: _Handler(agreements.set_leeway, "the change of margin"),
    commands.SwitchRule: _Handler(agreements.switch_rule, "switching a rule"),
    commands.Waive: _Handler(agreements.waive, "allowing the fault"),
    commands.SayAccord: _Handler(accords.say, "what was said of two units"),
    commands.AnswerAccord: _Handler(accords.answer, "the answer about two units"),
    commands.AddScore: _Handler(scoring.add_score, "the score", once=True),
    commands.AddCommandPoint: _Handler(command_points.add, "the command point", once=True),
    commands.HoldSecondary: _Handler(secondaries.hold, "the secondary"),
    commands.ScoreSecondary: _Handler(secondaries.score, "scoring the secondary", once=True),
    commands.SetMission: _Handler(scoring.set_mission, "the change to the mission"),
    commands.StrikeScore: _Handler(scoring.strike_score, "taking back the points"),
    commands.MarkObjectives: _Handler(actions.mark_objectives, "marking the objectives"),
    commands.Muster: _Handler(armies.muster, "adding the army", once=True),
    commands.FormUnit: _Handler(armies.form_unit, "making the unit", once=True),
    commands.EditUnit: _Handler(armies.edit_unit, "the change to the unit"),
    commands.AddRule: _Handler(armies.add_rule, "the new rule"),
    commands.Assign: _Handler(units.assign, "handing models over", while_paused=True),
    commands.Detach: _Handler(units.detach, "parting the character from its unit"),
    commands.Disband: _Handler(units.disband, "disbanding"),
    commands.Dismiss: _Handler(units.dismiss, "saying what is no model", while_paused=True),
    commands.MarkCasualties: _Handler(units.mark_casualties, "the casualties"),
    commands.PickFloor: _Handler(sightings.pick_floor, "picking a floor"),
    commands.PlaceByHand: _Handler(sightings.place_by_hand, "placing by hand", once=True),
    commands.CountAsHere: _Handler(sightings.count_as_here, "the wobbly model"),
    commands.GiveOrder: _Handler(orders.give_order, "the Order"),
    commands.Ready: _Handler(orders.say_ready, "being ready"),
    commands.FinishUnit: _Handler(turns.finish_unit, "finishing the unit"),
    commands.Reread: _Handler(queried.reread, "the change of move", once=True),
    commands.Arrive: _Handler(arrivals.declare, "the arrival"),
    commands.CancelArrival: _Handler(arrivals.cancel, "calling off the arrival"),
    commands.AcceptLead: _Handler(arrivals.accept_lead, "accepting the lead model"),
    commands.GiveUpRest: _Handler(arrivals.give_up_rest, "giving up the rest"),
    commands.TakeAction: _Handler(actions.take, "the action", once=True),
    commands.GiveAnswer: _Handler(actions.give_answer, "the answer", while_paused=True),
    commands.CorrectDie: _Handler(throws.correct, "correcting the die"),
    commands.UseThrow: _Handler(throws.use),
    commands.IgnoreThrow: _Handler(throws.ignore, "ignoring the throw"),
    commands.GiveThrow: _Handler(throws.give, while_paused=True),
    commands.SetLogo: _Handler(throws.set_logo, while_paused=True),
    commands.CancelAction: _Handler(actions.cancel, "cancelling"),
    commands.DescribePiece: _Handler(terrain.describe, "the change to terrain", once=True),
    commands.DeletePiece: _Handler(terrain.delete, "deleting terrain"),
    commands.SetPause: _Handler(pauses.set_pause, while_paused=True),
    commands.Undo: _Handler(undo.undo, once=True),
}


def key_of(command: commands.Command) -> str:
    """Taps with one key repeat each other."""
    about = (getattr(command, name, None) for name in ("side", "unit", "piece"))
    return ":".join([command.do, *(str(each) for each in about if each is not None)])


def _tap(state: State, after: State, command: commands.Command, handler: _Handler) -> Tapped:
    what = handler.undone_as and (undo_words.of(command, state, after) or handler.undone_as)
    # An action's answers are part of it, so they are undone with it.
    joins = isinstance(command, commands.GiveAnswer) and undo.began_the_procedure(state)
    secret = isinstance(command, commands.GiveOrder) and not orders.corrects_a_move(state, command)
    secret_of = command.by if secret and isinstance(command, commands.Tap) else None
    return Tapped(key=key_of(command), what=what, joins=joins, secret_of=secret_of)


def decide(state: State, command: commands.Command, now: float = 0) -> list[Event]:
    """`now` is the time in seconds, which only the chess clock heeds."""
    draft, handler = Draft(state, now), _HANDLERS[type(command)]
    require(handler.while_paused or not state.paused, "The game is paused. Resume it first.")
    if isinstance(command, commands.Tap) and handler.once and command.seen is not None:
        is_new = command.seen >= state.tapped.get(key_of(command), 0)
        require(is_new, "The game has just moved on, so that was not done. Tap again if you still mean it.")
    handler.run(draft, command)
    steps.lead_on(draft, state, command)
    if not isinstance(command, commands.Undo):  # which restores the score as it was, and scores no phase twice
        scoring.keep_up(draft, state)
    returned_models.keep_up(draft, state)
    accords.keep_up(draft)
    clock.keep_up(draft, state)
    unknown_moves.keep_up(draft, state)
    if isinstance(command, commands.Tap):
        secrecy.keep_orders_secret(state, draft.state, command)
    if draft.undone_as:
        return [Tapped(key=key_of(command), what=draft.undone_as, joins=draft.joins), *draft.events]
    if isinstance(command, commands.Tap) and not all(isinstance(event, BeamKept) for event in draft.events):
        return [_tap(state, draft.state, command, handler), *draft.events]
    return draft.events
