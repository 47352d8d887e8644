"""Games that 0.1.0 and 0.2.0 saved. Beside each is what that release believed after each of its steps."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from referee.game.commands import GiveAnswer, Sight, Undo
from referee.record.game_file import GameFile
from referee.record.replay import Replay
from tabletop.tracks import Track
from tests.support.games import at, dice
from tests.support.records import beliefs

KEPT = Path(__file__).parent / "format-1"
SAMPLES = sorted(path.stem for path in KEPT.glob("0.*.game"))
RELEASES = pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])


@pytest.fixture
def resumed(played_on, tmp_path):
    return lambda name: played_on(Path(shutil.copy(KEPT / f"{name}.game", tmp_path)))


def answer(game, answer):
    game.submit(GiveAnswer(question=game.state.procedure.number, answer=answer, source="typed"))


@pytest.mark.parametrize("name", SAMPLES)
def test_it_replays_as_it_was_played_and_verifies(name, referee, tmp_path):
    path = Path(shutil.copy(KEPT / f"{name}.game", tmp_path))
    with closing(GameFile(path)) as file:
        replay = Replay(file)
        for step, believed in enumerate(json.loads((KEPT / f"{name}.json").read_text()), 1):
            assert (step, beliefs(replay.state_after(step))) == (step, believed)
    assert json.loads(referee("replay", path, "--verify", "--json"))["differences"] == []
    referee("replay", path, "--report", tmp_path / "report.html")
    assert "Round 1" in (tmp_path / "report.html").read_text()
    assert path.read_bytes() == (KEPT / f"{name}.game").read_bytes()


@RELEASES
def test_a_scatter_that_was_awaited_is_still_asked_for(resumed, release):
    game = resumed(f"{release}-scatter-awaited")
    answer(game, dice(3, arrow=0))
    assert game.state.arriving.arrival.landing.lead.centre == pytest.approx(at(18, 30).centre)


@RELEASES
def test_saves_that_were_half_rolled_are_finished(resumed, release):
    game = resumed(f"{release}-saves-half-rolled")
    assert game.state.procedure.question.d6 == 2
    answer(game, dice(6, 1))
    assert (game.state.procedure, game.state.calls[-1].topic) == (None, "outcome")


@RELEASES
def test_an_open_fault_is_still_open_and_can_be_mended(resumed, release):
    game = resumed(f"{release}-fault-open")
    assert [fault.unit for fault in game.state.faults] == [2]
    game.submit(Sight(tracks=(Track(4, at(32, 18), (0,)),)))
    assert game.state.faults == []


@RELEASES
def test_rings_that_were_half_placed_are_finished(resumed, release):
    game = resumed(f"{release}-rings-half-placed")
    (lead, *_), waiting = game.state.models_of(3), len(game.state.models_of(3, "reserve"))
    x, y = (each / 25.4 for each in lead.footprint.centre)
    game.submit(Sight(tracks=tuple(Track(90 + n, at(x - 1.01 + n * 2.02, y), (0,)) for n in range(waiting))))
    assert (len(game.state.models_of(3)), game.state.arriving, game.state.faults) == (3, None, [])


def test_a_jump_that_was_undone_is_in_neither_past_games_nor_the_report(referee, tmp_path):
    with closing(GameFile(KEPT / "0.2.0-jump-undone.game")) as file:
        assert file.summary().round == 1
    referee("replay", KEPT / "0.2.0-jump-undone.game", "--report", tmp_path / "report.html")
    assert "Round 3" not in (tmp_path / "report.html").read_text()


def test_a_tap_made_after_resuming_can_be_undone(resumed):
    game = resumed("0.2.0-saves-half-rolled")
    answer(game, dice(6, 1))
    game.submit(Undo(agreed=True))
    assert game.state.counts.undos == 1
