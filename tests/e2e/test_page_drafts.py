"""Text on the board's page that is not stored yet."""

import pytest
from playwright.sync_api import expect

from browser import Board

pytestmark = pytest.mark.parametrize("board", ["local"], indirect=True)


@pytest.mark.parametrize("is_new", [True, False])
def test_a_long_title_is_told_and_not_cut(board, page, is_new):
    board.fill(1)
    board.open()
    (board.button("New task") if is_new else board.card(1)).click()
    board.field("Title").clear()
    page.keyboard.insert_text("x" * 653)
    warning = page.locator("dialog[open] .error")
    expect(warning).to_have_text("The title has 653 characters, and the limit is 500.")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("653 characters")
    expect(board.field("Title")).to_have_value("x" * 653)

    # Each of these is one character to the board, and two to JavaScript.
    board.field("Title").fill("🛒" * 500)
    expect(warning).to_be_hidden()
    page.keyboard.press("Enter")
    expect(board.card(2 if is_new else 1)).to_contain_text("🛒" * 500)


def second_tab(board):
    other = Board(board.world, board.page.context.new_page(), board.url, None)
    other.page.goto(board.page.url)
    return other


@pytest.mark.parametrize(("sent", "left"), [("Half", ""), ("Half a thought", ""), ("Another", "Half")])
def test_a_sent_comment_is_no_draft_in_another_tab(board, page, sent, left):
    board.fill(1)
    board.open()
    board.card(1).click()
    board.field("Comment").fill("Half")

    other = second_tab(board)
    expect(other.field("Comment")).to_have_value("Half")
    other.field("Comment").clear()
    other.field("Comment").fill(sent)
    other.button("Add comment").click()

    expect(board.details.locator(".history")).to_contain_text(sent)
    expect(board.field("Comment")).to_have_value(left)
    page.reload()
    expect(board.field("Comment")).to_have_value(left)


def test_a_sent_task_or_field_is_no_draft_in_another_tab(board, page):
    board.open()
    board.button("New task").click()
    board.field("Title").fill("Cart")
    second_tab(board).button("Add to backlog").click()
    expect(board.field("Title")).to_have_value("")

    board.button("Close").click()
    board.card(1).click()
    board.field("Description").fill("With VAT")
    second_tab(board).button("Save").click()
    expect(board.details.locator(".actions:visible")).to_have_text(["Add comment"])
    expect(board.field("Description")).to_have_value("With VAT")


@pytest.mark.parametrize("label", ["Title", "Description", "Assignee", "Tracker", "Waits for", "Comment"])
def test_a_card_shows_that_it_has_unsaved_text(board, page, label):
    board.fill(2, "Done")
    board.open()
    board.card(1).click()
    board.field(label).fill("2")
    page.keyboard.press("Escape")
    expect(board.card(1)).to_contain_text("Unsaved text")
    page.reload()
    expect(board.card(1)).to_contain_text("Unsaved text")
    expect(board.card(2)).not_to_contain_text("Unsaved text")

    board.card(1).click()
    board.field(label).press("Control+Enter")
    page.keyboard.press("Escape")
    expect(board.card(1)).not_to_contain_text("Unsaved text")


def test_line_endings_are_no_unsaved_text(board, page):
    board.task("create", "Cart", "--description", "One\r\nTwo")
    board.open()
    board.card(1).click()
    board.field("Description").press("x")
    expect(board.button("Save")).to_be_visible()
    board.field("Description").press("Backspace")
    expect(board.button("Save")).to_have_count(0)
