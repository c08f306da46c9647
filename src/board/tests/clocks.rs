//! Reports from a client whose clock is off, or that sends them late.
//!
//! Each test has a board with a clock of its own, which only the test moves.

use std::cell::Cell;

use jiff::Timestamp;
use tempfile::tempdir;

use super::support::{create_started, local_board, move_task, sender};
use crate::agent::activity::{AgentState, Spend, Tokens};
use crate::board::Board;
use crate::board::model::{StateReport, Status, UsageReport};

/// How many minutes the client's clock is ahead of the board's.
const SKEWS: [i64; 3] = [0, 40, -40];

thread_local! {
    static MINUTE: Cell<i64> = const { Cell::new(0) };
}

fn at(minute: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + 60 * minute).unwrap()
}

fn clock() -> Timestamp {
    at(MINUTE.get())
}

/// Reports `working` as of `minute`, from a client whose clock is `skew` minutes ahead.
fn report_working(board: &dyn Board, minute: i64, skew: i64) {
    let report = StateReport {
        session: "a".into(),
        state: AgentState::Working,
        at: at(minute + skew),
        sender: sender(Some(at(MINUTE.get() + skew))),
    };
    board.report_state(&report).unwrap();
}

#[test]
fn silence_is_measured_on_the_boards_clock_from_the_last_sign_of_life() {
    for skew in SKEWS {
        let directory = tempdir().unwrap();
        let board = local_board(directory.path(), clock);
        let silent_since = |minute| {
            MINUTE.set(minute);
            let task = board.task(1).unwrap();
            assert_eq!(task.silent, task.silent_since.is_some());
            task.silent_since
        };

        MINUTE.set(0);
        create_started(&board, "Cart", "a");
        report_working(&board, 0, skew);
        MINUTE.set(5);
        report_working(&board, 5, skew);
        assert_eq!(silent_since(19), None, "{skew}");
        assert_eq!(silent_since(20), Some(at(5)), "{skew}");

        // Neither a report that was kept during an outage nor an overtaken one is a sign of life.
        MINUTE.set(60);
        report_working(&board, 10, skew);
        report_working(&board, 7, skew);
        assert_eq!(silent_since(60), Some(at(10)), "{skew}");

        report_working(&board, 60, skew);
        assert_eq!(silent_since(61), None, "{skew}");
        assert_eq!(board.task(1).unwrap().heard_at, Some(at(60)));
    }
}

#[test]
fn a_client_that_gives_no_time_of_sending_is_heard_when_its_report_arrives() {
    for skew in SKEWS {
        let directory = tempdir().unwrap();
        let board = local_board(directory.path(), clock);
        let report = StateReport {
            session: "a".into(),
            state: AgentState::Working,
            at: at(skew),
            sender: sender(None),
        };
        MINUTE.set(0);
        board.report_state(&report).unwrap();
        assert_eq!(create_started(&board, "Cart", "a").heard_at, Some(at(0)));
    }
}

#[test]
fn tokens_that_are_sent_late_by_a_wrong_clock_go_to_the_right_task() {
    for skew in SKEWS {
        let directory = tempdir().unwrap();
        let board = local_board(directory.path(), clock);
        for (number, start) in [(1, 0), (2, 2)] {
            MINUTE.set(start);
            create_started(&board, "Task", "a");
            MINUTE.set(start + 2);
            move_task(&board, number, Status::Done);
        }

        let spend = |minute: i64, output| Spend {
            id: minute.to_string(),
            model: "m".into(),
            at: at(minute + skew),
            tokens: Tokens::from_counts([0, output, 0, 0]),
            ..Spend::default()
        };
        MINUTE.set(600);
        let report = UsageReport {
            session: "a".into(),
            spends: vec![spend(1, 1), spend(3, 20), spend(5, 300)],
            sender: sender(Some(at(600 + skew))),
            ..UsageReport::default()
        };
        board.report_usage(&report).unwrap();

        let outputs = [1, 2].map(|number| board.task(number).unwrap().tokens.output);
        assert_eq!(outputs, [1, 20], "{skew}");
    }
}
