//! The form of a code block in Markdown.
//!
//! Prettier reformats the blocks whose language it knows. In any other, the lines count, since a
//! line break ends a command.

use super::{markdown, single_spaced, yaml};

/// How many levels of Markdown within a code block are read as Markdown.
const MAX_DEPTH: usize = 3;

/// The names of the languages of braces that Prettier formats.
const BRACED: &[&str] = &[
    "cjs",
    "css",
    "cts",
    "gql",
    "graphql",
    "html",
    "javascript",
    "js",
    "json",
    "json5",
    "jsonc",
    "jsx",
    "less",
    "mjs",
    "mts",
    "scss",
    "ts",
    "tsx",
    "typescript",
    "vue",
];

/// `depth` counts the code blocks around this one.
pub fn form(language: &str, code: &str, depth: usize) -> String {
    let formatted = match language {
        "markdown" | "md" if depth < MAX_DEPTH => Some(markdown::form(code, depth + 1)),
        "yaml" | "yml" => yaml::form(code),
        _ if BRACED.contains(&language) => Some(tokens(code)),
        _ => None,
    };
    formatted.unwrap_or_else(|| lines(code))
}

fn lines(code: &str) -> String {
    let lines = code.lines().filter(|line| !line.trim().is_empty());
    lines.map(single_spaced).collect::<Vec<_>>().join("\n")
}

/// The words and signs of the code, in order, without those that a formatter adds and drops.
fn tokens(code: &str) -> String {
    let mut tokens: Vec<&str> = Vec::new();
    for line in code.lines() {
        let mut rest = line.trim_start();
        while let Some(first) = rest.chars().next() {
            let length = if is_in_word(first) {
                rest.find(|it| !is_in_word(it)).unwrap_or(rest.len())
            } else {
                first.len_utf8()
            };
            let (token, after) = rest.split_at(length);
            push(&mut tokens, token);
            rest = after.trim_start();
        }
        // Where such a comment ends decides what is code.
        if line.starts_with("//") || line.contains(" //") || line.contains("\t//") {
            tokens.push("\n");
        }
    }
    tokens.join(" ")
}

fn push<'c>(tokens: &mut Vec<&'c str>, token: &'c str) {
    match (tokens.as_slice(), token) {
        // The last is the sign in front of a union that has a line for each type.
        (_, ";" | "," | "(" | ")" | "\"" | "'") | ([.., "=" | ":" | "<"], "|") => {}
        // JSX keeps a space at the end of a line as `{" "}`.
        ([.., "{"], "}") => drop(tokens.pop()),
        _ => tokens.push(token),
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
