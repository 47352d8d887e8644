"""Each button on a card does what it says, and can be undone, whether or not the follower still has its rivals."""

import pytest

from referee.dashboard.view import view
from referee.game.commands import AddRule, Assign, GiveOrder, JumpTo, Muster, Ready, SetPause, Undo
from tests.referee.game.conftest import COMMAND
from tests.support.games import INCH, Table

SQUAD, MOB, TERMINATORS, SCOUTS = 1, 5, 9, 10
REACTION = "Move 6 when an enemy ends a move"


class Evening(Table):
    """Four units of two a side, and two of Blue's in Reserve. It is round 2, and Blue's first unit has moved."""

    def __init__(self, rules="w10"):
        super().__init__(rules=rules)
        for side, name in enumerate(("Squad", "Mob")):
            for n in range(4):
                self.unit(f"{name} {n + 1}", side, (8 + 14 * n, 8 + 32 * side), (9.5 + 14 * n, 8 + 32 * side))
        for name in ("Terminators", "Scouts"):
            self.unit(name, 0, reserve=(INCH,) * 2, rules=("Deep Strike",))
        self.do(JumpTo(round=2, side=0, phase="movement"))
        self.forward(SQUAD, 5)

    def forward(self, unit, inches):
        step = -inches if self.state.units[unit].side else inches
        places = ((model.track.id, model.footprint) for model in self.state.models_of(unit))
        self.move(**{f"t{track}": (at.x / 25.4, at.y / 25.4 + step) for track, at in places})

    def forget_the_rivals(self):
        for paused in ("by_players", ""):
            self.do(SetPause(paused=paused))

    @property
    def cards(self):
        return [(call["title"], call["text"]) for call in view(self.state)["rulings"]]

    @property
    def buttons(self):
        return {each["label"]: each["command"] for call in view(self.state)["rulings"] for each in call["answers"]}

    def press(self, label):
        self.do(COMMAND.validate_python(self.buttons[label]))

    @property
    def story(self):
        acts = sorted((act.turn.index, act.unit, act.kind, act.unlisted) for act in self.state.acts.values())
        models = sorted((model.unit or 0, model.status) for model in self.state.models.values())
        return self.turn, acts, models, [call.text for call in self.state.standing.values() if call.asks]


@pytest.fixture
def reacted():
    (table := Evening()).forward(MOB, 3)
    assert table.last.text == 'Moved 3" out of turn. Does an ability allow it?'
    return table


@pytest.mark.parametrize(("label", "side"), [(REACTION, 0), ("Allow it this once", 0), ("No: the turn had changed", 1)])
def test_an_answer_can_be_undone_and_given_again(reacted, label, side):
    queried = reacted.story
    for _ in range(2):
        reacted.press(label)
        assert (reacted.turn, reacted.buttons, reacted.broken) == ((2, side, "movement"), {}, set())
        reacted.do(Undo())
        assert reacted.story == queried


def test_a_game_that_is_ended_with_a_query_open_is_still_shown(reacted):
    reacted.do(JumpTo(round=2, side=0, phase="over"))
    assert "No: the turn had changed" not in reacted.buttons
    reacted.press("Allow it this once")
    assert (reacted.state.phase, reacted.buttons) == ("over", {})


@pytest.mark.parametrize("answer", ["Allow it this once", "naming the ability"])
def test_a_query_is_answered_after_its_unit_has_moved_again(reacted, answer):
    for unit in (2, 3, 4, 6, 7, MOB, 8):
        reacted.forward(unit, 5.9)
    reacted.forget_the_rivals()
    assert [*reacted.buttons] == ["Allow it this once"]
    reacted.press(answer) if answer in reacted.buttons else reacted.do(AddRule(unit=MOB, rule=REACTION))
    assert (reacted.last.text, reacted.buttons, reacted.broken) == ('Moved 3" out of turn', {}, set())


def test_undoing_a_second_reading_of_a_muddled_round_brings_back_the_first():
    table = Evening()
    for unit in (4, 3, MOB, SQUAD, 6, MOB, 8, SQUAD, 7):
        table.forward(unit, 3)
    queried = table.story
    table.press("Extra Move")
    table.do(Undo())
    assert table.story == queried


@pytest.mark.parametrize("rivals_are_lost", [False, True])
@pytest.mark.parametrize(("label", "faults"), [("It is legal", 0), ("It is a fault", 1)])
def test_a_doubtful_fault_is_settled_either_way(label, faults, rivals_are_lost):
    table = Evening()
    for unit in (MOB, 6, 7, 8):
        table.forward(unit, 4)
    table.forget_the_rivals()
    table.forward(MOB, 4)
    card = view(table.state)["rulings"][-1]
    assert (card["text"], card["passes_because"]) == (
        'Moved 8", 2" over the 6" allowed, unless an ability allows it',
        "",
    )
    if rivals_are_lost:
        table.forget_the_rivals()
    table.press(label)
    assert (len(table.state.faults), "It is legal" in table.buttons) == (faults, False)


def test_only_abilities_that_the_move_needs_are_offered():
    (table := Evening()).forward(2, 6.7)
    table.do(COMMAND.validate_python(view(table.state)["rulings"][-1]["other_readings"][0]["command"]))
    assert [*table.buttons] == ["Allow it", "+1 Move", "+2 Move"]


@pytest.mark.parametrize(("order", "inches", "offered"), [("first_fire", 3, []), ("march", 19, ["+1 Move", "+2 Move"])])
def test_no_ability_is_offered_for_another_order_or_for_dice_that_are_not_rolled(game, order, inches, offered):
    table = game("li", (10, 10), phase="orders")
    table.do(GiveOrder(unit=2, order=order))
    table.do(Ready())
    table.move(t2=(10, 10 + inches))
    assert [each["label"] for each in view(table.state)["rulings"][-1]["answers"]] == ["Allow it", *offered]


@pytest.mark.parametrize("rivals_are_lost", [False, True])
def test_one_model_hands_a_whole_arrival_to_another_unit_and_undo_hands_it_back(rivals_are_lost):
    table = Evening()
    track, _ = table.put((20, 24), (21.5, 24))
    misread = table.story
    assert (table.model(track).unit, table.last.amber) == (TERMINATORS, True)
    if rivals_are_lost:
        table.forget_the_rivals()
    table.do(Assign(models=(table.model(track).id,), unit=SCOUTS))
    assert table.cards[1:] == [("Blue's Scouts", "Deep Strike. That was its move")]
    assert (len(table.state.models_of(SCOUTS)), table.state.squad(TERMINATORS).in_reserve) == (2, True)
    table.do(Undo())
    assert table.story == misread
    assert "Blue's Scouts" not in dict(table.cards)


def test_a_move_goes_with_the_only_model_that_made_it():
    (table := Evening()).move(t4=(33, 9))
    table.forget_the_rivals()
    table.do(Assign(models=(table.model(4).id,), unit=3))
    assert (table.did(2), dict(table.cards).get("Blue's Squad 2")) == ([], None)


@pytest.mark.parametrize("rivals_are_lost", [False, True])
def test_a_unit_that_was_deployed_under_the_wrong_name_changes_places_with_the_one_in_reserve(rivals_are_lost):
    table = Evening()
    if rivals_are_lost:
        table.forget_the_rivals()
    table.do(Assign(models=[model.id for model in table.state.models_of(SQUAD)], unit=TERMINATORS))
    assert (table.did(TERMINATORS), len(table.state.models_of(TERMINATORS))) == ([], 2)
    assert (len(table.state.models_of(SQUAD, "reserve")), table.state.losses) == (2, (0, 0))


def test_a_unit_whose_bases_nobody_claimed_in_deployment_has_not_arrived():
    table = Table(rules="w10")
    table.put()
    listed = [{"name": name, "models": 2, "base": "25.4", "move_inches": move} for name, move in (("A", 6), ("B", 8))]
    table.do(Muster(side=0, units=listed))
    table.put((10, 8), (11.5, 8))
    table.do(JumpTo(round=1, side=0, phase="movement"))
    table.move(t1=(10, 13), t2=(11.5, 13))
    table.do(Assign(models=[model.id for model in table.state.models_of(None)], unit=1))
    assert (table.did(1), table.last.text) == (["normal"], 'Moved 5" of 6" allowed')
