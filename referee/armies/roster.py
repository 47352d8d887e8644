"""The units in a roster, and how many miniatures each is. No rule fits every catalogue, so players confirm them."""

from __future__ import annotations

from collections.abc import Iterator

from pydantic import ValidationError

from calibration.errors import BadInputError
from calibration.files import first_fault
from referee.armies import profiles
from referee.armies.saved import Army
from referee.armies.selections import Node, read_tree


def _is_transport(selection: Node) -> bool:
    named = [selection.group, *(each.name for each in selection.categories)]
    carries = selection.type == "unit" and any(
        "Transport" in r.name for n in profiles.within(selection) for r in n.rules
    )
    return (carries or any("transport" in name.casefold() for name in named)) and bool(_models(selection))


def _without_transports(selection: Node, found: list[Node]) -> Node:
    """They are bought inside the squad that they carry."""
    own = []
    for part in selection.selections:
        if _is_transport(part):
            found.append(part)
        else:
            own.append(_without_transports(part, found))
    return selection.model_copy(update={"selections": tuple(own)})


def _typed_models(selection: Node) -> int:
    inside = sum(map(_typed_models, selection.selections))
    if selection.type != "model":
        return inside
    # One with no profile only wraps the real one.
    return selection.number + inside if profiles.stat_lines(selection) else inside or selection.number


def _models(unit: Node) -> int:
    if unit.type == "model":
        return _typed_models(unit)
    upgrades = [part for part in unit.selections if not _typed_models(part)]
    names = tuple(profile.name.casefold() for profile in profiles.stat_lines(unit))
    count = _typed_models(unit) + sum(part.number for part in upgrades if profiles.stat_lines(part))
    by_name = sum(part.number for part in upgrades if part.name.casefold().startswith(names))
    return count or by_name or (unit.number if names else 0)


def _units(force: Node) -> Iterator[Node]:
    for selection in force.selections:
        transports: list[Node] = []
        squad = _without_transports(selection, transports)
        if selection.type == "model" or _typed_models(squad) or (_models(squad) and not _is_transport(selection)):
            yield from (squad, *transports)
        elif _models(selection):
            yield selection
    for inner in force.forces:
        yield from _units(inner)


def read_roster(content: bytes) -> Army:
    roster = read_tree(content)
    small_scale = "imperialis" in roster.game.casefold()
    units = [profiles.listed(unit, _models(unit), small_scale) for unit in _units(roster) if _models(unit)]
    if not units:
        raise BadInputError("The roster has no units. Add some, and export it again.")
    try:
        return Army.model_validate({"name": roster.name[:60].strip() or "Army", "units": units})
    except ValidationError as error:
        raise BadInputError(f"The roster cannot be played. {first_fault(error)}") from error
