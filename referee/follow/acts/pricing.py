"""Says what one reading of a unit's move costs, a step at a time, and records it in its account."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

from referee.follow import finishing, priors
from referee.follow.account import Account
from referee.follow.acts import opening_moves
from referee.follow.acts.move_costs import Measuring, found, overstep, priced
from referee.follow.acts.trips import kind_of, trip_of, with_doubtful_enemies_hidden
from referee.follow.ledger import Finding
from referee.follow.look import Look
from referee.follow.records import Act
from referee.follow.search import Candidate, Explanation
from referee.follow.whereabouts import accounted_for, put_back
from referee.rules.core.board import MOVEMENT
from referee.rules.core.ruling import Ruling, breaches
from referee.rules.movement.kinds import FELL_BACK, Kind, Trip
from referee.rules.movement.manoeuvres import SURGE
from referee.rules.movement.rulings import least_over


class Pricing:
    """Prices one unit's moves at one look. `moving` are the units on the move, and `hop` is how far it has gone."""

    def __init__(self, account: Account, unit: int, look: Look, moving: set[int], hop: float) -> None:
        self._account, self._unit, self._look, self._moving, self._hop = account, unit, look, moving, hop
        self._trips: dict[Hashable, Measuring] = {}

    def rarity(self, act: Act) -> float:
        """The cost of the unit making such an act at all, whenever and however it does."""
        if act.told:
            return priors.USING_AN_ABILITY * len(act.uses)
        if not act.unlisted:
            usual = kind_of(self._account, act).when.rarity or 0
            return usual - priors.PROMPTED_BY_LOSSES if self._answers_its_losses(act) else usual
        account = self._account
        if act.turn.first is None:
            return opening_moves.rarity(account, self._unit, but=act.id)
        army = [unit for unit in account.hosts if account.units[unit].side == account.units[self._unit].side]
        earlier = [each for each in account.acts.values() if each.unit in army and each.id != act.id]
        users = {each.unit for each in earlier if each.unlisted and each.turn.first is not None}
        if self._unit in users:
            return priors.UNLISTED - priors.USED_BEFORE
        if any(account.units[unit].can(does) for unit in army for does in ("move", "surge")):
            return priors.UNLISTED  # a list that names some such abilities mostly names them all
        return priors.UNLISTED - min(priors.EACH_SHOWN_BY_THE_ARMY * len(users), priors.USED_BEFORE)

    def _answers_its_losses(self, act: Act) -> bool:
        """Whether it is the sort of move that casualties set off, by a unit that has had some in that turn."""
        is_a_flight = FELL_BACK in act.leaves and act.turn.phase != MOVEMENT
        lost = (model for model in self._account.party(self._unit).lost if model.gone_in == act.turn.index)
        has_losses = any(model.status == "casualty" or model.dead_odds is not None for model in lost)
        return has_losses and (is_a_flight or act.kind == SURGE)

    def unprompted(self, act: Act) -> float:
        """The cost of the act being put right, if it is at fault and nobody was told.

        Where the whole unit was seen to be put down like that, the fault was made, and so is not refunded.
        """
        finding = self._account.findings.get(act.id)
        if not (finding and finding.is_fault) or self._unit in self._look.called_out:
            return 0
        trip = finding.judged and finding.judged.trip
        was_made = trip and not (trip.has_stragglers or trip.board.squad.hidden)
        return max(priors.UNPROMPTED, finding.cost - self.rarity(act) if was_made else 0)

    def _worsening(self, act: Act, now: Finding) -> float:
        """The cost of players answering a ruling by going farther wrong. More likely they have begun another act."""
        was, is_a_move = self._account.findings.get(act.id), self._hop >= priors.LONGEST_KNOCK
        if not (was and was.judged and now.judged and is_a_move and self._unit in self._look.called_out):
            return 0
        before, after = (overstep(breaches(each.rulings)) for each in (was.judged, now.judged))
        return priors.MADE_WORSE if after > before + priors.KNOCK else 0

    @cached_property
    def _before_the_enemy_moved(self) -> Account | None:
        """The table as this unit found it, if it went first and an enemy has moved at the same look."""
        account, side = self._account, self._account.units[self._unit].side
        enemies = (
            model for unit in self._moving if account.units[unit].side != side for model in account.seen_of(unit)
        )
        stood = {model.id: account.stood[model.id] for model in enemies if model.id in account.stood}
        return put_back(account, stood) if stood else None

    def measuring(self, act: Act, went_first: bool = False) -> Measuring:
        account = (went_first and self._before_the_enemy_moved) or self._account
        key = (act.id, act.turn, act.roll, act.reach, act.kind if account.squad(self._unit).lifted else "", went_first)
        if key not in self._trips:
            self._trips[key] = Measuring(trip_of(account, act), self._look, went_first)
        return self._trips[key]

    def _by_the_dice(self, act: Act, kind: Kind, trip: Trip) -> float:
        count, roll = kind.dice(trip.board).count, self._look.rolls.get(act.id, ())
        if act.id not in self._account.acts:
            return priors.ITS_DICE_THROWN if count == self._look.dice.get(self._account.units[self._unit].side) else 0
        is_beyond = count and count == len(roll) and least_over(kind, replace(trip, roll=roll)) > 0
        return priors.BEYOND_ITS_THROW if is_beyond else 0

    def paid(self, act: Act) -> float:
        """What the act has cost its account so far, as whatever kind it seemed."""
        finding = self._account.findings.get(act.id)
        return finding.cost if finding and act.id in self._account.acts else 0

    def priced(self, act: Act, timing: float, group: Hashable, more: Sequence[Ruling] = ()) -> Explanation:
        """The explanation that the unit made this act, at a moment that costs `timing`. `more` are further breaches."""
        account, group, turn = self._account, (id(self), group), max(act.turn.index, self._account.turn.index)
        rarity = self.rarity(act)
        base = account.cost + timing + rarity - self.paid(act)

        def bound(cost: float, further: Callable[[], list[Candidate]]) -> Explanation:
            return Explanation(cost, further, group, turn)

        def in_either_order() -> list[Candidate]:
            return [
                *begin(self.measuring(act)),
                *(begin(self.measuring(act, True)) if self._before_the_enemy_moved else ()),
            ]

        def begin(measuring: Measuring) -> list[Candidate]:
            kind = kind_of(account, act)
            trip = measuring.trip
            if not trip.places or not (act.told or kind.offered(trip.board)):
                return []
            if act.unlisted and (least_over(kind, trip) > 0 or account.system.melee.foes(trip.board)):
                return []
            shortness = 0 if act.told else measuring.shortness
            start = base + shortness + self._by_the_dice(act, kind, trip)
            return go_on(priced(account, act, measuring, more), start, rarity + shortness)

        def go_on(steps: Iterator[float | Finding], start: float, rarity: float, known: float = 0) -> list[Candidate]:
            step = next(each for each in steps if isinstance(each, Finding) or each > known)
            if not isinstance(step, Finding):
                return [bound(start + step, partial(go_on, steps, start, rarity, step))]
            cost, finding = start + step.cost, replace(step, cost=step.cost + rarity)
            cost += self._worsening(act, step) if step.is_fault else self.unprompted(act)
            return [bound(cost, lambda: [self._made(act, finding, cost)])]

        return bound(base + min(priors.ITS_DICE_THROWN * bool(self._look.dice), 0), in_either_order)

    def as_another_kind(self, act: Act, kind: Kind) -> Account | None:
        """The account in which an earlier move, as it was measured then, was of that kind. None if that is a fault."""
        account, other = self._account, replace(act, kind=kind.id, uses=kind.uses, leaves=kind.leaves, finished=True)
        was = account.findings.get(act.id)
        if not (was and was.judged):
            return None
        as_seen = was.judged.trip
        for trip, doubt in ((as_seen, 0), (with_doubtful_enemies_hidden(account, as_seen), priors.MISTAKEN)):
            finding = found(account, other, measuring := Measuring(trip, self._look))
            if not finding.is_fault:
                finding = replace(finding, cost=finding.cost + self.rarity(other) + measuring.shortness + doubt)
                return account.with_act(replace(other, finished=act.finished), finding).costing(finding.cost - was.cost)
        return None

    def _made(self, act: Act, finding: Finding, cost: float) -> Account:
        """The account with the act in it. A new act shows that the other units have finished theirs."""
        account = (self._account.busy_with(self._unit) if self._hop > priors.LONGEST_JUMP else self._account).but(
            cost=cost
        )
        if act.id not in account.acts:
            account = finishing.with_hindsight(account, act, but=self._moving)
            account = finishing.finished(account, but=self._moving - {self._unit})
            account = finishing.played_on(account, act.turn, self._moving)
        if act.told:
            account = account.with_sheet(self._unit, intent=None)
        return accounted_for(account.with_act(act, finding), account.seen_of(self._unit))
