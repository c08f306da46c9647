"""Draws the board with made-up tasks: `python tests/e2e/screenshots.py BINARY DIR`."""

import json
import shutil
import sqlite3
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from browser import chromium
from conftest import World

# Title, status, agent, state, minutes in that status, thousands of tokens
TASKS = [
    ("Add a cart", "done", "claude", None, 2900, 1840),
    ("Upgrade the payment SDK", "done", "codex", None, 1500, 612),
    ("Round prices per line, not per order", "testing", "claude", "waiting", 95, 958),
    ("Import the old order history", "on-hold", "codex", None, 5800, 240),
    ("Retry failed webhooks with backoff", "in-progress", "codex", "waiting", 12, 187),
    ("Search products by name", "in-progress", "claude", "working", 3, 1260),
    ("Migrate sessions to the new table", "in-progress", "claude", "needs-approval", 1, 431),
    ("Send a receipt by email", "backlog", None, None, 300, 0),
    ("Show stock on the product page", "backlog", None, None, 200, 0),
    ("Rate-limit the login form", "backlog", None, None, 40, 0),
]
PLAN = [
    "10 --priority urgent",
    "9 --after 6",
    "8 --assign dev",
    "7 --priority high --ref https://tracker.example/SHOP-7",
]
PEOPLE = ["dev", "ada", "kim", "lou", "max"]
DAYS_OF_HISTORY = 21


def add_history(world):
    """Three weeks of tokens for each person, and a session of someone else that has no task."""
    for rank, person in enumerate(PEOPLE, 1):
        lines = []
        for age in range(1, DAYS_OF_HISTORY):
            at = datetime.now(UTC) - timedelta(days=age)
            usage = {"output_tokens": (3 + (age * rank) % 5) * 40_000 // rank}
            message = {"id": f"{person} {age}", "model": "claude-sonnet-4-5", "usage": usage}
            if at.isoweekday() <= 5:
                lines.append(json.dumps({"type": "assistant", "timestamp": at.isoformat(), "message": message}))
        transcript = world.home / f"{person}.jsonl"
        transcript.write_text("\n".join(lines) + "\n")
        world.run("workban", "usage", "report", "--session", person, "--transcript", transcript, USER=person)
    world.run("workban", "state", "report", "needs-approval", "--session", "ada", "--agent", "codex", USER="ada")


def fill(world):
    for number, (title, status, agent, state, minutes, thousands) in enumerate(TASKS, 1):
        world.run("workban", "task", "create", title, "--description", "Keep the public API as it is.")
        session = ["--session", f"session-{number}"]
        if agent:
            world.run("workban", "task", "start", str(number), *session, "--agent", agent)
            usage = {"input_tokens": 40 * thousands, "output_tokens": 20 * thousands}
            message = {
                "id": title,
                "model": "claude-sonnet-4-5",
                "usage": usage | {"cache_read_input_tokens": 940 * thousands},
            }
            transcript = world.home / f"{number}.jsonl"
            transcript.write_text(json.dumps({"type": "assistant", "message": message}))
            world.run("workban", "usage", "report", *session, "--transcript", transcript)
            world.run("workban", "state", "report", state or "ended", *session, "--agent", agent)
            world.run("workban", "task", "move", str(number), status)
        with sqlite3.connect(world.repo / ".git/workban/board.sqlite") as board:
            board.execute(
                "UPDATE tasks SET status_since = status_since - ? WHERE number = ?", (minutes * 60_000, number)
            )
            earlier = "UPDATE sessions SET since = since - ?, guarded = 1 WHERE session = ?"
            board.execute(earlier, (minutes * 60_000, session[1]))
    for edit in PLAN:
        world.run("workban", "task", "edit", *edit.split())


def main(binary, folder):
    with tempfile.TemporaryDirectory() as home:
        world = World(Path(home))
        shutil.copy(binary, world.bin / "workban")
        world.set_up()
        fill(world)
        add_history(world)
        with world.listening("board", "--no-open") as url, chromium() as browser:
            for name, width, height, scheme in [("board", 1360, 560, "light"), ("phone", 390, 780, "dark")]:
                page = browser.new_page(viewport={"width": width, "height": height}, color_scheme=scheme)
                page.goto(url)
                draw(page, folder, name)


def draw(page, folder, name):
    card = page.locator(".card[data-state=needs-approval]")
    page.locator("#summary button:visible").first.wait_for()
    card.scroll_into_view_if_needed()
    page.screenshot(path=folder / f"{name}.png", animations="disabled")

    card.click()
    page.locator(".history").wait_for()
    page.screenshot(path=folder / f"{name}-details.png", animations="disabled")

    board = page.url.split("&")[0]
    page.set_viewport_size(page.viewport_size | {"height": 800})
    for view, query, content in [("agents", "", "#sessions li"), ("costs", "&by=person", ".total")]:
        page.goto(f"{board}&dialog={view}{query}")
        page.locator(content).first.wait_for()
        page.locator("dialog[open]").screenshot(path=folder / f"{name}-{view}.png", animations="disabled")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
