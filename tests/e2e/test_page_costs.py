"""The Costs view: its figures, its chart and its CSV."""

import csv
import json
import re
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from browser import PHONE, Board

on_server = pytest.mark.parametrize("board", ["server"], indirect=True)
on_local_board = pytest.mark.parametrize("board", ["local"], indirect=True)

# A million of its input tokens cost $3.
MODEL = "claude-sonnet-4-5"
MILLION = 1_000_000


def day(days_ago):
    return (datetime.now(UTC) - timedelta(days=days_ago)).date().isoformat()


def open_costs(board):
    board.open()
    board.button("Costs").click()


def table(page, name):
    return page.get_by_role("group", name=f"cost by {name}")


def expect_rows(page, name, rows):
    expect(table(page, name).locator("td:first-child")).to_have_text(list(rows))
    expect(table(page, name).locator("td:last-child")).to_have_text(list(rows.values()))


def test_cost_is_shown_by_task_and_model_for_a_period(board, page):
    board.start("Cart", "s1")
    board.spend("s1", MODEL, 2 * MILLION)
    board.spend("s1", "home-made", 500)
    board.spend("s0", MODEL, MILLION, days_ago=70)
    open_costs(board)
    expect(page.locator(".total")).to_have_text("$6.00+")
    expect_rows(page, "day", {day(0): "$6.00+"})

    page.get_by_label("Period").select_option("All time")
    expect(page.locator(".total")).to_have_text("$9.00+")
    expect_rows(page, "task", {"1 Cart": "$6.00+", "No task": "$3.00"})
    expect(table(page, "week").locator("td:last-child")).to_have_text(["$6.00+", "$3.00"])
    page.get_by_label("Group").select_option("By model")
    page.reload()
    expect_rows(page, "model", {MODEL: "$9.00", "home-made": "No price"})

    page.get_by_label("Group").select_option("By task")
    page.locator("#costs").get_by_role("link", name="1 Cart").click()
    expect(page.locator("#task-total")).to_have_text("$6.00+ for 2,000,500 tokens")
    expect_rows(page, "model", {MODEL: "$6.00", "home-made": "No price"})


@on_local_board
def test_a_period_has_its_first_and_its_last_day_in_any_time_zone(board, browser):
    for days_ago in (2, 3, 4, 5):
        board.spend("s1", MODEL, days_ago * MILLION, days_ago)

    with browser.new_context(timezone_id="Pacific/Honolulu") as context:
        page = context.new_page()
        open_costs(Board(board.world, page, board.url, None))
        page.get_by_label("Period").select_option("Other days")
        page.get_by_label("From", exact=True).fill(day(4))
        page.get_by_label("To", exact=True).fill(day(3))
        expect_rows(page, "day", {day(3): "$9.00", day(4): "$12.00"})
        first_label = datetime.fromisoformat(day(4)).strftime("%b %-d")
        expect(page.locator(".plot .time").first).to_have_text(first_label)

        page.get_by_label("From", exact=True).fill(day(2))
        expect_rows(page, "day", {day(2): "$6.00", day(3): "$9.00"})


@on_local_board
def test_a_chart_of_over_a_year_names_the_years(board, page):
    board.spend("s1", MODEL, MILLION, 400)
    open_costs(board)
    page.get_by_label("Period").select_option("All time")
    expect(page.locator(".plot .time").first).to_have_text(re.compile(r"^\w{3} \d{4}$"))


@on_local_board
def test_an_open_view_moves_on_to_the_next_month(board, page):
    board.spend("s1", MODEL, MILLION)
    open_costs(board)
    page.get_by_label("Period").select_option("This month")
    expect(page.locator(".total")).to_have_text("$3.00")

    # The board would otherwise set the page's clock right again.
    board.stop_updates()
    page.clock.set_system_time(datetime.now(UTC) + timedelta(days=32))
    expect(page.locator("#costs")).to_contain_text("No tokens have been reported")


@on_server
def test_people_and_projects_add_up_as_in_the_cli_and_in_the_csv(board, page):
    board.start("=Größe", "s1")
    board.spend("s1", MODEL, MILLION)
    board.open()
    ada = board.join("ada")
    site = Board(ada.in_repo("site"), ada.page, None, None)
    site.start("Logo", "s2")
    site.spend("s2", MODEL, 2 * MILLION)
    open_costs(Board(board.world, page, board.url, None))

    page.get_by_label("Group").select_option("By person")
    expect_rows(page, "person", {"dev": "$3.00"})
    page.get_by_label("All projects").check()
    expect_rows(page, "person", {"ada": "$6.00", "dev": "$3.00"})
    page.get_by_label("Group").select_option("By project")
    expect_rows(page, "project", {"site": "$6.00", "shop": "$3.00"})
    page.get_by_label("Group").select_option("By task")
    expect_rows(page, "task", {"site: 1 Logo": "$6.00", "shop: 1 =Größe": "$3.00"})

    with page.expect_download() as download:
        board.button("Download CSV").click()
    assert download.value.suggested_filename == "workban-all-by-task.csv"
    saved = download.value.path().read_text(encoding="utf-8")
    assert saved == "\ufeff" + board.world.run(
        "workban", "usage", "show", "--all-projects", "--by=day,task", "--format=csv"
    )
    rows = [(row["project"], row["title"], row["cost"]) for row in csv.DictReader(saved.splitlines())]
    assert rows == [("shop", "'=Größe", "3"), ("site", "Logo", "6")]

    page.get_by_role("link", name="site: 1 Logo").click()
    expect(board.field("Title")).to_have_value("Logo")

    guest = board.join("guest", "--project", "shop", "--read-only")
    guest.page.goto(f"{guest.page.url}&dialog=costs&by=project")
    expect_rows(guest.page, "project", {"shop": "$3.00"})


def test_the_figures_follow_the_hooks_and_outlast_an_outage(board, page):
    def end_turn(response):
        message = {"id": response, "model": MODEL, "usage": {"input_tokens": MILLION}}
        transcript = board.world.home / "s1.jsonl"
        with transcript.open("a") as file:
            print(json.dumps({"type": "assistant", "message": message}), file=file)
        event = {"session_id": "s1", "hook_event_name": "Stop", "transcript_path": str(transcript)}
        board.world.run("workban", "hook", "usage", stdin=json.dumps(event))

    open_costs(board)
    expect(page.locator("#costs")).to_contain_text("No tokens have been reported")
    end_turn("r1")
    expect(page.locator(".total")).to_have_text("$3.00")

    page.route("**/api/v1/**", lambda route: route.abort())
    expect(page.locator("#costs .error")).to_contain_text("Not live")
    expect(page.locator(".total")).to_have_text("$3.00")
    page.get_by_label("Period").select_option("All time")
    expect(page.locator(".total")).to_have_count(0)

    end_turn("r2")
    page.unroute_all()
    expect(page.locator(".total")).to_have_text("$6.00")
    expect(page.locator("#costs .error")).to_be_hidden()


@on_local_board
def test_the_view_says_how_its_total_differs_from_the_headers(board, page):
    for number, title in enumerate(["Cart", "Dropped"], 1):
        board.start(title, title)
        board.spend(title, MODEL, number * MILLION)
    board.spend("no task", MODEL, 4 * MILLION)
    open_costs(board)
    expect(page.locator("#costs")).to_contain_text("The header's 3M tokens")

    board.task("archive", "2")
    expect(page.locator("#totals")).to_have_text("1 task · 1M tokens")
    expect(page.locator("#costs")).to_contain_text("The header's 1M tokens")
    expect(page.locator("#costs")).to_contain_text("$21.00 for 7,000,000 tokens")
    expect(page.locator("#costs")).to_contain_text("also counts archived tasks and work without a task")


@on_local_board
def test_the_chart_is_to_scale_and_needs_neither_colour_nor_a_wide_screen(board, page):
    models = [MODEL, "claude-haiku-4-5", "claude-opus-4-5", "gpt-5", "gpt-5-mini"]
    for model in models:
        board.spend("s1", model, 100_000, days_ago=1)
    board.spend("s1", MODEL, MILLION, days_ago=3)
    page.set_viewport_size(PHONE | {"width": 320})
    open_costs(board)
    page.get_by_label("Group").select_option("By model")

    expect(page.locator(".legend li")).to_have_text([MODEL, "claude-opus-4-5", "gpt-5", "All others"])
    fills = page.locator(".legend rect").evaluate_all("all => all.map(it => getComputedStyle(it).fill)")
    assert [fill.startswith("url(") for fill in fills] == [False, True, True, False]
    expect(page.locator(".plot .amount")).to_have_text(["$0", "$1", "$2", "$3"])

    earlier, later = (
        bar.evaluate("it => [it.getBBox().x, it.getBBox().height]") for bar in page.locator(".plot g").all()
    )
    assert earlier[0] < later[0]
    assert later[1] / earlier[1] == pytest.approx((0.3 + 0.1 + 0.5 + 0.125 + 0.025) / 3, rel=0.01)

    labels = [label.bounding_box() for label in page.locator(".plot .time").all()]
    assert all(one["x"] + one["width"] < other["x"] for one, other in pairwise(labels))
    assert labels[-1]["x"] + labels[-1]["width"] < 320
    assert min(label["height"] for label in labels) >= 12
    assert page.locator("#costs").evaluate("it => it.scrollWidth <= it.clientWidth")
    board.expect_accessible()


@on_local_board
def test_without_any_price_the_chart_shows_tokens(board, page):
    board.spend("s1", "home-made", 4000)
    open_costs(board)
    expect(page.locator(".total")).to_have_text("No price")
    expect(page.get_by_role("img", name="Tokens per day").locator(".amount").last).to_have_text("4K")
