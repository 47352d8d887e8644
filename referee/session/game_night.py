"""A game night: the table is prepared, games are played one after another, and past ones are looked at."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from hardware.awake import staying_awake
from hardware.dice.ports import Port
from hardware.disk import rename
from referee.game.commands import Command, Muster
from referee.game.state import State
from referee.record.game_file import GameFile
from referee.record.replay import Replay, open_replay
from referee.record.summary import Summary
from referee.rules.core.board import OVER
from referee.rules.core.house import HouseRules
from referee.rules.systems.catalogue import RuleSet
from referee.session.play.match import Match, playing
from referee.session.play.mustering import note_muster
from referee.session.remembered.abilities import KeptAbilities
from referee.session.remembered.choices import keep_choices
from referee.session.remembered.interrupted import (
    InPlay,
    interrupted_games,
    keeping_note,
    key_of,
    note_of,
    remove_notes,
    write_note,
)
from referee.session.remembered.links import Links
from referee.session.remembered.looks import keep_looks
from referee.session.remembered.memory import Choices, data_folder, new_game_path, saved_armies
from referee.session.remembered.profiles import KeptProfiles
from referee.session.remembered.terrain import KeptTerrain
from referee.session.setup.feeds import at_posts, open_feeds, posts_of
from referee.session.setup.preparation import Preparation
from referee.session.setup.previewer import Previewer
from referee.session.setup.table import TableSetup
from referee.session.setup.table_camera import TableCamera
from tabletop.errors import BadInputError
from tabletop.shapes import Base
from vision.terrain.notes import PieceNote

LIVE = "live"

log = logging.getLogger(__name__)


class GameNight:
    """For any thread."""

    def __init__(self, preparation: Preparation, game: Path | None = None) -> None:
        self.preparation, self._lock, self.phones = preparation, preparation.lock, preparation.phones
        self.match: Match | None = None
        self.previewer = Previewer(preparation, lambda: bool(self.match))
        self.next_game = game
        self.options: str | None = None  # those of the command line, as `InPlay` keeps them
        # From the command line, for a game that is set up on the page.
        self.rules: RuleSet | None = None
        self.bases: tuple[Base, ...] = ()
        self.house: HouseRules | None = None
        self.notes: tuple[PieceNote, ...] = ()
        self.restoring = False  # in the next game, the pieces that were drawn, mended and deleted in the last
        self.remembers = True  # what players choose in a game, for later ones
        self._kept_abilities, self._kept_profiles = KeptAbilities(), KeptProfiles()
        # Open pages go on working while the game that they were showing is offered.
        earlier = note_of(game) if game else next((note for note, _ in interrupted_games()), None)
        self.links = earlier.links if earlier and earlier.links else Links()
        self._links_are_inherited = earlier is not None
        self._taking_turns = threading.Lock()  # apart from the other, which is held while a camera opens
        self._deploying = False
        self._playing = ExitStack()
        self._replays: dict[str, Replay] = {}

    @contextmanager
    def between_games(self) -> Iterator[Preparation]:
        """No other thread changes anything meanwhile."""
        with self._lock:
            if self.match:
                raise BadInputError("A game is being played. Close it first.")
            yield self.preparation

    def begin(
        self, setup: TableSetup, dice: Port | None, opening: Sequence[Command], cameras: Sequence[TableCamera] = ()
    ) -> Path:
        """The game that the command line named, or else a new one. With no `cameras`, those that were chosen."""
        with self.between_games():
            return self._begin(setup, dice, opening, self.next_game or new_game_path("game"), self.options, cameras)

    def _begin(
        self,
        setup: TableSetup,
        dice: Port | None,
        opening: Sequence[Command],
        path: Path,
        options: str | None,
        cameras: Sequence[TableCamera | None],
    ) -> Path:
        self.preparation.hand_over()
        cameras = cameras or at_posts(self.preparation.cameras.wired, posts_of(path, setup.rig))
        feeds = open_feeds(cameras, setup.rig, may_do_without=path.exists())
        if not all(camera and not camera.phone for camera in cameras):
            self.phones.invite()
        self._close_replays()
        with ExitStack() as stack:
            if not stack.enter_context(staying_awake()):
                log.warning("This computer cannot be kept awake. Turn off sleep in its power settings for the game.")
            file = stack.enter_context(closing(GameFile(path, writing=True)))
            is_new = "key" not in file.setup()
            match = stack.enter_context(playing(file, setup, feeds, dice, opening, self.phones))
            stack.enter_context(keeping_note(self._note(path, None if is_new else note_of(path), options, cameras)))
            self.match, self._playing = match, stack.pop_all()
        self.next_game = self.options = self.rules = self.house = None
        self.remembers = True
        self._kept_abilities, self._kept_profiles = KeptAbilities(match.game.state), KeptProfiles(match.game)
        KeptTerrain(self.match.game, restoring=is_new and self.restoring)
        self._deploying = False
        self.match.game.listeners.append(self._keep_for_next_time)
        self._keep_for_next_time(self.match.game.state)
        return path

    def _note(
        self, path: Path, earlier: InPlay | None, options: str | None, cameras: Sequence[TableCamera | None]
    ) -> InPlay:
        """Phones that had joined this game come back in. Those of another evening's game do not."""
        if earlier and earlier.links:
            self.links.guests = earlier.links.guests
        elif self._links_are_inherited:
            self.links.guests = Links().guests
        self._links_are_inherited = False
        options = options or (earlier.options if earlier else None)
        wired = tuple(camera.chosen for camera in cameras if camera and not camera.phone)
        return InPlay(game=path.resolve(), cameras=wired, links=self.links, options=options)

    def _keep_for_next_time(self, state: State) -> None:
        if self._deploying and not state.setting_up:
            keep_looks(state, saved_armies())
        self._deploying = state.setting_up

    def current(self) -> Match:
        if not (match := self.match):
            raise BadInputError("No game is being played.")
        return match

    def submit(self, command: Command) -> None:
        """Carries out a player's command, and remembers any choice that it makes."""
        game = self.current().game
        with self._taking_turns:
            before = game.state
            game.submit(command)
            if isinstance(command, Muster):
                note_muster(game, command)
            if self.remembers:
                keep_choices(game, command, before)
                self._kept_abilities.notice(command, game.state)
                self._kept_profiles.notice(game, before, isinstance(command, Muster))

    def resume(self, key: str, dice: Port | None) -> None:
        with self.between_games():
            self._resume(self._path(key), dice)

    def _resume(self, path: Path, dice: Port | None) -> None:
        with closing(GameFile(path)) as file:
            setup = TableSetup.from_stored(file.setup())
        self._begin(setup, dice, (), path, None, ())

    def interrupted(self) -> tuple[InPlay, Summary] | None:
        """The newest game that a referee stopped in the middle of. It is offered until another has units."""
        with self._lock:  # a game that is being put away has stopped, and still has its note
            match = self.match
            if match and match.game.state.units:
                return None
            return next(interrupted_games(besides=match.game.file.path if match else None), None)

    def resume_interrupted(self, dice: Port | None) -> None:
        """With the cameras that it used."""
        with self._lock:
            if not (found := self.interrupted()):
                raise BadInputError("There is no interrupted game. Look among the past games.")
            self.put_away()
            note, _ = found
            if note.cameras:
                self.preparation.cameras.borrow(note.cameras)
            self._resume(note.game, dice)

    def take_in(self, draft: Path) -> str:
        """Moves a friend's game in among the past ones, if all of it can be read, and gives its key."""
        try:
            open_replay(draft, uses_checkpoints=False).file.close()
        except BadInputError as error:
            raise BadInputError(str(error).replace(str(draft), "That file")) from error
        with self._lock:
            return key_of(rename(draft, new_game_path("opened")))

    def _stop_playing(self) -> Match | None:
        match, self.match = self.match, None
        self._close_replays()
        self._playing.close()
        return match

    def put_away(self) -> None:
        with self._lock:
            if match := self._stop_playing():
                remove_notes(match.game.file.path)
                self.preparation.clear_the_table()
                self.notes = ()

    def _paths(self) -> dict[str, Path]:
        return {
            key_of(path): path for path in (*data_folder().glob("*.game"), *Choices.recalled().games) if path.is_file()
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
            if self.match and key == key_of(self.match.game.file.path):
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
                else:
                    self._replays[key] = Replay(self.current().game.file)
            return self._replays[key]

    def _close_replays(self, but: str = "") -> None:
        for key in self._replays.keys() - {but}:
            replay = self._replays.pop(key)
            if key != LIVE:
                replay.file.close()

    def break_off(self) -> None:
        """Ends the long steps and the waits for a camera, which hold the lock."""
        self.preparation.tasks.stop()
        for camera in self.preparation.cameras:
            camera.stop_connecting()

    def close(self) -> None:
        """A game that has not ended is left on offer."""
        self.break_off()
        self.previewer.close()
        with self._lock:
            if match := self._stop_playing():
                path = match.game.file.path
                if match.game.state.turn.phase == OVER:
                    remove_notes(path)
                elif match.films and (note := note_of(path)):  # the same command again means the film from its start
                    write_note(note.model_copy(update={"options": None}))
            self.preparation.close()
        self.phones.close()
