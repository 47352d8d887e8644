"""Blast markers: where one is aimed, and who is under it where it lands."""

from __future__ import annotations

import math
from dataclasses import replace

from referee.rules.core.board import Marker
from referee.rules.core.checks import gap_to
from referee.rules.core.effects import Mark
from referee.rules.core.ruling import Ruling, at_most, tape
from referee.rules.core.scene import Scene
from referee.rules.core.units import Squad
from tabletop.shapes import Footprint, Point, inches


def aimed_blast(scene: Scene) -> Marker:
    across = scene.choose("How wide is the blast?", {"3": '3"', "5": '5"'})
    return Marker("blast", scene.point("Tap where the blast is aimed"), diameter=inches(int(across)))


def under_blast(blast: Marker, squad: Squad, rule: str, scene: Scene) -> list[Footprint]:
    middle = replace(blast, diameter=0).thing
    return [
        model
        for n, model in enumerate(squad.models, 1)
        if scene.settle(
            at_most(blast.diameter / 2, gap_to(model, middle), rule, "{} from "),
            f"is model {n} of {squad.unit.name} under the blast, whose middle is marked?",
        )
    ]


def show_blast(blast: Marker, scene: Scene) -> None:
    """Marks the blast on the table, in place of the last one."""
    scene.do(*(Mark(marker, on=False) for marker in scene.board.marked("blast")), Mark(blast))


def land_blast(blast: Marker, at: Point, rule: str, scene: Scene) -> list[tuple[Squad, list[Footprint]]]:
    landed, moved = replace(blast, at=at), math.dist(blast.at, at)
    text = f"The blast scatters {tape(moved)}" if moved else "The blast is on target"
    scene.rulings.append(Ruling(rule, "legal", text, moved, line=(blast.at, at), travelled=True, decisive=True))
    show_blast(landed, scene)
    return [(squad, models) for squad in scene.board.squads if (models := under_blast(landed, squad, rule, scene))]
