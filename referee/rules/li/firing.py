"""When a Detachment may fire out of turn, or from above."""

from __future__ import annotations

from referee.rules.arrivals import holds
from referee.rules.li.transports import must_disembark
from referee.rules.scene import Scene
from referee.rules.sight import POPPED_UP
from referee.rules.system import Action


def _overwatch(scene: Scene) -> None:
    squad = scene.squad
    scene.insist(holds(not must_disembark(scene.board), "LI-DS-12", "Overwatch waits until the arrivals are all out"))
    able = squad.order in ("advance", "first_fire") and not squad.is_("Overwatched")
    scene.insist(holds(able, "LI-C-8", "Overwatch spends an Advance or First Fire Order"))
    scene.mark(squad, "Overwatched")
    scene.say(
        "LI-C-8", f"It fires Overwatch at -{scene.board.house.li.overwatch_penalty} to hit, and its Order is spent"
    )


def _pop_up(scene: Scene) -> None:
    squad = scene.squad
    scene.insist(holds(scene.board.phase == "first fire", "LI-SK-4", "A pop-up attack is made in the First Fire stage"))
    ordered = squad.order == "first_fire" or (not squad.is_("Moved") and scene.yes("Is its Order First Fire?"))
    scene.insist(holds(ordered, "LI-SK-4", "A pop-up attack needs a First Fire Order"))
    scene.mark(squad, POPPED_UP)
    scene.say("LI-SK-4", 'It sees, and is seen, from 10" up until the stage ends')


def come_back_down(scene: Scene) -> None:
    for squad in (each for each in scene.board.squads if each.is_(POPPED_UP)):
        scene.mark(squad, remove=[POPPED_UP])
        scene.say("LI-SK-5", f"{squad.unit.name} is back down")


ACTIONS = [
    Action("Overwatch", _overwatch),
    Action("Pop-up attack", _pop_up, lambda board: bool(board.squad.models) and board.unit.has("Skimmer")),
]
