"""Dice that the camera saw thrown: they answer a roll that is wanted, or are only counted."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from referee.follow.priors import KNOCK
from referee.game import corrections, move_calls
from referee.game.commands import (
    CorrectDie,
    GiveAnswer,
    GiveThrow,
    IgnoreThrow,
    SeeThrow,
    SetLogo,
    UseThrow,
    actions,
    sightings,
    undo,
)
from referee.game.draft import Draft, require
from referee.game.events import LogoSet, ThrowSet
from referee.game.records import SeenThrow, faces_of
from referee.game.state import State
from referee.game.thrown_rolls import used_for
from referee.rules.core.dice import Roll, Scatter
from referee.rules.core.scene import Question
from referee.rules.core.units import Side
from tabletop.throws import Die

_SCATTER_FACES = ("arrow", "hit")


def is_unknown(die: Die, throw: SeenThrow, logo: int | None) -> bool:
    """Whether the players have to say what the die shows, since nothing is guessed."""
    if die.face == "hit":
        return die.angle is None and bool(throw.asked and not throw.asked.hit_stays)
    if die.face == "arrow":
        return die.angle is None
    return die.face is None or (die.face == "symbol" and logo is None)


def fits(dice: Sequence[Die], asked: Question) -> bool:
    """Whether the dice are all that is asked for, or only its D6, or only its scatter die. An unread die fits any."""
    scatter = sum(die.face in _SCATTER_FACES for die in dice)
    d6 = sum(die.face is not None for die in dice) - scatter
    ways = ((asked.d6, asked.scatter), (asked.d6, 0), (0, asked.scatter))
    return any(d6 <= plain and scatter <= arrows and len(dice) == plain + arrows for plain, arrows in ways)


def is_waiting(state: State, throw: SeenThrow) -> bool:
    """Whether the throw will answer what is being asked, once the players have said what a die shows."""
    return bool(throw.asked and not throw.answered and state.procedure and state.procedure.number == throw.question)


def may_be_used(state: State, throw: SeenThrow) -> bool:
    is_recent = throw == state.last_throw and state.counts.changes - throw.changes <= 1  # a lead model may have come
    is_spare = is_recent and not (throw.asked or throw.unit)
    return is_spare and bool(state.dice_awaited and fits(throw.dice, state.dice_awaited))


def may_be_changed(state: State, throw: SeenThrow) -> bool:
    """A throw that has answered a roll can be changed for as long as that is the last thing to undo."""
    if not throw.answered:
        return True
    if not state.past:
        return False
    before, after = (each.throws.get(throw.id) for each in state.past[-1].steps[0])
    left = state.past[-1].steps[-1][1]
    is_its_own = bool(after and after.answered and not (before and before.answered))
    return (
        is_its_own and left.turn.index == state.turn.index and undo.is_as_it_was_left(state.procedure, left.procedure)
    )


def _offer(draft: Draft, throw: SeenThrow) -> None:
    """Offers the throw as the roll that is wanted, if there is one."""
    state, asked = draft.state, draft.state.dice_awaited
    throw = replace(throw, asked=None, answered=False, unit=None, why="")
    if throw.ignored or not (state.procedure and asked and fits(throw.dice, asked)):
        draft.emit(ThrowSet(throw=throw))
        return
    throw = replace(
        used_for(state, throw, state.procedure.unit, asked.text), asked=asked, question=state.procedure.number
    )
    is_known = not any(is_unknown(die, throw, state.logo) for die in throw.dice)
    draft.emit(ThrowSet(throw=replace(throw, answered=is_known)))
    if is_known:
        arrows = (Scatter(die.angle or 0, die.face == "hit") for die in throw.dice if die.face in _SCATTER_FACES)
        roll = Roll(tuple(throw.faces(state.logo)), tuple(arrows))
        actions.give_answer(draft, GiveAnswer(question=throw.question, answer=roll, source="camera"))
        draft.undone_as = "the throw"


def _change(draft: Draft, throw: SeenThrow) -> None:
    """Changes a throw, and works out again whatever came of it."""
    state = draft.state
    if throw.answered:
        require(may_be_changed(state, throw), "Play has gone on since that throw. Undo back to it first.")
        undo.rewind(draft, state.past[-1])
        _offer(draft, throw)
        sightings.sight(draft, undo.catching_up(draft.state, state))
        corrections.review(draft)
        draft.undone_as, draft.joins = "the throw", True
    elif is_waiting(state, throw):
        _offer(draft, throw)
    else:
        draft.emit(ThrowSet(throw=throw))
        for act in state.acts.values():
            if act.throw == throw.id and state.latest_act(act.unit) == act and not (state.paused or state.setting_up):
                corrections.rule_afresh(draft, act)


def _side_nearest(state: State, dice: Sequence[Die]) -> Side:
    """Players mostly throw in their own half."""
    is_far_half = fmean(die.centre[1] for die in dice) > state.size[1] / 2
    return 0 if state.board(None).edge_of(0) == is_far_half else 1


def _is_in_dispute(state: State, throw: SeenThrow) -> bool:
    """Whether the last move is too long for this throw."""
    acts = (act for act in state.acts.values() if act.throw == throw.id and act.touched == state.counts.changes)
    return throw.unit is not None and any(move_calls.outruns_its_throw(state, act) for act in acts)


def _has_been_acted_on(state: State, throw: SeenThrow) -> bool:
    """Whether the unit's models have been moved or put down since the throw answered its roll."""
    then, now = (each.models_of(throw.unit) if throw.unit else [] for each in (state.past[-1].steps[-1][1], state))
    shifts = (math.dist(a.footprint.centre, b.footprint.centre) for a, b in zip(then, now, strict=False))
    return len(then) != len(now) or max(shifts, default=0) >= KNOCK


def _is_a_re_roll(state: State, last: SeenThrow, picked: Sequence[Die], left: Sequence[Die]) -> bool:
    """The same dice are also picked up for the next roll, and hits are picked up to roll for wounds."""
    if is_waiting(state, last) or _is_in_dispute(state, last):
        return True
    if (last.changes, last.losses) != (state.counts.changes, state.losses) or not may_be_changed(state, last):
        return False
    if state.dice_awaited and fits(picked, state.dice_awaited):
        return False
    if last.answered:
        # A scatter, or the roll for a named move, is still to be carried out. A test is over once it is rolled.
        is_pending = bool(last.asked and last.asked.scatter) or bool(last.unit and state.sheet(last.unit).intent)
        return (is_pending or bool(left)) and not _has_been_acted_on(state, last)
    kept = faces_of(left, state.logo)
    return bool(kept) and max(faces_of(picked, state.logo), default=0) <= min(kept)  # it is failures that are re-rolled


def _is_half_a_roll(state: State, throw: SeenThrow) -> bool:
    """Whether the scatter die has come and the D6 are still wanted, or the other way about."""
    asked, wanted = throw.asked, state.dice_awaited
    return bool(asked and wanted and len(throw.dice) + wanted.d6 + wanted.scatter == asked.d6 + asked.scatter)


def _re_rolled(state: State, last: SeenThrow, command: SeeThrow) -> SeenThrow | None:
    """Dice are known by where they lay, since players may have corrected their faces."""
    places = {die.centre for die in command.again}
    if _is_in_dispute(state, last) and not places:  # better dice may be the real roll, thrown late
        is_better = sum(faces_of(command.dice, state.logo)) > sum(last.faces(state.logo))
        places = {die.centre for die in last.dice if is_better}
    picked = tuple(die for die in last.dice if die.centre in places)
    left = tuple(die for die in last.dice if die.centre not in places)
    if len(picked) != len(command.dice) or not _is_a_re_roll(state, last, picked, left):
        return None
    return replace(last, dice=(*left, *command.dice), replaced=(*last.replaced, *picked))


def _completed(state: State, last: SeenThrow, command: SeeThrow) -> SeenThrow | None:
    dice = (*last.dice, *command.dice)
    is_open = is_waiting(state, last) or (
        last.answered and _is_half_a_roll(state, last) and may_be_changed(state, last)
    )
    return replace(last, dice=dice) if is_open and last.asked and fits(dice, last.asked) else None


def see(draft: Draft, command: SeeThrow) -> None:
    state, last = draft.state, draft.state.last_throw
    if not command.dice:
        return
    may_go_on = last and not (last.ignored or state.paused)
    if last and may_go_on and (changed := _re_rolled(state, last, command) or _completed(state, last, command)):
        _change(draft, changed)
        return
    side, number = _side_nearest(state, command.dice), state.counts.throws + 1
    # Dice that are shifted during a pause are being tidied.
    _offer(draft, SeenThrow(number, command.dice, side, state.counts.changes, state.losses, ignored=bool(state.paused)))


def _named(draft: Draft, number: int) -> SeenThrow:
    require(number in draft.state.throws, "That throw is too long ago to change.")
    return draft.state.throws[number]


def correct(draft: Draft, command: CorrectDie) -> None:
    throw = _named(draft, command.throw)
    require(command.die < len(throw.dice), "That throw has no such die.")
    require(command.face != "arrow" or command.angle is not None, "Say which way the arrow points.")
    dice, angle = list(throw.dice), command.angle if command.face in _SCATTER_FACES else None
    dice[command.die] = replace(dice[command.die], face=command.face, angle=angle)
    if tuple(dice) != throw.dice:
        _change(draft, replace(throw, dice=tuple(dice)))


def use(draft: Draft, command: UseThrow) -> None:
    throw = _named(draft, command.throw)
    require(may_be_used(draft.state, throw), "That throw does not answer what is being asked.")
    _offer(draft, replace(throw, ignored=False))


def ignore(draft: Draft, command: IgnoreThrow) -> None:
    if not (throw := _named(draft, command.throw)).ignored:
        _change(draft, replace(throw, ignored=True))


def give(draft: Draft, command: GiveThrow) -> None:
    draft.emit(ThrowSet(throw=replace(_named(draft, command.throw), side=command.side, side_from="players")))


def set_logo(draft: Draft, command: SetLogo) -> None:
    if command.face == draft.state.logo:
        return
    draft.emit(LogoSet(face=command.face))
    state, last = draft.state, draft.state.last_throw
    if last and any(die.face == "symbol" for die in last.dice) and may_be_changed(state, last) and not state.paused:
        _change(draft, last)
