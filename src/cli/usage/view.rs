//! Prints sums of tokens with their cost, as a table or as JSON.

use anstyle::Style;
use serde::Serialize;

use crate::base::text;
use crate::board::grouping::{Dimension, Group, Grouping};
use crate::board::model::{UsagePage, UsageRow};
use crate::board::tally::Sum;
use crate::cli::ui::table::{self, Cell};
use crate::cli::ui::{self, BOLD, DIM, PLAIN, paint};

const FIGURE_HEADINGS: [&str; 5] = [">INPUT", ">OUTPUT", ">CACHE READ", ">CACHE WRITE", ">COST"];
/// Titles are cut short, so that the numbers after them stay on the screen.
const MAX_TITLE_BYTES: usize = 50;
const CENT: f64 = 0.01;

pub fn print_json(page: &UsagePage) {
    #[derive(Serialize)]
    struct Summary<'a, Row> {
        rows: Vec<Row>,
        total: &'a Sum,
        prices_date: &'a str,
    }

    ui::say_json(&Summary {
        rows: page.rows(),
        total: &page.total,
        prices_date: &page.prices_date,
    });
}

pub fn print_table(page: &UsagePage) {
    if page.items.is_empty() {
        ui::say("No tokens were reported");
        return;
    }

    let has_a_price = page.items.iter().any(|row| row.cost.is_some());
    let total = UsageRow {
        tokens: page.total.tokens,
        cost: has_a_price.then_some(page.total.cost),
        has_unpriced: !page.total.unpriced.is_empty(),
        ..UsageRow::default()
    };

    let mut lines = Vec::new();
    for row in &page.items {
        lines.push([labels(&row.group, &page.by), figures(row, PLAIN)].concat());
    }
    lines.push([labels_of_total(&page.by), figures(&total, BOLD)].concat());
    table::show_columns(&headings(&page.by), lines);

    if has_a_price {
        let note = "Estimated in US dollars, at each day's prices; see `workban prices show`";
        ui::say(paint(DIM, note));
    }
    notes_on_unpriced(page).for_each(ui::say);
}

pub fn notes_on_unpriced(page: &UsagePage) -> impl Iterator<Item = String> {
    page.total.unpriced.iter().map(|model| {
        format!(
            "The cost leaves out {}, which has no price; \
             run `workban prices import`, or set one under [prices] in the config",
            text::one_line(model, usize::MAX)
        )
    })
}

fn headings(by: &Grouping) -> Vec<String> {
    let mut headings = Vec::new();
    for dimension in by.dimensions() {
        if dimension == Dimension::Task {
            headings.push(">N".to_owned());
        }
        headings.push(dimension.name().to_uppercase());
    }
    headings.extend(FIGURE_HEADINGS.map(str::to_owned));
    headings
}

fn labels(group: &Group, by: &Grouping) -> Vec<Cell> {
    let mut cells = Vec::new();
    for dimension in by.dimensions() {
        let value = group.text(dimension);
        match dimension {
            Dimension::Task => {
                let number = group.task.map(|number| number.to_string());
                let title = text::one_line(value.unwrap_or("(no task)"), MAX_TITLE_BYTES);
                cells.extend([(BOLD, number.unwrap_or_default()), (PLAIN, title)]);
            }
            Dimension::Model => cells.push((DIM, value.unwrap_or_default().to_owned())),
            _ => cells.push((PLAIN, value.unwrap_or("(unknown)").to_owned())),
        }
    }
    cells
}

/// "Total" stands in the first column that has text.
fn labels_of_total(by: &Grouping) -> Vec<Cell> {
    let mut cells = vec![(PLAIN, String::new()); labels(&Group::default(), by).len()];
    let starts_with_number = by.dimensions().next() == Some(Dimension::Task);
    cells[usize::from(starts_with_number)] = (BOLD, "Total".to_owned());
    cells
}

fn figures(row: &UsageRow, style: Style) -> Vec<Cell> {
    let counts = row.tokens.counts().map(text::grouped);
    let figures = counts.into_iter().chain([dollars(row)]);
    figures.map(|figure| (style, figure)).collect()
}

/// A cost that leaves tokens out ends in a plus sign.
fn dollars(row: &UsageRow) -> String {
    let more = if row.has_unpriced { "+" } else { "" };
    match row.cost.map(f64::from) {
        None => "unpriced".to_owned(),
        Some(cost) if cost > 0.0 && cost < CENT => format!("<${CENT}{more}"),
        Some(cost) => format!("${cost:.2}{more}"),
    }
}
