"""Coherency is ruled on once a unit has finished, as it then stood, and again until it is put right."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from referee.follow import priors
from referee.follow.account import Account
from referee.follow.acts.move_costs import as_a_jump, overstep
from referee.follow.departures import dead_odds
from referee.follow.look import Look
from referee.follow.party import has_shifted
from referee.follow.records import Act, Model
from referee.follow.whereabouts import doubted, is_among_look_alikes, is_beside, with_doubts
from referee.game.draft import Draft
from referee.game.state import State
from referee.rules.core.board import MOVEMENT
from referee.rules.core.ruling import Ruling, breaches
from tabletop.shapes import Footprint, inches

_LINK = inches(2)  # that a hidden model adds to a chain, besides its own base
_YET_TO_MOVE = 1 / 3  # of a unit: more than are overlooked behind a ruin
_MAY_BE_ANOTHERS = "Coherency cannot be told: a base by the unit may not be one of its models"
_HALF_MOVED = "Part of it has yet to move, so it is out of coherency"


def _rulings_on(state: Account, unit: int, places: Sequence[Footprint]) -> list[Ruling]:
    return state.house.heeding(state.system.coherency(places, state.board(unit))) if places else []


def _parts_from_its_characters(draft: Draft, unit: int) -> None:
    """Lets a character leave its unit by walking away from it, in the games that allow that."""
    state = draft.state
    own = [model for model in state.models_of(unit) if model.unit == unit]
    for model in state.seen_of(unit) if not state.hidden_of(unit) else ():
        if model.unit and model.unit != unit and own and not is_beside(model.footprint, own):
            draft.write(model.unit, joined=None)
            text = f"It has left {state.units[unit].name}"
            draft.note(text, model.unit, [Ruling(state.system.roaming_rule, "legal", text)])


def _as_it_stands(state: Account, unit: int) -> tuple[list[Ruling], str]:
    """The rulings, and why a breach cannot be told if it cannot. Models that it has lost since still count."""
    act, seen = state.latest_act(unit), [model.footprint for model in state.seen_of(unit)]
    rulings = _rulings_on(state, unit, seen)
    if not breaches(rulings):
        return rulings, ""
    as_put_down = _rulings_on(state, unit, [model.anchor or model.footprint for model in state.seen_of(unit)])
    if not breaches(as_put_down):
        return as_put_down, ""  # only a knock has parted it
    guesses = [model.footprint for model in state.hidden_of(unit) if model.is_a_guess]
    if guesses and not breaches(with_them := _rulings_on(state, unit, [*seen, *guesses])):
        return with_them, ""
    away = [*state.hidden_of(unit), *state.models_of(unit, "unseen", "casualty")]
    since = [model for model in away if act and model.since >= act.touched and model.track]
    if since and not breaches(whole := _rulings_on(state, unit, [*seen, *(m.rest or m.footprint for m in since)])):
        return whole, ""
    since = [model for model in since if not model.is_hidden]  # no fault rests on where a hidden one was
    if since:
        rulings = _rulings_on(state, unit, [*seen, *(model.rest or model.footprint for model in since)])
    if act and act.turn.phase != MOVEMENT and breaches(_rulings_on(state, unit, [*act.starts.values()])):
        return [], ""  # casualties had broken it before the move began
    up_to = priors.MAY_BE_HIDDEN if state.camera.hidden else priors.MAY_BE_HIDDEN_UNTIL_MISSES
    doubtful = (m for m in away if m.is_hidden or (m.dead_odds is not None and dead_odds(state, m, Look()) < up_to))
    anywhere = (m for m in doubtful if not (m.is_a_guess and is_beside(m.footprint, state.seen_of(unit))))
    links = sum(_LINK + model.base.length for model in anywhere if model not in since)
    if links and min(overstep(breaches(rulings)), inches(99)) <= links:
        return rulings, "Coherency cannot be told while part of the unit is hidden"
    is_a_jump = (
        as_a_jump(state, breaches(rulings)[:1], len(seen)) < priors.FAULT
        and overstep(breaches(rulings)) <= priors.LONGEST_JUMP
    )
    return rulings, "Coherency is too close to call" if is_a_jump else ""


def _is_where_it_began(model: Model, act: Act) -> bool:
    return model.id in act.starts and not has_shifted(act.starts[model.id], model.footprint)


def _as_it_finished(state: State, unit: int) -> tuple[list[Ruling], str]:
    """The rulings and any doubt, which includes a breach that rests on a base which may not be the unit's."""
    (rulings, doubt), act = _as_it_stands(state, unit), state.latest_act(unit)
    if doubt or not (act and breaches(rulings)):
        return rulings, doubt

    def was_plainly_left(model: Model) -> bool:
        return _is_where_it_began(model, act) and not is_among_look_alikes(state, model)

    left = [model for model in state.seen_of(unit) if was_plainly_left(model)]
    others = [model for model in state.seen_of(unit) if model not in left]
    if len(left) < len(others) and any(m.is_confirmed and not is_beside(m.footprint, others) for m in left):
        return rulings, ""
    have_all_moved = all(m.id in act.starts and has_shifted(act.starts[m.id], m.footprint) for m in state.seen_of(unit))
    if state.camera.hidden and have_all_moved and overstep(breaches(rulings)) > priors.BESIDE:
        return rulings, _MAY_BE_ANOTHERS  # players leave a model behind, but seldom carry one far from the rest
    cautious = with_doubts(state, others)
    if priors.passes_ids_on(state.camera):  # so that even a base which was never lost may be the next unit's
        cautious = cautious.with_models(doubted(state, m) for m in others if is_among_look_alikes(state, m))
    without_them, doubt = _as_it_stands(cautious, unit)
    if doubt or not breaches(without_them):
        return rulings, _MAY_BE_ANOTHERS
    return rulings, ""


def is_half_moved(state: State, unit: int) -> bool:
    """Whether too many of its models stand where they began to have been left behind by an oversight."""
    act, seen = state.latest_act(unit), state.seen_of(unit)
    if not act or act.arrival or (act.turn.index, act.turn.phase) != (state.turn.index, state.turn.phase):
        return False
    unmoved = sum(_is_where_it_began(model, act) for model in seen)
    return 1 < unmoved < len(seen) and unmoved >= _YET_TO_MOVE * len(seen)


def judge_the_half_moved(draft: Draft) -> None:
    """The phase is over, so those that were left half moved have finished after all."""
    for call in [each for each in draft.state.standing.values() if each.text == _HALF_MOVED]:
        if (act := draft.state.latest_act(call.unit)) and not act.finished:
            draft.close(call)  # it has begun another act, which is judged as it finishes
        else:
            judge(draft, call.unit or 0)


def judge(draft: Draft, unit: int, is_sure: bool = True, may_go_on: bool = False) -> None:
    """Unless the reading of its move `is_sure`, a new breach is only a doubt.

    Players break off to move another unit, and take a move up again. It waits if the unit `may_go_on`.
    """
    if draft.state.system.roaming_rule:
        _parts_from_its_characters(draft, unit)
    last, (rulings, doubt) = draft.state.last_call("coherency", unit), _as_it_finished(draft.state, unit)
    if breaches(rulings) and not (doubt or is_sure or (last and last.is_fault)):
        doubt = "Coherency cannot be told: the referee is not sure how this unit stood"
    if breaches(rulings) and may_go_on and not (doubt or (last and last.is_fault)):
        doubt = _HALF_MOVED
    if doubt:
        draft.call("coherency", unit, [replace(breaches(rulings)[0], verdict="too_close", text=doubt)], amber=True)
    elif breaches(rulings) or (last and last.is_fault):
        draft.call("coherency", unit, rulings or [Ruling("GEN-1", "legal", "It needs no coherency")])
    else:
        draft.close(last)


def judge_again(draft: Draft, unit: int, is_sure: bool) -> None:
    """Its models have changed. That may mend a fault or settle a doubt, though not while it is making a new move."""
    state, call = draft.state, draft.state.last_call("coherency", unit)
    if call and (call.is_fault or (call.amber and call.turn.index == state.turn.index)):
        act = state.latest_act(unit)
        if not act or act.finished or not breaches(_as_it_finished(state, unit)[0]):
            was_half_moved = call.text == _HALF_MOVED
            is_taken_up = act is not None and act.touched == state.counts.changes
            may_go_on = was_half_moved and (is_taken_up or is_half_moved(state, unit))
            judge(draft, unit, is_sure or was_half_moved, may_go_on)


def point_out_gaps(draft: Draft, before: State, after: Account) -> None:
    """Says so where casualties that leave a gap cost more models. That is a consequence, and no fault."""
    for unit in before.hosts if before.system.casualties_keep_coherency else ():
        lost = [model for model in before.models_of(unit, "unseen") if before.has_just_gone(model)]
        lost = [model for model in lost if not after.models.get(model.id, model).is_followed]  # or it was in a hand
        seen = [model.footprint for model in before.seen_of(unit)]
        broken = lost and not before.hidden_of(unit) and breaches(_rulings_on(before, unit, seen))
        if broken and not breaches(_rulings_on(before, unit, [*seen, *(model.footprint for model in lost)])):
            said = replace(broken[0], verdict="legal", text="Casualties have left a gap in the unit")
            draft.note(said.text, unit, [said])
