//! Moves a whole board out of a database and into another one.
//!
//! An export is JSON Lines. It has a header, then one record for each row of each table, and a last
//! line that counts the records, by which an import can tell that nothing was cut off:
//!
//! ```text
//! {"type":"workban-export","format":3}
//! {"type":"task","number":1,"title":"Add a cart",…}
//! {"type":"event","task":1,…}
//! {"type":"end","records":2}
//! ```
//!
//! `format` and `field` declare the records, and `export` writes them. `reader` checks them with
//! the help of `links`, after `earlier` has upgraded those of an earlier format. `import` stores
//! them. A local board does that in one transaction, and a server with `batches` and `stand_in`.

mod batches;
mod earlier;
mod export;
mod field;
mod format;
mod import;
mod links;
mod reader;
mod stand_in;

use std::cell::RefCell;

use self::reader::Reader;
pub use self::stand_in::stand_in_of;
use super::database::Access;
use super::error::DbError;
use super::{Database, SqliteBoard};
use crate::base::error::{Error, Result};
use crate::board::spool::{Export, Spool};

impl<D: Database> SqliteBoard<D> {
    /// A place for an export. A server uses its data directory, since its `/tmp` may be small.
    pub fn spool(&self) -> Spool {
        match self.database.team_file() {
            Some(file) => Spool::in_directory(file.directory()),
            None => Spool::in_temp_directory(),
        }
    }

    pub(super) fn store_export(&self, export: Export) -> Result<i64> {
        if let Some(file) = self.database.team_file() {
            let mut reader = Reader::new(export).map_err(explain)?;
            let key = self.take_key(Access::Write);
            return file.import(&self.project, &mut reader, key.as_ref(), (self.clock)());
        }

        // The import checks this again. A board with tasks must never be announced as empty.
        self.run(Access::Read, |tx| tx.check_has_no_tasks())?;
        let _announcement = self.database.announce_import()?;
        let reader = RefCell::new(Reader::new(export).map_err(explain)?);

        self.run(Access::Write, |tx| {
            let mut reader = reader.borrow_mut();
            tx.import(&mut reader)?;
            Ok(reader.task_count)
        })
    }
}

/// Makes the error for the user from one of a [`Reader`], whose only database is a temporary one.
fn explain(error: DbError) -> Error {
    match error {
        DbError::Rejected(error) => error,
        DbError::Sql(cause) => Error::new("cannot check the export")
            .because(cause)
            .hint("check the free space for temporary files, then try again"),
    }
}
