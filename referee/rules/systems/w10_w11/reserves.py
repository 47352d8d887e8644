"""Arriving from reserve, and getting out of a transport."""

from __future__ import annotations

from dataclasses import dataclass, replace

from referee.rules.actions import RECALLED
from referee.rules.core.board import IMPASSABLE, Board
from referee.rules.core.limits import Away, ByEdge, Inside, Limit, off
from referee.rules.core.ruling import Ruling, holds
from referee.rules.core.scene import Scene
from referee.rules.core.units import SIDE_NAMES, Squad
from referee.rules.movement.arrivals import Arrival
from referee.rules.movement.kinds import ARRIVED, FELL_BACK, MOVED, When
from referee.rules.movement.transports import Carriage, Onward
from referee.rules.systems.w10_w11.edition import SHOCKED, Edition
from referee.rules.systems.w10_w11.movement import ADVANCED, RODE
from tabletop.shapes import Footprint, inches

LAST_ARRIVALS = 3  # the round
_BY_THE_EDGE, _BY_THE_HULL, _BY_THE_WRECK, _BEST_ADVANCE = inches(6), inches(3), inches(6), inches(6)


@dataclass(frozen=True)
class Reserves:
    edition: Edition

    def is_limited(self, squad: Squad, board: Board) -> bool:
        """To rounds 2 and 3."""
        free = squad.is_(RECALLED) or squad.unit.is_a("Drop Pod")
        return (board.house.current.tournament_reserves or not self.edition.is_tenth) and not free

    def _in_time(self, board: Board, row: int) -> list[Ruling]:
        limited, rule = self.is_limited(board.squad, board), self.edition.rule(row)
        early = board.round < 2 and (limited or (row == 7 and not board.squad.is_(RECALLED)))
        return [
            *holds(not early, rule, "Nothing arrives from reserve before round 2"),
            *holds(not limited or board.round <= LAST_ARRIVALS, rule, "It was destroyed when round 3 ended"),
        ]

    def _may_deep_strike(self, board: Board) -> list[Ruling]:
        rule = self.edition.rule
        if not board.unit.has("Deep Strike") and not board.unit.is_a("Drop Pod"):
            return holds(False, rule(1), "It does not have Deep Strike")
        everyone = board.squad.all_have("Deep Strike", "Drop Pod") or board.unit.is_a("Drop Pod")
        return holds(everyone, rule(26), "Its Leader does not have Deep Strike") + self._in_time(board, 30)

    def _clear_ground(self, board: Board, row: int) -> list[Limit]:
        enemies = [thing for squad in board.others(friendly=False) for thing in squad.things]
        # An ability that shortens the gap is typed as its value.
        nearest = inches(board.unit.number("Deep Strike", 0)) if row == 1 else 0
        return [
            Away(enemies, nearest or self.edition.from_enemies, self.edition.rule(row), strict=True),
            Inside(board.size, "GEN-2"),
            off([*board.friends, *board.pieces(IMPASSABLE)], "GEN-2"),
        ]

    def _by_an_edge(self, _lead: Footprint | None, board: Board) -> list[Limit]:
        rule, barred = self.edition.rule(7), board.zones(1 - board.unit.side) if board.round <= 2 else []
        # A hull too large to be wholly so near the edge need only touch it.
        depth = max(_BY_THE_EDGE, *(2 * base.reach for base in board.squad.bases_waiting))
        return [ByEdge(board.size, rule, depth, wholly=True), Away(barred, 0, rule), *self._clear_ground(board, 7)]

    @property
    def arrivals(self) -> list[Arrival]:
        edition = self.edition
        deep_strike = Arrival(
            "deep_strike",
            "Deep Strike",
            lambda _lead, board: self._clear_ground(board, 1),
            edition.coherency,
            lambda _board: (edition.rule(1), "That was its move"),
            self._may_deep_strike,
            lead=lambda board: self._clear_ground(board, 1),
        )
        strategic = Arrival(
            "strategic_reserves",
            "Strategic Reserves",
            self._by_an_edge,
            edition.coherency,
            lambda _board: (edition.rule(7), "That was its move"),
            lambda board: self._in_time(board, 7),
            When("arrival", rarity=0.5),
        )
        ingress = replace(
            deep_strike,
            id="rapid_ingress",
            name="Rapid Ingress",
            afterwards=lambda _board: (edition.rule(37), "It came in the opponent's turn"),
            when=When("arrival", rarity=3, either_side=True, only_enemy=True),
            leaves=lambda _board: (),
            offered=lambda board: board.squad.in_reserve and board.squad.all_have("Deep Strike"),
        )
        ingress_by_an_edge = replace(
            strategic,
            id="rapid_ingress_by_an_edge",
            name="Rapid Ingress from Strategic Reserves",
            afterwards=ingress.afterwards,
            when=replace(ingress.when, rarity=4),
            leaves=ingress.leaves,
        )
        return [deep_strike, strategic, ingress, ingress_by_an_edge, *self.carriage.arrivals]

    def _may_get_out(self, board: Board) -> list[Ruling]:
        rushed = board.carrier and board.carrier.is_(ADVANCED, FELL_BACK)
        return holds(not rushed, self.edition.rule(28), "Its transport has Advanced or Fallen Back")

    def _after_a_landing(self, board: Board) -> list[Limit]:
        landed = board.carrier and board.carrier.is_(ARRIVED)
        return [Away(board.enemies, self.edition.from_enemies, self.edition.rule(28), strict=True)] if landed else []

    def _in_the_wreck(self, passengers: Squad, count: int, scene: Scene) -> int:
        wounds = sum(
            face <= (1 if self.edition.is_tenth else 2) for face in scene.d6("Getting out of the wreck", count)
        )
        scene.mark(passengers, SHOCKED)
        scene.say(self.edition.rule(29), f"{passengers.unit.name} take {wounds} mortal wounds, and are Battle-shocked")
        return int(wounds // max(passengers.unit.number("Wounds", 1), 1))

    @property
    def carriage(self) -> Carriage:
        def stood_still(board: Board) -> bool:
            return not (board.carrier and board.carrier.is_(MOVED))

        return Carriage(
            self.edition.rule(5),
            embark=lambda _board: _BY_THE_HULL,
            disembark=lambda _board: _BY_THE_HULL,
            gait=self.edition.gait,
            coherency=self.edition.coherency,
            may_get_out=self._may_get_out,
            moves_on=stood_still,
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
            leaves=lambda board: () if stood_still(board) else (RODE,),
            wholly=True,
            embark_rule=self.edition.rule(4),
            escape=_BY_THE_WRECK,
            escape_rule=self.edition.rule(29),
            casualties=self._in_the_wreck,
        )

    def within_the_cap(self, scene: Scene) -> None:
        """The cap is known only where every unit of an army has its points."""
        for side, name in enumerate(SIDE_NAMES):
            army = [(s, unit) for s in scene.board.squads if s.unit.side == side and s.size for unit in s.profiles]
            if all(unit.has("Points") for _, unit in army):
                held = sum(unit.number("Points") for s, unit in army if s.in_reserve and not s.all_have("Deep Strike"))
                share = self.edition.reserve_share
                text = f"{name} has {held:g} points in Strategic Reserves, over {share:.0%} of its army"
                most = share * sum(unit.number("Points") for _, unit in army)
                scene.insist(holds(held <= most, self.edition.rule(7), text))
