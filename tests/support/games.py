"""A game played without a camera. Places are in inches, and a base is 1" across unless it says otherwise."""

from itertools import count

from referee.game.commands import Arrive, Begin, FormUnit, GiveAnswer, JumpTo, SeeThrow, SetRules, Sight, TakeAction
from referee.game.decide import decide
from referee.game.events import after
from referee.game.procedures import opened_by_the_step
from referee.game.queries import guidance
from referee.game.state import State
from referee.rules.core.board import Board, Terrain
from referee.rules.core.dice import Roll, Scatter
from referee.rules.core.units import Figure, Squad, Unit
from tabletop.shapes import Base, Footprint, inches
from tabletop.throws import Die
from tabletop.tracks import Track

RED, BLUE = 1, 2
INCH = Base(25.4, 25.4)
SIZE = (inches(60), inches(48))


def at(x, y, base=INCH, angle=0, error=0):
    return Footprint(base, inches(x), inches(y), angle, error=error)


def dice(*faces, arrow=None, hit=False):
    return Roll(faces, () if arrow is None else (Scatter(arrow, hit),))


def cited(call):
    return {ruling.rule for ruling in call.rulings}


def block(kind, left, bottom, right, top, error=0, height=None):
    corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
    return Terrain(kind, tuple((inches(x), inches(y)) for x, y in corners), height, error)


def board(*terrain, unit=None, order="advance", own=(), enemies=(), friends=(), **rest):
    def squad(number, unit, places, **rest):
        return Squad(number, unit, tuple(Figure(100 * number + n, unit, p) for n, p in enumerate(places)), **rest)

    squads = (
        squad(0, unit or Unit("Ours", 0, "infantry", inches(5)), own, order=order),
        squad(1, Unit("Friends", 0, "infantry", 0), friends),
        squad(2, Unit("Enemies", 1, "infantry", 0), enemies),
    )
    return Board(SIZE, terrain, squads, own=0, **rest)


class Table:
    def __init__(self, *terrain, error=1.0, rules="li", guided=True):
        self.state, self.steps, self._error, self._ids = State(), [], error, count(1)
        self.do(Begin(size=SIZE))
        self.do(SetRules(rules=rules, guided=guided))
        self._terrain = terrain

    def do(self, command, now=0):
        events = decide(self.state, command, now)
        self.steps.append((command, events))
        self.state = after(self.state, events)

    def put(self, *places, paint=(0,)):
        """New tracks. If the camera's first look finds some, play begins."""
        begins = places and not self.state.sighted
        tracks = tuple(Track(next(self._ids), at(*place, error=self._error), paint) for place in places)
        self.do(Sight(tracks=tracks, terrain=self._terrain))
        if begins and self.state.turn.phase == "deployment":
            self.do(JumpTo(round=1, phase="movement"))
        return [track.id for track in tracks]

    def tracks(self, **places):
        """`t3=(x, y)` is track 3."""
        return tuple(Track(int(name[1:]), at(*place, error=self._error), (0,)) for name, place in places.items())

    def move(self, **places):
        self.do(Sight(tracks=self.tracks(**places)))

    def lift(self, *tracks):
        self.do(Sight(gone=tracks))

    def model(self, track):
        own = [model for model in self.state.models.values() if model.track and model.track.id == track]
        return max(own, key=lambda model: model.is_followed)

    def unit(self, name, side, *places, move=6, **rest):
        models = tuple(self.model(track).id for track in self.put(*places)) if places else ()
        self.do(FormUnit(name=name, side=side, move_inches=move, models=models, **rest))
        return len(self.state.units)

    def answer(self, *answers, source="typed"):
        for answer in answers:
            self.do(GiveAnswer(question=self.state.counts.questions, answer=answer, source=source))

    def throw(self, *faces, again=(), y=4):
        """A face may be `("arrow", degrees)`. `again` are the faces that were picked up from the last throw."""
        lying = list(self.state.last_throw.dice) if again else []
        picked = [lying.pop([die.face for die in lying].index(face)) for face in again]
        left = 200 + 7 * (len(self.steps) % 50)
        showing = [face if isinstance(face, tuple) else (face,) for face in faces]
        thrown = [Die((left + 30 * (n % 8), inches(y) + 30 * (n // 8)), *each) for n, each in enumerate(showing)]
        self.do(SeeThrow(dice=thrown, again=picked))
        return self.state.last_throw.id

    def act(self, action, unit=None, *answers):
        self.do(TakeAction(action=action, unit=unit))
        self.answer(*answers)
        assert self.is_between_actions
        return next(call for call in reversed(self.state.calls) if call.topic == "outcome")

    @property
    def is_between_actions(self):
        """Nothing is asked, but for the first question that a guided step opens by itself."""
        procedure = self.state.procedure
        return not procedure or (not procedure.answers and procedure.action == opened_by_the_step(self.state))

    @property
    def last(self):
        return self.state.calls[-1]

    @property
    def turn(self):
        return self.state.turn.round, self.state.turn.side, self.state.phase

    @property
    def stage(self):
        return self.state.arriving and guidance.stage_of(self.state, self.state.arriving)

    @property
    def landing(self):
        return self.state.latest_act(self.state.acting).arrival.landing

    def did(self, unit):
        return [act.kind for act in self.state.acts_of(unit)]

    @property
    def broken(self):
        return {r.rule for call in self.state.faults for r in call.rulings if r.verdict == "illegal"}


def strike(table, place, *answers, unit=BLUE, way="deep_strike"):
    table.do(Arrive(unit=unit, way=way))
    table.put(place)
    table.answer(*answers)
