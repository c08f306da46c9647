//! Which commit a source's range, ref or default branch stands for.

use std::collections::BTreeMap;

use semver::{Version, VersionReq};

use super::address::{self, shown};
use crate::base::config::packs::{Follows, GitSource};
use crate::base::error::{Error, Result};
use crate::base::text;

pub(super) const TAGS: &str = "refs/tags/";
pub(super) const BRANCHES: &str = "refs/heads/";
pub(super) const SHA256_DIGITS: usize = 64;
const SHA1_DIGITS: usize = 40;
const MAX_LISTED_TAGS: usize = 30;

/// The commits of a repo's refs, by their full names.
pub(super) type Refs = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision {
    pub commit: String,
    pub tag: Option<String>,
    /// The branch, if `ref` named one. Without it, a change of `ref` could not be seen offline.
    pub branch: Option<String>,
}

impl Revision {
    pub(super) fn of_commit(commit: &str) -> Self {
        Self {
            commit: commit.to_ascii_lowercase(),
            tag: None,
            branch: None,
        }
    }

    fn of_tag(commit: &str, tag: &str) -> Self {
        Self {
            tag: Some(tag.to_owned()),
            ..Self::of_commit(commit)
        }
    }

    /// Refuses a revision, as a lock may hold it, that git would take for something else.
    pub(super) fn check(&self) -> Result<()> {
        if !is_commit(&self.commit) {
            let message = format!("{} is not the full hash of a commit", shown(&self.commit));
            return Err(Error::invalid(message));
        }
        let mut names = self.tag.iter().chain(&self.branch);
        names.try_for_each(|name| address::check_ref(name))
    }
}

pub(super) fn is_commit(text: &str) -> bool {
    matches!(text.len(), SHA1_DIGITS | SHA256_DIGITS)
        && text.bytes().all(|it| it.is_ascii_hexdigit())
}

/// Whether a locked revision may stay under this config. It asks no server.
pub fn still_fits(source: &GitSource, revision: &Revision) -> bool {
    let (tag, branch) = (revision.tag.as_deref(), revision.branch.as_deref());
    let fits = match &source.follows {
        Follows::DefaultBranch => tag.is_none() && branch.is_none(),
        Follows::Version(_, range) => tag
            .and_then(|tag| plain_version(tag).or_else(|| named_version(tag, source)))
            .is_some_and(|version| range.matches(&version)),
        Follows::Ref(name) if is_commit(name) => name.eq_ignore_ascii_case(&revision.commit),
        Follows::Ref(name) => {
            tag == Some(short(name, TAGS)) || branch == Some(short(name, BRANCHES))
        }
    };
    fits && revision.check().is_ok()
}

fn short<'n>(name: &'n str, prefix: &str) -> &'n str {
    name.strip_prefix(prefix).unwrap_or(name)
}

/// Picks the newest revision among a repo's refs.
pub(super) fn choose(source: &GitSource, refs: &Refs) -> Result<Revision> {
    let lacks = |what: String| Error::invalid(format!("{} has no {what}", shown(&source.url)));

    let revision = match &source.follows {
        Follows::DefaultBranch => refs
            .get("HEAD")
            .map(|commit| Revision::of_commit(commit))
            .ok_or_else(|| lacks("default branch".to_owned()).hint("name a branch with --ref")),
        Follows::Version(typed, range) => highest(source, range, refs).ok_or_else(|| {
            lacks(format!(
                "tag in the range {}; {}",
                shown(typed),
                its_tags(refs)
            ))
        }),
        Follows::Ref(name) if is_commit(name) => Ok(Revision::of_commit(name)),
        Follows::Ref(name) => named(name, refs).ok_or_else(|| {
            lacks(format!("branch or tag {}; {}", shown(name), its_tags(refs)))
                .hint("name a branch, a tag, or a commit by its full hash")
        }),
    }?;
    revision.check()?;
    Ok(revision)
}

/// A tag wins over a branch of the same name, as it does in git.
fn named(name: &str, refs: &Refs) -> Option<Revision> {
    let (tag, branch) = (short(name, TAGS), short(name, BRANCHES));
    if let Some(commit) = refs.get(&format!("{TAGS}{tag}")) {
        return Some(Revision::of_tag(commit, tag));
    }
    Some(Revision {
        branch: Some(branch.to_owned()),
        ..Revision::of_commit(refs.get(&format!("{BRANCHES}{branch}"))?)
    })
}

fn tags(refs: &Refs) -> impl Iterator<Item = (&str, &str)> {
    refs.iter()
        .filter_map(|(name, commit)| Some((name.strip_prefix(TAGS)?, commit.as_str())))
}

fn highest(source: &GitSource, range: &VersionReq, refs: &Refs) -> Option<Revision> {
    let has_plain_tags = tags(refs).any(|(tag, _)| plain_version(tag).is_some());
    let version_of = |tag| {
        if has_plain_tags {
            plain_version(tag)
        } else {
            named_version(tag, source)
        }
    };

    // Of `v1.2` and `v1.2.0`, the longer is the one that stays where it is.
    tags(refs)
        .filter_map(|(tag, commit)| Some((version_of(tag)?, tag.len(), tag, commit)))
        .filter(|(version, ..)| range.matches(version))
        .max()
        .map(|(.., tag, commit)| Revision::of_tag(commit, tag))
}

/// Reads `1.2.0`, `v1.2.0` and `v1.2`.
fn plain_version(tag: &str) -> Option<Version> {
    let number = tag.strip_prefix(['v', 'V']).unwrap_or(tag);
    let version = number.parse().or_else(|_| format!("{number}.0").parse());
    version.ok()
}

/// Reads `NAME-v1.2.0` and the like, with which a repo of several plugins tags each.
fn named_version(tag: &str, source: &GitSource) -> Option<Version> {
    let rest = tag.strip_prefix(address::name_of(&source.place)?)?;
    ["--", "-", "@", "/"]
        .iter()
        .find_map(|separator| plain_version(rest.strip_prefix(separator)?))
}

/// Lists the tags for a message, the highest version first.
fn its_tags(refs: &Refs) -> String {
    let mut names: Vec<&str> = tags(refs).map(|(tag, _)| tag).collect();
    if names.is_empty() {
        return "it has no tags".to_owned();
    }
    names.sort_by_cached_key(|tag| std::cmp::Reverse(plain_version(tag)));

    let listed = names.iter().take(MAX_LISTED_TAGS);
    let listed: Vec<String> = listed.map(|tag| text::one_line(tag, 80)).collect();
    match names.len() - listed.len() {
        0 => format!("its tags are {}", listed.join(", ")),
        more => format!("its tags are {} and {more} more", listed.join(", ")),
    }
}
