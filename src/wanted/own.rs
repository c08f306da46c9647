//! workban's own parts: what the built-in packs become for each agent.

use super::{Agents, sections};
use crate::agent::Agent;
use crate::agent::place::{self, Destination, PartSpec, Placing};
use crate::base::config::{Module, Modules};
use crate::base::fs;
use crate::pack::{Item, Kind, Pack, built_in};
use crate::reconcile::lock::Lock;
use crate::reconcile::part::{Origin, Part, Piece, Wish};
use crate::reconcile::{Scope, ScopeKind};

/// The hashes of the files and sections that earlier releases wrote, as their locks have them.
const RELEASED: &[&str] = &[
    // The rule of 0.1.0 and of 0.2.0.
    "sha256:cb77947c06e2fcb648a4b523c7ae1fe278b3346f96b6d248e615a8b8eedd789b",
    "sha256:8fe67ea0633aaf1aeb0cb3afc096979103ece79e03ec0d4d925f5149613fdebc",
    // The skill of 0.1.0 and of 0.2.0.
    "sha256:180eb3beb57a25eecb578491abe67ae594ef00f71d48c30141530f614500f844",
    "sha256:a53e560833db034b2a21295740e4c5b9e17b1c2c78e9413a59dda5187dc47d8b",
    // The section of 0.1.0 and of 0.2.0.
    "sha256:a20932497095c47654dc35df8f6f96f70c85d8337c594b3621e77b35c50617ae",
    "sha256:18a57679095353b2cdd5c1cd0ea41ea154c717108d2c6a1f234e8fcfd34be3c4",
    // Codex's rules, Copilot CLI's hooks and Gemini CLI's policy.
    "sha256:ce261e5d1d529188912a16fc7fb07eca14d2a45276cb54e50eaa3b4e0850acc3",
    "sha256:6943f34fb8f1cbfd67bbc86335513b0469af086c84e6d60de6b92bc57833c316",
    "sha256:7d74670fd0b331c5f9e319abf74da29a1cd0f287f5518d5ed114ef0cd0b79988",
];

/// Yields the name of every part.
pub fn names() -> impl Iterator<Item = &'static str> {
    let specs = Agent::ALL.iter().flat_map(|agent| agent.adapter().parts());
    specs.map(|spec| spec.name)
}

/// Yields the name and the path of each part that a repo can have for `agent`.
pub fn paths_in_repo(agent: Agent) -> impl Iterator<Item = (&'static str, String)> {
    agent.adapter().parts().iter().filter_map(|spec| {
        let path = spec.destination.path(ScopeKind::Repo, built_in::NAME)?;
        Some((spec.name, path))
    })
}

/// Returns the agents for which a repo's lock has some part.
pub fn agents_in(lock: &Lock) -> Vec<Agent> {
    let is_locked = |spec: &PartSpec| lock.entries.contains_key(spec.name);
    let mut agents = Agent::ALL.to_vec();
    agents.retain(|agent| agent.adapter().parts().iter().any(is_locked));
    agents
}

/// Gives the scope every part that it can have for `chosen`, with the content that `modules` bring.
///
/// The packs of the other modules are placed too, so that the plan knows what to take out.
pub fn add_parts(
    scope: &mut Scope,
    modules: &Modules,
    chosen: &[Agent],
    agents: &Agents,
    lock: Option<&Lock>,
) {
    scope.known_names = names().map(str::to_owned).collect();
    scope.released = RELEASED;

    let pack = built_in::of(modules);
    let off = Module::ALL.into_iter().filter(|it| !modules.has(*it));
    let off: Vec<(Module, Pack)> = off.map(|it| (it, built_in::of_module(it))).collect();

    for &agent in chosen {
        let placing = agents.placing(agent, &pack, "");
        for spec in agent.adapter().parts() {
            let Some(mut part) = wanted_part(agent, spec, &placing) else {
                continue;
            };
            for (module, pack) in &off {
                let pieces = place_all(agent, spec.destination, &Placing { pack, ..placing });
                withdraw(&mut part, *module, pieces);
            }
            if let Some(lock) = lock
                && spec.destination.kind == Kind::Skill
            {
                add_locked_files(&mut part, lock);
            }
            scope.parts.push(part);
        }
    }
}

/// Returns `None` if the part has no place in the scope.
fn wanted_part(agent: Agent, spec: &PartSpec, placing: &Placing) -> Option<Part> {
    // In the user scope, workban's rule would be loaded in every repo.
    if placing.scope == ScopeKind::User && spec.destination.kind == Kind::Rule {
        return None;
    }
    let path = placing.path(spec.destination, built_in::NAME)?;
    let usual_path = spec.destination.path(placing.scope, built_in::NAME)?;
    let lock_key = match placing.moved_dir {
        Some(moved) if path != usual_path => format!("{}@{}", spec.name, moved.to),
        _ => spec.name.to_owned(),
    };

    Some(Part {
        name: spec.name.to_owned(),
        lock_key,
        version: spec.version.clone(),
        origin: Origin::Own {
            agent: agent.name(),
        },
        path,
        pieces: place_all(agent, spec.destination, placing),
        permission: spec.permission,
        without: Vec::new(),
        frozen_by: None,
    })
}

/// Returns the pieces that the pack's items have at `destination`.
fn place_all(agent: Agent, destination: &Destination, placing: &Placing) -> Vec<Piece> {
    let kind = destination.kind;
    let mut pieces = Vec::new();
    for item in placing.pack.items.iter().filter(|it| it.kind() == kind) {
        let placement = agent.adapter().place(item, placing);
        pieces.extend(placement.pieces);
        if let (Some(file), Item::Rule(rule)) = (placement.section, item) {
            pieces.push(sections::own(file, rule));
        }
    }

    // Hooks may have two parts, as in a client that runs its handlers through a plugin.
    if kind == Kind::Hooks {
        let path = placing.path(destination, built_in::NAME);
        pieces.retain(|piece| Some(&piece.path) == path.as_ref());
    }
    pieces
}

/// Tells `part` of the `pieces` that a module would bring, which is off.
fn withdraw(part: &mut Part, module: Module, pieces: Vec<Piece>) {
    let is_wanted_anyway = |piece: &Piece| {
        let mut wanted = part.wanted_pieces();
        wanted.any(|it| it.path == piece.path && it.hash() == piece.hash())
    };
    if !pieces.iter().all(is_wanted_anyway) {
        part.without.push(module.name().to_owned());
    }
    for piece in pieces {
        // The hooks of all modules share one piece, which the core keeps wanted. Its editor takes
        // out each of workban's handlers that the piece does not have.
        if part.pieces.iter().all(|other| other.path != piece.path) {
            part.pieces.push(piece.with_wish(Wish::Withdrawn));
        }
    }
}

/// Adds the files that the lock has in the skill's folder, and that this release does not ship.
fn add_locked_files(part: &mut Part, lock: &Lock) {
    let Some(entry) = lock.entries.get(&part.lock_key) else {
        return;
    };
    for path in entry.hashes.keys() {
        let is_known = part.pieces.iter().any(|piece| piece.path == *path);
        let below = path
            .strip_prefix(&part.path)
            .and_then(|it| it.strip_prefix('/'));
        if !is_known && below.is_some_and(|it| it.split('/').all(fs::is_plain_name)) {
            let piece = place::whole_file(path.clone(), "".into(), false);
            part.pieces.push(piece.with_wish(Wish::Leftover));
        }
    }
}
