"""Two scripted players, who, once the armies are entered, touch only the virtual table and the dice."""

from __future__ import annotations

import math
import queue
import threading
from collections.abc import Callable, Iterator, Sequence

from hardware.virtual.dice import VirtualDie
from referee.demo.armies import Detachment
from referee.demo.phones import VirtualPhone
from referee.demo.stage import Stage
from referee.game.state import State
from referee.geometry.gaps import gap, gap_to_edges
from referee.session.play.game import LiveGame
from tabletop.errors import BadInputError
from tabletop.shapes import Footprint, Point, inches

_TICK_S = 0.1
_MOST_WAITING = 10
_SECOND_PHONE_TICKS = 200  # at most, for its first picture to show the models that the first phone missed

Script = Iterator[None]  # yields once for each tick


class Players:
    """The two players play until the visitor takes over, and from then on only lend their arm."""

    def __init__(
        self,
        stage: Stage,
        phones: Sequence[VirtualPhone],
        game: LiveGame,
        script: Callable[[Players], Script],
        quick: bool,
    ) -> None:
        self.stage, self._phones, self._game, self._script = stage, phones, game, script
        self.saying, self.playing = "Setting up.", True
        self.has_finished, self._quick = False, quick
        self._drags: queue.Queue[tuple[Point | None, Point | None]] = queue.Queue(_MOST_WAITING)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="demo", daemon=True)
        self._thread.start()

    @property
    def state(self) -> State:
        return self._game.state

    @property
    def boxed(self) -> list[int]:
        return [index for index, figure in enumerate(self.stage.table.figures) if not figure.on_table]

    def take_over(self) -> None:
        self.playing, self.saying = False, "Your turn: drag any model. Drag it off the table to put it in the box."

    def drag(self, start: Point | None, end: Point | None) -> None:
        """None is the box."""
        self.take_over()
        try:
            self._drags.put_nowait((start, end))
        except queue.Full as error:
            raise BadInputError("The arm is still busy. Give it a moment.") from error

    def _run(self) -> None:
        for _ in self._whole_demo():
            for phone in self._phones:
                phone.look()
            if self._stop.wait(_TICK_S):
                return

    def _whole_demo(self) -> Script:
        yield from self._muster()
        try:
            for _ in self._script(self):
                yield
                if not self.playing and not self.stage.table.reaching:
                    break
            else:
                self.has_finished = True
        except BadInputError:  # the visitor changed the game under them
            pass
        self.take_over()
        while True:
            yield
            if not self._drags.empty():
                yield from self._visitors_move(*self._drags.get())

    def _visitors_move(self, start: Point | None, end: Point | None) -> Script:
        table = self.stage.table
        standing = {index: figure.footprint for index, figure in enumerate(table.figures) if figure.on_table}
        if start:
            near = [index for index, f in standing.items() if math.dist(f.centre, start) < f.base.reach + 8]
            picked = sorted(near, key=lambda index: math.dist(standing[index].centre, start))
        else:
            picked = sorted(self.boxed, reverse=True)
        if not picked:
            return
        there: Footprint | None = table.figures[picked[0]].footprint.at(end) if end else None
        if there and any(gap(there, other) < 0 for index, other in standing.items() if index != picked[0]):
            self.saying = "Another base is in the way there."
            return
        self.take_over()
        yield from table.carry([(picked[0], end if there and gap_to_edges(there, table.size_mm) > -10 else None)])

    def say(self, words: str, pause_s: float = 1.5) -> Script:
        if self.playing:
            self.saying = words
        yield from [None] * (1 if self._quick else round(pause_s / _TICK_S))

    def until(self, condition: Callable[[State], object]) -> Script:
        while not condition(self.state):
            yield

    def carry(self, moves: Sequence[tuple[int, Point]]) -> Script:
        """Carries the models, and waits for the referee to see it."""
        yield from self.stage.table.carry(moves)
        for _, to in moves:
            yield from self.until(lambda state, to=to: _seen_near(state, to) is not None)  # type: ignore[misc]

    def throw(self, dice: Sequence[VirtualDie]) -> Script:
        """Throws the dice, and waits for the referee to read them."""
        before, (x, y) = self.state.counts.throws, dice[0].centre[:2]
        yield from self.stage.table.handle_dice((x, y), dice)
        yield from self.until(lambda state: state.counts.throws > before)

    def pick_up_dice(self) -> Script:
        x, y = self.stage.table.dice[0].centre[:2]
        yield from self.stage.table.handle_dice((x, y), [])

    def remove_as_a_casualty(self, figure: int) -> Script:
        """Takes the model off, and waits for the referee to miss it."""
        before = self.state.losses
        yield from self.stage.table.carry([(figure, None)])
        yield from self.until(lambda state: state.losses != before)

    def shifted(self, detachment: Detachment, x: float, y: float) -> list[tuple[int, Point]]:
        places = [(at[0] + inches(x), at[1] + inches(y)) for at in detachment.places]
        return list(zip(self.stage.figures[detachment], places, strict=True))

    def _muster(self) -> Script:
        yield from self.until(lambda state: state.sighted)
        places = [place for detachment in self.stage.figures for place in detachment.places]
        for _ in range(_SECOND_PHONE_TICKS):
            if any(_seen_near(self.state, place) is None for place in places):
                yield
        for detachment in self.stage.figures:
            seen = (_seen_near(self.state, place) for place in detachment.places)
            models = tuple(model for model in seen if model is not None)
            if models or detachment.unit.reserve:
                self._game.submit(detachment.unit.model_copy(update={"models": models}))

    def close(self) -> None:
        self._stop.set()
        self._thread.join()


def _seen_near(state: State, place: Point) -> int | None:
    on_table = (model for model in state.models.values() if model.status == "on_table")
    return next((model.id for model in on_table if math.dist(model.footprint.centre, place) < 8), None)
