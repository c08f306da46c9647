"""The Backlog is in the order in which `claim` takes it, for whoever looks at it."""

import re

import pytest
from playwright.sync_api import expect


def expect_backlog(board, numbers, next_task):
    expect(board.column("Backlog").locator(".number")).to_have_text([str(number) for number in numbers])
    marked = board.page.locator(".card:has(.next) .number")
    expect(marked).to_have_text([str(next_task)] if next_task else [])


def test_claim_takes_the_cards_from_the_top(board):
    board.fill(5)
    board.task("edit", "1", "--priority", "urgent", "--after", "4")
    board.task("edit", "2", "--priority", "high", "--assign", "ada")
    board.task("edit", "3", "--priority", "low")
    board.open()

    def claim():
        return int(re.search(r"Started task (\d+)", board.task("claim"))[1])

    expect_backlog(board, [4, 5, 3, 1, 2], 4)
    assert claim() == 4
    expect_backlog(board, [5, 3, 1, 2], 5)
    board.task("done", "4")
    for numbers in ([1, 5, 3, 2], [5, 3, 2], [3, 2]):
        expect_backlog(board, numbers, numbers[0])
        assert claim() == numbers[0]
    expect_backlog(board, [2], None)


def test_the_next_task_is_on_top_of_a_full_column_and_no_filter_moves_its_mark(board, page):
    board.fill(60)
    for number in range(1, 52):
        board.task("edit", str(number), "--after", "60")
    board.open()
    expect(board.column("Backlog").locator(".card").first).to_contain_text("52 Backlog 52Next")

    page.get_by_label("Search").fill("59")
    expect_backlog(board, [59], None)


@pytest.mark.parametrize("board", ["server"], indirect=True)
def test_each_user_sees_their_own_order(board):
    board.fill(3)
    board.open()
    ada = board.join("ada")
    for each in (board, ada):
        expect_backlog(each, [1, 2, 3], 1)

    board.task("edit", "3", "--priority", "high", "--assign", "Ada")
    expect_backlog(ada, [3, 1, 2], 3)
    expect_backlog(board, [1, 2, 3], 1)

    board.task("edit", "1", "--assign", "ada")
    expect_backlog(board, [2, 3, 1], 2)
    expect_backlog(ada, [3, 1, 2], 3)
