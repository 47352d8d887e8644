"""The score and the mission."""

from __future__ import annotations

from dataclasses import asdict
from typing import cast

from referee.dashboard import shown
from referee.game.commands import scoring
from referee.game.queries.turn_names import phase_name
from referee.game.state import State
from referee.rules.core.objectives import as_seen
from referee.rules.core.scoring import MOST_AWARDS


def mission_view(state: State) -> shown.Mission | None:
    if not (usual := state.system.usual_award):
        return None
    return {
        "awards": [cast(shown.Award, asdict(award)) for award in state.mission],
        "usual": cast(shown.Award, asdict(usual)),
        "is_scored": bool(state.mission or state.system.primary(state.board(None), 0)),
        "most_awards": MOST_AWARDS,
        "moments": {
            each: phase_name(each) if each in state.system.phases else f"the {each}" for each in scoring.moments(state)
        },
    }


def score_view(state: State) -> shown.Score:
    board, claim = state.board(None), state.system.claim
    latest = {each.side: each for each in sorted(state.scored.values(), key=lambda each: each.id)}
    return {
        "points": state.score,
        "lost": [sum(squad.lost for squad in state.squads if squad.unit.side == side) for side in (0, 1)],
        "objectives": as_seen(claim(board), board) if claim else [],
        "latest": [
            {"id": each.id, "side": each.side, "points": each.points, "round": each.turn.round}
            for each in latest.values()
        ],
    }
