//! Turns a pack's files into its items.
//!
//! A `Survey` lists all that the files offer, with the help of `manifest`, `prompts`, `skills`,
//! `hooks`, `servers` and `permissions`. Only what the config chooses of that is judged.

mod hidden_text;
mod hooks;
mod json_file;
mod manifest;
mod names;
pub(super) mod offer;
mod permissions;
mod prompts;
pub(super) mod scripts;
pub(super) mod servers;
mod skills;
pub(super) mod survey;
#[cfg(test)]
mod tests;

use std::cell::LazyCell;
use std::sync::OnceLock;

use self::survey::Survey;
use super::{Files, Pack, layout};
use crate::base::config::packs::{PackConfig, Selection};
use crate::base::error::{Problem, Result};

/// No item has such a file as its text, but a skill can have the model read one.
const OTHER_MARKDOWN_ENDINGS: [&str; 2] = [".markdown", ".mdx"];

impl Pack {
    /// Finds the items that `config` chooses. An error names the file by its path in the pack.
    pub fn load(name: &str, files: Files, config: &PackConfig) -> Result<Self> {
        let survey = Survey::of(&files, Some(name), &config.selection)?;
        let unmatched_patterns = unmatched_patterns(&survey, &config.selection);
        check(&survey, config)?;

        let (mut items, mut item_paths) = (Vec::new(), Vec::new());
        let mut left_out = survey.left_out;
        let mut subagents = names::Subagents::default();
        for offer in survey.offers.into_iter().filter(|it| it.is_chosen) {
            let item = offer.item?;
            match subagents.add(&item) {
                Ok(()) => {
                    let others = offer.paths.into_iter().filter(|it| *it != offer.path);
                    let paths = [offer.path].into_iter().chain(others);
                    item_paths.push(paths.map(str::to_owned).collect());
                    items.push(item);
                }
                Err(reason) => left_out.push(offer::note(&offer.name, &reason)),
            }
            left_out.extend(offer.left_out);
        }
        Ok(Self {
            name: name.to_owned(),
            items,
            item_paths,
            left_out,
            files,
            unmatched_patterns,
            digest: OnceLock::new(),
        })
    }
}

/// Refuses what no single item can know to be wrong.
fn check(survey: &Survey, config: &PackConfig) -> Result<()> {
    names::check(survey.chosen())?;
    let mut runs_scripts = false;
    for (path, item) in survey.chosen_items() {
        scripts::check(item, path, survey.files)?;
        runs_scripts |= scripts::can_run_scripts(item);
    }

    // Few files have anything to find, so few packs need this.
    let kept = LazyCell::new(|| survey.kept_paths());
    for (path, file) in survey.files {
        let is_markdown = layout::is_markdown(path);
        let mut others = OTHER_MARKDOWN_ENDINGS.into_iter();
        if !is_markdown && !others.any(|it| layout::without_suffix(path, it).is_some()) {
            continue;
        }
        let bytes = file.content.bytes();
        if is_markdown && runs_scripts && bytes.starts_with(b"#!") && kept.contains(path.as_str()) {
            return Err(scripts::in_disguise(path, "it starts with `#!`"));
        }
        // No client finds the front matter of such a file, so a rule would lose its paths.
        if bytes.starts_with(b"---\r") && !bytes.contains(&b'\n') && kept.contains(path.as_str()) {
            let problem = Problem::new("its lines end with CR alone");
            return Err(offer::refusal(path, &problem).hint("save it with LF or CRLF"));
        }
        if !config.allows_hidden_text
            && let Some(problem) =
                hidden_text::find(bytes).or_else(|| hidden_text::find_escaped(&file.content))
            && kept.contains(path.as_str())
        {
            return Err(hidden_text::refusal(path, &problem));
        }
    }
    Ok(())
}

fn unmatched_patterns(survey: &Survey, selection: &Selection) -> Vec<String> {
    let patterns = selection.only.iter().chain(&selection.skip);
    patterns
        .filter(|pattern| !survey.offers.iter().any(|it| pattern.matches(&it.name)))
        .map(ToString::to_string)
        .collect()
}
