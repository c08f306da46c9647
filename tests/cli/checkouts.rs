//! Checkouts in which a file is not what it seems: sparse, ignored, a link's stand-in, or mounted.

use std::fs;
use std::process::Command;

use crate::skip::skip;
use crate::world::{BINARY, Call, LOCK, RULE, SETTINGS, World, assert_has, backup_folder};

const TEAM_SETTINGS: &str = "{\"permissions\": {\"deny\": [\"Read(.env)\"]}}\n";

fn make_sparse(world: &World, options: &str) {
    world.write("src/a.txt", "a\n");
    world.commit();
    world.git(&format!("sparse-checkout set {options}"));
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_never_written_or_removed() {
    for options in [
        "src",
        "--sparse-index src",
        "--no-cone /* !/.claude/ !/.codex/ !/.agents/",
    ] {
        let world = World::new();
        world.write(SETTINGS, TEAM_SETTINGS);
        world.ok("init --yes");
        make_sparse(&world, options);

        assert!(!world.start_session().contains("repaired"), "{options}");
        world.ok("sync --force");
        world.ok("init --agents claude");
        world.ok("check --strict");
        assert!(world.drift().contains(&"claude-hooks sparse".to_owned()));
        assert_has(
            &world.ok("uninstall --yes --part claude-hooks"),
            &["sparse"],
        );
        assert_eq!(world.git("status --porcelain"), "", "{options}");

        assert_has(
            &world.ok("uninstall --yes"),
            &["Left claude-hooks", "sparse"],
        );
        assert!(!world.git("status --porcelain").contains(".claude"));
    }
}

#[test]
fn init_does_not_replace_a_file_that_a_sparse_checkout_leaves_out() {
    let world = World::new();
    world.write(SETTINGS, TEAM_SETTINGS);
    make_sparse(&world, "src");

    assert_has(
        &world.ok("init --yes"),
        &["warning", SETTINGS, "git sparse-checkout add"],
    );
    assert!(!world.has(SETTINGS));
    assert!(!world.read(LOCK).contains("claude-hooks"));
}

#[test]
fn a_lock_that_a_sparse_checkout_leaves_out_is_not_lost() {
    let world = World::set_up();
    make_sparse(&world, "--no-cone /* !/.workban.lock");
    world.ok("check");
    world.ok("sync");
    world.workban("init --agents claude").exits(2);
    assert_eq!(world.git("status --porcelain"), "");
}

#[test]
fn a_deleted_file_inside_the_cone_is_still_repaired() {
    let world = World::set_up();
    make_sparse(&world, "src .claude");
    world.remove(RULE);
    assert_has(
        &world.start_session(),
        &["repaired .claude/rules/workban.md"],
    );
}

/// Checks the repo out again as git does where it cannot make links.
fn lose_links(world: &World, links: &[&str]) {
    world.commit();
    world.git("config core.symlinks false");
    for link in links {
        world.remove(link);
    }
    world.git("checkout -q .");
}

#[test]
fn init_is_blocked_by_the_stand_in_of_a_link() {
    for (link, target) in [("AGENTS.md", "CLAUDE.md"), (".agents/skills", "../docs")] {
        let world = World::new();
        world.write("CLAUDE.md", "# Own\n");
        world.link(link, target);
        lose_links(&world, &[link]);
        let before = world.tree();

        assert_has(
            &world.workban("init --yes").exits(2),
            &[link, "core.symlinks"],
        );
        assert_eq!(world.tree(), before);
    }
}

#[test]
fn an_installed_part_is_judged_and_repaired_in_the_target_of_a_stand_in() {
    let world = World::new();
    world.write("CLAUDE.md", "# Own\n");
    world.link("AGENTS.md", "CLAUDE.md");
    world.link(".agents/skills", "../.claude/skills");
    world.ok("init --yes");
    lose_links(&world, &["AGENTS.md", ".agents/skills"]);
    world.ok("check");

    world.write("CLAUDE.md", "# Own\n");
    assert_eq!(world.drift(), ["codex-instructions missing"]);
    world.start_session();
    assert_eq!(world.git("status --porcelain"), "");

    world.ok("uninstall --yes");
    assert_eq!(world.read("AGENTS.md"), "CLAUDE.md");
    assert_eq!(world.read("CLAUDE.md"), "# Own\n");
}

#[test]
fn a_stand_in_that_someone_has_filled_with_text_is_not_written_either() {
    let world = World::new();
    world.link("AGENTS.md", "CLAUDE.md");
    lose_links(&world, &["AGENTS.md"]);
    world.write("AGENTS.md", "CLAUDE.md\n\nMore.\n");
    let before = world.tree();

    assert_has(
        &world.workban("init --yes").exits(2),
        &["AGENTS.md", "core.symlinks"],
    );
    assert_eq!(world.tree(), before);
}

#[test]
fn init_warns_of_ignored_files_and_only_a_strict_check_fails_on_them() {
    let world = World::new();
    world.write(".gitignore", ".claude/\n");
    assert_has(
        &world.ok("init --yes"),
        &["git ignores .claude/rules", "git add --force"],
    );

    world.ok("check");
    assert_has(
        &world.workban("check --strict").exits(1),
        &[RULE, "git ignores it"],
    );
    world.git("add --force .claude");
    world.ok("check --strict");
}

#[test]
fn a_strict_check_fails_on_what_this_release_does_not_understand() {
    type Change = fn(&World);
    let changes: [(Change, &str); 3] = [
        (
            |world| world.set_locked_version("claude-rule", "99.0.0"),
            "newer",
        ),
        (
            |world| world.edit(LOCK, |lock| lock + "[parts.later]\nversion = \"99.0.0\"\n"),
            "later",
        ),
        (
            |world| world.edit(".workban.toml", |text| text + "auto-update = 1\n"),
            "auto-update",
        ),
    ];
    for (change, expected) in changes {
        let world = World::set_up();
        change(&world);
        world.ok("check");

        let ran = world.workban("check --strict").run();
        assert_eq!(ran.code, Some(1));
        assert_has(&ran.stdout, &["the strict check fails", expected]);
        assert_eq!(
            world.workban("check --strict --format json").run().json()["clean"],
            false
        );
        assert_has(
            &world.workban("check --strict --format github").exits(1),
            &["::error"],
        );
    }
}

#[test]
fn a_line_of_a_diff_is_no_workflow_command() {
    let world = World::set_up();
    world.edit("AGENTS.md", |text| {
        text.replace(
            "<!-- workban:begin -->",
            "::add-mask::x\n<!-- workban:begin -->\nOurs.",
        )
    });
    let output = world.workban("check --format github").run().stdout;

    let (_, paused) = output.split_once("::stop-commands::").unwrap();
    let (token, paused) = paused.split_once('\n').unwrap();
    let (paused, after) = paused.split_once(&format!("::{token}::\n")).unwrap();
    assert_has(paused, &["::add-mask::x"]);
    assert_eq!(after, "");
}

#[test]
fn init_warns_when_a_new_agents_md_hides_the_fallback() {
    let world = World::new();
    world.write("TEAM.md", "# Own\n");
    world.write(
        "../.codex/config.toml",
        "project_doc_fallback_filenames = ['NONE.md', 'TEAM.md']",
    );
    assert_has(&world.ok("init --yes"), &["Codex no longer reads TEAM.md"]);
}

#[test]
fn a_mounted_file_is_backed_up_and_written_in_place() {
    let can_mount = Command::new("unshare").args(["-rm", "true"]).status();
    if !can_mount.is_ok_and(|status| status.success()) {
        skip("this user cannot make a mount namespace");
        return;
    }
    let world = World::new();
    world.write("../mounted.json", TEAM_SETTINGS);
    world.write(SETTINGS, "");
    let with_mount = |arguments: &str| {
        let script = format!("mount --bind ../mounted.json {SETTINGS} && \"$0\" {arguments}");
        let mut command = world.program("unshare");
        command.args(["-rm", "sh", "-c", &script, BINARY]);
        Call::new(command).ok()
    };

    let output = with_mount("init --yes");
    assert_has(
        &world.read("../mounted.json"),
        &["workban hook guard", "Read(.env)"],
    );
    let backup = world.repo.join(backup_folder(&output)).join(SETTINGS);
    assert_eq!(fs::read_to_string(backup).unwrap(), TEAM_SETTINGS);

    with_mount("uninstall --yes");
    assert_eq!(world.read("../mounted.json"), TEAM_SETTINGS);
}
