"""The simulated players' own dice. They have their own luck, so a game is the same with them and without."""

import math
import random
from contextlib import contextmanager

from referee.game.commands import SeeThrow
from referee.game.decide import decide
from referee.game.events import after
from tabletop.shapes import inches
from tabletop.throws import Die
from tests.simulation.tabletop import DEPTH, WIDTH

_UNSEEN = 0.1  # of throws: on the floor, in a tray off the table, or behind a ruin
_UNREAD = 0.02  # of dice


class Thrower:
    def __init__(self, table, seed, throws=True):
        self._table, self._chance, self._throws = table, random.Random(f"dice {seed}"), throws
        self._lying = ()
        self.short = []  # for each rolled move, whether a roll that was two short would have been pointed out

    def _sometimes(self, share):
        return self._throws and self._chance.random() < share

    def _d6(self, count):
        return [self._chance.randint(1, 6) for _ in range(count)]

    def _seen(self, side, faces, again=()):
        x, y = self._chance.uniform(5, WIDTH - 15), self._chance.uniform(2, 20)
        dice = [
            Die((inches(x + n), inches(DEPTH - y if side else y)), *(face if isinstance(face, tuple) else (face,)))
            for n, face in enumerate(faces)
        ]
        return SeeThrow(dice=dice, again=again)

    def throw(self, side, faces, again=None):
        """Whoever needs as many dice as are lying there often picks those up."""
        if not faces or not self._sometimes(1 - _UNSEEN):
            return
        if again is None:
            again = self._lying if len(self._lying) == len(faces) and self._sometimes(0.5) else ()
        self._table.do(command := self._seen(side, [None if self._sometimes(_UNREAD) else f for f in faces], again))
        self._lying = command.dice

    def scatter(self, side, faces, angle, hit):
        """Whether the camera has the roll."""
        arrow = ("hit", None) if hit else ("arrow", angle)
        for part in ([[arrow, *faces]] if self._sometimes(0.7) else [[arrow], faces]) if self._throws else ():
            self._table.do(self._seen(side, part))
        return self._throws

    def attack(self, side):
        """Hits, wounds and saves, until none are left."""
        faces = self._d6(self._chance.choice([1, 1, 2, 2, 2, 3, 5, 10]))
        self.throw(side, faces)
        for thrower in (side, 1 - side):
            passed = tuple(die for die in self._lying if (die.face or 0) >= 3)
            faces = self._d6(sum(face >= 3 for face in faces))
            self.throw(thrower, faces, passed if thrower == side and len(passed) == len(faces) else None)

    def stray(self, side):
        """A test, an ability, a charge that failed, or an attack that killed nobody."""
        if self._sometimes(0.2):
            self.throw(side, self._d6(self._chance.choice([1, 2])))
        elif self._sometimes(0.15):
            self.attack(side)

    def _roll(self, count, is_wanted):
        return next((faces for _ in range(500) if is_wanted(sum(faces := self._d6(count)))), None)

    @contextmanager
    def for_a_move(self, side, count, need):
        """Around a move that needs so much on so many dice."""
        table, need = self._table, math.ceil(need)
        faces = self._roll(count, lambda rolled: rolled >= need) or [6] * count
        short = self._roll(count, lambda rolled: rolled <= need - 2)
        is_late = self._sometimes(0.1)
        if short and not is_late and self._sometimes(0.15):  # and it is re-rolled
            self.throw(side, short)
        before, first = table.state, len(table.steps)
        if not is_late:
            self.throw(side, faces)
        was_seen = len(table.steps) > first
        if count == 2 and self._sometimes(0.1):  # Overwatch
            self.attack(1 - side)
        yield
        if was_seen and short:
            for command in (self._seen(side, short), *(command for command, _ in table.steps[first + 1 :])):
                before = after(before, decide(before, command))
            self.short.append(any(call.amber and "but the last throw" in call.text for call in before.calls[-3:]))
        if is_late:
            self.throw(side, faces)
