"""The shape of what a page is told of a game. `python -m referee.dashboard.shown` prints it as a JSON Schema.

mypy holds the server to these types, and `npm run lint` holds the page to those that it generates from the schema.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Literal, NotRequired

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import TupleSchema
from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from referee.follow.account import Leeway
from referee.follow.records import Status
from referee.game.queries.guidance import Stage
from referee.game.records import RollSource, Topic
from referee.game.state import Pause
from referee.rules.core.objectives import Holder
from referee.rules.core.ruling import Verdict
from referee.rules.core.scoring import Holding
from referee.rules.core.units import Side, UnitType
from tabletop.shapes import Point

Names = Mapping[str, str]  # words for people, by id
Line = Sequence[Point]
Rings = list[list[list[float]]]


class Place(TypedDict):
    x: float
    y: float
    z: float
    angle: float
    error: float
    base: str


class Astray(Place):
    unit: int | None


class Model(Place):
    id: int
    unit: int | None
    status: Status | Literal["hidden"]
    hidden: bool  # the camera cannot see it, and it is believed to be on the table
    stands: Point | None  # if it counts as standing elsewhere
    floors: list[float]


class Piece(TypedDict):
    id: int
    kind: str
    height: float | None
    floors: Sequence[float]
    outline: Line
    walls: Sequence[Line]
    guessed_walls: Sequence[Line]
    at: Point
    handles: Line


class Marker(TypedDict):
    kind: str
    at: Point
    side: Side | None
    diameter: float
    angle: float
    outline: Line
    arc: float


class Button(TypedDict):
    label: str
    command: dict[str, object]  # the page sends it as it is


class Reason(TypedDict):
    rule: str
    verdict: Verdict
    text: str
    measured: float | None
    allowed: float | None
    margin: float | None
    error: float
    line: Line
    travelled: bool
    mend: Place | None
    on_leeway: bool
    decisive: bool
    awaits: bool


class Call(TypedDict):
    number: int
    matter: str
    topic: Topic
    round: int
    unit: int | None
    title: str
    verdict: Verdict
    text: str
    rules: list[str]
    on_leeway: bool
    waived: bool
    let_stand: bool
    amber: bool
    current: bool
    open: bool
    finished: bool
    reading: str | None
    other_readings: list[Button]
    answers: list[Button]
    reasons: list[Reason]


class Unit(TypedDict):
    id: int
    name: str
    side: Side
    type: UnitType
    rules: Sequence[str]
    abilities: list[str]  # those of its rules, and the names of any that a match gave it
    move_inches: float | None
    order: str | None
    order_is_secret: bool
    status: list[str]
    done: list[str]  # this turn
    engaged: bool
    to_deploy: bool
    joined: str | None
    host: int  # the unit that it has joined, or else itself
    waiting_base: str | None
    off_table: str
    actions: Names
    arrivals: Names
    on_table: int
    hidden: int  # of those
    unseen: int
    reserve: int
    casualty: int


class Game(TypedDict):
    rules: str
    choices: Names
    steps: Names
    phases: Names
    orders: Names | None
    alternating: bool
    setting_up: bool
    over: bool
    moving_on: str | None
    may_end: bool  # the last turn has come
    rounds: int
    off: Sequence[str]
    reserves: bool
    reserve_rule: str
    move_by_type: bool
    edges: list[int]
    actions: Names


class Tape(TypedDict):
    start: Point
    end: Point
    landmark: Point
    text: str


class Arrival(TypedDict):
    unit: int
    name: str
    stage: Stage
    has_odds: bool
    may_cancel: bool
    formation: list[Place]
    aim: Place | None
    landing: Place | None
    within: float
    tape: Tape | None
    spoken: str | None
    ground: Rings


class Award(TypedDict):
    end_of: str
    holding: Holding
    points: int
    most: int | None
    from_round: int


class Mission(TypedDict):
    awards: list[Award]
    usual: Award
    most_awards: int
    moments: Names


class Scored(TypedDict):
    id: int
    side: Side
    points: int
    round: int


class Score(TypedDict):
    points: list[int]
    lost: list[int]
    objectives: list[Holder]
    latest: list[Scored]  # that the referee gave each side


class Undo(TypedDict):
    what: str
    takes_back: str | None
    asked_by: Side | None


class Question(TypedDict):
    number: int
    kind: Literal["dice", "yes_no", "number", "choice", "point"]
    text: str
    d6: int
    scatter: int
    options: Sequence[tuple[str, str]]
    line: Line
    hit_stays: bool
    may_cancel: bool


class Roll(TypedDict):
    text: str
    source: RollSource
    side: Side | None
    why: str


class Die(TypedDict):
    at: Point
    face: int | Literal["arrow", "hit", "symbol"] | None
    angle: float | None
    unknown: bool


class Throw(TypedDict):
    id: int
    dice: list[Die]
    re_rolled: int  # dice
    counts: list[tuple[int, int]]  # each need, and how many dice make it
    total: int | None
    side: Side
    side_is_a_guess: bool
    why: str
    is_asked_for: bool
    hit_needs_its_arrow: bool
    ignored: bool
    may_be_changed: bool
    may_be_used: bool  # for the roll that is being asked for
    photo: tuple[float, float, float, float]  # the left, bottom, right and top of what it shows


class Counted(TypedDict):
    id: int
    side: Side
    faces: list[int]


class Guidance(TypedDict):
    awaited: str
    arrival: Arrival | None
    score: Score | None


class View(Guidance):
    table: Point
    sides: Sequence[str]
    game: Game
    seen: int
    round: int
    side: Side | None
    phase: str
    phase_name: str
    leeway: Leeway
    acting: int | None
    ready: list[bool] | None  # whether each side is, while there are secret Orders to show
    paused: Pause
    astray: list[Astray]
    undo: Undo | None
    unclaimed: list[list[int]]
    tokens: list[int]  # the bases that could be objective markers
    mission: Mission | None
    terrain: list[Piece]
    markers: list[Marker]
    models: list[Model]
    unseen: list[Model]
    units: list[Unit]
    rulings: list[Call]
    question: Question | None
    rolls: list[Roll]
    throw: Throw | None
    counted: list[Counted]
    logo: int | None


class Viewer(TypedDict):
    role: Literal["host", "player", "spectator"]
    side: Side | None


class Device(TypedDict):
    ok: bool
    text: str


class Film(TypedDict):
    paused: bool
    over: bool


class Demo(TypedDict):
    saying: str
    playing: bool
    boxed: int


class Position(TypedDict):
    step: int
    steps: int
    seconds: float


class Beside(TypedDict, total=False):
    """What is said beside a live game, and can change while the game does not."""

    camera: Device
    dice: Device
    dice_note: str | None  # why the camera cannot read every die, and what would help
    film: Film | None
    problem: str | None
    demo: Demo


class State(View, Beside):
    viewer: Viewer
    version: NotRequired[str]  # of a live game
    replay: NotRequired[Position]


class Unchanged(Beside):
    """For a page that has this version of the game."""

    viewer: Viewer
    version: str


class Preparing(TypedDict):
    """No game is being played."""

    preparing: Literal[True]
    viewer: Viewer
    models: list[Model]
    rulings: list[Call]


class Way(TypedDict):
    line: Line
    length: float | None
    error: float


class Moved(TypedDict):
    start: Place
    end: Place
    way: Way


class Dispute(TypedDict):
    before: int  # a step of the record
    after: int
    call: Call
    moved: list[Moved]


class Distance(TypedDict):
    length: float
    error: float
    line: Line
    to: str


class Range(TypedDict):
    name: str
    rings: Rings


class Ranges(TypedDict):
    rings: list[Range]
    engagement: Rings
    coherency: Reason | None


class Charge(TypedDict):
    target: str
    length: float
    line: Line
    from_here: str | None  # the roll that it needs, and the odds
    after_moving: str | None


class Threat(TypedDict):
    unit: str
    even_odds: float
    at_most: float


class Prospects(TypedDict):
    charges: list[Charge]
    threats: list[Threat]  # to the unit where it stands
    likely_threat: Rings  # from any enemy
    farthest_threat: Rings


class Accepted(TypedDict):
    seen: int


class Seat(TypedDict):
    seat: str
    link: str
    code: str


class Interrupted(TypedDict):
    game: str
    date: str
    round: int


class Opened(TypedDict):
    key: str


class _ForTypeScript(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        """Each title would become a type, and the field `unit` would take the name of `Unit`."""
        return False

    def tuple_schema(self, schema: TupleSchema) -> JsonSchemaValue:
        """In the older form, which is the one that json-schema-to-typescript reads."""
        written = super().tuple_schema(schema)
        return {("items" if key == "prefixItems" else key): value for key, value in written.items()}


if __name__ == "__main__":
    print(
        json.dumps(TypeAdapter(State | Dispute | Prospects | Interrupted).json_schema(schema_generator=_ForTypeScript))
    )
