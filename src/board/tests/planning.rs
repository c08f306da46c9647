//! Priority, waits, assignees, search, the archive and tasks from another tracker.

use super::support::{create_in_backlog, create_started, move_task, numbers, person, session};
use crate::base::error::{Kind, Result};
use crate::board::Board;
use crate::board::model::{Change, Edit, NewTask, Priority, Status, Task, TaskFilter, TrackedTask};

on_every_board!(
    claim_and_briefing_follow_priority_waits_and_assignee,
    a_cycle_or_an_unknown_task_changes_nothing,
    the_history_keeps_the_old_plan,
    lists_are_narrowed,
    an_archived_task_is_out_of_sight_and_stops_running,
    a_reopened_task_has_no_session,
    tracked_tasks_are_added_once_and_all_or_none,
);

fn edit(board: &dyn Board, number: i64, fill: impl FnOnce(&mut Edit)) -> Result<Task> {
    let mut edit = Edit::default();
    fill(&mut edit);
    board.change(number, &Change::Edit(edit), &person())
}

fn list(board: &dyn Board, fill: impl FnOnce(&mut TaskFilter)) -> Vec<i64> {
    let mut filter = TaskFilter::default();
    fill(&mut filter);
    numbers(&board.list(&filter, &person()).unwrap().items)
}

fn archive(board: &dyn Board, number: i64, undo: bool) -> Task {
    board
        .change(number, &Change::Archive { undo }, &person())
        .unwrap()
}

fn create_many(board: &dyn Board, count: usize) {
    for _ in 0..count {
        create_in_backlog(board, "T");
    }
}

fn claim_and_briefing_follow_priority_waits_and_assignee(board: &dyn Board) {
    create_many(board, 7);
    edit(board, 1, |it| it.priority = Some(Priority::Low)).unwrap();
    edit(board, 3, |it| it.priority = Some(Priority::Urgent)).unwrap();
    edit(board, 3, |it| it.after = vec![2, 1]).unwrap();
    edit(board, 4, |it| it.assignee = Some("other".into())).unwrap();
    edit(board, 5, |it| it.assignee = Some(" Dev ".into())).unwrap();
    edit(board, 6, |it| it.priority = Some(Priority::High)).unwrap();
    archive(board, 7, false);

    let backlog = board.briefing(&session("a")).unwrap().backlog;
    assert_eq!(numbers(&backlog.tasks), [6, 2, 5, 1]);

    let claim = || board.claim(None, &session("a")).map(|task| task.number);
    assert_eq!([(); 4].map(|()| claim().unwrap()), [6, 2, 5, 1]);
    let refusal = claim().unwrap_err();
    assert_eq!(refusal.kind, Kind::Refused);
    assert!(refusal.message.contains("waits for another"), "{refusal}");

    move_task(board, 1, Status::Done);
    let waiting = board.task(3).unwrap();
    assert_eq!((waiting.after, waiting.waits_for), (vec![1, 2], vec![2]));
    assert!(claim().is_err());

    edit(board, 3, |it| it.not_after = vec![2]).unwrap();
    edit(board, 4, |it| it.assignee = Some(String::new())).unwrap();
    assert_eq!([(); 2].map(|()| claim().unwrap()), [3, 4]);
    assert_eq!(claim().unwrap_err().message, "the backlog is empty");
}

fn a_cycle_or_an_unknown_task_changes_nothing(board: &dyn Board) {
    create_many(board, 4);
    edit(board, 2, |it| it.after = vec![1]).unwrap();
    edit(board, 3, |it| it.after = vec![2, 4]).unwrap();
    let before = board.task(1).unwrap();

    for (after, not_after, expected) in [
        (vec![4, 3], vec![], "a cycle: 1 → 3 → 2 → 1"),
        (vec![1], vec![], "cannot wait for itself"),
        (vec![4, 99], vec![], "there is no task 99"),
        (vec![], vec![98], "there is no task 98"),
        (vec![4], vec![4], "both wait and not wait"),
        ((2..103).collect(), vec![], "at most 100"),
    ] {
        let result = edit(board, 1, |it| {
            it.title = Some("Changed".into());
            it.after = after;
            it.not_after = not_after;
        });
        let error = result.unwrap_err();
        assert!(error.message.contains(expected), "{error}");
        assert_eq!(board.task(1).unwrap(), before);
    }

    // The number that the new task would get is no task either.
    let new = NewTask {
        title: "T".into(),
        after: vec![5],
        ..NewTask::default()
    };
    let error = board.create(&new, &person()).unwrap_err();
    assert_eq!(error.message, "there is no task 5");
    assert_eq!(list(board, |_| {}), [1, 2, 3, 4]);
}

fn the_history_keeps_the_old_plan(board: &dyn Board) {
    create_many(board, 1);
    let new = NewTask {
        title: "T".into(),
        priority: Priority::High,
        after: vec![1, 1],
        reference: Some("SHOP-7".into()),
        ..NewTask::default()
    };
    assert_eq!(board.create(&new, &person()).unwrap().after, [1]);

    let change = |it: &mut Edit| {
        it.priority = Some(Priority::Normal);
        it.assignee = Some("ada".into());
        it.reference = Some(String::new());
        it.not_after = vec![1];
    };
    assert_eq!(edit(board, 2, change).unwrap().reference, None);
    edit(board, 2, change).unwrap();

    let history = board.history(2, 0).unwrap().items;
    assert_eq!(history.len(), 2);
    assert_eq!(
        history[1].text,
        "the priority was \"high\" and is now \"normal\"; \
         the assignee was empty and is now \"ada\"; \
         the ref was \"SHOP-7\" and is now empty; \
         it waited for 1 and now waits for no task"
    );
}

fn lists_are_narrowed(board: &dyn Board) {
    create_in_backlog(board, "Größe im Warenkorb");
    create_in_backlog(board, "Tax");
    edit(board, 1, |it| it.reference = Some("SHOP-7".into())).unwrap();
    edit(board, 2, |it| it.description = Some("19% VAT\ncart".into())).unwrap();
    move_task(board, 1, Status::Done);

    for (words, expected) in [
        ("größe", &[1][..]),
        ("GRÖSSE korb", &[1]),
        ("shop-7", &[1]),
        ("cart  tax", &[2]),
        ("9%", &[2]),
        ("1%", &[]),
        ("t_x", &[]),
        ("' OR 1 --", &[]),
        ("tax shop", &[]),
        (" ", &[1, 2]),
    ] {
        let found = list(board, |it| it.search = Some(words.into()));
        assert_eq!(found, expected, "{words}");
    }
    assert_eq!(list(board, |it| it.open = true), [2]);
}

fn an_archived_task_is_out_of_sight_and_stops_running(board: &dyn Board) {
    create_started(board, "Mistake", "a");
    let archived = archive(board, 1, false);
    assert!(archived.archived && archived.status == Status::OnHold);

    let standing = board.standing(&session("a")).unwrap();
    assert_eq!((standing.running, standing.parked), (None, None));
    assert_eq!(list(board, |_| {}), [0; 0]);
    assert_eq!(list(board, |it| it.archived = true), [1]);

    let start = Change::Start { take_over: true };
    let refusal = board.change(1, &start, &session("a")).unwrap_err();
    assert_eq!(refusal.message, "task 1 is archived");

    archive(board, 1, true);
    assert_eq!(list(board, |_| {}), [1]);
    let standing = board.standing(&session("a")).unwrap();
    assert_eq!(standing.parked.unwrap().number, 1);
}

fn a_reopened_task_has_no_session(board: &dyn Board) {
    for status in [Status::InProgress, Status::Testing, Status::OnHold] {
        let number = create_started(board, "T", "a").number;
        assert!(move_task(board, number, Status::Done).session.is_some());
        assert_eq!(move_task(board, number, status).session, None);

        move_task(board, number, Status::InProgress);
        assert_eq!(board.standing(&session("a")).unwrap().running, None);
    }
}

fn tracked_tasks_are_added_once_and_all_or_none(board: &dyn Board) {
    let tracked = |title: &str, reference: &str| TrackedTask {
        title: Some(title.into()),
        status: Some(Status::Testing),
        priority: Some(Priority::Low),
        reference: Some(reference.into()),
        ..TrackedTask::default()
    };
    let add = |tasks: &[TrackedTask]| board.add_tracked(tasks, false, &person());

    let error = add(&[tracked("A", "S-1"), tracked(" ", "S-2")]).unwrap_err();
    assert_eq!(error.message, "item 2: the title is empty");

    let first = add(&[tracked("A", "S-1"), tracked("Twice", "S-1")]).unwrap();
    assert_eq!((first.created, first.skipped), (vec![1], 1));
    archive(board, 1, false);

    let second = add(&[tracked("A", "s-1"), tracked("B", "S-2")]).unwrap();
    assert_eq!((second.created, second.skipped), (vec![2], 1));
    let task = board.task(2).unwrap();
    assert!(task.status == Status::Testing && task.priority == Priority::Low);
}
