from playwright.sync_api import expect

from tests.support.missions import tournament
from tests.support.pages import LAPTOP, PHONE, choose, is_whole, press, says


def test_secondaries_and_command_points_are_scored_by_a_tap_and_shown_on_the_stream(served, browse):
    link = served(tournament([(33, 22)], [(58, 42)], round=1)).link()
    page, overlay = browse(link, LAPTOP), browse(f"{link}?overlay", LAPTOP)
    for card in ("Centre Ground", "No Prisoners"):
        choose(page, "Draw a card for Blue", card)
        says(overlay, "#secondaries", card)
    expect(page.locator("#secondaries .met")).to_have_text(["✓ met as things stand"])
    is_whole(page, "secondaries", "#score")
    press(page, "Score 5 for Centre Ground", "Blue spends a command point", "Red gains a command point")
    expect(overlay.locator("#score .command-points")).to_have_text(["0 CP", "2 CP"])
    expect(overlay.get_by_role("button")).to_have_count(0)
    is_whole(overlay, "secondaries-overlay", "#score", "#secondaries")
    page.set_viewport_size({"width": PHONE[0], "height": PHONE[1]})
    is_whole(page, "secondaries")
    press(page, "Score 4 for No Prisoners")
    says(overlay, "#secondaries", "Secondaries: 9")
    says(overlay, "#score .points", "9")
    choose(page, "Draw a card for Blue", "Beacon")
    choose(page, "Beacon: Which unit?", "Squad 0")
    says(page, "#secondaries span[aria-hidden]", "Squad 0")
    press(page, "take back")
    says(overlay, "#secondaries", "Secondaries: 5")
    is_whole(page, "secondaries-picked")
