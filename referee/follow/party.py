"""One unit's models, with those of its characters, sorted by where they are."""

from __future__ import annotations

from referee.follow.records import Model
from referee.rules.core.units import Squad


class Party:
    """Accounts that agree on a unit's models share one party, and so all that has been worked out from them."""

    def __init__(self, models: list[Model]) -> None:
        self.models = models
        self.on_table = [model for model in models if model.status == "on_table"]
        self.seen = [model for model in self.on_table if model.is_seen]
        self.hidden = [model for model in models if model.is_hidden]
        self.lost = [model for model in models if model.status in ("unseen", "casualty")]
        self.count = len(self.on_table), sum(model.status == "reserve" for model in models)
        self.squads: dict[int | None, tuple[object, Squad]] = {}  # by any turn of its losses, with what else made it


NOBODY = Party([])
