"""How a rule asks for dice and answers.

A procedure is a plain function of a Scene. When it asks something that has no answer yet, it is stopped, and is run
again from the start once there is one. So a procedure that waits is only its answers so far.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from calibration.errors import BadInputError
from calibration.shapes import Footprint, Point
from referee.rules.board import Board, Marker, Posting, Squad, Terrain
from referee.rules.dice import Roll
from referee.rules.gait import Gait
from referee.rules.ruling import Ruling, gravest_first, verdict_of

Answer = bool | int | str | Point | Roll
T = TypeVar("T")
MOST_DICE = 200
AT_ONCE = 60  # as many as the dice shaker gives


@dataclass(frozen=True)
class Question:
    """Its text is its name, so no procedure asks two with the same words."""

    kind: Literal["dice", "yes_no", "number", "choice", "point"]
    text: str
    d6: int = 0
    scatter: int = 0
    options: tuple[str, ...] = ()
    line: tuple[Point, ...] = ()  # what to measure


class UnansweredError(Exception):
    def __init__(self, question: Question) -> None:
        self.question = question


class CalledOffError(Exception):
    """The players have let a breach stop the procedure."""


@dataclass
class Scene:
    board: Board
    answers: Mapping[str, Answer] = field(default_factory=dict)
    # What the procedure has said and done.
    rulings: list[Ruling] = field(default_factory=list)
    statuses: dict[int, tuple[str, ...]] = field(default_factory=dict)
    gait: Gait | None = None
    markers: tuple[Marker, ...] | None = None
    features: list[Terrain] = field(default_factory=list)  # terrain that the camera cannot know of
    names: list[tuple[Point, str]] = field(default_factory=list)  # the kind of the piece at each point
    facts: dict[str, int] = field(default_factory=dict)
    postings: dict[int, Posting] = field(default_factory=dict)
    withdrawn: list[Footprint] = field(default_factory=list)  # models that leave the table alive
    wrecked: list[Footprint] = field(default_factory=list)
    split_off: list[Footprint] = field(default_factory=list)
    lost_aboard: dict[int, int] = field(default_factory=dict)

    @property
    def squad(self) -> Squad:
        return self.board.squad

    def _ask(self, question: Question, kind: type[T]) -> T:
        if not isinstance(answer := self.answers.get(question.text), kind):
            raise UnansweredError(question)
        return answer

    def roll(self, why: str, d6: int, scatter: int = 0) -> Roll:
        if d6 > MOST_DICE:
            raise BadInputError(f"At most {MOST_DICE} dice are rolled at once.")
        if not (d6 or scatter):
            return Roll()
        first = self._ask(Question("dice", why, min(d6, AT_ONCE), scatter), Roll)
        # A large pool comes in parts, and plain dice leave the arrow for the screen.
        rest = self.roll(f"{why}, continued", d6 - len(first.d6), scatter - len(first.scatter))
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

    def choose(self, text: str, options: Iterable[str]) -> str:
        return self._ask(Question("choice", text, options=tuple(options)), str)

    def pick(self, text: str, squads: Iterable[Squad]) -> Squad:
        options = {f"{squad.id}. {squad.unit.name}": squad for squad in squads}
        if not options:
            raise BadInputError(f"{text} There is no unit that could be meant.")
        return options.get(self.choose(text, options)) or options[self.choose(f"{text} (That one has gone.)", options)]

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
        if not self.yes(f"{rulings[0].text} ({rulings[0].rule}). Allow it anyway?"):
            self.rulings.append(rulings[0])
            raise CalledOffError
        self.say(rulings[0].rule, f"Waived: {rulings[0].text}")

    def mark(self, squad: Squad, *add: str, remove: Iterable[str] = ()) -> None:
        now = self.statuses.get(squad.id, squad.status)
        self.statuses[squad.id] = tuple(dict.fromkeys(status for status in (*now, *add) if status not in remove))
