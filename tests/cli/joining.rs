//! `init` points no repo at another board by accident.

use crate::web::Running;
use crate::world::{CONFIG, World, assert_has};

const OTHER: &str = "../elsewhere/shop";
const OTHER_CONFIG: &str = "../elsewhere/shop/.workban.toml";

/// A repo with a task on a server, and another repo with the same folder name.
fn namesakes() -> (World, Running) {
    let world = World::new();
    let server = Running::serve(&world, "127.0.0.1:0");
    let token = world.token("dev");
    let login = world.workban("login --token-stdin").args(&server.url);
    login.stdin(token).ok();
    world.workban("init --yes --server").args(&server.url).ok();
    world.ok("task create Cart");
    world.git(&format!("init -q {OTHER}"));
    (world, server)
}

#[test]
fn a_first_init_refuses_a_project_with_tasks_unless_it_is_named() {
    let (world, server) = namesakes();
    let init = format!("-C {OTHER} init --yes --server {}", server.url);

    for options in ["", "--dry-run", "--private"] {
        let output = world.workban(&init).args(options).exits(2);
        assert_has(&output, &["shop already exists", "--project"]);
    }
    assert!(!world.has(OTHER_CONFIG) && !world.has(&format!("{OTHER}/.git/workban")));

    // Neither a config for the local board nor an archive makes a difference.
    world.ok(&format!("-C {OTHER} init --yes"));
    world.ok("task archive 1");
    world.workban(&init).exits(2);
    assert!(!world.read(OTHER_CONFIG).contains(&server.url));

    world.workban(&init).args("--project shop").ok();
    assert_has(&world.read(OTHER_CONFIG), &[&server.url]);
}

#[test]
fn a_teammates_init_is_not_the_first() {
    let (world, server) = namesakes();
    world.write(OTHER_CONFIG, world.read(CONFIG));
    for options in ["", "--private"] {
        let init = format!("-C {OTHER} init --yes {options} --server {}", server.url);
        world.ok(&init);
    }
}

#[test]
fn a_server_that_cannot_be_asked_stops_nothing_and_init_says_so() {
    let world = World::new();
    let server = Running::serve(&world, "127.0.0.1:0");

    let output = world
        .workban("init --yes --server")
        .args(&server.url)
        .exits(0);
    assert_has(&output, &["another repo", "workban login"]);
    assert!(world.has(CONFIG));
}

#[test]
fn init_in_a_subdirectory_leaves_the_repo_on_its_board() {
    let world = World::set_up();
    let server = Running::serve(&world, "127.0.0.1:0");
    world.write("web/a.js", "");
    let before = world.read(CONFIG);

    let to_server = format!("--project shop --server {}", server.url);
    for options in ["--project web", "--project web --dry-run", &to_server] {
        let output = world.workban("-C web init --yes").args(options).exits(2);
        assert_has(&output, &["whole repo"]);
    }
    world.ok("-C web init --yes --project shop --agents gemini");
    assert_eq!(world.read(CONFIG), before);

    world.ok("init --yes --project web");
    assert_has(&world.read(CONFIG), &[r#"project = "web""#]);
}

#[test]
fn doctor_names_a_config_below_the_root() {
    let world = World::set_up();
    let nested = "packages/web/.workban.toml";
    let doctor = |folder: &str| world.workban(&format!("-C {folder} doctor")).exits(0);
    world.write(nested, "project = 'web'\n");
    world.write("packages/web/src/a.js", "");

    assert!(!doctor(".").contains(nested));
    assert_has(&doctor("packages/web/src"), &[nested]);
    world.commit();
    assert_has(&doctor("."), &[nested]);

    world.remove(CONFIG);
    let without_root_config = world.workban("-C packages/web doctor").exits(1);
    assert_has(&without_root_config, &[nested]);
}
