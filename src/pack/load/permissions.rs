//! Reads the permissions in a pack's settings.

use super::json_file::{JsonFile, member};
use super::offer::{LeftOut, Offer, note};
use crate::base::error::Result;
use crate::pack::layout::SETTINGS_FILE;
use crate::pack::{Files, Item, Kind, Permissions};

const KEY: &str = "permissions";
const LISTS: [&str; 3] = ["allow", "ask", "deny"];

pub fn find<'f>(files: &'f Files, left_out: &mut LeftOut) -> Option<Offer<'f>> {
    files.get(SETTINGS_FILE)?;
    let permissions = read(files, left_out).transpose()?;
    let name = Kind::Permissions.name().to_owned();
    Some(Offer::new(
        name,
        SETTINGS_FILE,
        permissions.map(Item::Permissions),
    ))
}

fn read(files: &Files, left_out: &mut LeftOut) -> Result<Option<Permissions>> {
    let file = JsonFile::parse(files, SETTINGS_FILE)?;
    let mut leave_out = |key: &str| {
        let reason =
            "of the settings, a pack brings only `allow`, `ask` and `deny` in `permissions`";
        left_out.push(note(&format!("{SETTINGS_FILE}: {key}"), reason));
    };
    for setting in file.members(&file.json.root, "the top level")? {
        if !matches!(setting.name.as_str(), KEY | "$schema") {
            leave_out(setting.name.as_str());
        }
    }

    let Some(object) = member(&file.json.root, KEY) else {
        return Ok(None);
    };
    for setting in file.members(object, "`permissions`")? {
        if !LISTS.contains(&setting.name.as_str()) {
            leave_out(&format!("{KEY}.{}", setting.name.as_str()));
        }
    }

    let list = |key| -> Result<Vec<String>> {
        let mut rules = file.strings_at(object, key)?;
        let mut seen = std::collections::HashSet::new();
        rules.retain(|rule| seen.insert(rule.clone()));
        Ok(rules)
    };
    let (allow, ask, deny) = (list("allow")?, list("ask")?, list("deny")?);
    let is_empty = allow.is_empty() && ask.is_empty() && deny.is_empty();
    Ok((!is_empty).then_some(Permissions { allow, ask, deny }))
}
