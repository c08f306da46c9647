//! The list that is embedded in the binary. Its header describes the format.

use std::sync::LazyLock;

use jiff::civil::Date;

use super::litellm;
use super::names::canonical;
use super::rates::Rates;

const LIST: &str = include_str!("../../../embedded/prices.txt");
const TESTED: &str = "a test reads the whole embedded list";

/// The prices themselves are parsed only for the models that are asked for.
static LINES: LazyLock<Vec<Line>> = LazyLock::new(|| LIST.lines().filter_map(Line::of).collect());

struct Line {
    model: &'static str,
    key: String,
    since: &'static str,
    fields: &'static str,
}

impl Line {
    fn of(line: &'static str) -> Option<Self> {
        if line.starts_with('#') {
            return None;
        }
        let mut words = line.splitn(4, ' ');
        let (model, since, _source) = (words.next()?, words.next()?, words.next()?);
        Some(Self {
            model,
            key: canonical(model),
            since,
            fields: words.next()?,
        })
    }
}

/// The day on which the list was made, as in 2026-12-01.
pub fn date() -> &'static str {
    let mut lines = LIST.lines();
    let date = lines.find_map(|line| line.strip_prefix("date "));
    date.expect(TESTED)
}

/// The models as their vendors spell them, in alphabetical order.
pub fn models() -> Vec<String> {
    let mut models: Vec<String> = LINES.iter().map(|line| line.model.to_owned()).collect();
    models.dedup();
    models
}

/// Whether one of the model's prices has begun after the day `since`, and by `today`.
pub fn has_changed(key: &str, since: Date, today: Date) -> bool {
    let mut starts = history(key).into_iter().filter_map(|(start, _)| start);
    starts.any(|start| since < start && start <= today)
}

/// Returns a model's prices with the days on which they began, oldest first.
pub(super) fn history(key: &str) -> Vec<(Option<Date>, Rates)> {
    let mut history: Vec<(Option<Date>, Rates)> = Vec::new();
    for line in LINES.iter().filter(|line| line.key == key) {
        let since = (line.since != "-").then(|| line.since.parse().expect(TESTED));
        let fields = serde_json::from_str(line.fields).expect(TESTED);
        let mut rates = litellm::rates_of(&fields).ok().flatten().expect(TESTED);
        if let Some((_, before)) = history.last() {
            rates = rates.completed_by(before);
        }
        history.push((since, rates));
    }
    history
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_read_and_in_order() {
        date().parse::<Date>().unwrap();
        let is_data = |line: &&str| !line.is_empty() && !line.starts_with('#');
        assert_eq!(LIST.lines().filter(is_data).count(), LINES.len() + 1);
        assert!(models().is_sorted());

        for model in models() {
            let history = history(&canonical(&model));
            assert_eq!(history[0].0, None, "{model}");
            assert!(history.is_sorted_by_key(|(since, _)| *since), "{model}");
            for (_, rates) in history {
                rates.check().unwrap();
            }
        }
    }
}
