"""Whatever is done to the table and the screen, in whatever order, the game stays whole."""

import math
from contextlib import suppress

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from referee.dashboard.view import view
from referee.game import commands
from referee.game.commands import Sight, actions
from referee.game.decide import decide
from referee.game.events import after
from referee.game.state import State
from referee.record import stored
from referee.rules.core.dice import Roll, Scatter
from referee.rules.systems.catalogue import SYSTEMS
from tabletop.errors import BadInputError
from tabletop.tracks import Track
from tests.referee.game.test_real_armies import listed, match
from tests.support.games import at, block

PICK = st.integers(0, 999)
PLACE = st.tuples(st.integers(2, 58), st.integers(2, 46))
STEP = st.tuples(st.integers(-9, 9), st.integers(-9, 9))
SHOWING = st.sampled_from([1, 2, 4, 6, ("arrow", 200), "hit", "symbol", None])
MOST_QUESTIONS = 40  # in one action
QUICK = settings(max_examples=20, stateful_step_count=30, phases=[Phase.generate])  # shrinking takes minutes
STATS = ("Initiative (4)", "Leadership (7)")


def armies(rules):
    squad = listed("Squad", 0, (30, 33), (31.5, 33), (33, 33), rules=STATS)
    captain = listed("Captain", 0, (31.5, 31.5), rules=("Leader", "Independent Character", *STATS), leads=0)
    if rules == "w3":
        return [squad, captain, listed("Bikes", 0, (12, 18), kind="bike", move=12)]
    return [
        squad,
        captain,
        listed("Rhinos", 0, (12, 18), (14, 18), kind="vehicle", rules=("Transport (2)",)),
        listed("Riders", 0, waiting=3, aboard=2, rules=STATS),
        listed("Drop", 1, waiting=2, rules=("Deep Strike", *STATS)),
    ]


def one_of(things, pick):
    return list(things)[pick % len(things)]


def an_answer(question, pick):
    if question.kind == "dice":
        faces = tuple((pick + 5 * n) % 6 + 1 for n in range(question.d6))
        return Roll(faces, (Scatter(pick % 360, pick % 3 == 0),) * question.scatter)
    if question.kind == "choice":
        return one_of(question.options, pick)[0]
    return {"yes_no": pick % 2 == 0, "number": pick % 4 + 2, "point": at(pick % 50 + 5, pick % 37 + 5).centre}[
        question.kind
    ]


class AnyGame(RuleBasedStateMachine):
    rules_played = "li"

    def __init__(self):
        super().__init__()
        terrain = [block("structure", 9, 20, 14, 25), block("wood", 36, 28, 42, 34)]
        self.table = match(self.rules_played, *armies(self.rules_played), terrain=terrain)
        self.seen = {model.track.id: model.track for model in self.state.models.values() if model.is_followed}
        self.tracks = 100

    @property
    def state(self):
        return self.table.state

    def look(self, places=None, gone=()):
        """The camera is never refused."""
        tracks = tuple(Track(number, at(*place, error=1), (0,)) for number, place in (places or {}).items())
        self.seen = {n: track for n, track in self.seen.items() if n not in gone} | {each.id: each for each in tracks}
        self.table.do(Sight(tracks=tracks, gone=tuple(gone)))

    def tap(self, command):
        with suppress(BadInputError):
            self.table.do(command)

    def near(self, pick):
        first = one_of(self.seen.values(), pick).footprint
        return [n for n, each in self.seen.items() if math.dist(each.footprint.centre, first.centre) < 90]

    @precondition(lambda self: self.seen)
    @rule(pick=PICK, step=STEP, together=st.booleans())
    def move(self, pick, step, together):
        def moved(number):
            x, y = (each / 25.4 + by for each, by in zip(self.seen[number].footprint.centre, step, strict=True))
            return min(max(x, 1), 59), min(max(y, 1), 47)

        self.look({number: moved(number) for number in self.near(pick)[: None if together else 1]})

    @precondition(lambda self: self.seen)
    @rule(pick=PICK, together=st.booleans())
    def lift(self, pick, together):
        self.look(gone=self.near(pick)[: None if together else 1])

    @rule(place=PLACE | st.just((12, 16)), count=st.integers(1, 3))
    def put_down(self, place, count):
        self.tracks += count
        self.look({self.tracks - n: (place[0], place[1] + 1.01 * (1 - n)) for n in range(count)})

    @rule(pick=PICK, which=PICK)
    def take_an_action(self, pick, which):
        unit = one_of([None, *(squad.id for squad in self.state.squads)], pick)
        offered = actions.offered(self.state, self.state.board(unit))
        self.tap(commands.TakeAction(action=one_of(offered or [""], which), unit=unit))

    @precondition(lambda self: self.state.procedure)
    @rule(pick=PICK)
    def answer(self, pick):
        procedure = self.state.procedure
        self.tap(commands.GiveAnswer(question=procedure.number, answer=an_answer(procedure.question, pick)))

    @rule(faces=st.lists(SHOWING, min_size=1, max_size=3), again=st.booleans())
    def throw(self, faces, again):
        """It is never refused either."""
        last = self.state.last_throw
        self.table.throw(*faces, again=[die.face for die in last.dice[: len(faces)]] if last and again else ())

    @precondition(lambda self: self.state.throws)
    @rule(pick=PICK)
    def change_a_throw(self, pick):
        throw = self.state.counts.throws
        taps = [
            commands.CorrectDie(throw=throw, die=pick % 2, face=one_of((1, 6, "hit", "arrow"), pick // 8), angle=pick),
            commands.UseThrow(throw=throw),
            commands.IgnoreThrow(throw=throw),
            commands.SetLogo(face=pick % 6 + 1),
        ]
        self.tap(one_of(taps, pick // 2))

    @rule(pick=PICK, which=PICK)
    def tap_something(self, pick, which):
        state = self.state
        unit, model = one_of(state.units, pick), one_of(state.models or [0], pick)
        taps = [
            *(commands.NextPhase(), commands.Undo(agreed=True), commands.Undo(agreed=True), commands.FinishUnit()),
            *(commands.CancelAction(), commands.CancelArrival(), commands.AcceptLead(), commands.GiveUpRest()),
            commands.SetPause(paused="" if state.paused else "by_players"),
            commands.SetPause(paused=""),
            commands.JumpTo(round=pick % 4 + 1, phase=one_of(state.system.phases, pick)),
            commands.MarkCasualties(models=(model,)),
            commands.Dismiss(models=(model,)),
            commands.Assign(models=(model,), unit=unit),
            commands.Detach(unit=unit),
            commands.AddRule(unit=unit, rule=one_of(("Extra Move", "+2 Move", "Surge 6 when shot"), pick)),
            commands.Ready(by=pick % 2),
            commands.Reread(act=one_of(state.acts or [0], pick), at_fault=pick % 2 == 0),
            commands.Disband(unit=unit),
            commands.GiveOrder(unit=unit, order=one_of(("advance", "march", "charge"), pick)),
            commands.Waive(matter=one_of(state.standing or [""], pick)),
            commands.Reread(act=one_of(state.acts or [0], pick), kind=one_of([None, *state.system.kinds], which // 30)),
            commands.Arrive(unit=unit, way=one_of(state.system.kinds, -pick % 9 - 9)),
        ]
        self.tap(one_of(taps, which))

    @invariant()
    def every_question_can_be_answered(self):
        """Or, where the rules refuse that answer, the action can be dropped or undone."""
        state = self.state
        for _ in range(MOST_QUESTIONS):
            if not state.procedure:
                return
            question = state.procedure.question
            assert question.kind != "dice" or question.d6 > 0 or question.scatter > 0
            assert question.kind != "choice" or question.options
            answer = commands.GiveAnswer(question=state.procedure.number, answer=an_answer(question, 7))
            try:
                state = after(state, decide(state, answer))
            except BadInputError:
                assert not state.procedure.has_rolled
                return
        raise AssertionError("The questions never end")

    @invariant()
    def every_unit_off_the_table_has_a_way_back(self):
        state = self.state
        for squad in (each for each in state.squads if each.waiting and not state.setting_up):
            board, carrier = state.board(squad.id), squad.posting.carrier
            arriving = state.latest_act(squad.id) and state.latest_act(squad.id).arrival
            rides_in_reserve = carrier and state.squad(carrier).waiting
            ways = [way for way in state.system.arrivals if way.offered(board)]
            is_about_to_be_lost = board.stranded(squad)
            assert ways or arriving or rides_in_reserve or is_about_to_be_lost, squad

    @invariant()
    def each_base_in_view_is_one_model(self):
        followed = [model.track.id for model in self.state.models.values() if model.is_followed]
        within = [n for n, track in self.seen.items() if not self.state.is_beyond_a_sideline(track.footprint.centre)]
        assert len(followed) == len(set(followed))
        assert set(within) <= set(followed) | self.once_beyond()
        assert set(followed) <= set(self.seen)

    def once_beyond(self):
        had_a_sideline = any(
            piece.said and piece.said.kind == "sideline"
            for _, events in self.table.steps
            for event in events
            for piece in getattr(event, "pieces", ())
        )
        return set(self.seen) if had_a_sideline else set()

    @invariant()
    def nothing_is_ruled_twice(self):
        again = Sight(tracks=tuple(self.seen.values()))
        said = [event.call for event in decide(self.state, again) if event.event == "called"]
        assert [call for call in said if call.rulings and call in self.state.standing.values()] == []
        once = after(self.state, decide(self.state, again))
        assert after(once, decide(once, again)).calls == once.calls

    def teardown(self):
        """Replay equals live, and the game can be shown, even if it is ended there and then."""
        state = State()
        for _, events in self.table.steps:
            state = after(state, stored.read(stored.written(events)))
        assert state == self.state
        assert view(state)["awaited"]
        self.tap(commands.JumpTo(round=state.turn.round, side=state.turn.side, phase="over"))
        assert view(self.state)["awaited"]


@pytest.mark.parametrize("rules", SYSTEMS)
def test_any_game_stays_whole(rules):
    machine = type("AnyGame", (AnyGame,), {"rules_played": rules})
    run_state_machine_as_test(machine, settings=QUICK)
