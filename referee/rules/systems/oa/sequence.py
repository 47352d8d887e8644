"""The ten steps of a game, from the roll-off to the victor."""

from __future__ import annotations

from itertools import count

import shapely

from referee.rules.core.board import DEPLOYMENT, EDGES_SWAPPED
from referee.rules.core.checks import TOUCHING
from referee.rules.core.effects import GoFirst, Mark, SetFact
from referee.rules.core.ruling import holds
from referee.rules.core.scene import Scene
from referee.rules.core.units import opponent
from referee.rules.system import SetupStep
from referee.rules.systems.oa import assets, missions
from referee.rules.systems.oa.barrage import strikes_left
from referee.rules.systems.oa.drop import ATTACKER, DEFENDER
from referee.rules.systems.oa.movement import end_of_turn_checks

LAST_TURN = 7
_ROLES = ("Attacker", "Defender")


def _roll_off(scene: Scene) -> None:
    for attempt in count(1):
        first, second = scene.d6(f"Roll-off {attempt}: the first player's die, then the second's", 2)
        if first != second:  # GEN-4
            winner = "first" if first > second else "second"
            scene.say("OA-SQ-1", f"The {winner} player picks a role")
            scene.say("OA-G-1", "The Attacker is Blue, and the Defender Red")
            return


def _choose_mission(scene: Scene) -> None:
    options = {str(number): name for number, name in missions.NAMES.items()}
    chosen = scene.choose("Which mission?", options | {"roll": "Roll for it"})
    number = (scene.d6("Mission")[0] + 1) // 2 if chosen == "roll" else int(chosen)
    scene.do(SetFact("mission", number))
    scene.say("OA-SQ-1", f"The mission is {missions.NAMES[number]}")
    scene.say("OA-SQ-6", "Planetfall, Disrupted Drop, the barrage and Reserves all apply")


def _choose_armies(scene: Scene) -> None:
    scene.do(SetFact("points", scene.number("The points limit")))
    for side, role in enumerate(_ROLES):
        scene.do(SetFact(assets.purse_of(side), scene.number(f"Asset Points of the {role}")))
    scene.say("OA-G-2", "The Defender places all the terrain")


def _prepare_battlefield(scene: Scene) -> None:
    board = scene.board
    early = [squad for squad in board.squads if squad.models and not squad.unit.has("Fortification")]
    scene.insist(holds(not early, "OA-G-3", "Fortifications go down before any other model"))
    barricades, free = [piece for piece in board.terrain if piece.kind == "barricade"], board.house.oa.free_barricades
    if rate := board.house.oa.points_for_a_barricade:
        free = board.facts.get("points", 0) // rate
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
    edges = {"top": "The top edge", "bottom": "The bottom edge"}
    edge = scene.choose("Which is the Defender's Primary Edge?", edges)
    scene.do(SetFact(EDGES_SWAPPED, int(edge == "bottom")))
    scene.say("OA-SQ-2", f"{edges[edge]} is the Primary Edge, and the Attacker's Edge is opposite")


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
    held_back, most = sum(squad.in_reserve for squad in defenders), board.facts.get("points", 0) // 500
    scene.insist(
        holds(held_back <= most, "OA-SQ-4", f"The Defender may keep {most} units in Reserve, and has {held_back}")
    )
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
    scene.insist(holds(left <= 0, "OA-OB-1", f"The Attacker still has {left} to make"))
    if board.house.oa.seize_the_initiative and scene.d6(f"Seize the Initiative, on a {need}")[0] >= need:
        scene.say("OA-SQ-6", "The Defender seizes the Initiative, and goes first")
        scene.do(GoFirst(DEFENDER))
    else:
        scene.say("OA-SQ-5", "The battle begins, and the Attacker goes first")
        scene.do(GoFirst(ATTACKER))


STEPS = (
    SetupStep("roles", "Step 1: roll off for the roles.", _roll_off),
    SetupStep("mission", "Step 2: agree a mission, or roll for one.", _choose_mission),
    SetupStep("armies", "Step 3: choose armies and Assets. Add the Attacker's units in Reserve.", _choose_armies),
    SetupStep(
        "battlefield",
        "Step 4: the Defender places terrain, Barricades, and any Web, Gun or Killing Ground.",
        _prepare_battlefield,
    ),
    SetupStep("objectives", "Step 5: the Defender places the objectives, from the table's actions.", _count_objectives),
    SetupStep(DEPLOYMENT, "Step 6: the Defender deploys.", _deploy),
    SetupStep("assets", "Step 7: place any Beacon, Relay or Redoubt."),
    SetupStep("barrage", "Step 8: the Attacker makes the orbital strikes, from the table's actions.", _end_barrage),
)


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
    if board.round < 5:
        return
    goes_on = board.round < LAST_TURN and scene.d6("Does the battle go on? It does on a 3+")[0] >= 3
    scene.say("OA-GL-1", "The battle goes on" if goes_on else "The battle ends")
    if not goes_on:
        missions.decide_the_victor(scene)
