//! A session stays in its repo while the work tree has no config.

use serde_json::json;

use crate::reports::{DATA, tokens};
use crate::world::{CONFIG, World, assert_has, eventually};

/// A world in which `s1` has started with workban, and then gone to a branch from before it.
fn on_old_branch(config: &str) -> World {
    let world = World::new();
    world.git("commit -q --allow-empty -m Old");
    world.git("branch old");
    world.ok("init --yes");
    world.start_session();
    world.write(CONFIG, config);
    world.commit();
    world.edit_as("s1").denial();
    world.git("switch -q old");
    assert!(!world.has(CONFIG));
    world
}

#[test]
fn the_guard_the_tasks_and_the_tokens_go_on_with_the_config_last_seen() {
    let world = on_old_branch("project = 'later'\n[guard]\nallow = ['notes/**']\n");
    assert_has(&world.edit_as("s1").denial(), &["no task In Progress"]);
    let note = json!({"file_path": "notes/a.md"});
    assert_eq!(world.guard("s1", "Write", &note).denial(), "");

    world.task("s1", "create Backport --start").ok();
    assert_eq!(world.edit_as("s1").denial(), "");
    world.ok("task comment 1 Named --session s1");

    let transcript = json!({"transcript_path": format!("{DATA}/claude/transcript.jsonl")});
    world.hook("usage", "Stop", &transcript).ok();
    let input_seen_by_the_session = || {
        let show = world.workban("usage show --json");
        show.env("CLAUDE_CODE_SESSION_ID", "s1").run().json()["total"]["input"].clone()
    };
    eventually(input_seen_by_the_session, &json!(615));

    world.git("switch -q -");
    assert_eq!(world.show(1)["title"], "Backport");
    assert_eq!(tokens(&world, "--session s1")[0], 615);
}

#[test]
fn a_briefing_there_repairs_nothing_and_says_why() {
    let world = on_old_branch("project = 'shop'\n");
    let before = world.tree();

    let briefing = world.start_session();
    assert_has(&briefing, &["task create", "no .workban.toml", "--private"]);
    assert_eq!(world.tree(), before);
}

#[test]
fn a_new_session_is_outside_and_the_commands_name_the_way_in() {
    let world = on_old_branch("project = 'shop'\n");
    let start = json!({"session_id": "s2", "source": "startup"});
    assert_eq!(world.hook("session", "SessionStart", &start).ok(), "");
    assert_eq!(world.edit_as("s2").denial(), "");

    for command in [world.task("s2", "list"), world.workban("doctor")] {
        assert_has(&command.exits(2), &["on this branch", "init --private"]);
    }
}

#[test]
fn a_private_set_up_moves_no_session_to_another_board() {
    for is_made_beside_the_teams in [false, true] {
        let world = on_old_branch("project = 'store'\n");
        world.task("s1", "create Cart --start").ok();
        if is_made_beside_the_teams {
            world.git("switch -q -");
            world.ok("init --private");
            world.git("switch -q -");
            assert_has(&world.task("s2", "list").ok(), &["Cart"]);
        } else {
            world.ok("init --private");
        }

        assert_eq!(world.edit_as("s1").denial(), "");
        assert_has(&world.task("s1", "list").ok(), &["Cart"]);
    }
}

#[test]
fn uninstall_lets_the_session_go_on_either_branch() {
    for goes_back in [false, true] {
        let world = on_old_branch("project = 'shop'\n");
        if goes_back {
            world.git("switch -q -");
        }
        world.workban("uninstall").exits(2);
        assert_has(&world.edit_as("s1").denial(), &["no task In Progress"]);

        world.ok("uninstall --yes");
        assert_eq!(world.edit_as("s1").denial(), "");
        world.task("s1", "list").exits(2);
    }
}

#[test]
fn a_start_renews_an_old_note_of_the_config_and_leaves_a_new_one() {
    let world = World::set_up();
    world.start_session();
    let notes = std::fs::read_dir(world.repo.join(".git/workban/sessions")).unwrap();
    let mut notes = notes.map(|entry| entry.unwrap().path());
    let note = notes
        .find(|it| it.extension().is_some_and(|it| it == "config"))
        .unwrap();

    for (minutes, is_renewed) in [(5, false), (120, true)] {
        let written = note.metadata().unwrap().modified().unwrap();
        let then = written - std::time::Duration::from_mins(minutes);
        let file = std::fs::File::options().write(true).open(&note).unwrap();
        file.set_modified(then).unwrap();
        world.start_session();
        assert_eq!(
            note.metadata().unwrap().modified().unwrap() > then,
            is_renewed
        );
    }
}
