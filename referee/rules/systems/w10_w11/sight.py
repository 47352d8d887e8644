"""Sight, Hidden, cover and Plunging Fire."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from referee.rules.core.board import Board
from referee.rules.core.ruling import ON_THE_BOUND, Ruling, tape
from referee.rules.core.scene import Scene
from referee.rules.sight.answers import said
from referee.rules.sight.optics import FIRED, HAS_FIRED, SEEN_THROUGH, Hiding, Optics
from referee.rules.sight.pairs import Look, count
from referee.rules.system import Action
from referee.rules.systems.w10_w11.edition import DENSE, LIGHT, Edition, keeps_low
from tabletop.shapes import Array, inches

_HIDDEN_BEYOND, _HIDDEN_BEHIND_A_WALL = inches(15), inches(12)
_SHUT_WINDOWS = inches(3)  # up from the ground
_TOWERS_OVER = inches(12)
_ON_THE_GROUND = inches(0.5)  # no higher than rubble, or a ruin's own base
_AREAS = (*DENSE, *LIGHT, "crater", "difficult", "dangerous")


def _heights(look: Look) -> tuple[Array, Array]:
    viewers, targets = (np.array([place.z for place in each.places]) for each in (look.viewers, look.targets))
    return viewers + ON_THE_BOUND, targets


def _has_fired(scene: Scene) -> None:
    scene.remember(scene.squad, FIRED)
    scene.say("W11-44", "It has fired, so it is not Hidden until its next turn")


def _may_be_hidden(board: Board) -> bool:
    return (
        bool(board.squad.possible_places) and any(map(keeps_low, board.squad.profiles)) and not board.squad.is_(FIRED)
    )


@dataclass(frozen=True)
class Sight:
    edition: Edition

    def _cover_in_tenth(self, look: Look) -> str:
        """Each of the target's models has cover or not, against the whole attacking unit."""
        inside = (look.targets.wholly_in() & look.are(SEEN_THROUGH)).any(axis=1)
        has_cover = inside | ~look.in_line.all(axis=0)
        has_cover |= look.partly_hidden_by(SEEN_THROUGH, look.in_line & ~has_cover).any(axis=0)
        covered, models = int(has_cover.sum()), len(look.targets.places)
        if 0 < covered < models:
            return f"{covered} of the {models} models in {look.target.unit.name} have cover"
        return f"{look.target.unit.name} has {'' if covered else 'no '}cover"

    def _cover_in_eleventh(self, look: Look) -> str:
        """The whole target has it or not, against each attacking model."""
        exposed = look.in_line & ~look.sheltered_by(_AREAS, keeps_low)
        exposed &= ~look.partly_hidden_by((*DENSE, *LIGHT), exposed)
        attacks = look.in_line.any(axis=1)
        against = int((attacks & ~exposed.any(axis=1)).sum())
        if 0 < against < attacks.sum():
            return f"{look.target.unit.name} has cover against {against} of them"
        return f"{look.target.unit.name} has {'' if against else 'no '}cover"

    def _plunging(self, look: Look) -> Array:
        """Whether each viewer has Plunging Fire."""
        own, theirs = _heights(look)
        if self.edition.is_tenth:
            in_a_ruin = (look.viewers.wholly_in(slack=1) & look.are(["ruin"])).any(axis=1)
            return np.asarray((own >= inches(6)) & in_a_ruin & (theirs <= _ON_THE_GROUND).all())
        towers = np.array([figure.unit.has("Towering") for figure in look.viewers.figures])
        is_above = (own >= inches(3)) | (towers & (look.distances.min(axis=1) <= _TOWERS_OVER + ON_THE_BOUND))
        return np.asarray(is_above & (theirs <= _ON_THE_GROUND).any())

    def _behind_dense_terrain(self, look: Look) -> list[Ruling]:
        """A footprint does not show what hides part of a model, so this is left to the players."""
        hides = look.sheltered_by((*DENSE, *LIGHT), keeps_low)
        nearer = count(look.sees & (~hides | (look.distances <= _HIDDEN_BEHIND_A_WALL + ON_THE_BOUND)))
        if self.edition.is_tenth or look.target.is_(FIRED) or nearer == count(look.sees):
            return []
        text = f"Where dense terrain hides part of a model, it is Hidden beyond {tape(_HIDDEN_BEHIND_A_WALL)}"
        return [said(self.edition.rule(44), f"{text}: then {nearer or 'none'} may see it")]

    def remarks(self, look: Look) -> list[Ruling]:
        rule = self.edition.rule
        cover = self._cover_in_tenth(look) if self.edition.is_tenth else self._cover_in_eleventh(look)
        plunging = int((self._plunging(look) & look.in_line.any(axis=1)).sum())
        from_above = [said(rule(46), f"Plunging Fire for {plunging} of its models")] if plunging else []
        return [said(rule(45), cover), *self._behind_dense_terrain(look), *from_above]

    @property
    def optics(self) -> Optics:
        rule, is_tenth = self.edition.rule, self.edition.is_tenth
        return Optics(
            rule(42),
            ("ruin",) if is_tenth else (*DENSE, *LIGHT),
            rule(43),
            sees_out_if_partly_in=lambda unit: not is_tenth or unit.has("Towering"),
            aloft_sees_all=is_tenth,
            obscuring=(),
            walls_obscure_below=math.inf if is_tenth else _SHUT_WINDOWS,
            hiding=None if is_tenth else Hiding(rule(44), _HIDDEN_BEYOND, keeps_low),
            has_arcs=False,
        )

    @property
    def actions(self) -> list[Action]:
        return [] if self.edition.is_tenth else [Action(HAS_FIRED, "It has fired", _has_fired, _may_be_hidden)]
