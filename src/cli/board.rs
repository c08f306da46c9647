//! `workban board` opens the board's page in a browser.
//!
//! A team's server has the page already. For a local board, this command serves the page itself, on
//! loopback and only to the user who ran it.

use std::io;
use std::net::TcpListener;
use std::process::{Command, Stdio};

use jiff::Timestamp;
use tempfile::TempPath;

use super::project::{BOARD_TIMEOUT, Project};
use super::{Exit, ui};
use crate::base::config::{Config, Module, Origin};
use crate::base::crypto;
use crate::base::env::Env;
use crate::base::error::{Error, IoContext, Result};
use crate::base::fs::{self, Access};
use crate::base::repo::Repo;
use crate::board::sqlite::{LocalFile, Storage};
use crate::server::{self, Owner, Site};

/// With port 0, the system picks a free port.
const LOOPBACK_ADDRESS: &str = "127.0.0.1:0";
const PORT_NOTE: &str = "board-port";

#[derive(clap::Args)]
pub struct Args {
    /// Only print the address
    #[arg(long)]
    no_open: bool,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = Project::find(env)?;
    let Project { repo, config } = &project;
    project.has_or_warns(Module::Tasks, "agents do not work from the board");
    if let Some(server) = &config.server {
        show_server_page(args, server, &config.project, env);
    } else {
        project.store_own_prices(&*project.board(env)?);
        serve_local_page(args, repo, config, env)?;
    }
    Ok(Exit::Fine)
}

fn show_server_page(args: &Args, server: &Origin, project: &str, env: &Env) {
    let mut url = server.url().clone();
    url.query_pairs_mut().append_pair("project", project);

    print_address(url.as_str());
    if !args.no_open {
        open_in_browser(url.as_str(), env);
    }
}

/// Serves the page until the user stops the command.
fn serve_local_page(args: &Args, repo: &Repo, config: &Config, env: &Env) -> Result<()> {
    let listener = listen(repo)?;
    let port = listener
        .local_addr()
        .map_err(|cause| Error::new(format!("cannot listen on loopback: {cause}")))?
        .port();
    remember_port(repo, port);

    // The key keeps the machine's other users out. It is in the URL's fragment, because a browser
    // never sends that part anywhere.
    let key = crypto::random_hex()?;
    let url = format!("http://127.0.0.1:{port}/#key={key}");

    let redirect_file = if args.no_open {
        None
    } else {
        Some(write_redirect_file(repo, port, &url)?)
    };

    let storage = Storage::Local(LocalFile::new(repo.state_dir(), BOARD_TIMEOUT));
    let owner = Owner {
        user: env.user(),
        project: config.project.clone(),
        key,
        port,
    };
    let site = Site::new(storage, Some(owner), Timestamp::now, |_| {});
    server::serve(listener, site, || {
        print_address(&url);
        if let Some(file) = &redirect_file {
            open_in_browser(&file.to_string_lossy(), env);
        }
        ui::say("Press Ctrl-C to stop");
    })
}

/// Takes the same port as last time, if that is free.
///
/// A browser keeps drafts for each port apart, so only then does it find them again.
fn listen(repo: &Repo) -> Result<TcpListener> {
    if let Some(note) = repo.state_dir().read_note(PORT_NOTE)
        && let Ok(port) = note.parse::<u16>()
        && let Ok(listener) = server::listen(&format!("127.0.0.1:{port}"))
    {
        return Ok(listener);
    }
    server::listen(LOOPBACK_ADDRESS)
}

/// A failure is no error, since a board in a read-only `.git` can still be looked at.
fn remember_port(repo: &Repo, port: u16) {
    if let Ok(path) = repo.state_dir().prepare(PORT_NOTE) {
        let _ = fs::write_atomic(&path, port.to_string().as_bytes(), Access::Keep);
    }
}

/// Writes a private HTML file that redirects to `url`. Dropping the result deletes the file.
///
/// The browser is given this file instead of the URL, because other users can read a process's
/// arguments and would see the key.
fn write_redirect_file(repo: &Repo, port: u16, url: &str) -> Result<TempPath> {
    let path = repo.state_dir().prepare(format!("board-{port}.html"))?;
    let html = format!(r#"<meta http-equiv="refresh" content="0; url={url}">"#);
    fs::write_atomic(&path, html.as_bytes(), Access::Private)?;

    TempPath::try_from_path(&path).cannot("write", &path)
}

fn print_address(url: &str) {
    ui::say(format_args!("The board is at {url}"));
}

/// Opens a URL or a file. A failure is only a hint, since the address has been printed.
fn open_in_browser(target: &str, env: &Env) {
    if spawn_browser(target, env).is_err() {
        ui::hint("no browser could be started; open that address in one");
    }
}

fn spawn_browser(target: &str, env: &Env) -> io::Result<()> {
    browser_command(env)
        .arg(target)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    Ok(())
}

/// The program in `BROWSER`, or else the platform's way to open the default browser.
fn browser_command(env: &Env) -> Command {
    if let Some(browser) = env.var("BROWSER") {
        return Command::new(browser);
    }

    match std::env::consts::OS {
        "windows" => {
            let mut command = Command::new("rundll32");
            command.arg("url.dll,FileProtocolHandler");
            command
        }
        "macos" => Command::new("open"),
        _ => Command::new("xdg-open"),
    }
}
