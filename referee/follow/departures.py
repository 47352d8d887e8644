"""Explains bases that vanish: they are hidden, dead or in a hand, or their unit has left the table alive."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import shapely

from referee.follow import dead_pile, finishing, priors
from referee.follow.account import Account
from referee.follow.acts.timing import Timing, has_begun
from referee.follow.ledger import Remark
from referee.follow.look import Look
from referee.follow.party import has_shifted
from referee.follow.records import BEFORE_PLAY, Model, Turn
from referee.follow.whereabouts import is_beside, marked, put_back, remembering, withdrawn
from referee.geometry.gaps import least_gap
from referee.rules.abilities.effects import TO_RESERVES
from referee.rules.actions import RECALLED
from referee.rules.core.board import BUILDINGS, MOVEMENT, Board
from referee.rules.core.checks import gap_to_nearest
from referee.rules.core.ruling import breaches
from referee.rules.core.units import Posting
from referee.rules.movement.garrisons import GARRISONED
from referee.rules.movement.kinds import MOVED, When
from referee.rules.movement.transports import is_transport, may_be_a_passenger
from tabletop.shapes import Footprint, inches

EMBARKED = "embarked"  # a deed: the referee guessed that it got in
_SURELY_DEAD = 12.0  # odds, for a model that the players or the rules took off
_IN_ITS_SHADOW = inches(1)  # of tall terrain
_PACKING_UP = 0.5  # of both armies, lifted in one go
_EVEN_SO = 0.5  # of a model: a hidden one may outlive all that were in view
_IN_HAND_FOR = 2  # looks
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
    """One of the dead that is carried from the pile to its unit is alive again. So is a whole unit that comes back."""
    if not (now.lingers and now.unit):
        return now
    if unit := account.models_of(account.host_of(now.unit)):
        is_back = is_beside(now.footprint, unit) and not is_beside(before.footprint, unit)
    else:
        is_back = dead_pile.is_carried_into_play(account, before.footprint, now.footprint)
    return replace(now, status="on_table", lingers=False, rest=now.footprint, anchor=now.footprint) if is_back else now


def may_be_in_hand(account: Account, model: Model) -> bool:
    """Whether it was only taken to have left the table, and nothing has moved since."""
    return model.status == "reserve" and model.rest is not None and model.since == account.counts.changes


def put_down_again(account: Account, model: Model, found: Collection[int]) -> Account:
    """Its unit never left. Those of it that are not `found` have vanished afresh."""
    unit = account.host_of(model.unit or 0)
    if not (back := [each for each in account.models_of(unit, "reserve") if each.rest]):
        return account
    guessed = {(deed, account.turn.index) for deed in (EMBARKED, MOVED, GARRISONED)}
    deeds = tuple(each for each in account.sheet(unit).deeds if (each[0], each[1].index) not in guessed)
    if deeds != account.sheet(unit).deeds and not has_begun(account):  # that guess was all that said who went first
        account = account.but(turn=Turn(phase=account.turn.phase))
    account = account.with_models(replace(each, status="unseen", hull=None) for each in back)
    account = marked(account.with_sheet(unit, posting=Posting(), deeds=deeds), unit, RECALLED, on=False)
    return account.costing(priors.VANISHING * sum(m.id not in found for m in back))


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
    return number * priors.miss(account.camera) + shadowed * priors.BY_TALL_TERRAIN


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
    busy = bool(account.acted)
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


def _shelters(account: Account, board: Board) -> Iterator[tuple[float, Posting, Remark]]:
    """Each transport that the unit could legally have got into, and the nearest such building, with their distances."""
    shelter, place, heeding = account.system.shelter, board.squad.lifted[0].footprint, account.house.heeding
    for carrier in (each for each in board.others(friendly=True) if is_transport(each) and each.standing):
        if (
            shelter.may_board
            and may_be_a_passenger(board.squad, carrier)
            and not breaches(heeding(shelter.may_board(board, carrier)))
        ):
            said = Remark(f"It has embarked on {carrier.unit.name}", board.squad.id, shelter.embark_rule)
            yield gap_to_nearest(place, carrier.things).length, Posting(carrier=carrier.id), said
    buildings = [each for each in board.terrain if each.kind in BUILDINGS]
    for piece in sorted(buildings, key=lambda each: least_gap(place, each.polygon)):
        if shelter.may_garrison and not breaches(heeding(shelter.may_garrison(board, piece))):
            said = Remark(f"It has gone into the {piece.kind}", board.squad.id, shelter.garrison_rule)
            yield gap_to_nearest(place, [piece.thing]).length, Posting(building=piece.id), said
            return


def _off_the_table(account: Account, unit: int, models: Sequence[Model], posting: Posting) -> Account:
    """Until anything else moves they may only be in a player's hand, so where they stood is kept."""
    account = withdrawn(account, unit, models, posting)
    kept = (replace(account.models[m.id], rest=m.rest, anchor=m.anchor, since=account.counts.changes) for m in models)
    return account.with_models(kept)


def _sheltering(account: Account, unit: int, going: Sequence[Model], look: Look) -> Iterator[Account]:
    for turn, cost in Timing(account, unit, look).of(When()):
        board = account.board(unit, turn)
        board = board.with_own(replace(board.squad, lifted=tuple(account.figure(m) for m in going if m.rest)))
        if not board.squad.lifted:
            return
        shelters = [*_shelters(account, board)]
        if account.stood:  # the transport may have driven off with it
            shelters += _shelters(account, put_back(account, account.stood).board(unit, turn).with_own(board.squad))
        if nearest := min(shelters, key=lambda each: each[0], default=None):
            _, posting, said = nearest
            inside = _off_the_table(account, unit, going, posting)
            inside = finishing.played_on(finishing.finished(inside, but=[unit]), turn, but=[unit])
            inside = remembering(inside, unit, EMBARKED, MOVED, *([GARRISONED] if posting.building else []))
            is_one_act = account.acted == {posting.carrier}  # it got in, and was driven off
            yield inside.saying(said).costing(priors.SHELTERING + cost - priors.WHILE_OTHERS_MOVE * is_one_act)


def _recalled(account: Account, unit: int, going: Sequence[Model], text: str, cost: float) -> Account:
    away = marked(_off_the_table(account, unit, going, Posting()), unit, RECALLED)
    return away.saying(Remark(f"{text}. If it was destroyed, enter its Casualties", unit)).costing(cost)


def _noting_a_double(account: Account, unit: int, last: Sequence[Model]) -> Account:
    """Says so if bases just like the unit's came as it went, and were too far off to be taken for it."""
    come = Counter(model.base for model in account.seen_of(None) if model.changed_at == account.camera.looks)
    may_be_a_phantom = len(last) == 1 and account.camera.phantoms > 0
    if may_be_a_phantom or not Counter(model.base for model in last) <= come:
        return account
    text = "It has gone, and bases like its own have turned up elsewhere. If they are its own, tap one and hand it over"
    return account.saying(Remark(text, unit, amber=True))


def leaving(account: Account, unit: int, look: Look) -> Iterator[Account]:
    """The account, and one for each way in which the unit may have left the table, if it has wholly vanished."""
    if not (last := vanished(account, unit)) or account.seen_of(unit) or account.models_of(unit, "reserve"):
        yield account
        return
    yield _noting_a_double(account, unit, last)
    yield from leaving_alive(account, unit, look)


def leaving_alive(account: Account, unit: int, look: Look) -> Iterator[Account]:
    """It has got into a transport or a building, or has gone into Reserve."""
    last = vanished(account, unit)
    lifted = (m for m in account.models_of(unit, "unseen") if m.since == account.counts.changes or m in last)
    hidden, board = account.hidden_of(unit), account.board(unit)
    going = [*last, *hidden]  # a unit goes into Reserve after the shooting, so those lifted before are dead
    busy = priors.WHILE_OTHERS_MOVE if account.acted else 0
    explained = account.costing(busy - priors.VANISHING * len(last))
    places, melee = [model.footprint for model in last], account.system.melee
    if board.squad.aloft:
        yield _recalled(explained, unit, going, "It has flown back into Reserve", priors.FLYING_OFF)
    elif not melee.foes_at(places, [*board.others(friendly=False)], board.leeway):
        yield from _sheltering(explained, unit, [*lifted, *hidden], look)
        ability = next(filter(None, (each.can(TO_RESERVES) for each in board.squad.profiles)), None)
        in_time = account.system.alternating or account.turn.side != board.unit.side
        if ability and (in_time or ability.when != "end_of_enemy_turn"):
            nearest = min(gap_to_nearest(place, board.enemies).length for place in places)
            if nearest + priors.KNOCK > inches(ability.beyond or 0):
                yield _recalled(explained, unit, going, f"{ability.name}: it goes into Reserve", priors.INTO_RESERVE)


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
