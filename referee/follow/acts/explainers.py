"""Every explanation of a unit's shifted bases. They all compete on one scale, so their order decides nothing."""

from __future__ import annotations

from collections.abc import Iterator

from referee.follow import priors
from referee.follow.acts import moves, non_moves, slips, take_backs, unlisted
from referee.follow.acts.shift import Shift
from referee.follow.arriving import arrivals
from referee.follow.search import Candidate, Explanation

_FEW_OF_THEM = 3  # one base in so many


def _is_only_a_twitch(shift: Shift) -> bool:
    """Whether the shift is too slight to be worth weighing as an act, which would only crowd the beam."""
    if (length := max(shift.hop, shift.drift)) < priors.KNOCK:
        return True
    is_slight = length <= priors.LONGEST_JUMP and len(shift.far) <= max(len(shift.starts) // _FEW_OF_THEM, 1)
    hands_are_elsewhere = len(shift.moving) > 1
    return is_slight and not shift.intent and (hands_are_elsewhere or priors.is_jumpy(shift.account.camera))


def explanations(shift: Shift) -> Iterator[Candidate]:
    if not shift.models:
        yield shift.account
        return
    yield from non_moves.knocked(shift)
    if _is_only_a_twitch(shift) and not shift.is_mending:
        return
    yield from non_moves.put_back_roughly(shift)
    yield from non_moves.other_casualty(shift)
    yield from non_moves.found_elsewhere(shift)
    yield from non_moves.laid_aside(shift, explanations)
    yield from non_moves.parked(shift)
    yield from non_moves.brought_on(shift)
    yield from slips.mistaken(shift, explanations)
    yield from slips.leapt(shift, explanations)
    yield from slips.displaced(shift, explanations)
    if shift.latest and shift.latest.arrival:
        yield from arrivals.placed_again(shift.account, shift.latest, shift.models, shift.hop, shift.look)
    elif shift.latest:
        yield from take_backs.taken_back(shift, shift.latest)
        yield from moves.more_of(shift, shift.latest)
        yield from moves.after_a_slip(shift, shift.latest)
        yield from moves.after_a_plain_move(shift, shift.latest)
    if max(shift.hop, shift.drift) >= priors.KNOCK:
        yield from moves.new_acts(shift)
        yield from unlisted.during_the_battle(shift)
        yield from unlisted.teleported(shift)
        yield from unlisted.before_the_battle(shift)
        yield from unlisted.after_opening_moves(shift)
    yield Explanation(shift.account.cost + priors.MIXED_UP, lambda: [slips.beyond_telling(shift)])
