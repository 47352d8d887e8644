"""A lamp or a window, mirrored in a polished die.

A moulded face sinks a little as it cools, and is dragged down around each pip. So it bends what it mirrors into rings,
arcs and streaks, which can be brighter than the pips."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from hardware.virtual.solids import turned
from tabletop.shapes import Array


def glare(rng: Generator, across: Array, hollow: Array) -> Array:
    """From 0 to 1, for points that lie `across` a face (from -1 to 1 each way), where the pips' `hollow` tips it."""
    from_middle = (across**2).sum(axis=0)
    sunk = across * (1 - from_middle * rng.uniform(0, 1.2))
    ripples = np.sin(rng.normal(0, 2, (2, 2)) @ across + rng.uniform(0, 7, (2, 1))) * rng.uniform(0, 0.25)
    slope = sunk + ripples + hollow * rng.uniform(0, 0.8) + rng.normal(0, rng.choice([0.1, 0.4]), (2, 1))

    # The light is a disc or a ring. Drawn out, it is a tube or a pair of them.
    along, sideways = turned(rng.uniform(0, 360))[:2, :2] @ slope
    from_light = np.hypot(along / rng.choice([1, 1.5, 3, 10]), sideways)
    radius, width = rng.choice([0, rng.uniform(0.15, 0.6)]), rng.uniform(0.03, 0.2)
    lit = np.clip((width - np.abs(from_light - radius)) / (width * rng.uniform(0.3, 1.5)) + 0.5, 0, 1)
    return np.asarray(lit * np.clip(1 + along * rng.uniform(0, 2.5), 0, 1))
