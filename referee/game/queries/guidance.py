"""What the referee is waiting for, and where things may go. Nothing here is recorded."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from referee.follow.arriving import placing
from referee.follow.arriving.placing import progress
from referee.follow.records import Act
from referee.game import opening, procedures
from referee.game.commands import actions, arrivals, throws
from referee.game.commands.pauses import astray
from referee.game.state import State
from referee.geometry.ground import Ground
from referee.rules.core.board import DEPLOYMENT, MOVEMENT
from referee.rules.core.limits import EDGE_NAMES, among, ground_for
from referee.rules.core.ruling import tape
from referee.rules.core.scene import Question, Scene, UnansweredError
from referee.rules.core.units import SIDE_NAMES, SIDES, Side
from referee.rules.movement.arrivals import limits_for_others
from referee.rules.movement.gait import Gait
from referee.rules.movement.kinds import Kind
from referee.rules.movement.reach import reachable
from tabletop.shapes import Footprint, Point, in_inches, inches

Stage = Literal["lead", "dice", "landing", "others"]
_NEAR_ENOUGH = inches(0.15)  # how far from the spot a tape laid towards a landmark may end
_MOST_NAMED = 2  # units, in the line at the top


@dataclass(frozen=True)
class TapeDirection:
    start: Point
    end: Point
    landmark: Point
    text: str


def _landmarks(state: State) -> Iterator[tuple[str, Point]]:
    for piece in state.landscape:
        yield f"the middle of the {piece.kind}", piece.polygon.centroid.coords[0]
    for model in state.models.values():
        if model.status == "on_table" and model.unit is not None:
            yield f"the marked model of {state.title(model.unit)}", model.footprint.centre


def _edge_names(state: State, side: Side) -> tuple[list[str], list[str]]:
    """The edges across x and those across y. Left and right are as that side's player sees them from their own edge."""
    board = state.board(None)
    hands = ("right", "left") if board.edge_of(side) else ("left", "right")
    owners = sorted(SIDES, key=board.edge_of)
    return [f"the edge on {SIDE_NAMES[side]}'s {hand}" for hand in hands], [EDGE_NAMES[owner] for owner in owners]


def tape_direction(state: State, start: Point, end: Point, side: Side = 0) -> TapeDirection:
    """Says where to point the tape: at something on the table that lies on the line, or else at an edge."""
    length = math.dist(start, end)
    heading = np.subtract(end, start) / length

    def miss(landmark: tuple[str, Point]) -> float:
        reach = math.dist(start, landmark[1])
        return math.dist(heading, np.subtract(landmark[1], start) / reach) * length if reach > length else math.inf

    best = min(_landmarks(state), key=miss, default=None)
    if not best or miss(best) > _NEAR_ENOUGH:
        runs = [
            ((h > 0) * side - at) / h if h else math.inf for h, side, at in zip(heading, state.size, start, strict=True)
        ]
        axis = int(np.argmin(runs))
        x, y = (start + heading * runs[axis]).tolist()
        along = (y, x)[axis]
        far = along > state.size[1 - axis] / 2
        from_end = tape(round((state.size[1 - axis] - along if far else along) / inches(0.25)) * inches(0.25))
        edges = _edge_names(state, side)
        best = (f"{edges[axis][int(heading[axis] > 0)]}, {from_end} from {edges[1 - axis][far]}", (x, y))
    return TapeDirection(start, end, best[1], f"{tape(length)} towards {best[0]}")


def stage_of(state: State, act: Act) -> Stage:
    """What an arrival is waiting for."""
    arrival, way, call = progress(act), placing.way_of(state, act), state.call_on(act)
    alone = len(placing.models_of(state, act, "on_table")) <= 1
    if state.procedure and state.procedure.action == procedures.SCATTER and alone:
        return "dice"
    if arrival.landing:
        return "others" if arrival.landing.lead_lost or placing.is_on_the_spot(state, act) else "landing"
    unplaced = not placing.lead_of(state, act) or (alone and call and call.is_fault)
    return "lead" if way.lead and (unplaced or arrivals.waits_for_the_opponent(state, act)) else "others"


def way_to_land(state: State) -> TapeDirection | None:
    """The way to the landing spot from where the lead model was last seen."""
    act = state.arriving
    arrival = act and act.arrival
    if not (act and arrival and arrival.landing and arrival.lead in state.models and stage_of(state, act) == "landing"):
        return None
    start, end = state.models[arrival.lead or 0].footprint.centre, arrival.landing.lead.centre
    return tape_direction(state, start, end, state.units[act.unit].side) if start != end else None


def legal_ground(state: State) -> Ground | None:
    """The ground on which the centre of the arriving unit's next model may be put down."""
    if not (act := state.arriving):
        return None
    board, way, stage = placing.board_before(state, act), placing.way_of(state, act), stage_of(state, act)
    down, waiting = placing.models_of(state, act, "on_table"), placing.still_to_place(state, act)
    if stage == "lead" and way.lead and down + waiting:
        return ground_for((down + waiting)[0].footprint, way.lead(board), state.size)
    if stage != "others" or not (down + waiting) or not (way.offered(board) or way.lead):
        return None
    placed = [model.footprint for model in down if model.id != progress(act).lead or not way.lead]
    limits = among(placed, limits_for_others(way, placing.as_landed(state, act), board))
    return ground_for((waiting or down[-1:])[0].footprint, limits, state.size)


def formation(state: State, act: Act) -> list[Footprint]:
    """One legal way to stand the others, around the lead model as it stands."""
    planned, lead, way = progress(act).landing, placing.lead_of(state, act), placing.way_of(state, act)
    if not lead or stage_of(state, act) != "others":
        return []
    try:
        planned = planned or way.land(lead.footprint, Scene(placing.board_before(state, act)))
    except UnansweredError:
        return []
    x, y = lead.footprint.x - planned.lead.x, lead.footprint.y - planned.lead.y
    return [each.at((each.x + x, each.y + y)) for each in planned.formation]


def gait_of(state: State, unit: int) -> tuple[str, Gait]:
    """The gait of the move that the unit has been given, or is making, or else of its plain move."""
    board, act, intent = state.board(unit), state.latest_act(unit), state.sheet(unit).intent
    named = intent or (act if act and not act.finished and not act.arrival else None)
    kind = (
        state.way_of(named)
        if isinstance(named, Act)
        else state.system.kinds.get(named.kind if named else board.squad.order or "")
    )
    kind = kind if isinstance(kind, Kind) else state.system.plain_move
    gait, dice = kind.gait(board), kind.dice(board)
    reach = gait.reach + inches(dice.total(named.roll) if named and named.roll else dice.most)
    return kind.name, replace(gait, reach=named.reach if named and named.reach is not None else reach)


def ground_to_move_to(state: State, model_id: int) -> Ground | None:
    model = state.models.get(model_id)
    if not (model and model.unit and model.rest) or state.setting_up:
        return None
    unit = state.host_of(model.unit)
    act, (_, gait) = state.latest_act(unit), gait_of(state, unit)
    start = act.starts.get(model.id, model.rest) if act and not act.finished else model.rest
    return reachable(gait, start, state.board(unit)) if gait.reach else None


def odds(state: State) -> str | None:
    """The chance of a safe landing from where the lead model stands."""
    act = state.arriving
    if not act or progress(act).rolled or stage_of(state, act) not in ("lead", "dice"):
        return None
    chances, lead = placing.way_of(state, act).odds, placing.lead_of(state, act)
    if not (chances and lead):
        return None
    least, most = (f"{chance:.1%}" for chance in chances(lead.footprint, placing.board_before(state, act)))
    return f"The chance of landing safely from here is {least if least == most else f'between {least} and {most}'}."


def _arrival_awaits(state: State, act: Act) -> str:
    stage, left, way = stage_of(state, act), len(placing.still_to_place(state, act)), way_to_land(state)
    if stage == "lead":
        return f"{'the opponent puts' if progress(act).rolled else 'put'} the lead model down on the shaded ground."
    if stage == "landing":
        return f"move the lead model {way.text}." if way else "put the lead model back on the spot."
    where = "in rings, as drawn" if formation(state, act) else "with their middles on the shaded ground"
    return f"place {left} more, {where}." if left else "fix the placement."


def _asked(question: Question) -> str:
    dice = ["the scatter die"] if question.scatter else []
    if question.d6:
        dice.append(f"{question.d6}D6")
    return f"{question.text}. Roll {' and '.join(dice)}." if dice else question.text


def _in_words(count: float, more: str, less: str) -> str:
    return f"{abs(count):g} {'inch' if abs(count) == 1 else 'inches'} {more if count > 0 else less}"


def spoken_way(state: State) -> str | None:
    """The way to the landing spot in words, as the unit's owner sees it from their own edge."""
    if not (state.arriving and (way := way_to_land(state))):
        return None
    facing = -1 if state.board(None).edge_of(state.units[state.arriving.unit].side) else 1
    right, away = (round(in_inches(facing * (to - at)) * 2) / 2 for at, to in zip(way.start, way.end, strict=True))
    parts = [(away, "away from you", "towards you"), (right, "to your right", "to your left")]
    words = [_in_words(*part) for part in parts if part[0]]
    return f"{' and '.join(words)}." if words else None


def _while_setting_up(state: State) -> str:
    is_guided = len(state.system.setup) > 1  # so each step says for itself who deploys
    if state.turn.phase == DEPLOYMENT and state.mustering and not is_guided:
        names = [state.title(squad.id) for squad in opening.awaited(state)]
        if not names and all(map(state.has_deployed, SIDES)):
            return "Move a unit forward to begin. Any that you leave off start in Reserve."
        if 0 < len(names) <= _MOST_NAMED:
            return f"Put down {' and '.join(names)}, or start round 1."
        return "Put the units on the table one at a time. Any that you leave off start in Reserve."
    return next((step.text for step in state.system.setup if step.id == state.turn.phase), "The game is over.")


def _due(state: State) -> str | None:
    board = state.board(None)
    for squad in board.squads:
        in_hand = squad.posting.carrier == state.acting or (state.phase == MOVEMENT and squad.unit.side == board.side)
        if board.stranded(squad) and not (in_hand and state.squad(squad.posting.carrier or squad.id).lifted):
            return f"{state.title(squad.id)} must get out of the wreck."
    for _, ruling in state.system.shelter.must_get_out(board):
        return f"{ruling.text}."
    return state.system.reminder(board)


def _in_play(state: State) -> str:
    if state.orders_are_secret and state.system.orders and state.turn.phase == state.system.orders.phase:
        return "Give Orders as usual, and move. You may enter them here too: they stay secret until both are ready."
    if not state.units:
        return "Tap two models to measure between them. Moves are only measured until bases are made a unit."
    for unit, sheet in state.sheets.items():
        if sheet.intent:
            return f"{state.title(unit)}: {state.system.kinds[sheet.intent.kind].name}."
    if state.phase in state.system.deadly_phases:
        return "Take the casualties off as usual."
    if state.acting:
        return f"Moving: {state.title(state.acting)}."
    if state.turn.first is None and not state.system.alternating:
        return "Whoever moves first has the first turn."
    return "Move any unit." if state.system.alternating else f"{SIDE_NAMES[state.turn.side]}'s turn. Play on."


def awaited(state: State) -> str:
    if state.paused:
        count = len(astray(state))
        return f"Paused. Put {count} back on the outlines, or resume from here." if count else "Paused."
    procedure, act = state.procedure, state.arriving
    if state.last_throw and throws.is_waiting(state, state.last_throw):
        return "Say what the marked die shows, or throw it again."
    if (
        procedure
        and procedure.question
        and not (act and stage_of(state, act) == "others" and procedure.action == procedures.SCATTER)
    ):
        about = state.title(procedure.unit) if procedure.unit else actions.name_of(state, procedure.action)
        return f"{about}: {_asked(procedure.question)}"
    if act:
        return f"{state.title(act.unit)}: {_arrival_awaits(state, act)}"
    if faults := state.faults:
        return f"{state.title(faults[-1].unit or 0)}: fix it on the table, or allow it."
    if state.setting_up:
        return _while_setting_up(state)
    return _due(state) or _in_play(state)
