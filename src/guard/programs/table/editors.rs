//! Programs that change a file in place: its text, or its owner and permissions.

use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::partial_text::{Text, Unknown};
use crate::guard::patch;
use crate::guard::programs::effect::Target::OperandOr;
use crate::guard::programs::row::{Row, program};
use crate::guard::strings::split_unescaped;
use crate::guard::trace::Reach;

/// The commands with which `ed` and `vi` write their buffer.
const SAVE_COMMANDS: &str = "w wq wa wqa x xa write update W";

pub const ROWS: &[Row] = &[
    program("sed gsed")
        .value_options("-e -f -l --expression --file --line-length")
        .abbreviated_options("--in-place --expression")
        .attached_value_options("-i -I")
        .custom(sed),
    program("sd")
        .value_options("-f -n --flags --max-replacements")
        .unless("-p --preview")
        .custom(sd),
    program("patch gpatch")
        .value_options(
            "-i -p -g -F -B -D -V -Y -z --input --strip --fuzz --prefix --suffix --ifdef",
        )
        .output_options("-r --reject-file")
        .directory_options("-d --directory")
        .destination_options("-o --output")
        .unless("-C --check -v")
        .writes(OperandOr(0, ".")),
    program("apply_patch applypatch")
        .options_end_at_first_operand()
        .custom(apply_patch),
    program("ed ex vi vim nvim nano")
        .value_options("-c -S -u -i -p --cmd")
        .unless("-R -M")
        .custom(editor),
    program("chmod chown chgrp chattr").custom(change_attributes),
];

/// `sed SCRIPT [FILE...]`, unless an option gives the script.
fn sed(call: &mut Call, args: &Args) {
    let mut operands = args.operands.as_slice();

    // On BSD, the backup suffix of `-i` is a word of its own, as in `sed -i '' s/a/b/ file`.
    if args.has("-i -I") && operands.len() > 1 && is_backup_suffix(&operands[0]) {
        operands = &operands[1..];
    }

    let mut scripts: Vec<&Text> = args.values("-e --expression").collect();
    if !args.has("-e -f --expression --file") {
        scripts.extend(operands.split_off_first());
    }

    if args.has("-i -I --in-place") {
        call.write_all(operands, Reach::Content);
    }
    for script in scripts {
        call.write_all(sed_output_files(script), Reach::Content);
    }
}

/// Whether `word` is empty, `~` or looks like `.bak`.
fn is_backup_suffix(word: &Text) -> bool {
    match word.strip_prefix('.') {
        Some(extension) => !extension.contains(|c: char| !c.is_alphanumeric()),
        None => word.is_empty() || word == "~",
    }
}

/// The files that a sed script writes with `w`, which is a command and also a flag of `s`.
fn sed_output_files(script: &Text) -> Vec<Text> {
    let source = script.to_source();
    let mut files = Vec::new();

    let mut rest: &str = &source;
    while let Some((command, argument)) = split_first_character(rest) {
        if matches!(command, 'w' | 'W') {
            // Without the space, this is more likely a pattern that was misread.
            let (line, _) = split_line(argument);
            if let Some(file) = line.strip_prefix(' ') {
                files.push(Text::from_source(file.trim()));
            }
        }
        rest = skip_sed_argument(command, argument);
    }
    files
}

/// What is left of `text` after the part that belongs to the sed `command` before it.
fn skip_sed_argument(command: char, text: &str) -> &str {
    match command {
        // An address: `/pattern/` or `\|pattern|`.
        '/' => after_delimiter(text, '/'),
        '\\' => match split_first_character(text) {
            Some((delimiter, pattern)) => after_delimiter(pattern, delimiter),
            None => "",
        },
        // `s/pattern/replacement/flags`. A `w` among the flags is left to be read as a command.
        's' | 'y' => {
            let Some((delimiter, pattern)) = split_first_character(text) else {
                return "";
            };
            let replacement = after_delimiter(pattern, delimiter);
            let flags = after_delimiter(replacement, delimiter);
            flags.trim_start_matches(|c: char| c.is_ascii_alphanumeric() && c != 'w')
        }
        // A label.
        ':' | 'b' | 't' | 'T' => text.trim_start_matches(|c| c != ';' && c != '\n'),
        // Text to insert. If it goes on in the next line, the rest of the script counts as text.
        'a' | 'i' | 'c' => {
            let (line, next_lines) = split_line(text);
            if line.ends_with('\\') { "" } else { next_lines }
        }
        // A file, a shell command or a comment, up to the end of the line.
        'w' | 'W' | 'r' | 'R' | 'e' | '#' => {
            let (_, next_lines) = split_line(text);
            next_lines
        }
        _ => text,
    }
}

fn split_first_character(text: &str) -> Option<(char, &str)> {
    let mut characters = text.chars();
    let first = characters.next()?;
    Some((first, characters.as_str()))
}

fn split_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

fn after_delimiter(text: &str, delimiter: char) -> &str {
    match split_unescaped(text, delimiter) {
        Some((_, rest)) => rest,
        None => "",
    }
}

/// `sd PATTERN REPLACEMENT [FILE...]`
fn sd(call: &mut Call, args: &Args) {
    call.write_all(args.operands_from(2), Reach::Content);
}

/// The patch is its operand, or else its input.
fn apply_patch(call: &mut Call, args: &Args) {
    let text = match args.operands.first() {
        Some(operand) => operand.clone(),
        None => call.stdin(),
    };
    patch::analyse(call.trace, &call.process.cwd, &text);
}

/// An editor writes its files, unless all of its commands are known and none of them saves.
fn editor(call: &mut Call, args: &Args) {
    let mut commands: Vec<&Text> = args.values("-c --cmd").collect();
    let mut files = Vec::new();
    for operand in &args.operands {
        if operand.starts_with('+') {
            commands.push(operand);
        } else {
            files.push(operand);
        }
    }
    commands.extend(&call.process.stdin);
    let script = Text::join(commands, "\n");

    // `-S` reads more commands from a file.
    let is_unknown = script.is_empty() || script.contains(Unknown::Any) || args.has("-S");
    if is_unknown || script.split(['\n', '|']).any(|command| saves(&command)) {
        call.write_all(files, Reach::Content);
    }
}

/// Whether an editor's command, such as `:%w!`, saves.
fn saves(command: &Text) -> bool {
    let without_range = command.trim_start_matches([':', '+', ' ', '%', ',', '$']);
    without_range.before([' ', '!']).is_one_of(SAVE_COMMANDS)
}

/// `chmod MODE FILE...` and its like.
fn change_attributes(call: &mut Call, args: &Args) {
    // The parser has taken a mode such as `-x` for an option.
    let files = args.operands_after_first_unless("-r -w -x -X -s -t -i -a --reference");
    if args.has("-R --recursive") {
        call.write_all(files, Reach::Tree);
    } else {
        call.write_all(files, Reach::Content);
    }
}
