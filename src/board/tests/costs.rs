//! What stored responses cost, by the prices that the board has.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;
use tempfile::tempdir;

use super::support::{AsText, create_started, local_board, sender, ticking_clock};
use crate::agent::activity::{Spend, Terms, Tokens};
use crate::base::config::prices::{Price, PriceTable};
use crate::base::error::Kind;
use crate::base::state_dir::{BOARD_FILE, StateDir};
use crate::board::Board;
use crate::board::model::{PriceList, UsageFilter, UsageReport};
use crate::board::prices::{Source, litellm};
use crate::board::sqlite::{LocalFile, SqliteBoard};

on_every_board!(
    each_response_is_priced_by_its_own_terms,
    a_later_report_adds_the_terms_that_an_earlier_release_left_out,
    an_import_applies_from_today_and_to_all_that_was_unpriced,
    an_import_that_lags_behind_the_built_in_list_changes_nothing,
    the_projects_own_prices_win_until_they_are_replaced,
    an_announced_price_applies_from_its_day_unless_a_later_list_drops_it,
    prices_move_with_an_export,
    a_price_that_is_no_price_is_refused,
);

const LAST_YEAR: &str = "2026-06-01T00:00:00Z";

fn spend(id: &str, model: &str, at: Timestamp, input: i64) -> Spend {
    Spend {
        id: id.into(),
        model: model.into(),
        at,
        tokens: Tokens::from_counts([input, 0, 0, 0]),
        ..Spend::default()
    }
}

fn report(board: &dyn Board, spends: Vec<Spend>) {
    let report = UsageReport {
        session: "a".into(),
        spends,
        sender: sender(None),
        ..UsageReport::default()
    };
    board.report_usage(&report).unwrap();
}

/// The cost of each row, in the order of the models.
fn costs(board: &dyn Board) -> serde_json::Value {
    let rows = board.usage(&UsageFilter::default()).unwrap().items;
    json!(rows.iter().map(|row| row.cost).collect::<Vec<_>>())
}

/// A list with these prices of a million tokens of input. Output costs five times as much.
fn list(prices: &[(&str, f64)]) -> PriceList {
    let mut entries = json!({});
    for (model, dollars) in prices {
        let (input, output) = (dollars / 1e6, dollars * 5.0 / 1e6);
        entries[model] = json!({"input_cost_per_token": input, "output_cost_per_token": output});
    }
    litellm::parse(entries.to_string().as_bytes()).unwrap()
}

fn own(model: &str, input: f64) -> PriceTable {
    let price = Price {
        input,
        output: 0.0,
        cache_read: 0.0,
        cache_write: 0.0,
    };
    PriceTable::from([(model.to_owned(), price)])
}

fn fast(spend: Spend) -> Spend {
    let terms = Terms {
        service_tier: Some("fast".into()),
        ..Terms::default()
    };
    Spend { terms, ..spend }
}

fn each_response_is_priced_by_its_own_terms(board: &dyn Board) {
    let now = ticking_clock();
    report(
        board,
        vec![
            // Together these would be a long prompt, and only the last is one.
            spend("1", "claude-haiku-5-5", now, 80_000),
            spend("2", "claude-haiku-5-5", now, 80_000),
            spend("3", "claude-haiku-5-5", now, 200_000),
            spend("4", "claude-opus-5-5", now, 100_000),
            fast(spend("5", "claude-opus-5-5", now, 100_000)),
        ],
    );
    assert_eq!(costs(board), json!([0.116, 1.2]));
}

fn a_later_report_adds_the_terms_that_an_earlier_release_left_out(board: &dyn Board) {
    let plain = spend("1", "claude-opus-5-5", ticking_clock(), 100_000);
    report(board, vec![plain.clone()]);
    report(board, vec![fast(plain.clone()), plain]);
    assert_eq!(costs(board), json!([0.8]));
}

fn an_import_applies_from_today_and_to_all_that_was_unpriced(board: &dyn Board) {
    for model in ["claude-opus-5-5", "nova-9"] {
        let times = [LAST_YEAR.parse().unwrap(), ticking_clock()];
        let spends = times.map(|at| spend(&format!("{model} {at}"), model, at, 1_000_000));
        report(board, spends.to_vec());
    }
    assert_eq!(costs(board), json!([8.0, null]));

    let prices = list(&[("claude-opus-5-5", 3.0), ("nova-9", 1.0)]);
    assert_eq!(board.import_prices(&prices).unwrap(), 2);
    assert_eq!(board.import_prices(&prices).unwrap(), 0);
    assert_eq!(costs(board), json!([7.0, 2.0]));

    let quotes = board.prices(None).unwrap().items;
    let source_of = |model| {
        quotes
            .iter()
            .find(|it| it.model == model)
            .unwrap()
            .quote
            .source
    };
    assert_eq!(source_of("nova-9"), Source::Imported);
    assert_eq!(source_of("claude-sonnet-5-6"), Source::BuiltIn);
}

fn an_import_that_lags_behind_the_built_in_list_changes_nothing(board: &dyn Board) {
    let model = "gemini-3.8-flash";
    report(board, vec![spend("1", model, ticking_clock(), 100_000)]);
    board.import_prices(&list(&[(model, 0.75)])).unwrap();
    assert_eq!(costs(board), json!([0.15]));
}

fn the_projects_own_prices_win_until_they_are_replaced(board: &dyn Board) {
    let model = "claude-opus-5-5";
    report(board, vec![spend("1", model, ticking_clock(), 1_000_000)]);
    board.set_own_prices(&own(model, 1.5)).unwrap();
    board.import_prices(&list(&[(model, 3.0)])).unwrap();
    assert_eq!(costs(board), json!([1.5]));

    board.set_own_prices(&PriceTable::new()).unwrap();
    assert_eq!(costs(board), json!([3.0]));
}

fn an_announced_price_applies_from_its_day_unless_a_later_list_drops_it(board: &dyn Board) {
    let change = json!({"effective_at": "2999-01-01T08:00:00Z", "input_cost_per_token": 2e-6});
    let entry = json!({"input_cost_per_token": 1e-6, "output_cost_per_token": 5e-6, "scheduled_pricing": [change]});
    let announcing = litellm::parse(json!({"nova-9": entry}).to_string().as_bytes()).unwrap();
    let times = [ticking_clock(), "2999-01-02T00:00:00Z".parse().unwrap()];
    report(
        board,
        times
            .map(|at| spend(&at.to_string(), "nova-9", at, 1_000_000))
            .to_vec(),
    );

    assert_eq!(board.import_prices(&announcing).unwrap(), 1);
    assert_eq!(board.import_prices(&announcing).unwrap(), 0);
    assert_eq!(costs(board), json!([3.0]));
    board.import_prices(&list(&[("nova-9", 1.0)])).unwrap();
    assert_eq!(costs(board), json!([2.0]));
}

#[test]
fn the_same_list_is_news_once_the_built_in_price_has_changed_since() {
    let directory = tempdir().unwrap();
    let prices = list(&[("gemini-3.8-flash", 1.0)]);
    let earlier = local_board(directory.path(), || "2026-12-25T12:00:00Z".parse().unwrap());
    let later = local_board(directory.path(), || "2027-01-04T12:00:00Z".parse().unwrap());

    let news = [&earlier, &later, &later].map(|board| board.import_prices(&prices).unwrap());
    assert_eq!(news, [1, 1, 0]);
    let quotes = later.prices(Some("gemini-3.8-flash")).unwrap();
    assert_eq!(quotes.items[0].quote.source, Source::Imported);
}

fn prices_move_with_an_export(board: &dyn Board) {
    create_started(board, "Cart", "a");
    let spends = ["nova-9", "ours"].map(|model| spend(model, model, ticking_clock(), 1_000_000));
    report(board, spends.to_vec());
    board.import_prices(&list(&[("nova-9", 1.0)])).unwrap();
    board.set_own_prices(&own("ours", 2.0)).unwrap();

    let directory = tempdir().unwrap();
    let copy = local_board(directory.path(), ticking_clock);
    let export = board.export_text().unwrap();
    copy.import_text(&export).unwrap();

    assert_eq!(costs(&copy), json!([1.0, 2.0]));
    assert_eq!(copy.export_text().unwrap(), export);
}

fn a_price_that_is_no_price_is_refused(board: &dyn Board) {
    let error = board.set_own_prices(&own("ours", -1.0)).unwrap_err();
    assert_eq!(error.kind, Kind::Invalid);
    assert!(error.message.contains("ours"), "{error}");
}

#[test]
fn the_projects_prices_count_on_a_local_board_that_cannot_be_written() {
    let directory = tempdir().unwrap();
    let state_dir = StateDir::in_git_dir(&directory.path().canonicalize().unwrap());
    let path = state_dir.unchecked(BOARD_FILE);
    let board = SqliteBoard::local(LocalFile::new(state_dir, Duration::ZERO), ticking_clock);
    report(&board, vec![spend("1", "ours", ticking_clock(), 1_000_000)]);

    let writer = rusqlite::Connection::open(path).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    board.read_at_own_prices(&own("ours", 2.0)).unwrap();
    assert_eq!(costs(&board), json!([2.0]));
}
