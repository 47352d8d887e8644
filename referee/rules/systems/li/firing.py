"""When a Detachment may fire out of turn, or from above."""

from __future__ import annotations

from referee.rules.core.blasts import aimed_blast, land_blast
from referee.rules.core.board import Board, Marker
from referee.rules.core.checks import farthest_from
from referee.rules.core.ruling import holds
from referee.rules.core.scene import Scene
from referee.rules.core.units import Squad
from referee.rules.movement.kinds import MOVED
from referee.rules.sight.optics import Vantage
from referee.rules.system import Action
from referee.rules.systems.li.transports import yet_to_get_out
from tabletop.shapes import inches

POPPED_UP = "popped_up"
_OVERWATCHED = "overwatched"
_POP_UP_HEIGHT = inches(10)


def _overwatch(scene: Scene) -> None:
    squad, arriving = scene.squad, yet_to_get_out(scene.board)
    scene.insist(holds(not arriving, "LI-DS-12", "Overwatch waits until the arrivals are all out"))
    able = not squad.is_(_OVERWATCHED) and (
        squad.order in ("advance", "first_fire") if squad.order else scene.yes("Is its Order Advance or First Fire?")
    )
    scene.insist(holds(able, "LI-C-8", "Overwatch spends an Advance or First Fire Order"))
    scene.remember(squad, _OVERWATCHED)
    penalty = scene.board.house.li.overwatch_penalty
    scene.say("LI-C-8", f"It fires Overwatch at -{penalty} to hit, and its Order is spent")


def _pop_up(scene: Scene) -> None:
    squad = scene.squad
    ordered = not squad.is_(MOVED) and (
        squad.order == "first_fire" if squad.order else scene.yes("Is its Order First Fire?")
    )
    scene.insist(holds(ordered, "LI-SK-4", "A pop-up attack needs a First Fire Order"))
    scene.mark(squad, POPPED_UP)
    scene.say("LI-SK-4", 'It sees, and is seen, from 10" up until the stage ends')


def come_back_down(scene: Scene) -> None:
    for squad in (each for each in scene.board.squads if each.is_(POPPED_UP)):
        scene.mark(squad, POPPED_UP, on=False)
        scene.say("LI-SK-5", f"{squad.unit.name} is back down")


def vantage(squad: Squad, target: Squad | None, board: Board) -> Vantage:
    own, theirs = (_POP_UP_HEIGHT if each and each.is_(POPPED_UP) else None for each in (squad, target))
    farther = _POP_UP_HEIGHT if own != theirs and board.house.li.pop_up_adds_range else 0
    return Vantage(own, theirs, farther, "LI-SK-4" if own else "LI-SK-5" if theirs else "")


def _fire_a_blast(scene: Scene) -> None:
    blast = aimed_blast(scene)
    roll = scene.roll("Scatter", 1, scatter=1, hit_stays=True)
    face, (die,) = sum(roll.d6), roll.scatter
    rolled = face if blast.diameter > inches(4) else (face + 1) // 2  # a D6 for the large blast, and else a D3
    lands = die.carries(blast.at, 0 if die.hit else inches(1 + rolled))
    middle = Marker("blast", lands).thing
    for squad, models in land_blast(blast, lands, "LI-C-9", scene):
        whole = sum(farthest_from(model, middle).length <= blast.diameter / 2 for model in models)
        scene.say("LI-C-9", f"{squad.unit.name}: {whole} covered, and {len(models) - whole} hit on a 4+")


ACTIONS = [
    Action("fire_blast", "Fire a blast", _fire_a_blast, None),
    Action("overwatch", "Overwatch", _overwatch),
    Action("pop_up", "Pop-up attack", _pop_up, lambda b: bool(b.squad.models) and b.unit.has("Skimmer"), "first_fire"),
]
