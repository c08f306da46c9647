//! Times as the file system records them.

use std::ffi::OsStr;
use std::fs::{self, Metadata};
#[cfg(target_os = "linux")]
use std::os::fd::AsFd;
use std::path::Path;
use std::time::{Duration, SystemTime};

#[cfg(target_os = "linux")]
use rustix::fs::{AtFlags, CWD, Statx, StatxFlags};
use serde::{Deserialize, Serialize};

const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;

/// Nanoseconds since 1970 by the file system's clock, which moves in steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileTime(i64);

impl FileTime {
    pub(super) const MAX: Self = Self(i64::MAX);

    /// When a file last changed in any way. No program can set this back, as `cp -p` does with the
    /// modification time.
    #[cfg(unix)]
    pub fn changed(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;

        Self::from_parts(metadata.ctime(), metadata.ctime_nsec())
    }

    /// The standard library does not give the change time here. A copy has a new creation time.
    #[cfg(not(unix))]
    pub fn changed(metadata: &Metadata) -> Self {
        let modified = Self::modified(metadata);
        let created = metadata.created().map_or(modified, Self::from_system);
        created.max(modified)
    }

    /// When what is at `path` was created. Returns `None` on a file system that does not record it.
    ///
    /// With musl, the standard library never gives this time.
    #[cfg(target_os = "linux")]
    pub fn created(path: &Path) -> Option<Self> {
        let time = statx(CWD, path, StatxFlags::BTIME)?.stx_btime;
        Some(Self::from_parts(time.tv_sec, time.tv_nsec.into()))
    }

    #[cfg(not(target_os = "linux"))]
    pub fn created(path: &Path) -> Option<Self> {
        let time = fs::symlink_metadata(path).ok()?.created().ok()?;
        Some(Self::from_system(time))
    }

    pub fn later_by(self, duration: Duration) -> Self {
        let nanoseconds = i64::try_from(duration.as_nanos()).unwrap_or(i64::MAX);
        Self(self.0.saturating_add(nanoseconds))
    }

    pub(super) fn modified(metadata: &Metadata) -> Self {
        Self::from_system(metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH))
    }

    /// The change time of what is at `path`, if there is anything.
    pub(super) fn of_path(path: &Path) -> Option<Self> {
        Some(Self::changed(&fs::symlink_metadata(path).ok()?))
    }

    pub(super) fn from_index(time: gix_index::entry::stat::Time) -> Self {
        Self::from_parts(time.secs.into(), time.nsecs.into())
    }

    fn from_system(time: SystemTime) -> Self {
        let since_epoch = time.duration_since(SystemTime::UNIX_EPOCH);
        Self(0).later_by(since_epoch.unwrap_or_default())
    }

    fn from_parts(seconds: i64, nanoseconds: i64) -> Self {
        let whole = seconds.saturating_mul(NANOSECONDS_PER_SECOND);
        Self(whole.saturating_add(nanoseconds))
    }
}

/// Tells cheaply which entries of a folder have not changed, where the system has a way to.
///
/// With musl, `DirEntry::metadata` has the kernel resolve the whole path for each entry.
pub(super) struct OpenFolder {
    #[cfg(target_os = "linux")]
    file: Option<fs::File>,
}

#[cfg(target_os = "linux")]
impl OpenFolder {
    pub fn new(path: &Path) -> Self {
        // The dot makes this fail, and not wait, if a pipe has taken the folder's place.
        let file = fs::File::open(path.join(".")).ok();
        Self { file }
    }

    /// Returns the change time of an entry, or `None` if it has to be asked for in the usual way.
    pub fn changed(&self, name: &OsStr) -> Option<FileTime> {
        let time = statx(self.file.as_ref()?, Path::new(name), StatxFlags::CTIME)?.stx_ctime;
        Some(FileTime::from_parts(time.tv_sec, time.tv_nsec.into()))
    }
}

#[cfg(not(target_os = "linux"))]
impl OpenFolder {
    pub fn new(_path: &Path) -> Self {
        Self {}
    }

    #[expect(clippy::unused_self, reason = "it has a use on Linux")]
    pub fn changed(&self, _name: &OsStr) -> Option<FileTime> {
        None
    }
}

/// Returns `None` unless the answer has the `wanted` field. It does not follow a link.
#[cfg(target_os = "linux")]
fn statx(folder: impl AsFd, path: &Path, wanted: StatxFlags) -> Option<Statx> {
    let answer = rustix::fs::statx(folder, path, AtFlags::SYMLINK_NOFOLLOW, wanted).ok()?;
    (answer.stx_mask & wanted.bits() != 0).then_some(answer)
}
