//! A subagent for the clients other than Claude Code.

use super::{Placing, names, prompt, variables};
use crate::pack::{Document, Item, Kind, Prompt};

/// The keys that are carried, or that only change how it looks.
const KNOWN_KEYS: [&str; 5] = ["name", "description", "tools", "disallowedTools", "color"];
const MCP_PREFIX: &str = "mcp__";

pub struct Subagent {
    /// The name of its file.
    pub file_name: String,
    pub name: String,
    pub description: String,
    pub body: String,
    /// The only tools that it may use, by Claude Code's names.
    allowed: Option<Vec<String>>,
    denied: Vec<String>,
    pub not_carried: Vec<String>,
}

/// How a client names tools.
pub struct ToolNames {
    /// Each of its own, with those of Claude Code whose work it does.
    pub built_in: &'static [(&'static str, &'static [&'static str])],
    /// Names a server's tool, or all of its tools for `*`.
    pub of_server: fn(server: &str, tool: &str) -> Option<String>,
    /// Whether a name that Claude Code does not have can stand in the list as it is.
    pub takes: fn(name: &str) -> bool,
}

impl Subagent {
    /// Fails if another has the name of its file.
    pub fn new(source: &Prompt, placing: &Placing) -> Result<Self, String> {
        names::check_first(source, Kind::Subagent, placing.pack)?;
        let content = &source.document.content;
        let document = Document::new(prompt::edited(content, |it| {
            variables::portable(it, None, placing)
        }));
        let front_matter = document.front_matter();

        let file_name = names::flat(&source.name);
        let name = front_matter.string("name").filter(|it| !it.is_empty());
        let name = name.unwrap_or_else(|| file_name.clone());
        let description = prompt::description(&front_matter, document.body(), &name);
        // Codex drops one without instructions.
        let body = match document.body().trim() {
            "" => format!("{description}\n"),
            body => format!("{body}\n"),
        };

        let tools = |key| {
            front_matter
                .list(key)
                .into_iter()
                .map(current_name)
                .collect()
        };
        let allowed: Vec<String> = tools("tools");
        let is_limited =
            front_matter.keys().any(|it| it == "tools") && !allowed.contains(&"*".into());

        let inherits_model = front_matter
            .string("model")
            .is_some_and(|it| it == "inherit");
        let is_lost = |key: &&str| !(KNOWN_KEYS.contains(key) || *key == "model" && inherits_model);
        let lost = prompt::lost_keys(front_matter.keys().filter(is_lost));
        Ok(Self {
            not_carried: lost.into_iter().chain(variables::unfilled(&body)).collect(),
            allowed: is_limited.then_some(allowed),
            denied: tools("disallowedTools"),
            file_name,
            name,
            description,
            body,
        })
    }

    pub fn is_limited(&self) -> bool {
        self.allowed.is_some() || !self.denied.is_empty()
    }

    /// Whether it may use one of Claude Code's own tools for some calls.
    pub fn may_use(&self, tool: &str) -> bool {
        let is_named = |list: &Vec<String>| list.iter().any(|it| without_pattern(it) == tool);
        self.allowed.as_ref().is_none_or(is_named) && !self.denied.iter().any(|it| it == tool)
    }

    /// Returns the client's tools that it may use, unless it may use all, and notes what differs.
    pub fn tools(&mut self, names: &ToolNames, placing: &Placing) -> Option<Vec<String>> {
        if !self.is_limited() {
            return None;
        }
        let allowed = self.allowed.clone().unwrap_or_else(|| {
            let reason = "this client has no `disallowedTools`, so the subagent gets a list \
                          of the other common tools and the pack's servers";
            self.not_carried.push(reason.to_owned());
            common_tools(names, placing)
        });

        let (mut tools, mut lost, mut gained) = (Vec::new(), Vec::new(), Vec::new());
        for name in allowed.iter().filter(|it| !self.denied.contains(it)) {
            let own = names
                .built_in
                .iter()
                .filter(|(_, its)| its.contains(&&**name));
            let (own, covered): (Vec<&str>, Vec<&[&str]>) = own.copied().unzip();
            let covered = covered.concat();

            if self.denies_some_of(name) || covered.iter().any(|it| self.denies_some_of(it)) {
                lost.push(name);
            } else if !own.is_empty() {
                tools.extend(own.into_iter().map(str::to_owned));
                gained.extend(
                    covered
                        .into_iter()
                        .filter(|it| !allowed.iter().any(|name| name == it)),
                );
            } else if let Some(tool) = names.other(name) {
                tools.push(tool);
            } else {
                lost.push(name);
            }
        }

        let lost = prompt::quoted(lost).map(|names| {
            format!("the subagent lacks these tools, which this client cannot give as they are named: {names}")
        });
        let gained = prompt::quoted(gained).map(|names| {
            format!("the subagent also gets {names}, which this client does not tell apart from an allowed tool")
        });
        self.not_carried.extend(lost.into_iter().chain(gained));
        tools.sort_unstable();
        tools.dedup();
        Some(tools)
    }

    fn denies_some_of(&self, tool: &str) -> bool {
        self.denied
            .iter()
            .any(|denied| match (mcp_tool(denied), mcp_tool(tool)) {
                (Some(denied), Some(tool)) => {
                    overlap(denied.0, tool.0) && overlap(denied.1, tool.1)
                }
                _ => without_pattern(denied) == tool,
            })
    }
}

impl ToolNames {
    fn other(&self, name: &str) -> Option<String> {
        match mcp_tool(name) {
            Some((server, tool)) => (self.of_server)(server, tool),
            None => (self.takes)(name).then(|| name.to_owned()),
        }
    }
}

/// Returns the server and the tool of `mcp__SERVER__TOOL`. The tool is `*` if none is named.
pub fn mcp_tool(name: &str) -> Option<(&str, &str)> {
    let rest = name.strip_prefix(MCP_PREFIX)?;
    Some(rest.split_once("__").unwrap_or((rest, "*")))
}

/// Returns `Bash` for `Bash(git *)`.
pub fn without_pattern(rule: &str) -> &str {
    rule.split('(').next().unwrap_or(rule)
}

/// Whether two names could mean the same, where any with a `*` could mean all.
fn overlap(one: &str, other: &str) -> bool {
    one == other || one.contains('*') || other.contains('*')
}

fn current_name(tool: String) -> String {
    match tool.as_str() {
        "Task" => "Agent".to_owned(),
        "MultiEdit" => "Edit".to_owned(),
        "LS" => "Glob".to_owned(),
        "Bash(*)" => "Bash".to_owned(),
        _ => tool,
    }
}

fn common_tools(names: &ToolNames, placing: &Placing) -> Vec<String> {
    let built_in = names.built_in.iter().flat_map(|(_, its)| *its);
    let mut tools: Vec<String> = built_in.map(|&it| it.to_owned()).collect();
    for item in &placing.pack.items {
        if let Item::Server(server) = item {
            tools.push(format!("{MCP_PREFIX}{}", server.name));
        }
    }
    tools.dedup();
    tools
}
