//! Finding what has the name of a new file on a disk that ignores case, as most teammates' disks do.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::base::text;

/// The entries of each folder that has been listed, by their folded names.
#[derive(Debug, Default)]
pub struct Namesakes(RefCell<HashMap<PathBuf, HashMap<String, PathBuf>>>);

impl Namesakes {
    /// Returns the file or folder that would be one with `missing`, or with a new folder above it.
    pub fn of(&self, missing: &Path) -> Option<PathBuf> {
        let outermost = missing.ancestors().take_while(|it| !it.exists()).last()?;
        let folder = outermost.parent()?;

        let mut listed = self.0.borrow_mut();
        let entries = listed.entry(folder.to_owned()).or_insert_with(|| {
            let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
            entries
                .map(|it| (folded_name(&it.path()), it.path()))
                .collect()
        });
        let namesake = entries.get(&folded_name(outermost))?;
        (namesake != outermost).then(|| namesake.clone())
    }
}

fn folded_name(path: &Path) -> String {
    text::folded(&path.file_name().unwrap_or_default().to_string_lossy())
}
