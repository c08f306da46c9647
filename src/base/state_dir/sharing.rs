//! Keeping the state directory usable for everyone who uses the clone.
//!
//! Each entry follows the folder that it lies in. It gets the permissions of a group that shares
//! the folder, whatever the umask, and root gives it to the folder's owner. SQLite in turn gives
//! the board's journal the mode and the owner of the board.

use std::fs::{self, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use rustix::fs::{Access, AtFlags, CWD, OFlags};
use rustix::io::Errno;
use rustix::process::geteuid;

use crate::base::error::{Error, Result};
use crate::base::git_config::{GitConfig, Location};

const SETGID: u32 = 0o2000;
const GROUP_WRITE: u32 = 0o020;
const GROUP: u32 = 0o070;
const GROUP_AND_OTHERS: u32 = 0o077;
const GROUP_AND_READING_OTHERS: u32 = 0o075;
const READ: u32 = 0o444;
const READ_AND_WRITE: u32 = 0o666;
const ALL_PERMISSIONS: u32 = 0o7777;

/// What a folder passes on to its entries.
#[derive(Clone, Copy)]
pub struct Sharing {
    owner: u32,
    group: u32,
    /// The permissions of the group and of others, as a folder has them, if it is shared.
    granted: Option<u32>,
}

impl Sharing {
    /// A folder is shared if it is setgid and its group may write, as `git init --shared` has it.
    pub fn inside(folder: &Metadata) -> Self {
        let is_shared = folder.mode() & (SETGID | GROUP_WRITE) == SETGID | GROUP_WRITE;
        Self {
            owner: folder.uid(),
            group: folder.gid(),
            granted: is_shared.then_some(folder.mode() & GROUP_AND_OTHERS),
        }
    }

    /// Takes `core.sharedRepository` into account too.
    pub fn with_config_of(mut self, git_dir: &Path) -> Self {
        if self.granted.is_none() {
            self.granted = granted_by(&GitConfig::of_repo(Location {
                git_dir,
                common_dir: git_dir,
            }));
        }
        self
    }

    /// Adjusts the entry `path`, and returns its metadata afterwards.
    ///
    /// What this user cannot change stays as it is, since this user can still work with it.
    pub fn apply(self, path: &Path, found: Metadata) -> Metadata {
        // Closing a file ends the process's SQLite locks on it, so it is opened only for a change.
        if !self.must_change(&found) {
            return found;
        }
        let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK;
        let opened = OpenOptions::new()
            .read(true)
            .custom_flags(flags.bits().cast_signed())
            .open(path);
        opened.and_then(|file| self.change(&file)).unwrap_or(found)
    }

    fn must_change(self, entry: &Metadata) -> bool {
        let is_ours = entry.uid() == geteuid().as_raw();
        // A file with a second name may be one from outside the state directory.
        let has_one_name = entry.is_dir() || entry.nlink() == 1;
        if !is_ours || !has_one_name {
            return false;
        }
        self.must_give_away() || self.mode_for(entry) != entry.mode() & ALL_PERMISSIONS
    }

    fn must_give_away(self) -> bool {
        geteuid().is_root() && self.owner != geteuid().as_raw()
    }

    fn change(self, file: &File) -> io::Result<Metadata> {
        // The name may lead to another file by now.
        let entry = file.metadata()?;
        if !self.must_change(&entry) {
            return Ok(entry);
        }

        // The mode is worth setting even where the file system refuses another owner.
        let owner = self.must_give_away().then_some(self.owner);
        let _ = fchown(file, owner, Some(self.group));
        file.set_permissions(Permissions::from_mode(self.mode_for(&entry)))?;
        file.metadata()
    }

    fn mode_for(self, entry: &Metadata) -> u32 {
        let mode = entry.mode() & ALL_PERMISSIONS;
        match self.granted {
            None => mode,
            Some(granted) if entry.is_dir() => mode | granted | SETGID,
            Some(granted) => mode | (granted & READ_AND_WRITE),
        }
    }
}

/// Returns the permissions that `core.sharedRepository` grants, if it lets the group write.
fn granted_by(config: &GitConfig) -> Option<u32> {
    const KEY: &str = "core.sharedRepository";

    let setting = config.string(KEY).unwrap_or_default();
    match setting.as_str() {
        "group" | "1" => return Some(GROUP),
        "all" | "world" | "everybody" | "2" => return Some(GROUP_AND_READING_OTHERS),
        _ => {}
    }
    let Ok(file_mode) = u32::from_str_radix(&setting, 8) else {
        return config.is_on(KEY).then_some(GROUP);
    };

    // Whoever may read the files may also enter the folders.
    let folder_mode = file_mode | (file_mode & READ) >> 2;
    (file_mode & GROUP_WRITE != 0).then_some(folder_mode & GROUP_AND_OTHERS)
}

/// Fails unless this user may read and write `path`. The fix is one for all of `folder`.
pub fn check_writable(path: &Path, folder: &Path) -> Result<()> {
    let Ok(found) = fs::metadata(path) else {
        // A journal is gone once its transaction ends.
        return Ok(());
    };
    let mut needed = Access::READ_OK | Access::WRITE_OK;
    needed.set(Access::EXEC_OK, found.is_dir());
    let Err(cause) = rustix::fs::accessat(CWD, path, needed, AtFlags::EACCESS) else {
        return Ok(());
    };

    let name = path.display();
    let folder = format!("\"{}\"", folder.display());
    let error = match cause {
        Errno::ROFS => Error::new(format!("{name} is on a read-only file system"))
            .hint("mount it for writing, or work outside the sandbox that protects it"),
        Errno::ACCESS if found.uid() == geteuid().as_raw() => {
            Error::new(format!("{name} is read-only"))
                .hint(format!("run `chmod -R u+rwX {folder}`"))
        }
        Errno::ACCESS => {
            let owner = found.uid();
            Error::new(format!("{name} belongs to another user (uid {owner})"))
                .hint(format!(
                    "if the clone is yours, run `sudo chown -R $USER {folder}`"
                ))
                .hint(format!(
                    "if a group shares it, join that group, and have the owner run \
                     `find {folder} -path '*/backups/*' -prune -o -exec chmod g+rwX {{}} +`"
                ))
        }
        _ => Error::new(format!("cannot write {name}: {cause}"))
            .hint("check the permissions and attributes there"),
    };
    Err(error.with_source(cause))
}
