//! Edits one table of a TOML file, such as an MCP server.
//!
//! People may have written it under a header, inline, with dotted keys, or with sub-tables anywhere
//! in the file. Its meaning is the same in each form.

use toml_edit::{Document, Item};

use super::json::Value;
use super::toml::lines::{self, Edit, Statement, Style};
use super::toml::{inline, value};
use crate::base::config::toml::{self, Fields};
use crate::base::error::Problem;
use crate::base::text;

/// The table `[KEY.NAME]`.
#[derive(Clone, Debug)]
pub struct Table {
    pub key: &'static str,
    pub name: String,
    /// Its content, as an object. TOML has no `null`, so those members are left out.
    pub value: Value,
}

impl Table {
    pub(super) fn wanted(&self) -> String {
        value::as_written(&self.value).canonical()
    }

    pub(super) fn found(&self, file: &str) -> Result<Option<String>, Problem> {
        let document = toml::parse(text::without_bom(file))?;
        let item = self.item_in(&document)?;
        Ok(item.map(|it| value::of_item(it).canonical()))
    }

    /// Corrects the table where it stands, or appends it.
    pub(super) fn install(&self, file: &str) -> Result<String, Problem> {
        let edited = edit_lines(file, |source| self.with_table(source))?;
        if edited != file && self.found(&edited)? != Some(self.wanted()) {
            let cause = format!("`{}` has a form that cannot be edited safely", self.key);
            return Err(Problem::new(cause));
        }
        Ok(edited)
    }

    pub(super) fn remove(&self, file: &str) -> Result<String, Problem> {
        edit_lines(file, |source| self.without_table(source))
    }

    /// Fails if `KEY` is anything but a table.
    pub(super) fn item_in<'d>(
        &self,
        document: &'d Document<&'d str>,
    ) -> Result<Option<&'d Item>, Problem> {
        Fields::of(document).table(self.key)?;
        Ok(document.get(self.key).and_then(|it| it.get(&self.name)))
    }

    fn with_table(&self, source: &str) -> Result<String, Problem> {
        let document = toml::parse(source)?;
        let style = Style::detect(source, &document);
        let Some(item) = self.item_in(&document)? else {
            return Ok(self.append(source, &document, &style));
        };
        if value::of_item(item).canonical() == self.wanted() {
            return Ok(source.to_owned());
        }

        if let Some(table) = item.as_table()
            && let Some(header) = lines::header(source, table)
        {
            let edits = self.corrections(source, table, &header, &style);
            return Ok(lines::apply(source, edits));
        }
        if document[self.key].is_table()
            && let Some(span) = item.as_value().and_then(toml_edit::Value::span)
        {
            let edits = lines::replacement(source, span, &self.value, &style);
            return Ok(lines::apply(source, edits.into()));
        }

        let rest = self.without_table(source)?;
        Ok(self.append(&rest, &toml::parse(&rest)?, &style))
    }

    /// Only an inline table is closed to new headers. One that dotted keys make is not.
    fn append(&self, source: &str, document: &Document<&str>, style: &Style) -> String {
        match self.inline_parent(document) {
            Some(parent) => {
                let pair = value::render_pair(&self.name, &self.value, style.equals);
                inline::append(source, parent, &pair)
            }
            None => lines::append(
                source,
                &style.table(self.key, &self.name, &self.value),
                style,
            ),
        }
    }

    fn inline_parent(&self, document: &Document<&str>) -> Option<std::ops::Range<usize>> {
        document.get(self.key)?.as_inline_table()?.span()
    }

    /// The edits for a table with a header. The keys that are right keep their lines.
    fn corrections(
        &self,
        source: &str,
        table: &toml_edit::Table,
        header: &Statement,
        style: &Style,
    ) -> Vec<Edit> {
        let mut missing: Vec<(&str, &Value)> = value::members(&self.value).collect();
        let mut edits = Vec::new();
        let mut surplus = Vec::new();
        let mut end = header.lines.end;

        for (key, item) in table {
            let statements = lines::statements(source, item);
            let Some(index) = missing.iter().position(|(name, _)| *name == key) else {
                surplus.extend(statements);
                continue;
            };
            let (_, wanted) = missing[index];
            let is_right =
                value::of_item(item).canonical() == value::as_written(wanted).canonical();
            match item.as_value().and_then(toml_edit::Value::span) {
                Some(span) => {
                    end = end.max(statements[0].lines.end);
                    if !is_right {
                        edits.extend(lines::replacement(source, span, wanted, style));
                    }
                }
                None if is_right => {}
                None => {
                    surplus.extend(statements);
                    continue;
                }
            }
            missing.remove(index);
        }

        surplus.sort_unstable_by_key(|it| it.lines.start);
        edits.extend(lines::removal(source, &surplus));
        let added = missing.iter().map(|(key, it)| style.key_line(key, it));
        edits.push(Edit {
            span: end..end,
            text: added.collect(),
        });
        edits
    }

    fn without_table(&self, source: &str) -> Result<String, Problem> {
        let mut source = source.to_owned();
        loop {
            let document = toml::parse(&source)?;
            let Some(item) = self.item_in(&document)? else {
                return Ok(source);
            };
            let Some(parent) = self.inline_parent(&document) else {
                let edits = lines::removal(&source, &lines::statements(&source, item));
                return Ok(lines::apply(&source, edits));
            };
            // With dotted keys, it has several entries there.
            let rest = inline::remove(&source, parent, &self.name);
            source = rest.expect("the table was found among these entries");
        }
    }
}

/// Lets `edit` see whole lines only. The file keeps its byte order mark, and its lack of a final
/// line break.
fn edit_lines(
    file: &str,
    edit: impl FnOnce(&str) -> Result<String, Problem>,
) -> Result<String, Problem> {
    let source = text::without_bom(file);
    let bom = &file[..file.len() - source.len()];
    if source.is_empty() || source.ends_with('\n') {
        return Ok(format!("{bom}{}", edit(source)?));
    }

    // The added line break must not mend a fault, or move its position.
    toml::parse(source)?;
    let edited = edit(&format!("{source}{}", text::line_ending(source)))?;
    Ok(format!("{bom}{}", lines::without_final_line_break(&edited)))
}
