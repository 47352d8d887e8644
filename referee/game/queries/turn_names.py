"""The turn in the players' words, and the others that they may mean instead."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from referee.follow.acts.timing import has_begun, next_turn, position
from referee.follow.records import Turn
from referee.game import first_turn
from referee.game.commands import JumpTo
from referee.game.state import State
from referee.rules.core.board import MOVEMENT, OVER
from referee.rules.core.units import SIDE_NAMES, SIDES, opponent

_EITHER_WAY = 2  # turns. The follower is seldom further out, and the list can be opened again


@dataclass(frozen=True)
class TurnChoice:
    label: str
    group: Literal["earlier", "phase", "later", "end"]
    command: JumpTo
    is_now: bool = False


def phase_name(phase: str) -> str:
    return "Game over" if phase == OVER else phase.replace("_", " ").title()


def turn_name(state: State, turn: Turn | None = None) -> str:
    """Names the present turn, unless another is given."""
    turn = turn or state.turn
    if turn.phase not in state.system.phases:
        return "Game over" if turn.phase == OVER else "Setting up"
    takes_turns = not state.system.alternating and turn.first is not None
    return f"Round {turn.round}, {SIDE_NAMES[turn.side]}'s turn" if takes_turns else f"Round {turn.round}"


def _jump(turn: Turn) -> JumpTo:
    return JumpTo(round=turn.round, side=None if turn.first is None else turn.side, phase=turn.phase)


def _as_far_as_it_got(state: State, turn: Turn) -> Turn:
    """Going back to an earlier phase of it would call off what was done in the later ones."""
    passed = (each for act in state.acts.values() for each in (act.turn, act.before) if each.index == turn.index)
    phase = max([replace(turn, phase=MOVEMENT), *passed], key=lambda each: position(state, each)).phase
    return replace(turn, phase=phase)


def _before(state: State, turn: Turn) -> Turn:
    if state.system.alternating:
        return replace(turn, round=turn.round - 1)
    return replace(turn, round=turn.round - (turn.side == turn.first), side=opponent(turn.side))


def _earlier(state: State) -> Iterator[Turn]:
    """The turns that the game could go back to, latest first. After the game, the first is the one that it ended in."""
    turn = state.turn if state.turn.phase == OVER else _before(state, state.turn)
    for _ in range(_EITHER_WAY if state.turn.first is not None or state.turn.phase == OVER else 0):
        if turn.round < 1 or (turn.first is None and turn != state.turn):
            return
        yield _as_far_as_it_got(state, turn)
        turn = _before(state, turn)


def _later(state: State) -> Iterator[Turn]:
    turn = state.turn
    for _ in range(_EITHER_WAY):
        yield (turn := next_turn(state, turn))


def _first_turns(state: State) -> list[TurnChoice]:
    """Until somebody has moved, either side may be the one that goes first."""
    start = Turn(phase=state.system.phases[0])
    if state.system.alternating:
        return [TurnChoice("Round 1", "later", _jump(start))] if state.setting_up else []
    others = (side for side in SIDES if state.setting_up or side != state.turn.first)
    return [
        TurnChoice(f"Round 1, {SIDE_NAMES[side]} goes first", "later", _jump(replace(start, side=side, first=side)))
        for side in others
    ]


def _with_the_other_first(state: State) -> list[TurnChoice]:
    """The same side's turn, had the other gone first. That mistake is soon noticed, so it is offered for two rounds."""
    now = state.turn
    if state.system.alternating or now.first is None or now.round > 2 or not has_begun(state):
        return []
    turn = first_turn.shifted(now, -1 if now.index else 1)
    label = f"{turn_name(state, turn)}: {SIDE_NAMES[opponent(now.first)]} went first"
    return [TurnChoice(label, "earlier", _jump(turn).model_copy(update={"first": turn.first}))]


def turn_choices(state: State) -> list[TurnChoice]:
    """The turns that the game could be corrected to, in the order of play."""
    now, system = state.turn, state.system
    earlier = [TurnChoice(turn_name(state, turn), "earlier", _jump(turn)) for turn in _earlier(state)][::-1]
    if now.phase == OVER:
        return earlier
    stages = [step.id for step in system.setup] if state.setting_up else system.phases
    phases = [
        TurnChoice(phase_name(phase), "phase", _jump(replace(now, phase=phase)), is_now=phase == state.phase)
        for phase in stages
    ]
    if state.setting_up:
        return phases + _first_turns(state)
    if now.index == 0:
        earlier = [TurnChoice("Deployment", "earlier", JumpTo(round=1, phase=system.setup[-1].id))]
    later = [TurnChoice(turn_name(state, turn), "later", _jump(turn)) for turn in _later(state)]
    if now.index == 0 and not has_begun(state) and not system.alternating:  # a jump within round 1 names who is first
        later = _first_turns(state) + [each for each in later if each.command.round > 1]
    ending = TurnChoice("End the game", "end", _jump(replace(now, phase=OVER)))
    return [*_with_the_other_first(state), *earlier, *phases, *later, ending]
