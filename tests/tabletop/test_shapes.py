import pytest

from calibration.table import parse_camera_height, parse_table_size
from tabletop.errors import BadInputError
from tabletop.shapes import Base, parse_length


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("60x44", (1524, 1117.6)),
        ('60" X 44"', (1524, 1117.6)),
        ("44 \u00d7 60 in", (1524, 1117.6)),
        ("6x4ft", (1828.8, 1219.2)),
        ("152,4x112CM", (1524, 1120)),
        (" 1521x1116mm\r\n", (1521, 1116)),
        ("152x112", (1520, 1120)),
        ("1521x1116", (1521, 1116)),
        ("96x48", (2438.4, 1219.2)),
        ("6x4", (1828.8, 1219.2)),
        ("6\u2019 x 4\u2019", (1828.8, 1219.2)),
        ("60 by 44", (1524, 1117.6)),
        ("59 3/4 x 44\u00bd inches", (1517.65, 1130.3)),
        ("1,524 x 1,120 mm", (1524, 1120)),
        ("1,5 x 1.1 metres", (1500, 1100)),
    ],
)
def test_table_sizes_as_people_type_them(text, size):
    assert parse_table_size(text) == pytest.approx(size)


@pytest.mark.parametrize(
    "text", ["", "60", "90x60", "60 44", "1,524x1,120m", "60x1/0", "0x0", "60x44x3", "60x44 furlongs", "nanxinf"]
)
def test_a_doubtful_table_size_is_refused(text):
    with pytest.raises(BadInputError):
        parse_table_size(text)


@pytest.mark.parametrize(
    ("text", "height"),
    [("148", 1480), ("1.7", 1700), ("63", 1600.2), ("1.7 metres", 1700), ("5'7\"", 1701.8), ("5 ft 7", 1701.8)],
)
def test_heights_as_people_type_them(text, height):
    assert parse_camera_height(text) == pytest.approx(height)


def test_a_height_that_could_be_in_either_unit_is_asked_about():
    with pytest.raises(BadInputError, match="90 in or 90 cm"):
        parse_camera_height("90")


def test_a_length_takes_the_default_unit_only_when_it_has_none():
    assert [parse_length(text, "mm") for text in ("30", '1"', "1.6 m")] == [30, 25.4, 1600]


@pytest.mark.parametrize(
    ("text", "written"),
    [("32", "32"), ("32 mm", "32"), ("28.5", "28.5"), ("42X75", "75x42"), (" Hull: 115 x 75", "hull:115x75")],
)
def test_bases_read_and_write(text, written):
    assert str(Base.parse(text)) == written


@pytest.mark.parametrize("text", ["", "0", "-32", "big", "32x32x32", "9000"])
def test_a_bad_base_is_named(text):
    with pytest.raises(BadInputError, match="is not a base"):
        Base.parse(text)
