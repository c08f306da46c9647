//! A JavaScript workspace: the packages of a monorepo, and the filters that pick among them.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use glob::Pattern;
use yaml_rust2::parser::{Event, Parser};

use super::package::{MANIFEST, Package};
use crate::guard::globs;
use crate::guard::partial_text::Text;
use crate::guard::project_file;
use crate::guard::trace::Trace;

pub const PNPM_WORKSPACE: &str = "pnpm-workspace.yaml";
/// What finding and parsing one package costs, besides its text.
const PACKAGE_COST: usize = 2048;

pub struct Workspace {
    pub directory: Text,
    /// The members, and the package at the root if there is one.
    pub packages: Vec<Package>,
    /// The index of the package at the root.
    pub root: Option<usize>,
    by_name: BTreeMap<String, usize>,
    /// For each package, those that it needs directly. Most commands never ask.
    needs: OnceCell<Vec<Vec<usize>>>,
}

impl Workspace {
    /// The nearest workspace at or above the absolute path `directory`.
    pub fn around(trace: &mut Trace, directory: &Text) -> Option<Self> {
        for folder in project_file::folders_upwards(trace, directory) {
            let root = Package::at(trace, &folder);
            let globs = match (
                project_file::read(trace, &folder, &PNPM_WORKSPACE.into()),
                &root,
            ) {
                (Some(file), _) => yaml_values(&file.text, "packages"),
                (None, Some(root)) => root.workspace_globs(),
                (None, None) => Vec::new(),
            };
            if globs.is_empty() {
                continue;
            }

            let mut packages = Vec::from_iter(root);
            let root = packages.first().map(|_| 0);
            packages.extend(members(trace, &folder, &globs));
            let names = packages.iter().map(|package| package.name().to_owned());
            return Some(Self {
                directory: folder,
                root,
                by_name: names.zip(0..).collect(),
                needs: OnceCell::new(),
                packages,
            });
        }
        None
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// For each package, the indices of those that it needs directly.
    pub fn needs(&self) -> &[Vec<usize>] {
        let needed_by = |package: &Package| {
            let names = package.dependencies().into_iter();
            names.filter_map(|name| self.index_of(&name)).collect()
        };
        self.needs
            .get_or_init(|| self.packages.iter().map(needed_by).collect())
    }

    /// The indices of the packages that `filters` pick, in pnpm's syntax, which covers that of the
    /// other tools. Without a filter that adds any, those with a `!` subtract from all packages.
    ///
    /// Returns `None` for a filter that cannot be read, such as one that asks git for changes.
    pub fn select(
        &self,
        trace: &mut Trace,
        filters: &[Text],
        cwd: &Text,
    ) -> Option<BTreeSet<usize>> {
        let mut included = BTreeSet::new();
        let mut excluded = BTreeSet::new();
        for filter in filters {
            let filter = filter.known()?;
            if !trace.spend_on_project(self.packages.len()) {
                return None;
            }
            match filter.strip_prefix('!') {
                Some(filter) => excluded.extend(self.select_one(filter, cwd)?),
                None => included.extend(self.select_one(filter, cwd)?),
            }
        }

        if filters.iter().all(|filter| filter.starts_with('!')) {
            included.extend(0..self.packages.len());
        }
        Some(&included - &excluded)
    }

    /// `a...` adds what `a` needs, and `...a` what needs it. A `^` leaves `a` itself out.
    fn select_one(&self, filter: &str, cwd: &Text) -> Option<BTreeSet<usize>> {
        if filter.contains('[') {
            return None;
        }

        let without_start = filter.strip_prefix("...").unwrap_or(filter);
        let without_end = without_start.strip_suffix("...").unwrap_or(without_start);
        let matched = self.matching(without_end.trim_matches('^'), cwd);

        let mut selected = matched.clone();
        if without_end != without_start {
            selected.extend(reachable(self.needs(), &matched));
        }
        if without_start != filter {
            selected.extend(reachable(&reversed(self.needs()), &matched));
        }
        if without_end.contains('^') {
            selected = &selected - &matched;
        }
        Some(selected)
    }

    /// The packages that `pattern` matches by name, or else by their folder as seen from `cwd`.
    fn matching(&self, pattern: &str, cwd: &Text) -> BTreeSet<usize> {
        let Ok(name) = Pattern::new(pattern) else {
            return BTreeSet::new();
        };
        let by_name = self.indices(|package| name.matches(package.name()));
        if !by_name.is_empty() {
            return by_name;
        }

        // Turborepo calls the root `//`.
        if pattern == "//" {
            return self.root.into_iter().collect();
        }

        let folder = resolve(cwd, pattern.trim_matches(['{', '}']));
        let by_folder = self.indices(|package| matches_folder(&folder, &package.directory()));
        if !by_folder.is_empty() {
            return by_folder;
        }

        // npm also takes the folder above some packages, and pnpm a name without its scope.
        self.indices(|package| {
            let unscoped = package.name().rsplit('/').next().unwrap_or_default();
            matches_folder(&folder, &package.directory().parent()) || name.matches(unscoped)
        })
    }

    fn indices(&self, test: impl Fn(&Package) -> bool) -> BTreeSet<usize> {
        (0..self.packages.len())
            .filter(|&index| test(&self.packages[index]))
            .collect()
    }
}

/// The nodes to which `edges` lead from those of `start`, directly or not.
fn reachable(edges: &[Vec<usize>], start: &BTreeSet<usize>) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    let mut pending: Vec<usize> = start.iter().copied().collect();
    while let Some(node) = pending.pop() {
        pending.extend(edges[node].iter().filter(|&&next| found.insert(next)));
    }
    found
}

fn reversed(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut reversed = vec![Vec::new(); edges.len()];
    for (node, targets) in edges.iter().enumerate() {
        for &target in targets {
            reversed[target].push(node);
        }
    }
    reversed
}

/// The packages below `root` that `globs` name. A glob with a `!` takes some away.
fn members(trace: &mut Trace, root: &Text, globs: &[String]) -> Vec<Package> {
    let mut folders = BTreeSet::new();
    for glob in globs.iter().filter(|glob| !glob.starts_with('!')) {
        let pattern = format!("{glob}/{MANIFEST}");
        let matches = globs::expand(trace.machine, &root.for_people(), &pattern);
        if !trace.spend_on_project(matches.cost + matches.paths.len() * PACKAGE_COST) {
            break;
        }
        for path in matches.paths {
            folders.insert(Text::from(path).parent());
        }
    }

    folders.remove(root);
    for glob in globs.iter().filter_map(|glob| glob.strip_prefix('!')) {
        let excluded = resolve(root, glob);
        folders.retain(|folder| {
            !matches_folder(&excluded, folder) && !matches_folder(&excluded, &(folder + "/"))
        });
    }

    let folders = folders.iter();
    folders
        .filter_map(|folder| Package::at(trace, folder))
        .collect()
}

/// The relative glob `path` as an absolute one, in which `directory` has no wildcards.
fn resolve(directory: &Text, path: &str) -> Pattern {
    let mut resolved = Text::from(Pattern::escape(&directory.for_people()));
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => resolved = resolved.parent(),
            _ => resolved = resolved.join_path(name),
        }
    }
    Pattern::new(&resolved.for_people()).unwrap_or_default()
}

fn matches_folder(pattern: &Pattern, folder: &Text) -> bool {
    let options = glob::MatchOptions {
        require_literal_separator: true,
        ..glob::MatchOptions::new()
    };
    folder.matches_glob(pattern, options)
}

/// The scalars under the top-level `key` of a YAML mapping.
///
/// This reads events and builds no tree, since aliases can make a small document huge.
pub fn yaml_values(text: &str, key: &str) -> Vec<String> {
    let mut parser = Parser::new_from_str(text);
    let mut values = Vec::new();
    let mut depth = 0;
    let mut current_key = None;

    loop {
        let Ok((event, _)) = parser.next_token() else {
            return Vec::new();
        };
        match event {
            Event::StreamEnd | Event::DocumentEnd => return values,
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                depth += 1;
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => depth -= 1,
            Event::Scalar(name, ..) if depth == 1 && current_key.is_none() => {
                current_key = Some(name);
                continue;
            }
            Event::Scalar(value, ..) if current_key.as_deref() == Some(key) => values.push(value),
            _ => {}
        }

        // A value of the top-level mapping has ended.
        if depth == 1 {
            current_key = None;
        }
    }
}
