"""Who may ride, and who survives a wreck."""

from __future__ import annotations

from calibration.shapes import inches
from referee.rules.arrivals import holds
from referee.rules.board import Board, Squad
from referee.rules.li import movement
from referee.rules.ruling import Ruling
from referee.rules.scene import Scene
from referee.rules.transports import Carriage, places_in


def _places(squad: Squad, count: int, carrier: Squad) -> int:
    """LI-C-13"""
    large = carrier.unit.has("Large Transport", "Large Assault Transport")
    return count * (2 if squad.unit.type == "walker" or (squad.unit.has("Bulky") and not large) else 1)


def _may_board(board: Board, carrier: Squad) -> list[Ruling]:
    squad, unit, large = board.squad, board.unit, carrier.unit.has("Large Transport", "Large Assault Transport")
    boarding = len(squad.lifted or squad.models or squad.waiting)
    taken = _places(squad, boarding, carrier) + sum(_places(s, len(s.waiting), carrier) for s in board.aboard(carrier))
    lists = {each.value("Army List") for each in (unit, carrier.unit)} - {None}
    whole = boarding == squad.size and squad.posting.carrier in (None, carrier.id)
    return [
        *holds(unit.type == "infantry" or (large and unit.type == "walker"), "LI-TR-1", "Only Infantry may embark"),
        *holds(taken <= places_in(carrier), "LI-TR-1", f"That takes {taken} places, and it has {places_in(carrier):g}"),
        *holds(large or carrier.unit.has("Assault Transport") or not unit.has("Bulky"), "LI-C-13", "It is too Bulky"),
        *holds(len(lists) < 2, "LI-TR-2", "They come from different Army Lists"),
        *holds(whole or board.phase != "deployment", "LI-TR-4", "To start aboard, all of it must, in one Detachment"),
    ]


def _casualties(passengers: Squad, carrier: Squad, scene: Scene) -> int:
    count, name = len(passengers.waiting), passengers.unit.name
    if carrier.size > 1:
        count = min(count, scene.number(f"How many of {name} were in the Transport that was destroyed?"))
    need = min(4, scene.profile("Save", passengers))
    failed = sum(face < need for face in scene.d6(f"Saves of {need}+ for {name} ({passengers.id})", count))
    scene.say("LI-TR-7", f"{name} save on {need}+, and {failed} take a Wound")
    return failed if passengers.unit.number("Wounds", 1) == 1 else 0


def must_disembark(board: Board) -> str | None:
    for carrier in (squad for squad in board.squads if squad.is_("Dropped") and squad.models):
        for squad in board.aboard(carrier):
            return f"{squad.unit.name} must get out of {carrier.unit.name} now, and may activate later (LI-DS-11)."
    return None


CARRIAGE = Carriage(
    "LI-TR-1",
    embark=lambda board: inches(board.house.li.disembark),
    disembark=lambda board: inches(board.house.li.disembark),
    gait=movement.gait,
    coherency=lambda _footprints, _board: [],  # it is ruled on when the Detachment has finished moving
    then_moves=True,
    escape=inches(2),
    escape_rule="LI-TR-8",
    start_aboard_rule="LI-TR-3",
    drop_rule="LI-DS-11",
    may_board=_may_board,
    casualties=_casualties,
)
