//! `workban pack list`

use serde::Serialize;

use crate::base::config::packs::PackConfig;
use crate::base::env::Env;
use crate::base::error::Result;
use crate::base::text::{self, one_line};
use crate::cli::Exit;
use crate::cli::target::Target;
use crate::cli::ui::{self, BOLD, DIM, YELLOW, paint};
use crate::pack::Item;
use crate::pack::source::Revision;
use crate::wanted::{Pending, Placed};

/// So many digits of a commit's hash tell it from the others.
const SHORT_COMMIT_LENGTH: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// Print the packs as JSON
    #[arg(long)]
    json: bool,
    /// List your own packs instead of the repo's
    #[arg(long)]
    global: bool,
}

#[derive(Serialize)]
struct Listed {
    name: String,
    /// Its URL, or `None` if it is written in its folder.
    source: Option<String>,
    version: Option<String>,
    commit: Option<String>,
    items: Vec<String>,
    not_carried: Vec<NotCarried>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize)]
struct NotCarried {
    item: String,
    agent: &'static str,
    reason: String,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let target = Target::find(args.global, env)?;
    let placed = target.wanted.packs.iter();
    let packs: Vec<Listed> = placed.map(|it| listed(&target, it)).collect();

    if args.json {
        ui::say_json(&serde_json::json!({ "packs": packs }));
    } else if packs.is_empty() {
        ui::say("There are no packs here");
        let [add, new] = ["pack add SOURCE", "pack new NAME"].map(|it| target.scope().command(it));
        ui::hint(format_args!("run `{add}` or `{new}`"));
    } else {
        packs.iter().for_each(|pack| print(&target, pack));
    }

    let is_whole = packs.iter().all(|pack| pack.error.is_none());
    Ok(if is_whole { Exit::Fine } else { Exit::Error })
}

fn listed(target: &Target, placed: &Placed) -> Listed {
    let config: &PackConfig = &target.packs()[&placed.name];
    let revision = config
        .git
        .as_ref()
        .and(target.wanted.revision_of(&placed.name));

    let mut not_carried = Vec::new();
    for left in &placed.not_carried {
        not_carried.push(NotCarried {
            item: left.item.clone(),
            agent: left.agent.name(),
            reason: left.reason.clone(),
        });
    }
    for (item, reason) in &placed.pack.left_out {
        not_carried.extend(target.wanted.agents.iter().map(|agent| NotCarried {
            item: item.clone(),
            agent: agent.name(),
            reason: reason.clone(),
        }));
    }

    let fault = placed.fault.as_ref();
    Listed {
        name: placed.name.clone(),
        source: config.git.as_ref().map(|git| git.url.clone()),
        version: revision.as_ref().and_then(|it| it.tag.clone()),
        commit: revision.map(|it| it.commit),
        items: placed.pack.items.iter().map(Item::name).collect(),
        not_carried,
        error: fault.map(|it| format!("{}: {}", placed.root, it.in_one_line())),
    }
}

fn print(target: &Target, pack: &Listed) {
    let source = pack.source.clone();
    let source = source.unwrap_or_else(|| target.wanted.folder_of(&pack.name));
    let title = title(target, &pack.name, &Pending::default());
    ui::say(format_args!("{title}  {}", paint(DIM, plain(&source))));

    for item in &pack.items {
        ui::say(format_args!("  {}", plain(item)));
    }

    // The agents that lack one thing for one reason share a line.
    let is_same =
        |one: &NotCarried, next: &NotCarried| one.item == next.item && one.reason == next.reason;
    for group in pack.not_carried.chunk_by(is_same) {
        let agents: Vec<&str> = group.iter().map(|it| it.agent).collect();
        let label = paint(YELLOW, format_args!("not for {}:", agents.join(", ")));
        let (item, reason) = (plain(&group[0].item), plain(&group[0].reason));
        ui::say(format_args!("  {label} {item}: {reason}"));
    }
    if let Some(error) = &pack.error {
        ui::warning(error);
    }
}

/// Returns a pack's name with its version, which is the pending one if there is one.
pub fn title(target: &Target, name: &str, pending: &Pending) -> String {
    let revision = match pending.arrivals.get(name) {
        Some(arrival) => arrival.revision.clone(),
        None => target.wanted.revision_of(name),
    };
    let name = paint(BOLD, name);
    revision.map_or(name.clone(), |it| format!("{name} {}", version(&it, true)))
}

/// Names a revision by its tag, if it has one and that is wanted, or else by its commit.
pub fn version(revision: &Revision, by_tag: bool) -> String {
    let commit = revision.commit.chars().take(SHORT_COMMIT_LENGTH).collect();
    plain(&revision.tag.clone().filter(|_| by_tag).unwrap_or(commit))
}

/// Says how much of a pack that has just been written some agent does not get.
pub fn warn_of_what_is_not_carried(target: &Target, name: &str) {
    let scope = target.scope();
    if target.wanted.agents.is_empty() {
        let init = scope.command("init");
        ui::warning("no agent is set up here, so none gets the pack");
        ui::hint(format_args!("run `{init} --agents AGENT`"));
    }

    if let Some(warning) = what_is_not_carried(target, name) {
        ui::warning(warning);
        ui::hint(format_args!("`{}` says why", scope.command("pack list")));
    }
}

pub fn what_is_not_carried(target: &Target, name: &str) -> Option<String> {
    let placed = target.wanted.packs.iter().find(|it| it.name == name)?;
    let mut items: Vec<&str> = placed.not_carried.iter().map(|it| &*it.item).collect();
    items.extend(placed.pack.left_out.iter().map(|(item, _)| item.as_str()));
    items.dedup();
    (!items.is_empty()).then(|| format!("not every agent gets all of {}", text::listed(&items)))
}

fn plain(text: &str) -> String {
    one_line(text, usize::MAX)
}
