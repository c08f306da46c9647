//! Edits the *statements* of a TOML file: its headers, and the keys with values below them.
//!
//! Every function here takes a text without a byte order mark, which is empty or ends with a line
//! break.

use std::ops::Range;

use toml_edit::{Item, Table};

use super::value;
use crate::base::text;
use crate::reconcile::edit::json::Value;

/// The whole lines of one statement.
#[derive(Clone)]
pub struct Statement {
    pub lines: Range<usize>,
    pub is_header: bool,
}

/// The statements that make up `item`, in file order, however far apart they stand.
pub fn statements(source: &str, item: &Item) -> Vec<Statement> {
    let mut statements = Vec::new();
    collect(source, item, &mut statements);
    statements.sort_unstable_by_key(|it| it.lines.start);
    statements
}

fn collect(source: &str, item: &Item, statements: &mut Vec<Statement>) {
    let tables: Vec<&Table> = match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(tables) => tables.iter().collect(),
        _ => {
            // A value starts on the line of its key.
            statements.extend(item.span().map(|span| Statement {
                lines: whole_lines(source, span),
                is_header: false,
            }));
            return;
        }
    };
    for table in tables {
        statements.extend(header(source, table));
        for (_, inner) in table {
            collect(source, inner, statements);
        }
    }
}

/// The header of a table, unless only dotted keys or the headers of its sub-tables make it.
pub fn header(source: &str, table: &Table) -> Option<Statement> {
    if table.is_implicit() || table.is_dotted() {
        return None;
    }
    let start = table.span()?.start;
    Some(Statement {
        lines: whole_lines(source, start..start),
        is_header: true,
    })
}

fn whole_lines(source: &str, span: Range<usize>) -> Range<usize> {
    let start = source[..span.start].rfind('\n').map_or(0, |it| it + 1);
    let rest = source[span.end..].split_inclusive('\n').next();
    start..span.end + rest.map_or(0, str::len)
}

/// How a file writes its keys.
pub struct Style<'s> {
    pub line_ending: &'static str,
    /// The indentation of the keys below a header.
    indent: &'s str,
    /// What stands between a key and its value.
    pub equals: &'static str,
}

impl<'s> Style<'s> {
    /// The first key below a header serves as the example, or else the file's first key.
    pub fn detect(source: &'s str, root: &Table) -> Self {
        let mut statements = Vec::new();
        for (_, item) in root {
            collect(source, item, &mut statements);
        }
        statements.sort_unstable_by_key(|it| it.lines.start);

        let mut keys = statements.iter().filter(|it| !it.is_header);
        let mut from_header = statements.iter().skip_while(|it| !it.is_header);
        let example = from_header.find(|it| !it.is_header).or(keys.next());
        let line = example.map_or("", |it| &source[it.lines.clone()]);

        let is_tight = line
            .split_once('=')
            .is_some_and(|(key, _)| !key.ends_with([' ', '\t']));
        Self {
            line_ending: text::line_ending(source),
            indent: indentation(line),
            equals: if is_tight { "=" } else { " = " },
        }
    }

    /// The style for a file that is only shown.
    pub fn plain() -> Self {
        Self {
            line_ending: "\n",
            indent: "",
            equals: " = ",
        }
    }

    pub fn key_line(&self, key: &str, value: &Value) -> String {
        let pair = value::render_pair(key, value, self.equals);
        format!("{}{pair}{}", self.indent, self.line_ending)
    }

    /// The lines of the table `[KEY.NAME]`.
    pub fn table(&self, key: &str, name: &str, content: &Value) -> String {
        let [key, name] = [key, name].map(value::render_key);
        let mut lines = format!("[{key}.{name}]{}", self.line_ending);
        for (key, value) in value::members(content) {
            lines += &self.key_line(key, value);
        }
        lines
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// A text to put in place of a span.
pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

/// Applies edits that do not overlap.
pub fn apply(source: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    let mut edited = String::with_capacity(source.len());
    let mut done = 0;
    for Edit { span, text } in edits {
        edited += &source[done..span.start];
        edited += &text;
        done = span.end;
    }
    edited + &source[done..]
}

/// Puts a table last, after a blank line.
pub fn append(source: &str, table: &str, style: &Style) -> String {
    if source.is_empty() {
        return table.to_owned();
    }
    format!("{source}{}{table}", style.line_ending)
}

/// The edits that take `statements` out, as the exact inverse of [`append`]. Their comments stay.
pub fn removal(source: &str, statements: &[Statement]) -> Vec<Edit> {
    let mut runs: Vec<Statement> = Vec::new();
    for statement in statements {
        match runs.last_mut() {
            Some(run)
                if source[run.lines.end..statement.lines.start]
                    .trim()
                    .is_empty() =>
            {
                run.lines.end = statement.lines.end;
            }
            _ => runs.push(statement.clone()),
        }
    }

    let mut edits = Vec::new();
    for Statement { lines, is_header } in runs {
        let text = rescued_comments(source, lines.clone());
        let span = if is_header && text.is_empty() {
            with_blank_line(source, lines)
        } else {
            lines
        };
        edits.push(Edit { span, text });
    }
    edits
}

/// Adds the blank line before a table. At the very top of the file, that follows the table.
fn with_blank_line(source: &str, lines: Range<usize>) -> Range<usize> {
    if lines.start == 0 {
        let after = &source[lines.end..];
        let blank = ["\r\n", "\n"].into_iter().find(|it| after.starts_with(it));
        return 0..lines.end + blank.map_or(0, str::len);
    }
    let before = without_final_line_break(&source[..lines.start]);
    if before.ends_with('\n') {
        return before.len()..lines.end;
    }
    lines
}

pub fn without_final_line_break(text: &str) -> &str {
    match text.strip_suffix('\n') {
        Some(shorter) => shorter.strip_suffix('\r').unwrap_or(shorter),
        None => text,
    }
}

/// The edits that put `value` in place of the one at `span`. Comments from inside that move in front
/// of its line.
pub fn replacement(source: &str, span: Range<usize>, value: &Value, style: &Style) -> [Edit; 2] {
    let line_start = whole_lines(source, span.clone()).start;
    let comments = Edit {
        span: line_start..line_start,
        text: rescued_comments(source, span.clone()),
    };
    let text = value::render(value, style.equals);
    [comments, Edit { span, text }]
}

/// The comments in a span that is about to go, each on a line of its own.
pub fn rescued_comments(source: &str, span: Range<usize>) -> String {
    let indent = indentation(&source[whole_lines(source, span.clone())]);
    let mut rescued = String::new();
    for comment in super::comments(&source[span]) {
        rescued += indent;
        rescued += comment;
        rescued += text::line_ending(source);
    }
    rescued
}
