//! Makes a pack's text safe to stand in a section: it can neither end that, nor reach beyond it.

use pulldown_cmark::{Event, Parser, Tag};

use super::blocks::{self, Fences};
use super::marker::{self, BEGIN, END, Kind};
use crate::base::text;
use crate::reconcile::edit::layout::MAX_PARSED_BYTES;

/// How each kind of HTML block starts and ends that a blank line does not end.
const HTML_BLOCKS: [(&str, &str); 8] = [
    ("<!--", "-->"),
    ("<?", "?>"),
    ("<![cdata[", "]]>"),
    ("<!", "<!-- -->"),
    ("<pre", "</pre>"),
    ("<script", "</script>"),
    ("<style", "</style>"),
    ("<textarea", "</textarea>"),
];

/// Returns `text` with LF line endings, without a line that is a marker, and with its last block
/// closed. Other text stays as it is, and so does the result of an earlier call.
pub fn harmless(text: &str) -> String {
    let text = text::normalised(text)
        .trim_start_matches(text::BOM)
        .replace('\r', "\n")
        .replace('\0', "\u{fffd}");

    let mut text = without_markers(&text);
    if let Some(closing) = missing_closing(&text) {
        if !text.ends_with('\n') {
            text.push('\n');
        }
        text.push_str(&closing);
        text.push('\n');
    }
    text
}

/// The text as it will stand, where a `---` at its start opens no front matter.
fn in_section(text: &str) -> String {
    format!("{BEGIN}\n\n{text}\n\n{END}")
}

/// Markers are defused in code too, since the user's text around the section can unfence that.
fn without_markers(text: &str) -> String {
    // A formatter may take the indentation away.
    if !text.lines().any(|line| marker::read(line.trim()).is_some()) {
        return text.to_owned();
    }
    let fences = Fences::find(&in_section(text));
    let text_start = BEGIN.len() + "\n\n".len();

    let mut defused = String::with_capacity(text.len());
    for (offset, line) in text::lines_with_offsets(text) {
        let is_code = fences
            .as_ref()
            .is_ok_and(|it| it.contain(text_start + offset));
        let (indent, rest) = line.split_at(line.len() - line.trim_start().len());
        let line = match marker::read(line.trim()) {
            None => line.to_owned(),
            Some((Kind::Begin | Kind::End, _)) => line.replacen("<!-- ", "<!-- quoted ", 1),
            Some(_) if is_code && indent.is_empty() => format!(" {line}"),
            Some(_) if is_code => line.to_owned(),
            Some(_) => format!("{indent}\\{rest}"),
        };
        defused.push_str(&line);
    }
    defused
}

/// The line that closes the code fence or HTML block in which the end marker would lie.
fn missing_closing(text: &str) -> Option<String> {
    let may_have_block = text.contains("```") || text.contains("~~~") || text.contains('<');
    if !may_have_block || text.len() > MAX_PARSED_BYTES {
        return None;
    }

    let section = blocks::replace_trailing_tabs(&in_section(text));
    let end_marker = section.len() - END.len();
    let mut events = Parser::new(&section).into_offset_iter();
    let (event, span) = events.find(|(event, span)| {
        let is_block = matches!(event, Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock));
        is_block && span.start < end_marker && span.end > end_marker
    })?;

    let block = section[span].trim_start();
    if event == Event::Start(Tag::HtmlBlock) {
        let line = block.lines().next()?.to_ascii_lowercase();
        let (_, closing) = HTML_BLOCKS.iter().find(|it| line.starts_with(it.0))?;
        return Some((*closing).to_owned());
    }
    let rest = block.trim_start_matches(block.chars().next()?);
    Some(block[..block.len() - rest.len()].to_owned())
}
