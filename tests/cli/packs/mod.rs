//! A team's own packs, from adding to removing.

mod consent;
mod drift;
mod life;
mod private;
mod refusals;
mod sources;
mod user;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::world::{SETTINGS, World};

pub const COPY: &str = ".workban/packs/acme";
/// The pack's own repo, as seen from the test's.
pub const SOURCE: &str = "../acme";
pub const SKILL: &str = ".claude/skills/review/SKILL.md";
pub const SERVERS: &str = ".mcp.json";
const STYLE: &str = ".claude/rules/style.md";
const ALL_AGENTS: &str = "--agents claude,codex,gemini,copilot,opencode";

pub const PACK: &[(&str, &[u8])] = &[
    ("LICENSE", b"Use it.\n"),
    ("rules/style.md", b"# Style\n\nName things plainly.\n"),
    (
        "skills/review/SKILL.md",
        b"---\nname: review\ndescription: Review a change.\n---\n\nRead the diff.\n",
    ),
    ("skills/review/run.sh", b"#!/bin/sh\necho reviewed\n"),
    ("skills/review/logo.png", b"\x89PNG\r\n\x1a\n\x00\xff"),
    (
        "hooks/hooks.json",
        br#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make lint"}]}]}}"#,
    ),
    (
        ".mcp.json",
        br#"{"docs": {"command": "docs-server", "args": ["--quiet"]}}"#,
    ),
    (
        "settings.json",
        br#"{"permissions": {"allow": ["Bash(make test)"], "deny": ["Read(.env)"]}}"#,
    ),
];

/// Writes `files` into `folder`. One that starts with `#!` becomes executable.
pub fn write_files(world: &World, folder: &str, files: &[(&str, &[u8])]) {
    for (name, content) in files {
        let name = format!("{folder}/{name}");
        world.write(&name, content);
        if content.starts_with(b"#!") {
            let mode = fs::Permissions::from_mode(0o755);
            fs::set_permissions(world.repo.join(name), mode).unwrap();
        }
    }
}

/// Commits `files` to the pack's own repo under a tag.
pub fn publish(world: &World, files: &[(&str, &[u8])], tag: &str) {
    if !world.has(&format!("{SOURCE}/.git")) {
        world.git(&format!("init -q -b main {SOURCE}"));
    }
    write_files(world, SOURCE, files);
    for command in [
        "add -A",
        "commit -q --allow-empty -m Work",
        &format!("tag {tag}"),
    ] {
        world.git(&format!("-C {SOURCE} {command}"));
    }
}

/// Returns the URL of the pack's own repo, in quotes.
pub fn url(world: &World) -> String {
    format!("'file://{}/acme'", world.home.display()).replace(' ', "%20")
}

pub fn write_foreign_files(world: &World) {
    world.write(
        SETTINGS,
        "{\r\n\t\"permissions\": {\"deny\": [\"Read(keys/**)\"]}\r\n}",
    );
    world.write(
        SERVERS,
        "{\"mcpServers\":{\"mine\":{\"command\":\"./mine\"}}}",
    );
    world.write(".codex/config.toml", "model   = 'x'  # pinned\n");
    world.write("AGENTS.md", "# Shop\r\n\r\n* keep   this\r\n");
    world.write(".claude/skills/mine/SKILL.md", "Ours.\n");
}

/// A repo for all agents, without modules, whose pack is published and not added yet.
fn before_adding() -> World {
    let world = World::new();
    world.ok(&format!("init --yes --modules none {ALL_AGENTS}"));
    publish(&world, PACK, "v1.0.0");
    world
}

fn with_git_pack() -> World {
    let world = before_adding();
    world.ok(&format!("pack add {} --version ^1 --yes", url(&world)));
    world.commit();
    world
}

/// The same, with the pack as the team's own to edit.
fn with_own_pack() -> World {
    let world = before_adding();
    world.ok(&format!("pack add {SOURCE} --yes"));
    world.commit();
    world
}

/// Makes the user one who has never had anything in place, as a teammate with a new clone is.
fn become_teammate(world: &World) {
    fs::remove_dir_all(world.home.join(".local")).unwrap();
}

fn remove_folder(world: &World, name: &str) {
    fs::remove_dir_all(world.repo.join(name)).unwrap();
}

fn changed_files(world: &World) -> String {
    world.git("status --porcelain")
}

fn listed(world: &World) -> Value {
    world.workban("pack list --json").run().json()["packs"][0].clone()
}
