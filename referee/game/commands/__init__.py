"""Everything that the camera, the dice and the players can tell the game. The modules beside this one obey it."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from referee.follow.ledger import Leeway
from referee.game.message import Message
from referee.game.profiles import MOST_MOVE_INCHES, ListedUnits, Profile, Rule
from referee.game.records import Pause, RollSource
from referee.rules.core.board import Marker, Terrain
from referee.rules.core.dice import Face
from referee.rules.core.house import HouseRules, RuleId
from referee.rules.core.scene import Answer
from referee.rules.core.scoring import MOST_AWARDS, Award
from referee.rules.core.units import MAX_MODELS_IN_UNIT, MAX_UNITS, Side, Unit
from referee.rules.systems.catalogue import RuleSet
from tabletop.shapes import Base, Footprint, Point
from tabletop.throws import Die, Showing
from tabletop.tracks import Track
from tabletop.typed import Floors, Height, Word

ModelIds = Annotated[
    tuple[int, ...], Field(max_length=MAX_MODELS_IN_UNIT), AfterValidator(lambda ids: tuple(sorted({*ids})))
]


class Tap(Message):
    """A command from a player. `seen` is the version that they saw, and `by` is their side if they have a phone."""

    seen: int | None = None
    by: Side | None = None
    confirmed: bool = Field(default=False, exclude_if=lambda said: not said)  # though it shows a secret Order


# What the session and the camera say


class Begin(Message):
    do: Literal["begin"] = "begin"
    size: Point


class Sight(Message):
    """What has changed on the table since the camera's last report."""

    do: Literal["sight"] = "sight"
    tracks: tuple[Track, ...] = ()
    gone: tuple[int, ...] = ()
    terrain: tuple[Terrain, ...] | None = None
    blind: tuple[tuple[Point, ...], ...] | None = None  # the outlines of the ground that cannot be seen
    # Where each camera that has moved now is, by its number, for scanning the pictures again.
    eyes: dict[int, tuple[float, float, float]] = Field(default_factory=dict)
    unruled: bool = False  # because a rule failed on it


class SeeThrow(Message):
    """Dice that have newly come to rest. `again` are those of the throw before that were picked up to make it."""

    do: Literal["see_throw"] = "see_throw"
    dice: tuple[Die, ...]
    again: tuple[Die, ...] = ()


class Fielded(Message):
    """A unit as the game begins. `leads` and `aboard` are places in the same list."""

    unit: Unit
    standing: tuple[Footprint, ...] = ()  # roughly
    waiting: tuple[Base, ...] = ()
    status: tuple[str, ...] = ()
    leads: int | None = None
    aboard: int | None = None


class FieldArmies(Message):
    """Both armies, with round 1 about to begin. Their models are found among the bases on the table."""

    do: Literal["field_armies"] = "field_armies"
    units: tuple[Fielded, ...]
    markers: tuple[Marker, ...] = ()


# Armies and units


class Muster(Tap):
    """An army whose units are then learnt as they are put on the table.

    A unit that the side has already is corrected, and not added again. It is known by its name, or by `corrects`."""

    do: Literal["muster"] = "muster"
    side: Side
    units: ListedUnits
    corrects: Annotated[tuple[int | None, ...], Field(max_length=MAX_UNITS)] = ()  # in the order of `units`
    dropped: Annotated[tuple[int, ...], Field(max_length=MAX_UNITS)] = ()


class FormUnit(Profile, Tap):
    """Makes a unit from models on the table, or with so many in Reserve."""

    do: Literal["form_unit"] = "form_unit"
    side: Side
    models: ModelIds = ()
    reserve: Annotated[tuple[Base, ...], Field(max_length=MAX_MODELS_IN_UNIT)] = ()


class EditUnit(Profile, Tap):
    do: Literal["edit_unit"] = "edit_unit"
    unit: int


class AddRule(Tap):
    do: Literal["add_rule"] = "add_rule"
    unit: int
    rule: Rule


class Detach(Tap):
    """A character leaves the unit that it had joined."""

    do: Literal["detach"] = "detach"
    unit: int


class Assign(Tap):
    """Hands models to a unit, or to none."""

    do: Literal["assign"] = "assign"
    models: ModelIds
    unit: int | None


class Disband(Tap):
    do: Literal["disband"] = "disband"
    unit: int


# Corrections to what the camera sees


class Dismiss(Tap):
    """These are not models; or, with `undo`, they are after all."""

    do: Literal["dismiss"] = "dismiss"
    models: ModelIds
    undo: bool = False


class MarkCasualties(Tap):
    do: Literal["mark_casualties"] = "mark_casualties"
    models: ModelIds


class PickFloor(Tap):
    do: Literal["pick_floor"] = "pick_floor"
    model: int
    z: float


class PlaceByHand(Tap):
    """A model that the camera cannot find: one that is unseen, or a new one on this base."""

    do: Literal["place_by_hand"] = "place_by_hand"
    at: Point
    model: int | None = None
    base: Base | None = None


class CountAsHere(Tap):
    """A wobbly model counts as standing at that place. With no place, it counts as where it stands again."""

    do: Literal["count_as_here"] = "count_as_here"
    model: int
    at: Point | None = None


class DescribePiece(Tap):
    """Describes a piece of terrain, or with no `piece` adds one. An `outline` takes the place of the camera's."""

    do: Literal["describe_piece"] = "describe_piece"
    piece: int | None = None
    kind: Word
    height: Height = 0
    floors: Floors = ()
    outline: Annotated[tuple[Point, ...], Field(min_length=3, max_length=200)] | None = None
    seen_walls: bool | None = None  # whether the walls that the camera finds in it count; or as before


class DeletePiece(Tap):
    do: Literal["delete_piece"] = "delete_piece"
    piece: int


class SetPause(Tap):
    """Playing on accepts the table as it stands."""

    do: Literal["set_pause"] = "set_pause"
    paused: Pause


# Actions and dice


class TakeAction(Tap):
    """Starts one of the rule set's actions."""

    do: Literal["act"] = "act"
    action: str
    unit: int | None = None


class GiveAnswer(Tap):
    """Answers the question that is being asked. `source` matters only for a roll."""

    do: Literal["give_answer"] = "give_answer"
    question: int
    answer: Answer
    source: RollSource = "typed"


class CancelAction(Tap):
    do: Literal["cancel_action"] = "cancel_action"


class CorrectDie(Tap):
    """Says what one die of a throw shows. `die` is its place in the throw."""

    do: Literal["correct_die"] = "correct_die"
    throw: int
    die: Annotated[int, Field(ge=0)]
    face: Showing
    angle: float | None = None


class UseThrow(Tap):
    """That throw is the roll that is being asked for, though it came first."""

    do: Literal["use_throw"] = "use_throw"
    throw: int


class IgnoreThrow(Tap):
    do: Literal["ignore_throw"] = "ignore_throw"
    throw: int


class GiveThrow(Tap):
    """That side made the throw."""

    do: Literal["give_throw"] = "give_throw"
    throw: int
    side: Side


class SetLogo(Tap):
    """What a die counts as when it shows a symbol."""

    do: Literal["set_logo"] = "set_logo"
    face: Face


# Moves, arrivals and Orders


class FinishUnit(Tap):
    do: Literal["finish_unit"] = "finish_unit"


class Reread(Tap):
    """The act was of that kind. Or it was or was not the fault that was queried. With neither, it needed no ability."""

    do: Literal["reread"] = "reread"
    act: int
    kind: str | None = None
    at_fault: bool | None = None


class Arrive(Tap):
    do: Literal["arrive"] = "arrive"
    unit: int
    way: str


class CancelArrival(Tap):
    do: Literal["cancel_arrival"] = "cancel_arrival"


class AcceptLead(Tap):
    """The lead model counts as landed where it stands."""

    do: Literal["accept_lead"] = "accept_lead"


class GiveUpRest(Tap):
    do: Literal["give_up_rest"] = "give_up_rest"


class GiveOrder(Tap):
    """With an `act`, it is the Order that the move was made under."""

    do: Literal["give_order"] = "give_order"
    unit: int
    order: Word
    act: int | None = None


class Ready(Tap):
    """A side is ready to have the Orders shown."""

    do: Literal["ready"] = "ready"


# The turn and the clock


class NextPhase(Tap):
    do: Literal["next_phase"] = "next_phase"


class EndTurn(Tap):
    """That side says that its turn is over. A phone need not name its side."""

    do: Literal["end_turn"] = "end_turn"
    side: Side | None = None


class JumpTo(Tap):
    """Goes to that phase. With no `side`, it is in the round's first turn. `first` corrects who goes first."""

    do: Literal["jump_to"] = "jump_to"
    round: Annotated[int, Field(ge=1, le=99)]
    side: Side | None = None
    phase: str
    first: Side | None = None


class SetClock(Tap):
    """Gives each side so many minutes, including those that it has used. With none, the game has no clock."""

    do: Literal["set_clock"] = "set_clock"
    minutes: Annotated[float, Field(ge=0, le=24 * 60)]


class PressClock(Tap):
    """That side stops its own time, and starts the other's."""

    do: Literal["press_clock"] = "press_clock"
    side: Side | None = None


class StopClock(Tap):
    do: Literal["stop_clock"] = "stop_clock"


# What the players agree


class SetRules(Tap):
    """Changes the rule set or the house rules, and leaves alone whichever is not given."""

    do: Literal["set_rules"] = "set_rules"
    rules: RuleSet | None = None
    house: HouseRules | None = None
    guided: bool = True  # or else nobody is at the screen, so set-up asks nothing


class SetLeeway(Tap):
    do: Literal["set_leeway"] = "set_leeway"
    leeway: Leeway


class SwitchRule(Tap):
    do: Literal["switch_rule"] = "switch_rule"
    rule: RuleId
    on: bool


class Waive(Tap):
    do: Literal["waive"] = "waive"
    matter: str


class Undo(Tap):
    do: Literal["undo"] = "undo"
    agreed: bool = False  # by both players, where it takes back dice or Orders that have been shown


class _OfTwoUnits(Tap):
    """The unit is over that far from the other, or with None, out of its sight."""

    unit: int
    other: int
    over_inches: Annotated[float, Field(gt=0, le=MOST_MOVE_INCHES)] | None = None


class SayAccord(_OfTwoUnits):
    do: Literal["say_accord"] = "say_accord"


class AnswerAccord(_OfTwoUnits):
    do: Literal["answer_accord"] = "answer_accord"
    agrees: bool = True


# The score


class SetMission(Tap):
    """Sets the table of points for objectives, which scores from now on."""

    do: Literal["set_mission"] = "set_mission"
    awards: Annotated[tuple[Award, ...], Field(max_length=MOST_AWARDS)]


class MarkObjectives(Tap):
    """These bases are objective markers."""

    do: Literal["mark_objectives"] = "mark_objectives"
    models: ModelIds


class AddScore(Tap):
    do: Literal["add_score"] = "add_score"
    side: Side
    points: Annotated[int, Field(ge=-999, le=999)]


class StrikeScore(Tap):
    """Takes back points that the referee gave."""

    do: Literal["strike_score"] = "strike_score"
    score: int


class AddCommandPoint(Tap):
    do: Literal["add_command_point"] = "add_command_point"
    side: Side
    points: Literal[-1, 1]


class HoldSecondary(Tap):
    """That side has drawn the card, or discards it."""

    do: Literal["hold_secondary"] = "hold_secondary"
    side: Side
    card: str
    held: bool = True
    choice: Annotated[int, Field(ge=1)] | None = None  # the unit or objective that is picked for it


class ScoreSecondary(Tap):
    do: Literal["score_secondary"] = "score_secondary"
    side: Side
    card: str
    points: Annotated[int, Field(ge=1, le=99)]


PlayerCommand = (
    TakeAction
    | Reread
    | EditUnit
    | AddRule
    | Ready
    | Detach
    | GiveAnswer
    | CorrectDie
    | UseThrow
    | IgnoreThrow
    | GiveThrow
    | SetLogo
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
    | EndTurn
    | SetClock
    | PressClock
    | StopClock
    | SetLeeway
    | Waive
    | Arrive
    | CancelArrival
    | AcceptLead
    | GiveUpRest
    | Muster
    | CountAsHere
    | DescribePiece
    | DeletePiece
    | SetPause
    | Undo
    | SwitchRule
    | SayAccord
    | AnswerAccord
    | AddScore
    | AddCommandPoint
    | HoldSecondary
    | ScoreSecondary
    | SetMission
    | StrikeScore
    | MarkObjectives
)
Command = Annotated[Begin | Sight | SeeThrow | FieldArmies | PlayerCommand, Field(discriminator="do")]
