//! `workban login` checks and stores a server's token, and `workban logout` removes it.

use std::io::{self, Read};

use super::Exit;
use super::project::{BOARD_TIMEOUT, Project};
use super::ui::{self, BOLD, paint};
use crate::base::config::Origin;
use crate::base::env::{Env, TOKEN_VARIABLE};
use crate::base::error::{Error, Kind, Result};
use crate::board::remote;
use crate::board::remote::logins::{self, ServerFiles};

/// How much of stdin is read for a token. A real one is far shorter.
const MAX_TOKEN_BYTES: u64 = 4096;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    server: Server,
    /// Read the token from stdin
    #[arg(long)]
    token_stdin: bool,
    /// Send the token over plain HTTP, although the server is not on this machine
    #[arg(long)]
    allow_http: bool,
}

#[derive(clap::Args)]
pub struct Server {
    /// The server [default: this repo's]
    url: Option<Origin>,
}

impl Server {
    /// The server on the command line, or else the one in the repo's config.
    fn origin(&self, env: &Env) -> Result<Origin> {
        if let Some(origin) = &self.url {
            return Ok(origin.clone());
        }

        let project = Project::find(env).map_err(|error| missing_url(&error.message))?;
        match project.config.server {
            Some(origin) => Ok(origin),
            None => Err(missing_url("this repo uses the local board")),
        }
    }
}

fn missing_url(reason: &str) -> Error {
    Error::invalid(reason).hint("add the server's URL, such as https://board.example")
}

pub fn login(args: &Args, env: &Env) -> Result<Exit> {
    let origin = args.server.origin(env)?;
    let files = ServerFiles::of(env, &origin)?;
    if !args.allow_http {
        refuse_plain_http(&origin)?;
    }

    let input = if args.token_stdin {
        read_token_from_stdin()?
    } else {
        prompt_for_token(&origin)?
    };
    let token = checked_token(&input)?;

    let login = match remote::log_in(&files, token, BOARD_TIMEOUT) {
        Ok(login) => login,
        // The usual hint for a rejected token is to log in, which is what has just failed.
        Err(error) if error.kind == Kind::Unauthorized => {
            let hint = "ask for a new one from `workban token create USER` on the server";
            return Err(Error::of(error.kind, error.message).hint(hint));
        }
        Err(error) => return Err(error),
    };

    let user = paint(BOLD, login.user);
    ui::say(format_args!("Logged in to {origin} as {user}"));
    warn_of_variable(&files);
    Ok(Exit::Fine)
}

pub fn logout(server: &Server, env: &Env) -> Result<Exit> {
    let origin = server.origin(env)?;
    let files = ServerFiles::of(env, &origin)?;
    let was_logged_in = files.remove_login()?;

    if was_logged_in {
        ui::say(format_args!("Logged out of {origin}"));
    } else {
        ui::say(format_args!("You were not logged in to {origin}"));
    }
    warn_of_variable(&files);
    Ok(Exit::Fine)
}

/// Refuses a server to which the token would cross the network unencrypted.
fn refuse_plain_http(origin: &Origin) -> Result<()> {
    if origin.is_open_to_the_network() {
        let message = format!("{origin} is plain HTTP, so anyone on the way could read the token");
        let hint = "use https://, or pass `--allow-http` on a network that you trust";
        return Err(Error::invalid(message).hint(hint));
    }
    Ok(())
}

fn read_token_from_stdin() -> Result<String> {
    io::read_to_string(io::stdin().take(MAX_TOKEN_BYTES))
        .map_err(|cause| Error::invalid(format!("cannot read the token: {cause}")))
}

fn prompt_for_token(origin: &Origin) -> Result<String> {
    if !ui::can_prompt() {
        let error = Error::invalid("there is no terminal to ask for the token");
        return Err(error.hint("pipe it into `workban login --token-stdin`"));
    }

    ui::ask(|theme| {
        dialoguer::Password::with_theme(theme)
            .with_prompt(format!("Token for {origin}"))
            .interact()
    })
}

fn checked_token(input: &str) -> Result<&str> {
    logins::token_in(input).ok_or_else(|| {
        let hint = "a token is the one line that `workban token create USER` prints";
        Error::invalid("that is no token").hint(hint)
    })
}

fn warn_of_variable(files: &ServerFiles) {
    if files.uses_variable() {
        ui::warning(format_args!(
            "while {TOKEN_VARIABLE} is set, commands use that token for {}",
            files.origin
        ));
    }
}
