"""Which models of one unit can see which of another."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import shapely

from referee.geometry.sight_lines import Bases, Screen, as_pairs, corridor, crossed, partly_hidden, sight_lines
from referee.rules.core.accords import JUST_OVER
from referee.rules.core.board import Board, Terrain
from referee.rules.core.ruling import ON_THE_BOUND
from referee.rules.core.units import Squad, Unit, footprints
from referee.rules.sight.optics import FIRED, Optics, Standing, on_show, screen_of
from tabletop.shapes import Array, Point

KINDEST, HARSHEST = 1, -1  # ways to take the camera's error
_NEAR_ENOUGH_MM = 15  # to the ground between two units, for a piece to matter: more than a camera's error


class Look:
    """One unit's look at another. Its tables are by viewer and target, and then by piece or wall."""

    def __init__(self, own: Squad, target: Squad, board: Board, optics: Optics) -> None:
        self.own, self.target, self.board, self.optics = own, target, board, optics
        self.vantage = optics.vantage(own, target, board)
        self.agreed_over = accord.over if (accord := own.agreed_apart_from(target)) else None
        self.is_agreed_unseen = target.is_agreed_unseen_by(own)
        viewers, targets = on_show(own), on_show(target)
        between = corridor(Bases.of(footprints(viewers)), Bases.of(footprints(targets))).buffer(_NEAR_ENOUGH_MM, 1)
        shapely.prepare(between)
        self.pieces = [piece for piece in board.terrain if between.intersects(piece.polygon)]
        self.walls = [wall.shape for piece in self.pieces for wall in piece.wall_things]
        self.viewers = Standing(viewers, self.pieces, board, math.inf if own.aloft else self.vantage.own)
        self.targets = Standing(targets, self.pieces, board, math.inf if target.aloft else self.vantage.target)

    def are(self, kinds: Sequence[str]) -> Array:
        """Whether each piece is of one of those kinds."""
        return np.array([piece.kind in kinds and not piece.is_only_a_wall for piece in self.pieces], dtype=bool)

    @cached_property
    def measured(self) -> Array:
        viewers, targets = self.viewers, self.targets
        level = shapely.distance(viewers.cores, targets.cores.T) - viewers.radii - targets.radii.T
        rise = np.subtract.outer(*([place.z for place in each.places] for each in (viewers, targets)))
        return np.asarray(np.hypot(level.clip(0), abs(rise) + self.vantage.adds_to_range))

    @cached_property
    def distances(self) -> Array:
        """Where the players have agreed a distance, none is within it even by the camera's error."""
        if not self.agreed_over:
            return self.measured
        least = self.agreed_over + JUST_OVER + np.add.outer(self.viewers.errors, self.targets.errors)
        return np.asarray(np.maximum(self.measured, least))

    @cached_property
    def _solids(self) -> Array:
        """The pieces that neither model stands on, and that might stop a line by their bulk."""
        is_solid = np.array([self.optics.is_solid(piece) for piece in self.pieces], dtype=bool)
        return np.asarray(is_solid & ~self.viewers.is_on[:, None] & ~self.targets.is_on)

    @cached_property
    def too_tall(self) -> Array:
        """A line is lowest over a piece on the side of the lower model."""
        own, theirs = self.viewers.tops[:, None, None], self.targets.tops[None, :, None]
        from_the_lower = np.where(own < theirs, self.viewers.gaps[:, None], self.targets.gaps).clip(1)
        share = (from_the_lower / np.maximum(self.measured, 1)[..., None]).clip(max=1)
        low, high = (np.minimum(each(own, theirs), max(self.board.size)) for each in (np.minimum, np.maximum))
        heights = np.array([piece.height or 0 for piece in self.pieces])
        is_aloft = self.own.aloft or self.target.aloft
        return np.asarray(self._solids & (heights > low + (high - low) * share) & (not is_aloft))

    def _blocks(self, slack: int) -> Array:
        screening = self.are(self.optics.screens)
        if self.optics.aloft_sees_all and (self.own.aloft or self.target.aloft):
            screening = self.are(())
        is_inside = self.viewers.sees_out_of(self.optics, slack)[:, None] | self.targets.partly_in(slack)
        return np.asarray((screening & ~is_inside) | self.too_tall)

    @cached_property
    def _surely_blocks(self) -> Array:
        return self._blocks(KINDEST)

    def sheltered_by(self, kinds: Sequence[str], may: Callable[[Unit], bool], slack: int = 0) -> Array:
        """The targets that are partly in such a piece, of those that `may` gain by it."""
        is_in = (self.targets.partly_in(slack) & self.are(kinds)).any(axis=1)
        return np.asarray(is_in & np.array([may(figure.unit) for figure in self.targets.figures]))

    def _is_detected(self, slack: int) -> Array:
        """Whether the target is near enough to be seen, if it hides."""
        hiding, targets = self.optics.hiding, self.targets
        if not hiding or self.target.is_(FIRED):
            return np.ones(self.distances.shape, bool)
        hides = self.sheltered_by(self.optics.screens, hiding.may_hide, -slack)
        least = self.distances - slack * np.add.outer(self.viewers.errors, targets.errors)
        return np.asarray(~hides | (least <= hiding.within + ON_THE_BOUND))

    def screens(self, grown: bool = False) -> list[Screen]:
        """The screens of the pieces, and then those of the walls."""
        pieces = [screen_of(piece.polygon, piece.error if grown else 0) for piece in self.pieces]
        return pieces + [screen_of(wall) for wall in self.walls]

    def with_walls(self, pieces: Array, walls: Array | bool) -> Array:
        by_wall = np.broadcast_to(np.asarray(walls)[..., None], (*pieces.shape[:2], len(self.walls)))
        return np.concatenate([pieces, by_wall], axis=2)

    def _in_the_way(self, screens: list[Screen], blocks: Array) -> tuple[list[Screen], Array]:
        counts = np.asarray(blocks.any(axis=(0, 1)))
        return [screen for screen, used in zip(screens, counts, strict=True) if used], blocks[..., counts]

    def _lines(self, slack: int, blocks: Array, wanted: Array, one_each: bool = False) -> Array:
        screens, blocks = self._in_the_way(self.screens(grown=slack == HARSHEST), blocks)
        return sight_lines(self.viewers.bases(slack), self.targets.bases(slack), screens, blocks, wanted, one_each)

    @cached_property
    def lines(self) -> Array:
        """The two ends of a line that nothing is known to block, or NaN."""
        return self._lines(KINDEST, self.with_walls(self._surely_blocks, False), np.ones(self.distances.shape, bool))

    @cached_property
    def in_line(self) -> Array:
        """Whether each viewer could see each target, if that were not hiding."""
        return np.asarray(np.isfinite(self.lines[..., 0]) & (not self.is_agreed_unseen))

    @cached_property
    def sees(self) -> Array:
        return np.asarray(self.in_line & self._is_detected(KINDEST))

    def _sees_past(self, pieces: Array | bool, walls: Array | bool) -> Array:
        """Finds one target or more for each viewer that has any, which is enough to count the viewers."""
        blocks, wanted = (
            self.with_walls(self._blocks(HARSHEST) | pieces, walls),
            self.sees & self._is_detected(HARSHEST),
        )
        return np.asarray(np.isfinite(self._lines(HARSHEST, blocks, wanted, one_each=True)[..., 0]))

    @cached_property
    def sees_whatever_the_error(self) -> Array:
        return self._sees_past(False, False)

    @cached_property
    def sees_clearly(self) -> Array:
        """Who sees whatever the camera's error, and past nothing that only the players can judge."""
        is_outside = ~self.viewers.is_on[:, None] & ~self.targets.is_on
        unmeasured = self._solids & np.array([piece.height is None for piece in self.pieces], dtype=bool)
        is_low = np.maximum.outer(self.viewers.tops, self.targets.tops) <= self.optics.walls_obscure_below
        return self._sees_past((self.are(self.optics.obscuring) & is_outside) | unmeasured, is_low)

    def partly_hidden_by(self, kinds: Sequence[str], wanted: Array) -> Array:
        """Only `wanted` pairs are tried. A footprint that either model stands in hides nothing, but its walls do."""
        if not wanted.any():
            return wanted
        is_outside = ~self.viewers.is_on[:, None] & ~self.targets.partly_in()
        blocks = self.with_walls((self.are(kinds) & is_outside) | self.too_tall, True) & wanted[..., None]
        return partly_hidden(self.viewers.bases(), self.targets.bases(), *self._in_the_way(self.screens(), blocks))

    @cached_property
    def _nearest(self) -> tuple[int, int]:
        """The nearest viewer and target among those that see, or among all if none does."""
        distances = np.where(self.sees | ~self.sees.any(), self.distances, np.inf)
        viewer, target = np.unravel_index(distances.argmin(), distances.shape)
        return int(viewer), int(target)

    @property
    def line(self) -> tuple[Point, ...]:
        """A line along which the unit sees, or else one from the middle of the nearest model to the other's."""
        viewer, target = self._nearest
        if not self.sees.any():
            return self.viewers.places[viewer].centre, self.targets.places[target].centre
        return tuple((x, y) for x, y in as_pairs(self.lines[viewer, target]).tolist())

    @cached_property
    def blocking(self) -> list[Terrain]:
        """What stands between each model that sees nothing and its nearest target."""
        (viewer,) = np.nonzero(~self.in_line.any(axis=1))
        target = self.distances[viewer].argmin(axis=1)
        segments = np.column_stack([self.viewers.bases().centres[viewer], self.targets.bases().centres[target]])
        met = crossed(segments, self.screens()[: len(self.pieces)], self._surely_blocks[viewer, target])
        return [piece for piece, blocks in zip(self.pieces, np.asarray(met.any(axis=0)), strict=True) if blocks]


def count(pairs: Array) -> int:
    """Counts the viewers that have any target."""
    return int(pairs.any(axis=1).sum())
