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


def test_archiving_an_awaited_task_warns_and_marks_those_that_wait(board, page):
    board.fill(4)
    for number in ["2", "3", "4"]:
        board.task("edit", number, "--after", "1")
    board.task("done", "4")
    board.open()
    ada = board.join("ada")

    page.get_by_label("Search").fill("#1")
    board.expect_cards(1)
    board.card(1).click()
    board.button("Archive").click()
    expect(page.get_by_role("alertdialog")).to_contain_text("Tasks 2, 3 wait for it")
    board.button("Keep it").click()
    assert not board.stored(1, "archived")

    board.button("Archive").click()
    board.button("Archive anyway").click()
    expect(ada.card(2)).to_contain_text("Waits for archived 1")
    ada.card(3).click()
    expect(ada.details.locator(".awaited")).to_contain_text("Task 1 (archived)")

    board.button("Restore").click()
    expect(ada.card(2)).to_contain_text("Waits for 1")
