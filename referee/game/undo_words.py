"""What a tap did, in words that follow "Undo". They give no secret Order away."""

from __future__ import annotations

from referee.game import commands
from referee.game.commands import actions, secondaries
from referee.game.queries.turn_names import phase_name, turn_name
from referee.game.state import State
from referee.rules.core.board import OVER
from referee.rules.core.dice import Roll
from referee.rules.core.units import SIDE_NAMES, Side

_OF_A_UNIT: dict[type, str] = {
    commands.EditUnit: "the change to {}",
    commands.AddRule: "the new rule for {}",
    commands.Assign: "giving models to {}",
    commands.Detach: "parting {} from its unit",
    commands.Disband: "disbanding {}",
    commands.GiveOrder: "the Order for {}",
    commands.Arrive: "the arrival of {}",
}


def _points(side: Side, points: int) -> str:
    return f"{SIDE_NAMES[side]}'s {points} point{'' if points == 1 else 's'}"


def _of_the_turn(command: commands.NextPhase | commands.JumpTo, before: State, after: State) -> str:
    if after.turn.phase == OVER or (isinstance(command, commands.JumpTo) and command.phase == OVER):
        return "ending the game"
    if isinstance(command, commands.NextPhase):
        return f"ending {phase_name(before.phase)}"
    is_the_same_turn = turn_name(before) == turn_name(after)
    return f"the change to {phase_name(after.turn.phase) if is_the_same_turn else turn_name(after)}"


def of(command: commands.Command, before: State, after: State) -> str:
    """Words for what Undo would take back. They are empty if there is nothing to add to the command's own name."""
    unit = getattr(command, "unit", None)
    title = before.title(unit) if unit and unit in before.units else ""
    match command:
        case commands.NextPhase() | commands.JumpTo():
            return _of_the_turn(command, before, after)
        case commands.TakeAction():
            return actions.name_of(before, command.action) + (f" for {title}" if title else "")
        case commands.GiveAnswer() if isinstance(command.answer, Roll):
            return "the roll"
        case commands.Ready() if command.by is not None:
            return f"{SIDE_NAMES[command.by]}'s being ready"
        case commands.AddScore() if command.points < 0:
            return f"taking back {_points(command.side, before.score[command.side] - after.score[command.side])}"
        case commands.AddScore():
            return _points(command.side, command.points)
        case commands.AddCommandPoint():
            return f"{SIDE_NAMES[command.side]}'s {'extra' if command.points > 0 else 'spent'} command point"
        case commands.HoldSecondary() if command.choice:
            return f"the pick for {secondaries.card_named(before, command.card).name}"
        case commands.HoldSecondary():
            return f"{'drawing' if command.held else 'discarding'} {secondaries.card_named(before, command.card).name}"
        case commands.ScoreSecondary():
            return f"scoring {secondaries.card_named(before, command.card).name}"
        case commands.StrikeScore():
            return f"taking back {_points(before.scored[command.score].side, before.scored[command.score].points)}"
        case commands.Muster():
            return f"{'the change to' if command.corrects else 'adding'} {SIDE_NAMES[command.side]}'s army"
        case commands.FormUnit():
            return f"adding {SIDE_NAMES[command.side]}'s {command.name}"
        case commands.Waive() if at_fault := before.standing[command.matter].unit:
            return f"allowing the fault of {before.title(at_fault)}"
        case commands.Reread():
            return f"correcting the move of {before.title(before.acts[command.act].unit)}"
        case commands.FinishUnit() if before.acting:
            return f"finishing {before.title(before.acting)}"
        case commands.MarkCasualties():
            return "the casualty" if len(command.models) == 1 else f"{len(command.models)} casualties"
    return _OF_A_UNIT.get(type(command), "").format(title) if title else ""
