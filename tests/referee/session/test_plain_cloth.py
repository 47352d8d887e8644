"""A plain cloth looks the same from both ends, and players put their phones back at either."""

from referee.session.remembered.interrupted import key_of
from referee.session.setup.opening import open_game
from tests.support.evenings import MEASURING, an_evening, cameras_of, models_stand_at, placed
from tests.support.preparing import MODELS, MOVED_TO
from tests.support.waiting import until


def test_phones_that_change_ends_before_a_game_or_overnight_do_not_turn_the_table_round():
    with an_evening() as evening:
        night = evening.night
        ours, theirs = (evening.scan().sees(stand, "bare", plain=True) for stand in ("west", "east"))
        evening.page_shows(lambda told: len(told["cameras"]) == 2)
        evening.find_mat()
        evening.page_shows(placed(2))
        ours.sees("west", "deployed", plain=True), theirs.sees("west", "deployed", plain=True)
        open_game(night, MEASURING)
        assert [scanner.overhead.camera.eye_mm[0] < 0 for scanner in night.match.watcher.scanners] == [True, True]
        until(lambda: len(night.match.game.state.models) >= len(MODELS))
        game, key = night.match.game.file.path, ours.key
    with an_evening() as evening:
        night = evening.night
        night.resume(key_of(game), None)
        evening.scan(key).sees("east", "moved", plain=True)
        until(lambda: cameras_of(night)[0])
        models_stand_at(night, MOVED_TO, MODELS[1])
