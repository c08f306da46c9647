"""The board's page in headless Chromium."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from conftest import eventually

MARKUP = '<img src=x onerror="document.title=1"><b>Cart</b>'


@contextmanager
def browser_page(**options):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(**options)


@pytest.fixture
def page():
    expect.set_options(timeout=20_000)
    with browser_page() as page:
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on(
            "request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "file:")) or problems.append(sent.url)
        )
        yield page
        assert not problems


def column(page, name):
    return page.get_by_role("region", name=name)


def test_cards_are_created_moved_and_kept_current(world, page):
    with world.listening("board", "--no-open") as url:
        page.goto(url)
        page.get_by_role("button", name="New task").click()
        page.get_by_label("Title").fill(MARKUP)
        page.get_by_label("Description").fill(MARKUP)
        page.get_by_role("button", name="Add to backlog").click()
        card = page.locator(".card")
        expect(column(page, "Backlog").locator(".title")).to_have_text(f"1 {MARKUP}")
        assert "key" not in page.url

        card.drag_to(column(page, "Testing"))
        expect(column(page, "Testing").locator(".card")).to_be_visible()
        card.press("Shift+ArrowRight")
        expect(column(page, "On Hold").locator(".card")).to_be_focused()
        assert world.show(1)["status"] == "on-hold"

        world.run("workban", "task", "start", "1", "--session", "s1")
        world.hook("state", "UserPromptSubmit")
        expect(column(page, "In Progress").locator(".card")).to_contain_text("Working")
        world.hook("state", "PermissionRequest")
        expect(card).to_contain_text("Needs approval")
        expect(page).to_have_title("(1) Needs approval · shop · workban")

        card.press("Enter")
        details = page.locator("#details")
        details.get_by_label("Comment").fill(MARKUP)
        details.get_by_role("button", name="Add comment").click()
        expect(details.locator(".prose")).to_have_text([MARKUP, MARKUP])
        details.get_by_role("button", name="Done").click()
        expect(details).to_contain_text("moved from In Progress to Done")
        assert page.locator("main img, main b, dialog img, dialog b").count() == 0
    expect(page.locator("#problem")).to_contain_text("cannot be reached")


def test_the_browser_gets_the_key_in_a_private_file(world, page):
    opened, browser = world.home / "opened", world.bin / "browser"
    browser.write_text('#!/bin/sh\nprintf %s "$1" > ~/part && mv ~/part ~/opened\n')
    browser.chmod(0o755)
    world.env["BROWSER"] = "browser"
    with world.listening("board"):
        eventually(opened.exists, True)
        forwarder = Path(opened.read_text())
        assert forwarder.stat().st_mode & 0o777 == 0o600
        page.goto(forwarder.as_uri(), wait_until="commit")
        expect(page.locator("#project")).to_have_text("shop")
    assert not forwarder.exists()


def test_a_server_asks_for_a_token_and_fits_a_phone(world, page):
    token = world.run("workban", "token", "create", "dev").strip()
    with world.listening("serve", "--listen", "127.0.0.1:0") as server:
        world.run("workban", "login", server, "--token-stdin", stdin=token)
        world.run("workban", "init", "--server", server)
        world.run("workban", "task", "create", "x" * 400)
        page.set_viewport_size({"width": 360, "height": 700})
        page.goto(world.run("workban", "board", "--no-open").split()[-1])
        page.get_by_label("Token").fill("wb_wrong")
        page.keyboard.press("Enter")
        expect(page.locator("#sign-in")).to_contain_text("unknown or revoked")
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator(".card")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
