//! `workban pack new`

use super::Flags;
use crate::base::config::packs::{PackConfig, pack_name};
use crate::base::env::Env;
use crate::base::error::Result;
use crate::cli::Exit;
use crate::pack::{File, Files};
use crate::wanted::Arrival;

/// git keeps no empty folder, and this says what goes where.
const README: &str = include_str!("../../../embedded/new-pack.md");

#[derive(clap::Args)]
pub struct Args {
    /// The pack's name, which is also its folder's
    #[arg(value_parser = pack_name)]
    name: String,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let target = super::find_target(args.flags.global, env)?;
    super::require_free_name(&target, &args.name)?;

    // A folder that people have filled already becomes the pack as it is.
    let folder = target.scope().locate(&target.wanted.folder_of(&args.name));
    let arrival = (!folder.exists()).then(|| Arrival {
        files: Files::from([readme()]),
        revision: None,
    });

    let pack = (args.name.as_str(), &PackConfig::default());
    super::install(target, pack, arrival, ("pack new", args.flags), env)
}

fn readme() -> (String, File) {
    let file = File {
        content: README.into(),
        is_executable: false,
    };
    ("README.md".to_owned(), file)
}
