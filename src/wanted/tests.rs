//! workban's own parts, and upgrades between two made-up releases.

use std::collections::BTreeSet;
use std::fs;

use jiff::Timestamp;
use semver::Version;

use crate::agent::Agent;
use crate::agent::place::whole_file;
use crate::base::config::{Config, Modules, UserConfig};
use crate::pack::{Item, built_in};
use crate::reconcile::edit::content;
use crate::reconcile::part::Part;
use crate::reconcile::plan::{Plan, Status};
use crate::reconcile::policy::Versions;
use crate::reconcile::{self, Report, Scope};
use crate::testing::{self, Sandbox};

const RULE: &str = ".claude/rules/workban.md";
const EXTRA: &str = ".claude/skills/workban/extra.md";
const CODEX_HOOKS: &str = ".codex/hooks.json";
const CODEX_RULES: &str = ".codex/rules/workban.rules";
const LOCK: &str = ".workban.lock";

/// Gives a part a new version, and returns it to be changed.
fn revise<'s>(scope: &'s mut Scope, name: &str, major: u64) -> &'s mut Part {
    let mut parts = scope.parts.iter_mut();
    let part = parts.find(|part| part.name == name).unwrap();
    part.version = Version::new(major, 0, 0);
    part
}

fn set_text(part: &mut Part, text: &str) {
    part.pieces = vec![whole_file(part.path.clone(), text.into(), false)];
}

/// This release has one more skill file, other hooks and another rules file than the second.
fn first_release(sandbox: &Sandbox) -> Scope {
    let mut scope = sandbox.scope(None);
    set_text(revise(&mut scope, "claude-rule", 100), "first\n");
    set_text(revise(&mut scope, "codex-rules", 100), "first\n");
    let extra = whole_file(EXTRA.into(), "extra\n".into(), false);
    revise(&mut scope, "claude-skill", 100).pieces.push(extra);

    let config = Config::parse("project = 'a'\nmodules = ['reporting']").unwrap();
    let mut other = sandbox.scope(Some(&config));
    let hooks = revise(&mut other, "codex-hooks", 100).pieces.clone();
    revise(&mut scope, "codex-hooks", 100).pieces = hooks;
    scope
}

fn second_release(sandbox: &Sandbox) -> Scope {
    let mut scope = sandbox.scope(None);
    set_text(revise(&mut scope, "claude-rule", 200), "second\n");
    revise(&mut scope, "claude-skill", 200);
    revise(&mut scope, "codex-hooks", 200);
    scope.released = vec![&*content::hash("extra\n").leak()].leak();

    let permission = &mut revise(&mut scope, "codex-rules", 200).permission;
    permission.as_mut().unwrap().superseded =
        &["sha256:b640e840b19d378660b32fb51ae18d67dccb4a8596a29e7bd72c1b2ae5928f41"];
    scope
}

fn set_up_by(release: fn(&Sandbox) -> Scope) -> Sandbox {
    let sandbox = Sandbox::new();
    testing::init(&release(&sandbox), &Agent::defaults());
    sandbox
}

fn status(scope: &Scope, name: &str) -> Status {
    let plan = Plan::read(scope).unwrap();
    let planned = plan.active().find(|planned| planned.part.name == name);
    planned.unwrap().status
}

fn start_session(scope: &Scope) -> Report<'_> {
    reconcile::repair(
        scope,
        &Versions::without_server(),
        true,
        Timestamp::UNIX_EPOCH,
    )
    .unwrap()
}

#[test]
fn an_upgrade_touches_only_what_changed() {
    let sandbox = set_up_by(first_release);
    let second = second_release(&sandbox);
    for name in ["claude-rule", "claude-skill", "codex-hooks", "codex-rules"] {
        assert_eq!(status(&second, name), Status::Outdated, "{name}");
    }

    let report = start_session(&second);

    assert_eq!(
        report.changes.paths(),
        [RULE, EXTRA, CODEX_HOOKS, CODEX_RULES, LOCK]
    );
    assert!(report.backups.is_none());
    assert!(report.changes.approvals[0].handlers.own);
    assert_eq!(sandbox.read(RULE).unwrap(), "second\n");
    assert_eq!(sandbox.read(EXTRA), None);
    assert!(sandbox.read(CODEX_HOOKS).unwrap().contains("hook guard"));
    assert!(start_session(&second_release(&sandbox)).changes.is_empty());
}

#[test]
fn an_upgrade_tells_edited_from_outdated() {
    let sandbox = set_up_by(first_release);
    let second = second_release(&sandbox);
    sandbox.write(RULE, "first\nours\n");
    sandbox.write(EXTRA, "ours too\n");
    assert_eq!(status(&second, "claude-rule"), Status::Edited);

    let backups = start_session(&second).backups.unwrap();

    assert_eq!(
        fs::read_to_string(backups.join(RULE)).unwrap(),
        "first\nours\n"
    );
    assert_eq!(sandbox.read(EXTRA).unwrap(), "ours too\n");
}

#[test]
fn a_file_of_the_users_stays_even_if_the_lock_lists_it() {
    let sandbox = set_up_by(first_release);
    sandbox.write(EXTRA, "ours\n");
    let lock = sandbox.read(LOCK).unwrap();
    let forged = lock.replace(&content::hash("extra\n"), &content::hash("ours\n"));
    sandbox.write(LOCK, &forged);
    let second = second_release(&sandbox);

    start_session(&second);

    assert_eq!(sandbox.read(EXTRA).unwrap(), "ours\n");
    assert_eq!(status(&second, "claude-skill"), Status::Current);
}

#[test]
fn the_older_release_never_undoes_the_newer() {
    let sandbox = set_up_by(second_release);
    let first = first_release(&sandbox);
    let lock = sandbox.read(LOCK);
    assert_eq!(status(&first, "claude-rule"), Status::Newer);
    assert!(start_session(&first).changes.is_empty());

    // A part that is the same in both releases is still repaired.
    let skill = ".agents/skills/workban/SKILL.md";
    sandbox.write(skill, "edited\n");
    assert_eq!(start_session(&first).changes.paths(), [skill]);
    assert_eq!(sandbox.read(RULE).unwrap(), "second\n");
    assert_eq!(sandbox.read(LOCK), lock);
}

#[test]
fn a_forged_lock_does_not_bring_a_revoked_permission_back() {
    let sandbox = set_up_by(first_release);
    sandbox.write(CODEX_RULES, "# revoked\n");
    let lock = sandbox.read(LOCK).unwrap();
    let forged = lock.replace(&content::hash("first\n"), &content::hash("# revoked\n"));
    sandbox.write(LOCK, &forged);

    start_session(&second_release(&sandbox));

    assert_eq!(sandbox.read(CODEX_RULES).unwrap(), "# revoked\n");
}

/// Returns the version and content hash of each release that changed the part, oldest first.
fn history_of(part: &str) -> Vec<(&'static str, &'static str)> {
    let mut releases = Vec::new();
    for line in include_str!("../../tests/data/part-history.txt").lines() {
        if let [name, version, content] = line.split(' ').collect::<Vec<_>>()[..]
            && name == part
        {
            releases.push((version, content));
        }
    }
    releases
}

#[test]
fn content_changes_only_with_its_version() {
    let sandbox = Sandbox::new();
    let user_parts = super::user_scope(&UserConfig::default(), &sandbox.env)
        .unwrap()
        .parts;
    let mut unrecorded = BTreeSet::new();
    for part in [sandbox.scope(None).parts, user_parts].concat() {
        if part.agent() == Some("tiny") {
            continue;
        }
        let name = &part.name;
        let version = part.version.to_string();
        let content = crate::base::crypto::sha256(part.hashes().into_values().collect::<String>());

        let history = history_of(name);
        let versions: BTreeSet<&str> = history.iter().map(|(version, _)| *version).collect();
        assert_eq!(
            versions.len(),
            history.len(),
            "{name}: one version has two contents"
        );
        if history.last() != Some(&(&*version, &content[..16])) {
            unrecorded.insert(format!("{name} {version} {}", &content[..16]));
        }
        if let Some(permission) = part.permission {
            let earlier = history.len() - 1;
            assert_eq!(
                permission.superseded.len(),
                earlier,
                "{name}: list each earlier hash"
            );
        }
        assert!(
            part.version <= crate::version(),
            "{name} is newer than the CLI"
        );
    }
    assert!(
        unrecorded.is_empty(),
        "raise the version of each, and add its line: {unrecorded:#?}"
    );
}

#[test]
fn what_every_conversation_loads_is_short() {
    let pack = built_in::of(&Modules::default());
    let lines_of_rule = |item: &Item| match item {
        Item::Rule(rule) => rule.prompt.document.text().lines().count(),
        _ => 0,
    };
    let lines: usize = pack.items.iter().map(lines_of_rule).sum();
    // These are the markers, the referral, and a blank line after each but the last.
    let around_a_section = 6;
    assert!((1..25 - around_a_section).contains(&lines), "{lines}");
}
