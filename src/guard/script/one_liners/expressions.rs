//! Lowers an expression, as far as it spells a path or a command.

use super::tokens::Dialect;
use super::tokens::Token::{self, Quoted, Symbol, Word};
use super::{after_parentheses, arguments, library_call};
use crate::guard::partial_text::{Text, Unknown};
use crate::guard::script::syntax::Node;
use crate::guard::strings::listed;

const MAX_PARTS: usize = 8;
/// How deep calls may lie within each other, as in `tempnam(sys_get_temp_dir(), "a")`.
const MAX_CALL_DEPTH: usize = 3;

pub fn expression(tokens: &[Token], dialect: Dialect) -> Node {
    concatenation(tokens, dialect, 0)
}

/// Whether the result of the function `name` is followed. Each has a row in the library table.
fn gives_path(name: &str, dialect: Dialect) -> bool {
    let functions = match dialect {
        Dialect::Awk => "",
        Dialect::Perl => "tempfile tempdir",
        Dialect::Ruby => {
            "Tempfile.new Tempfile.create Tempfile.open Dir.mktmpdir Dir.tmpdir File.join"
        }
        Dialect::Php => "tempnam sys_get_temp_dir",
    };
    listed(functions, name)
}

/// Reads strings, variables and calls in a row. Any other operator is an unknown piece.
fn concatenation(mut tokens: &[Token], dialect: Dialect, depth: usize) -> Node {
    let mut parts = Vec::new();
    for _ in 0..MAX_PARTS {
        let Some(token) = tokens.split_off_first() else {
            break;
        };

        match token {
            Quoted('\'', text) => parts.push(Node::literal(text)),
            Quoted(_, text) => parts.push(interpolated_string(text, dialect)),
            // The names of the options of `tempfile`.
            Word(option @ ("DIR" | "TMPDIR")) => parts.push(Node::literal(option)),
            // A file stands for its path, as in `Tempfile.new("a").path`.
            Symbol('.') if tokens.first() == Some(&Word("path")) => tokens = &tokens[1..],
            // These join or wrap strings, and add nothing of their own.
            Word("glob" | "sprintf") | Symbol('.' | '+' | '(' | ')') => {}
            // What follows is the handling of an error, as in `unlink "a" || die`.
            Symbol('|') if tokens.first() == Some(&Symbol('|')) => break,
            Word(name) => parts.push(word(name, &mut tokens, dialect, depth)),
            Symbol(_) => parts.push(Node::UNKNOWN),
        }
    }

    if parts.is_empty() {
        return Node::UNKNOWN;
    }
    Node::Concatenation(parts)
}

/// A variable, or a call that gives a path. A call takes its arguments from the start of `rest`.
fn word(name: &str, rest: &mut &[Token], dialect: Dialect, depth: usize) -> Node {
    let name = name.strip_suffix(".path").unwrap_or(name);
    if depth == MAX_CALL_DEPTH || !gives_path(name, dialect) {
        return Node::Name(name.to_owned());
    }

    let (given, after_call) = match rest.first() {
        Some(Symbol('(')) => (arguments(rest), after_parentheses(rest)),
        // Without parentheses, the arguments reach to the end.
        Some(Word(_) | Quoted(..)) => (arguments(rest), &[][..]),
        Some(Symbol(_)) | None => (Vec::new(), *rest),
    };
    *rest = after_call;

    let values = given
        .into_iter()
        .map(|tokens| concatenation(tokens, dialect, depth + 1));
    library_call(name, values.collect(), dialect)
}

/// A string in double quotes. Of the values that it interpolates, only a leading folder is followed.
fn interpolated_string(source: &str, dialect: Dialect) -> Node {
    match leading_folder(source, dialect) {
        Some((name, below)) => Node::Concatenation(vec![
            word(name, &mut &[][..], dialect, 0),
            known_start(below, dialect),
        ]),
        None => known_start(source, dialect),
    }
}

/// Splits `#{folder}/a` or `$folder/a` into the name and the `/a`.
fn leading_folder(source: &str, dialect: Dialect) -> Option<(&str, &str)> {
    let (first, below) = source.split_at(source.find('/')?);
    let name = match dialect {
        Dialect::Ruby => first.strip_prefix("#{")?.strip_suffix('}')?,
        Dialect::Perl | Dialect::Php if first.starts_with('$') => first,
        _ => return None,
    };

    let is_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '.');
    name.chars().all(is_name).then_some((name, below))
}

/// The text up to where it interpolates a value. The rest is unknown.
fn known_start(source: &str, dialect: Dialect) -> Node {
    let mut interpolation = source.find("#{");
    if interpolation.is_none() && dialect != Dialect::Awk {
        interpolation = source.find('$');
    }

    match interpolation {
        Some(start) => Node::Text(Text::from_source(&source[..start]).unescape() + Unknown::Any),
        None => Node::escaped_literal(source),
    }
}
