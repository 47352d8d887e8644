"""Rolls that special rules change: Morale and saves."""

from __future__ import annotations

from referee.rules.core.checks import unit_gap
from referee.rules.core.ruling import at_most, gravest_first, tape
from referee.rules.core.scene import Scene
from referee.rules.movement.manoeuvres import FALLING_BACK
from tabletop.shapes import inches


def morale_modifier(scene: Scene) -> int:
    squad = scene.squad
    if squad.any_has("Dread Aura"):
        scene.say("LI-DA-2", "It has Dread Aura itself, so no aura troubles it")
        return 0
    reaches = [
        at_most(inches(unit.number("Dread Aura")), unit_gap(squad.things, other.things_of(own)), "LI-DA-1", "{} from ")
        for other in scene.board.squads
        for unit in other.profiles
        if unit.has("Dread Aura") and (own := [figure for figure in other.in_play if figure.unit == unit])
    ]
    nearest = gravest_first(reaches)[-1] if reaches else None
    if not nearest or not scene.settle(nearest, "is it within the Dread Aura?"):
        return 0
    scene.say("LI-DA-1", f"A Dread Aura is {tape(nearest.measured or 0)} away: -1 on Morale checks", nearest.line)
    return -1


def morale_check(scene: Scene) -> None:
    modifier, need = morale_modifier(scene), scene.profile("Morale")
    (face,) = scene.d6(f"Morale check: {need}+, at {modifier}" if modifier else f"Morale check: {need}+")
    passed = face + modifier >= need
    if not passed:
        scene.mark(scene.squad, FALLING_BACK)
    scene.say("LI-C-4", f"Rolled {face}: " + ("it holds" if passed else "it must Fall Back"))


def saves(scene: Scene) -> None:
    unit, hits = scene.squad.unit, scene.number("How many hits?")
    shrugs = unit.has("Armoured") and scene.yes("Are they from Light weapons?")
    need = scene.profile("Save") + (0 if shrugs else scene.number("The weapon's AP, without its minus sign"))
    if shrugs:
        scene.say("LI-AR-1", "Armoured: Light hits have AP 0")
    if unit.has("Invulnerable Save") and (ward := int(unit.number("Invulnerable Save"))) < need:
        need = ward
        scene.say("LI-INV-1", f"Its Invulnerable Save of {need}+ is better, and AP does not alter it")
    failed = sum(face < need for face in scene.d6(f"Saves of {need}+", hits)) if need <= 6 else hits
    if shrugs and failed and need <= 6:
        scene.say("LI-AR-2", f"Armoured: {failed} failed, and may be rolled again")
        failed = sum(face < need for face in scene.d6(f"Failed saves again, at {need}+", failed))
    scene.say("", f"{hits - failed} of {hits} saved")
