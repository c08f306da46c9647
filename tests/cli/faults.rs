//! Kills and full disks at every file operation, through a preloaded library.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use bstr::ByteSlice;
use serde_json::Value;

use crate::packs;
use crate::user_scope::{USER_SETTINGS, USER_SKILL, home_tree};
use crate::world::{CODEX_HOOKS, Call, LOCK, RULE, SETTINGS, Tree, World, assert_has};

/// The faults that can strike at any file operation.
const FAULTS: [&str; 2] = ["KILL", "ENOSPC"];
/// The paths in the repo have this in them.
const IN_REPO: &str = "/shop/";
/// Every command here has more file operations. With fewer, the library would not be working.
const MIN_OPERATIONS: usize = 10;
const HAND_EDIT: &str = "Our own line.";

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(build_library);

fn build_library() -> PathBuf {
    // Several test processes may build it at once, so each builds a file of its own and renames it.
    let built = tempfile::NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR"))
        .unwrap()
        .into_temp_path();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/faults.c");
    let flags = ["-shared", "-fPIC", "-Wall", "-Wextra", source, "-ldl", "-o"];
    let status = Command::new("cc").args(flags).arg(&built).status().unwrap();
    assert!(status.success());

    let library = built.with_file_name("faults.so");
    built.persist(&library).unwrap();
    library
}

/// Makes the changes to paths with `path` in them fail, from change number `at` on.
///
/// `kind` is KILL, ENOSPC or EACCES. With SAVE nothing fails, but a file is saved at that moment.
pub fn failing(call: Call, path: &str, at: usize, kind: &str) -> Call {
    // The loader splits `LD_PRELOAD` at spaces, but not its search path.
    let call = call
        .env("LD_LIBRARY_PATH", LIBRARY.parent().unwrap())
        .env("LD_PRELOAD", "faults.so");
    call.env("FAULT_PATH", path)
        .env("FAULT_AT", at.to_string())
        .env("FAULT_KIND", kind)
}

/// The scope in which the faults strike.
struct Site {
    /// The faults strike only at paths with this in them.
    paths: &'static str,
    read_tree: fn(&World) -> Tree,
    /// The folder that the tree's names start from, as seen from the repo.
    root: &'static str,
    state_dir: &'static str,
    /// The file that has a hand edit once it has drifted.
    edited_file: &'static str,
}

const REPO: Site = Site {
    paths: IN_REPO,
    read_tree: World::tree,
    root: ".",
    state_dir: ".git/workban",
    edited_file: RULE,
};

const HOME: Site = Site {
    paths: "/workban test ",
    read_tree: home_tree,
    root: "..",
    state_dir: "../.local",
    edited_file: ".claude/skills/workban/SKILL.md",
};

fn write_users_files(world: &World) {
    world.write(USER_SETTINGS, "{\r\n\t\"model\": \"ü\"\r\n}");
}

fn set_up_user_with_drift(world: &World) {
    write_users_files(world);
    world.ok("init --global --yes");
    world.edit(USER_SKILL, |skill| skill + HAND_EDIT + "\n");
    world.remove("../.codex/hooks.json");
}

fn write_foreign_files(world: &World) {
    world.write(SETTINGS, "{\r\n\t\"model\": \"ü\"\r\n}");
    world.write("AGENTS.md", "# Rules\n\nBe kind.");
    world.write(
        CODEX_HOOKS,
        r#"{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"say"}]}]}}"#,
    );
}

fn set_up_with_drift(world: &World) {
    write_foreign_files(world);
    world.ok("init --yes");
    world.edit(RULE, |rule| rule + HAND_EDIT + "\n");
    world.edit(SETTINGS, |settings| {
        settings.replace("hook guard", "hook guard --mine")
    });
    world.remove(".agents/skills/workban/SKILL.md");
}

/// Puts the scope's files back to `tree`, and removes its state directory.
fn restore(world: &World, site: &Site, tree: &Tree) {
    let root = world.repo.join(site.root);
    for (name, content) in (site.read_tree)(world).iter().rev() {
        match content {
            Some(_) => fs::remove_file(root.join(name)).unwrap(),
            None => fs::remove_dir(root.join(name)).unwrap(),
        }
    }
    for folder in [site.state_dir, "../.config"] {
        if world.has(folder) {
            fs::remove_dir_all(world.repo.join(folder)).unwrap();
        }
    }

    for (name, content) in tree {
        match content {
            Some(content) => world.write(&format!("{}/{name}", site.root), content),
            None => fs::create_dir(root.join(name)).unwrap(),
        }
    }
}

fn has_backup_of_hand_edit(world: &World, site: &Site) -> bool {
    let state = walkdir::WalkDir::new(world.repo.join(site.state_dir));
    for entry in state.into_iter().flatten() {
        if let Ok(text) = fs::read_to_string(entry.path())
            && text.contains(HAND_EDIT)
        {
            return true;
        }
    }
    false
}

/// Asserts that each file is either as it was before the command, or as the command leaves it.
fn assert_no_partial_file(found: &Tree, old: &Tree, new: &Tree, fault: &str) {
    for (name, content) in old.iter().chain(new) {
        let is_folder = content.is_none();
        // A run first notes in the lock what it is about to create. The next run reads that.
        if is_folder || name == LOCK && found.get(name).is_some_and(Option::is_some) {
            continue;
        }
        let is_whole = found.get(name) == old.get(name) || found.get(name) == new.get(name);
        assert!(is_whole, "{name} is not whole after {fault}");
    }
}

/// Makes `command` fail at each of its file operations in turn. Nothing may be lost, and the next
/// run must finish the job.
fn assert_survives(site: &Site, prepare: fn(&World), command: &str, kind: &str) {
    let world = World::new();
    prepare(&world);
    let old = (site.read_tree)(&world);
    world.ok(command);
    let new = (site.read_tree)(&world);

    for at in 1.. {
        let fault = format!("{kind} at operation {at} of `{command}`");
        restore(&world, site, &old);
        let ran = failing(world.workban(command), site.paths, at, kind).run();
        let found = (site.read_tree)(&world);

        // The command succeeds once the fault comes after its last operation.
        if ran.code == Some(0) {
            assert!(at > MIN_OPERATIONS, "{fault} had no effect");
            assert!(found == new, "{fault} went unreported");
            return;
        }

        if kind == "ENOSPC" {
            assert_has(&ran.stderr, &["No space left", site.paths]);
        }
        assert_no_partial_file(&found, &old, &new, &fault);
        if old.contains_key(site.edited_file)
            && found.get(site.edited_file) != old.get(site.edited_file)
        {
            assert!(
                has_backup_of_hand_edit(&world, site),
                "{fault} lost an edit"
            );
        }

        let again = world.workban(command).run();
        // This says that nothing is left to do, so the next session start clears a temporary file.
        if again.stdout.starts_with("No pack has an update") {
            assert_eq!(world.start_session(), "");
        }
        // A kill after a pack's folder has gone can leave the two above it, which git does not see.
        for folder in [".workban/packs", ".workban"] {
            let _ = fs::remove_dir(world.repo.join(folder));
        }
        let finished = (site.read_tree)(&world);
        assert_eq!(
            finished.keys().collect::<Vec<_>>(),
            new.keys().collect::<Vec<_>>(),
            "after {fault}: {}",
            again.stderr
        );
        for (name, content) in &new {
            let [found, wanted] =
                [&finished[name], content].map(|it| it.as_deref().map(<[u8]>::as_bstr));
            assert_eq!(found, wanted, "{name} is unfinished after {fault}");
        }
    }
}

#[test]
fn init_survives_a_kill_and_a_full_disk() {
    for kind in FAULTS {
        assert_survives(&REPO, write_foreign_files, "init --yes", kind);
    }
}

#[test]
fn sync_survives_a_kill_and_a_full_disk() {
    for kind in FAULTS {
        assert_survives(&REPO, set_up_with_drift, "sync", kind);
    }
}

#[test]
fn uninstall_survives_a_kill_and_a_full_disk() {
    for kind in FAULTS {
        assert_survives(&REPO, set_up_with_drift, "uninstall --yes", kind);
    }
}

fn set_up_beside_a_pack(world: &World) {
    packs::write_foreign_files(world);
    world.ok("init --yes --modules none");
    packs::publish(world, packs::PACK, "v1.0.0");
}

fn set_up_with_outdated_pack(world: &World) {
    set_up_beside_a_pack(world);
    world.ok(&format!("pack add {} --yes", packs::url(world)));
    world.remove(&format!("{}/skills/review/run.sh", packs::SOURCE));
    packs::publish(
        world,
        &[("rules/new.md", b"New.\n"), (".mcp.json", b"{}")],
        "v1.1.0",
    );
}

#[test]
fn adding_a_pack_survives_a_kill_and_a_full_disk() {
    for kind in FAULTS {
        assert_survives(&REPO, set_up_beside_a_pack, "pack add ../acme --yes", kind);
    }
}

#[test]
fn updating_a_pack_survives_a_kill_and_a_full_disk() {
    for kind in FAULTS {
        assert_survives(&REPO, set_up_with_outdated_pack, "pack update --yes", kind);
    }
}

#[test]
fn removing_a_pack_survives_a_kill_and_a_full_disk() {
    for kind in FAULTS {
        assert_survives(&REPO, set_up_with_outdated_pack, "pack remove acme", kind);
    }
}

#[test]
fn the_user_scope_survives_a_kill_and_a_full_disk() {
    for kind in FAULTS {
        assert_survives(&HOME, write_users_files, "init --global --yes", kind);
        assert_survives(&HOME, set_up_user_with_drift, "sync --global", kind);
        assert_survives(
            &HOME,
            set_up_user_with_drift,
            "uninstall --global --yes",
            kind,
        );
    }
}

/// Someone saves the settings at each of the command's file operations in turn.
fn assert_keeps_a_save(site: &Site, prepare: fn(&World), command: &str) {
    let world = World::new();
    prepare(&world);
    let old = (site.read_tree)(&world);
    let settings = format!("{}/{SETTINGS}", site.root);
    let saved = "{\"model\": \"saved\"}\n";

    for at in 1.. {
        restore(&world, site, &old);
        world.write(".git/save", saved);
        failing(world.workban(command), site.paths, at, "SAVE")
            .env("FAULT_FROM", world.repo.join(".git/save"))
            .env("FAULT_TO", world.repo.join(&settings))
            .ok();
        if world.has(".git/save") {
            assert!(at > MIN_OPERATIONS);
            return;
        }

        // A save before workban's write gets the hooks too, and a later one simply replaces them.
        let found = world.read(&settings);
        assert_has(&found, &["\"saved\""]);
        assert!(at > 3 || found.contains("workban hook guard"), "{found}");
    }
}

#[test]
fn a_save_by_someone_else_during_a_run_is_kept() {
    assert_keeps_a_save(&REPO, set_up_with_drift, "sync");
    assert_keeps_a_save(&HOME, write_users_files, "init --global --yes");
}

/// Starts a new task with a fault at ever later operations, and returns the first operation at
/// which the change reaches the board.
fn create_task_despite(world: &World, kind: &str) -> usize {
    let before = world.ok("export");
    for at in 1..1000 {
        let create = world.task("s1", "create More --start");
        let ran = failing(create, IN_REPO, at, kind).run();
        if ran.code == Some(2) {
            assert_has(&ran.stderr, &["board.sqlite"]);
        }

        // After a kill that follows the commit, the board has changed without an acknowledgement.
        if world.ok("export") != before || ran.code == Some(0) {
            return at;
        }
    }
    panic!("the task was never created");
}

#[test]
fn the_board_survives_a_kill_and_a_full_disk() {
    let world = World::set_up();
    world.ok("task create Cart");
    for kind in FAULTS {
        assert!(create_task_despite(&world, kind) > MIN_OPERATIONS);
        assert_has(
            &world.ok("task list"),
            &["Cart", "In Progress  dev    claude  More"],
        );
    }
}

/// Decides from a seed which commands are killed, and when.
struct KillSchedule {
    state: u64,
}

impl KillSchedule {
    /// The constants of Knuth's linear congruential generator for 64 bits.
    const MULTIPLIER: u64 = 6_364_136_223_846_793_005;
    const INCREMENT: u64 = 1_442_695_040_888_963_407;
    const MAX_DELAY_MICROS: u64 = 80_000;

    /// How long the next command may run. Half of them get `None`, and are not killed.
    fn next_delay(&mut self) -> Option<Duration> {
        self.state = self
            .state
            .wrapping_mul(Self::MULTIPLIER)
            .wrapping_add(Self::INCREMENT);

        // The high bits of such a generator are the most random.
        if self.state >> 63 == 1 {
            return None;
        }
        let micros = (self.state >> 32) % Self::MAX_DELAY_MICROS;
        Some(Duration::from_micros(micros))
    }
}

/// Claims and creates tasks as one session whose commands are often killed. Returns the tasks that
/// the commands acknowledged by printing them.
fn run_killed_session(world: &World, id: u64) -> Vec<Value> {
    let session = format!("s{id}");
    let mut schedule = KillSchedule { state: id + 1 };
    let mut acknowledged = Vec::new();
    for step in 0..8 {
        let arguments = if step % 2 == 0 {
            "claim --json".to_owned()
        } else {
            format!("create {session}-{step} --json")
        };
        let mut command = world.task(&session, &arguments).0;
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();

        if let Some(delay) = schedule.next_delay() {
            std::thread::sleep(delay);
            child.kill().unwrap();
        }
        let output = child.wait_with_output().unwrap();
        if let Ok(task) = serde_json::from_slice(&output.stdout) {
            acknowledged.push(task);
        }
    }
    acknowledged
}

#[test]
fn killed_task_commands_lose_nothing_acknowledged_and_never_share_a_task() {
    let world = &World::set_up();
    for _ in 0..30 {
        world.ok("task create Queued");
    }

    let mut acknowledged = Vec::new();
    std::thread::scope(|scope| {
        let mut sessions = Vec::new();
        for id in 0..20 {
            sessions.push(scope.spawn(move || run_killed_session(world, id)));
        }
        for session in sessions {
            acknowledged.extend(session.join().unwrap());
        }
    });
    assert!(acknowledged.len() > 40);

    let mut claimed = BTreeSet::new();
    for task in acknowledged {
        let number = task["number"].as_i64().unwrap();
        let stored = world.show(number);
        assert_eq!(stored["title"], task["title"]);

        let history = stored["history"].as_array().unwrap();
        let starts = history.iter().filter(|event| event["kind"] == "started");
        assert!(starts.count() <= 1, "started twice: {stored}");

        if task["session"].is_string() {
            assert_eq!(stored["session"], task["session"]);
            assert!(claimed.insert(number), "claimed twice: {stored}");
        }
    }
}
