//! The last start of each session, so that one start gets one briefing.
//!
//! With both scopes, a client may run two copies of the session hook, at the same time or one after
//! the other. Each copy counts itself in the session's note, and only the first one speaks.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::note::{self, LockedNote};
use crate::agent::Agent;
use crate::agent::event::Event;
use crate::agent::selection::{Start, Trigger};
use crate::base::env::Env;
use crate::base::error::Result;
use crate::base::repo::Repo;
use crate::base::state_dir::StateDir;

const KIND: &str = "start";
/// The copies of one start run within this time of each other, since the hook times out then.
const WINDOW: SignedDuration = SignedDuration::from_secs(10);
const LOCK_TIMEOUT: Duration = Duration::from_millis(500);

/// The content of a session's note.
#[derive(Serialize, Deserialize)]
struct Record {
    source: Option<String>,
    /// What tells this start from the session's others, if the client says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    at: Timestamp,
    /// How many runs of the hook came shortly before this one, with the same source and id.
    earlier_runs: usize,
}

/// Records a run of the session hook, and returns whether another copy answers for this start.
pub fn is_extra_copy(agent: Agent, event: &Event, repo: &Repo, env: &Env, now: Timestamp) -> bool {
    let Some(session) = &event.session else {
        return false;
    };
    let source = event.source.as_deref();
    let id = event.occasion.as_deref();
    let earlier_runs = match record(&repo.state_dir(), session, source, id, now) {
        Ok(0) => return false,
        Ok(_) if id.is_some() => return true,
        Ok(earlier_runs) => earlier_runs,
        // Two briefings are better than none.
        Err(error) => {
            log::debug!("the session's start is not recorded: {error}");
            return false;
        }
    };

    // Without an id, this may be a second start in quick succession, so the client's settings decide.
    let copies = count_copies(agent, source, repo, env);
    copies > 1 && earlier_runs % copies != 0
}

/// Whether the session hook has run for this session.
pub fn is_recorded(directory: &StateDir, session: &str) -> bool {
    directory.unchecked(&note::name(KIND, session)).exists()
}

/// Adds a run to the note, and returns how many came shortly before it.
fn record(
    directory: &StateDir,
    session: &str,
    source: Option<&str>,
    id: Option<&str>,
    now: Timestamp,
) -> Result<usize> {
    let name = note::name(KIND, session);
    let (mut note, last) = LockedNote::<Record>::open(directory, &name, LOCK_TIMEOUT)?;

    let mut earlier_runs = 0;
    if let Some(last) = last
        && last.source.as_deref() == source
        && last.id.as_deref() == id
        && now.duration_since(last.at).abs() <= WINDOW
    {
        earlier_runs = last.earlier_runs.saturating_add(1);
    }

    note.write(&Record {
        source: source.map(str::to_owned),
        id: id.map(str::to_owned),
        at: now,
        earlier_runs,
    })?;
    Ok(earlier_runs)
}

/// Returns how many copies of the session hook the client runs for one start.
fn count_copies(agent: Agent, source: Option<&str>, repo: &Repo, hook_env: &Env) -> usize {
    let env = agent.env_at_start(hook_env);
    let start = Start { env: &env, repo };
    let selection = agent.adapter().select(Trigger::SessionStart(source), start);
    selection
        .running
        .iter()
        .filter(|handler| handler.can_launch(&env))
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_add_up_for_the_same_session_and_source_within_the_window() {
        let git_dir = tempfile::tempdir().unwrap();
        let directory = StateDir::in_git_dir(git_dir.path());
        for (session, source, second, expected) in [
            ("s1", "startup", 100, 0),
            ("s2", "startup", 100, 0),
            // The copy that read the clock first may get the lock second.
            ("s1", "startup", 99, 1),
            ("s1", "compact", 101, 0),
            ("s1", "compact", 102, 1),
            ("s1", "compact", 103, 2),
            ("s1", "compact", 114, 0),
        ] {
            let now = Timestamp::from_second(second).unwrap();
            let earlier_runs = record(&directory, session, Some(source), None, now).unwrap();
            assert_eq!(earlier_runs, expected, "{session} {source} {second}");
        }
    }
}
