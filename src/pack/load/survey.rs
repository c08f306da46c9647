//! Lists all that a pack's files offer, and marks what is chosen.

use std::collections::{BTreeSet, HashSet};

use super::manifest::Manifest;
use super::offer::{LeftOut, Offer, files_in, note};
use super::{hooks, permissions, prompts, scripts, servers, skills};
use crate::base::config::packs::Selection;
use crate::base::error::Result;
use crate::pack::layout::{self, SKILL_FILE};
use crate::pack::{Files, Item, Kind};

const NOT_INSTALLED: &str = "workban does not install";
/// Files and folders at a pack's root that are no items, and what they hold.
const OTHER_COMPONENTS: [(&str, &str); 12] = [
    (".apm/", "packages in APM's layout"),
    (".app.json", "connections to hosted apps"),
    (".lsp.json", "language servers"),
    ("bin/", "programs on the PATH"),
    ("hooks.json", "hooks that are not in hooks/hooks.json"),
    (layout::EXTENSION_MANIFEST, "extensions"),
    (
        layout::OPEN_SERVERS_FILE,
        "servers that are not in .mcp.json",
    ),
    ("monitors/", "monitors"),
    ("output-styles/", "output styles"),
    ("policies/", "policies"),
    ("themes/", "themes"),
    ("workflows/", "workflows"),
];

pub struct Survey<'f> {
    pub files: &'f Files,
    pub manifest_path: Option<&'f str>,
    pub offers: Vec<Offer<'f>>,
    /// What belongs to no item, and is of use to no agent.
    pub left_out: LeftOut,
}

impl<'f> Survey<'f> {
    /// Fails only on the manifest. `pack` names a skill at the root that has no name of its own.
    pub fn of(files: &'f Files, pack: Option<&str>, selection: &Selection) -> Result<Self> {
        let mut left_out = LeftOut::new();
        // The copy of a part of a pack lacks files that its manifest names.
        let is_whole = selection.only.is_empty() && selection.skip.is_empty();
        let manifest = Manifest::read(files, is_whole, &mut left_out)?;

        let mut offers = skills::in_folders(files, &manifest, &mut left_out);
        let root_skill = skills::file_at_root(files);
        let has_root_skill =
            root_skill.is_some() && (offers.is_empty() || manifest.has_root_among_skills());
        // A skill's own `rules/` and `agents/` are text for it to read.
        let is_only_a_skill = has_root_skill && manifest.file.is_none();
        if !is_only_a_skill {
            offers.extend(prompts::find(files, &manifest, &mut left_out));
        }
        offers.extend(hooks::find(files, &manifest));
        offers.extend(servers::find(files, &manifest));
        offers.extend(permissions::find(files, &mut left_out));
        for offer in &mut offers {
            offer.is_chosen = is_chosen(&offer.name, selection);
        }

        match root_skill {
            Some(path) if has_root_skill => {
                offers.push(skills::at_root(files, path, pack, &offers, selection));
            }
            Some(path) => left_out.push(note(path, "the pack has its skills in folders")),
            None => {}
        }
        offers.sort_by_key(|offer| Kind::of_item(&offer.name).map(|kind| kind as u8));

        let mut survey = Self {
            files,
            manifest_path: manifest.file.as_ref().map(|it| it.path),
            offers,
            left_out,
        };
        if !is_only_a_skill {
            survey.note_other_components();
        }
        Ok(survey)
    }

    pub fn chosen(&self) -> impl Iterator<Item = &Offer<'f>> {
        self.offers.iter().filter(|offer| offer.is_chosen)
    }

    /// Returns each chosen item that can be read, with the file that defines it.
    pub fn chosen_items(&self) -> impl Iterator<Item = (&'f str, &Item)> {
        self.chosen()
            .filter_map(|offer| Some((offer.path, offer.item.as_ref().ok()?)))
    }

    /// Returns the paths of the files that a copy has.
    pub fn kept_paths(&self) -> HashSet<&'f str> {
        let items = self.chosen_items();
        let named: HashSet<String> = items
            .flat_map(|(_, item)| scripts::named_paths(item, self.files))
            .collect();

        let mut kept: HashSet<&str> = self.files.keys().map(String::as_str).collect();
        kept.retain(|path| !layout::is_acted_on(path) && !path.eq_ignore_ascii_case(SKILL_FILE));
        // Once the copy lacks the pack's real skills, it would take such a folder for one.
        kept.retain(|path| !skills::is_at_top(path) || named.contains(*path));
        for offer in self.offers.iter().filter(|offer| !offer.is_chosen) {
            // A hook's script may live in a skill, and need the rest of it.
            if offer.paths.iter().any(|path| named.contains(*path)) {
                kept.extend(offer.paths.first());
            } else {
                offer.paths.iter().for_each(|path| _ = kept.remove(path));
            }
        }
        kept.extend(self.chosen().flat_map(|offer| &offer.paths));
        kept.extend(self.manifest_path);
        kept.extend(
            files_in(self.files, "")
                .map(|it| it.0)
                .filter(|it| layout::is_licence(it)),
        );
        kept
    }

    fn note_other_components(&mut self) {
        for (name, held) in OTHER_COMPONENTS {
            let first = files_in(self.files, name).next();
            let is_there = first.is_some_and(|(path, _)| name.ends_with('/') || path == name);
            if is_there && !self.offers.iter().any(|it| it.paths.contains(&name)) {
                self.left_out
                    .push(note(name, &format!("{NOT_INSTALLED} {held}")));
            }
        }

        let folders = self.files.keys().filter_map(|path| path.split_once('/'));
        let capitalised: BTreeSet<&str> = folders
            .map(|(folder, _)| folder)
            .filter(|it| it.starts_with(char::is_uppercase))
            .filter(|it| Kind::of_item(&it.to_lowercase()).is_some())
            .collect();
        for folder in capitalised {
            let reason = format!("only `{}` in lower case is read", folder.to_lowercase());
            self.left_out.push(note(&format!("{folder}/"), &reason));
        }
    }
}

fn is_chosen(name: &str, selection: &Selection) -> bool {
    let names_a_server = |it: &glob::Pattern| it.as_str().starts_with(servers::UNREADABLE);
    selection.includes(name)
        || (name == servers::UNREADABLE && selection.only.iter().any(names_a_server))
}
