//! A `Module`: one justfile together with the files that it imports.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::env::consts::OS;

use super::syntax::{self, Assignment, Attribute, Expression, Item, Kind, Recipe};
use crate::guard::call::Call;
use crate::guard::host::Entry;
use crate::guard::partial_text::Text;
use crate::guard::path::Flavor;
use crate::guard::project_file::{self, ProjectFile};
use crate::guard::strings::listed;
use crate::guard::write::Step;

const SYSTEMS: &str = "unix windows linux macos openbsd freebsd netbsd dragonfly android";

#[derive(Default)]
pub struct Module {
    /// The path of its main file.
    pub path: Text,
    pub recipes: BTreeMap<String, Definition>,
    pub default_recipe: Option<String>,
    pub aliases: BTreeMap<String, String>,
    pub assignments: BTreeMap<String, Assignment>,
    pub settings: BTreeMap<String, Expression>,
    submodules: BTreeMap<String, Submodule>,
}

/// A recipe, and where it stands.
pub struct Definition {
    pub recipe: Recipe,
    pub attributes: Vec<Attribute>,
    pub step: Step,
    pub source_file: Text,
}

/// A `mod` statement.
struct Submodule {
    directory: Text,
    path: Option<Text>,
}

impl Definition {
    /// The arguments of an attribute, if the recipe has it.
    pub fn attribute(&self, name: &str) -> Option<&[Expression]> {
        let attribute = self
            .attributes
            .iter()
            .find(|attribute| attribute.name == name)?;
        Some(&attribute.arguments)
    }
}

impl Module {
    /// Returns `None` if one of its files has a syntax error, since just then runs nothing.
    pub fn load(call: &mut Call, main: ProjectFile) -> Option<Self> {
        let mut module = Self {
            path: main.path.clone(),
            ..Self::default()
        };

        let mut seen = BTreeSet::new();
        let mut pending = VecDeque::from([main]);
        while let Some(file) = pending.pop_front() {
            if !seen.insert(file.path.clone()) {
                continue;
            }

            // Within one file the last definition counts, and a file overrides what it imports.
            for item in syntax::parse(&file.text)?.into_iter().rev() {
                if !is_for_this_system(&item.attributes, call.trace.machine.flavor()) {
                    continue;
                }
                match &item.kind {
                    Kind::Import(path) => {
                        pending.extend(project_file::read(call.trace, &file.directory(), path));
                    }
                    _ => module.add(&file, item),
                }
            }
        }

        for (name, definition) in &module.recipes {
            if definition.attribute("default").is_some() {
                module.default_recipe = Some(name.clone());
            }
        }
        Some(module)
    }

    /// Whether a setting such as `set export` is on.
    pub fn is_set(&self, name: &str) -> bool {
        matches!(self.settings.get(name), Some(Expression::Literal(value)) if value == "true")
    }

    /// Reads the module that `mod NAME` declares.
    pub fn load_submodule(&self, call: &mut Call, name: &str) -> Option<Self> {
        let Submodule { directory, path } = self.submodules.get(name)?;
        let (file, folder) = match path {
            Some(path) => (path.clone(), path.clone()),
            None => (Text::from(name) + ".just", name.into()),
        };

        let folder = directory.join_path(folder);
        for candidate in [directory.join_path(file), folder.join_path("mod.just")] {
            if call.entry(&candidate) == Entry::File {
                let file = call.read_file(&candidate)?;
                return Self::load(call, file);
            }
        }

        let file = call.read_file(&justfile_in(call, &folder)?)?;
        Self::load(call, file)
    }

    /// Adds `item` unless its name is taken. The items of a file come last first.
    fn add(&mut self, file: &ProjectFile, item: Item) {
        let name = item.name;
        match item.kind {
            Kind::Recipe(recipe) => {
                if file.path == self.path {
                    self.default_recipe = Some(name.clone());
                }
                let definition = Definition {
                    recipe,
                    attributes: item.attributes,
                    step: file.task_step(&name),
                    source_file: file.path.clone(),
                };
                self.recipes.entry(name).or_insert(definition);
            }
            Kind::Alias(target) => {
                self.aliases.entry(name).or_insert(target);
            }
            Kind::Assignment(assignment) => {
                self.assignments.entry(name).or_insert(assignment);
            }
            Kind::Setting(value) => {
                self.settings.entry(name).or_insert(value);
            }
            Kind::Module(path) => {
                let directory = file.directory();
                self.submodules
                    .entry(name)
                    .or_insert(Submodule { directory, path });
            }
            Kind::Import(_) => {}
        }
    }
}

/// The path of the justfile in `folder`. Its name may be in any letter case.
pub fn justfile_in(call: &Call, folder: &Text) -> Option<Text> {
    for child in call.trace.machine.list(call.real_path(folder).known()?) {
        let name = child.name.strip_prefix('.').unwrap_or(&child.name);
        if name.eq_ignore_ascii_case("justfile") && !child.is_directory {
            return Some(folder.join_path(child.name));
        }
    }
    None
}

/// An item without an attribute such as `[linux]` is for every system.
fn is_for_this_system(attributes: &[Attribute], flavor: Flavor) -> bool {
    let mut is_limited = false;
    for Attribute { name, .. } in attributes {
        if name == system(flavor) || name == system_family(flavor) {
            return true;
        }
        is_limited |= listed(SYSTEMS, name);
    }
    !is_limited
}

pub fn system(flavor: Flavor) -> &'static str {
    if flavor == Flavor::Windows {
        "windows"
    } else {
        OS
    }
}

pub fn system_family(flavor: Flavor) -> &'static str {
    if flavor == Flavor::Windows {
        "windows"
    } else {
        "unix"
    }
}
