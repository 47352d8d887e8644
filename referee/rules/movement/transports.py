"""Embarking, disembarking, and escaping from a wreck."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from referee.rules.core.board import DEPLOYMENT, Board
from referee.rules.core.checks import gap_to_nearest
from referee.rules.core.effects import Destroy, Withdraw
from referee.rules.core.limits import Limit, Near
from referee.rules.core.ruling import Ruling, holds
from referee.rules.core.scene import Scene
from referee.rules.core.units import Figure, Posting, Squad, Thing, Unit, ids
from referee.rules.movement.arrivals import Arrival, Coherency
from referee.rules.movement.gait import Gait
from referee.rules.movement.kinds import DISEMBARKED, DROPPED, MOVED, When, no_breach
from referee.rules.movement.legs import end_limits
from referee.rules.system import Action
from tabletop.errors import BadInputError
from tabletop.shapes import Footprint

LARGE_TRANSPORTS = ("Large Transport", "Large Assault Transport")
TRANSPORTS = ("Transport", "Assault Transport", *LARGE_TRANSPORTS)
BAILED_OUT = "bailed_out"  # a deed


def is_transport(squad: Squad) -> bool:
    return squad.unit.has(*TRANSPORTS)


def may_be_a_passenger(squad: Squad, carrier: Squad) -> bool:
    """Players may put anything aboard, but the referee guesses only at what usually rides."""
    riders = ("infantry", "jump", "walker") if carrier.unit.has(*LARGE_TRANSPORTS) else ("infantry", "jump")
    return all(unit.type in riders for unit in squad.profiles) and not is_transport(squad)


def bulk(unit: Unit) -> float:
    return unit.number("Bulky", 2) if unit.has("Bulky") else 1


def places_in(carrier: Squad) -> float:
    hulls = carrier.size
    return next(carrier.unit.number(rule) for rule in TRANSPORTS if carrier.unit.has(rule)) * hulls


def boarding(squad: Squad) -> tuple[Figure, ...]:
    """The models that are getting in. If some have been lifted off, those are the ones."""
    return squad.lifted or squad.standing or squad.waiting


def riders(board: Board, carrier: Squad) -> list[Figure]:
    """Everybody who would be aboard once this unit has got in."""
    aboard = [figure for squad in board.aboard(carrier) for figure in squad.waiting]
    return list({figure.id: figure for figure in (*aboard, *boarding(board.squad))}.values())


def has_room(board: Board, carrier: Squad, rule: str = "GEN-2") -> list[Ruling]:
    taken, room = sum(bulk(figure.unit) for figure in riders(board, carrier)), places_in(carrier)
    return holds(taken <= room, rule, f"That takes {taken:g} places, and it has {room:g}")


@dataclass(frozen=True)
class Onward:
    """A move that passengers make straight from the hatch, so that the camera never sees them beside it."""

    id: str
    name: str
    reach: Callable[[Board], float]
    leaves: tuple[str, ...] = ()


def its_hulls(board: Board) -> list[Thing]:
    """The hulls of the transport that the unit is aboard."""
    assert board.carrier
    in_play = board.carrier.standing + board.carrier.hidden + board.carrier.lifted
    return [Thing.model("its transport", hull.footprint) for hull in in_play]


def _carriers(board: Board) -> list[Squad]:
    return [squad for squad in board.others(friendly=True) if is_transport(squad) and squad.size]


@dataclass(frozen=True)
class Carriage:
    """One game's rules for transports."""

    rule: str
    embark: Callable[[Board], float]
    disembark: Callable[[Board], float]
    gait: Callable[[Board], Gait]
    coherency: Coherency
    may_ride: Callable[[Board, Squad], list[Ruling]] = has_room
    may_get_out: Callable[[Board], list[Ruling]] = no_breach
    moves_on: Callable[[Board], bool] = lambda _board: False  # whether a unit that gets out now may still move
    onward: Sequence[Onward] = ()
    limits: Callable[[Board], list[Limit]] = lambda _board: []  # besides the usual, on getting out
    leaves: Callable[[Board], tuple[str, ...]] = lambda _board: ()
    wholly: bool = False
    run_up: float = 0  # that dice may add to its move on the way to the hatch
    oversized: float | None = None  # how near the hull a base stands instead, if it cannot be wholly within reach
    escape_leaves: tuple[str, ...] = ()
    embark_rule: str = ""
    escape: float | None = None
    escape_rule: str = ""
    start_aboard_rule: str = ""
    drop_rule: str = ""  # for getting out of a transport that has just landed
    casualties: Callable[[Squad, int, Scene], int] = lambda _passengers, _count, _scene: 0

    def may_board(self, board: Board, carrier: Squad) -> list[Ruling]:
        """Players lift a unit straight off once it could reach the hatch, so it may have its move still to make."""
        squad, rule = board.squad, self.embark_rule or self.rule
        rulings = self.may_ride(board, carrier)
        if board.phase == DEPLOYMENT:
            return rulings
        if not (carrier.models and (squad.lifted or squad.standing)):
            return rulings + holds(False, rule, "Both must be on the table")
        reach = self.embark(board) + (0 if squad.is_(MOVED) else self.gait(board).reach + self.run_up)
        checks = [Near(carrier.things, reach, rule).check(each.footprint) for each in boarding(squad)]
        fresh = holds(not squad.is_(DISEMBARKED, DROPPED), rule, "It has only just been set down")
        return [*rulings, *fresh, *(check.eased(board.leeway) for check in checks)]

    def _board(self, scene: Scene) -> None:
        board, squad = scene.board, scene.squad
        carrier = scene.pick("Aboard what?", _carriers(board))
        scene.insist(self.may_board(board, carrier))
        scene.do(Withdraw(squad.id, ids(boarding(squad)), Posting(carrier=carrier.id)))
        starting = board.phase == DEPLOYMENT and self.start_aboard_rule
        text = f"{len(boarding(squad))} embarked on {carrier.unit.name}. Keep them off the table"
        scene.say(starting or self.embark_rule or self.rule, text)

    def _wrecks(self, scene: Scene) -> tuple[Figure, ...]:
        """The hulls that have been taken off with passengers aboard, or else the one that is tapped."""
        carrier = scene.squad
        loaded = {figure.hull for squad in scene.board.aboard(carrier) for figure in squad.waiting}
        if gone := tuple(hull for hull in (*carrier.lifted, *carrier.dead) if hull.id in loaded):
            return gone
        if len(carrier.standing) == 1:
            return carrier.standing
        if not carrier.standing:
            raise BadInputError("None of its transports is on the table.")
        at = scene.point("Tap the transport that was destroyed")
        return (min(carrier.standing, key=lambda hull: math.dist(hull.footprint.centre, at)),)

    def _destroyed(self, scene: Scene) -> None:
        wrecks = ids(self._wrecks(scene))
        scene.do(Destroy(wrecks))
        for squad in scene.board.aboard(scene.squad):
            if inside := [figure for figure in squad.waiting if figure.hull in wrecks]:
                lost = self.casualties(squad, len(inside), scene)
                scene.do(Destroy(ids(inside[:lost])))
                scene.say(self.escape_rule or self.rule, f"{len(inside) - lost} of {squad.unit.name} must get out")

    @property
    def actions(self) -> list[Action]:
        def may_embark(board: Board) -> bool:
            return bool(boarding(board.squad) and _carriers(board))

        def is_loaded(board: Board) -> bool:
            return bool(board.aboard(board.squad)) and not board.squad.in_reserve

        return [
            Action("embark", "Embark", self._board, may_embark),
            Action("transport_destroyed", "Transport destroyed", self._destroyed, is_loaded),
        ]

    def _beside(self, hulls: Sequence[Thing], reach: float, rule: str, board: Board) -> list[Limit]:
        return [Near(hulls, reach, rule, self.wholly), *end_limits(self.gait(board), board)]

    def _by_its_carrier(self, board: Board, farther: float = 0) -> list[Limit]:
        reach, largest = self.disembark(board), max(board.squad.bases_waiting, default=None)
        if self.oversized is not None and largest and largest.width > reach:
            reach = self.oversized + 2 * largest.reach
        return [*self._beside(its_hulls(board), reach + farther, self.rule, board), *self.limits(board)]

    def _afterwards(self, board: Board) -> tuple[str, str]:
        dropped = self.drop_rule and board.carrier and board.carrier.is_(DROPPED)
        return self.drop_rule if dropped else self.rule, "It may move" if self.moves_on(board) else "That was its move"

    def _disembarking(self) -> Arrival:
        def leaves(board: Board) -> tuple[str, ...]:
            spent = () if self.moves_on(board) else (MOVED,)
            return (DISEMBARKED, *spent, *self.leaves(board))

        return Arrival(
            "disembark",
            "Disembark",
            lambda _lead, board: self._by_its_carrier(board),
            self.coherency,
            self._afterwards,
            self.may_get_out,
            When(slot="disembark"),
            leaves,
            offered=lambda board: bool(board.squad.waiting and board.carrier and board.carrier.possible_places),
            lost_rule=self.rule,
        )

    def _going_on(self, onward: Onward, rarity: float) -> Arrival:
        plain = self._disembarking()
        return replace(
            plain,
            id=onward.id,
            name=onward.name,
            others=lambda _lead, board: self._by_its_carrier(board, onward.reach(board)),
            afterwards=lambda _board: (self.rule, "That was its move too"),
            when=When(rarity=rarity),
            leaves=lambda board: (DISEMBARKED, MOVED, *onward.leaves, *self.leaves(board)),
            offered=lambda board: plain.offered(board) and self.moves_on(board),
        )

    def _escaping(self) -> Arrival:
        rule = self.escape_rule or self.rule

        def beside_the_wreck(_lead: Footprint | None, board: Board) -> list[Limit]:
            assert board.carrier
            own = {figure.hull for figure in board.squad.waiting}
            hulls = (hull for hull in (*board.carrier.lifted, *board.carrier.dead) if hull.id in own)
            wrecks = [Thing.model("where the transport stood", hull.footprint) for hull in hulls]
            return self._beside(wrecks, self.escape or self.disembark(board), rule, board)

        return Arrival(
            "escape",
            "Get out of the wreck",
            beside_the_wreck,
            lambda _footprints, _board: [],
            lambda _board: (rule, "The survivors are out"),
            when=When("escape", (), either_side=True),
            leaves=lambda _board: (BAILED_OUT, *self.escape_leaves),
            offered=lambda board: bool(board.stranded(board.squad)),
            who=lambda board: board.stranded(board.squad),
            lost_rule=rule,
        )

    @property
    def arrivals(self) -> list[Arrival]:
        onward = (self._going_on(each, rarity) for rarity, each in enumerate(self.onward, 1))
        return [self._disembarking(), *onward, self._escaping()]


def nearest_transport(board: Board, place: Footprint) -> Squad | None:
    carriers = (squad for squad in board.others(friendly=True) if is_transport(squad))
    hulls = [
        (squad, Thing.model("", hull.footprint))
        for squad in carriers
        for hull in squad.standing + squad.hidden + squad.lifted
    ]
    return min(hulls, key=lambda each: gap_to_nearest(place, [each[1]]).length)[0] if hulls else None


def still_aboard(board: Board, rule: str, must_unload: Callable[[Squad], bool]) -> list[tuple[Squad, Ruling]]:
    """The units that have yet to get out of a transport that has just landed."""
    landed = (squad for squad in board.squads if squad.is_(DROPPED) and squad.models and must_unload(squad))
    return [
        (squad, Ruling(rule, "illegal", f"{squad.unit.name} must get out of {carrier.unit.name} as soon as it lands"))
        for carrier in landed
        for squad in board.aboard(carrier)
    ]
