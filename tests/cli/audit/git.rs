//! The audit when a call uses git, and in git's other layouts.

use super::{NOTHING, audited, sh, shop};
use crate::skip::skip;
use crate::world::World;

/// `topic` adds, changes and deletes a file. `main` has gone on too, and is checked out.
fn shop_with_branch() -> World {
    let world = shop();
    sh(
        &world,
        "git switch -qc topic; echo x > src/c.js; echo x >> src/a.js; git rm -qr docs
         git add -A; git commit -qm Topic
         git switch -q main; echo x >> README.md; git commit -qam Main",
    );
    world
}

/// Runs `test` with the refs in files, and then in a reftable.
fn with_each_ref_format(test: fn(&World)) {
    test(&shop_with_branch());

    let world = shop_with_branch();
    // Git cannot migrate reflogs before 2.48.
    sh(&world, "rm -r .git/logs");
    let mut migrate = world.program("git");
    migrate.args(["refs", "migrate", "--ref-format=reftable"]);
    if !migrate.output().unwrap().status.success() {
        return skip("this git cannot migrate to a reftable");
    }
    test(&world);
}

#[test]
fn branch_work_by_a_script_is_not_named() {
    with_each_ref_format(assert_branch_work_is_not_named);
}

fn assert_branch_work_is_not_named(world: &World) {
    for effect in [
        "git switch -q topic",
        "git switch -q main; git switch -q topic",
        "git rebase -q main",
        "git switch -q main",
        "git merge -q --no-ff --no-commit topic",
        "git merge --abort",
        "git commit -qm Later --allow-empty",
        "git merge -q --squash topic; git commit -qm Squash",
        "git reset -q --hard HEAD^; git cherry-pick topic",
        "git reset -q --hard HEAD~2; git pull -q --ff-only . topic",
        "git worktree add -q .worktrees/other",
    ] {
        assert_eq!(audited(world, effect), NOTHING, "{effect}");
    }
}

#[test]
fn removing_a_worktree_within_the_repo_is_branch_work() {
    let world = shop_with_branch();
    for folder in ["other", ".claude/worktrees/other"] {
        world.git(&format!("worktree add -q {folder} topic"));
        let effect = format!("git worktree remove {folder}");
        assert_eq!(audited(&world, &effect), NOTHING, "{effect}");
    }

    world.git("worktree add -q other topic");
    let effect = "git worktree remove other; rm README.md";
    assert_eq!(audited(&world, effect), ["-README.md"]);
}

#[test]
fn a_stash_does_not_make_earlier_changes_new() {
    with_each_ref_format(assert_a_stash_is_not_named);
}

fn assert_a_stash_is_not_named(world: &World) {
    sh(world, "echo x >> src/b.js; echo x > untracked");
    for effect in [
        "git stash -qu; git stash pop -q",
        "git stash -qu; git stash pop -q",
        "git stash -qu",
        "git stash pop -q",
        "git stash -qu",
        "git stash apply -q",
        "git rebase -q --autostash topic",
        "git merge -q --autostash --no-edit topic",
    ] {
        assert_eq!(audited(world, effect), NOTHING, "{effect}");
    }
    assert_eq!(
        audited(world, "git tag v1; echo y >> src/b.js"),
        ["src/b.js"]
    );
}

#[test]
fn a_conflict_is_branch_work() {
    let world = shop_with_branch();
    sh(&world, "echo y >> src/a.js; git commit -qam Other");
    for effect in ["! git merge -q topic", "git checkout -q --theirs src/a.js"] {
        assert_eq!(audited(&world, effect), NOTHING, "{effect}");
    }
}

#[test]
fn other_changes_beside_branch_work_are_named() {
    let world = shop_with_branch();
    let effect = "git switch -q topic; echo x >> src/b.js; touch new; rm src/c.js; git status";
    assert_eq!(audited(&world, effect), ["new", "src/b.js"]);

    let effect = "git checkout -q -- .; git switch -q main; rm README.md";
    assert_eq!(audited(&world, effect), ["-README.md"]);
}

#[test]
fn a_change_that_the_call_commits_is_named() {
    let world = shop();
    sh(&world, "echo x >> README.md");

    let effect = "git switch -qc work; echo x >> src/a.js; touch new; rm src/b.js
                  git add -A; git commit -qm Work";
    assert_eq!(audited(&world, effect), ["new", "src/a.js", "-src/b.js"]);
}

#[test]
fn a_worktree_is_audited_by_itself() {
    let mut world = shop();
    world.git("worktree add -q ../other");
    world.repo = world.home.join("other");

    let effect = "echo x >> README.md; rm src/a.js; touch ../shop/elsewhere; git commit -qam Work";
    assert_eq!(audited(&world, effect), ["README.md", "-src/a.js"]);
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_deleted() {
    let world = shop();
    assert_eq!(
        audited(&world, "git sparse-checkout set --sparse-index src"),
        NOTHING
    );
    assert_eq!(
        audited(&world, "touch new; rm src/a.js"),
        ["new", "-src/a.js"]
    );
    assert_eq!(audited(&world, "git sparse-checkout add docs"), NOTHING);
}

#[test]
fn a_submodule_is_audited_by_its_own_rules() {
    let world = shop();
    sh(
        &world,
        "git init -q ../lib; cd ../lib; echo '*.o' > .gitignore; echo a > a.c; echo b > b.c
         git add -A; git commit -qm First; echo a >> a.c; git commit -qam Second; cd ../shop
         git -c protocol.file.allow=always submodule add -q ../lib lib; git commit -qm Lib",
    );

    assert_eq!(audited(&world, "git -C lib checkout -q HEAD^"), NOTHING);
    let effect = "touch lib/a.o; echo x >> lib/a.c; echo x > lib/a.log";
    assert_eq!(audited(&world, effect), ["lib/a.c", "lib/a.log"]);
    assert_eq!(audited(&world, "rm lib/b.c"), ["-lib/b.c"]);
}
