"""Finds the likeliest accounts among many explanations, without working out those that cannot be among them."""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import count

from referee.follow import priors
from referee.follow.account import Account


@dataclass(frozen=True)
class Explanation:
    """It costs at least `cost`. `further` works out more of it: all of it, better bounds, or nothing if it cannot be.

    Of those that share a `group`, only the cheapest is wanted.
    """

    cost: float
    further: Callable[[], Iterable[Explanation | Account]]
    group: Hashable = None
    turn: int | None = None  # the index of the turn that it leads to, if that is known already


Candidate = Explanation | Account


def _future(account: Account) -> Hashable:
    """All that bears on what comes next. Of two accounts that agree in this, the dearer can never catch up."""
    current = (act for act in account.acts.values() if act.turn.index == account.turn.index)
    done = frozenset((act.unit, act.leaves if act.finished else act.kind, act.unlisted) for act in current)
    return account.turn, done, account.head_count


def _latest_reading(account: Account) -> Hashable:
    act = account.last_touched
    finding = act and account.findings.get(act.id)
    return account.turn, act and (act.unit, act.kind), finding and finding.is_fault


def likeliest(candidates: Iterable[Candidate]) -> list[Account]:
    """The accounts that are worth keeping, the best first."""
    order = count()
    queue = [(each.cost, next(order), getattr(each, "group", None), each) for each in candidates]
    heapq.heapify(queue)
    kept: dict[Hashable, Account] = {}
    spare: list[Account] = []
    filled, by_turn, by_reading, limit = set(), Counter[int | None](), Counter[Hashable](), math.inf

    def keep(account: Account) -> None:
        has_room = len(kept) < priors.MOST_ACCOUNTS and by_turn[account.turn.index] < priors.MOST_IN_ONE_TURN
        if has_room and kept.setdefault(_future(account), account) is account:
            by_turn[account.turn.index] += 1
            by_reading[_latest_reading(account)] += 1

    def is_too_dear(cost: float, turn: int | None) -> bool:
        """A doubt about the turn is worth more patience, since every later act in it is more evidence."""
        if cost <= limit:
            return False
        return turn is None or by_turn[turn] > 0 or all(turn > each.turn.index for each in kept.values())

    while queue and queue[0][0] <= limit + priors.FOR_AN_EARLIER_TURN and len(kept) < priors.MOST_ACCOUNTS:
        cost, _, group, candidate = heapq.heappop(queue)
        turn = candidate.turn.index if isinstance(candidate, Account) else candidate.turn
        is_beaten = group in filled and isinstance(candidate, Explanation)
        if is_beaten or is_too_dear(cost, turn) or by_turn[turn] >= priors.MOST_IN_ONE_TURN:
            continue
        if isinstance(candidate, Explanation):
            for further in candidate.further():
                heapq.heappush(queue, (further.cost, next(order), getattr(further, "group", group), further))
            continue
        filled |= {group} - {None}
        limit = min(limit, candidate.cost + priors.WORTH_KEEPING)
        if by_reading[_latest_reading(candidate)] < priors.MOST_ALIKE:
            keep(candidate)
        else:
            spare.append(candidate)
    for account in spare:
        keep(account)
    return sorted(kept.values(), key=lambda account: account.cost)
