from types import SimpleNamespace

import cv2
import pytest

from tests.support.yard import Yard


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """A table's photos, and a film in which one model moves 6.3 inches."""
    folder, yard = tmp_path_factory.mktemp("t\u00e4ble"), Yard()
    mover = yard.add(300, 100)
    yard.add(600, 200)
    cv2.imencode(".jpg", yard.table.photo())[1].tofile(folder / "photo.jpg")
    path = tmp_path_factory.mktemp("film") / "game.avi"
    film = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, yard.table.photo().shape[1::-1])
    for steps in (range(30), yard.table.carry([(mover, (300, 260))]), range(6)):
        for _ in steps:
            film.write(yard.table.photo())
    film.release()
    return SimpleNamespace(folder=folder, film=path, options=yard.saved_in(folder))
