"""What the referee has said."""

from __future__ import annotations

from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from referee.dashboard.messages.table import Line, Place
from referee.game.records import Topic
from referee.rules.core.ruling import Verdict


class Button(TypedDict):
    label: str
    command: dict[str, object]  # the page sends it as it is


class Reason(TypedDict):
    rule: str
    verdict: Verdict
    text: str
    measured: float | None
    allowed: float | None
    margin: float | None
    error: float
    line: Line
    travelled: bool
    mend: Place | None
    on_leeway: bool
    decisive: bool
    awaits: bool


class Call(TypedDict):
    number: int
    matter: str
    topic: Topic
    round: int
    unit: int | None
    title: str
    verdict: Verdict
    text: str
    rules: list[str]
    rule_names: list[str]
    on_leeway: bool
    passes_because: str  # if it is past its limit, or might be
    waived: bool
    let_stand: bool
    amber: bool
    current: bool
    open: bool
    finished: bool
    reading: str | None
    other_readings: list[Button]
    answers: list[Button]
    switches: list[Button]  # that stop its rules being checked
    reasons: list[Reason]
