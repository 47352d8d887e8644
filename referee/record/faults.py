"""Each fault in a record, and what became of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Literal

from referee.game.events import Called, Event, Tapped
from referee.game.records import Call, Fate
from referee.game.state import State

Outcome = Literal["Still open", "Put right", "Allowed", "Played on", "Overturned"]
FATES: dict[Fate, Outcome] = {"": "Still open", "waived": "Allowed", "let_stand": "Played on"}


@dataclass
class Fault:
    """However often it was said. `call` is the last word that was against the unit."""

    first: int  # the number of the call that began it
    call: Call
    outcome: Outcome = "Still open"

    @property
    def stands(self) -> bool:
        return self.outcome in FATES.values()


@dataclass
class Faults:
    all: list[Fault] = field(default_factory=list)
    standing: dict[str, int] = field(default_factory=dict)  # by matter: its place among them all

    def notice(self, before: State, events: Sequence[Event], now: State, retracted: set[int]) -> None:
        """Takes in the events of the next step."""
        calls = (event.call for event in events if isinstance(event, Called))
        for number, call in zip(count(before.counts.calls + 1), calls, strict=False):
            known = self.all[self.standing[call.matter]] if call.matter in self.standing else None
            is_another = known and known.outcome != "Still open" and known.call.rulings != call.rulings
            if call.is_fault and (not known or (is_another and call.act is None)):
                self.standing[call.matter] = len(self.all)
                self.all.append(Fault(number, call))
        for matter, place in list(self.standing.items()):
            fault, last = self.all[place], now.standing.get(matter)
            if last and last.verdict == "illegal":
                fault.call, fault.outcome = last, FATES[last.fate]
                continue
            del self.standing[matter]
            if fault.first in retracted:
                fault.outcome = "Overturned"
            elif fault.outcome == "Still open":
                fault.outcome = "Overturned" if isinstance(events[0], Tapped) else "Put right"
