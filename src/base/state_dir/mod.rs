//! A folder in which workban keeps its own state: the board, backups, locks, notes and logs.
//!
//! A clone's is `<git common dir>/workban/`. A sandboxed agent can write there, while the hooks run
//! outside the sandbox. So no link in it is ever followed.

#[cfg_attr(not(unix), path = "sharing_windows.rs")]
mod sharing;

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use self::sharing::Sharing;
use crate::base::error::{Error, IoContext, Result};
use crate::base::fs::Access;

pub const BOARD_FILE: &str = "board.sqlite";

#[derive(Clone, Debug)]
pub struct StateDir {
    root: PathBuf,
}

impl StateDir {
    pub fn in_git_dir(git_common_dir: &Path) -> Self {
        Self {
            root: git_common_dir.join("workban"),
        }
    }

    /// Returns the state directory of the user scope, which is workban's data directory.
    pub fn of_user(data_dir: PathBuf) -> Self {
        Self { root: data_dir }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Returns the path of `name` without a check for links. Use it only to read metadata.
    pub fn unchecked(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// Returns the path of `name`, or `None` if it does not exist.
    pub fn existing(&self, name: &str) -> Result<Option<PathBuf>> {
        let mut path = self.root.clone();
        if !exists_as_no_link(&path)? {
            return Ok(None);
        }
        for component in Path::new(name).components() {
            path.push(component);
            if !exists_as_no_link(&path)? {
                return Ok(None);
            }
        }
        Ok(Some(path))
    }

    /// Creates the directories above `name`, and returns its path.
    pub fn prepare(&self, name: impl AsRef<Path>) -> Result<PathBuf> {
        let (path, _) = self.prepare_folders(name.as_ref())?;
        exists_as_no_link(&path)?;
        Ok(path)
    }

    /// The same, and creates `name` too, as an empty file that all users of the clone can write.
    pub fn prepare_file(&self, name: &str) -> Result<PathBuf> {
        let (path, sharing) = self.prepare_folders(Path::new(name))?;
        ensure(&path, sharing, create_file)?;
        Ok(path)
    }

    fn prepare_folders(&self, name: &Path) -> Result<(PathBuf, Sharing)> {
        let git_dir = self.git_dir();
        let mut sharing = Sharing::inside(&fs::metadata(git_dir).cannot("read", git_dir)?);
        // Once the state directory exists, its own mode says whether it is shared.
        if !self.root.exists() {
            sharing = sharing.with_config_of(git_dir);
        }

        let mut path = self.root.clone();
        for component in name.components() {
            let folder = ensure(&path, sharing, |path| fs::create_dir(path))?;
            sharing = Sharing::inside(&folder);
            path.push(component);
        }
        Ok((path, sharing))
    }

    /// Fails with the cause and a fix if this user could not start a task here. It creates nothing.
    pub fn check_writable(&self) -> Result<()> {
        if !exists_as_no_link(&self.root)? {
            return sharing::check_writable(self.git_dir(), self.git_dir());
        }
        if !self.root.is_dir() {
            let message = format!("{} is not a folder", self.root.display());
            return Err(Error::new(message).hint("move it away"));
        }
        sharing::check_writable(&self.root, &self.root)?;

        for name in [BOARD_FILE.to_owned(), format!("{BOARD_FILE}-journal")] {
            if let Some(path) = self.existing(&name)? {
                sharing::check_writable(&path, &self.root)?;
            }
        }
        Ok(())
    }

    fn git_dir(&self) -> &Path {
        self.root.parent().unwrap_or(&self.root)
    }

    /// Reads a small file. One that is unusable reads as absent, since notes only ever save work.
    pub fn read_note(&self, name: &str) -> Option<String> {
        let path = self.existing(name).ok()??;
        crate::base::fs::read_text(&path).ok()?
    }

    /// Appends a line to the log `name`. A log of more than `max_bytes` is emptied first.
    pub fn append_line(&self, name: &str, line: &str, max_bytes: u64) -> Result<()> {
        let path = self.prepare_file(name)?;
        let mut file = crate::base::fs::no_follow(Access::Keep)
            .create(true)
            .append(true)
            .open(&path)
            .cannot("open", &path)?;

        if file.metadata().cannot("read", &path)?.len() > max_bytes {
            // On Windows, a file that is open for appending cannot be cut short.
            crate::base::fs::no_follow(Access::Keep)
                .truncate(true)
                .open(&path)
                .cannot("write", &path)?;
        }
        // A single write keeps the lines of concurrent processes apart.
        file.write_all(format!("{line}\n").as_bytes())
            .cannot("write", &path)
    }
}

/// Creates `path` unless it exists, opens it to the users of its folder, and returns its metadata.
fn ensure(path: &Path, sharing: Sharing, create: fn(&Path) -> io::Result<()>) -> Result<Metadata> {
    let found = if let Some(found) = metadata_of_no_link(path)? {
        found
    } else {
        match create(path) {
            // Another process was faster.
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
            created => created.cannot("create", path)?,
        }
        let created = metadata_of_no_link(path)?;
        created
            .ok_or(io::Error::from(ErrorKind::NotFound))
            .cannot("create", path)?
    };

    // An entry that exists may come from an older workban, or from a run that was killed here.
    Ok(sharing.apply(path, found))
}

fn create_file(path: &Path) -> io::Result<()> {
    crate::base::fs::no_follow(Access::Keep)
        .create_new(true)
        .open(path)?;
    Ok(())
}

/// Whether `path` exists. It is an error if it is a link.
fn exists_as_no_link(path: &Path) -> Result<bool> {
    Ok(metadata_of_no_link(path)?.is_some())
}

fn metadata_of_no_link(path: &Path) -> Result<Option<Metadata>> {
    let found = crate::base::fs::if_present(fs::symlink_metadata(path)).cannot("read", path)?;
    if found.as_ref().is_some_and(Metadata::is_symlink) {
        let message = format!(
            "{} is a link, and workban follows none there",
            path.display()
        );
        return Err(Error::new(message).hint("remove the link"));
    }
    Ok(found)
}
