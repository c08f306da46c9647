//! Finds the skills: each outermost folder with a `SKILL.md`, or the pack as a whole.
//!
//! A `SKILL.md` further down stays a file of the skill, whose text may refer to it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::manifest::Manifest;
use super::offer::{LeftOut, Offer, files_in, note};
use super::prompts::document;
use crate::base::config::packs::Selection;
use crate::pack::layout::{self, SKILL_FILE};
use crate::pack::{File, Files, Item, Kind, Skill};

const USUAL_FOLDER: &str = "skills/";

pub fn in_folders<'f>(
    files: &'f Files,
    manifest: &Manifest,
    left_out: &mut LeftOut,
) -> Vec<Offer<'f>> {
    let mut places = BTreeSet::from([USUAL_FOLDER]);
    for place in manifest.skills.iter().flatten() {
        if !files.contains_key(place) || layout::is_skill_file(place) {
            places.insert(folder_of(place));
        } else {
            left_out.push(note(place, "a skill is a folder with a SKILL.md"));
        }
    }

    let mut skill_files = BTreeMap::new();
    for place in places {
        let found = outermost(files, place);
        if !place.is_empty() {
            note_strays(files, place, &found, left_out);
        }
        skill_files.extend(found);
    }

    // A repo of nothing but skills may have them at its top.
    let at_top: Vec<&str> = files
        .keys()
        .map(String::as_str)
        .filter(|it| is_at_top(it))
        .collect();
    if skill_files.is_empty() && manifest.file.is_none() && file_at_root(files).is_none() {
        skill_files.extend(at_top.into_iter().map(|path| (folder_of(path), path)));
    } else if !skill_files.is_empty() || file_at_root(files).is_none() {
        let others = at_top
            .into_iter()
            .filter(|it| !skill_files.contains_key(folder_of(it)));
        left_out.extend(others.map(|path| note(path, "the pack has its skills elsewhere")));
    }

    let offer = |(folder, path): (&str, &'f str)| {
        let name = layout::file_name(folder.trim_end_matches('/'));
        offer(
            name,
            path,
            &files_in(files, folder).collect::<Vec<_>>(),
            files,
        )
    };
    skill_files.into_iter().map(offer).collect()
}

/// Whether this is the `SKILL.md` of a folder at the pack's root that has no other meaning.
pub fn is_at_top(path: &str) -> bool {
    path.split_once('/').is_some_and(|(folder, name)| {
        name.eq_ignore_ascii_case(SKILL_FILE)
            && !folder.starts_with('.')
            && Kind::of_item(folder).is_none()
    })
}

pub fn file_at_root(files: &Files) -> Option<&str> {
    let mut paths = files.keys().map(String::as_str);
    paths.find(|path| path.eq_ignore_ascii_case(SKILL_FILE))
}

/// Returns the skill that is made of all files which belong to none of the `others`.
pub fn at_root<'f>(
    files: &'f Files,
    path: &'f str,
    pack: Option<&str>,
    others: &[Offer],
    selection: &Selection,
) -> Offer<'f> {
    let taken: HashSet<&str> = others.iter().flat_map(|it| &it.paths).copied().collect();
    let is_own = |path: &str| {
        let top = path.split('/').next().unwrap_or(path);
        // At the root, such files belong to the repo and not to the skill.
        let is_repos = layout::is_acted_on(top) || layout::is_plugin_settings(top);
        !is_repos && !taken.contains(path) && !path.starts_with(USUAL_FOLDER)
    };
    let own: Vec<_> = files_in(files, "").filter(|it| is_own(it.0)).collect();

    let own_name = document(path, &files[path]).ok();
    let own_name = own_name.and_then(|it| it.front_matter().string("name"));
    let name = own_name.as_deref().filter(|it| !it.is_empty()).or(pack);
    let mut offer = offer(name.unwrap_or_default(), path, &own, files);
    // Where its name is not known, it may be the one that is wanted.
    offer.is_chosen = name.is_none() || selection.includes(&offer.name);
    offer
}

/// Returns the folder of a file, with a slash at its end, or a folder itself.
fn folder_of(path: &str) -> &str {
    &path[..path.len() - layout::file_name(path).len()]
}

/// Returns the folders of the skills in `place`, each with its `SKILL.md`.
fn outermost<'f>(files: &'f Files, place: &str) -> BTreeMap<&'f str, &'f str> {
    let mut found: BTreeMap<&str, &str> = files_in(files, place)
        .filter(|(path, _)| layout::is_skill_file(path) && path.contains('/'))
        .filter(|(path, _)| !path[place.len()..].split('/').any(layout::is_settings))
        .map(|(path, _)| (folder_of(path), path))
        .collect();

    // What lies in a folder sorts right after it.
    let mut outer: Option<&str> = None;
    found.retain(|folder, _| {
        let is_nested = outer.is_some_and(|outer| folder.starts_with(outer));
        if !is_nested {
            outer = Some(folder);
        }
        !is_nested
    });
    found
}

/// Notes each file in `place` that is in no skill, or the outermost folder of it without one.
fn note_strays(files: &Files, place: &str, skills: &BTreeMap<&str, &str>, left_out: &mut LeftOut) {
    let has_skill = |folder: &str| {
        let next = skills.range(folder..).next();
        next.is_some_and(|(skill, _)| skill.starts_with(folder))
    };
    let mut strays = BTreeSet::new();
    for (path, _) in files_in(files, place) {
        let before = skills.range(..=path).next_back();
        if before.is_some_and(|(skill, _)| path.starts_with(skill)) || layout::is_placeholder(path)
        {
            continue;
        }
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..=end]);
        let folder = folders.find(|it| it.len() > place.len() && !has_skill(it));
        strays.insert(folder.unwrap_or(path));
    }
    let reason = "a skill is a folder with a SKILL.md";
    left_out.extend(strays.into_iter().map(|it| note(it, reason)));
}

/// Makes a skill of the files `own`. `path` is that of its `SKILL.md`.
fn offer<'f>(name: &str, path: &'f str, own: &[(&'f str, &File)], files: &Files) -> Offer<'f> {
    let folder = folder_of(path);
    let references = references_named_like_instructions(own);
    let mut skill = Files::new();
    let mut paths = vec![path];
    let mut left_out = LeftOut::new();
    for &(own_path, file) in own.iter().filter(|it| it.0 != path) {
        let inner = &own_path[folder.len()..];
        let is_settings = |name| layout::is_settings(name) || layout::is_plugin_settings(name);
        let is_instructions =
            layout::is_instruction_file(inner) && !references.contains(&layout::file_name(inner));
        if is_instructions || inner.split('/').any(is_settings) {
            left_out.push(note(own_path, layout::ACTED_ON));
        } else {
            skill.insert(inner.to_owned(), file.clone());
            paths.push(own_path);
        }
    }
    // The clients know only this spelling.
    skill.insert(SKILL_FILE.to_owned(), files[path].clone());

    let item = document(path, &files[path]).map(|_| {
        Item::Skill(Skill {
            name: name.to_owned(),
            files: skill,
        })
    });
    Offer {
        paths,
        left_out,
        ..Offer::new(format!("{}/{name}", Kind::Skill.name()), path, item)
    }
}

/// Returns the names like `agents.md`, in lower case, to which its `SKILL.md` refers.
///
/// Such a page is about its subject, and the skill would be incomplete without it.
fn references_named_like_instructions(own: &[(&str, &File)]) -> Vec<&'static str> {
    let mut names = Vec::new();
    for (path, _) in own {
        let mut known = layout::INSTRUCTION_FILES.into_iter();
        names.extend(known.find(|name| layout::file_name(path) == *name));
    }
    names.sort_unstable();
    names.dedup();

    let pages = own.iter().filter(|(path, _)| layout::is_skill_file(path));
    let texts = pages.filter_map(|(_, file)| file.content.as_text());
    names.retain(|name| texts.clone().any(|text| text.contains(name)));
    names
}
