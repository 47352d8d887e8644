"""All that the referee knows about a game at one moment."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import shapely

from calibration.shapes import Base, Footprint, Point, inches
from calibration.tracks import Paint, Track
from referee.rules.arrivals import Arrival, Landing
from referee.rules.board import SIDE_NAMES, Board, Marker, Order, Posting, Side, Squad, Terrain, Unit
from referee.rules.dice import Roll
from referee.rules.gait import Gait
from referee.rules.house import HouseRules
from referee.rules.ruling import Ruling, Verdict
from referee.rules.scene import Answer, Question
from referee.rules.system import SCORES, System
from referee.rules.systems import SYSTEMS, RuleSet

Leeway = Literal["friendly", "tournament"]
LEEWAY: dict[Leeway, float] = {"friendly": inches(0.25), "tournament": inches(0.1)}
Topic = Literal["move", "coherency", "sequence", "arrival", "placement", "outcome", "note"]
RollSource = Literal["device", "screen", "typed"]
Pause = Literal["", "by_players", "resumed"]
RECENT = 200  # calls and rolls that a state holds; the rest are only in the record
TO_DEPLOY = "To deploy"
DELETED = "deleted"  # the name given to a piece that is not there, or that has been drawn again


@dataclass(frozen=True)
class Model:
    """`track` is where it was last seen, and `start` where it was accepted to be when its move began."""

    id: int
    base: Base
    status: Literal["on_table", "unseen", "reserve", "casualty", "dismissed"]
    unit: int | None = None
    track: Track | None = None
    start: Footprint | None = None
    pinned: Footprint | None = None  # where it counts as standing, until it next moves

    @property
    def footprint(self) -> Footprint:
        """A model that has never been seen is only its base."""
        return self.pinned or self.track.footprint if self.track else Footprint(self.base, 0, 0)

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
    offers: tuple[str, ...] = ()  # actions that the matter calls for
    waived: bool = False

    @property
    def matter(self) -> str:
        return matter(self.topic, self.round, self.unit)

    @property
    def is_fault(self) -> bool:
        return self.verdict == "illegal" and not self.waived and self.topic != "outcome"


def matter(topic: Topic, round: int, unit: int | None) -> str:
    return f"{topic}:{round}:{unit}"


@dataclass(frozen=True)
class Throw:
    """`side` is None for a roll that is the table's."""

    roll: Roll
    source: RollSource
    side: Side | None
    why: str


@dataclass(frozen=True)
class Procedure:
    """An action that is waiting for the answer to its question, which is the game's `number`th."""

    action: str
    unit: int | None
    answers: Mapping[str, Answer] = field(default_factory=dict)
    question: Question | None = None
    number: int = 0


@dataclass(frozen=True)
class Strike:
    """A unit on its way from Reserve, and what it is waiting for. Once `rolled`, its aim is fixed."""

    unit: int
    way: str
    stage: Literal["lead", "dice", "landing", "others"] = "lead"
    lead: int | None = None
    aim: Footprint | None = None
    landing: Landing | None = None
    rolled: bool = False
    already: tuple[int, ...] = ()  # its models that were on the table before

    @property
    def may_cancel(self) -> bool:
        return not self.rolled and self.way != "misplaced"


@dataclass(frozen=True)
class State:
    size: Point = (0, 0)
    terrain: tuple[Terrain, ...] = ()
    features: tuple[Terrain, ...] = ()  # craters, wrecks and sidelines
    names: tuple[tuple[Point, str], ...] = ()  # the kind that players gave the piece at each point
    heights: tuple[tuple[Point, float, tuple[float, ...]], ...] = ()  # and its height and floors
    facts: Mapping[str, int] = field(default_factory=dict)
    markers: tuple[Marker, ...] = ()
    rules: RuleSet = "li"
    house: HouseRules = field(default_factory=HouseRules)
    leeway: Leeway = "friendly"
    round: int = 1
    side: Side = 0  # whose turn it is, where players take whole turns
    phase: str = "deployment"
    sighted: bool = False
    placed_by_hand: int = 0
    units: Mapping[int, Unit] = field(default_factory=dict)
    orders: Mapping[int, Order] = field(default_factory=dict)
    statuses: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    postings: Mapping[int, Posting] = field(default_factory=dict)
    gaits: Mapping[int, Gait] = field(default_factory=dict)  # moves granted in this phase
    models: Mapping[int, Model] = field(default_factory=dict)
    newcomer: int = 0  # the base that last came alone to the table in this phase
    acting: int | None = None
    strike: Strike | None = None
    landed: Strike | None = None  # the arrival that has just finished
    procedure: Procedure | None = None
    questions: int = 0
    rolls: tuple[Throw, ...] = ()
    thrown: int = 0
    log: tuple[tuple[int, Call], ...] = ()  # recent and standing calls, with their numbers
    called: int = 0
    standing: Mapping[str, Call] = field(default_factory=dict)  # this phase's last word on each matter

    paused: Pause = ""
    left: Mapping[int, Footprint] = field(default_factory=dict)  # where each model stood at the pause
    past: tuple[tuple[str, State], ...] = field(default=(), compare=False, repr=False)  # before each recent action
    undone: int = 0

    @property
    def calls(self) -> tuple[Call, ...]:
        return tuple(call for _, call in self.log)

    @property
    def faults(self) -> list[Call]:
        return [call for call in self.standing.values() if call.is_fault]

    def last_call(self, topic: Topic, unit: int | None) -> Call | None:
        return self.standing.get(matter(topic, self.round, unit))

    def order(self, unit: int) -> Order:
        return self.orders.get(unit, "advance")

    def models_of(self, unit: int | None, status: str = "on_table") -> list[Model]:
        return [model for model in self.models.values() if model.unit == unit and model.status == status]

    @property
    def system(self) -> System:
        return SYSTEMS[self.rules]

    def way(self, strike: Strike) -> Arrival:
        return self.system.arrivals[strike.way]

    def as_landed(self, strike: Strike) -> Landing | None:
        """The others are measured from the lead model as it stands."""
        lead = self.models.get(strike.lead or 0)
        if strike.landing and lead and lead.status == "on_table":
            return replace(strike.landing, lead=lead.footprint)
        return strike.landing

    @cached_property
    def squads(self) -> tuple[Squad, ...]:
        """Bases in no unit block nothing: they may be dice or tokens. A unit that is arriving is still in Reserve."""
        own: dict[tuple[int | None, str], list[Model]] = defaultdict(list)
        for model in self.models.values():
            own[model.unit, "reserve" if self.is_arriving(model) else model.status].append(model)

        shown = {} if self.phase == "orders" else self.orders  # so that no ruling can give one away

        def squad(number: int, unit: Unit) -> Squad:
            models, lifted = (tuple(m.footprint for m in own[number, status]) for status in ("on_table", "unseen"))
            waiting, posting = tuple(m.base for m in own[number, "reserve"]), self.postings.get(number, Posting())
            building = posting.building and waiting and Board(self.size, self.landscape).piece_at(posting.building)
            status, lost = self.statuses.get(number, ()), len(own[number, "casualty"])
            return Squad(
                number,
                unit,
                models,
                waiting,
                status,
                shown.get(number, "advance"),
                posting,
                lifted,
                lost,
                building.thing if building else None,
                ordered=number in shown,
            )

        return tuple(squad(number, unit) for number, unit in self.units.items())

    def is_arriving(self, model: Model) -> bool:
        strike = self.strike
        return bool(
            strike and strike.unit == model.unit and model.status != "casualty" and model.id not in strike.already
        )

    def arriving(self, status: str = "on_table") -> list[Model]:
        return [model for model in self.models.values() if model.status == status and self.is_arriving(model)]

    @cached_property
    def landscape(self) -> tuple[Terrain, ...]:
        def named(piece: Terrain) -> Terrain:
            kinds = [kind for at, kind in self.names if shapely.contains_xy(piece.polygon, *at)]
            for at, height, floors in self.heights:
                if shapely.contains_xy(piece.polygon, *at):
                    piece = replace(piece, height=height, floors=floors)
            return replace(piece, kind=kinds[-1]) if kinds else piece

        return (*(piece for piece in map(named, self.terrain) if piece.kind != DELETED), *self.features)

    @property
    def setting_up(self) -> bool:
        """Or over: either way, no move is ruled on."""
        return self.phase not in self.system.phases

    def group_of(self, unit: int | None) -> set[int | None]:
        """A unit together with the characters that have joined it."""
        host = self.postings.get(unit or 0, Posting()).joined or unit
        return {host, *(each for each, posting in self.postings.items() if host and posting.joined == host)}

    def board(self, unit: int | None) -> Board:
        turn = (self.round, LEEWAY[self.leeway], self.house, self.side, self.phase, self.facts)
        return Board(self.size, self.landscape, self.squads, self.markers, unit, *turn)

    @property
    def score(self) -> list[int]:
        return [self.facts.get(fact, 0) for fact in SCORES]

    def is_beyond_a_sideline(self, at: Point) -> bool:
        return any(shapely.intersects_xy(piece.polygon, *at) for piece in self.features if piece.kind == "sideline")

    @property
    def mustering(self) -> bool:
        return any(map(self.is_to_deploy, self.units))

    def is_to_deploy(self, unit: int) -> bool:
        return TO_DEPLOY in self.statuses.get(unit, ())

    def title(self, unit: int) -> str:
        return f"{SIDE_NAMES[self.units[unit].side]}'s {self.units[unit].name}"
