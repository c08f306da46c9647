//! The guard in a project with tasks of its own, on the real disk and with git's own ignore rules.

use serde_json::json;

use crate::world::{CONFIG, World, assert_has};

fn denial(world: &World, command: &str) -> String {
    let input = json!({ "command": command });
    world.guard("s1", "Bash", &input).denial()
}

#[test]
fn the_reason_and_explain_show_the_chain() {
    let world = World::set_up();
    world.write("package.json", r#"{"scripts": {"test": "sh stamp.sh"}}"#);
    world.write("stamp.sh", "touch VERSION\n");

    assert_has(
        &denial(&world, "npm test"),
        &["`touch`, which is run by test (package.json) > stamp.sh, would change VERSION"],
    );
    assert_has(
        &world.workban("explain -").stdin("npm test").exits(1),
        &["test (package.json) > stamp.sh > touch"],
    );

    let explained = world.workban("explain --json -").stdin("npm test").run();
    assert_eq!(
        explained.json()["writes"][0]["chain"],
        json!([{"file": "package.json", "task": "test"}, {"file": "stamp.sh", "task": null}])
    );
}

#[test]
fn a_large_script_is_followed_and_one_that_cannot_be_read_is_free() {
    let world = World::set_up();
    world.write(
        "long.sh",
        "if true; then ls; fi\n".repeat(200) + "touch a\n",
    );
    assert_has(&denial(&world, "sh long.sh"), &["long.sh"]);

    world.write("deep.sh", "{ ".repeat(50_000) + "touch a");
    world.write("huge.sh", "touch a\n".repeat(100_000));
    world.write("binary.sh", b"touch a\n\xff");
    world.write("../outside.sh", "touch a\n");
    let made = world
        .program("mkfifo")
        .arg("package.json")
        .status()
        .unwrap();
    assert!(made.success() && world.has("package.json"));
    for script in [
        "deep.sh",
        "huge.sh",
        "binary.sh",
        "../outside.sh",
        "package.json",
    ] {
        assert_eq!(denial(&world, &format!("sh {script}")), "", "{script}");
    }
    assert_eq!(denial(&world, "npm test"), "");
}

#[test]
fn each_work_tree_has_its_own_ignore_rules() {
    let world = World::set_up();
    world.commit();
    world.git("worktree add -q ../linked");
    world.write(".gitignore", "dist/\n");
    world.write("dist/kept.js", "");
    world.git("add -f dist/kept.js");

    let edit = |path: &str| {
        let input = json!({ "file_path": path });
        world.guard("s1", "Write", &input).denial()
    };
    assert_has(&edit("dist/a.js"), &["dist/a.js"]);

    world.write(CONFIG, "project = \"shop\"\n[guard]\nignored = \"allow\"\n");
    assert_eq!(edit("dist/a.js"), "");
    assert_has(&edit("dist/kept.js"), &["dist/kept.js"]);
    assert_has(&edit("../linked/dist/a.js"), &["dist/a.js"]);
    assert_has(&denial(&world, "rm -r dist/*"), &["dist/*"]);
}

#[test]
fn a_partly_unknown_path_is_left_to_the_audit() {
    let world = World::set_up();
    world.write(
        "a.sh",
        "mkdir public/$1/posts; touch src/$1.py log-$(date +%s).txt\n",
    );
    assert_eq!(denial(&world, "sh a.sh \"$UNSET\""), "");
    assert_has(&denial(&world, "sh a.sh en"), &["public/en/posts"]);

    let script =
        "for (const name of fs.readdirSync('locales')) fs.mkdirSync(`public/${name}/posts`)";
    world.write("a.js", script);
    assert_eq!(denial(&world, "node a.js"), "");

    world.write("a.sh", "git ls-files | xargs sed -i s/a/b/\n");
    assert_has(&denial(&world, "sh a.sh"), &["`sed`"]);
}
