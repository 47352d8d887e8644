"""Actions that players start, and their answers to what the referee asks."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cache

from referee.follow.acts.timing import Timing
from referee.follow.records import Model
from referee.game import corrections, move_calls, procedures, unknown_moves
from referee.game.commands import (
    CancelAction,
    Dismiss,
    GiveAnswer,
    MarkObjectives,
    NextPhase,
    Ready,
    TakeAction,
    arrivals,
    orders,
    turns,
    units,
)
from referee.game.deployment import learning
from referee.game.draft import Draft, require
from referee.game.events import Called, Rolled
from referee.game.records import EnteredRoll, Procedure
from referee.game.state import State
from referee.rules.actions import PLACE_OBJECTIVE, actions_of
from referee.rules.core.board import OVER, Board
from referee.rules.core.dice import Roll
from referee.rules.core.effects import Declare, EndGame, GoFirst
from referee.rules.core.scene import Scene
from referee.rules.movement.kinds import When
from referee.rules.movement.rulings import losses
from referee.rules.system import Action
from referee.rules.systems.catalogue import SYSTEMS, RuleSet


@cache
def _all_of(rules: RuleSet) -> dict[str, Action]:
    return actions_of(SYSTEMS[rules])


def _move_losses(state: State, unit: int) -> Action:
    def run(scene: Scene) -> None:
        act = state.latest_act(unit)
        judged = move_calls.judge(state, act) if act and not act.arrival else None
        if not (judged and losses(judged, scene)) and not scene.rulings:
            scene.say("", "Nobody is lost")

    return Action(move_calls.MOVE_LOSSES, "Roll for its losses", run)


def offered(state: State, board: Board) -> dict[str, Action]:
    """The actions that are offered to the board's own unit, or for the table if it has none."""
    actions = _all_of(state.rules).values()
    if board.own is None:
        return {action.id: action for action in actions if not action.offered and action.applies(board)}
    own = {action.id: action for action in actions if action.offered and action.offered(board)}
    last = state.last_call("move", board.own)
    if last and move_calls.MOVE_LOSSES in last.offers:
        own[move_calls.MOVE_LOSSES] = _move_losses(state, board.own)
    if giving := unknown_moves.giving(state, board.own):
        own[giving.id] = giving
    return own


def name_of(state: State, action: str) -> str:
    if action == procedures.END_PHASE:
        return step.name if (step := state.system.step(state.turn.phase)) else "Moving on"
    if action == unknown_moves.GIVE_MOVE:
        return "Give its Move"
    return known.name if (known := _all_of(state.rules).get(action)) else "Roll for its losses"


def held_up_by(state: State) -> str:
    """Why no action can be started just now, if none can. One that was only opened gives way to another."""
    if state.is_rolling:
        return "Finish what is being rolled for first."
    return "Roll for the scatter first." if state.procedure and state.procedure.action == procedures.SCATTER else ""


def _require_no_roll(state: State) -> None:
    require(not held_up_by(state), held_up_by(state))


def take(draft: Draft, command: TakeAction) -> None:
    _require_no_roll(draft.state)
    unit = None if command.unit is None else draft.require_unit(command.unit)
    action = offered(draft.state, draft.state.board(unit)).get(command.action)
    require(action, "That cannot be done just now.")
    assert action
    if unit and action.phase and not draft.state.setting_up:
        turn, _ = min(Timing(draft.state, unit).of(When(phases=(action.phase,))), key=lambda each: each[1])
        if turn != draft.state.turn:
            turns.finish(draft)
            turns.play_on_to(draft, turn)
    procedures.drop(draft)
    _go_on(draft, Procedure(command.action, unit), draft.state)


def tokens(state: State) -> list[Model]:
    """What lies flat, in no unit, and could be made an objective."""
    if not state.system.claim:
        return []
    objectives = [marker.at for marker in state.markers if marker.kind == "objective"]
    flat = (model for model in state.models_of(None) if model.track and model.track.flat)
    return [m for m in flat if all(math.dist(m.footprint.centre, at) > m.base.reach for at in objectives)]


def mark_objectives(draft: Draft, command: MarkObjectives) -> None:
    """Each base is placed as the rule set places an objective, and is no longer taken for a model."""
    _require_no_roll(draft.state)
    require(draft.state.system.claim, f"{draft.state.system.name} has no objectives.")
    models = draft.models(command.models)
    require(all(model.status == "on_table" and not model.unit for model in models), "That is no longer a loose token.")
    procedures.drop(draft)
    for model in sorted(models, key=lambda each: each.footprint.centre):  # so that they are numbered across the table
        units.dismiss(draft, Dismiss(models=(model.id,)))
        _go_on(draft, Procedure(PLACE_OBJECTIVE, None, (model.footprint.centre,)), draft.state)
        if draft.state.procedure:  # it breaks a rule. The others are offered again once the players have answered
            break


def _done_with(draft: Draft, procedure: Procedure) -> None:
    """Closes the call that asked for this procedure."""
    for call in list(draft.state.standing.values()):
        if call.unit == procedure.unit and procedure.action in call.offers and call.topic == "due":
            draft.close(call)
        elif (
            call.unit == procedure.unit
            and procedure.action == move_calls.MOVE_LOSSES
            and call.topic != "due"
            and call.offers
        ):
            draft.emit(Called(call=replace(call, offers=(), amber=False, text=call.text.partition(". ")[0])))


def _go_on(draft: Draft, procedure: Procedure, began: State) -> None:
    board = began.board(procedure.unit)
    if not (action := offered(began, board).get(procedure.action)):
        procedures.drop(draft)
        return
    if not (done := procedures.run(draft, procedure, board, action.run)):
        return
    _done_with(draft, procedure)
    if procedure.action == unknown_moves.GIVE_MOVE and isinstance(done[1], dict):
        corrections.review(draft, unknown_moves.take(draft, done[1]))
    effects = done[0].effects
    if EndGame() in effects:
        turns.finish(draft)
        turns.enter(draft, replace(draft.state.turn, phase=OVER))
    for declared in (effect for effect in effects if isinstance(effect, Declare)):
        corrections.apply_intent(draft, declared.unit)
    if effects and procedure.unit:
        corrections.review(draft, [draft.state.host_of(procedure.unit)])


def next_phase(draft: Draft, command: NextPhase) -> None:
    require(draft.state.turn.phase != OVER, "The game is over. Correct the turn to play on.")
    require(not draft.state.is_rolling, "Finish what is being rolled for first.")
    procedures.drop(draft)
    giving = draft.state.system.orders
    if giving and draft.state.turn.phase == giving.phase and draft.state.orders_are_secret:
        is_entered = any(draft.state.latest_order(unit)[1] for unit in draft.state.sheets)
        require(not is_entered, "Secret Orders have been entered, so this phase ends when you are both ready.")
        orders.say_ready(draft, Ready(by=command.by))
        return
    learning.learn(draft, (), is_over=True)
    shown = replace(draft.state.turn, phase=draft.state.phase)
    turns.finish(draft)
    if shown.phase != draft.state.turn.phase and shown.index == draft.state.turn.index:
        turns.play_on_to(draft, shown)
    end_phase(draft)


def end_phase(draft: Draft) -> None:
    """Ends the phase, and waits for any dice or answers that the rules want then."""
    _end_phase(draft, Procedure(procedures.END_PHASE, None), draft.state)


def _end_phase(draft: Draft, procedure: Procedure, began: State) -> None:
    turn, system = began.turn, began.system
    finish = next((step.finish for step in system.setup if step.id == turn.phase), system.end_phase)
    if not (done := procedures.run(draft, procedure, began.board(None, turn), finish)):
        return
    effects = done[0].effects
    if EndGame() in effects:
        turns.enter(draft, replace(draft.state.turn, phase=OVER))
    elif draft.state.turn == turn:  # or else the table has moved the game on meanwhile
        for first in (effect.side for effect in effects if isinstance(effect, GoFirst)):
            turn = replace(turn, side=first, first=first)
        turns.enter(draft, turns.following(began, turn))


def give_answer(draft: Draft, command: GiveAnswer) -> None:
    state, answer = draft.state, command.answer
    procedure = state.procedure if state.procedure and state.procedure.number == command.question else None
    if not (procedure and procedure.question and procedure.question.takes(answer, state.size)):
        require(command.source == "device", "That does not answer what is being asked.")
        return  # a roll that nobody asked for is recorded, and not used
    if isinstance(answer, Roll):
        side = state.units[procedure.unit].side if procedure.unit else None
        draft.emit(Rolled(throw=EnteredRoll(answer, command.source, side, procedure.question.text)))
    procedure = replace(procedure, answers=(*procedure.answers, answer))
    if procedure.action == procedures.SCATTER:
        arrivals.answer(draft, procedure)
    elif procedure.action == procedures.END_PHASE:
        _end_phase(draft, procedure, state.began or state)
    else:
        _go_on(draft, procedure, state.began or state)


def cancel(draft: Draft, _command: CancelAction) -> None:
    procedure = draft.state.procedure
    require(not (procedure and procedure.has_rolled), "Dice have been rolled, and they stand. Finish it, or Undo.")
    procedures.drop(draft)
