"""One unit's models, with those of its characters, sorted by where they are."""

from __future__ import annotations

import math
from functools import cached_property

from referee.follow import priors
from referee.follow.records import Model
from referee.rules.core.units import Squad
from tabletop.shapes import Footprint


def has_shifted(start: Footprint, end: Footprint) -> bool:
    """Whether it has moved by more than the camera's doubt, which is what a knock to the camera shifts it by."""
    return math.hypot(start.x - end.x, start.y - end.y) > max(start.error, end.error)


class Party:
    """Accounts that agree on a unit's models share one party, and so all that has been worked out from them."""

    def __init__(self, models: list[Model]) -> None:
        self.models = models
        self.on_table = [model for model in models if model.status == "on_table"]
        self.seen = [model for model in self.on_table if model.is_seen]
        self.hidden = [model for model in models if model.is_hidden]
        self.lost = [model for model in models if model.status in ("unseen", "casualty")]
        self.waiting = [model for model in models if model.status == "reserve"]
        self.count = len(self.on_table), len(self.waiting)
        self.squads: dict[int | None, tuple[object, Squad]] = {}  # by any turn of its losses, with what else made it

    @cached_property
    def perhaps_hidden(self) -> set[int]:
        """The lost models that may well be standing there still, or that have gone at this very look."""
        return {
            model.id
            for model in self.lost
            if (model.status == "unseen" if model.dead_odds is None else model.dead_odds < priors.MAY_BE_HIDDEN)
            if model.rest and not model.lingers
        }

    @cached_property
    def doubtfully_lost(self) -> list[Model]:
        """Those that count as lost, though about half of such models are only hidden."""
        return [model for model in self.lost if model.dead_odds is not None and model.dead_odds < priors.TELLING_LOSS]

    @property
    def perhaps_alive(self) -> list[Model]:
        return [*self.seen, *self.hidden, *self.doubtfully_lost]

    @cached_property
    def may_lack_a_base(self) -> bool:
        """Whether any of it is out of view, or has a base that may be mistaken."""
        is_lost = (model.dead_odds is not None and model.dead_odds < priors.MAY_BE_HIDDEN for model in self.lost)
        return bool(self.hidden) or any(is_lost) or not all(model.is_confirmed for model in self.seen)

    @cached_property
    def shifted(self) -> list[Model]:
        """Those that have left the place where they were last accounted for."""
        return [model for model in self.seen if model.rest and has_shifted(model.rest, model.footprint)]

    @cached_property
    def hop(self) -> float:
        """The farthest that any of them has gone."""
        return max((math.dist(m.rest.centre, m.footprint.centre) for m in self.shifted if m.rest), default=0)


NOBODY = Party([])
