//! The user scope: `init --global`, and `--global` on the other commands.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::world::{Call, RULE, SETTINGS, Tree, World, assert_has, backup_folder};

pub const USER_SETTINGS: &str = "../.claude/settings.json";
pub const USER_SKILL: &str = "../.claude/skills/workban/SKILL.md";
const USER_CODEX_HOOKS: &str = "../.codex/hooks.json";
const USER_LOCK: &str = "../.config/workban/user.lock";

/// Everything in the home but the repo, workban's backups, and the folders above its lock.
pub fn home_tree(world: &World) -> Tree {
    let mut tree = Tree::new();
    for entry in walkdir::WalkDir::new(&world.home).min_depth(1) {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(&world.home).unwrap();
        let is_above_lock = name.starts_with(".config") && path.is_dir();
        if !name.starts_with("shop") && !name.starts_with(".local") && !is_above_lock {
            tree.insert(name.display().to_string(), fs::read(&path).ok());
        }
    }
    tree
}

fn set_mode(world: &World, name: &str, mode: u32) {
    fs::set_permissions(world.repo.join(name), fs::Permissions::from_mode(mode)).unwrap();
}

fn user_drift(check: Call) -> Vec<String> {
    let report = check.args("--global --format json").run().json();
    let mut drift = Vec::new();
    for part in report["parts"].as_array().unwrap() {
        let (name, status) = (part["part"].as_str(), part["status"].as_str());
        if status != Some("current") {
            drift.push(format!("{} {}", name.unwrap(), status.unwrap()));
        }
    }
    drift
}

/// A repo without parts of its own, so that only the user's hooks act in it.
fn with_user_scope() -> World {
    let world = World::new();
    world.ok("init --yes --no-agents");
    world.ok("init --global --yes");
    world
}

#[test]
fn each_scope_writes_only_its_own_files() {
    let world = World::new();
    let empty_home = home_tree(&world);
    assert_has(&world.ok("init --yes"), &["workban init --global"]);
    assert_eq!(home_tree(&world), empty_home);
    assert!(!world.has("../.local"));

    let repo = world.tree();
    world.ok("init --global --yes");
    assert_eq!(world.tree(), repo);
    let mut files = home_tree(&world);
    files.retain(|name, content| content.is_some() && !empty_home.contains_key(name));
    assert_eq!(
        files.keys().collect::<Vec<_>>(),
        [
            ".agents/skills/workban/SKILL.md",
            ".claude/settings.json",
            ".claude/skills/workban/SKILL.md",
            ".codex/hooks.json",
            ".codex/rules/workban.rules",
            ".config/workban/user.lock",
        ]
    );

    world.ok("uninstall --global --yes");
    assert_eq!(world.tree(), repo);
    assert_eq!(home_tree(&world), empty_home);
}

#[test]
fn uninstall_gives_every_byte_and_mode_back() {
    let world = World::new();
    let settings = "\u{feff}{\r\n\t\"env\": {\"KEY\": \"\\u00e4\"},\r\n\t\"permissions\": \
                    {\"allow\": [\"Bash(workban task *)\"]}\r\n}";
    world.write(USER_SETTINGS, settings);
    set_mode(&world, USER_SETTINGS, 0o600);
    world.write(
        USER_CODEX_HOOKS,
        r#"{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"say"}]}]}}"#,
    );
    let before = home_tree(&world);

    world.workban("init --global --yes").at(&world.home).ok();
    let installed = home_tree(&world);
    assert_has(&world.ok("init --global --yes"), &["set up already"]);
    assert_has(&world.ok("sync --global"), &["No drift in 6 parts"]);
    assert_eq!(home_tree(&world), installed);

    world.ok("uninstall --global --yes");
    assert_eq!(home_tree(&world), before);
    let metadata = fs::metadata(world.repo.join(USER_SETTINGS)).unwrap();
    assert_eq!(metadata.permissions().mode() & 0o777, 0o600);
}

#[test]
fn agents_and_skip_apply_and_a_second_init_adds_nothing_unasked() {
    let world = World::new();
    world.ok("init --global --agents claude --skip claude-permissions");
    world.ok("init --global");
    assert!(!world.has("../.codex"));
    assert!(!world.read(USER_SETTINGS).contains("permissions"));

    assert_has(
        &world.ok("init --global --agents codex"),
        &["approved in `/hooks`"],
    );
    assert!(world.has(USER_CODEX_HOOKS));
}

#[test]
fn without_a_user_scope_there_is_nothing_to_check() {
    let world = World::new();
    for command in ["check --global", "sync --global"] {
        assert_has(&world.workban(command).exits(2), &["workban init --global"]);
    }
    assert_has(
        &world.ok("uninstall --global --yes"),
        &["Nothing to remove"],
    );
    assert!(!world.has("../.config") && !world.has("../.local"));
}

#[test]
fn each_folder_that_a_variable_names_has_its_own_history() {
    let world = World::new();
    world.write("../work/settings.json", "{}");
    let before = home_tree(&world);
    let at_work = |arguments| {
        let call = world.workban(arguments);
        call.env("CLAUDE_CONFIG_DIR", world.home.join("work/"))
    };

    world.ok("init --global --yes --agents claude");
    at_work("init --global --yes --agents claude").ok();
    assert_has(
        &world.read("../work/settings.json"),
        &["workban hook guard"],
    );
    assert_eq!(at_work("check --global").run().stderr, "");

    world.ok("uninstall --global --yes");
    assert!(!world.has("../.claude"));
    assert_eq!(user_drift(at_work("check")), [""; 0]);

    at_work("uninstall --global --yes").ok();
    assert_eq!(home_tree(&world), before);
}

#[test]
fn a_folder_that_a_variable_names_stays_even_when_empty() {
    let world = World::new();
    let outside = tempfile::tempdir().unwrap();
    for arguments in ["init --global --yes", "uninstall --global --yes"] {
        world
            .workban(arguments)
            .env("CODEX_HOME", outside.path())
            .ok();
        assert_eq!(
            outside.path().join("hooks.json").exists(),
            arguments.starts_with("init")
        );
    }
    assert_eq!(outside.path().read_dir().unwrap().count(), 0);
}

#[test]
fn links_to_anywhere_are_written_through() {
    let world = World::new();
    world.write("../dotfiles/claude", "{\"model\": \"opus\"}\n");
    world.link(USER_SETTINGS, "../dotfiles/claude");
    fs::create_dir(world.home.join("dotfiles/codex")).unwrap();
    world.link("../.codex", "dotfiles/codex");
    let before = home_tree(&world);

    world.ok("init --global --yes");
    assert!(world.repo.join(USER_SETTINGS).is_symlink());
    assert_has(&world.read("../dotfiles/claude"), &["workban hook guard"]);
    assert!(world.has("../dotfiles/codex/hooks.json"));

    world.ok("uninstall --global --yes");
    assert_eq!(home_tree(&world), before);
}

#[test]
fn a_read_only_file_is_blocked_only_when_it_needs_a_write() {
    let world = with_user_scope();
    set_mode(&world, USER_SETTINGS, 0o444);
    world.ok("check --global");

    let before = home_tree(&world);
    let refusal = world.workban("uninstall --global --yes").exits(2);
    assert_has(&refusal, &["~/.claude/settings.json: it is read-only"]);
    assert_eq!(home_tree(&world), before);

    set_mode(&world, USER_SETTINGS, 0o644);
    world.edit(USER_SETTINGS, |text| {
        text.replace("Bash(workban task *)", "Read")
    });
    set_mode(&world, USER_SETTINGS, 0o444);
    let edited = world.read(USER_SETTINGS);
    assert_eq!(
        user_drift(world.workban("check")),
        ["claude-permissions blocked"]
    );
    world.workban("sync --global").exits(2);
    assert_eq!(world.read(USER_SETTINGS), edited);
}

#[test]
fn a_blocked_file_stops_init_before_any_write() {
    for content in [&b"{\"a\": 1,}"[..], b"{\"hooks\": []}", b"\xff\xfe{\0}\0"] {
        let world = World::new();
        world.write(USER_CODEX_HOOKS, content);
        let before = home_tree(&world);
        let error = world.workban("init --global --yes").exits(2);
        assert_has(
            &error,
            &["~/.codex/hooks.json", "`workban init --global` again"],
        );
        assert_eq!(home_tree(&world), before);
    }
}

#[test]
fn a_session_start_only_hints_at_what_the_user_changed() {
    let world = with_user_scope();
    world.write(USER_SKILL, "mine\n");
    world.remove(USER_CODEX_HOOKS);
    let before = home_tree(&world);

    assert_has(
        &world.start_session(),
        &[
            "~/.claude/skills/workban, ~/.codex/hooks.json",
            "`workban sync --global`",
        ],
    );
    assert_eq!(home_tree(&world), before);
    world.ok("check");

    let output = world.ok("sync --global");
    let backups = backup_folder(&output).replace("~/", "../");
    assert_eq!(
        world.read(&format!("{backups}/.claude/skills/workban/SKILL.md")),
        "mine\n"
    );
    world.ok("check --global");
}

#[test]
fn a_session_start_upgrades_an_outdated_part_unless_told_not_to() {
    let world = with_user_scope();
    let current = world.read(USER_SKILL);
    let hash = |text: &str| workban::base::crypto::sha256(text);
    world.write(USER_SKILL, "older\n");
    world.edit(USER_LOCK, |lock| {
        lock.replacen(&hash(&current), &hash("older\n"), 1)
    });

    world.write("../.config/workban/config.toml", "auto_update = false\n");
    assert_has(
        &world.start_session(),
        &["auto_update is off", "sync --global"],
    );
    assert_eq!(world.read(USER_SKILL), "older\n");

    world.remove("../.config/workban/config.toml");
    assert_has(
        &world.start_session(),
        &["repaired ~/.claude/skills/workban/SKILL.md"],
    );
    assert_eq!(world.read(USER_SKILL), current);
}

#[test]
fn the_user_can_keep_a_part() {
    let world = with_user_scope();
    world.write(USER_SKILL, "mine\n");
    world.write(
        "../.config/workban/config.toml",
        "keep = ['claude-skill']\n",
    );
    assert_eq!(user_drift(world.workban("check")), ["claude-skill kept"]);
    assert!(!world.start_session().contains("skill"));

    world.ok("uninstall --global --yes");
    assert_eq!(world.read(USER_SKILL), "mine\n");
    assert!(!world.has(USER_LOCK));
}

#[test]
fn dotfiles_that_came_without_the_lock_are_adopted() {
    let world = with_user_scope();
    let lock = world.read(USER_LOCK);
    world.remove(USER_LOCK);
    assert_has(&world.workban("check --global").exits(1), &["lost"]);
    world.ok("sync --global");
    assert_eq!(world.read(USER_LOCK), lock);
}

#[test]
fn concurrent_runs_converge() {
    let world = &World::new();
    world.write(USER_SETTINGS, "{\"model\": \"opus\"}\n");
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| world.ok("init --global --yes"));
        }
    });
    assert_eq!(world.read(USER_SETTINGS).matches("hook session").count(), 1);
    world.ok("uninstall --global --yes");
    assert_eq!(world.read(USER_SETTINGS), "{\"model\": \"opus\"}\n");
}

#[test]
fn without_a_rule_the_briefing_gives_its_gist() {
    let world = with_user_scope();
    let briefing = world
        .hook("session --agent codex", "SessionStart", &json!({}))
        .ok();
    assert_has(
        &briefing,
        &[
            r#"`workban task create "Short title" --start --agent codex`"#,
            "command of its own",
        ],
    );

    world.ok("init --agents claude");
    world.remove(RULE);
    world.write(SETTINGS, "{\"model\": \"opus\"}\n");
    let briefing = world.start_session();
    assert_has(&briefing, &["as .claude/rules/workban.md says", "repaired"]);
    assert!(!briefing.contains("Short title"));
    assert_has(&world.read(SETTINGS), &["workban hook guard", "opus"]);
}

#[test]
fn uninstall_leaves_the_folders_around_a_linked_file() {
    let world = World::new();
    world.ok("init --global --yes --agents claude");
    let settings = "../.claude/settings.json";
    world.write("../dotfiles/claude/settings.json", world.read(settings));
    world.remove(settings);
    world.link(settings, "../dotfiles/claude/settings.json");

    world.ok("uninstall --global --yes");
    assert!(world.home.join("dotfiles/claude").is_dir());
}
