"""The six Battlefield Assets."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from referee.rules.core.board import DEPLOYMENT, Board, Marker
from referee.rules.core.checks import TOUCHING, unit_gap
from referee.rules.core.effects import Mark, SetFact
from referee.rules.core.limits import ByEdge, Inside
from referee.rules.core.ruling import Ruling, at_most, holds
from referee.rules.core.scene import Scene
from referee.rules.core.units import Figure, Side, Squad, Unit
from referee.rules.movement.kinds import MOVED
from referee.rules.sight.answers import off_axis
from referee.rules.sight.optics import Optics
from referee.rules.sight.pairs import Look
from referee.rules.system import Action
from referee.rules.systems.oa.drop import ATTACKER, DEFENDER, ROLES
from referee.rules.systems.oa.missions import BREAK_THE_LINE, garrison_of, mission
from tabletop.shapes import Footprint, inches

FIRE_GUN = "fire_gun"  # an action
_GUN_FIRED = "bastion_gun_fired_in_turn"  # a fact
_GUN_ARC = 90
_WHEN = {"battlefield": "with the terrain", DEPLOYMENT: "as deployment begins", "assets": "just after deployment"}


def purse_of(side: int) -> str:
    """The fact that holds that side's Asset Points."""
    return f"asset_points_of_side_{side}"


def in_defenders_zone(footprint: Footprint, board: Board, rule: str) -> list[Ruling]:
    wholly = board.house.oa.deploy_wholly_within
    zone = ByEdge(board.size, rule, inches(18), wholly, edges=[board.edge_of(DEFENDER)], whose=DEFENDER)
    return [zone.check(footprint).eased(board.leeway)] if mission(board) == BREAK_THE_LINE else []


def _beyond_the_strip(distance: float) -> Callable[[Marker, Board, str], list[Ruling]]:
    def check(marker: Marker, board: Board, rule: str) -> list[Ruling]:
        depth = inches(board.house.oa.defenders_strip + distance)
        return [Inside(board.size, rule, depth, strict=True, edges=[board.edge_of(DEFENDER)]).check(marker.footprint)]

    return check


def _in_the_zone(marker: Marker, board: Board, rule: str) -> list[Ruling]:
    return in_defenders_zone(marker.footprint, board, rule)


def _in_attackers_half(marker: Marker, board: Board, rule: str) -> list[Ruling]:
    return [
        ByEdge(board.size, rule, board.size[1] / 2, wholly=True, edges=[board.edge_of(ATTACKER)], whose=ATTACKER).check(
            marker.footprint
        )
    ]


def _on_a_garrison(marker: Marker, board: Board, rule: str) -> list[Ruling]:
    return holds(garrison_of(marker, board), rule, "It goes on a garrisoned Building")


@dataclass(frozen=True)
class _Asset:
    kind: str
    rule: str
    side: Side
    cost: int
    step: str
    check: Callable[[Marker, Board, str], list[Ruling]]

    @property
    def name(self) -> str:
        return self.kind.replace("_", " ").title()

    def place(self, scene: Scene) -> None:
        board, purse = scene.board, purse_of(self.side)
        early = self.side == ATTACKER and board.house.oa.assets_before_deployment
        step = DEPLOYMENT if early else self.step
        scene.insist(holds(board.phase == step, self.rule, f"It is placed {_WHEN[step]}"))
        budget = board.facts.get(purse)
        if budget is None:
            budget = scene.number(f"How many Asset Points has the {ROLES[self.side]} to spend, in all?")
        left = budget - self.cost
        scene.insist(holds(left >= 0, "OA-G-2", f"It costs {self.cost} Asset Points, and too few are left"))
        marker = Marker(
            self.kind, scene.point(f"Tap where the {self.name} goes"), self.side, inches(board.house.oa.marker_diameter)
        )
        scene.insist(self.check(marker, board, self.rule))
        if self.kind == "bastion_gun":
            x, y = scene.point("Tap the middle of its arc of fire")
            marker = replace(marker, angle=math.degrees(math.atan2(y - marker.at[1], x - marker.at[0])), arc=_GUN_ARC)
        scene.do(Mark(marker), SetFact(purse, left))
        scene.say(self.rule, f"The {self.name} is placed")


_ASSETS = (
    _Asset("drop_beacon", "OA-AS-1", 0, 2, "assets", _beyond_the_strip(6)),
    _Asset("targeting_relay", "OA-AS-2", 0, 2, "assets", _in_attackers_half),
    _Asset("augury_web", "OA-AS-3", 1, 2, "battlefield", _in_the_zone),
    _Asset("bastion_gun", "OA-AS-4", 1, 3, "battlefield", _in_the_zone),
    _Asset("killing_ground", "OA-AS-5", 1, 1, "battlefield", _beyond_the_strip(12)),
    _Asset("reinforced_redoubt", "OA-AS-6", 1, 2, "assets", _on_a_garrison),
)
KINDS = tuple(asset.kind for asset in _ASSETS)


def placed_in(step: str) -> tuple[str, ...]:
    """The actions that place that step's Assets."""
    return tuple(f"place_{asset.kind}" for asset in _ASSETS if asset.step == step)


def _remove(scene: Scene, marker: Marker, rule: str, why: str) -> None:
    scene.do(Mark(marker, on=False))
    scene.say(rule, f"{why}: {marker.thing.name} is removed")


def overrun_relays(scene: Scene) -> None:
    movers = [
        thing
        for squad in scene.board.squads
        if squad.unit.side == DEFENDER and squad.is_(MOVED)
        for thing in squad.things
    ]
    for number, relay in enumerate(scene.board.marked("targeting_relay"), 1):
        near = at_most(inches(3), unit_gap([relay.thing], movers), "OA-AS-2", "{} from ")
        if movers and scene.settle(near, f'did a Defender end a move within 3" of Relay {number}?'):
            _remove(scene, relay, "OA-AS-2", "An enemy reached it")


def burn_out(scene: Scene) -> None:
    for kind, rule in (("drop_beacon", "OA-AS-1"), ("augury_web", "OA-AS-3")):
        for number, marker in enumerate(scene.board.marked(kind), 1):
            if scene.d6(f"Does {marker.thing.name} ({number}) last? It fails on a 1") == (1,):
                _remove(scene, marker, rule, "Rolled 1")


def gun_is_due(board: Board) -> bool:
    is_its_phase = (board.side, board.phase) == (DEFENDER, "shooting")
    return is_its_phase and bool(board.marked("bastion_gun")) and board.facts.get(_GUN_FIRED) != board.round


def reminder(board: Board) -> str | None:
    return "The Bastion Gun fires first in this phase." if gun_is_due(board) else None


def _in_arc(squad: Squad, gun: Marker) -> Squad:
    def is_in_arc(model: Footprint) -> bool:
        return any(off_axis(gun.at, gun.angle, (x, y)) <= _GUN_ARC / 2 for x, y in model.rim(16))

    return replace(squad, standing=tuple(figure for figure in squad.standing if is_in_arc(figure.footprint)))


def _sees_clearly(gun: Marker, target: Squad, board: Board) -> bool:
    profile = Unit("Bastion Gun", DEFENDER, "vehicle", 0)
    as_a_unit = Squad(0, profile, (Figure(0, profile, gun.footprint),))
    return bool(Look(as_a_unit, target, board, Optics()).sees_clearly.any())


def _fire_guns(scene: Scene) -> None:
    board = scene.board
    in_its_turn = board.side == DEFENDER and board.facts.get(_GUN_FIRED) != board.round
    scene.insist(holds(in_its_turn, "OA-AS-4", "It fires once, as the Defender's Shooting phase opens"))
    scene.do(SetFact(_GUN_FIRED, board.round))
    for number, gun in enumerate(board.marked("bastion_gun"), 1):
        in_arc = [_in_arc(squad, gun) for squad in board.squads if squad.unit.side == ATTACKER]
        ranges = sorted(
            ((unit_gap([gun.thing], s.things), s) for s in in_arc if s.models), key=lambda pair: pair[0].length
        )
        for distance, target in (pair for pair in ranges if pair[0].length <= inches(36)):
            if _sees_clearly(gun, target, board) or scene.yes(f"Can Gun {number} see {target.unit.name}?"):
                scene.say("OA-AS-4", f"The Bastion Gun fires at {target.unit.name}", distance.line)
                _shoot(scene, number, scene.profile("Toughness", target), scene.profile("Save", target))
                break
        else:
            scene.say("OA-AS-4", "The Bastion Gun has no target in its arc")


def _shoot(scene: Scene, gun: int, toughness: int, save: int) -> None:
    """Three shots at Strength 5 and AP 4. A 6 to hit wounds by itself."""
    shots = scene.d6(f"Gun {gun}: hits on 4+", 3)
    need = {2: 6, 3: 6}.get(toughness - 5, max(toughness - 1, 2))
    wounds = shots.count(6) + sum(
        face >= need for face in scene.d6(f"Gun {gun}: wounds on {need}+", shots.count(4) + shots.count(5))
    )
    unsaved = sum(face < save for face in scene.d6(f"Gun {gun}: saves of {save}+", wounds)) if save < 4 else wounds
    scene.say("OA-AS-4", f"{sum(face >= 4 for face in shots)} hit, {wounds} wounded and {unsaved} went unsaved")


def _penetrating_hit(scene: Scene) -> None:
    at = scene.point("Tap the Bastion Gun or the Redoubt that was hit")
    struck = [*scene.board.marked("bastion_gun"), *scene.board.marked("reinforced_redoubt")]
    marker = min(struck, key=lambda each: math.dist(each.at, at), default=None)
    if not marker:
        scene.say("", "There is neither on the table")
    elif marker.kind == "bastion_gun":
        _remove(scene, marker, "OA-AS-4", "A Penetrating Hit")
    else:
        armour = "it keeps" if scene.board.house.oa.redoubt_armour_lasts else "it loses"
        _remove(scene, marker, "OA-AS-6", f"The hit is only Glancing, and {armour} its +1 Armour")


def _shot_at(scene: Scene) -> None:
    board, squad = scene.board, scene.squad
    ground = unit_gap(squad.things, [marker.thing for marker in board.marked("killing_ground")])
    if squad.unit.side == ATTACKER and ground.length <= inches(6):
        scene.say("OA-AS-5", "It is on the Killing Ground: the Defender may roll Hit Tests of 1 again", ground.line)
    behind = sum(unit_gap([t], board.pieces(["barricade"])).length <= TOUCHING + t.error for t in squad.things)
    if behind and (squad.unit.type == "infantry" or squad.unit.has("Paragon")):
        scene.say("OA-G-5", f"{behind} touching a Barricade get a Cover Save of 5+")
    if any(squad in garrison_of(marker, board) for marker in board.marked("reinforced_redoubt")):
        scene.say("OA-AS-6", "Its Building is a Reinforced Redoubt, with +1 Armour")
    if not scene.rulings:
        scene.say("", "No Barricade or Asset changes shooting at it")


ACTIONS = [
    *(Action(f"place_{asset.kind}", f"Place the {asset.name}", asset.place, None) for asset in _ASSETS),
    Action(FIRE_GUN, "Fire the Bastion Gun", _fire_guns, None),
    Action("penetrating_hit", "Penetrating Hit on an Asset", _penetrating_hit, None),
    Action("shot_at", "What applies when it is shot at?", _shot_at),
]
