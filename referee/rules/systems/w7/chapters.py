"""Combat Squads and Chapter Tactics. A unit names its own as `Chapter (...)` and `Detachment (...)`."""

from __future__ import annotations

import math
from itertools import combinations

from referee.rules.core.board import DEPLOYMENT, Board
from referee.rules.core.effects import Split
from referee.rules.core.ruling import holds
from referee.rules.core.scene import Scene
from referee.rules.core.units import Figure, Squad, Unit, ids
from referee.rules.system import Action

COMBAT_SQUAD = "combat_squad"  # a status
_HALF = 5


def chapter(unit: Unit) -> str | None:
    return unit.value("Chapter", "Chapter Tactics") or None


def travel_together(other: Squad, board: Board) -> bool:
    own = board.squad
    return own.id == other.split_from or other.id == own.split_from or 1 in (own.size, other.size)


def _five_of(riders: list[Figure], scene: Scene) -> list[Figure]:
    if not scene.squad.standing:
        return riders[:_HALF]
    at = scene.point("Stand five of them together, and tap among those five")
    return sorted(riders, key=lambda figure: math.dist(figure.footprint.centre, at))[:_HALF]


def _split(scene: Scene) -> None:
    squad = scene.squad
    own = [figure for figure in squad.standing or squad.waiting if figure.unit == squad.unit]
    bikes = squad.unit.type == "bike"
    rule = "W7-CS-6" if bikes else "W7-CS-1"
    scene.insist(holds(scene.board.phase == DEPLOYMENT, "W7-CS-2", "Combat Squads are fixed before the game begins"))
    scene.insist(holds(not squad.is_(COMBAT_SQUAD), "W7-CS-5", "It has been split already"))
    scene.insist(holds(len(own) == (9 if bikes else 10), rule, "Only a full squad may split"))
    attack_bike = max(own, key=lambda figure: figure.footprint.base) if bikes and own else None
    five = _five_of([figure for figure in own if figure is not attack_bike], scene)
    scene.do(Split(squad.id, ids(five), COMBAT_SQUAD))
    scene.say(rule, f"It splits into {len(five)} and {len(own) - len(five)}")
    scene.say("W7-CS-3", "They are two units from now on")


def one_chapter_each(scene: Scene) -> None:
    units = [unit for squad in scene.board.squads for unit in squad.profiles if chapter(unit)]
    for first, second in combinations(units, 2):
        together = first.side == second.side and first.value("Detachment") == second.value("Detachment")
        rule = "W7-CT-2" if first.has("Named Chapter") or second.has("Named Chapter") else "W7-CT-1"
        text = f"{first.name} and {second.name} are of different Chapters, in one Detachment"
        scene.insist(holds(not together or chapter(first) == chapter(second), rule, text))


def _tactics(scene: Scene) -> None:
    chapters = {own for unit in scene.squad.profiles if (own := chapter(unit))}
    if len(chapters) > 1:
        scene.say("W7-CT-3", "It mixes two Chapters, and gets neither's Tactics")
    else:
        scene.say("W7-CT-3", f"It has the Tactics of the {chapters.pop().title()}")


ACTIONS = [
    Action("split", "Split into Combat Squads", _split, lambda b: b.squad.size > 1 and b.unit.has("Combat Squads")),
    Action("tactics", "Which Chapter Tactics?", _tactics, lambda board: any(map(chapter, board.squad.profiles))),
]
