//! The checks of whether Codex runs the hooks and reads the section in AGENTS.md.

use super::layers::Owner;
use super::selection::{APPROVE, Found, Hooks};
use super::settings::Approval;
use super::{INSTRUCTIONS_FILE, INSTRUCTIONS_LIMIT};
use crate::agent::Setup;
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::text;
use crate::reconcile::edit::markdown;

/// Checks that Codex would run all handlers of workban and of the packs, in either scope.
pub fn approval(setup: &Setup) -> Finding {
    judge_approval(setup).unwrap_or_else(|error| Finding::from(&error))
}

fn judge_approval(setup: &Setup) -> Result<Finding> {
    let start = setup.start;
    let hooks = Hooks::read(start)?;
    if let Some(cause) = hooks.dropped.first() {
        return Err(cause.clone());
    }

    let main_hook = if setup.has_guard { "guard" } else { "session" };
    let is_main = |found: &Found| found.entry.launch.hook() == main_hook;
    if !hooks.found.iter().any(is_main) {
        let cause = hooks.repo_file_is_passed_over(start);
        return Err(cause.unwrap_or_else(|| setup.no_hooks.clone()));
    }

    if hooks.layers.trusts(&start.env.cwd).is_none() && awaits_first_approval(&hooks.found) {
        return Ok(Finding::warn(
            "Codex has never been used here, so its hooks are not approved yet",
            hooks.how_to_trust(),
        ));
    }

    for found in &hooks.found {
        hooks.check_is_listed(found.owner, start)?;
    }
    Ok(summarise(&hooks.found))
}

/// Whether none of the project's handlers was ever approved. If it has none, the others decide.
fn awaits_first_approval(handlers: &[Found]) -> bool {
    let mut deciding: Vec<&Found> = handlers
        .iter()
        .filter(|found| matches!(found.owner, Owner::Project { .. }))
        .collect();
    if deciding.is_empty() {
        deciding.extend(handlers);
    }
    deciding
        .iter()
        .all(|found| found.approval == Approval::Never)
}

fn summarise(handlers: &[Found]) -> Finding {
    let files: Vec<&[Found]> = handlers
        .chunk_by(|one, next| one.entry.file == next.entry.file)
        .collect();

    let mut faults = Vec::new();
    for of_file in &files {
        for fault in faults_of(of_file) {
            if files.len() == 1 {
                faults.push(fault);
            } else {
                faults.push(format!("in {}, {fault}", of_file[0].entry.file));
            }
        }
    }
    if faults.is_empty() {
        let handlers = text::count(handlers.len(), "handler");
        return Finding::ok(format!("Codex runs all {handlers}"));
    }

    let has = |approval| handlers.iter().any(|found| found.approval == approval);
    let needs_approval = has(Approval::Never) || has(Approval::Changed);
    let fix = match (needs_approval, has(Approval::Disabled)) {
        (true, true) => format!("{APPROVE}, and enable them there"),
        (true, false) => APPROVE.to_owned(),
        (false, _) => "enable them in `/hooks`".to_owned(),
    };
    Finding::fail(format!("Codex skips handlers ({})", faults.join("; ")), fix)
}

/// Lists the events of the handlers that Codex skips, by the reason.
fn faults_of(handlers: &[Found]) -> Vec<String> {
    let mut faults = Vec::new();
    for (approval, label) in [
        (Approval::Never, "never approved"),
        (Approval::Changed, "changed since approval"),
        (Approval::Disabled, "disabled"),
    ] {
        let events: Vec<String> = handlers
            .iter()
            .filter(|found| found.approval == approval)
            .map(title)
            .collect();
        if !events.is_empty() {
            faults.push(format!("{label}: {}", events.join(", ")));
        }
    }
    faults
}

fn title(found: &Found) -> String {
    let event = &found.entry.handler.event;
    match found.entry.launch.pack() {
        Some(pack) => format!("{event} of the pack `{}`", text::one_line(pack, 80)),
        None => event.clone(),
    }
}

pub fn instructions(setup: &Setup) -> Option<Finding> {
    let root = &setup.start.repo.root;
    let read = |name: &str| crate::base::fs::read_text(&root.join(name)).ok()?;

    if let Some(replacement) = read(super::OVERRIDE_FILE)
        && !replacement.contains(markdown::BEGIN)
    {
        return Some(Finding::warn(
            "Codex reads AGENTS.override.md instead of AGENTS.md, and misses workban's section",
            "remove AGENTS.override.md, or copy the section into it",
        ));
    }

    let sections = markdown::sections(&read(INSTRUCTIONS_FILE)?).ok()?;
    if sections.first()?.end > INSTRUCTIONS_LIMIT {
        return Some(Finding::warn(
            "the section lies past the first 32 KiB of AGENTS.md, where Codex stops reading",
            "shorten AGENTS.md; until then the briefing gives the gist of the section",
        ));
    }
    Some(Finding::ok("Codex reads the section in AGENTS.md"))
}
