//! Reads a list in the form of `LiteLLM`'s `model_prices_and_context_window.json`.

mod entry;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::Value;

use self::entry::Fields;
pub(super) use self::entry::rates_of;
use super::names::{Name, canonical};
use super::rates::Rates;
use crate::base::error::{Error, Problem, Result};
use crate::base::text;

/// Several times the size of the whole list.
pub const MAX_BYTES: usize = 32 << 20;

const TEXT_MODES: &[&str] = &["chat", "responses", "completion"];

/// The providers that make models, and how those models' names begin. Some also sell others'.
const VENDORS: &[(&str, &str)] = &[
    ("anthropic", "claude"),
    ("dashscope", "qwen"),
    ("deepseek", "deepseek"),
    ("gemini", "gem"),
    ("meta", "muse"),
    ("minimax", "minimax"),
    ("mistral", "codestral"),
    ("mistral", "devstral"),
    ("mistral", "mistral"),
    ("moonshot", "kimi"),
    ("openai", "gpt"),
    ("xai", "grok"),
    ("zai", "glm"),
];

/// Returns the prices of the text models, by the keys that [`keys_of`](super::keys_of) names.
pub fn parse(json: &[u8]) -> Result<BTreeMap<String, Rates>> {
    let list = read_json(json)?;
    let now = Timestamp::now();

    let mut priced = Vec::new();
    for (model, entry) in &list {
        let target = entry["alias_of"].as_str().and_then(|name| list.get(name));
        let Some(fields) = target.unwrap_or(entry).as_object() else {
            continue;
        };
        if model == "sample_spec" || !is_for_text(fields) {
            continue;
        }
        let rates = entry::rates_at(fields, now).map_err(|error| {
            let model = text::one_line(model, 100);
            Error::invalid(format!("cannot read the price of `{model}`")).because(error)
        })?;
        priced.extend(rates.map(|rates| (model.as_str(), rates)));
    }

    if priced.is_empty() {
        return Err(
            Error::invalid("the price list has no text model with a price").hint(
                "each model needs `input_cost_per_token` and `output_cost_per_token`, \
             as in LiteLLM's model_prices_and_context_window.json",
            ),
        );
    }
    Ok(by_key(&priced))
}

fn read_json(json: &[u8]) -> Result<Fields> {
    if json.len() > MAX_BYTES {
        let cause = format!("the price list is larger than {} MiB", MAX_BYTES >> 20);
        return Err(Error::invalid(cause));
    }
    let unreadable = |problem: Problem| problem.in_file("the price list");
    let text = text::decode(json.to_vec()).map_err(unreadable)?;
    match serde_json::from_str(text::without_bom(&text)) {
        Ok(Value::Object(list)) => Ok(list),
        Ok(_) => Err(Error::invalid(
            "the price list must be a JSON object with a key for each model",
        )),
        Err(error) => Err(Error::invalid("the price list is not JSON").because(error)),
    }
}

fn is_for_text(fields: &Fields) -> bool {
    let mode = fields.get("mode").and_then(Value::as_str);
    mode.is_none_or(|mode| TEXT_MODES.contains(&mode.trim().to_ascii_lowercase().as_str()))
}

/// Files each entry under its own name, and makes each model known by its plain name too.
fn by_key(priced: &[(&str, Rates)]) -> BTreeMap<String, Rates> {
    let mut keyed = BTreeMap::new();
    let mut of_vendors = Vec::new();
    let mut of_resellers = Vec::new();
    for (model, rates) in priced {
        let (key, name) = (canonical(model), Name::of(model));
        let own = vendors_name(model);
        // A cloud's `deepseek.v3.2` has the same key as the vendor's `deepseek-v3.2`.
        if own.is_some() || key != name.base {
            keyed.insert(key, rates.clone());
        }
        match own {
            Some(own) => of_vendors.push((own, name.base, rates)),
            None => of_resellers.push((name, rates)),
        }
    }

    // The entry without a date comes first, and then the latest.
    of_vendors.sort_by_key(|(own, base, _)| (own == base, own.clone()));
    for (_, base, rates) in of_vendors.into_iter().rev() {
        keyed.entry(base).or_insert_with(|| rates.clone());
    }

    let mut offers: BTreeMap<String, Vec<&Rates>> = BTreeMap::new();
    for (name, rates) in of_resellers {
        // A subscription's zero is no price, and a name such as `auto` is no model.
        let is_offer = rates.standard.output > 0.0 && name.base.contains(char::is_numeric);
        let has_surcharge = name
            .region
            .as_ref()
            .is_some_and(|region| region != "global");
        if is_offer && !has_surcharge && !keyed.contains_key(&name.base) {
            offers.entry(name.resellers_key()).or_default().push(rates);
        }
    }
    for (key, mut offers) in offers {
        // The median, since most resellers pass the vendor's price on.
        offers.sort_by(|a, b| a.standard.output.total_cmp(&b.standard.output));
        keyed.insert(key, offers[offers.len() / 2].clone());
    }
    keyed
}

/// Returns the entry's name without its provider, if that is the model's vendor.
fn vendors_name(model: &str) -> Option<String> {
    let key = canonical(model);
    let Some((provider, name)) = key.split_once('/') else {
        // A dot in a cloud's id ends a region or a vendor. In a model's name it is in the version.
        let before_dot = model.split_once('.').map(|(start, _)| start);
        let is_plain = before_dot.is_none_or(|start| start.contains(char::is_numeric));
        return is_plain.then_some(key);
    };
    let makes_it =
        |(vendor, family): &(&str, &str)| provider == *vendor && name.starts_with(family);
    VENDORS.iter().any(makes_it).then(|| name.to_owned())
}
