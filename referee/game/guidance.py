"""What the referee is waiting for, and where things may go. Nothing here is recorded."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from calibration.shapes import Point, inches
from referee.game.state import State, Strike
from referee.geometry.ground import Ground
from referee.rules.board import SIDE_NAMES
from referee.rules.li import deep_strike as rules
from referee.rules.ruling import tape

_NEAR_ENOUGH = inches(0.15)  # how far from the spot a tape laid towards a landmark may end
_EDGES = (("the left edge", "the right edge"), tuple(f"{side}'s edge" for side in SIDE_NAMES))


@dataclass(frozen=True)
class TapeDirection:
    start: Point
    end: Point
    landmark: Point
    text: str


def _landmarks(state: State) -> Iterator[tuple[str, Point]]:
    for piece in state.terrain:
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
    board, down = state.board(strike.unit), state.models_of(strike.unit)
    waiting = state.models_of(strike.unit, "unseen") + state.models_of(strike.unit, "reserve")
    if strike.stage == "lead":
        return rules.ground_for_lead((down + waiting)[0].footprint, board) if down + waiting else None
    if strike.stage != "others" or strike.lead is None:
        return None
    placed = [model.footprint for model in down if model.id != strike.lead]
    follower = waiting[0].footprint if waiting else placed[-1]
    return rules.ground_for_follower(follower, state.models[strike.lead].footprint, placed, board)


def _strike_awaits(state: State, strike: Strike) -> str:
    left = len(state.models_of(strike.unit, "reserve") + state.models_of(strike.unit, "unseen"))
    way = way_to_land(state)
    return {
        "lead": "put the lead model down on the shaded ground.",
        "dice": "roll the scatter die and a D6.",
        "doubt": "the landing is too close to call. Measure it, and say what you find.",
        "landing": f"move the lead model {way.text}." if way else "put the lead model back on the spot.",
        "others": f"place {left} more, with their middles on the shaded ground." if left else "mend the placement.",
    }[strike.stage]


def awaited(state: State) -> str:
    if state.strike:
        return f"{state.title(state.strike.unit)}: {_strike_awaits(state, state.strike)}"
    if faults := state.faults:
        return f"{state.title(faults[0].unit or 0)}: mend the fault on the table, or waive it."
    if state.phase == "deployment":
        return "Deploy the armies and group them into units, then start round 1."
    if state.phase == "combat":
        return "Fight, and take casualties off the table. Nothing is measured in this phase."
    if not state.units:
        return "Drag a box around some bases to make them a unit. Until then, moves are only measured."
    return f"{state.title(state.acting)} is moving." if state.acting else "Move any unit."
