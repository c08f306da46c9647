//! What the hooks have seen of a session: its state, its turns, and where its transcripts are.
//!
//! Hooks only write this note. The clone's worker reads it and reports to the board, also after the
//! session's client has been killed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::note::{self, LockedNote};
use crate::agent::Agent;
use crate::agent::activity::AgentState;
use crate::agent::event::{Event, EventKind};
use crate::base::error::{IoContext, Result};
use crate::base::state_dir::StateDir;
use crate::board::Address;
use crate::board::model::Turn;

const KIND: &str = "state";
/// The kind of an empty note that exists while the state is `needs-approval`.
const ASKING: &str = "asking";
/// How often an unchanged `working` is sent again.
const HEARTBEAT: SignedDuration = SignedDuration::from_mins(5);
/// On a busy machine, whoever holds the lock may have to wait for the processor.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

// Every call of the guard reads the note, so it keeps only the latest of each. The worker has
// dealt with the earlier ones long since.
const MAX_TURNS: usize = 20;
const MAX_WORK_TREES: usize = 20;
const MAX_TRANSCRIPTS: usize = 50;
const MAX_UNCHECKED_CALLS: usize = 20;

/// When the session's journal learns of a call that may commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Journaling {
    BeforeCalls,
    /// No hook runs before the session's calls.
    AfterCalls,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub session: String,
    pub agent: Agent,
    pub state: Option<AgentState>,
    /// When the state was last recorded.
    pub at: Timestamp,
    /// When the session began, if a hook saw that.
    pub began_at: Option<Timestamp>,
    /// Why it last started, in the client's word.
    pub source: Option<String>,
    pub is_guarded: bool,
    /// How many writes the guard has let pass without a task.
    pub unchecked: u32,
    /// What tells the latest of those from other calls.
    pub unchecked_calls: Vec<String>,
    /// `None` until a hook has run for one of its tool calls.
    pub journaling: Option<Journaling>,
    pub turns: Vec<Turn>,
    /// The client's id of the last turn.
    pub turn_id: Option<String>,
    /// The client's id of the last turn, if the user has interrupted it.
    pub interrupted_turn: Option<String>,
    /// When a turn or a subagent last ended.
    pub stopped_at: Option<Timestamp>,
    /// The board that the session last worked with.
    pub board: Option<Address>,
    /// The roots of the work trees in which its hooks stood, the latest last.
    pub work_trees: Vec<PathBuf>,
    /// The first is the session's own.
    pub transcripts: Vec<PathBuf>,
}

impl Record {
    /// Takes in all that `event` tells, except for places.
    pub fn observe(&mut self, event: &Event, now: Timestamp) {
        match event.kind {
            EventKind::SessionStarted => {
                if *self == Self::default() {
                    self.began_at = Some(now);
                }
                self.source.clone_from(&event.source);
                // A session that goes on may have lost the hook before its calls meanwhile.
                self.journaling = self.journaling.map(|_| Journaling::AfterCalls);
            }
            EventKind::PromptSubmitted => {
                self.set_state(AgentState::Working, now);
                self.begin_turn(event, now);
            }
            EventKind::ApprovalRequested => self.set_state(AgentState::NeedsApproval, now),
            // A client may tell of an interrupt as a failure too, in either order.
            EventKind::TurnFailed
                if event.turn_id.is_some() && event.turn_id == self.interrupted_turn =>
            {
                self.stop(AgentState::Waiting, event, now);
            }
            EventKind::TurnFailed => self.stop(AgentState::Aborted, event, now),
            EventKind::TurnInterrupted => {
                self.interrupted_turn.clone_from(&event.turn_id);
                self.stop(AgentState::Waiting, event, now);
            }
            EventKind::TurnEnded => self.stop(AgentState::Waiting, event, now),
            EventKind::SessionEnded => self.stop(AgentState::Ended, event, now),
            EventKind::SubagentEnded => self.stopped_at = Some(now),
            EventKind::ToolAboutToRun if event.may_begin_turn && !self.has_open_turn() => {
                self.begin_turn(event, now);
            }
            // A call that an interrupt has cut off can end after its turn.
            EventKind::ToolRan | EventKind::ToolFailed
                if self.is_in_turn() || self.state.is_none() =>
            {
                self.set_state(AgentState::Working, now);
            }
            EventKind::ToolAboutToRun
            | EventKind::ToolRan
            | EventKind::ToolFailed
            | EventKind::Other => {}
        }
    }

    /// Counts a write without a task, unless a copy of the hook has counted the same `call`.
    pub fn count_unchecked(&mut self, call: Option<&str>) {
        if let Some(key) = call.map(note::hash) {
            if self.unchecked_calls.contains(&key) {
                return;
            }
            self.unchecked_calls.push(key);
            if self.unchecked_calls.len() > MAX_UNCHECKED_CALLS {
                self.unchecked_calls.remove(0);
            }
        }
        self.unchecked = self.unchecked.saturating_add(1);
    }

    /// Records `state` if it is news, or if it is time to repeat `working`.
    pub fn set_state(&mut self, state: AgentState, now: Timestamp) {
        let is_heartbeat = state == AgentState::Working && now.duration_since(self.at) >= HEARTBEAT;
        if self.state == Some(state) && !is_heartbeat {
            return;
        }

        // The board orders reports by their time, so it must grow even if the clock was set back.
        let earliest = self.at.checked_add(SignedDuration::from_millis(1));
        self.at = earliest.unwrap_or(now).max(now);
        self.state = Some(state);
    }

    fn has_open_turn(&self) -> bool {
        self.turns.last().is_some_and(|it| it.ended_at.is_none())
    }

    fn begin_turn(&mut self, event: &Event, now: Timestamp) {
        let has_same_id = event.turn_id.is_some() && event.turn_id == self.turn_id;
        if let Some(open) = self.turns.last_mut().filter(|it| it.ended_at.is_none()) {
            if event.continues_turn || event.subagent.is_some() || has_same_id {
                return;
            }
            // An interrupt or a kill may have ended it without a hook.
            open.ended_at = Some(now);
        }

        self.turn_id.clone_from(&event.turn_id);
        self.interrupted_turn = None;
        self.turns.push(Turn {
            started_at: now,
            ended_at: None,
        });
        if self.turns.len() > MAX_TURNS {
            self.turns.remove(0);
        }
    }

    fn stop(&mut self, state: AgentState, event: &Event, now: Timestamp) {
        self.set_state(state, now);
        self.stopped_at = Some(now);
        if let Some(last) = self.turns.last_mut()
            && (last.ended_at.is_none() || event.continues_turn)
        {
            last.ended_at = Some(now);
        }
    }

    /// Notes that the session is in `work_tree`, whose config names `board`.
    pub fn stand_in(&mut self, work_tree: &Path, board: Address) {
        self.board = Some(board);
        self.work_trees.retain(|known| known != work_tree);
        self.work_trees.push(work_tree.to_owned());
        if self.work_trees.len() > MAX_WORK_TREES {
            self.work_trees.remove(0);
        }
    }

    pub fn add_transcript(&mut self, path: &Path) {
        if self.transcripts.iter().any(|known| known == path) {
            return;
        }
        self.transcripts.push(path.to_owned());
        if self.transcripts.len() > MAX_TRANSCRIPTS {
            self.transcripts.remove(1);
        }
    }

    /// Whether the worker has something to do that it had not with `earlier`.
    pub fn has_news_since(&self, earlier: &Self) -> bool {
        (self.at, self.stopped_at, self.began_at, &self.source)
            != (
                earlier.at,
                earlier.stopped_at,
                earlier.began_at,
                &earlier.source,
            )
            || self.is_guarded != earlier.is_guarded
            // The first is reported at once. Later ones go with the next state, and start no process.
            || (self.unchecked > 0 && earlier.unchecked == 0)
    }

    /// Whether its client may be in the middle of a turn.
    pub fn is_in_turn(&self) -> bool {
        matches!(
            self.state,
            Some(AgentState::Working | AgentState::NeedsApproval)
        )
    }
}

/// The note that holds one session's [`Record`].
pub struct SessionNote<'a> {
    directory: &'a StateDir,
    /// What stands for the session's id in the names of files.
    pub key: String,
}

impl<'a> SessionNote<'a> {
    pub fn of(directory: &'a StateDir, session: &str) -> Self {
        Self::with_key(directory, note::hash(session))
    }

    pub fn with_key(directory: &'a StateDir, key: String) -> Self {
        Self { directory, key }
    }

    /// Reads without taking the lock.
    pub fn read(&self) -> Option<Record> {
        note::read(self.directory, &self.name())
    }

    pub fn state(&self) -> Option<AgentState> {
        self.read()?.state
    }

    /// When the session's hooks last wrote the note, which they do every few minutes of work.
    pub fn last_heard_from(&self) -> Option<Timestamp> {
        crate::base::fs::modified(&self.directory.unchecked(&self.name()))
    }

    /// Whether the state is `needs-approval`. This costs one system call.
    pub fn is_asking(&self) -> bool {
        let marker = self.directory.unchecked(&self.marker_name());
        marker.symlink_metadata().is_ok()
    }

    /// Brings what `is_asking` says into line with a record that is being stored.
    pub(super) fn mark(&self, record: &Record) -> Result<()> {
        if record.state == Some(AgentState::NeedsApproval) {
            self.directory.prepare_file(&self.marker_name())?;
        } else if self.is_asking()
            && let Some(path) = self.directory.existing(&self.marker_name())?
        {
            crate::base::fs::if_present(std::fs::remove_file(&path)).cannot("remove", &path)?;
        }
        Ok(())
    }

    fn marker_name(&self) -> String {
        note::name_of_hash(ASKING, &self.key)
    }

    pub fn lock(&self) -> Result<(LockedNote<Record>, Option<Record>)> {
        LockedNote::open(self.directory, &self.name(), LOCK_TIMEOUT)
    }

    fn name(&self) -> String {
        note::name_of_hash(KIND, &self.key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agent::activity::AgentState::{Waiting, Working};
    use crate::agent::event::EventKind::{PromptSubmitted, SessionEnded, TurnEnded};

    fn second(second: i64) -> Timestamp {
        Timestamp::from_second(1000 + second).unwrap()
    }

    #[test]
    fn a_state_is_news_when_it_changes_and_as_a_heartbeat() {
        for (last, state, age, is_news) in [
            (Working, Working, 299, false),
            (Working, Working, 300, true),
            (Working, Waiting, 0, true),
            (Waiting, Waiting, 9999, false),
            (Waiting, Working, -500, true),
        ] {
            let mut before = Record::default();
            before.set_state(last, second(0));
            let mut after = before.clone();
            after.set_state(state, second(age));

            assert_eq!(
                after.has_news_since(&before),
                is_news,
                "{last:?} {state:?} {age}"
            );
            assert_eq!(after.at > before.at, is_news);
        }
    }

    /// Plays one event each second, and returns the seconds at which each turn starts and ends.
    fn turns_after(events: &[(EventKind, bool, Option<&str>)]) -> Vec<(i64, Option<i64>)> {
        let mut record = Record::default();
        for (&(kind, continues_turn, turn_id), at) in events.iter().zip(0..) {
            let event = Event {
                kind,
                continues_turn,
                turn_id: turn_id.map(str::to_owned),
                ..Event::default()
            };
            record.observe(&event, second(at));
        }

        let seconds = |at: Timestamp| at.as_second() - 1000;
        let turns = record.turns.iter();
        turns
            .map(|it| (seconds(it.started_at), it.ended_at.map(seconds)))
            .collect()
    }

    #[test]
    fn a_turn_lasts_from_a_prompt_to_its_stop_or_to_the_next_prompt() {
        let [prompt, stop, end] =
            [PromptSubmitted, TurnEnded, SessionEnded].map(|it| (it, false, None));
        assert_eq!(
            turns_after(&[stop, prompt, stop, stop, prompt, prompt, end]),
            [(1, Some(2)), (4, Some(5)), (5, Some(6))]
        );
    }

    #[test]
    fn a_notification_a_steering_prompt_and_a_blocked_stop_stay_in_their_turn() {
        let prompt = (PromptSubmitted, false, Some("t1"));
        let notification = (PromptSubmitted, true, None);
        let [stop, second_stop] = [false, true].map(|it| (TurnEnded, it, None));
        assert_eq!(
            turns_after(&[
                prompt,
                notification,
                prompt,
                stop,
                second_stop,
                notification
            ]),
            [(0, Some(4)), (5, None)]
        );
    }
}
