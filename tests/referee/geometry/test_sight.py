"""Sight lines and shaded ground, against trying thousands of lines."""

import numpy as np
import pytest
import shapely
from shapely import affinity

from referee.geometry.seen_ground import seen_ground
from referee.geometry.sight_lines import Bases, Screen, as_pairs, sight_lines
from referee.geometry.threatened_ground import threatened_ground
from tabletop.shapes import Base, Footprint

SIZE = (900, 600)
BASES = [Base.parse(text) for text in ("25", "32", "60", "75x42", "hull:115x75")]
AN_L = shapely.Polygon([(0, 0), (1, 0), (1, 0.3), (0.3, 0.3), (0.3, 1), (0, 1)])
SHAPES = [shapely.box(0, 0, 1, 1), AN_L, shapely.Point(0.5, 0.5).buffer(0.5, 3)]


def any_ruins(chance, count):
    def ruin():
        sized = affinity.scale(SHAPES[chance.integers(3)], *chance.uniform(30, 200, 2), origin=(0, 0))
        return affinity.translate(affinity.rotate(sized, chance.uniform(0, 360)), *chance.uniform((100, 0), (700, 500)))

    return [ruin() for _ in range(count)]


def any_models(chance, count, left, right):
    places = chance.uniform((left, 60, 0), (right, 540, 180), (count, 3))
    return [Footprint(BASES[chance.integers(len(BASES))], *place) for place in places]


def any_line_is_clear(starts, ends, ruins):
    lines = shapely.linestrings(np.stack(np.broadcast_arrays(starts[:, None], ends[None]), axis=2).reshape(-1, 2, 2))
    shapely.prepare(in_the_way := shapely.union_all(ruins))
    return not shapely.intersects(in_the_way, lines).all()


@pytest.mark.parametrize("seed", range(25))
def test_every_line_found_is_clear_and_none_that_brute_force_finds_is_missed(seed):
    chance = np.random.default_rng(seed)
    ruins, viewers, targets = any_ruins(chance, 6), any_models(chance, 4, 60, 420), any_models(chance, 4, 480, 840)
    # A viewer may stand partly in a ruin that blocks it, but no ruin hides a target that is in it.
    blocks = np.array([[[not ruin.intersects(t.outline) for ruin in ruins] for t in targets]] * len(viewers))
    found = sight_lines(Bases.of(viewers), Bases.of(targets), [*map(Screen.of, ruins)], blocks, np.ones((4, 4), bool))
    for (v, t), is_seen in np.ndenumerate(np.isfinite(found[..., 0])):
        in_the_way = [ruin for ruin, counts in zip(ruins, blocks[v, t], strict=True) if counts]
        if is_seen:
            line = shapely.LineString(as_pairs(found[v, t]))
            assert not any(shapely.intersects(line, in_the_way))
            assert max(line.distance(model.outline) for model in (viewers[v], targets[t])) < 0.02
        else:
            assert not any_line_is_clear(viewers[v].rim(40), targets[t].rim(40), in_the_way)


@pytest.mark.parametrize(("slit", "is_seen"), [(0, False), (0.2, True)])
def test_no_line_slips_between_ruins_that_touch(slit, is_seen):
    ruins = [Screen.of(shapely.box(100, 0, 200, 303)), Screen.of(shapely.box(100, 303 + slit, 200, 600))]
    viewer, target = (Bases.of([Footprint(BASES[1], x, 300)]) for x in (50, 400))
    found = sight_lines(viewer, target, ruins, np.ones((1, 1, 2), bool), np.ones((1, 1), bool))
    assert np.isfinite(found).all() == is_seen


@pytest.mark.parametrize("seed", range(8))
def test_shaded_ground_is_what_brute_force_sees_but_for_its_very_edge_and_notches(seed):
    chance = np.random.default_rng(seed)
    ruins, viewers = any_ruins(chance, 8), any_models(chance, 2, 60, 300)
    blocks = np.array([[not ruin.intersects(viewer.outline) for ruin in ruins] for viewer in viewers])
    seen = seen_ground(Bases.of(viewers), ruins, blocks, SIZE)

    spots, edge, hulls = chance.uniform((0, 0), SIZE, (120, 2)), seen.boundary, shapely.convex_hull(ruins)
    for spot in (each for each in spots if edge.distance(shapely.Point(each)) > 12):
        counts = blocks & ~shapely.intersects_xy(ruins, *spot)
        lines = zip(viewers, counts, strict=True)
        if any(any_line_is_clear(viewer.rim(120), spot[None], np.array(ruins)[own]) for viewer, own in lines):
            assert shapely.intersects_xy(seen, *spot)
        else:
            assert not shapely.intersects_xy(seen, *spot) or shapely.intersects_xy(hulls, *spot).any()


@pytest.mark.parametrize(("toll", "is_reached"), [(np.inf, False), (200, False), (50, True)])
def test_threatened_ground_goes_round_a_wall_or_pays_for_it(toll, is_reached):
    wall = shapely.LineString([(300, 100), (300, 500)])
    ground = threatened_ground(np.array([[250, 300]]), np.array([200]), [(wall, 1, toll)], 16, 16, SIZE)
    assert shapely.intersects_xy(ground, 380, 300) == is_reached
    turn = np.linspace(np.pi / 2, 3 * np.pi / 2, 40)
    assert shapely.intersects_xy(ground, 250 + 215 * np.cos(turn), 300 + 215 * np.sin(turn)).all()
    assert not shapely.intersects_xy(ground, 250 + 265 * np.cos(turn), 300 + 265 * np.sin(turn)).any()
