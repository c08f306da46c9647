//! `check`, `sync` and the repair at SessionStart.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::web::StandIn;
use crate::world::{
    CODEX_HOOKS, CODEX_RULES, CONFIG, LOCK, RULE, SETTINGS, World, assert_has, backup_folder,
};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const USER_CONFIG: &str = "../.config/workban/config.toml";

/// A repo whose rule is edited. The edit has an escape code, which must not reach a terminal.
fn drifted() -> World {
    let world = World::set_up();
    world.edit(RULE, |text| text + "HAND \x1b[31mEDIT\n");
    world
}

fn mark_rule_as_newer(world: &World) {
    world.set_locked_version("claude-rule", "999.0.0");
}

#[test]
fn check_reports_in_three_formats_and_writes_nothing() {
    let world = drifted();
    world.write(CODEX_HOOKS, "{\n  oops\n}");
    let before = world.tree();
    let text = world.workban("check").exits(1);
    assert_has(
        &text,
        &[
            "--- a/.claude/rules/workban.md",
            "\n-HAND ",
            "Drift in 2 of 8 parts",
            VERSION,
            ".codex/hooks.json:2:3",
        ],
    );
    assert!(!text.contains('\x1b'));
    assert_has(
        &world.workban("check").env("CLICOLOR_FORCE", "1").exits(1),
        &["\x1b[31m-HAND "],
    );
    let report = world.workban("check --format json").run().json();
    assert_eq!(report["clean"], false);
    assert_eq!(
        report["parts"][0],
        json!({"part": "claude-rule", "path": RULE, "status": "edited"})
    );
    let annotations = [
        "::error file=.claude/rules/workban.md,title=",
        "::error file=.codex/hooks.json,line=2,col=3,",
    ];
    assert_has(
        &world.workban("check --format github").exits(1),
        &annotations,
    );
    assert!(world.tree() == before);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let world = drifted();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = world
        .workban("check")
        .0
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        String::from_utf8(output.stderr)
            .unwrap()
            .starts_with("hint:")
    );
}

#[test]
fn how_a_file_is_saved_is_no_drift() {
    let world = World::set_up();
    for name in [SETTINGS, CODEX_HOOKS] {
        let parsed: Value = serde_json::from_str(&world.read(name)).unwrap();
        world.write(name, parsed.to_string().replace(';', "\\u003b"));
    }
    for name in [RULE, "AGENTS.md", LOCK, CONFIG, SETTINGS, CODEX_RULES] {
        world.edit(name, |text| {
            format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))
        });
    }
    let before = world.tree();
    assert_has(&world.ok("sync"), &["No drift in 8 parts"]);
    assert!(world.tree() == before);

    // A rewrite keeps the byte order mark and the line endings.
    world.edit(RULE, |text| text + "edit");
    world.ok("uninstall --yes --part codex-skill");
    world.ok("sync");
    for text in [world.read(RULE), world.read(LOCK)] {
        assert!(text.starts_with('\u{feff}'), "{text:?}");
        assert!(!text.replace("\r\n", "").contains('\n'), "{text:?}");
    }
}

#[test]
fn the_session_hook_repairs_backs_up_and_names_the_files() {
    let world = World::set_up();
    let clean = world.tree();
    assert!(!world.start_session().contains("repair"));
    world.write(RULE, "ours\n");
    world.remove(CODEX_HOOKS);
    assert_eq!(world.drift(), ["claude-rule edited", "codex-hooks missing"]);
    let context = world.start_session();
    assert_has(
        &context,
        &[
            "repaired .claude/rules/workban.md, .codex/hooks.json",
            "approved in `/hooks`",
        ],
    );
    let backups = backup_folder(&context);
    assert_eq!(world.read(&format!("{backups}/{RULE}")), "ours\n");
    assert!(world.tree() == clean);
}

/// Asserts that after `arrange` a session start leaves the drift, and says all of `expected`.
#[track_caller]
fn assert_only_hints(expected: &[&str], arrange: impl FnOnce(&World)) {
    let world = drifted();
    arrange(&world);
    let before = world.tree();

    let context = world.start_session();
    assert_has(&context, &[RULE]);
    assert_has(&context, expected);
    assert!(world.tree() == before);
}

#[test]
fn the_session_hook_only_hints_where_the_policy_says_so() {
    assert_only_hints(&["auto_update is off", "workban sync"], |world| {
        world.write(CONFIG, "project = 'a'\nauto_update = false");
    });
    assert_only_hints(&["auto_update is off"], |world| {
        world.write(USER_CONFIG, "auto_update = false");
    });
    assert_only_hints(&["config.toml:1:15"], |world| {
        world.write(USER_CONFIG, "auto_update = no");
    });
    let server = StandIn::start(|_| Vec::new());
    assert_only_hints(&["version is unknown"], |world| {
        world.write(CONFIG, format!("project = 'a'\nserver = '{}'", server.url));
    });
    assert_only_hints(&["999.0.0", VERSION, "workban update"], mark_rule_as_newer);
    assert_only_hints(&[".workban.lock is missing", "workban sync"], |world| {
        world.remove(LOCK);
    });
    assert_only_hints(&["a merge is under way"], |world| {
        world.write(".git/MERGE_HEAD", "");
    });
}

#[test]
fn a_revoked_permission_returns_only_on_request() {
    let world = World::set_up();
    let clean = world.tree();
    world.write(CODEX_RULES, "# revoked\n");
    world.edit(SETTINGS, |text| {
        text.replace("\"Bash(workban task *)\"", "")
            .replace("\"timeout\": 10", "\"timeout\": 1")
    });
    assert_has(
        &world.start_session(),
        &["uninstall --part claude-permissions --part codex-rules"],
    );
    assert_eq!(
        world.drift(),
        ["claude-permissions missing", "codex-rules edited"]
    );
    world.ok("sync");
    assert_eq!(
        world.read(CODEX_RULES).as_bytes(),
        clean[CODEX_RULES].as_ref().unwrap()
    );
    world.ok("check");
}

#[test]
fn a_blocked_part_does_not_stop_the_others() {
    let world = drifted();
    world.write("AGENTS.md", "<!-- workban:begin -->\nours\n");
    assert_has(
        &world.start_session(),
        &["AGENTS.md:1:1", "repaired .claude/rules/workban.md"],
    );
    world.remove(RULE);
    assert_has(
        &world.workban("sync").exits(2),
        &["Repaired 1 file", "error: AGENTS.md:1:1"],
    );
    world.workban("uninstall --yes").exits(2);
    assert_eq!(world.drift(), ["codex-instructions blocked"]);
    assert_eq!(world.read("AGENTS.md"), "<!-- workban:begin -->\nours\n");
}

#[test]
fn a_newer_part_warns_and_needs_force() {
    let world = drifted();
    mark_rule_as_newer(&world);
    assert_has(&world.ok("check"), &["warning:", "999.0.0"]);
    world.ok("sync");
    world.ok("init");
    assert_eq!(world.drift(), ["claude-rule newer"]);
    assert_has(&world.ok("sync --force"), &[".git/workban/backups"]);
    assert!(world.drift().is_empty());
}

#[test]
fn a_newer_lock_format_is_never_written() {
    let world = drifted();
    world.edit(LOCK, |lock| lock.replace("format = 1", "format = 3"));
    let before = world.tree();
    world.ok("check");
    assert_has(&world.start_session(), &["format 2"]);
    for command in ["sync --force", "init", "uninstall --yes"] {
        assert_has(
            &world.workban(command).exits(2),
            &["format 2", "workban update"],
        );
    }
    assert!(world.tree() == before);
}

#[test]
fn a_kept_part_is_neither_drift_nor_rewritten() {
    let world = drifted();
    world.write(
        CONFIG,
        "project = 'a'\nkeep = ['claude-rule', 'codex-rule']",
    );
    assert_has(&world.ok("check"), &["did you mean `codex-rules`?"]);
    world.ok("sync --force");
    assert_eq!(world.drift(), ["claude-rule kept"]);
    assert_has(&world.read(RULE), &["HAND"]);
}

#[test]
fn a_missing_part_that_git_ignores_passes() {
    let world = World::set_up();
    world.remove(CODEX_HOOKS);
    world.workban("check").exits(1);
    world.write(".gitignore", ".codex/\n");
    assert_has(&world.ok("check"), &["git ignores it"]);
    assert_eq!(world.drift(), ["codex-hooks missing"]);
}

#[test]
fn a_lost_lock_is_rebuilt_as_it_was() {
    let world = World::new();
    world.write(
        CODEX_HOOKS,
        r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "ours"}]}]}}"#,
    );
    world.ok("init --skip claude-skill");
    let before = world.tree();
    world.remove(LOCK);
    assert_has(&world.workban("check").exits(1), &["lost"]);
    world.ok("sync");
    assert!(world.tree() == before, "{}", world.read(LOCK));
}

#[test]
fn in_a_lock_conflict_the_higher_version_counts() {
    for higher_is_ours in [true, false] {
        let world = World::set_up();
        let lower = world.read(LOCK);
        mark_rule_as_newer(&world);
        let higher = world.read(LOCK);
        let (ours, theirs) = if higher_is_ours {
            (higher, lower)
        } else {
            (lower, higher)
        };
        world.write(
            LOCK,
            format!("<<<<<<< HEAD\n{ours}||||||| base\nold\n=======\n{theirs}>>>>>>> topic\n"),
        );

        assert_has(&world.workban("check").exits(1), &["conflicted"]);
        world.ok("sync");
        assert_eq!(world.drift(), ["claude-rule newer"]);
        world.ok("check");
    }
}

#[test]
fn the_lock_keeps_what_it_does_not_know_and_obeys_none_of_it() {
    let world = World::set_up();
    let future = r#"
[parts.future] # new
version = "9.0.0"
hashes = { "README.md" = "x" }
created = ["README.md"]
"#;
    let lock = world
        .read(LOCK)
        .replace("format = 1", "format = 1\nlater = true")
        .replace(
            "hashes = { ",
            "mode = 7\nhashes = { \"README.md\" = \"x\", ",
        )
        .replace(
            "created = [",
            r#"created = ["README.md", "../.gitconfig", "#,
        );
    world.write(LOCK, lock + future);

    assert_has(&world.ok("sync"), &["part `future`"]);
    assert_has(&world.read(LOCK), &["later = true", "mode = 7", future]);
    world.ok("uninstall --yes");
    assert!(world.has("README.md") && world.has("../.gitconfig"));
}

#[test]
fn an_unreadable_lock_or_config_is_named_and_left_alone() {
    for name in [LOCK, CONFIG] {
        let world = drifted();
        world.write(name, "a = 1\n= oops\n");
        let before = world.tree();
        let position = format!("{name}:2:1");
        assert_has(&world.start_session(), &[&position]);
        assert_has(&world.workban("sync").exits(2), &[&position]);
        assert!(world.tree() == before);
    }
}

#[test]
fn concurrent_repairs_converge() {
    let world = World::set_up();
    let clean = world.tree();
    for name in [SETTINGS, CODEX_HOOKS, "AGENTS.md"] {
        world.remove(name);
    }
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| world.ok("sync"));
        }
    });
    assert!(world.tree() == clean);
}

#[test]
fn a_file_too_large_to_parse_is_refused_with_the_cause() {
    let values = format!("{{\"a\": [{}0]}}", "0,".repeat(400_000));
    let fenced = format!("```\n```\n{}", "- a\n".repeat(1 << 19));
    let comments = "#\n".repeat(1 << 20);
    for (file, text, cause) in [
        (SETTINGS, values, "has over 400000 values"),
        ("AGENTS.md", fenced, "has code fences and is over 2 MiB"),
        (LOCK, comments, "has over 600000 lines and values"),
    ] {
        let world = World::set_up();
        world.write(file, &text);
        assert_has(&world.start_session(), &[file, cause]);
        assert!(world.read(file) == text);
    }
}

#[test]
fn each_text_is_backed_up_once() {
    let world = World::set_up();
    let repair = |text: &str| {
        world.write(RULE, text);
        backup_folder(&world.start_session()).to_owned()
    };
    let earlier = ".git/workban/backups/20200101-000000-0123456789ab";
    std::fs::rename(world.repo.join(repair("one\n")), world.repo.join(earlier)).unwrap();

    let other = repair("two\n");
    assert_eq!(repair("one\n"), earlier);
    assert_eq!(world.read(&format!("{earlier}/{RULE}")), "one\n");
    assert_eq!(world.read(&format!("{other}/{RULE}")), "two\n");
    let folders = world.repo.join(".git/workban/backups").read_dir().unwrap();
    assert_eq!(folders.count(), 2);
}
