"""The units in a builder's file, and how many miniatures each is. No rule fits every catalogue."""

from __future__ import annotations

from collections.abc import Iterator

from referee.armies import profiles
from referee.armies.guesses import Entry
from referee.armies.selections import Node


def _profile_names(selection: Node) -> tuple[str, ...]:
    return tuple(line.name.casefold() for line in profiles.stat_lines(selection) if line.name)


def _typed_models(selection: Node) -> int:
    inside = sum(map(_typed_models, selection.selections))
    if selection.type != "model":
        return inside
    # It only wraps the real ones if it has no profile, or if its profile is theirs.
    bare = (part for part in selection.selections if part.type == "model" and not profiles.stat_lines(part))
    lends_its_profile = any(part.name.casefold().startswith(_profile_names(selection)) for part in bare)
    if lends_its_profile or not profiles.stat_lines(selection):
        return inside or selection.number
    return selection.number + inside


def _models_by_name(unit: Node) -> int:
    """Upgrades that are named after a profile which no model has taken."""
    taken = [part.name.casefold() for part in profiles.within(unit) if part.type == "model"]
    spare = tuple(name for name in _profile_names(unit) if not any(each.startswith(name) for each in taken))
    upgrades = (part for part in unit.selections if not _typed_models(part) and not profiles.stat_lines(part))
    # Beside real models, one with a profile of any sort is wargear.
    return sum(p.number for p in upgrades if p.name.casefold().startswith(spare) and not (taken and p.profiles))


def _models(unit: Node) -> int:
    if unit.type == "model":
        return _typed_models(unit)
    upgrades = [part for part in unit.selections if not _typed_models(part) and profiles.stat_lines(part)]
    count = _typed_models(unit) + sum(part.number for part in upgrades) + _models_by_name(unit)
    return count or (unit.number if profiles.stat_lines(unit) else 0)


def _is_transport(selection: Node) -> bool:
    named = [selection.group, *(each.name for each in selection.categories)]
    parts = profiles.within(selection) if selection.type == "unit" else [selection]
    carries = any(profiles.capacity(part) or any("Transport" in rule.name for rule in part.rules) for part in parts)
    return (carries or any("transport" in name.casefold() for name in named)) and bool(_models(selection))


def _apart_from_transports(selection: Node) -> tuple[Node, list[Node]]:
    """Parts a unit from its transports. They are bought inside their squad, which may be inside its commander."""
    own: list[Node] = []
    transports: list[Node] = []
    for part in selection.selections:
        rest, inner = _apart_from_transports(part)
        transports += inner
        (transports if _is_transport(rest) else own).append(rest)
    squad = selection.model_copy(update={"selections": tuple(own)})
    is_squadron = profiles.stated_type([selection]) == "vehicle"
    if is_squadron or (selection.type != "upgrade" and not _models(squad)):  # the transports are its own models
        return selection, []
    return squad, transports


def _units(force: Node) -> Iterator[Node]:
    for selection in force.selections:
        squad, transports = _apart_from_transports(selection)
        yield from (squad, *transports) if _models(squad) else [selection]
    for inner in force.forces:
        yield from _units(inner)


def entries_in(roster: Node, small_scale: bool) -> Iterator[Entry]:
    for unit in _units(roster):
        if models := _models(unit):
            entry = profiles.described(unit, models, small_scale)
            if unit.type != "model" and _models_by_name(unit):
                entry.guessed.add("models")
            yield entry
