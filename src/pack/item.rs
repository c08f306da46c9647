//! The things that a pack can hold.

use super::Files;
use super::front_matter::{self, FrontMatter};
use crate::base::text;
use crate::reconcile::edit::content::Content;
use crate::reconcile::edit::json::Value;

#[derive(Clone, Debug)]
pub enum Item {
    Rule(Rule),
    Skill(Skill),
    Subagent(Prompt),
    Command(Prompt),
    /// All of the pack's hooks, in the order of its file.
    Hooks(Vec<Hook>),
    Server(Server),
    Permissions(Permissions),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Rule,
    Skill,
    Subagent,
    Command,
    Hooks,
    Server,
    Permissions,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub prompt: Prompt,
    /// The files that it is limited to. Without any, it is always on.
    pub globs: Vec<String>,
}

/// An item that is one Markdown file.
#[derive(Clone, Debug)]
pub struct Prompt {
    /// Its name within its kind. That of a file in a subfolder has `/` in it.
    pub name: String,
    /// Its file in the pack.
    pub path: String,
    pub document: Document,
}

/// A Markdown file with front matter.
#[derive(Clone, Debug)]
pub struct Document {
    /// The whole file, which is text.
    pub content: Content,
    /// The offset at which the text after the front matter starts.
    pub body_start: usize,
}

#[derive(Clone, Debug)]
pub struct Skill {
    pub name: String,
    /// Its files, by their paths in its folder.
    pub files: Files,
}

/// One handler, with Claude Code's names for events and tools.
#[derive(Clone, Debug)]
pub struct Hook {
    pub event: String,
    pub matcher: Option<String>,
    /// Its command line. It is empty for a handler of another `type`.
    pub command: String,
    pub timeout_seconds: Option<u64>,
    /// Its whole JSON object.
    pub handler: Value,
}

/// An MCP server.
#[derive(Clone, Debug)]
pub struct Server {
    pub name: String,
    /// Its JSON object, as Claude Code reads it.
    pub definition: Value,
}

/// Rules in Claude Code's syntax, such as `Bash(make test)`.
#[derive(Clone, Debug, Default)]
pub struct Permissions {
    pub allow: Vec<String>,
    pub ask: Vec<String>,
    pub deny: Vec<String>,
}

impl Item {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Rule(_) => Kind::Rule,
            Self::Skill(_) => Kind::Skill,
            Self::Subagent(_) => Kind::Subagent,
            Self::Command(_) => Kind::Command,
            Self::Hooks(_) => Kind::Hooks,
            Self::Server(_) => Kind::Server,
            Self::Permissions(_) => Kind::Permissions,
        }
    }

    /// Returns the name by which people choose it, such as `skills/review` or `hooks`.
    pub fn name(&self) -> String {
        let kind = self.kind().name();
        match self {
            Self::Rule(Rule { prompt, .. }) | Self::Subagent(prompt) | Self::Command(prompt) => {
                format!("{kind}/{}", prompt.name)
            }
            Self::Skill(Skill { name, .. }) | Self::Server(Server { name, .. }) => {
                format!("{kind}/{name}")
            }
            Self::Hooks(_) | Self::Permissions(_) => kind.to_owned(),
        }
    }
}

impl Rule {
    /// Reads the globs from the front matter, in the spelling of any client.
    pub fn new(prompt: Prompt) -> Self {
        let front_matter = prompt.document.front_matter();
        let mut lists = ["paths", "globs", "applyTo"]
            .into_iter()
            .map(|key| front_matter.list(key));
        let mut globs = lists.find(|it| !it.is_empty()).unwrap_or_default();
        let matches_all = |glob: &String| matches!(glob.as_str(), "**" | "**/*");
        if globs.iter().any(matches_all) || front_matter.boolean("alwaysApply") == Some(true) {
            globs.clear();
        }
        Self { prompt, globs }
    }
}

impl Kind {
    const ALL: [Self; 7] = [
        Self::Rule,
        Self::Skill,
        Self::Subagent,
        Self::Command,
        Self::Hooks,
        Self::Server,
        Self::Permissions,
    ];

    /// Returns what the names of its items start with.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rule => "rules",
            Self::Skill => "skills",
            Self::Subagent => "agents",
            Self::Command => "commands",
            Self::Hooks => "hooks",
            Self::Server => "mcp",
            Self::Permissions => "permissions",
        }
    }

    /// Returns the kind of the item with this name.
    pub fn of_item(name: &str) -> Option<Self> {
        let start = name.split('/').next()?;
        Self::ALL.into_iter().find(|kind| kind.name() == start)
    }
}

impl Document {
    pub fn new(content: Content) -> Self {
        let text = content.as_text().unwrap_or_default();
        let body_start = front_matter::body_start(text);
        Self {
            content,
            body_start,
        }
    }

    pub fn text(&self) -> &str {
        self.content.as_text().unwrap_or_default()
    }

    pub fn body(&self) -> &str {
        &self.text()[self.body_start..]
    }

    /// Parses its front matter, anew at each call.
    pub fn front_matter(&self) -> FrontMatter {
        FrontMatter::of(&self.text()[..self.body_start])
    }

    /// Returns the file with these keys set, or removed if their value is `None`.
    ///
    /// The front matter is written anew as valid YAML, without its comments. The body stays as it is.
    pub fn with_front_matter(&self, changes: &[(&str, Option<Value>)]) -> Content {
        let mut front_matter = self.front_matter();
        for (key, value) in changes {
            front_matter.change(key, value.as_ref());
        }
        let line_ending = text::line_ending(self.text());
        front_matter.before(self.body(), line_ending).into()
    }
}
