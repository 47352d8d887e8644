"""All that the referee knows about a game at one moment."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import shapely

from referee.follow.account import REVEALED, Account
from referee.follow.records import Act
from referee.follow.tracker import Beam
from referee.game.records import Call, Clock, EnteredRoll, Pause, Procedure, Scored, SeenThrow, Topic, matter
from referee.rules.core.board import Terrain
from referee.rules.core.scene import Question
from referee.rules.core.scoring import Award
from referee.rules.core.units import SIDES, Side
from referee.rules.system import SCORES
from tabletop.shapes import Footprint, Point

RECENT = 200  # calls and rolls that a state holds; the rest are only in the record
RECENT_THROWS = 40  # more than are thrown between a move and its mending
READY = ("side_0_ready_in_round", "side_1_ready_in_round")  # facts: to have the Orders shown


@dataclass(frozen=True)
class Undoable:
    """A player's action, as the states before and after each of its steps."""

    what: str
    secret_of: Side | None
    steps: tuple[Sequence[State], ...]
    beam: Beam = field(default=Beam(), compare=False, repr=False)  # before it, for as long as that is of use


@dataclass(frozen=True)
class State(Account):
    """The follower's best account, with all that has been said, rolled and scored."""

    sighted: bool = False
    mission: tuple[Award, ...] = ()
    scored: Mapping[int, Scored] = field(default_factory=dict)  # by the mission. What players add is among the facts

    procedure: Procedure | None = None
    clock: Clock | None = None
    paused: Pause = ""
    left: Mapping[int, Footprint] = field(default_factory=dict)  # where each model stood at the pause

    rolls: tuple[EnteredRoll, ...] = ()
    throws: Mapping[int, SeenThrow] = field(default_factory=dict)
    logo: int | None = None  # what a die's symbol counts as
    log: tuple[tuple[int, Call], ...] = ()  # recent and standing calls, with their numbers
    standing: Mapping[str, Call] = field(default_factory=dict)  # the last word on each matter
    tapped: Mapping[str, int] = field(default_factory=dict)  # the version that each kind of tap last made
    undo_asked_by: Side | None = None

    # These are never stored. A game that is opened again starts from its best account alone.
    beam: Beam = field(default=Beam(), compare=False, repr=False)
    began: State | None = field(default=None, compare=False, repr=False)  # as the procedure found it
    past: tuple[Undoable, ...] = field(default=(), compare=False, repr=False)

    @property
    def calls(self) -> tuple[Call, ...]:
        return tuple(call for _, call in self.log)

    @property
    def faults(self) -> list[Call]:
        return [call for call in self.standing.values() if call.is_fault]

    def last_call(self, topic: Topic, unit: int | None) -> Call | None:
        """The last word on that topic. For a move or an arrival, it is the word on the unit's latest."""
        if topic not in ("move", "arrival"):
            return self.standing.get(matter(topic, unit))
        calls = (self.standing.get(matter(topic, act.id)) for act in reversed(self.acts_of(unit)))
        return next(filter(None, calls), None)

    def namesakes(self, unit: int) -> list[int]:
        """The unit, and any others of its name in its army. They are from one datasheet."""
        own = self.units[unit]
        return [number for number, other in self.units.items() if (other.name, other.side) == (own.name, own.side)]

    def call_on(self, act: Act) -> Call | None:
        return self.standing.get(matter("arrival" if act.arrival else "move", act.id))

    @property
    def round_being_ordered(self) -> int:
        """The next round's Orders may be entered before this one is seen to end."""
        return max([self.turn.round, *(sheet.order[1] for sheet in self.sheets.values() if sheet.order)])

    @property
    def orders_are_secret(self) -> bool:
        """Whether any Order is secret, or the round's Orders are still being given."""
        if not (orders := self.system.orders) or self.setting_up:
            return False
        is_giving = self.turn.phase == orders.phase and self.facts.get(REVEALED) != self.turn.round
        return is_giving or any(self.latest_order(unit)[1] for unit in self.sheets)

    def latest_order(self, unit: int) -> tuple[str | None, bool]:
        """The unit's Order for the next round if it has one, or else for this round, and whether it is secret."""
        entered = self.sheet(unit).order
        round = max(self.turn.round, entered[1] if entered else 0)
        order = self.order(unit, round)
        return order, bool(order) and self.order_is_secret(unit, round)

    @property
    def terrain(self) -> tuple[Terrain, ...]:
        """The terrain as the camera sees it, without the players' corrections."""
        return tuple(piece.seen for piece in self.pieces.values() if piece.seen)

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
        """Whether dice have been rolled for something that is not finished. Such dice stand."""
        return bool(self.procedure and self.procedure.has_rolled)

    @property
    def mustering(self) -> bool:
        return any(sheet.to_deploy for sheet in self.sheets.values())

    def has_deployed(self, side: Side) -> bool:
        """Whether any of that side's units is on the table."""
        return any(squad.standing for squad in self.squads if squad.unit.side == side)
