"""What the camera, the dice and the players tell the game. These are stored in game files."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from calibration.shapes import Base, Point
from calibration.tracks import Track
from calibration.typed import Inches
from referee.game.state import Leeway, RollSource
from referee.rules.board import MAX_MODELS_IN_UNIT, Side, Terrain, UnitType
from referee.rules.dice import Roll
from referee.rules.li.movement import Order

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]
ModelIds = Annotated[tuple[int, ...], Field(max_length=MAX_MODELS_IN_UNIT), AfterValidator(lambda ids: (*{*ids},))]


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Begin(Message):
    do: Literal["begin"] = "begin"
    size: Point


class Sight(Message):
    """Only what changed."""

    do: Literal["sight"] = "sight"
    tracks: tuple[Track, ...] = ()
    gone: tuple[int, ...] = ()
    terrain: tuple[Terrain, ...] | None = None


class GiveRoll(Message):
    do: Literal["give_roll"] = "give_roll"
    request: int
    roll: Roll
    source: RollSource = "typed"


class FormUnit(Message):
    """From models on the table, or so many in Reserve."""

    do: Literal["form_unit"] = "form_unit"
    name: Name
    side: Side
    type: UnitType = "infantry"
    move_inches: Annotated[Inches, Field(ge=0, le=120)]
    deep_strike: bool = False
    models: ModelIds = ()
    reserve: Annotated[tuple[Base, ...], Field(max_length=MAX_MODELS_IN_UNIT)] = ()


class Assign(Message):
    """Hands models to a unit, or to none."""

    do: Literal["assign"] = "assign"
    models: ModelIds
    unit: int | None


class Disband(Message):
    do: Literal["disband"] = "disband"
    unit: int


class Dismiss(Message):
    """These are not models; or, with `undo`, they are after all."""

    do: Literal["dismiss"] = "dismiss"
    models: ModelIds
    undo: bool = False


class MarkCasualties(Message):
    do: Literal["mark_casualties"] = "mark_casualties"
    models: ModelIds


class PickFloor(Message):
    do: Literal["pick_floor"] = "pick_floor"
    model: int
    z: float


class PlaceByHand(Message):
    """A model that the camera cannot find: one that is unseen, or a new one on this base."""

    do: Literal["place_by_hand"] = "place_by_hand"
    at: Point
    model: int | None = None
    base: Base | None = None


class GiveOrder(Message):
    do: Literal["give_order"] = "give_order"
    unit: int
    order: Order


class FinishUnit(Message):
    do: Literal["finish_unit"] = "finish_unit"


class NextPhase(Message):
    do: Literal["next_phase"] = "next_phase"


class Redeploy(Message):
    do: Literal["redeploy"] = "redeploy"


class SetLeeway(Message):
    do: Literal["set_leeway"] = "set_leeway"
    leeway: Leeway


class Waive(Message):
    do: Literal["waive"] = "waive"
    matter: str


class DeclareStrike(Message):
    do: Literal["declare_strike"] = "declare_strike"
    unit: int


class CancelStrike(Message):
    do: Literal["cancel_strike"] = "cancel_strike"


class CallLanding(Message):
    """The players' own measurement, where the camera's is too close to call."""

    do: Literal["call_landing"] = "call_landing"
    destroyed: bool


class AcceptLead(Message):
    """The lead model counts as landed where it stands."""

    do: Literal["accept_lead"] = "accept_lead"


class GiveUpRest(Message):
    do: Literal["give_up_rest"] = "give_up_rest"


PlayerCommand = (
    GiveRoll
    | FormUnit
    | Assign
    | Disband
    | Dismiss
    | MarkCasualties
    | PickFloor
    | PlaceByHand
    | GiveOrder
    | FinishUnit
    | NextPhase
    | Redeploy
    | SetLeeway
    | Waive
    | DeclareStrike
    | CancelStrike
    | CallLanding
    | AcceptLead
    | GiveUpRest
)
Command = Annotated[Begin | Sight | PlayerCommand, Field(discriminator="do")]
