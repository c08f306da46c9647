//! The clone's log, `workban.log`, behind the `log` crate's macros.
//!
//! Errors and panics are always written. With `WORKBAN_LOG=debug`, so is what each hook read and
//! decided. Outside a workban repo there is no log, and nothing is written.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use jiff::Timestamp;
use log::{LevelFilter, Log, Metadata, Record};

use crate::base::env::Env;
use crate::base::repo::Repo;
use crate::base::state_dir::StateDir;
use crate::base::{config, text};

const LOG_FILE: &str = "workban.log";
const MAX_LOG_BYTES: u64 = 1 << 20;
const MAX_MESSAGE_BYTES: usize = 2000;
/// The target of the record of a panic.
const PANIC_TARGET: &str = "workban::panic";

static LOGGER: OnceLock<Logger> = OnceLock::new();

struct Logger {
    env: Env,
    /// Where the log is. Unless a hook has said so, it is looked up at the first record.
    state_dir: OnceLock<Option<StateDir>>,
    has_searched: AtomicBool,
}

/// Starts logging for this process, which includes every panic.
pub fn init(env: &Env) {
    let logger = LOGGER.get_or_init(|| Logger {
        env: env.clone(),
        state_dir: OnceLock::new(),
        has_searched: AtomicBool::new(false),
    });
    if log::set_logger(logger).is_err() {
        return;
    }

    let is_debug = env
        .var("WORKBAN_LOG")
        .is_some_and(|level| level.eq_ignore_ascii_case("debug"));
    log::set_max_level(if is_debug {
        LevelFilter::Debug
    } else {
        LevelFilter::Warn
    });

    let previous_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        log::error!(target: PANIC_TARGET, "{panic}");
        previous_hook(panic);
    }));
}

/// Sends the log to `repo`. A hook needs this, since its repo may not be that of its directory.
pub fn direct_to(repo: &Repo) {
    if let Some(logger) = LOGGER.get() {
        let _ = logger.state_dir.set(Some(repo.state_dir()));
    }
}

impl Log for Logger {
    /// The records of libraries are left out, since they could hold a token.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("workban")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        // Finding the repo can itself log, so `get_or_init` would wait for itself.
        if self.state_dir.get().is_none() && !self.has_searched.swap(true, Ordering::Relaxed) {
            let repo = config::find_repo(&self.env.cwd, &self.env);
            let _ = self.state_dir.set(repo.map(|repo| repo.state_dir()));
        }
        let Some(Some(state_dir)) = self.state_dir.get() else {
            return;
        };

        let label = match record.target() {
            PANIC_TARGET => "PANIC",
            _ => record.level().as_str(),
        };
        let message = text::one_line(&record.args().to_string(), MAX_MESSAGE_BYTES);
        let process = std::process::id();
        let line = format!("{:.3} {process} {label} {message}", Timestamp::now());

        // There is nowhere left to report a failure of the log itself.
        let _ = state_dir.append_line(LOG_FILE, &line, MAX_LOG_BYTES);
    }

    fn flush(&self) {}
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Sandbox;

    /// A process has one logger, so this must stay the only test that starts it.
    #[test]
    fn a_panic_is_logged_without_being_asked_for() {
        let sandbox = Sandbox::new();
        sandbox.write(config::CONFIG_FILE, "project = \"shop\"\n");
        init(&sandbox.env);

        log::debug!("a detail");
        log::error!(target: "some_library", "a secret");
        std::panic::catch_unwind(|| panic!("two\nlines")).unwrap_err();

        let log = sandbox.repo.state_dir().read_note(LOG_FILE).unwrap();
        let line = log
            .lines()
            .find(|line| line.ends_with("two lines"))
            .unwrap();
        assert!(line.contains(" PANIC panicked at src"), "{line}");
        assert!(
            !log.contains("a detail") && !log.contains("a secret"),
            "{log}"
        );
    }
}
