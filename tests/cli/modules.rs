//! Which parts a repo has for its modules, and which releases may write them.

use std::collections::BTreeSet;
use std::path::Path;

use crate::released;
use crate::reports::DATA;
use crate::world::{CODEX_HOOKS, CODEX_RULES, CONFIG, LOCK, RULE, SETTINGS, World, assert_has};

const ALL_AGENTS: &str = "--agents claude,codex,gemini,copilot,opencode";
const HOOK_FILES: [&str; 4] = [
    SETTINGS,
    CODEX_HOOKS,
    ".gemini/settings.json",
    ".github/hooks/workban.json",
];

/// The names of the hooks that a file calls, in sorted order.
fn hooks_in(world: &World, file: &str) -> String {
    let text = world.read(file);
    let calls = text.split("workban hook ").skip(1);
    let names = calls.map(|call| call.split([' ', ';']).next().unwrap());
    Vec::from_iter(names.collect::<BTreeSet<_>>()).join(" ")
}

fn configure(world: &World, keys: &str) {
    world.write(CONFIG, format!("project = \"shop\"\n{keys}\n"));
}

#[test]
fn each_choice_of_modules_has_its_own_entries_and_text() {
    for (modules, hooks, has_text) in [
        ("none", "session", false),
        ("tasks", "session", true),
        ("reporting", "session state usage", false),
        ("Tasks,Guard", "audit guard session", true),
        ("reporting,tasks", "session state usage", true),
    ] {
        let world = World::new();
        world.ok(&format!("init --yes {ALL_AGENTS} --modules {modules}"));

        for file in HOOK_FILES {
            assert_eq!(hooks_in(&world, file), hooks, "{modules}: {file}");
        }
        for path in [RULE, CODEX_RULES, "AGENTS.md", "GEMINI.md", ".agents"] {
            assert_eq!(world.has(path), has_text, "{modules}: {path}");
        }
        assert_eq!(world.read(SETTINGS).contains("permissions"), has_text);
        world.ok("check --strict");
    }
}

#[test]
fn without_the_guard_reporting_hears_of_each_tool_call() {
    let world = World::new();
    world.ok(&format!("init --yes {ALL_AGENTS} --modules reporting"));
    let events = ["PostToolUse", "PostToolUse", "AfterTool", "postToolUse"];
    for (file, event) in HOOK_FILES.into_iter().zip(events) {
        let settings: serde_json::Value = serde_json::from_str(&world.read(file)).unwrap();
        let groups = settings["hooks"][event].to_string();
        assert!(
            groups.contains("hook state") && !groups.contains("matcher"),
            "{groups}"
        );
    }
}

#[test]
fn modules_come_and_go_without_a_trace() {
    let world = World::new();
    world.write("AGENTS.md", "# Ours\r\n");
    world.write(
        SETTINGS,
        "{\n\t\"hooks\": {\"Stop\": [{\"hooks\": []}]}\n}\n",
    );
    let before = world.tree();
    world.ok(&format!("init --yes {ALL_AGENTS}"));
    let lock = world.read(LOCK);

    for modules in ["none", "reporting", "tasks,guard", "tasks,guard,reporting"] {
        world.ok(&format!("init --yes --modules {modules}"));
        world.ok("check --strict");
        if modules == "none" {
            assert_eq!(world.read("AGENTS.md"), "# Ours\r\n");
            assert!(!world.has(".agents"));
        }
    }
    assert_eq!(world.read(LOCK), lock);

    world.ok("init --yes --modules reporting");
    world.ok("uninstall --yes");
    assert_eq!(world.tree(), before);
}

#[test]
fn a_session_start_applies_no_change_of_modules_in_either_direction() {
    let world = World::set_up();
    for keys in ["modules = []", ""] {
        configure(&world, keys);
        let before = world.tree();

        assert_has(
            &world.start_session(),
            &["`modules` has changed", "workban sync"],
        );
        assert_eq!(world.tree(), before);

        world.workban("check").exits(1);
        world.ok("sync");
        assert_eq!(world.has(RULE), keys.is_empty());
    }
}

#[test]
fn a_module_that_returns_brings_no_part_that_is_skipped() {
    let world = World::new();
    world.ok("init --yes --modules none");
    world.write(".claude/rules/workban.md", "Mine.\n");

    let output = world.ok("init --modules tasks --skip claude-rule,claude-permissions,codex-rules");
    assert!(!output.contains("installed already"), "{output}");
    world.ok("sync");
    assert!(world.has(".claude/skills/workban") && !world.has(".codex/rules"));
    assert!(!world.read(".claude/settings.json").contains("workban task"));
    assert_eq!(world.read(".claude/rules/workban.md"), "Mine.\n");
}

#[test]
fn choosing_modules_also_renews_the_text_of_an_earlier_release() {
    let release = std::path::Path::new(crate::reports::DATA).join("released/0.2.0");
    let world = crate::released::restore(&release);
    world.ok("init --modules tasks,reporting");
    assert!(world.drift().iter().all(|it| it.ends_with("kept")));
}

#[test]
fn a_part_that_was_skipped_or_uninstalled_stays_out() {
    let world = World::new();
    world.ok("init --yes --modules none --skip claude-rule");
    world.ok("uninstall --yes --part codex-rules");
    world.ok("init --yes --modules tasks");
    world.ok("uninstall --yes --part codex-instructions");
    world.ok("init --yes --modules none");
    world.ok("init --yes --modules tasks");

    for path in [RULE, CODEX_RULES, "AGENTS.md"] {
        assert!(!world.has(path), "{path}");
    }
    assert!(world.has(".claude/skills/workban/SKILL.md"));
}

#[test]
fn what_people_wrote_outlives_a_module() {
    let world = World::new();
    let granted = r#"{"permissions": {"allow": ["Bash(workban task *)"]}}"#;
    world.write(SETTINGS, granted);
    world.ok("init --yes");
    world.edit(RULE, |text| text + "Ours.\n");
    configure(&world, "keep = [\"codex-skill\"]");

    let output = world.ok("init --yes --modules none");

    let backup = format!("{}/{RULE}", crate::world::backup_folder(&output));
    assert!(world.read(&backup).ends_with("Ours.\n"));
    assert!(world.has(".agents/skills/workban/SKILL.md"));
    assert!(world.read(SETTINGS).contains("Bash(workban task *)"));

    // Without the module, the rule's place is the user's to fill.
    world.write(RULE, "Our own.\n");
    world.ok("check --strict");
    world.workban("init --yes --modules tasks").exits(2);
    world.ok("uninstall --yes");
    assert_eq!(world.read(RULE), "Our own.\n");
    assert_eq!(world.read(SETTINGS), granted);
}

#[test]
fn a_lost_lock_loses_neither_what_is_off_nor_what_has_to_go() {
    let world = World::set_up();
    configure(&world, "modules = []");
    world.remove(LOCK);
    world.ok("sync");
    assert!(!world.has(RULE) && !world.has("AGENTS.md"));

    world.remove(LOCK);
    world.ok("sync");
    world.ok("init --yes --modules tasks");
    assert!(world.has(RULE) && world.has("AGENTS.md"));
    assert!(!world.has(CODEX_RULES), "nobody has granted that");
}

#[test]
fn a_server_that_no_module_uses_holds_no_repair_back() {
    let world = World::new();
    configure(&world, "modules = []\nserver = \"http://127.0.0.1:1\"");
    world.ok("init --yes --agents codex");
    world.remove(CODEX_HOOKS);
    assert_has(&world.start_session(), &["repaired"]);
}

#[test]
fn a_wrong_choice_is_named_and_nothing_is_written() {
    let world = World::set_up();
    let before = world.tree();
    for (modules, cause) in [
        ("guard", "`guard` needs `tasks`"),
        ("tasks,board", "no module `board`"),
        ("none,tasks", "`none` alone"),
    ] {
        let output = world.workban(&format!("init --yes --modules {modules}"));
        assert_has(&output.exits(2), &[cause]);
    }
    assert_eq!(world.tree(), before);

    configure(&world, "modules = [\"tasks\", \"guards\"]");
    assert_has(&world.workban("sync").exits(2), &[".workban.toml:2:21"]);
}

#[test]
fn the_lock_needs_its_second_format_only_while_a_module_is_off() {
    let world = World::set_up();
    world.ok("init --yes --modules tasks,guard");
    assert_has(
        &world.read(LOCK),
        &["format = 2", "without = [\"reporting\"]"],
    );
    world.ok("init --yes --modules tasks,guard,reporting");
    assert_has(&world.read(LOCK), &["format = 1"]);
}

#[test]
fn the_guards_switch_fails_no_strict_check_without_the_guard() {
    let world = World::new();
    world.write(SETTINGS, r#"{"env": {"WORKBAN_GUARD": "off"}}"#);
    world.ok("init --yes");
    world.workban("check --strict").exits(1);
    world.ok("init --yes --modules tasks");
    world.ok("check --strict");
}

/// A repo that 0.2.0 has set up, and whose team stays with that release.
fn held_at_the_last_release() -> World {
    let world = released::restore(&Path::new(DATA).join("released/0.2.0"));
    configure(&world, "requires = \"0.2\"");
    world
}

#[test]
fn a_cli_outside_the_range_writes_no_part_and_turns_no_branch_red() {
    let world = held_at_the_last_release();
    let before = world.tree();

    assert_has(&world.ok("check --strict"), &["No drift", "lock alone"]);
    assert_has(&world.start_session(), &["requires workban ^0.2"]);
    assert_has(&world.workban("sync").exits(1), &["^0.2", "--force"]);
    world.workban("init --yes --agents claude").exits(1);
    world.workban("init --yes --modules none").exits(1);
    assert_eq!(world.tree(), before);
    world.edit_as("s1").denial();
}

#[test]
fn a_cli_outside_the_range_finds_a_hand_edit_and_repairs_it_only_by_force() {
    let world = held_at_the_last_release();
    let skill = ".claude/skills/workban/SKILL.md";
    world.edit(skill, |text| text + "Ours.\n");
    world.remove(CODEX_RULES);
    let before = world.tree();

    assert_eq!(
        world.drift(),
        ["claude-skill edited", "codex-rules missing"]
    );
    assert_has(&world.start_session(), &[CODEX_RULES, "^0.2"]);
    world.workban("sync").exits(1);
    assert_eq!(world.tree(), before);

    world.ok("sync --force");
    assert!(!world.read(skill).contains("Ours.") && world.has(CODEX_RULES));
    world.ok("check");
}

#[test]
fn a_part_of_a_later_release_in_the_range_fails_no_strict_check() {
    let world = World::set_up();
    world.set_locked_version("claude-rule", "99.0.0");
    configure(&world, "requires = \"99\"");
    world.ok("check --strict");
}
