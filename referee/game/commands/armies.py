"""Units join the game: from a list, from bases on the table, or from a written match."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, repeat

import numpy as np

from referee.follow import priors
from referee.follow.identity.association import seen_as
from referee.follow.records import Model, Turn
from referee.follow.whereabouts import never_found, withdrawn
from referee.game import corrections, procedures
from referee.game.commands import AddRule, Assign, EditUnit, FieldArmies, FormUnit, Muster, turns, units
from referee.game.draft import Draft, refuse, require
from referee.game.events import Looked, MarkersSet, UnitSet
from referee.game.profiles import Listed, Profile
from referee.game.state import State
from referee.rules.abilities.writing import with_its_abilities
from referee.rules.core.board import MOVEMENT
from referee.rules.core.units import MAX_RULES, MAX_UNITS, Posting, Side, Unit
from referee.rules.movement.transports import is_transport, places_in
from referee.rules.systems.catalogue import unknown_rules
from tabletop.pairing import cheapest_pairs, distances
from tabletop.shapes import Base, Footprint, in_inches, inches
from tabletop.tracks import Paint, may_be_read_as

_AS_WRITTEN = inches(1.5)  # a match gives places to within an inch, and the camera has its own error
_NOT_FOUND = inches(2.25) ** 2  # dearer than any one distance, but cheaper than shuffling a rank along to a phantom


def _unit(profile: Profile, side: Side, was: Unit | None = None) -> Unit:
    move = None if profile.move_inches is None else inches(profile.move_inches)
    return with_its_abilities(Unit(profile.name, side, profile.type, move, profile.rules), was)


def _check(draft: Draft, number: int) -> None:
    """Refuses a unit that lacks a figure which its moves need."""
    board = draft.state.board(number).as_profile(draft.state.units[number])
    for kind in draft.state.system.moves:
        kind.gait(board)
    if is_transport(board.squad):
        places_in(board.squad)


def _enlist(draft: Draft, unit: Unit, waiting: Sequence[Base], paint: Paint = ()) -> int:
    state = draft.state
    require(
        len({model.unit for model in state.models.values()} - {None}) < MAX_UNITS,
        f"A game holds at most {MAX_UNITS} units.",
    )
    number, first = len(state.units) + 1, state.counts.models + 1
    draft.emit(UnitSet(id=number, unit=with_its_abilities(unit)))
    draft.change(Model(first + index, base, "reserve", number, known_paint=paint) for index, base in enumerate(waiting))
    _check(draft, number)
    return number


def _point_out_unknown_rules(draft: Draft, profiles: Iterable[Unit]) -> None:
    if unknown := unknown_rules(profiles, draft.state.system):
        draft.note(f"Left for you to apply: {', '.join(unknown)}")


def _already_fielded(state: State, command: Muster) -> list[int | None]:
    """For each listed unit, the one in the game that it stands for."""
    with_models = {model.unit for model in state.models.values()}
    own = [number for number, unit in state.units.items() if unit.side == command.side and number in with_models]
    spare = [number for number in own if number not in command.corrects]
    found: list[int | None] = []
    for listed, told in zip(command.units, chain(command.corrects, repeat(None)), strict=False):
        namesakes = (number for number in spare if state.units[number].name == listed.name)
        candidates = chain([told] if told in own else [], namesakes)
        found.append(next((number for number in candidates if number not in found), None))
    return found


def _correct(draft: Draft, number: int, unit: Unit, listed: Listed) -> None:
    """Models that are on the table stay as they are."""
    state = draft.state
    if unit != state.units[number]:
        draft.emit(UnitSet(id=number, unit=unit))
    models = [model for model in state.models.values() if model.unit == number]
    waiting = [model for model in models if model.status == "reserve"]
    fielded = len(models) - len(waiting)
    require(
        listed.models >= fielded,
        f"{unit.name} has had {fielded} models on the table. Take the extra ones out of the unit there.",
    )
    kept, cut = waiting[: listed.models - fielded], waiting[listed.models - fielded :]
    if all(model.base != listed.base for model in kept):
        kept = [model if model.track else replace(model, base=listed.base) for model in kept]
    first = state.counts.models + 1
    added = [Model(first + index, listed.base, "reserve", number) for index in range(listed.models - len(models))]
    draft.change([*kept, *added], forget=cut)
    if added or cut:
        draft.write(number, to_deploy=bool(added) or (bool(kept) and state.sheet(number).to_deploy))
    _check(draft, number)


def muster(draft: Draft, command: Muster) -> None:
    before, fielded = draft.state, _already_fielded(draft.state, command)
    for number in command.dropped:
        if number not in fielded and number in before.units and before.units[number].side == command.side:
            units.break_up(draft, number)
    new_profiles = []
    for listed, known in zip(command.units, fielded, strict=True):
        unit = _unit(listed, command.side)
        if "move_inches" in listed.guessed:
            unit = replace(unit, move=None)  # nothing is ruled on a guess
        if known is None:
            draft.write(_enlist(draft, unit, [listed.base] * listed.models, listed.paint), to_deploy=True)
        else:
            _correct(draft, known, unit, listed)
        if known is None or unit != before.units[known]:
            new_profiles.append(unit)
    if draft.events and any(fielded):
        units.tidy(draft)
        corrections.review(draft, {draft.state.host_of(number) for number in fielded if number})
    _point_out_unknown_rules(draft, new_profiles)


def form_unit(draft: Draft, command: FormUnit) -> None:
    require(bool(command.models) != bool(command.reserve), "Pick the unit's bases on the table, or put it in Reserve.")
    unit = _unit(command, command.side)
    number, system = _enlist(draft, unit, command.reserve), draft.state.system
    if command.reserve:
        require(system.arrivals, f"Reserves are not refereed in {system.name}.")
        board = draft.state.board(number, replace(draft.state.turn, round=2))
        breaches = [way.may(board) for way in system.arrivals if way.offered(board)]
        # A unit that cannot arrive by itself may still ride in one that can.
        if all(breaches) and not any(map(is_transport, board.others(friendly=True))):
            refuse(breaches[0], draft.state.house)
    _point_out_unknown_rules(draft, [unit])
    units.assign(draft, Assign(models=command.models, unit=number))


def edit_unit(draft: Draft, command: EditUnit) -> None:
    host, old = draft.require_unit(command.unit), draft.state.units[command.unit]
    unit = _unit(command, old.side, old)
    draft.emit(UnitSet(id=command.unit, unit=unit))
    _check(draft, command.unit)
    _point_out_unknown_rules(draft, [replace(unit, rules=tuple(rule for rule in unit.rules if rule not in old.rules))])
    if unit.abilities != old.abilities and not draft.state.setting_up:
        corrections.with_new_abilities(draft, command.unit)
    corrections.review(draft, [host])


def add_rule(draft: Draft, command: AddRule) -> None:
    """Its namesakes get the rule too, or each of them would be faulted in its turn for the same ability."""
    draft.require_unit(command.unit)
    state = draft.state
    lacking = [number for number in state.namesakes(command.unit) if command.rule not in state.units[number].rules]
    has_room = all(len(state.units[number].rules) < MAX_RULES for number in lacking)
    require(has_room, f"A unit has at most {MAX_RULES} rules. Edit it, and take one out.")
    for number in lacking:
        unit = state.units[number]
        move = None if unit.move is None else in_inches(unit.move)
        rules = (*unit.rules, command.rule)
        edit_unit(draft, EditUnit(unit=number, name=unit.name, type=unit.type, move_inches=move, rules=rules))


def _may_be_misread_as(written: Base, read: Base) -> bool:
    return not written.round or may_be_read_as(written, read)


def _paired(
    places: Mapping[int, Footprint], loose: Sequence[Model], fits: Callable[[Base, Base], bool]
) -> dict[int, Model]:
    """The loose base at each of those places that has one."""
    if not (places and loose):
        return {}
    apart = distances([place.centre for place in places.values()], [base.footprint.centre for base in loose])
    is_its_size = np.array([[fits(place.base, base.base) for base in loose] for place in places.values()])
    pairs = cheapest_pairs(np.where(is_its_size & (apart <= _AS_WRITTEN), apart**2, _NOT_FOUND), _NOT_FOUND)
    return {number: loose[pairs[row]] for row, number in enumerate(places) if row in pairs}


def _standing_on(base: Model, model: Model) -> Model:
    assert base.track
    listed = replace(base, id=model.id, unit=model.unit, base=model.base, rest=None, anchor=None)
    return seen_as(listed, base.track)


def _find_on_the_table(draft: Draft, written: Sequence[tuple[Model, Footprint]]) -> None:
    """A model that is not found is hidden where it was written, and so is taken up when it turns up."""
    found: dict[int, Model] = {}
    for fits in (operator.eq, _may_be_misread_as):
        places = {row: place for row, (_, place) in enumerate(written) if row not in found}
        taken = {base.id for base in found.values()}
        found |= _paired(places, [base for base in draft.state.models_of(None) if base.id not in taken], fits)
    models = [
        _standing_on(found[row], model)
        if row in found
        else replace(never_found(draft.state, model, place, priors.NEVER_SEEN), rest=place, anchor=place)
        for row, (model, place) in enumerate(written)
    ]
    draft.change(models, forget=found.values())
    misread = sum(models[row].base != base.base for row, base in found.items())
    camera, missing = draft.state.camera, len(written) - len(found)
    if missing or misread:
        slips = {"hidden": camera.hidden + missing, "misreads": camera.misreads + misread}
        camera = replace(camera, bases=camera.bases + len(written), **slips)
        draft.emit(Looked(camera=camera, changes=draft.state.counts.changes))
    if missing:
        draft.note(f"{missing} of the match's {len(written)} models are not where it says that they stand")


def field(draft: Draft, command: FieldArmies) -> None:
    numbers: list[int] = []
    written: list[tuple[Model, Footprint]] = []
    for each in command.units:
        numbers.append(number := _enlist(draft, each.unit, [*(place.base for place in each.standing), *each.waiting]))
        written += zip(draft.state.models_of(number, "reserve"), each.standing, strict=False)
        draft.write(number, status=each.status)
    turns.enter(draft, Turn(phase=MOVEMENT))
    _find_on_the_table(draft, written)
    for number, each in zip(numbers, command.units, strict=True):
        if each.leads is not None:
            procedures.join(draft, number, numbers[each.leads])
    for number, each in zip(numbers, command.units, strict=True):
        if each.aboard is not None and each.leads is None:
            require(
                is_transport(draft.state.squad(numbers[each.aboard])),
                f"{each.unit.name} is aboard a unit with no Transport (X).",
            )
            draft.take(
                withdrawn(draft.state, number, draft.state.models_of(number, "reserve"), Posting(numbers[each.aboard]))
            )
    turns.join_characters(draft)
    draft.emit(MarkersSet(markers=command.markers))
    _point_out_unknown_rules(draft, (each.unit for each in command.units))
