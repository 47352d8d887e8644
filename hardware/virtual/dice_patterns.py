"""The patterns that run through a die's plastic. Each goes from 0 to 1, and a face is two of its units across."""

from __future__ import annotations

from functools import cache
from typing import Literal

import cv2
import numpy as np

from hardware.virtual.mats import Mat, clouds

Pattern = Literal["clouds", "halves", "ribbons", "swirls", "streaks", "threads", "speckles", "flecks", "glitter"]

SPAN = 30  # units, after which a pattern repeats
_UNIT_PX = 16
_SHAPE = (SPAN * _UNIT_PX,) * 2


@cache
def pattern(name: Pattern) -> Mat:
    rng = np.random.default_rng(list(name.encode()))
    broad, fine = clouds(rng, _SHAPE, 2 * _UNIT_PX), clouds(rng, _SHAPE, _UNIT_PX / 7, 1)
    match name:
        case "clouds":
            shade = 0.5 + 0.45 * broad
        case "halves":  # two plastics that were poured together, and hardly mixed
            shade = 0.5 + 2.5 * broad
        case "ribbons":
            shade = 0.5 + 0.7 * np.sin(4 * clouds(rng, _SHAPE, 2.5 * _UNIT_PX, 2))
        case "swirls":  # stirred, so that broad patches are drawn out into fine curls
            rows, columns = np.indices(_SHAPE, np.float32)
            across, down = (clouds(rng, _SHAPE, 1.5 * _UNIT_PX, 2) * _UNIT_PX * 0.6 for _ in range(2))
            stirred = cv2.remap(broad, columns + across, rows + down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
            shade = 0.45 + 0.5 * stirred
        case "flecks":  # chips of another plastic, smaller than a pip
            shade = 4 * clouds(rng, _SHAPE, _UNIT_PX / 6, 1) - 3.5
        case "streaks":
            drawn_out = clouds(rng, _SHAPE, _UNIT_PX / 2)
            rows, columns = np.indices(_SHAPE, np.float32)
            bent = (columns / 8, rows + broad * _UNIT_PX / 2)
            shade = 0.5 + 0.5 * cv2.remap(drawn_out, *bent, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        case "threads":
            shade = 1.2 * np.exp(-((broad / 0.22) ** 2))
        case "speckles":
            shade = 2 * fine - 0.5
        case "glitter":
            shade = 2 * fine - 2.6
    return Mat(np.clip(shade, 0, 1), _UNIT_PX)
