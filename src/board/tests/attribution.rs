//! Which session and which task a response counts for.

use jiff::Timestamp;
use serde_json::json;

use super::support::{
    AsText, create_started, move_task, person, report_response, report_spend, sender, session,
    ticking_clock,
};
use crate::agent::activity::{Spend, Tokens};
use crate::board::Board;
use crate::board::commits::{Commit, CommitKind, CommitLog};
use crate::board::model::{Change, Status, Task, Turn, UsageFilter, UsageReport};

on_every_board!(
    a_turn_belongs_to_its_task,
    what_was_reported_in_mid_turn_follows_a_later_start,
    a_late_end_of_a_turn_takes_its_tokens_back,
    a_commit_between_tasks_goes_by_its_turn_if_the_session_made_it,
    a_persons_move_never_makes_a_task_the_latest,
    an_undo_restores_the_sessions_choice_until_it_starts_another_task,
    one_id_at_different_times_in_different_sessions_is_two_responses,
    a_copy_with_a_time_of_its_own_counts_once,
    a_response_of_an_earlier_release_is_found_again_at_any_time,
    a_session_and_its_responses_have_their_user,
);

/// Reports a response of session `a` that happens now. Its count is its id.
fn spend(board: &dyn Board, output: i64) {
    report_response(board, "a", &output.to_string(), ticking_clock(), output);
}

fn report_turn(board: &dyn Board, started_at: Timestamp, ended_at: Option<Timestamp>) {
    let report = UsageReport {
        session: "a".into(),
        turns: vec![Turn {
            started_at,
            ended_at,
        }],
        sender: sender(None),
        ..UsageReport::default()
    };
    board.report_usage(&report).unwrap();
}

fn move_own(board: &dyn Board, number: i64, status: Status) -> Task {
    let change = Change::Move { status };
    board.change(number, &change, &session("a")).unwrap()
}

/// The output of each task, after checking that it is the same in the task and in the usage.
fn outputs<const N: usize>(board: &dyn Board, numbers: [i64; N]) -> [i64; N] {
    let rows = board.usage(&UsageFilter::default()).unwrap().items;
    numbers.map(|number| {
        let of_task = rows.iter().filter(|row| row.group.task == Some(number));
        let output = of_task.map(|row| row.tokens.output).sum();
        assert_eq!(board.task(number).unwrap().tokens.output, output);
        output
    })
}

fn total_output(board: &dyn Board) -> i64 {
    let rows = board.usage(&UsageFilter::default()).unwrap().items;
    rows.iter().map(|row| row.tokens.output).sum()
}

fn a_turn_belongs_to_its_task(board: &dyn Board) {
    let talk = ticking_clock();
    spend(board, 1);
    report_turn(board, talk, Some(ticking_clock()));

    let work = ticking_clock();
    spend(board, 10);
    create_started(board, "Cart", "a");
    spend(board, 100);
    move_own(board, 1, Status::Testing);
    spend(board, 1000);
    report_turn(board, work, Some(ticking_clock()));
    spend(board, 10_000);

    assert_eq!(outputs(board, [1]), [1110]);
    assert_eq!(total_output(board), 11_111);
}

fn what_was_reported_in_mid_turn_follows_a_later_start(board: &dyn Board) {
    report_turn(board, ticking_clock(), None);
    create_started(board, "Cart", "a");
    move_own(board, 1, Status::Done);
    spend(board, 10);
    assert_eq!(outputs(board, [1]), [10]);

    create_started(board, "Tax", "a");
    assert_eq!(outputs(board, [1, 2]), [0, 10]);
}

fn a_late_end_of_a_turn_takes_its_tokens_back(board: &dyn Board) {
    for is_end_reported in [true, false] {
        let talk = ticking_clock();
        report_turn(board, talk, None);
        spend(board, 1 + i64::from(is_end_reported));
        let end = ticking_clock();

        let number = create_started(board, "Cart", "a").number;
        move_own(board, number, Status::Done);
        if is_end_reported {
            report_turn(board, talk, Some(end));
        } else {
            report_turn(board, end, Some(ticking_clock()));
        }
        assert_eq!(outputs(board, [number]), [0]);
    }
}

/// Reports a commit that is made now, with an id of 40 times `digit`.
fn commit(board: &dyn Board, digit: &str, own: bool, replaces: Option<&str>) {
    let at = ticking_clock();
    let commit = Commit {
        id: digit.repeat(40),
        kind: replaces.map_or(CommitKind::Made, |_| CommitKind::Rebased),
        at,
        replaces: replaces.map(|digit| digit.repeat(40)),
        own,
        position: Some(at.as_millisecond()),
    };
    let report = UsageReport {
        session: "a".into(),
        commit_log: Some(CommitLog {
            work_tree: "/shop".into(),
            commits: vec![commit],
        }),
        sender: sender(None),
        ..UsageReport::default()
    };
    board.report_usage(&report).unwrap();
}

fn a_commit_between_tasks_goes_by_its_turn_if_the_session_made_it(board: &dyn Board) {
    let digits = |number| -> String {
        let commits = board.task(number).unwrap().commits;
        commits.iter().map(|id| &id[..1]).collect()
    };
    report_turn(board, ticking_clock(), None);
    commit(board, "a", true, None);
    create_started(board, "Cart", "a");
    move_own(board, 1, Status::Testing);
    commit(board, "b", true, None);
    commit(board, "c", true, Some("b"));
    commit(board, "d", true, Some("c"));
    commit(board, "e", false, None);
    assert_eq!(digits(1), "ad");

    create_started(board, "Tax", "a");
    assert_eq!([digits(1), digits(2)], ["a", "d"]);
}

fn a_persons_move_never_makes_a_task_the_latest(board: &dyn Board) {
    create_started(board, "Cart", "a");
    create_started(board, "Tax", "a");
    move_own(board, 2, Status::Testing);
    move_task(board, 2, Status::InProgress);
    spend(board, 1);
    assert_eq!(outputs(board, [1, 2]), [1, 0]);

    // The reopened task is now the only one that opens the guard.
    move_own(board, 1, Status::Done);
    spend(board, 20);
    assert_eq!(outputs(board, [1, 2]), [1, 20]);
}

fn undo(board: &dyn Board, moved: &Task) {
    let change = Change::Revert {
        status: Status::InProgress,
        holder: session("a"),
        if_status_since: moved.status_since,
        if_archived: false,
    };
    board.change(moved.number, &change, &person()).unwrap();
}

fn an_undo_restores_the_sessions_choice_until_it_starts_another_task(board: &dyn Board) {
    create_started(board, "Cart", "a");
    create_started(board, "Tax", "a");
    undo(board, &move_task(board, 2, Status::Done));
    undo(board, &move_task(board, 1, Status::Done));
    spend(board, 1);
    assert_eq!(outputs(board, [1, 2]), [0, 1]);

    let moved = move_task(board, 2, Status::Done);
    create_started(board, "Search", "a");
    undo(board, &moved);
    spend(board, 20);
    move_own(board, 3, Status::Done);
    spend(board, 300);
    assert_eq!(outputs(board, [1, 2, 3]), [300, 1, 20]);
}

fn one_id_at_different_times_in_different_sessions_is_two_responses(board: &dyn Board) {
    for (session, output) in [("a", 1000), ("b", 90_000)] {
        create_started(board, "Task", session);
        let at = ticking_clock();
        report_response(board, session, "same", at, output);
        report_response(board, session, "same", at, output);
        report_response(board, "fork", "same", at, output);
    }
    assert_eq!(outputs(board, [1, 2]), [1000, 90_000]);
    assert_eq!(total_output(board), 91_000);
}

fn report(board: &dyn Board, session: &str, id: &str, input: i64, copied: bool) {
    let spend = Spend {
        id: id.into(),
        model: "m".into(),
        at: ticking_clock(),
        copied,
        tokens: Tokens::from_counts([input, 1, 0, 0]),
        ..Spend::default()
    };
    report_spend(board, session, spend);
}

fn a_copy_with_a_time_of_its_own_counts_once(board: &dyn Board) {
    report(board, "parent", "first", 50, false);
    report(board, "fork", "first", 50, true);
    report(board, "fork", "second", 70, true);
    report(board, "parent", "second", 70, false);
    assert_eq!(total_output(board), 2);
}

fn a_response_of_an_earlier_release_is_found_again_at_any_time(board: &dyn Board) {
    let records = [
        json!({"type": "workban-export", "format": 2}),
        json!({
            "type": "spend", "response": "same", "session": "old", "model": "m",
            "at": "2020-01-01T00:00:00Z", "input": 50, "output": 1, "cache_read": 0, "cache_write": 0,
        }),
        json!({"type": "end", "records": 1}),
    ];
    let export = records.map(|record| record.to_string()).join("\n");
    board.import_text(&export).unwrap();

    report(board, "old", "same", 50, false);
    report(board, "fork", "same", 50, false);
    assert_eq!(total_output(board), 1);

    report(board, "behind a gateway", "same", 70, false);
    assert_eq!(total_output(board), 2);
}

fn a_session_and_its_responses_have_their_user(board: &dyn Board) {
    spend(board, 1);
    let export = board.export_text().unwrap();
    let with_user = export
        .lines()
        .filter(|line| line.contains(r#""user":"dev""#));
    assert_eq!(with_user.count(), 2, "{export}");
}
