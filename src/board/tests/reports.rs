//! Reports of state and of tokens, which may arrive early, late or twice.

use super::support::{create_started, move_task, report_response, report_state, ticking_clock};
use crate::agent::activity::AgentState;
use crate::board::Board;
use crate::board::model::{Status, UsageFilter};

on_every_board!(
    a_late_report_never_overwrites_a_later_state,
    tokens_go_to_the_latest_running_task_once,
);

fn a_late_report_never_overwrites_a_later_state(board: &dyn Board) {
    // The state usually arrives before the task exists.
    report_state(board, "a", AgentState::Working, 1);
    let first = create_started(board, "Cart", "a");
    assert_eq!(first.known_state(), Some(AgentState::Working));

    // The same state again does not reset its age.
    report_state(board, "a", AgentState::Working, 2);
    let task = board.task(1).unwrap();
    assert_eq!(task.agent_state_since, first.agent_state_since);

    report_state(board, "a", AgentState::Waiting, 4);
    report_state(board, "a", AgentState::NeedsApproval, 3);
    let task = board.task(1).unwrap();
    assert_eq!(task.known_state(), Some(AgentState::Waiting));

    // Only a running task shows a state.
    assert_eq!(move_task(board, 1, Status::Testing).agent_state, None);
}

/// The task and the output tokens of each row of usage.
fn output_by_task(board: &dyn Board, filter: &UsageFilter) -> Vec<(Option<i64>, i64)> {
    let rows = board.usage(filter).unwrap().items;
    rows.iter()
        .map(|row| (row.group.task, row.tokens.output))
        .collect()
}

fn tokens_go_to_the_latest_running_task_once(board: &dyn Board) {
    let before_any_task = ticking_clock();
    let during_one = create_started(board, "One", "a").status_since;
    let during_two = create_started(board, "Two", "a").status_since;
    let back_to_one = move_task(board, 2, Status::Done).status_since;

    // Response `q` grows while it streams. A fork's transcript repeats every response.
    for (id, at, output) in [
        ("p", before_any_task, 1),
        ("q", during_one, 5),
        ("q", during_one, 20),
        ("r", during_two, 300),
        ("s", back_to_one, 4000),
    ] {
        report_response(board, "a", id, at, output);
        report_response(board, "fork", id, at, output);
    }

    assert_eq!(
        output_by_task(board, &UsageFilter::default()),
        [(None, 1), (Some(1), 4020), (Some(2), 300)]
    );
    assert_eq!(board.task(1).unwrap().tokens.output, 4020);

    let of_the_fork = UsageFilter {
        session: Some("fork".into()),
        ..UsageFilter::default()
    };
    assert_eq!(output_by_task(board, &of_the_fork), []);

    let late_on_one = UsageFilter {
        task: Some(1),
        since: Some(during_two),
        ..UsageFilter::default()
    };
    assert_eq!(output_by_task(board, &late_on_one), [(Some(1), 4000)]);
}
