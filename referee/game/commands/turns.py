"""The round, the turn and the phase move on: because players say so, or because the table does."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from referee.game import casualties, coherency, moves, placing, procedures
from referee.game.commands import Begin, JumpTo
from referee.game.draft import Draft, require
from referee.game.events import Called, MarkersSet, TableSet, TurnSet
from referee.game.records import BEFORE_PLAY, Act, Turn
from referee.game.state import REVEALED, State
from referee.game.timing import has_begun, next_turn, position
from referee.rules.actions import JOINS_WITHIN
from referee.rules.core.board import MOVEMENT, OVER
from referee.rules.core.checks import unit_gap
from referee.rules.core.effects import EndGame
from referee.rules.core.ruling import Ruling
from referee.rules.core.units import Posting, Squad, rule_key

_PLAYED_PAST = 2  # player turns, after which a fault has been let stand


def begin(draft: Draft, command: Begin) -> None:
    draft.emit(TableSet(size=command.size, sighted=False))


def stages(state: State) -> list[str]:
    return [*(step.id for step in state.system.setup), *state.system.phases]


def following(state: State, turn: Turn) -> Turn:
    """The next step of setting up, or the next phase."""
    later = stages(state)[stages(state).index(turn.phase) + 1 :]
    if later:
        return replace(turn, phase=later[0])
    after = next_turn(state, turn)
    return replace(turn, phase=OVER) if after.round > state.system.rounds(state.house) else after


def take_back_arrival(draft: Draft, act: Act, why: str = "It did not arrive", since: int = BEFORE_PLAY) -> None:
    state, arrival = draft.state, placing.progress(act)
    casualties.release(draft, placing.models_of(state, act, "on_table", "unseen"), since)
    draft.write(act.unit, posting=replace(arrival.origin, carrier=None) if arrival.guessed_aboard else arrival.origin)
    if state.procedure and (state.procedure.action, state.procedure.unit) == (procedures.SCATTER, act.unit):
        procedures.drop(draft)
    draft.clear(state.call_on(act), why)
    unmake(draft, act)


def unmake(draft: Draft, act: Act) -> None:
    """If it was all that moved the game on, the game goes back too."""
    draft.forget(act)
    state = draft.state
    is_last = all(other.id < act.id for other in state.acts.values())
    if is_last and state.turn == act.turn != act.before and not act.told:
        draft.emit(TurnSet(turn=act.before))


def is_abandoned(state: State, act: Act) -> bool:
    """No more than a lead model came of it, and no dice: a slip of the camera, or a change of mind."""
    arrival = act.arrival
    if not arrival or arrival.done or arrival.rolled:
        return False
    down = placing.models_of(state, act, "on_table")
    return not down or (len(down) == 1 and len(arrival.models) > 1)


def _finish_arrival(draft: Draft, act: Act) -> Act:
    state, arrival = draft.state, placing.progress(act)
    if arrival.done:
        return act
    if state.procedure and (state.procedure.action, state.procedure.unit) == (procedures.SCATTER, act.unit):
        procedures.drop(draft)
    if missing := placing.still_to_place(state, act):
        draft.change(casualties.gone(state, replace(model, status="unseen")) for model in missing)
        draft.note(f"{len(missing)} of it were not put down, and count as lost unless they are", act.unit)
    act = draft.record(replace(act, arrival=replace(arrival, done=True)))
    leave_origin(draft, act)
    if not (judged := placing.judge(draft.state, act)).is_legal:
        draft.call("arrival", act.unit, judged.rulings, act=act.id)
    return act


def leave_origin(draft: Draft, act: Act) -> None:
    if not draft.state.models_of(act.unit, "reserve"):
        draft.write(act.unit, posting=Posting(), to_deploy=False)
        draft.clear(draft.state.last_call("due", act.unit), "It is out")
    for status in draft.state.system.while_in_reserve:
        draft.mark(act.unit, status, on=False)


def _joins_a_unit(draft: Draft, squad: Squad, rule: str) -> None:
    """A character that stands with one unit of its own side is part of it."""
    state = draft.state
    if not squad.standing or not squad.unit.is_a(*state.system.characters) or len(squad.profiles) > 1:
        return
    hosts = [
        (unit_gap(squad.things, other.things).length, other.id)
        for other in state.squads
        if other.unit.side == squad.unit.side
        and other.standing
        and other.unit.type not in ("vehicle", "monster", "walker")
        and not other.unit.is_a(*state.system.characters)
    ]
    if hosts and min(hosts)[0] <= JOINS_WITHIN:
        procedures.join(draft, squad.id, min(hosts)[1])
        text = f"It has joined {state.units[min(hosts)[1]].name}"
        draft.note(text, squad.id, [Ruling(rule, "legal", text)])


def finish(draft: Draft, but: Collection[int] = ()) -> None:
    """Every other unit has finished what it was doing."""
    for squad in (each for each in draft.state.squads if each.lifted and each.id not in but):
        coherency.judge_losses(draft, squad.id)
    casualties.settle(draft, but, patiently=True)
    for act in [each for each in draft.state.acts.values() if not each.finished and each.unit not in but]:
        if is_abandoned(draft.state, act):
            take_back_arrival(draft, act)
            continue
        act = draft.record(replace(act, finished=True))
        if act.arrival:
            _finish_arrival(draft, act)
            continue
        moves.rule_again(draft, act)
        coherency.judge(draft, act.unit)
        call = draft.state.call_on(act)
        if (rule := draft.state.system.roaming_rule) and act.turn.phase == MOVEMENT and not (call and call.is_fault):
            _joins_a_unit(draft, draft.state.squad(act.unit), rule)


def _let_stand(draft: Draft) -> None:
    state = draft.state
    for call in list(state.standing.values()):
        played_past = state.turn.index - call.turn.index >= _PLAYED_PAST or state.turn.phase == OVER
        if call.is_fault and played_past:
            draft.emit(Called(call=replace(call, fate="let_stand")))
        elif call.topic == "due" and not call.fate and played_past:
            draft.emit(
                Called(call=replace(call, text=f"{call.text}: no roll was entered", offers=(), fate="let_stand"))
            )
    draft.forget(*(act for act in state.acts.values() if act.turn.round < state.turn.round - 1))


def _lose_the_stranded(draft: Draft) -> None:
    board = draft.state.board(None)
    for squad in board.squads:
        if stranded := board.stranded(squad):
            casualties.destroy(draft, draft.models(figure.id for figure in stranded))
            draft.note(f"{len(stranded)} never got out of the wreck, and are lost", squad.id)


def _miss_the_rest(draft: Draft, unit: int) -> None:
    """A unit is not partly in Reserve, so those that were never seen are hidden, or were left in the case."""
    state = draft.state
    own = [model for model in state.models.values() if model.unit == unit]
    missing = [model for model in own if model.status == "reserve"]
    if missing and any(model.status == "on_table" for model in own) and state.sheet(unit).posting == Posting():
        draft.change(replace(model, status="casualty", gone_in=BEFORE_PLAY, since=BEFORE_PLAY) for model in missing)
        draft.note(f"{len(missing)} of it cannot be seen, and count as lost until they are", unit)


def start_play(draft: Draft) -> None:
    """What is not on the table by now is in Reserve."""
    for unit in draft.state.units:
        draft.write(unit, to_deploy=False)
    lifted = [model for model in draft.state.models.values() if model.status == "unseen" and model.unit]
    draft.change(replace(model, status="reserve") for model in lifted if model.gone_in == BEFORE_PLAY)
    for unit in draft.state.units:
        _miss_the_rest(draft, unit)
    if draft.state.turn.round == 1:
        join_characters(draft)
    for squad in draft.state.squads:
        _joins_in_reserve(draft, squad)


def _joins_in_reserve(draft: Draft, character: Squad) -> None:
    """Off the table it stands beside nobody, so it joins the unit that its rule names: `Leader (Pickets)`."""
    state = draft.state
    named = character.unit.value(*state.system.characters)
    if not (named and character.in_reserve) or len(character.profiles) > 1:
        return
    hosts = [
        other
        for other in state.squads
        if other.unit.side == character.unit.side
        and other.id != character.id
        and other.waiting
        and not other.things
        and rule_key(other.unit.name) == rule_key(named)
    ]
    if host := min(hosts, key=lambda each: len(each.profiles), default=None):  # of namesakes, one that has no leader
        procedures.join(draft, character.id, host.id)
        draft.note(f"It has joined {host.unit.name}, in Reserve", character.id)


def join_characters(draft: Draft) -> None:
    for unit in [squad.id for squad in draft.state.squads]:
        _joins_a_unit(draft, draft.state.squad(unit), "")


def enter(draft: Draft, turn: Turn, but: Collection[int] = ()) -> None:
    """`but` are the units that are moving just now."""
    before = draft.state
    if turn == before.turn:
        return
    orders = before.system.orders
    if orders and before.turn.phase == orders.phase and turn.phase in before.system.phases:
        draft.set_fact(REVEALED, before.turn.round)
    if not before.setting_up:
        for squad in (each for each in before.squads if each.lifted and each.id not in but):
            coherency.judge_losses(draft, squad.id)
        casualties.settle(draft, but)
    if before.turn.phase == MOVEMENT and position(before, turn) > position(before, before.turn):
        for squad, ruling in before.system.shelter.must_get_out(before.board(None)):
            draft.call("due", squad.id, [ruling])
    if before.board(None).marked("blast"):
        draft.emit(MarkersSet(markers=tuple(marker for marker in draft.state.markers if marker.kind != "blast")))
    draft.emit(TurnSet(turn=turn))
    draft.account_for(draft.state.models_of(None))
    if before.setting_up and not draft.state.setting_up:
        start_play(draft)
    if turn.index > before.turn.index or turn.phase == OVER:
        _lose_the_stranded(draft)
        _let_stand(draft)
        for unit in (each for each in before.units if each not in but):
            if before.system.alternating or before.units[unit].side != turn.side:
                draft.write(unit, intent=None)


def play_on_to(draft: Draft, turn: Turn, but: Collection[int] = ()) -> bool:
    """Through the end of each phase on the way. False if the game ended first."""
    state = draft.state
    if state.turn.first is None and not state.setting_up:
        draft.emit(TurnSet(turn=replace(state.turn, side=turn.first or 0, first=turn.first)))
    while not draft.state.setting_up and position(state, draft.state.turn) < position(state, turn):
        now = draft.state.turn
        ended = procedures.run_unasked(draft, draft.state.board(None, now), state.system.end_phase)
        enter(draft, replace(now, phase=OVER) if EndGame() in ended.effects else following(state, now), but)
    if draft.state.turn.phase == OVER:
        draft.note("That was the last round, so the game is over")
        return False
    enter(draft, turn, but)
    return True


def jump_to(draft: Draft, command: JumpTo) -> None:
    state = draft.state
    require(command.phase in (*stages(state), OVER), "This game has no such phase.")
    require(not state.is_rolling, "Finish what is being rolled for first.")
    procedures.drop(draft)
    finish(draft)
    first = state.turn.first
    if command.round == 1 and not has_begun(draft.state) and (first is None or command.side is not None):
        first = None if state.system.alternating else command.side
    elif first is None:
        first = 0
    side = (first or 0) if command.side is None or state.system.alternating else command.side
    turn = Turn(command.round, side, command.phase, first)
    if command.phase != OVER:  # what was done later than that is called off
        later = [act for act in draft.state.acts.values() if position(state, act.turn) > position(state, turn)]
        for act in later:
            draft.clear(draft.state.call_on(act), "The game has gone back")
        draft.forget(*later)
    enter(draft, turn)
