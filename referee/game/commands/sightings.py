"""Takes in what the camera has seen, and what players say that it has missed."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from referee.game import binding, casualties, deployment, following, opening, shelters
from referee.game.binding import Pair, seen_as
from referee.game.commands import CountAsHere, PickFloor, PlaceByHand, Sight, pauses, terrain, turns
from referee.game.draft import KNOCK, Draft, require
from referee.game.events import TableSet
from referee.game.records import BEFORE_PLAY, Model
from referee.game.state import State
from referee.rules.core.board import DEPLOYMENT, MOVEMENT
from referee.rules.core.ruling import Ruling, tape
from tabletop.shapes import Base, Point
from tabletop.tracks import Track

_BY_HAND_MM = 5  # how well a tap places a base


def tracks_in(state: State) -> dict[int, Track]:
    """What the game believes that the camera is following."""
    return {model.track.id: model.track for model in state.models.values() if model.track and model.is_followed}


def armies(state: State) -> Counter[Base]:
    """How many of each base can be in view. It is known once both sides have units and the game is under way."""
    known = len({unit.side for unit in state.units.values()}) == 2 and not state.setting_up
    return Counter(m.base for m in state.models.values() if known and (m.status != "casualty" or m.lingers))


def _within_sidelines(state: State, command: Sight) -> Sight:
    beyond = [track.id for track in command.tracks if state.is_beyond_a_sideline(track.footprint.centre)]
    tracks = tuple(track for track in command.tracks if track.id not in beyond)
    return command.model_copy(update={"tracks": tracks, "gone": (*command.gone, *beyond)})


def _take_off(draft: Draft, gone: Sequence[Model]) -> None:
    state = draft.state
    lifted = [casualties.gone(state, model) for model in gone if model.status == "on_table"]
    cleared = [
        replace(model, lingers=False, track=model.track and _where_it_fell(model)) for model in gone if model.lingers
    ]
    draft.change([*lifted, *cleared], forget=[model for model in gone if model.status == "dismissed"])


def _where_it_fell(model: Model) -> Track:
    assert model.track
    return replace(model.track, footprint=model.rest or model.footprint)


def _rejoins(state: State, model: Model, track: Track) -> bool:
    """One of the dead is put back where it fell, or is carried from the pile to its unit."""
    if model.status != "casualty" or not model.unit:
        return False
    if not model.lingers:
        return True
    unit = state.models_of(state.host_of(model.unit))
    return casualties.is_beside(track.footprint, unit) and not casualties.is_beside(model.footprint, unit)


def _report_loose(draft: Draft, before: Model, now: Model) -> None:
    start, end = before.footprint, now.footprint
    length = math.dist(start.centre, end.centre)
    is_its_own_track = before.track and now.track and before.track.id == now.track.id
    least = KNOCK if is_its_own_track else start.base.width / 2  # it may only have been found again
    if now.unit is None and now.status == "on_table" and length > max(least, start.error + end.error):
        text, line = f"A {end.base} mm base moved {tape(length)}", (start.centre, end.centre)
        ruling = Ruling("GEN-2", "legal", text, length, error=start.error + end.error, line=line, travelled=True)
        draft.note(text, rulings=[ruling])


def _unshuffled(draft: Draft, known: list[Pair], new: list[Track]) -> tuple[list[Pair], list[Track]]:
    """A base whose track has gone to another is lifted, and a track whose base has another is new."""
    stayed = binding.staying(draft.state, known, new)
    models, tracks = {model.id for model, _ in stayed}, {track.id for _, track in stayed}
    _take_off(draft, [model for model, track in known if track.id in tracks and model.id not in models])
    draft.change(replace(model, status="on_table") for model, _ in stayed if model.status == "unseen")
    spare = [*new, *(track for model, track in known if model.id in models)]
    kept = [(model, track) for model, track in known if model.id not in models and track.id not in tracks]
    return [*kept, *stayed], [track for track in spare if track.id not in tracks]


def _bind(draft: Draft, command: Sight) -> tuple[list[Pair], list[Model], list[Model]]:
    """The models that are seen, as they were; those that have gone; and the strangers."""
    followed = {model.track.id: model for model in draft.state.models.values() if model.track and model.is_followed}
    gone = [followed[track] for track in dict.fromkeys(command.gone) if track in followed]
    _take_off(draft, gone)
    known = [(followed[track.id], track) for track in command.tracks if track.id in followed]
    new = [track for track in command.tracks if track.id not in followed]
    known, new = _unshuffled(draft, known, new)
    found = binding.recognised(draft.state, new, known)
    for unit in {draft.state.host_of(model.unit) for model, _ in found if model.unit and model.status == "reserve"}:
        shelters.put_down_again(draft, unit)
    state = draft.state
    pairs = binding.untangled(state, [*known, *((state.models[model.id], track) for model, track in found)])
    taken, numbers = {track.id for _, track in pairs}, count(state.counts.models + 1)
    since = state.counts.changes if state.sighted and not state.setting_up else BEFORE_PLAY
    strangers = [
        seen_as(Model(next(numbers), track.footprint.base, "on_table", since=since), track)
        for track in new
        if track.id not in taken
    ]
    draft.change([*(seen_as(model, track, bool(state.paused)) for model, track in pairs), *strangers])
    casualties.bring_back(draft, draft.models(model.id for model, track in pairs if _rejoins(state, model, track)))
    return pairs, gone, strangers


def sight(draft: Draft, command: Sight) -> None:
    before, command = draft.state, _within_sidelines(draft.state, command)
    if command.terrain is not None:
        terrain.see(draft, command.terrain)
    pairs, gone, strangers = _bind(draft, command)
    if not before.sighted:
        draft.emit(TableSet(size=before.size, sighted=True))
        if before.turn.phase == DEPLOYMENT and opening.found_deployed(before, command.tracks):
            turns.enter(draft, replace(before.turn, phase=MOVEMENT))
    if command.unruled:
        draft.note("A rule failed on this change to the table, so it is not ruled on. Check it with a tape")
        draft.account_for(draft.models(model.id for model, _ in pairs if model.unit))
        return
    if before.paused:
        pauses.play_on_if_in_place(draft)
        return
    # A stranger that is moved may be arriving after all. One that is only seen again is not.
    pairs = [pair for pair in pairs if pair[0].unit or pair[0].status == "unseen" or binding.has_moved(*pair)]
    touched = [model.id for model in (*(model for model, _ in pairs), *gone, *strangers)]
    stirred = (draft.state.models[model.id] for model, _ in pairs if not model.unit and model.since != BEFORE_PLAY)
    draft.change(replace(model, since=draft.state.counts.changes) for model in stirred)
    following.follow(draft, touched, reappeared=[model.id for model, _ in pairs if model.status == "unseen"])
    deployment.learn(draft, [model.id for model in strangers])
    if before.sighted and not (draft.state.setting_up and draft.state.units):
        for model, _ in (pair for pair in pairs if pair[0].id in draft.state.models):
            _report_loose(draft, model, draft.state.models[model.id])


def _require_on_table(state: State, point: Point) -> None:
    require(all(0 <= at <= side for at, side in zip(point, state.size, strict=True)), "That is off the table.")


def place_by_hand(draft: Draft, command: PlaceByHand) -> None:
    state = draft.state
    _require_on_table(state, command.at)
    if command.base:
        model = Model(state.counts.models + 1, command.base, "on_table", since=state.counts.changes)
    else:
        (model,) = draft.models([command.model or 0])
        is_missing = model.status in ("unseen", "casualty") and not model.lingers
        require(is_missing, "The camera can see that model. Move it on the table.")
    footprint = replace(model.footprint.at(command.at), z=0, error=_BY_HAND_MM)
    draft.change([seen_as(model, Track(-state.counts.by_hand - 1, footprint, model.paint, by_hand=True))])
    if model.status == "casualty":
        casualties.bring_back(draft, draft.models([model.id]))
    following.follow(draft, [model.id])


def count_as_here(draft: Draft, command: CountAsHere) -> None:
    (model,), at = draft.models([command.model]), command.at
    require(model.status == "on_table" and model.track, "Put the model on the table first.")
    assert model.track
    if at:
        _require_on_table(draft.state, at)
    draft.change([replace(model, pinned=model.track.footprint.at(at) if at else None)])
    following.follow(draft, [model.id])


def pick_floor(draft: Draft, command: PickFloor) -> None:
    (model,) = draft.models([command.model])
    floor = next((each for each in (model.track.floors if model.track else ()) if each.z == command.z), None)
    require(floor, "That model cannot be on that floor.")
    assert floor and model.track
    draft.change([replace(model, track=replace(model.track, footprint=floor))])
    if model.unit:
        draft.account_for(draft.models([model.id]))
        following.review(draft, [draft.state.host_of(model.unit)])
