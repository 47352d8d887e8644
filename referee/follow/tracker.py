"""Keeps the likeliest few accounts of the game, carries them through each look, and reads the recent past again."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import count
from typing import TypeVar

from referee.follow import departures, finishing, jolts, leaving, priors
from referee.follow.account import Account
from referee.follow.acts import explainers, take_backs
from referee.follow.acts.move_costs import far_beyond_any_move
from referee.follow.acts.shift import Shift
from referee.follow.arriving import arrivals, second_thoughts
from referee.follow.identity.association import associations
from referee.follow.ledger import Remark
from referee.follow.look import Look
from referee.follow.records import Act, Model, Sheet
from referee.follow.search import likeliest
from referee.follow.whereabouts import engaged_units, is_beside

_REMEMBERED_LOOKS = 40  # more than a player's turn
_AGREED = ("size", "pieces", "blind", "markers", "facts", "rules", "house", "leeway", "units")
Record = TypeVar("Record", Model, Sheet, Act)


@dataclass(frozen=True)
class Past:
    """A look, with the accounts as they were before it, and the best one before and after any taps that came first."""

    accounts: tuple[Account, ...]
    look: Look
    edit: tuple[Account, Account]


@dataclass(frozen=True)
class Beam:
    accounts: tuple[Account, ...] = ()  # the best first
    recent: tuple[Past, ...] = ()

    def share(self, holds: Callable[[Account], bool]) -> float:
        """How much of the weight is on the accounts of which that holds."""
        weights = [(math.exp(self.accounts[0].cost - each.cost), holds(each)) for each in self.accounts]
        return sum(weight for weight, held in weights if held) / sum(weight for weight, _ in weights)


def _is_the_same_record(mine: Record, theirs: Record) -> bool:
    """Two accounts may use one id for different acts."""
    if isinstance(mine, Act) and isinstance(theirs, Act):
        return replace(mine, before=theirs.before, touched=theirs.touched) == theirs
    return True


def _patched(own: Mapping[int, Record], old: Mapping[int, Record], new: Mapping[int, Record]) -> Mapping[int, Record]:
    """Whatever changed from `old` to `new` changes in `own` too, wherever the two had agreed."""
    if old is new:
        return own
    kept = {number: each for number, each in own.items() if number in new or number not in old}
    for number, now in new.items():
        was, mine = old.get(number), own.get(number)
        if was is None or mine == was:
            kept[number] = now
        elif mine is not None and now is not was and _is_the_same_record(mine, was):
            names = (each.name for each in fields(now) if getattr(now, each.name) != getattr(was, each.name))
            kept[number] = replace(mine, **{name: getattr(now, name) for name in names})
    return own if kept == own else kept


def _edited(account: Account, before: Account, after: Account) -> Account:
    """The account, with what players and rules did to the best one."""
    sheets = _patched(account.sheets, before.sheets, after.sheets)
    if account.turn.index < before.turn.index and sheets is not account.sheets:  # its turn has yet to end
        sheets = {unit: replace(sheet, status=account.sheet(unit).status) for unit, sheet in sheets.items()}
    parts = {name: getattr(after, name) for name in _AGREED} | {
        "sheets": sheets,
        "models": _patched(account.models, before.models, after.models),
        "acts": _patched(account.acts, before.acts, after.acts),
    }
    changed = {name: part for name, part in parts.items() if part is not getattr(account, name)}
    return account.but(**changed) if changed else account


def _of_the_same_table(game: Account, accounts: Iterable[Account]) -> tuple[Account, ...]:
    """A tap may not carry over to an account that has other models, and then that account is dropped."""

    def in_view(account: Account) -> list[int]:
        return sorted(model.track.id for model in account.models.values() if model.track and model.is_followed)

    bases = in_view(game)
    return tuple(account for account in accounts if in_view(account) == bases)


def in_step(beam: Beam, game: Account) -> tuple[Beam, tuple[Account, Account]]:
    """The beam, brought into step with the game, and the best account before and after that.

    A tap that moves the turn, or that makes, names or calls off an act, settles everything before it.
    """
    parts = {each.name: getattr(game, each.name) for each in fields(Account) if each.compare}
    if not beam.accounts:
        now = Account(**parts)
        return Beam((now,)), (now, now)
    best = beam.accounts[0]
    now = best.but(**{name: part for name, part in parts.items() if part != getattr(best, name)})

    def recent_acts(account: Account) -> set[object]:
        recent = (act for act in account.acts.values() if act.turn.round >= now.turn.round - 1)
        return {(act.id, act.told, act.arrival and act.arrival.rolled) for act in recent}

    if (now.turn, now.rules, recent_acts(now)) != (best.turn, best.rules, recent_acts(best)):
        return Beam((now,)), (now, now)
    rivals = beam.accounts[1:]
    if any(getattr(now, name) is not getattr(best, name) for name in parts):
        rivals = _of_the_same_table(now, (_edited(each, best, now) for each in rivals))
    return replace(beam, accounts=(now, *rivals)), (best, now)


def _with_deposits(account: Account) -> Account:
    """Charges for wild moves in advance, or their account would crowd out those that have paid already."""
    deposits = {unit: cost for unit in account.hosts if (cost := far_beyond_any_move(account, unit))}
    carried = (account.party(unit) for unit in account.hosts if account.party(unit).hop >= priors.LONGEST_KNOCK)
    stood = {model.id: model.rest for party in carried for model in party.shifted if model.rest}
    return account.but(deposits=deposits, stood=stood, cost=account.cost + sum(deposits.values()))


def _with_newcomers(accounts: Sequence[Account], look: Look, numbers: Iterator[int]) -> list[Account]:
    """An association that leaves bases for an arrival is kept only if one comes of it."""
    choices = [(_with_deposits(each), flag) for account in accounts for each, flag in associations(account, look)]
    reserving = {id(account) for account, is_for_an_arrival in choices if is_for_an_arrival}
    accounts = [account for account, _ in choices]
    strangers = {m.track.id: m for account in accounts for m in arrivals.fresh_strangers(account) if m.track}

    def urgency(track: int) -> tuple[bool, float]:
        """Groups first, or an account that has yet to explain one would be dropped for it. Then the larger bases, so
        that a transport is down before its passengers get out."""
        others = (model for number, model in strangers.items() if number != track)
        return not is_beside(strangers[track].footprint, others, 2 * priors.BESIDE), -strangers[track].base.reach

    for track in sorted(strangers, key=urgency):
        number, _ = next(numbers), next(numbers)  # for an arrival, and for a move that proves to have come after it
        candidates = [each for account in accounts for each in arrivals.explanations(account, track, look, number)]
        if len(candidates) == len(accounts) and track not in look.owners:
            continue
        waiting = [account for account in accounts if id(account) in reserving]
        accounts = [*likeliest(each for each in candidates if id(each) not in reserving), *waiting]
    return [account for account in accounts if id(account) not in reserving]


def _with_moves(accounts: list[Account], look: Look, numbers: Iterator[int]) -> list[Account]:
    """One unit at a time: those that only twitched, the one that was moving already, then the side in turn."""
    best = accounts[0]
    hops: dict[int, float] = {}
    for account in accounts:
        for unit in account.hosts:
            for model in (each for each in account.party(unit).shifted if each.rest):
                hop = math.dist((model.rest or model.footprint).centre, model.footprint.centre)
                hops[unit] = max(hops.get(unit, 0), hop if model.dead_odds is None else min(hop, priors.KNOCK))
    moving = [unit for unit, hop in hops.items() if hop >= priors.LONGEST_KNOCK]
    if moving:  # before any is explained, or only the readings that begin a new act would pay
        accounts = [finishing.paying_for_the_dead(account, but=moving) for account in accounts]
    for unit in sorted(hops, key=lambda u: (u in moving, u != best.acting, best.units[u].side != best.turn.side)):
        ids = next(numbers), next(numbers)
        shifts = [
            Shift(account.costing(-account.deposits.get(unit, 0)), unit, look, moving, ids) for account in accounts
        ]
        accounts = likeliest(each for shift in shifts for each in explainers.explanations(shift))
    return accounts


def _with_shifts(accounts: list[Account], look: Look, numbers: Iterator[int]) -> list[Account]:
    """A jolt pays for all its units at once, so it competes only when the other accounts have paid for them too."""
    jolted = [each for account in accounts for each in jolts.explanations(account)]
    moved = _with_moves(accounts, look, numbers)
    return likeliest([*moved, *_with_moves(jolted, look, numbers)]) if jolted else moved


def _with_departures(accounts: list[Account], look: Look) -> list[Account]:
    accounts = [each for account in accounts for each in second_thoughts.taken_off_again(account, look)]
    accounts = [take_backs.if_its_movers_vanish(second_thoughts.out_of_a_wreck(each, look)) for each in accounts]
    emptied = {u for a in accounts for u in a.hosts if departures.vanished(a, u) and not a.seen_of(u)}
    for unit in sorted(emptied):
        accounts = [each for account in accounts for each in leaving.explanations(account, unit, look)]
        accounts = sorted(accounts, key=lambda each: each.cost)[: 2 * priors.MOST_ACCOUNTS]
    return likeliest(departures.as_time_passes(departures.hidden_or_dead(each), look) for each in accounts)


def _faded(rival: Account, best: Account) -> Account:
    """A doubt about the turn, or about who has moved in it, is settled by later acts. Any other only takes up room."""
    is_alike = (rival.turn.index, rival.moved_this_turn) == (best.turn.index, best.moved_this_turn)
    return rival.costing(priors.FADING * is_alike)


def _is_only_miscounting(rival: Account, best: Account) -> bool:
    """Whether it tells the same turn's story under another round's number, which nothing on the table can settle.

    It could then only take the lead by luck. The first round is the exception, since nothing may arrive in it.
    """
    is_alike = rival.turn.side == best.turn.side and rival.moved_this_turn == best.moved_this_turn
    return is_alike and bool(best.moved_this_turn) and 1 < best.turn.round != rival.turn.round


def _doubting_the_round(best: Account, rivals: Sequence[Account]) -> Account:
    """Only the players can settle that, so they are told."""
    credible = (rival for rival in rivals if rival.cost < best.cost + priors.WORTH_SAYING)
    if not (rival := next((each for each in credible if _is_only_miscounting(each, best)), None)):
        return best
    text = f"This may be round {rival.turn.round}, and not round {best.turn.round}. If so, tap the turn to correct it"
    return best.saying(Remark(text, 0, amber=True))


def _noting_rivals(account: Account, accounts: Sequence[Account]) -> Account:
    """Notes which of its moves others do without. Those may be dropped before the unit's next move bears them out."""

    def has_scouted(rival: Account, unit: int) -> bool:
        """Such a rival has the move too, and `unlisted.after_opening_moves` can come back to it."""
        return bool((act := rival.latest_act(unit)) and act.turn.first is None)

    same_turn = [each for each in accounts if each.turn.index == account.turn.index]
    noted = {key: cost for key, cost in account.unless_unmade.items() if key[0] in account.acts}
    for unit in {unit for each in same_turn for unit in account.moved_this_turn - each.moved_this_turn}:
        act = account.latest_act(unit)
        without = (each for each in same_turn if unit not in each.moved_this_turn and not has_scouted(each, unit))
        if act and (rival := min(without, key=lambda each: each.cost, default=None)):
            noted[act.id, act.touched] = max(rival.cost - account.cost, 0)
    return account.but(unless_unmade=noted)


def _through(accounts: Sequence[Account], look: Look) -> tuple[Account, ...]:
    look = replace(look)  # with no measurements, so that those kept with the past take no memory
    # No account uses an id that another has used.
    numbers = count(max(look.first_act, *(each.counts.acts + 1 for each in accounts)))
    models = max(each.counts.models for each in accounts)
    notes = {"remarks": (), "acted": frozenset(), "kept_back": {}, "engaged": engaged_units(accounts[0])}
    fresh = [each.but(counts=replace(each.counts, models=models), **notes) for each in accounts]
    carried = _with_departures(_with_shifts(_with_newcomers(fresh, look, numbers), look, numbers), look)
    best, *others = (_noting_rivals(account, carried) for account in carried)
    rivals = [other for other in others if not _is_only_miscounting(other, best)]
    best = _doubting_the_round(best, others)
    return (best, *(_faded(rival, best).sharing_with(best) for rival in rivals))


def advanced(beam: Beam, game: Account, look: Look) -> Beam:
    beam, edit = in_step(beam, game)
    look = replace(look, first_act=max(each.counts.acts for each in (game, *beam.accounts)) + 1)
    past = Past(beam.accounts, look, edit)
    return Beam(_through(beam.accounts, look), (*beam.recent[1 - _REMEMBERED_LOOKS :], past))


def read_again(
    beam: Beam,
    game: Account,
    first: int,
    told: Callable[[Look], Look] = lambda look: look,
    tap: Callable[[Account], Account | None] = lambda account: account,
) -> Beam | None:
    """Reads the recent past again from index `first`, as if `tap` had come first and each look been `told` more.

    None if that rules out every account.
    """
    beam, last_edit = in_step(beam, game)
    agreed = {name: getattr(game, name) for name in _AGREED}
    accounts = [each for account in beam.recent[first].accounts if (each := tap(account.but(**agreed)))]
    if not accounts:
        return None
    recent = list(beam.recent[:first])
    for index, past in enumerate(beam.recent[first:]):
        if index:
            accounts = [_edited(each, *past.edit).but(**agreed) for each in accounts]
        recent.append(Past(tuple(accounts), told(past.look), past.edit))
        accounts = list(_through(accounts, recent[-1].look))
    edited = _of_the_same_table(game, (_edited(each, *last_edit) for each in accounts))
    return Beam(edited, tuple(recent)) if edited else None
