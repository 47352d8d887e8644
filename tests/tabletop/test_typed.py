import pytest
from pydantic import TypeAdapter, ValidationError

from calibration.table import parse_table_size
from tabletop import typed
from tabletop.errors import BadInputError
from tabletop.typed import Floors, plain_cause

FLOORS = TypeAdapter(Floors)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (["79 155"], (79, 155)),
        (["79  155 231"], (79, 155, 231)),
        ("79,155", (79, 155)),
        ("79 mm And 155 mm", (79, 155)),
        (['3" 6"'], (76.2, 152.4)),
        (["3 1/2 in 7 in"], (88.9, 177.8)),
        (["7,5cm", 150], (75, 150)),
        ('3, 6"', (76.2, 152.4)),
        ("7,5 15 cm", (75, 150)),
        ("3in, 150", (76.2, 150)),
        (79, (79,)),
        (" ", ()),
    ],
)
def test_floors_are_read_however_they_are_parted(given, meant):
    assert FLOORS.validate_python(given) == pytest.approx(meant)


@pytest.mark.parametrize(("given", "read"), [("79155", "79155 mm"), ("79 cm", "790 mm"), ("-5", "-5 mm")])
def test_a_height_out_of_range_is_shown_as_it_was_read_beside_the_real_limit(given, read):
    with pytest.raises(ValidationError) as refusal:
        FLOORS.validate_python([given])
    assert plain_cause(refusal.value.errors()[0]) == f"that is {read}, and it must be from 0 to 500 mm"


@pytest.mark.parametrize(
    ("text", "mm", "unit"),
    [
        ("1219", 1219, "mm"),
        ("48", 1219.2, "in"),
        ("122", 1220, "cm"),
        ("1.22", 1220, "m"),
        ("4", 1219.2, "ft"),
        ("1250", 1250, "mm"),
        ("48cm", 480, None),
    ],
)
def test_a_bare_length_is_in_the_unit_that_comes_nearest(text, mm, unit):
    assert typed.parse_length_near(text, 1218) == (pytest.approx(mm), unit)


def test_a_size_with_no_x_is_not_blamed_on_its_unit():
    with pytest.raises(BadInputError, match="Write it like 60x44in"):
        parse_table_size("90 120")
