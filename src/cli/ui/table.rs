//! Prints a table with aligned columns.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{DIM, paint, say};
use crate::base::text::one_line;

const MAX_CELL_BYTES: usize = 300;
const COLUMN_GAP: &str = "  ";
/// A heading that starts with this aligns its column to the right. The mark is not printed.
const RIGHT_ALIGN_MARK: char = '>';

/// A cell's style and its text.
pub type Cell = (Style, String);

/// Prints `rows` under `headings`. A heading such as `">N"` aligns its column to the right.
///
/// Each cell is cut to one printable line, so it may hold anyone's text.
pub fn show<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [Cell; N]>) {
    show_columns(&headings, rows.into_iter().map(Vec::from));
}

/// As [`show`], for a table whose columns are chosen at run time.
pub fn show_columns(headings: &[impl AsRef<str>], rows: impl IntoIterator<Item = Vec<Cell>>) {
    let headings = headings.iter().map(AsRef::as_ref);
    let printable = |(style, text): Cell| (style, one_line(&text, MAX_CELL_BYTES));

    let mut lines: Vec<Vec<Cell>> = vec![headings.clone().map(heading_cell).collect()];
    for row in rows {
        lines.push(row.into_iter().map(printable).collect());
    }

    let mut columns: Vec<Column> = headings.map(Column::new).collect();
    for line in &lines {
        for (column, (_, text)) in columns.iter_mut().zip(line) {
            column.width = column.width.max(text.width());
        }
    }

    let mut table = Vec::new();
    for line in &lines {
        let mut padded = Vec::new();
        for (column, cell) in columns.iter().zip(line) {
            padded.push(column.pad(cell));
        }
        table.push(padded.join(COLUMN_GAP).trim_end().to_owned());
    }
    say(table.join("\n"));
}

fn heading_cell(heading: &str) -> Cell {
    (DIM, heading.trim_start_matches(RIGHT_ALIGN_MARK).to_owned())
}

struct Column {
    /// The width on a terminal, where some characters take two places and some take none.
    width: usize,
    is_right_aligned: bool,
}

impl Column {
    fn new(heading: &str) -> Self {
        Self {
            width: 0,
            is_right_aligned: heading.starts_with(RIGHT_ALIGN_MARK),
        }
    }

    /// Paints a cell, and pads it to the column's width.
    fn pad(&self, (style, text): &Cell) -> String {
        let padding = " ".repeat(self.width - text.width());
        if text.is_empty() {
            // Escape codes would keep the padding at the end of a line from being trimmed.
            return padding;
        }
        let painted = paint(*style, text);

        if self.is_right_aligned {
            padding + &painted
        } else {
            painted + &padding
        }
    }
}
