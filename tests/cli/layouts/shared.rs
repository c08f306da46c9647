//! A clone with more than one user: a group shares it, or root works in it.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::open;
use crate::skip::skip;
use crate::world::{BINARY, Call, RULE, World, backup_folder};

/// These need no account.
const OWNER: u32 = 61001;
const COLLEAGUE: u32 = 61002;
const TEAM: u32 = 61000;
const ROOT: u32 = 0;

fn set_mode(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

fn mode_of(path: impl AsRef<Path>) -> u32 {
    fs::metadata(path).unwrap().mode() & 0o7777
}

fn everything_in(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).into_iter();
    entries.map(|entry| entry.unwrap().into_path()).collect()
}

/// Runs workban under a umask that grants the group nothing, as `user` if one is given.
fn workban(world: &World, user: Option<u32>, arguments: &str) -> Call {
    let mut command = world.program("/bin/sh");
    command.args(["-c", r#"umask 077 && exec "$0" "$@""#]);
    match user {
        Some(user) => command.uid(user).gid(TEAM).arg(world.home.join("workban")),
        None => command.arg(BINARY),
    };
    Call::new(command).args(arguments)
}

/// Does what leaves files in the state directory: a session with a task, and a repair.
fn work(world: &World, user: Option<u32>, session: &str) -> PathBuf {
    let hook = |name: &str, event: &str| {
        let payload = json!({
            "session_id": session,
            "cwd": world.repo,
            "hook_event_name": event,
            "tool_name": "Write",
            "tool_input": {"file_path": world.repo.join("a.txt")},
        });
        workban(world, user, name)
            .env("WORKBAN_LOG", "debug")
            .stdin(payload.to_string())
    };

    assert_ne!(hook("hook guard", "PreToolUse").denial(), "");
    workban(world, user, "task create Cart --start")
        .env("CLAUDE_CODE_SESSION_ID", session)
        .ok();
    assert_eq!(hook("hook guard", "PreToolUse").denial(), "");
    hook("hook state", "UserPromptSubmit").ok();

    world.write(RULE, session);
    let output = workban(world, user, "sync").ok();
    world.repo.join(backup_folder(&output)).join(RULE)
}

/// A repo that is set up, and has no state directory yet.
fn fresh_clone() -> World {
    let world = World::set_up();
    fs::remove_dir_all(world.repo.join(".git/workban")).unwrap();
    world
}

/// The same, given to another user. Only root can make one.
fn clone_of_another_user(folder_mode: u32) -> Option<World> {
    if !rustix::process::geteuid().is_root() {
        skip("only root can act as other users");
        return None;
    }
    let world = fresh_clone();
    // The build directory may be closed to other users.
    // With a copy open in this process while another test forks, it would be "text file busy".
    let copied = world.program("cp").arg(BINARY).arg(&world.home).status();
    assert!(copied.unwrap().success());
    for path in everything_in(&world.home) {
        lchown(&path, Some(OWNER), Some(TEAM)).unwrap();
        if path.is_dir() {
            set_mode(path, folder_mode);
        }
    }
    Some(world)
}

#[test]
fn the_group_gets_what_git_grants_it() {
    let cases = [
        ("umask", 0o755, 0o700, 0o600),
        ("0640", 0o755, 0o700, 0o600),
        ("group", 0o755, 0o2770, 0o660),
        ("true", 0o755, 0o2770, 0o660),
        ("all", 0o755, 0o2775, 0o664),
        ("0660", 0o755, 0o2770, 0o660),
        ("false", 0o2770, 0o2770, 0o660),
    ];
    for (setting, git_dir_mode, folder_mode, file_mode) in cases {
        let world = fresh_clone();
        world.git(&format!("config core.sharedRepository {setting}"));
        set_mode(world.repo.join(".git"), git_dir_mode);
        let backup = work(&world, None, "s1");

        for path in everything_in(&world.repo.join(".git/workban")) {
            let expected = if path.is_dir() {
                folder_mode
            } else if path == backup {
                0o600
            } else if path.ends_with("board.sqlite-journal") {
                // Detached work may be writing.
                continue;
            } else {
                file_mode
            };
            assert_eq!(mode_of(&path), expected, "{setting}: {}", path.display());
        }
    }
}

#[test]
fn two_users_of_a_group_take_turns() {
    let Some(world) = clone_of_another_user(0o2770) else {
        return;
    };
    let last_guard = world.repo.join(".git/workban/last-guard");

    let backup = work(&world, Some(OWNER), "s1");
    assert_eq!(mode_of(backup), 0o600);
    let long_ago = std::time::UNIX_EPOCH;
    let file = fs::File::open(&last_guard).unwrap();
    file.set_modified(long_ago).unwrap();

    work(&world, Some(COLLEAGUE), "s2");
    assert_ne!(file.metadata().unwrap().modified().unwrap(), long_ago);
    workban(&world, Some(OWNER), "task comment 2 Seen").ok();
}

#[test]
fn the_owner_opens_a_board_from_before_the_sharing() {
    let Some(world) = clone_of_another_user(0o755) else {
        return;
    };
    workban(&world, Some(OWNER), "task create Cart").ok();
    set_mode(world.repo.join(".git"), 0o2775);
    workban(&world, Some(COLLEAGUE), "task comment 1 Seen").exits(2);

    workban(&world, Some(OWNER), "task comment 1 Shared").ok();
    workban(&world, Some(COLLEAGUE), "task comment 1 Seen").ok();
}

#[test]
fn root_leaves_the_state_to_the_owner() {
    let Some(world) = clone_of_another_user(0o755) else {
        return;
    };
    work(&world, Some(ROOT), "s1");
    for path in everything_in(&world.repo.join(".git/workban")) {
        if let Ok(found) = fs::metadata(&path) {
            assert_eq!(found.uid(), OWNER, "{}", path.display());
        }
    }
    work(&world, Some(OWNER), "s2");
}

#[test]
fn the_check_for_writing_creates_nothing() {
    let world = fresh_clone();
    let state_dir = open(&world, "shop").state_dir();
    state_dir.check_writable().unwrap();
    assert!(!world.has(".git/workban"));

    world.write(".git/workban", "");
    let error = state_dir.check_writable().unwrap_err();
    assert!(error.message.ends_with("is not a folder"), "{error}");
}

/// On Linux, one thread can act as another user.
#[cfg(target_os = "linux")]
#[test]
fn the_check_for_writing_agrees_with_a_start() {
    let Some(world) = clone_of_another_user(0o755) else {
        return;
    };
    let assert_verdict = |user: u32, expected: &str| {
        let state_dir = open(&world, "shop").state_dir();
        let check = std::thread::spawn(move || {
            let user = rustix::process::Uid::from_raw(user);
            rustix::thread::set_thread_res_uid(user, user, user).unwrap();
            state_dir.check_writable()
        });
        let verdict = check.join().unwrap();
        let start = workban(&world, Some(user), "task create Cart").run();
        assert_eq!(verdict.is_ok(), start.code == Some(0), "{verdict:?}");

        let words = verdict.map_or_else(|error| error.in_one_line(), |()| "fine".to_owned());
        crate::world::assert_has(&words, &[expected]);
    };
    let board = world.repo.join(".git/workban/board.sqlite");

    assert_verdict(COLLEAGUE, ".git belongs to another user (uid 61001)");
    assert_verdict(OWNER, "fine");
    assert_verdict(COLLEAGUE, "workban belongs to another user");
    set_mode(&board, 0o444);
    assert_verdict(OWNER, "board.sqlite is read-only; run `chmod");
    set_mode(&board, 0o644);
    lchown(&board, Some(ROOT), None).unwrap();
    assert_verdict(OWNER, "board.sqlite belongs to another user (uid 0)");

    workban(&world, Some(ROOT), "task create Cart").ok();
    assert_verdict(OWNER, "fine");
}
