"""The things that a game keeps track of."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from referee.rules.core.board import DEPLOYMENT, Terrain
from referee.rules.core.dice import Roll
from referee.rules.core.ruling import Ruling, Verdict
from referee.rules.core.scene import Answer, Question
from referee.rules.core.units import Posting, Side
from referee.rules.movement.arrivals import Landing
from tabletop.shapes import Base, Footprint
from tabletop.throws import Die
from tabletop.tracks import Paint, Track

Status = Literal["on_table", "unseen", "reserve", "casualty", "dismissed"]
Topic = Literal["move", "arrival", "coherency", "due", "outcome", "note"]
Fate = Literal["", "waived", "let_stand"]
RollSource = Literal["device", "screen", "typed", "camera"]
SideFrom = Literal["place", "use", "players"]  # how a throw was given to a side
BEFORE_PLAY = -1  # as a count of changes or of turns


@dataclass(frozen=True)
class Turn:
    """Where play has got to. `side` is whose turn it is, where players take whole turns."""

    round: int = 1
    side: Side = 0
    phase: str = DEPLOYMENT
    first: Side | None = None  # who has the first turn of each round, once somebody has moved

    @property
    def index(self) -> int:
        """Counts player turns from 0. Where players alternate within a round, it goes up in twos."""
        return 2 * (self.round - 1) + (self.first not in (None, self.side))


@dataclass(frozen=True)
class Model:
    """An `unseen` model has just left the table. It counts as a casualty unless it comes back."""

    id: int
    base: Base
    status: Status
    unit: int | None = None
    track: Track | None = None  # as it was last seen
    rest: Footprint | None = None  # where it stood when its unit was last accounted for
    anchor: Footprint | None = None  # where its last move ended: knocks add up from here
    pinned: Footprint | None = None  # where it counts as standing, until it next moves
    hull: int | None = None  # the model that it rides in
    lingers: bool = False  # it is dead, and still stands in view
    since: int = BEFORE_PLAY  # how many changes had been explained when it came or went
    gone_in: int = BEFORE_PLAY  # the index of the turn in which it went
    known_paint: Paint = ()  # from an earlier game, and so in another light

    @property
    def footprint(self) -> Footprint:
        """A model that has never been seen is only its base."""
        if self.track:
            return self.pinned or self.track.footprint
        return Footprint(self.base, 0, 0)

    @property
    def paint(self) -> Paint:
        return self.track.paint if self.track else ()

    @property
    def is_followed(self) -> bool:
        """By the camera."""
        return self.track is not None and (self.lingers or self.status in ("on_table", "dismissed"))


@dataclass(frozen=True)
class Intent:
    """The kind that players have named for a unit's next move."""

    kind: str
    roll: tuple[int, ...] = ()
    reach: float | None = None


@dataclass(frozen=True)
class Sheet:
    """What is noted of a unit besides its profile."""

    status: tuple[str, ...] = ()
    deeds: tuple[tuple[str, Turn], ...] = ()  # besides those that its acts leave
    posting: Posting = field(default_factory=Posting)
    joined: int | None = None  # the unit that it leads
    split_from: int | None = None
    order: tuple[str, int] | None = None  # and its round
    intent: Intent | None = None
    to_deploy: bool = False


@dataclass(frozen=True)
class Arriving:
    """How far an arrival has got."""

    models: tuple[int, ...]
    origin: Posting
    lead: int | None = None
    aims: tuple[Footprint, ...] = ()  # where the lead model has stood, while no dice were entered
    rolled: bool = False
    landing: Landing | None = None
    gave_up: bool = False  # on those that are not down
    done: bool = False
    guessed_aboard: bool = False  # nobody had said that it was in that transport


@dataclass(frozen=True)
class Act:
    """A unit's move or arrival, however often its models are put down on the way."""

    id: int
    unit: int
    kind: str
    turn: Turn
    before: Turn  # where play had got to until then
    leaves: tuple[str, ...] = ()
    starts: Mapping[int, Footprint] = field(default_factory=dict)
    arrival: Arriving | None = None
    told: bool = False  # the players named its kind
    roll: tuple[int, ...] = ()
    reach: float | None = None
    out_of_turn: bool = False
    touched: int = 0  # the number of the last change that it explained
    finished: bool = False
    throw: int | None = None  # that the camera saw just before it
    throw_is_sure: bool = False  # to be its roll, if it has the right number of dice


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

    @property
    def matter(self) -> str:
        return matter(self.topic, self.unit if self.act is None else self.act)

    @property
    def is_fault(self) -> bool:
        return self.verdict == "illegal" and not self.fate and self.topic != "outcome"


def matter(topic: Topic, about: int | None) -> str:
    return f"{topic}:{about}"


@dataclass(frozen=True)
class Reading:
    """One way to explain a change to the table: as a new act, or as more of the one that it `continues`."""

    kind: str
    turn: Turn
    cost: float  # how unlikely it is: each 1 is about three times less likely
    continues: int | None = None
    out_of_turn: bool = False
    again: bool = False  # models that had finished their move have gone on


@dataclass(frozen=True)
class Change:
    """The last move that was explained, with what it takes to explain it another way."""

    act: int
    starts: Mapping[int, Footprint]
    turn: Turn  # before it
    was: Act | None = None  # before it, if the act is older
    said: Call | None = None  # on that act
    rival: Reading | None = None  # the next best, at another point in the game; its cost is how much worse


@dataclass(frozen=True)
class PieceOfTerrain:
    """A piece of terrain: as the camera sees it, and as players have corrected or drawn it."""

    id: int
    seen: Terrain | None = None
    said: Terrain | None = None
    redrawn: bool = False  # so that its outline is theirs too
    deleted: bool = False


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
        """Of the D6 that are known."""
        return faces_of(self.dice, logo)


def faces_of(dice: Iterable[Die], logo: int | None) -> list[int]:
    showing = (logo if die.face == "symbol" else die.face for die in dice)
    return [face for face in showing if isinstance(face, int)]


@dataclass(frozen=True)
class Scored:
    """What a side was given for its objectives, as that phase of that turn ended."""

    id: int
    turn: Turn
    side: Side
    points: int
    text: str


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
