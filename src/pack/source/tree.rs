//! Takes a pack out of a source, which is a commit or a folder.

use std::path::{Path, PathBuf};

use super::address::shown;
use crate::base::error::{Error, IoContext, Problem, Result};
use crate::base::fs;
use crate::pack::folder::{self, Read};
use crate::pack::{File, listing};

const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/v1";
const MAX_LFS_POINTER_BYTES: usize = 1024;

/// A source's files. A path may lead through links, and has nothing at its end if it leaves the source.
pub(super) trait Tree {
    /// Returns the names in the root.
    fn names(&mut self) -> Result<Vec<String>>;
    fn file(&mut self, path: &str) -> Result<Option<Vec<u8>>>;
    fn folder(&mut self, path: &str) -> Result<Option<Read>>;
}

/// A folder by its real path.
pub(super) struct OnDisk<'w> {
    root: PathBuf,
    /// Gets each file's path on disk.
    is_wanted: &'w dyn Fn(&Path) -> bool,
}

impl<'w> OnDisk<'w> {
    pub fn new(folder: &Path, is_wanted: &'w dyn Fn(&Path) -> bool) -> Result<Self> {
        let root = fs::real_path(folder).cannot("read", folder)?;
        Ok(Self { root, is_wanted })
    }

    fn within(&self, path: &str) -> Option<PathBuf> {
        let real = fs::real_path(&self.root.join(path)).ok()?;
        real.starts_with(&self.root).then_some(real)
    }
}

impl Tree for OnDisk<'_> {
    fn names(&mut self) -> Result<Vec<String>> {
        let children = std::fs::read_dir(&self.root).cannot("read", &self.root)?;
        let names = children.filter_map(|child| child.ok()?.file_name().into_string().ok());
        Ok(names.collect())
    }

    fn file(&mut self, path: &str) -> Result<Option<Vec<u8>>> {
        let Some(real) = self.within(path).filter(|real| real.is_file()) else {
            return Ok(None);
        };
        let found = fs::read(&real, fs::MAX_TEXT_BYTES).map_err(|problem| problem.in_file(path))?;
        Ok(found.map(|(bytes, _)| bytes))
    }

    fn folder(&mut self, path: &str) -> Result<Option<Read>> {
        let real = self.within(path).filter(|real| real.is_dir());
        real.map(|real| folder::read_with_faults(&real, &|it| (self.is_wanted)(&real.join(it))))
            .transpose()
    }
}

/// Reads the pack at `path`, with its licence, and with the faults that only a copy has.
pub(super) fn read_pack(tree: &mut dyn Tree, path: &str) -> Result<Read> {
    let Some(mut pack) = tree.folder(path)? else {
        let message = format!("the source has no folder {}", shown(path));
        return Err(Error::invalid(message)
            .hint("check the path; a submodule or a link out of the source does not count"));
    };

    let mut top_names = pack.files.keys().filter_map(|path| path.split('/').next());
    if !path.is_empty() && !top_names.any(is_licence) {
        for name in tree.names()?.into_iter().filter(|name| is_licence(name)) {
            if let Some(bytes) = tree.file(&name)? {
                pack.files.insert(name, plain_file(bytes));
            }
        }
    }

    for (path, file) in &pack.files {
        let bytes = file.content.bytes();
        let cause = if bytes.starts_with(LFS_POINTER) && bytes.len() < MAX_LFS_POINTER_BYTES {
            "a pointer to a file in Git LFS, which is not fetched"
        } else if !path.split('/').all(fs::is_name_on_windows) {
            "with this name in it, your repo could not be checked out on Windows"
        } else {
            continue;
        };
        pack.faults.push((path.clone(), Problem::new(cause)));
    }
    Ok(pack)
}

pub(super) fn plain_file(bytes: Vec<u8>) -> File {
    File {
        content: bytes.into(),
        is_executable: false,
    }
}

/// Matches `LICENSE`, `LICENCE.md`, `LICENSE-MIT` and the like, but no script such as `license.py`.
fn is_licence(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let stem = name.split(['.', '-', '_']).next().unwrap_or_default();
    let is_script = matches!(name.rsplit('.').next(), Some("py" | "js" | "ts" | "sh"));
    matches!(stem, "license" | "licence" | "copying" | "unlicense")
        && !is_script
        && fs::is_plain_name(&name)
        && !listing::is_litter(&name)
}
