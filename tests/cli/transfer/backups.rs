//! Backs a running server up and restores it, as docs/server.md says.

use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, thread};

use super::Team;
use crate::world::{assert_has, eventually};

/// The SQL that the manual gives to `sqlite3`, with the copy in the test's home.
fn documented_backup(copy: &str) -> String {
    let manual = include_str!("../../../docs/server.md");
    let command = manual.lines().find(|line| line.starts_with("sqlite3 "));
    let sql = command.unwrap().split('"').nth(1).unwrap();

    assert!(sql.contains("/backups/workban.sqlite"), "{sql}");
    sql.replace("/backups/workban.sqlite", copy)
}

#[test]
fn a_running_server_is_backed_up_and_restored_as_the_manual_says() {
    let mut team = Team::new();
    let home = team.world.home.clone();
    team.world.task("s1", "create Cart --start").ok();
    team.create_task("other", "Tax");
    let revoked = team.world.token("ci");
    team.world.ok("token revoke ci --data ../server");
    let shop = team.world.ok("export");

    let copy = home.join("copy.sqlite");
    let is_copied = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_copied.load(Ordering::Relaxed) {
                assert_has(&team.create_task("busy", "More"), &["200 OK"]);
            }
        });
        eventually(|| team.stored_tasks("busy") > 0, &true);
        let sql = documented_backup(copy.to_str().unwrap());
        let result = team.database().execute_batch(&sql);
        is_copied.store(true, Ordering::Relaxed);
        result.unwrap();
    });
    team.world.ok("task create 'After the backup'");

    team.server.child.kill().unwrap();
    fs::rename(home.join("server"), home.join("server.old")).unwrap();
    fs::create_dir(home.join("server")).unwrap();
    fs::copy(&copy, home.join("server/workban.sqlite")).unwrap();
    team.kill_and_restart();

    assert_eq!(team.world.ok("export"), shop);
    assert_eq!(team.world.edit_as("s1").denial(), "");
    assert_has(
        &team.ask("GET /api/v1/projects", ""),
        &[r#"["busy","other","shop"]"#],
    );
    assert_has(
        &team.ask("GET /api/v1/projects/other/tasks/1", ""),
        &["Tax"],
    );
    assert_has(
        &team.server.ask("GET /api/v1/user", revoked.trim(), ""),
        &["401"],
    );
    assert_has(&team.world.ok("task create Next"), &["task 2"]);
}
