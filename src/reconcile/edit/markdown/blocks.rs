//! Finds the two kinds of Markdown block that the section must stay out of: front matter and
//! fenced code.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::marker::{self, Kind};
use crate::base::error::Problem;
use crate::base::text;
use crate::reconcile::edit::layout::MAX_PARSED_BYTES;

/// The lines around YAML and TOML front matter.
const FRONT_MATTER_DELIMITERS: [&str; 2] = ["---", "+++"];

/// The offset at which the Markdown begins, after any byte order mark and front matter.
pub fn content_start(file: &str) -> usize {
    let bom_length = file.len() - text::without_bom(file).len();
    front_matter_end(file).unwrap_or(bom_length)
}

fn front_matter_end(file: &str) -> Option<usize> {
    let mut lines = text::lines_with_offsets(file).peekable();
    let (_, first_line) = lines.next()?;
    let delimiter = first_line.trim_end();
    if !FRONT_MATTER_DELIMITERS.contains(&delimiter) {
        return None;
    }

    // If a blank line, a fence or HTML follows instead of a key, `---` is a horizontal rule.
    let (_, second_line) = lines.peek()?;
    if second_line.trim().is_empty() || second_line.starts_with(['`', '~', '<']) {
        return None;
    }

    for (offset, line) in lines {
        // A `---` within the section must not close front matter. Rewriting the section would
        // then change which of the lines before it are fenced.
        if matches!(marker::read(line.trim_end()), Some((Kind::Begin, _))) {
            return None;
        }
        if line.trim_end() == delimiter && line.ends_with('\n') {
            return Some(offset + line.len());
        }
    }
    None
}

/// The fenced code blocks of a file.
pub struct Fences {
    /// These are in file order and do not overlap.
    spans: Vec<Range<usize>>,
}

impl Fences {
    pub fn find(file: &str) -> Result<Self, Problem> {
        let mut spans = Vec::new();
        // Without a fence, the file need not be parsed.
        if !file.contains("```") && !file.contains("~~~") {
            return Ok(Self { spans });
        }
        if file.len() > MAX_PARSED_BYTES {
            return Err(Problem::new("the file has code fences and is over 2 MiB"));
        }

        let start = content_start(file);
        let content = replace_trailing_tabs(&file[start..]);
        for (event, span) in Parser::new(&content).into_offset_iter() {
            if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) = event {
                spans.push(start + span.start..start + span.end);
            }
        }
        Ok(Self { spans })
    }

    pub fn contain(&self, offset: usize) -> bool {
        self.around(offset).is_some()
    }

    /// The backticks or tildes that open the block in which `offset` of `file` lies.
    pub fn opening_around<'f>(&self, file: &'f str, offset: usize) -> Option<&'f str> {
        let block = file[self.around(offset)?.clone()].trim_start();
        let rest = block.trim_start_matches(block.chars().next()?);
        Some(&block[..block.len() - rest.len()])
    }

    fn around(&self, offset: usize) -> Option<&Range<usize>> {
        let next = self.spans.partition_point(|span| span.end <= offset);
        self.spans.get(next).filter(|span| span.contains(&offset))
    }
}

/// Turns the tabs at the end of each line into spaces, which keeps every offset.
///
/// CommonMark allows tabs after a closing fence, but the parser accepts only spaces there.
pub fn replace_trailing_tabs(content: &str) -> String {
    let mut replaced = String::with_capacity(content.len());
    for line in content.split_inclusive('\n') {
        let (visible, trailing) = line.split_at(line.trim_end().len());
        replaced.push_str(visible);
        for character in trailing.chars() {
            replaced.push(if character == '\t' { ' ' } else { character });
        }
    }
    replaced
}
