"""Makes one set of bases out of what every camera found."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vision.detect.bases import Found, overlap
from vision.track.views import View


@dataclass(frozen=True)
class Fused:
    found: Found
    parts: Mapping[int, Found]  # as each camera that saw it found it


def fused(views: Sequence[View]) -> list[Fused]:
    """Where cameras find the same base, the surest of them is believed."""
    bases: list[Fused] = []
    every = [(camera, found) for camera, view in enumerate(views) for found in view.found]
    for camera, found in sorted(every, key=lambda each: -each[1].confidence):
        others = (each for each in bases if camera not in each.parts)
        hung = views[camera].calibration.camera
        if same := next((each for each in others if overlap(each.found.footprint, found.footprint, hung)), None):
            bases[bases.index(same)] = Fused(same.found, {**same.parts, camera: found})
        else:
            bases.append(Fused(found, {camera: found}))
    return bases
