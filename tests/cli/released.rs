//! What each release stored must open whole in this one.
//!
//! `tests/data/released` has a folder for each release, which never changes.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use semver::Version;
use serde_json::{Value, json};

use crate::reports::{DATA, tokens};
use crate::web::Running;
use crate::world::{CONFIG, World, assert_has};

/// The port of the server to which each release's login belongs.
const FROZEN_PORT: &str = "7420";

/// A task's `client` has taken its place.
const REPLACED_FIELD: &str = "agent";

/// The folder of each release.
fn releases() -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(Path::new(DATA).join("released")).unwrap() {
        folders.push(entry.unwrap().path());
    }
    assert!(!folders.is_empty());
    folders
}

fn releases_since(first: &str) -> Vec<PathBuf> {
    let version = |name: &str| name.parse::<Version>().unwrap();
    let mut folders = releases();
    folders.retain(|it| version(it.file_name().unwrap().to_str().unwrap()) >= version(first));
    assert!(!folders.is_empty());
    folders
}

/// A world whose home has the files that the release left.
pub fn restore(release: &Path) -> World {
    let world = World::new();
    let home = release.join("home");
    for entry in walkdir::WalkDir::new(&home) {
        let path = entry.unwrap().into_path();
        if !path.is_file() {
            continue;
        }
        // The fixtures' names are disguised, so that no tool acts on them.
        let disguised = path.strip_prefix(&home).unwrap().to_str().unwrap();
        let name = disguised.replace("dot-", ".").replace(".frozen", "");
        world.write(&format!("../{name}"), fs::read(&path).unwrap());
    }
    world
}

/// Whether `found` equals `frozen`, apart from fields that later releases have added.
fn covers(found: &Value, frozen: &Value) -> bool {
    match (found, frozen) {
        (Value::Object(found), Value::Object(frozen)) => frozen
            .iter()
            .filter(|(key, _)| *key != REPLACED_FIELD)
            .all(|(key, value)| found.contains_key(key) && covers(&found[key], value)),
        (Value::Array(found), Value::Array(frozen)) if found.len() == frozen.len() => {
            let mut pairs = found.iter().zip(frozen);
            pairs.all(|(found, frozen)| covers(found, frozen))
        }
        _ => found == frozen,
    }
}

/// Asserts that each command in the release's `answers.json` still gives the answer stored there.
#[track_caller]
fn assert_whole(release: &Path, world: &World) {
    let answers = fs::read(release.join("answers.json")).unwrap();
    let answers: Value = serde_json::from_slice(&answers).unwrap();
    for (command, frozen) in answers.as_object().unwrap() {
        let found = world.workban(command).run().json();
        assert!(
            covers(&found, frozen),
            "{}: `{command}` gives {found}",
            release.display()
        );
    }
}

fn login_file(port: &str) -> String {
    format!("../.config/workban/logins/http+127.0.0.1+{port}.json")
}

#[test]
fn config_and_lock_open_and_still_tell_what_workban_made() {
    for release in releases() {
        let world = restore(&release);
        assert_has(&world.doctor("config"), &["ok: project shop"]);
        for part in world.drift() {
            assert!(
                part.ends_with("outdated") || part.ends_with("kept"),
                "{part}"
            );
        }

        world.ok("uninstall --yes");
        assert_eq!(world.read("AGENTS.md"), "# Our rules\n");
        assert!(!world.has(".codex"));
        assert!(!world.has(".claude/settings.json"));
    }
}

#[test]
fn the_user_lock_opens_and_still_tells_what_workban_made() {
    for release in releases_since("0.2.0") {
        let world = restore(&release);
        world.ok("uninstall --global --yes");

        for folder in [".claude", ".codex", ".gemini", ".copilot", ".agents"] {
            assert!(!world.home.join(folder).exists(), "{folder}");
        }
    }
}

#[test]
fn a_pack_keeps_its_version_and_its_hook_runs_by_the_entry_as_it_was_written() {
    for release in releases_since("0.3.0") {
        let world = restore(&release);
        let list = world.workban("pack list --json").run().json();
        assert_eq!(list["packs"][0]["version"], "v1.2.0");

        let settings = world.read(".claude/settings.json");
        let (_, entry) = settings.split_once("workban hook run ").unwrap();
        let (arguments, _) = entry.split_once(';').unwrap();
        let hook = world.hook(&format!("run {arguments}"), "SessionStart", &json!({}));
        assert_has(&hook.ok(), &["checked"]);
    }
}

#[test]
fn the_reports_in_an_outbox_reach_the_board() {
    for release in releases_since("0.3.0") {
        let world = restore(&release);
        let outbox = ".git/workban/outbox";
        let frozen = world.home.join("offline").join(outbox);
        fs::rename(frozen, world.repo.join(outbox)).unwrap();

        assert_eq!(world.ok("usage flush"), "Sent 2 reports\n");
        assert_eq!(
            tokens(&world, "--session s3"),
            json!([1000, 2000, 3000, 4000])
        );
    }
}

#[test]
fn a_local_board_opens_whole_and_takes_writes() {
    for release in releases() {
        let world = restore(&release);
        assert_whole(&release, &world);
        assert_eq!(world.edit_as("s1").denial(), "");
        world.task("s9", "claim").ok();
    }
}

#[test]
fn a_board_that_is_not_migrated_yet_is_read_from_a_read_only_folder() {
    for release in releases() {
        let world = restore(&release);
        let folder = world.repo.join(".git/workban");
        let board = folder.join("board.sqlite");
        let before = fs::read(&board).unwrap();

        fs::set_permissions(&board, Permissions::from_mode(0o444)).unwrap();
        fs::set_permissions(&folder, Permissions::from_mode(0o555)).unwrap();
        assert_whole(&release, &world);
        fs::set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();

        // Root may write in spite of the modes, so this shows that no read needed to.
        assert_eq!(fs::read(&board).unwrap(), before);
    }
}

#[test]
fn the_configs_prices_count_on_a_board_that_a_read_must_not_migrate() {
    let world = restore(&Path::new(DATA).join("released/0.2.0"));
    let board = world.repo.join(".git/workban/board.sqlite");
    let before = fs::read(&board).unwrap();

    assert_has(
        &world.ok("prices show own-model"),
        &["own-model", "[prices]"],
    );
    world.ok("usage show");
    assert_eq!(fs::read(&board).unwrap(), before);
}

#[test]
fn a_server_backs_up_the_file_of_0_1_0_for_the_same_readers() {
    let world = restore(&Path::new(DATA).join("released/0.1.0"));
    let folder = world.home.join("server");
    let mode = Permissions::from_mode(0o640);
    fs::set_permissions(folder.join("workban.sqlite"), mode).unwrap();

    let tokens = world.ok("token list --data ../server");
    world.ok("token create later --data ../server");

    let backup = folder.join("workban.format-1.0.sqlite");
    let mode = fs::metadata(&backup).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o640);

    world.write("../restored/workban.sqlite", fs::read(backup).unwrap());
    assert_eq!(world.ok("token list --data ../restored"), tokens);
}

#[test]
fn an_old_export_names_the_user_who_started_a_sessions_task() {
    for release in releases() {
        let world = World::set_up();
        let frozen = fs::read(release.join("export.jsonl")).unwrap();
        world.workban("import").stdin(frozen).ok();

        let export = world.ok("export");
        for record_type in ["session", "spend"] {
            let start = format!(r#"{{"type":"{record_type}""#);
            let line = export.lines().find(|line| line.starts_with(&start));
            assert_has(line.unwrap(), &[r#""user":"dev""#]);
        }
    }
}

#[test]
fn an_export_opens_whole() {
    for release in releases() {
        let world = World::set_up();
        world
            .workban("import")
            .stdin(fs::read(release.join("export.jsonl")).unwrap())
            .ok();
        assert_whole(&release, &world);
    }
}

#[test]
fn a_servers_file_and_a_login_to_it_open_whole() {
    for release in releases() {
        let world = restore(&release);
        let server = Running::serve(&world, "127.0.0.1:0");
        let port = server.address().rsplit(':').next().unwrap();

        // The login moves to the port that this server got.
        let login = world.read(&login_file(FROZEN_PORT));
        let login = login.replace(&format!(":{FROZEN_PORT}"), &format!(":{port}"));
        world.write(&login_file(port), login);
        world.write(
            CONFIG,
            format!("project = 'shop'\nserver = '{}'\n", server.url),
        );
        assert_whole(&release, &world);
    }
}
