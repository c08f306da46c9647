//! Reports by other dimensions than task and model, which are read from the daily sums.

use serde_json::{Value, json};

use super::support::{AsText, create_started, report_response, report_spend, sample_export};
use crate::agent::activity::{Spend, Tokens};
use crate::board::Board;
use crate::board::model::{UsageFilter, parse_time};

on_every_board!(
    a_report_ends_before_until_and_may_split_a_day,
    a_threshold_that_is_imported_later_divides_a_days_responses,
    an_import_is_summed_with_what_the_board_held_before,
    a_session_that_names_no_client_has_that_of_its_task,
);

fn filter(by: &str) -> UsageFilter {
    UsageFilter {
        by: Some(by.parse().unwrap()),
        ..UsageFilter::default()
    }
}

/// The values of two fields in each row.
fn pairs(board: &dyn Board, filter: &UsageFilter, [label, figure]: [&str; 2]) -> Value {
    let page = json!(board.usage(filter).unwrap());
    let rows = page["items"].as_array().unwrap().iter();
    rows.map(|row| json!([row[label], row[figure]])).collect()
}

fn a_report_ends_before_until_and_may_split_a_day(board: &dyn Board) {
    for (at, output) in [
        ("2026-11-30T08:00Z", 1),
        ("2026-11-30T23:59:59.999Z", 10),
        ("2026-12-01T00:00Z", 100),
        ("2026-12-02T00:00Z", 1000),
        ("2026-12-02T09:00Z", 10_000),
    ] {
        report_response(board, "s1", at, at.parse().unwrap(), output);
    }
    let months = |since, until| {
        let filter = UsageFilter {
            since: parse_time(since).ok(),
            until: parse_time(until).ok(),
            ..filter("month")
        };
        pairs(board, &filter, ["month", "output"])
    };

    assert_eq!(
        months("2026-12-01", "2026-12-02"),
        json!([["2026-12", 100]])
    );
    assert_eq!(
        months("2026-11-30T09:00Z", "2026-12-02T09:00Z"),
        json!([["2026-11", 10], ["2026-12", 1100]])
    );
    assert_eq!(
        months("2026-11-30T08:00Z", "2026-11-30T09:00Z"),
        json!([["2026-11", 1]])
    );
}

fn a_threshold_that_is_imported_later_divides_a_days_responses(board: &dyn Board) {
    for input in [20_000, 30_000, 40_000] {
        let spend = Spend {
            id: input.to_string(),
            model: "m".into(),
            at: parse_time("2026-12-01").unwrap(),
            tokens: Tokens::from_counts([input, 0, 0, 0]),
            ..Spend::default()
        };
        report_spend(board, "s1", spend);
    }
    let tier = json!({"above": 30_000, "input": 1000, "output": 0});
    let prices = json!({"m": {"input": 100, "output": 0, "tiers": [tier]}});
    let prices = serde_json::from_value(prices).unwrap();
    board.import_prices(&prices).unwrap();

    let costs = pairs(board, &filter("person"), ["person", "cost"]);
    assert_eq!(costs, json!([["dev", 2.0 + 3.0 + 40.0]]));
}

fn an_import_is_summed_with_what_the_board_held_before(board: &dyn Board) {
    // The export's responses are of this session and day, and one of them replaces `r1`.
    let (same_day, later) = (parse_time("2020-01-01"), parse_time("2021-01-01"));
    report_response(board, "s", "kept", same_day.unwrap(), 7);
    report_response(board, "s", "r1", later.unwrap(), 50);
    board.import_text(&sample_export(3)).unwrap();

    let page = board.usage(&filter("day")).unwrap();
    assert_eq!(page.items.len(), 1);
    assert_eq!(page.total.tokens, Tokens::from_counts([3, 7, 0, 0]));
}

fn a_session_that_names_no_client_has_that_of_its_task(board: &dyn Board) {
    create_started(board, "Cart", "s1");
    let at = parse_time("2026-12-01").unwrap();
    report_response(board, "s1", "r1", at, 1);
    report_response(board, "s2", "r2", at, 10);

    let outputs = pairs(board, &filter("client"), ["client", "output"]);
    assert_eq!(outputs, json!([[null, 10], ["codex", 1]]));
}
