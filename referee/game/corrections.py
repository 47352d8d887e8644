"""What players say of the past is evidence: it rules accounts out, and the recent looks are read again."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import product

from referee.follow import priors, tracker
from referee.follow.account import Account
from referee.follow.acts.move_costs import Measuring, found
from referee.follow.acts.timing import Timing
from referee.follow.acts.trips import kind_of, trip_of
from referee.follow.ledger import Finding
from referee.follow.look import Look
from referee.follow.records import Act, Intent, Model, Turn
from referee.follow.tracker import Beam
from referee.game import coherency, doubts, following, move_calls
from referee.game.commands import Reread, arrivals
from referee.game.draft import Draft, require
from referee.game.events import Called
from referee.game.state import State, Undoable
from referee.rules.core.ruling import breaches
from referee.rules.core.units import Squad
from referee.rules.movement.arrivals import Arrival
from referee.rules.movement.kinds import Kind, Trip


def _beam(state: State) -> Beam:
    return tracker.in_step(state.beam, state)[0]


def _look_that_began(beam: Beam, act: Act) -> int | None:
    """The look's index in the recent past, if that goes back so far."""
    return next((n for n, past in reversed([*enumerate(beam.recent)]) if past.look.first_act <= act.id), None)


def _faults(beam: Beam) -> int:
    best = beam.accounts[0]
    return sum(finding.is_fault for number, finding in best.findings.items() if number in best.acts)


def _among(trip: Trip, others: Sequence[Squad]) -> Trip:
    """The trip, with those other units in place of the ones on its board."""
    instead = {squad.id: squad for squad in others if squad.id != trip.board.own}
    squads = tuple(instead.get(squad.id, squad) for squad in trip.board.squads)
    return replace(trip, board=replace(trip.board, squads=squads))


def _units_as_they_stood(state: State, act: Act) -> Sequence[Squad]:
    """The units when a finished move was ruled on, if that is still known."""
    finding = _beam(state).accounts[0].findings.get(act.id)
    return finding.judged.trip.board.squads if act.finished and finding and finding.judged else ()


def rule_afresh(draft: Draft, act: Act, others: Sequence[Squad] = ()) -> None:
    """Judges the act again after a change to the rules, terrain or unit, as any kind unless players named one.

    `others` are units to take as they stood at the time.
    """
    state = draft.state
    if act.arrival:
        arrivals.advance(draft, act)
        return
    own = kind_of(state, act)
    alike = (way for way in state.ways(act.unit) if isinstance(way, Kind) and way.when.slot == own.when.slot)
    kinds = [k for k in alike if (k.id == own.id if act.told or act.unlisted else k.when.rarity is not None)]
    options: list[tuple[float, Act, Finding]] = []
    whole = move_calls.before_its_casualties(state, act) if trip_of(state, act).places else None
    for table, kind in product([state, whole] if whole else [state], kinds or [own]):
        option = replace(act, kind=kind.id, uses=kind.uses, leaves=kind.leaves)
        trip, rarity = _among(trip_of(table, option), others), kind.when.rarity or 0
        if trip.places and (act.told or kind.offered(trip.board)) and all(rarity < each[0] for each in options):
            finding = found(table, option, Measuring(trip, Look()))
            options.append((finding.cost + rarity, option, finding))
    if not options:
        draft.clear(state.call_on(act), "The models that moved are no longer there")
        return
    _, act, finding = min(options, key=lambda each: each[0])
    assert finding.judged
    move_calls.say(draft, draft.record(act), finding.judged, may_be_a_jump=finding.may_be_a_jump)


def review(draft: Draft, units: Collection[int] | None = None) -> None:
    """Rules afresh on what is open: every fault, and whatever is being moved. It says only what has changed.

    With no `units`, it is the rules or the terrain that changed, so later moves and casualties have no bearing.
    """
    state = draft.state
    if state.paused or state.setting_up:
        return
    for unit in (each for each in state.hosts if units is None or each in units):
        act = draft.state.latest_act(unit)
        call = act and draft.state.call_on(act)
        if act and (not act.finished or (call and call.is_fault)) and not (call and call.asks):
            rule_afresh(draft, act, _units_as_they_stood(state, act) if units is None else ())
        if (call := draft.state.last_call("coherency", unit)) and call.is_fault:
            coherency.judge(draft, unit)


def let_stand(draft: Draft, act: Act) -> None:
    """Accepts a queried act without measuring it again, since its models may have moved on."""
    if call := draft.state.call_on(draft.record(replace(act, told=True))):
        answered = replace(call, text=call.text.replace(move_calls.ASKING_FOR_AN_ABILITY, ""), amber=False, asks=False)
        draft.emit(Called(call=answered if act.unlisted else replace(answered, fate="waived")))


def with_new_abilities(draft: Draft, unit: int) -> None:
    """A unit's new abilities may explain what was queried or called against its army."""
    state, beam = draft.state, _beam(draft.state)
    own = (act for act in state.acts.values() if state.units[act.unit].side == state.units[unit].side)
    queried = [act for act in own if (call := state.call_on(act)) and (call.asks or call.is_fault or call.amber)]
    leading_up = (each for act in queried for each in state.acts_of(act.unit) if each.turn.index == act.turn.index)
    looks = [index for act in leading_up if (index := _look_that_began(beam, act)) is not None]
    if looks and (again := tracker.read_again(beam, state, min(looks))):
        following.adopt(draft, again)
    elif (latest := state.latest_act(state.host_of(unit))) and latest in queried and not latest.unlisted:
        rule_afresh(draft, latest)
    for act in (each for each in draft.state.acts_of(state.host_of(unit)) if each.unlisted and not each.told):
        let_stand(draft, act)  # it is too long ago to read again


def apply_intent(draft: Draft, unit: int) -> None:
    """The kind that has just been named explains the unit's last move, if that was such a move, or was queried."""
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
    board, forms = state.board(unit, turn), (way for way in state.ways(unit) if way.id == kind.id)
    unmet = [breaches(state.house.heeding(form.needs(board))) for form in forms if isinstance(form, Kind)]
    if unmet and all(unmet):
        draft.note(f"That would be a fault. {unmet[0][0].text}", unit, unmet[0])


def _remembering(beam: Beam, index: int, tap: Callable[[Account], Account]) -> Beam:
    """Notes the tap as one that came before that look, so that reading again from an earlier one does not lose it."""
    past = beam.recent[index]
    before, after = past.edit
    noted = replace(past, edit=(before, tap(after)))
    return replace(beam, recent=(*beam.recent[:index], noted, *beam.recent[index + 1 :]))


def _named_from_the_start(state: State, act: Act, intent: Intent) -> Beam | None:
    """Reads the act as if named before it began; or, if that makes it a fault, before the last part of it."""
    beam = _beam(state)
    if (first := _look_that_began(beam, act)) is None:
        return None

    def named(account: Account) -> Account:
        return account.with_sheet(act.unit, intent=intent)

    readings = []
    for index in range(first, len(beam.recent)):
        before = beam.recent[index].accounts[0].models_of(act.unit)
        if index == first or any(_is_moved(model, beam.recent[index].look) for model in before):
            again = tracker.read_again(beam, state, index, tap=named)
            latest = again and again.accounts[0].latest_act(act.unit)
            if again and latest and latest.told and latest.kind == intent.kind:
                readings.append(_remembering(again, index, named))
            if readings and not doubts.agreeing(Beam(readings[-1].accounts[:1]), act.unit, at_fault=True):
                return readings[-1]
    return readings[0] if readings else None


def _is_moved(model: Model, look: Look) -> bool:
    own = (track for track in look.tracks if model.track and track.id == model.track.id)
    return any(math.dist(track.footprint.centre, model.footprint.centre) >= priors.KNOCK for track in own)


def _read_as(draft: Draft, act: Act, intent: Intent) -> None:
    draft.write(act.unit, intent=None)
    if (call := draft.state.call_on(act)) and call.fate:
        draft.close(call)
    kind = draft.state.system.kinds[intent.kind]
    assert isinstance(kind, Kind)
    if again := _named_from_the_start(draft.state, act, intent):
        following.adopt(draft, again)
        return
    named = replace(act, kind=kind.id, uses=(), leaves=kind.leaves, told=True, roll=intent.roll, reach=intent.reach)
    rule_afresh(draft, draft.record(replace(named, unlisted=False)))


def _keep_only(draft: Draft, act: Act, accounts: tuple[Account, ...]) -> None:
    require(accounts, "Play has moved on since. Correct the turn instead.")
    following.adopt(draft, Beam(tuple(each.but(remarks=()) for each in accounts)))


def reread(draft: Draft, command: Reread) -> None:
    state, act = draft.state, draft.state.acts.get(command.act)
    require(act and state.latest_act(act.unit) == act and not state.setting_up, "That unit has acted again since.")
    assert act
    if command.at_fault is not None:
        _keep_only(draft, act, doubts.agreeing(_beam(state), act.unit, command.at_fault))
        return
    if command.kind is None:  # it needed no ability, so the turn had changed
        _keep_only(draft, act, doubts.with_a_new_turn(_beam(state), act) if act.unlisted else ())
        return
    kind = state.system.kinds.get(command.kind)
    require(kind and isinstance(kind, Arrival) == bool(act.arrival), "That cannot have been such an act.")
    if isinstance(kind, Arrival):
        arrivals.rename(draft, act, kind)
    else:
        _read_as(draft, act, act.intent if command.kind == act.kind else Intent(command.kind))


def as_if_it_were(state: State, turn: Turn) -> Beam | None:
    """The past, read so that it leads to that turn. None if the players more likely mean to move the game there."""
    beam = _beam(state)
    if turn.index > state.turn.index:
        there = tuple(each.but(remarks=()) for each in beam.accounts if each.turn.index == turn.index)
        moving_on = Timing(state, state.hosts[0]).ending_the_turn if there else 0
        return Beam(there) if there and there[0].cost < beam.accounts[0].cost + moving_on else None
    later = [act for act in state.acts.values() if act.turn.index > turn.index]
    if not later or (first := _look_that_began(beam, min(later, key=lambda act: act.id))) is None:
        return None
    again = tracker.read_again(
        beam,
        state,
        first,
        told=lambda look: replace(look, no_later_than=turn),
        tap=lambda account: account if account.turn.index <= turn.index else None,
    )
    return again if again and _faults(again) <= _faults(beam) else None  # or they are playing that turn again


def as_theirs(draft: Draft, models: Collection[Model], unit: int) -> bool:
    """Reads the past again with those bases as that unit's. False if it does not explain how they came to be."""
    state, beam = draft.state, _beam(draft.state)
    tracks = {model.track.id for model in models if model.track}

    def brought_them(past: tracker.Past, new: bool) -> bool:
        followed = past.accounts[0].followed()
        seen = tracks & {track.id for track in past.look.tracks}
        return (
            bool(seen - followed.keys())
            if new
            else any(_is_moved(followed[each], past.look) for each in seen & followed.keys())
        )

    came, moved = ([n for n, past in enumerate(beam.recent) if brought_them(past, new)] for new in (True, False))
    if state.setting_up or state.paused or not (first := came[:1] or moved[-1:]):
        return False
    owners, came_at = dict.fromkeys(tracks, state.host_of(unit)), beam.recent[first[0]].accounts[0].camera.looks + 1
    again = tracker.read_again(beam, state, first[0], told=lambda look: replace(look, owners={**look.owners, **owners}))
    if not again or not tracks <= {m.track.id for m in again.accounts[0].models_of(state.host_of(unit)) if m.track}:
        return False
    dead = {m.id for m in state.models_of(state.host_of(unit), "unseen", "casualty") if m.changed_at > came_at}
    if any(again.accounts[0].models[number].is_seen for number in dead):
        return False  # a model that fell later cannot be the base that was there already
    following.adopt(draft, again)
    return True


def as_if_never_done(rewound: State, action: Undoable, seen: State) -> Beam | None:
    """The accounts from before an action that is being undone, carried through all that the camera has `seen` since.

    None if they, or some of that, are forgotten.
    """
    before, after = action.steps[0][0], action.steps[-1][1]
    if not action.beam.accounts or before.setting_up or rewound.setting_up or before.rules != after.rules:
        return None
    sightings = (past for past in seen.beam.recent if past.look.tracks or past.look.gone)
    since = [past for past in sightings if past.accounts[0].camera.looks >= after.camera.looks]
    if len(since) != seen.camera.looks - after.camera.looks:
        return None
    then, edit = tracker.in_step(action.beam, before)
    if not since:
        return Beam(tuple(each.but(remarks=()) for each in then.accounts), then.recent)
    recent = (*then.recent, replace(since[0], accounts=then.accounts, edit=edit), *since[1:])
    has_placed_none = before.followed().keys() == after.followed().keys()
    game = rewound.but(models=seen.models) if has_placed_none else rewound  # with the bases that the looks lead to
    now, _ = tracker.in_step(Beam(), game)
    return tracker.read_again(replace(now, recent=recent), game, len(then.recent))
