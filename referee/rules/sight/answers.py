"""What the referee says when players ask whether one unit can see another."""

from __future__ import annotations

import math
import re
from collections.abc import Callable

import shapely

from referee.rules.core.board import Board
from referee.rules.core.checks import near, unit_gap
from referee.rules.core.ruling import ON_THE_BOUND, Distance, Ruling, tape
from referee.rules.core.scene import Scene
from referee.rules.core.units import Squad, Thing
from referee.rules.sight.optics import Optics, on_show
from referee.rules.sight.pairs import Look, count
from tabletop.shapes import Point, inches

Remarks = Callable[[Look], list[Ruling]]  # what else a game says of a line of sight, such as cover
RANGE = "Range"  # a unit's rule, with its weapons' ranges: `Range (12/24)`
_USUAL_RANGE = inches(24)
_MOST_RANGES = 4  # more would not be read
_ON_THE_HULL_MM = 1


def off_axis(origin: Point, angle: float, point: Point) -> float:
    """The angle between a heading and the way to a point, in degrees from 0 to 180."""
    return abs((math.degrees(math.atan2(point[1] - origin[1], point[0] - origin[0])) - angle + 180) % 360 - 180)


def said(rule: str, text: str, line: tuple[Point, ...] = ()) -> Ruling:
    return Ruling(rule, "legal", text, line=line, decisive=True)


def _things(squad: Squad) -> list[Thing]:
    return [*(squad.things or squad.possible_things)]


def _who_sees(look: Look) -> list[Ruling]:
    optics, name, models = look.optics, look.target.unit.name, len(look.viewers.places)
    seeing, rule = count(look.sees), look.vantage.rule or optics.rule
    if look.is_agreed_unseen:
        return [said("", f"It cannot see {name}, as you agreed", look.line)]
    if not count(look.in_line):
        names = " and ".join(dict.fromkeys(piece.thing.name for piece in look.blocking)) or "terrain"
        is_screened = any(piece.kind in optics.screens for piece in look.blocking)
        return [said(optics.screen_rule if is_screened else rule, f"Sight to {name} is blocked by {names}", look.line)]
    if not seeing:
        return [said(optics.rule, f"It cannot see {name}", look.line)]
    who, clearly = "It" if models == 1 else f"{seeing} of {models}", count(look.sees_clearly)
    if clearly == seeing:
        how = "the line is clear" if seeing == 1 else "the lines are clear"
    else:
        how = f"the line is clear for {clearly}, so check the rest by eye" if clearly else "check by eye"
    return [said(rule, f"{who} may see {name}: {how}", look.line)]


def hangs_on_firing(look: Look) -> bool:
    return count(look.in_line) != count(look.sees)


def _hiding(look: Look) -> list[Ruling]:
    if not (look.optics.hiding and hangs_on_firing(look)):
        return []
    hidden = f"{look.target.unit.name} is Hidden beyond {tape(look.optics.hiding.within)}"
    return [
        said(look.optics.hiding.rule, f"{hidden}. If it has fired this turn or last, {count(look.in_line)} may see it")
    ]


def _ranges(squad: Squad) -> list[float]:
    written = (re.findall(r"\d{1,3}(?:\.\d+)?", unit.value(RANGE) or "") for unit in squad.profiles)
    ranges = sorted({inches(float(figure)) for figures in written for figure in figures} - {0})
    return ranges[-_MOST_RANGES:] or [_USUAL_RANGE]


def _in_range(look: Look) -> list[Ruling]:
    """A model needs one target that it both sees and reaches."""
    errors = look.viewers.errors[:, None] + look.targets.errors

    def within(reach: float) -> str:
        least, most = (count(look.sees & (look.distances + s * errors <= reach + ON_THE_BOUND)) for s in (1, -1))
        return str(most or "none") if least == most else f"{least} to {most}"

    if not look.sees.any():
        return []
    return [
        said("GEN-1", f"In {tape(reach)} range: {within(reach)}. In half range: {within(reach / 2)}")
        for reach in _ranges(look.own)
    ]


def _arcs(squad: Squad, distance: Distance) -> list[Ruling]:
    rulings = []
    for model in squad.models:
        if not model.base.round and model.outline.distance(shapely.Point(distance.line[0])) < _ON_THE_HULL_MM:
            ahead = abs(off_axis(model.centre, model.angle, distance.line[-1]) - 90) >= 45
            rulings.append(said("", f"It is in the nearest model's {'front or rear' if ahead else 'side'} arc"))
    return rulings


def answers(look: Look, remarks_on: Remarks) -> list[Ruling]:
    """Everything that is said of one unit's sight of another, the gist first."""
    own, nearest = _things(look.own), look.viewers.places[look.distances.min(axis=1).argmin()]
    distance = unit_gap(near(own, [nearest], 0) or own, _things(look.target))
    away = f"It is {tape(look.distances.min())} away"
    away += f", give or take {tape(distance.error)}" if distance.error else ""
    if look.agreed_over and look.distances.min() > look.measured.min():
        away = f"It is over {tape(look.agreed_over)} away, as you agreed"
    remarks = remarks_on(look) if look.in_line.any() else []
    arcs = _arcs(look.own, distance) if look.optics.has_arcs else []
    return [*_who_sees(look), *_hiding(look), said("GEN-1", away, distance.line), *_in_range(look), *remarks, *arcs]


def has_a_target(board: Board) -> bool:
    return bool(on_show(board.squad)) and any(map(on_show, board.others(friendly=False)))


def range_and_sight(scene: Scene, optics: Optics, remarks_on: Remarks) -> None:
    target = scene.pick("To which unit?", filter(on_show, scene.board.others(friendly=False)))
    scene.rulings += answers(Look(scene.squad, target, scene.board, optics), remarks_on)
