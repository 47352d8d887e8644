"""What happened in each turn of a game, as it stands after every correction."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, pairwise

from referee.follow.acts.timing import position
from referee.follow.records import Act, Turn
from referee.game.events import ActsChanged, Called, Event, ExcerptBegun, Rolled, TurnSet, Undone
from referee.game.records import Call, EnteredRoll, Scored
from referee.game.state import State
from referee.record.history import after
from referee.record.replay import Replay
from referee.rules.core.units import SIDES
from referee.rules.system import SCORES

SETTING_UP = -1  # as the index of a turn


@dataclass
class Chapter:
    """One player's turn, or one round where they alternate, or the setting up."""

    turn: Turn
    last_step: int = 1
    orders: dict[int, str] = field(default_factory=dict)  # by unit: only those that both players have seen
    acts: list[Call] = field(default_factory=list)  # the last word on each move and arrival
    outcomes: list[Call] = field(default_factory=list)
    rolls: list[EnteredRoll] = field(default_factory=list)
    faults: list[Call] = field(default_factory=list)  # that stand, besides those of the acts
    losses: Counter[int] = field(default_factory=Counter)  # by unit
    wiped_out: set[int] = field(default_factory=set)
    scored: list[Scored] = field(default_factory=list)
    added: list[int] = field(default_factory=lambda: [0, 0])  # the points that players gave each side
    score: list[int] = field(default_factory=lambda: [0, 0])  # as it ended


@dataclass
class _Told:
    act: Act
    began: int  # the step
    call: Call | None = None


def _index(state: State, turn: Turn) -> int:
    is_before_play = any(step.id == turn.phase for step in state.system.setup)
    return SETTING_UP if is_before_play else turn.index


class _Reader:
    """Goes through the steps once, and forgets whatever a later one takes back."""

    def __init__(self) -> None:
        self.state = State()
        self.acts: dict[int, _Told] = {}
        self.outcomes: dict[int, Call] = {}  # by their numbers
        self.rolls: dict[int, tuple[int, EnteredRoll]] = {}  # likewise, each with the index of its turn
        self.added = defaultdict[int, list[int]](lambda: [0, 0])
        self.orders = defaultdict[int, dict[int, str]](dict)  # by round, and then by unit
        self.entered: dict[int, int] = {}  # the step at which the game last went forward into each turn

    def read(self, number: int, events: Sequence[Event], now: State) -> None:
        before, self.state = self.state, now
        index, was = _index(now, now.turn), _index(before, before.turn)
        turns = (event.turn for event in events if isinstance(event, TurnSet))
        for one, other in pairwise([before.turn, *turns]):
            if one.first not in (None, other.first) and one.side == other.side:
                was += self._recount(other.index - one.index)
        self.entered |= dict.fromkeys(range(was + 1, index + 1), number)
        calls, rolls, scored_in = count(before.counts.calls + 1), count(before.counts.rolls + 1), was
        for event in events:
            if isinstance(event, ActsChanged):
                self._change_acts(event, number)
            elif isinstance(event, Called):
                self._hear(next(calls), event.call)
            elif isinstance(event, Rolled):
                self.rolls[next(rolls)] = (was, event.throw)
            elif isinstance(event, Undone) and before.past:
                self._undo(before)
                scored_in = _index(then := before.past[-1].steps[0][0], then.turn)
            elif isinstance(event, ExcerptBegun):
                scored_in = index
        for side in SIDES:
            self.added[scored_in][side] += now.facts.get(SCORES[side], 0) - before.facts.get(SCORES[side], 0)
        if now.system.orders and not now.setting_up:
            self._note_orders(now)

    def _recount(self, by: int) -> int:
        """The other side went first, so each turn so far is that many later."""

        def moved(index: int) -> int:
            return index if index == SETTING_UP else max(index + by, SETTING_UP)

        self.entered = {moved(index): step for index, step in self.entered.items()}
        self.rolls = {number: (moved(index), roll) for number, (index, roll) in self.rolls.items()}
        earlier, self.added = self.added, defaultdict(lambda: [0, 0])
        for index, points in earlier.items():
            self.added[moved(index)] = [a + b for a, b in zip(self.added[moved(index)], points, strict=True)]
        return by

    def _change_acts(self, event: ActsChanged, step: int) -> None:
        for act in event.acts:
            known = self.acts.get(act.id)
            self.acts[act.id] = replace(known, act=act) if known and known.act.unit == act.unit else _Told(act, step)
        for number in (each for each in event.forgotten if each in self.acts):
            if self.acts[number].act.turn.round >= self.state.turn.round - 1:  # older ones only leave the state
                del self.acts[number]

    def _hear(self, number: int, call: Call) -> None:
        if call.act in self.acts:
            self.acts[call.act].call = call
        elif call.topic == "outcome":
            self.outcomes[number] = call

    def _undo(self, state: State) -> None:
        for then, made in state.past[-1].steps:
            for number in range(then.counts.calls + 1, made.counts.calls + 1):
                self.outcomes.pop(number, None)
            for number in range(then.counts.rolls + 1, made.counts.rolls + 1):
                self.rolls.pop(number, None)

    def _note_orders(self, state: State) -> None:
        round = state.turn.round
        given = ((unit, state.order(unit, round)) for unit in state.sheets)
        self.orders[round] = {unit: order for unit, order in given if order and not state.order_is_secret(unit, round)}


def _turn_at(state: State, index: int) -> Turn:
    if index == SETTING_UP:
        return Turn(phase=state.system.setup[0].id)
    first = state.turn.first
    return Turn(index // 2 + 1, SIDES[((first or 0) + index) % 2], state.system.phases[0], first)


def _count_losses(state: State, chapters: dict[int, Chapter]) -> None:
    """Models that came back were never lost."""
    by_unit = defaultdict(list)
    for model in (each for each in state.models.values() if each.unit and each.status != "dismissed"):
        by_unit[model.unit or 0].append(model)
    for unit, models in by_unit.items():
        gone = [min(model.gone_in, max(chapters)) for model in models if model.status in ("unseen", "casualty")]
        turns = [max(index for index in chapters if index <= each) for each in gone]
        for index in turns:
            chapters[index].losses[unit] += 1
        if len(turns) == len(models):
            chapters[max(turns)].wiped_out.add(unit)


def _keep_score(reader: _Reader, chapters: dict[int, Chapter]) -> None:
    for scored in reader.state.scored.values():
        chapters.get(scored.turn.index, chapters[max(chapters)]).scored.append(scored)
    for index, points in reader.added.items():
        for side in SIDES:
            chapters.get(index, chapters[max(chapters)]).added[side] += points[side]
    total = [0, 0]
    for chapter in chapters.values():
        for side in SIDES:
            total[side] += chapter.added[side] + sum(each.points for each in chapter.scored if each.side == side)
        chapter.score = [max(points, 0) for points in total]


def _tell_acts(reader: _Reader, chapters: dict[int, Chapter]) -> None:
    state, orders = reader.state, reader.state.system.orders
    for told in sorted(reader.acts.values(), key=lambda each: (position(state, each.act.turn), each.began)):
        is_before_the_battle = told.act.turn.first is None and state.turn.first is not None
        index = SETTING_UP if is_before_the_battle else _index(state, told.act.turn)
        if told.call and (chapter := chapters.get(index)):
            chapter.acts.append(told.call)
            if orders and told.act.kind in orders.names:  # given with a token, and shown by the move
                chapter.orders[told.act.unit] = orders.names[told.act.kind]
    for chapter in (each for index, each in chapters.items() if index != SETTING_UP):
        entered = reader.orders[chapter.turn.round].items()
        chapter.orders |= {unit: orders.names[order] for unit, order in entered if orders and order in orders.names}


def _last_step(reader: _Reader, index: int, steps: int) -> int:
    """The referee often learns of a new turn only some moves into it."""
    moves = [told.began for told in reader.acts.values() if _index(reader.state, told.act.turn) > index]
    if index == SETTING_UP and moves:  # units may have been named after round 1 began
        return max(min(moves) - 1, 1)
    return max(min([reader.entered.get(index + 1, steps + 1), *moves]) - 1, 1)


def chapters_of(replay: Replay, notice: Callable[[Sequence[Event]], object] = lambda _: None) -> list[Chapter]:
    """A chapter for setting up and for each turn so far. That of a turn which play went straight past is empty.

    `notice` is given the events of each step, which spares another reader going through the file again.
    """
    reader, steps, retracted = _Reader(), len(replay.times), replay.retracted
    for number, step in enumerate(replay.file.steps(last=steps, commands=False), 1):
        reader.read(number, step.events, after(reader.state, step))
        notice(step.events)
    state, stride = reader.state, 2 if reader.state.system.alternating else 1
    indexes = [SETTING_UP, *range(0, _index(state, state.turn) + 1, stride)]
    chapters = {index: Chapter(_turn_at(state, index), _last_step(reader, index, steps)) for index in indexes}
    chapters[indexes[-1]].last_step = steps
    _tell_acts(reader, chapters)
    for call in (each for number, each in reader.outcomes.items() if number not in retracted):
        if chapter := chapters.get(_index(state, call.turn)):
            chapter.outcomes.append(call)
    for index, roll in reader.rolls.values():
        if index in chapters:
            chapters[index].rolls.append(roll)
    for fault in (each for each in replay.fault_histories if each.stands and each.call.act is None):
        if chapter := chapters.get(_index(state, fault.call.turn)):
            chapter.faults.append(fault.call)
    _count_losses(state, chapters)
    _keep_score(reader, chapters)
    return list(chapters.values())
