//! Whatever sessions report, and in whatever order, the daily sums say what the responses say.

use jiff::Timestamp;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::agent::activity::Tokens;
use crate::board::grouping::{Dimension, Grouping};
use crate::board::model::{Actor, NewTask, UsageFilter, UsageReport};
use crate::board::money::Money;
use crate::board::sqlite::database::empty_database;
use crate::board::sqlite::prices::Pricer;
use crate::board::sqlite::tallies::Accountant;
use crate::board::tally::Sum;

/// The first has a higher price for long prompts, the second changes its price with the year, the
/// third has an unusual threshold, and the last has no price.
const MODELS: [&str; 4] = ["gpt-5.5", "gemini-3.8-flash", "odd", "unlisted"];
const HOURS: Range<i64> = 0..72;

fn time(hour: i64) -> Timestamp {
    let first: Timestamp = "2026-12-30T00:00:00Z".parse().unwrap();
    Timestamp::from_second(first.as_second() + hour * 3600).unwrap()
}

#[derive(Clone, Debug)]
enum Step {
    StartTask,
    Report(Value),
}

/// There are few ids, and each has its own time. So sessions repeat each other, as forks do.
fn response() -> impl Strategy<Value = Value> {
    let counts = (0..300_000, 0..900, 0..900, 0..900);
    let flags = prop::array::uniform4(prop::bool::weighted(0.15));
    (0..36_u8, counts, flags).prop_map(|(id, (input, output, cache_write, for_an_hour), flags)| {
        let [is_fast, is_regional, copied, summed] = flags;
        json!({
            "id": format!("r{id}"), "at": time(i64::from(id) * 2), "copied": copied,
            "model": MODELS[usize::from(id) % MODELS.len()],
            "input": input, "output": output, "cache_read": 7,
            "cache_write": cache_write + for_an_hour,
            "cache_write_1h": for_an_hour, "web_searches": id % 2, "summed": summed,
            "service_tier": is_fast.then_some("priority"), "region": is_regional.then_some("us"),
        })
    })
}

fn total() -> impl Strategy<Value = Value> {
    let model = prop::sample::select(&MODELS[..]);
    (HOURS, model, 0..2_000_000, 0..9).prop_map(|(hour, model, input, cost)| {
        let model = json!({
            "model": model, "cost": cost,
            "input": input, "output": 0, "cache_read": 0, "cache_write": 0,
        });
        json!({"started_at": time(0), "at": time(hour), "models": [model]})
    })
}

fn step() -> impl Strategy<Value = Step> {
    let turn = HOURS.prop_map(|hour| json!({"started_at": time(hour)}));
    let report = (
        prop::collection::vec(response(), 0..8),
        prop::collection::vec(total(), 0..2),
        prop::collection::vec(turn, 0..2),
    );
    prop_oneof![
        1 => Just(Step::StartTask),
        3 => report.prop_map(|(spends, totals, turns)| {
            Step::Report(json!({"session": "", "spends": spends, "totals": totals, "turns": turns}))
        }),
    ]
}

fn carry_out(tx: Transaction, session: u8, step: Step) {
    let (user, session) = (format!("user{}", session % 2), format!("s{session}"));
    match step {
        Step::StartTask => {
            let new = NewTask {
                title: "Cart".into(),
                start: true,
                ..NewTask::default()
            };
            let actor = Actor {
                user,
                session: Some(session),
                ..Actor::default()
            };
            tx.create(&new, &actor).unwrap();
        }
        Step::Report(fields) => {
            let mut report: UsageReport = serde_json::from_value(fields).unwrap();
            report.session = session;
            report.sender.user = user;
            tx.report_usage(&report).unwrap();
        }
    }
}

fn sorted(mut bundles: Vec<Bundle>) -> Vec<Bundle> {
    bundles.sort_by_cached_key(|bundle| format!("{bundle:?}"));
    bundles
}

fn assert_sums_are_current(tx: Transaction, selection: &Selection) {
    let mut summed = Vec::new();
    let collect = |bundle| {
        summed.push(bundle);
        Ok(())
    };
    tx.for_each_bundle(selection, collect).unwrap();
    assert_eq!(sorted(summed), sorted(tx.bundles(selection).unwrap()));
}

fn total_by(tx: Transaction, selection: &Selection, by: &Grouping) -> Sum {
    let mut accountant = Accountant::new(tx, Pricer::new(tx).unwrap(), "shop", by);
    accountant.tally(selection).unwrap().total()
}

fn assert_total_is_that_of_the_responses(tx: Transaction, selection: &Selection) {
    let mut responses = Vec::new();
    tx.for_each_response(selection, |it| responses.push(it))
        .unwrap();
    let mut pricer = Pricer::new(tx).unwrap();
    let cost_of = |response| pricer.cost(response, &selection.time).unwrap();
    let cost: Money = responses.iter().filter_map(cost_of).sum();
    let tokens: Tokens = responses.iter().map(|it| it.counts.tokens).sum();

    let total = total_by(tx, selection, &Grouping::default());
    assert_eq!(total.tokens, tokens);
    // Each response that is priced by itself is rounded by itself.
    let difference = total.cost.nanodollars.abs_diff(cost.nanodollars);
    assert!(difference <= responses.len() as u64, "{total:?} {cost:?}");

    for dimension in Dimension::ALL {
        assert_eq!(total_by(tx, selection, &Grouping::of([dimension])), total);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_daily_sums_equal_the_responses(
        steps in prop::collection::vec((0..3_u8, step()), 1..24),
        since in 0..36_i64,
        until in 36..72_i64,
    ) {
        let connection = empty_database().unwrap();
        let at = |hour| Transaction { connection: &connection, project: "", now: time(hour) };
        let tier = json!({"above": 50_000, "input": 7.0, "output": 9.0});
        let prices = json!({"odd": {"input": 0.0375, "output": 2.0, "tiers": [tier]}});
        at(0).import_prices(&serde_json::from_value(prices).unwrap()).unwrap();

        let everything = UsageFilter::default();
        for (index, (session, step)) in (0..).zip(steps) {
            carry_out(at(index * 3), session, step);
            assert_sums_are_current(at(0), &Selection::of(&everything));
        }

        let part = UsageFilter {
            since: Some(time(since)),
            until: Some(time(until)),
            ..UsageFilter::default()
        };
        at(0).sum_all_days().unwrap();
        for filter in [&everything, &part] {
            assert_sums_are_current(at(0), &Selection::of(filter));
            assert_total_is_that_of_the_responses(at(0), &Selection::of(filter));
        }
    }
}
