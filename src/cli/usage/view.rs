//! Prints sums of tokens with their cost, as a table or as JSON.

use std::collections::BTreeSet;

use anstyle::Style;
use serde::Serialize;

use crate::agent::activity::Tokens;
use crate::base::text;
use crate::board::model::UsageRow;
use crate::board::money::Money;
use crate::cli::ui::table::{self, Cell};
use crate::cli::ui::{self, BOLD, DIM, PLAIN, paint};

const HEADINGS: [&str; 8] = [
    ">N",
    "TASK",
    "MODEL",
    ">INPUT",
    ">OUTPUT",
    ">CACHE READ",
    ">CACHE WRITE",
    ">COST",
];
/// Titles are cut short, so that the numbers after them stay on the screen.
const MAX_TITLE_BYTES: usize = 50;
const CENT: f64 = 0.01;

/// What `usage show` prints.
#[derive(Serialize)]
pub struct Summary<'a> {
    rows: &'a [UsageRow],
    total: Total<'a>,
    prices_date: &'a str,
}

#[derive(Serialize)]
struct Total<'a> {
    #[serde(flatten)]
    tokens: Tokens,
    /// The cost of the tokens that have a price.
    cost: Money,
    unpriced: BTreeSet<&'a str>,
}

impl<'a> Summary<'a> {
    pub fn of(rows: &'a [UsageRow], prices_date: &'a str) -> Self {
        let unpriced = rows.iter().filter(|row| row.has_unpriced);
        Self {
            rows,
            total: Total {
                tokens: rows.iter().map(|row| row.tokens).sum(),
                cost: rows.iter().filter_map(|row| row.cost).sum(),
                unpriced: unpriced.map(|row| row.model.as_str()).collect(),
            },
            prices_date,
        }
    }

    pub fn print_table(&self) {
        let has_a_price = self.rows.iter().any(|row| row.cost.is_some());
        let total_row = UsageRow {
            title: Some("Total".to_owned()),
            tokens: self.total.tokens,
            cost: has_a_price.then_some(self.total.cost),
            has_unpriced: !self.total.unpriced.is_empty(),
            ..UsageRow::default()
        };
        let lines = self.rows.iter().map(|row| cells(row, PLAIN));
        table::show(HEADINGS, lines.chain([cells(&total_row, BOLD)]));

        if has_a_price {
            let note = "Estimated in US dollars, at each day's prices; see `workban prices show`";
            ui::say(paint(DIM, note));
        }
        for model in &self.total.unpriced {
            ui::say(format_args!(
                "The cost leaves out {}, which has no price; \
                 run `workban prices import`, or set one under [prices] in the config",
                text::one_line(model, usize::MAX)
            ));
        }
    }
}

fn cells(row: &UsageRow, style: Style) -> [Cell; HEADINGS.len()] {
    let number = match row.task {
        Some(number) => number.to_string(),
        None => String::new(),
    };
    let title = row.title.as_deref().unwrap_or("(no task)");

    [
        (BOLD, number),
        (style, text::one_line(title, MAX_TITLE_BYTES)),
        (DIM, row.model.clone()),
        (style, text::grouped(row.tokens.input)),
        (style, text::grouped(row.tokens.output)),
        (style, text::grouped(row.tokens.cache_read)),
        (style, text::grouped(row.tokens.cache_write)),
        (style, dollars(row)),
    ]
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
