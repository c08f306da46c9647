//! The commits that a task lists.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::skip::skip;
use crate::world::{Call, World, eventually};

/// A repo in which session `s1` runs task 1, right after a commit that is not the task's.
fn started() -> World {
    let world = World::set_up();
    commit(&world, "before");
    world.task("s1", "create Cart --start").ok();
    world
}

/// Commits a new file, and returns the commit's id.
fn commit(world: &World, name: &str) -> String {
    world.write(name, name);
    world.git("add -A");
    world.git(&format!("commit -qm {name}"));
    id(world, "HEAD")
}

fn id(world: &World, revision: &str) -> String {
    let output = world.git(&format!("rev-parse {revision}"));
    output.trim().to_owned()
}

/// Ends a turn that has added no tokens.
fn report(world: &World, session: &str) {
    world.write("../empty.jsonl", "");
    let command = "usage report --transcript ../empty.jsonl --session";
    world.workban(command).args(session).ok();
}

#[track_caller]
fn assert_lists(world: &World, task: i64, revisions: &[&str]) {
    let ids: Vec<String> = revisions.iter().map(|name| id(world, name)).collect();
    assert_eq!(world.show(task)["commits"], json!(ids));
}

#[test]
fn a_task_that_is_done_before_the_turn_ends_lists_only_its_own_commits() {
    let world = started();
    let own = [commit(&world, "a"), commit(&world, "b")];
    world.task("s1", "done 1").ok();
    world.task("s1", "create Tax --start").ok();
    commit(&world, "c");

    world.write("../empty.jsonl", "");
    let fields = json!({"transcript_path": "../empty.jsonl"});
    world.hook("usage", "Stop", &fields).ok();
    eventually(|| world.show(1)["commits"].clone(), &json!(own));
    assert_lists(&world, 2, &["HEAD"]);
}

#[test]
fn what_is_pulled_or_checked_out_is_left_out_and_a_merge_is_not() {
    let world = started();
    world.git("clone -q . ../other");
    world.git("-C ../other commit -qm theirs --allow-empty");
    world.git("pull -q ../other");
    world.git("checkout -q HEAD~1");
    world.git("checkout -q -");
    report(&world, "s1");
    assert_lists(&world, 1, &[]);

    commit(&world, "a");
    world.git("-C ../other commit -qm more --allow-empty");
    world.git("pull -q --no-rebase --no-edit ../other");
    report(&world, "s1");
    assert_lists(&world, 1, &["HEAD~1", "HEAD"]);
}

#[test]
fn a_rewritten_commit_takes_the_place_of_its_original() {
    for reports_in_between in [false, true] {
        let world = started();
        let end_step = || {
            if reports_in_between {
                report(&world, "s1");
            }
        };
        world.git("clone -q . ../other");
        world.git("-C ../other commit -qm theirs --allow-empty");

        commit(&world, "a");
        end_step();
        world.git("commit -q --amend -m amended");
        commit(&world, "b");
        world.write("b", "mended");
        world.git("commit -qa --fixup HEAD");
        commit(&world, "mistake");
        end_step();
        world.git("reset -q --hard HEAD~1");
        world.git("pull -q --rebase ../other");
        end_step();
        world.git("-c sequence.editor=true rebase -qi --autosquash HEAD~3");

        report(&world, "s1");
        assert_lists(&world, 1, &["HEAD~1", "HEAD"]);
    }
}

#[test]
fn a_later_rebase_updates_a_finished_task_and_an_aborted_one_does_not() {
    let world = started();
    world.git("clone -q . ../other");
    world.git("-C ../other commit -qm theirs --allow-empty");
    world.git("fetch -q ../other HEAD:theirs");
    let original = commit(&world, "a");
    world.task("s1", "done 1").ok();
    report(&world, "s1");

    world.task("s2", "create Tax --start").ok();
    let stopped = Call::new(world.program("git")).args("rebase --exec false theirs");
    stopped.exits(1);
    report(&world, "s2");
    world.git("rebase --abort");
    report(&world, "s2");
    assert_lists(&world, 1, &[&original]);

    world.git("rebase -q theirs");
    report(&world, "s2");
    assert_lists(&world, 1, &["HEAD"]);
    assert_lists(&world, 2, &[]);
}

#[test]
fn a_rebase_keeps_commits_apart_that_have_the_same_subject_and_date() {
    let world = started();
    let same = "commit -qm Work --date=2026-01-01T00:00:00Z --allow-empty";
    world.git("clone -q . ../other");
    world.git(&format!("-C ../other {same}"));
    for name in ["a", "b", "c"] {
        world.write(name, name);
        world.git("add -A");
        world.git(same);
    }
    world.task("s1", "done 1").ok();

    world.git("pull -q --rebase ../other");
    report(&world, "s1");
    assert_lists(&world, 1, &["HEAD~2", "HEAD~1", "HEAD"]);
}

fn assert_each_work_tree_has_its_own(world: &World) {
    world.git("worktree add -q ../linked");
    world.task("s1", "create Here --start").ok();
    world
        .task("s1", "create There --start")
        .at(world.repo.join("../linked"))
        .ok();
    commit(world, "a");
    world.git("-C ../linked commit -qm b --allow-empty");

    report(world, "s1");
    assert_lists(world, 1, &["HEAD"]);
    assert_lists(world, 2, &["linked"]);
}

#[test]
fn a_linked_worktree_has_its_own_commits() {
    let world = World::set_up();
    world.commit();
    assert_each_work_tree_has_its_own(&world);
}

#[test]
fn a_reftable_and_sha_256_work_too() {
    let world = World::new();
    std::fs::remove_dir_all(world.repo.join(".git")).unwrap();
    let init = "init -q --ref-format=reftable --object-format=sha256";
    if !world
        .program("git")
        .args(init.split(' '))
        .status()
        .unwrap()
        .success()
    {
        return skip("this git has no reftable");
    }
    world.ok("init --yes");

    // There is a reflog, but no commit yet.
    report(&world, "s1");
    world.commit();
    assert_each_work_tree_has_its_own(&world);
}

#[test]
fn the_repos_config_cannot_make_a_report_check_signatures() {
    let world = started();
    world.write("../gpg", "#!/bin/sh\ntouch ../ran\n");
    let program = world.repo.join("../gpg");
    std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
    world.git("config log.showSignature true");
    world.git(&format!("config gpg.program '{}'", program.display()));

    let signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----";
    let plain = world.git("cat-file commit HEAD");
    world.write(
        "../signed",
        plain.replacen("\n\n", &format!("\n{signature}\n\n"), 1),
    );
    let signed = world.git("hash-object -w -t commit ../signed");
    world.git(&format!("update-ref -m commit: HEAD {}", signed.trim()));

    report(&world, "s1");
    assert_lists(&world, 1, &["HEAD"]);
    assert!(!world.has("../ran"));

    world.git("log -1");
    assert!(world.has("../ran"));
}

#[test]
fn a_task_that_is_released_before_the_turn_ends_lists_its_commits() {
    let world = started();
    commit(&world, "a");
    world.ok("task move 1 backlog");
    report(&world, "s1");
    assert_lists(&world, 1, &["HEAD"]);
}

#[test]
fn a_reset_that_is_taken_back_lists_the_commit_again() {
    for take_back in ["reset -q --hard ORIG_HEAD", "merge -q ORIG_HEAD"] {
        let world = started();
        commit(&world, "a");
        world.git("reset -q --hard HEAD~1");
        report(&world, "s1");
        assert_lists(&world, 1, &[]);

        world.git(take_back);
        report(&world, "s1");
        assert_lists(&world, 1, &["HEAD"]);
    }
}

/// A repo in which task 1 has the commits `a` and `b`, and the branch `theirs` has another.
fn diverged() -> (World, [String; 2]) {
    let world = started();
    world.git("clone -q . ../other");
    world.write("../other/b", "theirs");
    world.git("-C ../other add b");
    world.git("-C ../other commit -qm theirs");
    world.git("fetch -q ../other HEAD:theirs");
    world.git("-C ../other commit -qm harmless --allow-empty");
    world.git("-C ../other rebase -q --onto HEAD~2 HEAD~1");
    world.git("fetch -q ../other HEAD:harmless");

    let ids = [commit(&world, "a"), commit(&world, "b")];
    (world, ids)
}

fn git_fails(world: &World, arguments: &str) {
    Call::new(world.program("git")).args(arguments).exits(1);
}

#[test]
fn a_rewrite_that_is_undone_leaves_the_originals_whoever_reports_it() {
    let rewrites = ["commit -q --amend -m Oops", "rebase -q harmless"];
    let undoings = ["reset -q --hard kept", "checkout -qB main kept"];
    for (rewrite, undo) in rewrites
        .into_iter()
        .flat_map(|it| undoings.map(|undo| (it, undo)))
    {
        for is_done_first in [false, true] {
            let (world, [a, b]) = diverged();
            world.git("tag kept");
            if is_done_first {
                world.task("s1", "done 1").ok();
            }

            world.git(rewrite);
            report(&world, "s1");
            assert_lists(&world, 1, &["HEAD~1", "HEAD"]);
            world.git(undo);
            report(&world, "s1");
            assert_lists(&world, 1, &[&a, &b]);

            world.task("s1", "move 1 testing").ok();
            report(&world, "s2");
            assert_lists(&world, 1, &[&a, &b]);
        }
    }
}

#[test]
fn a_squash_that_is_undone_gives_each_task_its_commit_back() {
    let world = started();
    let a = commit(&world, "a");
    world.task("s1", "done 1").ok();
    world.task("s1", "create Tax --start").ok();
    world.write("a", "mended");
    world.git("commit -qa --fixup HEAD");
    let fixup = id(&world, "HEAD");
    world.task("s1", "done 2").ok();

    world.git("-c sequence.editor=true rebase -qi --autosquash HEAD~2");
    report(&world, "s1");
    assert_lists(&world, 1, &["HEAD"]);
    assert_lists(&world, 2, &["HEAD"]);

    world.git(&format!("reset -q --hard {fixup}"));
    report(&world, "s2");
    assert_lists(&world, 1, &[&a]);
    assert_lists(&world, 2, &[&fixup]);
}

#[test]
fn a_rebase_on_a_detached_head_counts_until_its_copies_are_left_behind() {
    let (world, [a, b]) = diverged();
    world.git("checkout -q --detach");
    git_fails(&world, "rebase theirs");
    world.git("rebase --abort");
    report(&world, "s1");
    assert_lists(&world, 1, &[&a, &b]);

    world.git("rebase -q harmless");
    commit(&world, "c");
    report(&world, "s1");
    assert_lists(&world, 1, &["HEAD~2", "HEAD~1", "HEAD"]);

    world.git("reset -q --hard HEAD~1");
    world.git("checkout -q main");
    report(&world, "s1");
    assert_lists(&world, 1, &[&a, &b]);
}

#[test]
fn a_skipped_commit_is_taken_off_the_list() {
    let starts = [
        ("checkout -q main", "rebase theirs"),
        ("checkout -q main", "rebase --apply theirs"),
        ("checkout -q main", "pull --rebase . theirs"),
        ("checkout -q harmless", "rebase theirs main"),
        ("checkout -q --detach", "rebase theirs"),
    ];
    for (checkout, rebase) in starts {
        let (world, [a, b]) = diverged();
        world.git(checkout);
        if checkout.ends_with("--detach") {
            world.git("branch -D main");
        }
        git_fails(&world, rebase);
        report(&world, "s1");
        assert_lists(&world, 1, &[&a, &b]);

        world.git("rebase --skip");
        report(&world, "s1");
        assert_lists(&world, 1, &["HEAD"]);
    }
}

#[test]
fn a_rebase_that_is_quit_hides_no_later_commit() {
    let (world, [a, b]) = diverged();
    git_fails(&world, "rebase theirs");
    world.git("rebase --quit");
    world.git("checkout -qf main");
    commit(&world, "c");

    // A rebase that is under way holds back only its own steps.
    git_fails(&world, "rebase theirs");
    report(&world, "s1");
    assert_lists(&world, 1, &[&a, &b, "main"]);
    world.git("rebase --abort");
    report(&world, "s1");
    assert_lists(&world, 1, &[&a, &b, "main"]);
}

#[test]
fn a_conflict_that_is_committed_by_hand_replaces_its_original() {
    let (world, _) = diverged();
    world.task("s1", "done 1").ok();
    git_fails(&world, "rebase theirs");
    world.write("b", "both");
    // Git gives it the time of the resolution, which is not the original's.
    world.git("-c core.editor=true commit -qa --date 2020-01-01T00:00:00Z");
    world.git("rebase --continue");
    report(&world, "s1");
    assert_lists(&world, 1, &["HEAD~1", "HEAD"]);
}

/// Runs a command as a client does for session `s1`, between the guard and the audit.
fn run_as_agent(world: &World, command: &str) {
    let fields = json!({"tool_name": "Bash", "tool_input": {"command": command}});
    assert_eq!(world.hook("guard", "PreToolUse", &fields).ok(), "");
    let mut shell = world.program("sh");
    shell.args(["-c", command]);
    Call::new(shell).ok();
    world.hook("audit", "PostToolUse", &fields).ok();
}

#[test]
fn in_another_work_tree_only_the_sessions_own_commits_count() {
    for command in [
        "git -C ../linked commit -qm own --allow-empty",
        "git -c alias.ci=commit -C .. -C linked ci -qm own --allow-empty",
        "cd ../linked && git commit -qm own --allow-empty",
        "cd ../linked && sh ../release.sh",
    ] {
        let world = started();
        world.write("../release.sh", "git commit -qm own --allow-empty\n");
        world.git("worktree add -q ../linked");

        run_as_agent(&world, "git -C ../linked status");
        world.git("-C ../linked commit -qm earlier --allow-empty");
        run_as_agent(&world, command);
        world.git("-C ../linked commit -qm later --allow-empty");
        commit(&world, "by-hand");

        report(&world, "s1");
        assert_lists(&world, 1, &["linked~1", "HEAD"]);
    }
}

#[test]
fn a_work_tree_that_the_same_command_creates_counts() {
    let world = started();
    let command = "git worktree add -q ../new && cd ../new && git commit -qm own --allow-empty";
    run_as_agent(&world, command);
    report(&world, "s1");
    assert_lists(&world, 1, &["new"]);
}

#[test]
fn a_work_tree_that_is_removed_before_the_report_counts() {
    for place in ["../linked", "nested/linked"] {
        let world = started();
        world.git(&format!("worktree add -q {place}"));
        let commit_there = format!("-C {place} commit -qm Work --allow-empty");
        run_as_agent(&world, &format!("git {commit_there}"));
        let own = id(&world, "linked");
        world.git(&commit_there);
        world.git(&format!("worktree remove {place}"));
        world.git("branch -D linked");

        for _ in 0..2 {
            report(&world, "s1");
            assert_lists(&world, 1, &[&own]);
        }
    }
}

#[test]
fn a_call_without_an_end_lasts_until_the_next_call_or_report() {
    let world = started();
    world.git("worktree add -q ../linked");
    let commit_there = |name| world.git(&format!("-C ../linked commit -qm {name} --allow-empty"));
    let guard = |command| world.guard("s1", "Bash", &json!({"command": command})).ok();

    guard("git -C ../linked commit");
    commit_there("first");
    guard("cargo test");
    commit_there("foreign");
    guard("git -C ../linked commit");
    commit_there("second");
    report(&world, "s1");
    commit_there("later");
    report(&world, "s1");
    assert_lists(&world, 1, &["linked~3", "linked~1"]);
}

#[test]
fn a_call_that_only_reads_or_is_denied_leaves_no_note() {
    let world = World::set_up();
    for command in [
        "rg cart",
        "git status && git diff",
        "git log",
        "rm a; git commit",
    ] {
        world.guard("s1", "Bash", &json!({"command": command})).ok();
    }

    let notes = std::fs::read_dir(world.repo.join(".git/workban/sessions")).unwrap();
    for note in notes.map(|note| note.unwrap().path()) {
        let kind = note.extension().unwrap();
        assert!(kind != "journal" && kind != "running", "{note:?}");
    }
}
