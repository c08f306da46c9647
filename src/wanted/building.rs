//! One pack on its way from items to parts, and what is known of it afterwards.

use std::collections::BTreeMap;

use super::folder::Folder;
use super::sections::OfPack;
use super::{PACKS_VERSION, effects};
use crate::agent::Agent;
use crate::agent::place::variables;
use crate::base::error::Error;
use crate::pack::{self, Item, Kind, Pack, Permissions, layout};
use crate::reconcile::part::{self, Freeze, Input, ItemOrigin, Origin, Part, Piece, Wish};

/// A pack that the config names, and what has become of it.
pub struct Placed {
    pub name: String,
    /// Its folder.
    pub root: String,
    /// It has no items if it cannot be loaded.
    pub pack: Pack,
    pub fault: Option<Error>,
    /// Whether its copy has to be fetched again.
    pub needs_source: bool,
    pub not_carried: Vec<NotCarried>,
}

/// An item, or some of one, that an agent does not get.
pub struct NotCarried {
    pub item: String,
    pub agent: Agent,
    pub reason: String,
}

/// One pack while its parts are being made.
pub struct Building {
    pub placed: Placed,
    /// That of its folder, and that of each item by the item's name.
    pub folder: Part,
    pub items: BTreeMap<String, Part>,
    pub is_leaving: bool,
}

impl Building {
    pub fn new(pack: Pack, folder: Folder, is_leaving: bool) -> Self {
        let placed = Placed {
            name: pack.name.clone(),
            root: folder.part.path.clone(),
            pack,
            fault: folder.part.folder().and_then(|it| it.fault.clone()),
            needs_source: folder.needs_source,
            not_carried: Vec::new(),
        };
        Self {
            placed,
            folder: folder.part,
            items: BTreeMap::new(),
            is_leaving,
        }
    }

    /// A section, and what only the lock has, have no `item`.
    pub fn new_part(&self, name: &str, item: Option<&Item>) -> Part {
        let origin = Origin::Item(ItemOrigin {
            is_rule: Kind::of_item(name) == Some(Kind::Rule),
            restrains: matches!(Kind::of_item(name), Some(Kind::Hooks | Kind::Permissions)),
            effects: item.map(effects::of).unwrap_or_default(),
            needs_pack: item
                .is_some_and(|it| it.kind() == Kind::Server && pack::can_run_scripts(it)),
            // The sections share their room, and a grant needs every pack's exceptions to it.
            depends_on_others: [Kind::Rule, Kind::Permissions]
                .iter()
                .any(|it| it.name() == name),
            is_leaving: self.is_leaving,
            ..ItemOrigin::default()
        });
        let name = part::name_in_pack(&self.placed.name, name);
        let frozen_by: Option<Freeze> = self.folder.frozen_by.clone();
        Part {
            frozen_by,
            ..Part::of_pack(name, PACKS_VERSION, self.placed.root.clone(), origin)
        }
    }

    pub fn adopt_pieces(&self, part: &mut Part, pieces: Vec<Piece>) {
        if let (None, Some(first)) = (part.pieces.first(), pieces.first()) {
            part.path.clone_from(&first.path);
        }
        let wish = if self.is_leaving {
            Wish::Withdrawn
        } else {
            Wish::Wanted
        };
        part.pieces
            .extend(pieces.into_iter().map(|it| it.with_wish(wish)));
    }

    /// Notes that `part` is made of the files of the item at `position`.
    pub fn add_inputs(&self, part: &mut Part, position: usize) {
        let is_teams = self
            .folder
            .folder()
            .is_some_and(|it| !it.own_files.is_empty());
        let (true, Origin::Item(origin)) = (is_teams, &mut part.origin) else {
            return;
        };

        let Placed { pack, root, .. } = &self.placed;
        let paths = &pack.item_paths[position];
        let folder_length = paths[0].len() - layout::file_name(&paths[0]).len();
        for (index, path) in paths.iter().enumerate() {
            let copied_to = match &pack.items[position] {
                Item::Skill(skill) if index > 0 => {
                    Some(format!("/{}/{}", skill.name, &path[folder_length..]))
                }
                _ => None,
            };
            let path = format!("{root}/{path}");
            origin.inputs.push(Input { path, copied_to });
        }
    }

    pub fn rules_at(&self, positions: &[usize]) -> OfPack<'_> {
        let rule = |&position: &usize| match &self.placed.pack.items[position] {
            Item::Rule(rule) => Some(rule),
            _ => None,
        };
        OfPack {
            pack: &self.placed.name,
            root: &self.placed.root,
            rules: positions.iter().filter_map(rule).collect(),
        }
    }
}

/// Returns the `ask` and `deny` rules of all packs that stay.
pub fn limits_of(all: &[Building]) -> Permissions {
    let mut limits = Permissions::default();
    for pack in all
        .iter()
        .filter(|it| !it.is_leaving)
        .map(|it| &it.placed.pack)
    {
        let plain = |rule: &String| variables::with_plain_tool_names(rule, pack).into_owned();
        for item in &pack.items {
            if let Item::Permissions(permissions) = item {
                limits.ask.extend(permissions.ask.iter().map(plain));
                limits.deny.extend(permissions.deny.iter().map(plain));
            }
        }
    }
    limits
}
