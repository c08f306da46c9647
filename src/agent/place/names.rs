//! The names of items, in the forms that clients accept.

use crate::base::crypto;
use crate::pack::{Item, Kind, Pack, Prompt};

/// Codex and Copilot CLI drop a skill with a longer name.
const MAX_LENGTH: usize = 64;
const HASH_LENGTH: usize = 8;

/// Returns the name of an item from a subfolder for a client that reads no subfolders.
pub fn flat(name: &str) -> String {
    name.replace('/', "-")
}

/// Returns a name that every client accepts: a few ASCII letters, digits, `-` and `_`.
pub fn identifier(name: &str) -> String {
    let plain = name.replace(|it: char| !it.is_ascii_alphanumeric() && it != '_', "-");
    let plain = plain.trim_start_matches(['-', '_']);
    if name.is_ascii() && (1..=MAX_LENGTH).contains(&plain.len()) {
        return plain.to_owned();
    }

    // The hash tells names apart that differ only in what is lost.
    let start = &plain[..plain.len().min(MAX_LENGTH - HASH_LENGTH - 1)];
    let hashed = format!("{start}-{}", &crypto::sha256(name)[..HASH_LENGTH]);
    hashed.trim_start_matches('-').to_owned()
}

/// Fails if one of the pack's skills has the command's flat name.
pub fn check_no_skill(command: &Prompt, pack: &Pack) -> Result<(), String> {
    let is_rival = |item: &&Item| match item {
        Item::Skill(skill) => are_alike(&skill.name, &command.name),
        _ => false,
    };
    refuse(pack.items.iter().find(is_rival))
}

/// Fails if an earlier subagent or command, as `kind` says, has the same flat name.
pub fn check_first(prompt: &Prompt, kind: Kind, pack: &Pack) -> Result<(), String> {
    let first_alike = pack.items.iter().find_map(|item| match item {
        Item::Subagent(other) | Item::Command(other)
            if item.kind() == kind && are_alike(&other.name, &prompt.name) =>
        {
            Some((item, other))
        }
        _ => None,
    });
    let rival = first_alike.filter(|(_, other)| other.name != prompt.name);
    refuse(rival.map(|(item, _)| item))
}

fn refuse(rival: Option<&Item>) -> Result<(), String> {
    match rival.map(Item::name) {
        Some(rival) => Err(format!(
            "{rival} has the same name in this client; rename one of them"
        )),
        None => Ok(()),
    }
}

fn are_alike(one: &str, other: &str) -> bool {
    let folded = |byte: u8| match byte {
        b'/' => b'-',
        _ => byte.to_ascii_lowercase(),
    };
    one.len() == other.len() && one.bytes().map(folded).eq(other.bytes().map(folded))
}

#[cfg(test)]
mod tests {
    use super::identifier;

    #[test]
    fn an_identifier_is_short_plain_and_its_own() {
        assert_eq!(identifier("team_Review-2"), "team_Review-2");
        assert_eq!(identifier("_git/commit all"), "git-commit-all");

        let long = "n".repeat(70);
        let names = ["审查", "测试", "...", &long, &format!("{long}x")].map(identifier);
        for (index, name) in names.iter().enumerate() {
            assert!(name.len() <= 64 && name.is_ascii(), "{name}");
            assert!(name.starts_with(char::is_alphanumeric), "{name}");
            assert!(!names[..index].contains(name), "{name}");
        }
    }
}
