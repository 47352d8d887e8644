"""Each figure knows whether it was typed, listed, measured or guessed, through a game and back into the saved army."""

from referee.armies.fielded import after_muster, fielded
from referee.armies.line import read_line
from referee.armies.roster import read_roster
from referee.armies.saved import Army, Look, SavedArmies
from referee.game.commands import Assign, EditUnit, Muster, Undo
from tabletop.shapes import Base
from tests.support.games import Table

MISREAD = Base.parse("75x36")


class Game(Table):
    def __init__(self, *units, rules="w10"):
        super().__init__(rules=rules)
        self.put()
        self.mustered = {}
        self.muster(*units)

    def muster(self, *units, **fields):
        self.do(command := Muster(side=0, units=units, **fields))
        self.mustered = after_muster(self.mustered, command, self.state)

    def put_down(self, unit, *places):
        self.do(Assign(models=[self.model(track).id for track in self.put(*places)], unit=unit))

    def reopened(self, figure):
        units = (row.unit for row in fielded(self.state, 0, self.mustered))
        return [(getattr(unit, figure), unit.sources[figure]) for unit in units]


def test_a_list_and_a_line_say_where_each_figure_came_from():
    (listed,), typed = read_roster(b"10x Pickets (160 pts)").units, read_line("2 Bikes, 75x42, move 12")
    assert [(unit.sources["models"], unit.sources["base"], unit.sources["type"]) for unit in (listed, typed)] == [
        ("listed", "guessed", "guessed"),
        ("typed", "typed", "guessed"),
    ]


def test_the_camera_takes_the_place_of_a_guess_alone_even_among_namesakes():
    game = Game(*map(read_line, ("1 Bike, 75x42, move 12", "1 Bike, move 12", "1 Bike, move 12")))
    game.put_down(1, (5, 5, MISREAD))
    game.put_down(2, (25, 5, MISREAD))
    assert game.reopened("base") == [(Base.parse("75x42"), "typed"), (MISREAD, "measured"), (Base(32, 32), "guessed")]


def test_a_correction_on_the_units_card_is_typed_and_undo_brings_the_guess_back():
    game = Game(*(units := read_roster(b"10x Pickets (160 pts)").units))
    game.do(EditUnit(unit=1, name="Renamed", move_inches=7, rules=units[0].rules))
    assert (game.reopened("move_inches"), game.reopened("type")) == ([(7, "typed")], [("infantry", "guessed")])
    game.do(Undo())
    game.muster(units[0].with_figures("typed", {"base": "40"}), corrects=[1])
    assert game.reopened("base") == [(Base(40, 40), "typed")]
    game.do(Undo())
    assert (game.reopened("move_inches"), game.reopened("base")) == ([(6, "guessed")], [(Base(32, 32), "guessed")])


def test_a_guess_that_the_rules_do_without_is_still_there_for_another_game():
    game = Game(*read_roster(b"10x Pickets (160 pts)").units, rules="w7")
    assert (game.state.units[1].move, game.reopened("move_inches")) == (None, [(6, "guessed")])


def test_saving_over_an_army_keeps_its_typed_figures_and_what_the_camera_learnt(tmp_path):
    bikes, hero = read_line("2 Bikes, 75x42"), read_line("Hero")
    (saved := SavedArmies(tmp_path)).save(Army(name="Ours", units=(bikes, hero)), replacing=False)
    saved.learn("Ours", {"Bikes": Look((1, 2, 3), MISREAD), "Hero": Look((4, 5, 6), Base(40, 40))})
    misread = bikes.with_figures("measured", {"base": MISREAD, "models": 3}).with_figures("typed", {"move_inches": 14})
    units = saved.save(Army(name="Ours", units=(misread, hero)), replacing=True).units
    assert [(unit.models, str(unit.base), unit.sources["base"], unit.move_inches, unit.paint) for unit in units] == [
        (2, "75x42", "typed", 14, (1, 2, 3)),
        (1, "40", "measured", None, (4, 5, 6)),
    ]
