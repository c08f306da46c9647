//! Reads a pack's files from a folder.

use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::listing::{self, Entry, Fault, Listing, MAX_BYTES, MAX_ENTRIES};
use super::{File, Files};
use crate::base::error::{IoContext, Result};
use crate::base::fs;

/// A pack's files, and the paths in it that cannot be used.
#[derive(Clone, Debug, Default)]
pub struct Read {
    pub files: Files,
    pub faults: Vec<Fault>,
}

/// Returns the wanted files below `folder`, or refuses it for the first fault at a wanted path.
///
/// `folder` itself may be a link. A link below it is read as its content.
pub fn read(folder: &Path, is_wanted: &dyn Fn(&str) -> bool) -> Result<Files> {
    let Read { files, faults } = read_with_faults(folder, is_wanted)?;
    match faults.first() {
        Some(fault) => Err(listing::refusal(fault)),
        None => Ok(files),
    }
}

/// As [`read`], but refuses only a folder that is past the limits.
pub fn read_with_faults(folder: &Path, is_wanted: &dyn Fn(&str) -> bool) -> Result<Read> {
    let listing = list(folder)?;
    let resolved = listing::resolve(&listing, is_wanted)?;

    let mut faults = resolved.faults;
    let mut files = Files::new();
    let mut total = 0;
    for (path, on_disk) in resolved.files {
        match fs::read(on_disk, MAX_BYTES) {
            Ok(Some((bytes, metadata))) => {
                total += bytes.len() as u64;
                listing::check_size(total, &path)?;
                let file = File {
                    content: bytes.into(),
                    is_executable: fs::is_executable(&metadata).unwrap_or(false),
                };
                files.insert(path, file);
            }
            // It has been removed since it was listed.
            Ok(None) => {}
            Err(problem) => faults.push((path, problem)),
        }
    }
    Ok(Read { files, faults })
}

fn list(root: &Path) -> Result<Listing<PathBuf>> {
    let mut listing = Listing::new();
    let mut unlisted = vec![String::new()];

    while let Some(folder) = unlisted.pop() {
        let on_disk = root.join(&folder);
        let children = match std::fs::read_dir(&on_disk) {
            Err(cause) if !folder.is_empty() => {
                listing.insert(folder, unreadable(&cause));
                continue;
            }
            children => children.cannot("read", &on_disk)?,
        };

        for child in children {
            let child = child.cannot("read", &on_disk)?;
            let name = child.file_name();
            if listing::is_litter(&name.to_string_lossy()) {
                continue;
            }

            let path = listing::join(&folder, &name.to_string_lossy());
            if listing.len() == MAX_ENTRIES {
                return Err(listing::too_many_files(&path));
            }
            let entry = match name.to_str() {
                Some(_) => entry_of(&child).unwrap_or_else(|cause| unreadable(&cause)),
                None => Entry::Unusable(listing::NOT_UTF8.to_owned()),
            };
            if matches!(entry, Entry::Folder) {
                unlisted.push(path.clone());
            }
            listing.insert(path, entry);
        }
    }
    Ok(listing)
}

/// The type comes with the folder's listing, so only a link costs a system call.
fn entry_of(child: &std::fs::DirEntry) -> io::Result<Entry<PathBuf>> {
    let kind = child.file_type()?;
    Ok(if kind.is_file() {
        Entry::File(child.path())
    } else if kind.is_dir() {
        Entry::Folder
    } else if kind.is_symlink() {
        let target = std::fs::read_link(child.path())?;
        Entry::Link(target.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
    } else {
        Entry::Unusable("not a regular file".to_owned())
    })
}

fn unreadable(cause: &io::Error) -> Entry<PathBuf> {
    Entry::Unusable(format!("cannot be read: {cause}"))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use tempfile::TempDir;

    use super::*;
    use crate::base::error::Kind;

    /// Makes a folder of files that hold their own paths, and of links written as `PATH -> TARGET`.
    fn folder(entries: &[impl AsRef<str>]) -> TempDir {
        let root = tempfile::tempdir().unwrap();
        for entry in entries.iter().map(AsRef::as_ref) {
            let link = entry.split_once(" -> ");
            let path = root.path().join(link.map_or(entry, |link| link.0));
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            match link {
                Some((_, target)) => symlink(target, path).unwrap(),
                None => std::fs::write(path, entry).unwrap(),
            }
        }
        root
    }

    fn refusal(root: &TempDir) -> String {
        let error = read(root.path(), &|_| true).unwrap_err();
        assert_eq!(error.kind, Kind::Invalid);
        error.message
    }

    #[test]
    fn wanted_files_are_read_with_their_modes_and_litter_is_not() {
        let root = folder(&[
            "a.md",
            "bin/run",
            "bin/data",
            ".git/HEAD",
            "bin/__pycache__/x.pyc",
            "bin/.run.swp",
            "bin/run~",
            "bin/.#run -> user@host.1",
            ".DS_Store",
            ".a.md.workban-tmp",
        ]);
        let mode = std::fs::Permissions::from_mode(0o755);
        std::fs::set_permissions(root.path().join("bin/run"), mode).unwrap();

        let files = read(root.path(), &|path| path != "a.md").unwrap();
        let modes: Vec<_> = files
            .iter()
            .map(|it| (&**it.0, it.1.is_executable))
            .collect();
        assert_eq!(modes, [("bin/data", false), ("bin/run", true)]);
    }

    #[test]
    fn a_link_within_the_pack_is_its_content() {
        let root = folder(&[
            "a/b/x",
            "chain -> deep/x",
            "deep -> ./a/b/",
            "up -> deep/../b/x",
        ]);
        let files = read(root.path(), &|_| true).unwrap();
        assert!(files.keys().eq(["a/b/x", "chain", "deep/x", "up"]));
        assert!(files.values().all(|file| file.content.bytes() == b"a/b/x"));
    }

    #[test]
    fn a_refusal_names_the_path_and_never_the_target() {
        let cases: [(&[&str], &str); 8] = [
            (&["a/l -> ../../secret"], "a/l: a link that leaves the pack"),
            (&["l -> /secret"], "l: a link that leaves the pack"),
            (&["a -> z/..", "z -> ."], "a: a link that leaves the pack"),
            (
                &["l -> gone"],
                "l: a link to something that the pack does not have",
            ),
            (&["a -> b", "b -> a"], "a: a link that loops"),
            (&["a/l -> .."], "a/l: a link that loops"),
            (
                &["a/l -> ../b", "b/l -> ../a"],
                "a/l/l/l: a link that loops",
            ),
            (
                &["a\nb/c"],
                "a b/c: a name in this path is no plain file name",
            ),
        ];
        for (entries, message) in cases {
            assert_eq!(refusal(&folder(entries)), message);
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn odd_entries_are_faults_beside_the_files() {
        use std::os::unix::ffi::OsStrExt;

        let root = folder(&["Docs/a", "docs/b"]);
        let latin1 = std::ffi::OsStr::from_bytes(b"caf\xe9");
        std::fs::write(root.path().join(latin1), "").unwrap();
        std::os::unix::net::UnixListener::bind(root.path().join("socket")).unwrap();

        let found = read_with_faults(root.path(), &|_| true).unwrap();
        let faults: Vec<_> = found
            .faults
            .iter()
            .map(|it| listing::refusal(it).message)
            .collect();
        assert_eq!(
            faults,
            [
                "caf\u{fffd}: its name is not UTF-8",
                "socket: not a regular file",
                "docs/b: `Docs` and `docs` differ only in case",
            ]
        );
        assert_eq!(
            read(root.path(), &|path| path == "docs/b").unwrap().len(),
            1
        );
    }

    #[test]
    fn links_that_multiply_folders_reach_the_limit() {
        let mut entries = vec!["30/file".to_owned()];
        for level in 0..30 {
            entries.extend(["a", "b"].map(|name| format!("{level}/{name} -> ../{}", level + 1)));
        }
        assert!(refusal(&folder(&entries)).ends_with(": the pack has more than 20,000 files"));
    }

    #[test]
    fn a_file_past_the_limit_is_refused() {
        let root = folder(&["small"]);
        let large = std::fs::File::create(root.path().join("large")).unwrap();
        large.set_len(MAX_BYTES + 1).unwrap();
        assert_eq!(refusal(&root), "large: the file is over 256 MiB");
    }
}
