//! A pack's own folder: what is in it, and for a copy from git, whether it is as the lock says.

use std::path::Path;

use super::{Arrival, PACKS_VERSION};
use crate::agent::place::whole_file;
use crate::base::config::packs::PackConfig;
use crate::base::error::{Error, Result};
use crate::base::fs;
use crate::base::repo::Repo;
use crate::pack::source::Revision;
use crate::pack::{File, Files, folder};
use crate::reconcile::edit::content::Content;
use crate::reconcile::edit::layout_free_hash;
use crate::reconcile::lock::Entry;
use crate::reconcile::part::{self, FolderOrigin, Freeze, Origin, Part, Piece, Source, Wish};
use crate::reconcile::{Scope, ScopeKind};

/// Stands for the folder in the name of its part, where other parts have an item's name.
pub const ITEM: &str = "files";
/// The part of a hash without layout that the lock has.
const MEANING_LENGTH: usize = 16;

/// What is to be found out about one pack's folder.
pub struct Question<'a> {
    pub scope: &'a Scope,
    pub pack: &'a str,
    /// The folder's path in the scope.
    pub root: &'a str,
    pub config: &'a PackConfig,
    /// What the lock says of it.
    pub entry: Option<&'a Entry>,
}

pub struct Folder {
    pub part: Part,
    /// The files to load the pack from, if there are any.
    pub files: Option<Files>,
    /// Whether only the pack's source can make it as the config wants it.
    pub needs_source: bool,
}

impl Folder {
    fn origin(&mut self) -> &mut FolderOrigin {
        match &mut self.part.origin {
            Origin::Folder(origin) => origin,
            _ => unreachable!("this part was made for a folder"),
        }
    }

    pub fn set_fault(&mut self, fault: Error) {
        self.part.frozen_by = Some(Freeze {
            reason: format!("{} cannot be loaded", self.part.path),
            hint: "mend it by hand".to_owned(),
        });
        self.origin().fault = Some(fault);
    }

    /// Has the folder taken away, in whatever state it is.
    pub fn make_leave(&mut self, scope: &Scope) {
        let is_pristine = self.part.frozen_by.is_none() && self.origin().source.is_some();
        // Behind a link there is something that was never the scope's.
        let above = Path::new(&self.part.path).parent().and_then(Path::to_str);
        let is_leaving = !is_behind_link(scope, above.unwrap_or_default());

        *self.origin() = FolderOrigin {
            is_leaving,
            is_pristine,
            ..FolderOrigin::default()
        };
        self.part.pieces.clear();
        self.part.frozen_by = None;
        self.needs_source = false;
    }
}

/// Returns the part of a folder of which nothing is wanted.
pub fn empty_part(pack: &str, root: &str) -> Part {
    let (name, origin) = (part::name_in_pack(pack, ITEM), FolderOrigin::default());
    Part::of_pack(name, PACKS_VERSION, root.to_owned(), Origin::Folder(origin))
}

impl Question<'_> {
    /// `arrival` is what the folder is to hold from now on.
    pub fn answer(&self, arrival: Option<&Arrival>) -> Folder {
        let mut folder = Folder {
            part: empty_part(self.pack, self.root),
            files: None,
            needs_source: false,
        };
        let is_kept = self.scope.keep.contains(&folder.part.name);

        match (self.read(), arrival) {
            (Err(fault), _) => folder.set_fault(fault),
            (Ok(found), Some(arrival)) => {
                self.receive(&mut folder, &found.unwrap_or_default(), arrival);
            }
            (Ok(found), None) if self.config.git.is_some() && !is_kept => {
                self.compare(&mut folder, found.unwrap_or_default());
            }
            (Ok(Some(found)), None) => {
                folder.origin().own_files = found.keys().cloned().collect();
                folder.files = Some(found);
            }
            (Ok(None), None) if self.scope.work_tree().is_some_and(Repo::is_sparse) => {
                folder.part.frozen_by = Some(Freeze {
                    reason: format!("the sparse checkout lacks {}", self.root),
                    hint: "bring it in with `git sparse-checkout add`".to_owned(),
                });
            }
            (Ok(None), None) => folder.set_fault(
                Error::new("the folder is missing")
                    .hint(format!("restore it, or run `{}`", self.remove_command())),
            ),
        }
        folder
    }

    fn remove_command(&self) -> String {
        self.scope.command(&format!("pack remove {}", self.pack))
    }

    /// Returns `None` if the folder does not exist.
    fn read(&self) -> Result<Option<Files>> {
        if is_behind_link(self.scope, self.root) {
            return Err(Error::new("it is a link, or lies behind one"));
        }
        let path = self.scope.locate(self.root);
        if !path.exists() {
            return Ok(None);
        }
        folder::read(&path, &|_| true).map(Some)
    }

    fn receive(&self, folder: &mut Folder, found: &Files, arrival: &Arrival) {
        for (name, file) in found {
            if !arrival.files.contains_key(name) {
                let is_as_copied = self.is_as_locked(name, file);
                let wish = if is_as_copied {
                    Wish::Withdrawn
                } else {
                    Wish::Stray
                };
                folder
                    .part
                    .pieces
                    .push(self.piece(name, file).with_wish(wish));
            }
        }
        for (name, file) in &arrival.files {
            folder.part.pieces.push(self.piece(name, file));
        }

        let revision = arrival.revision.as_ref();
        folder.origin().source = revision.map(|it| self.source(it, &arrival.files));
        folder.files = Some(arrival.files.clone());
    }

    fn compare(&self, folder: &mut Folder, found: Files) {
        let pieces = &mut folder.part.pieces;
        for (name, file) in &found {
            let wish = match self.locked_hash(name) {
                Some(_) if self.is_as_locked(name, file) => Wish::Wanted,
                Some(_) => Wish::Lost,
                None => Wish::Stray,
            };
            pieces.push(self.piece(name, file).with_wish(wish));
        }
        for name in self.locked_names().filter(|it| !found.contains_key(*it)) {
            let lost = whole_file(self.path(name), "".into(), false);
            pieces.push(lost.with_wish(Wish::Lost));
        }

        let locked = self.entry.and_then(|entry| entry.source.as_ref());
        let fault = match locked {
            None => Some("has not been copied from its source"),
            Some(source) if source.request != self.request() => {
                Some("was copied under another config")
            }
            Some(_) if !pieces.iter().all(Piece::is_wanted) => Some("differs from its source"),
            Some(_) => None,
        };
        folder.needs_source = fault.is_some();
        folder.part.frozen_by = fault.map(|fault| Freeze {
            reason: format!("{} {fault}", self.root),
            hint: format!("`{}` fetches it", self.scope.command("sync")),
        });
        folder.origin().source = Some(Source {
            request: self.request(),
            ..locked.cloned().unwrap_or_default()
        });
        folder.files = Some(found);
    }

    fn is_as_locked(&self, name: &str, file: &File) -> bool {
        let Some(source) = self.entry.and_then(|entry| entry.source.as_ref()) else {
            return false;
        };
        let has_lost_mode =
            cfg!(unix) && !file.is_executable && source.executables.iter().any(|it| it == name);
        let is_laid_out_anew = || {
            let locked = source.meanings.get(name);
            locked.is_some() && locked == meaning(name, &file.content).as_ref()
        };
        !has_lost_mode
            && (self.locked_hash(name) == Some(file.content.hash()) || is_laid_out_anew())
    }

    fn locked_hash(&self, name: &str) -> Option<&str> {
        Some(self.entry?.hashes.get(&self.path(name))?)
    }

    /// Yields the files that the lock has in the folder.
    fn locked_names(&self) -> impl Iterator<Item = &str> {
        let paths = self.entry.into_iter().flat_map(|it| it.hashes.keys());
        let names = paths.filter_map(|path| path.strip_prefix(self.root)?.strip_prefix('/'));
        names.filter(|name| name.split('/').all(fs::is_plain_name))
    }

    fn source(&self, revision: &Revision, files: &Files) -> Source {
        let mut source = Source {
            request: self.request(),
            commit: revision.commit.clone(),
            tag: revision.tag.clone(),
            branch: revision.branch.clone(),
            ..Source::default()
        };
        for (name, file) in files {
            if file.is_executable {
                source.executables.push(name.clone());
            }
            if let Some(meaning) = meaning(name, &file.content) {
                source.meanings.insert(name.clone(), meaning);
            }
        }
        source
    }

    /// Says in one line what the config asks for.
    fn request(&self) -> String {
        let keys = self.config.source_keys().into_iter();
        let pairs: Vec<String> = keys
            .map(|(key, value)| format!("{key} = {value}"))
            .collect();
        pairs.join(", ")
    }

    fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.root)
    }

    fn piece(&self, name: &str, file: &File) -> Piece {
        whole_file(self.path(name), file.content.clone(), file.is_executable)
    }
}

/// Whether a line that `Question::request` has made names the repo at `url`.
pub fn asks_for_repo(request: &str, url: &str) -> bool {
    request.starts_with(&format!("git = {}", toml_edit::Value::from(url)))
}

/// Returns a hash that stays the same under a formatter, unless the usual one does too.
fn meaning(name: &str, content: &Content) -> Option<String> {
    let hash = layout_free_hash(name, content);
    (hash != content.hash()).then(|| hash[hash.len() - MEANING_LENGTH..].to_owned())
}

/// Anyone can commit a link, but only the user makes one in the home.
fn is_behind_link(scope: &Scope, path: &str) -> bool {
    let mut above = Path::new(path).ancestors();
    scope.kind == ScopeKind::Repo
        && above.any(|it| !it.as_os_str().is_empty() && scope.root.join(it).is_symlink())
}
