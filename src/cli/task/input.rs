//! Reads what a task command is given on stdin.

use std::io::{self, IsTerminal, Read};

use crate::base::error::{Error, Problem, Result};
use crate::board::model::MAX_TEXT_BYTES;
use crate::tracker::MAX_FILE_BYTES;

/// This has room for the longest text in UTF-16 or with CRLF. The board checks the exact limit.
const MAX_TEXT_INPUT_BYTES: usize = 4 * MAX_TEXT_BYTES;

/// The comment on the command line. If that is missing or `-`, the comment is read from stdin.
pub fn comment(argument: Option<String>) -> Result<String> {
    match argument {
        Some(text) => text_or_stdin(text, "comment"),
        // On a terminal, the command would seem to hang. The board refuses the empty comment.
        None if io::stdin().is_terminal() => Ok(String::new()),
        None => long_text("comment"),
    }
}

/// The description on the command line, or that on stdin if it is `-`.
pub fn description(argument: Option<String>) -> Result<Option<String>> {
    argument
        .map(|text| text_or_stdin(text, "description"))
        .transpose()
}

/// The text of a tracker's export.
pub fn tracker_file() -> Result<String> {
    if io::stdin().is_terminal() {
        let hint = "run `workban task import < issues.csv`, or pipe `gh issue list --json \
                    number,title,body,url,state` into it";
        return Err(Error::invalid("the issues are read from stdin").hint(hint));
    }

    let Some(text) = read(MAX_FILE_BYTES)? else {
        let message = format!("stdin has more than {} MiB", MAX_FILE_BYTES >> 20);
        return Err(Error::invalid(message).hint("split the file, and import each part"));
    };
    Ok(text)
}

fn text_or_stdin(argument: String, what: &str) -> Result<String> {
    if argument == "-" {
        long_text(what)
    } else {
        Ok(argument)
    }
}

fn long_text(what: &str) -> Result<String> {
    let Some(text) = read(MAX_TEXT_INPUT_BYTES)? else {
        let message = format!("the {what} on stdin is over the limit of {MAX_TEXT_BYTES} bytes");
        return Err(Error::invalid(message));
    };
    Ok(text.trim_end().replace("\r\n", "\n"))
}

/// Reads UTF-8, or UTF-16 with a byte order mark. Returns `None` if there is more than `max_bytes`.
fn read(max_bytes: usize) -> Result<Option<String>> {
    let mut bytes = Vec::new();
    io::stdin()
        .take(max_bytes as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| Error::invalid(format!("cannot read stdin: {cause}")))?;
    if bytes.len() > max_bytes {
        return Ok(None);
    }

    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || text.contains('\0') {
        let offset = text.find(['\0', char::REPLACEMENT_CHARACTER]).unwrap_or(0);
        let problem = Problem::at(&text, offset, "the text is not UTF-8");
        return Err(problem.in_file("stdin").hint("save it as text in UTF-8"));
    }
    Ok(Some(text.into_owned()))
}
