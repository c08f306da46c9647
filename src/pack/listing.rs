//! Which files a pack has: the rules for links, names and limits, for a folder and a commit alike.
//!
//! Links are followed in the listing and never on disk, so nothing outside the pack is looked at.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;

use crate::base::error::{Error, Problem, Result};
use crate::base::{fs, text};

pub const MAX_FILES: usize = 20_000;
pub const MAX_BYTES: u64 = 256 << 20;
/// Folders and links count here too, since links can multiply them without adding a file.
pub(super) const MAX_ENTRIES: usize = 5 * MAX_FILES;
const MAX_NESTED_LINKS: usize = 40;
/// How many names the way from a link to its file may have, through all further links.
const MAX_STEPS: usize = 256;
const MAX_SHOWN_PATH_BYTES: usize = 300;

const LEAVES: &str = "a link that leaves the pack";
const DANGLES: &str = "a link to something that the pack does not have";
const LOOPS: &str = "a link that loops";
pub(super) const NOT_UTF8: &str = "its name is not UTF-8";

/// A path in a pack that cannot be used, and why. It may stand for a whole folder.
pub type Fault = (String, Problem);

/// All that is below a pack's root, by path. `F` is what it takes to read a file.
pub(super) type Listing<F> = BTreeMap<String, Entry<F>>;

pub(super) enum Entry<F> {
    File(F),
    Folder,
    Link(String),
    Unusable(String),
}

/// The files of a listing, with each link in place of what it leads to.
pub(super) struct Resolved<'l, F> {
    pub files: Vec<(String, &'l F)>,
    pub faults: Vec<Fault>,
}

/// Whether git, Python, a file manager, an editor or workban leaves files of this name behind.
pub(super) fn is_litter(name: &str) -> bool {
    let ending = name.rsplit_once('.').map(|(_, ending)| ending);
    let is_of_vim = name.starts_with('.') && matches!(ending, Some("swp" | "swo" | "swn" | "swx"));
    let is_of_emacs = name.starts_with(".#") || (name.starts_with('#') && name.ends_with('#'));
    matches!(name, ".git" | "__pycache__" | ".DS_Store" | "Thumbs.db")
        || matches!(ending, Some("workban-tmp" | "kate-swp"))
        || name.ends_with('~')
        || is_of_vim
        || is_of_emacs
}

pub(super) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        return name.to_owned();
    }
    format!("{folder}/{name}")
}

/// Returns the entries at any depth below `folder`, with their paths in it.
pub(super) fn below<'m, T>(
    entries: &'m BTreeMap<String, T>,
    folder: &str,
) -> impl Iterator<Item = (&'m str, &'m T)> + use<'m, T> {
    let prefix = join(folder, "");
    entries
        .range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded))
        .map_while(move |(path, entry)| Some((path.strip_prefix(&prefix)?, entry)))
}

/// Turns a fault into the error that refuses the pack.
pub fn refusal((path, problem): &Fault) -> Error {
    problem.in_file(shown(path))
}

fn shown(path: &str) -> String {
    text::one_line(path, MAX_SHOWN_PATH_BYTES)
}

pub(super) fn too_many_files(path: &str) -> Error {
    let cause = "the pack has more than 20,000 files";
    refusal(&(path.to_owned(), Problem::new(cause)))
}

/// Refuses a pack whose files, up to the one at `path`, have `total` bytes if those are too many.
pub(super) fn check_size(total: u64, path: &str) -> Result<()> {
    if total > MAX_BYTES {
        let cause = format!("the pack is over {} MiB", MAX_BYTES >> 20);
        return Err(refusal(&(path.to_owned(), Problem::new(cause))));
    }
    Ok(())
}

/// Follows the links and checks the names. A path that is not wanted gives neither file nor fault.
pub(super) fn resolve<'l, F>(
    listing: &'l Listing<F>,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<Resolved<'l, F>> {
    let mut targets = HashMap::new();
    for (path, entry) in listing {
        if matches!(entry, Entry::Link(_)) {
            targets.insert(path.as_str(), follow(listing, path));
        }
    }

    let mut walk = Walk {
        listing,
        targets: &targets,
        is_wanted,
        open_links: Vec::new(),
        entries_seen: 0,
        found: Resolved {
            files: Vec::new(),
            faults: Vec::new(),
        },
    };
    walk.add_folder("", "")?;

    let mut found = walk.found;
    let paths = found.files.iter().map(|(path, _)| path.as_str());
    found.faults.extend(case_clashes(paths));
    Ok(found)
}

/// Returns the path without links that `path` leads to.
fn follow<F>(listing: &Listing<F>, path: &str) -> Result<String, &'static str> {
    let mut reached: Vec<&str> = Vec::new();
    let mut ahead: Vec<&str> = path.rsplit('/').collect();

    for _ in 0..MAX_STEPS {
        match ahead.pop() {
            None => return Ok(reached.join("/")),
            Some("" | ".") => {}
            Some("..") => drop(reached.pop().ok_or(LEAVES)?),
            Some(name) => {
                reached.push(name);
                match listing.get(&reached.join("/")).ok_or(DANGLES)? {
                    // An absolute link leads elsewhere on the next machine, if not on this one.
                    Entry::Link(target) if is_absolute(target) => return Err(LEAVES),
                    Entry::Link(target) => {
                        reached.pop();
                        ahead.extend(target.rsplit('/'));
                    }
                    Entry::File(_) if !ahead.is_empty() => return Err(DANGLES),
                    _ => {}
                }
            }
        }
    }
    Err(LOOPS)
}

/// Whether a path starts at a root or a drive, on any platform.
pub(super) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.as_bytes().get(1) == Some(&b':')
}

struct Walk<'l, 'w, F> {
    listing: &'l Listing<F>,
    targets: &'w HashMap<&'l str, Result<String, &'static str>>,
    is_wanted: &'w dyn Fn(&str) -> bool,
    /// The links through which the walk has come to where it is.
    open_links: Vec<String>,
    entries_seen: usize,
    found: Resolved<'l, F>,
}

impl<'l, F> Walk<'l, '_, F> {
    /// Adds what the listing has below `real`, as if it were below `path`.
    fn add_folder(&mut self, path: &str, real: &str) -> Result<()> {
        for (rest, entry) in below(self.listing, real) {
            let path = join(path, rest);
            self.entries_seen += 1;
            if self.entries_seen > MAX_ENTRIES {
                return Err(too_many_files(&path));
            }
            match entry {
                Entry::Link(_) => self.add_link(path, join(real, rest))?,
                _ => self.add(path, entry)?,
            }
        }
        Ok(())
    }

    fn add_link(&mut self, path: String, link: String) -> Result<()> {
        let target = match &self.targets[link.as_str()] {
            Ok(target) => target,
            Err(cause) => {
                self.add_fault(path, cause);
                return Ok(());
            }
        };
        match self.listing.get(target) {
            // The root has no entry.
            None | Some(Entry::Folder) => {}
            Some(entry) => return self.add(path, entry),
        }

        let loops = link.starts_with(&join(target, ""))
            || self.open_links.contains(&link)
            || self.open_links.len() == MAX_NESTED_LINKS;
        if loops {
            self.add_fault(path, LOOPS);
            return Ok(());
        }
        self.open_links.push(link);
        self.add_folder(&path, target)?;
        self.open_links.pop();
        Ok(())
    }

    fn add(&mut self, path: String, entry: &'l Entry<F>) -> Result<()> {
        match entry {
            Entry::Unusable(cause) => self.add_fault(path, cause),
            Entry::File(_) if !path.split('/').all(fs::is_plain_name) => {
                self.add_fault(path, "a name in this path is no plain file name");
            }
            Entry::File(file) if (self.is_wanted)(&path) => {
                if self.found.files.len() == MAX_FILES {
                    return Err(too_many_files(&path));
                }
                self.found.files.push((path, file));
            }
            _ => {}
        }
        Ok(())
    }

    fn add_fault(&mut self, path: String, cause: &str) {
        if (self.is_wanted)(&path) {
            self.found.faults.push((path, Problem::new(cause)));
        }
    }
}

/// Finds the files that macOS and Windows would put in the place, or the folder, of an earlier one.
fn case_clashes<'p>(paths: impl Iterator<Item = &'p str>) -> Vec<Fault> {
    let mut spellings: HashMap<String, &str> = HashMap::new();
    let mut faults = Vec::new();
    for path in paths {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        for spelling in folders.chain([path]) {
            let first = *spellings.entry(text::folded(spelling)).or_insert(spelling);
            if first != spelling {
                let cause = format!(
                    "`{}` and `{}` differ only {}",
                    shown(first),
                    shown(spelling),
                    text::difference(first, spelling)
                );
                faults.push((path.to_owned(), Problem::new(cause)));
                break;
            }
        }
    }
    faults
}
