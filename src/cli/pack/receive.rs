//! Turns what a source has into what goes into a pack's folder.

use crate::base::config::packs::{GitSource, PackConfig};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::text::{self, one_line};
use crate::cli::target::Target;
use crate::cli::ui;
use crate::pack::folder::Read;
use crate::pack::listing::{self, Fault};
use crate::pack::source::{self, Fetched, Revision};
use crate::pack::{self, File, Files, Pack};
use crate::wanted::{Arrival, Pending};

/// A pack that is ready to be written.
pub struct Received {
    pub arrival: Arrival,
    /// What people should know of the source, and the copy no longer shows.
    pub warnings: Vec<String>,
}

pub fn fetch(source: &GitSource, at: Option<&Revision>, env: &Env) -> Result<Fetched> {
    source::fetch(source, at, env, ui::can_prompt())
}

pub fn from_git(name: &str, config: &PackConfig, fetched: Fetched) -> Result<Received> {
    let Fetched { files, faults, .. } = fetched;
    let mut received = from_files(name, config, Read { files, faults })?;
    received.arrival.revision = Some(fetched.revision);
    Ok(received)
}

pub fn from_files(name: &str, config: &PackConfig, read: Read) -> Result<Received> {
    let in_source = |error: Error| Error {
        message: format!("the source of {name}: {}", error.message),
        ..error
    };
    if let Some(fault) = first_fault_in_copy(&read, config) {
        return Err(in_source(listing::refusal(fault)));
    }
    let whole = Pack::load(name, read.files.clone(), config).map_err(in_source)?;
    let files = pack::copy(read.files, config).map_err(in_source)?;

    let mut warnings = Vec::new();
    for pattern in &whole.unmatched_patterns {
        warnings.push(format!(
            "`{}` matches no item of {name}",
            one_line(pattern, 80)
        ));
    }
    if whole.items.is_empty() {
        let error = Error::invalid(format!("{name} has no item that an agent could get"));
        let hint =
            "`--path` names the folder that has them, and `--only` takes names such as `skills/*`";
        warnings.push(hint.to_owned());
        return Err(warnings.into_iter().fold(error, Error::hint));
    }

    let kept = Pack::load(name, files.clone(), config).map_err(in_source)?;
    let dropped = whole
        .left_out
        .iter()
        .filter(|it| !kept.left_out.contains(it));
    let dropped: Vec<String> = dropped
        .map(|(item, reason)| format!("{item} ({reason})"))
        .collect();
    if !dropped.is_empty() {
        warnings.push(format!(
            "the copy of {name} lacks {}",
            text::listed(&dropped)
        ));
    }

    let revision = None;
    let arrival = Arrival { files, revision };
    Ok(Received { arrival, warnings })
}

/// A path that cannot be used does no harm if the copy would leave it out anyway.
fn first_fault_in_copy<'r>(read: &'r Read, config: &PackConfig) -> Option<&'r Fault> {
    // A path without a file may stand for a folder, which a skill's file then makes an item.
    let stand_in = |path: &String| match read.files.get(path) {
        None if !path
            .rsplit('/')
            .next()
            .is_some_and(|name| name.contains('.')) =>
        {
            format!("{path}/SKILL.md")
        }
        _ => path.clone(),
    };
    read.faults.first()?;

    let mut files: Files = read.files.clone();
    for (path, _) in &read.faults {
        files.entry(stand_in(path)).or_insert_with(|| File {
            content: "".into(),
            is_executable: false,
        });
    }
    let copy = pack::copy(files, config);
    let is_held = |path| {
        copy.as_ref()
            .map_or(true, |it| it.contains_key(&stand_in(path)))
    };
    read.faults.iter().find(|(path, _)| is_held(path))
}

/// Fetches each copy that has drifted or is not as its config asks, and makes the target want that.
///
/// A copy stays at its locked commit while the config allows it. Returns an error for each pack
/// that cannot be fetched, which stays as it is.
pub fn renew_copies(target: &mut Target, env: &Env) -> Result<Vec<Error>> {
    let mut pending = Pending::default();
    let mut failures = Vec::new();

    for placed in target.wanted.packs.iter().filter(|it| it.needs_source) {
        let (name, config) = (&placed.name, &target.packs()[&placed.name]);
        let Some(git) = &config.git else {
            continue;
        };
        let locked = target.wanted.revision_of(name).filter(|revision| {
            target.wanted.is_from(name, &git.url) && source::still_fits(git, revision)
        });
        let fetched = fetch(git, locked.as_ref(), env).and_then(|it| check_is_from(git, it));
        match fetched.and_then(|it| from_git(name, config, it)) {
            Ok(received) => {
                received.warnings.iter().for_each(ui::warning);
                pending.arrivals.insert(name.clone(), received.arrival);
            }
            Err(error) => failures.push(Error {
                message: format!("cannot renew {}: {}", placed.root, error.message),
                ..error
            }),
        }
    }

    if !pending.arrivals.is_empty() {
        target.expect(&pending, env)?;
    }
    Ok(failures)
}

/// The lock would pair the config's repo with a commit of another.
fn check_is_from(source: &GitSource, fetched: Fetched) -> Result<Fetched> {
    if fetched.source.url == source.url {
        return Ok(fetched);
    }
    let url = one_line(&fetched.source.url, 200);
    let error = Error::invalid(format!("its marketplace says that it lives in {url}"));
    Err(error.hint("run `workban pack update`, which writes that into the config"))
}
