import pytest

from referee.armies.saved import Army, SavedArmies
from referee.game.commands import Assign, Muster
from referee.game.profiles import Listed
from referee.session.remembered.looks import keep_looks
from tabletop.shapes import Base
from tests.support.games import INCH, Table

BLUE, RED, LARGE = (40, 180, 150), (50, 250, 230), Base(40, 40)
SQUADS = (Listed(name=name, models=2, base=INCH, move_inches=6) for name in ("Blue squad", "Red squad"))
ARMY = Army(name="Ours", units=(*SQUADS, Listed(name="Hero", models=1, base=INCH, move_inches=5, guessed=("base",))))


def mustered(army):
    table = Table(rules="w10")
    table.put()
    table.do(Muster(side=0, units=army.units))
    return table


@pytest.fixture
def first_game():
    table = mustered(ARMY)
    for unit, places, paint in ((1, [(5, 5), (7, 5)], BLUE), (2, [(25, 5), (27, 5)], RED), (3, [(40, 5, LARGE)], RED)):
        tracks = table.put(*places, paint=paint)
        table.do(Assign(models=[table.model(track).id for track in tracks], unit=unit))
    return table.state


def test_the_next_game_knows_each_unit_by_its_paint_and_its_measured_base(first_game, tmp_path):
    (saved := SavedArmies(tmp_path)).save(ARMY, replacing=False)
    keep_looks(first_game, saved)
    saved.save(ARMY, replacing=False)
    ((army,), _) = saved.all()
    table = mustered(army)
    tracks = [table.put(*places, paint=RED)[0] for places in ([(5, 5), (7, 5)], [(40, 5, LARGE)])]
    assert [table.model(track).unit for track in tracks] == [2, 3]


def test_nothing_is_kept_where_two_saved_armies_could_be_meant(first_game, tmp_path):
    saved, armies = SavedArmies(tmp_path), [ARMY, Army(name="Theirs", units=ARMY.units)]
    for army in armies:
        saved.save(army, replacing=False)
    keep_looks(first_game, saved)
    assert saved.all() == (armies, [])
