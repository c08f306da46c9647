//! A person's own packs.

use super::*;
use crate::user_scope::home_tree;
use crate::world::assert_has;

const OWN_SKILL: &str = "../.claude/skills/review/SKILL.md";
const OWN_RULE: &str = "../.config/workban/packs/acme/rules/style.md";

fn set_up() -> World {
    let world = World::new();
    publish(&world, PACK, "v1.0.0");
    world.ok(&format!("init --global --yes {ALL_AGENTS}"));
    world
}

#[test]
fn they_touch_no_repo_and_go_without_a_trace() {
    let world = set_up();
    let (repo, home) = (world.tree(), home_tree(&world));

    world.ok(&format!("pack add {} --global --yes", url(&world)));
    assert!(world.has(OWN_SKILL) && world.tree() == repo);
    assert_has(&world.ok("pack list --global"), &["skills/review"]);
    world.ok("check --global --strict");

    world.ok("pack remove acme --global");
    assert!(home_tree(&world) == home);
    assert!(!world.has("../.config/workban/config.toml"));
}

#[test]
fn uninstall_takes_them_out_of_the_users_config() {
    let world = set_up();
    world.write("../.config/workban/config.toml", "auto_update = true\n");
    world.ok(&format!("pack add {SOURCE} --global --yes"));

    world.ok("uninstall --global --yes");

    assert!(!world.has(OWN_SKILL) && !world.has(OWN_RULE));
    assert_eq!(
        world.read("../.config/workban/config.toml"),
        "auto_update = true\n"
    );
}

#[test]
fn a_session_start_passes_an_edited_rule_on_and_undoes_nothing() {
    let world = set_up();
    world.ok("init --yes --no-agents");
    world.ok(&format!("pack add {SOURCE} --global --yes"));
    world.write(OWN_RULE, "Be brief.\n");
    world.remove(OWN_SKILL);

    assert_has(&world.start_session(), &["workban sync --global"]);
    assert_eq!(world.read(&format!("../{STYLE}")), "Be brief.\n");
    assert!(!world.has(OWN_SKILL));
}

#[test]
fn each_of_a_clients_folders_keeps_its_own_pieces() {
    let world = set_up();
    world.ok(&format!("pack add {SOURCE} --global --yes --only skills/*"));
    let in_other = |command| {
        world
            .workban(command)
            .env("CLAUDE_CONFIG_DIR", world.home.join("work"))
    };

    in_other("init --global --yes").ok();
    assert!(world.has("../work/skills/review/SKILL.md") && world.has(OWN_SKILL));
    in_other("check --global").ok();
    world.ok("check --global");
}

#[test]
fn they_need_the_user_scope_and_a_private_set_up_has_none() {
    let world = World::new();
    assert_has(
        &world.workban("pack new mine --global").exits(2),
        &["init --global"],
    );
    world.ok("init --private --yes");
    assert_has(&world.workban("pack new mine").exits(2), &["--global"]);
}
