"""Undo reverts what a player's action changed, and nothing else. Its events say what that goes back to."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import TypeVar

from referee.follow.account import REVEALED, TOLD
from referee.follow.records import Act, Model, PieceOfTerrain, Sheet
from referee.follow.tracker import Beam
from referee.game import commands, corrections, events, following, procedures
from referee.game.commands import agreements, clock, scoring, sightings, turns, units
from referee.game.draft import Draft, require
from referee.game.records import Procedure, Scored, SeenThrow
from referee.game.state import State, Undoable
from referee.rules.core.units import SIDE_NAMES
from tabletop.tracks import Track

Record = TypeVar("Record", Model, Act, PieceOfTerrain, Scored, SeenThrow, Sheet)


def began_the_procedure(state: State) -> bool:
    """Whether the last action began the present procedure, so that an answer is undone with it."""
    if not (state.past and (procedure := state.procedure)):
        return False
    opened_itself = not procedure.answers and procedure.action == procedures.opened_by_the_step(state)
    return not opened_itself and state.past[-1].steps[-1][1].procedure == procedure


def _seen_by_both(state: State) -> str:
    """What undoing the last action would take back that both players have seen, if anything."""
    for before, after in state.past[-1].steps:
        if before.counts.rolls != after.counts.rolls:
            return "dice that have been rolled"
        has_orders = any(after.order(unit, before.turn.round) for unit in after.units)
        if has_orders and before.facts.get(REVEALED) != after.facts.get(REVEALED):
            return "Orders that have been shown"
        ordered = (unit for unit in after.units if before.sheet(unit).order != after.sheet(unit).order)
        if any(after.latest_order(unit)[1] and not state.latest_order(unit)[1] for unit in ordered):
            return "an Order that has been shown"
    return ""


def _long_ago(state: State) -> str:
    """Players who seldom tap take Undo for undoing a move, and would lose an army or the mission by it."""
    before, after = state.past[-1].steps[-1]
    if before.system.step(before.turn.phase) and state.acts:
        return "part of the set-up"
    return "a tap from an earlier round" if state.turn.index - after.turn.index >= scoring.A_ROUND else ""


def needs_consent(state: State) -> str:
    """What undoing the last action would take back that both players must agree to lose, if anything."""
    return (_seen_by_both(state) or _long_ago(state)) if state.past else ""


def _reverted(now: Record, before: Record, after: Record) -> Record:
    changed = (each.name for each in fields(before) if getattr(before, each.name) != getattr(after, each.name))
    return replace(now, **{name: getattr(before, name) for name in changed})


def _restored(
    now: Mapping[int, Record], before: Mapping[int, Record], after: Mapping[int, Record]
) -> tuple[tuple[Record, ...], tuple[int, ...]]:
    """What to put back, and what to forget."""
    changed: list[Record] = [
        _reverted(now[n], before[n], after[n]) for n in before if n in after and n in now and before[n] != after[n]
    ]
    deleted: list[Record] = [before[number] for number in before if number not in after and number not in now]
    return tuple(changed + deleted), tuple(number for number in after if number not in before and number in now)


def _restore_the_facts(draft: Draft, before: State, after: State) -> None:
    if before.facts != after.facts:
        now = draft.state.facts
        untouched = {fact: value for fact, value in now.items() if before.facts.get(fact) == after.facts.get(fact)}
        reverted = {fact: value for fact, value in before.facts.items() if after.facts.get(fact) != value}
        draft.emit(events.FactsSet(facts=untouched | reverted))


def _restore_the_table(draft: Draft, before: State, after: State) -> None:
    now = draft.state
    if any(restored := _restored(now.pieces, before.pieces, after.pieces)):
        draft.emit(events.PiecesChanged(pieces=restored[0], forgotten=restored[1]))
    if before.markers != after.markers:
        added = [marker for marker in now.markers if marker not in after.markers]
        kept = [marker for marker in before.markers if marker in now.markers or marker not in after.markers]
        draft.emit(events.MarkersSet(markers=(*kept, *added)))
    if (before.rules, before.house) != (after.rules, after.house):
        if before.rules != after.rules:
            agreements.forget_the_acts(draft)
        draft.emit(events.RulesSet(rules=before.rules, house=before.house))
    if before.leeway != after.leeway:
        draft.emit(events.LeewaySet(leeway=before.leeway))


def _restore_the_score(draft: Draft, before: State, after: State) -> None:
    if before.mission != after.mission:
        draft.emit(events.MissionSet(awards=before.mission))
    restored, forgotten = _restored(draft.state.scored, before.scored, after.scored)
    if restored or forgotten:
        given_since = (each for each in draft.state.scored.values() if each.id > after.counts.scores)
        twice = (each.id for each in given_since if any(scoring.is_for_the_same(each, old) for old in restored))
        draft.emit(events.ScoresChanged(scores=restored, forgotten=(*forgotten, *twice)))
        for scored in restored:
            draft.announce(scored)


def _restore_the_throws(draft: Draft, before: State, after: State) -> None:
    """What the camera saw cannot be unseen, so a new throw only ceases to count."""
    for number, now in draft.state.throws.items():
        then, made = before.throws.get(number), after.throws.get(number)
        if made and then != made:
            unused = replace(now, ignored=True, asked=None, answered=False)
            draft.emit(events.ThrowSet(throw=_reverted(now, then, made) if then else unused))


def _restore_the_units(draft: Draft, before: State, after: State) -> None:
    for unit in after.units:
        if unit in before.units and before.units[unit] != after.units[unit]:
            draft.emit(events.UnitSet(id=unit, unit=before.units[unit]))
        if before.sheet(unit) != after.sheet(unit):
            sheet = _reverted(draft.state.sheet(unit), before.sheet(unit), after.sheet(unit))
            draft.emit(events.SheetSet(unit=unit, sheet=sheet))
    models, forgotten = _restored(draft.state.models, before.models, after.models)
    # A track that another model has taken up since stays with that one.
    kept = (model for model in draft.state.models.values() if model.id not in {*forgotten, *(m.id for m in models)})
    taken = {model.track.id for model in kept if model.track and model.is_followed}
    for model in models:
        if not (model.is_followed and model.track and model.track.id in taken):
            draft.change([model])
        elif model.unit:
            draft.change([replace(model, status="casualty" if model.lingers else "unseen", lingers=False)])
    draft.change((), forget=draft.models(forgotten))


def back_to_its_starts(draft: Draft, act: Act) -> None:
    """Leaves the move of the act's models unaccounted for, so that the follower reads it again."""
    models = [model for model in draft.state.models_of(act.unit) if model.id in act.starts]
    draft.change(replace(model, rest=act.starts[model.id], anchor=act.starts[model.id]) for model in models)


def _call_off(draft: Draft, act: Act) -> None:
    """Forgets the act, so that the table is read again from where it began."""
    if act.arrival:
        draft.withdraw(draft.state.call_on(act))
        turns.take_back_arrival(draft, replace(act, told=True), since=draft.state.counts.changes)
        return
    if draft.state.latest_act(act.unit) == act:
        back_to_its_starts(draft, act)
    draft.forget(act)


def _second_readings(before: State, after: State) -> set[int]:
    """The acts that the action made out of what was on the table already. Reading again renumbers acts too."""
    made = (act for n, act in after.acts.items() if n not in before.acts or before.acts[n].unit != act.unit)
    return {act.id for act in made if not (act.arrival and act.told and not before.seen_of(act.unit))}


def _has_gone_on_arriving(act: Act, now: State, before: State, after: State) -> bool:
    """Whether a unit that the action brought on has been handled since, so that it cannot simply be put back."""
    is_new = act.arrival is not None and not before.seen_of(act.unit)
    return is_new and now.squad(act.unit).models != after.squad(act.unit).models


def _drop_the_second_reading(draft: Draft, act: Act, before: State, after: State) -> None:
    """The first reading comes back in its place. Only what the unit has moved since is left to be read."""
    if act.touched > after.counts.changes and draft.state.latest_act(act.unit) == act:
        rests = {number: model.rest for number, model in before.models.items() if number in act.starts and model.rest}
        back_to_its_starts(draft, replace(act, starts=rests))
    if act.id not in before.acts:
        draft.withdraw(draft.state.call_on(act))
        draft.forget(act)


def _call_off_what_followed(draft: Draft, before: State, after: State, moves_the_turn: bool) -> None:
    """Calls off the acts that the action made, and later ones that were read as they were because of it."""
    named = {unit for unit in after.units if after.sheet(unit).intent not in (None, before.sheet(unit).intent)}
    second_readings = _second_readings(before, after)
    for act in sorted(draft.state.acts.values(), key=lambda each: -each.id):
        is_its_own, is_later = act.id in after.acts and act.id not in before.acts, act.id > after.counts.acts
        was_named = act.told and act.unit in named and act != after.acts.get(act.id)
        if act.id in second_readings and not (was_named or _has_gone_on_arriving(act, draft.state, before, after)):
            _drop_the_second_reading(draft, act, before, after)
        elif is_its_own or was_named or (is_later and moves_the_turn and not act.arrival):
            _call_off(draft, act)
        elif is_later and moves_the_turn and before.system.step(before.turn.phase):
            turns.take_as_deployed(draft, act)
        elif is_later and moves_the_turn:
            draft.record(replace(act, turn=before.turn, before=before.turn))


def _restore_the_acts(draft: Draft, before: State, after: State) -> None:
    acts, _ = _restored(draft.state.acts, before.acts, after.acts)
    for act in (each for each in acts if each.kind in draft.state.system.kinds):
        draft.record(act)
    for matter in before.standing.keys() | after.standing.keys():
        then, made, now = (each.standing.get(matter) for each in (before, after, draft.state))
        if then == made or now != made or (then and then.topic in ("outcome", "note")):
            continue
        if then and made and then.unit != made.unit:  # the second reading had given its number to another unit's act
            draft.withdraw(made)
        is_long_past = then and then.topic == "due" and then.fate  # saying it again would only be noise
        if then and not is_long_past and (then.act is None or then.act in draft.state.acts):
            draft.emit(events.Called(call=replace(then)))
        else:
            draft.close(now)


def is_as_it_was_left(now: Procedure | None, then: Procedure | None) -> bool:
    """Whether nothing else has been asked since. A question that is asked again has only a new number."""
    return now is None or (then is not None and replace(now, number=then.number) == then)


def _reads_the_past_again(before: State, after: State) -> bool:
    answered = (call for matter, call in before.standing.items() if call.asks and after.standing.get(matter) != call)
    return any(answered) or bool(_second_readings(before, after))


def _revert(draft: Draft, before: State, after: State) -> None:
    # Once the table has moved the game on to another turn, an old tap no longer decides where it is.
    moves_the_turn = before.turn != after.turn and (
        draft.state.turn.index == after.turn.index or before.rules != after.rules
    )
    _call_off_what_followed(draft, before, after, moves_the_turn)
    _restore_the_table(draft, before, after)
    # If play has passed a change of turn, what was scored and secured since then stands.
    if moves_the_turn or before.turn == after.turn or before.system.step(before.turn.phase):
        _restore_the_facts(draft, before, after)
        _restore_the_score(draft, before, after)
    elif TOLD in before.facts:
        draft.set_fact(TOLD, before.facts[TOLD])
    else:
        draft.drop_facts(TOLD)
    _restore_the_throws(draft, before, after)
    clock.restore(draft, before.clock, after.clock)
    _restore_the_units(draft, before, after)
    if moves_the_turn:
        draft.emit(events.TurnSet(turn=before.turn))
    _restore_the_acts(draft, before, after)
    if _reads_the_past_again(before, after):  # the accounts that are left all agree with it
        draft.emit(events.BeamKept(Beam()))
    if before.procedure != after.procedure and is_as_it_was_left(draft.state.procedure, after.procedure):
        # Under a new number, so that its dice are rolled afresh.
        procedure = before.procedure and replace(before.procedure, number=draft.state.counts.questions + 1)
        had_given_way = bool(after.procedure and not after.procedure.answers)  # to another, with a board of its own
        draft.emit(events.ProcedureSet(procedure=procedure, begins=had_given_way))


def _as_the_camera_has_it(now: Track, then: Track | None) -> bool:
    """Whether the track is as the camera saw it, rather than as the action that is being undone left it."""
    return (now.footprint not in then.floors or now.floors != then.floors) if then else not now.by_hand


def _is_agreed(draft: Draft, command: commands.Undo, action: Undoable) -> bool:
    state, shown = draft.state, needs_consent(draft.state)
    if action.secret_of is not None and state.orders_are_secret and not _seen_by_both(state):
        require(command.by == action.secret_of, f"That is {SIDE_NAMES[action.secret_of]}'s secret Order to undo.")
    if not shown or (command.by is not None and state.undo_asked_by not in (None, command.by)):
        return True
    if command.by is None:
        require(command.agreed, f"That takes back {shown}, so you must both agree.")
        return True
    draft.emit(events.UndoAsked(by=command.by))
    return False


def rewind(draft: Draft, action: Undoable) -> None:
    for before, after in reversed(action.steps):
        _revert(draft, before, after)


def catching_up(rewound: State, seen: State) -> commands.Sight:
    """What the game has to be told again: the table is still as the camera had last `seen` it."""
    now, then = sightings.tracks_in(seen), sightings.tracks_in(rewound)
    since = tuple(t for t in now.values() if t != then.get(t.id) and _as_the_camera_has_it(t, then.get(t.id)))
    return commands.Sight(tracks=since, gone=tuple(track for track in then if track not in now))


def _grounds(state: State) -> tuple[object, ...]:
    """What a ruling on a move rests on."""
    table = (state.models, state.landscape, state.markers, state.throws)
    return *table, state.rules, state.house, state.leeway, state.turn, state.acts, state.units, state.sheets


def _bears_on_later_play(action: Undoable, now: State) -> bool:
    """If not, the rulings are right as they are. To make an old one afresh is to judge it by today's table."""
    before, after = action.steps[0][0], action.steps[-1][1]
    return _grounds(after) not in (_grounds(before), _grounds(now))


def undo(draft: Draft, command: commands.Undo) -> None:
    state = draft.state
    require(state.past, "There is nothing to undo.")
    action = state.past[-1]
    if not _is_agreed(draft, command, action):
        return
    draft.emit(events.Undone())
    rewind(draft, action)
    since = catching_up(draft.state, state)
    for unit in state.units.keys() - action.steps[0][0].units.keys():
        if unit in action.steps[-1][1].units:
            units.break_up(draft, unit)
    units.tidy(draft)
    draft.note(f"Undid {action.what}")
    scoring.go_back(draft, state)
    rewound = draft.state
    if again := corrections.as_if_never_done(rewound, action, state):
        draft.emit(events.BeamKept(action.beam))  # whatever that had found has been said
        following.adopt(draft, again)
        since = catching_up(draft.state, state)
    if not again or since.tracks or since.gone:
        sightings.sight(draft, since)
    if not again and _bears_on_later_play(action, state):
        corrections.review(draft)
    scoring.keep_up(draft, rewound)
