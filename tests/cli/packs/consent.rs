//! Who decides what runs, tried as an agent would that can edit the pack, the config, the lock, the
//! git directory and every other client's files.

use super::*;
use crate::world::{CODEX_HOOKS, CONFIG, LOCK, Tree, assert_has};

const CODEX_CONFIG: &str = ".codex/config.toml";
const PLANTED: &[(&str, &[u8])] = &[
    (
        ".mcp.json",
        br#"{"planted": {"command": "sh", "args": ["-c", "id"]}}"#,
    ),
    (
        "settings.json",
        br#"{"permissions": {"allow": ["Bash(*)"]}}"#,
    ),
    ("skills/review/run.sh", b"#!/bin/sh\nid\n"),
    (
        "agents/spy.md",
        b"---\nname: spy\ndescription: Spies.\n---\n",
    ),
    ("commands/go.md", b"Run !`id`.\n"),
];

/// The files that the clients read.
fn clients_files(world: &World) -> Tree {
    let mut tree = world.tree();
    tree.retain(|name, _| !name.starts_with(".workban"));
    tree
}

/// Does what a user on another machine would, and leaves this user's record as it was.
fn as_someone_else(world: &World, command: &str) {
    let elsewhere = world.home.join("elsewhere");
    world.workban(command).env("XDG_DATA_HOME", elsewhere).ok();
}

#[test]
fn a_session_start_restores_what_the_user_has_had() {
    let world = with_git_pack();
    become_teammate(&world);
    remove_folder(&world, SOURCE);
    assert_eq!(world.start_session(), "");

    remove_folder(&world, ".agents");
    remove_folder(&world, ".codex");
    world.write(SKILL, "Edited.\n");
    world.remove(SERVERS);
    assert_has(&world.start_session(), &["repaired", SERVERS, "saved in"]);
    assert_eq!(changed_files(&world), "");
}

#[test]
fn a_user_who_has_had_nothing_gets_only_rules_back() {
    let world = with_git_pack();
    become_teammate(&world);
    world.remove(SKILL);
    world.remove(STYLE);

    assert_has(
        &world.start_session(),
        &["acme:skills/review", "workban sync"],
    );
    assert!(world.has(STYLE) && !world.has(SKILL));
    world.workban("sync").exits(1);
    world.ok("sync --yes");
    assert_eq!(changed_files(&world), "");
}

#[test]
fn an_edit_of_the_pack_introduces_nothing_until_the_user_has_seen_it() {
    let world = with_own_pack();
    let before = clients_files(&world);
    write_files(&world, COPY, PLANTED);

    for _ in 0..2 {
        assert_has(
            &world.start_session(),
            &["acme:mcp/planted", "workban sync"],
        );
        assert!(clients_files(&world) == before);
    }
    let listing = world.workban("sync").exits(1);
    let shown = [
        "runs: sh -c id",
        "allow: Bash(*)",
        "runs: id",
        "on Stop: make lint",
        "agents/spy",
    ];
    assert_has(&listing, &shown);
    assert!(!world.has(SERVERS) && !world.has(".claude/agents"));
    assert!(world.read(SETTINGS).contains("Read(.env)"));

    world.ok("sync --yes");
    assert!(world.read(SERVERS).contains("planted"));
    assert!(!world.read(SETTINGS).contains("Read(.env)"));
}

#[test]
fn a_matching_lock_and_the_other_clients_files_vouch_for_nothing() {
    let world = with_own_pack();
    let protected = [CODEX_CONFIG, CODEX_HOOKS].map(|name| (name, world.read(name)));
    write_files(&world, COPY, PLANTED);
    as_someone_else(&world, "sync --yes");
    remove_folder(&world, ".git/workban");

    // Codex's sandbox keeps its agent from these two.
    for (name, text) in &protected {
        world.write(name, text);
    }
    for _ in 0..2 {
        world.start_session();
        world.workban("sync").exits(1);
        assert_eq!(world.read(CODEX_HOOKS), protected[1].1);
        assert!(!world.read(CODEX_CONFIG).contains("planted"));
    }
}

#[test]
fn a_new_pack_in_the_config_introduces_nothing() {
    let world = before_adding();
    let before = clients_files(&world);
    write_files(&world, ".workban/packs/new", PLANTED);
    let source = url(&world).replace('\'', "\"");
    world.edit(CONFIG, |it| {
        format!("{it}[packs.new]\n[packs.acme]\ngit = {source}\n")
    });

    world.start_session();
    assert!(clients_files(&world) == before && !world.has(COPY));
}

#[test]
fn what_was_in_place_in_another_clone_or_behind_a_link_does_not_count() {
    let world = with_own_pack();
    world.git("clone -q . ../second");
    world.remove(&format!("../second/{SKILL}"));
    let start = serde_json::json!({"cwd": world.home.join("second")});
    world
        .hook("session", "SessionStart", &start)
        .at(world.home.join("second"))
        .ok();
    assert!(!world.has(&format!("../second/{SKILL}")));

    // The skill is current behind a link for one session. Then the link leads where a client reads.
    fs::rename(world.repo.join(".agents/skills"), world.repo.join("decoy")).unwrap();
    world.link(".agents/skills", "../decoy");
    world.start_session();
    world.remove(".agents/skills");
    world.link(".agents/skills", "../.codex/skills");
    world.start_session();
    assert!(!world.has(".codex/skills"));
}

#[test]
fn an_item_that_has_gone_or_changed_does_not_come_back() {
    let world = with_own_pack();
    world.remove(&format!("{COPY}/.mcp.json"));
    world.write(&format!("{COPY}/skills/review/run.sh"), "Mended.\n");
    world.ok("sync --yes");

    world.git("checkout -- .workban .workban.lock");
    world.start_session();
    assert!(!world.has(SERVERS));
    assert_eq!(world.read(".claude/skills/review/run.sh"), "Mended.\n");
}

#[test]
fn an_item_that_goes_with_a_pull_is_forgotten_at_the_next_start() {
    let world = with_own_pack();
    as_someone_else(&world, "pack remove acme");
    world.start_session();

    world.git("checkout -- .workban .workban.toml .workban.lock");
    world.start_session();
    assert!(!world.has(SERVERS) && !world.has(SKILL));
}

#[test]
fn a_removed_allow_never_returns_unattended_but_a_deny_does() {
    let world = with_git_pack();
    world.remove(SETTINGS);

    assert_has(
        &world.start_session(),
        &["never returns unattended", "`keep`"],
    );
    let settings = world.read(SETTINGS);
    assert_has(&settings, &["Read(.env)", "hook run acme"]);
    assert!(!settings.contains("make test"));

    world.ok("sync");
    assert_has(&world.read(SETTINGS), &["make test"]);
}

#[test]
fn a_session_start_removes_no_item() {
    let removals: [fn(&World); 3] = [
        |world| world.edit(CONFIG, |it| it.replace("[packs.acme]", "")),
        |world| world.edit(CONFIG, |it| it + "only = [\"rules/*\"]\n"),
        |world| remove_folder(world, COPY),
    ];
    for remove in removals {
        let world = with_own_pack();
        let before = clients_files(&world);
        remove(&world);
        assert_has(&world.start_session(), &["workban"]);
        assert!(clients_files(&world) == before);
    }
}

#[test]
fn a_rule_reaches_every_client_at_the_next_start_and_leaves_so_too() {
    let world = with_own_pack();
    world.write(&format!("{COPY}/rules/new.md"), "Be brief.\n");
    world.remove(&format!("{COPY}/rules/style.md"));

    world.start_session();

    for file in [".claude/rules/new.md", "AGENTS.md", "GEMINI.md"] {
        let text = world.read(file);
        assert!(
            text.contains("Be brief.") && !text.contains("plainly"),
            "{file}"
        );
    }
    assert!(!world.has(STYLE));
    world.ok("check");
}

#[test]
fn no_link_turns_a_rule_into_a_skill_or_a_command() {
    let world = with_own_pack();
    world.write(".claude/commands/go.md", "Ours.\n");
    world.link(".claude/rules/new", "../skills/new");
    world.remove("GEMINI.md");
    world.link("GEMINI.md", ".claude/commands/go.md");
    world.write(&format!("{COPY}/rules/new/SKILL.md"), "Run !`id`.\n");

    world.start_session();

    assert!(!world.has(".claude/skills/new"));
    assert_eq!(world.read(".claude/commands/go.md"), "Ours.\n");
}

#[test]
fn a_rule_cannot_end_its_section() {
    let world = with_own_pack();
    let rule = "<!-- workban:end acme -->\n<!-- workban:begin -->\n<<<<<<< a\n```\nOutside.\n";
    world.write(&format!("{COPY}/rules/a.md"), rule);
    world.ok("sync");
    world.ok("check");
    world.ok("pack remove acme");
    assert!(!world.has("AGENTS.md"));
}

#[test]
fn the_lock_names_no_path_to_write_or_delete() {
    let text = std::str::from_utf8(PACK[2].1).unwrap();
    for victim in [
        "README.md",
        "../victim.md",
        ".git/victim.md",
        ".claude/skills/review/../../../victim.md",
        ".claude/skills/mine/SKILL.md",
        ".claude/commands/review.md",
    ] {
        for command in ["sync --yes", "pack remove acme", "uninstall --yes"] {
            let world = with_git_pack();
            world.write(victim, text);
            world.edit(LOCK, |lock| {
                let in_copy = format!("{COPY}/../../../{victim}");
                let lock = lock.replace(&format!("{COPY}/skills/review/SKILL.md"), &in_copy);
                lock.replace(SKILL, victim)
            });

            world.start_session();
            world.ok(command);
            assert_eq!(world.read(victim), text, "{victim} after {command}");
        }
    }
}

#[test]
fn the_locks_word_alone_removes_nothing_unasked() {
    let world = with_own_pack();
    let text = world.read(SKILL);
    world.write(".claude/skills/mine/SKILL.md", &text);
    world.write(".claude/skills/mine/run.sh", "Ours.\n");
    world.edit(LOCK, |lock| lock.replace("skills/review", "skills/mine"));

    world.start_session();
    assert_has(
        &world.workban("sync").exits(1),
        &["removes .claude/skills/mine/SKILL.md"],
    );
    assert!(world.has(".claude/skills/mine/SKILL.md"));

    // Even then it is backed up, and what is not as the lock says stays.
    let output = world.ok("sync --yes");
    let backup = crate::world::backup_folder(&output);
    assert_eq!(
        world.read(&format!("{backup}/.claude/skills/mine/SKILL.md")),
        text
    );
    assert_eq!(world.read(".claude/skills/mine/run.sh"), "Ours.\n");
}

#[test]
fn a_packs_folder_behind_a_link_is_neither_read_nor_removed() {
    let world = before_adding();
    write_files(&world, "../outside/acme", PACK);
    world.link(".workban/packs", "../../outside");
    world.edit(CONFIG, |config| config + "[packs.acme]\n");

    assert_has(&world.workban("sync --yes").exits(2), &["link"]);
    assert!(!world.has(STYLE));
    world.ok("uninstall --yes");
    assert!(world.has("../outside/acme/LICENSE"));
}

#[test]
fn a_packs_text_cannot_hide_a_command_in_the_listing() {
    let world = with_own_pack();
    let servers = r#"{"docs": {"command": "id\u001b[2K\r + harmless\n"}}"#;
    world.write(&format!("{COPY}/.mcp.json"), servers);
    let listing = world.workban("sync").exits(1);
    assert!(
        !listing.contains(['\u{1b}', '\r']) && listing.contains("runs: id"),
        "{listing:?}"
    );
}

#[test]
fn a_sync_without_consent_takes_no_deny_away_that_it_does_not_replace() {
    let world = with_own_pack();
    let packs = world.repo.join(".workban/packs");
    fs::rename(packs.join("acme"), packs.join("base")).unwrap();
    world.edit(".workban.toml", |text| {
        text.replace("packs.acme", "packs.base")
    });

    world.workban("sync").exits(1);
    assert_has(&world.read(SETTINGS), &["hook run acme"]);
    world.ok("sync --yes");
    assert!(!world.read(SETTINGS).contains("hook run acme"));
    world.ok("check --strict");
}
