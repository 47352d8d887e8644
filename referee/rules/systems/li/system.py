"""Legions Imperialis as a whole."""

from __future__ import annotations

from dataclasses import replace

from referee.rules.core.board import MOVEMENT, Board
from referee.rules.core.objectives import Claim
from referee.rules.core.scene import Scene
from referee.rules.core.scoring import ROUND, Award
from referee.rules.core.units import Unit
from referee.rules.core.zones import infiltrated
from referee.rules.movement.kinds import DISEMBARKED
from referee.rules.movement.manoeuvres import FALLING_BACK
from referee.rules.risks import dangerous_terrain
from referee.rules.sight.optics import Optics
from referee.rules.system import DEPLOYING, Action, Orders, Shelter, System
from referee.rules.systems.li import firing, movement, orders, reserves, rolls
from referee.rules.systems.li.names import RULE_NAMES
from referee.rules.systems.li.transports import CARRIAGE, GARRISONS, building_falls, yet_to_get_out
from tabletop.shapes import inches

_STRENGTH_BY_SCALE = {2: 2, 3: 2, 4: 1, 5: 0}  # LI-C-10


def _tactical_strength(unit: Unit) -> float:
    small = 5 if movement.is_infantry(unit) else 3
    return _STRENGTH_BY_SCALE.get(movement.scale(unit), small) + (1 if unit.has("Steadfast") else 0)  # LI-C-26


def _claim(board: Board) -> Claim:
    reach = inches(board.house.li.objective_range)
    return Claim("LI-C-10", reach, _tactical_strength, barred=lambda squad: ("LI-C-20",) if squad.aloft else ())


def _deploy(scene: Scene) -> None:
    DEPLOYING.finish(scene)
    infiltrated(scene, "LI-C-28", from_enemies=inches(4), from_zone=0, strict=False)


def _end_phase(scene: Scene) -> None:
    firing.come_back_down(scene)
    if scene.board.phase == "combat":  # a Fall Back Order is taken off with the others
        for squad in (each for each in scene.board.squads if each.is_(FALLING_BACK)):
            scene.mark(squad, FALLING_BACK, on=False)


LI = System(
    "Legions Imperialis",
    phases=("orders", MOVEMENT, "first_fire", "combat"),
    deadly_phases=("first_fire", "combat"),
    rounds=lambda house: house.li.rounds,
    moves=movement.MOVES,
    melee=movement.MELEE,
    coherency=movement.keeps_coherency,
    claim=_claim,
    optics=Optics(vantage=firing.vantage),
    rule_names=RULE_NAMES,
    special_rules=(
        *("Armoured", "Army List", "Attached Deployment", "Bulky", "Commander", "Cybernetica Cortex", "Deep Strike"),
        *("Dread Aura", "Drop Pod", "Flyer", "Forward Deployment", "Hover", "Independent", "Infiltrate"),
        *("Invulnerable Save", "Jump Packs", "Knight", "Nimble", "Outflank", "Skimmer", "Steadfast", "Super-heavy"),
        *("Super-heavy Vehicle", "Titan"),
    ),
    arrivals=[*reserves.ARRIVALS, GARRISONS.leaving, *CARRIAGE.arrivals],
    actions=[
        Action("morale_check", "Morale check", rolls.morale_check),
        Action("saves", "Saves", rolls.saves),
        dangerous_terrain("LI-C-7"),
        *firing.ACTIONS,
        *CARRIAGE.actions,
        *GARRISONS.actions,
        Action("building_falls", "Its building falls", building_falls, lambda board: bool(board.squad.walls)),
    ],
    statuses={FALLING_BACK: "Falling Back", movement.HOVERING: "Hovering", firing.POPPED_UP: "Popped up"},
    orders=Orders("orders", orders.NAMES, orders.may_take_its_order),
    bars={"transport_moved": (DISEMBARKED,)},
    alternating=True,
    shelter=Shelter(CARRIAGE.may_board, GARRISONS.may_garrison, "LI-TR-1", "LI-C-29", yet_to_get_out),
    aloft=movement.is_flying,
    scatters=True,
    reserve_rule="Deep Strike",
    characters=("Commander", "Attached Deployment", "Independent"),
    usual_award=Award(ROUND, points=5),
    near_miss=lambda house: inches(house.li.near_miss),
    setup=(replace(DEPLOYING, finish=_deploy),),
    end_phase=_end_phase,
    written={"morale": lambda _aim, scene: {"modifier": rolls.morale_modifier(scene)}},
)
