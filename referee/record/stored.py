"""Format 6: the events as a game file holds them.

These types change only with the format's number. Every event is checked against them as it is written, so a change to
the game's own types cannot change the format unnoticed. A key that is left out has its default.
Formats 3 to 5 had fewer events and keys, and are read as they are.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, Literal

from pydantic import ConfigDict, TypeAdapter, with_config
from typing_extensions import TypedDict

from referee.game.events import BeamKept, Event, LastingEvent

_Point = tuple[float, float]
_Side = Literal[0, 1]
_Verdict = Literal["legal", "too_close", "illegal"]


@with_config(ConfigDict(extra="forbid"))
class _Stored(TypedDict, total=False):
    pass


class _Footprint(_Stored, total=False):
    base: str
    x: float
    y: float
    angle: float
    z: float
    error: float
    z_error: float


class _Track(_Stored, total=False):
    id: int
    footprint: _Footprint
    paint: list[int]
    hidden: bool
    floors: list[_Footprint]
    by_hand: bool
    flat: bool
    confidence: float


class _Model(_Stored, total=False):
    id: int
    base: str
    status: Literal["on_table", "hidden", "unseen", "reserve", "casualty", "dismissed"]
    unit: int | None
    track: _Track | None
    rest: _Footprint | None
    anchor: _Footprint | None
    pinned: _Footprint | None
    hull: int | None
    lingers: bool
    since: int
    gone_in: int
    known_paint: list[int]
    changed_at: int
    is_a_guess: bool
    dead_odds: float | None


class _Terrain(_Stored, total=False):
    kind: str
    outline: list[_Point]
    height: float | None
    error: float
    floors: list[float]
    walls: list[tuple[_Point, _Point]]
    guessed_walls: list[tuple[_Point, _Point]]
    id: int


class _Piece(_Stored, total=False):
    id: int
    seen: _Terrain | None
    said: _Terrain | None
    redrawn: bool
    deleted: bool


class _Marker(_Stored, total=False):
    kind: str
    at: _Point
    side: _Side | None
    diameter: float
    angle: float
    outline: list[_Point]
    arc: float


class _UseLimit(_Stored, total=False):
    times: int
    per: str
    by: str


class _Ability(_Stored, total=False):
    name: str
    when: str
    does: str
    amount: str
    within: float | None
    beyond: float | None
    waives: list[str]
    forbids: list[str]
    limit: _UseLimit | None
    lasts: str


class _Unit(_Stored, total=False):
    name: str
    side: _Side
    type: str
    move: float | None
    rules: list[str]
    abilities: list[_Ability]


class _Turn(_Stored, total=False):
    round: int
    side: _Side
    phase: str
    first: _Side | None


class _Posting(_Stored, total=False):
    carrier: int | None
    building: int | None


class _Intent(_Stored, total=False):
    kind: str
    roll: list[int]
    reach: float | None


class _Accord(_Stored, total=False):
    other: int
    over: float | None
    places: list[_Point]
    other_places: list[_Point]
    is_agreed: bool


class _Sheet(_Stored, total=False):
    status: list[str]
    deeds: list[tuple[str, _Turn]]
    posting: _Posting
    joined: int | None
    split_from: int | None
    order: tuple[str, int] | None
    earlier_order: tuple[str, int] | None
    ordered_at: int
    order_is_late: bool
    intent: _Intent | None
    to_deploy: bool
    accords: list[_Accord]


class _Landing(_Stored, total=False):
    lead: _Footprint
    outcome: str
    lead_lost: bool
    formation: list[_Footprint]


class _Arriving(_Stored, total=False):
    models: list[int]
    origin: _Posting
    lead: int | None
    aims: list[_Footprint]
    rolled: bool
    landing: _Landing | None
    gave_up: bool
    done: bool
    guessed_aboard: bool


class _Act(_Stored, total=False):
    id: int
    unit: int
    kind: str
    turn: _Turn
    before: _Turn
    leaves: list[str]
    starts: dict[int, _Footprint]
    arrival: _Arriving | None
    told: bool
    roll: list[int]
    reach: float | None
    uses: list[_Ability]
    unlisted: bool
    touched: int
    finished: bool
    throw: int | None
    throw_is_sure: bool


class _Ruling(_Stored, total=False):
    rule: str
    verdict: _Verdict
    text: str
    measured: float | None
    allowed: float | None
    margin: float | None
    error: float
    line: list[_Point]
    travelled: bool
    mend: _Footprint | None
    on_leeway: bool
    decisive: bool
    awaits: bool


class _Call(_Stored, total=False):
    topic: Literal["move", "arrival", "coherency", "due", "outcome", "note"]
    turn: _Turn
    unit: int | None
    verdict: _Verdict
    text: str
    rulings: list[_Ruling]
    act: int | None
    offers: list[str]
    amber: bool
    asks: bool
    fate: Literal["", "waived", "let_stand"]
    score: int | None


class _Clock(_Stored, total=False):
    allowed: float
    used: tuple[float, float]
    side: _Side | None
    since: float | None
    held: bool


class _CameraRecord(_Stored, total=False):
    looks: int
    bases: int
    hidden: int
    misses: int
    found: int
    phantoms: int
    strangers: int
    misreads: int
    renamed: int
    jumps: int


class _Scatter(_Stored, total=False):
    angle: float
    hit: bool


class _Roll(_Stored, total=False):
    d6: list[int]
    scatter: list[_Scatter]


class _Throw(_Stored, total=False):
    roll: _Roll
    source: str
    side: _Side | None
    why: str


class _Question(_Stored, total=False):
    kind: Literal["dice", "yes_no", "number", "choice", "point"]
    text: str
    d6: int
    scatter: int
    options: list[tuple[str, str]]
    line: list[_Point]
    hit_stays: bool


class _Procedure(_Stored, total=False):
    action: str
    unit: int | None
    answers: list[bool | int | str | _Point | _Roll]
    question: _Question | None
    number: int


class _Die(_Stored, total=False):
    centre: _Point
    face: Literal[1, 2, 3, 4, 5, 6, "arrow", "hit", "symbol"] | None
    angle: float | None


class _SeenThrow(_Stored, total=False):
    id: int
    dice: list[_Die]
    side: _Side
    changes: int
    losses: tuple[int, int]
    side_from: Literal["place", "use", "players"]
    replaced: list[_Die]
    unit: int | None
    why: str
    asked: _Question | None
    question: int
    answered: bool
    ignored: bool


class _Award(_Stored, total=False):
    end_of: str
    holding: Literal["each", "one", "two", "three", "more"]
    points: int
    most: int | None
    from_round: int


class _Scored(_Stored, total=False):
    id: int
    turn: _Turn
    side: _Side
    points: int
    text: str
    card: str


_EVENT_FIELDS: dict[str, dict[str, Any]] = {
    "table_set": {"size": _Point, "sighted": bool},
    "pieces_changed": {"pieces": list[_Piece], "forgotten": list[int]},
    "models_changed": {"models": list[_Model], "forgotten": list[int]},
    "unit_set": {"id": int, "unit": _Unit},
    "sheet_set": {"unit": int, "sheet": _Sheet},
    "acts_changed": {"acts": list[_Act], "forgotten": list[int]},
    "looked": {"camera": _CameraRecord, "changes": int},
    "blind_ground_set": {"outlines": list[list[_Point]]},
    "turn_set": {"turn": _Turn},
    "rules_set": {"rules": str, "house": dict[str, Any]},  # house rules are a released format of their own
    "leeway_set": {"leeway": str},
    "markers_set": {"markers": list[_Marker]},
    "facts_set": {"facts": dict[str, int]},
    "mission_set": {"awards": list[_Award]},
    "scores_changed": {"scores": list[_Scored], "forgotten": list[int]},
    "called": {"call": _Call},
    "matters_closed": {"matters": list[str]},
    "calls_withdrawn": {"matters": list[str]},
    "procedure_set": {"procedure": _Procedure | None, "begins": bool},
    "rolled": {"throw": _Throw},
    "throw_set": {"throw": _SeenThrow},
    "logo_set": {"face": int},
    "clock_set": {"clock": _Clock | None},
    "excerpt_begun": {"counts": dict[str, int]},
    "pause_set": {"paused": str, "left": dict[int, _Footprint], "keeps_undo": bool},
    "tapped": {"key": str, "what": str, "joins": bool, "secret_of": _Side | None},
    "undo_asked": {"by": _Side},
    "undone": {},
}


def _event_type(name: str, fields: dict[str, Any]) -> TypeAdapter[Any]:
    stored = TypedDict(name, {"event": str, **fields}, total=False)  # type: ignore[misc]
    return TypeAdapter(with_config(ConfigDict(extra="forbid"))(stored))


StoredEvent = dict[str, Any]
_TYPES = {name: _event_type(name, fields) for name, fields in _EVENT_FIELDS.items()}
_UNCHECKED = TypeAdapter(list[StoredEvent])
_EVENTS: TypeAdapter[list[LastingEvent]] = TypeAdapter(list[LastingEvent])


def as_text(events: Sequence[StoredEvent]) -> str:
    checked = (_TYPES[event["event"]].dump_json(_TYPES[event["event"]].validate_python(event)) for event in events)
    return f"[{b','.join(checked).decode()}]"


def written(events: Sequence[Event]) -> str:
    return as_text([event.model_dump(mode="json") for event in events if not isinstance(event, BeamKept)])


def read(text: str | bytes) -> list[Event]:
    """The game's events have the same shape as the stored ones. When they come to differ, this converts."""
    return [*_EVENTS.validate_json(text)]


def read_only(names: Collection[str], text: str) -> list[Event]:
    """The events with those names, whatever shape the others have."""
    return [*_EVENTS.validate_python([each for each in _UNCHECKED.validate_json(text) if each.get("event") in names])]
