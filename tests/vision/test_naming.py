from dataclasses import replace

import pytest

from tabletop.shapes import Base, Footprint
from tabletop.tracks import Track
from vision.track.naming import Seen, predecessors

SMALL = Track(7, Footprint(Base(25, 25), 100, 100, error=1.5))


@pytest.mark.parametrize(
    ("error", "sure", "just_gone", "is_the_same_model"),
    [(1.5, True, False, False), (5, True, False, True), (1.5, False, False, True), (1.5, True, True, True)],
)
def test_a_plainly_larger_base_is_not_a_model_that_was_taken_off_earlier(error, sure, just_gone, is_the_same_model):
    place = Footprint(Base(32, 32), 350, 100, error=error)
    new = Seen(Track(0, place), sure, faint=False, otherwise=(replace(place, base=SMALL.footprint.base),))
    went = ([SMALL], []) if just_gone else ([], [SMALL])
    assert predecessors([new], *went, covered=[]) == ({0: SMALL} if is_the_same_model else {})
