"""The page in play, as it is read from across the table."""

import io
from dataclasses import replace
from itertools import combinations

import pytest
from PIL import Image
from playwright.sync_api import expect

from referee.dashboard.access import SEATS
from referee.game.commands import Arrive, JumpTo, Muster, Sight
from tabletop.shapes import inches
from tabletop.tracks import Track
from tests.referee.game.test_real_armies import listed, match
from tests.support.games import INCH, Table, at, block, dice, strike
from tests.support.pages import BARS, LAPTOP, PHONE, RULING, choose, is_whole, press, says, tap

SCREENS = {"television": (1920, 1080), "laptop": (1366, 768), "phone": (390, 844), "phone on its side": (844, 390)}
ACTIVITY = """
  window.activity = { heartbeats: 0, timers: 0, changes: 0, fetches: 0 };
  const counts = { setTimeout: "timers", setInterval: "timers", requestAnimationFrame: "timers", fetch: "fetches" };
  for (const [name, count] of Object.entries(counts)) {
    const real = window[name];
    window[name] = (...given) => (activity[count]++, real(...given));
  }
  const everything = { subtree: true, childList: true, attributes: true, characterData: true };
  new MutationObserver(() => activity.changes++).observe(document, everything);
  window.EventSource = class extends EventSource {
    constructor(address) {
      super(address);
      this.addEventListener("message", () => console.log(++activity.heartbeats));
    }
  };
"""


@pytest.fixture
def table():
    """A crowd of units, and five models that have gone much too far, one at a time."""
    table = Table(block("ruin", 28, 28, 34, 34), rules="w10")
    table.unit("Intercessors", 0, *[(10 + 2 * n, 5) for n in range(5)])
    for n in range(6):
        table.unit(f"Warriors of the {n + 1}th", 1, (27 + 1.5 * n, 36))
    table.do(JumpTo(round=1, side=0, phase="movement"))
    for n in range(5):
        table.move(**{f"t{n + 1}": (10 + 2 * n, 20 + n / 10)})
    return table


def boxes(page, selector):
    return page.locator(selector).evaluate_all("all => all.map((each) => each.getBoundingClientRect().toJSON())")


def overlap(a, b):
    return a["left"] < b["right"] and b["left"] < a["right"] and a["top"] < b["bottom"] and b["top"] < a["bottom"]


def test_on_any_screen_the_table_and_the_fault_are_in_view_and_no_label_overprints(table, served, browse):
    page = browse(served(table).link())
    says(page, "#rulings .lead", "Illegal")
    for name, (width, height) in SCREENS.items():
        page.set_viewport_size({"width": width, "height": height})
        page.reload()
        for part in ("#table", "#awaited", "#rulings .lead p", "#rulings .lead button"):
            expect(page.locator(part).first).to_be_in_viewport(ratio=0.95)
        labels = boxes(page, "#overlay text")
        assert len(labels) >= 6, name
        assert not any(overlap(*pair) for pair in combinations(labels, 2)), name
        assert page.evaluate("document.documentElement.scrollWidth") == width, name


def test_a_fault_of_five_models_is_one_card_one_line_and_one_figure(table, served, browse):
    assert sum(call.is_fault and call.topic == "move" for call in table.state.calls) > 1
    page = browse(served(table).link())
    expect(page.locator("#overlay .arrow.illegal")).to_have_count(5)
    expect(page.locator("#rulings p", has_text="allowed")).to_have_count(1)
    expect(page.locator("#overlay text.illegal")).to_have_count(1)


def test_a_tapped_unit_shows_its_reach_and_likely_acts_and_five_points_are_one_tap(table, served, browse):
    table.do(JumpTo(round=1, side=1, phase="movement"))
    page = browse(served(table).link())
    press(page, "+5 points for Red")
    expect(page.locator("#score .side-1 .points")).to_have_text("5")
    tap(page, inches(27), inches(36))
    says(page, "#tapped", "This turn: nothing yet")
    expect(page.locator("#overlay .ground")).to_have_count(1)
    says(page, "#tapped .threats", "Intercessors")
    expect(page.locator("#overlay path.threat")).to_have_count(2)
    page.locator("#tapped").get_by_role("button", name="Advance").click()
    expect(page.locator("#step").get_by_label("1D6")).to_be_in_viewport()
    press(page, "Cancel", "Pause")
    says(page, "#awaited", "Paused")
    expect(page.locator("#tapped button, #score button, #rulings .buttons button")).to_have_count(0)


def test_the_stream_overlay_is_transparent_and_has_no_controls(table, served, browse):
    access = served(table, lan=True)
    page = browse(f"{access.link()}&overlay")
    expect(page.locator("#rulings .lead")).to_be_visible()
    expect(page.locator("#score")).to_be_visible()
    expect(page.locator(":is(button, select, a, #table):visible")).to_have_count(0)
    picture = Image.open(io.BytesIO(page.screenshot(omit_background=True))).convert("RGBA")
    assert picture.getpixel((picture.width // 2, picture.height // 2))[3] == 0


def test_a_link_from_an_earlier_run_shows_a_page_that_says_what_to_do(table, served, browse):
    access = served(table, lan=True)
    page = browse(f"http://127.0.0.1:{access.port}/?token={access.tokens[SEATS['red']][::-1]}", SCREENS["phone"])
    expect(page.get_by_role("heading")).to_have_text("Scan the code again")
    assert "sans-serif" in page.evaluate("getComputedStyle(document.body).fontFamily")


def test_a_reading_a_profile_a_wall_tokens_and_the_mission_are_changed_on_the_page(served, browse):
    table = Table(rules="w10")
    table.unit("Ours", 0, (10, 10))
    table.unit("Theirs", 1, (10, 22.5))
    table.do(JumpTo(round=1, side=0, phase="movement"))
    table.move(t1=(10, 14))
    table.do(Sight(tracks=(Track(9, at(12, 14), flat=True),)))
    page = browse(served(table).link())
    page.locator("#overlay .base.side-0").click()
    says(page, "#tapped .charges", "7+ (58%)")
    is_whole(page, "tapped")
    page.get_by_label("What Blue's Ours did").select_option(label="Advance")
    says(page, "#rulings .lead", "Advanced 4")
    press(page, "Edit Ours")
    page.get_by_label("Move, inches").fill("2")
    is_whole(page, "unit-form")
    press(page, "Save the unit")
    says(page, "#units .side-0", 'Move 2"')
    says(page, "#rulings .lead", "needs a 2+")

    page.get_by_label("Actions on the table").select_option(label="Draw a ruin's wall")
    for asked, x in (("one end", 30), ("other end", 36)):
        says(page, "#awaited", asked)
        tap(page, inches(x), inches(30))
    expect(page.locator("#overlay .terrain")).to_have_count(1)

    press(page, "Use the token as an objective")
    says(page, "#score .side-0", "holds 1")
    page.get_by_text("Points for objectives").click()
    press(page, "Add a way to score")
    page.get_by_label("At the end of").select_option(label="Movement")
    page.get_by_label("From round").fill("1")
    is_whole(page, "mission")
    press(page, "Score this way")
    says(page, "#mission", "the referee scores them")
    press(page, "End Movement")
    expect(page.locator("#score .side-0 .points")).to_have_text("5")
    says(page, "#rulings .lead", "Blue scores")
    press(page, "take back")
    expect(page.locator("#rulings")).not_to_contain_text("Blue scores")
    expect(page.locator("#score .side-0 .points")).to_have_text("0")


def leads_in_amber(page):
    edge = page.locator("#rulings .lead").evaluate("card => getComputedStyle(card).borderLeftColor")
    red, green, blue = map(int, edge.removeprefix("rgb(").removesuffix(")").split(","))
    return red > green > blue


def test_a_move_that_outruns_its_throw_is_amber_and_not_green(served, browse):
    table = Table(rules="w10")
    table.unit("Theirs", 1, (30, 30))
    table.unit("Ours", 0, (10, 10))
    table.do(JumpTo(round=2, phase="movement"))
    table.throw(2)
    table.move(t2=(10, 20))
    page = browse(served(table).link())
    says(page, "#rulings", "the last throw was 2")
    assert leads_in_amber(page)


def test_a_note_of_what_the_referee_cannot_tell_is_amber(served, browse):
    table = match("w10", *(listed(name, 0, waiting=3, rules=("Deep Strike",)) for name in ("First", "Second")))
    table.put((10, 10), (11.2, 10), (10, 11.2))
    page = browse(served(table).link())
    says(page, "#rulings .lead", "This may be Blue's Second")
    assert leads_in_amber(page)


def test_two_units_that_stand_together_are_not_offered_as_one(served, browse):
    table = Table(rules="w10")
    table.put()
    units = [{"name": name, "models": 2, "base": "25.4", "move_inches": 6} for name in ("First", "Second")]
    table.do(Muster(side=0, units=units))
    table.put((10, 5), (12, 5), (14, 5), (16, 5))
    page = browse(served(table).link())
    says(page, "#claim", "Circle one unit's bases")
    is_whole(page, "claim")
    expect(page.locator("#claim button")).to_have_text(["Not a model"])


def test_a_scatter_is_drawn_and_a_hit_is_one_tap(served, browse):
    table = Table()
    table.unit("Theirs", 1, (30, 40))
    table.unit("Ours", 0, reserve=(INCH,) * 4, rules=("Deep Strike",))
    table.do(JumpTo(round=2, phase="movement"))
    strike(table, (20, 20), dice(4, arrow=0))
    page = browse(served(table, dice_note="A die is too small to read.").link())
    says(page, "#settings", "too small to read")
    says(page, "#awaited", '" towards ')
    expect(page.locator("#overlay .landing")).to_have_count(1)
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Undo", "It is a Hit")
    says(page, "#awaited", "3 more")
    expect(page.locator("#overlay .ground")).to_have_count(1)


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_dice_do_not_push_a_ruling_off_the_screen_and_lands_here_is_beside_its_spot(served, browse, size):
    table = Table()
    table.unit("Theirs", 1, (30, 40))
    table.unit("Others", 0, (50, 10))
    table.unit("Ours", 0, reserve=(INCH,) * 4, rules=("Deep Strike",))
    table.do(JumpTo(round=2, phase="movement"))
    table.move(t2=(50, 14))
    table.throw(1, 2, 3, 4, 5, 6, 6, 6)
    access = served(table, dice_note="A 12 mm die spans 14 pixels.")
    page = browse(access.link(), size)
    says(page, "#throw", "8 dice")
    is_whole(page, "throw", *BARS, *RULING)
    access.game.submit(Arrive(unit=3, way="deep_strike"))
    access.game.submit(Sight(tracks=(Track(9, at(20, 0.9)),)))
    page.get_by_label("1D6").fill("1")
    is_whole(page, "dice-wanted", *BARS, "#step button", "#rulings .lead .said")
    expect(page.locator("#step")).not_to_contain_text("pixels")
    page.get_by_label("Arrow, degrees").fill("0")
    press(page, "Use these")
    expect(page.get_by_text("Lands here")).to_be_visible()
    is_whole(page, "landing", *BARS, *RULING)
    assert not overlap(*boxes(page, "#overlay .landing"), *boxes(page, "#overlay text:has-text('Lands here')"))


def test_in_a_melee_no_name_is_on_an_enemy_and_floors_are_shown(served, browse):
    table = Table(replace(block("ruin", 40, 30, 48, 38), floors=(inches(3),)), rules="w10")
    for rank in range(4):
        table.unit(f"Rank {rank}", rank % 2, *[(18 + 1.1 * n, 20 + 1.1 * rank) for n in range(5)])
    table.do(Sight(tracks=(Track(99, replace(at(44, 34), z=inches(3))),)))
    page = browse(served(table).link(), LAPTOP)
    says(page, "#overlay .terrain-label", 'ruin, floor at 3"')
    says(page, "#overlay .storey", '3"')
    for side in (0, 1):
        names, enemies = boxes(page, f"#overlay text.side-{side}"), boxes(page, f"#overlay .base.side-{1 - side}")
        assert len(names) == 2 and not any(overlap(name, base) for name in names for base in enemies)
    page.locator("#overlay .base.side-0").first.click()
    says(page, "#tapped", "Engaged")
    is_whole(page, "melee", *BARS)


def test_an_idle_page_sets_no_timer_and_changes_nothing(table, served, browse):
    """Heartbeats alone reach it. Each puts off the timer that would notice their silence."""
    page = browse(served(table).link(), script=ACTIVITY)
    says(page, "#rulings .lead", "Illegal")
    page.wait_for_event("console", lambda said: int(said.text) > 1)
    page.evaluate("() => { Object.assign(activity, { heartbeats: 0, timers: 0, changes: 0, fetches: 0 }); }")
    page.wait_for_event("console")
    assert page.evaluate("activity") == {"heartbeats": 1, "timers": 1, "changes": 0, "fetches": 0}


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_two_taps_say_who_sees_whom_and_a_third_shades_the_ground(served, browse, size):
    table = Table(block("ruin", 24, 20, 36, 26), rules="w11")
    table.unit("Ours", 0, (30, 10), (32, 10))
    table.unit("Behind", 1, (30, 36))
    table.unit("In the open", 1, (50, 12))
    table.do(JumpTo(round=1, side=0, phase="movement"))
    page = browse(served(table).link(), size)
    for target, drawn in (((30, 36), ".blocking"), ((50, 12), ".sight.legal")):
        for x, y in ((30, 10), target):
            tap(page, inches(x), inches(y))
        expect(page.locator(f"#overlay {drawn}")).to_have_count(1)
        is_whole(page, f"sight-{target[0]}", "#sight .large")
        press(page, "The other way round")
        says(page, "#sight", "\u2192 \u25cf Ours")
        page.keyboard.press("Escape")
    tap(page, inches(30), inches(10))
    choose(page, "Show danger", "Seen by the enemy")
    expect(page.locator("#overlay .shaded")).to_have_count(1)
    is_whole(page, "shaded")
