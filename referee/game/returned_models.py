"""A model that is brought back from the dead may engage only the enemies that its unit already engages."""

from __future__ import annotations

import math
from collections.abc import Iterator

from referee.follow.priors import KNOCK
from referee.follow.records import Model
from referee.game.draft import Draft
from referee.game.events import Called
from referee.game.records import Call
from referee.game.state import State
from referee.rules.core.checks import unit_gap
from referee.rules.core.ruling import Ruling
from referee.rules.core.units import Thing


def _returned(before: State, now: State, unit: int) -> Iterator[Model]:
    """One that is back in its old place was only hidden, and one that went in this turn may have been in a hand."""
    for dead in before.models_of(unit, "casualty", "unseen"):
        model, was_dead = now.models.get(dead.id), dead.status == "casualty" or dead.gone_in < before.turn.index
        if was_dead and model and model.is_seen and math.dist(dead.footprint.centre, model.footprint.centre) > KNOCK:
            yield model


def _query(draft: Draft, unit: int, returned: list[Model]) -> None:
    """It is amber and no fault, since the camera may have taken a hidden model for a dead one."""
    state, melee = draft.state, draft.state.system.melee
    board, numbers, places = state.board(unit), {model.id for model in returned}, [each.footprint for each in returned]
    mates = [figure.footprint for figure in board.squad.standing + board.squad.hidden if figure.id not in numbers]
    enemies = [each for each in board.others(friendly=False) if not each.aloft]
    for foe in melee.foes_at(places, enemies, board.leeway):
        if not melee.may_reach(mates, foe.possible_things, board.leeway):
            text = f"A model that came back is engaged with {foe.unit.name}, and the rest of its unit is not"
            line = unit_gap([Thing.model("", place) for place in places], foe.things).line
            ruling = Ruling(state.system.returning_rule, "too_close", text, line=line)
            draft.emit(Called(call=Call("note", state.turn, unit, "too_close", text, (ruling,), amber=True)))
            return


def keep_up(draft: Draft, before: State) -> None:
    now, rule = draft.state, draft.state.system.returning_rule
    if not rule or rule in now.house.core.off or now.setting_up or now.paused or now.models is before.models:
        return
    for unit in now.hosts:
        if returned := list(_returned(before, now, unit)):
            _query(draft, unit, returned)
