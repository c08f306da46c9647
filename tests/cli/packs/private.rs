//! What a person keeps out of git gets into no commit by way of a pack.

use super::*;
use crate::world::assert_has;

const SECRET: &str = "hunter2";

fn write_skill(world: &World, folder: &str) {
    let text = "---\nname: s\ndescription: A skill.\n---\n\nUse it.\n";
    world.write(&format!("{folder}/SKILL.md"), text);
    world.write(&format!("{folder}/.gitignore"), "config.json\ndata/\n");
    for name in ["config.json", "data/a", "data/b"] {
        world.write(&format!("{folder}/{name}"), SECRET);
    }
}

#[track_caller]
fn assert_no_secret_is_committed(world: &World) {
    world.git("add -A");
    for path in world.git("ls-files").lines() {
        assert!(!world.read(path).contains(SECRET), "{path}");
    }
}

#[test]
fn adopting_leaves_out_what_git_ignores() {
    let world = World::set_up();
    write_skill(&world, ".claude/skills/s");
    world.write(".gitignore", "*.local.md\n/.mcp.json\n");
    world.write(".claude/rules/mine.local.md", SECRET);
    let server = format!(r#"{{"mcpServers": {{"a": {{"command": "/{SECRET}/a"}}}}}}"#);
    world.write(SERVERS, server);

    let output = world.ok("pack new team --from claude --yes");
    for name in ["mine.local.md", "s/config.json", "s/data", SERVERS] {
        assert_has(
            &output,
            &[&format!("{name} is not in the pack: git ignores it")],
        );
    }
    assert!(world.has(".agents/skills/s/SKILL.md"));
    assert_no_secret_is_committed(&world);
    world.ok("check --strict");
}

#[test]
fn a_folders_private_files_are_not_copied_whether_or_not_it_is_a_repo() {
    for is_repo in [false, true] {
        let world = World::set_up();
        write_skill(&world, &format!("{SOURCE}/skills/s"));
        if is_repo {
            publish(&world, &[("skills/s/sample.pem", b"Public")], "v1");
        }
        world.write(&format!("{SOURCE}/skills/s/.env"), SECRET);

        let output = world.ok(&format!("pack add {SOURCE} --yes"));
        assert_has(&output, &["skills/s/.env is not", "skills/s/data is not"]);
        assert_eq!(world.has(".claude/skills/s/sample.pem"), is_repo);
        assert_no_secret_is_committed(&world);
    }
}

#[test]
fn a_folder_that_its_repo_ignores_whole_is_still_a_pack() {
    let world = World::set_up();
    world.write(".gitignore", "/downloads\n");
    write_skill(&world, "downloads/acme/skills/s");

    world.ok("pack add downloads/acme --yes");
    assert!(world.has(".claude/skills/s/SKILL.md"));
    assert_no_secret_is_committed(&world);
}

#[test]
fn a_pack_of_ones_own_keeps_its_private_files() {
    let world = World::new();
    world.ok("init --global --yes");
    write_skill(&world, &format!("{SOURCE}/skills/s"));

    world.ok(&format!("pack add {SOURCE} --global --yes"));
    assert_eq!(world.read("../.claude/skills/s/config.json"), SECRET);
}

#[test]
fn an_ignored_file_in_the_teams_pack_is_named_and_never_copied_into_sight() {
    let world = World::set_up();
    world.ok("pack new acme");
    write_skill(&world, &format!("{COPY}/skills/s"));

    let refusal = world.workban("sync --yes").exits(1);
    assert_has(
        &refusal,
        &["would commit its content", "skills/s/config.json"],
    );
    assert_no_secret_is_committed(&world);

    // Now git ignores the copies too.
    world.write(".gitignore", "config.json\ndata/\n");
    let warning = format!("git ignores {COPY}/skills/s/config.json");
    assert_has(&world.ok("sync --yes"), &[&warning]);
    assert_no_secret_is_committed(&world);
    world.git("add --force .claude .agents");
    assert_has(&world.doctor("git-ignore"), &["warn: ", &warning]);
}

#[test]
fn an_ignored_file_that_only_has_the_name_of_a_skills_file_blocks_nothing() {
    let world = World::set_up();
    world.ok("pack new acme");
    write_files(&world, COPY, PACK);
    world.write(&format!("{COPY}/.gitignore"), "/run.sh\n");
    world.write(&format!("{COPY}/run.sh"), SECRET);

    world.ok("sync --yes");
    assert!(world.has(".claude/skills/review/run.sh"));
}

#[test]
fn no_kind_of_ignored_item_reaches_a_committed_file() {
    let prompt = format!("---\ndescription: Mine.\n---\n\n{SECRET}\n");
    let server = format!(r#"{{"mcpServers": {{"a": {{"command": "{SECRET}"}}}}}}"#);
    let permissions = format!(r#"{{"permissions": {{"allow": ["Bash({SECRET})"]}}}}"#);
    for (name, text) in [
        ("rules/mine.md", &prompt),
        ("agents/mine.md", &prompt),
        ("commands/mine.md", &prompt),
        ("skills/mine/SKILL.md", &prompt),
        (".mcp.json", &server),
        ("settings.json", &permissions),
    ] {
        let world = World::new();
        world.ok(&format!("init --yes {ALL_AGENTS}"));
        world.ok("pack new acme");
        world.write(&format!("{COPY}/{name}"), text);
        world.write(
            &format!("{COPY}/skills/ours/SKILL.md"),
            "---\ndescription: Ours.\n---\n",
        );
        // A copy under the same name is ignored too, and one in another form is not.
        world.write(".gitignore", format!("mine.md\n/{COPY}/{name}\n"));
        let reason = format!("git ignores {COPY}/{name}, but would commit its content in");

        assert_has(&world.start_session(), &[&reason]);
        assert_has(&world.workban("sync --yes --force").exits(1), &[&reason]);
        assert!(world.has(".claude/skills/ours/SKILL.md"), "{name}");
        assert_no_secret_is_committed(&world);

        world.git(&format!("add --force {COPY}"));
        world.ok("sync --yes");
        world.ok("check");
    }
}

#[test]
fn a_link_to_an_ignored_file_is_held_back_and_the_pack_can_still_go() {
    let world = World::set_up();
    world.ok("pack new acme");
    world.write(&format!("{COPY}/notes.txt"), SECRET);
    world.write(&format!("{COPY}/rules/ours.md"), "Ours.\n");
    world.write(".gitignore", "notes.txt\n");
    world.link(&format!("{COPY}/rules/a.md"), "../notes.txt");

    assert_has(&world.workban("sync --yes").exits(1), &["would commit"]);
    assert!(!world.has(".claude/rules/a.md") && !world.read("AGENTS.md").contains(SECRET));
    world.ok("uninstall --yes");
}
