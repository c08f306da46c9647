//! Lets Gemini CLI write its plans before any task has started.
//!
//! In plan mode, `plan.md` means a file in the folder for plans. In every other mode it means one in
//! the repo. No payload, variable or file shows the mode, so only the place where the file lands
//! does. The guard holds its deny back for such a name if the repo has no file to lose there. If the
//! file then turns up in the repo, the hook after the call takes it out and gives that deny.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::protocol::{self, WRITE_TOOL};
use super::{filter, selection};
use crate::agent::event::{Action, Answer, Event, EventKind};
use crate::agent::plans::without_links;
use crate::agent::selection::Start;
use crate::base::crypto;
use crate::base::env::Env;
use crate::base::error::{IoContext, Result};
use crate::base::fs::Access;

/// The folder in the state directory for the denies that wait, and the files that were taken out.
const FOLDER: &str = "denied";
/// The client searches only the nearest 50 folders, but in an order of its own.
const MAX_SEARCHED_FOLDERS: usize = 1000;

/// The client tells its hooks the folder, whether it is configured or not.
pub fn folder(env: &Env) -> Option<PathBuf> {
    without_links(&env.path("GEMINI_PLANS_DIR")?)
}

pub fn review(edit: &Event, payload_start: &[u8], answer: Answer, start: Start) -> Answer {
    let Some(write) = PossiblePlan::of(edit, start) else {
        return answer;
    };

    match (edit.kind, answer) {
        (EventKind::ToolAboutToRun, Answer::Deny(reason)) => {
            let tool = protocol::tool_name(payload_start);
            write.instead_of_deny(tool.as_deref() == Some(WRITE_TOOL), &reason)
        }
        // An earlier call may have left its note, which is not about this one.
        (EventKind::ToolAboutToRun, answer) => {
            write.remove_note();
            answer
        }
        (EventKind::ToolRan, answer) => write.deny_if_in_repo().unwrap_or(answer),
        (_, answer) => answer,
    }
}

/// Whether plan mode accepts this relative path: `NAME.md`, perhaps after `./` and `plans/`.
fn is_plan_name(path: &str) -> bool {
    let path = path.replace('\\', "/");
    let name = path.trim_start_matches("./").trim_start_matches("plans/");
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-');
    name.strip_suffix(".md")
        .is_some_and(|stem| stem.chars().all(is_plain))
}

fn file_name(key: &[u8], extension: &str) -> String {
    format!("{FOLDER}/{}.{extension}", &crypto::sha256(key)[..16])
}

/// A write whose path means one file in plan mode, and another outside it.
struct PossiblePlan<'a> {
    as_plan: PathBuf,
    in_repo: PathBuf,
    /// The name of the note that the guard leaves for the hook after the call.
    note: String,
    start: Start<'a>,
}

/// The content of that note.
#[derive(Serialize, Deserialize)]
struct HeldDeny {
    reason: String,
    had_folder: bool,
}

impl<'a> PossiblePlan<'a> {
    fn of(edit: &Event, start: Start<'a>) -> Option<Self> {
        let path = match &edit.action {
            Some(Action::Edit(path)) if is_plan_name(path) => Path::new(path),
            _ => return None,
        };
        let key = format!("{}\n{}", edit.session.as_ref()?, path.display());
        Some(Self {
            as_plan: folder(start.env)?.join(path).components().collect(),
            in_repo: start.env.cwd.join(path).components().collect(),
            note: file_name(key.as_bytes(), "json"),
            start,
        })
    }

    fn instead_of_deny(&self, writes_whole_file: bool, reason: &str) -> Answer {
        let is_new = self.in_repo.symlink_metadata().is_err();
        let may_run = if writes_whole_file {
            is_new && self.is_looked_after() && self.leave_note(reason).is_ok()
        } else {
            is_new && self.as_plan.is_file() && !self.has_namesake()
        };

        if may_run {
            return Answer::Nothing;
        }
        let plan = self.as_plan.display();
        Answer::Deny(format!(
            "{reason}\nIn plan mode, write the plan to {plan} instead."
        ))
    }

    /// Outside plan mode, `replace` takes a missing path to mean a file of that name in a subfolder.
    fn has_namesake(&self) -> bool {
        let repo = self.start.repo;
        let rules = repo.ignore_rules(self.start.env);
        let mut folders = VecDeque::from([self.start.env.cwd.clone()]);

        for _ in 0..MAX_SEARCHED_FOLDERS {
            let Some(folder) = folders.pop_front() else {
                break;
            };
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let path = entry.path();
                if path.file_name() == self.as_plan.file_name() && path != self.as_plan {
                    return true;
                }
                let relative = path.strip_prefix(&repo.root).unwrap_or(&path);
                if entry.file_type().is_ok_and(|kind| kind.is_dir())
                    && entry.file_name() != ".git"
                    && !rules.ignores_as_directory(relative)
                {
                    folders.push_back(path);
                }
            }
        }
        false
    }

    /// The client keeps the entries that it started with, and those of 0.2.0 look after no write.
    /// They also lack the carrier.
    fn is_looked_after(&self) -> bool {
        self.start.env.var_os(filter::CARRIER).is_some()
            && selection::audits(WRITE_TOOL, self.start)
    }

    fn leave_note(&self, reason: &str) -> Result<PathBuf> {
        let held = HeldDeny {
            reason: reason.to_owned(),
            had_folder: self.in_repo.parent().is_some_and(Path::exists),
        };
        let json = serde_json::to_vec(&held).expect("a note has string keys");
        self.store(&self.note, &json)
    }

    fn note_path(&self) -> Option<PathBuf> {
        self.start.repo.state_dir().existing(&self.note).ok()?
    }

    fn remove_note(&self) {
        if let Some(path) = self.note_path() {
            let _ = fs::remove_file(path);
        }
    }

    fn store(&self, name: &str, content: &[u8]) -> Result<PathBuf> {
        let path = self.start.repo.state_dir().prepare_file(name)?;
        crate::base::fs::write_atomic(&path, content, Access::Private)?;
        Ok(path)
    }

    fn deny_if_in_repo(&self) -> Option<Answer> {
        if !self.in_repo.is_file() {
            self.remove_note();
            return None;
        }
        // The note stays, since one reply of the model may write the file twice.
        let json = crate::base::fs::read_regular_file(&self.note_path()?)?;
        let held: HeldDeny = serde_json::from_slice(&json).ok()?;

        let outcome = match self.take_out(held.had_folder) {
            Ok(copy) => format!("The file was moved to {}.", self.start.display(&copy)),
            Err(error) => format!("The file is still there: {}.", error.in_one_line()),
        };
        Some(Answer::Deny(format!("{}\n{outcome}", held.reason)))
    }

    /// The file is kept, since the user may have edited it before approving it.
    fn take_out(&self, had_folder: bool) -> Result<PathBuf> {
        let file = &self.in_repo;
        let content = fs::read(file).cannot("read", file)?;
        let copy = self.store(&file_name(&content, "md"), &content)?;

        fs::remove_file(file).cannot("remove", file)?;
        if !had_folder && let Some(folder) = file.parent() {
            // This fails if anything else has been put there, and then the folder stays.
            let _ = fs::remove_dir(folder);
        }
        Ok(copy)
    }
}
