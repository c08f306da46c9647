//! How an agent declares its parts. This is data only; the reconciler turns it into edits.

use semver::Version;

pub use super::shared::INSTRUCTIONS_FILE;
pub use crate::reconcile::edit::hooks::ArgsKey;
pub use crate::reconcile::edit::json::Dialect;

/// One thing that workban installs for an agent.
#[derive(Debug)]
pub struct PartSpec {
    /// The name in the lock, in `keep` and on the command line.
    pub name: &'static str,
    /// The release that last changed its content.
    pub version: Version,
    /// Its file or folder, relative to the work tree. It has none if only a user can install it.
    pub path: Option<&'static str>,
    /// Its place in the user scope, starting with `~/`. Instructions have none, since they would
    /// then be loaded in every repo.
    pub user_path: Option<&'static str>,
    pub content: Content,
    /// Set for a part that grants the agent something.
    pub permission: Option<Permission>,
}

/// What workban owns at a part's path.
#[derive(Debug)]
pub enum Content {
    /// The whole file.
    File(&'static str),
    /// The files of `embedded/skill`, in a folder.
    Skill {
        /// Files that earlier releases shipped there, and that are now removed.
        retired: &'static [&'static str],
    },
    /// A section between two markers in a Markdown file.
    Section {
        text: &'static str,
        /// The client reads only this many bytes of the file.
        read_limit: usize,
    },
    /// Handlers in a JSON file of hooks.
    Hooks {
        json: &'static str,
        /// Set if the client runs a handler only once the user has approved it at its position.
        /// It names the place where the user does that.
        approved_in: Option<&'static str>,
        args_key: ArgsKey,
        dialect: Dialect,
    },
    /// A JSON file of hooks that is all workban's.
    HookFile(&'static str),
    /// One string in an array of a JSON file.
    ListEntry {
        keys: &'static [&'static str],
        entry: &'static str,
        dialect: Dialect,
    },
}

/// What a permission part grants. If a user removes such a part, it never returns unattended.
#[derive(Clone, Copy, Debug)]
pub struct Permission {
    /// What it allows, for people to read.
    pub allows: &'static str,
    /// Its hashes in earlier releases, as `sha256:…` from their locks. Only these count as outdated
    /// rather than edited, so a forged lock cannot bring a revoked permission back.
    pub superseded: &'static [&'static str],
}
