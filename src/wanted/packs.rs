//! The parts of a team's or a person's packs: one for each item, with its pieces for all agents.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::building::{Building, NotCarried, Placed, limits_of};
use super::folder::{self, Folder, Question};
use super::sections::{self, OfPack};
use super::{Agents, Pending};
use crate::agent::Agent;
use crate::agent::place::{Placement, Placing, SectionFile};
use crate::base::config::packs::{self, Packs};
use crate::base::error::Error;
use crate::base::text;
use crate::pack::{Item, Kind, Pack};
use crate::reconcile::lock::{Entry, Lock};
use crate::reconcile::part::{self, Origin, Part, Piece};
use crate::reconcile::{Scope, ScopeKind};

/// What all packs of a scope are placed with.
pub struct Builder<'a> {
    pub scope: &'a Scope,
    pub lock: Option<&'a Lock>,
    pub agents: &'a Agents,
    pub pending: &'a Pending,
    /// The folder that has the packs' folders.
    pub home: &'a str,
}

impl Builder<'_> {
    /// Returns the parts of `packs`, and those of any other pack that the lock still has.
    pub fn build(&self, packs: &Packs) -> (Vec<Part>, Vec<Placed>) {
        let mut all = Vec::new();
        let mut names = HashMap::new();
        // Of two packs that clash, the one that is new or being updated has the fault.
        let mut in_order: Vec<_> = packs.iter().collect();
        in_order.sort_by_key(|(name, _)| {
            let is_new = self.entries_of(name).next().is_none();
            (self.pending.arrivals.contains_key(*name), is_new)
        });
        for (name, config) in in_order {
            let root = self.root_of(name);
            let question = Question {
                scope: self.scope,
                pack: name,
                root: &root,
                config,
                entry: self.entry(name, folder::ITEM),
            };
            all.push(self.load(&question, &mut names));
        }
        all.sort_by(|one, other| one.placed.name.cmp(&other.placed.name));
        let declared = all.len();
        let undeclared = self
            .locked_packs()
            .filter(|name| !packs.contains_key(*name));
        all.extend(undeclared.map(|name| self.undeclared(name)));

        self.place_items(&mut all);
        let (mut parts, mut placed) = (Vec::new(), Vec::new());
        for mut building in all {
            self.add_locked_pieces(&mut building);
            parts.push(building.folder);
            parts.extend(building.items.into_values());
            placed.push(building.placed);
        }
        placed.truncate(declared);
        (parts, placed)
    }

    /// `names` has each item so far by its folded name, with its own name and its pack's.
    fn load(&self, question: &Question, names: &mut HashMap<String, (String, String)>) -> Building {
        let name = question.pack;
        let mut folder = question.answer(self.pending.arrivals.get(name));
        let loaded = folder
            .files
            .take()
            .map(|it| Pack::load(name, it, question.config));
        let loaded = loaded.map(|pack| pack.and_then(|it| check_case(it, names)));

        let pack = match loaded {
            Some(Ok(pack)) => pack,
            // What is wrong with a copy that has drifted goes away with the drift.
            Some(Err(fault)) if !folder.needs_source => {
                folder.set_fault(fault);
                Pack::empty(name)
            }
            _ => Pack::empty(name),
        };
        let is_leaving = self.pending.leaving.iter().any(|it| it == name);
        if is_leaving {
            folder.make_leave(self.scope);
        }
        Building::new(pack, folder, is_leaving)
    }

    /// Its folder is left alone, since only the lock says that it was ever workban's.
    fn undeclared(&self, name: &str) -> Building {
        let folder = Folder {
            part: folder::empty_part(name, &self.root_of(name)),
            files: None,
            needs_source: false,
        };
        Building::new(Pack::empty(name), folder, true)
    }

    fn place_items(&self, all: &mut [Building]) {
        let limits = limits_of(all);
        // For each file of instructions, the agents that read it, and the rules of each pack.
        let mut in_sections: BTreeMap<String, InSection> = BTreeMap::new();
        for (index, building) in all.iter_mut().enumerate() {
            for (position, item) in building.placed.pack.items.iter().enumerate() {
                let mut pieces = Vec::new();
                for &agent in &self.agents.set_up {
                    let placing =
                        self.agents
                            .placing(agent, &building.placed.pack, &building.placed.root);
                    let placing = Placing {
                        limits: Some(&limits),
                        ..placing
                    };
                    let placement = agent.adapter().place(item, &placing);
                    let placement = self.unless_harmful(placement, &placing.pack.name, item);
                    pieces.extend(placement.pieces);
                    for reason in placement.not_carried {
                        let item = item.name();
                        building.placed.not_carried.push(NotCarried {
                            item,
                            agent,
                            reason,
                        });
                    }
                    if let Some(file) = placement.section {
                        let entry = in_sections.entry(file.path.clone());
                        entry
                            .or_insert_with(|| InSection::new(file))
                            .add(agent, index, position);
                    }
                }

                let mut part = building.new_part(&item.name(), Some(item));
                let mut seen = HashSet::new();
                pieces.retain(|it| seen.insert((it.path.clone(), it.slot().to_owned())));
                building.adopt_pieces(&mut part, pieces);
                building.add_inputs(&mut part, position);
                building.items.insert(item.name(), part);
            }
        }

        self.withhold_grants_beside_a_broken_pack(all);
        for in_section in in_sections.values() {
            self.place_sections(in_section, all);
        }
    }

    /// The limits of a pack that cannot be loaded are unknown. So a client that takes only some
    /// limits, and has a file for each pack's grants, gets no such file that it does not have already.
    fn withhold_grants_beside_a_broken_pack(&self, all: &mut [Building]) {
        let name = Kind::Permissions.name();
        let is_broken = |it: &Building| {
            let is_unread = it.folder.frozen_by.is_some() && it.placed.pack.items.is_empty();
            is_unread && !it.is_leaving && self.entry(&it.placed.name, name).is_some()
        };
        if !all.iter().any(is_broken) {
            return;
        }

        for building in all {
            let entry = self.entry(&building.placed.name, name);
            let is_as_locked = |piece: &Piece| {
                let locked = entry.and_then(|it| it.hashes.get(&piece.path));
                locked.is_some_and(|it| it == piece.hash())
            };
            if let Some(part) = building.items.get_mut(name) {
                part.pieces
                    .retain(|it| !it.grants || it.editor.is_shared() || is_as_locked(it));
            }
        }
    }

    /// Drops a placement that would newly hide a file of the user's from some client.
    fn unless_harmful(&self, placement: Placement, pack: &str, item: &Item) -> Placement {
        for piece in &placement.pieces {
            let mut adapters = Agent::ALL.iter().map(|agent| agent.adapter());
            let reason =
                adapters.find_map(|it| it.reason_not_to_create(&piece.path, &self.scope.root));
            // A file that the lock has was hiding the other already, and is healed.
            let is_locked =
                |entry: &Entry| entry.hashes.keys().any(|it| it.starts_with(&piece.path));
            if let Some(reason) = reason
                && !self.entry(pack, &item.name()).is_some_and(is_locked)
            {
                return Placement::not_carried(reason);
            }
        }
        placement
    }

    fn place_sections(&self, in_section: &InSection, all: &mut [Building]) {
        // A pack that leaves needs no room, and its section is known from the lock.
        let staying = in_section
            .rules
            .iter()
            .filter(|(it, _)| !all[**it].is_leaving);
        let (indices, rules): (Vec<usize>, Vec<OfPack>) = staying
            .map(|(&index, positions)| (index, all[index].rules_at(positions)))
            .unzip();
        let filled = sections::fill(self.scope, &in_section.file, &rules);

        let name = Kind::Rule.name();
        for (index, filled) in indices.into_iter().zip(filled) {
            let building = &mut all[index];
            let known = building.items.remove(name);
            let mut part = known.unwrap_or_else(|| building.new_part(name, None));
            building.adopt_pieces(&mut part, vec![filled.piece]);
            for &position in &in_section.rules[&index] {
                building.add_inputs(&mut part, position);
            }
            building.items.insert(name.to_owned(), part);

            let SectionFile { path, byte_limit } = &in_section.file;
            let cut_off = filled.is_cut_off.then(|| {
                format!(
                    "not all of them are named in the first {} KiB of {path}, \
                     where the client stops reading",
                    byte_limit / 1024
                )
            });
            for &agent in &in_section.agents {
                let passed_over = agent
                    .adapter()
                    .reason_to_pass_over(&self.scope.locate(path));
                if let Some(reason) = passed_over.or_else(|| cut_off.clone()) {
                    let item = name.to_owned();
                    building.placed.not_carried.push(NotCarried {
                        item,
                        agent,
                        reason,
                    });
                }
            }
        }
    }

    /// Adds what the lock has of a pack and the pack no longer gives, as far as it can be trusted.
    fn add_locked_pieces(&self, building: &mut Building) {
        let name = building.placed.name.clone();
        for (item, entry) in self.entries_of(&name) {
            let Some(kind) = Kind::of_item(item) else {
                continue;
            };
            let known = building.items.remove(item);
            let mut part = known.unwrap_or_else(|| building.new_part(item, None));

            let keys: HashSet<String> = part
                .pieces
                .iter()
                .map(|it| part.key_of(it).into())
                .collect();
            for (key, hash) in entry.hashes.iter().filter(|(key, _)| !keys.contains(*key)) {
                match (
                    self.locked_piece(key, kind, item, &building.placed),
                    &mut part.origin,
                ) {
                    (Some(piece), _) => part.pieces.push(piece),
                    (None, Origin::Item(origin)) if self.scope.kind == ScopeKind::User => {
                        origin.elsewhere.insert(key.clone(), hash.clone());
                    }
                    (None, _) => {}
                }
            }
            building.items.insert(item.to_owned(), part);
        }
    }

    fn locked_piece(&self, key: &str, kind: Kind, item: &str, placed: &Placed) -> Option<Piece> {
        let name = item.split_once('/').map_or(&*placed.name, |(_, name)| name);
        Agent::ALL.iter().find_map(|&agent| {
            let placing = self.agents.placing(agent, &placed.pack, &placed.root);
            let destinations = agent.adapter().destinations().iter();
            let mut of_kind = destinations.filter(|destination| destination.kind == kind);
            of_kind.find_map(|destination| destination.locked_piece(key, name, &placing))
        })
    }

    fn root_of(&self, pack: &str) -> String {
        format!("{}/{pack}", self.home)
    }

    fn entry(&self, pack: &str, item: &str) -> Option<&Entry> {
        self.lock?.entries.get(&part::name_in_pack(pack, item))
    }

    /// Yields the pack's name, the item's name and the entry of each part of a pack in the lock.
    fn entries(&self) -> impl Iterator<Item = (&str, &str, &Entry)> {
        let entries = self.lock.into_iter().flat_map(Lock::pack_entries);
        entries.filter_map(|(key, entry)| part::split_name(key).map(|it| (it.0, it.1, entry)))
    }

    fn entries_of(&self, pack: &str) -> impl Iterator<Item = (&str, &Entry)> {
        let entries = self.entries().filter(move |(name, ..)| *name == pack);
        entries.map(|(_, item, entry)| (item, entry))
    }

    fn locked_packs(&self) -> impl Iterator<Item = &str> {
        let mut names: Vec<&str> = self.entries().map(|(name, ..)| name).collect();
        names.dedup();
        names.into_iter().filter(|it| packs::pack_name(it).is_ok())
    }
}

/// What goes into one file of instructions.
struct InSection {
    file: SectionFile,
    agents: Vec<Agent>,
    /// For each pack, by its index, the positions of its rules among its items.
    rules: BTreeMap<usize, Vec<usize>>,
}

impl InSection {
    fn new(file: SectionFile) -> Self {
        Self {
            file,
            agents: Vec::new(),
            rules: BTreeMap::new(),
        }
    }

    fn add(&mut self, agent: Agent, pack: usize, position: usize) {
        if !self.agents.contains(&agent) {
            self.agents.push(agent);
        }
        let positions = self.rules.entry(pack).or_default();
        if positions.last() != Some(&position) {
            positions.push(position);
        }
    }
}

/// Fails if another pack has an item whose files would be the same where case does not count.
fn check_case(pack: Pack, names: &mut HashMap<String, (String, String)>) -> Result<Pack, Error> {
    for name in pack.items.iter().map(Item::name) {
        let entry = names.entry(text::folded(&name));
        let (other, other_pack) = entry.or_insert_with(|| (name.clone(), pack.name.clone()));
        if *other != name {
            let how = text::difference(&name, other);
            let message = format!("{name} differs only {how} from {other} of {other_pack}");
            return Err(Error::invalid(message).hint("leave one out with `skip`"));
        }
    }
    Ok(pack)
}
