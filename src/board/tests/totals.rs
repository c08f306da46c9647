//! What a client's own totals add to the responses.

use jiff::Timestamp;
use serde_json::json;
use tempfile::tempdir;

use super::support::{AsText, create_started, local_board, move_task, sender, ticking_clock};
use crate::agent::activity::{AgentTotal, ModelTotal, Spend, Terms, Tokens};
use crate::board::Board;
use crate::board::model::{Status, UsageFilter, UsageReport};

on_every_board!(
    a_total_adds_its_remainder_once_and_a_late_response_takes_its_place,
    a_resume_goes_on_from_the_last_total,
    the_responses_of_a_killed_run_are_not_taken_from_a_later_total,
    a_total_goes_on_from_the_last_unless_it_is_smaller,
    a_fork_that_reports_first_leaves_its_parents_task_and_cost_whole,
    a_fork_that_spends_nothing_leaves_the_remainder_on_its_parents_task,
    a_remainder_goes_to_the_task_with_the_most_tokens,
    a_model_that_no_list_has_costs_what_the_client_says,
    a_model_that_a_gateway_renames_does_not_count_twice,
    a_fork_whose_parent_has_not_reported_adds_only_what_is_certain,
);

const MODEL: &str = "claude-opus-5-5";

fn response(id: &str, input: i64) -> Spend {
    Spend {
        id: id.into(),
        model: MODEL.into(),
        at: ticking_clock(),
        tokens: Tokens::from_counts([input, 0, 0, 0]),
        ..Spend::default()
    }
}

/// The total of a count that began at `start`, as it is written now.
fn total(start: Timestamp, after: &Spend, input: i64) -> AgentTotal {
    AgentTotal {
        started_at: Some(start),
        since: None,
        at: ticking_clock(),
        after: Some(after.id.clone()),
        parent: None,
        models: vec![ModelTotal {
            model: format!("{MODEL}[1m]"),
            tokens: Tokens::from_counts([input, 0, 0, 0]),
            ..ModelTotal::default()
        }],
    }
}

fn report(board: &dyn Board, session: &str, spends: &[&Spend], totals: &[&AgentTotal]) {
    let report = UsageReport {
        session: session.into(),
        spends: spends.iter().copied().cloned().collect(),
        totals: totals.iter().copied().cloned().collect(),
        sender: sender(None),
        ..UsageReport::default()
    };
    board.report_usage(&report).unwrap();
}

fn input(board: &dyn Board) -> i64 {
    let rows = board.usage(&UsageFilter::default()).unwrap().items;
    rows.iter().map(|row| row.tokens.input).sum()
}

fn a_total_adds_its_remainder_once_and_a_late_response_takes_its_place(board: &dyn Board) {
    let start = ticking_clock();
    let (of_subagent, first) = (response("0", 500), response("1", 1000));
    let mut own = total(start, &first, 31_500);
    own.models[0].terms = Terms {
        web_searches: 2,
        ..Terms::default()
    };

    report(board, "a", &[&first], &[&own]);
    report(board, "a", &[], &[&own]);
    report(board, "a", &[&of_subagent], &[]);

    let rows = board.usage(&UsageFilter::default()).unwrap().items;
    assert_eq!(rows.len(), 1, "{rows:?}");
    assert_eq!(
        (rows[0].tokens.input, json!(rows[0].cost)),
        (31_500, json!(0.146))
    );
}

fn a_resume_goes_on_from_the_last_total(board: &dyn Board) {
    let start = ticking_clock();
    let first = response("1", 1000);
    report(board, "a", &[&first], &[&total(start, &first, 31_000)]);

    let second = response("2", 10);
    report(board, "a", &[&second], &[]);
    assert_eq!(input(board), 31_010);

    report(board, "a", &[], &[&total(start, &second, 31_210)]);
    assert_eq!(input(board), 31_210);
}

fn the_responses_of_a_killed_run_are_not_taken_from_a_later_total(board: &dyn Board) {
    // Without an earlier total, the count starts anew.
    let killed = response("1", 1000);
    let start = ticking_clock();
    let second = response("2", 10);
    let own = AgentTotal {
        since: Some(start),
        ..total(start, &second, 310)
    };
    report(board, "a", &[&killed, &second], &[&own]);
    assert_eq!(input(board), 1310);

    let killed = response("3", 20_000);
    let fourth = response("4", 1);
    let own = AgentTotal {
        since: Some(fourth.at),
        ..total(start, &fourth, 711)
    };
    report(board, "a", &[&killed, &fourth], &[&own]);
    assert_eq!(input(board), 21_711);
}

fn a_total_goes_on_from_the_last_unless_it_is_smaller(board: &dyn Board) {
    let mut expected = 0;
    for (id, in_total, added) in [("1", 31_000, 31_000), ("2", 33_000, 2000), ("3", 500, 500)] {
        let start = ticking_clock();
        let only = response(id, 10);
        report(board, "a", &[&only], &[&total(start, &only, in_total)]);
        expected += added;
        assert_eq!(input(board), expected);
    }
}

fn a_fork_that_reports_first_leaves_its_parents_task_and_cost_whole(board: &dyn Board) {
    let start = ticking_clock();
    let work_of = |session, id, input, in_total, cost| {
        create_started(board, "Task", session);
        let mut spend = response(id, input);
        spend.model = "nova-9".into();
        let mut own = total(start, &spend, in_total);
        own.models[0].model = "nova-9".into();
        own.models[0].cost = Some(cost);
        (spend, own)
    };
    let (shared, parents) = work_of("parent", "1", 1000, 3000, 0.5);
    let (own, forks) = work_of("fork", "2", 10, 3010, 0.6);

    report(board, "fork", &[&shared, &own], &[&forks]);
    report(board, "parent", &[&shared], &[&parents]);

    let rows = board.usage(&UsageFilter::default()).unwrap().items;
    let sums: Vec<_> = rows
        .iter()
        .map(|it| (it.group.task, it.tokens.input, it.cost))
        .collect();
    assert_eq!(json!(sums), json!([[1, 3000, 0.5], [2, 10, 0.1]]));
}

fn a_fork_that_spends_nothing_leaves_the_remainder_on_its_parents_task(board: &dyn Board) {
    // The forks' names sort before and after their parent's.
    let start = ticking_clock();
    create_started(board, "Task", "m");
    let shared = response("1", 1000);
    let of_all = total(start, &shared, 3000);
    for session in ["m", "a", "z"] {
        report(board, session, &[&shared], &[&of_all]);
    }

    assert_eq!(input(board), 3000);
    assert_eq!(board.task(1).unwrap().tokens.input, 3000);
}

fn a_remainder_goes_to_the_task_with_the_most_tokens(board: &dyn Board) {
    let start = ticking_clock();
    create_started(board, "Cart", "a");
    let work = response("1", 1000);
    move_task(board, 1, Status::Done);
    let thanks = response("2", 10);

    report(
        board,
        "a",
        &[&work, &thanks],
        &[&total(start, &thanks, 31_010)],
    );
    assert_eq!(board.task(1).unwrap().tokens.input, 31_000);
}

fn a_model_that_no_list_has_costs_what_the_client_says(board: &dyn Board) {
    let of_nova = |id, input| Spend {
        model: "nova-9".into(),
        ..response(id, input)
    };
    let start = ticking_clock();
    let before = of_nova("1", 1000);
    create_started(board, "Cart", "a");
    let during = of_nova("2", 2000);
    let mut own = total(start, &during, 4000);
    own.models[0].model = "nova-9".into();
    own.models[0].cost = Some(0.4);

    let costs = || {
        let rows = board.usage(&UsageFilter::default()).unwrap().items;
        json!(
            rows.iter()
                .map(|row| (row.cost, row.has_unpriced))
                .collect::<Vec<_>>()
        )
    };
    report(board, "a", &[&before, &during], &[&own]);
    assert_eq!(costs(), json!([[0.1, false], [0.3, false]]));

    report(board, "a", &[&of_nova("3", 1)], &[]);
    assert_eq!(costs(), json!([[0.1, false], [0.3, true]]));
}

fn a_model_that_a_gateway_renames_does_not_count_twice(board: &dyn Board) {
    let start = ticking_clock();
    let served = Spend {
        model: "glm-5".into(),
        ..response("1", 1000)
    };
    report(board, "a", &[&served], &[&total(start, &served, 1200)]);
    assert_eq!(input(board), 1200);
}

fn a_fork_whose_parent_has_not_reported_adds_only_what_is_certain(board: &dyn Board) {
    let start = ticking_clock();
    let shared = response("1", 1000);
    let parents = total(start, &shared, 31_000);
    let own = response("2", 10);
    let forks = AgentTotal {
        since: Some(shared.at),
        parent: Some("parent".into()),
        ..total(start, &own, 31_210)
    };

    // After a compaction, the fork has no copy of any response.
    report(board, "parent", &[&shared], &[]);
    report(board, "fork", &[&own], &[&forks]);
    assert_eq!(input(board), 1010);

    report(board, "parent", &[], &[&parents]);
    assert_eq!(input(board), 31_210);
}

#[test]
fn a_family_of_forks_counts_the_same_in_any_order_and_after_an_export() {
    let start = ticking_clock();
    let shared = response("shared", 1000);
    let at_fork = total(start, &shared, 31_000);
    let first = response("first", 10);
    let of_first = total(start, &first, 31_110);
    let second = response("second", 20);
    let of_second = total(start, &second, 33_020);
    let resumed = response("resumed", 40);
    let of_resumed = total(start, &resumed, 31_440);
    let idle = total(start, &shared, 31_000);

    let reports: [(&str, &[&Spend], &[&AgentTotal]); 4] = [
        ("parent", &[&shared, &resumed], &[&at_fork, &of_resumed]),
        ("first", &[&shared, &first], &[&of_first]),
        ("second", &[&shared, &second], &[&of_second]),
        ("idle", &[&shared], &[&idle]),
    ];
    for order in [[0, 1, 2, 3], [3, 2, 1, 0], [1, 0, 3, 2], [2, 3, 0, 1]] {
        let directories = [(); 2].map(|()| tempdir().unwrap());
        let [board, copy] = [0, 1].map(|it| local_board(directories[it].path(), ticking_clock));
        for (session, spends, totals) in order.map(|position| reports[position]) {
            report(&board, session, spends, totals);
        }
        assert_eq!(input(&board), 31_000 + 110 + 2020 + 440, "{order:?}");

        copy.import_text(&board.export_text().unwrap()).unwrap();
        for (session, spends, totals) in reports {
            report(&copy, session, spends, totals);
        }
        assert_eq!(input(&copy), input(&board), "{order:?}");
    }
}

#[test]
fn sessions_that_only_start_in_the_same_millisecond_are_not_forks() {
    let directory = tempdir().unwrap();
    let board = local_board(directory.path(), ticking_clock);
    let start = ticking_clock();
    let (one, other) = (response("1", 10), response("2", 20));

    report(&board, "a", &[&one], &[&total(start, &one, 100)]);
    report(&board, "b", &[&other], &[&total(start, &other, 300)]);
    assert_eq!(input(&board), 400);
}
