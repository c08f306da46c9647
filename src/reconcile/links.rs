//! Finding where a scope's file really is, and whether the links on the way are allowed.
//!
//! Where `core.symlinks` is false, git checks a link out as a text file that holds its target. Such
//! a *stand-in* is followed like a link, since writing to it would corrupt the link for everyone.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::scope::{Scope, ScopeKind};
use crate::base::error::Problem;
use crate::base::repo::Index;

/// A path with more links than this is taken for a loop, as Linux does.
const MAX_LINKS: usize = 40;

/// Whose file it is. In a repo, only a file that people share with workban may be a link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Workban,
    Pack,
    People,
}

pub struct Resolved {
    /// The absolute path without links.
    pub real: PathBuf,
    /// A stand-in that was followed on the way.
    pub stand_in: Option<PathBuf>,
}

pub struct Resolver<'s> {
    scope: &'s Scope,
    /// Git's index, which tells a stand-in from an ordinary file. Without it, none is noticed.
    index: Option<&'s Index>,
    /// The last stand-in on the way to the file that is being resolved.
    stand_in: Option<PathBuf>,
    /// The parts share directories, and remembering them saves system calls. They are kept as
    /// strings, which are much quicker to compare than paths.
    known_non_links: BTreeSet<OsString>,
    /// Every place that a link was found to lead to, and the folder of each linked file.
    pub link_targets: BTreeSet<PathBuf>,
}

impl<'s> Resolver<'s> {
    pub fn new(scope: &'s Scope, index: Option<&'s Index>) -> Self {
        Self {
            scope,
            index,
            stand_in: None,
            known_non_links: scope.root.ancestors().map(OsString::from).collect(),
            link_targets: BTreeSet::new(),
        }
    }

    /// Follows the links in an absolute `path`, or says why they are not allowed.
    pub fn resolve(&mut self, path: &Path, owner: Owner) -> Result<Resolved, Problem> {
        self.stand_in = None;
        let mut links_left = MAX_LINKS;
        let parent = path.parent().unwrap_or(path);
        let directory = self.follow(PathBuf::new(), parent, &mut links_left)?;

        let place = directory.join(path.file_name().unwrap_or_default());
        let real = match self.read_link(&place)? {
            Some(target) => self.follow(directory.clone(), &target, &mut links_left)?,
            None => place.clone(),
        };
        if real != place {
            self.link_targets.extend(real.parent().map(Path::to_owned));
        }

        match self.scope.kind {
            // Dotfile managers link to anywhere, and only the user can put a link into the home.
            ScopeKind::User => {}
            ScopeKind::Private if real == path => {}
            ScopeKind::Private => {
                return Err(Problem::new("it is a link, and workban follows none there"));
            }
            ScopeKind::Repo => self.check_in_repo(&directory, &place, &real, owner)?,
        }
        Ok(Resolved {
            real,
            stand_in: self.stand_in.take(),
        })
    }

    /// Anyone can commit a link, so in a repo none may make workban write or show another file.
    fn check_in_repo(
        &self,
        directory: &Path,
        place: &Path,
        real: &Path,
        owner: Owner,
    ) -> Result<(), Problem> {
        let fault = if !self.is_in_work_tree(directory) {
            "a folder above it is a link that leaves the work tree"
        } else if real == place {
            return Ok(());
        } else if owner != Owner::People {
            "it is a link, and workban owns this file"
        } else if real.extension() != place.extension() {
            "it is a link to a file with another extension"
        } else if !self.is_in_work_tree(real) {
            "it is a link that leaves the work tree"
        } else {
            return Ok(());
        };
        Err(Problem::new(fault))
    }

    fn is_in_work_tree(&self, path: &Path) -> bool {
        let Ok(relative) = path.strip_prefix(&self.scope.root) else {
            return false;
        };
        !relative
            .iter()
            .any(|name| name.eq_ignore_ascii_case(".git"))
    }

    /// Walks `path` from `current`, through every link on the way.
    ///
    /// Unlike `canonicalize`, this allows the end to be missing. That is common, since git does not
    /// check out an empty folder that a link points to.
    fn follow(
        &mut self,
        mut current: PathBuf,
        path: &Path,
        links_left: &mut usize,
    ) -> Result<PathBuf, Problem> {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => {
                    current.pop();
                }
                Component::Prefix(_) | Component::RootDir => current.push(component),
                Component::Normal(name) => {
                    let next = current.join(name);
                    let Some(target) = self.read_link(&next)? else {
                        current = next;
                        continue;
                    };
                    if *links_left == 0 {
                        return Err(Problem::new("its links form a loop"));
                    }
                    *links_left -= 1;
                    current = self.follow(current, &target, links_left)?;
                    self.link_targets.insert(current.clone());
                }
            }
        }
        Ok(current)
    }

    /// Returns the target of the link or stand-in at `path`, or `None` if it is neither.
    fn read_link(&mut self, path: &Path) -> Result<Option<PathBuf>, Problem> {
        if self.known_non_links.contains(path.as_os_str()) {
            return Ok(None);
        }
        if let Ok(target) = fs::read_link(path) {
            return Ok(Some(target));
        }
        if let Some(index) = self.index
            && path.is_file()
            && index.is_symlink(path)
        {
            return self.read_stand_in(path).map(Some);
        }
        self.known_non_links.insert(path.into());
        Ok(None)
    }

    fn read_stand_in(&mut self, path: &Path) -> Result<PathBuf, Problem> {
        let text = crate::base::fs::read_text(path)?.unwrap_or_default();
        let [target] = text.lines().collect::<Vec<_>>()[..] else {
            return Err(Problem::new(format!(
                "{} stands in for a link, since core.symlinks is false, but holds other text",
                self.scope.display(path)
            )));
        };
        self.stand_in = Some(path.to_owned());
        Ok(PathBuf::from(target))
    }
}
