//! Reads the board as the page shows it: one column for each status.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use super::agents::{Activity, Agents};
use crate::agent::activity::Tokens;
use crate::board::model::{self, OrUnknown, Priority, Status, Task};
use crate::board::sqlite::error::DbResult;
use crate::board::sqlite::queries::Descriptions;
use crate::board::sqlite::rows;
use crate::board::sqlite::transaction::Transaction;

/// How many cards a column has if the view names no `limit`.
const DEFAULT_CARDS: usize = 50;
const MAX_CARDS: usize = 1000;

/// Which cards the page shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct View {
    /// The most cards to send for each column.
    pub limit: Option<usize>,
    /// Words of a task's text, or its number.
    pub search: Option<String>,
    pub priority: Option<Priority>,
    /// The task's owner or its assignee.
    pub person: Option<String>,
    /// The state of the agent on the card, or `silent`.
    pub agent: Option<String>,
    /// Whether to show the archived tasks in place of the others.
    pub archived: bool,
    /// A task that the cards come after.
    pub after: Option<i64>,
    /// The user for whom the backlog is ordered. `None` stands for all to whom none of it is assigned.
    #[serde(skip)]
    pub claimant: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Columns {
    /// This grows with every write to the project.
    pub revision: i64,
    /// The board's clock. The page counts ages from it, since the browser's clock may be off.
    pub now: Timestamp,
    pub summary: Summary,
    pub columns: Vec<Column>,
    /// The owners and assignees of all tasks, whatever the view.
    pub people: BTreeSet<String>,
    /// The archived tasks that others still wait for.
    pub archived_awaited: Vec<i64>,
    /// How many more tasks the view's search finds in the archive.
    pub archived_matches: usize,
    /// The task that `claim` would take for the view's claimant, whatever the filters.
    pub next: Option<i64>,
    /// The users for whom the backlog has another order. It is empty if the view has a claimant.
    #[serde(skip)]
    pub assignees: Vec<String>,
}

/// Totals of all tasks that are not archived, whatever the view.
#[derive(Debug, Serialize)]
pub struct Summary {
    pub tasks: i64,
    pub tokens: Tokens,
    /// How many sessions are in each state.
    pub agents: BTreeMap<&'static str, i64>,
}

#[derive(Debug, Serialize)]
pub struct Column {
    pub status: Status,
    /// How many of the view's tasks have this status.
    pub total: usize,
    /// The first of those tasks, without their descriptions.
    pub tasks: Vec<Task>,
}

/// As much of a task as is needed to find its place on the board.
struct Candidate {
    number: i64,
    status: OrUnknown<Status>,
    priority: i64,
    moved_at: i64,
}

impl Transaction<'_> {
    /// Returns `None` if nothing has changed since `known_revision`.
    pub fn columns(&self, known_revision: Option<i64>, view: &View) -> DbResult<Option<Columns>> {
        let revision = self.revision()?;
        if known_revision == Some(revision) {
            return Ok(None);
        }

        let agents = self.agents()?;
        let candidates = self.matches(view, &agents)?;
        let archived_matches = self.archived_matches(view, &agents)?;

        let claimable = self.claimable_numbers(view.claimant.as_deref())?;
        let turns: HashMap<i64, usize> = claimable.iter().copied().zip(0..).collect();

        let max_cards = view.limit.unwrap_or(DEFAULT_CARDS).min(MAX_CARDS);
        let mut columns = Vec::new();
        for status in Status::ALL {
            let numbers = in_order(status, &candidates, &agents, &turns);
            columns.push(Column {
                status,
                total: numbers.len(),
                tasks: self.cards(&numbers[..max_cards.min(numbers.len())], &agents)?,
            });
        }

        let census = self.census()?;
        Ok(Some(Columns {
            revision,
            now: self.now,
            summary: Summary {
                tasks: census.tasks,
                tokens: census.tokens,
                agents: agents.counts,
            },
            columns,
            people: census.people,
            archived_awaited: self.archived_awaited()?,
            archived_matches,
            next: claimable.first().copied(),
            assignees: match view.claimant {
                Some(_) => Vec::new(),
                None => Vec::from_iter(census.backlog_assignees),
            },
        }))
    }

    fn matches(&self, view: &View, agents: &Agents) -> DbResult<Vec<Candidate>> {
        let mut candidates = self.candidates(view)?;
        if let Some(wanted) = &view.agent {
            candidates.retain(|task| {
                let activity = agents.on_cards.get(&task.number);
                activity.is_some_and(|activity| activity.name() == wanted)
            });
        }
        if let Some(awaited) = view.after {
            let numbers = self.tasks_after(awaited)?;
            candidates.retain(|task| numbers.contains(&task.number));
        }
        Ok(candidates)
    }

    fn archived_matches(&self, view: &View, agents: &Agents) -> DbResult<usize> {
        if view.archived || view.search.as_deref().unwrap_or_default().is_empty() {
            return Ok(0);
        }
        let in_archive = View {
            archived: true,
            ..view.clone()
        };
        Ok(self.matches(&in_archive, agents)?.len())
    }

    fn candidates(&self, view: &View) -> DbResult<Vec<Candidate>> {
        let words = view.search.as_deref().unwrap_or_default();
        let has_words = if words.is_empty() {
            "true"
        } else {
            self.search_condition(words)?
        };

        let sql = format!(
            "SELECT number, status, priority, status_since
             FROM tasks
             WHERE project = :project
               AND archived = :archived
               AND (:priority IS NULL OR priority = :priority)
               AND (:person IS NULL OR is_same_name(owner, :person) OR is_same_name(assignee, :person))
               AND (number IS :number OR {has_words})"
        );
        let params = named_params! {
            ":project": self.project,
            ":archived": view.archived,
            ":priority": view.priority.map(Priority::rank),
            ":person": view.person,
            ":number": model::task_number(words),
        };
        rows::query_all(self.connection, &sql, params, |row| {
            Ok(Candidate {
                number: row.get(0)?,
                status: row.get(1)?,
                priority: row.get(2)?,
                moved_at: row.get(3)?,
            })
        })
    }

    fn cards(&self, numbers: &[i64], agents: &Agents) -> DbResult<Vec<Task>> {
        let mut tasks = Vec::new();
        for number in numbers {
            let params = named_params! { ":project": self.project, ":number": number };
            tasks.extend(self.select_tasks(Descriptions::Omit, "number = :number", params)?);
        }

        for task in &mut tasks {
            if let Some(activity) = agents.on_cards.get(&task.number) {
                activity.show_on(task);
            }
        }
        Ok(tasks)
    }
}

/// Returns the numbers of a column's tasks, from the top.
///
/// Those that need a person's approval come first. The backlog goes on with those that `claim` takes,
/// by their `turns`, and ends with those that it skips. Any other column has its latest task on top.
fn in_order(
    status: Status,
    candidates: &[Candidate],
    agents: &Agents,
    turns: &HashMap<i64, usize>,
) -> Vec<i64> {
    let mut places = Vec::new();
    for task in candidates.iter().filter(|task| task.status == status) {
        let activity = agents.on_cards.get(&task.number);
        let can_wait = !activity.is_some_and(Activity::needs_approval);
        let rank = match status {
            Status::Backlog => {
                let turn = turns.get(&task.number).copied().unwrap_or(usize::MAX);
                (turn, task.priority, task.number)
            }
            _ => (0, -task.moved_at, -task.number),
        };
        places.push((can_wait, rank, task.number));
    }

    places.sort_unstable();
    places.into_iter().map(|(.., number)| number).collect()
}
