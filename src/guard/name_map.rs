//! `NameMap`: a map from names to values that is cheap to copy, to change and to compare.
//!
//! The analysis copies all variables at each branch, and compares them where branches meet. With
//! an ordinary map, each of those steps takes time for every variable. Copies of a persistent map
//! share all that neither has changed, and a comparison skips what is shared.

use std::rc::Rc;

use imbl::GenericOrdMap;
use imbl::ordmap::DiffItem;
use imbl::shared_ptr::RcK;

#[derive(Clone, Debug)]
pub struct NameMap<V>(GenericOrdMap<Rc<str>, Shared<V>, RcK>);

/// A value that equals only its own copies, so that a comparison never has to read it.
#[derive(Clone, Debug)]
struct Shared<V>(Rc<V>);

impl<V> PartialEq for Shared<V> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<V> Default for NameMap<V> {
    fn default() -> Self {
        Self(GenericOrdMap::new())
    }
}

impl<V: Clone> NameMap<V> {
    pub fn get(&self, name: &str) -> Option<&V> {
        self.0.get(name).map(|value| &*value.0)
    }

    pub fn insert(&mut self, name: &str, value: V) {
        self.0.insert(name.into(), Shared(Rc::new(value)));
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(Rc::as_ref)
    }

    /// The names whose entries this map and `other` do not share. Their values may still be equal.
    pub fn unshared_names<'a>(&'a self, other: &'a Self) -> Vec<&'a str> {
        let differences = self.0.diff(&other.0).map(|difference| match difference {
            DiffItem::Add(name, _)
            | DiffItem::Remove(name, _)
            | DiffItem::Update { new: (name, _), .. } => name.as_ref(),
        });
        differences.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_shares_all_but_its_changes() {
        let mut original = NameMap::default();
        for number in 0..10_000 {
            original.insert(&format!("v{number}"), number);
        }

        let mut copy = original.clone();
        copy.insert("v1", -1);
        copy.insert("new", -2);
        copy.remove("v2");

        assert_eq!(copy.unshared_names(&original), ["new", "v1", "v2"]);
        assert_eq!(copy.names().count(), 10_000);

        let names = ["v1", "v2", "v3", "new"];
        assert_eq!(
            names.map(|name| copy.get(name)),
            [Some(&-1), None, Some(&3), Some(&-2)]
        );
        assert_eq!(
            names.map(|name| original.get(name)),
            [Some(&1), Some(&2), Some(&3), None]
        );
    }
}
