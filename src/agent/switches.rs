//! The settings in a repo's own files that turn a client's hooks or the guard off.
//!
//! `Adapter::select` answers for one machine, with its user's settings, trust and approvals. This
//! answers for every checkout, so it reads nothing but what the team shares.

use serde_json::Value;

use super::Agent;
use super::entries;
use super::selection::GUARD_VARIABLE;
use crate::base::env::Env;
use crate::base::fs;
use crate::base::repo::Repo;
use crate::reconcile::Switch;

/// Returns the switches for the clients of `agents`. Those of the guard count only if there is one.
pub fn find(agents: &[Agent], has_guard: bool, repo: &Repo, env: &Env) -> Vec<Switch> {
    let mut found = Vec::new();
    for &agent in agents {
        let mut search = Search {
            agent,
            has_guard,
            repo,
            env,
            found: &mut found,
        };
        agent.adapter().find_switches(&mut search);
    }
    found
}

/// What an adapter reads its client's shared settings with, and reports its findings to.
pub struct Search<'a> {
    agent: Agent,
    has_guard: bool,
    repo: &'a Repo,
    env: &'a Env,
    found: &'a mut Vec<Switch>,
}

impl Search<'_> {
    pub(super) fn check_disable_all(&mut self, layers: &[(&'static str, Value)]) {
        for (file, settings) in layers {
            if let Some(is_disabled) = settings["disableAllHooks"].as_bool() {
                if is_disabled {
                    self.hooks_are_off(file, "disableAllHooks");
                }
                break;
            }
        }
    }

    /// Checks the guard's handlers in a file of Claude Code's format.
    pub(super) fn check_handlers(&mut self, file: &'static str, text: &str) {
        let is_open = entries::read(text, file).iter().any(|entry| {
            let variables = parse(&entry.json_of("env"));
            entry.launch.hook() == "guard"
                && (entry.launch.turns_off(GUARD_VARIABLE)
                    || is_off(variables[GUARD_VARIABLE].as_str()))
        });
        if is_open {
            self.guard_is_off(file, "a handler");
        }
    }

    /// As `read`, but returns `None` for a file that the client drops whole.
    pub(super) fn read_hook_file(&mut self, file: &'static str) -> Option<String> {
        let text = self.read(file)?;
        let Some(reason) = self.agent.adapter().reason_to_ignore(&text) else {
            return Some(text);
        };
        if entries::mentions_hooks(&text) {
            self.is_dropped(file, &reason);
        }
        None
    }

    /// Returns the text of a file that git tracks, or that the next commit is meant to add.
    pub(super) fn read(&self, file: &str) -> Option<String> {
        let real = fs::real_path(&self.repo.root.join(file)).ok()?;
        let rules = self.repo.ignore_rules(self.env);

        // These are one person's by convention, also where nobody has told git to ignore them.
        let is_personal = file.ends_with(".local.json") || file == ".env";
        if is_personal && !rules.index().is_tracked(file) {
            return None;
        }
        if !real.starts_with(&self.repo.root) || rules.ignores(file) || rules.ignores(&real) {
            return None;
        }
        Some(String::from_utf8_lossy(&fs::read_regular_file(&real)?).into_owned())
    }

    pub(super) fn hooks_are_off(&mut self, file: &'static str, setting: &str) {
        let client = self.agent.title();
        self.add(
            file,
            &format!("turns {client}'s hooks off with `{setting}`"),
        );
    }

    pub(super) fn guard_is_off(&mut self, file: &'static str, place: &str) {
        if self.has_guard {
            let effect = format!("turns the guard off with {GUARD_VARIABLE}=off in {place}");
            self.add(file, &effect);
        }
    }

    pub(super) fn is_dropped(&mut self, file: &'static str, reason: &str) {
        let client = self.agent.title();
        self.add(file, &format!("is of no use to {client}: {reason}"));
    }

    fn add(&mut self, file: &'static str, effect: &str) {
        let message = format!("{file} {effect}");
        self.found.push(Switch { file, message });
    }
}

pub(super) fn is_off(value: Option<&str>) -> bool {
    value.is_some_and(|value| value.eq_ignore_ascii_case("off"))
}

/// A text that is no JSON sets nothing, and reads as null.
pub(super) fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_default()
}
