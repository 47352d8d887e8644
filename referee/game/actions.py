"""Actions that players start, and their answers to what the referee asks."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from referee.game import arrivals, moves, phases, procedures
from referee.game.commands import Act, CancelAction, GiveAnswer
from referee.game.draft import Draft, require
from referee.game.events import Rolled
from referee.game.state import Procedure, State, Throw
from referee.rules.actions import actions_of
from referee.rules.dice import Roll
from referee.rules.scene import Answer, Question, Scene

MOST_ANSWERED = 20_000


def offered(state: State, unit: int | None) -> dict[str, Callable[[Scene], object]]:
    board, actions = state.board(unit), actions_of(state.system).values()
    if unit is None:
        return {action.name: action.run for action in actions if not action.offered}
    own = {action.name: action.run for action in actions if action.offered and action.offered(board)}
    last = state.last_call("move", unit)
    if last and moves.TERRAIN_LOSSES in last.offers:
        own[moves.TERRAIN_LOSSES] = lambda scene: moves.terrain_losses(state, unit, scene)
    return own


def act(draft: Draft, command: Act) -> None:
    draft.require_idle()
    if command.unit is not None:
        draft.require_unit(command.unit)
    require(command.action in offered(draft.state, command.unit), "That cannot be done just now.")
    _go_on(draft, Procedure(command.action, command.unit))


def _go_on(draft: Draft, procedure: Procedure) -> None:
    if not (body := offered(draft.state, procedure.unit).get(procedure.action)):
        procedures.drop(draft)  # the unit has left the table meanwhile
    elif (done := procedures.run(draft, procedure, body)) and done[0].gait and procedure.unit is not None:
        moves.grant(draft, procedure.unit, done[0].gait)


def _fits(answer: Answer, question: Question, state: State) -> bool:
    match question.kind, answer:
        case "dice", Roll(d6, scatter):
            return len(d6) == question.d6 and len(scatter) in (question.scatter, 0) and bool(d6 or scatter)
        case "yes_no", bool():
            return True
        case "number", int(number):
            return not isinstance(number, bool) and 0 <= number <= MOST_ANSWERED
        case "point", (x, y):
            return 0 <= x <= state.size[0] and 0 <= y <= state.size[1]
    return answer in question.options


def give_answer(draft: Draft, command: GiveAnswer) -> None:
    procedure, answer = draft.state.procedure, command.answer
    question = procedure.question if procedure and procedure.number == command.question else None
    if not (procedure and question and _fits(answer, question, draft.state)):
        require(command.source == "device", "That does not answer what is being asked.")
        return  # a roll that nobody asked for is recorded, and not used
    if isinstance(answer, Roll):
        side = draft.state.units[procedure.unit].side if procedure.unit else None
        draft.emit(Rolled(throw=Throw(answer, command.source, side, question.text)))
    procedure = replace(procedure, answers={**procedure.answers, question.text: answer})
    resume = (
        arrivals.land if draft.state.strike else phases.end_phase if procedure.action == phases.END_PHASE else _go_on
    )
    resume(draft, procedure)


def cancel(draft: Draft, _command: CancelAction) -> None:
    require(not draft.state.strike, "An arrival's dice cannot be called off.")
    procedures.drop(draft)
