//! Files that git ignores in a pack that the team edits. Other clones have that pack without them.

use super::part::Part;
use super::scope::Scope;
use crate::base::error::Error;
use crate::base::repo::IgnoreRules;
use crate::base::text;

pub(super) const HINT: &str =
    "move what is private out of the pack, and add the rest with `git add --force`";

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
