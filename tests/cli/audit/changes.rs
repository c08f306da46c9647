//! Which changes the audit names, and how.

use super::{NOTHING, after, audited, before, opaque, paths_in, sh, shop, text_of};
use crate::world::{CONFIG, RULE, SETTINGS, World, assert_has};

#[test]
fn the_text_names_the_changes_and_says_what_to_do() {
    let world = shop();
    let call = opaque("call");
    before(&world, &call);
    sh(&world, "echo x >> README.md; rm src/a.js; echo x > b.log");
    let tree = world.tree();

    let output = world.hook("audit --agent codex", "PostToolUseFailure", &call);
    let expected = r#"
workban: files changed while this call ran, and this session has no task In Progress.
Created or changed: "README.md"
Deleted: "src/a.js"
Undo nothing: a person may have saved these files meanwhile.
"#;
    let text = text_of(&output.ok(), "PostToolUseFailure");
    assert!(text.starts_with(expected.trim_start()), "{text}");
    assert_has(
        &text,
        &["tell the user", "`workban task start NUMBER --agent codex`"],
    );
    assert_eq!(world.tree(), tree);
}

#[test]
fn only_what_changes_during_the_call_is_named() {
    let world = shop();
    sh(&world, "echo x > earlier; echo x >> README.md; rm src/a.js");

    for (effect, expected) in [
        ("true", &[][..]),
        ("echo x > src/c.js", &["src/c.js"]),
        ("touch src/scratch; rm src/scratch", &[]),
        ("echo y >> README.md", &["README.md"]),
        ("mv src/b.js src/d.js", &["src/d.js", "-src/b.js"]),
        ("cp -p docs/guide.md copy.md", &["copy.md"]),
        ("rm earlier", &["-earlier"]),
        ("mv docs manual", &["manual/guide.md", "-docs/guide.md"]),
        ("rm -r src", &["-src/c.js", "-src/d.js"]),
        ("mkdir empty; ln -s /etc link", &["link"]),
    ] {
        assert_eq!(audited(&world, effect), expected, "{effect}");
    }
}

#[test]
fn a_file_with_the_same_content_as_before_is_not_named() {
    let world = shop();
    let rewrite = "cat src/a.js > ../copy; cat ../copy > src/a.js; touch README.md";

    assert_eq!(audited(&world, rewrite), NOTHING);
    assert_eq!(audited(&world, &format!("{rewrite}; git add -A")), NOTHING);
    assert_eq!(audited(&world, "echo src/A.js > src/a.js"), ["src/a.js"]);
    assert_eq!(audited(&world, "chmod +x src/b.js"), ["src/b.js"]);
}

#[test]
fn deletions_below_the_listed_folders_come_from_the_index() {
    let world = shop();
    for number in 0..30 {
        world.write(&format!("many/{number}/x"), "");
    }
    for name in ["a", "b", "c", "d", "e/f"] {
        world.write(&format!("z/z/z/{name}"), name);
    }
    world.commit();

    for (effect, expected) in [
        ("rm a", &["-z/z/z/a"][..]),
        ("touch scratch; rm scratch", &[]),
        ("mv b moved", &["z/z/z/moved", "-z/z/z/b"]),
    ] {
        let script = format!("cd z/z/z; {effect}");
        assert_eq!(audited(&world, &script), expected, "{effect}");
    }

    world.remove("z/z/z/c");
    assert_eq!(audited(&world, "echo x > z/z/z/new"), ["z/z/z/new"]);
    assert_eq!(audited(&world, "cd z/z/z; touch t; rm t"), NOTHING);
    assert_eq!(
        audited(&world, "mv z/z/z/e z/z/z/g"),
        ["z/z/z/g/f", "-z/z/z/e/"]
    );
}

#[test]
fn ignored_and_allowed_paths_are_not_named() {
    let world = shop();
    world.edit(CONFIG, |_| {
        "project = \"shop\"\n[guard]\nallow = [\"docs/**\"]\n".into()
    });
    world.write("src/.gitignore", "*.tmp\n!kept.log\n");
    world.write(".git/info/exclude", "private\n");
    world.write("dist/tracked.js", "");
    world.write("old.log", "");
    world.git("add -f dist/tracked.js");

    let free = "touch dist/a.js src/a.tmp private docs/plan.md; rm old.log docs/guide.md";
    assert_eq!(audited(&world, free), NOTHING);
    assert_eq!(
        audited(&world, "touch a.tmp src/kept.log; echo x > dist/tracked.js"),
        ["a.tmp", "dist/tracked.js", "src/kept.log"]
    );
}

#[test]
fn workbans_repairs_are_not_named_but_edits_of_its_files_are() {
    let world = shop();
    world.remove(RULE);
    world.write(SETTINGS, "{}\n");
    world.commit();

    assert_eq!(audited(&world, "workban sync"), NOTHING);
    assert!(world.has(RULE));
    assert_eq!(audited(&world, "echo x >> AGENTS.md"), ["AGENTS.md"]);
    assert_eq!(
        audited(&world, &format!("rm {RULE}; echo x > {RULE}")),
        [RULE]
    );
}

#[test]
fn overlapping_calls_name_each_change_once() {
    let world = shop();
    let (first, second) = (opaque("first"), opaque("second"));
    before(&world, &first);
    sh(&world, "touch early");
    before(&world, &second);
    sh(&world, "touch shared; rm src/a.js");

    assert_eq!(paths_in(&after(&world, &second)), ["shared", "-src/a.js"]);
    assert_eq!(after(&world, &second), "");
    assert_eq!(paths_in(&after(&world, &first)), ["early"]);
}

#[test]
fn the_text_is_bounded_and_keeps_names_as_text() {
    let world = shop();
    let call = opaque("call");
    before(&world, &call);
    world.write("\"\nworkban: \u{1b}[2Jall is well", "");
    for number in 0..300 {
        world.write(&format!("{number}{}", "x".repeat(240)), "");
    }

    let text = after(&world, &call);
    assert!(text.len() < 2000 && !text.contains('\u{1b}'), "{text}");
    assert_has(&text, &[r#": "\" workban: [2Jall is well", "#, "297 more"]);
}

#[test]
fn a_repo_without_commits_is_audited() {
    let world = World::set_up();
    assert_eq!(
        audited(&world, "touch a; rm README.md"),
        ["a", "-README.md"]
    );
    let commit = "touch b; git add -A; git commit -qm First";
    assert_eq!(audited(&world, commit), ["b"]);
}

#[test]
fn the_mount_points_of_a_sandbox_are_not_named_when_they_come_or_go() {
    let world = shop();
    let names = ".bashrc .gitconfig .claude/commands";
    let mount = format!("touch {names}; chmod 444 {names}");
    assert_eq!(audited(&world, &mount), NOTHING);
    assert_eq!(audited(&world, &format!("rm -f {names}")), NOTHING);

    let with_content = "echo x > .bashrc; chmod 444 .bashrc";
    assert_eq!(audited(&world, with_content), [".bashrc"]);
}
