"""Which of the usual abilities would explain an act that was queried or called. One tap then names it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from referee.follow.account import Account
from referee.follow.acts.move_costs import Measuring, priced
from referee.follow.acts.timing import Timing
from referee.follow.acts.trips import kind_of, trip_of
from referee.follow.arriving import placing
from referee.follow.ledger import Finding
from referee.follow.look import Look
from referee.follow.records import Act
from referee.rules.abilities.effects import EFFECTS
from referee.rules.abilities.writing import with_its_abilities
from referee.rules.movement.arrivals import Arrival
from referee.rules.movement.kinds import Kind
from referee.rules.movement.manoeuvres import FREE_MOVE

_MOST = 3  # more buttons than this are read, not glanced at


def _is_timely(account: Account, act: Act, kind: Kind) -> bool:
    """Whether an ability's own move could be made at the point in the game that the act was."""
    if act.turn.first is None:
        return kind.when.before_the_game
    if kind.id == FREE_MOVE and act.kind != FREE_MOVE:
        return False  # it would allow any move at all
    earlier = account.without_act(act).but(turn=act.turn)
    made = (each for each in earlier.acts_of(act.unit) if each.turn.index == act.turn.index and not each.unlisted)
    if kind.when.phases and any(earlier.way_of(each).when.slot == kind.when.slot for each in made):
        return False
    return any(turn.index == act.turn.index for turn, _ in Timing(earlier, act.unit).of(kind.when))


def _is_legal_move(account: Account, act: Act, look: Look) -> bool:
    trip = trip_of(account, act)
    if not trip.places:
        return False
    steps = priced(account, act, Measuring(trip, look))
    return not any(step.is_fault or step.may_be_a_jump if isinstance(step, Finding) else step > 0 for step in steps)


def _needs_the_ability(account: Account, act: Act, kind: Kind, look: Look) -> bool:
    """Whether the move is legal as that kind, and would not be but for the ability."""
    able = replace(act, kind=kind.id, uses=kind.uses, reach=None)
    plain = replace(able, uses=())
    is_rolled = kind_of(account, plain).dice(account.board(act.unit)).count > 0
    if not is_rolled and any(EFFECTS[ability.does].changes_a_roll for ability in kind.uses):
        return False
    gives_the_move = kind_of(account, plain).when.rarity is None
    return _is_legal_move(account, able, look) and (gives_the_move or not _is_legal_move(account, plain, look))


def _would_do(account: Account, act: Act, words: str, look: Look) -> bool:
    for way in account.ways(act.unit):
        if not any(ability.name == words for ability in way.uses):
            continue
        if act.unlisted and way.when.rarity is None:  # it changes a move, but does not give one
            continue
        if isinstance(way, Arrival):
            is_alike = act.arrival and way.when.either_side == account.way_of(act).when.either_side
            is_alike = is_alike and way.offered(placing.board_before(account, act))
            if is_alike and placing.kindest(account, [replace(act, kind=way.id, uses=way.uses)]).is_legal:
                return True
        elif not act.arrival:
            fits = _is_timely(account, act, way) if act.unlisted else way.when.slot == account.way_of(act).when.slot
            if fits and (way.id == act.kind or not act.told) and _needs_the_ability(account, act, way, look):
                return True
    return False


def _all_that_would_do(account: Account, act: Act) -> Iterator[tuple[int, str]]:
    look, arrivals = Look(), (each.arrival for each in account.acts_of(act.unit) if each.arrival)
    carrier = next((arrival.origin.carrier for arrival in arrivals if arrival.origin.carrier), None)
    for effect in EFFECTS.values():
        for words in effect.usual:
            if not (owner := carrier if words.startswith("Passengers") else act.unit):
                continue
            unit = account.units[owner]
            able = with_its_abilities(replace(unit, rules=(*unit.rules, words)))
            if words not in unit.rules and _would_do(
                account.but(units={**account.units, owner: able}), act, words, look
            ):
                yield owner, words
                if effect.is_by_degrees:
                    break


def abilities_that_would_do(account: Account, act: Act) -> list[tuple[int, str]]:
    """The abilities that would make the act legal, each in words and with the unit that would have it."""
    return list(islice(_all_that_would_do(account, act), _MOST))
