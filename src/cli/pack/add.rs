//! `workban pack add`

use std::path::Path;

use semver::VersionReq;

use super::Flags;
use super::receive::{self, Received};
use crate::base::config::packs::{
    Follows, GitSource, PackConfig, Place, Selection, item_pattern, pack_name,
};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::cli::{Exit, reconciling, ui};
use crate::pack::private::Privacy;
use crate::pack::source::{self, Source};

#[derive(clap::Args)]
pub struct Args {
    /// A git URL, `owner/repo` on GitHub, or a folder, which is copied once
    source: String,
    /// The pack's name here [default: that of the plugin, the folder or the repo]
    #[arg(long, value_parser = pack_name)]
    name: Option<String>,
    /// Follow the highest tag in this range, such as ^1.2 [default: the default branch]
    #[arg(long, value_name = "RANGE", value_parser = range)]
    version: Option<Follows>,
    /// Follow this branch or tag, or stay at this commit
    #[arg(long = "ref", value_name = "REF", conflicts_with = "version")]
    reference: Option<String>,
    /// The folder of the source that is the pack
    #[arg(long, value_name = "DIR")]
    path: Option<String>,
    /// The plugin to take from the source's marketplace
    #[arg(long, value_name = "NAME", conflicts_with = "path")]
    plugin: Option<String>,
    /// Take only the items whose names match, such as 'skills/*'
    #[arg(long, value_name = "GLOB", value_parser = item_pattern)]
    only: Vec<glob::Pattern>,
    /// Leave out the items whose names match
    #[arg(long, value_name = "GLOB", value_parser = item_pattern)]
    skip: Vec<glob::Pattern>,
    /// Take Markdown with characters that people cannot see, or that reorder what they see
    #[arg(long)]
    allow_hidden_text: bool,
    #[command(flatten)]
    flags: Flags,
}

fn range(typed: &str) -> Result<Follows, semver::Error> {
    let range: VersionReq = typed.parse()?;
    Ok(Follows::Version(typed.to_owned(), range))
}

impl Args {
    fn follows(&self) -> Follows {
        let named = self.reference.clone().map(Follows::Ref);
        named.or(self.version.clone()).unwrap_or_default()
    }

    fn place(&self) -> Place {
        let plugin = self.plugin.clone().map(Place::Plugin);
        plugin
            .or(self.path.clone().map(Place::Folder))
            .unwrap_or_default()
    }
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let target = super::find_target(args.flags.global, env)?;
    let source = Source::parse(&args.source, env)?;
    let name_at = |place: &Place| {
        args.name
            .clone()
            .unwrap_or_else(|| source.default_name(place))
    };

    let mut config = PackConfig {
        git: None,
        selection: Selection {
            only: args.only.clone(),
            skip: args.skip.clone(),
        },
        allows_hidden_text: args.allow_hidden_text,
    };
    let (name, received) = match &source {
        Source::Git(url) => {
            let asked = GitSource {
                url: url.clone(),
                follows: args.follows(),
                place: args.place(),
            };
            let fetched = receive::fetch(&asked, None, env)?;
            // Where a marketplace has led to another repo, the plugin's name still counts.
            let name = match asked.place {
                Place::Root => name_at(&fetched.source.place),
                _ => name_at(&asked.place),
            };
            config.git = Some(fetched.source.clone());
            let received = receive::from_git(&name, &config, fetched)?;
            (name, received)
        }
        Source::Folder(_) if args.follows() != Follows::DefaultBranch => {
            let error = Error::invalid("a folder is copied once, so it has no version or ref");
            return Err(error.hint("to follow a repo on this machine, name it as file:///PATH"));
        }
        Source::Folder(folder) => {
            let name = name_at(&args.place());
            let received = from_folder(folder, (&name, &config), args, env)?;
            (name, received)
        }
    };

    super::require_free_name(&target, &name, &config)?;
    super::require_free_folder(&target, &name, &received.arrival.files)?;
    let arrival = Some(received.arrival);
    super::install(
        target,
        (&name, &config),
        arrival,
        ("pack add", args.flags),
        env,
    )?;
    reconciling::warn_all(received.warnings);
    Ok(Exit::Fine)
}

fn from_folder(
    folder: &Path,
    (name, config): (&str, &PackConfig),
    args: &Args,
    env: &Env,
) -> Result<Received> {
    // A user's own pack is committed nowhere.
    let privacy = Privacy::below(folder, env);
    let is_wanted = |path: &Path| args.flags.global || privacy.admits(path);
    let read = source::read_folder(folder, &is_wanted, &args.place(), env, ui::can_prompt())?;

    // This comes first, since it can be why the rest is no pack.
    super::warn_of_left_out(privacy.into_left_out());
    receive::from_files(name, config, read)
}
