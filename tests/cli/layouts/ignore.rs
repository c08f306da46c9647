//! The ignore rules, compared with `git check-ignore`.

use super::{add_submodule, committed, env_of, git, open, plain_env};
use crate::world::World;

/// Returns the `paths` that git ignores under `variables`, after checking that workban agrees.
#[track_caller]
fn ignored(world: &World, variables: &[(&str, &str)], paths: &str) -> String {
    let mut command = git(world, "check-ignore").args(paths);
    for (name, value) in variables {
        command = command.env(name, value);
    }
    let repo = workban::base::repo::Repo::containing(&world.repo).unwrap();
    let rules = repo.ignore_rules(&env_of(world, &command));

    let ours: Vec<&str> = paths
        .split(' ')
        .filter(|path| rules.ignores(path))
        .collect();
    let theirs = command.run();
    assert_eq!(theirs.stderr, "");
    assert_eq!(ours, theirs.stdout.lines().collect::<Vec<_>>());
    ours.join(" ")
}

#[test]
fn patterns_mean_what_they_mean_to_git() {
    let world = World::new();
    world.write("forced/kept.log", "");
    world.commit();
    world.write(
        ".gitignore",
        b"\xef\xbb\xbf*.log\r\n!keep.log\n/top\nbuild/\nforced\n# \xff\n\\#hash\n$cash\n\
          docs/**/gen\nspace  \n*.py[co]\n{a,b}\nout/*\n!out/in\n!build/in\n!wanted.tmp\n",
    );
    world.write("web/.gitignore", "!web.log\n/dist\nsub/x\nkeep.log\n");
    world.write("web/build/file", "");
    world.write("rules", "*\n");
    world.link("linked/.gitignore", "../rules");
    world.write(".git/info/exclude", "*.tmp\n!mine.bak\n");
    world.write("../.config/git/ignore", "*.bak\n");

    let yes = "a.log top build/in web/build #hash $cash docs/gen docs/a/b/gen/c space a.pyc {a,b} \
               out/x web/a.log web/dist/a web/sub/x web/keep.log a.tmp web/a.bak forced/new";
    assert_eq!(ignored(&world, &[], yes), yes);
    let no = "keep.log web/top build a A.LOG a.py out/in out web/web.log dist sub/x wanted.tmp \
              mine.bak forced/kept.log forced cash";
    assert_eq!(ignored(&world, &[], no), "");

    let rules = open(&world, "shop").ignore_rules(&plain_env(&world));
    assert!(rules.ignores_as_directory("build"));
    assert!(rules.ignores(world.repo.join("a.log")));
    assert!(!rules.ignores(world.home.join("a.log")));
    assert!(!rules.ignores("linked/a"));
    git(&world, "check-ignore linked/a").exits(1);

    world.git("config core.ignoreCase true");
    let folded = "A.LOG TOP web/DIST";
    assert_eq!(ignored(&world, &[], folded), folded);
    let rules = open(&world, "shop").ignore_rules(&plain_env(&world));
    assert!(!rules.ignores("Forced/Kept.log"));
}

#[test]
fn the_excludes_file_comes_from_every_layer() {
    const NAMES: &str = "default xdg system global other include dir branch url local variable";
    let world = committed();
    let home = world.home.display();
    for name in NAMES.split(' ') {
        world.write(&format!("../{name}.ignore"), name);
        let config = format!("[core]\nexcludesFile = ~/{name}.ignore\n");
        world.write(&format!("../{name}.config"), config);
    }
    let winner = |variables: &[(&str, &str)]| ignored(&world, variables, NAMES);

    world.write("../.config/git/ignore", "default");
    world.write("../xdg/git/ignore", "xdg");
    assert_eq!(winner(&[]), "default");
    assert_eq!(
        winner(&[("XDG_CONFIG_HOME", &format!("{home}/xdg"))]),
        "xdg"
    );

    let system = ("GIT_CONFIG_SYSTEM", &*format!("{home}/system.config"));
    assert_eq!(winner(&[system]), "default");
    assert_eq!(winner(&[system, ("GIT_CONFIG_NOSYSTEM", "0")]), "system");

    world.git("config --global core.excludesFile ~/global.ignore");
    assert_eq!(winner(&[system, ("GIT_CONFIG_NOSYSTEM", "0")]), "global");
    let other = format!("{home}/other.config");
    assert_eq!(winner(&[("GIT_CONFIG_GLOBAL", &other)]), "other");
    assert_eq!(winner(&[("GIT_CONFIG_GLOBAL", "/dev/null")]), "default");

    world.git("remote add origin https://example.invalid/shop");
    for (section, name) in [
        ("include", "include"),
        ("includeIf.gitdir:~/shop/", "dir"),
        ("includeIf.onbranch:main", "branch"),
        ("includeIf.hasconfig:remote.*.url:https://*/**", "url"),
    ] {
        world.git(&format!("config --global {section}.path {name}.config"));
        assert_eq!(winner(&[]), name);
    }
    world.git("config --global includeIf.gitdir:~/else/.path other.config");
    assert_eq!(winner(&[]), "url");

    world.git("config core.excludesFile ../local.ignore");
    assert_eq!(winner(&[]), "local");
    let variables = [
        ("GIT_CONFIG_COUNT", "1"),
        ("GIT_CONFIG_KEY_0", "core.excludesfile"),
        ("GIT_CONFIG_VALUE_0", "~/variable.ignore"),
    ];
    assert_eq!(winner(&variables), "variable");
    world.git("config core.excludesFile ''");
    assert_eq!(winner(&[]), "");
}

#[test]
fn a_worktree_shares_the_excludes_of_its_repo() {
    let mut world = committed();
    world.write(".git/info/exclude", "mine\n");
    world.git("worktree add -q ../linked");
    world.repo = world.home.join("linked");
    assert_eq!(ignored(&world, &[], "mine other"), "mine");
}

/// `git check-ignore` refuses these paths.
#[test]
fn a_link_or_a_submodule_decides_for_what_lies_beyond() {
    let world = World::new();
    world.write("kept.log", "");
    world.commit();
    add_submodule(&world, "lib");
    world.write(".gitignore", "*.log\nhidden\nshown/\n");
    world.write("lib/.gitignore", "dist\n");
    world.link("hidden", "lib");
    world.link("shown", "lib");

    let rules = open(&world, "shop").ignore_rules(&plain_env(&world));
    assert!(rules.ignores("hidden/a") && !rules.ignores("shown/a"));
    assert!(rules.ignores("lib/dist/a"));
    assert!(!rules.ignores("lib/kept.log") && !rules.ignores("lib/new.log"));
}
