"""All that a browser is told of a game. Lengths are millimetres, except in words."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import asdict
from typing import cast

from referee.dashboard import messages
from referee.dashboard.view import throws
from referee.dashboard.view.accords import accord_views
from referee.dashboard.view.layout import layout_view
from referee.dashboard.view.rulings import call_view
from referee.dashboard.view.score import mission_view
from referee.dashboard.view.table import model_view, piece_view, place, unclaimed
from referee.dashboard.view.turn import choice_views, game_view, only_measures, readiness, undo_view
from referee.dashboard.view.units import unit_views
from referee.dashboard.view.waiting import guidance_view, question_view
from referee.game.commands import actions
from referee.game.commands.pauses import astray
from referee.game.deployment.choices import likely_units
from referee.game.queries.turn_names import phase_name, turn_name
from referee.game.records import Call
from referee.game.state import State
from referee.rules.core.units import SIDE_NAMES, Side

log = logging.getLogger(__name__)


def _card_at_any_cost(state: State, call: Call, number: int) -> messages.Call:
    """A card's buttons are worked out by the rules. If one fails, the card is shown as a past one, which has none."""
    try:
        return call_view(state, call, number)
    except Exception:
        log.exception("Could not work out the buttons of a card")
        return call_view(state.but(standing={}), call, number)


def served_view(state: State, side: Side | None) -> messages.View:
    """One card's failure must not leave every screen without the game, and so without Undo."""
    return view(state, side, _card_at_any_cost)


def view(
    state: State, side: Side | None = None, card: Callable[[State, Call, int], messages.Call] = call_view
) -> messages.View:
    """Hidden Orders are shown only to their `side`."""
    turn, loose = state.turn, unclaimed(state)
    return {
        "table": state.size,
        "sides": SIDE_NAMES,
        "game": game_view(state),
        "seen": state.counts.version,
        "round": turn.round,
        "side": None if state.system.alternating or state.setting_up or turn.first is None else turn.side,
        "phase": state.phase,
        "phase_name": phase_name(state.phase),
        "turn_name": turn_name(state),
        "turn_choices": choice_views(state),
        "only_measures": only_measures(state),
        "leeway": state.leeway,
        "acting": state.acting,
        "ready": readiness(state),
        **guidance_view(state),
        "paused": state.paused,
        "astray": [{**place(left), "unit": state.models[number].unit} for number, left in astray(state).items()],
        "undo": undo_view(state, side),
        "unclaimed": loose,
        "claimants": likely_units(state, [state.models[model] for model in loose[0]]) if loose else [],
        "tokens": [model.id for model in actions.tokens(state)],
        "mission": mission_view(state),
        "terrain": [piece_view(piece) for piece in state.landscape],
        "layout": layout_view(state),
        "markers": [cast(messages.Marker, asdict(marker)) for marker in state.markers],
        "models": [model_view(state, model) for model in state.models.values() if model.is_followed],
        "unseen": [
            model_view(state, m)
            for m in state.models.values()
            if m.status in ("hidden", "unseen") and m.unit and m.track
        ],
        "units": unit_views(state, side),
        "accords": accord_views(state),
        "rulings": [card(state, call, number) for number, call in state.log],
        "question": question_view(state),
        "rolls": [{"text": str(t.roll), "source": t.source, "side": t.side, "why": t.why} for t in state.rolls],
        "throw": throws.latest(state),
        "counted": throws.counted(state),
        "logo": state.logo,
    }
