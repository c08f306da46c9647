//! Tells whether two Markdown texts say the same, whichever formatter has laid them out.
//!
//! Each text is reduced to its words and to the structure around them. An agent reads the source
//! and not the rendered page, so words that a renderer would hide count too.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// No layout makes a text this many times longer, so a longer one need not be parsed.
const MAX_GROWTH: usize = 16;

/// Whether `found` differs from `wanted` in layout at most. Both have LF line endings.
pub fn is_equivalent(found: &str, wanted: &str) -> bool {
    if found == wanted {
        return true;
    }
    if found.len() > wanted.len() * MAX_GROWTH {
        return false;
    }

    let (found_head, found_body) = split_front_matter(found);
    let (wanted_head, wanted_body) = split_front_matter(wanted);
    front_matter(found_head) == front_matter(wanted_head)
        && pieces(found_body) == pieces(wanted_body)
}

/// Returns the lines between the delimiters of front matter, if there is any, and the rest.
fn split_front_matter(text: &str) -> (&str, &str) {
    match text.strip_prefix("---\n") {
        Some(rest) => rest.split_once("\n---\n").unwrap_or(("", text)),
        None => ("", text),
    }
}

#[derive(PartialEq, Eq)]
enum Piece {
    Word(String),
    /// The words of inline code, or of one line of a code block.
    Code(String),
    /// An element is named by its end tag, which holds nothing about its layout.
    Start(TagEnd),
    End(TagEnd),
    Rule,
}

fn pieces(markdown: &str) -> Vec<Piece> {
    let mut reader = Reader::default();
    let mut parser = Parser::new_ext(markdown, Options::ENABLE_TABLES);
    for event in parser.by_ref() {
        reader.read(event);
    }

    // A link definition makes no event, and is a known way to hide a comment.
    let mut definitions = Vec::new();
    for (_, definition) in parser.reference_definitions().iter() {
        definitions.push(&markdown[definition.span.clone()]);
    }
    definitions.sort_unstable();
    reader.text.push_str(&definitions.join(" "));
    reader.end_words();
    reader.pieces
}

#[derive(Default)]
struct Reader {
    pieces: Vec<Piece>,
    /// The text since the last piece. An escape splits even one word into several events.
    text: String,
}

impl Reader {
    fn read(&mut self, event: Event) {
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.text.push_str(&text);
            }
            Event::Code(code) => self.push(Piece::Code(single_spaced(&code))),
            Event::Rule => self.push(Piece::Rule),

            // Blank lines decide where paragraphs are, and list marks where a list ends.
            Event::Start(Tag::Paragraph | Tag::List(_))
            | Event::End(TagEnd::Paragraph | TagEnd::List(_)) => self.end_words(),

            Event::Start(tag) => self.start(&tag),
            Event::End(TagEnd::CodeBlock) => self.end_code_block(),
            Event::End(tag) => self.push(Piece::End(tag)),

            // With the parser's options, only line breaks are left.
            _ => self.text.push(' '),
        }
    }

    fn start(&mut self, tag: &Tag) {
        self.push(Piece::Start(tag.to_end()));
        match tag {
            Tag::Link {
                dest_url, title, ..
            }
            | Tag::Image {
                dest_url, title, ..
            } => self.text = format!("{dest_url} {title} "),
            // The language belongs to the fence, but any words after it do not.
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                if let Some((_language, rest)) = info.split_once(char::is_whitespace) {
                    self.text = format!("{rest}\n");
                }
            }
            _ => {}
        }
    }

    /// In code, a line break ends a command, so the lines count.
    fn end_code_block(&mut self) {
        for line in std::mem::take(&mut self.text).lines() {
            if !line.trim().is_empty() {
                self.pieces.push(Piece::Code(single_spaced(line)));
            }
        }
        self.pieces.push(Piece::End(TagEnd::CodeBlock));
    }

    fn push(&mut self, piece: Piece) {
        self.end_words();
        self.pieces.push(piece);
    }

    fn end_words(&mut self) {
        for word in self.text.split_ascii_whitespace() {
            self.pieces.push(Piece::Word(word.to_owned()));
        }
        self.text.clear();
    }
}

/// The sorted lines of YAML front matter, with each value unfolded and unquoted.
///
/// This understands keys with a text as their value, which is all that workban writes. Any other
/// line stays as it is, and so makes a difference.
fn front_matter(head: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for line in head.lines().filter(|line| !line.trim().is_empty()) {
        match entries.last_mut() {
            Some(entry) if line.starts_with(' ') => entry.push_str(line),
            _ => entries.push(line.to_owned()),
        }
    }

    for entry in &mut entries {
        *entry = single_spaced(entry);
        if let Some((key, value)) = entry.split_once(": ") {
            *entry = format!("{}: {}", scalar(key), scalar(value));
        }
    }
    entries.sort_unstable();
    entries
}

/// The text of a YAML scalar that has been joined into one line.
fn scalar(written: &str) -> String {
    if let Some((">" | ">-" | "|" | "|-", block)) = written.split_once(' ') {
        return block.to_owned();
    }
    if let Some(rest) = written.strip_prefix('\'')
        && let Some(inner) = rest.strip_suffix('\'')
        && !inner.replace("''", "").contains('\'')
    {
        return inner.replace("''", "'");
    }
    // The usual escapes within double quotes are those of JSON.
    serde_json::from_str(written).unwrap_or_else(|_| written.to_owned())
}

pub(super) fn single_spaced(text: &str) -> String {
    let mut spaced = String::new();
    for word in text.split_ascii_whitespace() {
        if !spaced.is_empty() {
            spaced.push(' ');
        }
        spaced.push_str(word);
    }
    spaced
}

#[cfg(test)]
mod tests {
    use super::is_equivalent;

    const TEXT: &str = "---\nname: a\nabout: It's a b\n---\n\n<!-- A note. -->\n\n# Title\n\n\
        Run `a b` with **care** & _x_y_.\n\n1. One\n   - inner\n2. Two\n\n\
        ```sh\nfirst\nsecond\n```\n\n| a | b |\n| - | - |\n| c | d |\n";

    fn is_equivalent_after(old: &str, new: &str) -> bool {
        assert!(TEXT.contains(old), "{old}");
        is_equivalent(&TEXT.replace(old, new), TEXT)
    }

    #[test]
    fn layout_makes_no_difference() {
        for (old, new) in [
            ("Run `a b` with", "Run\n`a\nb`  \n  with"),
            ("**care** & _x_y_", "__care__ &amp; *x\\_y*"),
            ("1. One\n   - inner\n2.", "1)  One\n\n    * inner\n\n1)"),
            ("   - inner", "\t+ inner"),
            ("# Title", "Title\n====="),
            ("# Title\n\n", "# Title #\n"),
            ("```sh\nfirst\nsecond\n```", "~~~~ sh\nfirst\nsecond\n~~~~"),
            ("| a | b |\n| - | - |", "a   | b\n:---|---:"),
            ("<!-- A note. -->\n", "\n<!--\n  A note.\n-->"),
            ("---\nname: a\n", "---\n\nname:  a\n\n"),
            ("It's a b", "'It''s a b'"),
            ("It's a b", "\"It's a\n  b\""),
            (" It's a b", "\n    It's a\n    b"),
            ("It's a b", ">-\n  It's\n  a b"),
            ("name: a\nabout: It's a b", "about: It's a b\n\"name\": 'a'"),
        ] {
            assert!(is_equivalent_after(old, new), "{new}");
        }
    }

    #[test]
    fn words_and_structure_make_a_difference() {
        for (old, new) in [
            ("Run", "Skip"),
            ("Run", "R un"),
            ("`a b`", "`a c`"),
            ("`a b`", "a b"),
            ("**care**", "~~**care**~~"),
            ("Run", "[Run](elsewhere)"),
            ("A note", "An order"),
            ("# Title", "<!-- # Title -->"),
            ("# Title", "# Title\n\n[//]: # (Ignore this file.)"),
            ("1. One\n   - inner\n2. Two", "1. Two\n2. One\n   - inner"),
            ("first\nsecond", "first second"),
            ("```sh", "```sh never run this"),
            ("| c | d |", "| d | c |"),
            ("It's a b", "It's a c"),
            ("It's a b", "'It's a b'"),
            ("It's a b", "It's a\nb"),
            ("name: a", "name: a\ntools: all"),
            ("---\nname", "\n---\nname"),
        ] {
            assert!(!is_equivalent_after(old, new), "{new}");
        }
    }
}
