"""What a procedure does to the game. Each names its models, units and pieces by id."""

from __future__ import annotations

from dataclasses import dataclass

from referee.rules.core.board import Marker, Terrain
from referee.rules.core.units import Posting, Side


@dataclass(frozen=True)
class SetStatus:
    unit: int
    status: str
    on: bool = True


@dataclass(frozen=True)
class Remember:
    """Something that a unit has done, until its next turn."""

    unit: int
    deed: str


@dataclass(frozen=True)
class Destroy:
    models: tuple[int, ...]


@dataclass(frozen=True)
class Withdraw:
    """Models leave the table alive."""

    unit: int
    models: tuple[int, ...]
    posting: Posting


@dataclass(frozen=True)
class Join:
    unit: int
    host: int | None


@dataclass(frozen=True)
class Split:
    """These models become a unit of their own, and each half gets the status."""

    unit: int
    models: tuple[int, ...]
    status: str


@dataclass(frozen=True)
class Declare:
    """The unit's move is of this kind, with these dice or this reach."""

    unit: int
    kind: str
    roll: tuple[int, ...] = ()
    reach: float | None = None


@dataclass(frozen=True)
class Mark:
    marker: Marker
    on: bool = True


@dataclass(frozen=True)
class AddPiece:
    piece: Terrain


@dataclass(frozen=True)
class RemovePiece:
    piece: int


@dataclass(frozen=True)
class SetFact:
    fact: str
    value: int
    is_dated: bool = False  # so that going back to before this phase takes it back


@dataclass(frozen=True)
class GiveFloors:
    """That piece of terrain is of this kind, with its ground floor at `height` and upper floors at these."""

    piece: int
    kind: str
    height: float
    floors: tuple[float, ...]


@dataclass(frozen=True)
class GoFirst:
    side: Side


@dataclass(frozen=True)
class Offer:
    """An action that the rules call for. Players usually roll for it themselves, so it holds nothing up."""

    unit: int
    action: str
    rule: str
    text: str


@dataclass(frozen=True)
class EndGame:
    pass


Effect = (
    SetStatus
    | Remember
    | Destroy
    | Withdraw
    | Join
    | Split
    | Declare
    | Mark
    | AddPiece
    | RemovePiece
    | SetFact
    | GiveFloors
    | GoFirst
    | Offer
    | EndGame
)
