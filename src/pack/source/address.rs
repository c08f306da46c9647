//! Where a pack comes from, and the checks on all text that reaches git's command line.

use std::path::PathBuf;

use crate::base::config::packs::{self, Follows, GitSource, Place};
use crate::base::env::Env;
use crate::base::error::{Error, IoContext, Result};
use crate::base::{fs, text};
use crate::pack::listing;

const SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];
const MAX_DERIVED_NAME_BYTES: usize = 64;
const FORMS: &str = "a git URL looks like https://HOST/PATH, ssh://HOST/PATH, USER@HOST:PATH \
                     or file:///PATH";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Git(String),
    /// A folder on this machine, by its real path.
    Folder(PathBuf),
}

impl Source {
    /// Reads a git URL, a folder, or `owner/repo` on GitHub.
    pub fn parse(typed: &str, env: &Env) -> Result<Self> {
        let folder = env.cwd.join(typed);
        if !typed.is_empty() && folder.is_dir() {
            if folder.join("HEAD").is_file() && folder.join("objects").is_dir() {
                let message = format!("{} is a bare git repo", shown(typed));
                return Err(Error::invalid(message).hint("give it as a file:// URL"));
            }
            return Ok(Self::Folder(
                fs::real_path(&folder).cannot("read", &folder)?,
            ));
        }
        if let Some(url) = on_github(typed) {
            return Ok(Self::Git(url));
        }
        if typed.contains(':') && !listing::is_absolute(typed) {
            check_url(typed)?;
            return Ok(Self::Git(typed.to_owned()));
        }

        let message = format!(
            "{} is no folder, no git URL and no `owner/repo` on GitHub",
            shown(typed)
        );
        Err(Error::invalid(message).hint(FORMS))
    }

    /// Makes a valid pack name of the plugin's name, the folder's or the repo's.
    pub fn default_name(&self, place: &Place) -> String {
        let whole = match self {
            Self::Git(url) => url.clone(),
            Self::Folder(path) => path.to_string_lossy().into_owned(),
        };
        let mut names = whole.rsplit(['/', '\\', ':']);
        let of_repo = names.find_map(|name| slug(name.trim_end_matches(".git")));
        let name = name_of(place).and_then(slug).or(of_repo);

        match name {
            Some(name) => packs::pack_name(&name).unwrap_or_else(|_| format!("{name}-pack")),
            None => "pack".to_owned(),
        }
    }
}

/// Returns what a pack is called in its source, unless it is the root.
pub(super) fn name_of(place: &Place) -> Option<&str> {
    match place {
        Place::Root => None,
        Place::Folder(path) => path.rsplit('/').find(|name| !matches!(*name, "" | ".")),
        Place::Plugin(name) => Some(name),
    }
}

fn slug(name: &str) -> Option<String> {
    let words = name.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let mut slug = words.join("-").trim_start_matches(['_', '-']).to_owned();
    slug.truncate(MAX_DERIVED_NAME_BYTES);
    (!slug.is_empty()).then(|| slug.to_ascii_lowercase())
}

/// Returns the URL for which `owner/repo` stands.
pub(super) fn on_github(short: &str) -> Option<String> {
    let (owner, repo) = short.split_once('/')?;
    let repo = repo.strip_suffix(".git").unwrap_or(repo);
    let is_valid = owner.starts_with(|it: char| it.is_ascii_alphanumeric())
        && consists_of(owner, "-_")
        && consists_of(repo, "-_.")
        && !repo.trim_matches('.').is_empty();
    is_valid.then(|| format!("https://github.com/{owner}/{repo}.git"))
}

fn consists_of(text: &str, signs: &str) -> bool {
    text.chars()
        .all(|it| it.is_ascii_alphanumeric() || signs.contains(it))
}

/// Quotes text from a config or a source for a message.
pub(super) fn shown(text: &str) -> String {
    format!("`{}`", text::one_line(text, 200))
}

/// Refuses a source that git would take for an option or a command, or that holds a secret.
pub fn check(source: &GitSource) -> Result<()> {
    check_url(&source.url)?;
    if let Follows::Ref(name) = &source.follows {
        check_ref(name)?;
    }
    if let Place::Folder(path) = &source.place {
        inner_path(path)?;
    }
    Ok(())
}

/// No message repeats the URL, since a malformed one may hold a secret too.
fn check_url(url: &str) -> Result<()> {
    let refused = |cause: &str| Err(Error::invalid(format!("the source {cause}")).hint(FORMS));

    let (scheme, authority, path) = match (url.split_once("://"), url.split_once(':')) {
        (Some((scheme, rest)), _) => {
            let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
            (scheme, authority, path)
        }
        (None, Some((authority, path))) if !authority.contains('/') => ("ssh", authority, path),
        _ => return refused("is not a git URL"),
    };
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));

    let names_helper = !SCHEMES.contains(&scheme) || path.starts_with(':');
    let is_option = [user, host, path]
        .iter()
        .any(|part| part.trim_start_matches('[').starts_with('-'));
    if names_helper || is_option {
        return refused("is one that git would take for an option or a command");
    }

    // A token often stands in the user's place. A password with a slash ends the authority early.
    let has_secret = match scheme {
        "https" | "http" => !user.is_empty() || path.contains('?') || has_odd_port(host),
        "file" => !user.is_empty(),
        _ => user.contains(':') || (user.is_empty() && path.contains('@')),
    };
    if has_secret {
        return Err(Error::invalid(
            "the source's URL has a login, a password or a token in it, which would be committed",
        )
        .hint("leave it out, and let git ask a credential helper: see `git help credentials`"));
    }

    // Git decodes `%2D` before it hands the user and the host to ssh.
    let is_well_formed = consists_of(user, "-_.+@")
        && consists_of(host, "-_.:[]")
        && (scheme == "file" || !host.is_empty())
        && !url.contains(char::is_control);
    if !is_well_formed {
        return refused("is not a git URL");
    }
    Ok(())
}

fn has_odd_port(host: &str) -> bool {
    let after_address = host.rsplit(']').next().unwrap_or(host);
    let port = after_address.split_once(':').map(|(_, port)| port);
    port.is_some_and(|port| port.parse::<u16>().is_err())
}

/// Refuses what would be an option, a refspec or a pattern.
pub(super) fn check_ref(name: &str) -> Result<()> {
    let is_valid = !name.is_empty()
        && !name.starts_with(['-', '+'])
        && !name.contains(|it: char| it.is_control() || " ~^:?*[\\".contains(it))
        && !name.contains("..")
        && !name.contains("@{");
    if !is_valid {
        let message = format!("{} cannot name a branch, a tag or a commit", shown(name));
        return Err(Error::invalid(message));
    }
    Ok(())
}

/// Returns a path in a source without `./` and spare slashes. The root's is empty.
pub(super) fn inner_path(path: &str) -> Result<String> {
    let names = path.split('/').filter(|name| !matches!(*name, "" | "."));
    let names: Vec<&str> = names.collect();

    let cause = if listing::is_absolute(path) || names.contains(&"..") {
        "leaves the source"
    } else if path.starts_with('-') {
        "is one that git would take for an option"
    } else if !names.iter().copied().all(fs::is_plain_name) {
        "has a name that is no plain file name"
    } else {
        return Ok(names.join("/"));
    };
    Err(Error::invalid(format!("the path {} {cause}", shown(path))))
}
