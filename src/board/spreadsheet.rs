//! Writes a report of usage as CSV, for the CLI and the server alike.

use serde_json::Value;

use super::model::{UsagePage, UsageRow};

/// A spreadsheet runs a cell that starts with one of these. Some also take the full-width forms.
const FORMULA_MARKS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
const DATE_COLUMNS: [&str; 3] = ["day", "week", "month"];

/// Has a header and no total, so that a column can be summed as it is.
pub fn csv_of(page: &UsagePage) -> String {
    const IN_MEMORY: &str = "rows of one length can be written to memory";
    let mut writer = csv::Writer::from_writer(Vec::new());

    let header = UsageRow::default().fields(&page.by);
    let names = header.iter().map(|(name, _)| name);
    writer.write_record(names).expect(IN_MEMORY);
    for row in &page.items {
        let fields = row.fields(&page.by).into_iter();
        let cells = fields.map(|(name, value)| match value {
            Value::String(date) if DATE_COLUMNS.contains(&name) => date,
            value => cell(value),
        });
        writer.write_record(cells).expect(IN_MEMORY);
    }

    let bytes = writer.into_inner().expect(IN_MEMORY);
    String::from_utf8(bytes).expect("all cells are text")
}

fn cell(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if looks_like_a_figure(&text) => format!("'{text}"),
        Value::String(text) => as_text(&text),
        // JSON would write a small cost with an exponent.
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or(0.0).to_string(),
        other => other.to_string(),
    }
}

/// A spreadsheet would show `007` as 7, and `1/2` as a date.
fn looks_like_a_figure(text: &str) -> bool {
    let fits = |it: char| it.is_ascii_digit() || " .,:/-+%$eE".contains(it);
    text.contains(|it: char| it.is_ascii_digit()) && text.chars().all(fits)
}

/// Puts an apostrophe before what a spreadsheet would take for a formula.
///
/// A spreadsheet that splits at semicolons, as in much of Europe, starts a cell after each of them.
fn as_text(text: &str) -> String {
    let mut safe = String::new();
    for part in text.split_inclusive([';', '\t', '\r', '\n']) {
        let start = part.trim_start_matches(|it: char| it.is_whitespace() || it == '"');
        if start.starts_with(FORMULA_MARKS) || part.starts_with(['\t', '\r']) {
            safe.push('\'');
        }
        safe.push_str(part);
    }
    safe
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn no_text_becomes_a_formula() {
        for (text, expected) in [
            ("=1+1", "'=1+1"),
            ("+1", "'+1"),
            ("- [ ] Measure", "'- [ ] Measure"),
            ("@shop/cart", "'@shop/cart"),
            ("  =1", "'  =1"),
            ("＝1", "'＝1"),
            ("a;=1", "a;'=1"),
            ("Tax = 7%; or 19%", "Tax = 7%; or 19%"),
            ("007", "'007"),
            ("1/2", "'1/2"),
            ("2 carts", "2 carts"),
        ] {
            assert_eq!(cell(json!(text)), expected);
        }
    }

    #[test]
    fn a_small_cost_has_no_exponent() {
        assert_eq!(cell(json!(0.000_000_5)), "0.0000005");
    }
}
