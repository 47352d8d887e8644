"""The moves of the Movement phase, and before the game."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import shapely

from referee.rules.core.board import Board
from referee.rules.core.dice import Dice
from referee.rules.core.limits import Away, Near
from referee.rules.core.ruling import ANY_DISTANCE, Distance, Ruling, at_least, breaches, holds
from referee.rules.core.scene import Scene
from referee.rules.core.units import Squad, Unit
from referee.rules.movement.gait import Gait
from referee.rules.movement.kinds import ARRIVED, FELL_BACK, MOVED, Crossing, Kind, Trip, When
from referee.rules.movement.legs import straight_legs
from referee.rules.movement.transports import BAILED_OUT
from referee.rules.systems.w10_w11.edition import SHOCK_TEST, SHOCKED, Edition, is_big, on_the_ground
from tabletop.shapes import inches

ADVANCED = "advanced"  # a deed
RODE, FOUGHT_OUT = "rode", "fought_out"  # deeds: out of a transport that had moved, and by a combat disembark
_LEAST_FLIGHT = inches(20)
_ESCAPE_FAILS_ON = 2
_A_WALKERS_STRIDE = inches(4)  # the tallest terrain that it crosses with no roll


def hazard(squad: Squad, faces: Sequence[int]) -> int:
    """The mortal wounds from 11th edition's roll for each model."""
    return sum(face <= _ESCAPE_FAILS_ON for face in faces) * (3 if all(map(is_big, squad.profiles)) else 1)


def mortal(wounds: int) -> str:
    return "1 mortal wound" if wounds == 1 else f"{wounds} mortal wounds"


def lost_to(wounds: int, squad: Squad) -> int:
    return int(wounds // max(squad.unit.number("Wounds", 1), 1))


def _scouts(board: Board) -> list[Unit]:
    """The profiles by whose Scouts the unit may move: its passengers', or else its own. All must have the rule."""
    for squads in (board.aboard(board.squad), [board.squad]):
        if squads and all(squad.all_have("Scouts") for squad in squads):
            return [unit for squad in squads for unit in squad.profiles]
    return []


@dataclass(frozen=True)
class Movement:
    edition: Edition

    def _has_its_move(self, board: Board) -> list[Ruling]:
        squad, rule = board.squad, self.edition.rule
        return [
            *holds(not squad.is_(ARRIVED), rule(30), "It cannot move in the phase that it arrives"),
            *holds(not squad.is_(RODE), rule(28), "It cannot move after leaving a transport that has moved"),
            *holds(not (self.edition.is_tenth and squad.is_(BAILED_OUT)), rule(29), "It cannot move out of a wreck"),
        ]

    def _may_move(self, board: Board) -> list[Ruling]:
        held = self.edition.melee.unengaged(board, self.edition.rule(11), "It is engaged, so it may only Fall Back")
        return self.edition.grounded(board) + held + self._has_its_move(board)

    def _may_fall_back(self, board: Board) -> list[Ruling]:
        free = self.edition.melee.engaged(board, self.edition.rule(13), "Only an engaged unit Falls Back")
        return self.edition.grounded(board) + free + self._has_its_move(board)

    def _ends_well(self, trip: Trip) -> list[Ruling]:
        edition = self.edition
        return edition.may_stand(trip.ends, trip.board) + edition.clear_of_aircraft(trip.ends, trip.board)

    def _gets_clear(self, trip: Trip) -> list[Ruling]:
        """The unit must end clear of the enemy, including any models that it leaves behind."""
        enemies = list(trip.board.others(friendly=False))
        held = self.edition.melee.foes_at(trip.standing, enemies, trip.board.leeway)
        stragglers = len(trip.ends) < len(trip.standing)
        text = "Part of it is still engaged" if stragglers else "It must end unengaged"
        return [replace(each, awaits=stragglers) for each in holds(not held, self.edition.rule(13), text)] + (
            self._ends_well(trip)
        )

    def _falling_back(self, board: Board) -> Gait:
        edition = self.edition
        round_them = replace(edition.walking(board, 13, edition.move(board)), crosses_zones=True)
        friends = tuple(thing for squad in edition.big_friends(board) for thing in squad.things)
        escaping = replace(round_them, in_the_way=friends, also=edition.rule(14))
        usual = edition.with_any_flight(round_them, board)
        if usual.flies:
            return usual
        return replace(usual, otherwise=replace(usual.otherwise, otherwise=escaping) if usual.otherwise else escaping)

    def _desperate_escape(self, crossing: Crossing, scene: Scene) -> int:
        squad, rule = crossing.trip.board.squad, self.edition.rule(14)
        through_enemies = crossing.pushed_through if rule in crossing.rules else 0
        if self.edition.is_tenth:
            count = len(squad.standing) if squad.is_(SHOCKED) else 0 if squad.unit.has("Titanic") else through_enemies
            failed = sum(face <= _ESCAPE_FAILS_ON for face in scene.d6("Desperate Escape", count))
            if count:
                scene.say(rule, f"Desperate Escape: {failed} destroyed")
            return failed
        if not (through_enemies or squad.is_(SHOCKED)):
            return 0
        then = "" if squad.is_(SHOCKED) else ", and then a Battle-shock test"
        wounds = hazard(squad, scene.d6(f"Desperate Escape{then}", len(squad.standing)))
        scene.say(rule, f"Desperate Escape: {mortal(wounds)}")
        if then and (lost_to(wounds, squad) < squad.size):
            scene.offer(squad, SHOCK_TEST, rule, "It takes a Battle-shock test after its Desperate Escape")
        return min(lost_to(wounds, squad), len(squad.standing))

    def _stumbles(self, crossing: Crossing, scene: Scene) -> int:
        """A Super-heavy Walker that strides over tall terrain may be shaken by it. Nothing is lost."""
        board = crossing.trip.board
        if not board.unit.has("Super-heavy Walker"):
            return 0
        tall = [piece.polygon for piece in board.terrain if (piece.height or 0) > _A_WALKERS_STRIDE]
        tall += [wall.shape for piece in board.terrain for wall in piece.wall_things]
        paths = [shapely.LineString(path) for path in crossing.paths]
        if any(path.intersects(piece) for path in paths for piece in tall):
            (face,) = scene.d6("Striding over tall terrain")
            if face == 1:
                scene.mark(board.squad, SHOCKED)
            scene.say(self.edition.rule(19), f"Rolled {face}: it is {'Battle-shocked' if face == 1 else 'steady'}")
        return 0

    def _flies_straight_on(self, trip: Trip) -> list[Ruling]:
        rule = self.edition.rule(21)
        if not self.edition.is_tenth:
            return holds(False, rule, "An Aircraft never moves: it arrives, and goes back into reserve")
        leg = straight_legs(self._flight(trip.board), trip.starts, trip.ends, trip.board)[0]
        flown = Distance(leg.cost, leg.error, leg.path.points, "where it began")
        return [at_least(_LEAST_FLIGHT, flown, rule).eased(trip.board.leeway)]

    def _flight(self, board: Board) -> Gait:
        return replace(self.edition.walking(board, 21, ANY_DISTANCE), flies=True, climbs=(), level=True, pivot=0)

    def _scouting(self, board: Board) -> Gait:
        reach = inches(min((unit.number("Scouts", 6) for unit in _scouts(board)), default=6))
        return self.edition.with_any_flight(self.edition.walking(board, 31, reach), board)

    def _may_scout(self, board: Board) -> list[Ruling]:
        rule = self.edition.rule(31)
        zones = [] if self.edition.is_tenth else board.zones(board.unit.side)
        inside = [Near(zones, 0, rule, wholly=True).check(model) for model in board.squad.models if zones]
        outside = breaches(check.eased(board.leeway) for check in inside)
        return [
            *holds(_scouts(board), rule, "Not every model has Scouts"),
            *holds(not outside, rule, "Scouts must start wholly inside their own deployment zone"),
        ]

    def _keeps_away(self, trip: Trip) -> list[Ruling]:
        away = Away(trip.board.enemies, self.edition.from_enemies, self.edition.rule(31), strict=True)
        return [away.check(end).eased(trip.board.leeway) for end in trip.ends] + self._ends_well(trip)

    @property
    def kinds(self) -> list[Kind]:
        edition = self.edition

        normal = Kind(
            "normal",
            "Normal move",
            "Moved",
            edition.gait,
            offered=on_the_ground,
            needs=lambda board: (
                self._may_move(board) or [Ruling(edition.rule(11), "legal", "A Normal move", decisive=True)]
            ),
            ends=self._ends_well,
            losses=self._stumbles,
        )
        return [
            normal,
            replace(
                normal,
                id="advance",
                name="Advance",
                verb="Advanced",
                gait=lambda board: edition.with_any_flight(edition.walking(board, 12, edition.move(board)), board),
                when=When(rarity=1),
                dice=lambda _board: Dice(1),
                needs=self._may_move,
                leaves=(MOVED, ADVANCED),
                slip_of="normal",
            ),
            Kind(
                "fall_back",
                "Fall Back",
                "Fell Back",
                self._falling_back,
                When(rarity=0.5),
                offered=on_the_ground,
                needs=self._may_fall_back,
                ends=self._gets_clear,
                leaves=(MOVED, FELL_BACK),
                losses=lambda judged, scene: self._desperate_escape(judged, scene) + self._stumbles(judged, scene),
            ),
            Kind(
                "flight",
                "Flight",
                "Flew",
                self._flight,
                offered=lambda board: board.squad.aloft,
                needs=self._has_its_move,
                ends=self._flies_straight_on,
            ),
            Kind(
                "scout",
                "Scout move",
                "Scouted",
                self._scouting,
                When("scout", (), rarity=-0.5, before_the_game=True),
                offered=lambda board: bool(_scouts(board)),
                needs=self._may_scout,
                ends=self._keeps_away,
                leaves=(),
            ),
        ]
