//! The real bash, as the judge of what is valid and of what a generated script writes.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use crate::testing::skip;

/// Before 5.2, bash did not parse a `$(…)` until it ran, and misjudged where some of them end.
const VERSION_TEST: &str = "(( BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 502 ))";

/// Where bash, `cat` and `touch` are looked for.
const PATH: &str = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin";

static IS_INSTALLED: LazyLock<bool> = LazyLock::new(|| {
    let status = command().args(["-c", VERSION_TEST]).status();
    cfg!(unix) && status.is_ok_and(|status| status.success())
});

pub struct Bash(());

impl Bash {
    /// Without a suitable bash, the test is reported as skipped.
    pub fn find() -> Option<Self> {
        if !*IS_INSTALLED {
            skip("it needs bash 5.2 or later on Unix");
        }
        IS_INSTALLED.then_some(Self(()))
    }

    /// Whether `bash -n` has no complaint. Nothing is run.
    #[expect(clippy::unused_self, reason = "`self` shows that bash is there")]
    pub fn accepts(&self, code: &str) -> bool {
        // At a broken `for ((`, bash stops reading in silence. Then it misses a stray `)` too.
        passes_syntax_check(code) && !passes_syntax_check(&format!("{code}\n)"))
    }

    /// Runs a script from `grammar` in an empty directory, and lists the files that it made.
    #[expect(clippy::unused_self, reason = "`self` shows that bash is there")]
    pub fn files_written_by(&self, code: &str) -> BTreeSet<String> {
        let directory = tempfile::tempdir().unwrap();
        // Reading stderr to its end also waits for process substitutions.
        let mut bash = command();
        bash.args(["-c", "--", code]).current_dir(&directory);
        bash.output().unwrap();
        file_names(directory.path())
    }
}

fn passes_syntax_check(code: &str) -> bool {
    match command().args(["-n", "-c", "--", code]).output() {
        // An error within `[[ … ]]` is printed, but leaves the status at 0.
        Ok(output) => output.status.success() && output.stderr.is_empty(),
        // No argument can hold a NUL.
        Err(_) => false,
    }
}

fn command() -> Command {
    let mut command = Command::new("bash");
    command.env_clear().stdin(Stdio::null());
    command.env("PATH", PATH);
    command
}

fn file_names(directory: &Path) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for entry in fs::read_dir(directory).unwrap() {
        names.insert(entry.unwrap().file_name().into_string().unwrap());
    }
    names
}
