//! Reads and writes the YAML of front matter.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use crate::reconcile::edit::json::Value;

const MAX_DEPTH: usize = 32;
/// Aliases may repeat this many bytes. Without a limit, ten lines could stand for gigabytes.
const MAX_REPEATED_BYTES: usize = 16 * 1024;
/// What some version of YAML reads as a boolean or as null.
const KEYWORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];

pub type Entries = Vec<(String, Node)>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// A scalar without quotes. Its spelling is kept, since each client decides its type.
    Plain(String),
    Text(String),
    List(Vec<Node>),
    Map(Entries),
}

impl From<&Value> for Node {
    fn from(value: &Value) -> Self {
        match value {
            Value::Scalar(json) => match value.as_string() {
                Some(text) => Self::Text(text),
                None => Self::Plain(json.clone()),
            },
            Value::Array(elements) => Self::List(elements.iter().map(Self::from).collect()),
            Value::Object(members) => {
                let entry = |(key, value): &(String, Value)| (key.clone(), value.into());
                Self::Map(members.iter().map(entry).collect())
            }
        }
    }
}

/// Returns the entries of a mapping, or `None` for any other text.
pub fn parse(text: &str) -> Option<Entries> {
    let mut reader = Reader {
        parser: Parser::new_from_str(text),
        anchors: HashMap::new(),
        repeated_bytes: 0,
    };
    let mut entries = None;
    loop {
        match reader.next()? {
            Event::StreamStart | Event::DocumentStart | Event::DocumentEnd => {}
            Event::StreamEnd => return Some(entries.unwrap_or_default()),
            Event::MappingStart(..) if entries.is_none() => entries = Some(reader.entries(0)?),
            _ => return None,
        }
    }
}

/// The crate's own loader has no limit on what aliases expand to.
struct Reader<'a> {
    parser: Parser<std::str::Chars<'a>>,
    anchors: HashMap<usize, Node>,
    repeated_bytes: usize,
}

impl Reader<'_> {
    fn next(&mut self) -> Option<Event> {
        Some(self.parser.next_token().ok()?.0)
    }

    fn node(&mut self, first: Event, depth: usize) -> Option<Node> {
        if depth > MAX_DEPTH {
            return None;
        }
        let (node, anchor) = match first {
            Event::Scalar(text, TScalarStyle::Plain, anchor, None) if !text.contains('\n') => {
                (Node::Plain(text), anchor)
            }
            Event::Scalar(text, _, anchor, _) => (Node::Text(text), anchor),
            Event::SequenceStart(anchor, _) => (Node::List(self.elements(depth)?), anchor),
            Event::MappingStart(anchor, _) => (Node::Map(self.entries(depth)?), anchor),
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor)?;
                self.repeated_bytes += size(node, depth)?;
                return (self.repeated_bytes <= MAX_REPEATED_BYTES).then(|| node.clone());
            }
            _ => return None,
        };
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        Some(node)
    }

    fn elements(&mut self, depth: usize) -> Option<Vec<Node>> {
        let mut elements = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd => return Some(elements),
                first => elements.push(self.node(first, depth + 1)?),
            }
        }
    }

    fn entries(&mut self, depth: usize) -> Option<Entries> {
        let mut entries = Entries::new();
        let mut keys = HashSet::new();
        loop {
            match self.next()? {
                Event::MappingEnd => return Some(entries),
                Event::Scalar(key, ..) if keys.insert(key.clone()) => {
                    let first = self.next()?;
                    entries.push((key, self.node(first, depth + 1)?));
                }
                _ => return None,
            }
        }
    }
}

/// Returns about how many bytes a node has, or `None` if it would lie too deep at `depth`.
fn size(node: &Node, depth: usize) -> Option<usize> {
    let inner: Option<usize> = match node {
        _ if depth > MAX_DEPTH => None,
        Node::Plain(text) | Node::Text(text) => Some(text.len()),
        Node::List(elements) => elements.iter().map(|it| size(it, depth + 1)).sum(),
        Node::Map(entries) => {
            let entry = |(key, value): &(String, Node)| Some(key.len() + size(value, depth + 1)?);
            entries.iter().map(entry).sum()
        }
    };
    Some(inner? + 1)
}

/// Returns a mapping in block style, with each scalar on one line.
pub fn write(entries: &Entries) -> String {
    let mut yaml = String::new();
    write_entries(entries, "", &mut yaml);
    yaml
}

fn write_entries(entries: &Entries, indent: &str, yaml: &mut String) {
    for (key, value) in entries {
        write_after(&format!("{}:", scalar(key)), value, indent, yaml);
    }
}

/// Writes a node after its key or its dash.
fn write_after(lead: &str, node: &Node, indent: &str, yaml: &mut String) {
    let rest_of_line = match node {
        Node::Plain(text) if is_plain_in_a_block(text) => text.clone(),
        Node::Plain(text) | Node::Text(text) => scalar(text),
        Node::List(elements) if elements.is_empty() => "[]".to_owned(),
        Node::Map(entries) if entries.is_empty() => "{}".to_owned(),
        Node::List(_) | Node::Map(_) => String::new(),
    };
    *yaml += format!("{indent}{lead} {rest_of_line}").trim_end_matches(' ');
    yaml.push('\n');

    let deeper = format!("{indent}  ");
    match node {
        Node::List(elements) => elements
            .iter()
            .for_each(|it| write_after("-", it, &deeper, yaml)),
        Node::Map(entries) => write_entries(entries, &deeper, yaml),
        Node::Plain(_) | Node::Text(_) => {}
    }
}

/// Whether a scalar that had no quotes, maybe between brackets, needs none on a line of its own.
fn is_plain_in_a_block(text: &str) -> bool {
    !text.contains(needs_escape)
        && !text.ends_with([':', '-', '?'])
        && !text.starts_with(['|', '>', '%', '@', '`'])
}

/// Spells a string so that every parser reads it as that string.
fn scalar(text: &str) -> String {
    let is_word = text.starts_with(|it: char| it.is_ascii_alphabetic())
        && (text.bytes()).all(|it| it.is_ascii_alphanumeric() || matches!(it, b'-' | b'_'))
        && !KEYWORDS.iter().any(|it| text.eq_ignore_ascii_case(it));
    if is_word {
        return text.to_owned();
    }

    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted += "\\n",
            _ if needs_escape(character) => {
                let _ = write!(quoted, "\\u{:04x}", u32::from(character));
            }
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}
