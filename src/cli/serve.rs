//! `workban serve` runs a team's server.

use std::path::PathBuf;

use jiff::Timestamp;

use super::{Exit, ui};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::board::sqlite::{Storage, TeamFile};
use crate::server::{self, Site};

#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on; port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7420")]
    listen: String,
    #[command(flatten)]
    data: DataOption,
}

// `workban token` takes this option too.
#[derive(clap::Args)]
pub struct DataOption {
    /// The server's data directory [default: workban in the user's data directory]
    #[arg(long, global = true, value_name = "DIR")]
    data: Option<PathBuf>,
}

impl DataOption {
    pub fn directory(&self, env: &Env) -> Result<PathBuf> {
        match &self.data {
            Some(directory) => Ok(env.cwd.join(directory)),
            None => env.data_dir(),
        }
    }

    /// Says so if the data is new, since a mistyped `--data` would otherwise look like a loss.
    pub fn open_or_create(&self, env: &Env) -> Result<TeamFile> {
        let directory = self.directory(env)?;
        let is_new = !TeamFile::exists_in(&directory);
        let file = TeamFile::open(&directory)?;
        if is_new {
            ui::log(&format!(
                "Created a new data directory at {}",
                directory.display()
            ));
        }
        Ok(file)
    }
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let listener = server::listen(&args.listen)?;
    let file = args.data.open_or_create(env)?;

    for project in file.undo_unfinished_imports(Timestamp::now())? {
        ui::warning(format_args!(
            "an import into {project} was cut off, and has been taken back; run it again"
        ));
    }

    // This differs from `--listen` if that names a host or port 0.
    let address = listener
        .local_addr()
        .map_err(|cause| Error::new(format!("cannot listen on {}: {cause}", args.listen)))?;

    let tokens = file.tokens()?;
    let has_valid_token = tokens.iter().any(|token| token.is_valid(Timestamp::now()));

    let site = Site::new(Storage::Team(file), None, Timestamp::now, ui::log);
    server::serve(listener, site, || {
        ui::say(format_args!("Listening on http://{address}"));
        if !has_valid_token {
            ui::warning(
                "no one can log in yet; run `workban token create USER` with the same --data",
            );
        }
    })?;

    ui::log("Stopped");
    Ok(Exit::Fine)
}
