"""A game night: the table is prepared, games are played one after another, and past ones are looked at."""

from __future__ import annotations

import contextlib
import hashlib
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from hardware.awake import staying_awake
from hardware.cameras.devices import found_again
from hardware.dice.ports import Port
from hardware.disk import rename
from referee.game.commands import Command
from referee.game.state import State
from referee.live.interrupted import note_in_play, note_put_away, noted
from referee.live.kept_looks import keep_looks
from referee.live.match import Match, playing
from referee.live.memory import Choices, data_folder, new_game_path, remember, remember_game, saved_armies
from referee.live.preparation import Preparation
from referee.live.setup import TableSetup
from referee.record.game_file import GameFile, Summary
from referee.record.replay import Replay, open_replay
from referee.rules.core.house import HouseRules
from referee.rules.systems.catalogue import RuleSet
from tabletop.errors import BadInputError
from tabletop.shapes import Base
from vision.terrain import PieceNote

LIVE = "live"

log = logging.getLogger(__name__)


def _key(path: Path) -> str:
    """The page names games by this, and never by a path."""
    return hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]


class Night:
    """For any thread."""

    def __init__(self, preparation: Preparation, game: Path | None = None) -> None:
        self.preparation, self._lock = preparation, threading.RLock()
        self.match: Match | None = None
        self.next_game = game
        # From the command line, for a game that is set up on the page.
        self.rules: RuleSet | None = None
        self.bases: tuple[Base, ...] = ()
        self.house: HouseRules | None = None
        self.notes: tuple[PieceNote, ...] = ()
        self._agreed: object = None
        self._deploying = False
        self._playing = ExitStack()
        self._replays: dict[str, Replay] = {}

    @contextmanager
    def held(self) -> Iterator[Preparation]:
        """No other thread changes anything meanwhile."""
        with self._lock:
            yield self.preparation

    @contextmanager
    def between_games(self) -> Iterator[Preparation]:
        with self.held() as table:
            if self.match:
                raise BadInputError("A game is being played. Put it away first.")
            yield table

    def begin(self, setup: TableSetup, dice: Port | None, opening: Sequence[Command], path: Path | None = None) -> Path:
        with self.between_games():
            return self._begin(setup, dice, opening, path)

    def _begin(self, setup: TableSetup, dice: Port | None, opening: Sequence[Command], path: Path | None) -> Path:
        feed = self.preparation.feed(setup.calibration.camera.lens.size_px)
        setup.calibration.check_size(feed.picture(), "The camera's picture")
        path = path or self.next_game or new_game_path("game")
        self.preparation.stop_waving()
        self.preparation.lock_camera()
        self._close_replays()
        with ExitStack() as stack:
            if not stack.enter_context(staying_awake()):
                log.warning("This computer cannot be kept awake. Turn off sleep in its power settings for the game.")
            file = stack.enter_context(closing(GameFile(path, writing=True)))
            is_new = "key" not in file.setup()
            self.match = stack.enter_context(playing(file, setup, feed, dice, opening))
            self._playing, self.next_game = stack.pop_all(), None
        with contextlib.suppress(BadInputError):  # only the list of games is the worse for it
            if path.resolve().parent != data_folder().resolve():
                remember_game(path.resolve())
        self.preparation.follow(self.match.game, is_new)
        note_in_play(path, self.preparation.camera)
        self._deploying = False
        self.match.game.listeners.append(self._keep_for_next_time)
        self._keep_for_next_time(self.match.game.state)
        return path

    def _keep_for_next_time(self, state: State) -> None:
        if self._deploying and not state.setting_up:
            keep_looks(state, saved_armies())
        self._deploying = state.setting_up
        agreed: dict[str, object] = {"rules": state.rules, "leeway": state.leeway, "house": state.house}
        if agreed != self._agreed:
            self._agreed = agreed
            with contextlib.suppress(BadInputError):  # on a full disk, the game comes first
                remember(**agreed)

    def resume(self, key: str, dice: Port | None) -> None:
        with self.between_games():
            self._resume(self._path(key), dice)

    def _resume(self, path: Path, dice: Port | None) -> None:
        with closing(GameFile(path)) as file:
            setup = TableSetup.from_stored(file.setup())
        self.begin(setup, dice, (), path)

    def interrupted(self) -> Summary | None:
        """Of the game that was being played when a referee crashed."""
        if self.match or not (note := noted()):
            return None
        # It may have been deleted since, or another referee may be playing it still.
        with contextlib.suppress(BadInputError), closing(GameFile(note.game)) as file:
            return file.summary()
        return None

    def resume_interrupted(self, dice: Port | None) -> None:
        """With the camera that it used."""
        with self._lock:
            if not (self.interrupted() and (note := noted())):
                raise BadInputError("There is no interrupted game. Look among the past games.")
            used, chosen = note.camera, self.preparation.camera
            if used and not (chosen and chosen.is_same_as(used)):
                self.preparation.choose_camera(str(found_again(used.device).index) if used.device else used.source)
            self._resume(note.game, dice)

    def take_in(self, draft: Path) -> str:
        """Moves a friend's game in among the past ones, if all of it can be read, and gives its key."""
        try:
            open_replay(draft).file.close()
        except BadInputError as error:
            raise BadInputError(str(error).replace(str(draft), "That file")) from error
        with self._lock:
            return _key(rename(draft, new_game_path("opened")))

    def put_away(self) -> None:
        with self._lock:
            if self.match:
                note_put_away(self.match.game.file.path)
            match, self.match = self.match, None
            self._close_replays()
            self._playing.close()
            if match:
                self.preparation.clear_the_table()
                self.notes = ()

    def _paths(self) -> dict[str, Path]:
        return {
            _key(path): path for path in (*data_folder().glob("*.game"), *Choices.recalled().games) if path.is_file()
        }

    def _path(self, key: str) -> Path:
        if not (path := self._paths().get(key)):
            raise BadInputError("That game is no longer there.")
        return path

    def games(self) -> list[tuple[str, Path, Summary | str]]:
        """The newest first, each with its summary, or why it has none."""
        with self._lock:
            return list(self._games())

    def _games(self) -> Iterator[tuple[str, Path, Summary | str]]:
        for key, path in sorted(self._paths().items(), key=lambda each: -each[1].stat().st_mtime):
            if self.match and key == _key(self.match.game.file.path):
                continue
            try:
                with closing(GameFile(path)) as file:
                    summary: Summary | str | None = file.summary()
            except BadInputError as error:
                summary = str(error)
            if summary:
                yield key, path, summary

    def replay(self, key: str) -> Replay:
        """Besides the game being played, one is open at a time."""
        with self._lock:
            if key not in self._replays:
                if key != LIVE:
                    self._close_replays(but=LIVE)
                    self._replays[key] = open_replay(self._path(key))
                elif self.match:
                    self._replays[key] = Replay(self.match.game.file)
                else:
                    raise BadInputError("No game is being played.")
            return self._replays[key]

    def _close_replays(self, but: str = "") -> None:
        for key in self._replays.keys() - {but}:
            replay = self._replays.pop(key)
            if key != LIVE:
                replay.file.close()

    def close(self) -> None:
        with self._lock:
            self.put_away()
            self.preparation.close()
