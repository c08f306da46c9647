//! Tests of what the page reads, and of its undo.

use std::cell::Cell;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use tempfile::tempdir;

use super::support::{
    create_in_backlog, create_started, local_board, move_task, numbers, person, report_response,
    report_state, session, ticking_clock,
};
use crate::agent::activity::AgentState;
use crate::base::config::prices::{Price, PriceTable};
use crate::base::error::{Kind, Result};
use crate::board::Board;
use crate::board::costs::Costs;
use crate::board::model::{Change, Status, Task, UsageFilter};
use crate::board::sqlite::{Columns, LocalFile, SqliteBoard, View};

on_every_board!(
    an_undo_gives_the_session_back,
    an_undo_is_refused_after_another_move
);

thread_local! {
    static NOW: Cell<Timestamp> = Cell::new(time("2026-12-22T12:00:00Z"));
}

fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

fn set_clock() -> Timestamp {
    NOW.get()
}

fn read(board: &SqliteBoard<LocalFile>, query: &str) -> Columns {
    let uri = format!("/?{query}").parse().unwrap();
    let view = axum::extract::Query::try_from_uri(&uri).unwrap().0;
    board.columns(None, &view).unwrap().unwrap()
}

fn cards(board: &SqliteBoard<LocalFile>, query: &str) -> Vec<i64> {
    let columns = read(board, query).columns;
    columns.iter().flat_map(|it| numbers(&it.tasks)).collect()
}

fn change(board: &dyn Board, number: i64, change: serde_json::Value) -> Task {
    let change = serde_json::from_value(change).unwrap();
    board.change(number, &change, &person()).unwrap()
}

#[test]
fn a_column_shows_its_total_and_what_matters_first() {
    let directory = tempdir().unwrap();
    let board = local_board(directory.path(), ticking_clock);
    for _ in 1..=6 {
        create_in_backlog(&board, "Task");
    }
    for session in ["s7", "s8", "s9"] {
        create_started(&board, "Task", session);
    }
    for number in [3, 1, 2] {
        move_task(&board, number, Status::Done);
    }
    report_state(&board, "s7", AgentState::NeedsApproval, 1);

    let columns = read(&board, "limit=2").columns;
    let [backlog, in_progress, _testing, _on_hold, done] = &columns[..] else {
        panic!("there are five columns, not {}", columns.len());
    };

    assert_eq!([backlog.total, in_progress.total, done.total], [3, 3, 3]);
    assert_eq!(numbers(&backlog.tasks), [4, 5], "oldest first");
    assert_eq!(numbers(&in_progress.tasks), [7, 9], "needs approval first");
    assert_eq!(numbers(&done.tasks), [2, 1], "latest first");
}

#[test]
fn the_backlog_is_in_the_order_in_which_claim_takes_it() {
    let directory = tempdir().unwrap();
    let board = local_board(directory.path(), ticking_clock);
    for _ in 1..=6 {
        create_in_backlog(&board, "Task");
    }
    for (number, mut edit) in [
        (1, json!({"after": [6]})),
        (2, json!({"priority": "urgent", "assignee": "ada"})),
        (3, json!({"priority": "low"})),
        (5, json!({"priority": "high", "assignee": "DEV"})),
    ] {
        edit["action"] = json!("edit");
        change(&board, number, edit);
    }

    let backlog = |claimant: Option<&str>| {
        let view = View {
            claimant: claimant.map(str::to_owned),
            ..View::default()
        };
        let columns = board.columns(None, &view).unwrap().unwrap();
        (columns.next, numbers(&columns.columns[0].tasks))
    };
    assert_eq!(backlog(None), (Some(4), vec![4, 6, 3, 2, 5, 1]));
    assert_eq!(backlog(Some("ada")), (Some(2), vec![2, 4, 6, 3, 5, 1]));
    assert_eq!(backlog(Some("dev")), (Some(5), vec![5, 4, 6, 3, 2, 1]));
    assert_eq!(read(&board, "priority=low").next, Some(4));

    for number in [5, 4, 6, 3] {
        assert_eq!(backlog(Some("dev")).0, Some(number));
        assert_eq!(board.claim(None, &session("s1")).unwrap().number, number);
    }
    assert_eq!(backlog(Some("dev")), (None, vec![2, 1]));
}

#[test]
fn a_view_chooses_the_cards_and_the_summary_covers_them_all() {
    let directory = tempdir().unwrap();
    let board = local_board(directory.path(), ticking_clock);
    for title in ["Größe", "Cart", "Cart of 2", "Old cart"] {
        create_in_backlog(&board, title);
    }
    create_started(&board, "Tax", "s5");
    report_state(&board, "s5", AgentState::Waiting, 1);
    report_response(&board, "s5", "r1", ticking_clock(), 70);
    change(
        &board,
        3,
        json!({"action": "edit", "priority": "high", "assignee": "Élodie"}),
    );
    change(&board, 4, json!({"action": "archive"}));

    for (query, expected) in [
        ("", vec![1, 2, 3, 5]),
        ("limit=1", vec![1, 5]),
        ("search=", vec![1, 2, 3, 5]),
        ("search=GR%C3%96SSE", vec![1]),
        ("search=2", vec![2, 3]),
        ("search=%235", vec![5]),
        ("search=%25", vec![]),
        ("search=cart&priority=normal", vec![2]),
        ("search=cart&archived=true", vec![4]),
        ("person=%C3%A9LODIE", vec![3]),
        ("agent=waiting", vec![5]),
        ("agent=working", vec![]),
    ] {
        assert_eq!(cards(&board, query), expected, "{query}");

        let summary = read(&board, query).summary;
        assert_eq!((summary.tasks, summary.tokens.output), (4, 70));
        assert_eq!(json!(summary.agents), json!({"waiting": 1}));
    }
}

#[test]
fn the_columns_tell_of_tasks_that_have_no_card() {
    let directory = tempdir().unwrap();
    let board = local_board(directory.path(), ticking_clock);
    for title in ["Old cart", "Finished cart", "Cart", "Tax", "Mail"] {
        create_in_backlog(&board, title);
    }
    change(&board, 4, json!({"action": "edit", "after": [1, 2, 3]}));
    change(&board, 5, json!({"action": "edit", "assignee": "ada"}));
    move_task(&board, 2, Status::Done);
    for number in [1, 2, 5] {
        change(&board, number, json!({"action": "archive"}));
    }

    let columns = read(&board, "limit=0");
    assert_eq!(columns.people, ["ada".to_owned(), person().user].into());
    assert_eq!(columns.archived_awaited, [1]);
    assert_eq!(cards(&board, "after=3"), [4]);
    assert!(cards(&board, "after=4").is_empty());

    for (query, expected) in [
        ("", 0),
        ("search=cart", 2),
        ("search=5", 1),
        ("search=cart&priority=high", 0),
        ("search=cart&archived=true", 0),
    ] {
        assert_eq!(read(&board, query).archived_matches, expected, "{query}");
    }
}

#[test]
fn an_agent_shows_on_its_running_tasks_or_for_a_day_on_its_last_one() {
    let directory = tempdir().unwrap();
    let board = local_board(directory.path(), set_clock);
    let pass = |minutes| NOW.set(NOW.get() + SignedDuration::from_mins(minutes));

    for session in ["parked", "parked", "busy", "busy", "busy"] {
        create_started(&board, "Task", session);
    }
    for (number, status) in [(2, Status::Done), (1, Status::Testing), (5, Status::Done)] {
        pass(1);
        move_task(&board, number, status);
    }
    let second = NOW.get().as_second();
    report_state(&board, "parked", AgentState::NeedsApproval, second);
    report_state(&board, "busy", AgentState::Working, second);

    let counts = || json!(read(&board, "").summary.agents);
    assert_eq!(counts(), json!({"needs-approval": 1, "working": 1}));
    assert_eq!(cards(&board, "agent=needs-approval"), [1]);
    assert_eq!(cards(&board, "agent=working"), [4, 3]);
    let in_testing = &read(&board, "").columns[2].tasks[0];
    assert_eq!(in_testing.known_state(), Some(AgentState::NeedsApproval));

    pass(24 * 60);
    assert_eq!(counts(), json!({"silent": 1}));
    assert_eq!(cards(&board, "agent=silent"), [4, 3]);
}

#[test]
fn costs_are_summed_by_task_and_by_week_from_monday() {
    let directory = tempdir().unwrap();
    let board = local_board(directory.path(), set_clock);
    create_started(&board, "Cart", "s1");
    report_response(&board, "s1", "r1", time("2026-12-20T23:59:59Z"), 1_000_000);
    report_response(&board, "s1", "r2", time("2026-12-21T00:00:00Z"), 2_000_000);
    report_response(&board, "s1", "r3", set_clock(), 4_000_000);

    let costs_of = |task, since| {
        let filter = UsageFilter {
            task,
            since,
            ..UsageFilter::default()
        };
        let tally = board.tally(&filter, &Costs::grouping(&filter)).unwrap();
        Costs::of(&tally, &filter)
    };

    let without_price = costs_of(None, None);
    assert_eq!(json!(without_price.total.unpriced), json!(["m"]));
    assert_eq!(without_price.total.tokens.output, 7_000_000);

    let price = Price {
        input: 0.0,
        output: 2.0,
        cache_read: 0.0,
        cache_write: 0.0,
    };
    board
        .set_own_prices(&PriceTable::from([("m".to_owned(), price)]))
        .unwrap();
    let costs = |task, since| json!(costs_of(task, since));
    let rows = |list: &serde_json::Value, label: &str| {
        let rows = list.as_array().unwrap().iter();
        let pairs: Vec<_> = rows.map(|row| [&row[label], &row["cost"]]).collect();
        json!(pairs)
    };

    let all = costs(None, None);
    assert_eq!(
        rows(&all["weeks"], "week"),
        json!([["2026-12-21", 12.0], ["2026-12-14", 2.0]])
    );
    assert_eq!(
        rows(&all["tasks"], "title"),
        json!([["Cart", 8.0], [null, 6.0]])
    );
    assert_eq!(rows(&all["models"], "model"), json!([["m", 14.0]]));
    let monday = time("2026-12-21T00:00:00Z");
    assert_eq!(costs(None, Some(monday))["total"]["cost"], 12.0);
    assert_eq!(costs(Some(1), None)["total"]["cost"], 8.0);
}

fn undo(board: &dyn Board, changed: &Task) -> Result<Task> {
    let change = Change::Revert {
        status: Status::InProgress,
        holder: session("s1"),
        if_status_since: changed.status_since,
        if_archived: changed.archived,
    };
    board.change(changed.number, &change, &person())
}

fn an_undo_gives_the_session_back(board: &dyn Board) {
    let before = create_started(board, "Cart", "s1");
    for mistake in [
        json!({"action": "move", "status": "backlog"}),
        json!({"action": "archive"}),
    ] {
        let changed = change(board, 1, mistake);
        assert_eq!(board.standing(&session("s1")).unwrap().running, None);

        let mut after = undo(board, &changed).unwrap();
        after.status_since = before.status_since;
        assert_eq!(after.revision, changed.revision + 1);
        after.revision = before.revision;
        assert_eq!(after, before);
        assert_eq!(board.standing(&session("s1")).unwrap().running, Some(1));
    }

    report_response(board, "s1", "r1", ticking_clock(), 70);
    assert_eq!(board.task(1).unwrap().tokens.output, 70);
}

fn an_undo_is_refused_after_another_move(board: &dyn Board) {
    create_started(board, "Cart", "s1");
    let moved = move_task(board, 1, Status::Backlog);
    let claimed = board.claim(None, &session("s2")).unwrap();

    assert_eq!(undo(board, &moved).unwrap_err().kind, Kind::Refused);
    assert_eq!(board.task(1).unwrap(), claimed);

    let moved = move_task(board, 1, Status::Testing);
    change(board, 1, json!({"action": "archive"}));
    assert_eq!(undo(board, &moved).unwrap_err().kind, Kind::Refused);
}
