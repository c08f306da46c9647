//! `workban update` replaces this binary with the latest release, or says how to get that release.

use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use semver::{Version, VersionReq};

use super::Exit;
use super::ui::{self, BOLD, paint};
use crate::VERSION;
use crate::base::config::UserConfig;
use crate::base::env::Env;
use crate::base::error::{Error, Kind, Result};
use crate::session::{background, membership};
use crate::update::{self, Feed, Install, Progress, Release, daily};

const PROGRESS_TEMPLATE: &str = "Downloading {bar:30.green/dim} {bytes} of {total_bytes}";

#[derive(clap::Args)]
pub struct Args {
    /// Only say whether there is a newer release; exits 1 if so
    #[arg(long)]
    check: bool,
    /// Also take a pre-release, such as 1.0.0-rc.1
    #[arg(long)]
    pre: bool,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let user_config = UserConfig::load(env)?;
    let install = Install::of_this_binary()?;
    for warning in &user_config.warnings {
        ui::warning(warning);
    }

    let Some(feed) = Feed::configured(&user_config, env)? else {
        return Err(no_feed_error(args, &install));
    };
    let release = feed.latest()?;
    let latest = &release.version;

    if !latest.pre.is_empty() && !args.pre && *latest > crate::version() {
        ui::say(format_args!(
            "workban {VERSION} is up to date; the feed has the pre-release {latest}"
        ));
        ui::hint("`workban update --pre` installs it");
        return Ok(Exit::Fine);
    }

    // Session starts read the version from here. Failing to store it is no reason not to update.
    if latest.pre.is_empty() {
        let _ = daily::change(env, |state| state.latest = Some(latest.clone()));
    }

    if *latest <= crate::version() {
        print_up_to_date(latest);
        return Ok(Exit::Fine);
    }

    // The feed offers only its latest release, so there is no older one to fall back on.
    let is_unattended = background::is_detached(env);
    match range_without(latest, env) {
        Ok(Some(_)) if is_unattended => return Ok(Exit::Fine),
        Err(error) if is_unattended => return Err(error),
        Ok(Some(range)) => ui::warning(format_args!(
            "this repo requires workban {range}, so {latest} writes none of its parts"
        )),
        Ok(None) | Err(_) => {}
    }

    match &install {
        Install::Standalone(binary) if !args.check => {
            replace_with_progress_bar(binary, &feed, &release)?;

            // The next session start tells the agent of the update.
            let _ = daily::change(env, |state| state.updated_from = Some(crate::version()));

            let latest = paint(BOLD, latest);
            ui::say(format_args!("Updated workban from {VERSION} to {latest}"));
            Ok(Exit::Fine)
        }
        _ => {
            let advice = install.advice(Some((&feed, latest)));
            let latest = paint(BOLD, latest);
            ui::say(format_args!(
                "workban {latest} is out, and this is {VERSION}"
            ));
            ui::hint(advice);
            Ok(Exit::Negative)
        }
    }
}

/// Returns the `requires` of the repo around the current directory, if `version` lies outside it.
fn range_without(version: &Version, env: &Env) -> Result<Option<VersionReq>> {
    let session = background::session(env);
    let Some(repo) = membership::find_repo(&env.cwd, env, session) else {
        return Ok(None);
    };
    let config = membership::config(&repo, session)?;
    Ok(config.range_without(version).cloned())
}

fn no_feed_error(args: &Args, install: &Install) -> Error {
    // A refusal exits 1. With `--check`, that status would claim that there is a newer release.
    let kind = if args.check {
        Kind::Failure
    } else {
        Kind::Refused
    };

    let hint = format!("to update by hand, {}", install.advice(None));
    Error::of(kind, "this workban has no release feed").hint(hint)
}

fn print_up_to_date(latest: &Version) {
    let remark = if *latest < crate::version() {
        format!("; the feed has the older {latest}, and an update never goes back")
    } else {
        String::new()
    };

    let current = paint(BOLD, VERSION);
    ui::say(format_args!("workban {current} is up to date{remark}"));
}

/// The bar is drawn only if stderr is a terminal.
fn replace_with_progress_bar(binary: &Path, feed: &Feed, release: &Release) -> Result<()> {
    let style = ProgressStyle::with_template(PROGRESS_TEMPLATE)
        .expect("the template is valid")
        .progress_chars("--");
    let bar = ProgressBar::no_length().with_style(style);

    let result = update::replace(binary, feed, release, &mut |progress: Progress| {
        bar.set_length(progress.total_bytes.unwrap_or(progress.received_bytes));
        bar.set_position(progress.received_bytes);
    });

    bar.finish_and_clear();
    result
}
