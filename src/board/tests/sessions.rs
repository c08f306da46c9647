//! Which session holds a task, and what the guard is told of a session.

use super::support::{
    create_in_backlog, create_started, move_task, numbers, person, report_state, session,
};
use crate::agent::activity::AgentState;
use crate::base::error::Kind;
use crate::board::Board;
use crate::board::model::{Actor, AgentName, Change, Standing, Status};

const START: &Change = &Change::Start { take_over: false };
const TAKE_OVER: &Change = &Change::Start { take_over: true };

on_every_board!(
    a_start_records_the_session_and_where_it_works,
    a_live_sessions_task_is_refused_unless_taken_over,
    without_reports_a_users_own_task_is_free_and_shows_no_state,
    a_session_holds_its_task_until_that_goes_to_the_backlog,
    an_ended_session_keeps_its_task_until_another_starts_it,
    another_sessions_task_is_nearby_but_does_not_count,
    a_session_without_a_running_task_is_told_its_latest_parked_one,
    a_task_is_parked_on_the_branch_where_its_session_left_it,
    a_task_that_was_started_here_without_a_session_is_unbound,
);

fn a_start_records_the_session_and_where_it_works(board: &dyn Board) {
    let task = create_started(board, "Cart", "a");

    assert_eq!(task.session.as_deref(), Some("a"));
    assert_eq!(task.client, Some(AgentName::named("codex")));
    assert_eq!(task.client, Some(session("a").client));
    assert_eq!(task.work_tree.as_deref(), Some("/shop"));
    assert_eq!(task.branch.as_deref(), Some("main"));
}

fn a_live_sessions_task_is_refused_unless_taken_over(board: &dyn Board) {
    create_started(board, "Cart", "a");
    report_state(board, "a", AgentState::Waiting, 1);

    let refusal = board.change(1, START, &session("b")).unwrap_err();
    assert_eq!(refusal.kind, Kind::Refused);
    assert!(
        refusal.message.contains("session a (waiting for "),
        "{refusal}"
    );
    assert!(refusal.hints[0].contains("start 1 --take-over --agent codex"));

    let task = board.change(1, TAKE_OVER, &session("b")).unwrap();
    assert_eq!(task.session.as_deref(), Some("b"));
}

fn without_reports_a_users_own_task_is_free_and_shows_no_state(board: &dyn Board) {
    for (title, id, state) in [
        ("Cart", "a", AgentState::Working),
        ("Tax", "b", AgentState::Ended),
    ] {
        create_started(board, title, id);
        report_state(board, id, state, 1);
    }
    create_started(board, "Stock", "a");

    let unreported = Actor {
        unreported: true,
        ..session("b")
    };
    let task = board.change(1, START, &unreported).unwrap();
    assert_eq!(task.session.as_deref(), Some("b"));
    for number in 1..=3 {
        assert_eq!(board.task(number).unwrap().agent_state, None);
    }
}

fn a_session_holds_its_task_until_that_goes_to_the_backlog(board: &dyn Board) {
    create_started(board, "Cart", "a");
    report_state(board, "a", AgentState::Waiting, 1);
    move_task(board, 1, Status::Testing);

    let to_in_progress = Change::Move {
        status: Status::InProgress,
    };
    assert!(board.change(1, START, &person()).is_err());
    assert!(board.change(1, &to_in_progress, &session("b")).is_err());

    // A person only moves the card.
    let task = move_task(board, 1, Status::InProgress);
    assert_eq!(task.session.as_deref(), Some("a"));

    let task = move_task(board, 1, Status::Backlog);
    assert_eq!(task.session, None);
}

fn an_ended_session_keeps_its_task_until_another_starts_it(board: &dyn Board) {
    create_started(board, "Cart", "a");
    report_state(board, "a", AgentState::Ended, 1);
    assert_eq!(board.standing(&session("a")).unwrap().running, Some(1));

    // A start shows that the session has been resumed.
    let task = board.change(1, START, &session("a")).unwrap();
    assert_eq!(task.known_state(), Some(AgentState::Working));

    report_state(board, "a", AgentState::Ended, 2);
    let task = board.change(1, START, &session("b")).unwrap();
    assert_eq!(task.session.as_deref(), Some("b"));
    assert_eq!(board.standing(&session("a")).unwrap().running, None);
}

fn another_sessions_task_is_nearby_but_does_not_count(board: &dyn Board) {
    assert_eq!(board.standing(&session("a")).unwrap(), Standing::default());
    create_started(board, "One", "a");
    create_started(board, "Two", "a");

    let neighbour = board.standing(&session("b")).unwrap();
    assert_eq!(neighbour.running, None);
    assert_eq!(numbers(&neighbour.nearby), [2, 1]);

    let elsewhere = Actor {
        work_tree: Some("/other".into()),
        ..session("b")
    };
    assert_eq!(board.standing(&elsewhere).unwrap().nearby, []);
    assert_eq!(board.standing(&person()).unwrap().running, None);
}

fn a_session_without_a_running_task_is_told_its_latest_parked_one(board: &dyn Board) {
    create_started(board, "One", "a");
    create_started(board, "Two", "a");

    move_task(board, 2, Status::Testing);
    assert_eq!(numbers(&board.briefing(&session("a")).unwrap().own), [1]);

    move_task(board, 1, Status::OnHold);
    let standing = board.standing(&session("a")).unwrap();
    assert_eq!(standing.running, None);
    assert_eq!(standing.parked.unwrap().number, 1);
}

fn a_task_is_parked_on_the_branch_where_its_session_left_it(board: &dyn Board) {
    let on = |work_tree: &str, branch: &str, id| Actor {
        work_tree: Some(work_tree.into()),
        branch: Some(branch.into()),
        ..session(id)
    };
    let offered = |actor: Actor| {
        let parked = board.standing(&actor).unwrap().parked_here;
        assert_eq!(board.briefing(&actor).unwrap().parked_here, parked);
        parked.map(|task| task.number)
    };
    for title in ["One", "Two", "Three"] {
        create_started(board, title, "a");
    }

    let status = Status::Testing;
    let on_cart = on("/shop", "cart", "a");
    board.change(1, &Change::Move { status }, &on_cart).unwrap();
    move_task(board, 2, Status::OnHold);
    move_task(board, 3, Status::Done);

    assert_eq!(offered(on("/shop", "cart", "b")), Some(1));
    assert_eq!(offered(on("/shop", "main", "b")), Some(2));
    assert_eq!(offered(on("/shop", "tax", "b")), None);
    assert_eq!(offered(on("/other", "cart", "b")), None);
}

fn a_task_that_was_started_here_without_a_session_is_unbound(board: &dyn Board) {
    for work_tree in ["/shop", "/other", "/shop", "/shop"] {
        let actor = Actor {
            work_tree: Some(work_tree.into()),
            ..person()
        };
        let number = create_in_backlog(board, "Cart").number;
        board.change(number, START, &actor).unwrap();
    }
    move_task(board, 4, Status::Testing);
    create_started(board, "Held", "b");

    let standing = board.standing(&session("a")).unwrap();
    assert_eq!(numbers(&standing.unbound), [3, 1]);
    assert_eq!(numbers(&standing.nearby), [5]);

    board.change(3, START, &session("a")).unwrap();
    assert_eq!(
        numbers(&board.briefing(&session("a")).unwrap().unbound),
        [1]
    );
}
