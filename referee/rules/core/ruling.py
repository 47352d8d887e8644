"""A ruling: one rule, its verdict, its working and its mend."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from tabletop.shapes import Footprint, Point, in_inches, inches

Verdict = Literal["legal", "too_close", "illegal"]
GRAVITY: tuple[Verdict, ...] = ("legal", "too_close", "illegal")
ON_THE_BOUND = inches(1e-6)
ANY_DISTANCE = inches(500)  # the reach of a move that has no limit: past any way across a table


def is_a_limit(reach: float) -> bool:
    """Whether the reach is a real limit, and not ANY_DISTANCE with a little added or taken off."""
    return reach < ANY_DISTANCE / 2


def tape(length: float) -> str:
    """Writes a length in inches, as players read it from a tape."""
    return f'{round(in_inches(length), 2) + 0:g}"'


@dataclass(frozen=True)
class Distance:
    """A measurement, and the line along which it was taken."""

    length: float
    error: float = 0
    line: tuple[Point, ...] = ()
    to: str = ""


NOTHING_NEAR = Distance(math.inf)


@dataclass(frozen=True)
class Ruling:
    rule: str
    verdict: Verdict
    text: str
    measured: float | None = None
    allowed: float | None = None
    margin: float | None = None  # to spare; negative when the bound is broken
    error: float = 0
    line: tuple[Point, ...] = ()
    travelled: bool = False  # along the line, rather than measured across it
    mend: Footprint | None = None  # a place for the model that would be legal
    on_leeway: bool = False
    decisive: bool = False  # it tells an outcome, rather than whether something was allowed
    awaits: bool = False  # the rest of the unit may yet put it right, so it counts only once the unit has finished

    def eased(self, leeway: float) -> Ruling:
        """The same ruling, allowing for the leeway that the players agreed."""
        if self.margin is None or self.verdict == "legal" or not leeway:
            return self
        verdict = _verdict(self.margin + leeway, self.error, strict=False)
        return replace(self, verdict=verdict, on_leeway=verdict != "illegal" and self.margin < 0)


def _verdict(margin: float, error: float, strict: bool) -> Verdict:
    if abs(margin) < error - ON_THE_BOUND:
        return "too_close"
    if abs(margin) <= ON_THE_BOUND:
        return "illegal" if strict else "legal"
    return "legal" if margin > 0 else "illegal"


def _ruled(bound: float, distance: Distance, margin: float, rule: str, text: str, strict: bool = False) -> Ruling:
    if math.isinf(margin):
        return Ruling(rule, "legal" if margin > 0 else "illegal", "Nothing is near")
    verdict = _verdict(margin, distance.error, strict)
    return Ruling(rule, verdict, text, distance.length, bound, margin, distance.error, distance.line)


def at_most(bound: float, distance: Distance, rule: str, what: str) -> Ruling:
    """`what` says what was measured, with {} for the figure."""
    over = distance.length - bound
    text = f"{what.format(tape(distance.length))}{distance.to}"
    if not is_a_limit(bound):
        return replace(_ruled(bound, distance, -over, rule, text), allowed=None)
    shows_on_a_tape = over > 0 and tape(over) != tape(0)
    text += f", {tape(over)} over the {tape(bound)} allowed" if shows_on_a_tape else f" of {tape(bound)} allowed"
    return _ruled(bound, distance, -over, rule, text)


def at_least(bound: float, distance: Distance, rule: str, strict: bool = False) -> Ruling:
    if distance.length < -(max(distance.error, ON_THE_BOUND) if bound else 0):
        text = f"Overlaps {distance.to} by {tape(-distance.length)}"
    else:
        need = f"; it must be {'more than' if strict else 'at least'} {tape(bound)}" if bound else ""
        text = f"{tape(max(distance.length, 0))} from {distance.to}{need}"
    return _ruled(bound, distance, distance.length - bound, rule, text, strict)


def holds(condition: object, rule: str, otherwise: str) -> list[Ruling]:
    """A breach, unless the condition holds."""
    return [] if condition else [Ruling(rule, "illegal", otherwise)]


def breaches(rulings: Iterable[Ruling]) -> list[Ruling]:
    return [ruling for ruling in rulings if ruling.verdict == "illegal"]


def why_it_passes(rulings: Iterable[Ruling], leeway: float) -> str:
    """Says why a figure past its bound is no fault: by the leeway, or by the camera's error beyond that."""
    past = [ruling for ruling in rulings if ruling.on_leeway]
    if not (worst := min(past, key=lambda ruling: ruling.margin or 0, default=None)):
        return ""
    if -(worst.margin or 0) <= leeway + ON_THE_BOUND:
        return f"Within your {tape(leeway)} margin"
    return f"Too close to call: the camera may be {tape(worst.error)} out"


def verdict_of(rulings: Iterable[Ruling]) -> Verdict:
    """A certain breach outranks a doubt."""
    return max((ruling.verdict for ruling in rulings), key=GRAVITY.index, default="legal")


def gravest_first(rulings: Iterable[Ruling]) -> tuple[Ruling, ...]:
    return tuple(sorted(rulings, key=lambda ruling: (-GRAVITY.index(ruling.verdict), not ruling.on_leeway)))
