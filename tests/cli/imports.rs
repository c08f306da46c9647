//! No modules with the same parent may import each other in a circle.
//!
//! A module stands for everything below it. It imports a sibling if it names one of the sibling's
//! items, even through a re-export. Using what a parent itself defines is normal, and so is
//! anything that tests import.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, ItemMod, ItemUse, Macro, Token, UseTree, Visibility};

/// The segments of a path, such as `crate`, `board` and `Task`.
type Name = Vec<String>;
/// For each module, the siblings that it imports.
type Graph = BTreeMap<Name, BTreeSet<Name>>;

/// What the source of one module says.
#[derive(Default)]
struct Module {
    children: Vec<String>,
    /// Every path in it, as it is written.
    paths: Vec<Name>,
    /// The path that each name of a `use` stands for.
    imports: BTreeMap<String, Name>,
}

impl Module {
    fn add_use(&mut self, prefix: &[String], tree: &UseTree) {
        let (item, name) = match tree {
            UseTree::Path(path) => return self.add_use(&join(prefix, &path.ident), &path.tree),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.add_use(prefix, it));
            }
            UseTree::Glob(_) => return self.paths.push(prefix.to_vec()),
            UseTree::Name(name) => (&name.ident, &name.ident),
            UseTree::Rename(rename) => (&rename.ident, &rename.rename),
        };
        self.paths.push(join(prefix, item));
        self.imports.insert(name.to_string(), join(prefix, item));
    }
}

impl Visit<'_> for Module {
    fn visit_item_mod(&mut self, item: &ItemMod) {
        if is_for_tests(&item.attrs) {
            return;
        }
        match item.content {
            Some(_) => visit::visit_item_mod(self, item),
            None => self.children.push(item.ident.to_string()),
        }
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.add_use(&[], &item.tree);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments = path.segments.iter().map(|it| it.ident.to_string());
        self.paths.push(segments.collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &Macro) {
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        for argument in arguments.unwrap_or_default() {
            self.visit_expr(&argument);
        }
    }

    /// The path in `pub(in …)` imports nothing.
    fn visit_visibility(&mut self, _: &Visibility) {}
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        let condition = attribute.parse_args::<syn::Ident>();
        attribute.path().is_ident("cfg") && condition.is_ok_and(|it| it == "test")
    })
}

fn join(prefix: &[String], last: &impl ToString) -> Name {
    [prefix, &[last.to_string()]].concat()
}

struct Crate(BTreeMap<Name, Module>);

impl Crate {
    fn read(source_of: impl Fn(&[String]) -> String) -> Self {
        let mut modules = BTreeMap::new();
        let mut unread = vec![vec!["crate".to_owned()]];
        while let Some(name) = unread.pop() {
            let mut module = Module::default();
            module.visit_file(&syn::parse_file(&source_of(&name)).unwrap());
            unread.extend(module.children.iter().map(|child| join(&name, child)));
            modules.insert(name, module);
        }
        Self(modules)
    }

    /// The module that defines what `path` means in `start`. For another crate's item it is `start`.
    fn resolve(&self, start: &Name, path: &[String]) -> Name {
        let mut current = start.clone();
        for segment in path {
            let module = &self.0[&current];
            match segment.as_str() {
                "self" => {}
                "crate" => current.truncate(1),
                "super" => current.truncate(current.len() - 1),
                _ if module.children.contains(segment) => current.push(segment.clone()),
                _ => match module.imports.get(segment) {
                    Some(import) if import[0] != *segment => {
                        return self.resolve(&current, import);
                    }
                    _ => break,
                },
            }
        }
        current
    }

    fn graph(&self) -> Graph {
        let mut graph = Graph::new();
        for (name, module) in &self.0 {
            // A name by itself is a local one, or comes from a `use` that is counted already.
            for path in module.paths.iter().filter(|path| path.len() > 1) {
                let target = self.resolve(name, path);
                if let Some(fork) = name.iter().zip(&target).position(|(a, b)| a != b) {
                    let imported = graph.entry(name[..=fork].to_vec()).or_default();
                    imported.insert(target[..=fork].to_vec());
                }
            }
        }
        graph
    }

    /// Each set of siblings that all reach each other, as `crate::parent::{a, b}`.
    fn circles(&self) -> Vec<String> {
        let graph = self.graph();
        let mut circles = BTreeSet::new();
        for name in graph.keys() {
            let mut members = reached_from(name, &graph);
            members.retain(|member| reached_from(member, &graph).contains(name));

            let depth = name.len() - 1;
            let members: Vec<&str> = members.iter().map(|it| it[depth].as_str()).collect();
            if !members.is_empty() {
                let parent = name[..depth].join("::");
                circles.insert(format!("{parent}::{{{}}}", members.join(", ")));
            }
        }
        circles.into_iter().collect()
    }
}

fn reached_from<'a>(start: &'a Name, graph: &'a Graph) -> BTreeSet<&'a Name> {
    let mut reached = BTreeSet::new();
    let mut unvisited = vec![start];
    while let Some(name) = unvisited.pop() {
        let imported = graph.get(name).into_iter().flatten();
        unvisited.extend(imported.filter(|it| reached.insert(*it)));
    }
    reached
}

fn source_on_disk(name: &[String]) -> String {
    let mut path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    path.extend(&name[1..]);
    let files = [
        path.with_extension("rs"),
        path.join("mod.rs"),
        path.join("lib.rs"),
    ];
    fs::read_to_string(files.iter().find(|file| file.is_file()).unwrap()).unwrap()
}

#[test]
fn no_siblings_import_each_other_in_a_circle() {
    let workban = Crate::read(source_on_disk);
    assert!(workban.0.len() > 300, "{} modules", workban.0.len());
    assert_eq!(workban.circles(), [""; 0]);
}

#[test]
fn a_circle_is_found_in_every_spelling_and_nothing_else_is_taken_for_one() {
    let circles_with = |source: &str| {
        let source_of = |name: &[String]| match name.join("::").as_str() {
            "crate" => "mod a; mod b; mod c; pub use self::a::A; struct Parent;".to_owned(),
            "crate::a" => "use super::b::B;".to_owned(),
            "crate::b" => "use crate::c::{self, C};".to_owned(),
            "crate::c" => "mod inner;".to_owned(),
            _ => source.to_owned(),
        };
        Crate::read(source_of).circles()
    };

    for source in [
        "use crate::a::A;",
        "use super::super::{a::*, Parent};",
        "use crate::A as Reexported;",
        "fn f() { crate::a::f() }",
        "fn f(_: Vec<crate::A>) {}",
        r#"fn f() { format!("{}", crate::a::NAME); }"#,
    ] {
        assert_eq!(circles_with(source), ["crate::{a, b, c}"], "{source}");
    }
    for source in [
        "use crate::Parent; use super::C;",
        "use other::a::A;",
        "#[cfg(test)] mod tests { use crate::a::A; }",
    ] {
        assert!(circles_with(source).is_empty(), "{source}");
    }
}
