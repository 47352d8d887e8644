"""Judges each base by the company that it keeps: its squad, its army's colours, and the figures beside it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, product
from statistics import median

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import logit

from calibration.camera import Camera
from tabletop.shapes import Array, Footprint, inches
from vision import network
from vision.detect.bases import LIKELY, Found, as_seen
from vision.detect.colours import likeness
from vision.detect.edges import VAGUE_MM
from vision.detect.paint import points_around
from vision.detect.parts import is_part_of, is_the_body_of, is_the_bulk_of, lies_on_the_figure
from vision.detect.reading import Reading
from vision.detect.sizes import LARGE_MM
from vision.overhead import cells_under

PLAINLY_A_MODEL = 0.8  # confidence
_COHERENCY_MM = inches(2)
_BEYOND_DOUBT = 0.95  # chance of a base with a figure, which a hatch or a barrel seldom reaches
_STRANGER_ON_TERRAIN, _STRANGER = 0.7, 0.5  # the least chance among models that are not like it; and alone off terrain
JUST_LIKELY = LIKELY + 0.01
_A_TOKEN = 0.8  # chance of no figure; a model that is given this much has squadmates that look like it
_A_HUDDLE = 1.7  # a faint base that is this many times as wide as those beside it is likelier several of them
_BESIDE_MM = 8  # from a base's rim to the ground that it stands on

# The log odds of a model, by logistic regression on virtual tables.
_BY_CONFIDENCE, _BY_FLATNESS, _BY_LIKENESS, _AT_WORST = 0.9, -1.5, 9.5, -6.7
_CONFIDENCES, _FLATNESSES = (0.01, 0.99), (0.12, 0.93)  # the network's chances say no more beyond these
_VOUCHED_FOR = 0.5  # log odds, since a phantom is worse than a base that is missed
_LEAST_LIKENESS = 0.6  # a bush has nearly this much to an army whose bases are green


def _doubted(found: Found) -> Found:
    return replace(found, confidence=min(found.confidence, LIKELY))


def _looks_like_a_model(found: Found, like_an_army: float) -> bool:
    confidence, flatness = logit([np.clip(found.confidence, *_CONFIDENCES), np.clip(found.flatness, *_FLATNESSES)])
    odds = _AT_WORST + _BY_CONFIDENCE * confidence + _BY_FLATNESS * flatness + _BY_LIKENESS * like_an_army
    return bool(like_an_army > _LEAST_LIKENESS and odds > _VOUCHED_FOR)


def _in_coherency(seen: Sequence[Footprint]) -> Array:
    """For each pair. Two readings of one base are no company for each other."""
    centres = [each.centre for each in seen]
    reach, width = np.array([(each.base.reach, each.base.width) for each in seen]).T
    apart = cdist(centres, centres)
    return np.asarray((apart > width[:, None] / 2) & (apart < np.add.outer(reach, reach) + _COHERENCY_MM))


def _is_one_of(seen: Footprint, squad: Sequence[Footprint]) -> bool:
    return bool(squad) and seen.base.width < _A_HUDDLE * median(each.base.width for each in squad)


@dataclass(frozen=True)
class Company:
    picture: Array
    reading: Reading
    camera: Camera
    terrain_photographed: bool

    def judged(self, found: Sequence[Found]) -> list[Found]:
        """Each with its confidence, and whether it is a bare disc, put right."""
        if not found:
            return []
        seen = [as_seen(each.footprint, self.camera) for each in found]
        near, chances = _in_coherency(seen), np.array([each.chance for each in found])
        small = np.array([each.footprint.base.length <= LARGE_MM for each in found])
        models = np.array([each.confidence > LIKELY and not each.flat for each in found])
        plain = small & models & (chances > PLAINLY_A_MODEL)
        in_doubt = np.flatnonzero(small & (chances <= _BEYOND_DOUBT)).tolist()
        like_an_army = self._like_an_army(seen, in_doubt, plain, near)

        parts, vouched = np.zeros((2, len(found)), bool)
        for n in in_doubt:
            beside = np.flatnonzero(near[n]).tolist()
            parts[n] = any(is_part_of(found[n], found[m], self.reading.covered, self.camera) for m in beside)
            hidden = not models[n] and any(
                lies_on_the_figure(seen[n], seen[m], self.camera) for m in beside if models[m]
            )
            vouched[n] = not (parts[n] or hidden) and _looks_like_a_model(found[n], like_an_army[n])

        in_company, squads = near @ (small & models), near & (small & models | vouched)
        judged = list(found)
        for n in in_doubt:
            if parts[n]:
                judged[n] = _doubted(found[n])
            elif vouched[n] and _is_one_of(seen[n], list(compress(seen, squads[n]))):
                judged[n] = replace(found[n], confidence=max(found[n].confidence, JUST_LIKELY), flat=False)
            else:
                judged[n] = self._as_a_stranger(found[n], seen[n], in_company[n])
        # A giant's body is in its army's colours too, so those vouch only for a base whose rim shows.
        vague = np.array([each.rim_doubt_mm > VAGUE_MM for each in found])
        unproven = np.flatnonzero(~plain & np.where(vouched, vague, models)).tolist()
        large = np.flatnonzero(models & ~small).tolist()
        for n, m in product(unproven, large):
            if is_the_body_of(found[n], found[m], self.reading.covered, self.camera):
                judged[n] = _doubted(found[n])
        for n, m in product(np.flatnonzero(models).tolist(), large):
            if is_the_bulk_of(found[n], found[m], self.reading.covered, self.camera):
                judged[n] = _doubted(found[n])
        return judged

    def _like_an_army(self, seen: Sequence[Footprint], wanted: list[int], plain: Array, near: Array) -> Array:
        """For those that are wanted, the likeness to whichever other plain model is most like it."""
        like = np.zeros((len(seen), len(seen)))
        # What stands alone on terrain may be a dome on a roof, and must not vouch for the next roof's.
        models = [n for n in np.flatnonzero(plain).tolist() if (near[n] & plain).any() or not self._on_terrain(seen[n])]
        if models and wanted:
            these, those = ([seen[n] for n in each] for each in (wanted, models))
            like[np.ix_(wanted, models)] = likeness(these, those, self.picture, self.camera)
        np.fill_diagonal(like, 0)
        return np.asarray(like.max(axis=1))

    def _as_a_stranger(self, found: Found, seen: Footprint, in_company: bool) -> Found:
        """Nothing vouches for it, so it may be a token or part of a piece. It counts where a model is expected."""
        if found.flat or (found.flatness > _A_TOKEN and found.footprint.base.round):
            return replace(found, flat=True)
        if self._on_terrain(seen):
            least = _STRANGER_ON_TERRAIN if in_company else _BEYOND_DOUBT
        else:
            least = 0 if self.terrain_photographed or in_company else _STRANGER
        return _doubted(found) if found.chance < least else found

    def _on_terrain(self, seen: Footprint) -> bool:
        """Only terrain that the reference lacks counts."""
        footing = cells_under(points_around(seen, [_BESIDE_MM]), self.reading.answers[network.FOOTING])
        return bool(np.median(footing) >= 0)
