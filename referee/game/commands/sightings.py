"""Takes in what the camera has seen, and what players say that it has missed."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace

from referee.follow.identity.association import associations, seen_as
from referee.follow.look import Look
from referee.follow.priors import KNOCK
from referee.follow.records import Model
from referee.follow.sidelines import is_by_the_edge
from referee.follow.whereabouts import accounted_for, is_beside
from referee.game import corrections, following, opening, procedures
from referee.game.commands import CountAsHere, PickFloor, PlaceByHand, Sight, pauses, terrain, turns
from referee.game.deployment import learning
from referee.game.draft import Draft, require
from referee.game.events import BlindGroundSet, Looked, TableSet
from referee.game.state import State
from referee.rules.core.board import DEPLOYMENT, MOVEMENT
from referee.rules.core.ruling import Ruling, tape
from tabletop.shapes import Base, Point
from tabletop.tracks import Track

_BY_HAND_MM = 5  # how well a tap places a base


def tracks_in(state: State) -> dict[int, Track]:
    """What the game believes that the camera is following."""
    return {number: model.track for number, model in state.followed().items() if model.track}


def armies(state: State) -> Counter[Base]:
    """How many of each base can be in view. It is known once both sides have units and the game is under way."""
    known = len({unit.side for unit in state.units.values()}) == 2 and not state.setting_up
    return Counter(m.base for m in state.models.values() if known and (m.status != "casualty" or m.lingers))


def _within_sidelines(state: State, command: Sight) -> Sight:
    beyond = [track.id for track in command.tracks if state.is_beyond_a_sideline(track.footprint.centre)]
    tracks = tuple(track for track in command.tracks if track.id not in beyond)
    return command.model_copy(update={"tracks": tracks, "gone": (*command.gone, *beyond)})


def _report_loose(draft: Draft, before: Model, now: Model) -> None:
    start, end = before.footprint, now.footprint
    length = math.dist(start.centre, end.centre)
    is_its_own_track = before.track and now.track and before.track.id == now.track.id
    least = KNOCK if is_its_own_track else start.base.width / 2  # it may only have been found again
    if length <= max(least, start.error + end.error):
        return
    state = draft.state
    is_by_a_unit = is_beside(end, (model for unit in state.hosts for model in state.seen_of(unit)))
    if state.units and (is_by_a_unit or not is_its_own_track or is_by_the_edge(state, end)):
        return  # among armies, it is likely to be a phantom, or parked
    moved = "A vehicle" if end.base.hull else f"A {end.base} mm base"
    text, line = f"{moved} moved {tape(length)}", (start.centre, end.centre)
    ruling = Ruling("GEN-2", "legal", text, length, error=start.error + end.error, line=line, travelled=True)
    draft.note(text, rulings=[ruling])


def sight(draft: Draft, command: Sight) -> None:
    before, command = draft.state, _within_sidelines(draft.state, command)
    if command.terrain is not None:
        terrain.see(draft, command.terrain)
    if command.blind is not None and command.blind != before.blind:
        draft.emit(BlindGroundSet(outlines=command.blind))
    if before.sighted and not (before.setting_up or before.paused or command.unruled):
        following.follow(draft, command.tracks, command.gone)
        procedures.lapse(draft)
    else:
        _only_match(draft, command)
    if not before.sighted:
        draft.emit(TableSet(size=before.size, sighted=True))
        if before.turn.phase == DEPLOYMENT and opening.found_deployed(before, command.tracks):
            turns.enter(draft, replace(before.turn, phase=MOVEMENT))
    if command.unruled:
        draft.note("A rule failed on this change to the table, so it is not ruled on. Check it with a tape")
        draft.take(accounted_for(draft.state, (m for m in draft.state.models.values() if m.status == "on_table")))
    elif before.paused:
        pauses.play_on_if_in_place(draft)
    else:
        if before.setting_up:
            following.follow(draft)
            learning.learn(draft, [number for number in draft.state.models if number not in before.models])
        if before.sighted and not (draft.state.setting_up and draft.state.units):
            for model in (each for each in draft.state.models_of(None) if each.id in before.models):
                _report_loose(draft, before.models[model.id], model)


def _only_match(draft: Draft, command: Sight) -> None:
    """Works out which model each base is, and makes nothing of where it has gone."""
    matched, _ = next(
        associations(draft.state, Look(command.tracks, command.gone), keeps_pins=bool(draft.state.paused))
    )
    draft.take(matched)
    draft.emit(Looked(camera=replace(draft.state.camera, looks=matched.camera.looks), changes=matched.counts.changes))


def _require_on_table(state: State, point: Point) -> None:
    require(all(0 <= at <= side for at, side in zip(point, state.size, strict=True)), "That is off the table.")


def place_by_hand(draft: Draft, command: PlaceByHand) -> None:
    state = draft.state
    _require_on_table(state, command.at)
    if command.base:
        model = Model(state.counts.models + 1, command.base, "on_table", since=state.counts.changes)
    else:
        (model,) = draft.models([command.model or 0])
        is_missing = model.status in ("hidden", "unseen", "casualty") and not model.lingers
        require(is_missing, "The camera can see that model. Move it on the table.")
    footprint = replace(model.footprint.at(command.at), z=0, error=_BY_HAND_MM)
    if model.status == "casualty":  # it is back with its unit, and has made no move
        model = replace(model, status="unseen", rest=None, anchor=None)
    model = replace(model, dead_odds=None, changed_at=state.camera.looks)
    draft.change([seen_as(model, Track(-state.counts.by_hand - 1, footprint, model.paint, by_hand=True))])
    following.follow(draft)


def count_as_here(draft: Draft, command: CountAsHere) -> None:
    (model,), at = draft.models([command.model]), command.at
    require(model.status == "on_table" and model.track, "Put the model on the table first.")
    assert model.track
    if at:
        _require_on_table(draft.state, at)
    draft.change([replace(model, pinned=model.track.footprint.at(at) if at else None)])
    following.follow(draft)


def pick_floor(draft: Draft, command: PickFloor) -> None:
    (model,) = draft.models([command.model])
    floor = next((each for each in (model.track.floors if model.track else ()) if each.z == command.z), None)
    require(floor, "That model cannot be on that floor.")
    assert floor and model.track
    draft.change([replace(model, track=replace(model.track, footprint=floor))])
    if model.unit:
        draft.account_for(draft.models([model.id]))
        corrections.review(draft, [draft.state.host_of(model.unit)])
