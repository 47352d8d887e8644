"""Command points. Those of the turns are worked out from the turn, so they are right whenever it is."""

from __future__ import annotations

from referee.game.commands import AddCommandPoint
from referee.game.draft import Draft, require
from referee.game.state import State
from referee.rules.core.units import SIDE_NAMES, SIDES

_BY_HAND = ("command_points_of_side_0", "command_points_of_side_1")  # facts: those gained, less those spent


def held(state: State) -> list[int] | None:
    """Each side's points, or None in a game without them. Below zero, a side has spent those of an unseen turn."""
    if not (each_turn := state.system.command_points):
        return None
    turns = 0 if state.system.step(state.turn.phase) else state.turn.index + 1
    return [each_turn * turns + state.facts.get(_BY_HAND[side], 0) for side in SIDES]


def add(draft: Draft, command: AddCommandPoint) -> None:
    state, side = draft.state, command.side
    points = held(state)
    require(points, f"{state.system.name} has no command points.")
    assert points
    # The referee learns of a new turn from its first move, and its point may be spent before that.
    may_spend = points[side] + state.system.command_points > 0
    require(command.points > 0 or may_spend, f"{SIDE_NAMES[side]} has no command point to spend.")
    draft.set_fact(_BY_HAND[side], state.facts.get(_BY_HAND[side], 0) + command.points)
