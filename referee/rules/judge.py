"""Rules on a written situation, by the same checks and procedures as a live game."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, permutations

from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from calibration.errors import BadInputError
from calibration.shapes import Footprint, Point, in_inches
from referee.rules.actions import difficult_terrain
from referee.rules.arrivals import Arrival, judge_others
from referee.rules.dice import Roll, Scatter
from referee.rules.house import HouseRules
from referee.rules.li.rolls import morale_modifier
from referee.rules.limits import judge_places
from referee.rules.moves import judge_move
from referee.rules.oa.barrage import strike
from referee.rules.objectives import holders
from referee.rules.risks import losses, models_at_risk
from referee.rules.ruling import GRAVITY, Ruling, verdict_of
from referee.rules.scene import Scene
from referee.rules.situation import ScatterDie, Situation
from referee.rules.system import System
from referee.rules.systems import SYSTEMS

Findings = dict[str, object]
_FEW = 5


class _ShortOfDiceError(BadInputError):
    pass


@dataclass
class _Written(Scene):
    """The dice are listed, and there are no players to measure a close call."""

    dice: list[int | ScatterDie] = field(default_factory=list)

    def roll(self, why: str, d6: int, scatter: int = 0) -> Roll:
        arrows = [Scatter(die.scatter, die.hit) for die in islice(self.dice, scatter) if isinstance(die, ScatterDie)]
        faces = [die for die in self.dice[scatter : scatter + d6] if isinstance(die, int)]
        if (len(arrows), len(faces)) != (scatter, d6):
            raise _ShortOfDiceError(f"`dice` needs {'a scatter die, then ' * scatter}{d6} D6 next, for: {why}.")
        del self.dice[: scatter + d6]
        return Roll(tuple(faces), tuple(arrows))

    def settle(self, ruling: Ruling, text: str) -> bool:
        if ruling.verdict != "too_close":
            return ruling.verdict == "legal"
        self.rulings.append(ruling)
        return (ruling.margin or 0) >= 0


def _inches(point: Point) -> list[float]:
    return [round(in_inches(each), 4) for each in point]


def _ways_to_fill(starts: Sequence[Footprint], places: Sequence[Point]) -> list[list[Footprint]]:
    """Which base stands in which place matters where they differ. A large unit gets only the nearest pairing."""
    nearest = linear_sum_assignment(cdist(places, [start.centre for start in starts]) ** 2)[1].tolist()
    orders = [nearest, *(permutations(nearest) if len(starts) <= _FEW else [])]
    distinct = {tuple((starts[n].base, starts[n].angle) for n in order): order for order in orders}
    return [[starts[n].at(place) for n, place in zip(order, places, strict=True)] for order in distinct.values()]


def _move(situation: Situation, system: System, scene: Scene) -> Findings:
    board, to = scene.board, situation.action.to
    starts = board.squad.models
    if not starts or len(to) != len(starts):
        raise BadInputError(
            f"`to` needs a place for each of the {len(starts)} models of {board.unit.name} on the table."
        )
    gait = system.gait(board)
    tries = [(ends, judge_move(gait, starts, ends, board)) for ends in _ways_to_fill(starts, to)]
    ends, move = min(tries, key=lambda one: GRAVITY.index(verdict_of(one[1].rulings + system.coherency(one[0], board))))
    if gait.risk == "slowed" and situation.dice and models_at_risk(move, scene):
        difficult_terrain(gait.risk_rule, system.gait)(scene)
        move = judge_move(scene.gait or gait, starts, ends, board)
    scene.rulings += [*system.may_move(board), *move.rulings, *system.coherency(ends, board)]
    return {"destroyed": losses(move, gait, scene)}


def _way(situation: Situation, system: System) -> Arrival:
    if not (way := system.arrivals.get(situation.action.do)):
        raise BadInputError(f"{system.name} has no {situation.action.do}.")
    return way


def _arrive(situation: Situation, system: System, scene: Scene) -> Findings:
    way, action, board, models = _way(situation, system), situation.action, scene.board, situation.acting.models
    others = models[bool(way.lead) :]
    if board.squad.models or (way.lead and not action.aim) or len(action.placed or ()) > len(others):
        needs = "an `aim`, and " * bool(way.lead)
        raise BadInputError(f"{way.name} takes a unit in reserve, {needs}at most {len(others)} places in `placed`.")
    scene.rulings += way.may(board)
    landing, findings = None, Findings()
    if way.lead and action.aim:
        aim = situation.footprint(models[0], action.aim)
        scene.rulings += judge_places([aim], way.lead(board), board)
        landing = way.land(aim, scene)
        findings = {"lands": _inches(landing.lead.centre), "outcome": landing.outcome}
        if landing.outcome != "arrived":
            return findings | {"destroyed": len(models) * (landing.outcome == "destroyed")}
    placed = [situation.footprint(model, at) for model, at in zip(others, action.placed or (), strict=False)]
    lost = None if action.placed is None else [situation.footprint(model, (0, 0)) for model in others[len(placed) :]]
    scene.rulings += judge_others(way, landing, placed, lost, board)
    destroyed = len(lost or ()) + bool(landing and landing.lead_lost)
    return findings | {"destroyed": destroyed} | ({"outcome": "destroyed"} if destroyed == len(models) else {})


def _barrage(situation: Situation, _system: System, scene: Scene) -> Findings:
    if situation.rules != "oa" or not situation.action.aim:
        raise BadInputError("A barrage takes the rules `oa` and an `aim`.")
    result, hit = strike(situation.action.aim, scene), dict[str, int]()
    for number, count in result.hits.items():
        name = situation.units[number].name
        hit[name] = hit.get(name, 0) + count
    return {"lands": _inches(result.lands), "outcome": result.outcome, "hit": hit}


def _objectives(_situation: Situation, system: System, scene: Scene) -> Findings:
    if not system.claim:
        raise BadInputError(f"{system.name} has no objectives.")
    return {"holders": holders(system.claim(scene.board), scene)}


def _morale(situation: Situation, _system: System, scene: Scene) -> Findings:
    return {"modifier": morale_modifier(scene) if situation.rules == "li" else 0}


_ACTIONS: dict[str, Callable[[Situation, System, Scene], Findings]] = {
    "move": _move,
    "deep_strike": _arrive,
    "outflank": _arrive,
    "barrage": _barrage,
    "objectives": _objectives,
    "morale": _morale,
}


def judge(situation: Situation, house: HouseRules) -> tuple[list[Ruling], Findings]:
    scene = _Written(replace(situation.board(), house=house), dice=list(situation.dice))
    try:
        findings = _ACTIONS[situation.action.do](situation, SYSTEMS[situation.rules], scene)
    except _ShortOfDiceError:
        if verdict_of(scene.rulings) == "legal":
            raise
        findings = {}  # a breach or a doubt stands, whatever the dice would have said
    return house.heeding(scene.rulings), findings
