//! Asks git for a work tree's reflog, which it keeps in files or in a reftable.
//!
//! This runs outside the agent's sandbox, and the agent may have edited the repo's git config. So
//! the two ways in which these commands could start another program are turned off: checking a
//! signature, and fetching a missing object.

use std::process::{Command, Stdio};

use jiff::{SignedDuration, Timestamp};

use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::repo::Repo;
use crate::board::commits::{MAX_COMMITS, is_commit_id};

/// The fields of a [`Revision`], and then those that only an [`Entry`] has.
const FORMAT: &str = "--format=%H%x00%P%x00%at %ae%x00%s%x00%gd%x00%gs";
/// How long after the time in the reflog git may have written the commit.
const MAX_WRITE_TIME: SignedDuration = SignedDuration::from_secs(2);
/// How much earlier than the clock a file's time can be.
const FILE_TIME_LAG: SignedDuration = SignedDuration::from_millis(20);
/// With these, git would read another repository than the work tree's.
const LOCATION_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE"];

/// A commit, with what a rebase leaves as it is.
#[derive(Clone, Debug)]
pub struct Revision {
    pub id: String,
    pub parents: String,
    /// The author with the author date.
    pub author: String,
    pub subject: String,
}

/// One move of HEAD or of a branch.
#[derive(Debug)]
pub struct Entry {
    pub to: Revision,
    /// Git records whole seconds.
    pub at: Timestamp,
    /// The time in milliseconds, raised as far as needed to be above that of the entry before.
    pub position: i64,
    /// Such as "commit (amend): Add a cart".
    pub message: String,
}

impl Revision {
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.split('\0').map(str::to_owned);
        Some(Self {
            id: fields.next().filter(|id| is_commit_id(id))?,
            parents: fields.next()?,
            author: fields.next()?,
            subject: fields.next()?,
        })
    }
}

impl Entry {
    fn parse(line: &str, previous: Option<&Self>) -> Option<Self> {
        let mut fields = line.rsplit('\0');
        let (message, selector) = (fields.next()?, fields.next()?);
        let second = selector.rsplit_once("@{")?.1.strip_suffix('}')?;
        let at = Timestamp::from_second(second.parse().ok()?).ok()?;

        let next_position = previous.map_or(0, |entry| entry.position + 1);
        Some(Self {
            to: Revision::parse(line)?,
            at,
            position: at.as_millisecond().max(next_position),
            message: message.to_owned(),
        })
    }
}

pub struct Git<'a> {
    pub repo: &'a Repo,
    pub env: &'a Env,
}

impl Git<'_> {
    /// Returns the latest moves of `HEAD` or of a branch's full name, oldest first.
    pub fn reflog(&self, name: &str) -> Result<Vec<Entry>> {
        // A branch that is gone or has no commit yet is no error.
        let output = self.log(&["--walk-reflogs", "--date=unix", "--ignore-missing", name])?;

        let mut entries = Vec::new();
        for line in output.lines().rev() {
            entries.extend(Entry::parse(line, entries.last()));
        }
        Ok(entries)
    }

    /// Lists the commits that `one` holds and `other` does not, oldest first.
    pub fn commits_between(&self, one: &str, other: &str) -> Result<Vec<Revision>> {
        let output = self.log(&["--topo-order", one, "--not", other])?;
        Ok(output.lines().rev().filter_map(Revision::parse).collect())
    }

    /// Lists the commits that `before` holds, but neither `after` nor any branch does.
    pub fn lost_between(&self, before: &str, after: &str) -> Result<Vec<String>> {
        let output = self.run("rev-list", &[before, "--not", after, "--branches"])?;
        Ok(output.lines().map(str::to_owned).collect())
    }

    fn log(&self, arguments: &[&str]) -> Result<String> {
        let options = ["--no-show-signature", "--encoding=UTF-8", FORMAT];
        self.run("log", &[&options, arguments].concat())
    }

    /// Says when the entry's commit was made, more exactly than the reflog if it can.
    ///
    /// An agent often starts or finishes a task in the same second in which it commits. A new
    /// commit is a file of its own until git packs it, and that file's time is finer.
    pub fn time_made(&self, entry: &Entry) -> Timestamp {
        let (folder, name) = entry.to.id.split_at(2);
        let objects = self.repo.common_dir.join("objects");

        if let Some(written) = crate::base::fs::modified(&objects.join(folder).join(name))
            && (-FILE_TIME_LAG..MAX_WRITE_TIME).contains(&written.duration_since(entry.at))
        {
            return written;
        }
        entry.at
    }

    fn run(&self, subcommand: &str, arguments: &[&str]) -> Result<String> {
        let Some(program) = self.env.which("git") else {
            return Err(Error::new("git is not on PATH"));
        };

        let mut command = Command::new(program);
        command
            .args([subcommand, &format!("--max-count={MAX_COMMITS}")])
            .args(arguments)
            .arg("--")
            .current_dir(&self.repo.root)
            .env("GIT_ALLOW_PROTOCOL", "none")
            .env("GIT_NO_LAZY_FETCH", "1")
            .stdin(Stdio::null());
        for variable in LOCATION_VARIABLES {
            command.env_remove(variable);
        }
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
        }

        let output = command
            .output()
            .map_err(|cause| Error::new(format!("cannot run git: {cause}")))?;
        if !output.status.success() {
            let cause = String::from_utf8_lossy(&output.stderr);
            return Err(Error::new(format!("git failed: {}", cause.trim())));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
