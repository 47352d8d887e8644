"""The 7th edition as a whole, and the special rules that change its tests."""

from __future__ import annotations

from dataclasses import replace

from referee.rules.core.blasts import aimed_blast, land_blast
from referee.rules.core.board import MOVEMENT, Board
from referee.rules.core.effects import EndGame
from referee.rules.core.game_length import goes_on
from referee.rules.core.house import HouseRules
from referee.rules.core.objectives import Claim
from referee.rules.core.ruling import Ruling, holds
from referee.rules.core.scene import Scene
from referee.rules.core.scoring import GAME, Award
from referee.rules.core.units import Squad
from referee.rules.movement.garrisons import Garrisoning
from referee.rules.movement.kinds import ARRIVED, DROPPED, MOVED
from referee.rules.movement.manoeuvres import FALLING_BACK
from referee.rules.movement.transports import Carriage, has_room, still_aboard
from referee.rules.risks import dangerous_terrain
from referee.rules.system import DEPLOYING, Action, Shelter, System, in_reserve
from referee.rules.systems.w7 import chapters, movement, reserves
from referee.rules.systems.w7.names import RULE_NAMES
from tabletop.shapes import inches

_FEARLESS = ("And They Shall Know No Fear", "Know No Fear")


def _passes_leadership(scene: Scene, test: str) -> bool:
    if scene.squad.any_has(*_FEARLESS):
        scene.say("W7-NF-1", f"And They Shall Know No Fear: the {test} test is passed with no roll")
        return True
    need, rolled = scene.profile("Leadership"), sum(scene.d6(f"{test} test", 2))
    scene.say("", f"Rolled {rolled} against {need}: the {test} test is {'passed' if rolled <= need else 'failed'}")
    return rolled <= need


def _regroup(scene: Scene) -> None:
    if not _passes_leadership(scene, "Regroup"):
        return
    scene.mark(scene.squad, FALLING_BACK, on=False)
    if scene.squad.any_has(*_FEARLESS):
        scene.say("W7-NF-2", "It makes no Regroup move, and may move, shoot or Run, and charge")
    else:
        scene.remember(scene.squad, movement.REGROUPED)
        scene.say("W7-C-4", 'It may make a Regroup move of 3"')


def _caught(scene: Scene) -> None:
    if scene.squad.any_has(*_FEARLESS):
        scene.mark(scene.squad, FALLING_BACK, on=False)
        scene.say("W7-NF-3", "And They Shall Know No Fear: it survives, and stays locked in combat")
    else:
        scene.say("W7-NF-3", "It is destroyed. Take it off the table")


def _firing(scene: Scene) -> None:
    if scene.squad.any_has(movement.SLOW):
        scene.say("W7-SP-2", "Slow and Purposeful: it counts as stationary for Heavy, Salvo and Ordnance weapons")
        scene.say("W7-SP-1", "It cannot fire Overwatch, Turbo-boost, go Flat Out or make a Sweeping Advance")
    else:
        scene.say("W7-DS-5", f"It counts as {'having moved' if scene.squad.is_(MOVED) else 'stationary'}")


def _fire_a_blast(scene: Scene) -> None:
    blast, skill = aimed_blast(scene), scene.number("The firer's Ballistic Skill")
    roll = scene.roll("Scatter", scene.board.house.w7.blast_scatter_dice, scatter=1, hit_stays=True)
    distance = 0 if roll.scatter[0].hit else inches(max(sum(roll.d6) - skill, 0))
    for squad, models in land_blast(blast, roll.scatter[0].carries(blast.at, distance), "W7-C-8", scene):
        scene.say("W7-C-8", f"{squad.unit.name}: {len(models)} hit")


def _deploy(scene: Scene) -> None:
    DEPLOYING.finish(scene)
    chapters.one_chapter_each(scene)


def _goes_on_with(house: HouseRules, round: int) -> int | None:
    """It is harder by one after each further round."""
    rules = house.w7
    return min(rules.goes_on_with + round - rules.sure_rounds, 6) if rules.sure_rounds <= round < rules.rounds else None


def _end_phase(scene: Scene) -> None:
    board = scene.board
    ends_the_round = board.phase == "assault" and board.side != board.first
    if ends_the_round and (need := _goes_on_with(board.house, board.round)) and not goes_on(scene, "W7-C-3", need):
        scene.effects.append(EndGame())


def _may_ride(board: Board, carrier: Squad) -> list[Ruling]:
    together = all(chapters.travel_together(squad, board) for squad in board.aboard(carrier) if squad.id != board.own)
    reloading = carrier.unit.is_a("Drop Pod") and carrier.models and (board.squad.standing or board.squad.lifted)
    return [
        *has_room(board, carrier, "W7-BU-1"),
        *holds(together, "W7-CS-4", "Only the halves of one squad, and characters, may share a transport"),
        *holds(not reloading, "W7-C-12", "Nobody gets back into a Drop Pod"),
    ]


def _has_landed(board: Board) -> tuple[str, ...]:
    return (ARRIVED, DROPPED) if board.carrier and board.carrier.is_(DROPPED) else ()


_CARRIAGE = Carriage(
    "W7-C-9",
    embark=lambda board: inches(board.house.w7.embark),
    disembark=lambda board: inches(board.house.w7.disembark),
    gait=movement.gait,
    coherency=movement.keeps_coherency,
    may_ride=_may_ride,
    leaves=_has_landed,
    wholly=True,
    drop_rule="W7-C-12",
)
_GARRISONS = Garrisoning(
    "W7-C-9",
    "W7-C-9",
    movement.gait,
    lambda board: movement.gait(board).reach + inches(board.house.w7.embark),
    lambda board: holds(board.unit.type in ("infantry", "jump"), "W7-C-9", "Only infantry can enter a building"),
)


def _in_a_pod(board: Board) -> list[tuple[Squad, Ruling]]:
    return still_aboard(board, "W7-C-12", lambda carrier: carrier.unit.is_a("Drop Pod"))


W7 = System(
    "Warhammer 40,000, 7th edition",
    phases=(MOVEMENT, "psychic", "shooting", "assault"),
    deadly_phases=("shooting", "assault"),
    rounds=lambda house: house.w7.rounds,
    moves=movement.MOVES,
    melee=movement.MELEE,
    coherency=movement.keeps_coherency,
    claim=lambda board: Claim("W7-C-9", inches(board.house.w7.objective_range), lambda _: 1, contested=True),
    rule_names=RULE_NAMES,
    special_rules=(
        *(*_FEARLESS, "Bulky", "Chapter", "Chapter Tactics", "Combat Squads", "Deep Strike", "Detachment", "Drop Pod"),
        *("Independent Character", "Infiltrate", "Named Chapter", movement.SLOW),
    ),
    arrivals=[*reserves.ARRIVALS, _GARRISONS.leaving, *_CARRIAGE.arrivals],
    actions=[
        Action("reserve_roll", "Reserve roll", reserves.reserve_roll, in_reserve, MOVEMENT),
        Action("regroup", "Regroup", _regroup, phase=MOVEMENT),
        Action("fear_test", "Fear test", lambda scene: _passes_leadership(scene, "Fear")),
        Action("caught", "Caught by a Sweeping Advance", _caught),
        Action("firing", "What may it fire?", _firing),
        Action("fire_blast", "Fire a blast", _fire_a_blast, None),
        dangerous_terrain("W7-C-7", "W7-DS-5"),
        *chapters.ACTIONS,
        *_CARRIAGE.actions,
        *_GARRISONS.actions,
    ],
    statuses={
        FALLING_BACK: "Falling Back",
        reserves.ONGOING: "Ongoing Reserves",
        chapters.COMBAT_SQUAD: "Combat Squad",
    },
    bars={"advanced": (movement.RAN,), "fell_back": (movement.REGROUPED,), "transport_moved": (ARRIVED,)},
    while_in_reserve=(reserves.ONGOING,),
    shelter=Shelter(_CARRIAGE.may_board, _GARRISONS.may_garrison, "W7-C-9", "W7-C-9", _in_a_pod),
    scatters=True,
    reserve_rule="Deep Strike",
    usual_award=Award(GAME, points=3),
    move_by_type=True,
    characters=("Independent Character",),
    roaming_rule="W7-C-11",
    setup=(replace(DEPLOYING, finish=_deploy),),
    end_phase=_end_phase,
    goes_on_with=_goes_on_with,
)
