"""A throw just before a move, as evidence of that move's roll. Only one that is sure to be can make a fault."""

from __future__ import annotations

from dataclasses import dataclass, replace

from referee.follow.records import Act
from referee.game.draft import Draft
from referee.game.events import ThrowSet
from referee.game.records import SeenThrow
from referee.game.state import State
from referee.rules.core.units import Side, opponent
from referee.rules.movement.kinds import Kind
from referee.rules.movement.rulings import Judged, judge_move

_MOST_DICE = 4  # that any move is rolled on


def used_for(state: State, throw: SeenThrow, unit: int | None, why: str) -> SeenThrow:
    """The throw, marked as that unit's roll. It becomes that unit's side's, unless the players have said otherwise."""
    if unit and throw.side_from != "players":
        throw = replace(throw, side=state.units[unit].side, side_from="use")
    return replace(throw, unit=unit, why=why)


def just_before(state: State, side: Side) -> SeenThrow | None:
    """The last throw, if nothing has come of it. After enemy casualties, it was more likely their saves."""
    throw, enemy = state.last_throw, opponent(side)
    if not throw or throw.ignored or throw.asked or len(throw.dice) > _MOST_DICE:
        return None
    return throw if (throw.changes, throw.losses[enemy]) == (state.counts.changes, state.losses[enemy]) else None


def _dice_for(state: State, act: Act) -> int:
    kind = state.way_of(act)
    return kind.dice(state.board(act.unit, act.turn)).count if isinstance(kind, Kind) else 0


def _has_its_throw(state: State, act: Act) -> bool:
    """Whether the act has a throw, or may have had one: only the last few throws are kept."""
    throw = state.throws.get(act.throw or 0)
    return bool(act.roll or (act.throw and (not throw or throw.unit)))


def _is_owed(state: State, act: Act, throw: SeenThrow) -> bool:
    """Whether that move calls for dice, or was made on such dice and nobody has seen them."""
    call = state.call_on(act)
    return bool(call and call.offers) or (not _has_its_throw(state, act) and _dice_for(state, act) == len(throw.dice))


def _rolls_out_of_view(state: State, side: Side) -> bool:
    """Whether most of the side's rolled moves had no throw, so that the dice which are seen are for other things."""
    rolled = [act for act in state.acts.values() if state.units[act.unit].side == side and _dice_for(state, act)]
    unseen = [act for act in rolled if not _has_its_throw(state, act)]
    return 2 * len(unseen) > len(rolled)


def _is_sure(state: State, unit: int, throw: SeenThrow) -> bool:
    """Whether the throw is surely the move's roll. Shots, saves and tests come in runs, so it must stand alone."""
    spare = [each for each in state.throws.values() if each.id < throw.id and not (each.ignored or each.asked)]
    since_the_last_move = [each for each in spare if each.changes == throw.changes]
    if throw.losses != state.losses or any(each.losses == throw.losses for each in since_the_last_move):
        return False
    if any(len(each.dice) == len(throw.dice) and not each.unit for each in spare[-1:]):
        return False  # that one may have been rolled early, for this move
    if _rolls_out_of_view(state, state.units[unit].side):
        return False
    last = state.last_touched
    return not (last and _is_owed(state, last, throw))


def noted_on(act: Act, state: State, is_alone: bool) -> Act:
    """A throw in the middle of a move may be for the next unit, so it can only help. So can one before two moves."""
    if not (throw := just_before(state, state.units[act.unit].side)):
        return act
    if act.id not in state.acts:
        return replace(act, throw=throw.id, throw_is_sure=is_alone and _is_sure(state, act.unit, throw))
    own = state.throws.get(act.throw or 0)
    if (
        own
        and own.unit
        and (len(own.dice) != len(throw.dice) or sum(own.faces(state.logo)) >= sum(throw.faces(state.logo)))
    ):
        return act
    return replace(act, throw=throw.id, throw_is_sure=False)


def as_thrown(state: State, act: Act, judged: Judged) -> Judged | None:
    """Judges a move by its own throw, where some roll would allow it. Gives None if it has none of the right dice."""
    throw, trip = state.throws.get(act.throw or 0), judged.trip
    if not throw or throw.ignored or trip.roll or trip.reach is not None or not judged.is_legal:
        return None
    faces = tuple(throw.faces(state.logo))
    is_its_roll = len(faces) == len(throw.dice) == judged.kind.dice(trip.board).count
    return judge_move(judged.kind, replace(trip, roll=faces)) if is_its_roll else None


@dataclass(frozen=True)
class Checked:
    judged: Judged  # if the throw counts, it is in the trip
    remark: str = ""
    is_short: bool = False  # and yet no fault, since the real roll may have been made out of view


def checked(draft: Draft, act: Act, judged: Judged) -> Checked:
    state = draft.state
    if not (rolled := as_thrown(state, act, judged)):
        return Checked(judged)
    throw, total = state.throws[act.throw or 0], judged.kind.dice(judged.trip.board).total(rolled.trip.roll)
    if not (rolled.is_legal or act.throw_is_sure):
        return Checked(judged, f". The last throw was {total}, but may not have been for this")
    if (used := used_for(state, throw, act.unit, judged.kind.name)) != throw:
        draft.emit(ThrowSet(throw=used))
    if not rolled.is_legal:
        return Checked(judged, f", but the last throw was {total}", is_short=True)
    return Checked(rolled, f", on a throw of {total}")
