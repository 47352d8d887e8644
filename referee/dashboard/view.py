"""All that a browser is told of a game. Lengths are millimetres, except in words."""

from __future__ import annotations

import logging
from dataclasses import asdict
from typing import Any

import shapely

from calibration.shapes import Footprint, in_inches
from referee.game import actions, guidance
from referee.game.arrivals import ON_THE_SPOT
from referee.game.learning import loose_groups
from referee.game.measures import objectives_held
from referee.game.pauses import astray
from referee.game.phases import next_turn, stages
from referee.game.state import Call, Model, State, Strike
from referee.game.undo import takes_back_dice
from referee.geometry.ground import Ground
from referee.rules.board import SIDE_NAMES, Board, Side, Terrain
from referee.rules.systems import SYSTEMS

Json = dict[str, Any]
_WITH_WORKING = 12  # of the newest calls, besides those that still stand
log = logging.getLogger(__name__)


def _model(model: Model) -> Json:
    track = model.track
    return model.footprint.as_json() | {
        "id": model.id,
        "unit": model.unit,
        "status": "hidden" if track and track.hidden and model.status == "on_table" else model.status,
        "stands": track.footprint.centre if track and model.pinned else None,
        "floors": [floor.z for floor in track.floors] if track else [],
    }


def _piece(piece: Terrain) -> Json:
    return {
        **{name: getattr(piece, name) for name in ("kind", "height", "floors", "outline")},
        "at": piece.polygon.representative_point().coords[0],
        "handles": piece.polygon.simplify(3).exterior.coords[:-1],
    }


def _call(state: State, call: Call, number: int) -> Json:
    current = state.standing.get(call.matter) is call
    shown = call.rulings if current or number > state.called - _WITH_WORKING else call.rulings[:1]
    reasons = [vars(ruling) | {"mend": ruling.mend and ruling.mend.as_json()} for ruling in shown]
    return {
        "number": number,
        "matter": call.matter,
        "topic": call.topic,
        "round": call.round,
        "unit": call.unit,
        "title": state.title(call.unit) if call.unit and call.unit in state.units else "",
        "verdict": call.verdict,
        "text": call.text,
        "rules": list(dict.fromkeys(r.rule for r in call.rulings if r.rule and r.verdict == call.verdict)),
        "on_leeway": any(ruling.on_leeway for ruling in call.rulings),
        "waived": call.waived,
        "current": current,
        "open": current and call.is_fault,
        "offers": call.offers,
        "permitted_by": call.permitted_by,
        "reasons": reasons,
    }


def _order(state: State, unit: int, side: Side | None) -> str | None:
    secret = state.phase == "orders" and state.units[unit].side != side
    return "hidden" if secret and unit in state.orders else state.orders.get(unit)


def _whereabouts(state: State, board: Board) -> Json:
    posting, ways = board.squad.posting, state.system.arrivals.items()
    off_table = (
        f"aboard {board.carrier.unit.name}" if board.carrier else "in a building" if posting.building else "in Reserve"
    )
    return {
        "waiting_base": str(board.squad.waiting[0]) if board.squad.waiting else None,
        "off_table": "in a wreck" if posting.stranded else off_table,
        "joined": posting.joined and state.units[posting.joined].name,
        "arrivals": {key: way.name for key, way in ways if way.offered(board)},
    }


def rings_of(ground: Ground | None) -> list[list[list[float]]]:
    rings = shapely.get_rings(shapely.get_parts(ground.simplify(0.2))) if ground else []
    return [shapely.get_coordinates(ring).round(1).tolist() for ring in rings]


def _units(state: State, side: Side | None) -> list[Json]:
    statuses: dict[int | None, list[str]] = {}
    for model in state.models.values():
        statuses.setdefault(model.unit, []).append(model.status)
    return [
        {"id": unit_id, "name": unit.name, "side": unit.side, "type": unit.type, "order": _order(state, unit_id, side)}
        | {"move_inches": unit.move and round(in_inches(unit.move), 2), "rules": unit.rules}
        | {"status": state.statuses.get(unit_id, ()), "actions": list(actions.offered(state, unit_id))}
        | {"to_deploy": state.is_to_deploy(unit_id)}
        | _whereabouts(state, state.board(unit_id))
        | {status: statuses[unit_id].count(status) for status in ("on_table", "unseen", "reserve", "casualty")}
        for unit_id, unit in state.units.items()
        if unit_id in statuses
    ]


def _formation(state: State, strike: Strike) -> list[Footprint]:
    """Around the lead model as it stands."""
    planned, landed = strike.landing, state.as_landed(strike)
    if not (planned and landed and strike.stage == "others"):
        return []
    x, y = landed.lead.x - planned.lead.x, landed.lead.y - planned.lead.y
    return [each.at((each.x + x, each.y + y)) for each in planned.formation]


def _game(state: State) -> Json:
    system = state.system
    return {
        "rules": state.rules,
        "choices": {key: each.name for key, each in SYSTEMS.items()},
        "phases": system.phases,
        "uses_orders": system.uses_orders,
        "stages": stages(state),
        "setting_up": state.setting_up,
        "off": state.house.core.off,
        "reserves": bool(system.arrivals),
        "edges": [state.board(None).edge_of(side) for side in (0, 1)],
        "actions": list(actions.offered(state, None)),
        "next_turn": next_turn(state).model_dump(exclude={"do"}),
    }


def _strike(state: State) -> Json | None:
    if not (strike := state.strike):
        return None
    ground, way = guidance.legal_ground(state), guidance.way_to_land(state)
    return {
        "unit": strike.unit,
        "name": state.way(strike).name,
        "stage": strike.stage,
        "odds": guidance.odds(state),
        "may_cancel": strike.may_cancel,
        "formation": [each.as_json() for each in _formation(state, strike)],
        "aim": strike.aim and strike.aim.as_json(),
        "landing": strike.landing and strike.landing.lead.as_json(),
        "within": ON_THE_SPOT,
        "tape": way and asdict(way),
        "spoken": guidance.spoken_way(state),
        "ground": rings_of(ground),
    }


def _score(state: State) -> Json:
    return {
        "points": state.score,
        "lost": [sum(squad.lost for squad in state.squads if squad.unit.side == side) for side in (0, 1)],
        "objectives": objectives_held(state),
    }


def _guidance(state: State) -> Json:
    try:
        awaited = guidance.awaited(state) if state.sighted else "Looking at the table."
        return {"awaited": awaited, "strike": _strike(state), "score": _score(state)}
    except Exception:
        log.exception("Could not work out the guidance")
        return {
            "awaited": "The referee failed to work out what comes next. Undo, or play on.",
            "strike": None,
            "score": None,
        }


def view(state: State, side: Side | None = None) -> Json:
    """Hidden Orders are shown only to their `side`."""
    question = state.procedure and state.procedure.question
    return {
        "table": state.size,
        "sides": SIDE_NAMES,
        "game": _game(state),
        "round": state.round,
        "side": state.side,
        "phase": state.phase,
        "leeway": state.leeway,
        "acting": state.acting,
        **_guidance(state),
        "paused": state.paused,
        "astray": [place.as_json() | {"unit": state.models[number].unit} for number, place in astray(state).items()],
        "undo": {"what": state.past[-1][0], "dice": takes_back_dice(state)} if state.past else None,
        "unclaimed": [[model.id for model in group] for group in loose_groups(state)] if state.mustering else [],
        "terrain": [_piece(piece) for piece in state.landscape],
        "markers": [asdict(marker) for marker in state.markers],
        "models": [_model(m) for m in state.models.values() if m.status in ("on_table", "dismissed")],
        "unseen": [_model(m) for m in state.models.values() if m.status == "unseen" and m.unit],
        "units": _units(state, side),
        "rulings": [_call(state, call, number) for number, call in state.log],
        "question": question and asdict(question) | {"number": state.questions},
        "rolls": [{"text": str(t.roll), "source": t.source, "side": t.side, "why": t.why} for t in state.rolls],
    }
