"""What the board's page says of tasks that it shows no card for."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.parametrize("board", ["server"], indirect=True)


def test_a_person_without_a_loaded_card_is_in_the_menu(board, page):
    board.fill(55)
    board.task("edit", "55", "--assign", "grace")
    board.open()
    ada = board.join("ada")
    ada.button("New task").click()
    ada.field("Title").fill("Cart")
    ada.button("Add to backlog").click()

    menu = page.get_by_label("Show person")
    expect(menu.locator("option")).to_have_text(["Anyone's", "Mine (dev)", "grace", "ada"])
    expect(board.card(56)).to_have_count(0)
    menu.select_option("ada")
    board.expect_cards(56)


def test_a_search_says_that_its_match_is_archived(board, page):
    board.task("create", "Old cart")
    board.task("create", "Tax")
    board.task("archive", "1")
    board.open()
    page.get_by_label("Search").fill("cart")
    board.button("1 archived task matches").click()
    board.expect_cards(1)
    expect(page.locator("#archived-matches")).to_be_hidden()
