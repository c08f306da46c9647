//! The form of YAML: its values, with the keys sorted, and its comments.

use std::collections::HashSet;

use yaml_rust2::Yaml;
use yaml_rust2::parser::{Event, Parser, Tag};
use yaml_rust2::scanner::TScalarStyle;

use super::with_comments;
use crate::reconcile::edit::json::quote;

const MAX_DEPTH: usize = 100;
/// A character for private use, which stands on both sides of a probe's number.
const PROBE: char = '\u{f8f0}';

/// Returns `None` unless `text` is YAML.
pub fn form(text: &str) -> Option<String> {
    Some(with_comments(values(text)?, comments(text)?.into_iter()))
}

/// Works from the parser's events, so that no alias is expanded.
fn values(text: &str) -> Option<String> {
    let mut parser = Parser::new_from_str(text);
    let mut open: Vec<(String, Vec<String>)> = Vec::new();
    let mut items: Vec<String> = Vec::new();
    loop {
        let (event, _) = parser.next_token().ok()?;
        match event {
            Event::StreamEnd => return Some(items.join("\n")),
            Event::Alias(anchor) => items.push(format!("*{anchor}")),
            Event::Scalar(text, style, anchor, tag) => {
                items.push(properties(anchor, tag) + &scalar(&text, style));
            }
            Event::SequenceStart(anchor, tag) | Event::MappingStart(anchor, tag) => {
                if open.len() == MAX_DEPTH {
                    return None;
                }
                open.push((properties(anchor, tag), std::mem::take(&mut items)));
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (properties, outer) = open.pop()?;
                let inner = std::mem::replace(&mut items, outer);
                items.push(properties + &collection(&inner, event == Event::MappingEnd));
            }
            _ => {}
        }
    }
}

fn properties(anchor: usize, tag: Option<Tag>) -> String {
    match (anchor, tag) {
        (0, None) => String::new(),
        (_, tag) => format!("&{anchor} {tag:?} "),
    }
}

/// Quotes count only where they make a string of what would be a number, a boolean or null.
fn scalar(text: &str, style: TScalarStyle) -> String {
    match Yaml::from_str(text) {
        Yaml::String(_) => quote(text.trim_end()),
        _ if style != TScalarStyle::Plain => quote(text.trim_end()),
        typed => format!("{typed:?}"),
    }
}

fn collection(items: &[String], is_mapping: bool) -> String {
    if !is_mapping {
        return format!("[{}]", items.join(","));
    }
    let mut entries: Vec<String> = items.chunks(2).map(|entry| entry.join(":")).collect();
    entries.sort_unstable();
    format!("{{{}}}", entries.join(","))
}

/// The parser drops comments. So each `#` gets a probe, and one that reaches no value starts one.
fn comments(text: &str) -> Option<Vec<&str>> {
    let mut probed = String::new();
    let mut signs = Vec::new();
    for (offset, character) in text.char_indices() {
        probed.push(character);
        if character == '#' {
            probed.extend([PROBE.to_string(), offset.to_string(), PROBE.to_string()]);
            signs.push(offset);
        }
    }
    if signs.is_empty() {
        return Some(Vec::new());
    }
    if text.contains(PROBE) {
        return None;
    }

    let values = values(&probed)?;
    let numbers = values.split(PROBE).skip(1).step_by(2);
    let in_values: HashSet<usize> = numbers.filter_map(|it| it.parse().ok()).collect();

    let mut comments = Vec::new();
    let mut end = 0;
    for offset in signs {
        if offset >= end && !in_values.contains(&offset) {
            let comment = text[offset..].lines().next()?;
            end = offset + comment.len();
            comments.push(comment);
        }
    }
    Some(comments)
}
