//! Which of workban's handlers Codex finds, and which of those it runs.

use std::path::PathBuf;

use serde_json::Value;

use super::layers::{HookFolder, Layers, Owner};
use super::settings::{self, Approval, Settings};
use super::{approval, hook_file};
use crate::agent::entries::{self, Entry};
use crate::agent::matcher::{Dialect, Syntax};
use crate::agent::selection::{Selection, Start, Trigger};
use crate::base::error::{Error, Result};

pub const APPROVE: &str =
    r#"approve them under "Hooks need review" at Codex's next start, or in `/hooks`"#;
const MATCHERS: Syntax = Syntax {
    separators: &['|'],
    dialect: Dialect::Rust,
};

/// One of workban's handlers, and how it stands with Codex.
pub struct Found {
    pub entry: Entry,
    pub owner: Owner,
    pub approval: Approval,
}

/// All that Codex finds of workban's hooks for a start.
pub struct Hooks {
    pub layers: Layers,
    pub found: Vec<Found>,
    /// Why Codex drops files that were meant to call workban.
    pub dropped: Vec<Error>,
}

/// The hooks of one file, in the format of `hooks.json`.
struct Source {
    path: PathBuf,
    text: String,
    content: Value,
}

impl Hooks {
    pub fn read(start: Start) -> Result<Self> {
        Self::read_for(None, start)
    }

    /// With a `trigger`, this reads only the handlers for it, since each approval takes time.
    fn read_for(trigger: Option<Trigger>, start: Start) -> Result<Self> {
        let mut layers = Layers::read(start)?;
        let folders = std::mem::take(&mut layers.hook_folders);
        let mut hooks = Self {
            layers,
            found: Vec::new(),
            dropped: Vec::new(),
        };

        for HookFolder { owner, path } in folders {
            let sources = [
                hooks.read_hook_file(path.join(hook_file::NAME), start),
                hooks.read_config(path.join(settings::FILE)),
            ];
            for source in sources.iter().flatten() {
                hooks.add(source, owner, trigger, start);
            }
        }
        Ok(hooks)
    }

    /// Returns the hooks in a `config.toml`, if it has any.
    fn read_config(&self, path: PathBuf) -> Option<Source> {
        let content = if path == self.layers.user.path {
            self.layers.user.hook_file()?
        } else {
            Settings::read(path.clone()).ok()?.hook_file()?
        };
        Some(Source {
            path,
            text: content.to_string(),
            content,
        })
    }

    /// Returns the hooks in a `hooks.json`, unless Codex drops it.
    fn read_hook_file(&mut self, path: PathBuf, start: Start) -> Option<Source> {
        let reason = match crate::base::fs::read_text(&path) {
            Ok(None) => return None,
            Ok(Some(text)) => match hook_file::parse(&text) {
                Ok(content) => {
                    return Some(Source {
                        path,
                        text,
                        content,
                    });
                }
                Err(_) if !entries::mentions_hooks(&text) => return None,
                Err(reason) => reason,
            },
            Err(problem) => problem.cause,
        };

        let name = start.display(&path);
        let cause = Error::new(format!("Codex drops all of {name}: {reason}"));
        self.dropped.push(cause.hint(format!("correct {name}")));
        None
    }

    fn add(&mut self, source: &Source, owner: Owner, trigger: Option<Trigger>, start: Start) {
        let Source {
            path,
            text,
            content,
        } = source;
        for entry in entries::read_with_packs(text, &start.display(path)) {
            if trigger.is_some_and(|trigger| !entry.is_meant_for(trigger)) {
                continue;
            }

            let handler = &entry.handler;
            let group = &content["hooks"][&handler.event][handler.group];
            let key = approval::key(path, &handler.event, handler.group, handler.index);
            let hash = approval::hash(&handler.event, group, &group["hooks"][handler.index]);

            let approval = match owner {
                Owner::Administrator => Approval::Approved,
                Owner::User | Owner::Project { .. } => self.layers.user.approval(&key, &hash),
            };
            self.found.push(Found {
                entry,
                owner,
                approval,
            });
        }
    }

    /// Fails if Codex does not even list the hooks of `owner`.
    pub fn check_is_listed(&self, owner: Owner, start: Start) -> Result<()> {
        self.layers.check_policy(owner)?;
        if owner == (Owner::Project { is_trusted: false }) {
            let cause = "Codex does not trust this project, so it loads none of its hooks";
            return Err(Error::new(cause).hint(self.how_to_trust()));
        }
        self.layers.check_feature(start)
    }

    pub fn how_to_trust(&self) -> String {
        let root = self.layers.project.trusted_root().display();
        format!("start Codex in {root}, trust the project, and {APPROVE}")
    }

    /// Explains why Codex does not look at the repo's own hook file, if it does not.
    pub fn repo_file_is_passed_over(&self, start: Start) -> Option<Error> {
        let project = &self.layers.project;
        let root = &start.repo.root;
        let own_file = root.join(".codex").join(hook_file::NAME);
        let own_text = crate::base::fs::read_text(&own_file).ok()??;

        if !root.starts_with(&project.root) && entries::mentions_hooks(&own_text) {
            let cause = format!(
                "Codex takes {} for a project of its own, and loads no hooks from above it",
                start.display(&project.root)
            );
            return Some(Error::new(cause).hint(format!(
                "run `workban init --global`, or start it in {}",
                root.display()
            )));
        }

        let main = project.worktree.as_ref()?.main.display();
        let cause = format!("Codex takes a worktree's hooks from {main}, which has no guard");
        Some(
            Error::new(cause).hint(
                "run `workban init --global`, or bring workban's hooks into the main checkout",
            ),
        )
    }
}

pub fn select(trigger: Trigger, start: Start) -> Selection {
    let mut selection = Selection::default();
    let mut hooks = match Hooks::read_for(Some(trigger), start) {
        Ok(hooks) => hooks,
        Err(cause) => {
            selection.skipped.push(cause);
            return selection;
        }
    };
    selection.skipped.append(&mut hooks.dropped);

    let mut unmatched = Vec::new();
    let mut has_project_handler = false;
    for found in std::mem::take(&mut hooks.found) {
        has_project_handler |= matches!(found.owner, Owner::Project { .. });

        if let Err(cause) = check_matcher(&found.entry, trigger) {
            unmatched.push(cause);
        } else if let Err(cause) = check_runs(&found, &hooks, start) {
            selection.skipped.push(cause);
        } else {
            selection.running.push(found.entry.into_running(Vec::new()));
        }
    }

    if !has_project_handler {
        let cause = hooks.repo_file_is_passed_over(start);
        selection.skipped.extend(cause);
    }
    selection.skipped.append(&mut unmatched);
    selection
}

fn check_matcher(entry: &Entry, trigger: Trigger) -> Result<()> {
    let names = match trigger {
        Trigger::Tool("apply_patch") => vec!["apply_patch", "Edit", "Write"],
        Trigger::Tool(tool) => vec![tool],
        Trigger::SessionStart(source) => Vec::from_iter(source),
    };
    entry.check_matcher(&names, MATCHERS)
}

fn check_runs(found: &Found, hooks: &Hooks, start: Start) -> Result<()> {
    hooks.check_is_listed(found.owner, start)?;
    found.entry.check_is_awaited()?;

    let file = &found.entry.file;
    if found.entry.launch.uses_args {
        let cause = format!("Codex ignores the `args` of the handler in {file}");
        return Err(Error::new(cause).hint("put the whole call into its `command`"));
    }

    let (state, fix) = match found.approval {
        Approval::Approved => return Ok(()),
        Approval::Never => ("were never approved", APPROVE),
        Approval::Changed => ("have changed since their approval", APPROVE),
        Approval::Disabled => ("are disabled", "enable them in `/hooks`"),
    };
    Err(Error::new(format!("Codex skips hooks in {file} that {state}")).hint(fix))
}
