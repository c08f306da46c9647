"""A double-click on the board's page is one action, whatever its first click brings up."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.parametrize("board", ["local"], indirect=True)


def middle_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def first_click(page, target):
    page.mouse.click(*middle_of(target))


def second_click(page, target):
    """The second half of a double-click, on what the first has brought up."""
    page.mouse.move(*middle_of(target))
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


def changes_before_a_last_one(board, number):
    """The page sends changes in order, so any stray one has arrived before this one."""
    board.field("Priority").select_option("Low")
    expect(board.details.locator(".history")).to_contain_text("priority")
    return [entry["kind"] for entry in board.stored(number, "history")][1:-1]


def test_a_card_only_opens(board, page):
    board.fill(1)
    board.open()
    first_click(page, board.card(1))
    second_click(page, board.button("Done"))
    assert changes_before_a_last_one(board, 1) == []


def test_save_only_saves(board, page):
    board.fill(1, "Testing")
    board.open()
    board.card(1).click()
    board.field("Title").fill("Cart")
    first_click(page, board.button("Save"))
    expect(board.button("Save")).to_have_count(0)
    second_click(page, board.button("Backlog"))
    assert changes_before_a_last_one(board, 1) == ["edited"]


def test_archive_does_not_restore(board, page):
    board.fill(1)
    board.open()
    board.card(1).click()
    first_click(page, board.button("Archive"))
    second_click(page, board.button("Restore"))
    assert changes_before_a_last_one(board, 1) == ["archived"]


def test_a_warning_is_not_answered(board, page):
    board.start("Cart", "s1")
    board.open()
    board.card(1).click()
    first_click(page, board.button("Done"))
    second_click(page, board.button("Stop the agent"))
    board.button("Leave it running").click()
    assert changes_before_a_last_one(board, 1) == ["started"]


def test_one_wait_goes(board, page):
    board.fill(3)
    board.task("edit", "3", "--after", "1", "--after", "2")
    board.open()
    board.card(3).click()
    first_click(page, board.button("Stop waiting for task 1"))
    expect(board.button("Stop waiting for task 1")).to_have_count(0)
    second_click(page, board.button("Stop waiting for task 2"))
    assert changes_before_a_last_one(board, 3) == ["edited", "edited"]
    assert board.stored(3, "after") == [2]


def test_two_taps_count_once_where_the_browser_does_not_number_them(board, page):
    board.fill(1)
    board.open()
    board.card(1).click()
    tap = """it => {
        it.dispatchEvent(new PointerEvent("pointerdown", {bubbles: true, pointerType: "touch"}));
        it.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true, detail: 1}));
    }"""
    expect(board.details).to_be_visible()
    page.evaluate(f"['testing', 'done'].map(it => document.querySelector(`#statuses [value=${{it}}]`)).forEach({tap})")
    assert changes_before_a_last_one(board, 1) == ["moved"]
    assert board.stored(1, "status") == "testing"


def test_a_double_click_still_selects_a_word(board, page):
    board.fill(1)
    board.open()
    board.card(1).click()
    board.field("Title").dblclick(position={"x": 20, "y": 20})
    page.keyboard.type("Cart")
    expect(board.field("Title")).to_have_value("Cart 1")


def test_a_held_key_acts_once(board, page):
    board.fill(1)
    board.open()
    board.card(1).focus()
    page.keyboard.down("Shift")
    for _ in range(3):
        page.keyboard.down("ArrowRight")
    page.keyboard.up("ArrowRight")
    page.keyboard.up("Shift")
    expect(page.locator("#result")).to_contain_text("to In Progress")

    board.card(1).click()
    board.button("Archive").focus()
    page.keyboard.down("Enter")
    expect(board.button("Restore")).to_be_focused()
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    assert changes_before_a_last_one(board, 1) == ["moved", "archived"]
