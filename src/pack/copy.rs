//! Decides which of a source's files go into a pack's folder.

use std::collections::{BTreeSet, HashSet};

use super::load::offer::{refusal, shown};
use super::load::survey::Survey;
use super::load::{scripts, servers};
use super::{Files, Item, Kind, layout};
use crate::base::config::packs::PackConfig;
use crate::base::error::{Problem, Result};

/// Returns the files without the items that `config` does not choose, and without whatever a
/// client or git would act on in the pack's folder. They load as the same items as `files` do.
#[expect(
    clippy::needless_pass_by_value,
    reason = "the source has served its purpose"
)]
pub fn copy(files: Files, config: &PackConfig) -> Result<Files> {
    let survey = Survey::of(&files, None, &config.selection)?;
    let kept = survey.kept_paths();
    check_scripts_are_kept(&survey, &kept)?;

    let mut copy = Files::new();
    for &path in &kept {
        let new_path = layout::out_of_clients_sight(path);
        if new_path != path && files.contains_key(&new_path) {
            let cause = format!("its copy would replace {}", shown(&new_path));
            return Err(refusal(path, &Problem::new(cause)));
        }
        copy.insert(new_path, files[path].clone());
    }

    let (chosen, shared_files) = servers_in_shared_files(&survey);
    for path in shared_files {
        if let Some(file) = copy.get_mut(&layout::out_of_clients_sight(path)) {
            file.content = servers::file_with_only(&files, path, &chosen)?.into();
        }
    }
    Ok(copy)
}

fn check_scripts_are_kept(survey: &Survey, kept: &HashSet<&str>) -> Result<()> {
    for (path, item) in survey.chosen_items() {
        for script in scripts::named_paths(item, survey.files) {
            let is_in_place =
                kept.contains(script.as_str()) && layout::out_of_clients_sight(&script) == script;
            if survey.files.contains_key(&script) && !is_in_place {
                let cause = format!(
                    "it names {}, which cannot be copied: {}",
                    shown(&script),
                    layout::ACTED_ON
                );
                return Err(refusal(path, &Problem::new(cause)));
            }
        }
    }
    Ok(())
}

/// Returns the names of the chosen servers, and the server files that also have others.
fn servers_in_shared_files<'s>(survey: &'s Survey) -> (HashSet<&'s str>, BTreeSet<&'s str>) {
    let name_of_server = |(_, item): (_, &'s Item)| match item {
        Item::Server(server) => Some(server.name.as_str()),
        _ => None,
    };
    let others = survey.offers.iter().filter(|offer| {
        !offer.is_chosen
            && Kind::of_item(&offer.name) == Some(Kind::Server)
            && offer.name != servers::UNREADABLE
            && Some(offer.path) != survey.manifest_path
    });
    (
        survey.chosen_items().filter_map(name_of_server).collect(),
        others.map(|offer| offer.path).collect(),
    )
}
