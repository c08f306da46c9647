//! `workban pack serve`: becomes one of a pack's MCP servers, unless the pack's files have changed.

use std::process::Command;

use crate::agent::pack_hook::Launcher;
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::cli::{Exit, ui};
use crate::pack::pin::Pin;

const MAX_NAME_BYTES: usize = 80;

#[derive(clap::Args)]
pub struct Args {
    /// The pack
    pack: String,
    /// The digest that its files must have
    digest: String,
    /// The server's name in the pack
    server: String,
    /// The pack is one of your own
    #[arg(long)]
    global: bool,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let started = command(args, env).and_then(|command| {
        let program = command.get_program().display().to_string();
        replace_process(command)
            .map_err(|it| Error::new(format!("{program} cannot run")).because(it))
    });
    started.map_err(|cause| {
        let [server, pack] =
            [&args.server, &args.pack].map(|it| text::one_line(it, MAX_NAME_BYTES));
        let mut error = Error::refused(format!(
            "the server `{server}` of the pack `{pack}` is not started, because {}",
            cause.message
        ));
        error.hints = cause.hints;
        error
    })
}

fn command(args: &Args, env: &Env) -> Result<Command> {
    let pin = Pin {
        name: &args.pack,
        digest: &args.digest,
        is_global: args.global,
    };
    let pack = pin.open(&env.cwd, env)?;
    let server = pack.server(&args.server)?;

    let (command, unset) = Launcher::new(&pack, pack.project(&env.cwd), env)?.server(&server)?;
    for name in unset {
        ui::warning(format_args!(
            "{name} is not set, so the server gets an empty text"
        ));
    }
    Ok(command)
}

#[cfg(unix)]
fn replace_process(mut command: Command) -> std::io::Result<Exit> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

/// The server inherits the client's pipes, and ends when the client closes them.
#[cfg(not(unix))]
fn replace_process(mut command: Command) -> std::io::Result<Exit> {
    Ok(Exit::fine_if(command.status()?.success()))
}
