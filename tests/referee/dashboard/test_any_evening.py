"""Players press buttons, restart the referee in other ways, and move, replace and delete its files. Nothing is lost."""

import os
import shutil
import tempfile
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from referee.dashboard.view import view
from referee.game.commands import SetLeeway, SetRules
from referee.record.game_file import GameFile
from referee.record.replay import Replay
from referee.rules.core.house import HouseRules
from referee.session.play.game import LiveGame
from referee.session.remembered.memory import Choices, data_folder, remember, saved_armies
from tabletop.errors import BadInputError
from tabletop.shapes import Base
from tabletop.tracks import Track
from tests.support.games import SIZE, at
from tests.support.mishaps import MISHAPS
from tests.support.referees import Referee, table_options
from tests.support.waiting import until

EVENINGS = int(os.environ.get("EVENINGS", "2"))  # give more for a longer search
LONG = settings(max_examples=EVENINGS, stateful_step_count=15, phases=[Phase.generate])
STOPS = ["kill", "Ctrl+C"]
COMMANDS = ["the same", "with --game", "with no table", "with another table"]
BIKES = {"name": "Bikes", "models": 2, "base": "75x42", "move_inches": 12}
OURS, THEIRS = (HouseRules.model_validate({"core": {"pile_in": pile_in}}) for pile_in in (2, 5))


def facts(shown):
    units = [(unit["name"], unit["on_table"] + unit["reserve"]) for unit in shown["units"]]
    return shown["game"]["rules"], [*shown["game"]["off"]], shown["leeway"], shown["round"], shown["phase"], units


def facts_in(path):
    """Read from a copy, since a referee keeps others out of its file."""
    with suppress(OSError, BadInputError), tempfile.TemporaryDirectory() as folder:  # noqa: SIM117
        with closing(GameFile(Path(shutil.copy(path, folder)))) as file:
            return facts(view(Replay(file).latest))
    return None


@dataclass
class Wanted:
    """What the players have chosen."""

    rules: str = "w10"
    leeway: str = "friendly"
    off: frozenset[str] = frozenset()


class AnyEvening(RuleBasedStateMachine):
    folder: Path

    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp(dir=self.folder))
        os.environ["XDG_DATA_HOME"] = str(self.home / "data")
        self.table, self.wanted, self.games, self.numbers = table_options(self.home), Wanted(), {}, iter(range(1, 999))
        remember(rules="w10", house=OURS)
        self.begin(*self.table)
        self.referee.post("armies", name="Ours", units=[BIKES])

    def start(self, *words):
        self.referee = Referee(*words, "--lan")

    def new_place(self):
        return Path(tempfile.mkdtemp(dir=self.home)) / "ours.game"

    def the_new_file(self):
        (path,) = {*data_folder().glob("game-*.game")} - {*self.games, *data_folder().glob("*-replaced-*")}
        return path

    def begin(self, *words):
        """A new game is played by the remembered rules."""
        self.start(*words)
        assert facts(self.state)[:3] == (self.wanted.rules, sorted(self.wanted.off), self.wanted.leeway)
        self.join(self.the_new_file(), words)

    def play_on_in(self, path):
        self.start(*(words := ("--camera", "ours", "--game", path)))
        assert facts(self.state) == self.games[path]
        self.join(path, words)

    def join(self, path, words):
        self.path, self.began_with = path, words
        self.phone = httpx.URL(self.referee.get("join")[0]["link"]).params["token"]
        self.notes_the_game()

    def notes_the_game(self):
        self.games[self.path] = facts(self.state)
        shutil.copy2(self.path, self.home / "earlier")

    @property
    def state(self):
        return self.referee.get("state")

    def press(self, do, **fields):
        if self.state["paused"]:
            self.referee.press("set_pause", paused="")
        self.referee.press(do, **fields)
        self.games[self.path] = facts(self.state)

    @rule()
    def move_on(self):
        if self.state["game"]["moving_on"] not in (None, "End the game"):
            self.press("next_phase")

    @rule(undone=st.booleans())
    def change_the_leeway(self, undone):
        leeway = "friendly" if self.state["leeway"] == "tournament" else "tournament"
        self.press("set_leeway", leeway=leeway)
        if undone:
            self.press("undo", agreed=True)
        else:
            self.wanted.leeway = leeway

    @rule(name=st.sampled_from(["LI-C-4", "LI-C-5"]), undone=st.booleans())
    def switch_a_rule(self, name, undone):
        on = name in self.state["game"]["off"]
        self.press("switch_rule", rule=name, on=on)
        if undone:
            self.press("undo", agreed=True)
        else:
            self.wanted.off = self.wanted.off - {name} if on else self.wanted.off | {name}

    @rule()
    def field_the_army_misread_and_save_it_again(self):
        if not self.state["units"]:
            self.press("set_leeway", leeway=self.wanted.leeway)
            self.referee.post("muster", side=0, units=[BIKES])
            self.referee.see(*(Track(n, at(4 * n, 5, Base.parse(b))) for n, b in ((1, "75x36"), (2, "75x42"))))
        units = [row["unit"] for row in self.referee.get("muster?side=0")]
        self.referee.post("armies?replacing=true", name="Ours", units=units)
        self.games[self.path] = facts(self.state)

    @rule(mishap=st.sampled_from(list(MISHAPS)))
    def the_file_meets_with_a_mishap(self, mishap):
        if "folder" in mishap and self.path.parent == data_folder():  # that would be the players forgetting everything
            mishap = "deleted"
        MISHAPS[mishap](self.path, self.home / "earlier")
        until(lambda: facts_in(self.path) == self.games[self.path], patience_s=10)
        self.notes_the_game()

    @rule(how=st.sampled_from(STOPS), command=st.sampled_from(COMMANDS))
    def restart(self, how, command):
        self.referee.stop(how)
        if command == "the same":
            self.start(*self.began_with)
        elif command == "with --game":
            self.start("--game", self.path)
        elif command == "with no table":
            self.start("--camera", "ours")
        else:
            self.start(*self.table, "--bases", 32 + next(self.numbers))
            self.games[self.the_new_file()] = facts(self.state)
        if "preparing" in self.state or command == "with another table":
            self.referee.post("games/interrupted")
        assert facts(self.state) == self.games[self.path]
        assert self.referee.ask("state", self.phone).json()["viewer"]["side"] == 0

    @rule(how=st.sampled_from(STOPS))
    def move_the_file_while_it_is_stopped(self, how):
        self.referee.stop(how)
        moved = self.path.rename(self.new_place())
        self.games[moved] = self.games.pop(self.path)
        self.play_on_in(moved)

    @rule()
    def take_up_a_friends_game(self):
        self.referee.stop()
        with closing(GameFile(self.path)) as ours, closing(GameFile(path := self.new_place(), writing=True)) as file:
            file.save_setup({name: content for name, content in ours.setup().items() if name != "armies.json"})
            with closing(LiveGame(file, SIZE)) as game:
                game.submit(SetRules(rules="w11", house=THEIRS))
                game.submit(SetLeeway(leeway="tournament"))
                self.games[path] = facts(view(game.state))
        self.play_on_in(path)

    @rule(rules=st.sampled_from([None, "w10", "w11"]))
    def put_it_away_and_begin_another(self, rules):
        self.referee.post("setup/put-away")
        self.referee.stop("Ctrl+C")
        self.wanted.rules = rules or self.wanted.rules
        self.begin(*self.table, "--bases", 32 + next(self.numbers), *(["--rules", rules] if rules else []))

    @invariant()
    def the_choices_and_the_army_are_as_the_players_left_them(self):
        kept = Choices.recalled()
        assert Wanted(kept.rules, kept.leeway, frozenset(kept.house.core.off)) == self.wanted
        assert kept.house.core.pile_in == OURS.core.pile_in
        ((army,), _) = saved_armies().all()
        assert [(str(unit.base), unit.guessed) for unit in army.units] == [("75x42", ())]

    def teardown(self):
        self.referee.stop()
        assert {path: facts_in(path) for path in self.games} == self.games


@pytest.fixture
def evening(tmp_path):
    return type("AnyEvening", (AnyEvening,), {"folder": tmp_path})


def test_any_evening_loses_nothing(evening):
    run_state_machine_as_test(evening, settings=LONG)


def test_an_evening_with_every_kind_of_restart(evening):
    """Chance alone may leave one out."""
    with ExitStack() as stack:
        stack.callback((night := evening()).teardown)
        night.field_the_army_misread_and_save_it_again()
        night.switch_a_rule("LI-C-4", undone=False)
        for how, command in zip(["kill", "Ctrl+C"] * 2, COMMANDS, strict=True):
            night.restart(how, command)
            night.field_the_army_misread_and_save_it_again()
        night.take_up_a_friends_game()
        night.switch_a_rule("LI-C-5", undone=False)
        night.change_the_leeway(undone=True)
        night.the_file_meets_with_a_mishap("its folder renamed")
        night.put_it_away_and_begin_another(rules=None)
        night.the_choices_and_the_army_are_as_the_players_left_them()
