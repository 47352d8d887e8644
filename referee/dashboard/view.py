"""All that a browser is told of a game. Lengths are millimetres, except in words."""

from __future__ import annotations

import logging
from collections import Counter, defaultdict
from dataclasses import asdict, replace
from typing import cast

import shapely

from referee.dashboard import shown, throws
from referee.follow import placing
from referee.follow.records import Act, Model, Status
from referee.follow.timing import next_turn
from referee.follow.trips import trip_of
from referee.game.commands import actions, scoring, turns, undo
from referee.game.commands.pauses import astray
from referee.game.deployment import loose_groups
from referee.game.queries import guidance
from referee.game.queries.abilities import abilities_that_would_do
from referee.game.records import Call
from referee.game.state import READY, State
from referee.geometry.ground import Ground
from referee.rules.abilities.writing import ability_rules, with_its_abilities
from referee.rules.core.board import OVER, Board, Terrain
from referee.rules.core.objectives import as_seen
from referee.rules.core.ruling import Ruling
from referee.rules.core.scoring import MOST_AWARDS
from referee.rules.core.units import SIDE_NAMES, Side, Unit
from referee.rules.systems.catalogue import SYSTEMS
from tabletop.shapes import Footprint, in_inches

_WITH_WORKING = 12  # of the newest calls, besides those that still stand
_SHOWN_AS: dict[Status, Status] = {"hidden": "unseen"}  # with no track, it can only be placed by hand
log = logging.getLogger(__name__)


def phase_name(phase: str) -> str:
    return "Game over" if phase == OVER else phase.replace("_", " ").title()


def place(footprint: Footprint) -> shown.Place:
    return cast(shown.Place, footprint.as_json())


def _where(state: State, model: Model) -> Footprint:
    """A model that has stayed hidden while its unit moved is drawn beside the others, where it can be tapped."""
    host = model.unit and state.host_of(model.unit)
    if model.status != "hidden" or model.rest or not (mates := [each.footprint for each in state.seen_of(host)]):
        return model.footprint
    inwards = 1 if mates[0].x < state.size[0] / 2 else -1
    last = max(mates, key=lambda mate: inwards * mate.x)
    steps = 1 + state.hidden_of(host).index(model)
    return model.footprint.at((last.x + inwards * steps * (last.base.reach + model.base.reach), last.y))


def _model(state: State, model: Model) -> shown.Model:
    track = model.track
    return {
        **place(_where(state, model)),
        "id": model.id,
        "unit": model.unit,
        "status": _SHOWN_AS.get(model.status, "hidden" if model.is_hidden else model.status),
        "hidden": model.is_hidden,
        "stands": track.footprint.centre if track and model.pinned else None,
        "floors": [floor.z for floor in track.floors] if track else [],
    }


def _piece(piece: Terrain) -> shown.Piece:
    return {
        "id": piece.id,
        "kind": piece.kind,
        "height": piece.height,
        "floors": piece.floors,
        "outline": piece.outline,
        "walls": piece.walls,
        "guessed_walls": piece.guessed_walls,
        "at": piece.polygon.representative_point().coords[0],
        "handles": piece.polygon.simplify(3).exterior.coords[:-1],
    }


def reason(ruling: Ruling) -> shown.Reason:
    return cast(shown.Reason, vars(ruling) | {"mend": ruling.mend and place(ruling.mend)})


def _button(label: str, do: str, **fields: object) -> shown.Button:
    return {"label": label, "command": {"do": do, **fields}}


def _actions(state: State, board: Board) -> shown.Names:
    """That could be started just now."""
    return {} if actions.held_up_by(state) else {each.id: each.name for each in actions.offered(state, board).values()}


def _other_readings(state: State, act: Act) -> list[shown.Button]:
    board = placing.board_before(state, act) if act.arrival else state.board(act.unit, act.turn, before=act.id)
    if act.arrival:
        ways = [] if act.arrival.rolled else [way for way in state.system.arrivals if way.offered(board)]
        return [_button(way.name, "reread", act=act.id, kind=way.id) for way in ways if way.id != act.kind]
    if not trip_of(state, act).places:  # none of the models that made it is on the table
        return []
    buttons = []
    for kind in (each for each in state.system.moves if each.id != act.kind):
        if board.squad.order and state.system.orders and kind.id in state.system.orders.names:
            buttons.append(_button(kind.name, "give_order", unit=act.unit, order=kind.id, act=act.id))
        elif kind.names_its_reach:
            if kind.id in _actions(state, state.board(act.unit)):
                buttons.append(_button(kind.name, "act", action=kind.id, unit=act.unit))
        elif kind.offered(board):
            buttons.append(_button(kind.name, "reread", act=act.id, kind=kind.id))
    return buttons


def _answers(state: State, call: Call, act: Act | None) -> list[shown.Button]:
    """What players are likeliest to want next."""
    open_to_it = _actions(state, state.board(call.unit)) if call.offers else {}
    buttons = [
        _button(open_to_it[each], "act", action=each, unit=call.unit) for each in call.offers if each in open_to_it
    ]
    if call.is_fault:
        buttons.append(_button("Waive", "waive", matter=call.matter))
        rules = dict.fromkeys(ruling.rule for ruling in call.rulings if ruling.verdict == "illegal")
        buttons += [_button(f"Switch {rule} off", "switch_rule", rule=rule, on=False) for rule in rules]
    if act and state.latest_act(act.unit) == act and (call.is_fault or call.asks):
        buttons += [
            _button(words, "add_rule", unit=unit, rule=words) for unit, words in abilities_that_would_do(state, act)
        ]
    if act and call.asks and act.unlisted:
        buttons.append(_button("Allow it this once", "reread", act=act.id, kind=act.kind))
        buttons.append(_button("No: the turn had changed", "reread", act=act.id))
    elif act and call.asks:
        buttons.append(_button("It is legal", "reread", act=act.id, at_fault=False))
        buttons.append(_button("It is a fault", "reread", act=act.id, at_fault=True))
    return buttons


def call_view(state: State, call: Call, number: int) -> shown.Call:
    current = state.standing.get(call.matter) is call
    working = call.rulings if current or number > state.counts.calls - _WITH_WORKING else call.rulings[:1]
    act = state.acts.get(call.act or 0) if current else None
    may_change = act and state.latest_act(act.unit) == act and (call.is_fault or act.turn.index == state.turn.index)
    return {
        "number": number,
        "matter": call.matter,
        "topic": call.topic,
        "round": call.turn.round,
        "unit": call.unit,
        "title": state.title(call.unit) if call.unit and call.unit in state.units else "",
        "verdict": call.verdict,
        "text": call.text,
        "rules": list(dict.fromkeys(r.rule for r in call.rulings if r.rule and r.verdict == call.verdict)),
        "on_leeway": any(ruling.on_leeway for ruling in call.rulings),
        "waived": call.fate == "waived",
        "let_stand": call.fate == "let_stand",
        "amber": call.amber,
        "current": current,
        "open": current and call.is_fault,
        "finished": not act or act.finished,
        "reading": state.way_of(act).name if act else None,
        "other_readings": _other_readings(state, act) if act and may_change and not state.setting_up else [],
        "answers": _answers(state, call, act) if current else [],
        "reasons": [reason(ruling) for ruling in working],
    }


def _order(state: State, unit: int, side: Side | None) -> str | None:
    order, is_secret = state.latest_order(unit)
    return "hidden" if is_secret and state.units[unit].side != side else order


def _abilities(unit: Unit) -> list[str]:
    in_words, typed = ability_rules(unit.rules), with_its_abilities(replace(unit, abilities=())).abilities
    given = (ability.name for ability in unit.abilities if ability not in typed)
    return [*(rule for rule in unit.rules if rule in in_words), *given]


def _ready(state: State) -> list[bool] | None:
    """Players who give Orders with tokens are not asked."""
    if not state.orders_are_secret:
        return None
    ready = [state.facts.get(fact) == state.round_being_ordered for fact in READY]
    return ready if any(ready) or any(state.latest_order(unit)[1] for unit in state.sheets) else None


def _whereabouts(board: Board) -> str:
    if board.stranded(board.squad):
        return "in a wreck"
    if board.carrier:
        return f"aboard {board.carrier.unit.name}"
    return "in a building" if board.squad.posting.building else "in Reserve"


def _unit(state: State, number: int, side: Side | None, board: Board, places: Counter[Status]) -> shown.Unit:
    unit, sheet, system = state.units[number], state.sheet(number), state.system
    done = (act for act in state.acts_of(number) if act.turn.index == state.turn.index)
    waiting = (model for model in state.models.values() if model.unit == number and model.status == "reserve")
    ways = () if sheet.joined or state.setting_up or state.is_rolling else system.arrivals
    return {
        "id": number,
        "name": unit.name,
        "side": unit.side,
        "type": unit.type,
        "rules": unit.rules,
        "abilities": _abilities(unit),
        "move_inches": unit.move and round(in_inches(unit.move), 2),
        "order": _order(state, number, side),
        "order_is_secret": state.latest_order(number)[1],
        "status": [system.statuses[each] for each in sheet.status if each in system.statuses],
        "done": [state.way_of(act).name for act in done],
        "engaged": bool(system.melee.foes(board)),
        "to_deploy": sheet.to_deploy,
        "joined": state.units[sheet.joined].name if sheet.joined else None,
        "host": state.host_of(number),
        "waiting_base": next((str(model.base) for model in waiting), None),
        "off_table": _whereabouts(board),
        "actions": {} if sheet.joined else _actions(state, board),
        "arrivals": {way.id: way.name for way in ways if way.offered(board)},
        "on_table": places["on_table"] + places["hidden"],
        "hidden": sum(model.unit == number for model in state.hidden_of(state.host_of(number))),
        "unseen": places["unseen"],
        "reserve": places["reserve"],
        "casualty": places["casualty"],
    }


def _units(state: State, side: Side | None) -> list[shown.Unit]:
    places = defaultdict[int | None, Counter[Status]](Counter)
    for model in state.models.values():
        if model.status != "dismissed":
            places[model.unit][model.status] += 1
    table = state.board(None)
    return [
        _unit(state, number, side, replace(table, own=state.host_of(number)), places[number])
        for number in state.units
        if number in places
    ]


def rings_of(ground: Ground | None) -> shown.Rings:
    rings = shapely.get_rings(shapely.get_parts(ground.simplify(0.2))) if ground else []
    return [shapely.get_coordinates(ring).round(1).tolist() for ring in rings]


def _moving_on(state: State) -> str | None:
    """The words on the button that does."""
    if state.turn.phase == OVER or state.is_rolling:
        return None
    if state.system.orders and state.turn.phase == state.system.orders.phase and _ready(state):
        return None  # the phase ends when both are ready
    now = replace(state.turn, phase=state.phase)
    after = turns.following(state, now)
    if state.setting_up:
        return f"Start round {now.round}" if after.phase in state.system.phases else "Next step"
    if after.phase == OVER:
        return "End the game"
    if after.index == now.index:
        return f"End {phase_name(now.phase)}"
    return "Next round" if next_turn(state, now).round > now.round else "Next turn"


def _is_the_last_turn(state: State) -> bool:
    """Or a later one: only players end a game."""
    return not state.setting_up and next_turn(state, state.turn).round > state.system.rounds(state.house)


def _game(state: State) -> shown.Game:
    system, board = state.system, state.board(None)
    return {
        "rules": state.rules,
        "choices": {key: each.name for key, each in SYSTEMS.items()},
        "steps": {step.id: phase_name(step.id) for step in system.setup},
        "phases": {phase: phase_name(phase) for phase in system.phases},
        "orders": system.orders.names if system.orders else None,
        "alternating": system.alternating,
        "setting_up": state.setting_up,
        "over": state.turn.phase == OVER,
        "moving_on": _moving_on(state),
        "may_end": _is_the_last_turn(state) and not state.is_rolling,
        "rounds": system.rounds(state.house),
        "off": state.house.core.off,
        "reserves": bool(system.arrivals),
        "reserve_rule": system.reserve_rule,
        "move_by_type": system.move_by_type,
        "edges": [board.edge_of(side) for side in (0, 1)],
        "actions": _actions(state, board),
    }


def _arrival(state: State) -> shown.Arrival | None:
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
        "tape": cast(shown.Tape, asdict(way)) if way else None,
        "spoken": guidance.spoken_way(state),
        "ground": rings_of(guidance.legal_ground(state)),
    }


def _mission(state: State) -> shown.Mission | None:
    if not (usual := state.system.usual_award):
        return None
    return {
        "awards": [cast(shown.Award, asdict(award)) for award in state.mission],
        "usual": cast(shown.Award, asdict(usual)),
        "most_awards": MOST_AWARDS,
        "moments": {
            each: phase_name(each) if each in state.system.phases else f"the {each}" for each in scoring.moments(state)
        },
    }


def _score(state: State) -> shown.Score:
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


def _guidance(state: State) -> shown.Guidance:
    try:
        awaited = guidance.awaited(state) if state.sighted else "Looking at the table."
        return {"awaited": awaited, "arrival": _arrival(state), "score": _score(state)}
    except Exception:
        log.exception("Could not work out the guidance")
        awaited = "The referee failed to work out what comes next. Undo, or play on."
        return {"awaited": awaited, "arrival": None, "score": None}


def _undo(state: State, side: Side | None) -> shown.Undo | None:
    if not state.past or (state.orders_are_secret and state.past[-1].secret_of not in (None, side)):
        return None
    return {"what": state.past[-1].what, "takes_back": undo.needs_consent(state), "asked_by": state.undo_asked_by}


def _question(state: State) -> shown.Question | None:
    if not (state.procedure and state.procedure.question):
        return None
    about = {"number": state.counts.questions, "may_cancel": not state.procedure.has_rolled}
    return cast(shown.Question, asdict(state.procedure.question) | about)


def _unclaimed(state: State) -> list[list[int]]:
    """Nobody is asked whose a token is."""
    groups = loose_groups(state) if state.mustering else []
    return [[model.id for model in group] for group in groups if not all(m.track and m.track.flat for m in group)]


def view(state: State, side: Side | None = None) -> shown.View:
    """Hidden Orders are shown only to their `side`."""
    turn = state.turn
    return {
        "table": state.size,
        "sides": SIDE_NAMES,
        "game": _game(state),
        "seen": state.counts.version,
        "round": turn.round,
        "side": None if state.system.alternating or state.setting_up or turn.first is None else turn.side,
        "phase": state.phase,
        "phase_name": phase_name(state.phase),
        "leeway": state.leeway,
        "acting": state.acting,
        "ready": _ready(state),
        **_guidance(state),
        "paused": state.paused,
        "astray": [{**place(left), "unit": state.models[number].unit} for number, left in astray(state).items()],
        "undo": _undo(state, side),
        "unclaimed": _unclaimed(state),
        "tokens": [model.id for model in actions.tokens(state)],
        "mission": _mission(state),
        "terrain": [_piece(piece) for piece in state.landscape],
        "markers": [cast(shown.Marker, asdict(marker)) for marker in state.markers],
        "models": [_model(state, model) for model in state.models.values() if model.is_followed],
        "unseen": [
            _model(state, m) for m in state.models.values() if m.status in ("hidden", "unseen") and m.unit and m.track
        ],
        "units": _units(state, side),
        "rulings": [call_view(state, call, number) for number, call in state.log],
        "question": _question(state),
        "rolls": [{"text": str(t.roll), "source": t.source, "side": t.side, "why": t.why} for t in state.rolls],
        "throw": throws.latest(state),
        "counted": throws.counted(state),
        "logo": state.logo,
    }
