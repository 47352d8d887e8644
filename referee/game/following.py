"""Explains each settled change to the table: as a knock, casualties, a move, an arrival or getting aboard."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import replace

from referee.game import casualties, coherency, moves, newcomers, opening, shelters, thrown_rolls
from referee.game.commands import FinishUnit, Reread, arrivals, turns
from referee.game.draft import KNOCK, Draft, require
from referee.game.events import Called, ChangeRead, TurnSet
from referee.game.readings import Explanation, Reader, has_shifted, kind_of, longest_move
from referee.game.records import Act, Change, Intent, Model, Reading
from referee.game.state import State
from referee.game.timing import Timing, position
from referee.rules.core.board import OVER
from referee.rules.core.ruling import breaches
from referee.rules.movement.arrivals import Arrival
from referee.rules.movement.kinds import Kind
from tabletop.shapes import Footprint, inches

_ADDED_UP = inches(1)  # knocks that come to this much are a move
_BUMP = 1.9  # the cost of a shift under that being a bump: just less than a change of turn
_RETURNED = 3.0  # the cost of a model that was taken off being healed, rather than moved
_PACKING_UP = 0.5  # of the models, lifted in one go in the last turn


def _shifted(state: State, unit: int) -> list[Model]:
    return [model for model in state.models_of(unit) if model.rest and has_shifted(model.rest, model.footprint)]


def _hop(state: State, unit: int) -> float:
    shifted = _shifted(state, unit)
    return longest_move(shifted, {model.id: model.rest for model in shifted if model.rest})


def _is_at_work(state: State, unit: int) -> bool:
    """So that even a small shift of one of its models is meant."""
    act = state.latest_act(unit)
    call = act and state.call_on(act)
    if any(fault.unit == unit for fault in state.faults) or (call and call.amber):
        return True
    return bool(act and not act.finished and not (call and call.fate))


def _is_put_back(state: State, act: Act, within: float) -> bool:
    """Lifting the model that went too far is no mend."""
    call, standing = state.call_on(act), [model for model in state.models_of(act.unit) if model.id in act.starts]
    is_fault = bool(call and call.is_fault)
    if act.arrival or not standing or (act.turn.index != state.turn.index and not is_fault):
        return False
    if not is_fault and state.phase != act.turn.phase and state.system.melee.foes(state.board(act.unit)):
        return False  # it has charged back to where it fell back from
    lifted = [model for model in state.models_of(act.unit, "unseen") if model.id in act.starts]
    still_away = sum(has_shifted(act.starts[model.id], model.footprint) for model in lifted)
    if is_fault and still_away and still_away >= len(_shifted(state, act.unit)):
        return False
    doubt = max(act.starts[model.id].error + model.footprint.error for model in standing)
    places = [start.centre for start in act.starts.values()]
    return all(min(math.dist(m.footprint.centre, at) for at in places) < max(within, doubt) for m in standing)


def _take_back(draft: Draft, act: Act) -> None:
    moves.say_taken_back(draft, act)
    draft.clear(draft.state.last_call("coherency", act.unit), "The move is taken back")
    if act.told:  # its dice stand
        draft.write(act.unit, intent=Intent(act.kind, act.roll, act.reach))
    turns.unmake(draft, act)
    draft.account_for(draft.state.models_of(act.unit))


def _commit(draft: Draft, found: Explanation, starts: Mapping[int, Footprint], moving: Collection[int]) -> None:
    state = draft.state
    act = thrown_rolls.noted_on(found.act, state) if found.judged else found.act
    was = state.acts.get(act.id)
    change = Change(act.id, starts, state.turn, was, state.call_on(was) if was else None, found.rival)
    if not was:
        earlier = state.latest_act(act.unit)
        arrived = earlier and earlier.arrival
        # Its own last act is over too, but its coherency is still to be judged.
        turns.finish(draft, but=[unit for unit in moving if unit != act.unit or not arrived])
        if earlier and earlier.id in draft.state.acts:
            draft.record(replace(draft.state.acts[earlier.id], finished=True))
        if act.turn != draft.state.turn and not turns.play_on_to(draft, act.turn, moving):
            return
        if not (coherent := draft.state.last_call("coherency", act.unit)) or not coherent.is_fault:
            draft.close(coherent)
    if act.told:
        draft.write(act.unit, intent=None)
    draft.record(act)
    draft.account_for(draft.state.models_of(act.unit))
    if not found.judged:
        arrivals.advance(draft, act)
        return
    draft.emit(ChangeRead(change=change))
    moves.say(draft, act, found.judged, found.asks)
    if act.finished:
        coherency.judge(draft, act.unit)


def _rewind(draft: Draft, change: Change) -> Reader:
    """To just before that change was explained."""
    act = draft.state.acts[change.act]
    if change.was:
        draft.record(change.was)
        if change.said and change.said != draft.state.call_on(act):
            draft.emit(Called(call=change.said))
    else:
        draft.clear(draft.state.call_on(act), "It is read another way")
        draft.forget(act)
    if draft.state.turn != change.turn:
        draft.emit(TurnSet(turn=change.turn))
    return Reader(draft.state, act.unit, change.starts)


def _open_change(state: State) -> Change | None:
    """The last one, if nothing has happened to its unit or to the turn since."""
    change = state.change
    act = change and state.acts.get(change.act)
    if not (change and act) or act.touched != state.counts.changes or _shifted(state, act.unit):
        return None
    is_whole = state.latest_act(act.unit) == act and state.host_of(act.unit) == act.unit
    return change if is_whole and state.turn in (act.turn, change.turn) else None


def _take_rival(draft: Draft, change: Change, moving: Collection[int]) -> bool:
    assert change.rival
    reader = _rewind(draft, change)
    rival = next((each for each in reader.options() if replace(each, cost=change.rival.cost) == change.rival), None)
    if rival:
        found = reader.explained_as(rival)
        _commit(draft, found, change.starts, [found.act.unit, *moving])
    return bool(rival) and not draft.state.setting_up


def _best(state: State, unit: int, starts: Mapping[int, Footprint]) -> Explanation | None:
    reader = Reader(state, unit, starts)
    return reader.best(options) if (options := reader.options()) else None


def _with_hindsight(
    draft: Draft, found: Explanation, starts: Mapping[int, Footprint], moving: Collection[int]
) -> Explanation:
    """This move may make better sense if the last one was something else."""
    change = _open_change(draft.state)
    if not (change and change.rival) or draft.state.acts[change.act].told or change.rival.cost >= found.reading.cost:
        return found
    call = draft.state.call_on(draft.state.acts[change.act])
    trial = Draft(draft.state)
    if (call and call.fate) or not _take_rival(trial, change, moving):
        return found
    is_later = position(trial.state, change.rival.turn) > position(trial.state, draft.state.acts[change.act].turn)
    if is_later and len(trial.state.faults) > len(draft.state.faults):
        return found  # a legal move is never made into a fault just to move the game on
    instead = _best(trial.state, found.act.unit, starts)
    if not instead or instead.reading.cost + change.rival.cost >= found.reading.cost:
        return found
    for event in trial.events:
        draft.emit(event)
    return instead


def _explain(draft: Draft, unit: int, moving: Collection[int], reappeared: Collection[int]) -> None:
    state, shifted = draft.state, _shifted(draft.state, unit)
    own = state.models_of(unit, "on_table", "unseen")
    starts = {model.id: model.rest for model in own if model.rest}
    anchors = {model.id: model.anchor or model.rest for model in own if model.rest}
    hop, latest, at_work = longest_move(shifted, starts), state.latest_act(unit), _is_at_work(state, unit)
    drift = longest_move(shifted, anchors)
    was_only_lifted = all(model.id in reappeared for model in shifted)
    if (hop < KNOCK or was_only_lifted) and not at_work and drift < _ADDED_UP:
        draft.change(replace(model, rest=model.footprint) for model in shifted)
        return
    if hop < _ADDED_UP <= drift:
        starts = anchors
    if latest and _is_put_back(state, latest, KNOCK):
        _take_back(draft, latest)
        return
    found = _best(state, unit, starts)
    cost = found.reading.cost if found else math.inf
    is_only_a_knock = max(hop, drift) < KNOCK and not (found and found.reading.continues)  # which begins no act
    if latest and cost > _BUMP and at_work and _is_put_back(state, latest, _ADDED_UP):
        _take_back(draft, latest)  # if not quite to the spot
    elif is_only_a_knock or (cost > _BUMP and drift < _ADDED_UP and not at_work):
        draft.change(replace(model, rest=model.footprint) for model in shifted)
    elif cost > _RETURNED and not at_work and _have_returned(state, unit, shifted, reappeared):
        casualties.bring_back(draft, shifted)
    elif found:
        _commit(draft, _with_hindsight(draft, found, starts, moving), starts, moving)
    else:
        draft.account_for(shifted)


def _have_returned(state: State, unit: int, shifted: Collection[Model], reappeared: Collection[int]) -> bool:
    others = [model for model in state.models_of(unit) if model not in shifted]
    return all(model.id in reappeared and casualties.is_beside(model.footprint, others) for model in shifted)


def _is_packing_up(state: State) -> bool:
    last = turns.following(state, replace(state.turn, phase=state.system.phases[-1])).phase == OVER
    lifted = sum(model.status == "unseen" for model in state.models.values() if model.unit)
    standing = sum(len(squad.standing) for squad in state.squads)
    sides = {squad.unit.side for squad in state.squads if squad.lifted}
    return last and len(sides) == 2 and lifted > _PACKING_UP * (lifted + standing)


def _end_the_game(draft: Draft) -> None:
    """The armies are going back in their cases, so those models are not casualties."""
    lifted = [model for model in draft.state.models.values() if model.status == "unseen" and model.unit]
    draft.change(replace(model, status="reserve") for model in lifted)
    turns.finish(draft)
    turns.enter(draft, replace(draft.state.turn, phase=OVER))
    draft.note("The table is being cleared, so the game is over")


def follow(draft: Draft, touched: Collection[int] = (), reappeared: Collection[int] = ()) -> None:
    """`touched` are the models that came, went or shifted, and `reappeared` those of them that had been lifted."""
    if draft.state.paused:
        return
    if draft.state.setting_up and not opening.begins(draft):
        draft.account_for(model for model in draft.state.models.values() if model.status == "on_table")
        return
    if _is_packing_up(draft.state):
        _end_the_game(draft)
        return
    for unit in [squad.id for squad in draft.state.squads]:
        casualties.destroy(draft, casualties.stood_aside(draft.state, unit, _shifted(draft.state, unit)))
    newcomers.notice(draft, touched)
    state = draft.state
    hops = {squad.id: _hop(state, squad.id) for squad in state.squads if _shifted(state, squad.id)}
    meant = [unit for unit, hop in hops.items() if hop >= KNOCK]  # a knock does not keep a unit from having finished
    for act in [each for each in state.acts.values() if meant and turns.is_abandoned(state, each) and not each.told]:
        turns.take_back_arrival(draft, act)
    for unit in sorted(hops, key=lambda each: (each != state.acting, state.units[each].side != state.turn.side)):
        if not draft.state.setting_up and _shifted(draft.state, unit):
            _explain(draft, unit, [unit, *meant], reappeared)
    if not draft.state.setting_up:
        shelters.notice(draft, touched)
        changed = {draft.state.host_of(m.unit) for m in draft.state.models.values() if m.id in touched and m.unit}
        for fault in (each for each in draft.state.faults if each.topic == "coherency" and each.unit in changed):
            if fault.unit and (
                fault.unit != draft.state.acting or not breaches(coherency.rulings_on(draft.state, fault.unit))
            ):
                coherency.judge(draft, fault.unit)


def rule_afresh(draft: Draft, act: Act) -> None:
    """Since the rules, the terrain or the unit have changed. Its kind is open again, unless the players named it."""
    state = draft.state
    if act.arrival:
        arrivals.advance(draft, act)
        return
    reader, own = Reader(state, act.unit, act.starts), kind_of(state, act)
    kinds = [k for k in state.system.moves if k.when.slot == own.when.slot and k.when.rarity is not None]
    listed = [own] if act.told or act.out_of_turn else kinds or [own]
    options = reader.possible(Reading(k.id, act.turn, k.when.rarity or 0, act.id, act.out_of_turn) for k in listed)
    if not options and not (options := reader.possible([Reading(own.id, act.turn, 0, act.id)], named=True)):
        draft.clear(state.call_on(act), "The models that moved are no longer there")
        return
    found = reader.best(options)
    assert found.judged
    moves.say(draft, draft.record(replace(found.act, touched=act.touched)), found.judged)


def review(draft: Draft, units: Collection[int] | None = None) -> None:
    """Rules afresh on what is open: every fault, and whatever is being moved. It says only what has changed."""
    state = draft.state
    if state.paused or state.setting_up:
        return
    for squad in (each for each in state.squads if units is None or each.id in units):
        act = draft.state.latest_act(squad.id)
        call = act and draft.state.call_on(act)
        if act and (not act.finished or (call and call.is_fault)):
            rule_afresh(draft, act)
        if (call := draft.state.last_call("coherency", squad.id)) and call.is_fault:
            coherency.judge(draft, squad.id)


def apply_intent(draft: Draft, unit: int) -> None:
    """The kind that has just been named explains the unit's last move, if that was such a move or a fault."""
    state, act, intent = draft.state, draft.state.latest_act(unit), draft.state.sheet(unit).intent
    if not intent or state.setting_up:
        return
    kind = state.system.kinds[intent.kind]
    if act and not act.arrival:
        call, alike = state.call_on(act), kind_of(state, act).when.slot == kind.when.slot and kind.when.phases
        if (call and (call.is_fault or call.asks)) or (alike and act.turn.index == state.turn.index):
            _read_as(draft, act, intent)
            return
    turn = min(Timing(state, unit).of(kind.when), key=lambda each: each[1], default=(state.turn, 0))[0]
    if isinstance(kind, Kind) and (unmet := breaches(state.house.heeding(kind.needs(state.board(unit, turn))))):
        draft.note(f"That would be a fault. {unmet[0].text}", unit, unmet)


def _read_as(draft: Draft, act: Act, intent: Intent) -> None:
    draft.write(act.unit, intent=intent)
    change, kinds = _open_change(draft.state), draft.state.system.kinds
    if change and change.act == act.id and kinds[intent.kind].when.slot != kinds[act.kind].when.slot:
        whole = not change.was or (change.said and change.said.is_fault)
        starts = act.starts if whole else change.starts
        reader = _rewind(
            draft, replace(change, was=None, said=None, turn=act.before, starts=starts) if whole else change
        )
        options = reader.options()
        require(options, "That cannot have been such a move.")
        _commit(draft, reader.best(options), starts, [act.unit])
        return
    kind = kinds[intent.kind]
    assert not isinstance(kind, Arrival)
    named = replace(act, kind=kind.id, leaves=kind.leaves, told=True, roll=intent.roll, reach=intent.reach)
    draft.write(act.unit, intent=None)
    if (call := draft.state.call_on(act)) and call.fate:
        draft.close(call)
    rule_afresh(draft, draft.record(replace(named, out_of_turn=False)))


def reread(draft: Draft, command: Reread) -> None:
    state, act = draft.state, draft.state.acts.get(command.act)
    require(act and state.latest_act(act.unit) == act and not state.setting_up, "That unit has acted again since.")
    assert act
    if command.kind is None:
        change = _open_change(state)
        require(change and change.act == act.id and change.rival, "Play has moved on since. Jump to a phase instead.")
        assert change
        require(_take_rival(draft, change, ()), "That reading no longer fits the table.")
        settled = draft.state.latest_act(act.unit)
        if settled:
            draft.record(replace(settled, told=True))
        return
    kind = state.system.kinds.get(command.kind)
    require(kind and isinstance(kind, Arrival) == bool(act.arrival), "That cannot have been such an act.")
    if isinstance(kind, Arrival):
        arrivals.rename(draft, act, kind)
    else:
        roll = act.roll if command.kind == act.kind else ()
        _read_as(draft, act, Intent(command.kind, roll, act.reach if command.kind == act.kind else None))


def finish_unit(draft: Draft, _command: FinishUnit) -> None:
    turns.finish(draft)
