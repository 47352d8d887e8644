import cv2
import numpy as np
import pytest

from calibration.stirring import Glance, Stirring
from tests.support.leaning import Drawn, any_player, filmed, table_from
from tests.support.rooms import Room, any_terrain


@pytest.fixture(scope="module")
def scene():
    room = Room.any(3, (1118.0, 762.0))
    webcam = room.camera_at("overhead", (960, 720), 0)
    players = (Drawn.of(any_player(room.rng, room, None, leaning=True), webcam, room) for _ in range(20))
    table = table_from(webcam, room, any_terrain(room.rng, room.size, mirrored=False))
    return table, next(player for player in players if player.head.sum() > 5000)


def stirring_in(table, players):
    photo, *others = filmed(np.random.default_rng(0), table, players, sway_mm=3, shaky=True)
    return photo, Stirring.between(Glance(photo), [Glance(other) for other in others])


def test_a_camera_that_wobbles_hunts_and_flickers_sees_nothing_stir(scene):
    assert not stirring_in(scene[0], [])[1].cells.any()


def test_a_player_who_is_nearly_still_is_blurred_and_most_of_the_table_is_not(scene):
    table, player = scene
    photo, stirring = stirring_in(table, [player])
    changed = cv2.absdiff(stirring.blurred_in(photo), photo).any(axis=2)
    assert stirring.reaches(player.head)
    assert changed[player.head].mean() > 0.95
    assert changed[player.body == 0].mean() < 0.5
