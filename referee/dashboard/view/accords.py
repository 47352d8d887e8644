"""What players have said and agreed of their units."""

from __future__ import annotations

from referee.dashboard import messages
from referee.game.commands.accords import words
from referee.game.state import State
from tabletop.shapes import in_inches

_AS_TYPED = 6  # decimal places, so that the figure is the same when the page sends it back


def accord_views(state: State) -> list[messages.Accord]:
    return [
        {
            "unit": unit,
            "other": accord.other,
            "over_inches": None if accord.over is None else round(in_inches(accord.over), _AS_TYPED),
            "side": state.units[unit].side,
            "text": words(state, unit, accord),
            "is_agreed": accord.is_agreed,
        }
        for unit, sheet in state.sheets.items()
        for accord in sheet.accords
    ]
