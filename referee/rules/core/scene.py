"""How a rule asks for dice and answers.

A procedure is a plain function of a Scene. When it asks something that has no answer yet, it is stopped, and is run
again from the start once there is one. Its board is always the one that it began with, so it asks the same things in
the same order, and a procedure that waits is only its answers so far.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from referee.rules.core.board import Board
from referee.rules.core.dice import Roll
from referee.rules.core.effects import Effect, Offer, Remember, SetStatus
from referee.rules.core.ruling import Ruling, gravest_first, verdict_of
from referee.rules.core.units import Squad
from tabletop.errors import BadInputError
from tabletop.shapes import Point

Answer = bool | int | str | Point | Roll
T = TypeVar("T")
MOST_DICE = 200
AT_ONCE = 60  # as many as the dice shaker gives
MOST_ANSWERED = 20_000  # above any points limit


@dataclass(frozen=True)
class Question:
    kind: Literal["dice", "yes_no", "number", "choice", "point"]
    text: str
    d6: int = 0
    scatter: int = 0
    options: tuple[tuple[str, str], ...] = ()  # the id and the words of each
    line: tuple[Point, ...] = ()  # what to measure
    hit_stays: bool = False  # so a Hit needs neither its arrow nor the D6

    def takes(self, answer: Answer, size: Point) -> bool:
        match self.kind, answer:
            case "dice", Roll(d6, scatter):  # the D6 and the arrow may come one after the other
                return len(d6) in (self.d6, 0) and len(scatter) in (self.scatter, 0) and bool(d6 or scatter)
            case "yes_no", bool():
                return True
            case "number", int(number):
                return not isinstance(number, bool) and 0 <= number <= MOST_ANSWERED
            case "point", (x, y):
                return 0 <= x <= size[0] and 0 <= y <= size[1]
        return isinstance(answer, str) and answer in dict(self.options)


class UnansweredError(Exception):
    def __init__(self, question: Question) -> None:
        self.question = question


class CalledOffError(Exception):
    """The players have let a breach stop the procedure."""


@dataclass
class Scene:
    board: Board
    answers: Sequence[Answer] = ()
    is_attended: bool = True  # or else the table has moved the game on, and nobody is at the screen
    used: int = 0  # of the answers
    rulings: list[Ruling] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)

    @property
    def squad(self) -> Squad:
        return self.board.squad

    def _ask(self, question: Question, kind: type[T]) -> T:
        answer = self.answers[self.used] if self.used < len(self.answers) else None
        if answer is None or not (question.takes(answer, self.board.size) and isinstance(answer, kind)):
            raise UnansweredError(question)
        self.used += 1
        return answer

    def roll(self, why: str, d6: int, scatter: int = 0, hit_stays: bool = False) -> Roll:
        """With `hit_stays`, a Hit may come with no D6."""
        if d6 > MOST_DICE:
            raise BadInputError(f"At most {MOST_DICE} dice are rolled at once.")
        if not (d6 or scatter):
            return Roll()
        first = self._ask(Question("dice", why, min(d6, AT_ONCE), scatter, hit_stays=hit_stays), Roll)
        if hit_stays and any(die.hit for die in first.scatter):
            return first
        rest = self.roll(f"{why}, continued", d6 - len(first.d6), scatter - len(first.scatter), hit_stays)
        return Roll(first.d6 + rest.d6, first.scatter + rest.scatter)

    def d6(self, why: str, count: int = 1) -> tuple[int, ...]:
        return self.roll(why, count).d6

    def yes(self, text: str) -> bool:
        return self._ask(Question("yes_no", text), bool)

    def number(self, text: str) -> int:
        return self._ask(Question("number", text), int)

    def profile(self, name: str, squad: Squad | None = None) -> int:
        """A characteristic, written among the unit's rules as `Leadership (8)`, or else asked for."""
        unit = (squad or self.squad).unit
        return int(unit.number(name)) if unit.has(name) else self.number(f"{name} of {unit.name}")

    def choose(self, text: str, options: Mapping[str, str]) -> str:
        """Asks the players to pick an option, and gives its id."""
        return self._ask(Question("choice", text, options=tuple(options.items())), str)

    def pick(self, text: str, squads: Iterable[Squad]) -> Squad:
        options = {str(squad.id): squad for squad in squads}
        if not options:
            raise BadInputError(f"{text} There is no unit that could be meant.")
        return options[self.choose(text, {key: f"{key}. {squad.unit.name}" for key, squad in options.items()})]

    def point(self, text: str) -> Point:
        x, y = self._ask(Question("point", text), tuple)
        return (x, y)

    def settle(self, ruling: Ruling, text: str) -> bool:
        """Whether a bound that decides an outcome is kept. If the camera cannot tell, the players measure."""
        if ruling.verdict != "too_close":
            return ruling.verdict == "legal"
        return self._ask(Question("yes_no", f"Too close to call: {text}", line=ruling.line), bool)

    def say(self, rule: str, text: str, line: tuple[Point, ...] = ()) -> None:
        self.rulings.append(Ruling(rule, "legal", text, line=line, decisive=True))

    def insist(self, rulings: Iterable[Ruling]) -> None:
        """Goes on past a breach only if the players waive it."""
        rulings = gravest_first(self.board.house.heeding(rulings))
        if verdict_of(rulings) != "illegal":
            return
        if not self.yes(f"{rulings[0].text}. Allow it anyway?"):
            self.rulings.append(rulings[0])
            raise CalledOffError
        self.say(rulings[0].rule, f"Allowed: {rulings[0].text}")

    def do(self, *effects: Effect) -> None:
        self.effects += effects

    def mark(self, squad: Squad, status: str, on: bool = True) -> None:
        self.do(SetStatus(squad.id, status, on))

    def offer(self, squad: Squad, action: str, rule: str, text: str) -> None:
        self.do(Offer(squad.id, action, rule, text))

    def remember(self, squad: Squad, deed: str) -> None:
        self.do(Remember(squad.id, deed))
