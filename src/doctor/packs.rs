//! Whether the packs' hooks and servers would run.

use std::collections::BTreeSet;

use regex_lite::Regex;

use super::scopes::Scopes;
use crate::base::env::Env;
use crate::base::finding::Finding;
use crate::base::{fs, text};
use crate::pack::Kind;
use crate::pack::pin::Pin;
use crate::reconcile::plan::Plan;
use crate::reconcile::{ScopeKind, part};

/// The pack and the digest in a call of `hook run` or `pack serve`, as a line or as a list of words.
const CALL: &str = r"\b(?:hook\W+run|pack\W+serve)\W+([\w-]+)\W+([0-9a-f]{32})\b";

/// Checks each digest that stands in a client's file, as the entry itself would.
pub fn check(scopes: Scopes, env: &Env) -> Option<Finding> {
    let mut packs = BTreeSet::new();
    let (mut faults, mut fixes) = (BTreeSet::new(), BTreeSet::new());
    let mut warning = None;
    for plan in scopes.plans() {
        let is_global = plan.scope.kind == ScopeKind::User;
        for (name, digest) in pins_in(plan) {
            let pin = Pin {
                name: &name,
                digest: &digest,
                is_global,
            };
            let opened = pin.open(&plan.scope.root, env);
            warning = warning.or_else(|| opened.as_ref().ok()?.fault_of_line_endings());
            if let Err(cause) = opened {
                faults.insert(format!(
                    "the hooks of `{name}` and the servers in its folder do not run, because {}",
                    cause.message
                ));
                match kept_starter(plan, &name) {
                    Some(part) => {
                        let sync = plan.scope.command("sync");
                        fixes.insert(format!("take {part} out of `keep`, and run `{sync}`"));
                    }
                    None => fixes.extend(cause.hints),
                }
            }
            packs.insert((name, is_global));
        }
    }

    if !faults.is_empty() {
        let joined = |texts: BTreeSet<String>| Vec::from_iter(texts).join("; ");
        return Some(Finding::fail(joined(faults), joined(fixes)));
    }
    // A script with CRLF line endings is only a warning, since perhaps no hook or server uses it.
    if let Some(warning) = warning {
        return Some(Finding::from(&warning).at_most_a_warning());
    }
    let count = text::count(packs.len(), "pack");
    let message = format!("the scripts of {count} are those that the entries were written for");
    (!packs.is_empty()).then(|| Finding::ok(message))
}

/// Returns a part of `pack` whose digest `sync` leaves as it is.
fn kept_starter<'p>(plan: &'p Plan, pack: &str) -> Option<&'p String> {
    let is_of_pack = |name: &str| part::split_name(name).is_some_and(|it| it.0 == pack);
    plan.scope
        .keep
        .iter()
        .find(|it| is_of_pack(it) && starts_something(it))
}

fn starts_something(part: &str) -> bool {
    let kind = part::split_name(part).and_then(|(_, item)| Kind::of_item(item));
    matches!(kind, Some(Kind::Hooks | Kind::Server))
}

/// Returns each name and digest in the files that have the packs' hooks and servers.
fn pins_in(plan: &Plan) -> BTreeSet<(String, String)> {
    let parts = plan
        .scope
        .parts
        .iter()
        .filter(|it| starts_something(&it.name));
    let paths: BTreeSet<&String> = parts.flat_map(|it| &it.pieces).map(|it| &it.path).collect();

    let call = Regex::new(CALL).expect("the expression is valid");
    let mut pins = BTreeSet::new();
    for path in paths {
        if let Ok(Some(text)) = fs::read_text(&plan.scope.locate(path)) {
            let found = call.captures_iter(&text);
            pins.extend(found.map(|it| (it[1].to_owned(), it[2].to_owned())));
        }
    }
    pins
}
