//! What a hook is told and what it answers, in terms that hold for every client.

use std::path::PathBuf;
use std::time::Duration;

use super::transcript::Spent;

/// One call of a hook by a client.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Event {
    pub kind: EventKind,
    pub session: Option<String>,
    /// The subagent that the event is about, if the client gives subagents ids of their own in
    /// place of the session's. `session` then names whoever started it, which may be another one.
    pub subagent: Option<String>,
    pub identity: Identity,
    /// Why a session starts, in the client's own word, such as `resume`.
    pub source: Option<String>,
    /// What tells the turn from the session's others, if the client says.
    pub turn_id: Option<String>,
    /// Whether a prompt or a stop belongs to the turn before it, as a background task's notice does.
    pub continues_turn: bool,
    /// Whether a tool call begins a turn if none is open, since not every turn has a prompt's hook.
    pub may_begin_turn: bool,
    /// The folders that the client has open, if it names them.
    pub workspace: Vec<PathBuf>,
    /// The directory in which the agent stands, or in which its tool call runs.
    pub cwd: Option<PathBuf>,
    /// The transcript of the session or subagent that the event is about.
    pub transcript: Option<PathBuf>,
    /// The tokens that the client tells the hook, and keeps in no transcript.
    pub spent: Option<Box<Spent>>,
    /// The tool call that the event is about, if the tool can change files.
    pub action: Option<Action>,
    /// What tells that tool call from the session's others, both before and after it runs.
    pub call_id: Option<String>,
    /// What all copies of a hook are told about one start or tool call alone, if the client has
    /// that. Calls that begin in the same moment may share it.
    pub occasion: Option<String>,
    /// How long the tool ran, without the wait for the user's approval.
    pub call_duration: Option<Duration>,
    /// The text by which a prompt's line is found in the transcript, where turns have no id.
    pub prompt_mark: Option<&'static str>,
    /// Whether the client drops a notice that a hook gives before a tool call.
    pub drops_early_notice: bool,
}

/// Whether an event's `session` is a session's id, where a client does not always mark subagents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Identity {
    #[default]
    Known,
    /// It is a subagent's if an earlier event has said so.
    Unknown,
    /// It seems to be that of a subagent, whose parent the client has not named.
    LikelySubagent,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EventKind {
    SessionStarted,
    PromptSubmitted,
    ToolAboutToRun,
    ToolRan,
    ToolFailed,
    /// The client asks the user whether a tool may run.
    ApprovalRequested,
    TurnEnded,
    /// An error, such as one from the model's API, ended the turn.
    TurnFailed,
    TurnInterrupted,
    SubagentEnded,
    SessionEnded,
    #[default]
    Other,
}

impl EventKind {
    pub fn is_after_call(self) -> bool {
        matches!(self, Self::ToolRan | Self::ToolFailed)
    }
}

/// A tool call that may change files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// An edit of the file at this path.
    Edit(String),
    /// A patch in the format of the `apply_patch` tool.
    Patch(String),
    Shell(String),
    PowerShell(String),
    /// A call of a tool that changes some paths and removes others, with all that is below them.
    Files {
        tool: String,
        changed: Vec<String>,
        removed: Vec<String>,
    },
    /// An action that happens in `directory`, as seen from the root of the work tree rather than
    /// from where the agent stands.
    InProject {
        directory: String,
        action: Box<Action>,
    },
    /// A call of a tool from outside the client, of which nothing is known.
    UnknownTool,
    /// A call whose input was too large to read.
    TooLarge,
    /// A call on which the guard has crashed, as it does when it runs out of memory.
    Crashed,
}

impl Action {
    pub fn text(&self) -> &str {
        match self {
            Self::Edit(text) | Self::Patch(text) | Self::Shell(text) | Self::PowerShell(text) => {
                text
            }
            Self::InProject { action, .. } => action.text(),
            Self::Files { .. } | Self::UnknownTool | Self::TooLarge | Self::Crashed => "",
        }
    }
}

/// What a hook tells the client.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Nothing,
    /// The tool must not run, for this reason.
    Deny(String),
    /// Text for the agent to read when its session starts.
    Briefing(String),
    /// Text for the agent to read with the result of a tool call. It neither denies nor approves.
    Notice {
        /// The event that it answers.
        after: EventKind,
        text: String,
    },
}
