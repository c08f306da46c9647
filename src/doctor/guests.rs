//! The checks of a client that has no parts of its own, and runs the default agent's hooks.

use super::verdict;
use crate::agent::{Agent, Setup};
use crate::base::finding::{Finding, Severity};

/// Returns the verdict on `guest`. `setup` has the parts of its host.
///
/// Nobody has asked workban to set a guest up, so nothing about it is a failure.
pub fn judge(guest: Agent, setup: &Setup, guard_fault: Option<&Finding>) -> Finding {
    let host = Agent::default();
    let verdict = if setup.has_guard {
        verdict::judge(guest, setup, guard_fault)
    } else {
        verdict::judge_session_hook(guest, setup)
    };

    let Some(mut finding) = verdict else {
        return Finding::warn(
            format!(
                "{} runs only the hooks of {}, which is not set up",
                guest.title(),
                host.title()
            ),
            format!("run `workban init --agents {}`", host.name()),
        );
    };
    if finding.status == Severity::Ok {
        finding.message += ", unless it is set to ignore the configs of other clients";
    }
    finding.at_most_a_warning()
}
