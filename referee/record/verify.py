"""A record, judged again. Only what players would notice counts as a difference: wording does not."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from referee.follow.arriving import placing
from referee.game import events, move_calls
from referee.game.decide import decide
from referee.game.events import Called, Event, ExcerptBegun
from referee.game.records import Call
from referee.game.state import State
from referee.record import checkpoints
from referee.record.game_file import GameFile
from referee.record.history import History, after
from referee.record.rows import Step
from referee.rules.core.ruling import Ruling, breaches, gravest_first
from tabletop.errors import BadInputError

_SAME_MM = 0.5  # far below what a tape shows


@dataclass(frozen=True)
class Verification:
    events: int
    rulings: int
    differences: list[dict[str, object]]


def _calls(step_events: Sequence[Event]) -> list[Call]:
    return [event.call for event in step_events if isinstance(event, Called) and event.call.topic != "note"]


def _same_call(first: Call, second: Call) -> bool:
    def gist(call: Call) -> object:
        broken = {ruling.rule for ruling in breaches(call.rulings)}
        return call.topic, call.unit, call.verdict == "illegal", broken, call.fate

    figures = zip(first.rulings[:1], second.rulings[:1], strict=False)
    return gist(first) == gist(second) and all(
        abs((a.measured or 0) - (b.measured or 0)) < _SAME_MM for a, b in figures
    )


def _standing_of(state: State) -> dict[str, object]:
    question = state.procedure and state.procedure.question
    return {
        "the turn": state.turn,
        "the models": {number: (model.unit, model.status) for number, model in state.models.items()},
        "the units": (state.units, state.sheets),
        "the acts": sorted((act.unit, act.kind, act.turn.index) for act in state.acts.values()),
        "the score": (state.facts, state.score),
        "the question": question and (question.kind, question.d6, question.scatter),
    }


def _told(calls: Sequence[Call]) -> list[str]:
    return [f"{call.verdict}: {call.text}" for call in calls]


def _decided_again(before: State, step: Step, recorded: State) -> tuple[list[str] | None, State]:
    """What the referee would say now, if that differs; and the recorded state with the accounts that no file holds."""
    assert step.command
    try:
        decided = decide(before, step.command, step.time)
    except BadInputError as error:
        return [f"refused: {error}"], recorded
    again = events.after(before, decided)
    then, now = _standing_of(recorded), _standing_of(again)
    changed = [f"{part} would differ" for part in then if then[part] != now[part]]
    old, new = _calls(step.events), _calls(decided)
    same = len(old) == len(new) and all(map(_same_call, old, new))
    return None if same and not changed else _told(new) + changed, recorded.but(beam=again.beam)


def _ruled_again(state: State, call: Call) -> list[Ruling]:
    act = state.acts.get(call.act or 0)
    if not act or state.call_on(act) is not call:
        return []
    if act.arrival:
        return placing.judge(state, act, mends=False).rulings
    judged = move_calls.judge(state, act)
    rulings = judged.rulings if judged else []
    return [ruling for ruling in rulings if act.finished or not ruling.awaits]  # the rest of the unit may yet follow


def _old_step_again(step: Step, recorded: State) -> list[str] | None:
    """Older releases followed a game in other ways, so each move and placing is ruled on as its recorded act."""
    for call in _calls(step.events):
        rulings = _ruled_again(recorded, call)
        if rulings and bool(breaches(rulings)) != (call.verdict == "illegal"):
            gravest = gravest_first(rulings)[0]
            return [f"{gravest.verdict}: {gravest.text}"]
    return None


def verify(file: GameFile) -> Verification:
    """Decides each command again, against the recorded state before it."""
    state, count, history = State(), 0, History(file)
    differences: list[dict[str, object]] = []
    for number, step in enumerate(file.steps(), 1):
        before, state = state, after(state, step)
        if file.checkpoint_by(number, checkpoints.shape(), after=number - 1) and history.as_it_was(number) != state:
            differences.append({"step": number, "recorded": [], "now": ["its checkpoint disagrees with its events"]})
        if step.events and isinstance(step.events[-1], ExcerptBegun):  # it only sets the scene
            continue
        now, state = (_old_step_again(step, state), state) if step.is_old else _decided_again(before, step, state)
        if now is not None:
            differences.append({"step": number, "recorded": _told(_calls(step.events)), "now": now})
        count += len(step.events)
    return Verification(count, state.counts.calls, differences)
