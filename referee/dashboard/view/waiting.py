"""What the referee is waiting for."""

from __future__ import annotations

import logging
from dataclasses import asdict
from typing import cast

from referee.dashboard import messages
from referee.dashboard.view.score import score_view
from referee.dashboard.view.table import place, rings_of
from referee.follow.arriving import placing
from referee.game.queries import guidance
from referee.game.queries.so_far import found_so_far
from referee.game.state import State

log = logging.getLogger(__name__)


def _arrival(state: State) -> messages.Arrival | None:
    if not (act := state.arriving):
        return None
    arrival, way, stage = placing.progress(act), guidance.way_to_land(state), guidance.stage_of(state, act)
    return {
        "unit": act.unit,
        "name": state.system.kinds[act.kind].name,
        "stage": stage,
        "has_odds": stage in ("lead", "dice") and bool(placing.way_of(state, act).odds),
        "may_cancel": not arrival.rolled,
        "formation": [place(each) for each in guidance.formation(state, act)],
        "aim": place(arrival.aims[-1]) if arrival.aims else None,
        "landing": place(arrival.landing.lead) if arrival.landing else None,
        "within": placing.ON_THE_SPOT,
        "tape": cast(messages.Tape, asdict(way)) if way else None,
        "spoken": guidance.spoken_way(state),
        "ground": rings_of(guidance.legal_ground(state)),
    }


def guidance_view(state: State) -> messages.Guidance:
    try:
        awaited = guidance.awaited(state) if state.sighted else "Looking at the table."
        return {"awaited": awaited, "arrival": _arrival(state), "score": score_view(state)}
    except Exception:
        log.exception("Could not work out the guidance")
        awaited = "The referee failed to work out what comes next. Undo, or play on."
        return {"awaited": awaited, "arrival": None, "score": None}


def question_view(state: State) -> messages.Question | None:
    if not (state.procedure and state.procedure.question):
        return None
    about = {"number": state.counts.questions, "may_cancel": not state.procedure.has_rolled}
    return cast(messages.Question, asdict(state.procedure.question) | about | {"so_far": found_so_far(state)})
