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
