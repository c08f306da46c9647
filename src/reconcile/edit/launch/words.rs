//! Splits a handler's command line into simple commands and their words.

use brush_parser::{Token, TokenizerOptions};

/// A longer line is a script of its own rather than a way to start workban.
const MAX_LENGTH: usize = 4096;
/// The tokenizer recurses into brackets, so a line with very many could overflow the stack.
const MAX_BRACKETS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// As it is written.
    pub raw: String,
    /// Without its quotes. Variables are not expanded.
    pub text: String,
    /// Its offset in the line.
    pub start: usize,
}

impl Word {
    pub fn new(raw: &str, start: usize) -> Self {
        Self {
            raw: raw.to_owned(),
            text: unquote(raw),
            start,
        }
    }

    /// The last component of the path in this word, in lower case and without an extension that
    /// marks a program on Windows.
    pub fn program_name(&self) -> String {
        let name = self.text.rsplit(['/', '\\']).next().unwrap_or_default();
        let name = name.to_lowercase();
        match name.rsplit_once('.') {
            Some((stem, "exe" | "cmd" | "bat" | "ps1")) => stem.to_owned(),
            _ => name,
        }
    }
}

#[derive(Debug, Default)]
pub struct Command {
    pub words: Vec<Word>,
    /// Each as one text, such as `2>/dev/null`.
    pub redirections: Vec<String>,
    /// The operator that follows it, such as `&&`. A line break counts as `;`.
    pub operator: String,
}

/// Returns the commands of `line`, or `None` if it is more than a flat list of simple commands.
pub fn commands(line: &str) -> Option<Vec<Command>> {
    let brackets = line.matches(['(', '{', '[']).count();
    if line.len() > MAX_LENGTH || brackets > MAX_BRACKETS || line.contains("<<") {
        return None;
    }
    let tokens = brush_parser::uncached_tokenize_str(line, &TokenizerOptions::default()).ok()?;

    let mut commands = Vec::new();
    let mut current = Command::default();
    let mut offset = 0;
    let mut tokens = tokens.iter();
    while let Some(token) = tokens.next() {
        let raw = token.to_str();
        let start = offset + line[offset..].find(raw)?;
        let follows_directly = start == offset;
        offset = start + raw.len();

        if let Token::Word(..) = token {
            current.words.push(Word::new(raw, start));
        } else if raw.contains(['<', '>']) {
            let target = tokens.next()?.to_str();
            offset += line[offset..].find(target)? + target.len();
            let descriptor = current
                .words
                .pop_if(|word| follows_directly && word.raw.parse::<u8>().is_ok());
            let descriptor = descriptor.map(|word| word.raw).unwrap_or_default();
            let redirection = format!("{descriptor}{raw}{target}");
            current.redirections.push(redirection);
        } else if raw.contains(['(', ')']) {
            return None;
        } else if !current.words.is_empty() {
            // Without words before it, this is a blank line or PowerShell's call operator.
            current.operator = raw.replace('\n', ";");
            commands.push(std::mem::take(&mut current));
        }
    }

    if !current.words.is_empty() {
        commands.push(current);
    }
    Some(commands)
}

fn unquote(raw: &str) -> String {
    if is_bare_windows_path(raw) {
        return raw.to_owned();
    }
    match shlex::split(raw) {
        Some(mut words) if words.len() == 1 => words.remove(0),
        // The word has a substitution with spaces in it, such as `$(brew --prefix)/bin/workban`.
        _ => raw.replace(['"', '\''], ""),
    }
}

/// Whether the backslashes in an unquoted word separate folders, rather than escape something.
pub fn is_bare_windows_path(raw: &str) -> bool {
    let Some((_, file_name)) = raw.rsplit_once('\\') else {
        return false;
    };
    !raw.contains(['"', '\'']) && file_name.starts_with(char::is_alphabetic)
}

/// Joins a program and its arguments into a line. Variables in them stay variables.
pub fn join(words: &[String]) -> String {
    let mut quoted = Vec::new();
    for word in words {
        let is_safe = |c: char| c.is_alphanumeric() || "-_./:@=".contains(c);
        if !word.is_empty() && word.chars().all(is_safe) {
            quoted.push(word.clone());
        } else {
            let escaped = word.replace('\\', "\\\\").replace('"', "\\\"");
            quoted.push(format!("\"{escaped}\""));
        }
    }
    quoted.join(" ")
}

/// Splits `NAME=VALUE` into its two sides.
pub fn assignment(word: &str) -> Option<(&str, &str)> {
    let (name, value) = word.split_once('=')?;
    is_variable_name(name).then_some((name, value))
}

pub fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
