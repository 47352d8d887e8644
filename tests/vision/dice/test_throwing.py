import pytest

from tabletop.shapes import Base, Footprint
from tabletop.throws import Die, Thrown
from vision.dice.throwing import Throws

MODELS = [Footprint(Base(32, 32), 500, 500), Footprint(Base(32, 32), 700, 500)]


def row(*faces, x=100, y=100):
    return [Die((x + 50 * index, y), face) for index, face in enumerate(faces)]


@pytest.mark.parametrize(
    ("come", "gone"),
    [
        pytest.param([], row(3, 4), id="picked up"),
        pytest.param(row(3, y=120), row(3), id="nudged"),
        pytest.param(row(3, y=120), row(3, 1, 1, 2, 2), id="nudged as the misses are taken"),
        pytest.param(row(4, y=104), row(3), id="turned where it lay"),
        pytest.param(row(6, 4, 5, y=300), row(4, 5, 6), id="pushed aside together"),
        pytest.param(row(6, 4, 4, y=300), row(4, 1, 6, 3, 4), id="the hits pushed aside as the misses are taken"),
        pytest.param(row(5, 3, "symbol", 4, y=300), row(4, None, "symbol", 2, 3, 5), id="hits, of which one is a logo"),
        pytest.param(row(2, x=530, y=500), [], id="a counter set down"),
        pytest.param(row(2, x=730, y=500), row(2, x=530, y=500), id="a counter carried with its model"),
        pytest.param(row(None), [], id="cocked"),
    ],
)
def test_what_is_no_throw(come, gone):
    assert Throws().explain(come, gone, MODELS) is None


@pytest.mark.parametrize(
    ("thrown", "also_come", "gone"),
    [
        pytest.param(row(3), [], [], id="one die"),
        pytest.param(row(3, None), [], [], id="with one unread"),
        pytest.param(row(2, 5, x=530, y=500), [], [], id="one lands by a model"),
        pytest.param(row("arrow", x=530, y=500), [], [], id="a scatter die by its model"),
        pytest.param(row(1, 2), row(6, y=220), row(6, y=200), id="it knocks a die that lay there"),
        pytest.param(row(1, 2), row(3, x=532, y=500), row(4, x=530, y=500), id="a counter is turned meanwhile"),
        pytest.param(row(1, 2, 6, 6, y=120), [], row(1, 3, 4, 5), id="one lands by chance where its like lay"),
        pytest.param(row(6, 4, 4, y=300), [], row(4, 1, 6, 5, 4), id="some of the faces that went come up again"),
        pytest.param(row(6, 4, y=300), [], row(4, 1, 6), id="two hits come up the same again"),
    ],
)
def test_what_is_a_throw(thrown, also_come, gone):
    assert Throws().explain(thrown + also_come, gone, MODELS) == Thrown(tuple(thrown))


def test_dice_that_are_thrown_again_while_the_rest_lie_are_a_re_roll():
    throws, first, second = Throws(), row(1, 5, 2, 6), row(4, y=300)
    throws.explain(first, [], MODELS)
    assert throws.explain([], first[2:3], MODELS) is None  # a miss is put away
    assert throws.explain([], first[:1], MODELS) is None
    assert throws.explain(second, [], MODELS) == Thrown(tuple(second), (first[0],))
    assert throws.explain(row(3, y=200), second, MODELS).again == tuple(second)


def test_a_nudged_die_is_re_rolled_as_it_was_reported():
    throws, first, nudged = Throws(), row(1, 5), row(1, y=120)
    throws.explain(first, [], MODELS)
    throws.explain(nudged, first[:1], MODELS)
    assert throws.explain(row(4, y=300), nudged, MODELS).again == (first[0],)


@pytest.mark.parametrize(("picked_up", "thrown"), [(3, 3), (1, 2), (0, 1)])
def test_another_throw_is_no_re_roll(picked_up, thrown):
    throws, first = Throws(), row(1, 5, 2)
    throws.explain(first, [], MODELS)
    assert throws.explain(row(*[6] * thrown, y=300), first[:picked_up], MODELS).again == ()


def test_dice_that_come_back_just_as_they_lay_were_only_covered():
    throws = Throws()
    throws.explain([], row(1, 5), MODELS)
    assert throws.explain(row(1, 5, y=101), [], MODELS) is None
    assert throws.explain(row(1, 2, y=101), [], MODELS) == Thrown(tuple(row(1, 2, y=101)))
