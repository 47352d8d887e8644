"""A unit's charges and the threats to it, in words and outlines."""

from __future__ import annotations

import shapely

from referee.dashboard import messages
from referee.dashboard.view.table import rings_of
from referee.game.draft import require
from referee.game.queries.measures import around
from referee.game.queries.prospects import charges, threats
from referee.game.state import State
from referee.rules.core.checks import unit_gap
from referee.rules.core.ruling import is_a_limit
from referee.rules.movement.charges import Need


def _need(need: Need | None) -> str | None:
    if not need:
        return None
    return "in reach" if need.chance == 1 else f"{need.roll}+ ({need.chance:.0%})"


def prospects(state: State, unit: int) -> messages.Prospects:
    require(unit in state.units, "There is no such unit.")
    squad, table = state.squad(unit), shapely.box(0, 0, *state.size)
    dangers = [
        (state.squad(enemy), threat) for enemy, threat in threats(state, squad.id).items() if is_a_limit(threat.at_most)
    ]
    return {
        "charges": [
            {
                "target": state.units[charge.target].name,
                "length": charge.length,
                "line": charge.line,
                "from_here": _need(charge.from_here),
                "after_moving": _need(charge.after_moving),
            }
            for charge in charges(state, squad.id)
        ],
        "threats": [
            {"unit": enemy.unit.name, "even_odds": threat.even_odds, "at_most": threat.at_most}
            for enemy, threat in dangers
            if unit_gap(squad.things, enemy.things).length <= threat.at_most
        ],
        "likely_threat": rings_of(shapely.union_all([around(e.things, t.even_odds) for e, t in dangers]) & table),
        "farthest_threat": rings_of(shapely.union_all([around(e.things, t.at_most) for e, t in dangers]) & table),
    }
