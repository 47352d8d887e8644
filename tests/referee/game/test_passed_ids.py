"""Vision gives each id to the nearest base like the one that had it, which may be a phantom or a neighbour's."""

from tests.referee.game.test_fallible_camera import BYSTANDERS, fallible
from tests.referee.game.test_following import row
from tests.referee.game.test_real_armies import listed, match


def test_a_phantom_that_takes_a_models_id_does_not_lengthen_the_move():
    table = fallible(match("w10", listed("Squad", 0, *row(10, 10)), BYSTANDERS))
    moved = {f"t{track}": place for track, place in zip((1, 2, 90, 4, 5), row(10, 16), strict=True)}
    table.move(**moved, t3=(13, 17.8))
    assert (table.last.text, table.model(3).unit, table.model(90).unit) == ('Moved 6" of 6" allowed', None, 1)


def test_units_keep_their_own_bases_when_a_jolt_passes_ids_to_their_neighbours():
    places = {
        track: (10 + 1.5 * n, y) for y, first in ((10, 1), (30, 16)) for n, track in enumerate(range(first, first + 15))
    }
    squads = [listed(f"Squad {n}", n // 3, *(places[5 * n + k] for k in range(1, 6))) for n in range(6)]
    table = fallible(match("w10", *squads))
    passed = {track: track % 15 + 1 if track <= 15 else track for track in places}  # along Blue's whole line
    slid = {f"t{passed[track]}": (x + 1.2, y) for track, (x, y) in places.items()}
    table.move(**slid, t31=(31.2, 40), t32=(32.7, 40))
    assert [table.model(passed[track]).unit for track in places] == [unit for unit in range(1, 7) for _ in range(5)]
    assert (table.state.acts, table.state.faults) == ({}, [])


def test_stray_bases_among_a_unit_that_has_just_moved_are_no_arrival():
    table = match("w10", listed("Squad", 0, *row(10, 10)), listed("Held", 0, waiting=3), BYSTANDERS)
    fallible(table, phantoms=1)
    moved = {f"t{track}": place for track, place in enumerate(row(10, 16), 1)}
    table.move(**moved, t90=(10.7, 17.4), t91=(12.2, 17.4))
    assert (table.did(1), table.did(2)) == (["normal"], [])
