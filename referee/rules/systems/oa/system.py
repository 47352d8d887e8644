"""Orbital Assault as a whole."""

from __future__ import annotations

from dataclasses import replace

from referee.rules.core.board import MOVEMENT, Board
from referee.rules.core.checks import TOUCHING
from referee.rules.core.ruling import holds
from referee.rules.movement.arrivals import walk_on
from referee.rules.movement.garrisons import Garrisoning
from referee.rules.movement.kinds import DROPPED
from referee.rules.movement.transports import Carriage
from referee.rules.risks import dangerous_terrain
from referee.rules.system import Action, Shelter, System, in_reserve
from referee.rules.systems.oa import assets, barrage, drop, missions, movement, sequence
from referee.rules.systems.oa.names import RULE_NAMES
from tabletop.shapes import inches


def _has_just_landed(board: Board) -> bool:
    return bool(board.carrier and board.carrier.is_(DROPPED))


def _from_the_hull(board: Board) -> float:
    """After a drop it goes no farther than the hatch. Room for a second rank is allowed, since not all can touch."""
    if not _has_just_landed(board):
        return board.unit.allowance
    return TOUCHING + max(base.width for base in board.squad.bases_waiting)


_CARRIAGE = Carriage(
    "OA-C-15",
    embark=lambda _board: inches(2),
    disembark=_from_the_hull,
    gait=movement.gait,
    coherency=drop.keeps_coherency,
    leaves=lambda board: (movement.FROM_A_POD,) if _has_just_landed(board) else (),
    drop_rule="OA-C-8",
)
_GARRISONS = Garrisoning(
    "OA-C-15",
    "OA-C-15",
    movement.gait,
    lambda board: board.unit.allowance + inches(2),
    lambda board: holds(board.unit.type in ("infantry", "jump"), "OA-C-15", "Only Infantry can garrison a building"),
)

OA = System(
    "Horus Heresy: Orbital Assault",
    phases=(MOVEMENT, "shooting", "assault"),
    deadly_phases=("shooting", "assault"),
    rounds=lambda _house: sequence.LAST_TURN,
    moves=movement.MOVES,
    melee=movement.MELEE,
    coherency=drop.keeps_coherency,
    claim=missions.claim,
    rule_names=RULE_NAMES,
    special_rules=(
        *(*drop.DISRUPTORS, *drop.TERMINATORS, "Bulky", "Character", "Deep Strike", "Drop Pod", "Fortification"),
        *("Infiltrate", "Line", "Orbital Defence", "Paragon"),
    ),
    arrivals=[
        drop.DEEP_STRIKE,
        replace(walk_on("OA-PF-1", movement.gait, drop.keeps_coherency), may=drop.is_due),
        _GARRISONS.leaving,
        *_CARRIAGE.arrivals,
    ],
    actions=[
        Action("reserve_roll", "Reserve roll", drop.reserve_roll, in_reserve, MOVEMENT),
        Action("check", "Take a Check", movement.take_a_check),
        Action("recover", "Check to recover", movement.recover, lambda board: board.squad.is_(*movement.STATUSES)),
        Action(sequence.ORBITAL_STRIKE, "Orbital strike", barrage.barrage, None),
        Action(sequence.CHOOSE_EDGE, "Choose the Primary Edge", sequence.choose_the_edge, None),
        Action("place_objective", "Place an objective", missions.place_objective, None),
        Action("decide_victor", "End the battle, and decide the victor", missions.decide_the_victor, None),
        dangerous_terrain("OA-C-10"),
        *assets.ACTIONS,
        *_CARRIAGE.actions,
        *_GARRISONS.actions,
    ],
    statuses=movement.STATUSES,
    bars={"advanced": (movement.RUSHED,), "transport_moved": (movement.FROM_A_POD,)},
    shelter=Shelter(_CARRIAGE.may_board, _GARRISONS.may_garrison, "OA-C-15", "OA-C-15"),
    scatters=True,
    reserve_rule="Deep Strike",
    characters=("Character", *drop.DISRUPTORS),
    markers=assets.KINDS,
    setup=sequence.STEPS,
    end_phase=sequence.end_phase,
    goes_on_with=sequence.goes_on_with,
    reminder=assets.reminder,
    at_hand=sequence.at_hand,
    written={"barrage": barrage.written},
)
