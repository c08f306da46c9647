//! Replacing a file that other programs may be saving at the same moment, without losing their save.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::Path;

use super::{Access, if_present, may_be_in_use, rename_if, stage, staging_path, sync_parent};
use crate::base::error::{IoContext, Result};

#[derive(Debug, PartialEq, Eq)]
pub enum Replaced {
    Done,
    /// The file does not have the expected content, and is untouched.
    ChangedMeanwhile,
    /// The file can only be written in place: it is a mount point, its folder is read-only, or
    /// another program keeps it open on Windows.
    Impossible,
}

/// How a file is written.
#[derive(Clone, Copy)]
pub struct Manner {
    pub access: Access,
    /// Whether to wait until it would survive a power cut. That takes milliseconds for each file.
    pub is_synced: bool,
}

/// Gives `path` the content `new` in one step, if it has the content `expected`.
///
/// `None` stands for a file that does not exist. The caller must hold a lock against other workban
/// processes, since they share one temporary file.
pub fn if_unchanged(
    path: &Path,
    expected: Option<&[u8]>,
    new: Option<&[u8]>,
    manner: Manner,
) -> Result<Replaced> {
    let staging = staging_path(path);
    let attempt = match new {
        Some(new) => replace(path, &staging, expected, new, manner),
        None => remove(path, expected),
    };
    // A new file has left nothing behind, since there was none to trade places with.
    let is_created = expected.is_none() && matches!(attempt, Ok(true));
    if new.is_some() && !is_created {
        let _ = fs::remove_file(&staging);
    }

    match attempt {
        Ok(true) => {
            if manner.is_synced {
                sync_parent(path);
            }
            Ok(Replaced::Done)
        }
        Ok(false) => Ok(Replaced::ChangedMeanwhile),
        Err(cause) if cause.kind() == ErrorKind::ResourceBusy => Ok(Replaced::Impossible),
        Err(cause) if expected.is_some() && new.is_some() && forbids_only_renaming(&cause) => {
            Ok(Replaced::Impossible)
        }
        Err(cause) => Err(cause).cannot(if new.is_some() { "write" } else { "remove" }, path),
    }
}

/// Whether the file's content may still be writable after this error.
fn forbids_only_renaming(error: &io::Error) -> bool {
    may_be_in_use(error)
        || matches!(
            error.kind(),
            ErrorKind::CrossesDevices | ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
        )
}

fn has_content(path: &Path, expected: Option<&[u8]>) -> bool {
    let length = expected.map_or(0, |bytes| bytes.len() as u64);
    super::read(path, length).is_ok_and(|found| found.as_ref().map(|it| &it.0[..]) == expected)
}

fn remove(path: &Path, expected: Option<&[u8]>) -> io::Result<bool> {
    if !has_content(path, expected) {
        return Ok(false);
    }
    if_present(fs::remove_file(path))?;
    Ok(true)
}

fn replace(
    path: &Path,
    staging: &Path,
    expected: Option<&[u8]>,
    new: &[u8],
    manner: Manner,
) -> io::Result<bool> {
    // Syncing the new content takes milliseconds, so the old one is compared only after that.
    let staged = stage(staging, path, new, manner.access)?;
    if manner.is_synced {
        staged.sync_all()?;
    }
    drop(staged);
    if !has_content(path, expected) {
        return Ok(false);
    }

    #[cfg(any(target_os = "linux", target_os = "macos"))]
    match swap_in(path, staging, expected) {
        Err(error) if knows_only_plain_rename(&error) => {}
        result => return result,
    }
    // The wait for a file that is in use may be the wait for another program's save.
    rename_if(staging, path, || has_content(path, expected))
}

/// Puts `staging` in the place of `path`, and notices even a save in the last microsecond.
///
/// The two files trade places, so what was displaced can still be read, and put back.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn swap_in(path: &Path, staging: &Path, expected: Option<&[u8]>) -> io::Result<bool> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    use rustix::io::Errno;

    let flags = match expected {
        Some(_) => RenameFlags::EXCHANGE,
        None => RenameFlags::NOREPLACE,
    };
    match renameat_with(CWD, staging, CWD, path, flags) {
        Ok(()) => {}
        Err(Errno::EXIST | Errno::NOENT) => return Ok(false),
        Err(error) => return Err(error.into()),
    }

    if expected.is_some() && !has_content(staging, expected) {
        fs::rename(staging, path)?;
        return Ok(false);
    }
    Ok(true)
}

/// Whether the error is that of a file system such as NFS, SMB or exFAT.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn knows_only_plain_rename(error: &io::Error) -> bool {
    use rustix::io::Errno;

    // On macOS, the standard library does not count `ENOTSUP` as unsupported.
    Errno::from_io_error(error) == Some(Errno::NOTSUP)
        || matches!(
            error.kind(),
            ErrorKind::InvalidInput | ErrorKind::Unsupported
        )
}

/// Overwrites `path` with `new` if it has the content `expected`, and returns whether it had.
pub fn in_place_if_unchanged(path: &Path, expected: &[u8], new: &[u8]) -> Result<bool> {
    let mut file = OpenOptions::new()
        .read(true)
        .write(true)
        .open(path)
        .cannot("write", path)?;

    let mut found = Vec::new();
    file.read_to_end(&mut found).cannot("read", path)?;
    if found != expected {
        return Ok(false);
    }

    if let Err(cause) = overwrite(&mut file, new) {
        // The old content still has its blocks, so this can succeed even on a full disk.
        let _ = overwrite(&mut file, expected);
        return Err(cause).cannot("write", path);
    }
    Ok(true)
}

fn overwrite(file: &mut File, content: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(content)?;
    file.set_len(content.len() as u64)?;
    file.sync_all()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_changes_only_from_the_expected_content() {
        let states = [None, Some("read"), Some("saved since")];
        for found in states {
            for expected in [None, Some("read")] {
                for new in [None, Some("new")] {
                    let folder = tempfile::tempdir().unwrap();
                    let path = folder.path().join("file");
                    if let Some(found) = found {
                        fs::write(&path, found).unwrap();
                    }

                    let replaced = if_unchanged(
                        &path,
                        expected.map(str::as_bytes),
                        new.map(str::as_bytes),
                        Manner {
                            access: Access::Keep,
                            is_synced: true,
                        },
                    )
                    .unwrap();

                    assert_eq!(replaced == Replaced::Done, found == expected);
                    let wanted = if found == expected { new } else { found };
                    assert_eq!(fs::read_to_string(&path).ok().as_deref(), wanted);
                    assert!(!staging_path(&path).exists());
                }
            }
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_save_after_the_last_comparison_is_put_back() {
        for expected in [None, Some("read")] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("file");
            let staging = staging_path(&path);
            fs::write(&staging, "new").unwrap();
            fs::write(&path, "saved since").unwrap();

            assert!(!swap_in(&path, &staging, expected.map(str::as_bytes)).unwrap());
            assert_eq!(fs::read_to_string(&path).unwrap(), "saved since");
        }
    }

    #[test]
    fn a_write_in_place_leaves_no_tail_and_overwrites_no_save() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "a long text").unwrap();
        assert!(!in_place_if_unchanged(file.path(), b"another", b"short").unwrap());
        assert!(in_place_if_unchanged(file.path(), b"a long text", b"short").unwrap());
        assert_eq!(fs::read_to_string(&file).unwrap(), "short");
    }
}
