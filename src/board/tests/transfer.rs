//! Export and import.

use serde_json::{Value, json};
use tempfile::tempdir;

use super::support::{
    AsText, create_started, local_board, person, report_response, report_state, sample_export,
    ticking_clock,
};
use crate::agent::activity::AgentState;
use crate::board::Board;
use crate::board::model::Change;

on_every_board!(
    an_export_moves_a_board_whole,
    an_import_is_all_or_nothing,
    the_fields_for_planning_are_moved,
    a_bad_field_or_wait_is_named_with_its_line,
    a_late_failure_leaves_the_board_as_it_was,
);

fn an_export_moves_a_board_whole(board: &dyn Board) {
    let directory = tempdir().unwrap();
    let source = local_board(directory.path(), ticking_clock);
    create_started(&source, "Größe \"x\"\n<b>", "a");
    let comment = Change::Comment {
        text: "Two\r\nlines\u{2028}".into(),
    };
    source.change(1, &comment, &person()).unwrap();
    report_state(&source, "a", AgentState::Waiting, 1);
    report_response(&source, "a", "r", ticking_clock(), 7);

    let export = source.export_text().unwrap();
    let saved_on_windows = format!("\u{feff}{}\r\n", export.replace('\n', "\r\n"));
    board.import_text(&saved_on_windows).unwrap();

    assert_eq!(board.export_text().unwrap(), export);
    assert_eq!(board.task(1).unwrap(), source.task(1).unwrap());

    let error = board.import_text(&export).unwrap_err();
    assert!(error.message.contains("has tasks already"), "{error}");
}

#[track_caller]
fn assert_import_fails(board: &dyn Board, export: &str, expected: &str) {
    let error = board.import_text(export).unwrap_err();
    assert!(error.message.contains(expected), "{error}");
    assert!(board.task(1).is_err(), "a task was imported");
}

fn an_import_is_all_or_nothing(board: &dyn Board) {
    let good = sample_export(2);

    let without_end_line = &good[..good.rfind('{').unwrap()];
    let cut_within_line = &good[..good.len() - 40];
    assert_import_fails(board, "", "empty or cut off");
    assert_import_fails(board, without_end_line, "empty or cut off");
    assert_import_fails(board, cut_within_line, "line 5 of the export: invalid JSON");
    assert_import_fails(
        board,
        &good.repeat(2),
        "line 7 of the export: a record follows",
    );

    for (from, to, expected) in [
        (
            r#""format":1"#,
            r#""format":4"#,
            "line 1 of the export: it has format 4",
        ),
        (r#""records":4"#, r#""records":5"#, "4 records were read"),
        (
            r#""number":2"#,
            r#""number":1"#,
            "line 4 of the export: this task stands twice",
        ),
        (r#""task":2"#, r#""task":9"#, "task 9 is not among"),
        (
            "backlog",
            "later",
            "line 2 of the export: `status` must be a status",
        ),
        ("owner", "boss", "a task has no field `boss`"),
    ] {
        assert_import_fails(board, &good.replace(from, to), expected);
    }
}

const AT: &str = "2020-01-01T00:00:00Z";

/// An export of `task_count` backlog tasks, on the lines from 2 on, which `records` follow.
fn export_with(task_count: i64, records: impl IntoIterator<Item = Value>) -> String {
    let mut lines = vec![json!({"type": "workban-export", "format": 2})];
    lines.extend((1..=task_count).map(|number| task(number, &json!({}))));
    lines.extend(records);
    lines.push(json!({"type": "end", "records": lines.len() - 1}));

    let lines: Vec<String> = lines.iter().map(Value::to_string).collect();
    lines.join("\n")
}

fn task(number: i64, fields: &Value) -> Value {
    let mut task = json!({
        "type": "task", "number": number, "title": "T", "description": "",
        "status": "backlog", "status_since": AT, "created_at": AT, "owner": "dev",
    });
    for (name, value) in fields.as_object().unwrap() {
        task[name] = value.clone();
    }
    task
}

#[test]
fn a_run_that_a_person_began_in_an_earlier_release_is_not_the_sessions_choice() {
    let event = |task, kind| json!({"type": "event", "task": task, "at": AT, "user": "dev", "kind": kind, "text": ""});
    let run = |task| json!({"type": "run", "session": "s1", "task": task, "started_at": AT, "stopped_at": AT});
    let directory = tempdir().unwrap();
    let board = local_board(directory.path(), ticking_clock);
    let records = [event(1, "moved"), event(2, "started"), run(1), run(2)];
    board.import_text(&export_with(2, records)).unwrap();

    let export = board.export_text().unwrap();
    let records = export
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let runs = records.filter(|record| record["type"] == "run");
    let are_chosen: Vec<bool> = runs.map(|run| run["chosen_at"].is_string()).collect();
    assert_eq!(are_chosen, [false, true]);
}

fn wait(task: i64, awaited: i64) -> Value {
    json!({"type": "wait", "task": task, "awaited": awaited})
}

fn commit(task: i64, hash: &str) -> Value {
    json!({"type": "commit", "task": task, "hash": hash, "at": AT})
}

fn the_fields_for_planning_are_moved(board: &dyn Board) {
    let hash = "a1".repeat(20);
    let fields = json!({"priority": "urgent", "assignee": "qa", "ref": "SHOP-7", "archived": true});
    let records = [task(3, &fields), wait(3, 2), wait(3, 1), commit(3, &hash)];

    let directory = tempdir().unwrap();
    let source = local_board(directory.path(), ticking_clock);
    source.import_text(&export_with(2, records)).unwrap();
    board.import(source.export().unwrap()).unwrap();

    let moved = board.task(3).unwrap();
    assert_eq!(moved.priority.name(), "urgent");
    assert_eq!(moved.assignee.as_deref(), Some("qa"));
    assert_eq!(moved.reference.as_deref(), Some("SHOP-7"));
    assert_eq!((moved.after, moved.commits), (vec![1, 2], vec![hash]));
    assert!(moved.archived);

    let plain = board.task(1).unwrap();
    assert_eq!((plain.priority.name(), plain.archived), ("normal", false));
}

fn a_bad_field_or_wait_is_named_with_its_line(board: &dyn Board) {
    let running_and_archived = json!({"status": "in-progress", "archived": true});
    let huge = json!({"description": "a".repeat(1 << 20)});

    for (record, expected) in [
        (task(4, &json!({"priority": "soon"})), "`priority` must be"),
        (task(4, &json!({"assignee": ""})), "`assignee` must be"),
        (task(4, &json!({"ref": "a\nb"})), "`ref` must be"),
        (task(4, &json!({"archived": 1})), "`archived` must be"),
        (task(4, &running_and_archived), "a task that is In Progress"),
        (task(4, &huge), "it is over the limit of 1 MiB"),
        (commit(1, "a,b"), "`hash` must be"),
        (commit(8, &"a".repeat(40)), "task 8 is not among"),
        (wait(1, 9), "task 9 is not among"),
        (wait(2, 2), "tasks wait for each other in a cycle: 2 → 2"),
    ] {
        let expected = format!("line 5 of the export: {expected}");
        assert_import_fails(board, &export_with(3, [record]), &expected);
    }

    let waits = [wait(1, 2), wait(2, 3), wait(3, 4), wait(4, 2)];
    let expected = "line 9 of the export: tasks wait for each other in a cycle: 4 → 2 → 3 → 4";
    assert_import_fails(board, &export_with(4, waits), expected);

    let too_many = export_with(102, (2..=102).map(|awaited| wait(1, awaited)));
    assert_import_fails(
        board,
        &too_many,
        "line 204 of the export: a task waits for at most 100",
    );
}

/// A server has stored several batches by the time it meets the cycle.
fn a_late_failure_leaves_the_board_as_it_was(board: &dyn Board) {
    const TASKS: i64 = 1200;

    report_state(board, "a", AgentState::Waiting, 1);
    report_response(board, "a", "kept", ticking_clock(), 7);
    let before = board.export_text().unwrap();

    let same_session = json!({
        "type": "session", "session": "a", "state": "ended", "since": AT, "reported_at": AT,
    });
    let mut records = vec![same_session];
    records.extend((2..=TASKS).map(|task| wait(task, task - 1)));
    let chain = export_with(TASKS, records.clone());
    records.push(wait(1, TASKS));

    assert_import_fails(board, &export_with(TASKS, records), "→ … →");
    assert_eq!(board.export_text().unwrap(), before);

    assert_eq!(board.import_text(&chain).unwrap(), TASKS);
    let after = board.export_text().unwrap();
    assert!(after.contains(r#""response":"kept""#) && after.contains(r#""state":"ended""#));
}
