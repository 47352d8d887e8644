"""A game's state and timeline at one step, packed for its file, so that it opens without reading every step.

They hold only what the events led to, so a rule that is corrected later changes nothing in them. They are no part of
the format: one that has another shape than today's state, or that is damaged, is passed over.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import cache, cached_property
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel, TypeAdapter
from typing_extensions import TypedDict

from referee.game.events import bare
from referee.game.state import State, Undoable
from referee.record.rows import Checkpoint, inflated
from referee.record.timeline import Timeline
from referee.rules.core.units import Side

_MEANING = 1  # raise it if the same events come to leave other values in the same fields
_Fields = dict[str, Any]
UndoSteps = tuple[tuple[int, ...], ...]  # for each action in `State.past`, the numbers of its steps


class UnusableError(Exception):
    pass


@dataclass(frozen=True)
class _Action:
    what: str
    secret_of: Side | None
    steps: tuple[int, ...]


class _StepOnDemand(Sequence[State]):
    """The states before and after a step of an action. Few actions are ever undone, so they are read only then."""

    def __init__(self, step: int, state_after: Callable[[int], State]) -> None:
        self._steps, self._state_after = (step - 1, step), state_after

    @cached_property
    def _states(self) -> list[State]:
        return [bare(self._state_after(step)) for step in self._steps]

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, index: Any) -> Any:
        return self._states[index]


@cache
def _lasting_fields() -> _Fields:
    """The types of the fields that are kept. A standing call is also in the log, so it is kept as a number."""
    types = get_type_hints(State)
    return {each.name: types[each.name] for each in fields(State) if each.compare} | {"standing": dict[str, int]}


@cache
def _packer() -> TypeAdapter[Any]:
    """Packs a state, the state in which its procedure began, and what can be undone."""
    state = TypedDict("state", _lasting_fields())  # type: ignore[misc]
    return TypeAdapter(tuple[state, state | None, tuple[_Action, ...]])


@cache
def _timeline_packer() -> TypeAdapter[Timeline]:
    return TypeAdapter(Timeline)


def _described(kind: Any, seen: set[type]) -> Iterator[str]:
    """The name and type of each field, all the way down."""
    yield getattr(get_origin(kind) or kind, "__name__", repr(kind))
    for part in get_args(kind):
        yield from _described(part, seen)
    if isinstance(kind, type) and kind not in seen and (is_dataclass(kind) or issubclass(kind, BaseModel)):
        seen.add(kind)
        for name, part in get_type_hints(kind).items():
            if not issubclass(kind, BaseModel) or name in kind.model_fields:
                yield from (name, *_described(part, seen))


@cache
def shape() -> str:
    """Changes whenever a field is added to, or changed in, anything that a checkpoint holds."""
    parts, seen = {**_lasting_fields(), "undo": _Action, "timeline": Timeline}, set[type]()
    words = " ".join(word for name, kind in parts.items() for word in (name, *_described(kind, seen)))
    return f"{_MEANING}-{zlib.crc32(words.encode()):08x}"


def _fields_of(state: State) -> _Fields:
    numbers = {id(call): number for number, call in state.log}
    standing = {matter: numbers[id(call)] for matter, call in state.standing.items()}
    return {name: getattr(state, name) for name in _lasting_fields()} | {"standing": standing}


def _state_of(kept: _Fields) -> State:
    calls = dict(kept["log"])
    return State().but(**kept | {"standing": {matter: calls[number] for matter, number in kept["standing"].items()}})


def packed(step: int, state: State, undo_steps: UndoSteps, timeline: Timeline) -> Checkpoint:
    actions = (_Action(each.what, each.secret_of, steps) for each, steps in zip(state.past, undo_steps, strict=True))
    content = _packer().dump_json((_fields_of(state), state.began and _fields_of(state.began), tuple(actions)))
    return Checkpoint(step, shape(), zlib.compress(content), zlib.compress(_timeline_packer().dump_json(timeline), 1))


def state_in(checkpoint: Checkpoint, state_after: Callable[[int], State]) -> tuple[State, UndoSteps]:
    """`state_after` gives the state after an earlier step, in case an action is undone."""
    try:
        now, began, actions = _packer().validate_json(inflated(checkpoint.state))
        state = _state_of(now).but(began=began and _state_of(began))
    except (ValueError, KeyError, zlib.error) as error:
        raise UnusableError from error
    if not all(each.steps and min(each.steps) > 0 and max(each.steps) <= checkpoint.step for each in actions):
        raise UnusableError
    past = (
        Undoable(each.what, each.secret_of, tuple(_StepOnDemand(step, state_after) for step in each.steps))
        for each in actions
    )
    return state.but(past=tuple(past)), tuple(each.steps for each in actions)


def timeline_in(checkpoint: Checkpoint) -> Timeline:
    try:
        return _timeline_packer().validate_json(inflated(checkpoint.timeline))
    except (ValueError, zlib.error) as error:
        raise UnusableError from error
