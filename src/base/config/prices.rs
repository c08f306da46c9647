//! The table `[prices]`: what each model's tokens cost.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::toml::{Fields, OtherTable};
use crate::base::error::Problem;
use crate::base::text;

const KEYS: &[&str] = &["input", "output", "cache_read", "cache_write"];
/// A dollar for each token. The limit keeps every sum finite.
const MAX_PRICE: f64 = 1_000_000.0;

/// One model's prices, in US dollars per million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
}

/// Prices by the name of their model.
pub type PriceTable = BTreeMap<String, Price>;

/// Reads the prices under `top`, whose own keys are `top_keys`. Returns `None` without the table.
pub fn read(
    top: Fields,
    top_keys: &[&str],
    warnings: &mut Vec<Problem>,
) -> Result<Option<PriceTable>, Problem> {
    if !top.keys().any(|key| key == "prices") {
        return Ok(None);
    }
    let models = top.table("prices")?;
    let other_table = OtherTable::above("prices", top_keys);

    let mut table = PriceTable::new();
    for model in models.keys() {
        let fields = models.table(model)?;
        warnings.extend(fields.unknown_keys(KEYS, &other_table));

        match read_price(fields)? {
            Some(price) => {
                table.insert(model.to_owned(), price);
            }
            // An error would make the whole file unreadable, which opens the guard.
            None => warnings.push(models.problem(model, incomplete(model))),
        }
    }
    Ok(Some(table))
}

fn incomplete(model: &str) -> String {
    format!(
        "the price of `{}` is ignored, since it lacks `input` or `output`; \
         a name with a dot needs quotes",
        text::one_line(model, 60)
    )
}

/// Returns `None` if the price of input or of output is missing.
fn read_price(fields: Fields) -> Result<Option<Price>, Problem> {
    let input = read_dollars(fields, "input")?;
    let output = read_dollars(fields, "output")?;
    let cache_read = read_dollars(fields, "cache_read")?;
    let cache_write = read_dollars(fields, "cache_write")?;

    let (Some(input), Some(output)) = (input, output) else {
        return Ok(None);
    };
    Ok(Some(Price {
        input,
        output,
        cache_read: cache_read.unwrap_or(input),
        cache_write: cache_write.unwrap_or(input),
    }))
}

fn read_dollars(fields: Fields, key: &str) -> Result<Option<f64>, Problem> {
    let dollars = fields.number(key)?;
    if dollars.is_some_and(|dollars| !(0.0..=MAX_PRICE).contains(&dollars)) {
        let cause = format!("`{key}` must be from 0 to {MAX_PRICE} dollars per million tokens");
        return Err(fields.problem(key, cause));
    }
    Ok(dollars)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::config::Config;

    fn parse(prices: &str) -> Result<Config, Problem> {
        Config::parse(&format!("project = 'a'\n{prices}"))
    }

    #[test]
    fn cached_tokens_cost_as_much_as_input_unless_they_have_a_price() {
        let config = parse("[prices.'m-1.5']\ninput = 3\noutput = 1.5\ncache_read = 0").unwrap();
        let expected = Price {
            input: 3.0,
            output: 1.5,
            cache_read: 0.0,
            cache_write: 3.0,
        };
        assert_eq!(config.prices.unwrap()["m-1.5"], expected);
        assert_eq!(config.warnings, []);
    }

    #[test]
    fn a_value_that_is_no_price_is_located() {
        for (value, expected) in [
            ("'$3'", "f:3:9: `input` must be a number"),
            ("-1", "f:3:9: `input` must be from 0 to"),
            ("nan", "f:3:9: `input` must be from 0 to"),
            ("inf", "f:3:9: `input` must be from 0 to"),
        ] {
            let problem = parse(&format!("[prices.m]\ninput = {value}")).unwrap_err();
            assert!(problem.describe("f").starts_with(expected), "{problem:?}");
        }
    }

    #[test]
    fn a_mistyped_key_or_an_unquoted_name_warns_and_sets_no_price() {
        for (prices, expected) in [
            ("[prices.m]\ninptu = 1\noutput = 1", "did you mean `input`?"),
            ("[prices.m-1.5]\ninput = 1\noutput = 1", "needs quotes"),
        ] {
            let config = parse(prices).unwrap();
            assert!(config.prices.unwrap().is_empty());
            let warnings = format!("{:?}", config.warnings);
            assert!(warnings.contains(expected), "{warnings}");
        }
    }
}
