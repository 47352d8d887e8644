"""The score and the mission."""

from __future__ import annotations

from dataclasses import asdict
from typing import cast

from referee.dashboard import messages
from referee.game.commands import command_points, scoring, secondaries
from referee.game.queries.turn_names import phase_name
from referee.game.state import State
from referee.rules.core.objectives import Holder, as_seen
from referee.rules.core.scoring import MOST_AWARDS, Secondary
from referee.rules.core.units import SIDE_NAMES, SIDES, Side


def mission_view(state: State) -> messages.Mission | None:
    if not (usual := state.system.usual_award):
        return None
    cards = {side: state.system.primary(state.board(None), side) for side in SIDES if not state.mission}
    return {
        "awards": [cast(messages.Award, asdict(award)) for award in state.mission],
        "usual": cast(messages.Award, asdict(usual)),
        "primaries": [{"side": side, "name": c.name, "lines": [*c.lines]} for side, c in cards.items() if c],
        "most_awards": MOST_AWARDS,
        "moments": {
            each: phase_name(each) if each in state.system.phases else f"the {each}" for each in scoring.moments(state)
        },
    }


def _held(state: State, side: Side, card: Secondary, holders: list[Holder]) -> messages.Held:
    offer, why = secondaries.offer(state, side, card, holders), ""
    if offer:
        why = f"met as {SIDE_NAMES[offer.turn.side]}'s turn ended" if offer.is_over else "met as things stand"
        why += f", {card.proviso}" if card.proviso else ""
    return {
        "id": card.id,
        "name": card.name,
        "points": [*card.points],
        "offered": offer.points if offer else 0,
        "why": why,
        "choice": _choice(state, side, card),
    }


def _choice(state: State, side: Side, card: Secondary) -> messages.CardChoice | None:
    if not card.choice:
        return None
    options = {str(number): name for number, name in card.choice.options(state.board(None), side).items()}
    return {"question": card.choice.question, "options": options, "chosen": secondaries.choice_for(state, side, card)}


def _secondaries(state: State, holders: list[Holder]) -> messages.Secondaries | None:
    if not (deck := secondaries.deck_of(state)):
        return None
    return {
        "deck": {card.id: card.name for card in deck.cards.values()},
        "hands": [[_held(state, side, card, holders) for card in secondaries.hand(state, side)] for side in SIDES],
        "points": [secondaries.total(state, side) for side in SIDES],
    }


def score_view(state: State) -> messages.Score:
    board, claim = state.board(None), state.system.claim
    holders = as_seen(claim(board), board) if claim else []
    latest = {each.side: each for each in sorted(state.scored.values(), key=lambda each: each.id)}
    return {
        "points": state.score,
        "command_points": command_points.held(state),
        "secondaries": _secondaries(state, holders),
        "lost": [sum(squad.lost for squad in state.squads if squad.unit.side == side) for side in (0, 1)],
        "objectives": holders,
        "latest": [
            {"id": each.id, "side": each.side, "points": each.points, "round": each.turn.round}
            for each in latest.values()
        ],
    }
