//! What the fields of one model's entry mean. The built-in list has the same fields.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::Offset;
use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::board::prices::rates::{Listed, MAX_FACTOR, MAX_PRICE, Rates, Service, Tier, rounded};

pub type Fields = serde_json::Map<String, Value>;

/// The prices that an entry states, by service tier and length of prompt.
type Table = BTreeMap<(Service, u32), [Option<f64>; 5]>;

const TOKENS_PER_PRICE: f64 = 1_000_000.0;

/// In the order of a row's columns. `_above_200k_tokens` may follow, and then a service tier.
const COLUMNS: [&str; 5] = [
    "input_cost_per_token",
    "output_cost_per_token",
    "cache_read_input_token_cost",
    "cache_creation_input_token_cost",
    "cache_creation_input_token_cost_above_1hr",
];

/// Each vendor has its own field, and one factor for all its regions.
const REGIONAL: &[&[&str]] = &[
    &["provider_specific_entry", "us"],
    &["regional_processing_uplift_multiplier_us"],
    &["regional_processing_uplift_multiplier_eu"],
    &["regional_endpoint_uplift_multiplier"],
];
const FAST: &[&[&str]] = &[&["provider_specific_entry", "fast"]];
const WEB_SEARCH: &[&[&str]] = &[&[
    "search_context_cost_per_query",
    "search_context_size_medium",
]];

/// As [`rates_of`], after the announced changes whose time has come, and with the later ones.
pub fn rates_at(fields: &Fields, now: Timestamp) -> Result<Option<Rates>> {
    let mut changes: Vec<(Timestamp, &Fields)> = objects(fields, "scheduled_pricing")
        .filter_map(|change| Some((change.get("effective_at")?.as_str()?.parse().ok()?, change)))
        .collect();
    changes.sort_by_key(|(at, _)| *at);
    let (past, future) = changes.split_at(changes.partition_point(|(at, _)| *at <= now));

    let mut fields = fields.clone();
    for &(_, change) in past {
        fields.extend(change.clone());
    }
    let Some(mut rates) = rates_of(&fields)? else {
        return Ok(None);
    };
    for &(at, change) in future {
        fields.extend(change.clone());
        let day = Offset::UTC.to_datetime(at).date();
        rates
            .announced
            .extend(rates_of(&fields)?.map(|later| (day, later)));
    }
    rates.check()?;
    Ok(Some(rates))
}

/// Returns `None` if the entry lacks the price of input or of output.
pub fn rates_of(fields: &Fields) -> Result<Option<Rates>> {
    let mut table = Table::new();
    read_prices(fields, 0, &mut table)?;
    for range in objects(fields, "tiered_pricing") {
        read_prices(range, start_of(range)?, &mut table)?;
    }
    let Some(columns @ [Some(input), Some(output), ..]) = table.remove(&(Service::Standard, 0))
    else {
        return Ok(None);
    };

    let standard = listed(columns, input, output);
    let mut rates = Rates {
        regional: first_number(fields, REGIONAL)?,
        web_search: first_number(fields, WEB_SEARCH)?,
        ..Rates::flat(standard)
    };
    for ((service, above), columns) in table {
        // A tier that names only one of input and output leaves the other as it is.
        rates.tiers.push(Tier {
            service,
            above,
            prices: listed(columns, input, output),
        });
    }
    if let Some(factor) = first_number(fields, FAST)? {
        rates.tiers.push(Tier {
            service: Service::Fast,
            above: 0,
            prices: standard.times(factor),
        });
    }
    rates.check()?;
    Ok(Some(rates))
}

fn listed(columns: [Option<f64>; 5], input: f64, output: f64) -> Listed {
    Listed {
        input: columns[0].unwrap_or(input),
        output: columns[1].unwrap_or(output),
        cache_read: columns[2],
        cache_write: columns[3],
        cache_write_1h: columns[4],
    }
}

/// Adds the prices among `fields`, which hold for prompts of more than `start` tokens.
fn read_prices(fields: &Fields, start: u32, table: &mut Table) -> Result<()> {
    for (field, value) in fields {
        if let Some((column, service, above)) = place_of(field)
            && let Some(dollars) = number(field, value, MAX_PRICE / TOKENS_PER_PRICE)?
        {
            let row = table.entry((service, above.max(start))).or_default();
            row[column] = Some(rounded(dollars * TOKENS_PER_PRICE));
        }
    }
    Ok(())
}

/// Returns the column, service tier and threshold that a field's name stands for.
fn place_of(field: &str) -> Option<(usize, Service, u32)> {
    let column = COLUMNS.iter().rposition(|name| field.starts_with(name))?;
    let mut rest = &field[COLUMNS[column].len()..];

    let mut above = 0;
    if let Some(threshold) = rest.strip_prefix("_above_") {
        let (thousands, after) = threshold.split_once("k_tokens")?;
        above = thousands.parse::<u32>().ok()?.checked_mul(1000)?;
        rest = after;
    }
    let service = match rest {
        "" => Service::Standard,
        "_batches" => Service::Batch,
        _ => Service::named(rest.strip_prefix('_')?)?,
    };
    Some((column, service, above))
}

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the list writes some whole numbers with a fraction, and the range is checked"
)]
fn start_of(range: &Fields) -> Result<u32> {
    let start = range.get("range").map_or(&Value::Null, |ends| &ends[0]);
    let start = number("range", start, u32::MAX.into())?;
    let start = start.ok_or_else(|| Error::invalid("a tier of `tiered_pricing` has no `range`"))?;
    Ok(start as u32)
}

fn objects<'a>(fields: &'a Fields, field: &str) -> impl Iterator<Item = &'a Fields> {
    let items = fields.get(field).and_then(Value::as_array);
    items.into_iter().flatten().filter_map(Value::as_object)
}

fn first_number(fields: &Fields, paths: &[&[&str]]) -> Result<Option<f64>> {
    for path in paths {
        let outer = fields.get(path[0]).unwrap_or(&Value::Null);
        let value = match path.get(1) {
            Some(key) if outer.is_object() => &outer[key],
            _ => outer,
        };
        if let Some(number) = number(&path.join("."), value, MAX_FACTOR)? {
            return Ok(Some(number));
        }
    }
    Ok(None)
}

fn number(field: &str, value: &Value, max: f64) -> Result<Option<f64>> {
    match value.as_f64() {
        Some(number) if (0.0..=max).contains(&number) => Ok(Some(number)),
        None if value.is_null() => Ok(None),
        _ => {
            let found = text::one_line(&value.to_string(), 40);
            Err(Error::invalid(format!(
                "`{field}` must be a number from 0 to {max}, not {found}"
            )))
        }
    }
}
