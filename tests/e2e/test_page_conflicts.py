"""Two people change one task on the board's page, and neither replaces the other's change unseen."""

import pytest
from playwright.sync_api import expect

from conftest import eventually

pytestmark = pytest.mark.parametrize("board", ["server"], indirect=True)


@pytest.fixture
def ada(board):
    """A second person, who has task 1 open."""
    board.fill(1)
    board.open()
    ada = board.join("ada")
    ada.card(1).click()
    return ada


def save(board, label, text):
    board.field(label).fill(text)
    board.field(label).press("Control+Enter")


def expect_choice(board, text):
    expect(board.details.locator(".conflict:visible")).to_have_text(
        f"Someone has changed this meanwhile. ada wrote:{text}"
    )
    expect(board.button("Save")).to_have_count(0)


def test_the_second_to_save_a_field_sees_who_wrote_what_and_chooses(board, ada):
    board.card(1).click()
    board.stop_updates()
    for label, field in [
        ("Title", "title"),
        ("Description", "description"),
        ("Assignee", "assignee"),
        ("Tracker", "ref"),
    ]:
        board.field(label).fill("Mine")
        save(ada, label, "Hers")
        eventually(lambda field=field: board.stored(1, field), "Hers")

        board.field(label).press("Control+Enter")
        expect_choice(board, "Hers")
        expect(board.field(label)).to_have_value("Mine")
        board.field(label).press("Control+Enter")
        assert board.stored(1, field) == "Hers"

        board.button("Replace with mine").click()
        expect(ada.field(label)).to_have_value("Mine")
        expect(ada.details.locator(".history")).to_contain_text(f'the {field} was "Hers" and is now "Mine"')


def test_text_that_was_typed_offline_replaces_nothing(board, page, ada):
    board.card(1).click()
    expect(board.details).to_be_visible()
    page.context.set_offline(True)
    save(board, "Description", "Mine")
    expect(page.locator("#error")).to_contain_text("cannot be reached")
    save(ada, "Description", "Hers")
    eventually(lambda: board.stored(1, "description"), "Hers")
    board.task("edit", "1", "--title", "A later change by another")

    page.context.set_offline(False)
    page.reload()
    expect_choice(board, "Hers")
    board.expect_accessible()
    board.button("Discard").click()
    expect(board.field("Description")).to_have_value("Hers")


def test_changes_of_different_fields_and_waits_are_no_conflict(board, ada):
    board.fill(3)
    board.card(1).click()
    expect(board.details).to_be_visible()
    board.stop_updates()
    save(ada, "Title", "Hers")
    save(ada, "Waits for", "2")
    eventually(lambda: board.stored(1, "after"), [2])

    save(board, "Waits for", "3")
    save(board, "Description", "Mine")
    board.field("Priority").select_option("High")
    board.field("Priority").select_option("Urgent")
    wanted = {"title": "Hers", "description": "Mine", "after": [2, 3], "priority": "urgent"}
    eventually(lambda: {name: board.stored(1, name) for name in wanted}, wanted)


def test_a_priority_is_not_replaced_unseen(board, page, ada):
    board.card(1).click()
    expect(board.details).to_be_visible()
    board.stop_updates()
    ada.field("Priority").select_option("Urgent")
    eventually(lambda: board.stored(1, "priority"), "urgent")

    board.field("Priority").select_option("Low")
    expect(page.locator("#error")).to_contain_text("ada has set the priority of task 1 to Urgent")
    assert board.stored(1, "priority") == "urgent"
    board.button("Set it to Low").click()
    expect(ada.field("Priority")).to_have_value("low")


@pytest.mark.parametrize("way", ["key", "drag", "button"])
def test_a_task_that_was_just_finished_is_not_reopened(board, page, ada, way):
    if way == "button":
        board.card(1).click()
        expect(board.details).to_be_visible()
    board.stop_updates()
    ada.button("Done").click()
    eventually(lambda: board.stored(1, "status"), "done")

    if way == "key":
        board.card(1, "Backlog").press("Shift+ArrowRight")
    elif way == "drag":
        board.card(1, "Backlog").drag_to(board.column("In Progress"))
    else:
        board.button("In Progress").click()
    expect(page.locator("#error")).to_contain_text("task 1 has been moved since by ada, and is in Done")
    expect(page.locator("[data-status=done] .card")).to_have_count(1)
    assert board.stored(1, "status") == "done"

    board.button("Move it anyway").click()
    eventually(lambda: board.stored(1, "status"), "in-progress")


def test_a_task_that_is_finished_during_a_drag_is_not_reopened(board, page, ada):
    board.card(1).hover()
    page.mouse.down()
    board.column("Testing").hover()
    ada.button("Done").click()
    expect(board.card(1, "Done")).to_be_visible()
    board.column("Testing").hover()
    page.mouse.up()
    expect(page.locator("#error")).to_contain_text("moved since by ada")
    assert board.stored(1, "status") == "done"


def test_another_persons_archive_is_not_taken_for_ones_own(board, page, ada):
    board.card(1).click()
    expect(board.details).to_be_visible()
    board.stop_updates()
    ada.button("Archive").click()
    expect(ada.button("Restore")).to_be_visible()

    board.button("Archive").click()
    expect(page.locator("#error")).to_contain_text("moved since by ada, and is in the archive")
    expect(board.button("Undo")).to_have_count(0)


def test_an_undo_without_a_connection_can_be_tried_again(board, page):
    board.start("Cart", "s1")
    board.open()
    board.card(1).click()
    board.button("Backlog").click()
    board.button("Stop the agent").click()
    expect(board.button("Undo")).to_be_visible()

    page.context.set_offline(True)
    board.button("Undo").click()
    expect(board.button("Try again")).to_be_visible()
    board.button("Close").click()
    page.context.set_offline(False)
    board.button("Try again").click()
    expect(page.locator("#result")).to_contain_text("Task 1 is back in In Progress")
    assert board.stored(1, "session") == "s1"
