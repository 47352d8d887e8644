"""Explains shifted bases as the work of an ability that no list named."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from referee.follow import priors
from referee.follow.acts import moves, opening_moves
from referee.follow.acts.shift import Shift
from referee.follow.acts.timing import has_begun
from referee.follow.search import Explanation
from referee.follow.whereabouts import is_beside, longest_likely_move
from referee.rules.core.ruling import breaches
from referee.rules.movement.kinds import Kind
from referee.rules.movement.manoeuvres import EXTRA_MOVE, FREE_MOVE, SURGE
from referee.rules.movement.rulings import least_over
from tabletop.shapes import inches

_LONGEST_UNLISTED = inches(8)  # of the usual abilities' moves, unless the unit's Move is more
_TELEPORTS_BEYOND = inches(8)  # from the enemy, by nearly every such ability


def _has_a_listed_move(shift: Shift) -> bool:
    """Whether an ability that the unit is known to have allows this move just now."""
    for kind in (each for each in shift.kinds if each.uses and each.id in (EXTRA_MOVE, SURGE)):
        for turn, cost in shift.timing.of(kind.when):
            if turn.index == shift.account.turn.index and cost < priors.GOING_BACK and shift.slot_is_free(kind, turn):
                trip = shift.pricing.measuring(shift.new_act(kind, turn)).trip
                if trip.places and least_over(kind, trip) <= 0 and not breaches(kind.needs(trip.board)):
                    return True
    return False


def during_the_battle(shift: Shift) -> Iterator[Explanation]:
    """A move that only an ability could give, by a unit that is known to have none for it."""
    account, timing = shift.account, shift.timing
    if shift.intent or account.turn.first is None or _has_a_listed_move(shift):
        return
    untimely = 0 if timing.suits_an_ability else priors.UNLISTED_AND_UNTIMELY - priors.UNLISTED
    has_had_one = any(
        act.kind == EXTRA_MOVE and act.turn == timing.at_this_moment for act in account.acts_of(shift.unit)
    )
    untimely += max(timing.straight_again(), priors.STRAIGHT_AGAIN * has_had_one * timing.is_its_turn) + shift.faintness
    for name in (EXTRA_MOVE,) if timing.is_its_turn else (EXTRA_MOVE, SURGE):
        kind = account.system.kinds[name]
        assert isinstance(kind, Kind)
        reach = max(account.units[shift.unit].move or 0, _LONGEST_UNLISTED)
        act = replace(shift.new_act(kind, timing.at_this_moment), unlisted=True, reach=reach)
        yield shift.pricing.priced(act, untimely + (name == SURGE), "unlisted")


def teleported(shift: Shift) -> Iterator[Explanation]:
    """The whole unit has gone so far that no slip explains it, and no cheat would try it."""
    account, kind = shift.account, shift.account.system.kinds[FREE_MOVE]
    assert isinstance(kind, Kind)
    may_have_leapt = len(shift.models) == 1 and account.camera.hidden > 0
    is_all_of_it = len(shift.models) == len(account.seen_of(shift.unit)) and not may_have_leapt
    is_far = shift.hop > longest_likely_move(account, shift.unit) + inches(priors.WILDLY_OUT)
    if is_all_of_it and is_far and account.turn.first is not None and not shift.intent:
        act = replace(shift.new_act(kind, shift.timing.at_this_moment), unlisted=True)
        enemies = account.seen_enemies_of(shift.unit)
        is_near = any(is_beside(model.footprint, enemies, _TELEPORTS_BEYOND) for model in shift.models)
        cost = priors.UNLISTED_AND_UNTIMELY - priors.UNLISTED + priors.MISPLACED * is_near
        yield shift.pricing.priced(act, cost, "teleported")


def before_the_battle(shift: Shift) -> Iterator[Explanation]:
    """Scouting or redeploying, which would otherwise be taken to show who has the first turn."""
    account = shift.account
    if shift.intent or has_begun(account) or (shift.latest and not shift.latest.finished):
        return
    if opening_moves.players_have_begun(account, shift.look) or opening_moves.listed(account, shift.unit):
        return
    ends = [model.footprint for model in account.seen_of(shift.unit)]
    for name, reach in opening_moves.reaches(account, shift.unit, ends).items():
        kind = account.system.kinds[name]
        assert isinstance(kind, Kind)
        act = replace(shift.new_act(kind, account.turn), unlisted=True, reach=reach)
        yield shift.pricing.priced(act, shift.faintness + priors.REDEPLOYING * (name == FREE_MOVE), "unlisted")


def after_opening_moves(shift: Shift) -> Iterator[Explanation]:
    """What seemed to begin the battle may have come before it, which shows as a unit moves again or the enemy does."""
    account, is_under_way = shift.account, shift.latest and not shift.latest.finished
    if is_under_way or shift.is_mending or shift.hop < priors.LONGEST_KNOCK:
        return

    def going_on() -> Iterator[Explanation]:
        side = account.units[shift.unit].side
        if earlier := opening_moves.made_before_the_battle(account, opening, side, shift.look):
            yield from moves.new_acts(shift.instead(earlier))
            yield from before_the_battle(shift.instead(earlier))

    if (opening := opening_moves.before_its_first_move(account, shift.unit, shift.look)) and account.idle_share():
        yield Explanation(account.cost + opening_moves.least_cost(account, opening), going_on)
