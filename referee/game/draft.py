"""The events of one decision, gathered as it is made."""

from __future__ import annotations

import cmath
import math
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from referee.follow.account import Account
from referee.follow.priors import KNOCK
from referee.follow.records import Act, Model
from referee.follow.whereabouts import accounted_for, marked
from referee.game.events import (
    ActsChanged,
    Called,
    CallsWithdrawn,
    Event,
    FactsSet,
    MattersClosed,
    ModelsChanged,
    SheetSet,
)
from referee.game.records import Call, Scored, Topic
from referee.game.state import State
from referee.rules.core.house import HouseRules
from referee.rules.core.ruling import Ruling, breaches, gravest_first
from tabletop.errors import BadInputError
from tabletop.shapes import inches

_WORTH_SAYING = inches(0.1)  # a figure that changes by less is not said again
_MOST_REASONS = 30
_ALONGSIDE = math.radians(45)  # between the ways that two models of a unit go, as it fans out


class Draft:
    """`state` already shows the events so far. `now` is the time in seconds, for the chess clock."""

    def __init__(self, state: State, now: float = 0) -> None:
        self.state, self.now = state, now
        self.events: list[Event] = []
        # For a command that only sometimes makes a step that can be undone: its name, and if it is part of the last.
        self.undone_as, self.joins = "", False

    def emit(self, event: Event) -> None:
        self.events.append(event)
        self.state = event.apply(self.state)

    def change(self, models: Iterable[Model], forget: Iterable[Model] = ()) -> None:
        changed = tuple(model for model in models if model != self.state.models.get(model.id))
        forgotten = tuple(model.id for model in forget)
        if changed or forgotten:
            self.emit(ModelsChanged(models=changed, forgotten=forgotten))

    def take(self, account: Account) -> None:
        """The game's models, sheets and acts become that account's."""
        state = self.state
        if account.models is not state.models:
            changed = (model for number, model in account.models.items() if model is not state.models.get(number))
            self.change(changed, forget=(model for model in state.models.values() if model.id not in account.models))
        for unit in (each for each in {**state.sheets, **account.sheets} if account.sheet(each) != state.sheet(each)):
            self.emit(SheetSet(unit=unit, sheet=account.sheet(unit)))
        self.forget(*(act for act in state.acts.values() if act.id not in account.acts))
        if acts := tuple(
            act for n, act in account.acts.items() if act is not state.acts.get(n) and act != state.acts.get(n)
        ):
            self.emit(ActsChanged(acts=acts))

    def account_for(self, models: Iterable[Model]) -> None:
        self.take(accounted_for(self.state, models))

    def record(self, act: Act) -> Act:
        if act != self.state.acts.get(act.id):
            self.emit(ActsChanged(acts=(act,)))
        return act

    def forget(self, *acts: Act) -> None:
        if acts:
            self.emit(ActsChanged(forgotten=tuple(act.id for act in acts)))

    def write(self, unit: int, **changed: Any) -> None:
        """Changes those fields of the unit's sheet."""
        if (sheet := replace(self.state.sheet(unit), **changed)) != self.state.sheet(unit):
            self.emit(SheetSet(unit=unit, sheet=sheet))

    def mark(self, unit: int, status: str, on: bool = True) -> None:
        self.take(marked(self.state, unit, status, on))

    def set_fact(self, fact: str, value: int) -> None:
        if self.state.facts.get(fact) != value:
            self.emit(FactsSet(facts={**self.state.facts, fact: value}))

    def drop_facts(self, *facts: str) -> None:
        if any(fact in self.state.facts for fact in facts):
            self.emit(FactsSet(facts={fact: value for fact, value in self.state.facts.items() if fact not in facts}))

    def announce(self, scored: Scored, doubt: str = "") -> None:
        """The card that tells of the points goes away if they do."""
        text = f"{scored.text}. {doubt}" if doubt else scored.text
        self.emit(Called(call=Call("note", self.state.turn, None, "legal", text, amber=bool(doubt), score=scored.id)))

    def note(self, text: str, unit: int | None = None, rulings: Iterable[Ruling] = (), amber: bool = False) -> None:
        self.emit(Called(call=Call("note", self.state.turn, unit, "legal", text, tuple(rulings), amber=amber)))

    def call(self, topic: Topic, unit: int, rulings: Iterable[Ruling], text: str = "", **more: Any) -> Call:
        """Nothing is said twice, and a waived fault stays waived unless it gets worse."""
        first, *rest = gravest_first(self.state.house.heeding(rulings))
        reasons = (first, *(r for r in rest if r.verdict == "illegal" or r.travelled or r.decisive))
        text = first.text if first.verdict == "illegal" or not text else text
        call = Call(topic, self.state.turn, unit, first.verdict, text, reasons[:_MOST_REASONS], **more)
        last = self.state.standing.get(call.matter)
        if last and (_is_no_worse(call, last) if last.fate else _is_the_same(call, last)):
            return last
        self.emit(Called(call=call))
        return call

    def query(self, topic: Topic, unit: int, rulings: Iterable[Ruling], unless: str, **more: Any) -> Call:
        """A breach that the referee is not sure of is amber, and no fault."""
        broken = breaches(self.state.house.heeding(rulings))
        softened = [replace(ruling, verdict="too_close") for ruling in broken]
        return self.call(topic, unit, softened, f"{broken[0].text}, unless {unless}", amber=True, **more)

    def clear(self, call: Call | None, text: str) -> None:
        """Closes an open fault that no longer applies."""
        if call and call.is_fault:
            self.emit(Called(call=Call(call.topic, self.state.turn, call.unit, "legal", text, act=call.act)))

    def close(self, *calls: Call | None) -> None:
        if matters := tuple(call.matter for call in calls if call):
            self.emit(MattersClosed(matters=matters))

    def withdraw(self, *calls: Call | None) -> None:
        """What was said of something that never happened leaves the cards and the report."""
        if matters := tuple(call.matter for call in calls if call):
            self.emit(CallsWithdrawn(matters=matters))

    def models(self, ids: Iterable[int]) -> list[Model]:
        ids = list(ids)
        require(all(each in self.state.models for each in ids), "That model is no longer there. Pick it again.")
        return [self.state.models[each] for each in ids]

    def require_unit(self, unit: int) -> int:
        """Refuses an unknown unit. It gives the unit itself, or the one that it has joined."""
        require(unit in self.state.units, "There is no such unit.")
        return self.state.host_of(unit)


def _wording(text: str) -> str:
    """The text without its distances."""
    return re.sub(r"[\d.]+\"", "", text)


def _is_the_same(call: Call, last: Call) -> bool:
    def gist(each: Call) -> object:
        told = [ruling.rule for ruling in each.rulings if ruling.travelled or ruling.verdict == "illegal"]
        return _wording(each.text), told, each.verdict == "illegal", each.amber, each.asks, each.offers

    shifts = (abs((a.measured or 0) - (b.measured or 0)) for a, b in zip(call.rulings, last.rulings, strict=False))
    bounds = (abs((a.allowed or 0) - (b.allowed or 0)) for a, b in zip(call.rulings[:1], last.rulings, strict=False))
    return gist(call) == gist(last) and max((*shifts, *bounds), default=0) < _WORTH_SAYING


def _goes_the_same_way(one: Ruling, other: Ruling) -> bool:
    first, second = (complex(*each.line[-1]) - complex(*each.line[0]) if each.line else 0j for each in (one, other))
    return abs(cmath.phase(first * second.conjugate())) <= _ALONGSIDE


def _is_no_worse(call: Call, forgiven: Call) -> bool:
    """The rest of a unit may follow the models that were allowed, as far as those went."""

    def is_covered(breach: Ruling, allowed: Ruling) -> bool:
        if (breach.rule, breach.travelled) != (allowed.rule, allowed.travelled):
            return False
        if breach.margin is None or allowed.margin is None:
            return breach.margin is allowed.margin and _wording(breach.text) == _wording(allowed.text)
        return breach.margin >= allowed.margin - KNOCK and (not breach.travelled or _goes_the_same_way(breach, allowed))

    return all(any(is_covered(now, then) for then in breaches(forgiven.rulings)) for now in breaches(call.rulings))


def refuse(rulings: Iterable[Ruling], house: HouseRules) -> None:
    for breach in breaches(house.heeding(rulings)):
        error = BadInputError(f"{breach.text}.")
        error.add_note(breach.rule)  # for the log: players do not know rules by their ids
        raise error


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise BadInputError(otherwise)
