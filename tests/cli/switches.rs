//! `check --strict` fails on the shared settings that turn hooks or the guard off.

use serde_json::{Value, json};

use crate::world::{CODEX_HOOKS, CONFIG, SETTINGS, World, assert_has};

const LOCAL: &str = ".claude/settings.local.json";
const GEMINI: &str = ".gemini/settings.json";
const CODEX_CONFIG: &str = ".codex/config.toml";
const DISABLE_ALL: &str = r#"{"disableAllHooks": true}"#;

fn with_all_agents() -> World {
    let world = World::new();
    world.ok("init --yes --agents claude,codex,gemini,copilot");
    world.commit();
    world
}

fn set(world: &World, file: &str, key: &str, value: Value) {
    world.edit(file, |text| {
        let mut settings: Value = serde_json::from_str(&text).unwrap();
        settings[key] = value;
        settings.to_string()
    });
}

/// Expects that only the strict check fails, and then restores the last commit.
fn assert_fails_strictly(world: &World, pieces: &[&str]) {
    world.ok("check");
    assert_has(&world.workban("check --strict").exits(1), pieces);
    world.git("reset -q --hard");
    world.git("clean -qfd");
}

#[test]
fn each_clients_switches_fail_the_strict_check() {
    let world = with_all_agents();
    world.ok("check --strict");

    let guard = "workban hook guard --agent gemini; exit 0";
    for (file, key, value) in [
        (SETTINGS, "disableAllHooks", json!(true)),
        (SETTINGS, "env", json!({"WORKBAN_GUARD": "OFF"})),
        (SETTINGS, "cleanupPeriodDays", json!("30")),
        (CODEX_HOOKS, "version", json!(1)),
        (GEMINI, "hooksConfig", json!({"enabled": false})),
        (GEMINI, "hooksConfig", json!({"disabled": [guard]})),
    ] {
        set(&world, file, key, value);
        assert_fails_strictly(&world, &[file, key]);
    }

    for (file, text) in [
        (CODEX_CONFIG, "[features]\r\nhooks = false\r\n"),
        (CODEX_CONFIG, "\u{feff}features = { codex_hooks = false }"),
        (".gemini/.env", "export WORKBAN_GUARD='off' # why\n"),
        (".github/copilot/settings.json", DISABLE_ALL),
    ] {
        world.write(file, text);
        assert_fails_strictly(&world, &[file, "off"]);
    }

    world.write(LOCAL, DISABLE_ALL);
    world.git(&format!("add --force {LOCAL}"));
    assert_fails_strictly(&world, &[LOCAL]);
}

#[test]
fn a_handler_that_opens_the_guard_fails_it_even_in_a_kept_part() {
    let world = with_all_agents();
    let keep = "keep = ['claude-hooks', 'codex-hooks', 'gemini-hooks', 'copilot-hooks']";
    world.write(CONFIG, format!("project = 'shop'\n{keep}\n"));
    world.commit();

    for file in [SETTINGS, CODEX_HOOKS, GEMINI, ".github/hooks/workban.json"] {
        world.edit(file, |text| {
            text.replace("workban hook guard", "WORKBAN_GUARD=off workban hook guard")
        });
        assert_fails_strictly(&world, &[file, "WORKBAN_GUARD=off in a handler"]);
    }
}

#[test]
fn every_format_names_the_file() {
    let world = World::set_up();
    world.write(CODEX_CONFIG, "features.hooks = false\n");

    let message = ".codex/config.toml turns Codex's hooks off";
    for scope in ["", "--recursive"] {
        let check = |format| world.workban(&format!("check --strict {scope} --format {format}"));
        assert_has(&check("text").exits(1), &[message]);
        assert_has(&check("json").exits(1), &["faults", message]);
        assert_has(&check("github").exits(1), &[".codex/config.toml,title="]);
    }
}

#[test]
fn what_the_team_does_not_share_or_use_passes() {
    let world = World::set_up();
    world.write(".gitignore", format!("{CODEX_CONFIG}\n"));
    world.write(CODEX_CONFIG, "features.hooks = false\n");
    world.write(LOCAL, DISABLE_ALL);
    world.write("../.claude/settings.json", DISABLE_ALL);
    world.write(GEMINI, r#"{"hooksConfig": {"enabled": false}}"#);
    set(&world, SETTINGS, "disableAllHooks", json!(false));

    let check = world.workban("check --strict");
    check.env("WORKBAN_GUARD", "off").ok();
}

#[test]
fn a_repo_without_hooks_may_not_turn_the_users_off() {
    let world = World::new();
    world.ok("init --yes --no-agents");
    world.write(SETTINGS, DISABLE_ALL);
    assert_has(&world.workban("check --strict").exits(1), &[SETTINGS]);
}
