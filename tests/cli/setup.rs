//! `init` and `uninstall`.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use crate::world::{
    CODEX_HOOKS, CODEX_RULES, CONFIG, LOCK, RULE, SETTINGS, World, assert_has, backup_folder,
};

#[test]
fn init_says_what_it_wrote_and_what_that_allows() {
    assert_eq!(
        World::new().ok("init"),
        "\
Set up shop with a local board
 + .claude/rules/workban.md         claude-rule
 + .claude/skills/workban/SKILL.md  claude-skill
 + .claude/settings.json            claude-hooks, claude-permissions
 + AGENTS.md                        codex-instructions
 + .agents/skills/workban/SKILL.md  codex-skill
 + .codex/hooks.json                codex-hooks
 + .codex/rules/workban.rules       codex-rules
 + .workban.toml
 + .workban.lock
claude-permissions lets Claude Code run `workban task …` without asking
codex-rules lets Codex run `workban task …` outside its sandbox without asking
Next: commit these files, approve the hooks when Codex asks, and run `workban doctor`
warning: Codex will not run new or changed workban entries in .codex/hooks.json until they are \
approved in `/hooks`
hint: `workban init --global` also guards sessions that start in a subdirectory, and restores \
this repo's hooks if another tool removes them
"
    );
}

#[test]
fn uninstall_gives_every_byte_mode_and_folder_back() {
    let world = World::new();
    world.write(
        SETTINGS,
        "\u{feff}{\r\n\t\"env\": {\"A\": \"\\u00e9\\/\"},\r\n\t\"hooks\": {\r\n\r\n\t}\r\n}",
    );
    world.write(CODEX_HOOKS, r#"{"hooks":{"Stop":[]}}"#);
    world.write("AGENTS.md", "");
    fs::set_permissions(world.repo.join(SETTINGS), fs::Permissions::from_mode(0o440)).unwrap();
    let before = world.tree();
    world.ok("init");

    // A write replaces the file, which gives it a new inode.
    let inodes = || {
        [SETTINGS, LOCK, CONFIG, RULE]
            .map(|name| fs::metadata(world.repo.join(name)).unwrap().ino())
    };
    let written = inodes();
    assert_has(&world.ok("init"), &["set up already"]);
    world.ok("sync");
    assert_eq!(inodes(), written, "a second run wrote");
    world.ok("uninstall --yes");
    assert_eq!(world.tree(), before);
    assert_eq!(
        fs::metadata(world.repo.join(SETTINGS)).unwrap().mode() & 0o777,
        0o440
    );
}

#[test]
fn parts_leave_a_shared_file_in_either_order() {
    for original in [
        None,
        Some("{\n}\n"),
        Some(r#"{"permissions": {"allow": ["Bash(workban task *)"]}}"#),
    ] {
        for order in [
            ["claude-hooks", "claude-permissions"],
            ["claude-permissions", "claude-hooks"],
        ] {
            let world = World::new();
            if let Some(text) = original {
                world.write(SETTINGS, text);
            }
            world.ok("init");
            for part in order {
                world.ok(&format!("uninstall --yes --part {part}"));
                world.ok("check");
            }
            let left = fs::read_to_string(world.repo.join(SETTINGS)).ok();
            assert_eq!(left.as_deref(), original);
        }
    }
}

#[test]
fn uninstall_keeps_what_people_changed_since() {
    let world = World::set_up();
    world.edit("AGENTS.md", |text| format!("# Ours\n\n{text}\nMore.\n"));
    world.edit(SETTINGS, |text| {
        text.replacen("{\n", "{\n  \"model\": \"opus\",\n", 1)
    });
    world.write(".claude/skills/workban/ours.md", "ours\n");
    world.write(RULE, "edited\n");
    world.edit(CONFIG, |text| {
        format!("keep = [\"codex-rules\"] # why\n{text}")
    });

    let output = world.ok("uninstall --yes");
    assert_eq!(world.read("AGENTS.md"), "# Ours\n\nMore.\n");
    assert_eq!(world.read(SETTINGS), "{\n  \"model\": \"opus\"\n}\n");
    assert!(world.has(".claude/skills/workban/ours.md"));
    assert!(world.has(CODEX_RULES));
    assert!(!world.has(".agents"));

    let backups = backup_folder(&output);
    assert_eq!(world.read(&format!("{backups}/{RULE}")), "edited\n");
    assert_has(&world.read(&format!("{backups}/{CONFIG}")), &["# why"]);
}

#[test]
fn uninstall_wants_a_confirmation() {
    let world = World::set_up();
    assert_has(&world.workban("uninstall").exits(2), &["--yes"]);
    world.ok("check");
}

#[test]
fn only_what_was_asked_for_is_added() {
    let world = World::new();
    world.ok("init --no-agents --project 'Tee \"Ü\"'");
    assert_eq!(
        world.tree().into_keys().collect::<Vec<_>>(),
        [LOCK, CONFIG, "README.md"]
    );
    world.edit(CONFIG, |text| text + "# ours\n");
    let config = world.read(CONFIG);
    world.ok("init --agents codex --skip codex-instructions");
    assert_has(
        &world.ok("init --yes"),
        &["Tee \"Ü\" is set up already", "--agents claude,codex"],
    );
    world.ok("sync");
    world.start_session();
    assert!(world.has(CODEX_HOOKS));
    assert!(!world.has("AGENTS.md"));
    assert!(!world.has(".claude"));
    assert_eq!(world.read(CONFIG), config);
    let report = world.workban("check --format json").run().json();
    assert_eq!(report["parts"].as_array().unwrap().len(), 3);
}

#[test]
fn a_dry_run_shows_the_diff_and_writes_nothing() {
    let world = World::new();
    let before = world.tree();
    assert_has(
        &world.ok("init --dry-run"),
        &[
            "Would set up shop",
            "+++ b/AGENTS.md",
            "+<!-- workban:begin -->",
        ],
    );
    assert!(world.tree() == before);
    assert!(!world.has(".git/workban"));
}

#[test]
fn a_blocked_file_stops_init_before_any_write() {
    let huge = vec![b' '; (16 << 20) + 1];
    for (name, content, expected) in [
        (
            SETTINGS,
            &b"{\n  \"a\": 1,\n}"[..],
            ".claude/settings.json:2:9: invalid JSON: trailing commas",
        ),
        (
            "AGENTS.md",
            b"ok\nGr\xf6\xdfe",
            "AGENTS.md:2:3: the text is not UTF-8",
        ),
        ("AGENTS.md", &huge, "AGENTS.md: the file is over 16 MiB"),
        ("AGENTS.md/inner", b"", "AGENTS.md: not a regular file"),
    ] {
        let world = World::new();
        world.write(name, content);
        let before = world.tree();
        assert_has(
            &world.workban("init").exits(2),
            &[expected, "nothing was written"],
        );
        assert!(world.tree() == before);
    }
}

#[test]
fn init_warns_about_a_file_that_the_client_drops() {
    let world = World::new();
    world.write(CODEX_HOOKS, "\u{feff}{}");
    assert_has(
        &world.ok("init"),
        &["Codex ignores all of .codex/hooks.json", "byte order mark"],
    );
}

#[test]
fn commands_find_the_work_tree() {
    let world = World::new();
    world.write("src/deep/a.txt", "");
    fs::create_dir(world.repo.join("src/.git")).unwrap();
    assert_has(
        &world.workban("check").exits(2),
        &["has no .workban.toml", "workban init"],
    );
    assert_has(
        &world.workban("init").at(&world.home).exits(2),
        &["not in a git work tree"],
    );
    assert_has(
        &world.workban("-C nowhere init").exits(2),
        &["cannot enter nowhere"],
    );
    world.workban("-C shop/src/deep init").at(&world.home).ok();
    world.workban("check -C .").exits(2);
    world.commit();
    world.git("clone -q --bare . ../bare.git");
    world.git("-C ../bare.git worktree add -q ../linked");
    world.remove(&format!("../linked/{RULE}"));
    world.workban("sync").at(world.home.join("linked/src")).ok();
    assert_eq!(world.read(&format!("../linked/{RULE}")), world.read(RULE));
}

#[test]
fn a_second_init_undoes_neither_an_edit_nor_a_revocation() {
    let world = World::set_up();
    world.remove(CODEX_RULES);
    world.write(RULE, "Ours.\n");
    world.ok("init --project other");
    assert_eq!(world.drift(), ["claude-rule edited", "codex-rules missing"]);
    assert_has(&world.ok("init"), &["has drifted"]);
    assert_has(
        &world.ok("init --skip claude-permissions"),
        &["workban uninstall --part claude-permissions"],
    );
}

#[test]
fn uninstall_backs_up_what_a_lost_lock_made_it_guess() {
    let world = World::new();
    let theirs = r#"{"permissions": {"allow": ["Bash(workban task *)"]}}"#;
    world.write(SETTINGS, theirs);
    world.ok("init --no-agents");
    world.remove(LOCK);
    world.ok("sync");

    let output = world.ok("uninstall --yes");
    let backups = backup_folder(&output);
    assert_eq!(world.read(&format!("{backups}/{SETTINGS}")), theirs);
}

#[test]
fn an_unknown_part_of_any_shape_stays_in_the_lock() {
    let world = World::set_up();
    world.edit(LOCK, |lock| lock + "\n[parts.later]\nshape = 1\n");
    world.ok("uninstall --yes --part claude-rule");
    world.ok("check");
    assert_has(&world.read(LOCK), &["[parts.later]\nshape = 1\n"]);
}

#[test]
fn a_file_in_the_place_of_a_folder_is_named() {
    for (file, command) in [
        (".claude", "init --yes"),
        (".codex", "init --yes"),
        (".agents/skills", "init --yes"),
        ("../.codex", "init --yes --global"),
    ] {
        let world = World::new();
        world.write(file, "");
        let before = world.tree();

        let cause = format!("{} is a file", file.replace("../", "~/"));
        assert_has(&world.workban(command).exits(2), &[&cause]);
        assert_eq!(world.tree(), before);
    }
}

#[test]
fn uninstall_speaks_of_what_people_wrote_only_if_it_drops_some() {
    let world = World::set_up();
    assert!(!world.ok("uninstall --yes").contains("people"));

    world.ok("init --yes");
    world.write(RULE, "edited\n");
    assert_has(&world.ok("uninstall --yes"), &["what people wrote"]);
}

const OWN_NOTES: &str = "Our notes on `workban task list`.\n";
/// A folder of backups as 0.1.0 and 0.2.0 name them.
const EARLIER_BACKUPS: &str = ".git/workban/backups/20260101-120000-0123abcd";

#[test]
fn a_file_of_the_users_in_the_place_of_a_part_blocks_init() {
    for (file, scope) in [
        (RULE, ""),
        (CODEX_RULES, ""),
        (".agents/skills/workban/SKILL.md", ""),
        (".github/hooks/workban.json", ""),
        ("../.claude/skills/workban/SKILL.md", "--global"),
        ("../.gemini/policies/workban.toml", "--global"),
    ] {
        let world = World::new();
        world.write(file, "{\"ours\": 1}\n");
        let before = world.tree();

        let init = format!("init --yes --agents claude,codex,copilot,gemini {scope}");
        let cause = format!("{}: this file is not workban's", file.replace("../", "~/"));
        assert_has(&world.workban(&init).exits(2), &[&cause]);
        assert_eq!(world.tree(), before);
        assert_eq!(world.read(file), "{\"ours\": 1}\n");
    }
}

#[test]
fn a_lost_lock_does_not_make_the_users_file_a_part() {
    let world = World::new();
    world.write(RULE, OWN_NOTES);
    world.ok("init --yes --skip claude-rule");
    world.remove(LOCK);
    world.ok("sync");
    world.ok("uninstall --yes");
    assert_eq!(world.read(RULE), OWN_NOTES);
}

#[test]
fn what_an_earlier_release_wrote_does_not_block_init() {
    let world = World::new();
    let released = include_str!("../data/released/0.1.0/home/shop/dot-claude/rules/workban.md");
    world.write(RULE, released);
    assert!(!world.ok("init --yes").contains("backups"));
    assert_eq!(world.drift(), [""; 0]);
}

#[test]
fn uninstall_puts_back_once_what_an_earlier_release_moved_away() {
    let world = World::new();
    world.write(&format!("{EARLIER_BACKUPS}/{RULE}"), OWN_NOTES);
    world.ok("init --yes");
    assert_has(&world.ok("uninstall --yes"), &["Put back your own"]);
    assert_eq!(world.read(RULE), OWN_NOTES);

    world.remove(RULE);
    world.ok("init --yes");
    world.ok("uninstall --yes");
    assert!(!world.has(RULE));
}

#[test]
fn uninstall_puts_back_no_hand_edit() {
    let copy = format!("{EARLIER_BACKUPS}/{RULE}");
    let released = include_str!("../data/released/0.1.0/home/shop/dot-claude/rules/workban.md");

    // This one shows by its text, however old the copy is.
    let world = World::new();
    world.write(&copy, format!("{released}Ask first.\n"));
    world.ok("init --yes");
    world.ok("uninstall --yes");
    assert!(!world.has(RULE));

    // This one replaced all of the text, and shows by being younger than the hooks.
    let world = World::set_up();
    world.write(&copy, OWN_NOTES);
    let hooks = fs::File::open(world.repo.join(SETTINGS)).unwrap();
    hooks.set_modified(std::time::UNIX_EPOCH).unwrap();
    world.ok("uninstall --yes");
    assert!(!world.has(RULE));
}
