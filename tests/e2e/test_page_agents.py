"""The Agents view and the counts in the header, with agents that the real hooks report."""

import json
import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from browser import MARKUP, PHONE
from conftest import eventually
from drive_claude import run_session

on_server = pytest.mark.parametrize("board", ["server"], indirect=True)

RECORD_NOTIFICATIONS = """
window.shown = [];
window.Notification = class extends Notification {
  constructor(title, options) {
    super(title, options);
    shown.push(`${title}: ${options.body}`);
  }
  close() {
    shown.push(`closed ${this.body}`);
  }
};
"""


def expect_rows(board, *patterns):
    expect(board.page.locator("#sessions li")).to_have_text([re.compile(pattern) for pattern in patterns])


def expect_counts(board, *texts):
    expect(board.page.locator("#summary button:visible")).to_have_text(list(texts))


def write_file(world, session):
    call = {"tool_name": "Write", "tool_input": {"file_path": str(world.repo / "a.txt")}}
    world.run(
        "workban", "hook", "guard", stdin=json.dumps({"session_id": session, "hook_event_name": "PreToolUse"} | call)
    )


def test_a_session_is_followed_from_its_prompt_to_its_end(board, page):
    world = board.world
    with (world.repo / ".workban.toml").open("a") as config:
        config.write('\n[guard]\nmode = "warn"\n')
    board.open()
    board.button("Agents").click()
    expect(page.locator("#sessions")).to_have_text("No agent is live.")

    world.hook("state", "UserPromptSubmit")
    expect_rows(board, r"^Working .* dev · shop · Claude Code No task Unguarded$")
    write_file(world, "s1")
    expect_rows(board, "No task 1 unchecked write$")

    board.task("create", MARKUP, "--start", "--session", "s1")
    world.hook("state", "PermissionRequest")
    expect_rows(board, f"^Needs approval .* 1 {re.escape(MARKUP)} 1 unchecked")
    expect(page).to_have_title("(1) Needs approval · shop · workban")

    board.task("move", "1", "testing")
    world.hook("usage", "Stop")
    expect_rows(board, r"^Waiting .*\(Testing\)")
    page.locator("#sessions").get_by_role("link").click()
    expect(board.field("Title")).to_have_value(MARKUP)

    world.hook("usage", "SessionEnd")
    expect(page).to_have_title("shop · workban")
    expect_counts(board)


@pytest.mark.parametrize("board", ["local"], indirect=True)
def test_a_real_client_is_listed_as_guarded(board):
    world = board.world
    listing = {"name": "Bash", "input": {"command": "workban usage flush && workban sessions"}}
    session = run_session(world.repo, [listing], home=world.home, path=[str(world.bin)])
    assert re.search(r"shop .* claude +working for .* guarded ", session.tool_results[0]["content"])

    def states():
        return [found["state"] for found in json.loads(world.run("workban", "sessions", "--json"))]

    eventually(states, ["ended"])


@on_server
def test_all_projects_count_with_approvals_first_and_ones_own_on_top(board, page):
    board.open()
    ada = board.join("ada")
    site = ada.in_repo("site")
    site.run("workban", "task", "create", "Logo", "--start", "--session", "asks")
    site.hook("state", "PermissionRequest", "asks")
    site.hook("usage", "Stop", "waits")
    board.world.hook("state", "UserPromptSubmit")

    expect_counts(board, "1 needs approval", "1 waiting", "1 working")
    expect(page).to_have_title("(1) Needs approval · shop · workban")
    expect(page.get_by_label("Project", exact=True).locator("option")).to_have_text(["shop", "site (1 needs approval)"])
    for each in (board, ada):
        each.button("Agents").click()
    expect_rows(board, "^Needs approval .* ada · site", "^Working .* dev · shop", "^Waiting .* ada · site")
    expect_rows(ada, "^Needs approval .* ada · site", "^Waiting .* ada · site", "^Working .* dev · shop")

    page.get_by_role("checkbox", name="Mine", exact=True).check()
    expect_rows(board, "^Working .* dev · shop")
    board.button("Close").click()
    expect_counts(board, "1 working")
    expect(page).to_have_title("shop · workban")
    page.get_by_label("Project", exact=True).select_option("site")
    expect(page).to_have_title("site · workban")
    expect_counts(board, "1 working")

    ada.page.get_by_role("link", name="1 Logo").click()
    expect(ada.field("Title")).to_have_value("Logo")
    expect(ada.page).to_have_title("(1) Needs approval · site · workban")

    guest = board.join("guest", "--project", "shop")
    expect_counts(guest, "1 working")


def test_a_count_lists_its_agents_and_leads_to_their_cards(board, page):
    board.start("Cart", "s1", "waiting")
    board.start("Tax", "s2")
    board.report("s3", "waiting")
    board.open()

    board.button("2 waiting").click()
    expect_rows(board, "1 Cart", "No task")
    page.reload()
    expect_rows(board, "1 Cart", "No task")
    board.button("Show their cards").click()
    board.expect_cards(1)
    board.button("2 waiting").press("Enter")
    board.expect_cards(2, 1)


@on_server
def test_an_agent_of_another_project_is_reached_by_its_link_which_keeps_mine(board, page):
    site = board.in_repo("site")
    site.run("workban", "task", "create", "Logo", "--start", "--session", "s1")
    site.run("workban", "state", "report", "waiting", "--session", "s1")
    board.open()
    page.goto(f"{page.url}&person=dev")

    board.button("1 waiting").click()
    expect_rows(board, "1 Logo")
    expect(board.button("Show their cards")).to_have_count(0)
    page.get_by_role("link", name="1 Logo").click()
    expect(page).to_have_url(re.compile("project=site&task=1&person=dev"))


@on_server
def test_a_session_without_hooks_and_one_on_an_old_version_are_marked(board, page):
    board.task("create", "Cart", "--start", "--session", "no-hooks")
    report = {"session": "old", "state": "waiting", "at": datetime.now(UTC).isoformat()}
    route = f"{board.url.split('?')[0]}api/v1/projects/shop/states"
    assert page.request.post(route, data=report, headers={"Authorization": f"Bearer {board.token}"}).ok
    board.open()

    board.button("Agents").click()
    expect_rows(board, "^Waiting .* No task Old version$", "^No report yet .* 1 Cart Unguarded$")


@on_server
def test_the_browser_notifies_on_request_of_ones_own_approvals(board, page):
    def expect_shown(*texts):
        page.wait_for_function("(texts) => JSON.stringify(shown) === JSON.stringify(texts)", arg=list(texts))

    page.add_init_script(RECORD_NOTIFICATIONS)
    page.context.grant_permissions(["notifications"])
    board.open()
    site = board.join("ada").in_repo("site")
    board.world.hook("state", "PermissionRequest", "unasked")
    expect_counts(board, "1 needs approval")
    expect_shown()

    board.button("Agents").click()
    page.get_by_label("Notify me").check()
    expect_shown("Notifications are on: Keep a tab with the board open.")
    board.button("Close").click()
    page.reload()
    expect_counts(board, "1 needs approval")

    site.hook("state", "PermissionRequest", "of ada")
    board.task("create", "Cart", "--start", "--session", "s1")
    board.world.hook("state", "PermissionRequest")
    expect_counts(board, "3 need approval")
    asked = "Claude Code needs approval: shop: 1 Cart"
    expect_shown(asked)
    write_file(board.world, "s1")
    expect_shown(asked, "closed shop: 1 Cart")

    board.button("Agents").click()
    page.get_by_label("Notify me").uncheck()
    board.world.hook("state", "PermissionRequest")
    expect_rows(board, *["^Needs approval"] * 3)
    expect_shown(asked, "closed shop: 1 Cart")


@pytest.mark.parametrize("board", ["local"], indirect=True)
def test_a_browser_that_refuses_to_notify_is_named(board, page):
    page.context.grant_permissions([])
    board.open()
    board.button("Agents").click()
    page.get_by_label("Notify me").click()
    expect(page.locator("#error")).to_contain_text("does not allow notifications")
    expect(page.get_by_label("Notify me")).not_to_be_checked()


@pytest.mark.parametrize("board", ["local"], indirect=True)
def test_the_view_says_when_it_is_not_live_and_recovers(board, page):
    board.report("s1", "working")
    board.open()
    board.button("Agents").click()
    expect_rows(board, "^Working")

    page.route("**/activity*", lambda route: route.abort())
    expect(page.locator("#agents .error")).to_contain_text("Not live")
    assert page.locator("#summary").evaluate("it => getComputedStyle(it, '::after').content") == '"not live"'
    board.report("s1", "waiting")
    page.unroute_all()
    expect_rows(board, "^Waiting")
    expect(page.locator("#agents .error")).to_be_hidden()


@pytest.mark.parametrize("board", ["local"], indirect=True)
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_view_fits_a_phone_and_keeps_the_focus(board, page, scheme):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    for index, state in enumerate(["needs-approval", "working", "waiting", "aborted"]):
        board.start(f"{state} {'x' * 80}", f"s{index}", state)
    board.open()
    board.button("Agents").click()

    link = page.locator("#sessions").get_by_role("link", name="2 working")
    link.focus()
    board.report("s0", "ended")
    expect_rows(board, "^Aborted", "^Waiting", "^Working")
    expect(link).to_be_focused()
    board.report("s0", "needs-approval")
    expect(page.locator("#sessions li")).to_have_count(4)
    assert page.locator("#agents").evaluate("it => it.scrollWidth <= it.clientWidth")
    board.expect_accessible()
