//! The arguments of `workban task`. The doc comments in this file are its help text.

use clap::builder::NonEmptyStringValueParser;

use crate::agent::Agent;
use crate::board::model::{Priority, Status};
use crate::board::names::TaskName;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    pub(super) command: Command,
    /// The client whose session variable is read first
    #[arg(long, global = true, ignore_case = true, value_enum, default_value_t)]
    #[arg(value_parser = Agent::client_parser())]
    pub(super) agent: Agent,
    /// Act for this agent session [default: the calling client's]
    #[arg(long, global = true, value_name = "ID")]
    pub(super) session: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    pub(super) json: bool,
}

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Add a task to the backlog
    Create {
        /// One line, of up to 500 characters
        title: String,
        #[command(flatten)]
        fields: Fields,
        /// Start it at once
        #[arg(long)]
        start: bool,
    },
    /// List tasks
    List(ListArgs),
    /// Show a task with its history
    Show(TaskArg),
    /// Change a task's fields
    #[command(group = clap::ArgGroup::new("field").args(EDIT_OPTIONS).required(true).multiple(true))]
    Edit {
        #[command(flatten)]
        task: TaskArg,
        /// The new title
        #[arg(long)]
        title: Option<String>,
        #[command(flatten)]
        fields: Fields,
        /// Stop waiting for task N, which is a number or a ref
        #[arg(long, value_name = "N", value_delimiter = ',')]
        not_after: Vec<TaskName>,
    },
    /// Add a comment to a task's history
    Comment {
        #[command(flatten)]
        task: TaskArg,
        /// The comment, or `-` to read it from stdin [default: stdin]
        #[arg(allow_hyphen_values = true, value_parser = parse_comment)]
        text: Option<String>,
    },
    /// Start a task, which opens the guard for this session
    Start {
        #[command(flatten)]
        task: TaskArg,
        /// Start it although another session holds it
        #[arg(long)]
        take_over: bool,
    },
    /// Start the most pressing backlog task that is ready for you, or N if it is in the backlog
    Claim {
        /// The task's number or ref
        #[arg(value_name = "N")]
        name: Option<TaskName>,
    },
    /// Give a task another status
    Move {
        #[command(flatten)]
        task: TaskArg,
        /// backlog, in-progress, testing, on-hold or done
        status: Status,
    },
    /// Move a task to Done
    Done(TaskArg),
    /// Take a task off the lists, the page and the briefing
    Archive {
        #[command(flatten)]
        task: TaskArg,
        /// Bring it back
        #[arg(long)]
        undo: bool,
    },
    /// Hand all open tasks that one user owns or is assigned to another
    Reassign {
        /// The user who has them
        from: String,
        /// The user who gets them
        to: String,
    },
    /// Add the issues on stdin: JSON from `gh issue list`, or CSV from Jira or Linear
    Import {
        /// Also bring titles, descriptions, priorities, blocking links and closings to known tasks
        #[arg(long)]
        update: bool,
    },
}

/// `edit` needs at least one of these.
const EDIT_OPTIONS: [&str; 7] = [
    "title",
    "description",
    "priority",
    "after",
    "not_after",
    "assign",
    "reference",
];

// The options that `create` and `edit` share.
#[derive(clap::Args)]
pub(super) struct Fields {
    /// The details, of up to 64 KiB, or `-` to read them from stdin
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(super) description: Option<String>,
    /// urgent, high, normal or low
    #[arg(long)]
    pub(super) priority: Option<Priority>,
    /// Keep it from `claim` until task N, a number or a ref, is Done; may be repeated
    #[arg(long, value_name = "N", value_delimiter = ',')]
    pub(super) after: Vec<TaskName>,
    /// Keep it from everyone else's `claim`; an empty name clears it
    #[arg(long, value_name = "USER")]
    pub(super) assign: Option<String>,
    /// Its URL or key in another tracker; an empty text clears it
    #[arg(long = "ref", value_name = "TEXT")]
    pub(super) reference: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct ListArgs {
    /// Only this status: backlog, in-progress, testing, on-hold or done
    #[arg(long)]
    pub(super) status: Option<Status>,
    /// Only the tasks that you own or are assigned
    #[arg(long)]
    pub(super) mine: bool,
    /// Only the tasks that this user owns or is assigned
    #[arg(long, value_name = "USER", value_parser = NonEmptyStringValueParser::new())]
    pub(super) person: Option<String>,
    /// Only the tasks that are not Done
    #[arg(long)]
    pub(super) open: bool,
    /// Only those with all these words in their title, description or ref
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    pub(super) search: Option<String>,
    /// Only the archived tasks
    #[arg(long)]
    pub(super) archived: bool,
    /// Only the first N, by number
    #[arg(long, value_name = "N")]
    pub(super) limit: Option<usize>,
}

#[derive(clap::Args)]
pub(super) struct TaskArg {
    /// The task's number or ref
    #[arg(value_name = "N")]
    pub(super) name: TaskName,
}

/// Refuses a comment that looks like a mistyped option, such as `--jsno`.
///
/// A comment may start with a dash, as a list does, so clap would otherwise accept that as text.
fn parse_comment(typed: &str) -> Result<String, String> {
    let looks_like_option = typed.starts_with("--") && !typed.contains(char::is_whitespace);
    if looks_like_option {
        return Err("there is no such option".to_owned());
    }
    Ok(typed.to_owned())
}
