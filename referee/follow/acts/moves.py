"""Explains a unit's bases that have shifted: a knock, a move taken back, more of its last act, or a new act."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

from referee.follow import dead_pile, departures, finishing, leaving, priors, sidelines
from referee.follow.account import Account
from referee.follow.acts import arrivals, opening_moves
from referee.follow.acts.pricing import Pricing
from referee.follow.acts.timing import Timing, has_begun, position
from referee.follow.acts.trips import kind_of, longest_move
from referee.follow.ledger import Remark
from referee.follow.look import Look
from referee.follow.party import has_shifted
from referee.follow.records import Act, Model, Turn
from referee.follow.search import Candidate, Explanation
from referee.follow.whereabouts import accounted_for, doubted, is_beside
from referee.rules.core.ruling import Ruling, breaches, tape
from referee.rules.movement.kinds import CHARGED, FELL_BACK, Kind
from referee.rules.movement.manoeuvres import EXTRA_MOVE, FREE_MOVE, SURGE
from referee.rules.movement.rulings import least_over
from tabletop.pairing import cheapest_pairs, distances
from tabletop.shapes import Footprint, inches

_AN_INCH = inches(1)
_A_FEW = 3  # models
_LONGEST_UNLISTED = inches(8)  # of the usual abilities' moves, unless the unit's Move is more


class Shift:
    """One unit's shifted bases, in one account. Each public method is one explainer."""

    def __init__(self, account: Account, unit: int, look: Look, moving: Collection[int], number: int) -> None:
        """`moving` are all the units that are on the move at this look, and `number` is the id for a new move."""
        self.account, self.unit, self.look, self._moving, self._number = account, unit, look, {*moving, unit}, number
        self.models, self.latest = account.party(unit).shifted, account.latest_act(unit)
        own = [model for model in account.models_of(unit, "on_table", "hidden", "unseen") if _has_a_start(model)]
        if all(model.dead_odds is None for model in self.models):  # none has come back, so it had none in a hand
            own = [model for model in own if not _has_plainly_died(model)]
        self.starts = {model.id: model.rest for model in own if model.rest}
        anchors = {model.id: model.anchor or self.starts[model.id] for model in own}
        self.hop, self.drift = longest_move(self.models, self.starts), longest_move(self.models, anchors)
        if self.hop < _AN_INCH and self.drift >= priors.LONGEST_KNOCK:
            self.starts = anchors
        elif self.hop >= priors.LONGEST_KNOCK:  # a base that was knocked, or misplaced, is measured the kinder way
            self.starts |= {m.id: _nearer(self.starts[m.id], anchors[m.id], m) for m in self.models}
        self._intent, self._is_mending = account.sheet(unit).intent, unit in look.called_out
        self._pricing = Pricing(account, unit, look, self._moving, self.hop)

    @cached_property
    def _timing(self) -> Timing:
        return Timing(self.account, self.unit, self.look)

    @cached_property
    def _is_at_work(self) -> bool:
        """Whether the unit is in the middle of an act. If so, even a small shift is part of it."""
        act = self.latest
        is_under_way = act and not act.finished and act.id not in self.look.waived and not self._timing.losses
        return self._is_mending or bool(is_under_way)

    @property
    def _is_only_a_twitch(self) -> bool:
        """Whether the shift is too slight to be worth weighing as an act, which would only crowd the beam."""
        if (length := max(self.hop, self.drift)) < priors.KNOCK:
            return True
        is_slight = length <= priors.LONGEST_JUMP and len(self._far) <= max(len(self.starts) // _A_FEW, 1)
        hands_are_elsewhere = len(self._moving) > 1
        return is_slight and not self._intent and (hands_are_elsewhere or priors.is_jumpy(self.account.camera))

    @cached_property
    def _far(self) -> list[Model]:
        """Those that have shifted by more than a sleeve would."""
        return [m for m in self.models if m.rest and math.dist(m.rest.centre, m.footprint.centre) >= priors.KNOCK]

    def explanations(self) -> Iterator[Candidate]:
        if not self.models:
            yield self.account
            return
        yield from self.knocked()
        if self._is_only_a_twitch and not self._is_mending:
            return
        yield from self.found_elsewhere()
        yield from self.laid_aside()
        yield from self.parked()
        yield from self.brought_on()
        yield from self.mistaken()
        if self.latest and self.latest.arrival:
            yield from arrivals.placed_again(self.account, self.latest, self.models, self.hop, self.look)
        elif self.latest:
            yield from self.taken_back(self.latest)
            yield from self.more_of(self.latest)
            yield from self.after_a_slip(self.latest)
            yield from self.after_a_plain_move(self.latest)
            yield from self.after_scouting(self.latest)
        if max(self.hop, self.drift) >= priors.KNOCK:
            yield from self.new_acts()
            yield from self.unlisted()
            yield from self.unlisted_before_the_battle()
        yield Explanation(self.account.cost + priors.MIXED_UP, lambda: [self.beyond_telling()])

    def knocked(self) -> Iterator[Account]:
        account, far = self.account, self._far
        if self.drift >= priors.LONGEST_KNOCK or (self._is_mending and not far):
            return
        cost = 0.0
        if far and self.drift >= priors.KNOCK:  # or else they have been put back
            cost = (
                priors.KNOCKED
                + priors.EACH_FURTHER_KNOCKED * (len(far) - 1)
                + priors.KNOCKED_HARD * len(far) * (self.hop > _AN_INCH)
            )
        if self._is_at_work and self.drift >= priors.KNOCK:
            cost += max(priors.jump(account.camera, len(self.starts)) - priors.KNOCKED, 0)
        elif self._is_mending:
            cost += priors.KNOCKED
        if len(far) == 1 and cost and self._moving - {self.unit}:
            account = account.but(camera=replace(account.camera, jumps=account.camera.jumps + 1))
        if min(self.hop, self.drift) > _AN_INCH and all(model.dead_odds is None for model in far):
            account = account.saying(Remark(self._asking_to_put_it_back(), self.unit))
        elif self.hop > _AN_INCH and self.drift < priors.KNOCK:
            account = account.saying(Remark("The model is back in its place", self.unit))
        yield account.with_models(replace(model, rest=model.footprint) for model in self.models).costing(cost)

    def _asking_to_put_it_back(self) -> str:
        if len(self._far) == len(self.starts) and self._timing.is_its_turn:  # so it may as well be a short move
            return f"It has shifted {tape(self.hop)}. If that was a knock, put it back"
        return f"A model was knocked {tape(self.hop)}. Put it back"

    def found_elsewhere(self) -> Iterator[Account]:
        """Models that were out of view may have moved at any time since. Those taken for dead may have been healed."""
        others = [model for model in self.account.seen_of(self.unit) if model not in self.models]

        def is_excused(model: Model) -> bool:
            if model.dead_odds is None:
                return math.dist(self.starts[model.id].centre, model.footprint.centre) < priors.KNOCK
            return model.dead_odds < 0 or (not self._is_at_work and is_beside(model.footprint, others))

        if any(model.dead_odds is not None for model in self.models) and all(map(is_excused, self.models)):
            in_view_soon = self._is_at_work and all(m.changed_at >= self.account.camera.looks - 1 for m in self.models)
            cost = priors.miss(self.account.camera) if in_view_soon else priors.FOUND_ELSEWHERE
            yield accounted_for(self.account, self.models).costing(cost)

    def laid_aside(self) -> Iterator[Candidate]:
        if with_its_dead := dead_pile.added_to(self.account, self.unit, self.models):
            yield from self._instead(with_its_dead).explanations()

    @property
    def _is_beyond_its_move(self) -> bool:
        return self.hop > (self.account.units[self.unit].move or 0) + priors.LONGEST_KNOCK

    def parked(self) -> Iterator[Account]:
        """The unit has left the table alive, though its bases are still in view."""
        is_worth_trying = self._is_beyond_its_move or departures.vanished(self.account, self.unit)
        if is_worth_trying and (off := sidelines.taken_off(self.account, self.unit, self.models)):
            yield from leaving.alive(off, self.unit, self.look)

    def brought_on(self) -> Iterator[Explanation]:
        """The unit was taken to be in play, but it was only waiting at the table's edge."""
        account, is_on_its_way = self.account, self._is_at_work and self.latest and not self.latest.arrival
        was_by_the_edge = (sidelines.is_by_the_edge(account, start) for start in self.starts.values())
        if self._is_beyond_its_move and not is_on_its_way and all(was_by_the_edge):
            from_the_edge = partial(arrivals.from_the_edge, account, self.unit, self.look, self._number + 1)
            yield Explanation(account.cost + priors.PARKED, from_the_edge)

    def mistaken(self) -> Iterator[Explanation]:
        """The base that went farthest may never have been this unit's, if the camera has ever lost that model."""
        account = self.account

        is_new = (m for m in self.models if m.dead_odds is not None or m.changed_at == account.camera.looks)
        suspects = [m for m in (self.models if len(self.models) == 1 else is_new) if account.may_be_mistaken(m)]
        is_vouched_for = self._is_mending or self.unit in self.look.owners.values()
        if suspects and len(account.seen_of(self.unit)) > 1 and not is_vouched_for:
            farthest = max(suspects, key=lambda each: math.dist(self.starts[each.id].centre, each.footprint.centre))
            without = account.with_models([doubted(account, farthest)]).costing(priors.MISTAKEN)
            yield Explanation(without.cost, lambda: self._instead(without).explanations())

    def beyond_telling(self) -> Account:
        """Where bases are missed, a move that makes no sense more likely shows that models have been mixed up."""
        account = self.account
        if not account.camera.hidden or self.unit in self.look.owners.values():
            return accounted_for(account, self.models).costing(priors.INEXPLICABLE)
        said = Remark("The referee cannot tell what this move was, and has not ruled on it", self.unit, amber=True)
        cost = priors.MIXED_UP + priors.EACH_FURTHER_MIXED_UP * (len(self.models) - 1)
        return account.with_models(doubted(account, m) for m in self.models).saying(said).costing(cost)

    def _instead(self, account: Account) -> Shift:
        return Shift(account, self.unit, self.look, self._moving, self._number)

    def taken_back(self, act: Act) -> Iterator[Account]:
        """The models are back where the act began. Only lifting the one that went too far does not count."""
        account, places = self.account, [start.centre for start in act.starts.values()]
        standing = [model for model in account.seen_of(self.unit) if model.id in act.starts]
        if not standing or (act.turn.index != account.turn.index and not self._is_mending):
            return
        lifted = [model for model in account.models_of(self.unit, "unseen") if model.id in act.starts]
        if self._is_mending and 0 < len(self.models) <= sum(has_shifted(act.starts[m.id], m.footprint) for m in lifted):
            return
        misses = [min(math.dist(m.footprint.centre, at) for at in places) - m.footprint.error for m in standing]
        astray = sum(miss > (priors.LONGEST_JUMP if self._is_at_work else priors.KNOCK) for miss in misses)
        # Look-alikes swap places, so any of them may now stand where one began that nobody saw.
        unseen_starts = sum(m.id not in act.starts for m in account.party(self.unit).perhaps_alive)
        may_be_misplaced = bool(account.camera.hidden) and len(misses) > _A_FEW
        if astray > self._is_mending * min(max(unseen_starts, may_be_misplaced), len(misses) // 2):
            return
        cost = priors.SLOPPILY_PUT_BACK if sum(miss > priors.KNOCK for miss in misses) * 2 >= len(misses) else 0
        cost += 0 if self._is_at_work else priors.TAKEN_BACK_LATE + self._timing.within_the_turn(act.turn.phase)
        is_superseded = position(account, self._timing.at_this_moment) > position(account, act.turn)
        cost += priors.ONCE_DICE_HAVE_DECIDED * (is_superseded and not self._is_at_work)
        cost += priors.FOUND_ELSEWHERE * astray
        said = Remark("The move is taken back", self.unit, takes_back=act.id)
        if FELL_BACK in act.leaves and not self._is_at_work:
            said = replace(said, text=f"{said.text}, unless it has charged back in after falling back", amber=True)
        out_of_view = (*account.hidden_of(self.unit), *departures.vanished(account, self.unit))
        account = account.with_models(_on_vacant_starts(act, standing, out_of_view))
        if act.told and not act.unlisted and (act.roll or not self._is_mending):  # its dice stand
            account = account.with_sheet(self.unit, intent=act.intent)
        account = accounted_for(account, account.seen_of(self.unit)).busy_with(self.unit).saying(said)
        account = account.with_models(_anchored(account.models[m.id], act.starts.values()) for m in standing)
        refund = max(self._pricing.paid(act) - self._pricing.rarity(act), 0)  # it was tried, however rare
        account = account.costing(cost + self._pricing.unprompted(act) - refund)
        yield finishing.unmade(account, act)
        yield account.without_act(act).costing(priors.FADING)  # a move that was tried may show how far play has got

    @cached_property
    def _kinds(self) -> list[Kind]:
        moves = [way for way in self.account.ways(self.unit) if isinstance(way, Kind)]
        if self._intent:
            return [kind for kind in moves if kind.id == self._intent.kind and kind.when.slot == self._slot_named]
        return [kind for kind in moves if kind.when.rarity is not None]

    @property
    def _slot_named(self) -> str:
        return self.account.system.kinds[self._intent.kind].when.slot if self._intent else ""

    def more_of(self, act: Act) -> Iterator[Explanation]:
        account, own, timing = self.account, kind_of(self.account, act), self._timing
        is_this_turn = act.turn.index == account.turn.index
        twice = [m for m in self.models if m.id in act.starts and has_shifted(act.starts[m.id], self.starts[m.id])]
        farther = 0 if self._is_mending else longest_move(twice, self.starts)
        is_over = CHARGED in act.leaves and timing.losses and not account.system.alternating and farther > _AN_INCH
        is_this_turn = is_this_turn and not (own.when.before_the_game and has_begun(account))
        if not (self._is_mending or (is_this_turn and (self._intent or not is_over))):
            return
        again = (act.finished or bool(timing.losses)) and farther > priors.LONGEST_KNOCK
        cost = self._mending(act, is_this_turn) if self._is_mending else self._going_on(act, farther, again)
        starts = {m.id: self.starts[m.id] for m in self.models if m.dead_odds is None or _has_plainly_died(m)}
        starts |= act.starts
        touched = account.counts.changes + 1 if self.hop >= priors.KNOCK else act.touched
        going_on = replace(act, starts=starts, touched=touched)
        if act.unlisted or (act.told and not self._intent):
            if own.when.phases or not act.finished or self._is_mending:
                yield self._pricing.priced(going_on, cost, "more")
            return
        for kind in (each for each in self._kinds if each.when.slot == own.when.slot):
            if kind.when.phases or not self._intent:  # an ability that is named again gives another move
                as_kind = self._as(going_on, kind)
                second = self._second_move(kind, act) if again else []
                yield self._pricing.priced(as_kind, cost, "more", second)

    def _mending(self, act: Act, is_this_turn: bool) -> float:
        """The cost of more of an act that has been called out, which is nothing if it comes at once."""
        if not is_this_turn:
            return priors.GOING_ON_AGAIN
        return priors.ADJUSTING if self.hop >= priors.KNOCK and self.account.is_long_past(act) else 0

    def _going_on(self, act: Act, farther: float, again: bool) -> float:
        """The cost of more of an act. Models that had moved in it go `farther`, and `again` is after it seemed over."""
        timing, has_a_phase = self._timing, kind_of(self.account, act).when.phases
        cost = priors.GOING_ON_AGAIN if again else priors.ADJUSTING if act.finished else 0
        cost += priors.LONG_AFTERWARDS * (act.finished and not again and self.account.is_long_past(act))
        cost += priors.MOVED_TWICE if farther > priors.LONGEST_KNOCK and not again else 0
        if has_a_phase and (again or act.turn.phase == self.account.turn.phase or farther > _AN_INCH):
            after_losses = priors.MOVING_AFTER_LOSSES if again and timing.losses else 0
            cost += timing.within_the_turn(act.turn.phase) + after_losses
        elif timing.losses and farther > _AN_INCH:
            cost += priors.MOVING_AFTER_LOSSES
        return cost

    def _second_move(self, kind: Kind, act: Act) -> list[Ruling]:
        """Only a plain move can be taken up again, to spend what is left of it."""
        plain = self.account.system.plain_move
        is_the_same = kind.id == plain.id or (kind.id == act.kind and not kind.slip_of)
        if self._intent or is_the_same or kind.when.slot != plain.when.slot:
            return []
        return [Ruling("GEN-2", "illegal", "It has made its move already in this turn")]

    def _as(self, act: Act, kind: Kind) -> Act:
        act = replace(act, kind=kind.id, uses=kind.uses, leaves=kind.leaves)
        return replace(act, told=True, roll=self._intent.roll, reach=self._intent.reach) if self._intent else act

    def _new_act(self, kind: Kind, turn: Turn) -> Act:
        before, touched = self.account.turn, self.account.counts.changes + 1
        act = Act(
            self._number, self.unit, kind.id, turn, before, kind.leaves, self.starts, uses=kind.uses, touched=touched
        )
        return self._as(act, kind) if self._intent else act

    def after_a_slip(self, act: Act) -> Iterator[Explanation]:
        """A slight or doubtful move must not use up the unit's turn, since it may never have been its move."""
        finding = self.account.findings.get(act.id)
        if not (finding and finding.judged and act.finished) or act.told or self._is_mending:
            return
        trip, length = finding.judged.trip, finding.judged.longest.measured or 0
        is_slight = length < (priors.BESIDE if len(trip.places) == 1 < len(self.starts) else priors.LONGEST_KNOCK)
        cost = priors.ONLY_A_SLIP if is_slight else self.account.unless_unmade.get((act.id, act.touched), math.inf)
        if cost < math.inf and act.turn.index == self.account.turn.index and self.hop >= priors.LONGEST_KNOCK:
            yield from self._instead(self.account.without_act(act).costing(cost)).new_acts()

    def after_a_plain_move(self, act: Act) -> Iterator[Explanation]:
        """What seemed a longer move or a retreat may have been a plain move, which leaves the unit free to charge."""
        account, plain = self.account, self.account.system.plain_move
        is_barring = kind_of(account, act).when.slot == plain.when.slot and act.leaves != plain.leaves
        is_open = act.turn.index == account.turn.index and not (act.told or act.unlisted or self._is_mending)
        if not (is_barring and is_open) or self.hop < priors.KNOCK:
            return

        def going_on(kind: Kind) -> Iterator[Explanation]:
            if reread := self._pricing.as_another_kind(act, kind):
                yield from (each for each in self._instead(reread).new_acts() if each.turn == act.turn.index)

        for kind in (each for each in self._kinds if each.id == plain.id):
            yield Explanation(account.cost, partial(going_on, kind), turn=act.turn.index)

    def after_scouting(self, act: Act) -> Iterator[Explanation]:
        """A unit that moves again in the first round may have made its first move before the battle."""
        account = self.account
        is_a_second_move = act.finished and not (act.unlisted or self._is_mending) and self.hop >= priors.LONGEST_KNOCK
        is_in_time = account.system.alternating and account.turn.index == 0 and account.idle_share() > 0
        is_too_late = bool(self._timing.losses) or opening_moves.players_have_begun(account, self.look)
        if is_too_late or not (is_a_second_move and is_in_time):
            return
        if earlier := opening_moves.made_before_the_battle(account, act):
            yield from self._instead(earlier).new_acts()

    def _slot_is_free(self, kind: Kind, turn: Turn) -> bool:
        """A unit that was forgotten can go back to an earlier phase, but not one that has acted since."""
        account = self.account
        own = [act for act in account.acts_of(self.unit) if act.turn.index == turn.index and not act.unlisted]
        if kind.when.phases and any(position(account, act.turn) > position(account, turn) for act in own):
            return False
        return all(account.way_of(act).when.slot != kind.when.slot for act in own)

    def new_acts(self) -> Iterator[Explanation]:
        latest_slot = self.latest and not self.latest.arrival and self.account.way_of(self.latest).when.slot
        for kind in self._kinds:
            is_named_afresh = self._intent and not (kind.when.phases and kind.when.slot == latest_slot)
            for turn, cost in self._timing.of(kind.when):
                if is_named_afresh or self._slot_is_free(kind, turn):
                    act = self._new_act(kind, turn)
                    is_after_scouting = self.latest and self.latest.unlisted and self.account.turn.first is None
                    cost += self._timing.straight_again() if is_after_scouting else 0
                    cost += self._timing.being_next(kind.when, turn) if self.hop >= priors.LONGEST_KNOCK else 0
                    yield self._pricing.priced(act, cost + self._faintness, (kind.when.slot, turn))

    @cached_property
    def _faintness(self) -> float:
        """The cost of a new act showing itself in so little."""
        if 2 * len(self.models) > len(self.starts) or (self.hop >= priors.BESIDE and len(self.models) > 1):
            return 0
        were_hidden = all(model.dead_odds is not None and model.dead_odds < priors.KNOCKED for model in self.models)
        return priors.MOVED_UNSEEN * were_hidden + priors.TWO_AT_ONCE * (len(self._moving) > 1)

    def unlisted(self) -> Iterator[Explanation]:
        """A move that only an ability could give, by a unit that is known to have none for it."""
        account, timing = self.account, self._timing
        if self._intent or account.turn.first is None or self._has_a_listed_move():
            return
        untimely = 0 if timing.suits_an_ability else priors.UNLISTED_AND_UNTIMELY - priors.UNLISTED
        untimely += timing.straight_again() + self._faintness
        for name in (EXTRA_MOVE,) if timing.is_its_turn else (EXTRA_MOVE, SURGE):
            kind = account.system.kinds[name]
            assert isinstance(kind, Kind)
            reach = max(account.units[self.unit].move or 0, _LONGEST_UNLISTED)
            act = replace(self._new_act(kind, timing.at_this_moment), unlisted=True, reach=reach)
            yield self._pricing.priced(act, untimely + (name == SURGE), "unlisted")

    def unlisted_before_the_battle(self) -> Iterator[Explanation]:
        """Scouting or redeploying, which would otherwise be taken to show who has the first turn."""
        account = self.account
        if self._intent or has_begun(account) or (self.latest and not self.latest.finished):
            return
        if opening_moves.players_have_begun(account, self.look):
            return
        if any(kind.when.before_the_game and kind.offered(account.board(self.unit)) for kind in self._kinds):
            return
        for name, reach in opening_moves.reaches(account, self.unit).items():
            kind = account.system.kinds[name]
            assert isinstance(kind, Kind)
            act = replace(self._new_act(kind, account.turn), unlisted=True, reach=reach)
            yield self._pricing.priced(act, self._faintness + priors.REDEPLOYING * (name == FREE_MOVE), "unlisted")

    def _has_a_listed_move(self) -> bool:
        """Whether an ability that the unit is known to have allows this move just now."""
        for kind in (each for each in self._kinds if each.uses and each.id in (EXTRA_MOVE, SURGE)):
            for turn, cost in self._timing.of(kind.when):
                if (
                    turn.index == self.account.turn.index
                    and cost < priors.GOING_BACK
                    and self._slot_is_free(kind, turn)
                ):
                    trip = self._pricing.measuring(self._new_act(kind, turn)).trip
                    if trip.places and least_over(kind, trip) <= 0 and not breaches(kind.needs(trip.board)):
                        return True
        return False


def _has_plainly_died(model: Model) -> bool:
    """Whether it went as a casualty does, at an earlier look. Its place is then no squadmate's start."""
    return model.dead_odds is not None and model.dead_odds > priors.MAY_BE_HIDDEN


def _has_a_start(model: Model) -> bool:
    """Whether it is known where the model stood until now.

    It is not for one that has just come back into view from nobody knows where, or that is guessed to be elsewhere.
    """
    if not model.rest:
        return False
    if model.is_a_guess:
        return math.dist(model.rest.centre, model.footprint.centre) < priors.LONGEST_JUMP
    return not (model.is_seen and model.dead_odds is not None and model.rest == model.footprint)


def _nearer(rest: Footprint, anchor: Footprint, model: Model) -> Footprint:
    if math.dist(rest.centre, anchor.centre) < priors.KNOCK:
        return rest
    return min(rest, anchor, key=lambda start: math.dist(start.centre, model.footprint.centre))


def _on_vacant_starts(act: Act, standing: Sequence[Model], out_of_view: Sequence[Model]) -> Iterator[Model]:
    """Look-alikes swap places, so those that are out of view went back to whichever starts the rest did not."""
    away = [model for model in out_of_view if model.id in act.starts]
    starts = [act.starts[model.id] for model in (*standing, *away)]
    taken = cheapest_pairs(distances([m.footprint.centre for m in standing], [start.centre for start in starts]) ** 2)
    vacant = [start for index, start in enumerate(starts) if index not in taken.values()]
    by_size = zip(sorted(away, key=lambda m: m.base.reach), sorted(vacant, key=lambda s: s.base.reach), strict=True)
    return (replace(model, rest=start, anchor=start) for model, start in by_size)


def _anchored(model: Model, starts: Collection[Footprint]) -> Model:
    """However sloppily it was put back, its next move may be measured from where it truly began."""
    return replace(model, anchor=min(starts, key=lambda start: math.dist(start.centre, model.footprint.centre)))
