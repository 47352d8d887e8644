"""What the camera, the dice and the players tell the game. These are stored in game files."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from calibration.shapes import Base, Point
from calibration.tracks import Track
from calibration.typed import Floors, Height, Inches, Word
from referee.game.state import Leeway, Pause, RollSource
from referee.rules.board import MAX_MODELS_IN_UNIT, MAX_UNITS, Order, Side, Terrain, UnitType
from referee.rules.house import HouseRules, RuleId
from referee.rules.scene import Answer
from referee.rules.systems import RuleSet

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]
ModelIds = Annotated[
    tuple[int, ...], Field(max_length=MAX_MODELS_IN_UNIT), AfterValidator(lambda ids: tuple(sorted({*ids})))
]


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
    eye: tuple[float, float, float] | None = None  # where the camera hangs, for scanning the pictures again
    unruled: bool = False  # because a rule failed on it


class Act(Message):
    """Starts one of the rule set's actions."""

    do: Literal["act"] = "act"
    action: str
    unit: int | None = None


class GiveAnswer(Message):
    """`source` matters only for a roll."""

    do: Literal["give_answer"] = "give_answer"
    question: int
    answer: Answer
    source: RollSource = "typed"


class CancelAction(Message):
    do: Literal["cancel_action"] = "cancel_action"


class SetRules(Message):
    """Leaves alone whichever is not given."""

    do: Literal["set_rules"] = "set_rules"
    rules: RuleSet | None = None
    house: HouseRules | None = None


class Profile(Message):
    name: Name
    type: UnitType = "infantry"
    move_inches: Annotated[Inches, Field(ge=0, le=120)] | None = None
    rules: Annotated[tuple[Name, ...], Field(max_length=30)] = ()


class Listed(Profile):
    """A unit in an army list."""

    models: Annotated[int, Field(ge=1, le=MAX_MODELS_IN_UNIT)]
    base: Base


ListedUnits = Annotated[tuple[Listed, ...], Field(min_length=1, max_length=MAX_UNITS)]


class Muster(Message):
    """An army whose units are then learnt as they are put on the table."""

    do: Literal["muster"] = "muster"
    side: Side
    units: ListedUnits


class FormUnit(Profile):
    """From models on the table, or so many in Reserve."""

    do: Literal["form_unit"] = "form_unit"
    side: Side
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


class CountAsHere(Message):
    """With no place, it counts as where it stands again."""

    do: Literal["count_as_here"] = "count_as_here"
    model: int
    at: Point | None = None


class DescribePiece(Message):
    """The piece `at` a point, or else a new one. An `outline` takes the place of the camera's."""

    do: Literal["describe_piece"] = "describe_piece"
    at: Point | None = None
    kind: Word
    height: Height = 0
    floors: Floors = ()
    outline: Annotated[tuple[Point, ...], Field(min_length=3, max_length=200)] | None = None


class DeletePiece(Message):
    do: Literal["delete_piece"] = "delete_piece"
    at: Point


class SetPause(Message):
    """Playing on accepts the table as it stands."""

    do: Literal["set_pause"] = "set_pause"
    paused: Pause


class Undo(Message):
    do: Literal["undo"] = "undo"
    dice_too: bool = False


class SwitchRule(Message):
    do: Literal["switch_rule"] = "switch_rule"
    rule: RuleId
    on: bool


class AddScore(Message):
    do: Literal["add_score"] = "add_score"
    side: Side
    points: Annotated[int, Field(ge=-999, le=999)]


class GiveOrder(Message):
    do: Literal["give_order"] = "give_order"
    unit: int
    order: Order


class FinishUnit(Message):
    do: Literal["finish_unit"] = "finish_unit"


class NextPhase(Message):
    do: Literal["next_phase"] = "next_phase"


class JumpTo(Message):
    """With `after_moving`, what has just been moved out of sequence is ruled on in that phase."""

    do: Literal["jump_to"] = "jump_to"
    round: Annotated[int, Field(ge=1, le=99)]
    side: Side = 0
    phase: str
    after_moving: bool = False


class SetLeeway(Message):
    do: Literal["set_leeway"] = "set_leeway"
    leeway: Leeway


class Waive(Message):
    do: Literal["waive"] = "waive"
    matter: str


class DeclareStrike(Message):
    do: Literal["declare_strike"] = "declare_strike"
    unit: int
    way: str = "deep_strike"


class CancelStrike(Message):
    do: Literal["cancel_strike"] = "cancel_strike"


class AcceptLead(Message):
    """The lead model counts as landed where it stands."""

    do: Literal["accept_lead"] = "accept_lead"


class GiveUpRest(Message):
    do: Literal["give_up_rest"] = "give_up_rest"


PlayerCommand = (
    Act
    | GiveAnswer
    | CancelAction
    | SetRules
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
    | JumpTo
    | SetLeeway
    | Waive
    | DeclareStrike
    | CancelStrike
    | AcceptLead
    | GiveUpRest
    | Muster
    | CountAsHere
    | DescribePiece
    | DeletePiece
    | SetPause
    | Undo
    | SwitchRule
    | AddScore
)
Command = Annotated[Begin | Sight | PlayerCommand, Field(discriminator="do")]
