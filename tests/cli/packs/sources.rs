//! Following a pack's source, in one repo and in many.

use super::*;
use crate::world::{CONFIG, Call, assert_has};

const NEW_RULE: &[(&str, &[u8])] = &[("rules/style.md", b"Second edition.\n")];

#[test]
fn an_update_follows_the_range_and_takes_out_what_has_gone() {
    let world = with_git_pack();
    world.remove(&format!("{SOURCE}/skills/review/logo.png"));
    publish(&world, NEW_RULE, "v1.10.0");
    publish(&world, &[("rules/style.md", b"Third edition.\n")], "v2.0.0");
    world.ok("check");

    assert_has(
        &world.workban("pack update --check").exits(1),
        &["v1.0.0 to v1.10.0"],
    );
    world.ok("pack update --dry-run");
    world.workban("pack update").exits(1);
    assert_eq!(changed_files(&world), "");

    let output = world.ok("pack update --yes");
    assert_has(
        &output,
        &["Updated acme from v1.0.0 to v1.10.0", "logo.png"],
    );
    assert!(!output.contains("Saved a copy"), "{output}");
    assert_eq!(world.read(STYLE), "Second edition.\n");
    assert!(!world.tree().keys().any(|name| name.contains("logo")));
    world.ok("pack update --check");
    world.ok("check --strict");
}

#[test]
fn an_update_of_rules_alone_needs_no_consent() {
    let world = with_git_pack();
    publish(&world, NEW_RULE, "v1.0.1");
    world.ok("pack update");
    assert_eq!(listed(&world)["version"], "v1.0.1");
}

#[test]
fn sync_follows_an_edited_table_and_keeps_the_commit_while_that_fits() {
    let world = with_git_pack();
    publish(&world, NEW_RULE, "v1.1.0");
    publish(&world, &[], "v2.0.0");

    world.edit(CONFIG, |config| config + "skip = [\"skills/*\"]\n");
    world.workban("check").exits(1);
    world.ok("sync --yes");
    assert!(!world.has(SKILL) && !world.has(&format!("{COPY}/skills")));
    assert_eq!(listed(&world)["version"], "v1.0.0");

    world.edit(CONFIG, |config| config.replace("^1", "^2"));
    world.ok("sync --yes");
    assert_eq!(listed(&world)["version"], "v2.0.0");
    world.ok("check --strict");
}

#[test]
fn a_pack_that_is_not_from_git_has_no_updates() {
    let world = with_own_pack();
    world.ok("pack update --check");
    assert_has(
        &world.workban("pack update acme").exits(2),
        &["not from git"],
    );
    assert_has(
        &world.workban("pack update acne").exits(2),
        &["the packs are acme"],
    );
}

/// The loop that the manual shows: one pack, many repos, and an update for each.
#[test]
fn a_company_publishes_once_and_updates_many_repos() {
    let world = World::new();
    publish(&world, PACK, "v1.0.0");
    for repo in ["api", "web", "plain"] {
        world.git(&format!("init -q ../code/{repo}"));
        world.ok(&format!("-C ../code/{repo} init --yes"));
    }
    for repo in ["api", "web"] {
        world.ok(&format!(
            "-C ../code/{repo} pack add {} --version ^1 --yes",
            url(&world)
        ));
    }
    world.ok("-C ../code pack update --recursive --check");

    publish(&world, NEW_RULE, "v1.1.0");
    let output = world
        .workban("-C ../code pack update --recursive --check")
        .exits(1);
    assert_has(
        &output,
        &[
            "outdated  api: acme from v1.0.0 to v1.1.0",
            "ok        plain",
        ],
    );

    assert_has(
        &world.ok("-C ../code pack update --recursive --yes"),
        &["updated   web"],
    );
    assert_eq!(
        world.read(&format!("../code/api/{STYLE}")),
        "Second edition.\n"
    );
    world.ok("-C ../code check --recursive --strict");
}

#[test]
fn the_manuals_script_for_ci_pushes_an_update_and_otherwise_nothing() {
    let manual = include_str!("../../../docs/packs.md");
    let start = manual.find("workban pack update --yes\n").unwrap();
    let (script, _) = manual[start..].split_once("```").unwrap();

    let world = with_git_pack();
    world.git("clone -q --bare . ../origin.git");
    world.git("remote add origin ../origin.git");
    write_files(&world, "../bin", &[("gh", b"#!/bin/sh\necho \"gh $*\"\n")]);
    let run_job = || {
        let mut shell = Call::new(world.program("sh")).args("-e");
        shell
            .0
            .arg("-c")
            .arg(format!("PATH=\"$HOME/bin:$PATH\"\n{script}"));
        shell.ok()
    };
    assert!(!run_job().contains("gh pr"));

    publish(&world, NEW_RULE, "v1.1.0");
    assert_has(&run_job(), &["gh pr create"]);
    let pushed = world.git(&format!("-C ../origin.git show update-packs:{STYLE}"));
    assert_eq!(pushed, "Second edition.\n");
}

#[test]
fn a_plugin_in_another_repo_loses_no_range_and_locks_no_foreign_commit() {
    let world = before_adding();
    let entry = serde_json::json!({"source": "url", "url": url(&world).trim_matches('\'')});
    let marketplace = serde_json::json!({"plugins": [{"name": "acme", "source": entry}]});
    world.write(
        "../market/.claude-plugin/marketplace.json",
        marketplace.to_string(),
    );
    for command in ["init -q", "add -A", "commit -qm Offer", "tag v1.0.0"] {
        world.git(&format!("-C ../market {command}"));
    }
    let market = url(&world).replace("/acme'", "/market'");

    let add = world.workban(&format!(
        "pack add {market} --plugin acme --version ^1 --yes"
    ));
    assert_has(&add.exits(2), &["add it from its own repo"]);

    world.edit(CONFIG, |text| {
        format!("{text}[packs.acme]\ngit = {market}\nplugin = 'acme'\n")
    });
    assert_has(
        &world.workban("sync --yes").exits(2),
        &["lives in", "pack update"],
    );
    assert_has(&world.ok("pack update --yes"), &["acme comes from"]);
    world.ok("pack update --check");
}

#[test]
fn sync_and_a_fleets_update_say_what_they_leave_out() {
    let world = before_adding();
    let table = format!(
        "[packs.acme]\ngit = {}\nskip = ['skill/review']\n",
        url(&world)
    );
    world.edit(CONFIG, |text| text + &table);
    assert_has(&world.ok("sync --yes"), &["`skill/review` matches no item"]);

    publish(&world, &[("rules/new.md", b"New.\n")], "v1.1.0");
    assert_has(
        &world.ok("pack update --recursive --yes"),
        &["not every agent gets all of"],
    );
}

#[test]
fn skills_may_lie_at_the_top_of_a_repo_that_has_no_folder_for_them() {
    const TEXT: &[u8] = b"---\ndescription: A skill.\n---\n";
    let world = World::set_up();
    let skills = [
        ("pdf/SKILL.md", TEXT),
        ("pdf/run.sh", b"true\n"),
        ("xls/SKILL.md", TEXT),
    ];
    publish(&world, &skills, "v1");
    world.ok(&format!("pack add {} --skip skills/xls --yes", url(&world)));
    assert_eq!(listed(&world)["items"], serde_json::json!(["skills/pdf"]));
    assert!(world.has(".claude/skills/pdf/run.sh"));

    publish(
        &world,
        &[("skills/xls/SKILL.md", TEXT), ("rules/a.md", b"A.\n")],
        "v2",
    );
    assert_has(&world.ok("pack update --yes"), &["pdf/SKILL.md"]);
    assert_eq!(listed(&world)["items"], serde_json::json!(["rules/a"]));
}
