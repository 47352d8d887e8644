"""Which of the usual abilities would explain an act that was queried or called. One tap then names it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import islice

from referee.follow import tracker
from referee.follow.account import Account
from referee.follow.acts import opening_moves
from referee.follow.acts.move_costs import Measuring, priced
from referee.follow.acts.pricing import Pricing
from referee.follow.acts.timing import Timing
from referee.follow.acts.trips import kind_of, trip_of
from referee.follow.arriving import placing
from referee.follow.ledger import Finding
from referee.follow.look import Look
from referee.follow.records import Act
from referee.game.state import State
from referee.rules.abilities.effects import EFFECTS, Effect, Way
from referee.rules.abilities.writing import with_its_abilities
from referee.rules.movement.arrivals import Arrival
from referee.rules.movement.kinds import Kind, Trip
from referee.rules.movement.manoeuvres import FREE_MOVE

_MOST = 4  # more buttons than this are read, not glanced at
Offer = tuple[int, str]  # a unit, and an ability in words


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


def _as_it_was_made(account: Account, act: Act) -> Trip | None:
    """Once the unit has moved again, that is known only from how the move was measured at the time."""
    if account.acts_of(act.unit)[-1].id == act.id:
        return trip_of(account, act)
    finding = account.findings.get(act.id)
    return replace(finding.judged.trip, reach=None) if finding and finding.judged else None


def _is_legal_move(account: Account, act: Act, look: Look) -> bool:
    trip = _as_it_was_made(account, act)
    if not (trip and trip.places):
        return False
    steps = priced(account, act, Measuring(trip, look))
    return not any(step.is_fault or step.may_be_a_jump if isinstance(step, Finding) else step > 0 for step in steps)


def _but_for(words: str, act: Act, way: Way) -> Act:
    """The act as that way, with all the way's abilities but the one that is being tried."""
    return replace(act, kind=way.id, uses=tuple(each for each in way.uses if each.name != words), reach=None)


def _allows_the_move(account: Account, act: Act, kind: Kind, words: str, look: Look) -> bool:
    """Whether the move is legal as that kind, and would not be but for the ability."""
    fits = _is_timely(account, act, kind) if act.unlisted else kind.when.slot == account.way_of(act).when.slot
    if not fits or (act.told and kind.id != act.kind):
        return False
    plain = _but_for(words, act, kind)
    is_rolled = kind_of(account, plain).dice(account.board(act.unit)).count > 0
    if not is_rolled and any(EFFECTS[ability.does].changes_a_roll for ability in kind.uses):
        return False
    gives_the_move = kind_of(account, plain).when.rarity is None
    is_legal = _is_legal_move(account, replace(plain, uses=kind.uses), look)
    return is_legal and (gives_the_move or not _is_legal_move(account, plain, look))


def _allows_the_arrival(account: Account, act: Act, way: Arrival, words: str) -> bool:
    is_alike = way.when.either_side == account.way_of(act).when.either_side
    if not (is_alike and way.offered(placing.board_before(account, act))):
        return False
    plain = _but_for(words, act, way)
    is_legal = placing.kindest(account, [replace(plain, uses=way.uses)]).is_legal
    return is_legal and not placing.kindest(account, [plain]).is_legal


def _lifts_its_bar(account: Account, act: Act, kind: Kind, look: Look) -> bool:
    """Whether the unit's move before would have been one that leaves it free to make this."""
    for earlier in (each for each in account.acts_of(act.unit) if each.id < act.id and not each.arrival):
        is_alike = earlier.turn.index == act.turn.index and account.way_of(earlier).when.slot == kind.when.slot
        if is_alike and not earlier.told and set(kind.leaves) < set(earlier.leaves):
            reread = Pricing(account, act.unit, look, set(), 0).as_another_kind(earlier, kind)
            return bool(reread and not _is_legal_move(account, act, look) and _is_legal_move(reread, act, look))
    return False


def _would_do(account: Account, act: Act, words: str, look: Look) -> bool:
    for way in (each for each in account.ways(act.unit) if any(ability.name == words for ability in each.uses)):
        if way.when.rarity is None and act.unlisted:  # it changes a move, but does not give one
            continue
        if isinstance(way, Arrival):
            if act.arrival and _allows_the_arrival(account, act, way, words):
                return True
        elif not act.arrival and (
            _allows_the_move(account, act, way, words, look) or _lifts_its_bar(account, act, way, look)
        ):
            return True
    return False


def _gist(act: Act) -> Hashable:
    """Readings of a move differ if they have it begin elsewhere, or in another turn."""
    return act.id, act.turn.index, act.turn.first


def _readings(state: State, act: Act) -> Iterator[tuple[Account, Act]]:
    """The act as it is taken now, and then in each other way in which an ability could come into it."""
    best, *rivals = tracker.in_step(state.beam, state)[0].accounts
    yield best, act
    if best.latest_act(act.unit) != act:
        return
    tried = {_gist(act)}
    for account in filter(None, (*rivals, _before_the_battle(best, act))):
        other = account.latest_act(act.unit)
        is_the_same_move = other and other.touched >= min(act.touched, account.counts.changes)
        if other and is_the_same_move and other.unlisted and _gist(other) not in tried:
            tried.add(_gist(other))
            yield account, other


def _before_the_battle(account: Account, act: Act) -> Account | None:
    if not (opening := opening_moves.before_its_first_move(account, act.unit, Look())):
        return None
    return opening_moves.made_before_the_battle(account, opening, account.units[act.unit].side, Look())


def _of_one_effect(account: Account, act: Act, effect: Effect, look: Look) -> Iterator[Offer]:
    arrivals = (each.arrival for each in account.acts_of(act.unit) if each.arrival)
    carrier = next((arrival.origin.carrier for arrival in arrivals if arrival.origin.carrier), None)
    for words in effect.usual:
        owner = carrier if words.startswith("Passengers") else act.unit
        if owner and words not in (unit := account.units[owner]).rules:
            able = with_its_abilities(replace(unit, rules=(*unit.rules, words)))
            if _would_do(account.but(units={**account.units, owner: able}), act, words, look):
                yield owner, words


def _all_that_would_do(state: State, act: Act) -> Iterator[Offer]:
    """Of an ability that comes by degrees, the least that would do. The next is offered if there is room."""
    greater: list[Offer] = []
    for account, reading in _readings(state, act):
        look = Look()
        for effect in EFFECTS.values():
            offers = _of_one_effect(account, reading, effect, look)
            yield from islice(offers, 1 if effect.is_by_degrees else None)
            greater += islice(offers, 1)
    yield from greater


def abilities_that_would_do(state: State, act: Act) -> list[Offer]:
    """The abilities that would make the act legal, each in words and with the unit that would have it."""
    return list(dict.fromkeys(_all_that_would_do(state, act)))[:_MOST]
