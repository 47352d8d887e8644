"""The calls in a record that were later taken back, since they were made of something that never happened."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

from referee.game.events import Called, CallsWithdrawn, Event, ScoresChanged, after
from referee.game.records import Call, Scored
from referee.game.state import State


class Retractions:
    """Calls are known by their numbers, which count from 1 through the game."""

    def __init__(self) -> None:
        self._said: dict[str, list[tuple[int, Call]]] = defaultdict(list)  # by matter
        self.withdrawn: set[int] = set()
        self._announced: dict[int, int] = {}  # for each score, the call that told of it
        self._unplayed: set[int] = set()  # the scores that were taken back

    @property
    def calls(self) -> set[int]:
        return self.withdrawn | {call for score, call in self._announced.items() if score in self._unplayed}

    def notice(self, before: State, events: Sequence[Event]) -> None:
        """Those of the next step."""
        numbers = count(before.counts.calls + 1)
        scores: list[Scored] = []
        for index, event in enumerate(events):
            if isinstance(event, Called):
                self._said[event.call.matter].append((number := next(numbers), event.call))
                for score in (each for each in scores if each.text in event.call.text):
                    if score.id in self._announced:  # it was taken back, and that has been undone
                        self.withdrawn.add(self._announced[score.id])
                    self._announced[score.id] = number
            elif isinstance(event, CallsWithdrawn):
                state = after(before, events[:index])
                said = (each for matter in event.matters for each in self._said[matter])
                self.withdrawn |= {number for number, call in said if event.covers(call, state)}
            elif isinstance(event, ScoresChanged):
                scores += event.scores
                self._unplayed -= {score.id for score in event.scores}
                self._unplayed |= {*event.forgotten}

    def left_out_of(self, state: State, keeping: int | None = None) -> State:
        retracted = self.calls - {keeping}
        gone = {id(call) for number, call in state.log if number in retracted}
        return state.but(
            log=tuple(entry for entry in state.log if entry[0] not in retracted),
            standing={matter: call for matter, call in state.standing.items() if id(call) not in gone},
        )
