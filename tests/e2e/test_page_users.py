"""Two people in one browser: each has their own drafts, and writes under their own name."""

import pytest
from playwright.sync_api import expect

from browser import Board

on_server = pytest.mark.parametrize("board", ["server"], indirect=True)

TEXT = "Not for others"
OLD_DRAFT = f"localStorage.setItem('workban-draft/projects/shop/1/comment', JSON.stringify('{TEXT}'))"


def token_of(board, user):
    return board.world.run("workban", "token", "create", user).strip()


def stored_in(page):
    return page.evaluate("JSON.stringify([{...localStorage}, {...sessionStorage}])")


def type_comment(board):
    board.fill(1)
    board.open()
    board.card(1).click()
    board.field("Comment").fill(TEXT)


def expect_comment(board, text):
    board.card(1).click()
    expect(board.field("Comment")).to_have_value(text)


@on_server
def test_signing_out_asks_and_deletes_the_drafts_of_every_tab(board, page):
    type_comment(board)
    other = Board(board.world, page.context.new_page(), board.url, None)
    other.open()

    other.button("Sign out").click()
    other.expect_accessible()
    other.button("Stay signed in").click()
    assert TEXT in stored_in(other.page)

    other.button("Sign out").click()
    other.button("Delete and sign out").click()
    for tab in [page, other.page]:
        expect(tab.locator("#sign-in")).to_be_visible()
    page.reload()
    expect(page.locator("#sign-in")).to_be_visible()
    assert TEXT not in stored_in(page)
    assert board.token not in stored_in(page)

    board.sign_in(board.token)
    expect(board.field("Comment")).to_have_value("")


@on_server
def test_drafts_outlast_a_revoked_token_for_their_user_alone(board, page):
    type_comment(board)
    board.button("Close").click()
    board.world.run("workban", "token", "revoke", "dev")

    board.sign_in(token_of(board, "ada"))
    expect_comment(board, "")
    board.button("Close").click()
    board.button("Sign out").click()

    board.sign_in(token_of(board, "dev"))
    expect_comment(board, TEXT)


@on_server
def test_a_tab_never_writes_with_another_users_token(board, page):
    type_comment(board)

    # A change from within the tab fires no event there, as if the tab had been frozen meanwhile.
    swap_and_send = """token => {
        localStorage.setItem("workban-token", token);
        document.querySelector("#comment").requestSubmit();
    }"""
    page.evaluate(swap_and_send, token_of(board, "ada"))

    expect(page.locator("#user")).to_have_text("Signed in as ada")
    expect(board.field("Comment")).to_have_value("")
    assert TEXT not in board.task("show", "1")


def test_drafts_of_0_2_0_stay_with_whoever_is_still_signed_in(board, page):
    board.fill(1)
    board.open()
    page.evaluate(f"localStorage.removeItem('workban-token-owner'); {OLD_DRAFT}")
    page.reload()
    expect_comment(board, TEXT)


@on_server
def test_drafts_of_0_2_0_do_not_reach_whoever_signs_in_next(board, page):
    board.fill(1)
    page.goto(board.url)
    page.evaluate(OLD_DRAFT)
    board.sign_in(board.token)
    expect_comment(board, "")
    assert TEXT not in stored_in(page)
