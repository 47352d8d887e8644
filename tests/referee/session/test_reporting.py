from contextlib import closing
from dataclasses import replace

import shapely

from referee.game.commands import Sight
from referee.record.game_file import GameFile
from referee.session.play.game import LiveGame
from referee.session.play.review import TrackLine, follow_films
from tests.support.yard import HILL_AT, HOUSE_AT, SIZE, Yard
from vision.detect.bases import find_bases
from vision.terrain.hidden import outlines_of
from vision.track.films import Filmed

BEHIND_THE_HOUSE = (HOUSE_AT[0] - 72, HOUSE_AT[1])


def test_the_game_is_told_how_sure_vision_is_and_where_it_is_blind_whenever_that_changes(tmp_path, monkeypatch):
    def less_sure(*given):
        return [replace(each, confidence=each.confidence * 0.9) for each in find_bases(*given)]

    monkeypatch.setattr("vision.scanner.find_bases", less_sure)
    (yard := Yard()).add(300, 100)
    blind = []

    def frames():
        for change in (lambda: None, lambda: yard.table.put(0, (400, 100)), lambda: yard.rearranged(house_at=None)):
            change()
            for _ in range(7):
                yard.t += 0.1
                yield Filmed(yard.t, 0, yard.table.photo)
            blind.append(shapely.union_all([*map(shapely.Polygon, game.state.blind)]))

    with closing(GameFile(tmp_path / "a.game", writing=True)) as file, closing(LiveGame(file, SIZE)) as game:
        list(follow_films(game, frames(), yard.setup.scanners(), None))
        sights = [step.command for step in file.steps() if isinstance(step.command, Sight)]
    assert [shapely.contains_xy(each, *BEHIND_THE_HOUSE) for each in blind] == [True, True, False]
    assert not any(shapely.contains_xy(blind[0], *at) for at in (HILL_AT, (300, 100)))
    assert [(bool(each.tracks), each.blind is not None) for each in sights[:2]] == [(True, True), (True, False)]
    assert {track.confidence for each in sights for track in each.tracks} == {0.9}


def test_a_piece_that_hides_ground_on_every_side_is_not_itself_blind_ground():
    ground = shapely.box(0, 0, 300, 100) - shapely.box(20, 20, 80, 80) - shapely.box(120, 20, 280, 80)
    assert shapely.union_all([*map(shapely.Polygon, outlines_of(ground))]).equals(ground)


def test_a_recorded_line_keeps_its_confidence():
    line = TrackLine(t=0, models=[{"id": 0, "x": 1, "y": 1, "base": "32", "confidence": 0.4}])
    assert line.tracks[1].confidence == 0.4
