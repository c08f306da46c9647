//! The things that a pack can hold.

use super::Files;
use crate::reconcile::content::Content;

#[derive(Clone, Debug)]
pub enum Item {
    Rule(Rule),
    Skill(Skill),
    /// All of the pack's hooks, in the order of its file.
    Hooks(Vec<Hook>),
    Permissions(Permissions),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Rule,
    Skill,
    Hooks,
    Permissions,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    pub text: Content,
}

#[derive(Clone, Debug)]
pub struct Skill {
    pub name: String,
    pub files: Files,
}

/// One handler, with Claude Code's names for events and tools.
#[derive(Clone, Debug)]
pub struct Hook {
    pub event: String,
    pub matcher: Option<String>,
    pub command: String,
    pub timeout_seconds: Option<u64>,
}

/// Rules in Claude Code's syntax, such as `Bash(make test)`.
#[derive(Clone, Debug, Default)]
pub struct Permissions {
    pub allow: Vec<String>,
}

impl Item {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Rule(_) => Kind::Rule,
            Self::Skill(_) => Kind::Skill,
            Self::Hooks(_) => Kind::Hooks,
            Self::Permissions(_) => Kind::Permissions,
        }
    }
}
