//! Whether the hooks have left any trace of a session.

use jiff::{SignedDuration, Timestamp};

use super::record::SessionNote;
use super::{last_guard, start};
use crate::base::config::Config;
use crate::base::repo::Repo;

/// How long ago the guard may have denied a change for the user to log in and start a task.
const TIME_TO_LOG_IN: SignedDuration = SignedDuration::from_mins(10);

/// Whether it is certain that no hook has run for `session` in this clone.
pub fn no_hook_has_run(repo: &Repo, config: &Config, session: &str, now: Timestamp) -> bool {
    let directory = repo.state_dir();
    if start::is_recorded(&directory, session)
        || SessionNote::of(&directory, session).state().is_some()
        || last_guard::read_for(session, &directory).is_some()
    {
        return false;
    }
    if config.server.is_none() {
        return true;
    }

    // Without a login the guard notes no session, so a recent run may have been for this one.
    if let Some(last_run) = last_guard::read(&directory)
        && now.duration_since(last_run) < TIME_TO_LOG_IN
    {
        return false;
    }
    // A task on a server starts even where the hooks can write no note.
    directory.check_writable().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Sandbox;

    #[test]
    fn a_guard_that_had_no_login_may_have_run_for_the_session() {
        let sandbox = Sandbox::new();
        let repo = &sandbox.repo;
        let local = Config::parse("project = 'a'").unwrap();
        let shared = Config::parse("project = 'a'\nserver = 'https://board.example'").unwrap();
        let now = Timestamp::from_second(1_000_000).unwrap();
        assert!(no_hook_has_run(repo, &shared, "s1", now));

        last_guard::record(&repo.state_dir(), now);
        assert!(!no_hook_has_run(repo, &shared, "s1", now));
        assert!(no_hook_has_run(repo, &shared, "s1", now + TIME_TO_LOG_IN));
        assert!(no_hook_has_run(repo, &local, "s1", now));
    }
}
