"""The pictures that a game keeps from phones at the ends of the table."""

from contextlib import closing

import cv2

from calibration.files import from_stored
from calibration.mat import packed
from calibration.rig import Rig
from calibration.stirring import Glance, Stirring
from hardware.cameras.phone_feed import Still
from hardware.cameras.phones import Phones
from referee.record.game_file import GameFile
from referee.record.replay import Replay, open_replay
from referee.session.play.game import LiveGame
from referee.session.play.match import playing
from referee.session.play.reporting import Reporter
from referee.session.setup.bystanders import Vetted, without_bystanders
from referee.session.setup.table import TableSetup
from tests.support.preparing import MOVED_TO, SIZE, STANDS, seen_from, shows_a_face, with_a_player
from tests.support.seeing import reported
from tests.support.tables import true_calibration
from tests.support.waiting import until
from tests.support.yard import ROUND


def photo(scene, stand="west"):
    return from_stored(seen_from(stand, scene))


def test_a_player_who_leans_over_the_table_is_neither_shown_nor_stored(tmp_path):
    rig = Rig.of(true_calibration(STANDS["west"], SIZE))
    setup, phones, shown = TableSetup(rig, (ROUND,), (photo("bare"),), (photo("terrain"),)), Phones(), [b""]
    feed = phones.known_by(phones.admit("", "")).feed
    with closing(GameFile(tmp_path / "a.game", writing=True)) as file, playing(file, setup, [feed], None) as match:
        for still in map(Still, (with_a_player("deployed"), with_a_player("moved", gaze=14))):
            receipt, before = feed.take(still, settled=True), match.game.state

            def is_shown(receipt=receipt, before=before):
                feed.hear("resting", receipt)
                return match.game.state is not before and match.watcher.picture() != shown[-1]

            until(is_shown)
            shown.append(match.watcher.picture())
    replay = open_replay(tmp_path / "a.game")
    with closing(replay.file):
        stored = [each for step in range(len(replay.times)) for each in replay.pictures_after(step + 1).values()]
        setting_up = [from_stored(jpeg) for name, jpeg in replay.file.setup().items() if name.endswith(".jpg")]
    assert (len(stored) >= 2, len(setting_up)) == (True, 2)
    assert not any(map(shows_a_face, [*map(from_stored, shown[1:]), *stored, *setting_up]))


def test_a_phone_that_finds_its_place_while_a_player_leans_in_keeps_the_empty_mat_instead():
    calibration, leant_over = true_calibration(STANDS["west"], SIZE), from_stored(with_a_player("deployed"))
    for seen, kept in ((leant_over, photo("bare")), (photo("deployed"), photo("deployed"))):
        still = Stirring.between(Glance(seen), [])
        vetted = Vetted.of((seen, calibration.camera, SIZE), lambda _, still=still: still)
        assert without_bystanders(calibration, vetted, photo("bare")).mat == packed(kept, calibration.camera, SIZE)


def test_the_picture_from_a_slow_phone_is_kept_with_the_move_that_it_shows(tmp_path):
    stands = ("west", "east")
    rig = Rig.of(*(true_calibration(STANDS[stand], SIZE) for stand in stands))
    setup = TableSetup(rig, (ROUND,), *(tuple(photo(scene, each) for each in stands) for scene in ("bare", "terrain")))
    with closing(GameFile(tmp_path / "a.game", writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        reporter = Reporter(setup.scanners(), game)
        for camera, stand in enumerate(stands):
            reported(reporter, camera, photo("deployed", stand), 0, settled=True)
        reporter.hear(1, 1, moving=True)
        reported(reporter, 0, photo("moved"), 2, settled=True)
        reporter.wait(3)
        step = len(Replay(file).times)
        reported(reporter, 1, photo("moved", "east"), 4, settled=True)
        before, after = (Replay(file).picture_after(each, 1) for each in (step - 1, step))
    x, row = MOVED_TO[0], SIZE[1] - MOVED_TO[1]
    assert cv2.absdiff(before, after)[row - 15 : row + 15, x - 15 : x + 15].mean() > 20
