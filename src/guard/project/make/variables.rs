//! make's variables: their flavours, and which assignment wins.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::guard::partial_text::Text;

#[derive(Clone, PartialEq, Eq)]
pub struct Variable {
    pub value: Text,
    pub expansion: Expansion,
    pub origin: Origin,
}

/// When the references in a value are expanded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expansion {
    /// As for `:=`.
    Done,
    /// As for `=`.
    OnUse,
}

/// An assignment has no effect on a variable of a later origin.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    File,
    CommandLine,
    Override,
}

/// Clones share the values until one changes.
#[derive(Clone, Default)]
pub struct Variables {
    values: Rc<BTreeMap<String, Variable>>,
    pub exported: BTreeSet<String>,
    pub exports_all: bool,
    /// Whether code that was not read may have set more. A missing variable is then unknown.
    pub is_incomplete: bool,
}

impl Variable {
    pub fn simple(value: impl Into<Text>) -> Self {
        Self {
            value: value.into(),
            expansion: Expansion::Done,
            origin: Origin::File,
        }
    }
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.values.get(name)
    }

    pub fn count(&self) -> usize {
        self.values.len()
    }

    pub fn set(&mut self, name: &str, variable: Variable) {
        Rc::make_mut(&mut self.values).insert(name.to_owned(), variable);
    }

    pub fn remove(&mut self, name: &str) {
        Rc::make_mut(&mut self.values).remove(name);
    }

    /// The variables that a recipe gets in its environment.
    pub fn exported_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (name, variable) in self.values.iter() {
            let is_exported = self.exports_all
                || variable.origin == Origin::CommandLine
                || self.exported.contains(name);
            if is_exported && !name.starts_with('.') {
                names.push(name.clone());
            }
        }
        names
    }

    /// Keeps what is certain if the variables are either these or `other`.
    pub fn merge(&mut self, other: Self) {
        self.exported.extend(other.exported);
        self.exports_all |= other.exports_all;
        self.is_incomplete |= other.is_incomplete;
        if Rc::ptr_eq(&self.values, &other.values) {
            return;
        }

        let values = Rc::make_mut(&mut self.values);
        for (name, own) in values.iter_mut() {
            match other.values.get(name) {
                Some(theirs) if theirs.expansion == own.expansion => {
                    own.value = own.value.or(&theirs.value);
                }
                _ => own.value = Text::unknown(),
            }
        }
        for name in other.values.keys() {
            if !values.contains_key(name) {
                values.insert(name.clone(), Variable::simple(Text::unknown()));
            }
        }
    }
}
