//! The result of the analysis: a write, where it lands, and whether it needs a task.

use std::collections::BTreeSet;
use std::fmt;

/// What the guard has learned about a tool call.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    /// The writes that the call would make, in order.
    pub writes: Vec<Write>,
    /// Whether the call may make other writes too, since it runs something that cannot be read.
    pub is_opaque: bool,
    /// Whether the call may remove all signs that its changes were free.
    pub skips_audit: bool,
    /// The known directories in which the call runs a program that may make or discard a commit.
    pub commits_in: BTreeSet<String>,
    /// Whether some of the project's code was left out, which a full pass could follow.
    pub(super) needs_full_pass: bool,
}

impl Analysis {
    /// The result for a call that cannot be followed at all.
    pub fn unreadable(limit: Limit) -> Self {
        let write = Write {
            by: String::new(),
            target: String::new(),
            place: Place::Unreadable(limit),
            after_start: false,
            chain: Vec::new(),
        };
        Self {
            writes: vec![write],
            is_opaque: true,
            ..Self::default()
        }
    }
}

/// One change that a tool call would make to a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Write {
    /// The program, function or operator that writes.
    pub by: String,
    /// The resolved path as people see it, with `<unknown>` or `<name>` for what is not known.
    pub target: String,
    pub place: Place,
    /// Whether the same command has started a task before this write.
    pub after_start: bool,
    /// The project's tasks and scripts that lead to it, outermost first.
    pub chain: Vec<Step>,
}

/// A task or a script of the project that is followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The file that holds the code, from the root of its work tree.
    pub file: String,
    /// The task's name, or `None` if the whole file is run.
    pub task: Option<String>,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.task {
            Some(task) => write!(f, "{task} ({})", self.file),
            None => f.write_str(&self.file),
        }
    }
}

/// Where a write lands. The first four count as in the repo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// In a work tree of the repository.
    Inside,
    /// Too little of the path is known to rule the repo out.
    Unresolved,
    /// A script gave a relative path, and may have changed its directory unseen.
    RelativeInScript,
    /// The command could not be followed, so it may write anywhere.
    Unreadable(Limit),
    Outside,
    /// In `.git`.
    GitDir,
    /// In a work tree, at a path that `guard.allow` covers.
    Allowed,
    /// In the folder in which a client keeps its plans.
    Plan,
    /// Git ignores it, and it is written by followed code or `guard.ignored` allows it.
    Ignored,
    /// As `Ignored`, for the folders of an install that cannot change a lock file.
    Dependencies,
    /// Followed code writes it, and too little of the path is known.
    UnresolvedInProject,
}

/// Why a command could not be followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Syntax,
    Size,
    Depth,
    /// It has too many words, expands too far or takes too long.
    Effort,
    /// The analysis ran out of memory.
    Memory,
}

impl Write {
    pub fn needs_task(&self) -> bool {
        let is_in_repo = matches!(
            self.place,
            Place::Inside | Place::Unresolved | Place::RelativeInScript | Place::Unreadable(_)
        );
        is_in_repo && !self.after_start
    }

    /// The chain in one line, which is empty for a write of the command itself.
    pub fn chain_for_people(&self) -> String {
        let steps: Vec<String> = self.chain.iter().map(Step::to_string).collect();
        steps.join(" > ")
    }

    /// Why it does or does not need a task.
    pub fn reason(&self) -> &'static str {
        match self.place {
            Place::Outside => "outside the repo",
            Place::GitDir => "in the git directory",
            Place::Plan => "in the folder for plans",
            Place::Allowed => "allowed by guard.allow",
            Place::Ignored => "ignored by git",
            Place::Dependencies => "an install that cannot change a lock file",
            Place::UnresolvedInProject => {
                "not resolved in the project's code, so left to the audit"
            }
            _ if self.after_start => "after the command has started a task",
            Place::Inside => "in the repo",
            Place::Unresolved => "a target that cannot be resolved counts as in the repo",
            Place::RelativeInScript => "a relative path in a script counts as in the repo",
            Place::Unreadable(Limit::Syntax) => "a command that cannot be parsed counts as a write",
            Place::Unreadable(Limit::Size) => "a command over 16 MiB counts as a write",
            Place::Unreadable(Limit::Depth) => {
                "a command nested more than 64 deep counts as a write"
            }
            Place::Unreadable(Limit::Memory) => {
                "a call that the guard has too little memory for counts as a write"
            }
            Place::Unreadable(Limit::Effort) => {
                "a command with too much code to follow counts as a write"
            }
        }
    }
}
