//! Lists of tasks: their pages and filters, the briefing, and the page's columns.

use jiff::{SignedDuration, Timestamp};
use tempfile::tempdir;

use super::support::{
    AsText, create_in_backlog, create_started, local_board, move_task, numbers, person,
    report_response, sample_export, ticking_clock,
};
use crate::board::model::{Actor, Status, Task, TaskFilter, UsageFilter, UsagePage};
use crate::board::{Board, all_pages};

/// Enough tasks for three pages.
const MANY: i64 = 450;

on_every_board!(
    tasks_are_paged_and_filtered,
    usage_is_paged,
    a_briefing_has_only_the_first_tasks,
);

fn one_to(last: i64) -> Vec<i64> {
    (1..=last).collect()
}

fn list_all(board: &dyn Board, filter: &TaskFilter) -> Vec<Task> {
    all_pages(|after| {
        board.list(
            &TaskFilter {
                after,
                ..filter.clone()
            },
            &person(),
        )
    })
    .unwrap()
}

fn tasks_are_paged_and_filtered(board: &dyn Board) {
    assert_eq!(board.import_text(&sample_export(MANY)).unwrap(), MANY);
    create_started(board, "Mine", "a");

    let all = TaskFilter::default();
    assert_eq!(board.list(&all, &person()).unwrap().next, Some(200));
    assert_eq!(numbers(&list_all(board, &all)), one_to(MANY + 1));

    let backlog = TaskFilter {
        status: Some(Status::Backlog),
        ..all.clone()
    };
    assert_eq!(numbers(&list_all(board, &backlog)), one_to(MANY));

    let mine = TaskFilter { mine: true, ..all };
    assert_eq!(numbers(&list_all(board, &mine)), [MANY + 1]);
}

fn usage_is_paged(board: &dyn Board) {
    board.import_text(&sample_export(MANY)).unwrap();
    report_response(board, "has-no-task", "free", ticking_clock(), 1);

    let rows = all_pages(|after| {
        let filter = UsageFilter {
            after,
            ..UsageFilter::default()
        };
        board.usage(&filter).map(UsagePage::into_page)
    });
    let tasks: Vec<Option<i64>> = rows.unwrap().iter().map(|row| row.group.task).collect();

    let mut expected = vec![None];
    expected.extend((1..=MANY).map(Some));
    assert_eq!(tasks, expected);
}

fn a_briefing_has_only_the_first_tasks(board: &dyn Board) {
    board.import_text(&sample_export(MANY)).unwrap();

    let backlog = board.briefing(&person()).unwrap().backlog;
    assert_eq!(numbers(&backlog.tasks), one_to(10));
    assert!(backlog.has_more);
}

/// A clock that stands still.
fn clock_at<const SECONDS: i64>() -> Timestamp {
    Timestamp::UNIX_EPOCH + SignedDuration::from_secs(SECONDS)
}

fn long_on_hold(board: &dyn Board, actor: &Actor) -> Vec<i64> {
    numbers(&board.briefing(actor).unwrap().long_on_hold.tasks)
}

#[test]
fn a_task_is_long_on_hold_after_three_days() {
    const THREE_DAYS: i64 = 3 * 24 * 60 * 60;

    let directory = tempdir().unwrap();
    let at_first = local_board(directory.path(), clock_at::<0>);
    create_in_backlog(&at_first, "Cart");
    move_task(&at_first, 1, Status::OnHold);

    let just_before = local_board(directory.path(), clock_at::<{ THREE_DAYS - 1 }>);
    assert!(long_on_hold(&just_before, &person()).is_empty());

    let on_time = local_board(directory.path(), clock_at::<THREE_DAYS>);
    assert_eq!(long_on_hold(&on_time, &person()), [1]);

    let other_user = Actor {
        user: "other".into(),
        ..person()
    };
    assert!(long_on_hold(&on_time, &other_user).is_empty());
}
