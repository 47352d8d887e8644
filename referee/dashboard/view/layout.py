"""The chosen layout, and what must be moved to match it."""

from __future__ import annotations

from dataclasses import asdict
from typing import cast

from referee.dashboard import messages
from referee.game.commands import actions
from referee.game.state import State
from referee.rules.layouts.advice import advice
from referee.rules.layouts.plan import GIVE_FLOORS, WITHOUT_WALLS


def layout_view(state: State) -> messages.Layout | None:
    if not (layout := state.system.layout(state.facts, state.size)):
        return None
    own = {number: told.walls for number, piece in state.pieces.items() if (told := piece.said or piece.seen)}
    return {
        "name": layout.name,
        "advice": [cast(messages.LayoutAdvice, asdict(each)) for each in advice(layout, state.board(None))],
        "has_walls": not state.facts.get(WITHOUT_WALLS),
        "lacks_floors": GIVE_FLOORS in actions.offered(state, state.board(None)),
        "walled": [piece.id for piece in state.landscape if piece.walls and piece.walls != own.get(piece.id)],
    }
