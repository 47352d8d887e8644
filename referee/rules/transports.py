"""Embarking, disembarking, and escaping from a wreck."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from calibration.shapes import Footprint
from referee.rules.arrivals import Arrival, holds
from referee.rules.board import Board, Posting, Squad, Thing
from referee.rules.gait import Gait
from referee.rules.limits import Limit, Near
from referee.rules.moves import end_limits
from referee.rules.ruling import Ruling
from referee.rules.scene import Scene
from referee.rules.system import Action

TRANSPORTS = ("Transport", "Assault Transport", "Large Transport", "Large Assault Transport")


def bulk(squad: Squad) -> float:
    return squad.unit.number("Bulky", 2) if squad.unit.has("Bulky") else 1


def places_in(carrier: Squad) -> float:
    return next(carrier.unit.number(rule) for rule in TRANSPORTS if carrier.unit.has(rule)) * carrier.size


def _has_room(board: Board, carrier: Squad) -> list[Ruling]:
    taken = sum(bulk(squad) * squad.size for squad in {*board.aboard(carrier), board.squad})
    return holds(
        taken <= places_in(carrier), "GEN-2", f"That takes {taken:g} places, and it has {places_in(carrier):g}"
    )


@dataclass(frozen=True)
class Carriage:
    """One game's rules for transports."""

    rule: str
    embark: Callable[[Board], float]
    disembark: Callable[[Board], float]
    gait: Callable[[Board], Gait]
    coherency: Callable[[Sequence[Footprint], Board], list[Ruling]]
    wholly: bool = False
    then_moves: bool = False
    embark_rule: str = ""
    escape: float | None = None
    escape_rule: str = ""
    start_aboard_rule: str = ""
    drop_rule: str = ""  # for getting out of a transport that has just landed
    may_board: Callable[[Board, Squad], list[Ruling]] = _has_room
    casualties: Callable[[Squad, Squad, Scene], int] = lambda _passengers, _carrier, _scene: 0

    def _board(self, scene: Scene) -> None:
        board, squad, rule = scene.board, scene.squad, self.embark_rule or self.rule
        carrier = scene.pick(
            "Aboard what?", (s for s in board.others(friendly=True) if s.unit.has(*TRANSPORTS) and s.size)
        )
        boarding = squad.lifted or squad.models  # if some have been lifted off, those are the ones
        scene.insist(self.may_board(board, carrier))
        if board.phase != "deployment":
            scene.insist(holds(carrier.models and boarding, rule, "Both must be on the table"))
            near = Near(carrier.things, self.embark(board), rule)
            scene.insist(near.check(model).eased(board.leeway) for model in boarding if carrier.models)
        scene.withdrawn += boarding
        scene.postings[squad.id] = replace(squad.posting, carrier=carrier.id)
        rule = (board.phase == "deployment" and self.start_aboard_rule) or rule
        scene.say(rule, f"{len(boarding) or squad.size} embarked on {carrier.unit.name}. Keep them off the table")

    def _destroyed(self, scene: Scene) -> None:
        carrier = scene.squad
        for squad in scene.board.aboard(carrier):
            scene.lost_aboard[squad.id] = lost = self.casualties(squad, carrier, scene)
            scene.postings[squad.id] = Posting(stranded=carrier.lifted or carrier.models, joined=squad.posting.joined)
            scene.say(self.escape_rule or self.rule, f"{len(squad.waiting) - lost} of {squad.unit.name} must get out")

    def _beside(self, things: Sequence[Thing], reach: float, rule: str, board: Board) -> list[Limit]:
        return [
            Near(things, reach, rule, self.wholly),
            *end_limits(replace(self.gait(board), into_contact=None), board),
        ]

    @property
    def actions(self) -> list[Action]:
        def may_embark(board: Board) -> bool:
            return bool(board.squad.size) and any(squad.unit.has(*TRANSPORTS) for squad in board.others(friendly=True))

        return [
            Action("Embark", self._board, may_embark),
            Action(
                "Transport destroyed",
                self._destroyed,
                lambda b: bool(b.aboard(b.squad) and (b.squad.models or b.squad.lifted)),
            ),
        ]

    @property
    def arrivals(self) -> dict[str, Arrival]:
        rule = self.escape_rule or self.rule

        def beside_carrier(_lead: Footprint | None, board: Board) -> list[Limit]:
            hulls = board.carrier.models + board.carrier.lifted if board.carrier else ()
            return self._beside(
                [Thing.model("its transport", hull) for hull in hulls], self.disembark(board), self.rule, board
            )

        def beside_wreck(_lead: Footprint | None, board: Board) -> list[Limit]:
            wreck = [Thing.model("where the transport stood", each) for each in board.squad.posting.stranded]
            return self._beside(wreck, self.escape or self.disembark(board), rule, board)

        def afterwards(board: Board) -> tuple[str, str]:
            if self.drop_rule and board.carrier and board.carrier.is_("Dropped"):
                return (
                    self.drop_rule,
                    "It may activate later in this phase" if self.then_moves else "It goes no farther",
                )
            return self.rule, "It may move" if self.then_moves else "That was its move"

        disembark = Arrival(
            "Disembark",
            lambda _board: [],
            beside_carrier,
            self.coherency,
            afterwards=afterwards,
            lost_rule=self.rule,
            then_moves=self.then_moves,
            may_be_tidied=False,
            offered=lambda board: bool(board.squad.waiting and board.carrier and board.carrier.models),
        )
        escape = replace(
            disembark,
            name="Get out of the wreck",
            others=beside_wreck,
            afterwards=lambda _board: (rule, "The survivors are out"),
            lost_rule=rule,
            offered=lambda board: bool(board.squad.waiting and board.squad.posting.stranded),
            any_phase=True,
        )
        return {"disembark": disembark, "escape": escape}
