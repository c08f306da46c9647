//! Whether the guard has warned a session in its present turn.
//!
//! The best sign of a new turn counts: an id in the payload, a hook that has seen a prompt, or a
//! prompt in the transcript. Without any, a turn is taken to last some minutes.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::note::{self, LockedNote};
use crate::agent::event::Event;
use crate::base::error::Result;
use crate::base::state_dir::StateDir;

const KIND: &str = "warned";
const LOCK_TIMEOUT: Duration = Duration::from_millis(500);
const ASSUMED_TURN: SignedDuration = SignedDuration::from_mins(10);
/// Subagents may have turns of their own, which run side by side.
const MAX_TURN_IDS: usize = 20;
/// How much of a transcript's end is searched for a prompt.
const MAX_SEARCHED_BYTES: u64 = 1 << 20;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Warned {
    /// The time of the last warning, unless a hook has seen a prompt since.
    at: Option<Timestamp>,
    turn_ids: Vec<String>,
    /// Whether a hook runs for this session's prompts.
    sees_prompts: bool,
    /// Up to where the transcript has been searched.
    searched_bytes: u64,
    /// A warning that waits for the hook after the call.
    held: Option<String>,
}

/// The warnings of one session.
pub struct Warnings<'a> {
    directory: StateDir,
    name: String,
    event: &'a Event,
    transcript: Option<&'a Path>,
    now: Timestamp,
}

impl<'a> Warnings<'a> {
    pub fn of(directory: StateDir, session: &str, event: &'a Event, now: Timestamp) -> Self {
        Self {
            directory,
            name: note::name(KIND, session),
            event,
            transcript: None,
            now,
        }
    }

    pub fn with_transcript(mut self, transcript: Option<&'a Path>) -> Self {
        self.transcript = transcript;
        self
    }

    /// Notes that a turn begins: at a prompt, or else because the session starts or goes on.
    pub fn begin_turn(&self, is_prompt: bool) -> Result<()> {
        self.change(|warned| {
            warned.at = None;
            warned.held = None;
            warned.sees_prompts = is_prompt;
        })
    }

    pub fn is_given(&self) -> bool {
        let warned = note::read(&self.directory, &self.name);
        warned.is_some_and(|mut warned| self.covers_this_turn(&mut warned))
    }

    /// Returns whether the turn has had no warning, which it then counts as having.
    pub fn claim(&self) -> Result<bool> {
        self.change(|warned| {
            if self.covers_this_turn(warned) {
                return false;
            }
            warned.at = Some(self.now);
            warned.turn_ids.extend(self.event.turn_id.clone());
            if warned.turn_ids.len() > MAX_TURN_IDS {
                warned.turn_ids.remove(0);
            }
            true
        })
    }

    pub fn hold(&self, warning: String) -> Result<()> {
        self.change(|warned| warned.held = Some(warning))
    }

    /// For a session that has had no warning, this costs one system call.
    pub fn take_held(&self) -> Option<String> {
        self.directory
            .unchecked(&self.name)
            .symlink_metadata()
            .ok()?;
        self.change(|warned| warned.held.take()).ok()?
    }

    fn change<T>(&self, edit: impl FnOnce(&mut Warned) -> T) -> Result<T> {
        let (mut note, warned) = LockedNote::open(&self.directory, &self.name, LOCK_TIMEOUT)?;
        let mut warned = warned.unwrap_or_default();
        let result = edit(&mut warned);
        note.write(&warned)?;
        Ok(result)
    }

    fn covers_this_turn(&self, warned: &mut Warned) -> bool {
        if let Some(id) = &self.event.turn_id {
            return warned.turn_ids.contains(id);
        }
        let Some(at) = warned.at else {
            return false;
        };
        if warned.sees_prompts {
            return true;
        }
        match self.has_prompt_after(at, &mut warned.searched_bytes) {
            Some(has_prompt) => !has_prompt,
            None => self.now.duration_since(at).abs() < ASSUMED_TURN,
        }
    }

    /// Searches the transcript from `offset` on, and moves that. Returns `None` if it cannot.
    ///
    /// A client may write a prompt's line late, so only its time says that it is new.
    fn has_prompt_after(&self, time: Timestamp, offset: &mut u64) -> Option<bool> {
        #[derive(Deserialize)]
        struct Line {
            timestamp: Timestamp,
        }

        let mark = self.event.prompt_mark?;
        // Opening a pipe would wait for a writer.
        let mut file = File::open(self.transcript.filter(|path| path.is_file())?).ok()?;
        let length = file.metadata().ok()?.len();
        let known = if *offset <= length { *offset } else { 0 };
        let start = known.max(length.saturating_sub(MAX_SEARCHED_BYTES));

        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(start)).ok()?;
        file.take(length - start).read_to_end(&mut bytes).ok()?;
        let last_break = bytes.iter().rposition(|byte| *byte == b'\n');
        *offset = start + last_break.unwrap_or(0) as u64;

        let text = String::from_utf8_lossy(&bytes);
        let prompts = text.lines().filter(|line| line.contains(mark));
        let mut prompts = prompts.flat_map(serde_json::from_str::<Line>);
        let has_prompt = prompts.any(|prompt| prompt.timestamp > time);
        (has_prompt || start == known).then_some(has_prompt)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_a_sign_of_turns_a_warning_holds_for_ten_minutes() {
        let git_dir = tempfile::tempdir().unwrap();
        let event = Event::default();
        let at = |second| {
            let now = Timestamp::from_second(second).unwrap();
            Warnings::of(StateDir::in_git_dir(git_dir.path()), "s1", &event, now)
        };
        let claims = [0, 599, 600, 601].map(|second| at(second).claim().unwrap());
        assert_eq!(claims, [true, false, true, false]);

        at(602).begin_turn(true).unwrap();
        let claims = [603, 9000].map(|second| at(second).claim().unwrap());
        assert_eq!(claims, [true, false]);
    }
}
