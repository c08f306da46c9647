"""Getting into the board's page: tokens, keys and projects."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from browser import Board, running_board
from conftest import eventually

on_server = pytest.mark.parametrize("board", ["server"], indirect=True)


@on_server
def test_a_revoked_token_is_told_and_loses_no_text(board, page):
    board.fill(1)
    board.open()
    board.card(1).click()
    board.field("Comment").fill("Half")

    board.world.run("workban", "token", "revoke", "dev")
    expect(board.details.locator("#problem")).to_contain_text("You have been signed out")
    page.keyboard.type(" a thought")
    board.button("Add comment").click()

    expect(page.locator("#sign-in")).to_contain_text("unknown or revoked")
    expect(page.locator(".card")).to_have_count(0)
    board.sign_in("wb_wrong")
    expect(page.locator("#sign-in")).to_contain_text("That did not work")
    board.sign_in(board.world.run("workban", "token", "create", "dev"))

    expect(board.field("Comment")).to_have_value("Half a thought")
    board.button("Add comment").click()
    expect(board.details.locator(".history")).to_contain_text("dev commented")


@on_server
def test_signing_out_takes_the_board_from_every_tab(board, page):
    board.fill(1)
    board.open()
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator(".card")).to_have_count(1)

    board.button("Sign out").click()
    for tab in [page, other]:
        expect(tab.locator("#sign-in")).to_be_visible()
        assert "Backlog 1" not in tab.content()


@on_server
def test_projects_are_chosen_and_never_made_up(board, page):
    board.fill(1)
    config = board.world.repo / ".workban.toml"
    config.write_text(config.read_text().replace('"shop"', '"tea & cake"'))
    board.fill(2)
    board.open()

    board.expect_cards(1)
    page.get_by_label("Project", exact=True).select_option("tea & cake")
    board.expect_cards(1, 2)
    board.expect_accessible()

    page.goto(board.url.replace("shop", "shpo"))
    expect(page.get_by_role("heading", name="No such project: shpo")).to_be_visible()
    page.keyboard.press("n")
    expect(page.locator("#new, #create").filter(visible=True)).to_have_count(0)
    board.expect_accessible()
    page.get_by_role("link", name="shop").click()
    board.expect_cards(1)


def test_a_local_board_says_how_to_get_in(world, page):
    with running_board(world, "local") as (url, _):
        board = Board(world, page, url, None)
        board.fill(1)
        page.goto(url.split("#")[0])
        expect(page.locator("#enter-key")).to_contain_text("workban board")
        page.get_by_label("Address with the key").fill(url)
        page.keyboard.press("Enter")

        board.card(1).click()
        board.field("Comment").fill("Half a thought")
        board.button("Close").focus()
    expect(page.locator("#problem")).to_contain_text("Run `workban board` in the repo")

    with running_board(world, "local") as (new_url, _):
        expect(page.locator("#enter-key")).to_contain_text("started again")
        page.context.new_page().goto(new_url)
        expect(board.field("Comment")).to_have_value("Half a thought")
        assert "key" not in page.url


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
        assert "key" not in page.url
    assert not forwarder.exists()
