"""Combat Squads and Chapter Tactics. A unit names its own as `Chapter (...)` and `Detachment (...)`."""

from __future__ import annotations

import math
from itertools import combinations

from referee.rules.arrivals import holds
from referee.rules.board import Board, Squad
from referee.rules.scene import Scene
from referee.rules.system import Action

_SPLIT = "Combat Squad"
_HALF = 5


def travel_together(other: Squad, board: Board) -> bool:
    own = board.squad
    halves = board.facts.get(f"half {min(own.id, other.id)}") == max(own.id, other.id)
    return halves or 1 in (own.size, other.size)


def _split(scene: Scene) -> None:
    board, squad = scene.board, scene.squad
    bikes = squad.unit.type == "bike"
    scene.insist(holds(board.phase == "deployment", "W7-CS-2", "Combat Squads are fixed before the game begins"))
    scene.insist(holds(not squad.is_(_SPLIT), "W7-CS-5", "It has been split already"))
    full = len(squad.models) == (9 if bikes else 10)
    scene.insist(holds(full, "W7-CS-6" if bikes else "W7-CS-1", "Only a full squad, on the table, may split"))
    at = scene.point("Stand five of them together, and tap among those five")
    attack_bike = max(squad.models, key=lambda model: model.base) if bikes else None
    riders = [model for model in squad.models if model is not attack_bike]
    scene.split_off += sorted(riders, key=lambda model: math.dist(model.centre, at))[:_HALF]
    other = len(board.squads) + 1
    scene.mark(squad, _SPLIT)
    scene.statuses[other], scene.facts[f"half {squad.id}"] = (_SPLIT,), other
    scene.say("W7-CS-6" if bikes else "W7-CS-1", f"It splits into {_HALF} and {len(squad.models) - _HALF}")
    scene.say("W7-CS-3", "They are two units from now on")


def one_chapter_each(scene: Scene) -> None:
    for first, second in combinations((squad.unit for squad in scene.board.squads if squad.unit.has("Chapter")), 2):
        together = first.side == second.side and first.value("Detachment") == second.value("Detachment")
        named = first.has("Named Chapter") or second.has("Named Chapter")
        text = f"{first.name} and {second.name} are of different Chapters, in one Detachment"
        scene.insist(
            holds(not together or first.value("Chapter") == second.value("Chapter"), f"W7-CT-{1 + named}", text)
        )


def _tactics(scene: Scene) -> None:
    host = scene.squad.posting.joined or scene.squad.id
    chapters = {s.unit.value("Chapter") for s in scene.board.squads if host in (s.id, s.posting.joined) and s.size} - {
        None
    }
    own = (scene.squad.unit.value("Chapter") or "").title()
    scene.say(
        "W7-CT-3",
        "It mixes two Chapters, and gets neither's Tactics"
        if len(chapters) > 1
        else f"It has the Tactics of the {own}",
    )


ACTIONS = [
    Action(
        "Split into Combat Squads", _split, lambda board: bool(board.squad.models) and board.unit.has("Combat Squads")
    ),
    Action("Which Chapter Tactics?", _tactics, lambda board: board.unit.has("Chapter")),
]
