"""A unit comes onto the table, step by step: the lead model, any dice, the landing, the others."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from referee.follow.acts.timing import Timing
from referee.follow.arriving import placing
from referee.follow.arriving.arrivals import adopted, new_act
from referee.follow.arriving.placing import ON_THE_SPOT, progress, way_of
from referee.follow.records import BEFORE_PLAY, Act, Model
from referee.follow.whereabouts import destroyed
from referee.game import procedures
from referee.game.commands import AcceptLead, Arrive, CancelArrival, GiveUpRest, turns
from referee.game.draft import Draft, require
from referee.game.move_calls import ASKING_FOR_AN_ABILITY, MISPLACED_BASE
from referee.game.records import Procedure
from referee.game.state import State
from referee.rules.core.board import Board
from referee.rules.core.ruling import Ruling, breaches
from referee.rules.core.scene import Scene, UnansweredError
from referee.rules.movement.arrivals import Arrival, Landing
from tabletop.shapes import Footprint, Point

_MOST_AIMS = 4  # that are kept while the lead model is moved about
_SLOPPY_SCATTER = 0.35  # of its length: a lead model that near the spot was put there, and not aimed afresh


def _with(act: Act, **changed: object) -> Act:
    return replace(act, arrival=replace(progress(act), **changed))  # type: ignore[arg-type]


def _awaits_dice(state: State, act: Act) -> bool:
    procedure = state.procedure
    return bool(procedure and (procedure.action, procedure.unit) == (procedures.SCATTER, act.unit))


def _arm_the_dice(draft: Draft, act: Act, lead: Model) -> Act:
    arrival, state = progress(act), draft.state
    if not arrival.aims or math.dist(arrival.aims[-1].centre, lead.footprint.centre) > lead.footprint.error:
        act = draft.record(_with(act, aims=(*arrival.aims[1 - _MOST_AIMS :], lead.footprint)))
    if not state.is_rolling:  # an action that was only opened gives way
        _land(draft, act, Procedure(procedures.SCATTER, act.unit), placing.board_before(draft.state, act))
    return draft.state.acts.get(act.id, act)


def _aim_that_was_rolled_for(state: State, act: Act, procedure: Procedure, board: Board) -> Act:
    """Players often move the lead model to its spot before they enter the dice."""
    aims, way = progress(act).aims, way_of(state, act)
    for index, aim in enumerate(aims[:-1]):
        for spot in _spots(way, aim, Scene(board, procedure.answers)):
            if math.dist(spot, aims[-1].centre) <= max(ON_THE_SPOT, _SLOPPY_SCATTER * math.dist(aim.centre, spot)):
                return _with(act, aims=aims[index : index + 1])
    return act


def _spots(way: Arrival, aim: Footprint, scene: Scene) -> list[Point]:
    """Where the dice send the lead model, and where it then lands if that needs no further answer."""
    landed = []
    with suppress(UnansweredError):
        landed.append(way.land(aim, scene).lead.centre)
    return [*(ruling.line[-1] for ruling in scene.rulings if ruling.travelled), *landed]


def answer(draft: Draft, procedure: Procedure) -> None:
    """Runs the arrival's procedure again, with one more answer."""
    state, act = draft.state, draft.state.latest_act(procedure.unit)
    began = state.began and act and state.began.acts.get(act.id)
    if not (act and act.arrival and progress(act).aims):
        procedures.drop(draft)
        return
    board = placing.board_before(state.began, began) if state.began and began else placing.board_before(state, act)
    act = _aim_that_was_rolled_for(state, act, procedure, board)
    _land(draft, draft.record(_with(act, rolled=progress(act).rolled or procedure.has_rolled)), procedure, board)
    if act.id in draft.state.acts:
        advance(draft, draft.state.acts[act.id])


def _land(draft: Draft, act: Act, procedure: Procedure, board: Board) -> None:
    way, aim = way_of(draft.state, act), progress(act).aims[-1]
    if not (done := procedures.run(draft, procedure, board, lambda scene: way.land(aim, scene))):
        return
    landing: Landing = done[1]
    act, coming = (
        _with(act, aims=(aim,), rolled=True),
        placing.models_of(draft.state, act, "on_table", "unseen", "reserve"),
    )
    if landing.outcome == "misplaced":
        draft.record(replace(act, kind=way.misplaced, told=True))
    elif landing.outcome == "delayed":
        turns.take_back_arrival(draft, replace(act, told=True))
    elif landing.outcome == "destroyed":
        draft.take(destroyed(draft.state, coming))
        draft.clear(draft.state.call_on(act), "It did not arrive")
        draft.forget(act)
    else:
        if landing.lead_lost:
            draft.take(destroyed(draft.state, [model for model in coming if model.id == progress(act).lead]))
        draft.record(_with(act, landing=landing))


def _swap_in_the_lead(state: State, act: Act) -> Act:
    """Any look-alike that is put on the spot will do."""
    landing = progress(act).landing
    if not landing or landing.lead_lost or placing.is_on_the_spot(state, act):
        return act
    alike = (model for model in placing.models_of(state, act, "on_table") if model.base == landing.lead.base)
    there = next((m for m in alike if math.dist(m.footprint.centre, landing.lead.centre) <= ON_THE_SPOT), None)
    return _with(act, lead=there.id) if there else act


def waits_for_the_opponent(state: State, act: Act) -> bool:
    """Whether the opponent has yet to move a misplaced lead model."""
    arrival, lead = progress(act), placing.lead_of(state, act)
    unmoved = (
        not lead or math.dist(lead.footprint.centre, arrival.aims[-1].centre) < ON_THE_SPOT if arrival.aims else False
    )
    alone = len(placing.models_of(state, act, "on_table")) <= 1
    return way_of(state, act).when.rarity is None and unmoved and alone and not arrival.done


def _is_complete(state: State, act: Act) -> bool:
    arrival = progress(act)
    if placing.still_to_place(state, act) and not arrival.gave_up:
        return False
    if len(arrival.models) > 1:
        return True
    return placing.is_on_the_spot(state, act) if arrival.landing else not _awaits_dice(state, act)


def _complete(draft: Draft, act: Act) -> tuple[Act, Ruling]:
    state, way = draft.state, way_of(draft.state, act)
    board, missing, lead = (
        placing.board_before(state, act),
        placing.still_to_place(state, act),
        placing.lead_of(state, act),
    )
    if _awaits_dice(state, act):
        procedures.drop(draft)
    elif lead and way.lead and not progress(act).rolled and not way.scatters(lead.footprint, board):
        procedures.run_unasked(draft, board, lambda scene: way.land(lead.footprint, scene), act.unit)
    act = draft.record(_with(act, done=True))
    draft.take(destroyed(draft.state, missing))
    turns.leave_origin(draft, act)
    rule, afterwards = way.afterwards(board)
    text = f"{way.name}, with {len(missing)} lost. {afterwards}" if missing else f"{way.name}. {afterwards}"
    return act, Ruling(rule, "legal", text, decisive=True)


def _with_a_lead(state: State, act: Act) -> Act:
    down, arrival = placing.models_of(state, act, "on_table"), progress(act)
    if down and not placing.lead_of(state, act) and not arrival.rolled:
        return _with(act, lead=down[0].id)
    return _swap_in_the_lead(state, act)


def advance(draft: Draft, act: Act, doubt: str = "", may_be_a_jump: bool = False) -> None:
    """Goes on as far as the table allows. `doubt` is what would make it legal, where the accounts disagree."""
    state, call = draft.state, draft.state.call_on(act)
    down = placing.models_of(state, act, "on_table")
    if state.paused or state.host_of(act.unit) != act.unit or waits_for_the_opponent(state, act):
        return
    if not down and not (act.told or progress(act).rolled or _awaits_dice(state, act)):
        if not progress(act).done or (call and call.is_fault):
            turns.take_back_arrival(draft, act)
        return
    draft.account_for(down)
    origin = progress(act).origin
    act = draft.record(placing.best_way(draft.state, _with_a_lead(draft.state, act)).act)
    if progress(act).origin != origin:
        draft.note(f"It was not aboard after all: {way_of(draft.state, act).name}", act.unit)
        if not progress(act).done:
            draft.write(act.unit, posting=progress(act).origin)
    rulings, arrival = placing.judge(draft.state, act).rulings, progress(act)
    if breaches(rulings) and (doubt or may_be_a_jump):
        draft.query("arrival", act.unit, rulings, doubt or MISPLACED_BASE, act=act.id, asks=bool(doubt))
        return
    at_fault = bool(breaches(rulings)) and draft.call("arrival", act.unit, rulings, act=act.id).is_fault
    lead, way = placing.lead_of(draft.state, act), way_of(draft.state, act)
    if not arrival.rolled and not arrival.done and lead and len(down) == 1:
        board = placing.board_before(draft.state, act)
        if not at_fault and way.scatters(lead.footprint, board):
            act = _arm_the_dice(draft, act, lead)
        elif at_fault and _awaits_dice(draft.state, act):
            procedures.drop(draft)
    if at_fault or act.id not in draft.state.acts:
        return
    if progress(act).done:
        if not breaches(rulings) and call and (call.is_fault or (call.amber and not (act.unlisted and not act.told))):
            draft.call("arrival", act.unit, [Ruling("GEN-2", "legal", f"{way.name}. It is placed legally")], act=act.id)
    elif _is_complete(draft.state, act):
        act, said = _complete(draft, act)
        close_calls = [ruling for ruling in rulings if ruling.on_leeway or ruling.decisive]
        is_queried = act.unlisted and not act.told
        text = f"{way.name}, out of turn{ASKING_FOR_AN_ABILITY}" if is_queried else said.text
        draft.call("arrival", act.unit, [said, *close_calls], text, act=act.id, amber=is_queried, asks=is_queried)
    elif not breaches(rulings):
        draft.clear(draft.state.call_on(act), f"{len(down)} of {len(arrival.models)} are placed legally")


def rename(draft: Draft, act: Act, way: Arrival) -> None:
    board = placing.board_before(draft.state, act)
    require(way.offered(board) and not progress(act).rolled, "That unit cannot have arrived that way.")
    if _awaits_dice(draft.state, act) and way.id != act.kind:
        procedures.drop(draft)
    draft.close(draft.state.call_on(act))
    named = replace(act, kind=way.id, uses=(), leaves=way.leaves(board), told=True)
    advance(draft, draft.record(named if act.finished else _with(named, done=False)))


def declare(draft: Draft, command: Arrive) -> None:
    unit, way = draft.require_unit(command.unit), draft.state.system.kinds.get(command.way)
    require(isinstance(way, Arrival), "That unit cannot arrive that way.")
    require(not draft.state.setting_up, "Start round 1 first.")
    assert isinstance(way, Arrival)
    latest = draft.state.latest_act(unit)
    if latest and latest.arrival and not latest.finished:
        rename(draft, latest, way)  # it was put down before the tap
        return
    guessed = draft.state.latest_act(draft.state.acting)
    if guessed and guessed.arrival and not (guessed.told or guessed.arrival.rolled or guessed.arrival.done):
        turns.take_back_arrival(draft, guessed, since=draft.state.counts.changes)
    require(not draft.state.is_rolling, "Finish what is being rolled for first.")
    turns.finish(draft)
    turn, _ = min(Timing(draft.state, unit).of(way.when), key=lambda each: each[1])
    require(way.offered(draft.state.board(unit, turn)), "That unit cannot arrive that way.")
    carrier = draft.state.sheet(unit).posting.carrier
    turns.play_on_to(draft, turn, [unit, carrier or unit])
    state = draft.state
    require(way.offered(state.board(unit, turn)), "That unit cannot arrive that way.")
    act = replace(new_act(state, unit, way, turn, state.counts.acts + 1), told=True)
    lately = [m for m in state.models_of(None) if m.since >= state.counts.changes - 1 and m.since != BEFORE_PLAY]
    account, act = adopted(state, act, lately)
    draft.take(account)
    advance(draft, draft.record(act))


def begin_with(draft: Draft, unit: int, bases: Sequence[Model]) -> bool:
    """Players say that these bases are a unit from Reserve. Gives False if they cannot be its arrival."""
    state, timing = draft.state, Timing(draft.state, unit)
    moments = [
        (cost + way.when.rarity, way, turn)
        for way in state.system.arrivals
        for turn, cost in timing.of(way.when)
        if way.when.rarity is not None and way.offered(state.board(unit, turn))
    ]
    if not moments or Counter(base.base for base in bases) - Counter(state.squad(unit).bases_waiting):
        return False
    _, way, turn = min(moments, key=lambda each: each[0])
    turns.finish(draft)
    turns.play_on_to(draft, turn, [unit])
    unmoved = [replace(base, rest=None) for base in bases]  # wherever it seemed to come from, it was not aimed there
    account, act = adopted(draft.state, new_act(draft.state, unit, way, turn, draft.state.counts.acts + 1), unmoved)
    draft.take(account)
    advance(draft, draft.record(act))
    return True


def _current(draft: Draft) -> Act:
    act = draft.state.arriving
    require(act, "No unit is arriving.")
    assert act
    return act


def cancel(draft: Draft, _command: CancelArrival) -> None:
    act = _current(draft)
    require(not progress(act).rolled, "The dice have been rolled, and they stand.")
    turns.take_back_arrival(draft, act)


def accept_lead(draft: Draft, _command: AcceptLead) -> None:
    act = _current(draft)
    lead, landing = placing.lead_of(draft.state, act), progress(act).landing
    require(landing, "No dice have been rolled for it.")
    require(lead, "Put the lead model down first.")
    assert lead and landing
    draft.note("The players accept the lead model where it stands", act.unit)
    advance(draft, draft.record(_with(act, landing=replace(landing, lead=lead.footprint))))


def give_up_rest(draft: Draft, _command: GiveUpRest) -> None:
    act = _current(draft)
    require(placing.as_landed(draft.state, act) or not way_of(draft.state, act).lead, "Put the lead model down first.")
    advance(draft, draft.record(_with(replace(act, told=True), gave_up=True)))
