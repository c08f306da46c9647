//! The board: tasks, the sessions that hold them, and what those sessions report.
//!
//! Callers use the [`Board`] trait and need not know where a board is stored. [`sqlite`] implements
//! it on a database file, both for a repo's local board and inside the server. [`remote`]
//! implements it with requests to that server. The same rules therefore apply everywhere.

mod address;
mod agent_name;
pub mod api;
pub mod clock;
pub mod commits;
pub mod costs;
mod fields;
mod filter;
pub mod grant;
pub mod grouping;
mod hand_over;
pub mod limits;
pub mod model;
pub mod money;
pub mod names;
pub mod prices;
mod priority;
mod remainder;
pub mod remote;
mod reports;
pub mod revisions;
mod rules;
pub mod spool;
pub mod spreadsheet;
pub mod sqlite;
mod status;
pub mod tally;
#[cfg(test)]
mod tests;
mod timeline;
mod unknown;

use std::time::Duration;

use jiff::Timestamp;
use semver::Version;

pub use self::address::Address;
use self::model::{
    Actor, Briefing, Change, Event, HandOver, HandedOver, NewTask, Page, PriceList, Quotes,
    Standing, StateReport, Task, TaskFilter, TrackedTask, TrackerImport, UsageFilter, UsagePage,
    UsageReport,
};
use self::model::{SessionFilter, SessionPage};
use self::remote::RemoteBoard;
use self::remote::logins::ServerFiles;
use self::spool::Export;
use self::sqlite::{LocalFile, SqliteBoard};
use crate::base::config::Config;
use crate::base::config::prices::PriceTable;
use crate::base::env::Env;
use crate::base::error::Result;
use crate::base::repo::Repo;

/// One project's board, wherever it is stored. Each call takes effect completely or not at all.
pub trait Board {
    /// Adds a task to the backlog, and starts it if `new` asks for that.
    fn create(&self, new: &NewTask, actor: &Actor) -> Result<Task>;

    fn task(&self, number: i64) -> Result<Task>;

    /// Lists the tasks that match `filter`, by number.
    fn list(&self, filter: &TaskFilter, actor: &Actor) -> Result<Page<Task>>;

    /// Lists what has happened to a task, oldest first.
    fn history(&self, number: i64, after: i64) -> Result<Page<Event>>;

    /// Applies `change` and returns the task as it is afterwards.
    fn change(&self, number: i64, change: &Change, actor: &Actor) -> Result<Task>;

    /// Starts task `number` if it is in the backlog. Without a number, starts the most
    /// pressing one that waits for nothing and is not assigned to someone else.
    fn claim(&self, number: Option<i64>, actor: &Actor) -> Result<Task>;

    /// Gives one user's open tasks to another.
    fn hand_over(&self, request: &HandOver, actor: &Actor) -> Result<HandedOver>;

    /// Whether the board has seen a user of this name, as far as the actor may know.
    fn knows_user(&self, name: &str, actor: &Actor) -> Result<bool>;

    /// Adds tasks from another tracker, except those whose `ref` the board has already.
    ///
    /// With `update`, the tasks that it has follow the tracker.
    fn add_tracked(
        &self,
        tasks: &[TrackedTask],
        update: bool,
        actor: &Actor,
    ) -> Result<TrackerImport>;

    /// Tells the guard whether the actor's session has a running task.
    fn standing(&self, actor: &Actor) -> Result<Standing>;

    /// Collects the tasks that a session is told about when it starts.
    fn briefing(&self, actor: &Actor) -> Result<Briefing>;

    /// Lists the sessions that were heard from in the last week, with or without a task.
    fn sessions(&self, filter: &SessionFilter, actor: &Actor) -> Result<SessionPage>;

    /// Records a session's state, unless a later report has arrived already.
    fn report_state(&self, report: &StateReport) -> Result<()>;

    /// Records token counts. A response that is reported twice counts once.
    fn report_usage(&self, report: &UsageReport) -> Result<()>;

    /// Sums the recorded tokens and their cost, by task and model unless the filter says otherwise.
    fn usage(&self, filter: &UsageFilter) -> Result<UsagePage>;

    /// Replaces the project's own prices. It writes nothing if they are the same.
    fn set_own_prices(&self, table: &PriceTable) -> Result<()>;

    /// Makes this handle's reads use `table`, and stores it where a reader may do that.
    fn read_at_own_prices(&self, table: &PriceTable) -> Result<()> {
        self.set_own_prices(table)
    }

    /// Stores prices that apply to all projects from today. Returns how many were new or changed.
    fn import_prices(&self, list: &PriceList) -> Result<usize>;

    /// Says which price applies today to `model`, or to each model that has one.
    fn prices(&self, model: Option<&str>) -> Result<Quotes>;

    /// Returns the whole board as JSON Lines.
    fn export(&self) -> Result<Export>;

    /// Fills an empty board from an export, and returns the number of tasks.
    fn import(&self, export: Export) -> Result<i64>;
}

/// Opens the board that a repo's config names: its server's, or else the local one.
///
/// `timeout` limits how long each call waits for the server or for a locked database.
pub fn open(repo: &Repo, config: &Config, env: &Env, timeout: Duration) -> Result<Box<dyn Board>> {
    open_at(repo, &Address::of(config), env, timeout)
}

pub fn open_at(
    repo: &Repo,
    address: &Address,
    env: &Env,
    timeout: Duration,
) -> Result<Box<dyn Board>> {
    let Some(server) = &address.server else {
        let file = LocalFile::new(repo.state_dir(), timeout);
        let board = SqliteBoard::local(file, Timestamp::now);
        return Ok(Box::new(board.named(&address.project)));
    };

    let files = ServerFiles::of(env, server)?;
    let board = RemoteBoard::open(files, &address.project, timeout)?;
    Ok(Box::new(board.keeping_keys_in(repo.state_dir())))
}

/// Opens the repo's local board, even if its config names a server.
pub fn local(repo: &Repo, timeout: Duration) -> impl Board + use<> {
    let file = LocalFile::new(repo.state_dir(), timeout);
    SqliteBoard::local(file, Timestamp::now)
}

/// Whether the user may use the board. A server's board needs a login, and a local one does not.
pub fn has_access(config: &Config, env: &Env) -> bool {
    let Some(server) = &config.server else {
        return true;
    };

    match ServerFiles::of(env, server) {
        Ok(files) => files.token().is_ok(),
        Err(_) => false,
    }
}

/// The version that the board's server sent with its last response. This makes no request.
pub fn server_version(config: &Config, env: &Env) -> Option<Version> {
    let server = config.server.as_ref()?;
    let files = ServerFiles::of(env, server).ok()?;
    files.last_version()
}

/// Whether a board would accept `text` as a session id.
pub fn is_session_id(text: &str) -> bool {
    limits::check_session_id(text).is_ok()
}

/// Collects every item of a paged list. `fetch_page` is given the cursor of the page to fetch.
pub fn all_pages<T>(fetch_page: impl FnMut(i64) -> Result<Page<T>>) -> Result<Vec<T>> {
    first_items(usize::MAX, fetch_page)
}

/// As [`all_pages`], but fetches no further page once it has at least `wanted` items.
pub fn first_items<T>(
    wanted: usize,
    mut fetch_page: impl FnMut(i64) -> Result<Page<T>>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    let mut after = 0;
    loop {
        let page = fetch_page(after)?;
        items.extend(page.items);

        match page.next {
            // The cursor has to advance, or a faulty server could keep this loop going forever.
            Some(next) if next > after && items.len() < wanted => after = next,
            _ => return Ok(items),
        }
    }
}
