"""What the tests of the board's page share: a browser, a running board, and ways to fill it."""

import json
import re
import shutil
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

MARKUP = '<img src=x onerror="document.title=1"><b>Cart</b>'
PHONE = {"width": 360, "height": 700}
AXE = Path(__file__).resolve().parents[2] / "target/tools/npm/node_modules/axe-core/axe.min.js"


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@contextmanager
def running_board(world, kind):
    """Runs a local board or a server for the world's repo. Gives the page's address and the token to type."""
    if kind == "local":
        with world.listening("board", "--no-open") as url:
            yield url, None
        return

    token = world.run("workban", "token", "create", "dev").split()[0]
    with world.listening("serve", "--listen", "127.0.0.1:0") as server:
        world.run("workban", "login", server, "--token-stdin", stdin=token)
        world.run("workban", "init", "--server", server)
        yield world.run("workban", "board", "--no-open").split()[-1], token


class Board:
    """A board as its user has it: the page in a browser, and the commands in the repo."""

    def __init__(self, world, page, url, token):
        self.world, self.page, self.url, self.token = world, page, url, token
        self.details = page.locator("#details")

    def open(self):
        self.page.goto(self.url)
        if self.token:
            self.sign_in(self.token)
        expect(self.page.locator("#totals")).to_contain_text("tokens")

    def sign_in(self, token):
        self.page.get_by_label("Token", exact=True).fill(token)
        self.page.keyboard.press("Enter")

    def join(self, user, *token_options):
        """The same board of a server, open in another person's browser."""
        token = self.world.run("workban", "token", "create", user, *token_options).split()[0]
        other = Board(self.world, self.page.context.browser.new_page(), self.url, token)
        self.page.context.on("close", lambda _: other.page.close())
        other.open()
        return other

    def in_repo(self, project):
        """This user's own home, with a repo of another project on the same server."""
        home = self.world.home / f"home-of-{project}"
        home.mkdir()
        world = type(self.world)(home)
        (world.bin / "workban").symlink_to(self.world.bin / "workban")
        server = self.url.split("?")[0]
        world.run("workban", "login", server, "--token-stdin", stdin=self.token)
        world.run("workban", "init", "--server", server, "--project", project)
        return world

    def stop_updates(self):
        """From now on the page hears of no change, as between two of its polls."""
        polls = re.compile(r"/columns\?(?!after=)")
        self.page.route(polls, lambda route: route.fulfill(status=204, headers={"Workban-Version": "0"}))

    def task(self, *arguments, **options):
        return self.world.run("workban", "task", *arguments, **options)

    def fill(self, count, status="Backlog"):
        rows = "".join(f"{status} {index},{status}-{index},{status}\n" for index in range(1, count + 1))
        self.task("import", stdin=f"Title,ID,Status\n{rows}")

    def start(self, title, session, state="working"):
        self.task("create", title, "--start", "--session", session)
        self.report(session, state)

    def report(self, session, state):
        self.world.run("workban", "state", "report", state, "--session", session)

    def spend(self, session, model, tokens, days_ago=0):
        at = (datetime.now(UTC) - timedelta(days=days_ago)).isoformat()
        message = {"id": f"{session} {model} {at}", "model": model, "usage": {"input_tokens": tokens}}
        transcript = self.world.home / f"{session}-{model}-{days_ago}.jsonl"
        transcript.write_text(json.dumps({"type": "assistant", "timestamp": at, "message": message}) + "\n")
        self.world.run("workban", "usage", "report", "--session", session, "--transcript", transcript)

    def stored(self, number, field):
        return self.world.show(number)[field]

    def column(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def card(self, number, column=None):
        within = self.column(column) if column else self.page
        return within.locator(f'.card[data-number="{number}"]')

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label):
        """A field of the open dialog."""
        return (
            self.page.locator("dialog[open]")
            .get_by_role("textbox")
            .or_(self.page.locator("dialog[open]").get_by_role("combobox"))
            .and_(self.page.get_by_label(re.compile(rf"^\s*{label}")))
        )

    def expect_cards(self, *numbers):
        expect(self.page.locator(".card .number")).to_have_text([str(number) for number in numbers])

    def lose_replies(self):
        """From now on each write reaches the server, and its reply never reaches the page."""

        def lose(route):
            if route.request.method != "POST":
                route.continue_()
                return
            route.fetch()
            route.abort()

        self.page.route("**/api/v1/**", lose)

    def deliver_replies(self):
        self.page.unroute_all(behavior="wait")

    def expect_accessible(self):
        self.page.evaluate(AXE.read_text())
        violations = self.page.evaluate("async () => (await axe.run()).violations")
        assert [(found["id"], [node["html"] for node in found["nodes"]]) for found in violations] == []
