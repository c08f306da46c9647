use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::*;
use crate::agent::activity::{Terms, Tokens};
use crate::base::config::prices::{Price, PriceTable};

const TODAY: &str = "2027-01-02";
const INPUT: [i64; 4] = [100_000, 0, 0, 0];

fn built_in(model: &str) -> Tariff {
    Tariff::of(model, &PriceTable::new(), &BTreeMap::new())
}

/// Imports each list on its day, and hands over no more than the board would.
fn after_imports(model: &str, lists: &[(&str, Value)]) -> Tariff {
    let mut imported: BTreeMap<String, Vec<Imported>> = BTreeMap::new();
    for (day, list) in lists {
        for (key, rates) in litellm::parse(list.to_string().as_bytes()).unwrap() {
            let since = day.parse().unwrap();
            let imports = imported.entry(key).or_default();
            imports.push(Imported { since, rates });
        }
    }
    imported.retain(|key, _| keys_of(model).contains(key));
    Tariff::of(model, &PriceTable::new(), &imported)
}

fn entry(input: f64, output: f64) -> Value {
    json!({"input_cost_per_token": input / 1e6, "output_cost_per_token": output / 1e6})
}

fn cost(tariff: &Tariff, day: &str, counts: [i64; 4], terms: Value) -> Option<f64> {
    let at = format!("{day}T12:00:00Z").parse().unwrap();
    let terms = serde_json::from_value(terms).unwrap();
    let tokens = Tokens::from_counts(counts);
    let dollars = tariff.cost(at, prompt_length(&tokens, &terms), &tokens, &terms);
    dollars.map(rates::rounded)
}

fn input_cost(tariff: &Tariff, day: &str) -> Option<f64> {
    cost(tariff, day, INPUT, json!({}))
}

/// Each total is the one that Claude Code 2.1.358 reports for these tokens.
#[test]
fn a_response_costs_what_claude_code_says() {
    for (model, service_tier, region, web_searches, expected) in [
        ("claude-opus-5-6", None, None, 0, 0.83),
        ("claude-opus-5-6", Some("fast"), None, 0, 1.66),
        ("claude-opus-5-6", Some("fast"), Some("us"), 3, 1.856),
        ("claude-sonnet-5-6", None, None, 0, 0.415),
        ("claude-sonnet-5-6", Some("fast"), None, 0, 0.415),
        ("claude-sonnet-5-5", None, None, 0, 0.415),
        ("claude-fable-5-2", Some("fast"), None, 0, 3.28),
        ("claude-opus-4-8", Some("fast"), None, 0, 2.125),
        ("claude-opus-4-7", Some("fast"), None, 0, 6.375),
        ("claude-opus-4-6", Some("fast"), None, 0, 6.375),
        ("claude-haiku-5-5", None, None, 0, 0.10625),
        ("claude-haiku-4-5", None, Some("us"), 0, 0.23375),
        ("claude-sonnet-4-5", None, None, 0, 0.6375),
    ] {
        let counts = [100_000, 10_000, 100_000, 30_000];
        let terms = json!({
            "cache_write_1h": 20_000,
            "service_tier": service_tier,
            "region": region,
            "web_searches": web_searches,
        });
        let found = cost(&built_in(model), TODAY, counts, terms);
        assert_eq!(found, Some(expected), "{model} {service_tier:?}");
    }
}

#[test]
fn the_cache_lifetime_and_the_service_tier_set_the_price() {
    let tier = |name| json!({"service_tier": name});
    let hour = |tokens| json!({"cache_write_1h": tokens});
    for (model, counts, terms, expected) in [
        ("claude-opus-5-6", [100_000, 10_000, 0, 0], json!({}), 0.6),
        ("claude-sonnet-4-6", [0, 0, 0, 100_000], json!({}), 0.375),
        ("claude-sonnet-4-6", [0, 0, 0, 100_000], hour(100_000), 0.6),
        ("claude-sonnet-4-6", [0, 0, 0, 100_000], hour(900_000), 0.6),
        ("claude-opus-5-5", INPUT, tier("fast"), 0.8),
        ("claude-opus-5-5", INPUT, tier("priority"), 0.8),
        ("claude-opus-5-5", INPUT, tier("batch"), 0.2),
        ("gpt-5.5", INPUT, tier("fast"), 1.25),
        ("gpt-5.5", INPUT, tier("priority"), 1.25),
        ("gpt-5.5", INPUT, tier("flex"), 0.25),
        ("gpt-5.5", INPUT, tier("default"), 0.5),
    ] {
        let found = cost(&built_in(model), TODAY, counts, terms.clone());
        assert_eq!(found, Some(expected), "{model} {terms}");
    }
}

#[test]
fn fast_mode_doubles_one_hour_cache_writes_too() {
    let opus = built_in("claude-opus-5-5");
    let with = |terms| cost(&opus, TODAY, [100_000, 50_000, 980_000, 141_000], terms);
    assert_eq!(with(json!({})), Some(2.301));
    assert_eq!(with(json!({"cache_write_1h": 141_000})), Some(2.724));
    let both = json!({"cache_write_1h": 141_000, "service_tier": "fast"});
    assert_eq!(with(both), Some(5.448));
}

#[test]
fn a_long_prompt_makes_the_whole_request_dearer() {
    let codex = [10_000, 1000, 390_000, 0];
    for (model, counts, terms, expected) in [
        ("claude-haiku-5-5", [150_000, 10_000, 0, 0], json!({}), 0.1),
        (
            "claude-haiku-5-5",
            [100_000, 10_000, 0, 0],
            json!({}),
            0.015,
        ),
        (
            "claude-haiku-5-5",
            [100_001, 0, 0, 0],
            json!({}),
            0.050_000_5,
        ),
        ("gemini-2.5-pro", [300_000, 10_000, 0, 0], json!({}), 0.9),
        ("gpt-6.2-sol", codex, json!({}), 0.133),
        ("gpt-6.2-sol", codex, json!({"service_tier": "fast"}), 0.266),
        ("gpt-6.2-sol", codex, json!({"summed": true}), 0.069),
    ] {
        let found = cost(&built_in(model), TODAY, counts, terms.clone());
        assert_eq!(found, Some(expected), "{model} {counts:?} {terms}");
    }
}

#[test]
fn a_fixed_region_has_its_surcharge_once() {
    for (model, region, expected) in [
        ("global.anthropic.claude-opus-4-6-v1", None, 0.5),
        ("anthropic.claude-opus-5-5", None, 0.4),
        ("us.anthropic.claude-opus-5-5", None, 0.44),
        ("us.anthropic.claude-opus-5-5", Some("us"), 0.44),
        ("eu.anthropic.claude-haiku-4-5-20251001-v1:0", None, 0.11),
        ("us-gov.anthropic.claude-sonnet-4-5-v1:0", None, 0.36),
        ("us.anthropic.claude-sonnet-4-20250514-v1:0", None, 0.3),
        ("us.openai.gpt-5.6-sol", None, 0.55),
        ("claude-opus-5-5", Some("us"), 0.44),
        ("claude-opus-5-5", Some("global"), 0.4),
        ("claude-opus-5-5", Some("not_available"), 0.4),
        ("claude-opus-5-5", Some(""), 0.4),
    ] {
        let found = cost(&built_in(model), TODAY, INPUT, json!({"region": region}));
        assert_eq!(found, Some(expected), "{model} {region:?}");
    }
}

#[test]
fn a_response_has_the_price_of_its_day() {
    for (model, day, expected) in [
        ("gemini-3.8-flash", "2026-12-30", 0.075),
        ("gemini-3.8-flash", "2027-01-01", 0.15),
        ("gemini-4-argon", "2026-11-30", 0.2),
        ("gemini-4-argon", "2026-12-01", 0.4),
        ("gpt-5.6", "2026-08-20", 0.5),
        ("gpt-5.6", "2026-08-21", 0.4),
        ("gpt-5.6", "2026-11-30", 0.4),
        ("gpt-5.6", "2026-12-01", 0.5),
        ("gpt-5.6-luna", "2026-07-29", 0.1),
        ("gpt-5.6-luna", "2026-07-30", 0.02),
    ] {
        let found = input_cost(&built_in(model), day);
        assert_eq!(found, Some(expected), "{model} {day}");
    }

    // The promotion's line names only the standard prices: this is 16 and 60 dollars a million.
    let (counts, fast) = ([300_000, 10_000, 0, 0], json!({"service_tier": "fast"}));
    let found = cost(&built_in("gpt-5.6-sol"), "2026-10-01", counts, fast);
    assert_eq!(found, Some(5.4));
}

#[test]
fn a_day_begins_at_midnight_in_utc() {
    let tariff = built_in("gemini-3.8-flash");
    let tokens = Tokens::from_counts([1_000_000, 0, 0, 0]);
    let at = |time: &str| tariff.cost(time.parse().unwrap(), 0, &tokens, &Terms::default());
    assert_eq!(at("2027-01-01T00:59:59+01:00"), Some(0.75));
    assert_eq!(at("2026-12-31T16:00:00-08:00"), Some(1.5));
}

#[test]
fn a_model_is_found_as_each_client_names_it_and_no_other_is_taken_for_it() {
    let arn = "arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-4-8";
    for (model, expected) in [
        ("claude-sonnet-4-5-20250929", Some(0.3)),
        ("claude-sonnet-4.5", Some(0.3)),
        ("claude-sonnet-4-5[1m]", Some(0.3)),
        ("claude-sonnet-4-5@20250929", Some(0.3)),
        ("claude-4.5-sonnet-thinking", Some(0.3)),
        ("claude-opus-4-7-thinking-max", Some(0.5)),
        ("claude-opus-4.6-1m", Some(0.5)),
        ("claude-opus-4-20250514", Some(1.5)),
        ("claude-opus-4-0", Some(1.5)),
        ("claude-3-5-haiku-latest", Some(0.08)),
        ("claude-haiku-3-5", Some(0.08)),
        ("claude-opus-4.8-fast", Some(1.0)),
        (arn, Some(0.55)),
        ("GPT-5.5-2026-04-23", Some(0.5)),
        ("gpt-5.5-high-fast", Some(1.25)),
        ("openai/gpt-5.4-mini", Some(0.075)),
        ("gpt-4o-2024-05-13", Some(0.5)),
        ("gpt-4o-2024-08-06", Some(0.25)),
        ("models/gemini-3.1-pro-preview", Some(0.2)),
        ("gemini-3-flash", Some(0.15)),
        ("MiniMax-M2.5", Some(0.03)),
        ("claude-opus-4-99", None),
        ("claude-haiku-4.5-fast", None),
        ("gpt-5.5-max", None),
        ("us-gov.openai.gpt-5.4", None),
        ("größenmaß-ü", None),
        ("", None),
    ] {
        assert_eq!(input_cost(&built_in(model), TODAY), expected, "{model}");
    }
}

#[test]
fn the_models_that_the_clients_offer_have_a_price() {
    let claude_code = "claude-opus-5-6 claude-sonnet-5-6 claude-haiku-5-5 claude-fable-5-2 \
        claude-mythos-5-2 claude-mythos-preview claude-opus-4-1@20250805 claude-sonnet-4-0 \
        claude-3-7-sonnet-latest us.anthropic.claude-3-5-sonnet-20241022-v2:0";
    let codex = "gpt-5.5 gpt-5.6-luna gpt-5.6-sol gpt-5.6-terra gpt-6-astra gpt-6-luna gpt-6-sol \
        gpt-6.1-sol gpt-6.1-terra gpt-6.2-astra gpt-6.2-sol gpt-6.3-astra \
        gpt-daybreak-blue-latest gpt-daybreak-red-latest";
    let gemini = "gemini-2.5-pro gemini-2.5-flash gemini-2.5-flash-lite gemini-3-flash-preview \
        gemini-3-pro-preview gemini-3.1-flash-lite gemini-3.1-pro-preview-customtools \
        gemini-3.5-flash gemini-3.5-flash-lite gemini-3.8-flash gemma-4-26b-a4b-it gemma-4-31b-it \
        gemini-2.5-computer-use-preview-10-2025";
    let copilot = "claude-fable-5.1 claude-haiku-4.5 claude-opus-5 claude-sonnet-4 claude-sonnet-5 \
        gemini-3.7-flash gpt-5-mini gpt-5.3-codex gpt-5.4 gpt-5.4-mini grok-4.5 grok-4.6 grok-4.7 \
        kimi-k3 mai-code-1.1-flash";
    for model in [claude_code, codex, gemini, copilot].join(" ").split(' ') {
        assert!(input_cost(&built_in(model), TODAY).is_some(), "{model}");
    }
}

#[test]
fn a_projects_price_wins_on_all_days_and_is_flat() {
    let price = |input| Price {
        input,
        output: 0.0,
        cache_read: 0.0,
        cache_write: 7.0,
    };
    let own = PriceTable::from([
        ("GPT-5.5".to_owned(), price(1.0)),
        ("gpt-5.5-2026-01-01".to_owned(), price(2.0)),
        ("claude-opus-4-6-v1".to_owned(), price(3.0)),
    ]);
    let import = Imported {
        since: "2026-01-01".parse().unwrap(),
        rates: (&price(9.0)).into(),
    };
    let imported = BTreeMap::from([("gpt-5-5".to_owned(), vec![import])]);
    let terms =
        json!({"service_tier": "fast", "region": "us", "web_searches": 1, "cache_write_1h": 1});
    for (model, expected) in [
        ("gpt-5.5", 8.0),
        ("gpt-5.5-2026-04-23", 8.0),
        ("gpt-5.5-2026-01-01", 9.0),
        ("us.anthropic.claude-opus-4-6-v1[1m]", 10.0),
    ] {
        let tariff = Tariff::of(model, &own, &imported);
        for day in ["2020-01-01", TODAY] {
            let found = cost(&tariff, day, [1_000_000, 0, 0, 1_000_000], terms.clone());
            assert_eq!(found, Some(expected), "{model} {day}");
        }
    }
}

#[test]
fn a_new_models_first_import_also_prices_its_past() {
    let lists = [
        ("2027-01-02", json!({"nova-9": entry(1.0, 5.0)})),
        ("2027-02-01", json!({"nova-9": entry(2.0, 5.0)})),
    ];
    let tariff = after_imports("acme/Nova-9-20270101", &lists);
    let found = cost(&tariff, "2026-01-01", [100_000, 10_000, 0, 0], json!({}));
    assert_eq!(found, Some(0.15));
    assert_eq!(input_cost(&tariff, "2027-01-31"), Some(0.1));
    assert_eq!(input_cost(&tariff, "2027-02-01"), Some(0.2));
}

#[test]
fn the_latest_start_wins_and_an_import_wins_a_tie() {
    let list = json!({"gpt-5.6": entry(1.0, 1.0)});
    let tariff = after_imports("gpt-5.6", &[("2026-08-21", list)]);
    for (day, source, since, expected) in [
        ("2026-08-20", Source::BuiltIn, None, 0.5),
        ("2026-08-21", Source::Imported, Some("2026-08-21"), 0.1),
        ("2026-12-01", Source::BuiltIn, Some("2026-12-01"), 0.5),
    ] {
        let quote = tariff.quote(day.parse().unwrap()).unwrap();
        let since = since.map(|since| since.parse().unwrap());
        assert_eq!((quote.source, quote.since), (source, since));
        assert_eq!(input_cost(&tariff, day), Some(expected));
    }
}

#[test]
fn an_import_keeps_the_proportions_of_the_facts_that_it_lacks() {
    let list = json!({
        "claude-opus-5-5": entry(10.0, 30.0),
        "claude-nova-9": entry(10.0, 30.0),
        "gpt-6.2-sol": entry(1.0, 2.0),
    });
    let (fast, hour) = (
        json!({"service_tier": "fast"}),
        json!({"cache_write_1h": 100_000}),
    );
    for (model, counts, terms, expected) in [
        ("claude-opus-5-5", [100_000, 100_000, 0, 0], &fast, 8.0),
        ("claude-opus-5-5", [0, 0, 100_000, 100_000], &hour, 2.05),
        ("claude-opus-5.5-fast", INPUT, &json!({}), 2.0),
        ("eu.anthropic.claude-opus-5-5", INPUT, &json!({}), 1.1),
        (
            "eu.anthropic.claude-nova-9-v1",
            [0, 0, 0, 100_000],
            &hour,
            2.2,
        ),
        ("gpt-6.2-sol", [1_000_000, 1_000_000, 0, 0], &fast, 10.0),
    ] {
        let tariff = after_imports(model, &[(TODAY, list.clone())]);
        let found = cost(&tariff, TODAY, counts, terms.clone());
        assert_eq!(found, Some(expected), "{model} {terms}");
    }
}

#[test]
fn a_providers_entry_counts_for_its_own_name() {
    let list = json!({
        "claude-opus-5-5": entry(10.0, 30.0),
        "us.anthropic.claude-opus-5-5": entry(12.0, 30.0),
        "azure/gpt-5.5": entry(7.0, 30.0),
        "gpt-4o": entry(1.0, 1.0),
    });
    for (model, expected) in [
        ("bedrock/us.anthropic.claude-opus-5-5[1m]", 1.2),
        ("claude-opus-5-5", 1.0),
        ("azure/gpt-5.5", 0.7),
        ("gpt-5.5", 0.5),
        ("gpt-4o-2024-05-13", 0.5),
    ] {
        let tariff = after_imports(model, &[(TODAY, list.clone())]);
        assert_eq!(input_cost(&tariff, TODAY), Some(expected), "{model}");
    }
}

#[test]
fn a_resellers_price_stands_in_until_the_vendors_is_known() {
    let lists = [
        ("2027-01-01", json!({"shop/nova-9": entry(3.0, 5.0)})),
        ("2027-02-01", json!({"nova-9": entry(1.0, 5.0)})),
        ("2027-03-01", json!({"shop/nova-9": entry(4.0, 5.0)})),
    ];
    let tariff = after_imports("nova-9", &lists);
    assert_eq!(input_cost(&tariff, "2027-01-15"), Some(0.3));
    assert_eq!(input_cost(&tariff, "2027-03-15"), Some(0.1));
}

#[test]
fn a_quote_shows_each_tier_and_fee() {
    let quote = built_in("claude-haiku-5-5").quote(TODAY.parse().unwrap());
    let rates = quote.unwrap().rates;
    let expected = [
        ("standard", [0.1, 0.5, 0.01, 0.125, 0.2]),
        ("above 100,000 tokens", [0.5, 2.5, 0.05, 0.625, 1.0]),
        ("batch", [0.05, 0.25, 0.005, 0.0625, 0.1]),
        (
            "batch, above 100,000 tokens",
            [0.25, 1.25, 0.025, 0.3125, 0.5],
        ),
    ];
    let expected = expected.map(|(label, prices)| (label.to_owned(), prices));
    assert_eq!(rates.lines(), expected);
    let notes = [
        "Tokens cost 1.1 times as much in a fixed region.",
        "A web search costs $0.01.",
    ];
    assert_eq!(rates.notes(), notes);

    let stored = serde_json::to_string(&rates).unwrap();
    assert_eq!(serde_json::from_str::<Rates>(&stored).unwrap(), rates);
}

#[test]
fn rates_from_outside_are_checked() {
    let check = |rates| serde_json::from_value::<Rates>(rates).unwrap().check();
    assert_eq!(check(json!({"input": 0, "output": 5})), Ok(()));
    for rates in [
        json!({"input": -1, "output": 5}),
        json!({"input": 1, "output": 5, "cache_write_1h": 1e300}),
        json!({"input": 1, "output": 5, "tiers": [{"above": 9, "input": 1, "output": -5}]}),
        json!({"input": 1, "output": 5, "regional": -1.1}),
        json!({"input": 1, "output": 5, "web_search": 1e9}),
    ] {
        assert!(check(rates.clone()).is_err(), "{rates}");
    }
    let not_a_number = Rates::flat(rates::Listed::from_columns([f64::NAN; 5]));
    assert!(not_a_number.check().is_err());
}
