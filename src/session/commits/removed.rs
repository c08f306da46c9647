//! Keeps the reflog of a linked worktree, which git deletes with it, for a later report.
//!
//! Git appends to that file in place, so a hard link also gets the entries that come later. A
//! reftable cannot be kept in this way.

use std::fs;
use std::io;
use std::path::Path;

use tempfile::TempDir;

use crate::base::error::{Error, IoContext, Result};
use crate::base::repo::Repo;
use crate::base::state_dir::StateDir;
use crate::session::note;

fn name(root: &Path) -> String {
    note::name("removed", &root.to_string_lossy())
}

/// Keeps the reflog of `work_tree`, if that is a linked worktree.
pub fn keep_reflog(work_tree: &Repo) {
    let Some(reflog) = work_tree.linked_reflog_file() else {
        return;
    };
    let Ok(kept) = work_tree.state_dir().prepare(name(&work_tree.root)) else {
        return;
    };

    // Git replaces the file when it expires entries.
    let _ = fs::remove_file(&kept);
    if let Err(cause) = fs::hard_link(&reflog, kept) {
        log::debug!("{} is not kept: {cause}", reflog.display());
    }
}

/// Returns the root of the removed work tree around `directory`, if its reflog is kept.
pub fn root_around<'a>(directory: &'a Path, state_dir: &StateDir) -> Option<&'a Path> {
    let mut gone = directory.ancestors().take_while(|path| !path.exists());
    gone.find(|root| state_dir.unchecked(&name(root)).exists())
}

/// Makes an empty work tree in which git finds the kept reflog. It lasts as long as the folder.
pub fn stand_in(root: &Path, state_dir: &StateDir) -> Result<(Repo, TempDir)> {
    let (Some(kept), Some(common_dir)) =
        (state_dir.existing(&name(root))?, state_dir.root().parent())
    else {
        return Err(Error::new(format!("{} has no reflog", root.display())));
    };

    let folder = create(&kept, common_dir).cannot("copy", &kept)?;
    Ok((Repo::containing(folder.path())?, folder))
}

fn create(kept: &Path, common_dir: &Path) -> io::Result<TempDir> {
    let reflog = fs::read(kept)?;
    // An entry begins with the ids from which and to which HEAD has moved.
    let text = String::from_utf8_lossy(&reflog);
    let head = text.lines().last().and_then(|line| line.split(' ').nth(1));

    let folder = tempfile::tempdir()?;
    let git_dir = folder.path().join(".git");
    fs::create_dir_all(git_dir.join("logs"))?;
    fs::write(git_dir.join("logs/HEAD"), &reflog)?;
    fs::write(git_dir.join("HEAD"), head.unwrap_or("ref: refs/heads/none"))?;
    let common_dir = common_dir.as_os_str().as_encoded_bytes();
    fs::write(git_dir.join("commondir"), common_dir)?;
    Ok(folder)
}
