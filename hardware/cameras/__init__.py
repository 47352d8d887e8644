"""USB cameras, network cameras, phones and films."""

from hardware.cameras.feed import Feed, Frame
from hardware.cameras.film import Film
from hardware.cameras.sources import open_source

__all__ = ["Feed", "Film", "Frame", "open_source"]
