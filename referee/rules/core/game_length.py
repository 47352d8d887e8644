"""Games of no fixed length, in which a roll after each of the last rounds says whether there is another."""

from __future__ import annotations

from referee.rules.core.scene import Scene


def goes_on(scene: Scene, rule: str, need: int) -> bool:
    """Players who have moved on are not asked. A stray die must end no game, so they confirm a failure."""
    if not scene.is_attended:
        return True
    (rolled,) = scene.d6(f"Does the battle go on? It does on a {need}+")
    is_over = rolled < need and scene.yes(f"On a {rolled} the battle is over. End the game?")
    scene.say(rule, "The battle ends" if is_over else "The battle goes on")
    return not is_over
