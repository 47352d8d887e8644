"""Hands each change to the follower, makes its best account the game's own, and says what that account has found."""

from __future__ import annotations

from dataclasses import replace

from referee.follow import priors, tracker
from referee.follow.account import Account, Finding, Remark
from referee.follow.identity.association import news
from referee.follow.look import Look
from referee.follow.records import Act
from referee.follow.tracker import Beam
from referee.follow.whereabouts import accounted_for
from referee.game import coherency, move_calls, opening, procedures, thrown_rolls
from referee.game.commands import arrivals, turns
from referee.game.draft import Draft
from referee.game.events import BeamKept, Called, CallsWithdrawn, Looked
from referee.game.records import Call
from referee.game.state import State
from referee.rules.actions import RECALLED
from referee.rules.core.ruling import Ruling, breaches
from referee.rules.core.units import SIDE_NAMES, SIDES
from referee.rules.movement.rulings import Judged
from tabletop.tracks import Track

_TOO_LATE = 2  # changes: a fault that shows only after so many is more likely a misreading, and cannot be mended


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
    adopt(draft, tracker.advanced(draft.state.beam, draft.state, look_at(draft.state, tracks, gone)))


def _is_the_same_act(act: Act, other: Act | None) -> bool:
    return other is not None and (act.unit, bool(act.arrival)) == (other.unit, bool(other.arrival))


def _withdraw(draft: Draft, calls: list[Call]) -> None:
    """What was said of something that never happened leaves the cards and the report."""
    if calls:
        draft.emit(CallsWithdrawn(matters=tuple(call.matter for call in calls)))
    for call in (each for each in calls if each.is_fault):
        draft.note("What followed shows that this was no fault after all", call.unit)


def _drop_what_it_lacks(draft: Draft, best: Account) -> None:
    state, taken_back = draft.state, {remark.takes_back: remark for remark in best.remarks}
    misread = [call for call in state.standing.values() if call.turn.index > best.turn.index and call.act is None]
    for act in (each for each in state.acts.values() if not _is_the_same_act(each, best.acts.get(each.id))):
        call, broken = state.call_on(act), state.last_call("coherency", act.unit)
        if remark := taken_back.get(act.id):
            draft.clear(broken, remark.text)
            draft.clear(call if act.arrival else None, remark.text)
        else:
            misread += [each for each in (call, broken if act == state.latest_act(act.unit) else None) if each]
        if state.procedure and (state.procedure.action, state.procedure.unit) == (procedures.SCATTER, act.unit):
            procedures.drop(draft)
        draft.forget(act)
    _withdraw(draft, [call for call in dict.fromkeys(misread) if call.topic != "outcome"])


def _with_the_games_statuses(best: Account, state: State) -> Account:
    """Rules set statuses as phases end, which only the game itself has been through, unless that is taken back."""
    if best.turn.index < state.turn.index:
        return best
    for unit in (each for each in best.sheets if best.sheet(each).status != state.sheet(each).status):
        own = (RECALLED, *state.system.while_in_reserve)
        kept = (status for status in state.sheet(unit).status if status not in own)
        best = best.with_sheet(unit, status=(*kept, *(status for status in best.sheet(unit).status if status in own)))
    return best


def _is_at_fault(account: Account, unit: int) -> bool:
    act = account.latest_act(unit)
    return bool(act and act.id in account.findings and account.findings[act.id].is_fault)


def agreeing(beam: Beam, unit: int, at_fault: bool) -> tuple[Account, ...]:
    return tuple(account for account in beam.accounts if _is_at_fault(account, unit) == at_fault)


def _doubt(beam: Beam, act: Act, finding: Finding) -> str:
    """What the verdict hangs on, where the accounts disagree about it."""
    best = beam.accounts[0]
    agreed = beam.share(lambda account: _is_at_fault(account, act.unit) == finding.is_fault)
    if (
        act.told
        or act != best.latest_act(act.unit)
        or agreed >= (priors.SURE_ENOUGH if finding.is_fault else priors.FAIR)
    ):
        return ""
    legal, broken = (agreeing(beam, act.unit, at_fault)[0] for at_fault in (False, True))
    if legal.turn.index != broken.turn.index:
        whose = "" if best.system.alternating else f"{SIDE_NAMES[legal.turn.side]}'s turn in "
        return f"it is {whose}round {legal.turn.round}"
    other = legal.latest_act(act.unit)
    if other and other.unlisted:
        return "an ability allows it"
    if not other or other.id < act.id:
        return "it was only knocked, or put back"
    if other.id != act.id and other.kind == act.kind:
        return "this is a new move"
    name = legal.way_of(other).name
    return (
        move_calls.MISPLACED_BASE if other.kind == act.kind else f"it was {'an' if name[0] in 'AEIOU' else 'a'} {name}"
    )


def _is_out_of_sight(state: State, act: Act) -> bool:
    """Whether the camera has lost the whole unit, which may have been put back since."""
    return not state.seen_of(act.unit) and bool(state.hidden_of(act.unit))


def _is_a_second_thought(state: State, beam: Beam, act: Act, judged: Judged) -> bool:
    """Whether a fault in the act would be news only now, which suggests that it has been misread.

    Where a move ends is settled only as its unit finishes, but how far it went shows at once.
    """
    call, changes_since = state.call_on(act), beam.accounts[0].counts.changes - act.touched
    shows_at_once = any(ruling.travelled for ruling in breaches(judged.rulings))
    is_late = changes_since > (0 if shows_at_once or state.hidden_of(act.unit) else _TOO_LATE)
    return is_late and not act.told and not (call and call.is_fault)


def _is_long_past(account: Account, act: Act) -> bool:
    return act.touched < account.counts.changes - _TOO_LATE


def _say(draft: Draft, beam: Beam, act: Act, finding: Finding) -> None:
    doubt, state = _doubt(beam, act, finding), draft.state
    call, is_long_past = state.call_on(act), _is_long_past(beam.accounts[0], act)
    is_in_doubt = finding.may_be_a_jump or (state.camera.hidden > 0 and not act.told and finding.cost > priors.ABSURD)
    if finding.judged:
        is_late = _is_a_second_thought(state, beam, act, finding.judged)
        is_unsure = is_in_doubt or _is_out_of_sight(state, act) or is_late
        move_calls.say(draft, state.acts[act.id], finding.judged, "" if is_long_past else doubt, is_unsure)
    elif act.arrival and state.latest_act(act.unit) == state.acts[act.id]:
        has_passed = not finding.is_fault and act.touched < beam.accounts[0].counts.changes
        if (is_long_past or has_passed) and act.finished and not (call and (call.is_fault or call.asks)):
            return  # the table that it came on to has changed since
        is_late = is_long_past and not act.told and not (call and call.is_fault)
        arrivals.advance(draft, state.acts[act.id], "" if is_late else doubt, is_in_doubt or is_late)


def _remark(draft: Draft, remark: Remark) -> None:
    rulings = (Ruling(remark.rule, "legal", remark.text),) if remark.rule else ()
    call = Call("note", draft.state.turn, remark.unit or None, "legal", remark.text, rulings, amber=remark.amber)
    draft.emit(Called(call=call))


def adopt(draft: Draft, beam: Beam) -> None:
    """The game becomes the beam's best account, whether that follows on from the last or overturns it."""
    before, best = draft.state, beam.accounts[0]
    known = before.beam.accounts[0].findings if before.beam.accounts else {}
    _drop_what_it_lacks(draft, best)
    if best.counts.changes != before.counts.changes:
        coherency.point_out_gaps(draft, before, best)
    draft.take(_with_the_games_statuses(best, before))
    if (best.camera, best.counts.changes) != (before.camera, draft.state.counts.changes):
        draft.emit(Looked(camera=best.camera, changes=best.counts.changes))
    found = {n: finding for n, finding in best.findings.items() if n in best.acts and finding is not known.get(n)}
    for act in (best.acts[number] for number, finding in found.items() if finding.judged):
        was = before.acts.get(act.id)
        if act.touched > before.counts.changes:
            draft.record(thrown_rolls.noted_on(act, before, is_alone=best.counts.changes == before.counts.changes + 1))
        elif was and (call := before.call_on(was)) and call.is_fault and not found[act.id].is_fault:
            _withdraw(draft, [call])
    finished = [
        act
        for act in best.acts.values()
        if act.finished and not before.acts.get(act.id, replace(act, finished=False)).finished
    ]
    for act in sorted(finished, key=lambda each: each.id):
        if act.id in found:
            _say(draft, beam, act, found.pop(act.id))
        if act.id in draft.state.acts and (act.id in before.acts or not _is_long_past(best, act)):
            turns.rule_on_finishing(draft, draft.state.acts[act.id], before)
    turns.announce(draft, best.turn)
    for remark in (each for each in best.remarks if not each.takes_back):
        _remark(draft, remark)
    _say_the_rest(draft, beam, before, found)
    for remark in best.remarks:
        if (undone := before.acts.get(remark.takes_back or 0)) and not undone.arrival:
            move_calls.say_taken_back(draft, undone, remark)
    draft.emit(BeamKept(beam))


def _say_the_rest(draft: Draft, beam: Beam, before: State, found: dict[int, Finding]) -> None:
    """Rules on acts that were judged afresh or are still in doubt, and on open matters whose models have changed."""
    best = beam.accounts[0]
    changed = (model for number, model in best.models.items() if model is not before.models.get(number))
    touched = {best.host_of(model.unit) for model in changed if model.unit and model != before.models.get(model.id)}
    for act in sorted(best.acts.values(), key=lambda each: each.touched):
        call = draft.state.call_on(act)
        is_under_way = act.arrival and not act.arrival.done and act.unit in touched
        is_lost = call and call.is_fault and act.unit in touched and _is_out_of_sight(draft.state, act)
        if act.id in draft.state.acts and (act.id in found or is_under_way or is_lost or (call and call.asks)):
            if finding := best.findings.get(act.id, Finding(0, False) if act.arrival else None):
                _say(draft, beam, act, finding)
            if act.id in found and act.finished and not act.arrival and act == best.latest_act(act.unit):
                coherency.judge(draft, act.unit)
    for unit in touched:
        coherency.judge_again(draft, unit)
