//! The board on SQLite, which serves both a repo's local board and a team's server.
//!
//! [`SqliteBoard`] runs each call in one transaction of a [`Database`]. The modules fall into two
//! groups:
//!
//! - `database`, `local`, `team`, `wal` and `storage` open the files and run transactions.
//!   `schema`, `backup` and `migration` deal with a file of an older version.
//! - The others, such as `tasks`, `queries` and `reports`, hold the SQL of the board's calls. Each
//!   of them adds methods to `Transaction`.

mod backlog;
mod backup;
mod briefing;
mod bundles;
mod commits;
mod daily_sums;
mod database;
mod error;
mod forks;
mod keys;
mod local;
mod migration;
mod page;
mod people;
mod prices;
mod queries;
mod reports;
mod revisions;
mod rows;
mod runs;
mod schema;
mod search;
mod sessions;
mod spends;
mod storage;
mod tallies;
mod tasks;
mod team;
mod tokens;
mod totals;
mod tracker;
mod transaction;
mod transfer;
mod usage;
mod waits;
mod wal;

use std::fs::File;
use std::sync::{Mutex, OnceLock};

use jiff::Timestamp;
use rusqlite::Connection;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::bundles::Selection;
use self::database::Access;
use self::error::DbResult;
pub use self::keys::RequestKey;
pub use self::local::LocalFile;
pub use self::page::{Columns, View};
use self::prices::Pricer;
pub use self::storage::Storage;
use self::tallies::Accountant;
pub use self::team::TeamFile;
pub use self::tokens::{Token, TokenChoice};
use self::transaction::Transaction;
use super::grouping::Grouping;
use super::model::{
    Actor, Briefing, Change, Event, HandOver, HandedOver, NewTask, Page, PriceList, Quotes,
    Standing, StateReport, Task, TaskFilter, TrackedTask, TrackerImport, UsageFilter, UsagePage,
    UsageReport,
};
use super::model::{Session, SessionFilter, SessionPage};
use super::spool::Export;
use super::tally::Tally;
use super::{Board, limits};
use crate::base::config::prices::PriceTable;
use crate::base::error::{Kind, Result};

/// A local board stores its one project without a name, so renaming the project loses no tasks.
const LOCAL_PROJECT: &str = "";

/// Tells the time. Tests pass a clock of their own.
pub type Clock = fn() -> Timestamp;

/// A file that holds boards.
pub trait Database {
    /// Runs `work` in one transaction, which is committed only if `work` succeeds.
    ///
    /// An urgent read may be tried more than once.
    fn transact<T>(&self, access: Access, work: impl Fn(&Connection) -> DbResult<T>) -> Result<T>;

    /// The server's file that this is, or `None` for a local board.
    fn team_file(&self) -> Option<&TeamFile> {
        None
    }

    /// Tells urgent reads that an import fills the empty board, until the result is dropped.
    fn announce_import(&self) -> Result<Option<File>> {
        Ok(None)
    }
}

/// One project's board in a database.
pub struct SqliteBoard<D> {
    database: D,
    project: String,
    /// What a report calls the project.
    name: String,
    clock: Clock,
    /// The key of the request that this board serves, until a write has taken it.
    key: Mutex<Option<RequestKey>>,
    /// The project's prices, if a reader could not store them, as in an agent's sandbox.
    unsaved_prices: OnceLock<PriceTable>,
}

impl<D: Database> SqliteBoard<D> {
    /// The board of `project` in a database that holds many.
    pub fn new(database: D, project: &str, clock: Clock) -> Self {
        Self {
            database,
            project: project.to_owned(),
            name: project.to_owned(),
            clock,
            key: Mutex::new(None),
            unsaved_prices: OnceLock::new(),
        }
    }

    /// The only board in a repo's own database.
    pub fn local(database: D, clock: Clock) -> Self {
        Self::new(database, LOCAL_PROJECT, clock)
    }

    /// Gives a local board the name that its reports show.
    pub fn named(self, name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..self
        }
    }

    /// Makes the next write happen only if none with this key has happened yet.
    pub fn with_key(self, key: RequestKey) -> Self {
        Self {
            key: Mutex::new(Some(key)),
            ..self
        }
    }

    /// Adds the project to the database. Any write does that, so this one writes nothing else.
    pub fn create_project(&self) -> Result<()> {
        self.run(Access::Write, |_| Ok(()))
    }

    pub fn live_sessions(&self) -> Result<Vec<Session>> {
        self.run(Access::Read, |tx| tx.live_sessions())
    }

    /// Reads what the page shows. Returns `None` if nothing has changed since `known_revision`.
    pub fn columns(&self, known_revision: Option<i64>, view: &View) -> Result<Option<Columns>> {
        self.run_without_key(Access::Read, |tx| tx.columns(known_revision, view))
    }

    /// Adds up the tokens that `filter` asks for, and their cost.
    pub fn tally(&self, filter: &UsageFilter, by: &Grouping) -> Result<Tally> {
        self.run_without_key(Access::Read, |tx| {
            Accountant::new(tx, self.pricer(tx)?, &self.name, by).tally(&Selection::of(filter))
        })
    }

    fn pricer<'a>(&self, tx: Transaction<'a>) -> DbResult<Pricer<'a>> {
        match self.unsaved_prices.get() {
            Some(table) => Ok(Pricer::with_own(tx, table.clone())),
            None => Pricer::new(tx),
        }
    }

    /// Runs `work` in a transaction. A write that repeats a key gets the first one's result instead.
    fn run<T: Serialize + DeserializeOwned>(
        &self,
        access: Access,
        work: impl Fn(Transaction) -> DbResult<T>,
    ) -> Result<T> {
        let Some(key) = self.take_key(access) else {
            return self.run_without_key(access, work);
        };

        self.transact(access, |tx| {
            if let Some(result) = tx.result_of_key(&key)? {
                return Ok(result);
            }

            tx.advance_revision()?;
            let result = work(tx)?;
            tx.store_key(&key, &result)?;
            Ok(result)
        })
    }

    fn take_key(&self, access: Access) -> Option<RequestKey> {
        if !access.writes() {
            return None;
        }
        self.key.lock().ok()?.take()
    }

    /// Runs a read, or a write that counts once by its own rules.
    ///
    /// Reports are such writes, and so frequent that their keys would outgrow the board.
    fn run_without_key<T>(
        &self,
        access: Access,
        work: impl Fn(Transaction) -> DbResult<T>,
    ) -> Result<T> {
        self.transact(access, |tx| {
            if access.writes() {
                tx.advance_revision()?;
            }
            work(tx)
        })
    }

    fn transact<T>(&self, access: Access, work: impl Fn(Transaction) -> DbResult<T>) -> Result<T> {
        self.database.transact(access, |connection| {
            let stand_in = match self.database.team_file() {
                Some(_) => transfer::stand_in_of(connection, &self.project)?,
                None => None,
            };
            let tx = Transaction {
                connection,
                project: stand_in.as_ref().unwrap_or(&self.project),
                now: (self.clock)(),
            };

            let result = work(tx)?;
            if stand_in.is_some() {
                tx.check_stand_in()?;
            }
            Ok(result)
        })
    }
}

impl<D: Database> Board for SqliteBoard<D> {
    fn create(&self, new: &NewTask, actor: &Actor) -> Result<Task> {
        self.run(Access::Write, |tx| tx.create(new, actor))
    }

    fn task(&self, number: i64) -> Result<Task> {
        self.run(Access::Read, |tx| tx.task(number))
    }

    fn list(&self, filter: &TaskFilter, actor: &Actor) -> Result<Page<Task>> {
        self.run(Access::Read, |tx| tx.list(filter, actor))
    }

    fn history(&self, number: i64, after: i64) -> Result<Page<Event>> {
        self.run(Access::Read, |tx| tx.history(number, after))
    }

    fn change(&self, number: i64, change: &Change, actor: &Actor) -> Result<Task> {
        self.change_as_seen(number, change, None, actor)
    }

    fn claim(&self, number: Option<i64>, actor: &Actor) -> Result<Task> {
        self.run(Access::Write, |tx| tx.claim(number, actor))
    }

    fn hand_over(&self, request: &HandOver, actor: &Actor) -> Result<HandedOver> {
        self.run(Access::Write, |tx| tx.hand_over(request, actor))
    }

    fn knows_user(&self, name: &str, actor: &Actor) -> Result<bool> {
        self.run(Access::Read, |tx| tx.knows_user(name, actor))
    }

    fn add_tracked(
        &self,
        tasks: &[TrackedTask],
        update: bool,
        actor: &Actor,
    ) -> Result<TrackerImport> {
        self.run(Access::Write, |tx| tx.add_tracked(tasks, update, actor))
    }

    fn standing(&self, actor: &Actor) -> Result<Standing> {
        self.run(Access::UrgentRead, |tx| tx.standing(actor))
    }

    fn briefing(&self, actor: &Actor) -> Result<Briefing> {
        self.run(Access::UrgentRead, |tx| tx.briefing(actor))
    }

    fn sessions(&self, filter: &SessionFilter, actor: &Actor) -> Result<SessionPage> {
        self.run(Access::Read, |tx| tx.sessions(filter, actor))
    }

    fn report_state(&self, report: &StateReport) -> Result<()> {
        self.run_without_key(Access::UnsyncedWrite, |tx| tx.report_state(report))
    }

    fn report_usage(&self, report: &UsageReport) -> Result<()> {
        self.run_without_key(Access::Write, |tx| tx.report_usage(report))
    }

    fn usage(&self, filter: &UsageFilter) -> Result<UsagePage> {
        let by = filter.grouping();
        if filter.by.is_some() || filter.all_projects {
            filter.check_for_one_page()?;
            return UsagePage::of(self.tally(filter, &by)?, by);
        }

        filter.check()?;
        self.run(Access::Read, |tx| {
            let accountant = Accountant::new(tx, self.pricer(tx)?, &self.name, &by);
            tx.page_of_usage(filter, accountant)
        })
    }

    fn set_own_prices(&self, table: &PriceTable) -> Result<()> {
        if self.run(Access::Read, |tx| tx.has_own_prices(table))? {
            return Ok(());
        }
        self.run_without_key(Access::Write, |tx| tx.set_own_prices(table))
    }

    fn read_at_own_prices(&self, table: &PriceTable) -> Result<()> {
        // A read never migrates the file, and storing the prices would.
        if !self.run(Access::Read, |tx| schema::is_older(tx.connection))? {
            match self.set_own_prices(table) {
                Err(error) if error.kind == Kind::Failure => {
                    log::debug!("[prices] counts for this command alone: {error}");
                }
                result => return result,
            }
        }
        limits::check_price_table(table)?;
        self.unsaved_prices.get_or_init(|| table.clone());
        Ok(())
    }

    // This belongs to no project, so it counts as no write to one.
    fn import_prices(&self, list: &PriceList) -> Result<usize> {
        self.transact(Access::Write, |tx| tx.import_prices(list))
    }

    fn prices(&self, model: Option<&str>) -> Result<Quotes> {
        self.run(Access::Read, |tx| tx.quotes(model, &self.pricer(tx)?))
    }

    fn export(&self) -> Result<Export> {
        self.run_without_key(Access::Read, |tx| tx.export(self.spool()))
    }

    fn import(&self, export: Export) -> Result<i64> {
        self.store_export(export)
    }
}
