"""The board's page on a phone, upright and sideways."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.parametrize("board", ["server"], indirect=True)

SMALL_TARGETS = """() => {
    const within = document.querySelector("dialog[open]") ?? document;
    return [...within.querySelectorAll("a, button, select, textarea, input:not([type=checkbox])")]
        .filter(it => it.checkVisibility() && Math.min(it.offsetWidth, it.offsetHeight) < 44)
        .map(it => it.outerHTML);
}"""


@pytest.mark.parametrize(("width", "height"), [(320, 568), (390, 844), (568, 320), (844, 390)])
def test_a_phone_has_room_for_cards_and_targets_for_a_finger(board, page, width, height):
    def check():
        assert page.evaluate(SMALL_TARGETS) == []
        assert page.evaluate("document.documentElement.scrollWidth") == width

    page.set_viewport_size({"width": width, "height": height})
    for index, state in enumerate(["needs-approval", "working", "waiting", "aborted"]):
        board.start(f"A task whose agent is {state}", f"s{index}", state)
    board.spend("s0", "claude-sonnet-4-5", 12_345_678)
    board.task("edit", "1", "--after", "2", "--ref", "https://example.com/7")
    board.fill(120)
    board.fill(1, "Done")
    board.open()

    assert page.locator("#columns").bounding_box()["y"] < height / 3
    for button in page.locator("#jumps button, .top > button").filter(visible=True).all():
        expect(button).to_be_in_viewport(ratio=1)
    check()
    board.button("Done 1").click()
    expect(board.card(125)).to_be_in_viewport(ratio=0.99)

    board.card(125).press("Shift+ArrowLeft")
    expect(board.button("Undo")).to_be_in_viewport(ratio=1)
    columns = page.locator("#columns").bounding_box()
    assert page.locator("#result").bounding_box()["y"] >= columns["y"] + columns["height"] - 1
    check()

    place = board.button("Menu").bounding_box()
    board.button("Menu").click()
    assert board.button("Menu").bounding_box() == place
    expect(board.button("Sign out")).to_be_in_viewport(ratio=1)
    page.get_by_label("Search", exact=True).fill("needs-approval")
    board.expect_cards(1)
    expect(page.locator("#result")).to_be_hidden()
    assert page.locator("#columns").bounding_box()["height"] > height / 3
    check()
    board.expect_accessible()
    board.button("Menu").click()

    board.card(1).click()
    cost = board.details.locator("td:last-child")
    cost.evaluate("it => it.closest('.table').scrollIntoView({block: 'center'})")
    expect(cost).to_be_in_viewport(ratio=0.99)
    check()
    board.button("Close").click()
    for view, link in (("Agents", "#sessions a"), ("Costs", "#cost-tables a")):
        board.button(view).click()
        expect(page.locator(link).first).to_be_visible()
        check()
        board.button("Close").click()

    board.button("New task").click()
    check()
    board.field("Title").fill("Cart")
    board.field("Waits for").fill("zz")
    board.button("Add to backlog").click()
    expect(page.locator("#error")).to_be_visible()
    button = board.button("Add to backlog").bounding_box()
    assert button["y"] + button["height"] <= page.locator("#error").bounding_box()["y"] + 1


def test_the_narrowest_phone_shows_the_projects_name(board, page):
    board.in_repo("site").run("workban", "task", "create", "Logo")
    page.set_viewport_size({"width": 320, "height": 568})
    board.open()
    room = page.locator("#projects").evaluate("it => it.clientWidth - 2 * parseFloat(getComputedStyle(it).paddingLeft)")
    assert room >= 60
