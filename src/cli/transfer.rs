//! `workban export` writes a whole board to stdout, and `workban import` reads one from stdin.

use std::io::{self, BufRead, IsTerminal, Read};
use std::iter;

use super::Exit;
use super::project::{BOARD_TIMEOUT, Project};
use super::ui::{self, BOLD, paint};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::board::spool::{Export, Spool};
use crate::board::{self, Board};

const UTF16_LITTLE_ENDIAN_BOM: &[u8] = &[0xff, 0xfe];
const UTF16_BIG_ENDIAN_BOM: &[u8] = &[0xfe, 0xff];

#[derive(clap::Args)]
pub struct ExportArgs {
    /// Export the local board, although the repo has a server
    #[arg(long)]
    local: bool,
}

pub fn export(args: &ExportArgs, env: &Env) -> Result<Exit> {
    let project = Project::find(env)?;
    let mut export = if args.local {
        board::local(&project.repo, BOARD_TIMEOUT).export()?
    } else {
        project.board(env)?.export()?
    };

    ui::say_all(&mut export.content);
    Ok(Exit::Fine)
}

pub fn import(env: &Env) -> Result<Exit> {
    let board = Project::find(env)?.board(env)?;
    let export = read_export_from_stdin()?;
    let task_count = board.import(export)?;

    let tasks = text::count(usize::try_from(task_count).unwrap_or(0), "task");
    ui::say(format_args!("Imported {}", paint(BOLD, tasks)));
    Ok(Exit::Fine)
}

fn read_export_from_stdin() -> Result<Export> {
    // On a terminal, the command would seem to hang while it waits for input.
    if io::stdin().is_terminal() {
        let error = Error::invalid("`import` reads an export from stdin");
        return Err(error.hint("run `workban import < FILE`"));
    }

    // The size of a file is known, so there is no need to copy gigabytes before refusing it.
    #[cfg(unix)]
    if let Ok(file) = rustix::fs::fstat(io::stdin())
        && file.st_size.cast_unsigned() > board::api::MAX_EXPORT_BYTES
    {
        return Err(board::spool::too_large());
    }

    let mut spool = Spool::in_temp_directory();
    decode(io::stdin().lock(), &mut spool).map_err(|error| error.hint("nothing was imported"))?;
    spool.finish()
}

/// Passes UTF-8 on, and converts UTF-16, which `workban export > FILE` writes in Windows PowerShell.
fn decode(mut input: impl BufRead, spool: &mut Spool) -> Result<()> {
    let mut start = Vec::new();
    let mut first_two_bytes = input.by_ref().take(2);
    first_two_bytes
        .read_to_end(&mut start)
        .map_err(unreadable)?;

    match start.as_slice() {
        UTF16_LITTLE_ENDIAN_BOM => decode_utf16(input, u16::from_le_bytes, spool),
        UTF16_BIG_ENDIAN_BOM => decode_utf16(input, u16::from_be_bytes, spool),
        _ => spool.append_all(&mut start.as_slice().chain(input), unreadable),
    }
}

fn decode_utf16(
    mut input: impl BufRead,
    to_code_unit: fn([u8; 2]) -> u16,
    spool: &mut Spool,
) -> Result<()> {
    // A failed read ends the text early, and the import then names the export as cut off.
    let code_units = iter::from_fn(|| {
        let mut pair = [0; 2];
        input.read_exact(&mut pair).ok()?;
        Some(to_code_unit(pair))
    });

    for decoded in char::decode_utf16(code_units) {
        let Ok(character) = decoded else {
            return Err(Error::invalid("stdin: the text is not valid UTF-16"));
        };
        spool.append(character.encode_utf8(&mut [0; 4]).as_bytes())?;
    }
    Ok(())
}

#[expect(clippy::needless_pass_by_value, reason = "`map_err` passes it")]
fn unreadable(cause: io::Error) -> Error {
    Error::new(format!("cannot read stdin: {cause}"))
}
