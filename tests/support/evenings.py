"""An evening with phones on stands and no browser."""

import math
from contextlib import closing, contextmanager
from types import SimpleNamespace

from referee.dashboard.access import HOST
from referee.dashboard.progress import progress
from referee.dashboard.snapshots import News
from referee.session.game_night import GameNight
from referee.session.setup.opening import Opening
from referee.session.setup.preparation import Preparation
from tests.support.preparing import SIZE, scanning
from tests.support.waiting import until

MEASURING = Opening(rules="w10", leeway="friendly", only_measure=True)


@contextmanager
def an_evening():
    with closing(GameNight(Preparation())) as night, scanning(night.phones) as scan:

        def page_shows(condition):
            return until(lambda: night.previewer.keep_looking() or (condition(told := progress(night)) and told))

        def find_mat(**how):
            with night.between_games() as table:
                table.find_mat(SIZE, **how)
            return page_shows(lambda told: not told["work"]["is_running"])

        def take_terrain():
            with night.between_games() as table:
                table.surveying.skip_walk()
            return page_shows(lambda told: not (told["work"] and told["work"]["is_running"]))["terrain"]

        yield SimpleNamespace(
            night=night, scan=scan, page_shows=page_shows, find_mat=find_mat, take_terrain=take_terrain
        )


def placed(count):
    return lambda told: sum(camera["is_on_its_mat"] for camera in told["cameras"]) == count


def models_stand_at(night, *places):
    def are_there():
        seen = [
            model.footprint.centre for model in night.match.game.state.models.values() if model.status == "on_table"
        ]
        return len(seen) == len(places) and all(any(math.dist(at, each) < 3 for each in seen) for at in places)

    until(are_there)


def cameras_of(night, viewer=HOST):
    told = News(night).told_to(viewer)
    return told["camera"]["ok"], {camera["name"]: camera["ok"] or camera["text"] for camera in told["cameras"]}
