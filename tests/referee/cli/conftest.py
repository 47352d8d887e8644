import json
from types import SimpleNamespace

import cv2
import pytest

from tests.support.yard import BASES, Yard


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """A table's photos, and a film in which one model moves 6.3 inches."""
    folder, yard = tmp_path_factory.mktemp("t\u00e4ble"), Yard()
    yard.setup.calibration.write(folder / "table.json")
    (folder / "pieces.json").write_text(json.dumps([note.model_dump() for note in yard.setup.notes]))
    mover = yard.add(300, 100)
    yard.add(600, 200)
    for name, photo in {"empty": yard.setup.empty, "terrain": yard.setup.terrain, "photo": yard.table.photo()}.items():
        cv2.imencode(".jpg", photo)[1].tofile(folder / f"{name}.jpg")
    path = tmp_path_factory.mktemp("film") / "game.avi"
    film = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, yard.table.photo().shape[1::-1])
    for steps in (range(30), yard.table.carry([(mover, (300, 260))]), range(6)):
        for _ in steps:
            film.write(yard.table.photo())
    film.release()
    names = {"calibration": "table.json", "empty": "empty.jpg", "terrain": "terrain.jpg", "pieces": "pieces.json"}
    options = [word for option, name in names.items() for word in (f"--{option}", folder / name)]
    return SimpleNamespace(folder=folder, film=path, options=[*options, "--bases", ",".join(map(str, BASES))])
