//! Files that git ignores in a pack that the team edits. Other clones have that pack without them.

use std::path::Path;

use super::part::{Part, Piece};
use super::plan::PartPlan;
use super::scope::Scope;
use crate::base::error::{Error, Result};
use crate::base::repo::IgnoreRules;
use crate::base::text;

const HINT: &str = "move what is private out of the pack, and add the rest with `git add --force`";

/// Yields the ignored files of a pack's folder, by their paths in it.
fn in_folder<'p>(part: &'p Part, rules: &IgnoreRules) -> impl Iterator<Item = &'p str> {
    // Nobody else is meant to have a pack whose folder is ignored whole.
    let folder = part.folder().filter(|_| !rules.ignores(&part.path));
    let files = folder.into_iter().flat_map(|it| &it.own_files);
    let ignored = files.filter(|name| rules.ignores(format!("{}/{name}", part.path)));
    ignored.map(String::as_str)
}

/// Names the ignored files of all packs, if there are any.
pub fn describe(scope: &Scope, rules: &IgnoreRules) -> Option<Error> {
    let mut paths = Vec::new();
    for part in &scope.parts {
        paths.extend(in_folder(part, rules).map(|name| format!("{}/{name}", part.path)));
    }
    let message = format!(
        "git ignores {}, so other clones have another pack, whose hooks do not run",
        text::listed(&paths)
    );
    (!paths.is_empty()).then(|| Error::new(message).hint(HINT))
}

/// Fails if one of `parts` would copy an ignored file to a place that git does not ignore.
pub fn refuse_copies(scope: &Scope, parts: &[&PartPlan], rules: &IgnoreRules) -> Result<()> {
    for folder in &scope.parts {
        for name in in_folder(folder, rules) {
            let of_pack = parts.iter().filter(|it| it.part.pack() == folder.pack());
            let mut pieces = of_pack.flat_map(|it| it.part.wanted_pieces());
            if let Some(copy) = pieces.find(|it| is_copy(it, name) && !rules.ignores(&it.path)) {
                let message = format!(
                    "git ignores {}/{name}, but would commit its copy {}",
                    folder.path, copy.path
                );
                return Err(Error::invalid(message).hint(HINT));
            }
        }
    }
    Ok(())
}

/// Whether `piece` is made of the pack's file `name`. Of its root, only settings are copied.
fn is_copy(piece: &Piece, name: &str) -> bool {
    Path::new(&piece.path).ends_with(name) && (name.contains('/') || piece.editor.is_shared())
}
