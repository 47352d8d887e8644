"""Turns each old step into the events that take format 2 from the state before it to the state after."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator

from referee.record.format1 import parts
from referee.record.format1.folding import Json, OldGame, folded


def _matter(call: Json) -> str:
    return f"{call['topic']}:{call['unit'] if call['act'] is None else call['act']}"


class _Converter:
    def __init__(self) -> None:
        self._game, self._parts = OldGame(), parts.Parts()
        self._told: dict[str, object] = {}  # the last event of each kind
        self._kept: dict[str, dict[int, Json]] = {"pieces": {}, "models": {}, "acts": {}}
        self._standing: dict[str, Json] = {}

    def _if_new(self, key: str, event: Json) -> Iterator[Json]:
        if self._told.get(key) != event:
            self._told[key] = event
            yield event

    def _changes(self, part: str, now: dict[int, Json]) -> Iterator[Json]:
        before, self._kept[part] = self._kept[part], now
        changed = [
            each for number, each in now.items() if before.get(number) is not each and before.get(number) != each
        ]
        if forgotten := [number for number in before if number not in now]:
            yield {"event": f"{part}_changed", part: changed, "forgotten": forgotten}
        elif changed:
            yield {"event": f"{part}_changed", part: changed}

    def _table(self, before: OldGame, game: OldGame) -> Iterator[Json]:
        yield from self._if_new("table", {"event": "table_set", "size": game.size, "sighted": game.sighted})
        yield from self._if_new("rules", {"event": "rules_set", "rules": game.rules, "house": game.house})
        yield from self._if_new("leeway", {"event": "leeway_set", "leeway": game.leeway})
        yield from self._if_new("markers", {"event": "markers_set", "markers": parts.markers(game)})
        yield from self._if_new("facts", {"event": "facts_set", "facts": parts.facts(game)})
        yield from self._if_new("turn", {"event": "turn_set", "turn": parts.turn(game)})
        if any(
            getattr(before, name) is not getattr(game, name) for name in ("terrain", "features", "names", "heights")
        ):
            yield from self._changes("pieces", self._parts.pieces(game))

    def _armies(self, before: OldGame, game: OldGame) -> Iterator[Json]:
        for number, unit in game.units.items():
            yield from self._if_new(f"unit {number}", {"event": "unit_set", "id": number, "unit": unit})
            sheet = self._parts.sheet(game, number)
            yield from self._if_new(f"sheet {number}", {"event": "sheet_set", "unit": number, "sheet": sheet})
        kept = self._kept["models"]
        models = {
            number: kept[number]
            if before.models.get(number) is old and old["status"] != "reserve"
            else self._parts.model(game, old)
            for number, old in game.models.items()
        }
        yield from self._changes("models", models)

    def _said(self, game: OldGame, events: list[Json], acts: dict[int, Json]) -> Iterator[Json]:
        for event in events:
            if event["event"] == "rolled":
                yield event
            elif event["event"] == "called":
                call = self._parts.call(game, event["call"])
                self._standing[_matter(call)] = call
                yield {"event": "called", "call": call}
        calls = (self._parts.call(game, old) for old in game.standing.values())
        standing = {_matter(call): call for call in calls if call["act"] is None or call["act"] in acts}
        for matter, call in standing.items():
            undone = any(event["event"] == "undone" for event in events)
            if undone and call["topic"] not in ("note", "outcome") and self._standing.get(matter) != call:
                yield {"event": "called", "call": call}
        if closed := [matter for matter in self._standing if matter not in standing]:
            yield {"event": "matters_closed", "matters": closed}
        self._standing = standing

    def step(self, command: str, events: list[Json]) -> Iterator[Json]:
        before = self._game
        self._game = game = folded(before, command, events)
        yield from self._table(before, game)
        yield from self._armies(before, game)
        yield from self._changes("acts", acts := self._parts.acts(game))
        yield from self._said(game, events, acts)
        if game.procedure != before.procedure:
            begins = not (game.procedure and game.procedure["answers"])
            yield {"event": "procedure_set", "procedure": parts.procedure(game), "begins": begins}
        if game.paused != before.paused:
            yield {"event": "pause_set", "paused": game.paused, "left": parts.left(game)}


def converted(steps: Iterable[tuple[str, str]]) -> Iterator[list[Json]]:
    """Gives each step's events in format 2, from the text of its command and its events."""
    converter = _Converter()
    for command, events in steps:
        yield list(converter.step(json.loads(command)["do"], json.loads(events)))
