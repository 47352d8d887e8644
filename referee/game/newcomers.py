"""Bases that appear: a reserve arriving, passengers getting out, the dead coming back, or nobody."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from referee.game import casualties, placing, procedures
from referee.game.commands import arrivals, turns
from referee.game.draft import Draft
from referee.game.records import BEFORE_PLAY, Act, Model, Turn
from referee.game.state import State
from referee.game.timing import FAULT, Timing
from referee.rules.actions import RECALLED
from referee.rules.core.board import DEPLOYMENT
from referee.rules.core.ruling import breaches
from referee.rules.core.units import Posting, Squad
from referee.rules.movement.arrivals import Arrival
from referee.rules.movement.transports import is_transport, nearest_transport
from tabletop.shapes import in_inches, inches
from tabletop.tracks import ALIKE, paint_gap

_TOGETHER = inches(3)  # between the bases of one arriving unit
_SAME_ARRIVAL = inches(12)  # from those that are down already: a base that far off is badly placed, not a stranger
_NOWHERE_NEAR = inches(9)  # one base that is this far from any legal place is more likely a slip of the camera

# Costs, as in `timing`.
_INCOMPLETE = 1.0  # only some of the unit is down
_LEFT_OVER = 1.5  # for each base that the unit has no model for
_BY_THE_HATCH = -1.0  # a unit seldom lands there by chance
_HAD_ITS_OWN_WAY = 1.5  # nobody said that it was aboard, and it did not need to be
_OTHER_PAINT = FAULT  # the bases look like the other army's, and like none of its own
_FOR_EACH_INCH = 1 / 3  # that a placing is out
_TIMELY_LEAD = 2.0  # up to this, one base beside a unit that has lost models is a lead model, and not healed
_LONE_LIMIT = 7.0  # above this, one base is a stranger and not a lead model


@dataclass(frozen=True)
class _Guess:
    cost: float
    unit: int
    way: Arrival
    turn: Turn
    bases: Sequence[Model]
    carrier: int | None = None  # if that is a guess too


def _strangers(state: State) -> list[Model]:
    """Loose bases that came during play."""
    return [model for model in state.models_of(None) if model.since != BEFORE_PLAY]


def _group_with(first: Model, loose: Sequence[Model]) -> list[Model]:
    group, rest = [first], [model for model in loose if model != first]
    for member in group:
        joining = [model for model in rest if casualties.is_beside(model.footprint, [member], _TOGETHER)]
        group += joining
        rest = [model for model in rest if model not in joining]
    return sorted(group, key=lambda model: model.id)


def _fitting(loose: Sequence[Model], waiting: Counter[object]) -> list[Model]:
    """As many as there are such bases for."""
    left, chosen = waiting.copy(), []
    for model in loose:
        if left[model.base] > 0:
            left[model.base] -= 1
            chosen.append(model)
    return chosen


def _looks_foreign(state: State, squad: Squad, bases: Sequence[Model]) -> bool:
    def nearest(own: bool) -> float:
        army = (m for m in state.models.values() if m.unit and (state.units[m.unit].side == squad.unit.side) == own)
        return min((paint_gap(bases[0].paint, model.paint) for model in army if model.paint), default=math.inf)

    enemies = (each for each in state.squads if each.unit.side != squad.unit.side)
    could_be_theirs = any(bases[0].base in each.bases_waiting for each in enemies)
    return could_be_theirs and bool(bases[0].paint) and nearest(own=False) < ALIKE < nearest(own=True) < math.inf


def _unnamed_carrier(state: State, squad: Squad, base: Model) -> int | None:
    """A unit that has never been on the table may have started aboard the nearest transport, with nothing said."""
    may_board = state.system.shelter.may_board
    if not (may_board and squad.in_reserve) or squad.is_(RECALLED):
        return None
    if is_transport(squad) or squad.unit.type == "vehicle":
        return None
    board = state.board(squad.id, replace(state.turn, phase=DEPLOYMENT))
    carrier = nearest_transport(board, base.footprint)
    return carrier.id if carrier and not breaches(may_board(board, _with_its_wrecks(carrier))) else None


def _origins(state: State, squad: Squad, group: Sequence[Model]) -> Iterator[tuple[State, int | None]]:
    """The game as it is known; and as it would be with the unit in an unnamed carrier."""
    yield state, None
    if carrier := _unnamed_carrier(state, squad, group[0]):
        aboard = Draft(state)
        casualties.withdraw(aboard, squad.id, state.models_of(squad.id, "reserve"), Posting(carrier=carrier))
        yield aboard.state, carrier


def _with_its_wrecks(carrier: Squad) -> Squad:
    return replace(carrier, standing=carrier.standing + carrier.lifted)


def _guesses(state: State, squad: Squad, group: Sequence[Model]) -> Iterator[_Guess]:
    """Before any is ruled on."""
    for origin, carrier in _origins(state, squad, group):
        timing = Timing(origin, squad.id)
        for way in (each for each in state.system.arrivals if each.when.rarity is not None):
            for turn, cost in timing.of(way.when):
                board = origin.board(squad.id, turn)
                if not way.offered(board):
                    continue
                waiting = way.who(board)
                if not (bases := _fitting(group, Counter(figure.footprint.base for figure in waiting))):
                    continue
                lone = len(bases) == 1 < len(waiting)
                if lone and not (way.scatters(bases[0].footprint, board) and not breaches(way.may(board))):
                    continue
                cost += (way.when.rarity or 0) + (_INCOMPLETE if len(bases) < len(waiting) else 0)
                cost += _LEFT_OVER * sum(model.base == bases[0].base for model in group if model not in bases)
                cost += _BY_THE_HATCH if board.squad.posting.carrier else 0
                cost += _HAD_ITS_OWN_WAY if carrier and squad.any_has(state.system.reserve_rule) else 0
                if not (lone and cost > _LONE_LIMIT):
                    cost += _OTHER_PAINT if _looks_foreign(state, squad, bases) else 0
                    yield _Guess(cost, squad.id, way, turn, bases, carrier)


def _begin(draft: Draft, guess: _Guess) -> Act:
    if guess.carrier:
        waiting = draft.state.models_of(guess.unit, "reserve")
        casualties.withdraw(draft, guess.unit, waiting, Posting(carrier=guess.carrier))
    act = arrivals.new_act(draft.state, guess.unit, guess.way, guess.turn, guessed_aboard=bool(guess.carrier))
    return arrivals.adopt(draft, act, guess.bases)


def _likeliest(state: State, group: Sequence[Model]) -> _Guess | None:
    guesses = [guess for squad in state.squads if squad.waiting for guess in _guesses(state, squad, group)]
    best, least = None, math.inf
    # Larger bases first, so that a transport is down before its passengers get out.
    for guess in sorted(guesses, key=lambda each: (each.cost, -each.bases[0].base.reach)):
        if guess.cost >= least:
            break
        trial = Draft(state)
        act = _begin(trial, guess)
        judged = placing.kindest(trial.state, [act])
        misfit = placing.misfit(trial.state, judged)
        cost = guess.cost if judged.is_legal else FAULT + guess.cost / 2 + _FOR_EACH_INCH * in_inches(misfit)
        is_a_stray = len(guess.bases) == 1 and not judged.is_legal and misfit > _NOWHERE_NEAR
        if cost < least and not is_a_stray:
            best, least = guess, cost
    return best


def _arrive(draft: Draft, guess: _Guess) -> None:
    turns.finish(draft)
    before = draft.state.turn
    if guess.turn != before and not turns.play_on_to(draft, guess.turn, [guess.unit, *_carriers(draft.state, guess)]):
        return
    if draft.state.models_of(guess.unit, "reserve"):
        bases = draft.models(model.id for model in guess.bases)
        arrivals.advance(draft, draft.record(replace(_begin(draft, replace(guess, bases=bases)), before=before)))


def _carriers(state: State, guess: _Guess) -> list[int]:
    return [unit for unit in (guess.carrier, state.sheet(guess.unit).posting.carrier) if unit]


def _add_to(draft: Draft, act: Act, fresh: Sequence[Model]) -> None:
    """More of the unit that is arriving. If they show that it is another unit, it is read again."""
    state, down = draft.state, placing.models_of(draft.state, act, "on_table")
    near = [m for m in fresh if not down or act.told or casualties.is_beside(m.footprint, down, _SAME_ARRIVAL)]
    own = _fitting(near, Counter(model.base for model in placing.still_to_place(state, act)))
    placed = down + own
    spare = [model for model in near if model not in own and _is_with_its_like(model, placed)]
    is_only_a_guess = not (act.told or placing.progress(act).rolled)
    is_too_small = spare and _has_a_larger_unit(state, act, len(placed + spare))
    if is_only_a_guess and (is_too_small or not down):
        turns.take_back_arrival(draft, act, since=state.counts.changes)
        return
    if own:
        act = draft.record(arrivals.adopt(draft, act, own))
    for base in (model for model in near if model not in own and casualties.is_beside(model.footprint, placed)):
        act = _with_its_character(draft, act, base)


def _with_its_character(draft: Draft, act: Act, base: Model) -> Act:
    """A character in Reserve that is put down with an arriving unit had joined it."""
    state, arrival = draft.state, placing.progress(act)
    own_side = (squad for squad in state.squads if squad.unit.side == state.units[act.unit].side)
    characters = (each for each in own_side if each.in_reserve and each.unit.is_a(*state.system.characters))
    character = next(
        (each for each in characters if [*each.bases_waiting] == [base.base] and each.id != act.unit), None
    )
    if not character or state.units[act.unit].type in ("vehicle", "monster"):
        return act
    procedures.join(draft, character.id, act.unit)
    draft.note(f"It has joined {state.units[act.unit].name}", character.id)
    together = replace(arrival, models=(*arrival.models, character.waiting[0].id), done=False)
    return draft.record(arrivals.adopt(draft, replace(act, arrival=together), [base]))


def _is_with_its_like(model: Model, others: Sequence[Model]) -> bool:
    return casualties.is_beside(model.footprint, [each for each in others if each.base == model.base], _TOGETHER)


def _has_a_larger_unit(state: State, act: Act, count: int) -> bool:
    base = state.models[placing.progress(act).models[0]].base
    return any(squad.bases_waiting.count(base) >= count for squad in state.squads if squad.id != act.unit)


def _is_the_whole_of(state: State, squad: Squad, dead: Sequence[Model], group: Sequence[Model]) -> bool:
    """A unit that was taken for dead is back. It may have been in a transport, less any that died as it got in."""
    last_lost = sum(model.since == dead[0].since for model in dead)
    if squad.size or len(group) > last_lost:
        return False
    carriers = (each.id for each in state.squads if each.unit.side == squad.unit.side and is_transport(each))
    hulls = [hull for carrier in carriers for hull in state.models_of(carrier)]
    return len(group) == last_lost > 1 or casualties.is_beside(group[0].footprint, hulls, _TOGETHER)


def _returning(state: State, group: Sequence[Model]) -> list[tuple[Model, Model]]:
    """The dead, each with the base that it has come back as: beside their unit, or as all of it that was left."""
    pairs: list[tuple[Model, Model]] = []
    for squad in state.squads:
        dead = [model for model in state.models_of(squad.id, "casualty", "unseen") if not model.lingers]
        dead.sort(key=lambda model: -model.since)
        with_it, is_whole = state.models_of(squad.id), not pairs and _is_the_whole_of(state, squad, dead, group)
        for base in (each for each in group if each not in (taken for _, taken in pairs)):
            alike = (m for m in dead if m.base == base.base and paint_gap(m.paint, base.paint) < ALIKE)
            model = next(alike, None)
            if model and (is_whole or casualties.is_beside(base.footprint, with_it)):
                dead.remove(model)
                with_it = [*with_it, base]
                pairs.append((model, base))
    return pairs


def _may_be_the_first_out(state: State, base: Model) -> bool:
    """Of several passengers. What it is will be plain when the rest are down."""
    for squad in state.squads:
        if base.base not in squad.bases_waiting or len(squad.waiting) == 1:
            continue
        has_its_own_way = squad.any_has(state.system.reserve_rule)
        carrier = squad.posting.carrier or (None if has_its_own_way else _unnamed_carrier(state, squad, base))
        hulls = state.models_of(carrier, "on_table", "unseen") if carrier else []
        if casualties.is_beside(base.footprint, hulls, _TOGETHER):
            return True
    return False


def _explain(draft: Draft, group: Sequence[Model]) -> bool:
    state = draft.state
    if all(model.track and model.track.flat for model in group):
        return False  # tokens; a model is now and then taken for one, so they count when they come with others
    returning, guess = _returning(state, group), _likeliest(state, group)
    is_whole_unit = guess and len(guess.bases) == len(state.squad(guess.unit).waiting)
    is_accounted_for = guess and (is_whole_unit or _carriers(state, guess))
    if len(group) == 1 and not is_accounted_for and _may_be_the_first_out(state, group[0]):
        return False
    is_sure_arrival = guess and len(guess.bases) == len(group) > 1 and guess.cost < _INCOMPLETE
    is_a_timely_lead = guess and len(group) == 1 and not is_whole_unit and guess.cost <= _TIMELY_LEAD
    rejoins = len(returning) == len(group) and not (is_sure_arrival or is_a_timely_lead)
    if returning and (rejoins or not guess):
        back = [replace(model, track=base.track) for model, base in returning]
        draft.change(back, forget=[base for _, base in returning])
        casualties.bring_back(draft, back)
    elif guess:
        _arrive(draft, guess)
    return bool(guess or returning)


def notice(draft: Draft, touched: Collection[int]) -> None:
    fresh_tracks = {m.track.id for m in _strangers(draft.state) if m.id in touched and m.track}

    def fresh() -> list[Model]:
        return [model for model in _strangers(draft.state) if model.track and model.track.id in fresh_tracks]

    for _ in range(len(fresh_tracks) + 1):
        act = draft.state.arriving or _just_arrived(draft.state)
        if act and fresh():
            _add_to(draft, act, fresh())
        act = act and draft.state.acts.get(act.id)
        if act and not placing.progress(act).done:
            arrivals.advance(draft, act)
        if not fresh() or draft.state.setting_up:
            break
        first = max(fresh(), key=lambda model: model.base.reach)
        group = _group_with(first, _strangers(draft.state))
        if not _explain(draft, group):
            fresh_tracks -= {model.track.id for model in group if model.track}


def _just_arrived(state: State) -> Act | None:
    act = state.latest_act(state.acting)
    return act if act and act.arrival else None
