"""What a game of format 1 believed after each step. Its Undo stored nothing, so this has to go back as it did."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

Json = dict[str, Any]

_MOST_UNDONE = 20
_NEVER_UNDONE = ("begin", "sight", "give_answer", "set_pause", "undo")  # commands
_SET_AS_GIVEN = ("table_set", "table_marked", "rules_set", "leeway_set", "procedure_changed", "strike_changed")
_BY_UNIT = {  # the part of the game that each event sets for one unit, and its key for the value
    "order_given": ("orders", "order"),
    "status_set": ("statuses", "status"),
    "posted": ("postings", "posting"),
    "gait_set": ("gaits", "gait"),
}


@dataclass(frozen=True)
class OldGame:
    size: list[float] = field(default_factory=lambda: [0, 0])
    sighted: bool = False
    terrain: list[Json] = field(default_factory=list)
    features: list[Json] = field(default_factory=list)
    names: list[Any] = field(default_factory=list)
    heights: list[Json] = field(default_factory=list)
    markers: list[Json] = field(default_factory=list)
    facts: dict[str, int] = field(default_factory=dict)
    rules: str = "li"
    house: Json = field(default_factory=dict)
    leeway: str = "friendly"
    round: int = 1
    side: int = 0
    phase: str = "deployment"
    phases_begun: int = 0
    units: dict[int, Json] = field(default_factory=dict)
    orders: dict[int, str] = field(default_factory=dict)
    statuses: dict[int, list[str]] = field(default_factory=dict)
    postings: dict[int, Json] = field(default_factory=dict)
    gaits: dict[int, Json | None] = field(default_factory=dict)
    models: dict[int, Json] = field(default_factory=dict)
    acting: int | None = None
    strike: Json | None = None
    procedure: Json | None = None
    standing: dict[tuple[str, int | None], Json] = field(default_factory=dict)
    paused: str = ""
    past: tuple[OldGame, ...] = ()


def _applied(game: OldGame, event: Json) -> OldGame:
    name, given = event["event"], {key: value for key, value in event.items() if key != "event"}
    if name in _SET_AS_GIVEN:
        return replace(game, **given, past=game.past if game.sighted or name != "table_set" else ())
    if name in _BY_UNIT:
        part, key = _BY_UNIT[name]
        return replace(game, **{part: getattr(game, part) | {event["unit"]: event[key]}})
    match name:
        case "models_changed":
            models = game.models | {model["id"]: model for model in event["models"]}
            for number in event["forgotten"]:
                del models[number]
            return replace(game, models=models)
        case "unit_formed":
            return replace(game, units=game.units | {event["id"]: event["unit"]})
        case "activated":
            return replace(game, acting=event["unit"])
        case "phase_began":
            orders = game.orders if event["round"] == game.round else {}
            fresh = replace(game, acting=None, gaits={}, standing={}, phases_begun=game.phases_begun + 1)
            return replace(fresh, **given, orders=orders)
        case "called":
            return replace(
                game, standing=game.standing | {(event["call"]["topic"], event["call"]["unit"]): event["call"]}
            )
        case "height_given":
            return replace(game, heights=[*game.heights, given])
        case "pause_set":
            return replace(game, paused=event["paused"], past=())
        case "undone":
            then = game.past[-1]
            terrain = game.terrain if then.names == game.names else then.terrain
            return replace(then, terrain=terrain, sighted=game.sighted, past=game.past[:-1])
        case "placed_by_hand" | "came_alone" | "rolled":
            return game
    raise KeyError(name)


def folded(game: OldGame, command: str, events: list[Json]) -> OldGame:
    if events and command not in _NEVER_UNDONE and not game.paused:
        game = replace(game, past=(*game.past[1 - _MOST_UNDONE :], replace(game, past=())))
    for event in events:
        game = _applied(game, event)
    return game
