"""The board's page with a token that can change nothing."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.parametrize("board", ["server"], indirect=True)


def test_a_reader_sees_everything_and_no_control_that_writes(board):
    board.fill(2)
    board.task("edit", "2", "--after", "1", "--description", "With VAT")
    board.open()
    reader = board.join("ada", "--read-only")
    page = reader.page
    writes = []
    page.on("request", lambda request: request.method == "GET" or writes.append(request.url))

    expect(page.locator("#user")).to_have_text("Signed in as ada (read-only)")
    expect(reader.button("New task")).to_have_count(0)
    expect(page.locator("footer")).not_to_contain_text("undo", use_inner_text=True)
    reader.card(2).drag_to(reader.column("Done"))
    reader.card(2).press("Shift+ArrowRight")
    page.keyboard.press("n")
    reader.card(2, "Backlog").click()

    expect(reader.field("Description")).to_have_value("With VAT")
    expect(reader.details.get_by_role("link", name="Task 1")).to_be_visible()
    expect(reader.details.locator("button:visible")).to_have_text(["Close", "Backlog"])
    usable = reader.details.locator("button:enabled, select:enabled, input:read-write, textarea:read-write")
    expect(usable.filter(visible=True)).to_have_text(["Close"])
    reader.expect_accessible()

    board.card(2).press("Shift+ArrowRight")
    expect(reader.details.locator("#statuses button:visible")).to_have_text(["In Progress"])
    page.goto(f"{board.url}&dialog=new")
    expect(reader.card(2)).to_be_visible()
    expect(page.locator("#create")).to_be_hidden()
    assert writes == []
