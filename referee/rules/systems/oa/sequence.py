"""The ten steps of a game, from the roll-off to the victor."""

from __future__ import annotations

from itertools import count

import shapely

from referee.rules.actions import PLACE_OBJECTIVE
from referee.rules.core.board import DEPLOYMENT, EDGES_SWAPPED, Board
from referee.rules.core.checks import TOUCHING
from referee.rules.core.effects import GoFirst, Mark, SetFact
from referee.rules.core.game_length import goes_on
from referee.rules.core.house import HouseRules
from referee.rules.core.ruling import holds
from referee.rules.core.scene import Scene
from referee.rules.core.units import opponent
from referee.rules.system import MOVING_ON, SetupStep
from referee.rules.systems.oa import assets, missions
from referee.rules.systems.oa.barrage import relay_may_strike, strikes_left
from referee.rules.systems.oa.drop import ATTACKER, DEFENDER
from referee.rules.systems.oa.movement import end_of_turn_checks

_SURE_TURNS, LAST_TURN = 5, 7
CHOOSE_EDGE, ORBITAL_STRIKE = "choose_edge", "orbital_strike"  # actions
_POINTS = "points"  # a fact
_POINTS_FOR_A_RESERVE = 500


def _roll_off(scene: Scene) -> None:
    for attempt in count(1):
        first, second = scene.d6(f"{'A tie. ' if attempt > 1 else ''}The first player's die, then the second's", 2)
        if first != second:  # GEN-4
            winner = "first" if first > second else "second"
            scene.say("OA-SQ-1", f"The {winner} player picks a role")
            scene.say("OA-G-1", "The Attacker is Blue, and the Defender Red")
            return


def _choose_mission(scene: Scene) -> None:
    options = {str(number): name for number, name in missions.NAMES.items()}
    chosen = scene.choose("Which mission?", options | {"roll": "Roll for it"})
    number = (
        (scene.d6("1 or 2 is Planetfall, 3 or 4 Decapitation, and 5 or 6 Break the Line")[0] + 1) // 2
        if chosen == "roll"
        else int(chosen)
    )
    scene.do(SetFact("mission", number))
    scene.say("OA-SQ-1", f"The mission is {missions.NAMES[number]}")
    scene.say("OA-SQ-6", "Planetfall, Disrupted Drop, the barrage and Reserves all apply")


def _points_limit(scene: Scene) -> int:
    """The limit is asked for once, when it first matters."""
    if _POINTS in scene.board.facts:
        return scene.board.facts[_POINTS]
    points = scene.number("What is the game's points limit?")
    scene.do(SetFact(_POINTS, points))
    return points


def _choose_armies(scene: Scene) -> None:
    scene.say("OA-G-2", "The Defender places all the terrain")


def choose_the_edge(scene: Scene) -> None:
    edges = {"top": "The top edge", "bottom": "The bottom edge"}
    edge = scene.choose("Which is the Defender's Primary Edge?", edges)
    scene.do(SetFact(EDGES_SWAPPED, int(edge == "bottom")))
    scene.say("OA-SQ-2", f"{edges[edge]} is the Primary Edge, and the Attacker's Edge is opposite")


def _prepare_battlefield(scene: Scene) -> None:
    board = scene.board
    early = [squad for squad in board.squads if squad.models and not squad.unit.has("Fortification")]
    scene.insist(holds(not early, "OA-G-3", "Fortifications go down before any other model"))
    barricades, free = [piece for piece in board.terrain if piece.kind == "barricade"], board.house.oa.free_barricades
    if rate := board.house.oa.points_for_a_barricade:
        free = _points_limit(scene) // rate
    bought = len(barricades) <= free or scene.yes(
        f"There are more than the {free} free Barricades. Were the rest bought?"
    )
    scene.insist(holds(bought, "OA-G-4", f"Only {free} Barricades are free"))
    chains = shapely.get_parts(
        shapely.union_all([piece.polygon.buffer(TOUCHING / 2 + piece.error) for piece in barricades])
    )
    platforms = [
        piece.polygon.buffer(TOUCHING / 2 + piece.error) for piece in board.terrain if piece.kind == "platform"
    ]
    linked = all(shapely.intersects(chain, platforms).any() for chain in chains)
    scene.insist(holds(linked, "OA-C-14", "Each chain of Barricades must touch a Core Platform"))
    if EDGES_SWAPPED not in board.facts:
        choose_the_edge(scene)


def _objective_due(board: Board) -> str:
    is_short = len(board.marked("objective")) < missions.OBJECTIVES[missions.mission(board)]
    return PLACE_OBJECTIVE if is_short else MOVING_ON


def _count_objectives(scene: Scene) -> None:
    mission, placed = missions.mission(scene.board), len(scene.board.marked("objective"))
    wanted = missions.OBJECTIVES[mission]
    scene.insist(
        holds(placed == wanted, f"OA-M-{mission}", f"The Defender places {wanted} objectives, and there are {placed}")
    )


def _deploy(scene: Scene) -> None:
    board, mission = scene.board, missions.mission(scene.board)
    defenders = [squad for squad in board.squads if squad.unit.side == DEFENDER]
    landed = any(squad.things for squad in board.squads if squad.unit.side == ATTACKER)
    scene.insist(holds(not landed, "OA-PF-1", "All the Attacker's units start in Reserve"))
    if held_back := sum(squad.in_reserve for squad in defenders):
        most = _points_limit(scene) // _POINTS_FOR_A_RESERVE
        too_many = f"The Defender has {held_back} in Reserve, and may keep {most} there"
        scene.insist(holds(held_back <= most, "OA-SQ-4", too_many))
    scene.insist(
        r for squad in defenders for model in squad.models for r in assets.in_defenders_zone(model, board, "OA-M-3")
    )
    if mission == missions.DECAPITATION and board.marked("objective"):
        node = board.marked("objective")[0]
        scene.insist(holds(missions.garrison_of(node, board), "OA-M-2", "The Command Node must be garrisoned"))
    if mission == missions.BREAK_THE_LINE:
        line = missions.the_line(board)
        scene.do(*map(Mark, line))
        scene.say("OA-M-3", f"{len(line)} Barricades and garrisoned Buildings are the objectives")


def _end_barrage(scene: Scene) -> None:
    board, left, need = scene.board, strikes_left(scene.board), scene.board.house.oa.seize_on
    scene.insist(holds(left <= 0, "OA-OB-1", f"The Attacker has {left} of the strikes still to make"))
    if (
        board.house.oa.seize_the_initiative
        and scene.d6(f"The Defender may Seize the Initiative, on a {need}")[0] >= need
    ):
        scene.say("OA-SQ-6", "The Defender seizes the Initiative, and goes first")
        scene.do(GoFirst(DEFENDER))
    else:
        scene.say("OA-SQ-5", "The battle begins, and the Attacker goes first")
        scene.do(GoFirst(ATTACKER))


STEPS = (
    SetupStep(
        "roles",
        "Roll-off",
        "Step 1: roll off. The winner chooses to attack or defend.",
        _roll_off,
        "Roll off",
        opens=lambda _board: MOVING_ON,
    ),
    SetupStep(
        "mission",
        "Mission",
        "Step 2: agree a mission, or roll for one.",
        _choose_mission,
        "Choose the mission",
        opens=lambda _board: MOVING_ON,
    ),
    SetupStep(
        "armies",
        "Armies",
        "Step 3: choose armies and Assets. Add the Attacker's units in Reserve.",
        _choose_armies,
        "The armies are chosen",
    ),
    SetupStep(
        "battlefield",
        "Battlefield",
        "Step 4: the Defender places terrain, Barricades, and any Web, Gun or Killing Ground.",
        _prepare_battlefield,
        "The battlefield is ready",
        (*assets.placed_in("battlefield"), CHOOSE_EDGE),
        # First, since where an Asset may go is measured from it.
        lambda board: None if EDGES_SWAPPED in board.facts else CHOOSE_EDGE,
    ),
    SetupStep(
        "objectives",
        "Objectives",
        "Step 5: the Defender places the objectives.",
        _count_objectives,
        "The objectives are placed",
        (PLACE_OBJECTIVE,),
        _objective_due,
    ),
    SetupStep(DEPLOYMENT, "Deployment", "Step 6: the Defender deploys.", _deploy, "The Defender has deployed"),
    SetupStep(
        "assets",
        "Assets",
        "Step 7: place any Beacon, Relay or Redoubt.",
        done="On to the orbital strikes",
        actions=assets.placed_in("assets"),
    ),
    SetupStep(
        "barrage",
        "Orbital strikes",
        "Step 8: the Attacker makes the orbital strikes.",
        _end_barrage,
        "Begin the battle",
        (ORBITAL_STRIKE,),
        lambda board: ORBITAL_STRIKE if strikes_left(board) > 0 else MOVING_ON,
    ),
)


def at_hand(board: Board) -> tuple[str, ...]:
    if assets.gun_is_due(board):
        return (assets.FIRE_GUN,)
    return (ORBITAL_STRIKE,) if relay_may_strike(board) else ()


def goes_on_with(_house: HouseRules, round: int) -> int | None:
    return 3 if _SURE_TURNS <= round < LAST_TURN else None


def end_phase(scene: Scene) -> None:
    board = scene.board
    if board.side == DEFENDER:
        assets.overrun_relays(scene)
    if board.phase == "assault":
        end_of_turn_checks(scene)
    if (board.side, board.phase) != (opponent(board.first), "assault"):
        return
    standing = {squad.unit.side for squad in board.squads if squad.things}
    if board.house.oa.sudden_death and len(standing) == 1:
        scene.say("OA-C-17", "Sudden Death: one side has nothing on the table, and the other gains 3 VP")
        missions.decide_the_victor(scene, last_standing=standing.pop())
        return
    if board.round < LAST_TURN:
        assets.burn_out(scene)
    if board.round >= LAST_TURN:
        scene.say("OA-GL-1", "The battle ends")
        missions.decide_the_victor(scene)
    elif (need := goes_on_with(board.house, board.round)) and not goes_on(scene, "OA-GL-1", need):
        missions.decide_the_victor(scene)
