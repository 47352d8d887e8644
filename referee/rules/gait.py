"""One kind of move, as numbers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from referee.rules.board import IMPASSABLE

# When a model that meets rough terrain has to roll: for how far it gets ("slowed"), or for its life.
Risk = Literal["none", "slowed", "crossing", "landing", "either_end"]


@dataclass(frozen=True)
class Gait:
    name: str
    rule: str
    reach: float
    zone: float  # kept from enemies
    zone_rule: str
    zone_height: float | None = None  # enemies farther up or down than this do not count
    into_contact: float | None = None  # it may enter enemy zones, and go this far if it ends in contact
    contact: float = 0  # how near an enemy counts as contact, if not touching
    must_engage: bool = False
    flies: bool = False
    closed: tuple[str, ...] = IMPASSABLE
    stopped_by_closed: bool = False  # even though it flies
    closed_is_deadly: bool = False  # rather than forbidden
    rough: tuple[str, ...] = ()  # the terrain that the next four are about
    rough_rate: float = 1
    rough_toll: float = 0
    risk: Risk = "none"
    risk_rule: str = ""
    crash_on: int = 1
    obstacle_toll: float = 0
    level: bool = False  # measured level with the table, so that climbing is free
    also: str = ""  # a further rule that the move rests on
    instead: bool = False  # of its ordinary move, and so measured from where that began
