"""The calls in a record that were later taken back, since they were made of something that never happened."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from referee.game.events import Called, CallsWithdrawn, Event, ScoresChanged, after
from referee.game.records import Scored
from referee.game.state import State


@dataclass
class Retractions:
    """Calls are known by their numbers, which count from 1 through the game."""

    withdrawn: set[int] = field(default_factory=set)
    of_acts: dict[str, list[int]] = field(default_factory=dict)  # by matter: all that was said of each act
    announced: dict[int, int] = field(default_factory=dict)  # for each score, the call that told of it
    unplayed: set[int] = field(default_factory=set)  # the scores that were taken back

    @property
    def calls(self) -> set[int]:
        return self.withdrawn | {call for score, call in self.announced.items() if score in self.unplayed}

    def notice(self, before: State, events: Sequence[Event]) -> None:
        """Takes in the events of the next step."""
        numbers = count(before.counts.calls + 1)
        scores: list[Scored] = []
        for index, event in enumerate(events):
            if isinstance(event, Called):
                number = next(numbers)
                if event.call.act is not None:
                    self.of_acts.setdefault(event.call.matter, []).append(number)
                for score in (each for each in scores if each.text in event.call.text):
                    if score.id in self.announced:  # it was taken back, and that has been undone
                        self.withdrawn.add(self.announced[score.id])
                    self.announced[score.id] = number
            elif isinstance(event, CallsWithdrawn):
                state = after(before, events[:index])
                self.withdrawn |= {number for number, call in state.log if event.covers(call, state)}
                self.withdrawn |= {number for matter in event.matters for number in self.of_acts.get(matter, ())}
            elif isinstance(event, ScoresChanged):
                scores += event.scores
                self.unplayed -= {score.id for score in event.scores}
                self.unplayed |= {*event.forgotten}

    def left_out_of(self, state: State, keeping: int | None = None) -> State:
        retracted = self.calls - {keeping}
        gone = {id(call) for number, call in state.log if number in retracted}
        return state.but(
            log=tuple(entry for entry in state.log if entry[0] not in retracted),
            standing={matter: call for matter, call in state.standing.items() if id(call) not in gone},
        )
