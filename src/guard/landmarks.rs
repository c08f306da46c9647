//! Recognises a work tree under a path that differs from its own although it has no link in it.
//!
//! Such a path comes from a drive that `subst` or `net use` has made, a short name such as
//! `PROJEC~1`, a firmlink of macOS, a bind mount, or a file system that ignores case or the
//! Unicode form of a name. So folders are compared by what they are, and not by their names.

use std::path::{Path, PathBuf};

/// The roots of the work trees, and the folders above them.
pub struct Landmarks(Vec<(Identity, PathBuf)>);

impl Landmarks {
    pub fn of(work_trees: &[String]) -> Self {
        let mut landmarks: Vec<(Identity, PathBuf)> = Vec::new();
        for root in work_trees {
            for folder in Path::new(root).ancestors() {
                if landmarks.iter().any(|(_, known)| known == folder) {
                    break;
                }
                landmarks.extend(identity(folder).map(|found| (found, folder.to_owned())));
            }
        }
        Self(landmarks)
    }

    /// The landmark that is the same folder as `directory`.
    pub fn find(&self, directory: &Path) -> Option<&Path> {
        let wanted = identity(directory)?;
        let mut same = self.0.iter().filter(|(found, _)| *found == wanted);
        let (_, landmark) = same.next()?;

        // Some network file systems give all folders one number, which then says nothing.
        same.next().is_none().then_some(landmark)
    }
}

#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(windows)]
type Identity = same_file::Handle;

/// This does not open the folder, which on macOS may ask the user for permission.
#[cfg(unix)]
fn identity(folder: &Path) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;

    let metadata = folder.metadata().ok()?;
    Some((metadata.dev(), metadata.ino()))
}

#[cfg(windows)]
fn identity(folder: &Path) -> Option<Identity> {
    same_file::Handle::from_path(folder).ok()
}
