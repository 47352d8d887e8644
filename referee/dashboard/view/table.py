"""The models, terrain and ground, as a page draws them."""

from __future__ import annotations

from typing import cast

import shapely

from referee.dashboard import messages
from referee.follow.records import BEFORE_PLAY, Model, Status
from referee.game.deployment.choices import never_named
from referee.game.deployment.learning import loose_groups
from referee.game.state import State
from referee.geometry.ground import Ground
from referee.rules.core.board import Terrain
from tabletop.shapes import Footprint

_PIECE_NAMES = {"terrain": "terrain?", "sideline": "for the dead"}
_SHOWN_AS: dict[Status, Status] = {"hidden": "unseen"}  # with no track, it can only be placed by hand


def place(footprint: Footprint) -> messages.Place:
    return cast(messages.Place, footprint.as_json())


def _where(state: State, model: Model) -> Footprint:
    """A model that has stayed hidden while its unit moved is drawn beside the others, where it can be tapped."""
    host = model.unit and state.host_of(model.unit)
    if model.status != "hidden" or model.rest or not (mates := [each.footprint for each in state.seen_of(host)]):
        return model.footprint
    inwards = 1 if mates[0].x < state.size[0] / 2 else -1
    last = max(mates, key=lambda mate: inwards * mate.x)
    steps = 1 + state.hidden_of(host).index(model)
    return model.footprint.at((last.x + inwards * steps * (last.base.reach + model.base.reach), last.y))


def model_view(state: State, model: Model) -> messages.Model:
    track, is_hidden = model.track, model.is_hidden and not model.is_a_guess
    return {
        **place(_where(state, model)),
        "id": model.id,
        "unit": model.unit,
        "status": _SHOWN_AS.get(model.status, "hidden" if is_hidden else model.status),
        "hidden": is_hidden,
        "stands": track.footprint.centre if track and model.pinned else None,
        "floors": [floor.z for floor in track.floors] if track else [],
    }


def piece_view(piece: Terrain) -> messages.Piece:
    return {
        "id": piece.id,
        "kind": piece.kind,
        "name": _PIECE_NAMES.get(piece.kind, piece.kind.replace("_", " ")),
        "height": piece.height,
        "floors": piece.floors,
        "outline": piece.outline,
        "walls": piece.walls,
        "guessed_walls": piece.guessed_walls,
        "at": piece.polygon.representative_point().coords[0],
        "handles": piece.polygon.simplify(3).exterior.coords[:-1],
    }


def rings_of(ground: Ground | None) -> messages.Rings:
    rings = shapely.get_rings(shapely.get_parts(ground.simplify(0.2))) if ground else []
    return [shapely.get_coordinates(ring).round(1).tolist() for ring in rings]


def unclaimed(state: State) -> list[list[int]]:
    """Nobody is asked whose a token is. Bases that play began without are asked about until someone answers."""
    is_open = state.mustering or (not state.setting_up and any(m.since == BEFORE_PLAY for m in state.models_of(None)))
    groups = [each for each in loose_groups(state) if state.mustering or never_named(state, each)] if is_open else []
    return [[model.id for model in group] for group in groups if not all(m.track and m.track.flat for m in group)]
