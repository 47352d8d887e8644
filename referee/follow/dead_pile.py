"""Players often leave their dead on the table: in a corner, along its edge or on empty ground."""

from __future__ import annotations

import math
from collections.abc import Sequence

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.records import Model
from referee.follow.sidelines import is_by_the_edge
from referee.follow.whereabouts import destroyed, is_beside, longest_likely_move
from referee.geometry.gaps import gap_to_edge
from referee.rules.core.board import MOVEMENT
from tabletop.shapes import Footprint, inches

_IN_A_CORNER, _TOWARDS_A_CORNER = inches(2), inches(6)  # from both edges: where a pile of the dead starts, and ends
_IN_A_PILE = inches(2.5)  # from the next of the dead
_BEYOND_A_MOVE = inches(12)  # a whole unit that goes less far, to an edge, has only moved


def added_to(account: Account, unit: int, shifted: Sequence[Model]) -> Account | None:
    """The account in which those of the unit that have gone to a corner or an edge are dead, if any could be."""
    if not any(_is_aside(account, model.footprint) for model in shifted):
        return _in_the_open(account, unit, shifted)
    own = account.models_of(unit)
    aside = [model for model in own if _is_aside(account, model.footprint)]
    elsewhere = [model for model in own if model not in aside]

    def may_have_been_put_there(model: Model) -> bool:
        is_apart = bool(elsewhere) and not is_beside(model.footprint, elsewhere)
        return model in shifted or (model.is_a_guess and is_apart)

    near = list(filter(may_have_been_put_there, aside))
    dead = [model for model in account.models.values() if model.lingers]
    staying = [model for model in account.seen_of(unit) if model not in near]
    on_the_pile = any(is_beside(model.footprint, dead, _IN_A_PILE) for model in near)
    has_a_start = on_the_pile or any(_from_a_corner(account, model.footprint) <= _IN_A_CORNER for model in near)
    has_come_far = account.party(unit).hop > _BEYOND_A_MOVE
    if all(is_beside(model.footprint, staying) for model in near) or not (has_a_start or staying or has_come_far):
        return None
    if any(is_beside(model.footprint, (mate for mate in staying if mate in shifted)) for model in near):
        return None  # the unit has moved as one, and only reaches to the edge
    cost = priors.LAID_ASIDE * (2 - has_a_start) - (priors.LEFT_FAR_BEHIND if staying else 0)
    is_no_move = account.party(unit).hop > longest_likely_move(account, unit)
    is_plain = (staying and has_a_start) or (is_no_move and (staying or on_the_pile))
    if not is_plain and _is_free_to_move(account, unit):  # so it is likelier to be moving, or parked
        cost += priors.EARLY_IN_THE_TURN + priors.OUT_OF_HARMS_WAY
    return destroyed(account, near).costing(cost)


def _in_the_open(account: Account, unit: int, shifted: Sequence[Model]) -> Account | None:
    """Likewise, for those that are stood apart from the rest and from the enemy, when the unit is not due to move."""
    carried = [m for m in shifted if m.rest and math.dist(m.rest.centre, m.footprint.centre) > priors.BESIDE]
    has_a_leader = any(model.unit != unit for model in carried)  # who dies last
    if not carried or has_a_leader or _is_free_to_move(account, unit):
        return None
    staying = [model for model in account.seen_of(unit) if model not in carried]
    enemies = account.seen_enemies_of(unit)
    if any(is_beside(model.footprint, (*staying, *enemies)) for model in carried):
        return None
    # Squadmates that went ahead are no pile, or the rest of a long move would die as it joined them.
    dead = [model for model in account.models.values() if model.lingers and model not in account.party(unit).models]
    if any(is_beside(model.footprint, dead, _IN_A_PILE) for model in carried):
        return destroyed(account, carried).costing(priors.LAID_ASIDE)
    may_be_left_behind = len(staying) < min(len(carried), 2)
    if may_be_left_behind or not any(is_beside(model.rest, staying) for model in carried if model.rest):
        return None
    return destroyed(account, carried).costing(priors.LAID_ASIDE + priors.IN_THE_OPEN)


def _is_free_to_move(account: Account, unit: int) -> bool:
    phases = account.system.phases
    if account.phase not in phases[: phases.index(MOVEMENT) + 1] or unit in account.engaged:
        return False
    if account.system.alternating:
        return unit == account.acting or unit not in account.moved_this_turn
    return account.turn.first is None or account.units[unit].side == account.turn.side


def _is_aside(account: Account, place: Footprint) -> bool:
    return is_by_the_edge(account, place) or _from_a_corner(account, place) <= _TOWARDS_A_CORNER


def is_carried_into_play(account: Account, dead: Model, to: Footprint) -> bool:
    """Whether one that had been laid aside is carried to where no dead are kept."""
    was, fell = dead.footprint, dead.rest or dead.footprint
    was_laid_aside = _is_aside(account, was) or math.dist(fell.centre, was.centre) > priors.NO_ACCIDENT
    if not was_laid_aside or math.dist(was.centre, to.centre) <= priors.NO_ACCIDENT or _is_aside(account, to):
        return False
    others = (model for model in account.models.values() if model.lingers and model.id != dead.id)
    return not is_beside(to, others, _IN_A_PILE)


def is_on_it(account: Account, place: Footprint) -> bool:
    """Whether a base stands among the dead, which the camera loses and finds again as it does the living."""
    dead = (model for model in account.models.values() if model.lingers)
    return _is_aside(account, place) and is_beside(place, dead, _IN_A_PILE)


def is_where_the_dead_go(account: Account, place: Footprint) -> bool:
    return is_on_it(account, place) or _from_a_corner(account, place) <= _TOWARDS_A_CORNER


def _from_a_corner(account: Account, place: Footprint) -> float:
    width, depth = account.size
    if max(min(place.x, width - place.x), min(place.y, depth - place.y)) > _TOWARDS_A_CORNER + place.base.reach:
        return math.inf
    gaps = [gap_to_edge(place, account.size, edge) for edge in range(4)]
    return max(min(gaps[:2]), min(gaps[2:]))
