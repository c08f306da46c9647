//! Says where a resolved path lies: in the repo, in `.git`, at an allowed path, or outside.

use super::host::Machine;
use super::partial_text::Text;
use super::path::{Absolute, Relation};
use super::write::Place;

/// How much a write changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Path,
    /// The path and everything below it.
    Tree,
}

pub fn classify(machine: &dyn Machine, path: &Absolute, extent: Extent) -> Place {
    // Work trees can lie within each other. The innermost one, with the fewest names, counts.
    let mut innermost: Option<&[Text]> = None;
    let mut is_above_work_tree = false;
    let mut may_be_in_work_tree = false;
    for root in machine.work_trees() {
        match machine.flavor().relate(path, root) {
            Relation::Within(names) => {
                if innermost.is_none_or(|fewest| names.len() < fewest.len()) {
                    innermost = Some(names);
                }
            }
            Relation::Above => is_above_work_tree = true,
            Relation::Perhaps => may_be_in_work_tree = true,
            Relation::Apart => {}
        }
    }

    match innermost {
        Some(names) if is_in_git_dir(machine, path, names) => Place::GitDir,
        Some(names) if is_allowed(machine, names) => Place::Allowed,
        Some(_) if machine.is_in_plan_folder(&path.known_prefix()) => Place::Plan,
        Some(_) if machine.is_in_separate_project(&path.known_prefix()) => Place::Outside,
        Some(_) => Place::Inside,
        None if is_above_work_tree && extent == Extent::Tree => Place::Inside,
        None if may_be_in_work_tree => Place::Unresolved,
        None => Place::Outside,
    }
}

/// `names` lead from the root of a work tree to `path`.
fn is_in_git_dir(machine: &dyn Machine, path: &Absolute, names: &[Text]) -> bool {
    let flavor = machine.flavor();
    let Some(first) = names.first() else {
        return false;
    };
    if flavor.same_name(first, ".git") {
        return true;
    }

    // A glob that matches the git directory matches its neighbours too.
    if first.is_glob() {
        return false;
    }

    // A work tree may lie within a bare repository, so the nearer of the two decides.
    match flavor.relate(path, machine.git_dir()) {
        Relation::Within(below_git_dir) => below_git_dir.len() < names.len(),
        Relation::Above | Relation::Perhaps | Relation::Apart => false,
    }
}

/// Whether `guard.allow` covers every path, so that it does not matter where a write lands.
pub fn allows_everything(machine: &dyn Machine) -> bool {
    let mut patterns = machine.allowed().iter();
    patterns.any(|pattern| matches!(pattern.as_str(), "*" | "**" | "**/*"))
}

/// Whether `guard.allow` covers the path that `names` spell, or a directory above it.
fn is_allowed(machine: &dyn Machine, names: &[Text]) -> bool {
    let options = machine.flavor().glob_options();
    for pattern in machine.allowed() {
        // `docs/plans/**` also allows the directory `docs/plans` to be made.
        if let Some(directory) = pattern.as_str().strip_suffix("/**")
            && Text::join(names, "/") == directory
        {
            return true;
        }

        for depth in 1..=names.len() {
            if Text::join(&names[..depth], "/").matches_glob(pattern, options) {
                return true;
            }
        }
    }
    false
}
