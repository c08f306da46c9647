//! The form of Markdown. Words that a renderer would hide count too.

use std::mem::take;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::{code, single_spaced, yaml};
use crate::reconcile::edit::json::quote;

/// How many levels of Markdown within a code block are read as Markdown.
const MAX_DEPTH: usize = 3;

/// `depth` counts the code blocks around `text`.
pub fn form(text: &str, depth: usize) -> String {
    let (head, body) = split_front_matter(text);
    let head = yaml::form(head).unwrap_or_else(|| loose_front_matter(head).join("\n"));
    format!("{}\n{}", quote(&head), body_form(body, depth))
}

/// Returns the lines between the delimiters of front matter, if there is any, and the rest.
fn split_front_matter(text: &str) -> (&str, &str) {
    match text.strip_prefix("---\n") {
        Some(rest) => rest.split_once("\n---\n").unwrap_or(("", text)),
        None => ("", text),
    }
}

fn body_form(markdown: &str, depth: usize) -> String {
    let mut reader = Reader {
        depth,
        ..Reader::default()
    };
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
    reader.form
}

#[derive(Default)]
struct Reader {
    /// A line for each word, and one that starts with a space for each other piece.
    form: String,
    depth: usize,
    /// That of the code block that is being read.
    language: String,
    /// The text since the last piece. An escape splits even one word into several events.
    text: String,
}

impl Reader {
    fn read(&mut self, event: Event) {
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.text.push_str(&text);
            }
            Event::Code(code) => self.push(&quote(&single_spaced(&code))),
            Event::Rule => self.push("rule"),

            // Blank lines decide where paragraphs are, and list marks where a list ends.
            Event::Start(Tag::Paragraph | Tag::List(_))
            | Event::End(TagEnd::Paragraph | TagEnd::List(_)) => self.end_words(),

            Event::Start(tag) => self.start(&tag),
            Event::End(TagEnd::CodeBlock) => self.end_code_block(),
            Event::End(tag) => self.push(&format!("end {tag:?}")),

            // With the parser's options, only line breaks are left.
            _ => self.text.push(' '),
        }
    }

    fn start(&mut self, tag: &Tag) {
        // An end tag holds nothing about the layout of its element.
        self.push(&format!("start {:?}", tag.to_end()));
        match tag {
            Tag::Link {
                dest_url, title, ..
            }
            | Tag::Image {
                dest_url, title, ..
            } => self.text = format!("{dest_url} {title} "),
            // The language belongs to the fence, but any words after it do not.
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                let (language, rest) = info.split_once(char::is_whitespace).unwrap_or((info, ""));
                self.language = language.to_ascii_lowercase();
                rest.clone_into(&mut self.text);
                self.end_words();
            }
            _ => {}
        }
    }

    fn end_code_block(&mut self) {
        let (language, code) = (take(&mut self.language), take(&mut self.text));
        let block = match language.as_str() {
            "markdown" | "md" if self.depth < MAX_DEPTH => form(&code, self.depth + 1),
            _ => code::form(&language, &code),
        };
        self.push(&quote(&block));
    }

    fn push(&mut self, piece: &str) {
        self.end_words();
        self.form.extend([" ", piece, "\n"]);
    }

    fn end_words(&mut self) {
        for word in self.text.split_ascii_whitespace() {
            self.form.extend([word, "\n"]);
        }
        self.text.clear();
    }
}

/// The sorted entries of front matter that is not quite YAML, with each value unfolded and unquoted.
///
/// Clients forgive a colon in a plain value, for example, and some formatters do too.
fn loose_front_matter(head: &str) -> Vec<String> {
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

#[cfg(test)]
mod tests {
    use crate::reconcile::edit::layout::Format;

    const TEXT: &str = "---\nname: a\nabout: It's a b\n---\n\n<!-- A note. -->\n\n# Title\n\n\
        Run `a b` with **care** & _x_y_.\n\n1. One\n   - inner\n2. Two\n\n\
        ```sh\nfirst\nsecond\n```\n\n| a | b |\n| - | - |\n| c | d |\n";

    fn is_equivalent_after(old: &str, new: &str) -> bool {
        assert!(TEXT.contains(old), "{old}");
        Format::Markdown.is_equivalent(&TEXT.replace(old, new), TEXT)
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
