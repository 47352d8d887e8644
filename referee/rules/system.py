"""A game system: its turn, its kinds of act, and its procedures over the shared checks."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from referee.rules.core.board import DEPLOYMENT, Board, Marker, Terrain
from referee.rules.core.house import HouseRules
from referee.rules.core.objectives import Claim
from referee.rules.core.ruling import Ruling
from referee.rules.core.scene import Scene
from referee.rules.core.scoring import Award, Card, Deck
from referee.rules.core.units import Side, Squad, Unit
from referee.rules.core.zones import deployed_in_their_zones
from referee.rules.layouts.plan import Layout
from referee.rules.movement.arrivals import Arrival
from referee.rules.movement.kinds import Kind
from referee.rules.movement.melee import Melee
from referee.rules.sight.answers import Remarks
from referee.rules.sight.optics import Optics
from tabletop.shapes import Footprint, Point, inches

SCORES = ("score_of_side_0", "score_of_side_1")  # facts
MOVING_ON = "end_phase"  # the procedure that ends a step or a phase
Findings = dict[str, object]


def on_table(board: Board) -> bool:
    return bool(board.squad.things)


def in_reserve(board: Board) -> bool:
    return board.squad.in_reserve


@dataclass(frozen=True)
class Action:
    """Something that players ask for on the dashboard. With no `offered`, it is for the table and not a unit."""

    id: str
    name: str
    run: Callable[[Scene], object]
    offered: Callable[[Board], bool] | None = on_table
    phase: str = ""  # of the unit's own turn: asking for it shows that play has come that far
    listed: bool = True  # in menus; or else players reach it through another action
    applies: Callable[[Board], bool] = lambda _board: True  # of one that is for the table


@dataclass(frozen=True)
class SetupStep:
    """Part of setting up. `finish` runs when the players move on from it, by the button that says `done`.

    `opens` gives what is asked without a tap: one of its `actions`, or MOVING_ON once nothing else is left to do.
    """

    id: str
    name: str
    text: str
    finish: Callable[[Scene], None] = lambda _scene: None
    done: str = ""
    actions: tuple[str, ...] = ()  # of the table, each with a button of its own
    opens: Callable[[Board], str | None] = lambda _board: None


DEPLOYING = SetupStep(
    DEPLOYMENT,
    "Deployment",
    "Deploy the armies and group them into units, then start round 1.",
    deployed_in_their_zones,
)


@dataclass(frozen=True)
class Orders:
    """A game's Orders. They are chosen in secret, in a phase of their own, and are known to all once it ends."""

    phase: str
    names: Mapping[str, str]
    allowed: Callable[[Board], list[Ruling]]  # of the unit's Order


@dataclass(frozen=True)
class Shelter:
    """What a unit that leaves the table alive may have got into."""

    may_board: Callable[[Board, Squad], list[Ruling]] | None = None  # a transport, from where it stands
    may_garrison: Callable[[Board, Terrain], list[Ruling]] | None = None
    embark_rule: str = ""
    garrison_rule: str = ""
    must_get_out: Callable[[Board], list[tuple[Squad, Ruling]]] = lambda _board: []  # before the phase ends


@dataclass(frozen=True, eq=False)
class System:
    name: str
    phases: tuple[str, ...]  # one of them is MOVEMENT
    deadly_phases: tuple[str, ...]  # in which models are shot or cut down
    rounds: Callable[[HouseRules], int]
    moves: Sequence[Kind]  # the plain one first
    melee: Melee
    coherency: Callable[[Sequence[Footprint], Board], list[Ruling]]
    claim: Callable[[Board], Claim] | None
    rule_names: Mapping[str, str]  # what players call each of its rules, by id
    special_rules: tuple[str, ...]  # that it acts on
    arrivals: Sequence[Arrival] = ()
    actions: Sequence[Action] = ()
    statuses: Mapping[str, str] = field(default_factory=dict)  # that last, by id
    while_in_reserve: tuple[str, ...] = ()  # the statuses that end when a unit arrives
    returning_rule: str = ""  # by which a model that is brought back engages only its unit's foes, if it must
    shaken: tuple[str, ...] = ()  # the statuses under which a unit does not surge
    bars: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the deeds behind each that an ability waives
    orders: Orders | None = None
    alternating: bool = False  # both players act in each phase, rather than taking whole turns
    shelter: Shelter = Shelter()
    aloft: Callable[[Unit, Sequence[str]], bool] = lambda _unit, _status: False
    characters: tuple[str, ...] = ()  # the rules of a model that joins a unit by starting the game beside it
    casualties_keep_coherency: bool = False  # a gap that they leave costs more models
    roaming_rule: str = ""  # by which such a model joins and leaves units as it moves
    near_miss: Callable[[HouseRules], float] = lambda house: inches(house.core.near_miss)
    scatters: bool = False  # a unit may arrive by a lead model, for which dice are rolled
    move_by_type: bool = False  # a unit needs no Move typed
    reserve_rule: str = ""  # the special rule that a unit in Reserve most often has
    markers: tuple[str, ...] = ()  # besides objectives
    usual_award: Award | None = None  # the first row offered for a mission. With none, the referee keeps no such table
    primary: Callable[[Board, Side], Card | None] = lambda _board, _side: None  # of a mission that it has set up
    secondaries: Callable[[Board], Deck | None] = lambda _board: None
    command_points: int = 0  # that each side gains in every turn
    layout: Callable[[Mapping[str, int], Point], Layout | None] = lambda _facts, _size: None  # that was chosen
    objective_mm: float = 0
    terrain_objectives: bool = False  # one that is put on a piece is that whole piece
    setup: tuple[SetupStep, ...] = (DEPLOYING,)
    end_phase: Callable[[Scene], None] = lambda _scene: None
    # What a D6 must show as that round ends for the game to go on, if it is rolled for then.
    goes_on_with: Callable[[HouseRules, int], int | None] = lambda _house, _round: None
    reminder: Callable[[Board], str | None] = lambda _board: None  # of something that is due
    at_hand: Callable[[Board], tuple[str, ...]] = lambda _board: ()  # the table's actions that are wanted just now
    sight_remarks: Remarks = lambda _look: []
    optics: Optics = field(default_factory=Optics)
    written: Mapping[str, Callable[[Point | None, Scene], Findings]] = field(default_factory=dict)  # for `judge`

    @property
    def plain_move(self) -> Kind:
        return self.moves[0]

    def objective_at(self, at: Point, board: Board) -> Marker:
        piece = board.piece_at(at) if self.terrain_objectives else None
        return Marker("objective", at, diameter=self.objective_mm, outline=piece.outline if piece else ())

    def step(self, phase: str) -> SetupStep | None:
        """The set-up step with that name, or None for a phase of play."""
        return next((step for step in self.setup if step.id == phase), None)

    @cached_property
    def kinds(self) -> Mapping[str, Kind | Arrival]:
        everything: list[Kind | Arrival] = [*self.moves, *self.arrivals]
        return {kind.id: kind for kind in everything}
