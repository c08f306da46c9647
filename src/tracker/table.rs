//! Reads CSV as Jira and Linear export it, and as a spreadsheet saves it again.

use csv::{Position, StringRecord};

use super::columns::Columns;
use super::issue::Issue;
use super::warnings::quoted;
use super::words::simplified;
use crate::base::error::{Error, Result};
use crate::board::limits;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How far down the header is looked for. A title or a note may stand above it.
const MAX_ROWS_BEFORE_HEADER: usize = 20;
/// This is added as a last row. An unclosed quote swallows it, and so gives itself away.
const END_ROW: &str = "\0";

struct Header {
    separator: u8,
    /// How many rows stand above it.
    row_index: usize,
    /// In the form that `simplified` gives.
    names: Vec<String>,
    columns: Columns,
}

pub fn issues(text: &str, warnings: &mut Vec<String>) -> Result<Vec<Issue>> {
    // With one kind of line ending, the numbers of lines are those that an editor shows.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let text = format!("{text}\n{END_ROW}");
    let header = find_header(&text)?;
    if let Some(name) = header.columns.unread_links.iter().find_map(|it| quoted(it)) {
        warnings.push(format!(
            "the links in the column {name} are left out; export the issues in English to keep them"
        ));
    }

    let mut issues = Vec::new();
    for row in rows(&text, header.separator).skip(header.row_index + 1) {
        let place = place(&text, &row);
        if row.iter().eq([END_ROW]) {
            break;
        }
        if row.as_slice().ends_with(END_ROW) || has_swallowed_rows(&text, &row) {
            return Err(Error::invalid(format!("{place}: a quote is never closed")));
        }

        // Files that were joined repeat the header.
        if is_blank(row.iter())
            || row
                .iter()
                .map(simplified)
                .eq(header.names.iter().map(String::as_str))
        {
            continue;
        }
        if !is_blank(row.iter().skip(header.names.len())) {
            let message = format!("{place}: the row has more fields than the header");
            let hint = "put a field that holds the separator in double quotes";
            return Err(Error::invalid(message).hint(hint));
        }

        // A spreadsheet drops only empty fields at the end, so this is a note or was cut off.
        if header
            .columns
            .reference()
            .is_some_and(|key| key >= row.len())
        {
            let message = format!("{place}: the row ends before the column of its key");
            return Err(Error::invalid(message).hint("remove any text below the table"));
        }

        issues.push(header.columns.issue(&row, place));
        limits::check_tracked_task_count(issues.len())?;
    }
    Ok(issues)
}

/// Finds the row and the separator that give the most known columns.
fn find_header(text: &str) -> Result<Header> {
    let mut best: Option<Header> = None;
    for separator in SEPARATORS {
        let candidates = rows(text, separator).take(MAX_ROWS_BEFORE_HEADER + 1);
        for (row_index, row) in candidates.enumerate() {
            let columns = Columns::named(&row);
            if columns.describe_issues()
                && best
                    .as_ref()
                    .is_none_or(|best| columns.fit() > best.columns.fit())
            {
                best = Some(Header {
                    separator,
                    row_index,
                    names: row.iter().map(simplified).collect(),
                    columns,
                });
            }
        }
    }

    best.ok_or_else(|| {
        Error::invalid("stdin is neither JSON nor CSV with a column `Summary` or `Title`")
            .hint("export the issues as CSV with a header row, and with English column names")
    })
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    // Text in memory cannot fail to be read, since the rows may have any length.
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
        .into_records()
        .flatten()
}

/// Whether a field of several lines has ended at a quote that was meant to open another field.
///
/// The reader then drops that quote and goes on, so the field is no longer found in the file.
fn has_swallowed_rows(text: &str, row: &StringRecord) -> bool {
    let rest = &text[offset(row)..];
    let mut long_fields = row.iter().filter(|field| field.contains('\n'));
    long_fields.any(|field| !rest.contains(&field.trim_end().replace('"', "\"\"")))
}

/// Names the line on which a row starts.
fn place(text: &str, row: &StringRecord) -> String {
    // The position is that of any empty lines in front of the row.
    let empty_lines = text[offset(row)..]
        .bytes()
        .take_while(|&byte| byte == b'\n');
    format!("line {}", position(row).line() + empty_lines.count() as u64)
}

fn position(row: &StringRecord) -> &Position {
    row.position()
        .expect("a reader gives each row its position")
}

fn offset(row: &StringRecord) -> usize {
    usize::try_from(position(row).byte()).expect("the text is in memory")
}

fn is_blank<'a>(mut fields: impl Iterator<Item = &'a str>) -> bool {
    fields.all(|field| field.trim().is_empty())
}
