//! Makes a pack of what a repo or a user has set up for Claude Code.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{FACTS, TASK_PERMISSION, settings};
use crate::base::env::Env;
use crate::base::error::{Error, IoContext, Result};
use crate::base::{fs, text};
use crate::pack::private::Privacy;
use crate::pack::{Collected, File, Kind, built_in, folder, layout, secrets};
use crate::reconcile::ScopeKind;
use crate::reconcile::edit::handlers;
use crate::reconcile::edit::json::{self, Json, Value};

const SERVERS_KEY: &str = "mcpServers";
const PERMISSIONS_KEY: &str = "permissions";
const MAX_SHOWN_BYTES: usize = 200;
/// What a package manager has installed for a skill's scripts.
const INSTALLED: [&str; 2] = ["node_modules", ".venv"];

const HOOKS_REASON: &str = "they would run twice; to share one, move it from there into the pack's \
     hooks/hooks.json, and its script into the pack, where it is ${CLAUDE_PLUGIN_ROOT}/FILE";
const SECRET_REASON: &str = "it has a value that looks like a credential, and a pack is shared; \
     write ${VARIABLE} in its place, and add it to the pack by hand";

pub fn collect(
    root: &Path,
    scope: ScopeKind,
    env: &Env,
    is_managed: &dyn Fn(&str, &str) -> bool,
) -> Result<Collected> {
    let (folder, servers_file, base) = if scope == ScopeKind::User {
        let no_home = || Error::new("the home directory is unknown").hint("set HOME");
        (
            FACTS.user_dir_in(env).ok_or_else(no_home)?,
            settings::state_file(env).ok_or_else(no_home)?,
            Base::Home(env.home().unwrap_or_default()),
        )
    } else {
        let base = Base::WorkTree(root.to_owned());
        (root.join(".claude"), root.join(layout::SERVERS_FILE), base)
    };

    // A user's own pack is committed nowhere.
    let privacy = (scope != ScopeKind::User).then(|| Privacy::below(root, env));
    let mut collector = Collector {
        base,
        privacy,
        is_managed,
        pack: Collected::default(),
    };
    for kind in [Kind::Rule, Kind::Skill, Kind::Subagent, Kind::Command] {
        collector.add_folder(&folder.join(kind.name()), kind)?;
    }
    collector.add_json(&servers_file, Collector::add_servers)?;
    collector.add_json(&folder.join(layout::SETTINGS_FILE), Collector::add_settings)?;

    let mut pack = collector.pack;
    let private = collector
        .privacy
        .into_iter()
        .flat_map(Privacy::into_left_out);
    pack.left_out.splice(..0, private);
    Ok(pack)
}

/// What the paths of a scope are relative to.
enum Base {
    WorkTree(PathBuf),
    Home(PathBuf),
}

struct Collector<'a> {
    base: Base,
    privacy: Option<Privacy>,
    is_managed: &'a dyn Fn(&str, &str) -> bool,
    pack: Collected,
}

impl Collector<'_> {
    fn add_folder(&mut self, on_disk: &Path, kind: Kind) -> Result<()> {
        let Some(shown) = self.path_in_scope(on_disk)? else {
            return Ok(());
        };
        let is_wanted = |path: &str| {
            let is_installed = path.split('/').any(|name| INSTALLED.contains(&name));
            !is_installed && !is_built_in(path, kind) && self.admits(&on_disk.join(path))
        };
        let found = folder::read_with_faults(on_disk, &is_wanted)?;

        // Part of a skill is of no use, and a skill that a pack has placed is wholly that pack's.
        let mut omitted_items = BTreeSet::new();
        for (path, problem) in &found.faults {
            omitted_items.insert(item_of(path, kind));
            self.leave_out(&format!("{shown}/{path}"), &problem.cause);
        }
        let paths = found.files.keys();
        let managed = paths.filter(|path| (self.is_managed)(&format!("{shown}/{path}"), ""));
        omitted_items.extend(managed.map(|path| item_of(path, kind)));

        for (path, file) in &found.files {
            let item = item_of(path, kind);
            if omitted_items.contains(item) || layout::is_placeholder(path) {
                continue;
            }
            let is_loaded = match kind {
                Kind::Skill => found
                    .files
                    .contains_key(&format!("{item}/{}", layout::SKILL_FILE)),
                _ => layout::without_suffix(path, ".md").is_some(),
            };
            if let Some(reason) = objection(path, kind, is_loaded) {
                self.leave_out(&format!("{shown}/{path}"), reason);
            } else {
                let in_pack = format!("{}/{path}", kind.name());
                self.pack.files.insert(in_pack, file.clone());
            }
        }
        Ok(())
    }

    fn admits(&self, on_disk: &Path) -> bool {
        self.privacy.as_ref().is_none_or(|it| it.admits(on_disk))
    }

    fn add_json(&mut self, on_disk: &Path, add: fn(&mut Self, &str, &Json)) -> Result<()> {
        let shown = self.path_in_scope(on_disk)?;
        let Some(shown) = shown.filter(|_| self.admits(on_disk)) else {
            return Ok(());
        };
        let text = fs::read_text(on_disk).map_err(|it| it.in_file(&shown))?;
        let text = text.unwrap_or_default();
        let json = Json::parse(&text).map_err(|it| it.in_file(&shown))?;
        add(self, &shown, &json);
        Ok(())
    }

    fn add_servers(&mut self, path: &str, json: &Json) {
        let servers = json.at(&[SERVERS_KEY]).map(|it| json.value_of(it));
        let Some(Value::Object(servers)) = servers else {
            return;
        };

        let mut shared = Vec::new();
        for (name, definition) in servers {
            if (self.is_managed)(path, &format!("{SERVERS_KEY} {name}")) {
                continue;
            }
            if secrets::is_in_value(&definition) {
                self.leave_out(&format!("{path}: {name}"), SECRET_REASON);
            } else {
                shared.push((name, definition));
            }
        }
        self.write(layout::SERVERS_FILE, SERVERS_KEY, shared);
    }

    fn add_settings(&mut self, path: &str, json: &Json) {
        if handlers::all(json).iter().any(|it| !it.is_own()) {
            self.leave_out(&format!("{path}: hooks"), HOOKS_REASON);
        }

        let mut lists = Vec::new();
        for key in ["allow", "ask", "deny"] {
            let elements = json.array(&[PERMISSIONS_KEY, key]).unwrap_or_default();
            let rules = elements.iter().map(|it| json.value_of(it).as_string());
            let mut shared = Vec::new();
            for (index, rule) in rules.enumerate() {
                let Some(rule) = rule.filter(|it| it != TASK_PERMISSION) else {
                    continue;
                };
                if (self.is_managed)(path, &format!("{PERMISSIONS_KEY}.{key} {rule}")) {
                    continue;
                }
                if secrets::is_in_line(&rule) {
                    // Its text must not reach a log either.
                    let what = format!("{path}: {PERMISSIONS_KEY}.{key}[{index}]");
                    self.leave_out(&what, SECRET_REASON);
                } else {
                    shared.push(Value::string(&rule));
                }
            }
            if !shared.is_empty() {
                lists.push((key.to_owned(), Value::Array(shared)));
            }
        }
        self.write(layout::SETTINGS_FILE, PERMISSIONS_KEY, lists);
    }

    /// Gives the pack a JSON file with these members under `key`, if there are any.
    fn write(&mut self, path: &str, key: &str, members: Vec<(String, Value)>) {
        if members.is_empty() {
            return;
        }
        let file = File {
            content: json::pretty(&Value::object(key, Value::Object(members))).into(),
            is_executable: false,
        };
        self.pack.files.insert(path.to_owned(), file);
    }

    /// Returns the path as the scope's pieces have it, or `None` if nothing there may be read.
    fn path_in_scope(&mut self, on_disk: &Path) -> Result<Option<String>> {
        if !on_disk.exists() {
            return Ok(None);
        }
        let root = match &self.base {
            Base::Home(home) => return Ok(Some(text::with_tilde(on_disk, home))),
            Base::WorkTree(root) => root,
        };

        let relative = on_disk.strip_prefix(root).unwrap_or(on_disk);
        let shown = relative.to_string_lossy().replace('\\', "/");
        let real = |path| fs::real_path(path).cannot("read", path);
        if !real(on_disk)?.starts_with(real(root)?) {
            self.leave_out(&shown, "a link that leaves the repo");
            return Ok(None);
        }
        Ok(Some(shown))
    }

    fn leave_out(&mut self, what: &str, reason: &str) {
        let what = text::one_line(what, MAX_SHOWN_BYTES);
        self.pack.left_out.push((what, reason.to_owned()));
    }
}

/// Returns the file or folder that is the item to which a file in the folder of `kind` belongs.
fn item_of(path: &str, kind: Kind) -> &str {
    match path.split_once('/') {
        Some((skill, _)) if kind == Kind::Skill => skill,
        _ => path,
    }
}

fn is_built_in(path: &str, kind: Kind) -> bool {
    match kind {
        Kind::Rule => path.strip_suffix(".md") == Some(built_in::NAME),
        Kind::Skill => item_of(path, kind) == built_in::NAME,
        _ => false,
    }
}

/// Says why a file in the folder of `kind` cannot go into the pack, if it cannot.
fn objection(path: &str, kind: Kind, is_loaded: bool) -> Option<&'static str> {
    // The pack's item would lack this ending, and so come back as a second file.
    let other_ending = match kind {
        Kind::Rule => Some(".instructions.md"),
        Kind::Subagent => Some(".agent.md"),
        Kind::Command => Some(".prompt.md"),
        _ => None,
    };
    if !is_loaded {
        Some("Claude Code does not load it")
    } else if secrets::is_usual_file(path) {
        Some(secrets::FILE_REASON)
    } else if path.split('/').any(layout::is_settings) {
        Some(layout::ACTED_ON)
    } else if other_ending.is_some_and(|it| layout::without_suffix(path, it).is_some()) {
        Some("its name must end in `.md` alone")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::config::packs::PackConfig;
    use crate::pack::{Item, Pack};
    use crate::testing::Sandbox;

    fn write(root: &Path, files: &[(&str, &str)]) {
        for (path, text) in files {
            let path = root.join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
    }

    fn item_names(collected: &Collected) -> Vec<String> {
        let pack = Pack::load("team", collected.files.clone(), &PackConfig::default()).unwrap();
        pack.items.iter().map(Item::name).collect()
    }

    fn left_out(collected: &Collected) -> Vec<&str> {
        collected.left_out.iter().map(|it| it.0.as_str()).collect()
    }

    #[test]
    fn a_repos_own_items_are_collected_and_no_secret_is() {
        let servers = r#"{"mcpServers": {"mine": {"command": "./mine"}, "placed": {"command": "x"},
            "private": {"command": "x", "env": {"TOKEN": "hunter2"}}}}"#;
        let settings = r#"{"env": {"KEY": "hunter2"},
            "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "./mine"}]}]},
            "permissions": {"deny": ["Read(.env)"],
                "allow": ["Bash(workban task *)", "Bash(placed)", "Bash(TOKEN=hunter2 make)"]}}"#;
        let sandbox = Sandbox::new();
        let root = &sandbox.repo.root;
        write(
            root,
            &[
                (".claude/rules/web/style.md", "\u{feff}Plain\r\n"),
                (".claude/rules/workban.md", ""),
                (".claude/skills/workban/SKILL.md", ""),
                (".claude/skills/placed/SKILL.md", ""),
                (".claude/skills/placed/notes.txt", ""),
                (".claude/skills/review/SKILL.md", ""),
                (".claude/skills/review/.env", "hunter2"),
                (".claude/agents/checker.md", ""),
                (".claude/commands/ship.md", ""),
                (".claude/commands/ship.txt", ""),
                (".claude/settings.json", settings),
                (".mcp.json", servers),
            ],
        );
        let placed = [
            (".claude/skills/placed/SKILL.md", ""),
            (".mcp.json", "mcpServers placed"),
            (".claude/settings.json", "permissions.allow Bash(placed)"),
        ];
        let is_managed = |path: &str, slot: &str| placed.contains(&(path, slot));

        let found = collect(root, ScopeKind::Repo, &sandbox.env, &is_managed).unwrap();
        assert_eq!(
            item_names(&found).join(" "),
            "rules/web/style skills/review agents/checker commands/ship mcp/mine permissions"
        );
        assert_eq!(found.files.len(), 6);
        assert_eq!(
            found.files["rules/web/style.md"].content,
            "\u{feff}Plain\r\n".into()
        );
        let settings = found.files["settings.json"].content.as_text().unwrap();
        assert!(settings.contains("Read(.env)") && !settings.contains("allow"));
        assert!(!format!("{found:?}").contains("hunter2"));
        assert_eq!(
            left_out(&found),
            [
                ".claude/skills/review/.env",
                ".claude/commands/ship.txt",
                ".mcp.json: private",
                ".claude/settings.json: hooks",
                ".claude/settings.json: permissions.allow[2]",
            ]
        );
    }

    #[test]
    fn a_users_items_come_from_their_folder_and_state_file() {
        let sandbox = Sandbox::new();
        let state = r#"{"userID": "u", "mcpServers": {"docs": {"url": "https://h/mcp"}}}"#;
        write(
            &sandbox.env.home().unwrap(),
            &[
                (".claude/rules/mine.md", ""),
                (".claude/rules/placed.md", ""),
                (".claude.json", state),
            ],
        );
        let is_managed = |path: &str, _: &str| path == "~/.claude/rules/placed.md";
        let found = collect(
            &sandbox.repo.root,
            ScopeKind::User,
            &sandbox.env,
            &is_managed,
        )
        .unwrap();
        assert_eq!(item_names(&found), ["rules/mine", "mcp/docs"]);
    }

    #[test]
    #[cfg(unix)]
    fn nothing_is_read_through_a_link_that_leaves_the_repo() {
        let sandbox = Sandbox::new();
        let (root, home) = (&sandbox.repo.root, sandbox.env.home().unwrap());
        write(
            &home,
            &[("notes/a.md", ""), ("shop/.claude/skills/b/SKILL.md", "")],
        );
        for link in [".claude/rules", ".claude/skills/b/notes"] {
            std::os::unix::fs::symlink(home.join("notes"), root.join(link)).unwrap();
        }
        let found = collect(root, ScopeKind::Repo, &sandbox.env, &|_, _| false).unwrap();
        assert!(found.files.is_empty());
        assert_eq!(
            left_out(&found),
            [".claude/rules", ".claude/skills/b/notes"]
        );
    }
}
