//! The embedded parts, and upgrades between two made-up releases.

use std::collections::BTreeSet;
use std::fs;

use jiff::Timestamp;
use semver::Version;

use super::parts::{self, Part, PartFile};
use super::plan::{Plan, Status};
use super::policy::Versions;
use super::{InitRequest, Report, Scope};
use crate::agent::Agent;
use crate::reconcile::edit::Editor;
use crate::reconcile::edit::hooks::{ArgsKey, Hooks};
use crate::reconcile::edit::json::Dialect;
use crate::testing::{Sandbox, WRITE};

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

/// This release has one more skill file, another hook and another rules file than the second.
fn first_release(sandbox: &Sandbox) -> Scope {
    let mut scope = Scope::repo(&sandbox.repo, &[]);
    let hooks = include_str!("../../embedded/codex/hooks.json").replace("Interrupt", "PreCompact");

    revise(&mut scope, "claude-rule", 100).files[0].editor = Editor::File("first\n");
    revise(&mut scope, "claude-skill", 100)
        .files
        .push(PartFile {
            path: EXTRA.into(),
            editor: Editor::File("extra\n"),
        });
    revise(&mut scope, "codex-hooks", 100).files[0].editor =
        Editor::Hooks(Hooks::new(&hooks, true, ArgsKey::Ignored, Dialect::Strict));
    revise(&mut scope, "codex-rules", 100).files[0].editor = Editor::File("first\n");
    scope
}

fn second_release(sandbox: &Sandbox) -> Scope {
    let mut scope = Scope::repo(&sandbox.repo, &[]);

    revise(&mut scope, "claude-rule", 200).files[0].editor = Editor::File("second\n");
    revise(&mut scope, "claude-skill", 200)
        .files
        .push(PartFile {
            path: EXTRA.into(),
            editor: Editor::Retired,
        });
    revise(&mut scope, "codex-hooks", 200);

    let permission = &mut revise(&mut scope, "codex-rules", 200).permission;
    permission.as_mut().unwrap().superseded =
        &["sha256:b640e840b19d378660b32fb51ae18d67dccb4a8596a29e7bd72c1b2ae5928f41"];
    scope
}

fn set_up_by(release: fn(&Sandbox) -> Scope) -> Sandbox {
    let sandbox = Sandbox::new();
    let request = InitRequest {
        agents: Agent::defaults(),
        project: Some("shop".into()),
        ..InitRequest::default()
    };
    super::init(
        &release(&sandbox),
        &request,
        &Versions::without_server(),
        WRITE,
    )
    .unwrap();
    sandbox
}

fn status(scope: &Scope, name: &str) -> Status {
    let plan = Plan::read(scope).unwrap();
    let planned = plan.managed().find(|planned| planned.part.name == name);
    planned.unwrap().status
}

fn start_session(scope: &Scope) -> Report<'_> {
    super::repair(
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
    assert!(!sandbox.read(CODEX_HOOKS).unwrap().contains("PreCompact"));
    assert!(start_session(&second).changes.is_empty());
}

#[test]
fn an_upgrade_tells_edited_from_outdated() {
    let sandbox = set_up_by(first_release);
    let second = second_release(&sandbox);
    sandbox.write(RULE, "first\nours\n");
    sandbox.write(EXTRA, "ours too\n");
    assert_eq!(status(&second, "claude-rule"), Status::Edited);

    let backups = start_session(&second).backups.unwrap();

    let backup = |path| fs::read_to_string(backups.join(path)).unwrap();
    assert_eq!(backup(RULE), "first\nours\n");
    assert_eq!(backup(EXTRA), "ours too\n");
}

#[test]
fn a_file_that_people_made_under_a_retired_name_stays() {
    let sandbox = set_up_by(second_release);
    let second = second_release(&sandbox);
    sandbox.write(EXTRA, "ours\n");
    sandbox.write(".claude/skills/workban/SKILL.md", "edited\n");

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
    let forged = lock.replace(&parts::hash("first\n"), &parts::hash("# revoked\n"));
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
    let user_parts = Scope::user(&sandbox.env, &[]).unwrap().parts;
    let mut unrecorded = BTreeSet::new();
    for part in [parts::embedded(), user_parts].concat() {
        if part.agent.name() == "tiny" {
            continue;
        }
        let name = part.name;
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
    let markers = 2;
    assert!(
        include_str!("../../embedded/claude/rule.md")
            .lines()
            .count()
            < 25
    );
    assert!(
        include_str!("../../embedded/codex/section.md")
            .lines()
            .count()
            + markers
            < 25
    );
}
