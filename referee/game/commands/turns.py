"""The round, the turn and the phase move on: because players say so, or because the table does."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from referee.follow import finishing, priors
from referee.follow.account import Account
from referee.follow.acts.timing import has_begun, next_turn, position
from referee.follow.arriving import placing
from referee.follow.records import BEFORE_PLAY, Act, Turn
from referee.follow.whereabouts import never_found
from referee.game import coherency, move_calls, procedures, unknown_moves
from referee.game.commands import Begin, FinishUnit, JumpTo
from referee.game.draft import Draft, require
from referee.game.events import Called, MarkersSet, TableSet, TurnSet
from referee.game.state import State
from referee.rules.actions import JOINS_WITHIN
from referee.rules.core.board import MOVEMENT, OVER
from referee.rules.core.checks import unit_gap
from referee.rules.core.ruling import Ruling, breaches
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
    state = draft.state
    if state.procedure and (state.procedure.action, state.procedure.unit) == (procedures.SCATTER, act.unit):
        procedures.drop(draft)
    draft.clear(state.call_on(act), why)
    without = finishing.arrival_called_off(draft.state, act, since)
    draft.take(without)
    if without.turn != state.turn:
        draft.emit(TurnSet(turn=without.turn))


def leave_origin(draft: Draft, act: Act) -> None:
    draft.take(finishing.out_of_its_origin(draft.state, act))
    if not draft.state.models_of(act.unit, "reserve"):
        draft.clear(draft.state.last_call("due", act.unit), "It is out")


def take_as_deployed(draft: Draft, act: Act) -> None:
    """The game had not begun after all, so what seemed to arrive was only being deployed."""
    draft.withdraw(draft.state.call_on(act))
    draft.forget(act)
    draft.take(finishing.out_of_its_origin(draft.state, act))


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
        and squad.unit.may_lead(other.unit)
    ]
    if hosts and min(hosts)[0] <= JOINS_WITHIN:
        procedures.join(draft, squad.id, min(hosts)[1])
        text = f"It has joined {state.units[min(hosts)[1]].name}"
        draft.note(text, squad.id, [Ruling(rule, "legal", text)])


def rule_on_finishing(draft: Draft, act: Act, before: State, is_sure: bool = True, is_told: bool = False) -> None:
    """Rules on what could not be told while the unit was moving. `before` is the game as the unit left it.

    Unless the reading of the act `is_sure`, no new fault is called. It `is_told` if players said that it finished.
    """
    state, was = draft.state, before.acts.get(act.id)
    if state.latest_act(act.unit) != act:
        return
    if not act.arrival:
        move_calls.rule_again(draft, act)
        coherency.judge(
            draft, act.unit, is_sure, may_go_on=not is_told and coherency.is_half_moved(draft.state, act.unit)
        )
        call = draft.state.call_on(act)
        if (rule := state.system.roaming_rule) and act.turn.phase == MOVEMENT and not (call and call.is_fault):
            _joins_a_unit(draft, draft.state.squad(act.unit), rule)
    elif not (was and was.arrival and was.arrival.done):
        if state.procedure and (state.procedure.action, state.procedure.unit) == (procedures.SCATTER, act.unit):
            procedures.drop(draft)
        leave_origin(draft, act)
        call = draft.state.call_on(act)
        own = (act.unit, act.arrival.origin.carrier)
        earlier = (model for unit in before.hosts if unit not in own for model in before.models_of(unit))
        others = (model for model in earlier if draft.state.models.get(model.id, model).status != "reserve")
        as_it_stood = draft.state.with_models(others)  # what showed that it had finished may be an enemy's move
        if is_sure and not (call and call.amber) and not (kindest := placing.kindest(as_it_stood, [act])).is_legal:
            draft.call("arrival", act.unit, placing.judge(as_it_stood, kindest.act).rulings, act=act.id)


def _say_remarks(draft: Draft, account: Account) -> None:
    for remark in (each for each in account.remarks if not each.takes_back):
        draft.note(remark.text, remark.unit)


def finish(draft: Draft) -> None:
    """The players say that every unit has finished what it was doing."""
    for act in [each for each in draft.state.acts.values() if finishing.is_abandoned(draft.state, each)]:
        take_back_arrival(draft, act)
    before, done = draft.state, finishing.finished(draft.state)
    draft.take(done)
    _say_remarks(draft, done)
    findings = before.beam.accounts[0].findings if before.beam.accounts else {}
    for act in (each for each in before.acts.values() if not each.finished):
        if not (now := draft.state.acts.get(act.id)):  # all that moved in it were casualties, on their way off
            draft.withdraw(before.call_on(act))
            continue
        judged = move_calls.judge(draft.state, now) if not now.arrival and before.latest_act(act.unit) == act else None
        as_made = findings[act.id].judged if act.id in findings else None
        had_passed = as_made and as_made.is_legal and as_made.kind.id == act.kind  # whatever has been learnt since
        was_put_off = act.id in findings and findings[act.id].debt > 0
        if judged and not had_passed and any(ruling.awaits or was_put_off for ruling in breaches(judged.rulings)):
            move_calls.say(draft, now, judged)
        rule_on_finishing(draft, now, before, is_told=True)


def finish_unit(draft: Draft, _command: FinishUnit) -> None:
    finish(draft)


def _let_stand(draft: Draft) -> None:
    state = draft.state
    for call in list(state.standing.values()):
        played_past = state.turn.index - call.turn.index >= _PLAYED_PAST or state.turn.phase == OVER
        if call.is_fault and played_past:
            draft.emit(Called(call=replace(call, fate="let_stand")))
        elif played_past and not call.fate and (call.topic == "due" or unknown_moves.GIVE_MOVE in call.offers):
            draft.close(call)  # players rolled for it by themselves, and it stays among the unit's actions
    old = (act for act in state.acts.values() if act.turn.round < state.turn.round - 1)
    draft.forget(*(act for act in old if not any(each.limit and each.limit.per == "battle" for each in act.uses)))


def _miss_the_rest(draft: Draft, unit: int) -> None:
    """A unit is not partly in Reserve, so those that were never seen are hidden, or were left in the case."""
    state = draft.state
    own = [model for model in state.models.values() if model.unit == unit]
    missing = [model for model in own if model.status == "reserve"]
    if missing and any(model.status == "on_table" for model in own) and state.sheet(unit).posting == Posting():
        near = next(model.footprint for model in own if model.status == "on_table")
        draft.change(never_found(state, model, near, priors.NEVER_SEEN) for model in missing)
        draft.note(f"{len(missing)} of it cannot be seen, and are taken to be hidden", unit)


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


def _step_to(draft: Draft, turn: Turn) -> None:
    """Changes the phase, and says what the rules have to say as it changes."""
    before = draft.state
    if before.turn.phase == MOVEMENT and position(before, turn) > position(before, before.turn):
        for squad, ruling in before.system.shelter.must_get_out(before.board(None)):
            draft.call("due", squad.id, [ruling])
    if any(marker.kind == "blast" for marker in before.markers):
        draft.emit(MarkersSet(markers=tuple(marker for marker in before.markers if marker.kind != "blast")))
    if position(before, turn) > position(before, before.turn):
        coherency.judge_the_half_moved(draft)
    is_rolled_for = before.system.goes_on_with(before.house, before.turn.round)
    is_asking = before.procedure and before.procedure.action == procedures.END_PHASE
    if is_rolled_for and is_asking and turn.round > before.turn.round:
        procedures.drop(draft)  # playing on answers whether the game goes on
    draft.emit(TurnSet(turn=turn))
    if turn.index > before.turn.index or turn.phase == OVER:
        _let_stand(draft)


def enter(draft: Draft, turn: Turn, but: Collection[int] = ()) -> None:
    """Goes straight to that turn, ending no phase on the way. `but` are the units that are moving just now."""
    before = draft.state
    if turn == before.turn:
        return
    then = finishing.played_on(before, turn, but)
    draft.take(then)
    _step_to(draft, turn)
    _say_remarks(draft, then)
    if before.setting_up and not draft.state.setting_up:
        start_play(draft)


def announce(draft: Draft, turn: Turn) -> None:
    """The table shows that play has come so far. Each phase on the way ends, but only players end the game."""
    state = draft.state
    if state.turn.first is None and turn.first is not None:
        draft.emit(TurnSet(turn=replace(state.turn, side=turn.first, first=turn.first)))
    while position(state, now := draft.state.turn) < position(state, turn):
        procedures.run_unasked(draft, draft.state.board(None, now), state.system.end_phase)
        after = following(state, now)
        _step_to(draft, next_turn(state, now) if after.phase == OVER else after)
        if after.phase == OVER and now.round == state.system.rounds(state.house):
            draft.note("That was the last round. End the game, or play on")
    if draft.state.turn != turn:
        _step_to(draft, turn)


def play_on_to(draft: Draft, turn: Turn, but: Collection[int] = ()) -> None:
    """A tap shows that play has come so far."""
    then = finishing.played_on(draft.state, turn, but)
    draft.take(then)
    announce(draft, turn)
    _say_remarks(draft, then)


def named(state: State, command: JumpTo) -> Turn:
    require(command.phase in (*stages(state), OVER), "This game has no such phase.")
    require(not state.is_rolling, "Finish what is being rolled for first.")
    if state.system.step(command.phase):
        return Turn(command.round, phase=command.phase)  # who goes first is still to be seen
    first = state.turn.first
    if command.round == 1 and not has_begun(state) and (first is None or command.side is not None):
        first = None if state.system.alternating else command.side
    elif first is None:
        first = 0
    side = (first or 0) if command.side is None or state.system.alternating else command.side
    return Turn(command.round, side, command.phase, first)
