"""The two editions differ only in their numbers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from calibration.shapes import Footprint, inches
from referee.rules.actions import charging, grant
from referee.rules.arrivals import Arrival, holds
from referee.rules.board import IMPASSABLE, SIDE_NAMES, Board, level_with
from referee.rules.checks import forms_one_chain, gap_to, squadmates
from referee.rules.gait import Gait
from referee.rules.limits import Away, ByEdge, Inside, Limit, off
from referee.rules.objectives import Claim
from referee.rules.ruling import Ruling, at_most
from referee.rules.scene import Scene
from referee.rules.system import DEPLOYMENT, Action, System
from referee.rules.transports import Carriage

_HEIGHT = inches(5)
_COHERENCY = inches(2)


@dataclass(frozen=True)
class _Edition:
    number: int
    engagement: float
    from_enemies: float  # on arrival
    reserve_share: float  # of an army's points

    def rule(self, row: int) -> str:
        return f"W{self.number}-{row}"

    def gait(self, board: Board) -> Gait:
        reach, flies = board.unit.known_move, board.unit.has("Fly")
        return Gait(
            "Move", "GEN-2", reach, self.engagement, self.rule(2), _HEIGHT, contact=self.engagement, flies=flies
        )

    def coherency(self, footprints: Sequence[Footprint], board: Board) -> list[Ruling]:
        rulings = [forms_one_chain(footprints, _COHERENCY, self.rule(3), _HEIGHT)]
        for index, model in enumerate(footprints):
            mates = squadmates(footprints, index)
            gaps = sorted((gap_to(model, mate) for mate in level_with(model, mates, _HEIGHT)), key=lambda d: d.length)
            if self.number == 11:
                rulings += holds(
                    len(gaps) == len(mates), self.rule(3), 'Coherency: two models are over 5" apart in height'
                )
                rulings += [
                    at_most(inches(9), replace(d, to=""), self.rule(3), "Coherency: the unit spans {}")
                    for d in gaps[-1:]
                ]
            elif len(footprints) >= 7:
                what = "Coherency: a model's second squadmate is at {}"
                rulings += [at_most(_COHERENCY, replace(d, to=""), self.rule(3), what) for d in gaps[1:2]]
                rulings += holds(len(gaps) >= 2, self.rule(3), "Coherency: a model has too few squadmates on its level")
        return [ruling.eased(board.leeway) for ruling in rulings]

    def _clear_ground(self, board: Board, row: int) -> list[Limit]:
        return [
            Away(board.enemies, self.from_enemies, self.rule(row), strict=True),
            Inside(board.size, "GEN-2"),
            off([*board.friends, *board.pieces(IMPASSABLE)], "GEN-2"),
        ]

    def _may_walk_on(self, board: Board) -> list[Ruling]:
        late = self.number == 11 and board.round > 3
        early = holds(board.round >= 2, self.rule(7), "No Strategic Reserves before round 2")
        return early + holds(not late, self.rule(7), "It was destroyed when round 3 ended")

    def _by_an_edge(self, _lead: Footprint | None, board: Board) -> list[Limit]:
        return [
            ByEdge(board.size, self.rule(7), inches(6), wholly=True),
            Away(board.zones(1 - board.unit.side) * (board.round <= 2), 0, self.rule(7)),
            *self._clear_ground(board, 7),
        ]

    def _deploy(self, scene: Scene) -> None:
        """The cap is known only where every unit of an army has its points."""
        DEPLOYMENT.finish(scene)
        for side, name in enumerate(SIDE_NAMES):
            army = [squad for squad in scene.board.squads if squad.unit.side == side and squad.size]
            if all(squad.unit.has("Points") for squad in army):
                held = sum(s.unit.number("Points") for s in army if s.in_reserve and not s.unit.has("Deep Strike"))
                most = self.reserve_share * sum(squad.unit.number("Points") for squad in army)
                text = f"{name} has {held:g} points in Strategic Reserves, over {self.reserve_share:.0%} of its army"
                scene.insist(holds(held <= most, self.rule(7), text))

    def _advance(self, scene: Scene) -> None:
        gait, (face,) = self.gait(scene.board), scene.d6("Advance")
        grant(scene, replace(gait, name="Advance", reach=gait.reach + inches(face), instead=True), f"+{face}")

    def _charge(self, scene: Scene) -> None:
        faces = scene.d6("Charge", 2)
        grant(scene, charging(self.gait(scene.board), self.rule(2), inches(sum(faces))), "{} + {}".format(*faces))

    def system(self) -> System:
        deep_strike = Arrival(
            "Deep Strike",
            lambda board: holds(board.unit.has("Deep Strike"), self.rule(1), "It does not have Deep Strike"),
            lead=lambda board: self._clear_ground(board, 1),
            others=lambda _lead, board: self._clear_ground(board, 1),
            formation=self.coherency,
            afterwards=lambda _board: (self.rule(1), "That was its move"),
        )
        strategic_reserves = Arrival(
            "Strategic Reserves",
            self._may_walk_on,
            others=self._by_an_edge,
            formation=self.coherency,
            afterwards=lambda _board: (self.rule(7), "That was its move"),
        )
        carriage = Carriage(
            self.rule(5),
            embark=lambda _board: inches(3),
            embark_rule=self.rule(4),
            disembark=lambda _board: inches(3),
            escape=inches(6),
            wholly=True,
            gait=self.gait,
            coherency=self.coherency,
            then_moves=True,
        )
        return System(
            f"Warhammer 40,000, {self.number}th edition",
            phases=("movement", "shooting", "charge", "fight"),
            gait=self.gait,
            coherency=self.coherency,
            claim=lambda _board: Claim(
                self.rule(6),
                inches(3),
                lambda squad: squad.unit.number("Objective Control", 1),
                _HEIGHT,
                terrain_reach=0,
            ),
            arrivals={"deep_strike": deep_strike, "strategic_reserves": strategic_reserves, **carriage.arrivals},
            actions=[Action("Advance", self._advance), Action("Charge", self._charge), *carriage.actions],
            objective_mm=40,
            terrain_objectives=self.number == 11,
            setup=(replace(DEPLOYMENT, finish=self._deploy),),
        )


W10 = _Edition(10, engagement=inches(1), from_enemies=inches(9), reserve_share=0.25).system()
W11 = _Edition(11, engagement=inches(2), from_enemies=inches(8), reserve_share=0.5).system()
