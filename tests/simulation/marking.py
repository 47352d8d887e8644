"""Marks the referee against what the simulated players really did. Nothing is excused for having been hidden."""

from dataclasses import dataclass, field

from referee.game.commands import FinishUnit
from referee.game.decide import decide
from referee.game.events import after
from referee.game.procedures import SCATTER


@dataclass
class Tally:
    steps: int = 0
    taps: int = 0  # each is a scatter roll
    questions: int = 0  # besides those
    faults: int = 0
    rounds: int = 0  # steps that show which round it is
    counts: int = 0  # units whose models were counted, over all the steps
    queried: int = 0  # of the faults that were missed
    missed: list = field(default_factory=list)
    false: list = field(default_factory=list)
    wrong_rounds: list = field(default_factory=list)
    wrong_counts: list = field(default_factory=list)
    answers: list = field(default_factory=list)  # the taps of players who put the referee right
    abilities_named: int = 0  # by those taps
    seen: set = field(default_factory=set)  # the sorts of thing that happened


class Marker:
    def __init__(self, table, hosts):
        self._table, self._hosts, self._wronged, self._story = table, hosts, set(), []
        self.tally, self._calls = Tally(), 0

    def mark(self, round, what, troop=None, fault=None, may=None, sure=True, in_round=False):
        """`sure` is whether the table shows how many models each unit has, and `in_round` likewise the round."""
        state, tally = self._table.state, self.tally
        told = f"{len(self._story)}. Round {round}: {troop.name if troop else ''} {what}"
        self._story.append((told, len(self._table.steps)))
        tally.steps, tally.seen = tally.steps + 1, tally.seen | {what}
        called = {state.units[call.unit].name for call in state.faults}
        if fault:
            tally.faults += 1
            if fault.name not in called:
                self._mark_on_finishing(fault, told)
        wronged = called - {each.name for each in (fault, may) if each}
        tally.false += [f"{told} ({name})" for name in wronged - self._wronged]
        self._wronged, self._calls = wronged, state.counts.calls
        tally.rounds += in_round
        tally.wrong_rounds += [told] * (in_round and state.turn.round != round)
        if sure:
            counts = {state.units[unit].name: len(state.models_of(unit, "on_table", "hidden")) for unit in state.hosts}
            tally.counts += len(self._hosts)
            tally.wrong_counts += [f"{told} ({t.name})" for t in self._hosts if counts.get(t.name) != len(t.standing)]

    @property
    def latest(self):
        return self._story[-1][0]

    def _mark_on_finishing(self, fault, told):
        """Some faults cannot be told from a move that is half made, until play goes on."""
        state = self._table.state
        later = after(state, decide(state, FinishUnit()))
        if all(later.units[call.unit].name != fault.name for call in later.faults):
            new = (call for number, call in later.log if number > self._calls and call.unit and call.amber)
            self.tally.queried += any(later.units[call.unit].name == fault.name for call in new)
            self.tally.missed.append(told)

    def total(self):
        asked = (e.procedure for _, events in self._table.steps for e in events if e.event == "procedure_set")
        others = {procedure.number for procedure in asked if procedure and procedure.action != SCATTER}
        self.tally.questions = self._table.state.counts.doubts + len(others)
        return self.tally

    def transcript(self):
        """What happened, and what the referee said of it."""
        lines, first = [], 0
        for told, last in self._story:
            calls = (e.call for _, events in self._table.steps[first:last] for e in events if e.event == "called")
            lines += [
                told,
                *(f"      {c.turn.round} {c.turn.side} {c.turn.phase} {c.unit} {c.verdict}: {c.text}" for c in calls),
            ]
            first = last
        return "\n".join(lines)
