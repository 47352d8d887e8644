"""All that the referee knows about a game at one moment."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from calibration.shapes import Base, Footprint, Point, inches
from calibration.tracks import Paint, Track
from referee.rules.board import SIDE_NAMES, Board, Terrain, Thing, Unit
from referee.rules.dice import Roll
from referee.rules.li.deep_strike import Landing
from referee.rules.li.movement import Order
from referee.rules.ruling import Ruling, Verdict

Phase = Literal["deployment", "movement", "combat"]
Leeway = Literal["friendly", "tournament"]
LEEWAY: dict[Leeway, float] = {"friendly": inches(0.25), "tournament": inches(0.1)}
Topic = Literal["move", "coherency", "deep_strike", "scatter", "placement", "note"]
RollSource = Literal["device", "screen", "typed"]


@dataclass(frozen=True)
class Model:
    """`track` is where it was last seen, and `start` where it was accepted to be when its move began."""

    id: int
    base: Base
    status: Literal["on_table", "unseen", "reserve", "casualty", "dismissed"]
    unit: int | None = None
    track: Track | None = None
    start: Footprint | None = None

    @property
    def footprint(self) -> Footprint:
        """A model that has never been seen is only its base."""
        return self.track.footprint if self.track else Footprint(self.base, 0, 0)

    @property
    def paint(self) -> Paint:
        return self.track.paint if self.track else ()


@dataclass(frozen=True)
class Call:
    """What the referee said on one matter. A later call on the same matter replaces it."""

    topic: Topic
    round: int
    unit: int | None
    verdict: Verdict
    text: str
    rulings: tuple[Ruling, ...] = ()
    permitted_by: tuple[Order, ...] = ()
    waived: bool = False

    @property
    def matter(self) -> str:
        return matter(self.topic, self.round, self.unit)

    @property
    def is_fault(self) -> bool:
        return self.verdict == "illegal" and not self.waived


def matter(topic: Topic, round: int, unit: int | None) -> str:
    return f"{topic}:{round}:{unit}"


@dataclass(frozen=True)
class RollRequest:
    number: int
    d6: int
    scatter: int


@dataclass(frozen=True)
class Strike:
    """A Deep Strike in progress, and what it is waiting for."""

    unit: int
    stage: Literal["lead", "dice", "doubt", "landing", "others"] = "lead"
    lead: int | None = None
    aim: Footprint | None = None
    landing: Landing | None = None


@dataclass(frozen=True)
class State:
    size: Point = (0, 0)
    terrain: tuple[Terrain, ...] = ()
    leeway: Leeway = "friendly"
    round: int = 1
    phase: Phase = "deployment"
    sighted: bool = False
    placed_by_hand: int = 0
    units: Mapping[int, Unit] = field(default_factory=dict)
    orders: Mapping[int, Order] = field(default_factory=dict)
    models: Mapping[int, Model] = field(default_factory=dict)
    newcomer: int = 0  # the base that last came alone to the table in this phase
    acting: int | None = None
    strike: Strike | None = None
    request: RollRequest | None = None
    requests: int = 0
    rolls: tuple[tuple[Roll, RollSource], ...] = ()
    calls: tuple[Call, ...] = ()
    standing: Mapping[str, Call] = field(default_factory=dict)  # this round's last word on each matter

    @property
    def faults(self) -> list[Call]:
        return [call for call in self.standing.values() if call.is_fault]

    def last_call(self, topic: Topic, unit: int) -> Call | None:
        return self.standing.get(matter(topic, self.round, unit))

    def order(self, unit: int) -> Order:
        return self.orders.get(unit, "advance")

    def models_of(self, unit: int | None, status: str = "on_table") -> list[Model]:
        return [model for model in self.models.values() if model.unit == unit and model.status == status]

    def board(self, unit: int) -> Board:
        """Bases in no unit block nothing: they may be dice or tokens."""
        sides: tuple[list[Thing], list[Thing]] = ([], [])
        for model in self.models.values():
            if model.status == "on_table" and model.unit is not None and model.unit != unit:
                sides[self.units[model.unit].side].append(Thing.model(self.title(model.unit), model.footprint))
        side = self.units[unit].side
        return Board(
            self.size, self.terrain, tuple(sides[1 - side]), tuple(sides[side]), self.round, LEEWAY[self.leeway]
        )

    def title(self, unit: int) -> str:
        return f"{SIDE_NAMES[self.units[unit].side]}'s {self.units[unit].name}"
