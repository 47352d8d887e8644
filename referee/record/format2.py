"""Reads the events that 0.3.0 and 0.3.1 wrote, as those of format 3."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from pydantic import TypeAdapter

from referee.record.stored import StoredEvent
from referee.rules.abilities.writing import with_its_abilities
from referee.rules.core.units import Unit
from tabletop.shapes import inches

_UNIT = TypeAdapter(Unit)
_OWN_EXTRA_MOVE = "own_extra_move"  # the kind of move that the rule `Extra Move (6)` gave
_USUAL_EXTRA_MOVE = 6  # inches, where that rule had no figure


class _Converter:
    def __init__(self) -> None:
        self._units: dict[int, Unit] = {}

    def _unit(self, event: StoredEvent) -> StoredEvent:
        """Abilities were only names among a unit's rules."""
        self._units[event["id"]] = unit = with_its_abilities(_UNIT.validate_python(event["unit"]))
        return event | {"unit": _UNIT.dump_python(unit, mode="json")}

    def _move(self, move: StoredEvent, unit: int) -> StoredEvent:
        """An act or an intent. One that was an Extra Move is held to the same distance as it was then."""
        if move["kind"] != _OWN_EXTRA_MOVE:
            return move
        ability = self._units[unit].can("move")
        return move | {"kind": "extra_move", "reach": inches((ability and ability.most) or _USUAL_EXTRA_MOVE)}

    def _act(self, act: StoredEvent) -> StoredEvent:
        renamed = {("unlisted" if key == "out_of_turn" else key): value for key, value in act.items()}
        return self._move(renamed, act["unit"])

    def events(self, event: StoredEvent) -> list[StoredEvent]:
        """The events that take the place of an old one."""
        match event:
            case {"event": "change_read"}:  # a rival reading. The acts themselves keep the count of changes
                return []
            case {"event": "table_set", "sighted": True}:  # looks were not counted, and the first is a special one
                return [event, {"event": "looked", "camera": {"looks": 1}, "changes": 0}]
            case {"event": "unit_set"}:
                return [self._unit(event)]
            case {"event": "acts_changed", "acts": acts}:
                return [event | {"acts": [*map(self._act, acts)]}]
            case {"event": "sheet_set", "sheet": {"intent": dict(intent)} as sheet}:
                return [event | {"sheet": {**sheet, "intent": self._move(intent, event["unit"])}}]
        return [event]


def converted(steps: Iterable[list[StoredEvent]]) -> Iterator[list[StoredEvent]]:
    converter = _Converter()
    for events in steps:
        yield [new for old in events for new in converter.events(old)]
