"""The players' own dice, as the camera sees them."""

from calibration.throws import Die
from referee.game.commands import SeeThrow


def test_a_throw_is_recorded(game):
    table = game("w10", (10, 10))
    table.do(SeeThrow(dice=(Die((100, 100), 3), Die((130, 100), 6))))
    assert [(throw.roll.d6, throw.source) for throw in table.state.rolls] == [((3, 6), "camera")]
