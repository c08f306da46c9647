//! The branch and the operation that is under way, with refs in files and in a reftable.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use workban::base::repo::Repo;

use super::git;
use crate::world::World;

const FORMATS: [&str; 3] = [
    "",
    "--ref-format=reftable",
    "--ref-format=reftable --object-format=sha256",
];
const DAYS_LATER: SignedDuration = SignedDuration::from_hours(48);

/// Repos in which `topic` has two commits, the first of which conflicts with `main`.
///
/// There is one for each format that this git can make, and a linked worktree of each.
fn diverged() -> Vec<World> {
    let mut worlds = Vec::new();
    for format in FORMATS {
        for is_linked in [false, true] {
            let mut world = World::new();
            fs::remove_dir_all(world.repo.join(".git")).unwrap();
            let init = git(&world, "init -q -b base").args(format).run();
            if init.stderr.contains("unknown option") {
                crate::skip::skip("reftable needs git 2.45");
                continue;
            }

            world.commit();
            if is_linked {
                world.git("worktree add -q ../linked");
                world.repo = world.home.join("linked");
            }
            for branch in ["topic", "main"] {
                world.git(&format!("switch -qc {branch} base"));
                world.write("README.md", branch);
                world.commit();
                world.write(branch, "");
                world.commit();
            }
            worlds.push(world);
        }
    }
    worlds
}

fn repo_of(world: &World) -> Repo {
    Repo::containing(&world.repo).unwrap()
}

fn operation(world: &World) -> Option<&'static str> {
    repo_of(world).operation(Timestamp::now())
}

#[test]
fn the_branch_is_known() {
    let long_name = "feature/long".repeat(20);
    for world in diverged() {
        let repo = repo_of(&world);
        assert_eq!(repo.branch().unwrap(), "main");
        world.git(&format!("switch -qc {long_name}"));
        assert_eq!(repo.branch().unwrap(), long_name);
        world.git("switch -q --detach");
        assert_eq!(repo.branch(), None);

        // With these, HEAD lies in a later block of the table.
        world.git("switch -q --orphan unborn");
        let mut updates = Vec::new();
        for first in 'A'..='G' {
            for second in 'A'..='Z' {
                updates.push(format!("create {first}{second}_HEAD main\n"));
            }
        }
        git(&world, "update-ref --stdin")
            .stdin(updates.concat())
            .ok();
        world.git("pack-refs --all");
        assert_eq!(repo.branch().unwrap(), "unborn");
    }
}

#[test]
fn an_operation_lasts_until_it_is_aborted() {
    let cases = [
        ("merge topic", "merge --abort", "merge"),
        ("rebase topic", "rebase --abort", "rebase"),
        ("rebase --apply topic", "rebase --abort", "rebase"),
        ("cherry-pick topic~", "cherry-pick --abort", "cherry-pick"),
        ("revert --no-edit topic~", "revert --abort", "revert"),
        ("am ../patch", "am --abort", "git am"),
        ("merge --squash topic", "reset --merge", "squash merge"),
        ("bisect start", "bisect reset", "bisect"),
    ];
    for world in diverged() {
        world.write("../patch", world.git("format-patch --stdout -1 topic~"));
        for (start, abort, name) in cases {
            git(&world, start).run();
            assert_eq!(operation(&world), Some(name), "{start}");
            world.git(abort);
            assert_eq!(operation(&world), None, "{abort}");
        }
    }
}

#[test]
fn a_sequence_lasts_between_its_commits() {
    for world in diverged() {
        for name in ["cherry-pick", "revert"] {
            git(&world, &format!("{name} --no-edit topic~ topic")).exits(1);
            world.commit();
            assert_eq!(operation(&world), Some(name));
            world.git(&format!("{name} --continue"));
            assert_eq!(operation(&world), None);
        }
    }
}

#[test]
fn a_squash_merge_ends_with_a_commit_or_goes_stale() {
    for world in diverged() {
        let repo = repo_of(&world);
        let later = Timestamp::now() + DAYS_LATER;

        git(&world, "merge --squash topic").exits(1);
        assert_eq!(repo.operation(later), Some("squash merge"));
        world.commit();
        assert_eq!(operation(&world), None);

        world.git("switch -qc clean base");
        world.git("merge --squash topic");
        assert_eq!(operation(&world), Some("squash merge"));
        world.git("restore --staged --worktree .");
        assert_eq!(repo.operation(later), None);
    }
}

#[test]
fn a_damaged_reftable_gives_no_wrong_branch() {
    for world in diverged() {
        let Ok(list) = fs::read_to_string(world.repo.join(".git/reftable/tables.list")) else {
            continue;
        };
        let repo = repo_of(&world);
        let newest = format!(".git/reftable/{}", list.lines().last().unwrap());
        let whole = fs::read(world.repo.join(&newest)).unwrap();

        for length in 0..whole.len() {
            world.write(&newest, &whole[..length]);
            assert!(matches!(repo.branch().as_deref(), None | Some("main")));
        }
        world.remove(&newest);
        assert_eq!(repo.branch(), None);
    }
}
