//! Reading, writing and locking files. Every file that must stay whole is written here.

pub mod replace;

use std::fs::{self, File, Metadata, OpenOptions, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::base::error::{Error, IoContext, Problem, Result};

pub const MAX_TEXT_BYTES: u64 = 16 << 20;
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(3);
const MAX_LOCK_POLL_INTERVAL: Duration = Duration::from_millis(100);
const IN_USE_TIMEOUT: Duration = Duration::from_millis(500);

/// Who may read a file that is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// An existing file keeps its mode, and a new one gets the default.
    Keep,
    /// As `Keep`, and whoever may read the file may also run it.
    Executable,
    /// Only this user.
    Private,
}

/// Turns the error "there is no such file" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// Reads a UTF-8 file of at most 16 MiB. Returns `None` if the file does not exist.
pub fn read_text(path: &Path) -> Result<Option<String>, Problem> {
    match read(path, MAX_TEXT_BYTES)? {
        Some((bytes, _)) => crate::base::text::decode(bytes).map(Some),
        None => Ok(None),
    }
}

/// Reads a regular file of at most `max_bytes`. Returns `None` if the file does not exist.
pub fn read(path: &Path, max_bytes: u64) -> Result<Option<(Vec<u8>, Metadata)>, Problem> {
    let unreadable = |cause: io::Error| Problem::new(format!("cannot be read: {cause}"));
    let Some(file) = if_present(open_without_blocking(path)).map_err(unreadable)? else {
        return Ok(None);
    };

    let metadata = file.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Problem::new("not a regular file"));
    }
    if metadata.len() > max_bytes {
        let cause = format!("the file is over {} MiB", max_bytes >> 20);
        return Err(Problem::new(cause));
    }

    // One spare byte lets the read find the end without growing the buffer.
    let mut bytes = Vec::with_capacity(usize::try_from(metadata.len()).unwrap_or(0) + 1);
    file.take(max_bytes.saturating_add(1))
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    Ok(Some((bytes, metadata)))
}

/// Whether its owner may run the file, or `None` where files have no such mark.
pub fn is_executable(metadata: &Metadata) -> Option<bool> {
    #[cfg(unix)]
    let mode = Some(std::os::unix::fs::MetadataExt::mode(metadata));
    #[cfg(not(unix))]
    let mode: Option<u32> = {
        let _ = metadata;
        None
    };
    mode.map(|mode| mode & 0o100 != 0)
}

/// Reads a file in any encoding. Returns `None` unless it is a readable file of at most 16 MiB.
pub fn read_regular_file(path: &Path) -> Option<Vec<u8>> {
    let (bytes, _) = read(path, MAX_TEXT_BYTES).ok()??;
    Some(bytes)
}

/// Whether `name` names an entry of a folder on every platform, and none that git would act on.
pub fn is_plain_name(name: &str) -> bool {
    // Windows drops dots and spaces from the end of a name, and macOS ignores these characters.
    let stem = name.trim_end_matches(['.', ' ']);
    let is_ignored = |it: &char| matches!(u32::from(*it), 0x200c..=0x200f | 0x202a..=0x202e | 0x206a..=0x206f | 0xfeff);
    let is_read_as = |other: &str| {
        let seen = stem.chars().filter(|it| !is_ignored(it));
        seen.map(|it| it.to_ascii_lowercase()).eq(other.chars())
    };

    !["", ".git", "git~1"].into_iter().any(is_read_as)
        && !name.contains(|it: char| it.is_control() || matches!(it, '/' | '\\' | ':'))
        && (!cfg!(windows) || is_name_on_windows(name))
}

/// Whether Windows can have a file of this name. Git cannot check out a repo there that has another.
pub fn is_name_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end_matches(' ');
    let is_device = matches!(
        stem.to_ascii_uppercase().as_bytes(),
        b"CON"
            | b"PRN"
            | b"AUX"
            | b"NUL"
            | b"CONIN$"
            | b"CONOUT$"
            | [b'C', b'O', b'M', b'1'..=b'9']
            | [b'L', b'P', b'T', b'0'..=b'9']
    );
    !is_device && !name.ends_with(['.', ' ']) && !name.contains(['<', '>', '"', '|', '?', '*'])
}

/// Opens a file for reading. A plain open of a named pipe would wait for a writer.
fn open_without_blocking(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.read(true);
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        options.custom_flags(rustix::fs::OFlags::NONBLOCK.bits().cast_signed());
    }
    options.open(path)
}

/// Returns the temporary file from which `path` is replaced.
///
/// The name is fixed, so that a later run can remove what a killed one left behind.
pub fn staging_path(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.with_file_name(format!(".{name}.workban-tmp"))
}

/// Replaces `path` in one step, so that it is always whole.
///
/// Writers of the same path must hold a lock, since they share one temporary file.
pub fn write_atomic(path: &Path, content: &[u8], access: Access) -> Result<()> {
    let staging = staging_path(path);
    let written = stage(&staging, path, content, access)
        .and_then(|file| file.sync_all())
        .and_then(|()| rename_if(&staging, path, || true));
    if written.is_err() {
        let _ = fs::remove_file(&staging);
    }
    written.cannot("write", path)?;
    sync_parent(path);
    Ok(())
}

/// As `fs::rename`, but waits a moment for a file that another program has open on Windows.
///
/// A virus scanner or the search index opens each file shortly after it is written. After each wait
/// `is_still_wanted` is asked, and the result says whether the file was renamed.
fn rename_if(from: &Path, to: &Path, is_still_wanted: impl Fn() -> bool) -> io::Result<bool> {
    let deadline = Instant::now() + IN_USE_TIMEOUT;
    loop {
        match fs::rename(from, to) {
            Err(cause) if may_be_in_use(&cause) && Instant::now() < deadline => {
                std::thread::sleep(LOCK_POLL_INTERVAL);
            }
            result => return result.map(|()| true),
        }
        if !is_still_wanted() {
            return Ok(false);
        }
    }
}

/// Whether this is how Windows refuses to rename or replace a file that is open elsewhere.
fn may_be_in_use(error: &io::Error) -> bool {
    const ERROR_ACCESS_DENIED: i32 = 5;
    const ERROR_SHARING_VIOLATION: i32 = 32;

    cfg!(windows)
        && matches!(
            error.raw_os_error(),
            Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION)
        )
}

/// Moves a folder, also to another file system. Links in it are not followed.
pub fn move_folder(from: &Path, to: &Path) -> io::Result<()> {
    match fs::rename(from, to) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {}
        result => return result,
    }

    for entry in walkdir::WalkDir::new(from).follow_root_links(false) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), copy)?;
        } else if let Ok(target) = fs::read_link(entry.path()) {
            // This is how git keeps a link where it cannot make one.
            fs::write(copy, target.as_os_str().as_encoded_bytes())?;
        }
    }
    fs::remove_dir_all(from)
}

/// Makes a rename of `path` survive a power cut. Not every platform can open a directory.
pub fn sync_parent(path: &Path) {
    if let Some(parent) = path.parent()
        && let Ok(directory) = File::open(parent)
    {
        let _ = directory.sync_all();
    }
}

/// Writes the next content of `path` to `staging`.
fn stage(staging: &Path, path: &Path, content: &[u8], access: Access) -> io::Result<File> {
    if_present(fs::remove_file(staging))?;

    let previous = match access {
        Access::Keep | Access::Executable => {
            if_present(fs::symlink_metadata(path))?.filter(Metadata::is_file)
        }
        Access::Private => None,
    };
    // The old file may be private, so the new one is private until it has the old one's mode.
    let initial_access = match previous {
        Some(_) => Access::Private,
        None => access,
    };

    let mut file = no_follow(initial_access).create_new(true).open(staging)?;
    file.write_all(content)?;
    if let Some(previous) = previous {
        #[cfg(unix)]
        copy_owner(&previous, &file);
        file.set_permissions(next_permissions(&previous, access))?;
    }
    Ok(file)
}

fn next_permissions(previous: &Metadata, access: Access) -> fs::Permissions {
    #[cfg(unix)]
    if access == Access::Executable {
        use std::os::unix::fs::PermissionsExt;
        let mode = previous.permissions().mode();
        return fs::Permissions::from_mode(mode | (mode & 0o444) >> 2);
    }
    #[cfg(not(unix))]
    let _ = access;
    previous.permissions()
}

/// Gives `copy` to the owner of `original`, who could not read a private copy that root made.
pub fn keep_owner(copy: &Path, original: &Path) {
    #[cfg(unix)]
    if let Ok(original) = fs::metadata(original)
        && let Ok(file) = no_follow(Access::Private).open(copy)
    {
        copy_owner(&original, &file);
    }
    #[cfg(not(unix))]
    let _ = (copy, original);
}

#[cfg(unix)]
fn copy_owner(previous: &Metadata, file: &File) {
    use std::os::unix::fs::{MetadataExt, fchown};

    // Only root may give a file away. Anyone else can keep the group at most.
    if fchown(file, Some(previous.uid()), Some(previous.gid())).is_err() {
        let _ = fchown(file, None, Some(previous.gid()));
    }
}

/// Returns options that open a file for reading and writing, and fail if it is a link.
pub fn no_follow(access: Access) -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).write(true);
    #[cfg(unix)]
    {
        use rustix::fs::OFlags;
        use std::os::unix::fs::OpenOptionsExt;

        options.custom_flags((OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed());
        options.mode(match access {
            Access::Keep => 0o666,
            Access::Executable => 0o777,
            Access::Private => 0o600,
        });
    }
    #[cfg(not(unix))]
    let _ = access;
    options
}

/// Opens `path` under an exclusive lock, which ends when the file is dropped or the process dies.
pub fn lock(path: &Path, timeout: Duration) -> Result<File> {
    let started = Instant::now();
    loop {
        if let Some(file) = try_lock(path)? {
            return Ok(file);
        }
        let waited = started.elapsed();
        if waited >= timeout {
            let message = format!("another workban process holds {}", path.display());
            return Err(
                Error::new(message).hint("wait for it to finish, then run the command again")
            );
        }
        // Many processes that ask often would take the processor from the one that holds the lock.
        std::thread::sleep((waited / 8).clamp(LOCK_POLL_INTERVAL, MAX_LOCK_POLL_INTERVAL));
    }
}

/// As [`lock`], but returns `None` at once if another process holds it.
pub fn try_lock(path: &Path) -> Result<Option<File>> {
    let file = no_follow(Access::Keep)
        .create(true)
        .open(path)
        .cannot("open", path)?;

    #[cfg(unix)]
    let attempt = file.try_lock();
    #[cfg(windows)]
    let attempt = crate::base::windows::try_lock(&file);

    match attempt {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(cause)) => Err(cause).cannot("lock", path),
    }
}

/// Returns the absolute path without links, on Windows in the spelling that other programs use.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = dunce::canonicalize(path)?;

    // dunce leaves the prefix on a network path, which is also what a mapped drive resolves to.
    if cfg!(windows)
        && let Some(share) = real
            .to_str()
            .and_then(|real| real.strip_prefix(r"\\?\UNC\"))
    {
        return Ok(format!(r"\\{share}").into());
    }
    Ok(real)
}

/// Whether this user can neither change the file at `path` nor, if it is missing, create it.
///
/// A mode without write permission counts for root too, since someone has set it on purpose.
pub fn is_read_only(path: &Path) -> bool {
    for existing in path.ancestors() {
        let Ok(metadata) = fs::metadata(existing) else {
            continue;
        };
        #[cfg(unix)]
        if rustix::fs::access(existing, rustix::fs::Access::WRITE_OK).is_err() {
            return true;
        }
        // On Windows, the read-only attribute of a folder has another meaning.
        return metadata.permissions().readonly() && (cfg!(unix) || metadata.is_file());
    }
    false
}

/// Creates `path` and the directories above it, for this user alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Returns when `path` was last changed. For a link, that is the link's own time.
pub fn modified(path: &Path) -> Option<jiff::Timestamp> {
    let time = fs::symlink_metadata(path).ok()?.modified().ok()?;
    time.try_into().ok()
}
