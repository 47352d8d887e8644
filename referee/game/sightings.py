"""Binds what the camera follows to the game's models."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from calibration.shapes import Base, Footprint, Point, inches
from calibration.tracks import ALIKE, Track, continuations, paint_gap
from referee.game import arrivals, learning, moves, pauses
from referee.game.commands import CountAsHere, PlaceByHand, Sight
from referee.game.draft import Draft, require
from referee.game.events import CameAlone, PhaseBegan, PlacedByHand, TableSet
from referee.game.state import Model, State
from referee.rules.ruling import Ruling, tape

_PUT_BACK = inches(1)
_BY_HAND_MM = 5


def tracks_in(state: State) -> dict[int, Track]:
    """What the game believes that the camera is following."""
    return {m.track.id: m.track for m in state.models.values() if m.track and m.status in ("on_table", "dismissed")}


def armies(state: State) -> Counter[Base]:
    """How many of each base are in play. It is known once both sides have units and the game is under way."""
    known = len({unit.side for unit in state.units.values()}) == 2 and not state.setting_up
    return Counter(model.base for model in state.models.values() if known and model.status != "casualty")


def sight(draft: Draft, command: Sight) -> None:
    before, command = draft.state, _within_sidelines(draft.state, command)
    if command.terrain is not None or not before.sighted:
        terrain = before.terrain if command.terrain is None else command.terrain
        draft.emit(TableSet(size=before.size, terrain=terrain, sighted=True))
    if not before.sighted and command.tracks and before.phase == "deployment":  # the armies are already deployed
        draft.emit(PhaseBegan(round=1, side=0, phase="movement"))
    following = {m.track.id: m for m in before.models.values() if m.track and m.status in ("on_table", "dismissed")}
    gone = [following[track] for track in command.gone if track in following]
    draft.change((replace(m, status="unseen") for m in gone if m.status == "on_table"), forget=_dismissed(gone))
    seen = [(following[track.id], track) for track in command.tracks if track.id in following]
    seen += _bind(draft.state, [track for track in command.tracks if track.id not in following])
    draft.change(_seen_as(model, track) for model, track in seen)
    shifted = [m for m, _ in seen if m.footprint != draft.state.models[m.id].footprint or m.status == "unseen"]
    strangers = [model.id for model, _ in seen if model.id not in before.models]
    if command.unruled:
        draft.note("A rule failed on this change to the table, so it is not ruled on. Check it with a tape")
    elif before.paused:
        pauses.play_on_if_in_place(draft)
    else:
        _rule_on(draft, before, shifted, gone, strangers)


def _rule_on(draft: Draft, before: State, shifted: list[Model], gone: list[Model], strangers: list[int]) -> None:
    """Takes the models as they were before the sighting."""
    if before.sighted and not before.setting_up:
        if len(strangers) == 1:
            draft.emit(CameAlone(model=strangers[0]))
        for model in shifted:
            _report_loose(draft, model, draft.state.models[model.id].footprint)
    arrivals.reopen(draft, shifted)
    moves.follow(draft, shifted, gone)
    arrivals.advance(draft)
    learning.learn(draft, strangers)


def _within_sidelines(state: State, command: Sight) -> Sight:
    beyond = [track.id for track in command.tracks if state.is_beyond_a_sideline(track.footprint.centre)]
    tracks = tuple(track for track in command.tracks if track.id not in beyond)
    return command.model_copy(update={"tracks": tracks, "gone": (*command.gone, *beyond)})


def _require_on_table(state: State, point: Point) -> None:
    require(all(0 <= at <= side for at, side in zip(point, state.size, strict=True)), "That is off the table.")


def place_by_hand(draft: Draft, command: PlaceByHand) -> None:
    state = draft.state
    _require_on_table(state, command.at)
    if command.base:
        model = Model(max(state.models, default=0) + 1, command.base, "on_table")
    else:
        (model,) = draft.models([command.model or 0])
        require(model.status == "unseen", "The camera can see that model. Move it on the table.")
    draft.emit(PlacedByHand())
    # The camera's own tracks count up from 1, and these count down.
    footprint = replace(model.footprint.at(command.at), z=0, error=_BY_HAND_MM)
    draft.change([_seen_as(model, Track(-draft.state.placed_by_hand, footprint, model.paint, by_hand=True))])
    moves.follow(draft, [model], [])
    arrivals.advance(draft)


def count_as_here(draft: Draft, command: CountAsHere) -> None:
    (model,), at = draft.models([command.model]), command.at
    require(model.status == "on_table" and model.track, "Put the model on the table first.")
    assert model.track
    if at:
        _require_on_table(draft.state, at)
    draft.change([replace(model, pinned=model.track.footprint.at(at) if at else None)])
    arrivals.reopen(draft, [model])
    moves.follow(draft, [model], [])
    arrivals.advance(draft)


def _dismissed(models: Sequence[Model]) -> list[Model]:
    return [model for model in models if model.status == "dismissed"]


def _seen_as(model: Model, track: Track) -> Model:
    if model.track and track.floors == model.track.floors and model.track.footprint in track.floors:
        track = replace(track, footprint=model.track.footprint)  # the floor that the players picked
    stayed = model.track and math.dist(model.track.footprint.centre, track.footprint.centre) < moves.KNOCK
    seen = replace(model, base=track.footprint.base, track=track, pinned=model.pinned if stayed else None)
    seen = replace(seen, start=model.start or track.footprint)
    return seen if model.status == "dismissed" else replace(seen, status="on_table")


def _bind(state: State, tracks: Sequence[Track]) -> list[tuple[Model, Track]]:
    """A new track is a model put back, one arriving by Deep Strike, one that was lifted, or a stranger."""
    unseen = {model.track: model for model in state.models.values() if model.track and model.status == "unseen"}
    lifted = continuations(list(unseen), tracks)
    striking = state.strike.unit if state.strike else None
    waiting = state.models_of(striking, "reserve") if state.strike else []
    ids, pairs = count(max(state.models, default=0) + 1), []
    for index, track in enumerate(tracks):
        old, base = lifted.get(index), track.footprint.base
        arriving = next((model for model in waiting if model.base == base), None)
        back = old and math.dist(old.footprint.centre, track.footprint.centre) < _PUT_BACK
        if old and (
            back or unseen[old].unit == striking or (not arriving and paint_gap(old.paint, track.paint) < ALIKE)
        ):
            pairs.append((unseen[old], track))
        elif arriving:
            waiting.remove(arriving)
            pairs.append((arriving, track))
        else:
            pairs.append((Model(next(ids), base, "on_table"), track))
    return pairs


def _report_loose(draft: Draft, model: Model, now: Footprint) -> None:
    length = math.dist(model.footprint.centre, now.centre)
    if model.unit is None and model.track and model.status != "dismissed" and length > moves.KNOCK:
        text = f"A {now.base} mm base moved {tape(length)}"
        error = model.footprint.error + now.error
        line = (model.footprint.centre, now.centre)
        draft.note(text, rulings=[Ruling("GEN-2", "legal", text, length, error=error, line=line, travelled=True)])
