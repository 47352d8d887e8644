"""The events of one decision, gathered as it is made."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Literal

from calibration.errors import BadInputError
from referee.game.events import Called, Event, ModelsChanged, StatusSet, TableMarked
from referee.game.state import Call, Model, State, Topic
from referee.rules.board import Order
from referee.rules.house import HouseRules
from referee.rules.ruling import Ruling, gravest_first

_MOST_REASONS = 30


class Draft:
    """`state` already shows the events so far."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.events: list[Event] = []

    def emit(self, event: Event) -> None:
        self.events.append(event)
        self.state = event.apply(self.state)

    def change(self, models: Iterable[Model], forget: Iterable[Model] = ()) -> None:
        changed = tuple(model for model in models if model != self.state.models.get(model.id))
        forgotten = tuple(model.id for model in forget)
        if changed or forgotten:
            self.emit(ModelsChanged(models=changed, forgotten=forgotten))

    def take_off(self, models: Sequence[Model], status: Literal["reserve", "casualty"], dismiss: bool = False) -> None:
        """Whatever is still on the table is a loose base until it is picked up."""
        first, standing = max(self.state.models, default=0) + 1, [m for m in models if m.status == "on_table"]
        left = [
            replace(m, id=first + n, unit=None, pinned=None, status="dismissed" if dismiss else "on_table")
            for n, m in enumerate(standing)
        ]
        self.change([*(Model(m.id, m.base, status, m.unit) for m in models), *left])

    def note(
        self, text: str, unit: int | None = None, rulings: Iterable[Ruling] = (), offers: tuple[str, ...] = ()
    ) -> None:
        self.emit(Called(call=Call("note", self.state.round, unit, "legal", text, tuple(rulings), offers=offers)))

    def call(
        self,
        topic: Topic,
        unit: int,
        rulings: Iterable[Ruling],
        text: str = "",
        permitted_by: tuple[Order, ...] = (),
        offers: tuple[str, ...] = (),
    ) -> Call:
        """Says nothing if it has said the same already, so a waived fault stays waived until something changes."""
        first, *rest = gravest_first(self.state.house.heeding(rulings))
        reasons = (first, *(r for r in rest if r.verdict == "illegal" or r.travelled or r.decisive))
        text = first.text if first.verdict == "illegal" or not text else text
        call = Call(topic, self.state.round, unit, first.verdict, text, reasons[:_MOST_REASONS], permitted_by, offers)
        last = self.state.last_call(topic, unit)
        if last and _says_no_more(call, last):
            return last
        self.emit(Called(call=call))
        return call

    def mark(self, unit: int, *add: str, remove: Collection[str] = ()) -> None:
        before = self.state.statuses.get(unit, ())
        status = tuple(dict.fromkeys(each for each in (*before, *add) if each not in remove))
        if status != before:
            self.emit(StatusSet(unit=unit, status=status))

    def mark_table(self, **changed: object) -> None:
        now = {name: getattr(self.state, name) for name in ("markers", "features", "names", "facts")}
        self.emit(TableMarked.model_validate(now | changed))

    def close(self, topic: Topic, unit: int, text: str) -> None:
        """Clears an open fault that no longer applies."""
        last = self.state.last_call(topic, unit)
        if last and last.is_fault:
            self.emit(Called(call=Call(topic, self.state.round, unit, "legal", text)))

    def models(self, ids: Iterable[int]) -> list[Model]:
        require(all(each in self.state.models for each in ids), "That model is no longer there. Pick it again.")
        return [self.state.models[each] for each in ids]

    def require_idle(self) -> None:
        require(not self.state.strike and not self.state.procedure, "Finish or cancel what is in progress first.")

    def require_unit(self, unit: int) -> None:
        require(unit in self.state.units, "There is no such unit.")


def _says_no_more(call: Call, last: Call) -> bool:
    def said(each: Call) -> list[tuple[str, str]]:
        return [(r.verdict, r.text) for r in each.rulings if r.verdict == "illegal" or not last.waived]

    return call.text == last.text and said(call) == said(last)


def refuse(breaches: Iterable[Ruling], house: HouseRules) -> None:
    for breach in (each for each in house.heeding(breaches) if each.verdict == "illegal"):
        raise BadInputError(f"{breach.text} ({breach.rule}).")


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise BadInputError(otherwise)
