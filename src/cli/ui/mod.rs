//! Everything that the commands print or ask goes through this module.
//!
//! Results go to stdout, and errors, warnings and hints to stderr. Colour is used only on a
//! terminal, and not with `NO_COLOR`. Printing never fails on the spot: a command runs to its end,
//! and [`finish`] then reports any output that was lost.

pub mod diff;
pub mod table;

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;

use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use clap::builder::Styles;
use dialoguer::theme::ColorfulTheme;
use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::text::printable;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// The colours of `--help`.
pub const HELP_STYLES: Styles = Styles::styled()
    .header(GREEN.bold())
    .usage(GREEN.bold())
    .literal(CYAN.bold())
    .placeholder(CYAN);

/// The first error that a write to stdout met.
static STDOUT_ERROR: OnceLock<io::Error> = OnceLock::new();

/// Wraps `text` in the escape codes of `style`, after disarming any that `text` itself holds.
pub fn paint(style: Style, text: impl Display) -> String {
    let text = printable(&text.to_string());
    format!("{style}{text}{style:#}")
}

/// Prints one or more lines to stdout. Their colours are removed where they are not wanted.
pub fn say(lines: impl Display) {
    let (stdout, text) = (io::stdout().lock(), format!("{lines}\n"));
    match AutoStream::choice(&stdout) {
        // The stream would strip them too, but with a system call for each line.
        ColorChoice::Never => write_output(stdout, &strip_str(&text).to_string()),
        choice => write_output(AutoStream::new(stdout, choice), &text),
    }
}

/// Prints `value` to stdout as indented JSON.
pub fn say_json(value: &impl Serialize) {
    let mut json = serde_json::to_string_pretty(value).expect("output types have string keys");
    json.push('\n');
    say_verbatim(&json);
}

/// Prints data to stdout exactly as it is, without adding a line break.
pub fn say_verbatim(data: &str) {
    write_output(io::stdout(), data);
}

/// Prints all that `source` has to stdout, or as much of it as stdout takes.
pub fn say_all(source: &mut impl io::Read) {
    if let Err(error) = io::copy(source, &mut io::stdout().lock()) {
        STDOUT_ERROR.get_or_init(|| error);
    }
}

fn write_output(mut stdout: impl Write, data: &str) {
    if let Err(error) = stdout.write_all(data.as_bytes()) {
        STDOUT_ERROR.get_or_init(|| error);
    }
}

/// Fails if some output did not reach stdout, as on a full disk.
pub fn finish() -> Result<()> {
    match STDOUT_ERROR.get() {
        None => Ok(()),
        // A reader such as `head` closes the pipe when it has seen enough, which is no error.
        Some(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        Some(error) => Err(Error::new(format!("cannot write to stdout: {error}"))),
    }
}

/// Prints a line of the server's log to stderr.
pub fn log(line: &str) {
    // A single write keeps the lines of concurrent requests apart.
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

pub fn warning(message: impl Display) {
    print_labelled(YELLOW, "warning:", message);
}

pub fn hint(message: impl Display) {
    print_labelled(CYAN, "hint:", message);
}

/// Prints an error and its hints.
pub fn error(error: &Error) {
    print_labelled(RED, "error:", error);
    print_hints(error);
}

/// Prints an error that does not stop the command, and its hints.
pub fn warning_with_hints(error: &Error) {
    warning(error);
    print_hints(error);
}

fn print_hints(error: &Error) {
    for message in &error.hints {
        hint(message);
    }
}

fn print_labelled(style: Style, label: &str, message: impl Display) {
    let label = paint(style.bold(), label);
    let message = printable(&message.to_string());

    // If stderr cannot be written, there is nowhere left to report that.
    let _ = anstream::stderr().write_all(format!("{label} {message}\n").as_bytes());
}

/// Whether a person is there to answer. A prompt is drawn on stderr and reads from stdin.
pub fn can_prompt() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Runs one `dialoguer` prompt with workban's theme, and returns the answer.
pub fn ask<T>(prompt: impl FnOnce(&ColorfulTheme) -> dialoguer::Result<T>) -> Result<T> {
    let theme = ColorfulTheme::default();
    prompt(&theme).map_err(|cause| Error::new(format!("the dialogue ended: {cause}")))
}
