//! `guard.mode = "warn"`: tells the agent once in a turn what the guard would have denied.

use super::denial::{self, Denial};
use super::only_warns;
use crate::agent::event::{Answer, EventKind};
use crate::module::call::HookCall;
use crate::session::warnings::Warnings;

/// Returns the warning, unless the turn has had one or the client takes it only after the call.
pub fn give(call: &HookCall, denial: &Denial) -> Answer {
    let Some(warnings) = warnings_of(call) else {
        return Answer::Nothing;
    };
    let transcript = call.transcript();
    let warnings = warnings.with_transcript(transcript.as_deref());

    // Two warnings are better than none.
    if warnings.claim().is_ok_and(|is_first| !is_first) {
        return Answer::Nothing;
    }
    let text = denial::warning(call, denial);
    if !call.event.drops_early_notice {
        let after = EventKind::ToolAboutToRun;
        return Answer::Notice { after, text };
    }

    if let Err(error) = warnings.hold(text) {
        log::warn!("the guard's warning is lost: {}", error.in_one_line());
    }
    Answer::Nothing
}

/// Returns the warning that waits for the hook after a call.
pub fn take_held(call: &HookCall) -> Option<String> {
    if !call.event.drops_early_notice {
        return None;
    }
    let text = warnings_of(call)?.take_held()?;

    // The call that it is about may never have run, and this one may have started a task.
    let config = call.config().ok().filter(|_| only_warns(call))?;
    let standing = super::standing(call, config).unwrap_or_default();
    standing.running.is_none().then_some(text)
}

pub fn is_given(call: &HookCall) -> bool {
    let Some(warnings) = warnings_of(call).filter(|_| only_warns(call)) else {
        return false;
    };
    warnings
        .with_transcript(call.transcript().as_deref())
        .is_given()
}

/// Lets the guard warn again if the event begins a turn.
pub fn follow_turns(call: &HookCall) {
    let event = &call.event;
    let is_prompt = event.kind == EventKind::PromptSubmitted
        && !event.continues_turn
        && event.subagent.is_none();

    if (is_prompt || event.kind == EventKind::SessionStarted)
        && only_warns(call)
        && let Some(warnings) = warnings_of(call)
        && let Err(error) = warnings.begin_turn(is_prompt)
    {
        log::warn!("the guard may not warn again: {}", error.in_one_line());
    }
}

fn warnings_of<'a>(call: &'a HookCall) -> Option<Warnings<'a>> {
    let directory = call.repo.state_dir();
    Some(Warnings::of(
        directory,
        call.session()?,
        &call.event,
        call.now,
    ))
}
