//! What `pack add` refuses, and that it then writes nothing.

use super::*;
use crate::world::{CONFIG, assert_has};

#[track_caller]
fn assert_refused(world: &World, options: &str, cause: &[&str]) {
    let before = world.tree();
    let command = format!("pack add {} --yes {options}", url(world));
    assert_has(&world.workban(&command).exits(2), cause);
    assert!(world.tree() == before);
}

#[test]
fn a_place_that_the_user_has_filled_otherwise() {
    for (file, text) in [
        (SKILL, "Ours.\n"),
        (".agents/skills/review/logo.png", "Ours.\n"),
        (STYLE, "Ours.\n"),
        (SERVERS, r#"{"mcpServers": {"docs": {"command": "ours"}}}"#),
        (
            ".codex/config.toml",
            "[mcp_servers.docs]\ncommand = \"ours\"\n",
        ),
    ] {
        let world = before_adding();
        world.write(file, text);
        assert_refused(&world, "", &[file, "is yours"]);
    }
}

#[test]
fn a_place_that_another_pack_or_workban_has() {
    let world = with_git_pack();
    publish(&world, &[("rules/style.md", b"Other.\n")], "v2.0.0");
    assert_refused(
        &world,
        "--name b",
        &[STYLE, "acme:rules/style and b:rules/style"],
    );
    assert_refused(&world, "", &["a pack `acme` already"]);

    publish(&world, &[("rules/Style-2.md", b"A.\n")], "v3.0.0");
    world.write(".workban/packs/m/rules/style-2.md", "A.\n");
    world.ok("pack new m");
    for name in ["b", "z"] {
        let options = format!("--name {name} --skip rules/style");
        assert_refused(&world, &options, &["differs only in case"]);
    }

    let world = World::set_up();
    publish(&world, &[("rules/workban.md", b"No tasks.\n")], "v1.0.0");
    assert_refused(&world, "", &["claude-rule and acme:rules/workban"]);
}

#[test]
fn a_link_out_of_the_pack_unless_it_is_not_copied() {
    let world = before_adding();
    world.link(&format!("{SOURCE}/skills/out"), "../../shop");
    world.link(&format!("{SOURCE}/CLAUDE.md"), "../.gitconfig");
    world.link(&format!("{SOURCE}/rules/same.md"), "style.md");
    publish(&world, &[], "v1.1.0");

    assert_refused(&world, "", &["skills/out"]);
    world.ok(&format!("pack add {} --yes --skip skills/out", url(&world)));
    assert_eq!(
        world.read(&format!("{COPY}/rules/same.md")),
        world.read(STYLE)
    );
}

#[test]
fn a_command_that_climbs_out_of_the_pack() {
    let world = before_adding();
    let server = br#"{"a": {"command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/a/../../x.sh"]}}"#;
    publish(&world, &[(".mcp.json", server)], "v2.0.0");
    assert_refused(&world, "", &[".mcp.json", "leaves the pack"]);
}

#[test]
fn a_name_that_windows_cannot_check_out() {
    assert_refused(&before_adding(), "--name con", &["cannot name a pack"]);
}

#[test]
fn hidden_text_unless_the_user_allows_it() {
    let world = with_git_pack();
    publish(
        &world,
        &[("rules/a.md", "Be kind.\u{e0041}\n".as_bytes())],
        "v1.1.0",
    );

    assert_refused(&world, "--name b", &["rules/a.md", "--allow-hidden-text"]);
    world.workban("pack update --yes").exits(2);
    world.ok("pack update acme --yes --allow-hidden-text");
    world.ok("check --strict");
}

#[test]
fn a_source_or_a_choice_that_gives_nothing() {
    let world = before_adding();
    assert_refused(&world, "--version ^2", &["v1.0.0"]);
    assert_refused(&world, "--ref nowhere", &["nowhere"]);
    assert_refused(&world, "--path ../shop", &["../shop"]);
    assert_refused(&world, "--only skill/*", &["no item", "`skill/*`"]);
    assert_refused(&world, "--name ../up", &["cannot name a pack"]);
    world.write(&format!("{COPY}/notes.txt"), "Ours.\n");
    assert_refused(&world, "", &["has other files"]);
    remove_folder(&world, SOURCE);
    assert_refused(&world, "", &["acme"]);
}

#[test]
fn without_consent_nothing_is_written() {
    let world = before_adding();
    let before = world.tree();
    let output = world.workban(&format!("pack add {}", url(&world))).exits(1);
    assert_has(&output, &["make lint", "docs-server --quiet", "--yes"]);
    assert!(world.tree() == before);

    // Rules need none.
    world.ok(&format!("pack add {} --only rules/*", url(&world)));
}

#[test]
fn a_config_names_no_path_and_no_command() {
    let world = before_adding();
    let config = world.read(CONFIG);
    for (table, cause) in [
        ("[packs.\"../up\"]", "cannot name a pack"),
        ("[packs.a]\nversion = \"1\"", "`version` needs `git`"),
        (
            "[packs.a]\ngit = \"x\"\nversion = \"one\"",
            "`version` must be a range",
        ),
        ("[packs.a]\ngit = \"ext::sh -c touch% ran\"", "cannot renew"),
        (
            "[packs.a]\ngit = \"--upload-pack=touch ran\"",
            "cannot renew",
        ),
    ] {
        world.write(CONFIG, format!("{config}{table}\n"));
        assert_has(&world.workban("sync --yes").exits(2), &[cause]);
        assert!(!world.has("ran"));
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_failure_halfway_leaves_everything_as_it_was() {
    let world = before_adding();
    write_foreign_files(&world);
    world.ok("sync");
    let add = format!("pack add {} --yes", url(&world));

    for command in [add.as_str(), "pack update --yes", "pack remove acme"] {
        let before = world.tree();
        for path in ["/.agents/skills/review", "/.claude/rules"] {
            crate::faults::failing(world.workban(command), path, 1, "EACCES").exits(2);
            assert!(world.tree() == before, "{command} at {path}");
        }
        world.ok(command);
        let next: &[(&str, &[u8])] = &[("rules/style.md", b"New.\n"), ("skills/review/a.txt", b"")];
        publish(&world, next, &format!("v1.{}.0", command.len()));
    }
}

#[test]
fn a_name_of_the_users_in_another_case_is_refused_and_the_packs_own_is_not() {
    for yours in [".claude/skills/Review/SKILL.md", ".claude/rules/Style.md"] {
        let world = World::set_up();
        write_files(&world, SOURCE, PACK);
        world.write(yours, "Mine.\n");
        let before = world.tree();

        let refusal = world.workban(&format!("pack add {SOURCE} --yes")).exits(2);
        assert_has(&refusal, &["your .claude/", "where case does not count"]);
        assert_eq!(world.tree(), before);
    }

    let world = World::set_up();
    write_files(&world, COPY, PACK);
    world.ok("pack new acme --yes");
    let rules = world.repo.join(COPY).join("rules");
    fs::rename(rules.join("style.md"), rules.join("Style.md")).unwrap();
    world.ok("sync --yes");
    assert!(world.has(".claude/rules/Style.md") && !world.has(STYLE));
}

#[test]
fn a_file_is_the_users_although_a_pack_had_its_place_on_another_branch() {
    let world = before_adding();
    world.write(SKILL, "Mine.\n");
    world.commit();
    world.git("checkout -q -b other");
    world.remove(SKILL);
    let add = format!("pack add {SOURCE} --yes");
    world.ok(&add);
    world.commit();

    world.git("checkout -q main");
    assert_has(&world.workban(&add).exits(2), &["this file is yours"]);
    assert_eq!(world.read(SKILL), "Mine.\n");
}

#[test]
fn a_teammates_ignored_file_is_theirs_whatever_the_lock_says() {
    let world = before_adding();
    world.write(".gitignore", "/.claude/rules/\n");
    world.ok(&format!("pack add {SOURCE} --yes"));
    world.commit();
    world.write(STYLE, "Edited.\n");
    world.ok("sync");

    become_teammate(&world);
    world.write(STYLE, "Mine.\n");
    world.start_session();
    assert_has(
        &world.workban("sync --yes").exits(2),
        &["no record of writing"],
    );
    assert_eq!(world.read(STYLE), "Mine.\n");
}
