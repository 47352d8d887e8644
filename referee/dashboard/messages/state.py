"""All that a page is told without asking."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NotRequired

from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from referee.dashboard.messages.dice import Counted, Roll, Throw
from referee.dashboard.messages.guidance import Guidance, Question
from referee.dashboard.messages.layout import Layout
from referee.dashboard.messages.rulings import Call
from referee.dashboard.messages.score import Mission
from referee.dashboard.messages.table import Astray, Marker, Model, Piece
from referee.dashboard.messages.turn import Clock, Game, TurnChoice, Undo
from referee.dashboard.messages.units import Accord, Unit
from referee.follow.ledger import Leeway
from referee.game.records import Pause
from referee.rules.core.units import Side
from tabletop.shapes import Point


class View(Guidance):
    table: Point
    sides: Sequence[str]
    game: Game
    seen: int
    round: int
    side: Side | None
    phase: str
    phase_name: str
    turn_name: str
    turn_choices: list[TurnChoice]
    only_measures: bool  # there are no units, and so no turns
    leeway: Leeway
    acting: int | None
    ready: list[bool] | None  # whether each side is, while there are secret Orders to show
    paused: Pause
    astray: list[Astray]
    undo: Undo | None
    unclaimed: list[list[int]]
    claimants: list[tuple[int, str]]  # the units that the first of those groups is likeliest to be, with their words
    tokens: list[int]  # the bases that could be objective markers
    mission: Mission | None
    terrain: list[Piece]
    layout: Layout | None
    markers: list[Marker]
    models: list[Model]
    unseen: list[Model]
    units: list[Unit]
    accords: list[Accord]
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


class Camera(Device):
    name: str


class Film(TypedDict):
    paused: bool
    over: bool


class Demo(TypedDict):
    saying: str
    playing: bool
    phones: list[str]
    reaching: bool  # whether the arm is over the table
    boxed: int
    run: int  # how many times it has been started
    sequel: tuple[str, str] | None  # the rule set to show next, and the words that offer it


class Position(TypedDict):
    step: int
    steps: int
    seconds: float
    cameras: list[int]  # those that it has pictures from


class Beside(TypedDict, total=False):
    """What is said beside a live game, and can change while the game does not."""

    camera: Device  # all of them together
    cameras: list[Camera]
    dice: Device
    reads_dice: bool
    dice_note: str | None  # why the camera cannot read every die, and what would help
    film: Film | None
    problem: str | None
    demo: Demo
    clock: Clock | None


class State(View, Beside):
    viewer: Viewer
    version: NotRequired[str]  # of a live game
    replay: NotRequired[Position]


class Unchanged(Beside):
    """The answer for a page that already has this version of the game."""

    viewer: Viewer
    version: str


class Preparing(TypedDict):
    """No game is being played."""

    preparing: Literal[True]
    is_the_demo: bool  # which is starting again, and has no table to set up
    viewer: Viewer
    models: list[Model]
    rulings: list[Call]
