//! The settings in a repo's own files that turn a client's hooks or the guard off.
//!
//! `Adapter::select` answers for one machine, with its user's settings, trust and approvals. This
//! answers for every checkout, so it reads nothing but what the team shares.

use serde_json::Value;
use toml_edit::Item;

use super::Agent;
use super::entries;
use super::selection::GUARD_VARIABLE;
use crate::edit::json::{Dialect, Json};
use crate::edit::launch::Launch;
use crate::env::Env;
use crate::repo::Repo;
use crate::{config, fs, text};

/// Of several files, the one that wins comes first.
const CLAUDE_SETTINGS: [&str; 2] = [".claude/settings.local.json", ".claude/settings.json"];
const CODEX_CONFIG: &str = ".codex/config.toml";
const CODEX_HOOKS: &str = ".codex/hooks.json";
const GEMINI_SETTINGS: &str = ".gemini/settings.json";
const GEMINI_VARIABLES: [&str; 2] = [".gemini/.env", ".env"];
const COPILOT_SETTINGS: [&str; 2] = [
    ".github/copilot/settings.local.json",
    ".github/copilot/settings.json",
];
const COPILOT_HOOKS: &str = ".github/hooks/workban.json";

/// One setting that turns hooks or the guard off.
pub struct Switch {
    pub file: &'static str,
    /// A statement that starts with the file's name.
    pub message: String,
}

/// Returns the switches for the clients of `agents`.
pub fn find(agents: &[Agent], repo: &Repo, env: &Env) -> Vec<Switch> {
    let mut found = Vec::new();
    for &agent in agents {
        let mut search = Search {
            agent,
            repo,
            env,
            found: &mut found,
        };
        match agent.name() {
            "claude" => search.claude(),
            "codex" => search.codex(),
            "gemini" => search.gemini(),
            "copilot" => search.copilot(),
            _ => {}
        }
    }
    found
}

struct Search<'a> {
    agent: Agent,
    repo: &'a Repo,
    env: &'a Env,
    found: &'a mut Vec<Switch>,
}

impl Search<'_> {
    fn claude(&mut self) {
        let mut layers = Vec::new();
        for file in CLAUDE_SETTINGS {
            if let Some(text) = self.read_hook_file(file) {
                self.check_handlers(file, &text);
                layers.push((file, parse(text::without_bom(&text))));
            }
        }
        self.check_disable_all(&layers);

        for (file, settings) in &layers {
            if let Some(value) = settings["env"].get(GUARD_VARIABLE) {
                if is_off(value.as_str()) {
                    self.guard_is_off(file, "`env`");
                }
                break;
            }
        }
    }

    fn codex(&mut self) {
        if let Some(text) = self.read_hook_file(CODEX_HOOKS) {
            self.check_handlers(CODEX_HOOKS, &text);
        }

        let Some(text) = self.read(CODEX_CONFIG) else {
            return;
        };
        let settings = match config::toml::parse(&text) {
            Ok(settings) => settings,
            Err(problem) => return self.is_dropped(CODEX_CONFIG, &problem.cause),
        };
        // Older versions used the second name, which counts where the first is absent.
        for name in ["hooks", "codex_hooks"] {
            let feature = settings.get("features").and_then(|it| it.get(name));
            if let Some(is_on) = feature.and_then(Item::as_bool) {
                if !is_on {
                    self.hooks_are_off(CODEX_CONFIG, &format!("features.{name}"));
                }
                break;
            }
        }
    }

    fn gemini(&mut self) {
        let mut reads_plain_file = true;
        if let Some(text) = self.read_hook_file(GEMINI_SETTINGS) {
            let text = match Json::parse_as(&text, Dialect::WithComments) {
                Ok(json) => json.without_comments(),
                Err(problem) => return self.is_dropped(GEMINI_SETTINGS, &problem.cause),
            };
            let settings = parse(&text);
            self.check_handlers(GEMINI_SETTINGS, &text);
            self.check_hooks_config(&settings["hooksConfig"], &text);
            reads_plain_file = settings["advanced"]["ignoreLocalEnv"] != true;
        }

        // The client reads only the first of these files.
        let [own_file, plain_file] = GEMINI_VARIABLES;
        if let Some(text) = self.read(own_file) {
            self.check_variables(own_file, &text);
        } else if reads_plain_file && let Some(text) = self.read(plain_file) {
            self.check_variables(plain_file, &text);
        }
    }

    fn check_hooks_config(&mut self, hooks_config: &Value, text: &str) {
        let enabled = &hooks_config["enabled"];
        if *enabled == false || *enabled == "false" {
            self.hooks_are_off(GEMINI_SETTINGS, "hooksConfig.enabled");
        }

        let Some(disabled) = hooks_config["disabled"].as_array() else {
            return;
        };
        // A handler without a name goes by its command.
        let disables_one = entries::read(text, GEMINI_SETTINGS).iter().any(|entry| {
            let name = entry.string_of("name").or(entry.string_of("command"));
            disabled.contains(&name.into())
        });
        // That command may also be the one of a handler in the user scope.
        let mut commands = disabled.iter().filter_map(Value::as_str);
        if disables_one || commands.any(|command| Launch::of_line(command).is_some()) {
            self.hooks_are_off(GEMINI_SETTINGS, "hooksConfig.disabled");
        }
    }

    fn check_variables(&mut self, file: &'static str, text: &str) {
        // Of two lines for one name, the later wins.
        let value = text::without_bom(text).lines().rev().find_map(|line| {
            let line = line.trim_start().trim_start_matches("export ");
            let (name, value) = line.split_once('=')?;
            let value = value.split('#').next()?.trim().trim_matches(['"', '\'']);
            (name.trim() == GUARD_VARIABLE).then_some(value)
        });
        if is_off(value) {
            self.guard_is_off(file, "its variables");
        }
    }

    fn copilot(&mut self) {
        let mut layers = Vec::new();
        for file in COPILOT_SETTINGS.into_iter().chain(CLAUDE_SETTINGS) {
            layers.extend(self.read(file).map(|text| (file, parse(&text))));
        }
        self.check_disable_all(&layers);

        let Some(text) = self.read(COPILOT_HOOKS) else {
            return;
        };
        let content: Value = match serde_json::from_str(&text) {
            Ok(content) => content,
            Err(fault) => return self.is_dropped(COPILOT_HOOKS, &fault.to_string()),
        };
        if content.get("version").is_some_and(|version| version != 1) {
            self.is_dropped(COPILOT_HOOKS, "its `version` is not 1");
        }

        let handlers = content["hooks"]["preToolUse"].as_array();
        if handlers.is_some_and(|all| all.iter().any(opens_the_guard)) {
            self.guard_is_off(COPILOT_HOOKS, "a handler");
        }
        self.check_disable_all(&[(COPILOT_HOOKS, content)]);
    }

    fn check_disable_all(&mut self, layers: &[(&'static str, Value)]) {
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
    fn check_handlers(&mut self, file: &'static str, text: &str) {
        let is_open = entries::read(text, file).iter().any(|entry| {
            let variables = parse(&entry.json_of("env"));
            entry.launch.hook() == "guard"
                && (entry.launch.turns_guard_off() || is_off(variables[GUARD_VARIABLE].as_str()))
        });
        if is_open {
            self.guard_is_off(file, "a handler");
        }
    }

    /// As `read`, but returns `None` for a file that the client drops whole.
    fn read_hook_file(&mut self, file: &'static str) -> Option<String> {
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
    fn read(&self, file: &str) -> Option<String> {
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

    fn hooks_are_off(&mut self, file: &'static str, setting: &str) {
        let client = self.agent.title();
        self.add(
            file,
            &format!("turns {client}'s hooks off with `{setting}`"),
        );
    }

    fn guard_is_off(&mut self, file: &'static str, place: &str) {
        let effect = format!("turns the guard off with {GUARD_VARIABLE}=off in {place}");
        self.add(file, &effect);
    }

    fn is_dropped(&mut self, file: &'static str, reason: &str) {
        let client = self.agent.title();
        self.add(file, &format!("is of no use to {client}: {reason}"));
    }

    fn add(&mut self, file: &'static str, effect: &str) {
        let message = format!("{file} {effect}");
        self.found.push(Switch { file, message });
    }
}

/// Whether a handler in Copilot CLI's format calls the guard with the variable that opens it.
fn opens_the_guard(handler: &Value) -> bool {
    let has_variable = is_off(handler["env"][GUARD_VARIABLE].as_str());
    ["bash", "powershell", "command"]
        .into_iter()
        .filter_map(|key| Launch::of_line(handler[key].as_str()?))
        .any(|launch| launch.hook() == "guard" && (has_variable || launch.turns_guard_off()))
}

fn is_off(value: Option<&str>) -> bool {
    value.is_some_and(|value| value.eq_ignore_ascii_case("off"))
}

/// A text that is no JSON sets nothing, and reads as null.
fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_default()
}
