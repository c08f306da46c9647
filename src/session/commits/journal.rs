//! A session's record of where and when it could commit.
//!
//! Git does not say which process has made a commit. It is taken to be the session's own if one of
//! the session's calls could commit in that work tree, and was running at that time.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::crypto;
use crate::base::error::{IoContext, Result};
use crate::base::fs::Access;
use crate::base::state_dir::StateDir;
use crate::session::note;

/// Room for some 20,000 calls. A full journal starts anew.
const MAX_BYTES: u64 = 4 << 20;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Start {
        at: Timestamp,
        call: String,
        directories: BTreeSet<String>,
    },
    End {
        at: Timestamp,
        call: String,
    },
    TurnEnd {
        at: Timestamp,
    },
    Task {
        at: Timestamp,
        work_tree: String,
    },
}

/// A tool call that could commit.
pub struct Call {
    key: String,
    pub directories: BTreeSet<String>,
    pub start: Timestamp,
    /// The noted end, or else the start of the next call or the end of the turn.
    pub end: Option<Timestamp>,
    /// Whether its end is not noted and its turn is not over. Calls can overlap.
    pub may_be_running: bool,
}

/// What a journal says.
#[derive(Default)]
pub struct Activity {
    pub calls: Vec<Call>,
    /// The work trees in which the session has started a task, with the time.
    pub tasks: Vec<(String, Timestamp)>,
}

pub struct Journal<'a> {
    directory: &'a StateDir,
    session: &'a str,
}

impl<'a> Journal<'a> {
    pub fn of(directory: &'a StateDir, session: &'a str) -> Self {
        Self { directory, session }
    }

    /// Notes that `call` is about to run, and may commit in `directories`.
    pub fn note_start(&self, call: &str, directories: BTreeSet<String>) -> Result<()> {
        let call = self.key_of(call);
        let marker = self.directory.prepare_file(&marker_name(&call))?;
        self.append(&Line::Start {
            at: file_time_now(&marker).cannot("write", &marker)?,
            call,
            directories,
        })
    }

    /// Notes a call that has run since `start` and has ended, if no hook saw it begin.
    pub fn note_past(
        &self,
        call: &str,
        directories: BTreeSet<String>,
        start: Timestamp,
    ) -> Result<()> {
        let call = self.key_of(call);
        self.append(&Line::Start {
            at: start,
            call: call.clone(),
            directories,
        })?;
        let at = Timestamp::now();
        self.append(&Line::End { at, call })
    }

    /// Notes that `call` has ended. If its start is not noted, this costs one system call.
    pub fn note_end(&self, call: &str) -> Result<()> {
        let call = self.key_of(call);
        let name = marker_name(&call);
        if fs::symlink_metadata(self.directory.unchecked(&name)).is_err() {
            return Ok(());
        }
        let Some(marker) = self.directory.existing(&name)? else {
            return Ok(());
        };

        let at = file_time_now(&marker).cannot("write", &marker)?;
        crate::base::fs::if_present(fs::remove_file(&marker)).cannot("remove", &marker)?;
        self.append(&Line::End { at, call })
    }

    /// Notes that the session has started a task in `work_tree`.
    pub fn note_task(&self, work_tree: &Path) -> Result<()> {
        self.append(&Line::Task {
            at: Timestamp::now(),
            work_tree: work_tree.to_string_lossy().into_owned(),
        })
    }

    /// Ends the calls that were started before `at`.
    pub(super) fn note_turn_end(&self, at: Timestamp) -> Result<()> {
        self.append(&Line::TurnEnd { at })
    }

    /// Changes with each new line.
    pub(super) fn length(&self) -> u64 {
        let metadata = fs::symlink_metadata(self.directory.unchecked(&self.name()));
        metadata.map_or(0, |metadata| metadata.len())
    }

    pub(super) fn read(&self) -> Activity {
        let text = self.directory.read_note(&self.name()).unwrap_or_default();
        let mut activity = Activity::default();
        for line in text.lines().flat_map(serde_json::from_str) {
            activity.add(line);
        }
        activity
    }

    fn append(&self, line: &Line) -> Result<()> {
        let json = serde_json::to_string(line).expect("lines have string keys");
        self.directory.append_line(&self.name(), &json, MAX_BYTES)
    }

    fn name(&self) -> String {
        note::name("journal", self.session)
    }

    /// A call's id may be its whole command, which is long and can hold secrets.
    fn key_of(&self, call: &str) -> String {
        crypto::sha256(format!("{}\n{call}", self.session))[..16].to_owned()
    }
}

/// The file that exists while a noted call runs.
fn marker_name(key: &str) -> String {
    note::name("running", key)
}

/// Reads the file system's clock, which dates the commits and lags behind the system's.
fn file_time_now(path: &Path) -> io::Result<Timestamp> {
    let mut file = crate::base::fs::no_follow(Access::Keep).open(path)?;
    // On Linux since 6.13, a write gets an exact time if the file's time has been read.
    file.metadata()?;
    file.write_all(b"\n")?;
    let modified = file.metadata()?.modified()?;
    modified.try_into().map_err(io::Error::other)
}

impl Activity {
    pub fn has_running_call(&self) -> bool {
        self.calls.iter().any(|call| call.may_be_running)
    }

    pub fn has_call_running_at(&self, at: Timestamp) -> bool {
        let mut calls = self.calls.iter();
        calls.any(|call| call.may_be_running && call.start <= at)
    }

    fn add(&mut self, line: Line) {
        match line {
            Line::Start {
                at,
                call,
                directories,
            } => {
                if let Some(previous) = self.calls.last_mut() {
                    previous.end.get_or_insert(at);
                    // The same hook may run from two scopes, and only one end is then noted.
                    previous.may_be_running &= previous.key != call;
                }
                self.calls.push(Call {
                    key: call,
                    directories,
                    start: at,
                    end: None,
                    may_be_running: true,
                });
            }
            Line::End { at, call } => {
                if let Some(ended) = self.calls.iter_mut().rfind(|it| it.key == call) {
                    ended.end = Some(at);
                    ended.may_be_running = false;
                }
            }
            Line::TurnEnd { at } => {
                for call in self.calls.iter_mut().filter(|call| call.start <= at) {
                    call.end.get_or_insert(at);
                    call.may_be_running = false;
                }
            }
            Line::Task { at, work_tree } => self.tasks.push((work_tree, at)),
        }
    }
}
