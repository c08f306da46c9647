//! One issue of a tracker, and the task that it stands for.

use super::words;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::board::limits;
use crate::board::model::{MAX_TEXT_BYTES, Status, TrackedTask};

const CUT_NOTE: &str = "\n\n[The description is cut here. The tracker has the rest.]";
/// How much of a ref an error shows.
const MAX_SHOWN_BYTES: usize = 120;

/// An issue in the tracker's own words. A field that the file lacks is `None` or empty.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a column of its own")]
pub struct Issue {
    /// Where it is in the file, such as "line 3".
    pub place: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub reference: String,
    /// What else a link may call it, such as its id beside its URL.
    pub other_keys: Vec<String>,
    pub status: String,
    /// The group that Jira has put the status in.
    pub status_category: String,
    pub resolution: String,
    /// Whether Linear has a date on which it was started.
    pub is_started: bool,
    /// Whether Linear has a date on which it was completed or canceled.
    pub is_closed: bool,
    pub is_archived: bool,
    pub is_pull_request: bool,
    pub priority: String,
    pub blocked_by: Vec<String>,
    pub blocks: Vec<String>,
}

impl Issue {
    pub fn to_task(&self) -> Result<TrackedTask> {
        let reference = self.reference.trim();
        let mut task = TrackedTask {
            status: self.board_status(),
            reference: (!reference.is_empty()).then(|| reference.to_owned()),
            archived: self.is_archived,
            ..TrackedTask::default()
        };
        if !self.is_archived {
            task.title = self.title.as_ref().map(|title| title.trim().to_owned());
            task.description = self.whole_description().map(cut_to_limit);
            task.priority = words::priority(&self.priority);
            task.blocked_by.clone_from(&self.blocked_by);
            task.blocks.clone_from(&self.blocks);
        }

        limits::check_tracked_task(&task).map_err(|error| self.error(error))?;
        Ok(task)
    }

    /// A team names its statuses freely, so what the tracker knows of them counts for more.
    fn board_status(&self) -> Option<Status> {
        let category = words::status(&self.status_category);
        if self.is_closed || category == Some(Status::Done) {
            return Some(Status::Done);
        }

        // A resolution comes last, since an issue that is reopened often keeps it.
        match words::status(&self.status) {
            Some(Status::Done) | None if category.is_some() => category,
            Some(status) => Some(status),
            None if words::is_resolution(&self.resolution) => Some(Status::Done),
            None => self.is_started.then_some(Status::InProgress),
        }
    }

    fn whole_description(&self) -> Option<String> {
        Some(self.description.as_ref()?.trim_end().replace("\r\n", "\n"))
    }

    pub fn has_long_description(&self) -> bool {
        self.whole_description()
            .is_some_and(|description| description.len() > MAX_TEXT_BYTES)
    }

    /// Whether it is a pull request, which GitHub lists among the issues.
    pub fn stands_for_pull_request(&self) -> bool {
        let address = self.reference.trim().rsplit_once("/pull/");
        self.is_pull_request || address.is_some_and(|(_, number)| number.parse::<u64>().is_ok())
    }

    /// Its place and its ref, by which the user finds it.
    pub fn name(&self) -> String {
        let reference = text::one_line(self.reference.trim(), MAX_SHOWN_BYTES);
        if reference.is_empty() {
            self.place.clone()
        } else {
            format!("{} ({reference})", self.place)
        }
    }

    fn error(&self, cause: Error) -> Error {
        Error::invalid(self.name()).because(cause)
    }
}

fn cut_to_limit(mut description: String) -> String {
    if description.len() > MAX_TEXT_BYTES {
        description.truncate(description.floor_char_boundary(MAX_TEXT_BYTES - CUT_NOTE.len()));
        description.push_str(CUT_NOTE);
    }
    description
}
