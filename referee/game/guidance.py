"""What the referee is waiting for, and where things may go. Nothing here is recorded."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from calibration.shapes import Point, in_inches, inches
from referee.game.arrivals import still_to_place
from referee.game.gaits import gait_of
from referee.game.pauses import astray
from referee.game.state import State, Strike
from referee.geometry.ground import Ground
from referee.rules.arrivals import limits_for_others
from referee.rules.board import SIDE_NAMES
from referee.rules.limits import EDGE_NAMES, among, ground_for
from referee.rules.reach import reachable
from referee.rules.ruling import tape
from referee.rules.scene import Question

_NEAR_ENOUGH = inches(0.15)  # how far from the spot a tape laid towards a landmark may end
_EDGES = (EDGE_NAMES[2:], EDGE_NAMES[:2])  # across x, and across y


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


def tape_direction(state: State, start: Point, end: Point) -> TapeDirection:
    """Towards something on the table if one lies on the line, else towards a point on an edge."""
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
        best = (f"{_EDGES[axis][int(heading[axis] > 0)]}, {from_end} from {_EDGES[1 - axis][far]}", (x, y))
    return TapeDirection(start, end, best[1], f"{tape(length)} towards {best[0]}")


def way_to_land(state: State) -> TapeDirection | None:
    """From where the lead model was last seen."""
    strike = state.strike
    if not (strike and strike.stage == "landing" and strike.landing and strike.lead is not None):
        return None
    start, end = state.models[strike.lead].footprint.centre, strike.landing.lead.centre
    return tape_direction(state, start, end) if start != end else None


def legal_ground(state: State) -> Ground | None:
    """For the centre of the next model to be put down."""
    strike = state.strike
    if not strike:
        return None
    board, way, down = state.board(strike.unit), state.way(strike), state.arriving()
    waiting = still_to_place(state)
    if strike.stage == "lead" and way.lead and down + waiting:
        return ground_for((down + waiting)[0].footprint, way.lead(board), state.size)
    placed = [model.footprint for model in down if model.id != strike.lead]
    if strike.stage != "others" or not (waiting or placed):
        return None
    limits = among(placed, limits_for_others(way, state.as_landed(strike), board))
    return ground_for(waiting[0].footprint if waiting else placed[-1], limits, state.size)


def ground_to_move_to(state: State, model_id: int) -> Ground | None:
    model = state.models.get(model_id)
    if not (model and model.unit and model.start) or state.setting_up or not (gait := gait_of(state, model.unit)):
        return None
    return reachable(gait, model.start, state.board(model.unit)) if gait.reach else None


def odds(state: State) -> str | None:
    """Of a safe landing from where the lead model stands."""
    strike = state.strike
    if not strike or strike.rolled or not (chances := state.way(strike).odds) or not (down := state.arriving()):
        return None
    least, most = (f"{chance:.1%}" for chance in chances(down[0].footprint, state.board(strike.unit)))
    return f"The chance of landing safely from here is {least if least == most else f'between {least} and {most}'}."


def _strike_awaits(state: State, strike: Strike) -> str:
    left, tape_way = len(still_to_place(state)), way_to_land(state)
    if strike.stage == "lead":
        who = "put" if strike.may_cancel else "the opponent puts"
        return f"{who} the lead model down on the shaded ground." if state.way(strike).lead else "it may not arrive."
    if strike.stage == "landing":
        return f"move the lead model {tape_way.text}." if tape_way else "put the lead model back on the spot."
    where = (
        "in rings, as drawn"
        if strike.landing and strike.landing.formation
        else "with their middles on the shaded ground"
    )
    return f"place {left} more, {where}." if left else "mend the placement."


def _asked(question: Question) -> str:
    dice = [f"{question.d6}D6"] * bool(question.d6) + ["the scatter die"] * question.scatter
    return f"{question.text}. Roll {' and '.join(reversed(dice))}." if dice else question.text


def spoken_way(state: State) -> str | None:
    """To the landing spot, as the unit's owner sees it from their own edge."""
    if not (state.strike and (way := way_to_land(state))):
        return None
    facing = -1 if state.board(None).edge_of(state.units[state.strike.unit].side) else 1
    right, away = (round(in_inches(facing * (to - at)) * 2) / 2 for at, to in zip(way.start, way.end, strict=True))
    parts = [(away, "away from you", "towards you"), (right, "to your right", "to your left")]
    words = [f"{abs(n):g} inch{'es' * (abs(n) != 1)} {more if n > 0 else less}" for n, more, less in parts if n]
    return f"{' and '.join(words)}." if words else None


def awaited(state: State) -> str:
    if state.paused:
        count = len(astray(state))
        return f"Paused. Put {count} back on the outlines, or play on as it stands." if count else "Paused."
    if (procedure := state.procedure) and procedure.question:
        return f"{state.title(procedure.unit) if procedure.unit else procedure.action}: {_asked(procedure.question)}"
    if state.strike:
        return f"{state.title(state.strike.unit)}: {_strike_awaits(state, state.strike)}"
    if faults := state.faults:
        return f"{state.title(faults[0].unit or 0)}: mend the fault on the table, or waive it."
    if state.phase == "deployment" and state.mustering:
        return "Put the units on the table one at a time. Any that you leave off start in Reserve."
    if state.setting_up:
        return next((step.text for step in state.system.setup if step.name == state.phase), "The game is over.")
    stranded = next((squad for squad in state.squads if squad.waiting and squad.posting.stranded), None)
    if due := (
        f"{state.title(stranded.id)} must get out of the wreck."
        if stranded
        else state.system.reminder(state.board(None))
    ):
        return due
    if state.phase == "orders":
        return "Give Orders with your tokens. Any that you enter here stay hidden until this phase ends."
    if not state.units:
        return "Moves are only measured. To have them ruled on, circle some bases and make them a unit."
    for unit, gait in state.gaits.items():
        if state.acting in (unit, None):
            return f"{state.title(unit)}: {gait.name}."
    if state.phase != "movement":
        return "Shoot and fight as usual. For any move, pick it from the unit's actions."
    anyone = "Move any unit." if state.system.uses_orders else f"{SIDE_NAMES[state.side]} to move."
    return f"Moving: {state.title(state.acting)}." if state.acting else anyone
