//! What is drift in a pack's pieces and in its copy, and what is not.

use super::*;
use crate::world::{CONFIG, LOCK, assert_has, backup_folder};

#[test]
fn check_names_each_drifted_file_without_the_source() {
    let world = with_git_pack();
    become_teammate(&world);
    remove_folder(&world, SOURCE);
    world.ok("check --strict");

    for (file, text) in [
        (SKILL, "Read the diff"),
        (".agents/skills/review/run.sh", "reviewed"),
        ("AGENTS.md", "plainly"),
        (SERVERS, "--quiet"),
        (".codex/config.toml", "--quiet"),
        (SETTINGS, "Read(.env)"),
        (SETTINGS, "hook run acme"),
        (".workban/packs/acme/skills/review/run.sh", "reviewed"),
        (".workban/packs/acme/hooks/hooks.json", "{"),
    ] {
        world.edit(file, |it| it.replace(text, "changed"));
        assert_has(&world.workban("check").exits(1), &[file]);
        world.git("checkout -- .");
    }
}

#[test]
fn a_checkout_with_crlf_is_no_drift() {
    let world = with_git_pack();
    world.git("config core.autocrlf true");
    world.git("rm -rq .");
    world.git("checkout HEAD -- .");
    assert!(
        world
            .read(&format!("{COPY}/rules/style.md"))
            .contains("\r\n")
    );
    world.ok("check --strict");
}

#[test]
fn doctor_names_a_script_that_a_checkout_has_given_crlf() {
    let world = with_own_pack();
    world.edit(&format!("{COPY}/skills/review/run.sh"), |text| {
        text.replace('\n', "\r\n")
    });
    assert_has(
        &world.doctor("packs"),
        &["warn: ", "run.sh of `acme` has CRLF", ".gitattributes"],
    );
}

#[test]
fn a_formatter_is_no_drift_in_the_pack_its_pieces_or_both() {
    let lay_out = |text: String| text.replace("Name things plainly.", "Name things\nplainly.");
    for world in [with_git_pack(), with_own_pack()] {
        world.edit(&format!("{COPY}/hooks/hooks.json"), |it| {
            it.replace('{', "{\n  ")
        });
        for file in [&format!("{COPY}/rules/style.md"), STYLE, "AGENTS.md"] {
            world.edit(file, lay_out);
            world.ok("check --strict");
        }
    }
}

#[test]
fn sync_mends_a_copy_from_its_source_at_the_locked_commit() {
    let world = with_git_pack();
    publish(&world, &[("rules/style.md", b"Newer.\n")], "v1.1.0");
    world.write(&format!("{COPY}/rules/style.md"), "Ours.\n");
    world.write(&format!("{COPY}/rules/planted.md"), "Planted.\n");
    world.remove(&format!("{COPY}/skills/review/logo.png"));
    let script = world.repo.join(COPY).join("skills/review/run.sh");
    fs::set_permissions(script, fs::Permissions::from_mode(0o644)).unwrap();

    let edited = world.tree();
    assert_has(
        &world.start_session(),
        &["differs from its source", "workban sync"],
    );
    assert!(
        world.tree() == edited,
        "an edit of a copy is drift, and reaches no agent"
    );

    let output = world.ok("sync");
    assert_eq!(changed_files(&world), "");
    let backup = |name| world.read(&format!("{}/{COPY}/rules/{name}", backup_folder(&output)));
    assert_eq!(
        [backup("style.md"), backup("planted.md")],
        ["Ours.\n", "Planted.\n"]
    );
}

#[test]
fn sync_mends_the_rest_while_the_source_is_out_of_reach() {
    let world = with_git_pack();
    remove_folder(&world, SOURCE);
    remove_folder(&world, COPY);
    world.remove(".github/hooks/workban.json");

    assert_has(&world.workban("sync").exits(2), &["acme"]);
    assert!(world.has(".github/hooks/workban.json") && world.has(SKILL));
}

#[test]
fn a_pack_that_cannot_be_loaded_loses_no_item() {
    let world = with_own_pack();
    world.write(&format!("{COPY}/.mcp.json"), "{\n  oops");
    let before = world.tree();

    let cause = [COPY, ".mcp.json:2:3"];
    assert_has(&world.start_session(), &cause);
    assert_has(&world.workban("check").exits(1), &cause);
    assert_has(&world.workban("sync --yes").exits(2), &cause);
    assert_has(&world.workban("pack list").exits(2), &cause);
    assert!(world.tree() == before);
}

#[test]
fn a_file_can_turn_from_binary_into_text_and_back() {
    let world = with_own_pack();
    for content in [&b"Text.\n"[..], b"\x00\x01"] {
        world.write(&format!("{COPY}/skills/review/logo.png"), content);
        world.ok("sync --yes");
        assert_eq!(
            world.tree()[".claude/skills/review/logo.png"].as_deref(),
            Some(content)
        );
    }
}

#[test]
fn a_lost_lock_is_rebuilt_with_its_packs() {
    for world in [with_git_pack(), with_own_pack()] {
        world.remove(LOCK);
        world.ok("sync");
        world.ok("check --strict");
        assert_eq!(changed_files(&world).replace(" M .workban.lock\n", ""), "");

        world.ok("pack remove acme");
        assert!(!world.has(SKILL) && !world.has(SERVERS) && !world.has("AGENTS.md"));
    }
}

#[test]
fn two_branches_that_each_add_an_item_merge() {
    let world = with_own_pack();
    for (branch, name) in [("other", "one"), ("main", "two")] {
        world.git(&format!("checkout -q -B {branch} main"));
        world.write(
            &format!("{COPY}/skills/a-{name}/SKILL.md"),
            "---\ndescription: A.\n---\n",
        );
        world.ok("sync --yes");
        world.commit();
    }
    crate::world::Call::new(world.program("git"))
        .args("merge other")
        .exits(1);

    world.ok("sync");
    world.ok("check --strict");
    world.ok("pack remove acme");
    assert!(!world.has(".claude/skills"));
}

/// Does `work` on two branches, and merges the first into the second as far as git can.
fn merge_with_conflict(world: &World, work: impl Fn(usize)) {
    for (index, branch) in ["one", "two"].into_iter().enumerate() {
        world.git(&format!("checkout -q -B {branch} main"));
        work(index);
        world.commit();
    }
    crate::world::Call::new(world.program("git"))
        .args("merge one")
        .exits(1);
}

#[test]
fn what_each_branch_has_added_to_one_item_goes_with_the_pack() {
    let world = with_own_pack();
    merge_with_conflict(&world, |index| {
        world.write(&format!("{COPY}/skills/review/new-{index}.md"), "New.\n");
        world.ok("sync --yes");
    });

    world.ok("sync --yes");
    world.ok("check --strict");
    world.ok("pack remove acme");
    assert!(!world.has(".claude/skills"));
}

#[test]
fn a_merge_of_two_updates_ends_at_the_later_on_either_side() {
    for follows in ["--version ^1", "--ref main"] {
        for is_later_ours in [true, false] {
            let world = before_adding();
            world.ok(&format!("pack add {} {follows} --yes", url(&world)));
            world.commit();
            for (branch, tag) in [("earlier", "v1.9.0"), ("later", "v1.10.0")] {
                world.git(&format!("checkout -q -B {branch} main"));
                publish(&world, &[("rules/style.md", tag.as_bytes())], tag);
                world.ok("pack update --yes");
                world.commit();
            }
            let commit = listed(&world)["commit"].clone();

            let mut branches = ["later", "earlier"];
            branches.rotate_left(usize::from(!is_later_ours));
            world.git(&format!("checkout -q {}", branches[0]));
            let merge = crate::world::Call::new(world.program("git"));
            merge.args(&format!("merge {}", branches[1])).exits(1);
            world.git("checkout later -- .workban/packs .claude AGENTS.md GEMINI.md");

            world.ok("sync --yes");
            assert_eq!(listed(&world)["commit"], commit, "{follows}");
            assert_eq!(world.read(STYLE), "v1.10.0");
            world.ok("check --strict");
        }
    }
}

#[test]
fn a_sparse_checkout_without_the_pack_changes_nothing() {
    for world in [with_git_pack(), with_own_pack()] {
        world.git("sparse-checkout set --no-cone /* !/.workban/");
        assert!(!world.has(COPY));
        world.ok("check");
        world.ok("sync");
        assert_eq!(world.start_session(), "");
        assert_eq!(changed_files(&world), "");
    }
}

#[test]
fn a_cli_outside_the_range_changes_no_pack() {
    let world = with_own_pack();
    world.edit(CONFIG, |config| format!("requires = \"99\"\n{config}"));
    world.write(&format!("{COPY}/rules/new.md"), "New.\n");
    world.ok("check");
    world.remove(SKILL);
    let before = world.tree();

    assert_eq!(world.drift(), ["acme:skills/review missing"]);
    world.start_session();
    world.workban("sync --yes").exits(1);
    world.workban("pack remove acme").exits(1);
    assert!(world.tree() == before);
}

#[test]
fn a_diff_shows_no_other_line_of_a_settings_file() {
    let world = before_adding();
    let secret = r#"{"mcpServers": {"mine": {"env": {"KEY": "hush"}}}}"#;
    world.write(SERVERS, secret);
    world.write(".codex/config.toml", "key = \"hush\"\n");
    world.edit(SETTINGS, |it| {
        it.replacen('{', r#"{"env": {"KEY": "hush"},"#, 1)
    });

    let output = world.ok(&format!("pack add {} --dry-run", url(&world)));
    assert!(
        output.contains("docs-server") && !output.contains("hush"),
        "{output}"
    );
}
