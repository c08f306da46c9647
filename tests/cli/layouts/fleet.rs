//! Finding every work tree below a directory.

use workban::base::repo::{Found, work_trees_below};

use super::{add_submodule, committed, plain_env};
use crate::world::World;

fn below(world: &World, folder: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for found in work_trees_below(&world.home.join(folder), &plain_env(world)) {
        let (path, remark) = match found {
            Found::WorkTree(repo) => (repo.root, ""),
            Found::Unusable { root, .. } => (root, " unusable"),
            Found::Unreadable { folder, .. } => (folder, " unreadable"),
        };
        let name = path.strip_prefix(&world.home).unwrap().display();
        lines.push(format!("{name}{remark}"));
    }
    lines
}

#[test]
fn every_work_tree_is_found_in_order() {
    let world = committed();
    world.write(".gitignore", "node_modules/\n");
    for folder in ["../b", "../a/z", "node_modules/x", "inner", ".git/hidden"] {
        world.git(&format!("init -q {folder}"));
    }
    world.git("init -q inner/node_modules/own");
    add_submodule(&world, "lib");
    world.git("clone -q --bare . ../hub/.git");
    world.git("-C ../hub worktree add -q main");
    world.link("../loop", ".");
    world.link("../link", "b");
    world.write("../pruned/.git", "gitdir: ../shop/.git/worktrees/pruned\n");

    let expected = [
        "a/z",
        "b",
        "hub/main",
        "pruned unusable",
        "shop",
        "shop/inner",
        "shop/inner/node_modules/own",
        "shop/lib",
    ];
    assert_eq!(below(&world, ""), expected);
    assert_eq!(below(&world, "shop"), expected[4..]);
    assert_eq!(below(&world, "gone"), ["gone unreadable"]);
}

#[test]
fn the_rules_around_the_start_count_unless_they_ignore_it() {
    let world = committed();
    world.write(".gitignore", "cache/\n");
    world.git("init -q web/cache/a");
    world.git("init -q web/b");
    assert_eq!(below(&world, "shop/web"), ["shop/web/b"]);
    assert_eq!(below(&world, "shop/web/cache"), ["shop/web/cache/a"]);
}
