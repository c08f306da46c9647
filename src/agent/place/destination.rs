//! The places in which a client reads items. A path from the lock counts only if it is one of them.

use super::Placing;
use crate::base::fs;
use crate::pack::Kind;
use crate::reconcile::ScopeKind;
use crate::reconcile::edit::hooks::Format;
use crate::reconcile::edit::json::{Dialect, Value};
use crate::reconcile::edit::{Editor, Element, Hooks, Member, Table};
use crate::reconcile::part::{Piece, SLOT_SEPARATOR, Wish};

/// Stands for the item's name in a path. For hooks and permissions, that is the pack's name.
const NAME: &str = "{name}";

/// Where a client reads one kind of item.
#[derive(Debug)]
pub struct Destination {
    pub kind: Kind,
    /// The file or folder, relative to the work tree.
    pub repo: Option<&'static str>,
    /// The same in the user scope, starting with `~/`.
    pub user: Option<&'static str>,
    pub form: Form,
}

/// What an item is at its destination.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    File,
    /// The files in a folder.
    Folder,
    /// Text in the pack's section of a file, of which the client reads this many bytes.
    Section {
        byte_limit: usize,
    },
    Handlers(Format),
    /// Strings in some of the JSON arrays to which these lists of keys lead.
    Elements(&'static [&'static [&'static str]], Dialect),
    /// A member of the JSON object to which these keys lead.
    Member(&'static [&'static str], Dialect),
    /// A TOML table below this key.
    Table(&'static str),
}

impl Destination {
    /// Returns the usual path of the item `name`, or `None` if the client reads none in this scope.
    pub fn path(&self, scope: ScopeKind, name: &str) -> Option<String> {
        let template = match scope {
            ScopeKind::Repo => self.repo,
            ScopeKind::User => self.user,
            ScopeKind::Private => None,
        };
        Some(template?.replace(NAME, name))
    }

    /// Returns the piece that the lock has under `key`, if the item `name` could have had it here.
    pub fn locked_piece(&self, key: &str, name: &str, placing: &Placing) -> Option<Piece> {
        let piece = match self.form {
            // The lock has the hash of such a file's meaning, and not that of its text.
            Form::File if self.kind == Kind::Hooks && self.could_have(key, name, placing) => {
                Piece::new(key.to_owned(), Editor::HookFile(Value::Object(Vec::new())))
            }
            Form::File | Form::Folder if self.could_have(key, name, placing) => {
                super::whole_file(key.to_owned(), "".into(), false)
            }
            _ => {
                let path = placing.path(self, &placing.pack.name)?;
                let slot = key.strip_prefix(&path)?.strip_prefix(SLOT_SEPARATOR)?;
                let mut editors = self
                    .empty_editors(slot.split_once(' ')?.1, placing)
                    .into_iter();
                Piece::new(path, editors.find(|editor| editor.slot() == slot)?)
            }
        };
        Some(piece.with_wish(Wish::Leftover))
    }

    fn could_have(&self, path: &str, name: &str, placing: &Placing) -> bool {
        let template = placing.path(self, NAME).unwrap_or_default();
        let Some(rest) = template
            .split_once(NAME)
            .and_then(|(start, end)| path.strip_prefix(start)?.strip_suffix(end))
        else {
            return false;
        };

        let own_name = match (self.form, rest.split_once('/')) {
            (Form::Folder, Some((folder, _))) => folder,
            (Form::Folder, None) => return false,
            _ => rest,
        };
        rest.split('/').all(fs::is_plain_name) && letters(own_name) == letters(name)
    }

    /// Returns an editor without content for each slot here that goes by `name`.
    fn empty_editors(&self, name: &str, placing: &Placing) -> Vec<Editor> {
        let pack = &placing.pack.name;
        let (name, value) = (name.to_owned(), Value::Object(Vec::new()));
        match self.form {
            Form::File | Form::Folder => Vec::new(),
            Form::Section { byte_limit } => {
                vec![super::instructions::section(Some(pack), "", byte_limit)]
            }
            Form::Handlers(format) => vec![Editor::Hooks(Hooks::of_pack(pack, Vec::new(), format))],
            Form::Elements(lists, dialect) => {
                let element = |keys: &&'static [&'static str]| Element {
                    keys,
                    value: name.clone(),
                    dialect,
                };
                lists.iter().map(element).map(Editor::Element).collect()
            }
            Form::Member(keys, dialect) => vec![Editor::Member(Member {
                keys,
                name,
                value,
                dialect,
            })],
            Form::Table(key) => vec![Editor::Table(Table { key, name, value })],
        }
    }
}

/// A client may need a name in lower case, or with `-` in place of other signs.
fn letters(name: &str) -> String {
    name.to_lowercase()
        .replace(|it: char| !it.is_alphanumeric(), "")
}
