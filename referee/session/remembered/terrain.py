"""Carries what players have said of the terrain from one game to the next."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace

from referee.follow.records import PieceOfTerrain
from referee.game.commands import Command, DeletePiece, DescribePiece
from referee.game.commands.terrain import LEAST_STOREY_MM
from referee.game.state import State
from referee.geometry.fitting import overlap
from referee.rules.core.board import Terrain
from referee.session.play.game import LiveGame
from referee.session.remembered.memory import Choices, remember
from tabletop.errors import BadInputError

_MOST_KEPT = 200  # pieces, which is several tables' worth; the oldest go first
_SAME_PLACE = 0.6  # of overlap: an outline shifts a little from one picture to the next
_TERRAIN_TAPS = ("describe_piece", "delete_piece")


def _overlap(first: Terrain | None, second: Terrain | None) -> float:
    return overlap(first.ground, second.ground) if first and second else 0


def is_correction(piece: PieceOfTerrain) -> bool:
    """It was drawn, mended or deleted, or its walls were confirmed."""
    return piece.redrawn or piece.deleted or bool(piece.said and piece.said.walls)


def _is_known(piece: PieceOfTerrain) -> bool:
    terrain = piece.said or piece.seen
    return is_correction(piece) or bool(terrain and terrain.height is not None)


def _is_among(piece: PieceOfTerrain, kept: Sequence[PieceOfTerrain]) -> bool:
    def is_it(old: PieceOfTerrain) -> bool:
        return _overlap(piece.seen or piece.said, old.seen or old.said) > _SAME_PLACE

    return any(is_it(old) and (old.said, old.deleted) == (piece.said, piece.deleted) for old in kept)


def corrections(kept: Sequence[PieceOfTerrain], state: State) -> Iterator[Command]:
    """Draws them again. A piece is mended or deleted again only where the camera still sees it."""
    for old in filter(is_correction, kept):
        there = (piece.id for piece in state.pieces.values() if _overlap(piece.seen, old.seen) > _SAME_PLACE)
        number = next(there, None)
        if old.deleted and number:
            yield DeletePiece(piece=number)
        elif not old.deleted and old.said and (number or not old.seen):
            said = old.said
            yield DescribePiece(
                piece=number,
                kind=said.kind,
                height=said.height or 0,
                floors=tuple(floor for floor in said.floors if floor >= LEAST_STOREY_MM),
                outline=said.outline if old.redrawn else None,
                seen_walls=bool(said.walls),
            )


def merged(kept: Sequence[PieceOfTerrain], now: Sequence[PieceOfTerrain]) -> tuple[PieceOfTerrain, ...]:
    """A piece that is not seen today is not forgotten: it is known again if it turns up in its place."""
    known = list(filter(_is_known, now))
    older = [old for old in kept if not any(_overlap(piece.seen, old.seen) > _SAME_PLACE for piece in known)]
    return tuple([*known, *older][:_MOST_KEPT])


class KeptTerrain:
    """Listens to one game. With `restoring`, it makes the last game's corrections once the camera has looked."""

    def __init__(self, game: LiveGame, restoring: bool) -> None:
        self._game, self._lock = game, threading.RLock()
        self._kept = self._stored = Choices.recalled().layout
        self._last = game.state
        self._to_restore = restoring
        self._restoring = False
        self._by_the_rules: set[int] = set()  # wrecks and razed buildings, which belong to this game alone
        # A resumed game may be a friend's, or an old one. Its pieces are remembered only once players change them here.
        held = game.opened_as.pieces
        self._is_resumed = bool(held)  # so what is kept may be this game's own doing, which Undo can still take back
        self._from_elsewhere = {number for number, piece in held.items() if not _is_among(piece, self._kept)}
        # Drawn pieces that this game holds are its own from here on, so that deleting one forgets it.
        self._owns_drawn = any(not held[number].seen for number in held.keys() - self._from_elsewhere)
        game.listeners.append(self._notice)
        self._notice(game.state)

    def _notice(self, state: State) -> None:
        with self._lock:
            before, self._last = self._last, state
            if self._to_restore and state.sighted:
                self._to_restore, self._restoring = False, True
                # Listeners run on the game's own thread, which cannot wait for itself.
                threading.Thread(target=self._restore, name="terrain", daemon=True).start()
            if state.pieces is before.pieces and state is not before:
                return
            taps = (key for key, version in state.tapped.items() if version != before.tapped.get(key))
            is_tapped = any(key.startswith(_TERRAIN_TAPS) for key in taps)
            for number, piece in state.pieces.items():
                old = before.pieces.get(number, PieceOfTerrain(number))
                if is_tapped and piece != old:
                    self._from_elsewhere.discard(number)
                if self._is_resumed and state.counts.undos > before.counts.undos and piece != old:
                    self._kept = tuple(kept for kept in self._kept if not _is_among(old, [kept]))
                if is_correction(piece) and (piece.redrawn, piece.deleted) != (old.redrawn, old.deleted):
                    if is_tapped:
                        self._owns_drawn |= not (piece.seen or self._game.opened_as.sighted)
                    elif state.counts.undos == before.counts.undos:
                        self._by_the_rules.add(number)
            if not (self._to_restore or self._restoring):
                self._store(state)

    def _restore(self) -> None:
        for command in corrections(self._kept, self._game.state):
            with contextlib.suppress(BadInputError, RuntimeError):  # it is off this table, or the game was put away
                self._game.submit(command)
        with self._lock:
            self._restoring = False
            self._store(self._last)

    def _store(self, state: State) -> None:
        now = [
            replace(piece, deleted=False) if number in self._by_the_rules else piece
            for number, piece in state.pieces.items()
            if number not in self._from_elsewhere and (piece.seen or number not in self._by_the_rules)
        ]
        layout = merged([old for old in self._kept if old.seen or not self._owns_drawn], now)
        if layout != self._stored:
            self._stored = layout
            with contextlib.suppress(BadInputError):  # on a full disk, the game comes first
                remember(pieces=layout)
