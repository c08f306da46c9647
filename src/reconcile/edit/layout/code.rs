//! The form of a code block in Markdown.
//!
//! Prettier reformats the blocks whose language it knows. In any other, the lines count, since a
//! line break ends a command.

use super::{single_spaced, yaml};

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

pub fn form(language: &str, code: &str) -> String {
    let formatted = match language {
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
    let mut tokens: Vec<String> = Vec::new();
    for line in code.lines() {
        let mut rest = line.trim_start();
        while !rest.is_empty() {
            let (token, after) = rest.split_at(token_length(rest));
            push(&mut tokens, token);
            rest = after.trim_start();
        }
        // Where such a comment ends decides what is code.
        if line.starts_with("//") || line.contains(" //") || line.contains("\t//") {
            tokens.push("\n".to_owned());
        }
    }
    tokens.join(" ")
}

/// The length of the number, word or sign at the start of `code`.
fn token_length(code: &str) -> usize {
    let is_number = starts_with_digit(code);
    match code.find(|it| !(is_in_word(it) || is_number && it == '.')) {
        Some(0) => code.ceil_char_boundary(1),
        Some(length) => length,
        None => code.len(),
    }
}

fn push(tokens: &mut Vec<String>, token: &str) {
    match (tokens.last().map(String::as_str), token) {
        // The last is the sign in front of a union that has a line for each type.
        (_, ";" | "," | "(" | ")" | "\"" | "'") | (Some("=" | ":" | "<"), "|") => {}
        // JSX keeps a space at the end of a line as `{" "}`.
        (Some("{"), "}") => drop(tokens.pop()),
        (Some("#"), colour) if colour.bytes().all(|it| it.is_ascii_hexdigit()) => {
            tokens.push(colour.to_ascii_lowercase());
        }
        _ => tokens.push(without_final_zeros(token).to_owned()),
    }
}

/// `0.50` is `0.5`, and `5.00` is `5`.
fn without_final_zeros(token: &str) -> &str {
    if starts_with_digit(token) && token.matches('.').count() == 1 {
        return token.trim_end_matches('0').trim_end_matches('.');
    }
    token
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|it: char| it.is_ascii_digit())
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
