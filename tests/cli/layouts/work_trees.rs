//! Which folders are work trees of a repo, and why one is not.

use std::fs;

use workban::base::repo::{Repo, why_unusable};

use super::{add_submodule, committed, open};
use crate::world::{World, assert_has};

/// Checks that each of the work trees knows all of them. Paths are relative to the home.
#[track_caller]
fn assert_family(world: &World, main: Option<&str>, linked: &[&str]) {
    let folders: Vec<&str> = main.iter().chain(linked).copied().collect();
    let mut roots: Vec<_> = folders.iter().map(|name| world.home.join(name)).collect();
    roots.sort();

    for folder in folders {
        let repo = open(world, folder);
        let main = main.map(|name| world.home.join(name));
        assert_eq!(repo.main_work_tree(), main, "from {folder}");

        let mut found = repo.work_trees();
        assert_eq!(found[0], repo.root);
        found.sort();
        assert_eq!(found, roots, "from {folder}");
    }
}

#[track_caller]
fn assert_unusable(world: &World, folder: &str, pieces: &[&str]) {
    let root = world.home.join(folder);
    assert!(Repo::around(&root).all(|repo| repo.root != root));
    assert_has(&why_unusable(&root).unwrap().in_one_line(), pieces);
}

#[test]
fn linked_worktrees_know_each_other() {
    let world = committed();
    world.git("worktree add -q ../one");
    world.git("worktree add -q nested/two");
    assert_family(&world, Some("shop"), &["one", "shop/nested/two"]);
    assert_eq!(why_unusable(&world.home.join("one")), None);

    world.git("worktree move ../one ../moved");
    assert_family(&world, Some("shop"), &["moved", "shop/nested/two"]);

    // This is what `--relative-paths` writes since git 2.48.
    world.write("../moved/.git", "gitdir: ../shop/.git/worktrees/one\n");
    world.write(".git/worktrees/one/gitdir", "../../../../moved/.git\n");
    assert_family(&world, Some("shop"), &["moved", "shop/nested/two"]);
}

#[test]
fn a_worktree_that_was_moved_by_hand_still_works() {
    let world = committed();
    world.git("worktree add -q ../old");
    fs::rename(world.home.join("old"), world.home.join("new")).unwrap();
    world.git("init -q ../old");

    let expected = [world.home.join("new"), world.repo.clone()];
    assert_eq!(open(&world, "new").work_trees(), expected);
    assert_family(&world, Some("shop"), &[]);

    fs::rename(world.home.join("old"), world.home.join("other")).unwrap();
    world.git("worktree prune");
    assert_unusable(&world, "new", &["pruned", "git worktree add"]);
}

#[test]
fn a_worktree_without_its_main_checkout_names_the_fix() {
    let world = committed();
    world.git("worktree add -q ../linked");
    fs::rename(&world.repo, world.home.join("moved")).unwrap();

    let mount = format!("mount {}/.git at", world.repo.display());
    assert_unusable(&world, "linked", &[&mount, "git worktree repair"]);
    let expected = [world.home.join("moved"), world.home.join("linked")];
    assert_eq!(open(&world, "moved").work_trees(), expected);
}

#[test]
fn the_folder_of_a_bare_repo_is_no_work_tree() {
    for git_dir in [".git", ".bare"] {
        let world = committed();
        world.git(&format!("clone -q --bare . ../hub/{git_dir}"));
        if git_dir == ".bare" {
            world.write("../hub/.git", "gitdir: ./.bare\n");
        }
        assert_unusable(&world, "hub", &["bare"]);

        world.git("-C ../hub worktree add -q main");
        world.git("-C ../hub worktree add -q topic");
        assert_family(&world, None, &["hub/main", "hub/topic"]);

        // This moves `core.bare` to config.worktree.
        world.git("-C ../hub/main sparse-checkout set src");
        assert_family(&world, None, &["hub/main", "hub/topic"]);
        assert_unusable(&world, "hub", &["bare"]);
    }
}

#[test]
fn a_clone_that_was_made_bare_is_no_work_tree() {
    let world = committed();
    world.git("config core.bare true");
    world.git("worktree add -q topic");
    assert_family(&world, None, &["shop/topic"]);
    assert_unusable(&world, "shop", &["bare"]);
}

#[test]
fn a_separate_git_dir_is_no_work_tree() {
    let world = committed();
    world.git("clone -q --separate-git-dir ../store . ../tree");
    world.git("-C ../tree worktree add -q ../beside");
    world.git("-C ../tree worktree add -q deep/inside");
    world.git("-C ../tree worktree add -q ../far/away");
    let linked = ["beside", "tree/deep/inside", "far/away"];
    assert_family(&world, Some("tree"), &linked);
}

#[test]
fn the_worktree_of_a_submodule_knows_its_main_checkout() {
    let world = committed();
    add_submodule(&world, "vendor/lib");
    world.git("-C vendor/lib worktree add -q ../../../linked");
    assert_family(&world, Some("shop/vendor/lib"), &["linked"]);
    assert_family(&world, Some("shop"), &[]);

    // This moves `core.worktree` to config.worktree.
    world.git("-C vendor/lib sparse-checkout set src");
    assert_family(&world, Some("shop/vendor/lib"), &["linked"]);
}

#[test]
fn a_dot_git_may_be_a_link() {
    let world = committed();
    fs::rename(world.repo.join(".git"), world.home.join("store")).unwrap();
    world.link(".git", "../store");
    world.git("worktree add -q ../linked");
    assert_family(&world, Some("shop"), &["linked"]);

    fs::rename(world.home.join("store"), world.home.join("gone")).unwrap();
    assert_unusable(&world, "shop", &["store, which does not exist"]);
}

#[test]
fn each_broken_dot_git_has_its_cause() {
    let world = World::new();
    let cases = [
        ("none", "README.md", "", "has no .git"),
        ("jj", ".jj/repo", "", "--colocate"),
        ("headless", ".git/config", "", "has no HEAD"),
        ("empty", ".git", "", "`gitdir:` line"),
        (
            "sub",
            ".git",
            "gitdir: ../.git/modules/sub",
            "does not exist",
        ),
    ];
    for (folder, file, content, cause) in cases {
        world.write(&format!("../{folder}/{file}"), content);
        assert_unusable(&world, folder, &[cause]);
    }
}
