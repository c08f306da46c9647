//! Checks the names of items, which become file names and keys in the clients' files.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::offer::{Offer, refusal, shown};
use crate::base::error::{Problem, Result};
use crate::base::{fs, text};
use crate::pack::{Item, Kind};

/// This leaves room for what the clients' forms add, within the 255 bytes of a file's name.
const MAX_NAME_BYTES: usize = 200;

/// Refuses an item that cannot be read, or whose name cannot stand beside the others everywhere.
pub fn check<'o>(offers: impl Iterator<Item = &'o Offer<'o>>) -> Result<()> {
    let mut earlier: HashMap<String, &Offer> = HashMap::new();
    for offer in offers {
        let item = offer.item.as_ref().map_err(Clone::clone)?;
        let refuse = |path, cause: String| Err(refusal(path, &Problem::new(cause)));

        if let Some((_, name)) = offer.name.split_once('/') {
            let is_plain = match item.kind() {
                Kind::Skill | Kind::Server => is_portable(name),
                _ => name.split('/').all(is_portable),
            };
            if !is_plain || name.len() > MAX_NAME_BYTES {
                let cause = format!("`{}` is no plain file name on every platform", shown(name));
                return refuse(offer.path, cause);
            }
        }
        if let Item::Skill(skill) = item
            && let Some(inner) = skill
                .files
                .keys()
                .find(|it| !it.split('/').all(is_portable))
        {
            let cause = format!(
                "its file `{}` has no plain file name on every platform",
                shown(inner)
            );
            return refuse(offer.path, cause);
        }

        if let Some(other) = earlier.insert(text::folded(&offer.name), offer) {
            let (name, other_name) = (shown(&offer.name), shown(&other.name));
            let place = shown(other.path);
            let cause = if name == other_name {
                format!("there is another `{name}` in {place}")
            } else {
                let how = text::difference(&offer.name, &other.name);
                format!("`{name}` differs only {how} from `{other_name}` in {place}")
            };
            return refuse(offer.path, cause);
        }
    }
    Ok(())
}

/// The subagents so far, by the name under which a client knows each.
#[derive(Default)]
pub struct Subagents(HashMap<String, String>);

impl Subagents {
    /// Fails for one whose `name` is taken, since a client would keep only one of the two.
    pub fn add(&mut self, item: &Item) -> Result<(), String> {
        let Item::Subagent(prompt) = item else {
            return Ok(());
        };
        let declared = prompt.document.front_matter().string("name");
        let name = declared.filter(|it| !it.is_empty());
        match self.0.entry(name.unwrap_or_else(|| prompt.name.clone())) {
            Entry::Occupied(first) => Err(format!(
                "{} is also named `{}`; rename one of them",
                shown(first.get()),
                shown(first.key())
            )),
            Entry::Vacant(free) => {
                free.insert(item.name());
                Ok(())
            }
        }
    }
}

fn is_portable(name: &str) -> bool {
    let is_hidden = |character| {
        matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
            || matches!(character, '\u{e0000}'..='\u{e007f}')
    };
    fs::is_plain_name(name) && fs::is_name_on_windows(name) && !name.contains(is_hidden)
}
