"""All that the referee knows about a game at one moment."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import shapely

from referee.game.records import (
    Act,
    Call,
    Change,
    EnteredRoll,
    Model,
    PieceOfTerrain,
    Procedure,
    Scored,
    SeenThrow,
    Sheet,
    Topic,
    Turn,
    matter,
)
from referee.rules.core.board import MOVEMENT, Board, Marker, Terrain
from referee.rules.core.house import HouseRules
from referee.rules.core.scene import Question
from referee.rules.core.scoring import Award
from referee.rules.core.units import SIDE_NAMES, SIDES, Figure, Side, Squad, Unit
from referee.rules.system import SCORES, System
from referee.rules.systems.catalogue import SYSTEMS, USUAL, RuleSet
from tabletop.shapes import Footprint, Point, inches

Leeway = Literal["friendly", "tournament"]
LEEWAY: dict[Leeway, float] = {"friendly": inches(0.25), "tournament": inches(0.1)}
Pause = Literal["", "by_players", "resumed"]
RECENT = 200  # calls and rolls that a state holds; the rest are only in the record
RECENT_THROWS = 40  # more than are thrown between a move and its mending
REVEALED = "orders_revealed_in_round"  # a fact
_MOSTLY = 0.6  # of the units: once so many have moved, casualties show that the moving is over


@dataclass(frozen=True)
class Undoable:
    """A player's action, as the states before and after each of its steps."""

    what: str
    secret_of: Side | None
    steps: tuple[tuple[State, State], ...]


@dataclass(frozen=True)
class Counts:
    """Ids are never used twice, so a stale command can name nothing new."""

    models: int = 0
    by_hand: int = 0
    pieces: int = 0
    acts: int = 0
    changes: int = 0  # that have been explained
    questions: int = 0  # of procedures
    doubts: int = 0  # calls that asked which reading is right
    rolls: int = 0
    throws: int = 0  # that the camera saw
    calls: int = 0
    scores: int = 0
    undos: int = 0
    version: int = 0  # goes up with each tap, and each change of phase


@dataclass(frozen=True)
class State:
    size: Point = (0, 0)
    sighted: bool = False
    pieces: Mapping[int, PieceOfTerrain] = field(default_factory=dict)
    markers: tuple[Marker, ...] = ()
    facts: Mapping[str, int] = field(default_factory=dict)
    rules: RuleSet = USUAL
    house: HouseRules = field(default_factory=HouseRules)
    leeway: Leeway = "friendly"
    mission: tuple[Award, ...] = ()
    scored: Mapping[int, Scored] = field(default_factory=dict)  # by the mission. What players add is among the facts

    units: Mapping[int, Unit] = field(default_factory=dict)
    sheets: Mapping[int, Sheet] = field(default_factory=dict)
    models: Mapping[int, Model] = field(default_factory=dict)

    turn: Turn = field(default_factory=Turn)
    acts: Mapping[int, Act] = field(default_factory=dict)  # of this round and the last
    change: Change | None = None
    procedure: Procedure | None = None
    paused: Pause = ""
    left: Mapping[int, Footprint] = field(default_factory=dict)  # where each model stood at the pause

    rolls: tuple[EnteredRoll, ...] = ()
    throws: Mapping[int, SeenThrow] = field(default_factory=dict)
    logo: int | None = None  # what a die's symbol counts as
    log: tuple[tuple[int, Call], ...] = ()  # recent and standing calls, with their numbers
    standing: Mapping[str, Call] = field(default_factory=dict)  # the last word on each matter
    counts: Counts = field(default_factory=Counts)
    tapped: Mapping[str, int] = field(default_factory=dict)  # the version that each kind of tap last made
    undo_asked_by: Side | None = None

    # Both follow from the events, and are never stored.
    began: State | None = field(default=None, compare=False, repr=False)  # as the procedure found it
    past: tuple[Undoable, ...] = field(default=(), compare=False, repr=False)

    @property
    def system(self) -> System:
        return SYSTEMS[self.rules]

    @property
    def setting_up(self) -> bool:
        """Or over: either way, no move is ruled on."""
        return self.turn.phase not in self.system.phases

    @cached_property
    def phase(self) -> str:
        """Casualties show that play has gone on to shooting or fighting, for as long as they stay away."""
        system, turn = self.system, self.turn
        if self.setting_up or not (losses := self.fresh_losses()):
            return turn.phase
        if turn.phase == MOVEMENT and system.alternating and self.idle_share() > 1 - _MOSTLY:
            return turn.phase
        if turn.phase == MOVEMENT and not system.alternating and all(self.units[u].side == turn.side for u in losses):
            return turn.phase  # they are in the mover's hand
        later = system.phases[system.phases.index(turn.phase) :]
        return next((phase for phase in later if phase in system.deadly_phases), turn.phase)

    def fresh_losses(self) -> set[int]:
        """The units that have lost models since anything last moved."""
        lost = (model for model in self.models.values() if model.status in ("unseen", "casualty"))
        return {self.host_of(model.unit) for model in lost if model.unit and self.has_just_gone(model)}

    def has_just_gone(self, model: Model) -> bool:
        """In this turn, with nothing moved since."""
        return (model.since, model.gone_in) == (self.counts.changes, self.turn.index)

    def idle_share(self, but: int | None = None) -> float:
        """Of the units that are free to move in this turn, those that have not."""
        busy = {act.unit for act in self.acts.values() if act.turn.index == self.turn.index and act.leaves}
        sides = SIDES if self.system.alternating else (self.turn.side,)
        able = [squad.id for squad in self.squads if squad.unit.side in sides and squad.standing and squad.id != but]
        return sum(unit not in busy for unit in able) / len(able) if able else 0

    @property
    def calls(self) -> tuple[Call, ...]:
        return tuple(call for _, call in self.log)

    @property
    def faults(self) -> list[Call]:
        return [call for call in self.standing.values() if call.is_fault]

    def last_call(self, topic: Topic, unit: int | None) -> Call | None:
        """For a move or an arrival, on the unit's latest."""
        if topic not in ("move", "arrival"):
            return self.standing.get(matter(topic, unit))
        calls = (self.standing.get(matter(topic, act.id)) for act in reversed(self.acts_of(unit)))
        return next(filter(None, calls), None)

    def call_on(self, act: Act) -> Call | None:
        return self.standing.get(matter("arrival" if act.arrival else "move", act.id))

    def acts_of(self, unit: int | None) -> list[Act]:
        return sorted((act for act in self.acts.values() if act.unit == unit), key=lambda act: act.id)

    def latest_act(self, unit: int | None) -> Act | None:
        return next(reversed(self.acts_of(unit)), None)

    @property
    def acting(self) -> int | None:
        """The unit that moved last, until it has finished."""
        unfinished = [act for act in self.acts.values() if not act.finished]
        return max(unfinished, key=lambda act: act.touched).unit if unfinished else None

    @property
    def arriving(self) -> Act | None:
        """The arrival that the players are being guided through."""
        under_way = [act for act in self.acts.values() if act.arrival and not act.arrival.done]
        return max(under_way, key=lambda act: act.touched, default=None)

    def sheet(self, unit: int) -> Sheet:
        return self.sheets.get(unit) or Sheet()

    def host_of(self, unit: int) -> int:
        """The unit that a character has joined, or else itself."""
        sheet = self.sheets.get(unit)
        return sheet.joined if sheet and sheet.joined else unit

    @cached_property
    def _by_host(self) -> Mapping[int | None, list[Model]]:
        groups = defaultdict(list)
        for model in self.models.values():
            groups[model.unit and self.host_of(model.unit)].append(model)
        return dict(groups)

    def models_of(self, unit: int | None, *statuses: str) -> list[Model]:
        """With those of its characters. With no status, those on the table."""
        return [model for model in self._by_host.get(unit, ()) if model.status in (statuses or ("on_table",))]

    def order(self, unit: int, round: int) -> str | None:
        order = self.sheet(unit).order
        return order[0] if order and order[1] == round else None

    @property
    def orders_are_secret(self) -> bool:
        orders = self.system.orders
        return bool(orders and self.turn.phase == orders.phase and self.facts.get(REVEALED) != self.turn.round)

    def figure(self, model: Model) -> Figure:
        assert model.unit
        return Figure(model.id, self.units[model.unit], model.footprint, model.hull)

    def _squad(self, number: int) -> Squad:
        sheet, unit = self.sheet(number), self.units[number]
        own_first = sorted(self._by_host.get(number, ()), key=lambda model: model.unit != number)
        standing, waiting, lifted, dead = (
            tuple(self.figure(model) for model in own_first if model.status == status)
            for status in ("on_table", "reserve", "unseen", "casualty")
        )
        building = next((piece for piece in self.landscape if piece.id == sheet.posting.building), None)
        lost_now = (model for model in own_first if model.status in ("unseen", "casualty") and model.rest)
        return Squad(
            number,
            unit,
            standing,
            waiting,
            lifted,
            dead,
            fallen=tuple(model.rest for model in lost_now if model.rest and model.gone_in == self.turn.index),
            status=sheet.status,
            posting=sheet.posting,
            walls=building.thing if building and waiting else None,
            aloft=self.system.aloft(unit, sheet.status),
            split_from=sheet.split_from,
        )

    @cached_property
    def squads(self) -> tuple[Squad, ...]:
        """Bases in no unit block nothing: they may be dice or tokens."""
        return tuple(self._squad(number) for number in self.units if self.host_of(number) == number)

    def squad(self, unit: int) -> Squad:
        return next(squad for squad in self.squads if squad.id == self.host_of(unit))

    def _remembered(self, turn: Turn, acts: Iterable[Act]) -> Mapping[int, list[str]]:
        """What each unit has done: in that turn, or in its own if that was the one before."""
        done = [(act.unit, deed, act.turn) for act in acts for deed in act.leaves]
        done += [(unit, deed, when) for unit, sheet in self.sheets.items() for deed, when in sheet.deeds]
        deeds = defaultdict(list)
        for unit, deed, when in done:
            age = turn.index - when.index
            if age == 0 or (age == 1 and when.side == self.units[unit].side):
                deeds[self.host_of(unit)].append(deed)
        return deeds

    def board(self, unit: int | None, turn: Turn | None = None, before: int | None = None) -> Board:
        """As it would be at another `turn`, or with no memory of the acts from `before` on."""
        turn = turn or replace(self.turn, phase=self.phase)
        deeds = self._remembered(turn, (act for act in self.acts.values() if before is None or act.id < before))
        hidden = self.orders_are_secret and turn.phase == self.turn.phase  # so that no ruling can give one away
        squads = tuple(
            replace(
                squad,
                status=(*squad.status, *deeds.get(squad.id, ())),
                order=None if hidden else self.order(squad.id, turn.round),
                fallen=squad.fallen if turn.index == self.turn.index else (),
            )
            for squad in self.squads
        )
        own = None if unit is None else self.host_of(unit)
        moment = (turn.round, LEEWAY[self.leeway], self.house, turn.side, turn.phase, self.facts, turn.first or 0)
        return Board(self.size, self.landscape, squads, self.markers, own, *moment)

    @property
    def terrain(self) -> tuple[Terrain, ...]:
        """As the camera sees it."""
        return tuple(piece.seen for piece in self.pieces.values() if piece.seen)

    @cached_property
    def landscape(self) -> tuple[Terrain, ...]:
        """As it counts."""
        pieces = ((piece.id, piece.said or piece.seen) for piece in self.pieces.values() if not piece.deleted)
        return tuple(replace(terrain, id=number) for number, terrain in pieces if terrain)

    @property
    def score(self) -> list[int]:
        awarded = [sum(each.points for each in self.scored.values() if each.side == side) for side in SIDES]
        return [max(self.facts.get(SCORES[side], 0) + awarded[side], 0) for side in SIDES]

    def is_beyond_a_sideline(self, at: Point) -> bool:
        return any(shapely.intersects_xy(piece.polygon, *at) for piece in self.landscape if piece.kind == "sideline")

    @property
    def dice_awaited(self) -> Question | None:
        question = self.procedure.question if self.procedure else None
        return question if question and question.kind == "dice" else None

    @property
    def last_throw(self) -> SeenThrow | None:
        return self.throws.get(self.counts.throws)

    @property
    def losses(self) -> tuple[int, int]:
        """How many of each side's models are dead, or in somebody's hand."""
        gone = (model.unit for model in self.models.values() if model.status in ("unseen", "casualty"))
        sides = [self.units[unit].side for unit in gone if unit]
        return sides.count(0), sides.count(1)

    @property
    def is_rolling(self) -> bool:
        """Dice have been rolled for something that is not finished, and they stand."""
        return bool(self.procedure and self.procedure.has_rolled)

    @property
    def mustering(self) -> bool:
        return any(sheet.to_deploy for sheet in self.sheets.values())

    def has_deployed(self, side: Side) -> bool:
        """Any of its units."""
        return any(squad.standing for squad in self.squads if squad.unit.side == side)

    def title(self, unit: int) -> str:
        return f"{SIDE_NAMES[self.units[unit].side]}'s {self.units[unit].name}"
