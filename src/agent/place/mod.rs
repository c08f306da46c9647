//! What the adapters share in saying where a pack's items go, and in what form.

pub mod hooks;
pub mod shared;

use semver::Version;

use crate::base::fs;
use crate::pack::{Kind, Pack, Skill};
use crate::reconcile::ScopeKind;
use crate::reconcile::content::Content;
use crate::reconcile::edit::{Editor, WholeFile};
use crate::reconcile::part::{Permission, Piece};

/// Where a client reads one kind of item. `{name}` stands for the item's name.
#[derive(Debug)]
pub struct Destination {
    pub kind: Kind,
    /// The file or folder, relative to the work tree.
    pub repo: Option<&'static str>,
    /// The same in the user scope, starting with `~/`.
    pub user: Option<&'static str>,
}

/// The name under which people know what one kind of workban's own items becomes for one agent.
#[derive(Debug)]
pub struct PartSpec {
    /// The name in the lock, in `keep` and on the command line.
    pub name: &'static str,
    /// The release that last changed its content.
    pub version: Version,
    pub destination: &'static Destination,
    /// Set for a part that grants the agent something.
    pub permission: Option<Permission>,
}

/// The pack whose item is being placed, and the scope that it goes to.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub pack: &'a Pack,
    pub scope: ScopeKind,
    pub moved_dir: Option<&'a MovedDir>,
}

/// A client's folder that the user has moved with a variable.
#[derive(Clone, Debug)]
pub struct MovedDir {
    pub from: &'static str,
    pub to: String,
}

impl Destination {
    /// Returns the usual path of the item `name`, or `None` if the client reads none in this scope.
    pub fn path(&self, scope: ScopeKind, name: &str) -> Option<String> {
        let template = match scope {
            ScopeKind::Repo => self.repo,
            ScopeKind::User => self.user,
            ScopeKind::Private => None,
        };
        Some(template?.replace("{name}", name))
    }
}

impl Target<'_> {
    /// As `Destination::path`, but follows a folder that has been moved.
    pub fn path(&self, destination: &Destination, name: &str) -> Option<String> {
        let path = destination.path(self.scope, name)?;
        match self.moved_dir {
            Some(moved) if let Some(rest) = path.strip_prefix(moved.from) => {
                Some(format!("{}{rest}", moved.to))
            }
            _ => Some(path),
        }
    }

    /// Returns the piece that `editor` keeps in the pack's place at `destination`.
    pub fn piece(&self, destination: &Destination, editor: Editor) -> Vec<Piece> {
        let path = self.path(destination, &self.pack.name);
        path.map(|it| Piece::new(it, editor)).into_iter().collect()
    }

    /// Returns the piece for an item that is one whole file.
    pub fn file(&self, destination: &Destination, name: &str, content: Content) -> Vec<Piece> {
        let path = self.path(destination, name);
        let piece = path.map(|path| whole_file(path, content, false));
        piece.into_iter().collect()
    }

    /// Returns a piece for each file of a skill.
    pub fn skill(&self, destination: &Destination, skill: &Skill) -> Vec<Piece> {
        let Some(folder) = self.path(destination, &skill.name) else {
            return Vec::new();
        };
        let mut pieces = Vec::new();
        for (name, file) in &skill.files {
            let path = format!("{folder}/{name}");
            pieces.push(whole_file(path, file.content.clone(), file.is_executable));
        }
        pieces
    }
}

pub fn whole_file(path: String, content: Content, is_executable: bool) -> Piece {
    let editor = Editor::File(WholeFile::new(&path, content, is_executable));
    Piece::new(path, editor)
}

/// Whether `path` lies below `folder`, by names that lead nowhere else on any platform.
pub fn is_in_folder(path: &str, folder: &str) -> bool {
    let below = path
        .strip_prefix(folder)
        .and_then(|it| it.strip_prefix('/'));
    below.is_some_and(|below| below.split('/').all(fs::is_plain_name))
}

/// Returns the command that a permission such as `Bash(make test *)` covers with any arguments.
pub fn command_prefix(permission: &str) -> Option<&str> {
    let pattern = permission.strip_prefix("Bash(")?.strip_suffix(')')?;
    pattern.strip_suffix(" *")
}
