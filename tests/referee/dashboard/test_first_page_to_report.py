"""A game in each rule set, on a laptop and on a phone, from the first page to the report. The camera is a stand-in."""

from itertools import permutations

import pytest
from playwright.sync_api import expect

from referee.rules.systems.catalogue import SYSTEMS
from tabletop.shapes import inches
from tabletop.tracks import Track
from tests.support.games import at
from tests.support.pages import BARS, LAPTOP, PHONE, RULING, is_whole, press, says, tap
from tests.support.referees import Referee, table_options
from tests.support.waiting import until

ORDERS = list(permutations(range(3)))  # each of Blue's units charges in another
LANES = range(len(ORDERS))
BLUE_Y, RED_Y = 10, 15.5  # inches: a charge that every game allows, and too far apart to be engaged


def track(side, lane, model, y):
    return Track(1 + 100 * side + 10 * lane + model, at(4 + 10 * lane + 1.2 * model, y, error=1), (side,))


def enter_the_armies(page, screen):
    for side, name in enumerate(("Blue", "Red")):
        press(page, f"{name}'s army")
        for lane in LANES:
            page.get_by_label("Or type a unit").fill(f"3 {('Squad', 'Mob')[side]} {'ABCDEF'[lane]}, 25mm, move 6")
            page.keyboard.press("Enter")
            expect(page.locator("#army .listed li")).to_have_count(lane + 1)
        is_whole(page, f"{screen}-army")
        press(page, "Use this army")
        expect(page.locator("#armies")).to_be_hidden()


def deploy(referee):
    for side, y in enumerate((BLUE_Y, RED_Y)):
        for lane in LANES:
            referee.see(*(track(side, lane, model, y) for model in range(3)))
            for group in referee.get("state")["unclaimed"]:
                referee.press("assign", models=group, unit=1 + side * len(LANES) + lane)


def follow_the_steps(referee, page, screen):
    """By the button that each has in the panel. Where these armies break the mission's rules, the players allow it."""
    step, objectives = page.locator("#step"), iter(range(5, 60, 10))
    while (state := referee.get("state"))["game"]["step"] or state["question"]:
        question = state["question"] or {"kind": None}
        says(page, "#awaited", state["awaited"])
        is_whole(page, f"{screen}-{state['phase']}-{question['kind']}", *BARS, "#step :is(button, input)")
        if state["rulings"]:
            is_whole(page, f"{screen}-{state['phase']}-{question['kind']}", *RULING)
        if question["kind"] == "dice":
            step.get_by_label("D6").fill("432"[: question["d6"]])
            if question["scatter"]:
                step.get_by_label("Arrow, degrees").fill("90")
            press(page, "Use these")
        elif question["kind"] == "point":
            tap(page, inches(next(objectives) if state["phase"] == "objectives" else 30), inches(40))
        elif question["kind"] == "number":
            step.get_by_role("spinbutton").fill("1000")
            press(page, "Use this")
        else:
            step.locator("button" if state["question"] else "button.primary").first.click()
        until(lambda seen=state["seen"]: referee.get("state")["seen"] > seen)


def correct_the_turn(page, screen, to):
    page.locator("#turn").click()
    is_whole(page, f"{screen}-turns", "#turns button")
    page.locator("#turns").get_by_role("button", name=to).click()
    expect(page.locator("#turns")).to_be_hidden()


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
@pytest.mark.parametrize("rules", SYSTEMS)
def test_a_game(browse, tmp_path, rules, size):
    system = SYSTEMS[rules]
    with Referee(*table_options(tmp_path)[:-2]) as referee:
        page = browse(referee.link, size)
        press(page, "Models are on the table already")
        page.get_by_label(system.name, exact=True).check()
        is_whole(page, f"{rules}-which-game")
        press(page, "Start the game")
        says(page, "#turn", "Setting up")
        referee.see(Track(999, at(30, 46)))
        referee.press("dismiss", models=[1])
        enter_the_armies(page, rules)
        deploy(referee)
        says(page, "#units li:last-child", "3 on the table")
        if len(system.setup) > 1:
            follow_the_steps(referee, page, rules)
        else:
            is_whole(page, f"{rules}-deployed", *BARS)
            press(page, "Start round 1")
        says(page, "#turn", "Round 1")

        # The players have lost count.
        correct_the_turn(page, rules, "Round 2" if system.alternating else "Round 2, Blue")
        says(page, "#turn", "Round 2" if system.alternating else "Round 2 \u25cf Blue")
        correct_the_turn(
            page, rules, next(each for each in ("Charge", "Assault", "Movement") if each.lower() in system.phases)
        )

        for lane, order in enumerate(ORDERS):
            for model in order:
                referee.see(track(0, lane, model, RED_Y - 1.02))
            says(page, "#rulings .lead", f"Squad {'ABCDEF'[lane]}")
            says(page, "#rulings .lead", "Charge")
            expect(page.locator("#rulings .open")).to_have_count(0)
        is_whole(page, f"{rules}-charged", *BARS, *RULING)
        assert [unit["done"] for unit in referee.get("state")["units"][: len(LANES)]] == [["Charge"]] * len(LANES)

        press(page, "+5 points for Blue")
        says(page, "#undo", "Blue's 5 points")
        referee.see(*(track(1, 0, model, RED_Y + 20) for model in range(3)))
        says(page, "#rulings .lead", "Illegal")
        is_whole(page, f"{rules}-fault", *BARS, *RULING)
        press(page, "Allow it")
        says(page, "#rulings .lead", "Allowed")

        correct_the_turn(page, rules, "End the game")
        follow_the_steps(referee, page, rules)
        says(page, "#turn", "Game over")
        is_whole(page, f"{rules}-over", *BARS, "#report .button")
        with page.expect_popup() as opened:
            press(page, "See the battle report")
        says(opened.value, "body", "Squad F")
        opened.value.set_viewport_size(page.viewport_size)
        is_whole(opened.value, f"{rules}-report")
        press(page, "Close the game", "Past games")
        says(page, "#step .army", "Squad A")
        is_whole(page, f"{rules}-past-games")
