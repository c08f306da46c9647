"""The page shows an agent under the title that the server gives it."""

import pytest
from playwright.sync_api import expect

AGENTS_ROUTE = "**/api/v1/agents*"


@pytest.fixture
def board_url(world):
    """The address of a board with one task, which a Claude Code session is running."""
    world.run("workban", "task", "create", "Cart", "--start", "--session", "s1")
    with world.listening("board", "--no-open") as url:
        yield url


def replace_list_of_agents(page, agents):
    body = {"items": agents, "next": None}
    headers = {"Workban-Version": "999.0.0"}
    page.route(AGENTS_ROUTE, lambda route: route.fulfill(json=body, headers=headers))


def test_a_card_shows_its_agents_title(board_url, page):
    page.goto(board_url)
    expect(page.locator(".card .agent")).to_have_text("Claude Code")


def test_the_title_comes_from_the_server(board_url, page):
    replace_list_of_agents(page, [{"name": "claude", "title": "Another <b>title</b>"}])
    page.goto(board_url)
    expect(page.locator(".card .agent")).to_have_text("Another <b>title</b>")


def test_an_unknown_agent_is_shown_under_its_name(board_url, page):
    replace_list_of_agents(page, [])
    page.goto(board_url)
    expect(page.locator(".card .agent")).to_have_text("claude")


def test_an_unknown_client_state_and_status_are_shown_as_they_are(board_url, page):
    def as_a_newer_server(route):
        response = route.fetch()
        if response.status == 204:  # Nothing has changed since the last poll.
            route.fulfill(response=response)
            return

        board = response.json()
        task = board["columns"][1]["tasks"][0]
        task.update(client="next", agent_state="constructor")
        reviewed = task | {"number": 2, "title": "Tax", "status": 'in "review"', "client": None}
        board["columns"].append({"status": reviewed["status"], "total": 1, "tasks": [reviewed]})
        route.fulfill(response=response, json=board)

    page.route("**/api/v1/projects/*/columns*", as_a_newer_server)
    page.goto(board_url)
    expect(page.locator(".card .agent")).to_have_text("next")
    expect(page.locator(".card .activity strong")).to_have_text("constructor")
    expect(page.get_by_role("region", name='in "review"').locator(".card")).to_contain_text("Tax")
    page.unroute_all(behavior="ignoreErrors")
