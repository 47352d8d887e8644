"""Explains bases that vanish: they are hidden, dead or in a hand."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import shapely

from referee.follow import dead_pile, priors
from referee.follow.account import Account
from referee.follow.ledger import Remark
from referee.follow.look import Look
from referee.follow.party import has_shifted
from referee.follow.records import BEFORE_PLAY, Model
from referee.follow.whereabouts import is_beside
from referee.geometry.gaps import least_gap
from referee.rules.core.board import BUILDINGS, MOVEMENT
from tabletop.shapes import Footprint, inches

_SURELY_DEAD = 12.0  # odds, for a model that the players or the rules took off
_IN_ITS_SHADOW = inches(1)  # of tall terrain
_PACKING_UP = 0.5  # of both armies, lifted in one go
_EVEN_SO = 0.5  # of a model: a hidden one may outlive all that were in view
_IN_HAND_FOR = 2  # looks
_A_WHOLE_PHASE = 3  # units that have moved at one look: the table was out of view for long enough to shoot as well
_TELLING_TURNS = 3  # out of view, after which more of them say little


def _on_blind_ground(account: Account, places: Sequence[Footprint], within: float) -> bool:
    """Whether any place is near ground that the camera cannot see, which includes all under a ruin's floors."""
    ground = [*map(shapely.Polygon, account.blind), *(piece.polygon for piece in account.landscape if piece.floors)]
    return any(least_gap(place, patch) <= within for patch in ground for place in places)


def dead_odds(account: Account, model: Model, look: Look) -> float:
    """The longer a model stays away, the less likely it is to be only hidden.

    Each further look says less than the last, since some places hide a base far better than others.
    """
    if model.dead_odds is None:
        return _SURELY_DEAD if model.status == "casualty" else 0
    if model.is_a_guess:
        return model.dead_odds
    mates = account.seen_of(account.host_of(model.unit or 0))
    places = [each.footprint for each in mates] or [model.footprint]
    is_blind = look.once(("blind", model.id), lambda: _on_blind_ground(account, places, priors.BESIDE))
    rate = priors.STILL_ON_BLIND_GROUND if is_blind else priors.chance_of_finding(account.camera)
    chances = rate * (account.camera.looks - model.changed_at)
    not_found = priors.HIDING_PLACES * math.log1p(chances / priors.HIDING_PLACES)
    died_unseen = 0 if is_blind else _for_dying_unseen(account, model, is_alone=not mates)
    return _with_its_squadmates_losses(account, model, model.dead_odds) + not_found + died_unseen


def _for_dying_unseen(account: Account, model: Model, is_alone: bool) -> float:
    """A hidden model can be shot like any other. With no squadmate in view, nothing at all would show that."""
    if model.gone_in == BEFORE_PLAY:
        return 0
    turns = min(max(account.turn.index - model.gone_in, 0), _TELLING_TURNS)
    return priors.FOR_EACH_TURN_UNSEEN * turns + priors.NONE_OF_IT_IN_VIEW * (
        is_alone and not account.has_just_gone(model)
    )


def _with_its_squadmates_losses(account: Account, model: Model, odds: float) -> float:
    """Nothing shows when a hidden model is taken off, but it is as likely to have been as any that were in view."""
    party = account.party(account.host_of(model.unit or 0))
    later = (mate for mate in party.lost if mate.changed_at > model.changed_at)
    lost = sum(mate.dead_odds is None or mate.dead_odds > 0 for mate in later)
    spared = (len(party.seen) + _EVEN_SO) / (len(party.seen) + lost + _EVEN_SO)
    return math.log((math.exp(odds) + 1 - spared) / spared)


def was_just_lifted(account: Account, model: Model) -> bool:
    """Whether it went at one of the last looks, as a model does that is in a player's hand."""
    is_recent = 0 < account.camera.looks - model.changed_at <= _IN_HAND_FOR
    return model.status in ("unseen", "reserve") and is_recent


def absence_cost(account: Account, model: Model, look: Look) -> float:
    """What a missing model costs to turn up again at this look, wherever that is."""
    if model.is_seen:
        return 0
    if (
        model.is_a_guess
        or model.status in ("casualty", "hidden")
        or not (account.has_just_gone(model) or was_just_lifted(account, model))
    ):
        return priors.REAPPEARING + max(dead_odds(account, model, look), 0)
    was_the_last_to_go = model.changed_at == account.camera.looks - 1
    is_all_of_it = not account.seen_of(account.host_of(model.unit or 0))
    cost = priors.REAPPEARING * ((not was_the_last_to_go) + (not is_all_of_it))
    return cost + priors.WRONG_ABOUT_LEAVING * (model.status == "reserve")


def dead_one_shifted(account: Account, before: Model, now: Model) -> Model:
    """One of the dead that is carried from the pile to its unit, or back into play, is alive again."""
    if not (now.lingers and now.unit):
        return now
    unit = account.models_of(account.host_of(now.unit))
    has_rejoined = is_beside(now.footprint, unit) and not is_beside(before.footprint, unit)
    is_back = has_rejoined or dead_pile.is_carried_into_play(account, before, now.footprint)
    return replace(now, status="on_table", lingers=False, rest=now.footprint, anchor=now.footprint) if is_back else now


def vanished(account: Account, unit: int) -> list[Model]:
    """The unit's models whose going has yet to be explained."""
    return [model for model in account.models_of(unit, "unseen") if model.dead_odds is None]


def _was_being_moved(account: Account, unit: int, models: Sequence[Model]) -> bool:
    """Whether these were picked up to move: with the rest of their unit, after them, or to put a fault right."""
    act = account.latest_act(unit)
    if account.acted or not act or act.finished or act.touched < account.counts.changes:
        return unit in account.acted
    if (finding := account.findings.get(act.id)) and finding.is_fault:
        return True
    is_left = (m.id in act.starts and not has_shifted(act.starts[m.id], m.footprint) for m in models)
    return act.turn.phase not in account.system.deadly_phases and all(is_left)


def _as_misses(account: Account, unit: int, models: Sequence[Model]) -> float:
    places, was_moved = [model.footprint for model in models], _was_being_moved(account, unit, models)
    number = 1 + (len(models) - 1) * (priors.HIDDEN_TOGETHER if was_moved or account.acted else 1)
    if was_moved:
        is_blind = _on_blind_ground(account, [mate.footprint for mate in account.seen_of(unit)], priors.BESIDE)
        return number * (priors.ON_BLIND_GROUND if is_blind else priors.miss_on_the_move(account.camera))
    if account.blind and all(_on_blind_ground(account, [place], 0) for place in places):
        return number * min(priors.miss(account.camera), priors.AT_THE_EDGE_OF_SIGHT)
    tall = [piece.polygon for piece in account.landscape if piece.kind in ("ruin", *BUILDINGS)]
    shadowed = sum(any(least_gap(place, piece) < _IN_ITS_SHADOW for piece in tall) for place in places)
    miss, put_down = priors.miss(account.camera), [m for other in account.acted for m in account.seen_of(other)]
    if all(is_beside(place, put_down) for place in places):
        miss = min(miss, priors.miss_on_the_move(account.camera) + priors.SCREENED)
    return number * miss + shadowed * priors.BY_TALL_TERRAIN


def _as_moved_out_of_sight(account: Account, unit: int, models: Sequence[Model]) -> float:
    """The cost of all that was seen of the unit having been put down where it is hidden."""
    is_its_turn = account.system.alternating or account.turn.side == account.units[unit].side
    if account.seen_of(unit) or account.acted or not is_its_turn:
        return math.inf
    return priors.MOVING_JUST_NOW + len(models) * priors.miss_on_the_move(account.camera)


def _as_casualties(account: Account, unit: int, models: Sequence[Model], busy: bool) -> float:
    which = math.log(math.comb(len(account.seen_of(unit)) + len(models), len(models))) / 2  # players favour the rear
    cost = priors.CASUALTIES + priors.EACH_FURTHER_CASUALTY * (len(models) - 1) + which
    if busy or _was_being_moved(account, unit, models):
        return cost + priors.WHILE_OTHERS_MOVE + priors.EARLY_IN_THE_TURN * (account.turn.phase == MOVEMENT)
    is_its_turn = account.turn.side == account.units[unit].side
    is_fighting = account.turn.phase == account.system.deadly_phases[-1]
    if not account.system.alternating and (is_its_turn or is_fighting):
        board = account.board(unit)
        if not account.system.melee.may_reach([each.footprint for each in models], board.enemies, 2 * priors.BESIDE):
            return cost + priors.OUT_OF_HARMS_WAY
    return cost + (priors.EARLY_IN_THE_TURN * account.idle_share() if account.phase == MOVEMENT else 0)


def with_misses(account: Account, more: int) -> Account:
    return account.but(camera=replace(account.camera, misses=max(account.camera.misses + more, 0))) if more else account


def hidden_or_dead(account: Account) -> Account:
    """Each model carries its own odds, since an account for every choice would swamp the beam."""
    going = {unit: models for unit in account.hosts if (models := vanished(account, unit))}
    busy = 0 < len(account.acted) < _A_WHOLE_PHASE
    if _is_packing_up(account, going):
        kept = (replace(m, status="hidden", dead_odds=-_SURELY_DEAD) for models in going.values() for m in models)
        text = "The table is being cleared. End the game to count the score as it stood"
        return account.with_models(kept).saying(Remark(text, 0))
    costs = {
        unit: (
            min(_as_misses(account, unit, models), _as_moved_out_of_sight(account, unit, models)),
            _as_casualties(account, unit, models, busy),
        )
        for unit, models in going.items()
    }
    weights = {unit: math.exp(min(missed - killed, _SURELY_DEAD)) for unit, (missed, killed) in costs.items()}
    for unit, (missed, killed) in costs.items():
        # Something made the camera look, and it was seldom the losses of two units at once.
        otherwise = math.exp(-priors.NOTHING_HAPPENED) + sum(weights.values()) - weights[unit]
        odds = missed - killed - (0 if busy else min(math.log(otherwise), priors.TWO_AT_ONCE))
        odds = min(odds, priors.miss(account.camera) - 1)  # any one of them may still be a miss
        account = account.with_models(_weighed(account, model, odds) for model in going[unit])
        if odds <= 0 and not _was_being_moved(account, unit, going[unit]):
            account = with_misses(account, len(going[unit]))
        cost = min(missed, killed)
        if odds > 0:  # they may yet prove to have been in a hand
            owed = min(max(cost - priors.IN_HAND, 0), priors.MOST_OWED)
            account, cost = account.but(owed={**account.owed, unit: owed}), min(cost, priors.IN_HAND)
        account = account.costing(min(cost, priors.IN_HAND + priors.MOST_OWED) - priors.VANISHING * len(going[unit]))
    return account


def _weighed(account: Account, model: Model, odds: float) -> Model:
    """The model that has vanished, given the odds for its unit. A leader's bodyguard dies before it does."""
    host = account.host_of(model.unit or 0)
    if account.camera.hidden and model.unit != host and any(mate.unit == host for mate in account.seen_of(host)):
        odds -= priors.BEFORE_ITS_BODYGUARD
    odds = round(max(odds, priors.NEVER_SEEN), 2)
    return replace(model, status="unseen" if odds > 0 else "hidden", dead_odds=odds)


def _is_packing_up(account: Account, going: dict[int, list[Model]]) -> bool:
    lifted, left = sum(map(len, going.values())), sum(len(account.seen_of(unit)) for unit in account.hosts)
    is_late = account.turn.round >= account.system.rounds(account.house)
    return is_late and len({account.units[unit].side for unit in going}) == 2 and lifted > _PACKING_UP * (lifted + left)


def _lifted_with(account: Account, back: Sequence[Model]) -> Iterator[Model]:
    """Those that vanished together with models that have now been put down in a move. They were in the same hand."""
    handfuls = {(account.host_of(model.unit or 0), model.changed_at) for model in back}
    for unit in account.acted if account.camera.hidden else ():
        for model in account.models_of(unit, "unseen"):
            if (unit, model.changed_at) in handfuls:
                yield replace(model, status="hidden", dead_odds=priors.NEVER_SEEN)


def _with_passengers_spared(account: Account) -> Account:
    """Those that were given up with a transport are aboard still, if it proves to have been only hidden."""
    for unit in (each for each in account.hosts if account.sheet(each).posting.carrier):
        lost = ((model, account.models.get(model.hull or 0)) for model in account.party(unit).lost)
        there = ((model, hull) for model, hull in lost if hull and hull.status in ("on_table", "hidden"))
        if spared := [model for model, hull in there if BEFORE_PLAY < hull.gone_in < model.gone_in]:
            account = account.with_models(replace(model, status="reserve") for model in spared)
            account = account.saying(Remark("Its transport was only hidden, so it is still aboard", unit))
    return account


def as_time_passes(account: Account, look: Look) -> Account:
    """Models that are back are no longer in doubt, and those that have been hidden for too long are dead.

    One that was only thought to have died with its squadmates is weighed again if any of them comes back.
    """
    doubted = [model for model in account.models.values() if model.dead_odds is not None]
    back = [replace(model, dead_odds=None) for model in doubted if model.status == "on_table" and not model.is_a_guess]
    reunited = {account.host_of(model.unit) for model in back if model.unit}
    overdue = (model for model in doubted if model.is_overdue and account.host_of(model.unit or 0) in reunited)
    away = (*(model for model in doubted if model.status == "hidden"), *overdue)
    fates = (replace(m, status="casualty" if dead_odds(account, m, look) > 0 else "hidden") for m in away)
    return _with_passengers_spared(account.with_models([*back, *fates, *_lifted_with(account, back)]))
