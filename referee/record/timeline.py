"""What happened when in a record: its turns, calls and rolls, its faults, and what was later taken back."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Literal

from referee.follow.acts.timing import position
from referee.follow.records import Turn
from referee.game.events import Called, Event, ModelsChanged, Rolled, Tapped
from referee.game.state import State
from referee.record.faults import FATES, Faults
from referee.record.retractions import Retractions
from referee.rules.core.board import OVER
from referee.rules.core.units import SIDE_NAMES


@dataclass(frozen=True)
class Mark:
    """Something on the timeline. For a call, `before` is the last step before its unit was touched."""

    step: int
    kind: Literal["turn", "phase", "call", "fault", "roll"]
    text: str
    call: int | None = None
    before: int | None = None
    turn: str = ""  # these two are only for `Replay.faults`
    outcome: str = ""


@dataclass(frozen=True)
class _Entered:
    """A turn or a phase that the game has not gone back on."""

    turn: Turn
    rules: str
    setting_up: bool
    mark: Mark

    def is_undone_by(self, now: State) -> bool:
        if now.setting_up or self.rules != now.rules:
            return False
        return self.turn.phase == OVER or position(now, self.turn) > position(now, now.turn)


def _turn_name(state: State) -> str:
    turn = state.turn
    if state.setting_up:
        return "The end" if turn.phase == OVER else "Setting up"
    takes_turns = not state.system.alternating and turn.first is not None
    return f"Round {turn.round}, {SIDE_NAMES[turn.side]}" if takes_turns else f"Round {turn.round}"


@dataclass
class Timeline:
    """A game's marks and faults, gathered step by step. Since it is plain data, a checkpoint can hold it."""

    marks: list[Mark] = field(default_factory=list)
    retractions: Retractions = field(default_factory=Retractions)
    faults: Faults = field(default_factory=Faults)
    entered: list[_Entered] = field(default_factory=list)
    touched: dict[int, int] = field(default_factory=dict)  # the step at which each unit first changed in this phase

    def notice(self, step: int, before: State, events: Sequence[Event], now: State) -> None:
        if before.turn != now.turn:
            self.touched = {}
        self.marks += self._marks_of(step, before, events, now)
        self.retractions.notice(before, events)
        self.faults.notice(before, events, now, self.retractions.withdrawn)
        if step == 1 or before.turn != now.turn:
            self._mark_the_turn(step, now)

    def _marks_of(self, step: int, before: State, events: Sequence[Event], now: State) -> Iterator[Mark]:
        calls = count(before.counts.calls + 1)
        for event in events:
            if isinstance(event, ModelsChanged) and not isinstance(events[0], Tapped):
                touched = {now.host_of(model.unit): step for model in event.models if model.unit}
                self.touched = touched | self.touched
            elif isinstance(event, Rolled):
                yield Mark(step, "roll", f"{event.throw.why}: {event.throw.roll}")
            elif isinstance(event, Called):
                call = event.call
                text = f"{now.title(call.unit)}: " if call.unit and call.unit in now.units else ""
                text += f"{FATES[call.fate]}. {call.text}" if call.fate else call.text
                untouched = max(self.touched.get(call.unit or 0, step) - 1, 1)
                yield Mark(step, "fault" if call.is_fault else "call", text, next(calls), untouched)

    def _place_of(self, mark: Mark) -> int:
        return self.marks.index(mark, self._first_of_step(mark.step))

    def _first_of_step(self, step: int) -> int:
        return bisect_left(self.marks, step, key=lambda each: each.step)

    def _mark_the_turn(self, step: int, now: State) -> None:
        while self.entered and self.entered[-1].is_undone_by(now):
            del self.marks[self._place_of(self.entered.pop().mark)]
        before = self.entered[-1] if self.entered else None
        if before and (before.turn.index, before.setting_up) == (now.turn.index, now.setting_up):
            self._rename_the_turn(_turn_name(now))  # whose first turn it is may only now be known
            if before.turn.phase == now.turn.phase:
                return
            mark = Mark(step, "phase", now.turn.phase.replace("_", " "))
        else:
            mark = Mark(step, "turn", _turn_name(now))
        self.marks.insert(self._first_of_step(step), mark)
        self.entered.append(_Entered(now.turn, now.rules, now.setting_up, mark))

    def _rename_the_turn(self, name: str) -> None:
        index = max(n for n, each in enumerate(self.entered) if each.mark.kind == "turn")
        turn = self.entered[index]
        self.entered[index] = renamed = replace(turn, mark=replace(turn.mark, text=name))
        self.marks[self._place_of(turn.mark)] = renamed.mark
