"""Profiles by name: from the data set, from a catalogue, and from what was typed in an earlier game."""

import subprocess
import sys
from contextlib import closing

import pytest
from wh40kdc import Dataset

from referee.armies.known import KnownUnits
from referee.armies.line import read_line
from referee.armies.roster import read_roster
from referee.game.commands import EditUnit, Muster, Undo
from referee.record.game_file import GameFile
from referee.session.play.game import LiveGame
from referee.session.play.mustering import note_muster
from referee.session.remembered.folders import known_units
from referee.session.remembered.profiles import KeptProfiles
from tabletop.errors import BadInputError
from tests.referee.armies.test_armies import pick, roster, zipped
from tests.support.catalogues import CATALOGUE, LISTED
from tests.support.games import SIZE, Table


def units(text, rules="w11", known=None):
    return read_roster(text.encode(), rules, known).units


def test_a_pasted_list_needs_nothing_typed():
    captain, squad, rhino = units("Captain (80 points)\n10x intercessors (160)\nRhino (75 points)")
    assert (squad.type, squad.move_inches, str(squad.base), squad.guessed) == ("infantry", 6, "32", ())
    assert {"Leader", "May lead (intercessors)"} <= {*captain.rules} and "Objective Control (2)" in squad.rules
    assert ("Transport (12)" in rhino.rules, rhino.guessed, rhino.sources["type"]) == (True, ("base",), "datasheet")


def test_weapon_ranges_are_those_of_the_weapons_that_the_list_gives():
    (squad,) = units("5x Intercessor Squad (80 pts): Bolt pistol, Bolt rifle")
    assert "Range (12/24)" in squad.rules


def test_every_datasheet_can_be_read_and_fielded_with_no_rule_that_the_referee_lacks():
    for faction in Dataset.embedded().factions:
        if sheets := faction.units:
            read = units("\n".join([faction.name, *(f"1x {sheet.name} (7 pts)" for sheet in sheets)]))
            assert [unit.move_inches for unit in read] == [max(p["M"] for p in sheet.profiles) for sheet in sheets]
            (table := Table(rules="w11")).do(Muster(side=0, units=read))
            assert table.state.calls == ()


def test_the_faction_settles_a_shared_name_and_with_none_the_move_stays_a_guess():
    moves = {each.faction_id: each.profile_at()["M"] for each in Dataset.embedded().units if each.name == "Helbrute"}
    assert moves["world-eaters"] != moves["death-guard"]
    assert units("Death Guard\n1x Helbrute (120 pts)")[0].move_inches == moves["death-guard"]
    assert units("1x Helbrute (120 pts)\n1x Angron (340 pts)")[0].move_inches == moves["world-eaters"]
    assert "move_inches" in units("1x Helbrute (120 pts)")[0].guessed


def test_the_lists_own_figures_win_and_10th_edition_is_told_whose_the_rest_are():
    read = read_roster(roster(pick("Captain", "model", move=9), game="Warhammer 40,000 10th Edition"))
    assert (read.units[0].move_inches, read.units[0].sources["base"]) == (9, "datasheet")
    assert "11th edition's" in read.notes[0] and "Powered by 40kdc-data" in read.notes[0]
    typed = read_line("5 Intercessor Squad, move 7, Deep Strike", "w11")
    assert (typed.move_inches, str(typed.base), typed.rules[0], typed.guessed) == (7, "32", "Deep Strike", ())


def test_the_datasheet_counts_the_models_of_a_list_that_has_lost_its_layout():
    lines = ["Intercessor Squad (999 pts)", "Intercessor Sergeant", "Bolt pistol", "9x Intercessor", "9x Bolt rifle"]
    (squad,) = units("\n\u2022 ".join(lines))
    assert (squad.models, squad.guessed) == (10, ())


def test_other_games_neither_use_nor_load_the_data_set():
    script = (
        "import sys, referee.cli.armies as cli;"
        "print(cli.read_roster(b'1x Rhino (35 pts)', 'w7').units[0].guessed, 'wh40kdc' in sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "move_inches" in printed and printed.endswith("False\n")


@pytest.mark.parametrize("content", [CATALOGUE, zipped(CATALOGUE)])
def test_a_catalogue_gives_profiles_to_later_lists_of_its_game(content, tmp_path):
    assert "from Wardens" in KnownUnits(tmp_path).add_catalogue(content, "li")
    (unit,) = units(LISTED, "li", KnownUnits(tmp_path))
    assert (unit.type, unit.move_inches, unit.rules) == ("cavalry", 7, ("Deep Strike", "Points (40)"))
    assert "move_inches" in units("4x Picket Line (40 pts)", "w3", KnownUnits(tmp_path))[0].guessed


def test_the_command_takes_a_catalogue_and_refuses_anything_else(referee, refusal, tmp_path):
    (listed := tmp_path / "list.txt").write_text(LISTED)
    (catalogue := tmp_path / "wardens.cat").write_bytes(CATALOGUE)
    assert 'move 7",' in referee("roster", listed, "--rules", "LI", "--catalogue", catalogue)
    assert "not a BattleScribe" in refusal("roster", listed, "--rules", "li", "--catalogue", listed)
    with pytest.raises(BadInputError, match="No unit with a profile"):
        KnownUnits(tmp_path).add_catalogue(b"<catalogue/>", "li")


def test_what_was_typed_once_is_remembered_unless_it_is_undone(tmp_path):
    def remembered():
        (unit,) = units(LISTED, "li", known_units())
        return unit.move_inches, unit.sources["move_inches"], unit.sources["base"]

    kept = KeptProfiles()
    with closing(GameFile(tmp_path / "a.game", writing=True)) as file, closing(LiveGame(file, SIZE)) as game:

        def submit(command):
            before = game.state
            game.submit(command)
            if is_a_muster := isinstance(command, Muster):
                note_muster(game, command)
            kept.notice(game, before, is_a_muster)

        submit(Muster(side=0, units=units(LISTED, "li")))
        submit(EditUnit(unit=1, name="Picket Line", move_inches=9, rules=("Points (40)",)))
        assert remembered() == (9, "typed", "guessed")
        submit(Undo())
        assert remembered() == (5, "guessed", "guessed")
