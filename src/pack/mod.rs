//! Packs: rules, skills, subagents, commands, hooks, MCP servers and permissions, written once for every agent.
//!
//! A pack is a folder in the layout of a Claude Code plugin. `load` turns its files into items, and
//! each agent's adapter says what becomes of an item in its client.

pub mod built_in;
mod copy;
mod digest;
pub mod folder;
mod front_matter;
mod item;
pub mod layout;
pub mod listing;
mod load;
pub mod pin;
pub mod private;
pub mod secrets;
pub mod source;

use std::collections::BTreeMap;
use std::sync::OnceLock;

pub use self::copy::copy;
pub use self::digest::{counts_for_digest, digest};
pub use self::front_matter::FrontMatter;
pub use self::item::{Document, Hook, Item, Kind, Permissions, Prompt, Rule, Server, Skill};
pub use self::load::scripts::can_run_scripts;
use crate::base::config::packs::PackConfig;
use crate::reconcile::edit::content::Content;

/// The files of a folder, by their paths in it. A path has `/` between its names on every platform.
pub type Files = BTreeMap<String, File>;

#[derive(Clone, Debug)]
pub struct File {
    pub content: Content,
    pub is_executable: bool,
}

#[derive(Clone, Debug)]
pub struct Pack {
    pub name: String,
    pub items: Vec<Item>,
    /// For each of the items, the files that it is made of. The first is the one that defines it.
    pub item_paths: Vec<Vec<String>>,
    /// What its files hold that is of use to no agent here, each with the reason.
    pub left_out: Vec<(String, String)>,
    /// All of its files, whether they belong to an item or not.
    pub files: Files,
    /// The patterns in `only` and `skip` that match none of the items in its files. A copy lacks
    /// what was skipped, so for a pack from git only its source can tell.
    pub unmatched_patterns: Vec<String>,
    digest: OnceLock<String>,
}

/// A pack that has been made of a client's own files.
#[derive(Clone, Debug, Default)]
pub struct Collected {
    pub files: Files,
    /// What stays with that client alone, each with the reason.
    pub left_out: Vec<(String, String)>,
}

impl Pack {
    /// Returns a pack without files, which stands for one that is gone or cannot be loaded.
    pub fn empty(name: &str) -> Self {
        Self::load(name, Files::new(), &PackConfig::default()).expect("there is no file to refuse")
    }

    /// Returns the digest of its files, which is worked out once.
    pub fn digest(&self) -> &str {
        self.digest.get_or_init(|| digest(&self.files))
    }
}
