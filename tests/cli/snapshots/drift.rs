//! `check`, `sync` and the repair at SessionStart, for each status of a part and of the lock.

use serde_json::json;

use super::terminal::Terminal;
use crate::world::{CODEX_HOOKS, CODEX_RULES, CONFIG, LOCK, RULE, SETTINGS, World};

fn with_edited_rule() -> World {
    let world = World::set_up();
    world.edit(RULE, |text| text + "Ours.\n");
    world
}

/// Shows a repo to each command that reads the plan, and ends with a repair.
fn check_and_sync(world: &World) -> Terminal<'_> {
    let mut terminal = Terminal::new(world);
    terminal.run("check");
    terminal.run("check --format json");
    terminal.run("check --format github");
    terminal.run("sync --dry-run");
    terminal.run("sync");
    terminal.run("check");
    terminal
}

fn start_session(terminal: &mut Terminal, world: &World) {
    terminal.call(world.hook("session", "SessionStart", &json!({})));
}

#[test]
fn current() {
    check_and_sync(&World::set_up()).assert_snapshot("drift_current");
}

#[test]
fn edited() {
    let world = with_edited_rule();
    world.edit(CODEX_HOOKS, |text| text.replacen(": 10", ": 9", 1));
    let mut terminal = check_and_sync(&world);
    terminal.note("The rule is edited again.");
    world.edit(RULE, |text| text + "Ours.\n");
    terminal.call(world.workban("check").env("CLICOLOR_FORCE", "1"));
    terminal.assert_snapshot("drift_edited");
}

#[test]
fn missing() {
    let world = World::set_up();
    world.remove(CODEX_RULES);
    check_and_sync(&world).assert_snapshot("drift_missing");
}

#[test]
fn missing_and_ignored() {
    let world = World::set_up();
    world.remove(CODEX_RULES);
    world.write(".gitignore", ".codex/\n");
    check_and_sync(&world).assert_snapshot("drift_ignored");
}

#[test]
fn outdated() {
    let world = World::set_up();
    world.set_locked_version("claude-rule", "0.0.1");
    check_and_sync(&world).assert_snapshot("drift_outdated");
}

#[test]
fn newer() {
    let world = with_edited_rule();
    world.set_locked_version("claude-rule", "999.0.0");
    let mut terminal = check_and_sync(&world);
    start_session(&mut terminal, &world);
    terminal.run("sync --force");
    terminal.assert_snapshot("drift_newer");
}

#[test]
fn kept() {
    let world = with_edited_rule();
    world.write(CONFIG, "project = 'shop'\nkeep = ['claude-rule']\n");
    check_and_sync(&world).assert_snapshot("drift_kept");
}

#[test]
fn blocked() {
    let world = with_edited_rule();
    world.write(CODEX_HOOKS, "{\n  oops\n}");
    world.write("AGENTS.md", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n");
    let mut terminal = check_and_sync(&world);
    start_session(&mut terminal, &world);
    terminal.assert_snapshot("drift_blocked");
}

#[test]
fn lost_lock() {
    let world = World::new();
    world.ok("init --agents claude --skip claude-skill");
    world.remove(LOCK);
    check_and_sync(&world).assert_snapshot("drift_lock_lost");
}

#[test]
fn unusual_locks() {
    let world = World::new();
    world.ok("init --agents claude --skip claude-skill --skip claude-hooks");
    let lock = world.read(LOCK);
    let mut terminal = Terminal::new(&world);
    for (situation, text) in [
        (
            "The lock has merge conflicts.",
            format!("<<<<<<< HEAD\n{lock}=======\n{lock}>>>>>>> topic\n"),
        ),
        (
            "The lock has a part of a later release.",
            format!("{lock}\n[parts.future]\nversion = \"9.0.0\"\n"),
        ),
        (
            "The lock has a later format.",
            lock.replace("format = 1", "format = 3"),
        ),
        ("The lock is not TOML.", "= oops\n".to_owned()),
    ] {
        terminal.note(situation);
        world.write(LOCK, text);
        terminal.run("check");
        start_session(&mut terminal, &world);
        terminal.run("sync");
    }
    terminal.assert_snapshot("drift_lock_unusual");
}

#[test]
fn session_repairs() {
    let world = with_edited_rule();
    world.remove(CODEX_HOOKS);
    let mut terminal = Terminal::new(&world);
    terminal.note("The rule is edited, and Codex's hooks are gone.");
    start_session(&mut terminal, &world);
    start_session(&mut terminal, &world);
    terminal.note("AGENTS.md is gone.");
    world.remove("AGENTS.md");
    terminal.call(world.hook("session --agent codex", "SessionStart", &json!({})));
    terminal.assert_snapshot("hook_session_repair");
}

#[test]
fn session_only_hints() {
    let world = with_edited_rule();
    let mut terminal = Terminal::new(&world);
    let user_config = "../.config/workban/config.toml";

    terminal.note("The rule is edited, and the repo turns auto_update off.");
    world.write(CONFIG, "project = 'shop'\nauto_update = false\n");
    start_session(&mut terminal, &world);
    world.write(CONFIG, "project = 'shop'\n");

    terminal.note("The user turns auto_update off.");
    world.write(user_config, "auto_update = false\n");
    start_session(&mut terminal, &world);

    terminal.note("The user's config is not TOML.");
    world.write(user_config, "auto_update = no\n");
    start_session(&mut terminal, &world);
    world.remove(user_config);

    terminal.note("A merge is under way.");
    world.write(".git/MERGE_HEAD", "");
    start_session(&mut terminal, &world);
    world.remove(".git/MERGE_HEAD");

    terminal.note("The lock is lost.");
    world.remove(LOCK);
    start_session(&mut terminal, &world);
    world.ok("sync");

    terminal.note("After a sync, both permissions are revoked.");
    world.write(CODEX_RULES, "# revoked\n");
    world.edit(SETTINGS, |text| {
        text.replace("\"Bash(workban task *)\"", "")
    });
    start_session(&mut terminal, &world);
    terminal.assert_snapshot("hook_session_hints");
}
