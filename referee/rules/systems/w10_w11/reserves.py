"""Arriving from reserve, and getting out of a transport."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from referee.rules.actions import RECALLED
from referee.rules.core.board import DEPLOYMENT, IMPASSABLE, Board
from referee.rules.core.limits import Away, ByEdge, Inside, Limit, Near, off
from referee.rules.core.ruling import Ruling, breaches, holds, tape
from referee.rules.core.scene import Scene
from referee.rules.core.units import SIDE_NAMES, SIDES, Squad
from referee.rules.movement.arrivals import Arrival
from referee.rules.movement.kinds import ARRIVED, DISEMBARKED, FELL_BACK, MOVED, When
from referee.rules.movement.legs import end_limits
from referee.rules.movement.melee import Melee
from referee.rules.movement.transports import Carriage, Onward, has_room, is_transport, its_hulls, may_be_a_passenger
from referee.rules.system import Action
from referee.rules.systems.w10_w11.edition import HEIGHT, LEADERS, SHOCKED, Edition
from referee.rules.systems.w10_w11.movement import ADVANCED, FOUGHT_OUT, RODE, hazard, lost_to, mortal
from tabletop.shapes import Footprint, inches

LAST_ARRIVALS = 3  # the round
_INGRESSED, _BY_AN_EDGE = "ingressed", "came_by_an_edge"  # deeds
_PRESSED_FAILS_ON = 3  # out of a wreck with no room beside it, in 10th edition
_LIMITS_GO_UP_BY, _LEAST_SPENT = 500, 0.9  # points; and the share of its limit that an army nearly always spends
_BY_THE_EDGE, _BY_THE_HULL, _BY_THE_WRECK, _BEST_ADVANCE = inches(6), inches(3), inches(6), inches(6)


def _stood_still(board: Board) -> bool:
    return not (board.carrier and board.carrier.is_(MOVED))


@dataclass(frozen=True)
class Reserves:
    edition: Edition

    def is_limited(self, squad: Squad, board: Board) -> bool:
        """Whether the unit may arrive only in rounds 2 and 3."""
        free = squad.is_(RECALLED) or squad.unit.is_a("Drop Pod")
        return (board.house.current.tournament_reserves or not self.edition.is_tenth) and not free

    def _in_time(self, board: Board, row: int) -> list[Ruling]:
        limited, rule, is_recalled = (
            self.is_limited(board.squad, board),
            self.edition.rule(row),
            board.squad.is_(RECALLED),
        )
        waits = not self.edition.is_tenth if is_recalled else limited or row == 7
        return [
            *holds(board.round >= 2 or not waits, rule, "Nothing arrives from reserve before round 2"),
            *holds(not limited or board.round <= LAST_ARRIVALS, rule, "It was destroyed when round 3 ended"),
        ]

    def _may_ingress(self, board: Board) -> list[Ruling]:
        rule, is_tenth = self.edition.rule(37), self.edition.is_tenth
        is_first = not any(squad.is_(_INGRESSED) for squad in board.others(friendly=True))
        return [
            *holds(is_first, rule, "Only one unit may use Rapid Ingress in a turn"),
            *holds(is_tenth or not board.squad.aloft, rule, "An Aircraft cannot use Rapid Ingress"),
            *holds(is_tenth or board.round >= 2, rule, "There is no Rapid Ingress in round 1"),
        ]

    def _has_deep_strike(self, board: Board) -> list[Ruling]:
        rule = self.edition.rule
        if not board.unit.has("Deep Strike") and not board.unit.is_a("Drop Pod"):
            return holds(False, rule(1), "It does not have Deep Strike")
        everyone = board.squad.all_have("Deep Strike", "Drop Pod") or board.unit.is_a("Drop Pod")
        return holds(everyone, rule(26), "Its Leader does not have Deep Strike")

    def _clear_ground(self, board: Board, row: int) -> list[Limit]:
        enemies = [thing for squad in board.others(friendly=False) for thing in squad.things]
        # An ability that shortens the gap is typed as its value.
        nearest = inches(board.unit.number("Deep Strike", 0)) if row == 1 else 0
        return [
            Away(enemies, nearest or self.edition.from_enemies, self.edition.rule(row), strict=True),
            Inside(board.size, "GEN-2"),
            off([*board.friends, *board.pieces(IMPASSABLE)], "GEN-2"),
            off([wall for piece in board.terrain for wall in piece.wall_things], self.edition.rule(18)),
        ]

    def _by_an_edge(self, _lead: Footprint | None, board: Board) -> list[Limit]:
        rule, barred = self.edition.rule(7), board.zones(1 - board.unit.side) if board.round <= 2 else []
        # A hull too large to be wholly so near the edge need only touch it.
        depth = max([_BY_THE_EDGE, *(2 * base.reach for base in board.squad.bases_waiting)])
        return [ByEdge(board.size, rule, depth, wholly=True), Away(barred, 0, rule), *self._clear_ground(board, 7)]

    @property
    def arrivals(self) -> list[Arrival]:
        edition = self.edition

        def formation(places: Sequence[Footprint], board: Board) -> list[Ruling]:
            return edition.coherency(places, board) + edition.may_stand(places, board)

        deep_strike = Arrival(
            "deep_strike",
            "Deep Strike",
            lambda _lead, board: self._clear_ground(board, 1),
            formation,
            lambda _board: (edition.rule(1), "That was its move"),
            lambda board: self._has_deep_strike(board) + self._in_time(board, 30),
            lead=lambda board: self._clear_ground(board, 1),
        )
        strategic = Arrival(
            "strategic_reserves",
            "Strategic Reserves",
            self._by_an_edge,
            formation,
            lambda _board: (edition.rule(7), "That was its move"),
            lambda board: self._in_time(board, 7),
            When("arrival", rarity=0.5),
            lambda _board: (ARRIVED, MOVED, _BY_AN_EDGE),
        )
        ingress = replace(
            deep_strike,
            id="rapid_ingress",
            name="Rapid Ingress by Deep Strike",
            may=lambda board: deep_strike.may(board) + self._may_ingress(board),
            afterwards=lambda _board: (edition.rule(37), "It came in the opponent's turn"),
            when=When("arrival", rarity=3, either_side=True, only_enemy=True),
            leaves=lambda _board: (_INGRESSED,),
            offered=lambda board: board.squad.in_reserve and not breaches(self._has_deep_strike(board)),
        )
        ingress_by_an_edge = replace(
            strategic,
            id="rapid_ingress_by_an_edge",
            name="Rapid Ingress from Strategic Reserves",
            may=lambda board: strategic.may(board) + self._may_ingress(board),
            afterwards=ingress.afterwards,
            when=replace(ingress.when, rarity=4),
            leaves=ingress.leaves,
        )
        ways = [deep_strike, strategic, ingress, ingress_by_an_edge, *self.carriage.arrivals]
        return ways if edition.is_tenth else [*ways, self._combat_disembark]

    def _may_get_out(self, board: Board) -> list[Ruling]:
        rushed = board.carrier and board.carrier.is_(ADVANCED, FELL_BACK)
        return holds(not rushed, self.edition.rule(28), "Its transport has Advanced or Fallen Back")

    def _may_ride(self, board: Board, carrier: Squad) -> list[Ruling]:
        arrived = board.phase != DEPLOYMENT and board.squad.is_(ARRIVED)
        return has_room(board, carrier) + holds(not arrived, self.edition.rule(27), "It has only just arrived")

    def _after_a_landing(self, board: Board) -> list[Limit]:
        carrier, rule = board.carrier, self.edition.rule(28)
        if not (carrier and carrier.is_(ARRIVED)):
            return []
        limits: list[Limit] = [Away(board.enemies, self.edition.from_enemies, rule, strict=True)]
        if carrier.is_(_BY_AN_EDGE) and not self.edition.is_tenth:
            limits += self._by_an_edge(None, board)[:2]
        return limits

    def _in_the_wreck(self, passengers: Squad, count: int, scene: Scene) -> int:
        faces = scene.d6("Getting out of the wreck", count)
        wounds = faces.count(1) if self.edition.is_tenth else hazard(passengers, faces)
        text = f"{passengers.unit.name} take {mortal(wounds)}"
        if self.edition.is_tenth and (if_pressed := sum(face <= _PRESSED_FAILS_ON for face in faces)) > wounds:
            text += f" ({if_pressed} if they cannot get out within {tape(_BY_THE_HULL)})"
        scene.mark(passengers, SHOCKED)
        scene.say(self.edition.rule(29), f"{text}, and are Battle-shocked")
        return min(lost_to(wounds, passengers), count)

    def _beside_its_foes(self, _lead: Footprint | None, board: Board) -> list[Limit]:
        """It may be engaged, but only with what its transport is."""
        assert board.carrier
        edition, rule, hulls = self.edition, self.edition.rule(28), board.carrier.possible_places
        enemies = (squad for squad in board.others(friendly=False) if not squad.aloft)
        others = (s for s in enemies if not edition.melee.may_reach(hulls, s.possible_things, board.leeway))
        return [
            Near(its_hulls(board), _BY_THE_WRECK, rule, wholly=True),
            Away([thing for squad in others for thing in squad.things], edition.engagement, rule, True, HEIGHT),
            *end_limits(replace(edition.gait(board), ends_in_zones=True), board),
        ]

    @property
    def _combat_disembark(self) -> Arrival:
        """Whether there was truly no room is left to the players, so this is guessed only when nothing else will do."""

        def is_hemmed_in(board: Board) -> bool:
            hulls = board.carrier.possible_places if board.carrier and _stood_still(board) else ()
            crowding = Melee(_BY_THE_HULL + self.edition.engagement)
            return bool(board.squad.waiting) and crowding.may_reach(hulls, board.enemies, board.leeway)

        return Arrival(
            "combat_disembark",
            "Combat disembark",
            self._beside_its_foes,
            self.edition.coherency,
            lambda _board: (self.edition.rule(28), "It rolls for each model, is Battle-shocked, and cannot charge"),
            when=When(rarity=2.5),
            leaves=lambda _board: (DISEMBARKED, MOVED, FOUGHT_OUT, SHOCKED),
            offered=is_hemmed_in,
            lost_rule=self.edition.rule(28),
        )

    def _roll_for_fighting_out(self, scene: Scene) -> None:
        wounds = hazard(scene.squad, scene.d6("Combat disembark: one die for each model", len(scene.squad.standing)))
        scene.mark(scene.squad, SHOCKED)
        scene.say(self.edition.rule(28), f"It takes {mortal(wounds)}, and is Battle-shocked")

    @property
    def actions(self) -> list[Action]:
        def has_fought_out(board: Board) -> bool:
            return bool(board.squad.standing) and board.squad.is_(FOUGHT_OUT)

        roll = Action("combat_disembark_roll", "Roll for its disembark", self._roll_for_fighting_out, has_fought_out)
        return self.carriage.actions if self.edition.is_tenth else [*self.carriage.actions, roll]

    @property
    def carriage(self) -> Carriage:
        return Carriage(
            self.edition.rule(5),
            embark=lambda _board: _BY_THE_HULL,
            disembark=lambda _board: _BY_THE_HULL,
            gait=self.edition.gait,
            coherency=self.edition.coherency,
            may_get_out=self._may_get_out,
            may_ride=self._may_ride,
            moves_on=_stood_still,
            onward=(
                Onward("disembark_and_move", "Disembark and move", lambda board: board.unit.allowance),
                Onward(
                    "disembark_and_advance",
                    "Disembark and Advance",
                    lambda board: board.unit.allowance + _BEST_ADVANCE,
                    (ADVANCED,),
                ),
            ),
            limits=self._after_a_landing,
            leaves=lambda board: () if _stood_still(board) else (RODE,),
            wholly=True,
            run_up=_BEST_ADVANCE,
            oversized=inches(1),
            escape_leaves=(SHOCKED,),
            embark_rule=self.edition.rule(4),
            escape=_BY_THE_WRECK,
            escape_rule=self.edition.rule(29),
            casualties=self._in_the_wreck,
        )

    def within_the_cap(self, scene: Scene) -> None:
        for side in SIDES:
            army = [squad for squad in scene.board.squads if squad.unit.side == side and squad.size]
            if any(squad.possible_places for squad in army):  # or else it has yet to be put down
                scene.insist(self._caps(army, SIDE_NAMES[side], scene.board))

    def _caps(self, army: list[Squad], name: str, board: Board) -> list[Ruling]:
        """A cap on points is known only where every unit of the army has its points."""
        rule, by_id = self.edition.rule, {squad.id: squad for squad in army}

        def with_passengers(squads: Iterable[Squad]) -> list[Squad]:
            return [each for squad in squads for each in (squad, *board.aboard(squad)) if each.id in by_id]

        def within(share: float, squads: list[Squad], row: int, where: str) -> list[Ruling]:
            if not all(squad.all_have("Points") for squad in army):
                return []
            held, most = _points(squads), share * _points_limit(army, board)
            return holds(held <= most, rule(row), f"{name} has {held:g} points in {where}, and may have {most:g}")

        waiting = [squad for squad in army if squad.in_reserve and not _may_be_aboard(squad, army, board)]
        if not self.edition.is_tenth:
            return within(self.edition.reserve_share, with_passengers(waiting), 48, "reserve")
        strategic = (s for s in waiting if not (s.all_have("Deep Strike") or s.unit.is_a("Drop Pod") or s.aloft))
        rulings = within(self.edition.reserve_share, with_passengers(strategic), 7, "Strategic Reserves")
        if board.house.current.tournament_reserves:
            held = with_passengers(waiting)
            count = sum(not squad.unit.has(*LEADERS) for squad in held)  # one that waits may yet join a unit
            too_many = f"{name} has {count} of its {len(army)} units in reserve, and may have half"
            rulings += within(0.5, held, 30, "reserve") + holds(2 * count <= len(army), rule(30), too_many)
        return rulings


def _may_be_aboard(squad: Squad, army: list[Squad], board: Board) -> bool:
    """Players need not say who starts in a transport, so such a unit is not known to be in reserve."""
    empty = (each for each in army if is_transport(each) and each.possible_places and not board.aboard(each))
    return not squad.all_have("Deep Strike") and any(may_be_a_passenger(squad, carrier) for carrier in empty)


def _points(squads: Iterable[Squad]) -> float:
    return sum(unit.number("Points") for squad in squads for unit in squad.profiles)


def _points_limit(army: list[Squad], board: Board) -> float:
    """The limit that the players gave. With none, an army is taken to be built to just under a round figure."""
    total = _points(army)
    round_figure = math.ceil(total / _LIMITS_GO_UP_BY) * _LIMITS_GO_UP_BY
    return board.facts.get("points") or (round_figure if total >= _LEAST_SPENT * round_figure else total)
