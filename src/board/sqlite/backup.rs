//! Keeps a copy of a database file from before its migration.

use std::fs;
use std::path::Path;
use std::time::Duration;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags};

use super::error::DbResult;
use super::schema::Version;
use crate::base::error::{Error, IoContext, Result, SANDBOX_ADVICE};
use crate::base::fs::{Access, if_present, keep_owner, no_follow, staging_path};

const ALL_PAGES: i32 = -1;
/// How long the copy waits for a lock. The caller keeps writers out, so it rarely has to.
const BUSY_TIMEOUT: Duration = Duration::from_secs(2);

/// Copies `board.sqlite` to `board.format-1.0.sqlite`, for example.
///
/// The caller must hold the file's write lock and have written nothing yet. The copy is then
/// exactly what gets migrated, and no other process makes one at the same time.
pub fn keep(path: &Path, version: Version) -> DbResult<()> {
    let backup = path.with_extension(format!("format-{version}.sqlite"));
    let staging = staging_path(&backup);

    create_empty_like(path, &staging).map_err(|error| error.hint(SANDBOX_ADVICE))?;
    if let Err(error) = copy_pages(path, &staging) {
        // A part of a copy is of no use, and the disk may be full.
        let _ = fs::remove_file(&staging);
        return Err(error);
    }

    fs::rename(&staging, &backup).cannot("write", &backup)?;
    Ok(())
}

/// Creates an empty file that the same users can read as `original`.
fn create_empty_like(original: &Path, path: &Path) -> Result<()> {
    // A process that was killed may have left one.
    if_present(fs::remove_file(path)).cannot("remove", path)?;

    let file = no_follow(Access::Keep)
        .create_new(true)
        .open(path)
        .cannot("create", path)?;
    keep_owner(path, original);

    let metadata = fs::metadata(original).cannot("read", original)?;
    // Some file systems have no modes, and the backup matters more than its mode.
    let _ = file.set_permissions(metadata.permissions());
    Ok(())
}

fn copy_pages(from: &Path, to: &Path) -> DbResult<()> {
    // SQLite does not copy from a connection that holds the write lock, so this opens another.
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NOFOLLOW;
    let source = Connection::open_with_flags(from, flags)?;
    source.busy_timeout(BUSY_TIMEOUT)?;
    let mut target = Connection::open_with_flags(to, flags)?;

    if Backup::new(&source, &mut target)?.step(ALL_PAGES)? != StepResult::Done {
        let error = Error::new(format!("cannot back up {}", from.display()));
        return Err(error.hint("another process holds it; try again").into());
    }
    Ok(())
}
