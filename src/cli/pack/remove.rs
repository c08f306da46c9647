//! `workban pack remove`

use super::{Flags, table};
use crate::base::config::packs::pack_name;
use crate::base::env::Env;
use crate::base::error::Result;
use crate::cli::Exit;
use crate::cli::ui::{BOLD, paint};
use crate::wanted::Pending;

#[derive(clap::Args)]
pub struct Args {
    /// The pack
    name: String,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let mut target = super::find_target(args.flags.global, env)?;
    // A run that was killed, or an edit of the config, can leave a pack without its table.
    if pack_name(&args.name).is_ok() && target.wanted.has_trace_of(&args.name) {
        target.packs_mut().entry(args.name.clone()).or_default();
    }
    super::require_pack(&target, &args.name)?;

    let pending = Pending {
        leaving: vec![args.name.clone()],
        ..Pending::default()
    };
    target.expect(&pending, env)?;

    let names = &pending.leaving;
    let edit = |text: Option<&str>| table::remove(text, names);
    let report = super::change(&target, names, "pack remove", &edit, args.flags, env)?;

    let verb = if args.flags.dry_run {
        "Would remove"
    } else {
        "Removed"
    };
    super::print(
        &report,
        &format!("{verb} {}", paint(BOLD, &args.name)),
        args.flags,
        env,
    );
    Ok(Exit::Fine)
}
