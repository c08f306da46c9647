//! Finds the call of a workban hook in a command line, and all that leads up to it.

use super::launchers::{self, Lookup};
use super::words::{self, Command, Word};

/// How many shells deep a call may lie, as in `mise exec -- bash -c '…'`.
const MAX_DEPTH: usize = 3;

/// The two endings with which an entry stays quiet where workban is missing.
const SUFFIXES: [&str; 2] = ["; exit 0", " || true"];

/// A script with one of these in its name only sets variables. Any other has a job of its own.
const ENVIRONMENT_SCRIPTS: [&str; 6] = ["profile", "env", "path", "activate", "nvm", "asdf"];

/// One thing that happens on the way to workban.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// A variable is set. The value is as it is written.
    Assign {
        name: String,
        value: String,
    },
    /// `cd`, with its argument as it is written.
    Enter(String),
    /// A script is read, which may set any variable.
    Source,
    /// The line goes on only if this file or folder exists. The path is as it is written.
    Require(String),
    /// This builtin, which a plain `sh` lacks, has to succeed.
    RequireBash(String),
    /// This command writes to stdout, in front of workban's answer.
    Print(String),
    Launcher {
        program: Word,
        lookup: Lookup,
    },
    Workban(Word),
}

/// A command line that calls `workban hook` and does nothing else.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Call {
    /// The line up to the word `hook`. It is empty for the plain spelling.
    pub head: String,
    /// The quotes that are open at the end of `head`, innermost first.
    pub closing: String,
    /// The words after `hook`, with `--flag=value` as two.
    pub arguments: Vec<String>,
    /// What follows the arguments, with regular spacing, in each shell that has anything there.
    pub suffixes: Vec<String>,
    /// This is empty for the plain spelling.
    pub steps: Vec<Step>,
    /// Whether workban's stdout goes to a file, or it runs in the background.
    pub loses_answer: bool,
}

impl Call {
    pub fn parse(line: &str) -> Option<Self> {
        if let Some(call) = parse_plain(line) {
            return Some(call);
        }
        // This spares nearly every foreign handler the tokenizer.
        if !line.contains("hook") || !line.to_ascii_lowercase().contains("workban") {
            return None;
        }

        let mut call = parse_line(line, 0)?;
        if call.head.trim() == "workban" {
            call.head.clear();
            call.steps.clear();
        }
        Some(call)
    }

    /// A line that starts workban in this call's way, with the arguments of `other` and no suffix.
    pub fn with_arguments_of(&self, other: &Self) -> String {
        let head = match self.head.as_str() {
            "" => "workban ",
            head => head,
        };
        format!("{head}hook {}{}", other.arguments.join(" "), self.closing)
    }
}

/// Reads the spelling that workban writes, which needs no tokenizer.
fn parse_plain(line: &str) -> Option<Call> {
    let rest = line.strip_prefix("workban hook ")?;
    let suffix = SUFFIXES.iter().find(|suffix| rest.ends_with(**suffix))?;

    let mut arguments = Vec::new();
    for word in rest.strip_suffix(suffix)?.split(' ') {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
        if word.is_empty() || !word.bytes().all(is_plain) {
            return None;
        }
        arguments.push(word.to_owned());
    }
    Some(Call {
        arguments,
        suffixes: vec![(*suffix).to_owned()],
        ..Call::default()
    })
}

fn parse_line(line: &str, depth: usize) -> Option<Call> {
    let commands = words::commands(line)?;
    let mut steps = Vec::new();
    for (index, command) in commands.iter().enumerate() {
        if let Some(mut call) = parse_command(line, &command.words, depth) {
            let suffix = suffix(&commands[index..])?;
            if !suffix.is_empty() {
                call.suffixes.push(suffix);
            }
            call.loses_answer |= redirects_stdout(command) || command.operator == "&";
            call.steps.splice(..0, steps);
            return Some(call);
        }

        let follows_failure = index > 0 && commands[index - 1].operator == "||";
        let gives_up = follows_failure && is_no_op(command);
        if !gives_up {
            steps.extend(hazards(command));
            steps.extend(preparation(command)?);
        }
        let is_fallback = command.operator == "||" && commands.get(index + 1).is_some_and(is_no_op);
        if !is_fallback && !matches!(command.operator.as_str(), ";" | "&&") {
            return None;
        }
    }
    None
}

/// Follows the assignments and launchers of one simple command to workban.
fn parse_command(line: &str, mut words: &[Word], depth: usize) -> Option<Call> {
    let mut steps = Vec::new();
    loop {
        let (first, rest) = words.split_first()?;
        let is_launched = matches!(steps.last(), Some(Step::Launcher { .. }));

        let call = if is_launched && rest.is_empty() {
            parse_script(line, first, depth)?
        } else if let Some(step) = assignment(first) {
            steps.push(step);
            words = rest;
            continue;
        } else if names_workban(first) {
            steps.push(Step::Workban(first.clone()));
            parse_arguments(line, rest)?
        } else {
            let launched = launchers::recognise(words)?;
            steps.push(Step::Launcher {
                program: first.clone(),
                lookup: launched.lookup,
            });
            words = &words[launched.length..];
            continue;
        };

        steps.extend(call.steps);
        return Some(Call { steps, ..call });
    }
}

/// Reads the one argument that holds a whole command line, as after `bash -c`.
fn parse_script(line: &str, script: &Word, depth: usize) -> Option<Call> {
    if depth == MAX_DEPTH {
        return None;
    }
    let mut call = parse_line(&script.text, depth + 1)?;

    // Quoting shifts the offsets within the script, but not how often `hook` occurs in it.
    let occurrence = call.head.matches("hook").count();
    let (offset, _) = script.raw.match_indices("hook").nth(occurrence)?;
    line[..script.start + offset].clone_into(&mut call.head);
    let quote = script.raw.chars().next_back();
    call.closing
        .extend(quote.filter(|c| matches!(c, '"' | '\'')));
    Some(call)
}

/// Reads workban's own arguments.
fn parse_arguments(line: &str, mut words: &[Word]) -> Option<Call> {
    // A package runner takes the `--` for itself.
    if words.first()?.text == "--" {
        words = &words[1..];
    }
    if words.first()?.text == "-C" {
        words = words.get(2..)?;
    }
    let (subcommand, rest) = words.split_first()?;
    if subcommand.text != "hook" || rest.is_empty() {
        return None;
    }

    let pieces = rest.iter().flat_map(|word| word.text.splitn(2, '='));
    Some(Call {
        head: line[..subcommand.start].to_owned(),
        arguments: pieces.map(str::to_owned).collect(),
        ..Call::default()
    })
}

/// Whether the word is workban's program, by name, by path or through a variable.
fn names_workban(word: &Word) -> bool {
    let text = word.text.to_lowercase();
    let variable = text.strip_prefix("$env:").unwrap_or(&text);
    let variable = variable.trim_matches(['$', '%', '{', '}']);
    if text.starts_with(['$', '%']) && words::is_variable_name(variable) {
        return variable.contains("workban");
    }

    // The name may end a default or a substitution: `${BIN:-workban}`, `$(command -v workban)`.
    let mut name = word.program_name();
    if text.contains(['$', '`']) {
        let inner = name.trim_end_matches(['}', ')', '`']);
        let inner = inner.rsplit(":-").next().unwrap_or_default();
        name = inner.rsplit(' ').next().unwrap_or_default().to_owned();
    }
    launchers::is_workban_package(&name) || name == "workban.js" || name.ends_with("#workban")
}

fn assignment(word: &Word) -> Option<Step> {
    if let Some((name, value)) = words::assignment(&word.raw) {
        return Some(Step::Assign {
            name: name.to_owned(),
            value: value.to_owned(),
        });
    }

    // `env` and `export` also take the whole assignment in quotes.
    let (name, value) = words::assignment(&word.text)?;
    Some(Step::Assign {
        name: name.to_owned(),
        value: words::join(&[value.to_owned()]),
    })
}

/// The steps of a command that only prepares the call, or `None` if it has a job of its own.
fn preparation(command: &Command) -> Option<Vec<Step>> {
    let (first, arguments) = command.words.split_first()?;
    let mentions_workban = arguments.iter().any(names_workban);
    match first.text.as_str() {
        "cd" => Some(vec![Step::Enter(arguments.last()?.raw.clone())]),
        "export" => arguments.iter().map(assignment).collect(),
        "." | "source" | "eval" if sets_up_environment(arguments.first()?) => {
            Some(vec![Step::Source])
        }
        "nvm" => Some(vec![Step::Source]),
        "set" => Some(Vec::new()),
        "which" | "type" | "hash" | "test" | "[" | "[[" if mentions_workban => Some(Vec::new()),
        "command" if mentions_workban && arguments[0].text == "-v" => Some(Vec::new()),
        powershell if powershell.starts_with("$env:") => Some(vec![Step::Source]),
        _ => command.words.iter().map(assignment).collect(),
    }
}

/// The ways in which a preparation can keep the call, or its answer, from coming.
fn hazards(command: &Command) -> Vec<Step> {
    let words: Vec<&str> = command.words.iter().map(|it| it.text.as_str()).collect();
    let require = |index: usize| Step::Require(command.words[index].raw.clone());
    let must_succeed = command.operator != ";";

    let mut steps = Vec::new();
    if must_succeed && matches!(words[0], "source" | "[[") {
        steps.push(Step::RequireBash(words[0].to_owned()));
    }
    match words[..] {
        // A plain `sh` ends with status 2 if the script is missing, which blocks the tool call.
        [".", script, ..] if script.contains('/') => steps.push(require(1)),
        ["source" | "cd", path] if must_succeed && path.contains('/') => steps.push(require(1)),
        ["test" | "[" | "[[", "-x" | "-f" | "-e", _, ..] if must_succeed => steps.push(require(2)),
        ["which" | "type", ..] | ["command", "-v", ..] if !redirects_stdout(command) => {
            steps.push(Step::Print(words.join(" ")));
        }
        _ => {}
    }
    steps
}

fn redirects_stdout(command: &Command) -> bool {
    let mut redirections = command.redirections.iter();
    redirections.any(|it| it.trim_start_matches(['1', '&']).starts_with('>'))
}

/// Whether the script is a usual one for that, such as `~/.zshrc` or `$(mise activate bash)`.
fn sets_up_environment(script: &Word) -> bool {
    let name = script.program_name();
    name.ends_with("rc") || ENVIRONMENT_SCRIPTS.iter().any(|it| name.contains(it))
}

/// What follows the arguments of the first of `commands`, or `None` if anything else runs there.
fn suffix(commands: &[Command]) -> Option<String> {
    let mut suffix = String::new();
    for (index, command) in commands.iter().enumerate() {
        if index > 0 {
            if !is_no_op(command) {
                return None;
            }
            for word in &command.words {
                suffix.push(' ');
                suffix.push_str(&word.text);
            }
        }

        // The clients read only stdout, so stderr may go to any file.
        for redirection in &command.redirections {
            if !redirection.starts_with("2>") || redirection.starts_with("2>&") {
                suffix.push_str(redirection);
            }
        }

        if !matches!(command.operator.as_str(), "" | ";") {
            suffix.push(' ');
        }
        suffix.push_str(&command.operator);
    }
    Some(suffix.trim_end_matches(';').to_owned())
}

fn is_no_op(command: &Command) -> bool {
    matches!(command.words[0].text.as_str(), "true" | ":" | "exit")
}
