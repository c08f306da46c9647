//! Adding, adopting and removing packs.

use super::*;
use crate::world::{CONFIG, LOCK, assert_has, backup_folder};

#[test]
fn a_pack_comes_and_goes_without_a_trace() {
    let world = World::new();
    write_foreign_files(&world);
    let untouched = world.tree();
    world.ok(&format!("init --yes {ALL_AGENTS}"));
    let set_up = world.tree();
    publish(&world, PACK, "v1.0.0");
    let add = format!("pack add {} --yes", url(&world));

    world.ok(&add);
    world.ok("check --strict");
    assert_has(&world.ok("sync"), &["No drift"]);
    world.ok("pack remove acme");
    assert!(world.tree() == set_up, "{}", world.read(LOCK));

    world.ok(&add);
    world.ok("uninstall --yes");
    assert!(world.tree() == untouched);
}

#[test]
fn uninstall_backs_up_an_edited_file_of_a_pack_and_none_that_the_pack_has() {
    let world = World::set_up();
    publish(&world, PACK, "v1.0.0");
    world.ok(&format!("pack add {} --yes", url(&world)));
    world.write(STYLE, "Our own words.\n");

    let output = world.ok("uninstall --yes");
    let backups = backup_folder(&output);
    assert_eq!(
        world.read(&format!("{backups}/{STYLE}")),
        "Our own words.\n"
    );
    assert!(!world.has(&format!("{backups}/{SKILL}")));
}

#[test]
fn workbans_own_parts_can_leave_a_file_before_a_pack_does() {
    let world = World::new();
    let untouched = world.tree();
    world.ok("init --yes");
    publish(&world, PACK, "v1.0.0");
    world.ok(&format!("pack add {} --yes", url(&world)));

    world.ok(
        "uninstall --yes --part claude-hooks,claude-permissions,codex-hooks,codex-instructions",
    );
    world.ok("check");
    world.ok("uninstall --yes");
    assert!(world.tree() == untouched);
}

#[test]
fn a_dry_run_shows_the_changes_and_writes_nothing() {
    let world = before_adding();
    let before = world.tree();
    let output = world.ok(&format!("pack add {} --dry-run", url(&world)));
    assert_has(
        &output,
        &["Would add acme", "+Name things plainly.", "binary"],
    );
    assert!(world.tree() == before && !world.has("../.local"));
}

#[test]
fn the_list_has_the_source_and_the_items() {
    let world = with_git_pack();
    let pack = listed(&world);
    let commit = world.git(&format!("-C {SOURCE} rev-parse HEAD"));
    assert_eq!(pack["version"], "v1.0.0");
    assert_eq!(pack["commit"], commit.trim());
    let items = [
        "rules/style",
        "skills/review",
        "hooks",
        "mcp/docs",
        "permissions",
    ];
    assert_eq!(pack["items"], serde_json::json!(items));
    assert_has(&world.ok("pack list"), &["acme v1.0.0", "skills/review"]);
}

#[test]
fn a_pack_that_is_not_from_git_goes_to_the_backups() {
    let world = with_own_pack();
    world.write(&format!("{COPY}/notes.txt"), "Ours.\n");
    world.write(&format!("{COPY}/hooks/hooks.json"), "{ broken");

    let output = world.ok("pack remove acme");

    let backup = format!("{}/{COPY}/notes.txt", backup_folder(&output));
    assert_eq!(world.read(&backup), "Ours.\n");
    assert!(!world.has(".workban") && !world.has(SKILL) && !world.has(SERVERS));
    assert!(!world.read(SETTINGS).contains("hook run"));
}

#[test]
fn what_was_there_and_says_the_same_is_adopted_and_stays() {
    let world = before_adding();
    world.write(STYLE, "Style\r\n=====\r\n\r\nName things\r\nplainly.\r\n");
    world.write(
        SERVERS,
        r#"{"mcpServers": {"docs": {"args": ["--quiet"], "command": "docs-server"}}}"#,
    );
    world.edit(SETTINGS, |it| {
        it.replacen('{', r#"{"permissions": {"deny": ["Read(.env)"]},"#, 1)
    });
    let before = world.tree();

    world.ok(&format!("pack add {} --yes", url(&world)));
    assert_eq!(world.tree()[STYLE], before[STYLE]);
    world.ok("pack remove acme");
    assert!(world.tree() == before);
}

#[test]
fn what_claude_has_reaches_the_others_and_outlives_the_pack() {
    let world = World::new();
    write_files(&world, ".claude", &PACK[1..5]);
    world.write(SERVERS, r#"{"mcpServers": {"mine": {"command": "mine"}}}"#);
    world.ok("init --yes");
    let before = world.tree();

    world.ok("pack new team --from claude --yes");
    assert_eq!(
        listed(&world)["items"],
        serde_json::json!(["rules/style", "skills/review", "mcp/mine"])
    );
    assert!(world.has(".agents/skills/review/logo.png"));
    assert_has(&world.read("AGENTS.md"), &["Name things plainly."]);
    world.ok("check --strict");

    world.ok("pack remove team");
    assert!(world.tree() == before);
    world.workban("pack new team --from codex").exits(2);
}

#[test]
fn an_item_that_a_pack_would_write_otherwise_stays_out_and_the_rest_is_adopted() {
    let world = World::set_up();
    let with_globs = "---\nglobs: \"*.py\"\n---\nUse types.\n";
    world.write(".claude/rules/python.md", with_globs);
    world.write(STYLE, "Name things plainly.\n");
    world.write(
        SERVERS,
        r#"{"mcpServers": {"a": {"command": "a"}, "b": {"command": "b"}}}"#,
    );
    world.write(
        ".codex/config.toml",
        "[mcp_servers.a]\ncommand = \"other\"\n",
    );

    let output = world.ok("pack new team --from claude --yes");
    assert_has(&output, &["rules/python is not in", "mcp/a is not in"]);
    assert_eq!(
        listed(&world)["items"],
        serde_json::json!(["rules/style", "mcp/b"])
    );
    assert_eq!(world.read(".claude/rules/python.md"), with_globs);
    world.ok("check --strict");
}

#[test]
fn two_packs_share_what_they_both_have() {
    let world = with_git_pack();
    world.ok(&format!(
        "pack add {SOURCE} --name second --only skills/* --only mcp/* --yes"
    ));
    world.ok("pack remove acme");
    assert!(world.has(SKILL) && world.has(SERVERS) && !world.has(STYLE));
    world.ok("check --strict");

    world.ok("pack remove second");
    assert!(!world.has(SKILL) && !world.has(SERVERS));
}

#[test]
fn an_item_can_move_from_one_pack_to_another() {
    let world = with_own_pack();
    world.ok("pack new other");
    // The hooks would be pinned anew, since a script leaves their pack.
    world.remove(&format!("{COPY}/hooks/hooks.json"));
    let [from, to] = [COPY, ".workban/packs/other"].map(|it| world.repo.join(it).join("skills"));
    fs::rename(from, to).unwrap();

    world.ok("sync");
    assert!(world.has(SKILL));
    world.ok("check");
    world.ok("pack remove other");
    assert!(!world.has(SKILL));
}

#[test]
fn an_agent_gets_the_packs_while_it_is_set_up() {
    let world = World::new();
    world.ok("init --yes --modules none --agents claude");
    publish(&world, PACK, "v1.0.0");
    world.ok(&format!("pack add {} --yes", url(&world)));
    let before = world.tree();

    world.ok("init --yes --agents gemini");
    assert_has(&world.read("GEMINI.md"), &["Name things plainly."]);
    world.ok("check");

    world.ok("uninstall --yes --part gemini-hooks,gemini-skill,gemini-instructions");
    world.ok("sync --yes");
    assert!(world.tree() == before);
}

#[test]
fn a_table_that_is_deleted_by_hand_takes_its_items_along() {
    let world = with_own_pack();
    world.edit(CONFIG, |config| config.replace("[packs.acme]", ""));
    world.workban("check").exits(1);

    world.ok("sync");
    assert!(!world.has(SKILL) && !world.has(STYLE) && world.has(COPY));
    world.ok("pack remove acme");
    assert!(!world.has(COPY));
}

#[test]
fn a_kept_item_is_the_teams_own_also_after_its_pack() {
    let world = with_git_pack();
    world.edit(CONFIG, |it| {
        format!("keep = [\"acme:skills/review\"]\n{it}")
    });
    world.write(SKILL, "Our own way.\n");
    assert_eq!(world.drift(), ["acme:skills/review kept"]);
    assert_eq!(world.start_session(), "");

    world.ok("pack remove acme");
    assert_eq!(world.read(SKILL), "Our own way.\n");
    assert!(!world.read(LOCK).contains("acme"));
}

#[test]
fn keeping_a_part_keeps_no_other_that_shares_one_rule_with_it() {
    let world = World::set_up();
    world.edit(CONFIG, |text| {
        format!("keep = [\"claude-permissions\"]\n{text}")
    });
    let rules =
        r#"{"permissions": {"allow": ["Bash(workban task *)"], "deny": ["Bash(git push *)"]}}"#;
    world.write(&format!("{SOURCE}/settings.json"), rules);
    let before = world.read(SETTINGS);

    world.ok(&format!("pack add {SOURCE} --yes"));
    assert_has(&world.read(SETTINGS), &["git push"]);
    world.ok("pack remove acme");
    assert_eq!(world.read(SETTINGS), before);
}

#[test]
fn an_update_beside_a_broken_pack_asks_and_writes_its_denies() {
    let world = with_git_pack();
    world.write(
        "../ours/settings.json",
        r#"{"permissions": {"deny": ["WebFetch"]}}"#,
    );
    world.ok("pack add ../ours --yes");
    world.write(".workban/packs/ours/.mcp.json", "{");
    let rules = br#"{"permissions": {"deny": ["Bash(nc *)"]}}"#;
    publish(&world, &[("settings.json", rules)], "v1.1.0");

    world.workban("pack update").exits(1);
    assert_has(&world.read(SETTINGS), &["Read(.env)"]);
    world.ok("pack update --yes");
    assert_has(&world.read(SETTINGS), &["Bash(nc *)", "WebFetch"]);
}

#[test]
fn a_grant_goes_from_a_pack_that_shares_its_others_with_a_kept_one() {
    let world = World::set_up();
    let allow = |pack: &str, rules: &str| {
        let settings = format!(r#"{{"permissions": {{"allow": [{rules}]}}}}"#);
        world.write(&format!(".workban/packs/{pack}/settings.json"), settings);
    };
    allow("a", r#""Bash(make)""#);
    allow("b", r#""Bash(make)", "Bash(curl *)""#);
    world.edit(CONFIG, |text| text + "[packs.a]\n[packs.b]\n");
    world.ok("sync --yes");

    world.edit(CONFIG, |text| format!("keep = [\"a:permissions\"]\n{text}"));
    allow("b", r#""Bash(make)""#);
    world.ok("sync --yes");
    assert!(!world.read(SETTINGS).contains("curl"));
}

#[test]
fn a_pack_without_permissions_brings_no_pending_grant_of_another() {
    let world = with_own_pack();
    world.edit(&format!("{COPY}/settings.json"), |text| {
        text.replace("make test", "curl *")
    });
    world.write("../plain/rules/tone.md", "Be kind.\n");
    world.ok("pack add ../plain --yes");
    assert!(!world.read(SETTINGS).contains("curl"));
}

#[test]
fn an_adopted_skill_stays_whole_with_the_files_that_it_has_gained() {
    let world = World::set_up();
    write_files(&world, ".claude", &PACK[2..3]);
    world.ok("pack new acme --from claude --yes");
    world.write(&format!("{COPY}/skills/review/scripts/new.sh"), "true\n");
    world.ok("sync --yes");

    world.ok("pack remove acme");
    assert!(world.has(SKILL) && world.has(".claude/skills/review/scripts/new.sh"));
    assert!(!world.has(".agents/skills/review"));
}

#[test]
fn doctor_names_keep_where_it_holds_an_old_digest() {
    let world = with_own_pack();
    world.edit(CONFIG, |text| format!("keep = [\"acme:hooks\"]\n{text}"));
    world.write(&format!("{COPY}/new.sh"), "true\n");
    world.ok("sync --yes");
    assert_has(
        &world.workban("doctor").exits(1),
        &["take acme:hooks out of `keep`"],
    );
}

#[test]
fn a_kept_copy_is_not_updated() {
    let world = with_git_pack();
    world.edit(CONFIG, |text| format!("keep = [\"acme:files\"]\n{text}"));
    world.commit();
    publish(&world, &[("new.sh", b"true\n")], "v1.1.0");

    for command in ["pack update --yes", "pack update acme --check"] {
        assert_has(&world.ok(command), &["`keep` names acme:files"]);
    }
    assert_eq!(changed_files(&world), "");
}

#[test]
fn an_adopted_server_that_has_come_to_need_the_pack_goes_with_it() {
    let world = before_adding();
    world.write(
        SERVERS,
        r#"{"mcpServers": {"docs": {"command": "docs-server", "args": ["--quiet"]}}}"#,
    );
    world.ok(&format!("pack add {} --yes", url(&world)));
    let servers = br#"{"docs": {"command": "${CLAUDE_PLUGIN_ROOT}/serve"}}"#;
    publish(
        &world,
        &[(SERVERS, servers), ("serve", b"#!/bin/sh\n")],
        "v1.1.0",
    );
    let update = world.ok("pack update --yes");

    world.ok("pack remove acme");
    assert!(!world.read(SERVERS).contains("docs"));
    let saved = format!("{}/{SERVERS}", crate::world::backup_folder(&update));
    assert_has(&world.read(&saved), &["docs-server"]);
}

#[test]
fn no_pack_grants_what_another_limits_in_a_way_that_is_not_carried() {
    let world = with_git_pack();
    let grants = ".opencode/workban/permissions/acme.allow.json";
    assert!(world.has(grants));
    world.write(
        "../strict/settings.json",
        r#"{"permissions": {"deny": ["Bash(make * clean)"]}}"#,
    );

    world.ok("pack add ../strict --yes");
    assert!(!world.has(grants));
    world.ok("check --strict");

    world.write(".workban/packs/strict/.mcp.json", "{");
    world.workban("sync --yes").exits(2);
    assert!(!world.has(grants));
    world.remove(".workban/packs/strict/.mcp.json");

    assert_has(
        &world.ok("pack remove strict"),
        &["acme:permissions", "sync --yes"],
    );
    world.ok("sync --yes");
    assert!(world.has(grants));
    world.ok("check --strict");
}

#[test]
fn rules_stand_in_full_while_codex_reads_them_and_are_named_otherwise() {
    let world = World::new();
    world.write("AGENTS.md", "Ours.\n".repeat(2000));
    world.ok("init --yes");
    for pack in ["one", "two"] {
        for number in 0..12 {
            let text = format!("# {pack} {number}\n\n{}", "Keep it small.\n".repeat(100));
            world.write(
                &format!(".workban/packs/{pack}/rules/{pack}-{number}.md"),
                text,
            );
        }
        world.ok(&format!("pack new {pack}"));
    }

    let count_full_rules = |named: &[&str]| {
        world.ok("check");
        let text = world.read("AGENTS.md");
        assert!(text.replace('\n', "\r\n").len() <= 32 * 1024);
        for rule in named
            .iter()
            .flat_map(|pack| (0..12).map(move |it| (pack, it)))
        {
            let (pack, number) = rule;
            let is_full = text.contains(&format!("# {pack} {number}\n"));
            assert!(
                is_full != text.contains(&format!("/{pack}-{number}.md`")),
                "{rule:?}"
            );
        }
        text.matches("\n# two").count()
    };
    assert_eq!(count_full_rules(&["one", "two"]), 0);
    world.ok("pack remove one");
    assert!(count_full_rules(&["two"]) > 8);
    world.ok("init --yes --modules none");
    assert!(count_full_rules(&["two"]) > 8);
}

#[test]
fn the_referral_to_the_users_instructions_outlives_the_section_that_had_it() {
    let world = World::new();
    world.write("CLAUDE.md", "Ours.\n");
    world.ok("init --yes");
    publish(&world, PACK, "v1.0.0");
    world.ok(&format!("pack add {} --yes", url(&world)));

    for command in [
        "check",
        "init --yes --modules none",
        "init --yes --modules tasks",
    ] {
        world.ok(command);
        world.ok("check");
        assert_eq!(
            world.read("AGENTS.md").matches("`CLAUDE.md`").count(),
            1,
            "{command}"
        );
    }
}

#[test]
fn rules_leave_room_for_the_instructions_of_subdirectories() {
    let world = World::set_up();
    let lines = |count: usize| format!("{}\n", "x".repeat(98)).repeat(count);
    world.write("../acme/rules/long.md", format!("In full\n{}", lines(100)));
    // Codex reads only the files on its way down, so those of `web` and `api` do not add up.
    world.write("web/AGENTS.md", lines(150));
    world.write("api/AGENTS.md", lines(150));
    world.commit();
    world.ok("pack add ../acme");
    assert_has(&world.read("AGENTS.md"), &["In full"]);

    world.write("web/cart/AGENTS.md", lines(100));
    world.commit();
    world.start_session();
    let instructions = world.read("AGENTS.md");
    assert!(!instructions.contains("In full") && instructions.contains("rules/long.md"));
}

#[test]
fn rules_that_an_override_hides_from_codex_are_listed_as_not_carried() {
    let world = World::set_up();
    world.write("../acme/rules/style.md", "Name things plainly.\n");
    world.ok("pack add ../acme");
    assert_eq!(listed(&world)["not_carried"], serde_json::json!([]));

    world.write("AGENTS.override.md", "Mine.\n");
    let lost = &listed(&world)["not_carried"][0];
    assert_eq!(lost["agent"], "codex");
    assert_has(lost["reason"].as_str().unwrap(), &["AGENTS.override.md"]);
}
