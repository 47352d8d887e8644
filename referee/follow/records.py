"""What an account of a game is made of."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from referee.rules.core.ability import Ability
from referee.rules.core.accords import Accord
from referee.rules.core.board import DEPLOYMENT, Terrain
from referee.rules.core.units import Posting, Side
from referee.rules.movement.arrivals import Landing
from tabletop.shapes import Base, Footprint
from tabletop.tracks import Paint, Track

Status = Literal["on_table", "hidden", "unseen", "reserve", "casualty", "dismissed"]
BEFORE_PLAY = -1  # as a count of changes or of turns
NO_TRACK = 0  # as the id of a track that only says roughly where a model should be


@dataclass(frozen=True)
class Turn:
    """Where play has got to. `side` is whose turn it is, where players take whole turns."""

    round: int = 1
    side: Side = 0
    phase: str = DEPLOYMENT
    first: Side | None = None  # who has the first turn of each round, once somebody has moved

    @cached_property
    def index(self) -> int:
        """Counts player turns from 0. Where players alternate within a round, it goes up in twos."""
        return 2 * (self.round - 1) + (self.first not in (None, self.side))


@dataclass(frozen=True)
class Model:
    """The camera has lost a `hidden` model, which is believed to be on the table still.

    An `unseen` model is believed to have just left it, and counts as a casualty unless it comes back.
    A base that turns up by a unit may be a phantom, or the next unit's. Its model counts as hidden while that
    `is_a_guess`, and keeps its `rest` and its `dead_odds` in case the guess is wrong.
    """

    id: int
    base: Base
    status: Status
    unit: int | None = None
    track: Track | None = None  # as it was last seen
    rest: Footprint | None = None  # where it stood when its unit was last accounted for, if that is known
    anchor: Footprint | None = None  # where its last move ended: knocks add up from here
    pinned: Footprint | None = None  # where it counts as standing, until it next moves
    hull: int | None = None  # the model that it rides in
    lingers: bool = False  # it is dead, and still stands in view
    since: int = BEFORE_PLAY  # how many changes had been explained when it came or went
    gone_in: int = BEFORE_PLAY  # the index of the turn in which it went
    known_paint: Paint = ()  # from an earlier game, and so in another light
    changed_at: int = BEFORE_PLAY  # the look at which it came or went
    dead_odds: float | None = None  # as it vanished, in nats: above 0 it was more likely dead than hidden
    is_a_guess: bool = False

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
    def is_seen(self) -> bool:
        return self.status == "on_table" and not (self.is_a_guess or (self.track and self.track.hidden))

    @property
    def is_hidden(self) -> bool:
        return self.status in ("on_table", "hidden") and not self.is_seen

    @property
    def is_confirmed(self) -> bool:
        """Whether its base is surely its own: the camera never lost it, or it has been proved since."""
        return self.changed_at == BEFORE_PLAY

    @property
    def is_overdue(self) -> bool:
        """Whether it seemed only hidden as it went, and counts as a casualty for not having been seen since."""
        return self.status == "casualty" and self.dead_odds is not None and self.dead_odds <= 0

    @property
    def has_a_place(self) -> bool:
        """Whether `footprint` is about where it stands. That is unknown once its unit has moved without it."""
        return self.is_a_guess or self.rest is not None

    @property
    def is_followed(self) -> bool:
        """Whether the camera is following its base."""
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
    earlier_order: tuple[str, int] | None = None  # which still binds while the next round's is being given
    ordered_at: int = BEFORE_PLAY  # how many changes had been explained when the Order was entered
    order_is_late: bool = False  # it was entered after that round's were shown
    intent: Intent | None = None
    to_deploy: bool = False
    accords: tuple[Accord, ...] = ()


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
    uses: tuple[Ability, ...] = ()
    unlisted: bool = False  # it needs an ability that the unit is not known to have
    touched: int = 0  # the number of the last change that it explained
    finished: bool = False
    throw: int | None = None  # that the camera saw just before it
    throw_is_sure: bool = False  # to be its roll, if it has the right number of dice

    @property
    def intent(self) -> Intent:
        return Intent(self.kind, self.roll, self.reach)


@dataclass(frozen=True)
class PieceOfTerrain:
    """A piece of terrain: as the camera sees it, and as players have corrected or drawn it."""

    id: int
    seen: Terrain | None = None
    said: Terrain | None = None
    redrawn: bool = False  # so that its outline is theirs too
    deleted: bool = False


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
class CameraRecord:
    """How often the camera has slipped so far. It decides whether a base that vanishes is hidden or dead."""

    looks: int = 0
    bases: int = 0  # added up over those looks
    hidden: int = 0  # likewise, those that were believed to be hidden
    misses: int = 0  # bases that vanished as they stood, and were there still
    found: int = 0  # hidden bases that came back into view as they stood
    phantoms: int = 0  # that came from nowhere, and went again
    strangers: int = 0  # bases that came during play and were nobody's, added up over the looks
    misreads: int = 0  # bases that were given the next size
    renamed: int = 0  # looks at which a base went, and its like came under a new id
    jumps: int = 0  # single bases that shifted while the players were busy elsewhere
