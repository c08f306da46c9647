//! Whether git ignores all that a write may reach, although its target may be a glob or partly
//! unknown.

use super::globs;
use super::host::{Entry, Machine};
use super::partial_text::{Text, Unknown};
use super::path::{Absolute, Relation};

/// Stands in for a wildcard or an unknown piece. Only a wildcard in an ignore rule matches it.
const SAMPLE_NAME: &str = "any-name";

/// A path below the root of a work tree.
pub struct InWorkTree<'a> {
    root: &'a str,
    names: &'a [Text],
}

impl<'a> InWorkTree<'a> {
    /// `path` within the innermost work tree that holds it.
    pub fn find(machine: &'a dyn Machine, path: &'a Absolute) -> Option<Self> {
        let roots = machine.work_trees().iter();
        let around = roots.filter_map(|root| match machine.flavor().relate(path, root) {
            Relation::Within(names) => Some(Self { root, names }),
            Relation::Above | Relation::Perhaps | Relation::Apart => None,
        });
        around.min_by_key(|found| found.names.len())
    }

    /// Whether all of it is known. A last name that only stands for some file of a known folder, as
    /// `git ls-files` prints it, does no harm.
    pub fn is_resolved(&self) -> bool {
        self.names.split_last().is_none_or(|(last, folders)| {
            folders.iter().all(Text::is_known) && (last.is_known() || *last == Unknown::Name)
        })
    }

    /// Whether this is a glob that is certain to match no file.
    pub fn matches_nothing(&self, machine: &dyn Machine) -> bool {
        let whole = Text::join(self.names, "/");
        let is_plain_glob = whole.is_glob() && !whole.contains(['{', '(']);
        let Some(pattern) = whole.known().filter(|_| is_plain_glob) else {
            return false;
        };
        // A name such as `[id].tsx` only looks like a glob.
        if machine.entry(&format!("{}/{pattern}", self.root)) != Entry::Missing {
            return false;
        }

        let matches = globs::expand(machine, self.root, pattern);
        matches.is_complete && matches.paths.is_empty()
    }

    /// Whether git ignores, and does not track, every path that this one stands for.
    pub fn is_ignored(&self, machine: &dyn Machine) -> bool {
        let is_literal = |name: &&Text| name.is_known() && !name.is_glob();
        let literal_count = self.names.iter().take_while(is_literal).count();
        let (literal, open) = self.names.split_at(literal_count);

        let folder = Text::join(literal, "/").for_people();
        if !folder.is_empty() && self.ignores(machine, &folder) {
            return true;
        }
        if open.is_empty() {
            return false;
        }

        // A name such as `[id].tsx` only looks like a glob.
        let whole = Text::join(self.names, "/");
        if let Some(path) = whole.known()
            && machine.entry(&format!("{}/{path}", self.root)) != Entry::Missing
        {
            return self.ignores(machine, path);
        }

        // The files that exist say the most. An unknown piece may name any of them.
        let pattern = Text::join(open, "/").replace(Unknown::Any, "*");
        if let Some(pattern) = pattern.known() {
            let matches = globs::expand(machine, &format!("{}/{folder}", self.root), pattern);
            for path in &matches.paths {
                // `**` also matches the root itself.
                let below_root = path.get(self.root.len() + 1..);
                if !below_root.is_some_and(|path| self.ignores(machine, path)) {
                    return false;
                }
            }
            if whole.is_known() && matches.is_complete && !matches.paths.is_empty() {
                return true;
            }
        }
        self.ignores(machine, &sample(&whole))
    }

    /// With a rule such as `dist/*`, git ignores all that a folder holds, but not the folder.
    fn ignores(&self, machine: &dyn Machine, path: &str) -> bool {
        if machine.is_ignored(self.root, path) {
            return true;
        }

        machine.entry(&format!("{}/{path}", self.root)) != Entry::File
            && machine.is_ignored(self.root, &format!("{path}/{SAMPLE_NAME}"))
            && !machine.is_tracked(self.root, path)
    }
}

/// One path that `pattern` stands for.
fn sample(pattern: &Text) -> String {
    let mut path = pattern
        .replace(Unknown::Any, SAMPLE_NAME)
        .replace(Unknown::Name, SAMPLE_NAME)
        .replace("**/", "")
        .replace('*', SAMPLE_NAME);

    // Of a class such as `[co]`, the first letter is taken.
    while let Some((before, class)) = path.split_once('[')
        && let Some((letters, after)) = class.split_once(']')
        && let Some((first, _)) = letters.split_first()
    {
        path = before + first + after;
    }
    path.for_people()
}
