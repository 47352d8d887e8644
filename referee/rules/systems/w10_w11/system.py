"""Each edition as a whole, and Battle-shock."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import shapely

from referee.rules.core.board import MOVEMENT, WALL_MM, Board, Terrain
from referee.rules.core.effects import AddPiece
from referee.rules.core.objectives import Claim
from referee.rules.core.ruling import holds
from referee.rules.core.scene import Scene
from referee.rules.core.scoring import Award
from referee.rules.core.securing import secure
from referee.rules.core.units import Squad, opponent
from referee.rules.core.zones import infiltrated
from referee.rules.movement import manoeuvres
from referee.rules.movement.kinds import FELL_BACK
from referee.rules.system import DEPLOYING, Action, Shelter, System
from referee.rules.systems.w10_w11 import layouts
from referee.rules.systems.w10_w11.charging import Charges
from referee.rules.systems.w10_w11.edition import HEIGHT, HOVERING, LEADERS, SHOCK_TEST, SHOCKED, Edition, is_aircraft
from referee.rules.systems.w10_w11.fighting import Fighting
from referee.rules.systems.w10_w11.missions import SET_UP_MISSION, fits_the_table, set_up
from referee.rules.systems.w10_w11.movement import ADVANCED, RODE, Movement
from referee.rules.systems.w10_w11.names import ROW_NAMES
from referee.rules.systems.w10_w11.primaries import primary
from referee.rules.systems.w10_w11.reserves import LAST_ARRIVALS, Reserves
from referee.rules.systems.w10_w11.secondaries import deck
from referee.rules.systems.w10_w11.sight import Sight
from tabletop.errors import BadInputError
from tabletop.shapes import inches

_MARKER_MM = 40
_SECURES = ("Objective Secured", "Secures Objectives")


def _draw_wall(scene: Scene) -> None:
    """The camera finds a ruin's footprint, which is open ground. Only its walls stop a tank."""
    ends = scene.point("Tap one end of the wall"), scene.point("Tap its other end")
    if math.dist(*ends) < WALL_MM:
        raise BadInputError("Tap two different places, one at each end of the wall.")
    outline = shapely.LineString(ends).buffer(WALL_MM / 2, cap_style="flat").exterior.coords[:-1]
    scene.do(AddPiece(Terrain("ruin", tuple((x, y) for x, y in outline), walls=(ends,))))
    scene.say("", "Only Infantry, Beasts and the like go through that wall")


@dataclass(frozen=True)
class _Game:
    edition: Edition

    def _claim(self, _board: Board) -> Claim:
        rule = self.edition.rule
        return Claim(
            rule(34),
            inches(3),
            lambda unit: unit.number("Objective Control", 0 if unit.has("Aircraft") else 1),
            barred=lambda squad: (rule(33),) if squad.is_(SHOCKED) else (),
            height=HEIGHT,
            terrain_reach=0,
            unopposed_rule=rule(6),
            secured_with=_SECURES,
            secured_in="command",
        )

    def _is_on_an_objective(self, board: Board) -> bool:
        return any(self._claim(board).is_in_range(board.squad, marker) for marker in board.marked("objective"))

    def _deploy(self, scene: Scene) -> None:
        DEPLOYING.finish(scene)
        away = self.edition.from_enemies
        infiltrated(scene, self.edition.rule(32), from_enemies=away, from_zone=away, strict=True)
        Reserves(self.edition).within_the_cap(scene)
        for squad in (each for each in scene.board.squads if each.aloft and each.models):
            if self.edition.is_tenth and squad.unit.has("Hover"):
                scene.mark(squad, HOVERING)
                scene.say(self.edition.rule(21), f"{squad.unit.name} starts on the table, so it is Hovering")
            else:
                scene.insist(holds(False, self.edition.rule(21), f"{squad.unit.name} must start in reserve"))

    def _shock_test(self, scene: Scene) -> None:
        squad = scene.squad
        typed = [unit.number("Leadership") for unit in squad.profiles if unit.has("Leadership")]
        need, rolled = min(typed) if typed else scene.profile("Leadership"), sum(scene.d6("Battle-shock test", 2))
        if rolled < need or not self.edition.is_tenth:  # in 10th edition a pass does not end it
            scene.mark(squad, SHOCKED, on=rolled < need)
        outcome = "it is Battle-shocked" if rolled < need else "passed"
        scene.say(self.edition.rule(33), f"Rolled {rolled} against {need:g}+: {outcome}")

    def _must_test(self, squad: Squad) -> bool:
        if self.edition.is_tenth:
            return squad.size < squad.lost
        return squad.size <= squad.lost or squad.is_(SHOCKED)

    def _end_phase(self, scene: Scene) -> None:
        board, rule = scene.board, self.edition.rule
        if board.phase != "fight":
            return
        for squad in (each for each in board.squads if each.unit.side != board.side):  # whose Command phase is next
            if self.edition.is_tenth and squad.is_(SHOCKED):
                scene.mark(squad, SHOCKED, on=False)
                scene.say(rule(33), f"{squad.unit.name} is no longer Battle-shocked")
            if squad.models and self._must_test(squad):
                scene.offer(squad, SHOCK_TEST, rule(33), "It takes a Battle-shock test")
        if board.round == LAST_ARRIVALS and board.side == opponent(board.first):
            self._too_late(scene)

    def _too_late(self, scene: Scene) -> None:
        """A late unit is pointed out and not destroyed, since one that was never seen may be aboard a transport."""
        for squad in scene.board.squads:
            if squad.in_reserve and Reserves(self.edition).is_limited(squad, scene.board):
                text = "If it is still in reserve, it is destroyed"
                scene.offer(squad, "lose_models", self.edition.rule(30), text)

    def system(self) -> System:
        edition, reserves = self.edition, Reserves(self.edition)
        mission = Action(SET_UP_MISSION, "Set up a tournament mission", set_up, None, applies=fits_the_table)
        return System(
            f"Warhammer 40,000, {edition.number}th edition",
            phases=("command", MOVEMENT, "shooting", "charge", "fight"),
            deadly_phases=("shooting", "fight"),
            rounds=lambda house: house.current.rounds,
            moves=[
                *manoeuvres.with_a_move_and_charge([*Movement(edition).kinds, *Charges(edition).kinds], edition.melee),
                *Fighting(edition).kinds,
                manoeuvres.reaction(edition.gait),
                *manoeuvres.by_ability(edition.gait, edition.rule(38)),
            ],
            melee=edition.melee,
            coherency=edition.coherency,
            claim=self._claim,
            rule_names={edition.rule(row): name for row, name in ROW_NAMES.items()},
            special_rules=(
                *("Aircraft", "Beast", "Bulky", "Character", "Deep Strike", "Drop Pod", "Fly", "Hover", "Infantry"),
                *("Infiltrators", "Leader", "Mobile", "Monster", "Scouts", "Super-heavy Walker", "Support", "Swarm"),
                *("Titanic", "Towering", "Vehicle", "Walker", *_SECURES),
            ),
            arrivals=reserves.arrivals,
            actions=[
                Action(SHOCK_TEST, "Battle-shock test", self._shock_test),
                Action("draw_wall", "Draw a ruin's wall", _draw_wall, None),
                Action(
                    "secure",
                    "Secure its objective",
                    lambda s: secure(self._claim(s.board), s),
                    self._is_on_an_objective,
                ),
                *(() if edition.is_tenth else (mission, *layouts.ACTIONS)),
                *reserves.actions,
                *Sight(edition).actions,
            ],
            statuses={SHOCKED: "Battle-shocked", HOVERING: "Hovering"},
            bars={"advanced": (ADVANCED,), "fell_back": (FELL_BACK,), "transport_moved": (RODE,)},
            shelter=Shelter(reserves.carriage.may_board, embark_rule=edition.rule(27)),
            aloft=is_aircraft,
            shaken=(SHOCKED,),
            returning_rule=edition.rule(35),
            reserve_rule="Deep Strike",
            characters=LEADERS,
            casualties_keep_coherency=True,
            usual_award=Award("command", points=5, most=15, from_round=2),
            primary=(lambda _board, _side: None) if edition.is_tenth else primary,
            secondaries=(lambda _board: None) if edition.is_tenth else deck,
            command_points=1,
            layout=(lambda _facts, _size: None) if edition.is_tenth else layouts.chosen,
            objective_mm=_MARKER_MM,
            terrain_objectives=not edition.is_tenth,
            setup=(replace(DEPLOYING, finish=self._deploy),),
            end_phase=self._end_phase,
            optics=Sight(edition).optics,
            sight_remarks=Sight(edition).remarks,
        )


W10 = _Game(Edition(10, engagement=inches(1), from_enemies=inches(9), reserve_share=0.25)).system()
W11 = _Game(Edition(11, engagement=inches(2), from_enemies=inches(8), reserve_share=0.5)).system()
