"""Which model each of the camera's tracks is. Its own ids are only a first guess among look-alikes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby, permutations

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from referee.game import casualties, shelters
from referee.game.draft import KNOCK
from referee.game.readings import longest_shift
from referee.game.records import Model
from referee.game.state import State
from referee.rules.core.board import MOVEMENT
from referee.rules.core.ruling import breaches
from tabletop.shapes import Array, Footprint, inches
from tabletop.tracks import ALIKE, Track, paint_gap

Pair = tuple[Model, Track]

_PUT_BACK = inches(1)  # of where a model was lifted from
_NO_MATCH = 1e9
_USUAL_MOVE = inches(6)  # a miss this long counts as much as paint that is only just alike
_WITH_ITS_UNIT, _WITHOUT_ITS_UNIT, _LONG_GONE = 30.0, 60.0, 90.0  # each step outweighs any length of move
_MOST_UNTANGLED = 4  # units at once, since every way of pairing them with places is tried
_SETTLING_STEPS = 4


def _farthest_it_may_go(state: State, unit: int) -> float:
    board = state.board(unit)
    kinds = (kind for kind in state.system.moves if MOVEMENT in kind.when.phases and kind.offered(board))
    return max((kind.gait(board).reach + inches(kind.dice(board).most) for kind in kinds), default=0) + KNOCK


class _Missing:
    """Whether a new track could be a model that has left the table."""

    def __init__(self, state: State, tracks: Sequence[Track], moving: set[int]) -> None:
        self._state, self._tracks, self._moving = state, tracks, moving
        self._awaited = {base for squad in state.squads for base in squad.bases_waiting}
        # Every missing model is tried with every track, and each of these builds a whole board.
        self._reach = cache(partial(_farthest_it_may_go, state))
        self._is_by_a_wreck = cache(self._stands_by_a_wreck)

    def _is_outnumbered(self, model: Model, unit: int, *statuses: str) -> bool:
        """More such bases have come than its unit has lost, and another unit is waiting with them: an arrival."""
        alike = sum(each.footprint.base == model.base for each in self._tracks)
        lost = sum(each.base == model.base for each in self._state.models_of(unit, *statuses))
        return model.base in self._awaited and alike > lost

    def _could_have_gone(self, model: Model, track: Track, apart: float) -> bool:
        state = self._state
        if not model.unit:
            return model.base not in self._awaited and not state.arriving
        unit = state.host_of(model.unit)
        if unit in self._moving:
            return True
        if model.status == "reserve":  # a whole unit was lifted, so one base alone is more likely a lead model
            return len(self._tracks) > 1 or len(state.models_of(unit, "reserve")) == 1
        within_reach, is_arrival = apart <= self._reach(unit), self._is_outnumbered(model, unit, "unseen")
        if model.base in self._awaited and self._is_by_a_wreck(track, unit):
            return False
        if unit == state.acting:
            may_be_a_lead_model = model.base in self._awaited and bool(state.models_of(unit))
            return within_reach or not (is_arrival or may_be_a_lead_model)
        if model.base not in self._awaited:
            return within_reach or bool(model.paint and track.paint)  # paint says that it is no phantom
        its_turn = state.system.alternating or state.phase != MOVEMENT or state.turn.side == state.units[unit].side
        others_have_died = bool(state.fresh_losses() - {unit})
        if state.models_of(unit) and (others_have_died or self._is_by_a_hatch(track)):
            return False
        return state.has_just_gone(model) and its_turn and within_reach and not is_arrival

    def _is_by_a_hatch(self, track: Track) -> bool:
        """Of a transport whose passengers have such bases."""
        riders = (squad for squad in self._state.squads if track.footprint.base in squad.bases_waiting)
        carriers = filter(None, (squad.posting.carrier for squad in riders))
        return casualties.is_beside(track.footprint, (hull for c in carriers for hull in self._state.models_of(c)))

    def _stands_by_a_wreck(self, track: Track, unit: int) -> bool:
        board = self._state.board(None)
        carriers = (s.posting.carrier for s in board.squads if s.posting.carrier and board.stranded(s) and s.id != unit)
        hulls = [hull for carrier in carriers for hull in self._state.models_of(carrier, "unseen", "casualty")]
        return casualties.is_beside(track.footprint, hulls, 2 * casualties.BESIDE)

    def cost(self, model: Model, track: Track) -> float:
        apart, unlike = math.dist(model.footprint.centre, track.footprint.centre), paint_gap(model.paint, track.paint)
        if model.base != track.footprint.base or unlike > 2 * ALIKE:
            return _NO_MATCH
        if apart > _PUT_BACK and (
            model.status == "casualty" or unlike > ALIKE or not self._could_have_gone(model, track, apart)
        ):
            return _NO_MATCH
        is_dead, unit = model.status == "casualty", self._state.host_of(model.unit or 0)
        if is_dead and self._is_outnumbered(model, unit, "unseen", "casualty"):
            return _NO_MATCH
        return (apart / _USUAL_MOVE) ** 2 + (unlike / ALIKE) ** 2 + self._doubt(model, unit, apart)

    def _doubt(self, model: Model, unit: int, apart: float) -> float:
        """That it is in a hand at all, rather than dead. It decides only when there are more models than tracks."""
        if model.status == "casualty" or not self._state.has_just_gone(model):
            return _LONG_GONE
        if unit in self._moving or apart <= _PUT_BACK:
            return 0
        return _WITHOUT_ITS_UNIT if self._state.models_of(unit) or model.status == "reserve" else _WITH_ITS_UNIT


def recognised(state: State, tracks: Sequence[Track], known: Sequence[Pair]) -> list[Pair]:
    """The new tracks that are models which had been lifted, or which are put back where they fell."""
    missing = [
        model
        for model in state.models.values()
        if model.track
        and (
            model.status == "unseen"
            or shelters.may_be_in_hand(state, model)
            or (
                model.status == "casualty"
                and not model.lingers
                and model.gone_in >= state.turn.index - 1
                and not state.arriving
            )
        )
    ]
    if not (missing and tracks):
        return []
    moving = {state.host_of(model.unit) for model, track in known if model.unit and has_moved(model, track)}
    judge = _Missing(state, tracks, moving)
    costs = np.array([[judge.cost(model, track) for track in tracks] for model in missing])
    matches = zip(*linear_sum_assignment(costs), strict=True)
    return [(missing[m], tracks[t]) for m, t in matches if costs[m, t] < _NO_MATCH]


def staying(state: State, known: Sequence[Pair], new: Sequence[Track]) -> list[Pair]:
    """Loose bases whose spot is still filled. When the light changes, the camera shuffles its ids among them."""
    astray = [(model, track) for model, track in known if not model.unit and has_moved(model, track)]
    models = [*(model for model, _ in astray), *state.models_of(None, "unseen")]
    tracks = [*(track for _, track in astray), *([] if state.units else new)]
    if not (models and tracks):
        return []
    apart = cdist([model.footprint.centre for model in models], [track.footprint.centre for track in tracks])
    on_its_spot = apart < np.array([[model.base.width / 2] for model in models])
    matches = zip(*linear_sum_assignment(np.where(on_its_spot, apart, _NO_MATCH)), strict=True)
    return [(models[m], tracks[t]) for m, t in matches if on_its_spot[m, t]]


def has_moved(model: Model, track: Track) -> bool:
    return math.dist(model.footprint.centre, track.footprint.centre) >= KNOCK


class _Tangle:
    """Models of several units, on one size of base, that moved at once."""

    def __init__(self, state: State, pairs: Sequence[Pair], others: dict[int, Footprint]) -> None:
        self._state, self._others = state, others
        self._models, self._tracks = [model for model, _ in pairs], [track for _, track in pairs]
        self._hosts: Array = np.array([state.host_of(model.unit or 0) for model in self._models])
        self._units: list[int] = sorted(set(self._hosts.tolist()))
        self._starts: Array = np.array([(model.rest or model.footprint).centre for model in self._models])
        self._ends: Array = np.array([track.footprint.centre for track in self._tracks])
        self._unlike: Array = np.array([[paint_gap(m.paint, t.paint) for t in self._tracks] for m in self._models])

    def _troubles(self, order: Sequence[int]) -> int:
        """How many units it leaves out of coherency, or too far from where they began."""
        state, count = self._state, 0
        places = self._others | {m.id: self._tracks[n].footprint for m, n in zip(self._models, order, strict=True)}
        for unit in self._units:
            own = [model for model in state.models_of(unit, "on_table", "unseen") if model.id in places]
            moved = [model for model in own if model in self._models]
            count += bool(breaches(state.system.coherency([places[model.id] for model in own], state.board(unit))))
            longest = longest_shift([m.rest or m.footprint for m in moved], [places[m.id] for m in moved])
            count += longest > _farthest_it_may_go(state, unit)
        return count

    def _strangeness(self, order: Sequence[int]) -> float:
        """Units tend to keep their shape and their paint, and short moves are commoner than long ones."""
        steps = self._ends[list(order)] - self._starts
        reshaped = sum(float(np.var(steps[self._hosts == unit], axis=0).sum()) for unit in self._units)
        paint = float((self._unlike[range(len(order)), list(order)] ** 2).mean()) / ALIKE**2
        return reshaped / inches(1) ** 2 + 4 * paint + float((steps**2).sum(axis=1).mean()) / _USUAL_MOVE**2

    def _settled(self, middles: dict[int, Array]) -> list[int]:
        """Each unit takes the places round its middle, keeping its shape as well as it can."""
        for _ in range(_SETTLING_STEPS):
            shifts = {unit: middles[unit] - self._starts[self._hosts == unit].mean(axis=0) for unit in self._units}
            expected = self._starts + [shifts[unit] for unit in self._hosts.tolist()]
            costs = cdist(expected, self._ends) ** 2 + np.where(self._unlike > 2 * ALIKE, _NO_MATCH, 0)
            order: list[int] = linear_sum_assignment(costs)[1].tolist()
            middles = {unit: self._ends[order][self._hosts == unit].mean(axis=0) for unit in self._units}
        return order

    def _alternatives(self) -> Iterator[list[int]]:
        seeds = [int(np.argmax(cdist([self._ends.mean(axis=0)], self._ends)))]
        while len(seeds) < len(self._units):
            seeds.append(int(np.argmax(cdist(self._ends[seeds], self._ends).min(axis=0))))
        for dealt in permutations(seeds):
            yield self._settled({unit: self._ends[seed] for unit, seed in zip(self._units, dealt, strict=True)})

    def untangled(self) -> list[Pair]:
        order = list(range(len(self._models)))
        if 1 < len(self._units) <= _MOST_UNTANGLED and (troubles := self._troubles(order)):
            best = min(self._alternatives(), key=lambda each: (self._troubles(each), self._strangeness(each)))
            order = best if self._troubles(best) < troubles else order
        return [(model, self._tracks[n]) for model, n in zip(self._models, order, strict=True)]


def untangled(state: State, pairs: Sequence[Pair]) -> list[Pair]:
    """Among look-alikes, a move is legal if any dealing of the tracks makes it so."""

    def is_moving(pair: Pair) -> bool:
        return bool(pair[0].unit) and pair[0].status in ("on_table", "unseen") and has_moved(*pair)

    movers = sorted(filter(is_moving, pairs), key=lambda pair: pair[1].footprint.base)
    if state.setting_up or len({model.unit for model, _ in movers}) < 2:
        return list(pairs)
    places = {model.id: model.footprint for model in state.models.values() if model.status == "on_table"}
    places |= {model.id: track.footprint for model, track in pairs}
    alike = (list(group) for _, group in groupby(movers, lambda pair: pair[1].footprint.base))
    dealt = [pair for group in alike for pair in _Tangle(state, group, places).untangled()]
    return [*(pair for pair in pairs if not is_moving(pair)), *dealt]


def seen_as(model: Model, track: Track, keeps_its_pin: bool = False) -> Model:
    if model.track and track.floors == model.track.floors and model.track.footprint in track.floors:
        track = replace(track, footprint=model.track.footprint)  # the floor that the players picked
    stayed = model.track and math.dist(model.track.footprint.centre, track.footprint.centre) < KNOCK
    seen = replace(
        model, base=track.footprint.base, track=track, pinned=model.pinned if stayed or keeps_its_pin else None
    )
    if model.track and _is_only_a_floor(model.footprint, seen.footprint):
        seen = replace(seen, rest=seen.footprint, anchor=seen.footprint) if model.rest == model.footprint else seen
    seen = replace(seen, rest=seen.rest or seen.footprint, anchor=seen.anchor or seen.footprint)
    return replace(seen, status="on_table") if model.status == "unseen" else seen


def _is_only_a_floor(before: Footprint, now: Footprint) -> bool:
    """Learning how high a model stands shifts it, by no more than its error."""
    return now.z_error < before.z_error and math.dist(before.centre, now.centre) <= before.error
