use serde_json::json;

use super::*;
use crate::base::error::Kind;

fn parsed(list: &Value) -> Value {
    json!(parse(list.to_string().as_bytes()).unwrap())
}

fn entry(dollars: f64) -> Value {
    json!({"input_cost_per_token": dollars / 1e6, "output_cost_per_token": dollars / 1e6})
}

#[test]
fn each_field_finds_its_place_and_the_rest_is_left_out() {
    let list = json!({
        "sample_spec": {"input_cost_per_token": 0.0, "output_cost_per_token": 0.0},
        "drawer": {"mode": "image_generation", "input_cost_per_token": "by size"},
        "subscribed": {"mode": "chat"},
        "comment": "not a model",
        "Nova-9.1": {
            "mode": "chat",
            "input_cost_per_token": 3e-7,
            "output_cost_per_token": 5e-6,
            "cache_read_input_token_cost": null,
            "cache_creation_input_token_cost_above_1hr": 6e-7,
            "cache_creation_input_token_cost_above_12hr": 9e-7,
            "input_cost_per_token_cache_hit": 1e-8,
            "input_cost_per_token_above_64k_tokens": 6e-7,
            "input_cost_per_token_above_64k_tokens_batches": 3e-7,
            "output_cost_per_token_above_64k_tokens_batches": 4e-6,
            "provider_specific_entry": {"fast": 3, "us": 1.1},
            "search_context_cost_per_query": {"search_context_size_medium": 0.02},
        },
    });
    let expected = json!({"nova-9-1": {
        "input": 0.3,
        "output": 5.0,
        "cache_write_1h": 0.6,
        "tiers": [
            {"above": 64_000, "input": 0.6, "output": 5.0},
            {"service": "batch", "above": 64_000, "input": 0.3, "output": 4.0},
            {"service": "fast", "input": 0.9, "output": 15.0, "cache_write_1h": 1.8},
        ],
        "regional": 1.1,
        "web_search": 0.02,
    }});
    assert_eq!(parsed(&list), expected);
}

#[test]
fn ranges_aliases_and_announced_changes_are_followed() {
    let list = json!({
        "ranged": {"tiered_pricing": [
            {"range": [0, 32_000.0], "input_cost_per_token": 1e-6, "output_cost_per_token": 2e-6},
            {"range": [32_000.0, 1e6], "input_cost_per_token": 3e-6, "output_cost_per_token": 4e-6},
        ]},
        "changed": {
            "input_cost_per_token": 0,
            "output_cost_per_token": 1e-6,
            "scheduled_pricing": [
                {"effective_at": "2020-01-01T00:00:00Z", "input_cost_per_token": 2e-6},
                {"effective_at": "9000-01-01T00:00:00Z", "input_cost_per_token": 9e-6},
            ],
        },
        "latest": {"alias_of": "changed"},
    });
    let long = json!({"above": 32_000, "input": 3.0, "output": 4.0});
    let announced = json!({"9000-01-01": {"input": 9.0, "output": 1.0}});
    let expected = json!({
        "ranged": {"input": 1.0, "output": 2.0, "tiers": [long]},
        "changed": {"input": 2.0, "output": 1.0, "announced": announced},
        "latest": {"input": 2.0, "output": 1.0, "announced": announced},
    });
    assert_eq!(parsed(&list), expected);
}

#[test]
fn only_the_vendor_sets_the_price_of_the_plain_name() {
    let found = parsed(&json!({
        "azure/grok-9": entry(7.0),
        "github_copilot/grok-9": entry(0.0),
        "xai/grok-9": entry(1.0),
        "xai/grok-9-20270101": entry(8.0),
        "claude-nova-9-20270101": entry(8.0),
        "claude-nova-9-20270202": entry(2.0),
        "us.anthropic.claude-nova-9-20270303": entry(7.0),
        "dashscope/kimi-k9": entry(3.0),
        "cheap/kimi-k9": entry(1.0),
        "dear/kimi-k9": entry(9.0),
        "github_copilot/free-9": entry(0.0),
        "eu.anthropic.claude-vega-9": entry(1.1),
        "deepseek.v9.2": entry(7.0),
        "deepseek/deepseek-v9.2": entry(4.0),
        "router/auto": entry(1.0),
    }));
    for (key, expected) in [
        ("grok-9", Some(1.0)),
        ("azure/grok-9", Some(7.0)),
        ("claude-nova-9", Some(2.0)),
        ("deepseek-v9-2", Some(4.0)),
        ("kimi-k9", None),
        ("*/kimi-k9", Some(3.0)),
        ("*/free-9", None),
        ("*/claude-vega-9", None),
        ("*/auto", None),
    ] {
        assert_eq!(found[key]["input"].as_f64(), expected, "{key}");
    }
}

#[test]
fn a_bom_and_windows_line_endings_change_nothing() {
    let clean = format!("{:#}\n", json!({"nova-9": entry(1.0)}));
    let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    assert_eq!(
        parse(saved.as_bytes()).unwrap(),
        parse(clean.as_bytes()).unwrap()
    );
}

#[test]
fn a_list_that_cannot_be_used_is_refused_with_the_cause() {
    let with = |field: &str, value: Value| {
        let mut list = json!({"good": entry(1.0), "nova-9": entry(1.0)});
        list["nova-9"][field] = value;
        list.to_string().into_bytes()
    };
    let input = "`nova-9`: `input_cost_per_token` must be a number from 0 to 1, not";
    for (list, expected) in [
        (
            b"{\n  \"a\": }".to_vec(),
            "not JSON: expected value at line 2 column 8",
        ),
        (Vec::new(), "not JSON"),
        (b"\xff\xfe{\0}\0".to_vec(), "UTF-16"),
        (b"[]".to_vec(), "must be a JSON object"),
        (b"{}".to_vec(), "no text model with a price"),
        (vec![b' '; MAX_BYTES + 1], "larger than 32 MiB"),
        (with("input_cost_per_token", json!(-1e-6)), input),
        (with("input_cost_per_token", json!("$1")), input),
        (with("input_cost_per_token", json!(3)), input),
        (
            with("provider_specific_entry", json!({"fast": -2})),
            "`provider_specific_entry.fast`",
        ),
        (with("tiered_pricing", json!([{}])), "has no `range`"),
    ] {
        let error = parse(&list).unwrap_err();
        assert_eq!(error.kind, Kind::Invalid);
        assert!(error.message.contains(expected), "{error}");
    }
}
