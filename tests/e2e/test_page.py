"""Planning on the board's page, in headless Chromium."""

import re
import sqlite3

import pytest
from playwright.sync_api import expect

from browser import MARKUP, PHONE
from conftest import eventually


def test_a_task_is_created_moved_and_kept_current(board, page):
    board.open()
    board.button("New task").click()
    board.field("Title").fill("Cart")
    board.field("Priority").select_option("High")
    board.field("Assignee").fill("ada")
    board.button("Add to backlog").click()
    expect(board.card(1, "Backlog")).to_contain_text("1 CartHighFor ada")

    board.card(1).drag_to(board.column("Testing"))
    expect(board.card(1, "Testing")).to_be_focused()
    eventually(lambda: board.stored(1, "status"), "testing")

    board.task("start", "1", "--session", "s1")
    board.report("s1", "working")
    expect(board.card(1, "In Progress")).to_contain_text(re.compile("Working.*Claude Code"))
    expect(page.locator("#user")).to_have_text("Signed in as dev")


def test_every_field_is_edited_in_place(board, page):
    board.fill(3)
    board.open()
    board.card(3).click()

    board.field("Title").fill("Cart")
    page.keyboard.press("Enter")
    board.field("Description").fill("With\nVAT")
    board.details.locator("[data-field=description]").get_by_role("button", name="Save").click()
    board.field("Priority").select_option("Urgent")
    for label, text in [("Assignee", "ada"), ("Tracker", "SHOP-7"), ("Waits for", "1, #2")]:
        board.field(label).fill(text)
        page.keyboard.press("Enter")
    board.button("Stop waiting for task 1").click()

    wanted = {
        "title": "Cart",
        "description": "With\nVAT",
        "priority": "urgent",
        "assignee": "ada",
        "ref": "SHOP-7",
        "after": [2],
    }
    eventually(lambda: {name: board.stored(3, name) for name in wanted}, wanted)
    expect(board.button("Save")).to_have_count(0)

    page.keyboard.press("Escape")
    expect(board.card(3)).to_be_focused()
    expect(board.card(3)).to_contain_text("3 CartUrgentWaits for 2For ada")
    board.expect_cards(1, 2, 3)


def test_the_whole_board_is_searched_and_the_view_is_in_the_address(board, page):
    board.fill(60)
    board.task("edit", "59", "--description", "Größe", "--priority", "low", "--assign", "ada")
    board.task("edit", "60", "--description", "Größe")
    board.task("archive", "1")
    board.open()

    page.keyboard.press("/")
    page.keyboard.type("GRÖSSE")
    board.expect_cards(60, 59)
    page.get_by_label("Show priority").select_option("Low")
    board.expect_cards(59)
    page.get_by_label("Show person").select_option("ada")

    page.reload()
    board.expect_cards(59)
    expect(page.get_by_label("Search")).to_have_value("GRÖSSE")
    expect(page.get_by_label("Show person")).to_have_value("ada")
    page.go_back()
    page.go_back()
    board.expect_cards(60, 59)

    board.button("Clear filters").click()
    page.get_by_label("Archived").check()
    board.expect_cards(1)


def test_each_task_has_a_link(board, page):
    board.fill(2)
    board.task("edit", "2", "--after", "1")
    board.open()

    other = page.context.new_page()
    other.goto(board.card(2).get_attribute("href"))
    expect(other.get_by_role("textbox", name="Title")).to_have_value("Backlog 2")
    other.get_by_role("link", name="Task 1").click()
    expect(other.get_by_role("textbox", name="Title")).to_have_value("Backlog 1")
    other.go_back()
    expect(other.get_by_role("textbox", name="Title")).to_have_value("Backlog 2")

    other.goto(other.url.replace("task=2", "task=99"))
    expect(other.locator("#error")).to_contain_text("there is no task 99")


def test_agents_that_wait_stand_out_in_any_column(board, page):
    board.start("Earlier", "s1")
    board.task("done", "1")
    board.start("Reviewed", "s1", "needs-approval")
    board.task("move", "2", "testing")
    board.start("Asked", "s2", "waiting")
    board.start("Busy", "s3")
    board.fill(55, "Testing")
    board.open()

    first = board.column("Testing").locator(".card").first
    expect(first).to_contain_text(re.compile("2 Reviewed.*Needs approval"))
    expect(page.locator(".card[data-state=needs-approval]")).to_have_count(1)
    expect(page).to_have_title("(1) Needs approval · shop · workban")

    board.button("1 waiting").click()
    board.button("Show their cards").click()
    board.expect_cards(3)
    board.report("s1", "ended")
    expect(page).to_have_title("(1) Waiting · shop · workban")


def test_a_silent_agent_and_a_tasks_commits_are_shown(board, page):
    board.start("Cart", "s1")
    board.world.run("git", "commit", "-q", "--allow-empty", "-m", "Add a cart")
    board.spend("s1", "a-model", 1)
    with sqlite3.connect(max(board.world.home.rglob("*.sqlite"), key=lambda path: "/.git/" not in str(path))) as file:
        earlier = "since = since - :age, reported_at = reported_at - :age, heard_at = heard_at - :age"
        file.execute(f"UPDATE sessions SET {earlier}", {"age": 1_200_000})
    board.open()

    expect(board.card(1)).to_contain_text("Silent 20 min")
    expect(board.button("1 silent")).to_be_visible()
    board.card(1).click()
    expect(board.details.locator(".commits")).to_have_text(board.world.run("git", "rev-parse", "HEAD")[:12])


def test_a_move_and_an_archive_are_undone(board, page):
    board.fill(1)
    board.open()
    board.card(1).press("Shift+ArrowRight")
    expect(page.locator("#result")).to_contain_text("Moved task 1 to In Progress")
    page.keyboard.press("z")
    expect(board.card(1, "Backlog")).to_be_focused()

    page.keyboard.press("Enter")
    board.button("Archive").click()
    board.expect_cards()
    board.button("Undo").click()
    board.expect_cards(1)
    assert not board.stored(1, "archived")

    board.button("Testing").click()
    expect(board.button("Undo")).to_be_visible()
    board.task("done", "1")
    board.button("Undo").click()
    expect(page.locator("#error")).to_contain_text("has been moved since")
    assert board.stored(1, "status") == "done"


def test_users_text_stays_text(board, page):
    board.task("create", MARKUP, "--description", MARKUP, "--assign", MARKUP, "--ref", MARKUP)
    board.task("start", "1", "--session", MARKUP)
    board.task("comment", "1", MARKUP)
    board.spend(MARKUP.replace("/", ""), MARKUP.replace("/", ""), 1)
    board.open()
    expect(board.card(1)).to_contain_text(f"1 {MARKUP}For {MARKUP}")
    board.button("Costs").click()
    page.get_by_label("Group").select_option("By model")
    expect(page.locator("#cost-tables")).to_contain_text("<img src=x")
    page.keyboard.press("Escape")

    board.card(1).click()
    expect(board.field("Description")).to_have_value(MARKUP)
    expect(board.details.locator(".prose")).to_have_text([MARKUP])
    assert page.locator("img[src=x], b").count() == 0

    link = page.locator("#tracker-link")
    for ref in ["javascript:alert(1)", "https://example.com/7", " JavaScript://example.com/%0A1", "//example.com"]:
        board.field("Tracker").fill(ref)
        page.keyboard.press("Enter")
        expect(board.field("Tracker")).to_have_value(ref.strip())
        expect(board.button("Save")).to_have_count(0)
        if ref.startswith("https:"):
            expect(link).to_have_attribute("href", ref)
        else:
            expect(link).to_be_hidden()


@pytest.mark.parametrize(("size", "scheme"), [({"width": 1280, "height": 720}, "light"), (PHONE, "dark")])
def test_each_screen_fits_and_is_accessible(board, page, size, scheme):
    def check():
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
        for dialog in page.locator("dialog[open]").all():
            assert dialog.evaluate("it => it.scrollWidth <= it.clientWidth")
        board.expect_accessible()

    page.set_viewport_size(size)
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    board.task("create", "x" * 400, "--priority", "urgent", "--assign", "y" * 200, "--ref", "https://example.com/7")
    for index, state in enumerate(["needs-approval", "working", "waiting", "aborted"]):
        board.start(state, f"s{index}", state)
    board.task("edit", "1", "--after", "2")
    board.task("edit", "2", "--priority", "high")
    board.spend("s0", "claude-sonnet-4-5", 1000)

    page.goto(board.url.split("#")[0])
    expect(page.locator(".screen:visible")).to_have_count(1)
    check()
    page.goto("about:blank")
    board.open()
    expect(board.card(1)).to_be_in_viewport(ratio=1)
    check()

    for name, shown in [("New task", "#create"), ("Costs", ".total")]:
        board.button(name).click()
        expect(page.locator(shown)).to_be_visible()
        check()
        board.button("Close").click()

    board.card(1).click()
    board.field("Description").fill("A draft")
    check()
    board.details.get_by_role("link", name="Task 2").click()
    expect(board.field("Title")).to_have_value("needs-approval")
    board.button("Done").click()
    check()
    board.button("Stop the agent").click()
    expect(board.button("Undo")).to_be_in_viewport(ratio=1)
    check()
