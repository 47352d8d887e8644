"""Hands each change to the follower, makes its best account the game's own, and says what that account has found."""

from __future__ import annotations

from referee.follow import tracker
from referee.follow.account import Account
from referee.follow.identity.association import news
from referee.follow.ledger import Remark
from referee.follow.look import Look
from referee.follow.records import Act
from referee.follow.tracker import Beam
from referee.follow.whereabouts import accounted_for
from referee.game import coherency, move_calls, opening, procedures, thrown_rolls
from referee.game.commands import turns
from referee.game.draft import Draft
from referee.game.events import BeamKept, CallsWithdrawn, Looked
from referee.game.records import Call
from referee.game.state import State
from referee.game.verdicts import Verdicts
from referee.rules.actions import RECALLED
from referee.rules.core.ruling import Ruling
from referee.rules.core.units import SIDES
from tabletop.tracks import Track


def _called_out(state: State) -> frozenset[int]:
    """The units that players have been given cause to put right."""

    def is_open(call: Call) -> bool:
        is_the_latest = call.act is None or state.acts.get(call.act) == state.latest_act(call.unit)
        is_fresh = call.turn.index == state.turn.index and call.turn.phase == state.turn.phase
        return is_the_latest and (call.is_fault or (call.amber and is_fresh and call.act is not None and not call.asks))

    calls = (call for call in state.standing.values() if call.topic in ("move", "arrival", "coherency"))
    return frozenset(call.unit for call in calls if call.unit and is_open(call))


def look_at(state: State, tracks: tuple[Track, ...] = (), gone: tuple[int, ...] = ()) -> Look:
    thrown = {side: thrown_rolls.just_before(state, side) for side in SIDES}
    sure = (act for act in state.acts.values() if act.throw_is_sure and act.throw in state.throws and not act.roll)
    is_scattering = state.procedure and state.procedure.action == procedures.SCATTER
    return Look(
        tracks,
        gone,
        called_out=_called_out(state),
        queried=frozenset(c.unit for c in state.standing.values() if c.unit and c.asks and c.topic == "arrival"),
        waived=frozenset(call.act for call in state.standing.values() if call.act and call.fate),
        scattering=state.procedure.unit if state.procedure and is_scattering else None,
        on_the_clock=state.clock.running_for if state.clock else None,
        dice={side: len(throw.dice) for side, throw in thrown.items() if throw},
        rolls={act.id: tuple(state.throws[act.throw or 0].faces(state.logo)) for act in sure},
    )


def follow(draft: Draft, tracks: tuple[Track, ...] = (), gone: tuple[int, ...] = ()) -> None:
    """Explains a change to the table. With no tracks, it explains whatever a tap has left unaccounted for."""
    if draft.state.paused:
        return
    if draft.state.setting_up and not opening.begins(draft):
        standing = (model for model in draft.state.models.values() if model.status == "on_table")
        draft.take(accounted_for(draft.state, standing))
        return
    if (tracks or gone) and draft.state.followed().keys().isdisjoint(gone) and not news(draft.state, tracks):
        return
    beam = tracker.advanced(draft.state.beam, draft.state, look_at(draft.state, tracks, gone))
    adopt(draft, beam, is_a_sighting=bool(tracks or gone))


def _is_the_same_act(act: Act, other: Act | None) -> bool:
    return other is not None and (act.unit, bool(act.arrival)) == (other.unit, bool(other.arrival))


def _withdraw(draft: Draft, calls: list[Call], is_a_sighting: bool) -> None:
    """What was said of something that never happened leaves the cards and the report."""
    if calls:
        draft.emit(CallsWithdrawn(matters=tuple(call.matter for call in calls)))
    for call in (each for each in calls if each.is_fault and is_a_sighting):
        draft.note("What followed shows that this was no fault after all", call.unit)


def _when_last_in(game: State, index: int) -> Account | None:
    """The game as it last stood in that turn or an earlier one, if that is remembered."""
    history = (game, *(past.edit[1] for past in reversed(game.beam.recent)))
    return next((each for each in history if each.turn.index <= index), None)


def _due_as_it_ended(game: State, index: int) -> list[Call]:
    """The tests that fell due as that turn ended, if it turns out not to have."""
    if game.turn.index <= index or not (then := _when_last_in(game, index)):
        return []
    since = (call for number, call in game.log if number > then.counts.calls and call.turn.index == index)
    return [call for call in since if call.topic == "due" and game.standing.get(call.matter) is call]


def _drop_what_it_lacks(draft: Draft, best: Account, is_a_sighting: bool) -> None:
    state, taken_back = draft.state, {remark.takes_back: remark for remark in best.remarks}
    misread = [call for call in state.standing.values() if call.turn.index > best.turn.index and call.act is None]
    for act in (each for each in state.acts.values() if not _is_the_same_act(each, best.acts.get(each.id))):
        call, broken = state.call_on(act), state.last_call("coherency", act.unit)
        if remark := taken_back.get(act.id):
            draft.clear(broken, "It stands as it did before")
            draft.clear(call if act.arrival else None, remark.text)
        else:
            misread += [each for each in (call, broken if act == state.latest_act(act.unit) else None) if each]
        if state.procedure and (state.procedure.action, state.procedure.unit) == (procedures.SCATTER, act.unit):
            procedures.drop(draft)
        draft.forget(act)
    misread = [call for call in dict.fromkeys(misread) if call.topic != "outcome"]
    _withdraw(draft, misread + _due_as_it_ended(state, best.turn.index), is_a_sighting)


def _with_the_games_statuses(best: Account, game: State) -> Account:
    """Rules set statuses as phases end, which only the game itself has been through.

    If the turn is taken back, they are as the game last had them in the earlier one.
    """
    if not (state := _when_last_in(game, best.turn.index)):
        return best
    for unit in (each for each in best.sheets if best.sheet(each).status != state.sheet(each).status):
        own = (RECALLED, *state.system.while_in_reserve)
        kept = (status for status in state.sheet(unit).status if status not in own)
        best = best.with_sheet(unit, status=(*kept, *(status for status in best.sheet(unit).status if status in own)))
    return best


def _say_what_is_restored(draft: Draft, before: State) -> None:
    """The players have been told that these statuses ended with the turn."""
    for unit, sheet in draft.state.sheets.items():
        for status, name in before.system.statuses.items():
            if status in sheet.status and status not in before.sheet(unit).status:
                draft.note(f"The turn had not ended, so it is still {name}", unit)


def _remark(draft: Draft, remark: Remark) -> None:
    rulings = (Ruling(remark.rule, "legal", remark.text),) if remark.rule else ()
    draft.note(remark.text, remark.unit or None, rulings, amber=remark.amber)


def adopt(draft: Draft, beam: Beam, is_a_sighting: bool = False) -> None:
    """The game becomes the beam's best account, whether that follows on from the last or overturns it."""
    before, best = draft.state, beam.accounts[0]
    known = before.beam.accounts[0].findings if before.beam.accounts else {}
    _drop_what_it_lacks(draft, best, is_a_sighting)
    if best.counts.changes != before.counts.changes:
        coherency.point_out_gaps(draft, before, best)
    draft.take(_with_the_games_statuses(best, before))
    if best.turn.index < before.turn.index:
        _say_what_is_restored(draft, before)
    if (best.camera, best.counts.changes) != (before.camera, draft.state.counts.changes):
        draft.emit(Looked(camera=best.camera, changes=best.counts.changes))
    found = {n: finding for n, finding in best.findings.items() if n in best.acts and finding is not known.get(n)}
    for act in (best.acts[number] for number, finding in found.items() if finding.judged):
        was = before.acts.get(act.id)
        if act.touched > before.counts.changes:
            draft.record(thrown_rolls.noted_on(act, before, is_alone=best.counts.changes == before.counts.changes + 1))
        elif was and (call := before.call_on(was)) and call.is_fault and not found[act.id].is_fault:
            _withdraw(draft, [call], is_a_sighting)
    verdicts = Verdicts(draft, beam, before, is_a_sighting)
    were_finished = {act.id for act in before.acts.values() if act.finished}
    for act in (best.acts[number] for number in sorted(best.acts.keys() - were_finished)):
        if act.finished:
            if act.id in found:
                verdicts.say(act, found.pop(act.id))
            verdicts.on_finishing(act)
    turns.announce(draft, best.turn)
    for remark in (each for each in best.remarks if not each.takes_back):
        _remark(draft, remark)
    verdicts.on_the_rest(found)
    for remark in best.remarks:
        if (undone := before.acts.get(remark.takes_back or 0)) and not undone.arrival:
            move_calls.say_taken_back(draft, undone, remark)
    draft.emit(BeamKept(beam))
