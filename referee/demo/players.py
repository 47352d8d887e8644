"""Two scripted players, who, once the armies are entered, touch only the virtual table and the dice."""

from __future__ import annotations

import math
import queue
import threading
from collections.abc import Callable, Iterator, Sequence

from hardware.virtual.dice import VirtualDie, lying
from referee.demo.stage import (
    AUXILIA,
    BLUE_DIE,
    DETACHMENTS,
    MALCADORS,
    PREDATORS,
    SCATTER_DIE,
    TACTICALS,
    TERMINATORS,
    Detachment,
    Stage,
)
from referee.game.state import State
from referee.geometry.gaps import gap, gap_to_edges
from referee.live.game import LiveGame
from tabletop.errors import BadInputError
from tabletop.shapes import Footprint, Point, inches

_TICK_S = 0.1
_AIM = (850.0, 400.0)
_SHOTS = (
    lying(BLUE_DIE, (555, 140), 5, 12),
    lying(BLUE_DIE, (590, 195), 2, 50),
    lying(BLUE_DIE, (532, 187), 6, 71),
    lying(BLUE_DIE, (600, 112), 3, 33),
    lying(BLUE_DIE, (562, 218), 5, 5),
    lying(BLUE_DIE, (520, 105), 1, 60),
)
_SCATTER = (lying(SCATTER_DIE, (905, 330), "arrow", 137), lying(BLUE_DIE, (870, 300), 3, 25))
_MOST_WAITING = 10

Script = Iterator[None]  # yields once for each tick


class Players:
    """They play until the visitor takes over, and from then on only lend their arm."""

    def __init__(self, stage: Stage, game: LiveGame) -> None:
        self._stage, self._game = stage, game
        self.saying, self.playing = "Setting up.", True
        self._drags: queue.Queue[tuple[Point | None, Point | None]] = queue.Queue(_MOST_WAITING)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="demo", daemon=True)
        self._thread.start()

    @property
    def boxed(self) -> list[int]:
        return [index for index, figure in enumerate(self._stage.table.figures) if not figure.on_table]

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
            if self._stop.wait(_TICK_S):
                return

    def _whole_demo(self) -> Script:
        yield from self._muster()
        try:
            for _ in self._short_game():
                yield
                if not self.playing and not self._stage.table.reaching:
                    break
        except BadInputError:  # the visitor changed the game under them
            pass
        self.take_over()
        while True:
            yield
            if not self._drags.empty():
                yield from self._visitors_move(*self._drags.get())

    def _visitors_move(self, start: Point | None, end: Point | None) -> Script:
        table = self._stage.table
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

    def _say(self, words: str, pause_s: float = 1.5) -> Script:
        if self.playing:
            self.saying = words
        yield from [None] * round(pause_s / _TICK_S)

    def _until(self, condition: Callable[[State], object]) -> Script:
        while not condition(self._game.state):
            yield

    def _carry(self, moves: Sequence[tuple[int, Point]]) -> Script:
        """And waits for the referee to see it."""
        yield from self._stage.table.carry(moves)
        for _, to in moves:
            yield from self._until(lambda state, to=to: _seen_near(state, to) is not None)  # type: ignore[misc]

    def _throw(self, dice: Sequence[VirtualDie]) -> Script:
        """And waits for the referee to read them."""
        before, (x, y) = self._game.state.counts.throws, dice[0].centre[:2]
        yield from self._stage.table.handle_dice((x, y), dice)
        yield from self._until(lambda state: state.counts.throws > before)

    def _pick_up_dice(self) -> Script:
        x, y = self._stage.table.dice[0].centre[:2]
        yield from self._stage.table.handle_dice((x, y), [])

    def _shifted(self, detachment: Detachment, x: float, y: float) -> list[tuple[int, Point]]:
        places = [(at[0] + inches(x), at[1] + inches(y)) for at in detachment.places]
        return list(zip(self._stage.figures[detachment], places, strict=True))

    def _muster(self) -> Script:
        yield from self._until(lambda state: state.sighted)
        for detachment in DETACHMENTS:
            seen = (_seen_near(self._game.state, place) for place in detachment.places)
            models = tuple(model for model in seen if model is not None)
            if models or detachment.unit.reserve:
                self._game.submit(detachment.unit.model_copy(update={"models": models}))

    def _short_game(self) -> Script:
        yield from self._say("The camera has found both armies. Blue's Tacticals advance.", 3)
        yield from self._carry(self._shifted(TACTICALS, -0.5, 4.6))
        yield from self._say("Legal. Now Red's Auxilia, who have a Move of 5\".", 3)
        moves = self._shifted(AUXILIA, 0.5, -4.5)
        yield from self._carry(moves[:-1])
        yield from self._say("One stand is forgotten, and Blue's Predators roll forward.", 3)
        yield from self._carry(self._shifted(PREDATORS, 0.3, 5))
        yield from self._say("So the Auxilia have finished out of coherency. The fault stays until it is mended.", 5)
        yield from self._carry(moves[-1:])
        yield from self._say("Mended, with no tap.", 2)
        yield from self._say("Red's Malcadors go farther than their Move, so they must be Marching.", 3)
        yield from self._carry(self._shifted(MALCADORS, 0.4, -10))
        yield from self._say("Blue shoots, and the camera counts the dice.", 1)
        yield from self._throw(_SHOTS)
        yield from self._say("The casualties just come off the table.", 2.5)
        yield from self._pick_up_dice()
        yield from self._stage.table.carry([(figure, None) for figure in self._stage.figures[AUXILIA][:1]])
        yield from self._until(lambda state: any(squad.lost for squad in state.squads))
        yield from self._say("Nobody has touched the screen. When a unit moves again, it is round 2.", 3)
        yield from self._carry(self._shifted(TACTICALS, -0.5, 8.4))
        yield from self._deep_strike()

    def _deep_strike(self) -> Script:
        lead, *others = self._stage.figures[TERMINATORS]
        yield from self._say("Blue puts down the first of the Terminators, which starts their Deep Strike.", 2.5)
        yield from self._carry([(lead, _AIM)])
        yield from self._say("The referee asks for dice, and Blue throws a scatter die and a D6.", 2.5)
        yield from self._throw(_SCATTER)
        yield from self._until(lambda state: not state.procedure)
        act = self._game.state.arriving
        if not (act and act.arrival and act.arrival.landing):
            return
        x, y = act.arrival.landing.lead.centre
        yield from self._say("The camera has read the arrow. The referee shows the spot, and how to find it.", 5)
        yield from self._carry([(lead, (x + 3, y - 2))])
        yield from self._say('The others go within 2" of the lead.', 3.5)
        spots = [(x + 58 * math.cos(turn), y + 58 * math.sin(turn)) for turn in (0.2, 4.0, 5.3)]
        yield from self._carry(list(zip(others, spots, strict=True)))
        yield from self._say("The Deep Strike is complete.", 3)
        yield from self._pick_up_dice()

    def close(self) -> None:
        self._stop.set()
        self._thread.join()


def _seen_near(state: State, place: Point) -> int | None:
    on_table = (model for model in state.models.values() if model.status == "on_table")
    return next((model.id for model in on_table if math.dist(model.footprint.centre, place) < 8), None)
