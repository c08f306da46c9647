"""The board's page when answers are slow or lost, and when it is open twice. None depends on the kind of board."""

import pytest
from playwright.sync_api import expect

from conftest import eventually

pytestmark = pytest.mark.parametrize("board", ["server"], indirect=True)


def test_a_stopped_agent_has_a_way_back_after_a_lost_reply_and_by_dragging(board, page):
    board.start("Cart", "s1")
    board.open()

    board.lose_replies()
    board.card(1).press("Shift+ArrowLeft")
    board.button("Stop the agent").click()
    expect(board.button("Try again")).to_be_visible()
    assert board.stored(1, "session") is None
    board.deliver_replies()
    board.button("Try again").click()
    expect(board.button("Undo")).to_be_visible()

    board.card(1, "Backlog").drag_to(board.column("In Progress"))
    eventually(lambda: board.stored(1, "session"), "s1")


def test_a_card_that_is_out_of_date_still_warns(board, page):
    board.fill(1)
    board.open()
    board.stop_updates()
    board.task("start", "1", "--session", "s1")

    board.card(1, "Backlog").drag_to(board.column("On Hold"))
    expect(page.get_by_role("alertdialog")).to_contain_text("This stops")
    assert board.stored(1, "status") == "in-progress"


def test_a_comment_that_was_given_up_can_be_made_again(board, page):
    board.fill(1)
    board.open()
    board.card(1).click()
    board.lose_replies()
    board.field("Comment").fill("Retested")
    board.button("Add comment").click()
    expect(page.locator("#error")).to_be_visible()
    board.deliver_replies()

    board.field("Comment").clear()
    board.field("Comment").fill("Retested")
    board.button("Add comment").click()
    expect(board.details.locator(".prose")).to_have_text(["Retested", "Retested"])


def test_a_slow_refresh_does_not_bring_back_text_from_before_a_save(board, page):
    board.fill(2)
    board.open()
    board.card(1).click()
    expect(board.details).to_be_visible()

    slow = []
    page.route("**/tasks/1?*", lambda route: slow.append((route, route.fetch())), times=1)
    board.task("comment", "2", "This makes the page refresh")
    while not slow:
        page.wait_for_timeout(100)

    board.field("Description").fill("Saved")
    page.keyboard.press("Control+Enter")
    expect(board.button("Save")).to_have_count(0)

    route, response = slow[0]
    board.stop_updates()
    with page.expect_response("**/columns*"):
        route.fulfill(response=response)
    assert board.field("Description").input_value() == "Saved"


def test_two_quick_choices_of_a_status_both_count(board, page):
    board.fill(1)
    board.open()
    board.card(1).click()
    expect(board.details).to_be_visible()

    page.evaluate("for (const it of ['done', 'backlog']) document.querySelector(`#statuses [value=${it}]`).click()")
    expect(page.locator("#result")).to_contain_text("Moved task 1 to Backlog")
    assert [entry["kind"] for entry in board.stored(1, "history")] == ["created", "moved", "moved"]


def test_a_task_from_another_tab_leaves_this_tabs_draft(board, page):
    board.open()
    board.button("New task").click()
    board.field("Title").fill("First idea")

    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_role("textbox", name="Title").fill("Second")
    other.keyboard.press("Enter")
    expect(other.locator(".card")).to_have_count(1)

    page.reload()
    expect(board.field("Title")).to_have_value("First idea")
