"""The turn, and the buttons that move it on or take a tap back."""

from __future__ import annotations

import math
from dataclasses import replace

from referee.armies import datasheets
from referee.dashboard import messages
from referee.dashboard.view.units import open_actions
from referee.follow.acts.timing import next_turn
from referee.game.commands import turns, undo
from referee.game.queries.sight import shades
from referee.game.queries.turn_names import phase_name, turn_choices
from referee.game.state import READY, State
from referee.rules.core.board import OVER
from referee.rules.core.units import SIDES, Side
from referee.rules.data_set import CREDIT, CREDIT_URL
from referee.rules.systems.catalogue import SYSTEMS, rule_name


def readiness(state: State) -> list[bool] | None:
    """Players who give Orders with tokens are not asked."""
    if not state.orders_are_secret:
        return None
    ready = [state.facts.get(fact) == state.round_being_ordered for fact in READY]
    return ready if any(ready) or any(state.latest_order(unit)[1] for unit in state.sheets) else None


def _moving_on(state: State) -> str | None:
    """The words on the button that moves the game on."""
    if state.turn.phase == OVER or state.is_rolling:
        return None
    if state.system.orders and state.turn.phase == state.system.orders.phase and readiness(state):
        return None  # the phase ends when both are ready
    now = replace(state.turn, phase=state.phase)
    after = turns.following(state, now)
    if step := state.system.step(state.turn.phase):
        return step.done or f"Start round {now.round}"
    if after.phase == OVER:
        return "End the game"
    if after.index == now.index:
        return f"End {phase_name(now.phase)}"
    return "Next round" if next_turn(state, now).round > now.round else "Next turn"


def _is_the_last_turn(state: State) -> bool:
    """Whether this is the last turn or a later one, since only players end a game."""
    return not state.setting_up and next_turn(state, state.turn).round > state.system.rounds(state.house)


def _goes_on_with(state: State) -> int | None:
    ends_the_round = not state.setting_up and next_turn(state, state.turn).round > state.turn.round
    return state.system.goes_on_with(state.house, state.turn.round) if ends_the_round and not state.procedure else None


def only_measures(state: State) -> bool:
    return not (state.units or state.setting_up)


def _among(offered: messages.Names, wanted: tuple[str, ...]) -> messages.Names:
    return {action: offered[action] for action in wanted if action in offered}


def _guided_step(state: State, offered: messages.Names) -> messages.Step | None:
    """A game whose only step is to deploy needs no leading."""
    if len(state.system.setup) == 1 or not (step := state.system.step(state.turn.phase)):
        return None
    return {"name": step.name, "actions": _among(offered, step.actions)}


def choice_views(state: State) -> list[messages.TurnChoice]:
    """What the turn can be corrected to."""
    choices = [] if state.is_rolling or only_measures(state) else turn_choices(state)
    names = {step.id: step.name for step in state.system.setup}
    return [
        {
            "label": names.get(choice.command.phase, choice.label),
            "group": choice.group,
            "side": None if state.system.alternating or choice.group in ("phase", "end") else choice.command.side,
            "command": choice.command.model_dump(exclude={"seen", "by"}),
            "is_now": choice.is_now,
        }
        for choice in choices
    ]


def clock_view(state: State, now: float) -> messages.Clock | None:
    """The clock is given in whole seconds, so that it changes once a second."""
    if not (clock := state.clock):
        return None
    left = [math.ceil(clock.left(side, now)) for side in SIDES]
    return {"minutes": round(clock.allowed / 60), "left": left, "running_for": clock.running_for}


def game_view(state: State) -> messages.Game:
    system, board = state.system, state.board(None)
    offered = open_actions(state, board)
    return {
        "rules": state.rules,
        "choices": {key: each.name for key, each in SYSTEMS.items()},
        "credit": {"text": CREDIT, "link": CREDIT_URL} if datasheets.covers(state.rules) else None,
        "shades": shades(state),
        "step": _guided_step(state, offered),
        "phases": {phase: phase_name(phase) for phase in system.phases},
        "orders": system.orders.names if system.orders else None,
        "alternating": system.alternating,
        "setting_up": state.setting_up,
        "over": state.turn.phase == OVER,
        "moving_on": _moving_on(state),
        "may_end": _is_the_last_turn(state) and not state.is_rolling,
        "goes_on_with": _goes_on_with(state),
        "may_end_turn": not (state.setting_up or state.is_rolling or only_measures(state)),
        "rounds": system.rounds(state.house),
        "off": state.house.core.off,
        "off_names": [rule_name(rule) for rule in state.house.core.off],
        "reserves": bool(system.arrivals),
        "reserve_rule": system.reserve_rule,
        "move_by_type": system.move_by_type,
        "edges": [board.edge_of(side) for side in (0, 1)],
        "actions": offered,
        "at_hand": {} if state.setting_up else _among(offered, system.at_hand(board)),
    }


def undo_view(state: State, side: Side | None) -> messages.Undo | None:
    if not state.past or (state.orders_are_secret and state.past[-1].secret_of not in (None, side)):
        return None
    return {"what": state.past[-1].what, "takes_back": undo.needs_consent(state), "asked_by": state.undo_asked_by}
