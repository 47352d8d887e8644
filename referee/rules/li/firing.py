"""When a Detachment may fire out of turn, or from above."""

from __future__ import annotations

from calibration.shapes import inches
from referee.rules.arrivals import holds
from referee.rules.blasts import aimed_blast, land_blast
from referee.rules.board import Marker
from referee.rules.checks import farthest_from
from referee.rules.li.transports import must_disembark
from referee.rules.scene import Scene
from referee.rules.sight import POPPED_UP
from referee.rules.system import Action


def _overwatch(scene: Scene) -> None:
    squad = scene.squad
    scene.insist(holds(not must_disembark(scene.board), "LI-DS-12", "Overwatch waits until the arrivals are all out"))
    able = not squad.is_("Overwatched") and (
        squad.order in ("advance", "first_fire") if squad.ordered else scene.yes("Is its Order Advance or First Fire?")
    )
    scene.insist(holds(able, "LI-C-8", "Overwatch spends an Advance or First Fire Order"))
    scene.mark(squad, "Overwatched")
    scene.say(
        "LI-C-8", f"It fires Overwatch at -{scene.board.house.li.overwatch_penalty} to hit, and its Order is spent"
    )


def _pop_up(scene: Scene) -> None:
    squad = scene.squad
    scene.insist(holds(scene.board.phase == "first fire", "LI-SK-4", "A pop-up attack is made in the First Fire stage"))
    ordered = not squad.is_("Moved") and (
        squad.order == "first_fire" if squad.ordered else scene.yes("Is its Order First Fire?")
    )
    scene.insist(holds(ordered, "LI-SK-4", "A pop-up attack needs a First Fire Order"))
    scene.mark(squad, POPPED_UP)
    scene.say("LI-SK-4", 'It sees, and is seen, from 10" up until the stage ends')


def come_back_down(scene: Scene) -> None:
    for squad in (each for each in scene.board.squads if each.is_(POPPED_UP)):
        scene.mark(squad, remove=[POPPED_UP])
        scene.say("LI-SK-5", f"{squad.unit.name} is back down")


def fire_a_blast(scene: Scene) -> None:
    blast = aimed_blast(scene)
    roll = scene.roll("Scatter", 1, scatter=1)
    (face,), (die,) = roll.d6, roll.scatter
    distance = 0 if die.hit else inches(1 + (face if blast.diameter > inches(4) else (face + 1) // 2))
    middle = Marker("blast", lands := die.carries(blast.at, distance)).thing
    for squad, models in land_blast(blast, lands, "LI-C-9", scene):
        whole = sum(farthest_from(model, middle).length <= blast.diameter / 2 for model in models)
        scene.say("LI-C-9", f"{squad.unit.name}: {whole} covered, and {len(models) - whole} hit on a 4+")


ACTIONS = [
    Action("Overwatch", _overwatch),
    Action("Pop-up attack", _pop_up, lambda board: bool(board.squad.models) and board.unit.has("Skimmer")),
]
