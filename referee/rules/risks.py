"""What terrain does to the models that a move took into it."""

from __future__ import annotations

from referee.rules.gait import Gait
from referee.rules.moves import Move
from referee.rules.scene import Scene


def models_at_risk(move: Move, scene: Scene) -> int:
    return sum(
        not scene.settle(clear, f"did moved model {n} keep out of the terrain?")
        for n, clear in enumerate(move.at_risk, 1)
    )


def losses(move: Move, gait: Gait, scene: Scene) -> int:
    lost = sum(
        not scene.settle(clear, f"is moved model {n} clear of the terrain?")
        for n, clear in enumerate(move.in_closed, 1)
    )
    if lost:
        scene.say(gait.risk_rule, f"{lost} stopped on Impassable terrain, and {'is' if lost == 1 else 'are'} destroyed")
    if gait.risk == "slowed":
        return lost
    faces = scene.d6("Difficult terrain: one for each model in it", models_at_risk(move, scene))
    crashed = sum(face <= gait.crash_on for face in faces)
    if faces:
        scene.say(gait.risk_rule, f"Rolled {', '.join(map(str, faces))} for the terrain: {crashed} lost, with no save")
    return lost + crashed
