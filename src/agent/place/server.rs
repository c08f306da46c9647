//! An MCP server, read from Claude Code's form, and the entry that starts one through workban.

use super::variables::{self, PROJECT_DIR, Reference};
use super::{Destination, Form, Placement, Placing, prompt};
use crate::base::env::is_secret;
use crate::pack::Server;
use crate::reconcile::ScopeKind;
use crate::reconcile::edit::json::Value;
use crate::reconcile::edit::{Editor, Member};

pub const PROGRAM: &str = "workban";
/// The keys that say how a local server starts.
const LAUNCH_KEYS: [&str; 4] = ["command", "args", "env", "cwd"];
/// The other keys that are carried to every client, or that do nothing.
const PLAIN_KEYS: [&str; 8] = [
    "type",
    "url",
    "headers",
    "description",
    "title",
    "note",
    "disabled",
    "enabled",
];

type Pairs = Vec<(String, String)>;

pub enum Transport {
    Local(Local),
    Remote(Remote),
}

pub struct Local {
    pub command: String,
    pub args: Vec<String>,
    pub env: Pairs,
    pub cwd: Option<String>,
}

pub struct Remote {
    /// `http`, `sse` or `ws`.
    pub protocol: &'static str,
    pub url: String,
    pub headers: Pairs,
}

impl Transport {
    /// Fails for a server that no client could use. The loader has checked the types of its values.
    pub fn of(server: &Server, placing: &Placing) -> Result<Self, String> {
        let definition = &server.definition;
        let is =
            |key, value| matches!(definition.member(key), Some(Value::Scalar(it)) if it == value);
        if is("disabled", "true") || is("enabled", "false") {
            return Err("it is turned off in the pack".to_owned());
        }

        let (command, url) = (string(definition, "command"), string(definition, "url"));
        let transport = match (string(definition, "type").as_deref(), command, url) {
            (None | Some("stdio"), Some(command), _) if !command.is_empty() => Self::Local(Local {
                command,
                args: list(definition, "args"),
                env: pairs(definition, "env"),
                cwd: string(definition, "cwd"),
            }),
            (kind, _, Some(url))
                if !url.is_empty()
                    && let Some(protocol) = protocol(kind) =>
            {
                let headers = pairs(definition, "headers");
                Self::Remote(Remote {
                    protocol,
                    url,
                    headers,
                })
            }
            _ => {
                return Err(
                    "it needs a `command`, or a `url` with the `type` http, sse or ws".to_owned(),
                );
            }
        };

        if let Some(reason) = transport.texts().into_iter().find_map(variables::unfilled) {
            return Err(reason);
        }
        let texts = transport.texts().into_iter();
        if let Some(secret) = texts
            .flat_map(variables::references)
            .find(|it| is_secret(it.name))
        {
            return Err(format!("it asks for {}, which no pack gets", secret.name));
        }
        match &transport {
            Self::Local(local) => local.check_paths(placing)?,
            Self::Remote(_)
                if variables::references(&definition.canonical()).any(|it| it.is_root()) =>
            {
                return Err("only a server with a `command` can use the pack's root".to_owned());
            }
            Self::Remote(_) => {}
        }
        Ok(transport)
    }

    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::Local(local) => local.texts().collect(),
            Self::Remote(remote) => {
                let headers = remote.headers.iter().map(|(_, value)| value.as_str());
                headers.chain([remote.url.as_str()]).collect()
            }
        }
    }

    /// Says what the client misses if it acts on the usual keys and on `more`.
    pub fn losses(&self, server: &Server, more: &[&str]) -> Vec<String> {
        let is_lost = |key: &&str| {
            ![&LAUNCH_KEYS[..], &PLAIN_KEYS, more]
                .iter()
                .any(|it| it.contains(key))
        };
        let keys = members(&server.definition)
            .iter()
            .map(|(key, _)| key.as_str());
        let mut losses = Vec::from_iter(prompt::lost_keys(keys.filter(is_lost)));

        let mut references = self.texts().into_iter().flat_map(variables::references);
        // `pack serve` fills it in.
        if references.any(|it| it.name == PROJECT_DIR && it.has_braces && it.default.is_none())
            && !self.names_root()
        {
            losses.push(format!(
                "the client does not fill in `${{{PROJECT_DIR}}}` for a server"
            ));
        }
        losses
    }

    /// Returns a `$NAME`, which Claude Code leaves as it is, and some other clients fill in.
    pub fn bare_reference(&self) -> Option<String> {
        let mut references = self.texts().into_iter().flat_map(variables::references);
        let bare = references.find(|it| !it.has_braces)?;
        Some(format!("${}", bare.name))
    }

    /// Says so if a client that fills in `$NAME` would change the server's text.
    pub fn loss_of_dollar(&self) -> Option<String> {
        let bare = self.bare_reference()?;
        Some(format!(
            "this client takes `{bare}` for a variable, which Claude Code leaves as it is"
        ))
    }

    /// Whether it has to start through workban in every client.
    pub fn names_root(&self) -> bool {
        let mut references = self.texts().into_iter().flat_map(variables::references);
        references.any(|it| it.is_root())
    }

    /// Returns the entry in Claude Code's form. That is the pack's own where it serves.
    pub fn entry(&self, server: &Server, is_served: bool, placing: &Placing) -> Value {
        let mut entry = server.definition.clone();
        match self {
            Self::Local(local) if is_served => {
                let others = members(&entry)
                    .iter()
                    .filter(|(key, _)| !LAUNCH_KEYS.contains(&&**key));
                entry = Value::Object(others.cloned().collect());
                entry.set("command", Value::string(PROGRAM));
                entry.set("args", serve_arguments(server, placing));
                if let Some(env) = local.passed_on() {
                    entry.set("env", env);
                }
            }
            Self::Remote(remote) if entry.member("type").is_none() => {
                entry.set("type", Value::string(remote.protocol));
            }
            _ => {}
        }
        entry
    }
}

impl Local {
    /// Yields the command, its arguments and its directory.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let words = [&self.command].into_iter().chain(&self.args);
        words.chain(&self.cwd).map(String::as_str)
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.words()
            .chain(self.env.iter().map(|(_, it)| it.as_str()))
    }

    /// Returns one reference to each variable that it takes from the environment.
    pub fn variables(&self) -> Vec<Reference<'_>> {
        let references = self.texts().flat_map(variables::references);
        let mut found: Vec<Reference> = references.filter(|it| !it.is_root()).collect();
        found.sort_by_key(|it| (it.name, it.default.is_some() || !it.has_braces));
        found.dedup_by_key(|it| it.name);
        found
    }

    /// Returns the `env` that hands each variable to workban under its own name.
    fn passed_on(&self) -> Option<Value> {
        let mut env = Vec::new();
        for reference in self.variables() {
            // For a variable that is not set, a client passes on the text of a plain reference,
            // which would win over the default.
            let is_needed = reference.has_braces && reference.default.is_none();
            let (name, default) = (reference.name, if is_needed { "" } else { ":-" });
            env.push((name, Value::string(&format!("${{{name}{default}}}"))));
        }
        (!env.is_empty()).then(|| Value::of_members(env))
    }

    /// A client looks for a relative path in the session's directory. It would find nothing there,
    /// or run a file that nobody has agreed to.
    fn check_paths(&self, placing: &Placing) -> Result<(), String> {
        let names_root = |text| variables::references(text).any(|it| it.is_root());
        if self.cwd.as_deref().is_some_and(names_root) {
            return Ok(());
        }
        // A command without a slash is looked up on PATH.
        let program = Some(&self.command).filter(|it| it.contains('/'));
        let mut paths = program
            .into_iter()
            .chain(&self.args)
            .map(|it| it.trim_start_matches("./"));
        match paths.find(|it| placing.pack.files.contains_key(*it)) {
            Some(path) => Err(format!(
                "a client would look for {path} outside the pack; write `${{{}}}/{path}`",
                variables::ROOT
            )),
            None => Ok(()),
        }
    }
}

/// Returns the arguments with which workban checks the pack's files, and then becomes the server.
pub fn serve_arguments(server: &Server, placing: &Placing) -> Value {
    let pack = placing.pack;
    let scope = (placing.scope == ScopeKind::User).then_some("--global");
    let words = ["pack", "serve", &pack.name, pack.digest(), &server.name];
    prompt::strings(words.into_iter().chain(scope))
}

/// Places a server's entry in the JSON object at `destination`.
pub fn place_member(
    name: &str,
    value: Value,
    destination: &Destination,
    placing: &Placing,
) -> Placement {
    let Form::Member(keys, dialect) = destination.form else {
        unreachable!("a server's entry is a member of an object");
    };
    let name = name.to_owned();
    let editor = Editor::Member(Member {
        keys,
        name,
        value,
        dialect,
    });
    placing.piece(destination, editor).into()
}

pub fn members(value: &Value) -> &[(String, Value)] {
    match value {
        Value::Object(members) => members,
        _ => &[],
    }
}

fn protocol(kind: Option<&str>) -> Option<&'static str> {
    match kind {
        None | Some("http" | "streamable-http") => Some("http"),
        Some("sse") => Some("sse"),
        Some("ws") => Some("ws"),
        Some(_) => None,
    }
}

fn string(definition: &Value, key: &str) -> Option<String> {
    definition.member(key)?.as_string()
}

fn list(definition: &Value, key: &str) -> Vec<String> {
    match definition.member(key) {
        Some(Value::Array(elements)) => elements.iter().filter_map(Value::as_string).collect(),
        _ => Vec::new(),
    }
}

fn pairs(definition: &Value, key: &str) -> Pairs {
    let pair = |(name, value): &(String, Value)| Some((name.clone(), value.as_string()?));
    let members = definition.member(key).map(members).unwrap_or_default();
    members.iter().filter_map(pair).collect()
}
