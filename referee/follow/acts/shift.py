"""One unit's bases that have shifted, in one account: what all its explainers need to know."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import cached_property

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.acts.pricing import Pricing
from referee.follow.acts.timing import Timing, position
from referee.follow.acts.trips import longest_move
from referee.follow.look import Look
from referee.follow.records import Act, Model, Turn
from referee.follow.search import Candidate
from referee.rules.movement.kinds import Kind
from tabletop.shapes import Footprint, inches

AN_INCH = inches(1)


def has_plainly_died(model: Model) -> bool:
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


Explain = Callable[["Shift"], Iterator[Candidate]]  # for whatever an explainer leaves over


class Shift:
    def __init__(self, account: Account, unit: int, look: Look, moving: Collection[int], ids: tuple[int, int]) -> None:
        """`moving` are all the units on the move at this look, and `ids` are for a new move and a new arrival."""
        self.account, self.unit, self.look, self.moving = account, unit, look, {*moving, unit}
        self._move_id, self.arrival_id = ids
        self.models, self.latest = account.party(unit).shifted, account.latest_act(unit)
        own = [model for model in account.models_of(unit, "on_table", "hidden", "unseen") if _has_a_start(model)]
        if all(model.dead_odds is None for model in self.models):  # none has come back, so it had none in a hand
            own = [model for model in own if not has_plainly_died(model)]
        self.starts = {model.id: model.rest for model in own if model.rest}
        anchors = {model.id: model.anchor or self.starts[model.id] for model in own}
        self.hop, self.drift = longest_move(self.models, self.starts), longest_move(self.models, anchors)
        if self.hop < AN_INCH and self.drift >= priors.LONGEST_KNOCK:
            self.starts = anchors
        elif self.hop >= priors.LONGEST_KNOCK:  # a base that was knocked, or misplaced, is measured the kinder way
            self.starts |= {m.id: _nearer(self.starts[m.id], anchors[m.id], m) for m in self.models}
        self.intent, self.is_mending = account.sheet(unit).intent, unit in look.called_out
        self.pricing = Pricing(account, unit, look, self.moving, self.hop)

    @cached_property
    def timing(self) -> Timing:
        return Timing(self.account, self.unit, self.look)

    @cached_property
    def is_at_work(self) -> bool:
        """Whether the unit is in the middle of an act. If so, even a small shift is part of it."""
        act = self.latest
        is_under_way = act and not act.finished and act.id not in self.look.waived and not self.timing.losses
        return self.is_mending or bool(is_under_way)

    @cached_property
    def far(self) -> list[Model]:
        """Those that have shifted by more than a sleeve would."""
        return [m for m in self.models if m.rest and math.dist(m.rest.centre, m.footprint.centre) >= priors.KNOCK]

    @cached_property
    def kinds(self) -> list[Kind]:
        moves = [way for way in self.account.ways(self.unit) if isinstance(way, Kind)]
        if self.intent:
            return [kind for kind in moves if kind.id == self.intent.kind and kind.when.slot == self._slot_named]
        return [kind for kind in moves if kind.when.rarity is not None]

    @property
    def _slot_named(self) -> str:
        return self.account.system.kinds[self.intent.kind].when.slot if self.intent else ""

    @cached_property
    def faintness(self) -> float:
        """The cost of a new act showing itself in so little."""
        if 2 * len(self.models) > len(self.starts) or (self.hop >= priors.BESIDE and len(self.models) > 1):
            return 0
        were_hidden = all(model.dead_odds is not None and model.dead_odds < priors.KNOCKED for model in self.models)
        return priors.MOVED_UNSEEN * were_hidden + priors.TWO_AT_ONCE * (len(self.moving) > 1)

    def instead(self, account: Account) -> Shift:
        return Shift(account, self.unit, self.look, self.moving, (self._move_id, self.arrival_id))

    def as_kind(self, act: Act, kind: Kind) -> Act:
        act = replace(act, kind=kind.id, uses=kind.uses, leaves=kind.leaves)
        return replace(act, told=True, roll=self.intent.roll, reach=self.intent.reach) if self.intent else act

    def new_act(self, kind: Kind, turn: Turn) -> Act:
        before, touched = self.account.turn, self.account.counts.changes + 1
        act = Act(
            self._move_id, self.unit, kind.id, turn, before, kind.leaves, self.starts, uses=kind.uses, touched=touched
        )
        return self.as_kind(act, kind) if self.intent else act

    def slot_is_free(self, kind: Kind, turn: Turn) -> bool:
        """A unit that was forgotten can go back to an earlier phase, but not one that has acted since."""
        account = self.account
        own = [act for act in account.acts_of(self.unit) if act.turn.index == turn.index and not act.unlisted]
        if kind.when.phases and any(position(account, act.turn) > position(account, turn) for act in own):
            return False
        return all(account.way_of(act).when.slot != kind.when.slot for act in own)
