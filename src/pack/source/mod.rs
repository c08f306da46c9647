//! Gets a pack's files from where it is published: a git repo, or a folder that is copied once.
//!
//! A config, a lock and a marketplace can all be written by others, so each is checked at each use.

mod address;
mod commit;
mod git;
mod marketplace;
mod revision;
#[cfg(test)]
mod tests;
mod tree;

use std::path::Path;

use self::address::shown;
pub use self::address::{Source, check};
use self::commit::Commit;
use self::git::Scratch;
use self::marketplace::Location;
pub use self::revision::{Revision, still_fits};
use self::tree::OnDisk;
use super::Files;
use super::folder::Read;
use super::listing::Fault;
use crate::base::config::packs::{Follows, GitSource, Place};
use crate::base::env::Env;
use crate::base::error::{Error, Result};

const UPDATE_HINT: &str = "if that is as it should be, run `workban pack update`";

#[derive(Clone, Debug)]
pub struct Fetched {
    /// What belongs in the config: with `revision`, it always gives these files.
    ///
    /// It differs from the source that was asked for if a marketplace has one plugin, has renamed
    /// the plugin, or names another repo without a commit.
    pub source: GitSource,
    pub revision: Revision,
    pub files: Files,
    /// The paths that a copy must not hold.
    pub faults: Vec<Fault>,
}

/// Asks the server which revision is the newest that `source` allows.
pub fn newest(source: &GitSource, env: &Env) -> Result<Revision> {
    check(source)?;
    match pinned(source) {
        Some(revision) => Ok(revision),
        None => revision::choose(source, &Scratch::new(env)?.refs(&source.url)?),
    }
}

/// Fetches a pack at a locked revision, or at the newest.
pub fn fetch(
    source: &GitSource,
    at: Option<&Revision>,
    env: &Env,
    shows_progress: bool,
) -> Result<Fetched> {
    let (mut commit, revision) = open(source, at, env, shows_progress)?;
    let fetched = |place, Read { files, faults }| Fetched {
        source: GitSource {
            place,
            ..source.clone()
        },
        revision,
        files,
        faults,
    };

    let Some(plugin) = marketplace::find(&mut commit, &source.place)? else {
        let pack = tree::read_pack(&mut commit, &folder_of(&source.place)?)?;
        return Ok(fetched(source.place.clone(), pack));
    };
    let mut pack = match plugin.location(is_local(source))? {
        Location::Here(path) => tree::read_pack(&mut commit, &path)?,
        Location::Remote(remote) if pinned(&remote).is_some() => {
            read_remote(&remote, env, shows_progress)?
        }
        // The marketplace's commit does not settle the files, so the other repo takes its place.
        // A range or a ref names the marketplace's versions, and cannot move to that repo.
        Location::Remote(remote)
            if at.is_none()
                && source.follows == Follows::DefaultBranch
                && !plugin.lists_components() =>
        {
            return fetch(&remote, None, env, shows_progress);
        }
        Location::Remote(remote) => {
            let message = format!(
                "the plugin {} cannot be locked, since its entry names no commit",
                shown(&plugin.name)
            );
            let hint = format!("add it from its own repo, {}", shown(&remote.url));
            return Err(Error::invalid(message).hint(hint));
        }
    };
    plugin.apply(&mut pack)?;
    Ok(fetched(Place::Plugin(plugin.name), pack))
}

/// Reads a pack that is copied once. Its marketplace may name a git repo, which is then fetched.
///
/// `is_wanted` gets the path on disk of each of the folder's files.
pub fn read_folder(
    folder: &Path,
    is_wanted: &dyn Fn(&Path) -> bool,
    place: &Place,
    env: &Env,
    shows_progress: bool,
) -> Result<Read> {
    let mut folder = OnDisk::new(folder, is_wanted)?;
    let Some(plugin) = marketplace::find(&mut folder, place)? else {
        return tree::read_pack(&mut folder, &folder_of(place)?);
    };
    let mut pack = match plugin.location(true)? {
        Location::Here(path) => tree::read_pack(&mut folder, &path)?,
        Location::Remote(remote) => read_remote(&remote, env, shows_progress)?,
    };
    plugin.apply(&mut pack)?;
    Ok(pack)
}

fn read_remote(source: &GitSource, env: &Env, shows_progress: bool) -> Result<Read> {
    let Fetched { files, faults, .. } = fetch(source, None, env, shows_progress)?;
    Ok(Read { files, faults })
}

fn open<'e>(
    source: &GitSource,
    at: Option<&Revision>,
    env: &'e Env,
    shows_progress: bool,
) -> Result<(Commit<'e>, Revision)> {
    check(source)?;
    at.map(Revision::check).transpose()?;

    let repo = Scratch::new(env)?;
    let refs = repo.refs(&source.url)?;
    let revision = match at {
        Some(locked) => locked.clone(),
        None => revision::choose(source, &refs)?,
    };
    if let Some(tag) = &revision.tag
        && let Some(now) = refs.get(&format!("{}{tag}", revision::TAGS))
        && !now.eq_ignore_ascii_case(&revision.commit)
    {
        let message = format!(
            "the tag {} of {} has moved from {} to {}",
            shown(tag),
            shown(&source.url),
            shown(&revision.commit),
            shown(now)
        );
        return Err(Error::invalid(message).hint(UPDATE_HINT));
    }

    repo.fetch(source, &revision, shows_progress)?;
    let Some(commit) = Commit::open(repo, &revision.commit)? else {
        let message = format!("{} has no commit {}", shown(&source.url), revision.commit);
        let error = Error::invalid(message);
        return Err(match pinned(source) {
            Some(_) => error,
            None => error.hint(UPDATE_HINT),
        });
    };
    Ok((commit, revision))
}

/// Returns the revision of a source whose `ref` is a commit.
fn pinned(source: &GitSource) -> Option<Revision> {
    match &source.follows {
        Follows::Ref(name) if revision::is_commit(name) => Some(Revision::of_commit(name)),
        _ => None,
    }
}

fn is_local(source: &GitSource) -> bool {
    source.url.starts_with("file://")
}

fn folder_of(place: &Place) -> Result<String> {
    match place {
        Place::Folder(path) => address::inner_path(path),
        Place::Root | Place::Plugin(_) => Ok(String::new()),
    }
}
