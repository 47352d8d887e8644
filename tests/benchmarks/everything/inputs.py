"""Rendered tables and simulated games, each small and large. One is made when it is first asked for."""

import json
import shutil
from contextlib import closing
from functools import wraps
from itertools import islice

import cv2
import numpy as np

from calibration.files import write_photo
from calibration.rig import Rig
from referee.game.commands import FieldArmies, Fielded, Sight
from referee.record.game_file import GameFile
from referee.record.history import History
from referee.record.rows import Step
from referee.rules.core.units import Unit
from referee.session.play.game import LiveGame
from tabletop.shapes import Base, in_inches, inches
from tabletop.tracks import Track
from tests.benchmarks import long_game
from tests.benchmarks.live import free_spot, table_options
from tests.simulation.players import Players
from tests.support import walks
from tests.support.games import SIZE, Table, at, block
from tests.support.rooms import Room
from tests.support.tables import any_battle, true_calibration

MAT = "1524x1118mm"
_UNITS = ("Intercessor Squad", "Hellblaster Squad", "Terminator Squad", "Eradicator Squad", "Scout Squad")
_STAND = Base(25, 25)
_TWO_ROUNDS = long_game.UNITS * long_game.MODELS  # sightings, after which every model is back where it began


def _kept(make):
    """`make` fills a folder of its own, unless an earlier run has."""

    @wraps(make)
    def folder_of(inputs, large):
        folder = inputs.folder / f"{make.__name__}-{'large' if large else 'small'}"
        if not (folder / "finished").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            make(inputs, folder, large)
            (folder / "finished").touch()
        return folder

    return folder_of


def army_list(units):
    entries = (f"{_UNITS[n % len(_UNITS)]} (100 points)\n  • 5x Bolt pistol" for n in range(units))
    return f"Crusade ({100 * units} points)\nSpace Marines\n\n" + "\n\n".join(entries)


def _ranks(models):
    """Units of ten, a side on each half of the table: the side and the places of each, in inches."""
    for unit in range(models // 10):
        row, column = divmod(unit // 2, 10)
        front = (18.5 - 2.4 * row, 26.5 + 2.4 * row)[unit % 2]
        yield unit % 2, [(1 + 5.9 * column + 1.1 * (n % 5), front + 1.1 * (n // 5)) for n in range(10)]


def crowded_table(models, rules="w11"):
    """At the start of round 1, with three ruins between the armies, and a last unit that waits to Deep Strike."""
    table, ranks = Table(rules=rules, guided=False), [*_ranks(models)]
    places = (place for _, unit in ranks for place in unit)
    tracks = tuple(Track(n, at(*place, _STAND, error=1), (0,)) for n, place in enumerate(places, 1))
    table.do(Sight(tracks=tracks, terrain=tuple(block("ruin", x, 21, x + 7, 25, height=3) for x in (3, 25, 47))))
    units = [
        Fielded(unit=Unit(f"Unit {n}", side, "infantry", inches(6)), standing=[at(*each, _STAND) for each in unit])
        for n, (side, unit) in enumerate(ranks, 1)
    ]
    waiting = Fielded(unit=Unit("Drop", 0, "infantry", inches(5), ("Deep Strike",)), waiting=[_STAND] * 5)
    table.do(FieldArmies(units=[*units, waiting]))
    return table


def _written_units(state):
    def model(each):
        place = {"at": [*map(in_inches, each.footprint.centre)]} if each.status == "on_table" else {}
        return {"base": str(each.base), **place}

    return [
        {"name": unit.name, "side": unit.side, "type": unit.type, "move": in_inches(unit.move), "rules": unit.rules}
        | {"models": [model(each) for each in state.models.values() if each.unit == number]}
        for number, unit in state.units.items()
    ]


def _track_lines(commands):
    tracks = {}
    for t, sight in enumerate(each for each in commands if isinstance(each, Sight)):
        tracks = {n: each for n, each in tracks.items() if n not in sight.gone} | {e.id: e for e in sight.tracks}
        models = [{"id": number, **track.footprint.as_json()} for number, track in tracks.items()]
        yield json.dumps({"t": 10 * t, "models": models})


class Inputs:
    def __init__(self, folder, seed):
        self.folder, self.seed = folder, seed

    @_kept
    def roster(self, folder, large):
        (folder / "list.txt").write_text(army_list(150 if large else 5), encoding="utf-8")

    @_kept
    def situation(self, folder, large):
        ranks = [*_ranks(1000 if large else 20)]
        units = [
            {"name": f"Unit {n}", "side": side, "move": 6, "models": [{"base": "25", "at": each} for each in places]}
            for n, (side, places) in enumerate(ranks)
        ]
        action = {"do": "move", "unit": "Unit 0", "to": [(x, y + 3) for x, y in ranks[0][1]]}
        situation = {"rules": "w11", "table": [60, 48], "units": units, "action": action}
        (folder / "move.json").write_text(json.dumps(situation))

    @_kept
    def table(self, folder, large):
        """From overhead: a photo, a film of some moves, and the table options."""
        size_px, models, moves = ((3840, 2160), 150, 3) if large else ((1920, 1080), 20, 1)
        battle = any_battle(self.seed + large, models, size_px=size_px)
        (folder / "options").write_text("\n".join(table_options(battle.setup, folder)))
        write_photo(folder / "photo.jpg", battle.table.photo())
        film = cv2.VideoWriter(str(folder / "film.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 10, size_px)
        for index in range(moves):
            to = free_spot(battle, battle.table.figures[index].footprint.centre)
            for steps in (range(10), battle.table.carry([(index, to)]), range(10)):
                for _ in steps:
                    film.write(battle.table.photo())
        film.release()

    @_kept
    def sheets(self, folder, large):
        battle = any_battle(self.seed, 0, size_px=(1920, 1080), pieces=0)
        for number, (_, photo) in enumerate(battle.table.calibration_photos()):
            write_photo(folder / f"{number}.jpg", cv2.resize(photo, None, fx=1 + large, fy=1 + large))

    @_kept
    def boards(self, folder, large):
        """A chessboard of 9 by 6 corners, tilted this way and that."""
        rng, (width, height) = np.random.default_rng(self.seed), (3840, 2160) if large else (1920, 1080)
        board = np.pad(np.indices((7, 10)).sum(axis=0) % 2, 1, constant_values=1).repeat(100, 0).repeat(100, 1)
        lens = np.array([[0.7 * width, 0, width / 2], [0, 0.7 * width, height / 2], [0, 0, 1]])
        for number in range(20 if large else 6):
            turn = cv2.Rodrigues(rng.uniform(-0.5, 0.5, 3))[0]
            place = rng.uniform((-400, -100, 2200), (400, 100, 2800)) - turn @ (600, 450, 0)
            seen = lens @ np.column_stack([turn[:, :2], place])
            photo = cv2.warpPerspective(np.uint8(30 + 200 * board), seen, (width, height), borderValue=128)
            write_photo(folder / f"{number}.jpg", photo)

    @_kept
    def stands(self, folder, large):
        """The large photos are the small ones enlarged, since rendering them takes half a minute."""
        if large:
            photos = (cv2.resize(cv2.imread(each), (3960, 2960)) for each in sorted(self.stands(False).glob("*.jpg")))
        else:
            room = Room.any(self.seed)
            photos = (room.photo_from(stand)[0] for stand in ("west", "east"))
        for number, photo in enumerate(photos):
            write_photo(folder / f"{number}.jpg", photo)

    @_kept
    def surveyed(self, folder, large):
        """The photos from two stands, or a walk round that same table."""
        rng, size, (mat, pieces) = np.random.default_rng(self.seed), (1524, 1118), walks.any_table(self.seed)
        layout, stands = walks.laid_out(rng, pieces, size), walks.on_stands(size, (1440, 1080))
        if large:
            for number, phone in enumerate(walks.walked(rng, size, 12)):
                write_photo(folder / f"walk/{number:02}.jpg", walks.photo(rng, phone, mat, layout, shaken=True))
            return
        Rig.of(*(true_calibration(phone, size) for phone in stands)).write(folder / "rig.json")
        for number, phone in enumerate(stands):
            write_photo(folder / f"empty-{number}.jpg", walks.photo(rng, phone, mat, []))
            write_photo(folder / f"terrain-{number}.jpg", walks.photo(rng, phone, mat, layout))

    @_kept
    def simulated(self, folder, large):
        """A round with no taps: as positions with their match, and as a game file with no pictures."""
        players = Players("w10", self.seed, large=large, missing=0.05)
        match = {"rules": "w10", "table": [60, 48], "units": _written_units(players.table.state)}
        players.play(1)
        commands = [command for command, _ in players.table.steps]
        (folder / "match.json").write_text(json.dumps(match))
        (folder / "tracks.jsonl").write_text("\n".join(_track_lines(commands)))
        with closing(GameFile(folder / "a.game", writing=True, durable=False)) as file:
            for number, (command, events) in enumerate(players.table.steps):
                file.append(Step(10 * number, command, events))

    @_kept
    def recorded(self, folder, large):
        """Fifteen minutes of 300 models, with pictures; or those same steps over and over, for four hours."""
        if not large:
            file = GameFile(folder / "a.game", writing=True, durable=False)
            with closing(file), closing(LiveGame(file, SIZE)) as game:
                for _ in long_game.play(game, _TWO_ROUNDS):
                    pass
            return
        with closing(GameFile(self.recorded(False) / "a.game")) as short:
            steps = [*short.steps()]
            whole, *parts = short.patches(len(steps))
        with closing(GameFile(folder / "a.game", writing=True, durable=False)) as file:
            history = History(file)
            for _ in range(long_game.SIGHTINGS // _TWO_ROUNDS):
                patches = iter([whole, *parts])
                for step in steps:
                    file.append(step, [*islice(patches, 1)] if isinstance(step.command, Sight) else [])
                    history.keep_a_checkpoint()
