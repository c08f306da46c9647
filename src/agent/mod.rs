//! Agents: the coding tools that workban works with. A *client* is the program of one. All that differs between them lives here.
//!
//! Each client has a folder with one implementation of [`Adapter`]. The rest of workban holds an
//! [`Agent`], and knows neither a client's name nor its JSON.

pub mod activity;
mod adapter;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod entries;
pub mod event;
mod gemini;
mod matcher;
mod mcp;
mod opencode;
pub mod pack_hook;
pub mod place;
mod plans;
mod protocol;
pub mod selection;
mod stdin;
pub mod switches;
#[cfg(test)]
mod tests;
mod tool_input;
pub mod transcript;

use std::fmt;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use self::adapter::{Adapter, Context, Facts, SessionVariable, Setup};
use crate::base::env::Env;
use crate::base::error::Result;
use crate::pack::built_in;
use crate::reconcile::ScopeKind;

/// Every agent that can be set up. The first is the one that is meant where `--agent` is left out.
const AGENTS: &[Agent] = &[
    Agent(&claude::Claude),
    Agent(&codex::Codex),
    Agent(&gemini::Gemini),
    Agent(&copilot::Copilot::OwnHooks),
    Agent(&opencode::OpenCode),
    #[cfg(test)]
    Agent(&tests::tiny::Tiny),
];

/// The agents that have no parts, and only run the default agent's hooks.
const GUESTS: &[Agent] = &[Agent(&cursor::Cursor)];

/// One of the agents. It is as cheap to pass around as an enum.
#[derive(Clone, Copy)]
pub struct Agent(&'static dyn Adapter);

impl Agent {
    pub const ALL: &'static [Self] = AGENTS;
    pub const GUESTS: &'static [Self] = GUESTS;

    /// Returns every agent that can have a session, the guests last.
    pub fn with_guests() -> impl Iterator<Item = Self> {
        AGENTS.iter().chain(GUESTS).copied()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::with_guests().find(|agent| agent.name() == name)
    }

    /// Parses an option that names a session's client, which may be a guest.
    pub fn client_parser() -> impl TypedValueParser<Value = Self> {
        PossibleValuesParser::new(Self::with_guests().map(Self::name))
            .map(|name| Self::named(&name.to_lowercase()).unwrap_or_default())
    }

    /// Returns the agents that `init` sets up when none is named.
    pub fn defaults() -> Vec<Self> {
        let mut agents = AGENTS.to_vec();
        agents.retain(|agent| agent.facts().is_set_up_by_default);
        agents
    }

    /// Returns the value of `--agents` that names the default agents.
    pub fn default_names() -> String {
        let names: Vec<&str> = Self::defaults().into_iter().map(Self::name).collect();
        names.join(",")
    }

    pub fn adapter(self) -> &'static dyn Adapter {
        self.0
    }

    pub fn facts(self) -> &'static Facts {
        self.0.facts()
    }

    pub fn name(self) -> &'static str {
        self.facts().name
    }

    pub fn title(self) -> &'static str {
        self.facts().title
    }

    /// Returns the file from which the agent learns workban's rules.
    pub fn instructions(self) -> &'static str {
        self.facts().instructions
    }

    /// Returns how many bytes of that file it reads, if workban's rules are only a section there.
    pub fn read_limit(self) -> Option<usize> {
        self.facts().read_limit
    }

    /// Returns the client's own folder in this environment.
    pub fn user_dir(self, env: &Env) -> Option<PathBuf> {
        self.facts().user_dir_in(env)
    }

    /// Whether the client has been used on this machine.
    ///
    /// A client leaves state in its folder when it first runs. What `init --global` puts there is
    /// no sign of use.
    pub fn is_in_use(self, env: &Env) -> bool {
        let facts = self.facts();
        if facts.session_variable.value(env).is_some() {
            return true;
        }
        let Some(Ok(entries)) = self.user_dir(env).map(std::fs::read_dir) else {
            return false;
        };

        let mut own_paths = Vec::new();
        for part in self.0.parts() {
            own_paths.extend(part.destination.path(ScopeKind::User, built_in::NAME));
        }
        for entry in entries.flatten() {
            let path = Path::new(facts.user_dir).join(entry.file_name());
            if !own_paths
                .iter()
                .any(|own| Path::new(own).starts_with(&path))
            {
                return true;
            }
        }
        false
    }

    /// Returns the directory in which the session that calls a hook started, if the client says.
    pub fn project_dir(self, env: &Env) -> Option<PathBuf> {
        env.path(self.facts().project_dir_variable?)
    }

    /// Returns a hook's environment, with the directory in which the client started.
    pub fn env_at_start(self, hook_env: &Env) -> Env {
        let mut env = hook_env.clone();
        if let Some(directory) = self.project_dir(hook_env) {
            env.cwd = directory;
        }
        env
    }

    /// Returns the agent that really calls a hook whose entry was written for this one.
    pub fn caller(self, payload_start: &[u8], env: &Env) -> Self {
        if self != Self::default() {
            return self;
        }
        for agent in Self::with_guests() {
            if let Some(guest) = agent.0.as_guest(payload_start, env) {
                return Self(guest);
            }
        }
        self
    }

    /// Returns the agent session that runs this process, with its client.
    ///
    /// A client that runs inside another sees both ids, so this agent's own variable counts first.
    /// If it has none, any id that this process sees is that of an outer client.
    pub fn calling_session(self, env: &Env) -> Option<(Self, &str)> {
        if matches!(self.facts().session_variable, SessionVariable::None) {
            return None;
        }

        for agent in std::iter::once(self).chain(Self::with_guests()) {
            if let Some(session) = agent.facts().session_variable.value(env) {
                return Some((agent, session));
            }
        }
        None
    }

    /// Whether a hook can tell from its own environment that the agent's commands see `session`.
    pub fn commands_see(self, session: &str, hook_env: &Env) -> bool {
        match self.facts().session_variable {
            SessionVariable::None => false,
            SessionVariable::InCommands(_) => true,
            SessionVariable::InCommandsAndHooks(name) => hook_env.var(name) == Some(session),
        }
    }

    /// Returns the transcripts of a session's subagents, and last its own, whose totals cover them.
    pub fn transcript_files(self, transcript: &Path) -> Vec<PathBuf> {
        let mut files = self.0.subagent_transcripts(transcript);
        files.push(transcript.to_owned());
        files
    }

    /// Returns what this agent's workban commands end in: nothing, or ` --agent NAME`.
    pub fn flag(self) -> String {
        if self == Self::default() {
            String::new()
        } else {
            format!(" --agent {}", self.name())
        }
    }
}

impl Default for Agent {
    fn default() -> Self {
        AGENTS[0]
    }
}

impl PartialEq for Agent {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Agent {}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl clap::ValueEnum for Agent {
    fn value_variants<'a>() -> &'a [Self] {
        AGENTS
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

impl Serialize for Agent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Agent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::named(&name).ok_or_else(|| {
            let known: Vec<String> = Self::with_guests()
                .map(|agent| format!("`{}`", agent.name()))
                .collect();
            let expected = known.join(" or ");
            serde::de::Error::custom(format!("unknown variant `{name}`, expected {expected}"))
        })
    }
}
