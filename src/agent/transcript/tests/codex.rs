use super::*;

const CHILD: &str = "01a2d6c4-4bc0-75d1-858c-b39622a347d0";
const EARLIER_TURN: &str = "01a2d6c4-4b1c-7c70-b3c5-11016bfc0543";
const LATER_TURN: &str = "01a2d6c4-4be6-7711-979b-470a90d6bc37";

fn line(second: i64, kind: &str, payload: &Value) -> Value {
    json!({"timestamp": time(second), "type": kind, "payload": payload})
}

fn meta(second: i64, id: &str, more: &Value) -> Value {
    line(second, "session_meta", &with(json!({"id": id}), more))
}

fn turn(second: i64, id: &str) -> Value {
    line(second, "turn_context", &json!({"turn_id": id}))
}

fn record(second: i64, input: i64) -> Value {
    let usage = json!({"input_tokens": input});
    let payload = json!({"response_id": format!("r{input}"), "usage": usage});
    line(second, "token_usage_record", &payload)
}

fn count(second: i64, total: i64, last: impl Into<Option<i64>>) -> Value {
    let last = last.into().map(|last| json!({"input_tokens": last}));
    let info = json!({"total_token_usage": {"input_tokens": total}, "last_token_usage": last});
    line(
        second,
        "event_msg",
        &json!({"type": "token_count", "info": info}),
    )
}

/// The ways in which a file that begins at second 100 says that it descends from `parent`.
fn child_heads() -> [Vec<Value>; 3] {
    let spawned = json!({"source": {"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}}});
    [
        vec![meta(100, CHILD, &spawned)],
        vec![meta(100, CHILD, &json!({"forked_from_id": "parent"}))],
        vec![
            meta(100, CHILD, &json!({})),
            meta(100, "parent", &json!({})),
        ],
    ]
}

/// Adds up the input as the board does when each file is a session of its own.
fn input_of(files: &[&[Value]]) -> i64 {
    let mut board: Vec<Spend> = Vec::new();
    for file in files {
        for new in spends_in(codex(), &as_lines(file)) {
            let is_same = |old: &Spend| old.id == new.id && (new.copied || old.at == new.at);
            if !board.iter().any(is_same) {
                board.push(new);
            }
        }
    }
    inputs(&board).iter().sum()
}

#[test]
fn a_response_has_the_tier_that_its_thread_was_set_to() {
    let set = |settings: Value| {
        let payload = json!({"type": "thread_settings_applied", "thread_settings": settings});
        line(0, "event_msg", &payload)
    };
    let mut lines = vec![record(0, 1)];
    let tiers = ["priority", "default", "fast", "ultrafast", "flex"]
        .map(|tier| json!({"service_tier": tier}));
    for (input, settings) in (2..).zip(tiers.into_iter().chain([json!({})])) {
        lines.extend([set(settings), turn(0, "t"), record(0, input)]);
    }

    let spends = line_by_line(codex(), &lines).spends;
    let tiers: Vec<&str> = spends
        .iter()
        .map(|spend| spend.terms.service_tier.as_deref().unwrap_or("-"))
        .collect();
    assert_eq!(
        tiers,
        ["-", "priority", "-", "priority", "ultrafast", "flex", "-"]
    );
}

#[test]
fn a_search_belongs_to_the_response_that_ran_it() {
    let call = |action| {
        let payload = json!({"type": "web_search_call", "action": {"type": action}});
        line(0, "response_item", &payload)
    };
    let lines = [
        call("search"),
        call("open_page"),
        record(0, 1),
        record(1, 2),
    ];
    let spends = line_by_line(codex(), &lines).spends;
    assert_eq!([0, 1].map(|index| spends[index].terms.web_searches), [1, 0]);
}

#[test]
fn running_totals_that_repeat_interleave_or_step_back_give_each_response_once() {
    type TotalAndLast = (i64, i64);
    let cases: [(&[TotalAndLast], &[i64]); 5] = [
        (&[(10, 10), (10, 10), (30, 20), (30, 0)], &[10, 20]),
        (&[(10, 10), (9005, 5), (30, 20), (9012, 7)], &[10, 5, 20, 7]),
        (&[(10, 10), (30, 20), (10, 10), (35, 5)], &[10, 20, 5]),
        (&[(10, 10), (35, 5), (30, 20), (42, 7)], &[10, 5, 20, 7]),
        (&[(400_000, 400_000), (3, 3), (7, 4)], &[400_000, 3, 4]),
    ];
    for (counts, expected) in cases {
        let lines: Vec<Value> = counts
            .iter()
            .map(|&(total, last)| count(0, total, last))
            .collect();
        let spends = line_by_line(codex(), &lines).spends;
        assert_eq!(inputs(&spends), expected);
        assert!(spends.iter().all(|spend| !spend.terms.summed));
    }
}

#[test]
fn totals_alone_count_by_their_growth_within_a_limit() {
    let of_limit = |(limit, total): (&str, i64)| {
        let mut line = count(0, total, None);
        line["payload"]["rate_limits"] = json!({"limit_id": limit});
        line
    };
    let totals = [
        ("a", 10),
        ("b", 500),
        ("a", 30),
        ("a", 25),
        ("a", 37),
        ("a", 2),
        ("a", 5),
    ];
    let spends = line_by_line(codex(), &totals.map(of_limit)).spends;
    assert_eq!(inputs(&spends), [10, 500, 20, 7, 2, 3]);
}

#[test]
fn a_child_that_repeats_its_parents_totals_adds_only_its_own() {
    let copies = [
        vec![count(1, 1000, 1000), count(2, 3000, 2000)],
        vec![count(100, 1000, 1000), count(100, 3000, 2000)],
        vec![count(100, 3000, 2000)],
        vec![
            turn(100, EARLIER_TURN),
            count(102, 1000, 1000),
            count(104, 3000, 2000),
        ],
    ];
    for has_records in [true, false] {
        let response = |second, total, last| {
            let record = has_records.then(|| record(second, last));
            [Vec::from_iter(record), vec![count(second, total, last)]].concat()
        };
        let head = vec![meta(0, "parent", &json!({}))];
        let parent = [head, response(1, 1000, 1000), response(2, 3000, 2000)].concat();

        for head in child_heads() {
            for copy in &copies {
                // Codex repeats the inherited total when it learns of its rate limits.
                let own_turn = [turn(105, LATER_TURN), count(106, 3000, 2000)];
                let child = [&head[..], copy, &own_turn, &response(110, 3500, 500)].concat();
                assert_eq!(input_of(&[&parent, &child]), 3500, "{}", as_lines(&child));
            }
        }
    }
}

#[test]
fn a_fork_that_copies_nothing_does_not_count_the_total_that_it_starts_from() {
    let own = [
        turn(105, LATER_TURN),
        count(106, 3000, 2000),
        record(110, 500),
    ];
    for head in child_heads() {
        assert_eq!(input_of(&[&[&head[..], &own].concat()]), 500);
    }
}

#[test]
fn an_older_child_keeps_its_totals_when_a_version_with_records_resumes_it() {
    let end = line(111, "event_msg", &json!({"type": "task_complete"}));
    let own = [count(110, 3500, 500), end, record(900, 70)];
    for head in child_heads() {
        assert_eq!(input_of(&[&[&head[..], &own].concat()]), 570);
    }
}

#[test]
fn only_a_record_of_another_thread_is_a_copy() {
    let of_thread = |thread, input| {
        let mut line = record(100, input);
        line["payload"]["thread_id"] = json!(thread);
        line
    };
    let records = [of_thread("parent", 1), of_thread(CHILD, 2)];
    for head in child_heads() {
        let spends = spends_in(codex(), &as_lines(&[&head[..], &records].concat()));
        assert_eq!([spends[0].copied, spends[1].copied], [true, false]);
    }
    assert!(spends_in(codex(), CODEX).iter().all(|spend| !spend.copied));
}
