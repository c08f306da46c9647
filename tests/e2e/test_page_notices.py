"""What the board's page says, where, and for how long."""

import pytest
from playwright.sync_api import expect

from browser import Board, running_board

on_local = pytest.mark.parametrize("board", ["local"], indirect=True)


@on_local
@pytest.mark.parametrize("is_moved_in_dialog", [False, True])
def test_an_undo_does_not_reach_past_a_comment(board, page, is_moved_in_dialog):
    board.start("Cart", "s1")
    board.fill(1)
    board.open()
    if is_moved_in_dialog:
        board.card(1).click()
        board.button("Backlog").click()
    else:
        board.card(1).press("Shift+ArrowLeft")
    board.button("Stop the agent").click()
    expect(board.button("Undo")).to_be_visible()

    if not is_moved_in_dialog:
        board.card(2).click()
    board.field("Comment").fill("Noted")
    board.button("Add comment").click()
    expect(board.details.locator(".history")).to_contain_text("Noted")
    page.keyboard.press("Control+z")
    board.button("Close").click()
    page.keyboard.press("Control+z")

    # The page sends changes in order, so an undo would have arrived before this move.
    board.card(2).press("Shift+ArrowRight")
    expect(page.locator("#result")).to_contain_text("Moved task 2")
    assert (board.stored(1, "status"), board.stored(1, "session")) == ("backlog", None)


@on_local
def test_a_result_leaves_and_takes_its_undo_along(board, page):
    board.fill(2)
    board.open()
    board.card(1).press("Shift+ArrowRight")
    expect(board.button("Undo")).to_be_visible()
    expect(page.locator("#result")).to_be_hidden()

    page.keyboard.press("z")
    board.card(2).press("Shift+ArrowRight")
    expect(page.locator("#result")).to_contain_text("Moved task 2")
    assert board.stored(1, "status") == "in-progress"


@on_local
def test_an_error_stays_with_its_dialog(board, page):
    board.fill(1)
    board.open()
    board.card(1).click()
    board.field("Waits for").fill("99")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("there is no task 99")

    board.button("Close").click()
    board.button("New task").click()
    expect(page.locator("#create")).to_be_visible()
    expect(page.locator("#error")).to_be_hidden()


@on_local
def test_a_late_result_offers_no_undo_in_another_task(board, page):
    board.fill(2)
    board.open()
    held = []
    page.route("**/changes", lambda route: held.append(route), times=1)
    board.card(1).press("Shift+ArrowRight")
    board.card(2).click()
    expect(board.details).to_be_visible()
    while not held:
        page.wait_for_timeout(100)

    held[0].continue_()
    expect(page.locator("#result")).to_contain_text("Moved task 1")
    expect(board.button("Undo")).to_have_count(0)


@on_local
def test_one_stall_does_not_slow_the_polls_down_for_long(board, page):
    board.open()
    pauses = page.evaluate("""async () => {
        const { pauseAfter } = await import("./live.js");
        return [2000, 4000, 16000].map((last) => pauseAfter(performance.now() - 8000, last));
    }""")
    assert pauses == [4000, 8000, 30_000]


@on_local
def test_a_late_error_names_its_dialog(board, page):
    board.fill(1)
    board.open()
    board.card(1).click()
    held = []
    page.route("**/changes", lambda route: held.append(route))
    board.field("Waits for").fill("99")
    page.keyboard.press("Enter")
    board.button("Close").click()
    board.button("New task").click()
    while not held:
        page.wait_for_timeout(100)

    held[0].continue_()
    expect(page.locator("#error")).to_contain_text('That did not work in "Task 1": there is no task 99')


@on_local
@pytest.mark.parametrize("route", ["health", "columns*", "changes"])
def test_a_server_that_hangs_is_told(board, page, route):
    board.fill(1)
    board.open()
    held = []
    page.route(f"**/{route}", lambda request: held.append(request), times=1)
    if route == "health":
        page.reload()
    else:
        board.card(1).press("Shift+ArrowRight")

    waiting = page.get_by_text("Waiting for the server to answer").filter(visible=True)
    expect(waiting).to_have_count(1)
    while not held:
        page.wait_for_timeout(100)
    held[0].continue_()
    expect(waiting).to_have_count(0)


@on_local
def test_a_part_of_the_page_that_did_not_load_is_told(board, page):
    board.fill(1)
    page.route("**/fields.js", lambda route: route.abort(), times=1)
    board.open()
    expect(page.locator("#problem")).to_contain_text("a part of the page did not load")
    board.button("Reload").click()
    board.card(1).click()
    expect(board.field("Title")).to_have_value("Backlog 1")


def test_a_local_board_speaks_of_its_key(world, page):
    with running_board(world, "local") as (url, _):
        board = Board(world, page, url, None)
        board.fill(1)
        board.open()
        board.card(1).click()
        board.field("Comment").fill("Half a thought")

    with running_board(world, "local"):
        expect(page.locator("#problem .text")).to_have_text(
            "The board has been started again since, with a new key. What you type is kept."
        )
        board.button("Enter the key").click()
        for typed in [url, "größe"]:
            page.get_by_label("Address with the key").fill(typed)
            page.keyboard.press("Enter")
            expect(page.locator("#enter-key .error")).to_contain_text("that is not the board's present key")
