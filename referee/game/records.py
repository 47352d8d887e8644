"""What a game keeps of calls, dice, scores and procedures."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from referee.follow.records import Turn
from referee.rules.core.dice import Roll
from referee.rules.core.ruling import Ruling, Verdict
from referee.rules.core.scene import Answer, Question
from referee.rules.core.units import Side
from tabletop.throws import Die

Topic = Literal["move", "arrival", "coherency", "due", "outcome", "note"]
Fate = Literal["", "waived", "let_stand"]
Pause = Literal["", "by_players", "resumed"]
RollSource = Literal["device", "screen", "typed", "camera"]
SideFrom = Literal["place", "use", "players"]  # how a throw was given to a side


@dataclass(frozen=True)
class Call:
    """What the referee said on one matter. A later call on the same matter replaces it."""

    topic: Topic
    turn: Turn
    unit: int | None
    verdict: Verdict
    text: str
    rulings: tuple[Ruling, ...] = ()
    act: int | None = None
    offers: tuple[str, ...] = ()  # the actions that it calls for
    amber: bool = False  # it passes, but the players should look
    asks: bool = False  # which of two readings is right
    fate: Fate = ""
    score: int | None = None  # that it announces

    @property
    def matter(self) -> str:
        return matter(self.topic, self.unit if self.act is None else self.act)

    @property
    def is_fault(self) -> bool:
        return self.verdict == "illegal" and not self.fate and self.topic != "outcome"


def matter(topic: Topic, about: int | None) -> str:
    return f"{topic}:{about}"


@dataclass(frozen=True)
class EnteredRoll:
    """`side` is None for a roll that is the table's."""

    roll: Roll
    source: RollSource
    side: Side | None
    why: str


@dataclass(frozen=True)
class SeenThrow:
    """The players' own dice, as they count after any re-rolls and corrections."""

    id: int
    dice: tuple[Die, ...]
    side: Side
    changes: int  # that had been explained when it was thrown
    losses: tuple[int, int]  # the models of each side that had left the table by then
    side_from: SideFrom = "place"
    replaced: tuple[Die, ...] = ()  # by re-rolls
    unit: int | None = None  # that it was for
    why: str = ""
    asked: Question | None = None  # that it answers, once all its dice are known
    question: int = 0  # the number of that
    answered: bool = False
    ignored: bool = False  # it was no throw, or was taken back

    def faces(self, logo: int | None) -> list[int]:
        """The faces of those D6 that are known."""
        return faces_of(self.dice, logo)


def faces_of(dice: Iterable[Die], logo: int | None) -> list[int]:
    showing = (logo if die.face == "symbol" else die.face for die in dice)
    return [face for face in showing if isinstance(face, int)]


@dataclass(frozen=True)
class Scored:
    """Points for the mission, as that phase of that turn ended; or for a secondary, in that phase."""

    id: int
    turn: Turn
    side: Side
    points: int
    text: str
    card: str = ""  # the secondary, if it was one


@dataclass(frozen=True)
class Clock:
    """A chess clock. Times are in seconds, and are handed in with each command."""

    allowed: float  # to each side
    used: tuple[float, float] = (0, 0)  # until `since`
    side: Side | None = None  # whose time it is
    since: float | None = None  # when it began to run for that side, if it is running
    held: bool = False  # by a pause, after which it runs on

    @property
    def is_running(self) -> bool:
        return self.since is not None

    @property
    def running_for(self) -> Side | None:
        return self.side if self.is_running else None

    def used_by(self, side: Side, now: float) -> float:
        is_ticking = self.since is not None and side == self.side
        return self.used[side] + (max(now - (self.since or 0), 0) if is_ticking else 0)

    def left(self, side: Side, now: float) -> float:
        """The side's seconds left, which are below zero once it is out of time."""
        return self.allowed - self.used_by(side, now)

    def stopped(self, now: float) -> Clock:
        return replace(self, used=(self.used_by(0, now), self.used_by(1, now)), since=None, held=False)


@dataclass(frozen=True)
class Procedure:
    """An action that is waiting for the answer to its question, which is the game's `number`th."""

    action: str
    unit: int | None
    answers: tuple[Answer, ...] = ()
    question: Question | None = None
    number: int = 0

    @property
    def has_rolled(self) -> bool:
        return any(isinstance(answer, Roll) for answer in self.answers)
