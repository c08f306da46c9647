//! Finds the items that are one Markdown file: rules, subagents and commands.

use std::collections::HashSet;

use super::manifest::{Manifest, Places};
use super::offer::{LeftOut, Offer, files_in, note, refusal};
use crate::base::error::Result;
use crate::pack::{Document, File, Files, Item, Kind, Prompt, Rule, layout};

/// How one kind of these is stored.
struct Form {
    kind: Kind,
    /// The endings that are no part of a name. The first that fits counts.
    suffixes: &'static [&'static str],
    /// A further folder, in which only the files with the first ending are items.
    other_folder: Option<&'static str>,
    item: fn(Prompt) -> Item,
}

const RULES: Form = Form {
    kind: Kind::Rule,
    suffixes: &[".instructions.md", ".mdc", ".md"],
    other_folder: Some("instructions/"),
    item: |prompt| Item::Rule(Rule::new(prompt)),
};
const SUBAGENTS: Form = Form {
    kind: Kind::Subagent,
    suffixes: &[".agent.md", ".md"],
    other_folder: None,
    item: Item::Subagent,
};
const COMMANDS: Form = Form {
    kind: Kind::Command,
    suffixes: &[".prompt.md", ".md"],
    other_folder: Some("prompts/"),
    item: Item::Command,
};

pub fn find<'f>(files: &'f Files, manifest: &Manifest, left_out: &mut LeftOut) -> Vec<Offer<'f>> {
    let mut offers = RULES.find(files, manifest.rules.as_ref(), left_out);
    offers.extend(SUBAGENTS.find(files, manifest.agents.as_ref(), left_out));
    offers.extend(COMMANDS.find(files, manifest.commands.as_ref(), left_out));
    offers
}

/// Returns a Markdown file that is text, or refuses it.
pub fn document(path: &str, file: &File) -> Result<Document> {
    file.content.text().map_err(|it| refusal(path, &it))?;
    Ok(Document::new(file.content.clone()))
}

impl Form {
    fn find<'f>(
        &self,
        files: &'f Files,
        named: Option<&Places>,
        left_out: &mut LeftOut,
    ) -> Vec<Offer<'f>> {
        let usual = format!("{}/", self.kind.name());
        // Each file's path, with the end of it that gives the name.
        let mut candidates: Vec<(&str, &str)> = Vec::new();
        let in_folder = |folder: &str| {
            let length = folder.len();
            files_in(files, folder).map(move |(path, _)| (path, &path[length..]))
        };

        if let Some(places) = named {
            for place in places {
                match files.get_key_value(place) {
                    Some((path, _)) => candidates.push((path, layout::file_name(path))),
                    // All Markdown of the pack would be items, its skills' too.
                    None if place.is_empty() => {
                        let at_root = in_folder("").filter(|(path, _)| !path.contains('/'));
                        candidates.extend(at_root.filter(|(path, _)| layout::is_markdown(path)));
                    }
                    None => candidates.extend(in_folder(place)),
                }
            }
            let mut seen = HashSet::new();
            candidates.retain(|(path, _)| seen.insert(*path));
            let replaced = in_folder(&usual).filter(|(path, _)| !seen.contains(path));
            let reason = format!("the manifest lists other {}", self.kind.name());
            left_out.extend(replaced.map(|(path, _)| note(path, &reason)));
        } else {
            candidates.extend(in_folder(&usual));
            let others = self.other_folder.into_iter().flat_map(in_folder);
            let is_item = |path| layout::without_suffix(path, self.suffixes[0]).is_some();
            candidates.extend(others.filter(|(path, _)| is_item(path)));
        }

        let mut offers = Vec::new();
        for (path, end) in candidates {
            match self.name(end) {
                Ok(name) => offers.push(self.offer(name, path, &files[path])),
                Err(_) if layout::is_placeholder(path) => {}
                Err(reason) => left_out.push(note(path, reason)),
            }
        }
        offers
    }

    /// Returns the name of the item whose path ends so, or why the file is no item.
    fn name<'p>(&self, end: &'p str) -> Result<&'p str, &'static str> {
        let file_name = layout::file_name(end);
        // `rules/agents.md` is a rule about agents, and `rules/AGENTS.md` is about that folder.
        let is_in_capitals = file_name.bytes().take(2).all(|it| it.is_ascii_uppercase());
        if end.split('/').any(layout::is_settings)
            || (is_in_capitals && layout::is_instruction_file(end))
        {
            return Err(layout::ACTED_ON);
        }

        let mut suffixes = self.suffixes.iter();
        let name = suffixes.find_map(|suffix| layout::without_suffix(end, suffix));
        let stem = file_name.split('.').next().unwrap_or_default();
        // `commands/readme.md` writes one, and `readme.instructions.md` says how.
        let is_readme = stem == "README"
            || (self.kind != Kind::Command && file_name.eq_ignore_ascii_case("readme.md"));
        match name {
            None => Err("it is no Markdown file"),
            Some(_) if is_readme || (is_in_capitals && layout::is_licence(file_name)) => {
                Err("it is written for people")
            }
            Some(name) => Ok(name),
        }
    }

    fn offer<'f>(&self, name: &str, path: &'f str, file: &File) -> Offer<'f> {
        let item = document(path, file).map(|document| {
            (self.item)(Prompt {
                name: name.to_owned(),
                path: path.to_owned(),
                document,
            })
        });
        Offer::new(format!("{}/{name}", self.kind.name()), path, item)
    }
}
