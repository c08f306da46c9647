//! What a command hands to the programs that it starts: a directory, variables and input.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::host::Machine;
use super::name_map::NameMap;
use super::partial_text::Text;

/// The variable that holds the path of the running script, in every language.
pub const OWN_PATH: &str = "BASH_SOURCE";
const DEFAULT_TEMP_DIR: &str = "/tmp";
/// Of a longer value, only the size goes into a checksum.
const MAX_HASHED_BYTES: usize = 256;

/// The surroundings of a running shell, program or script.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Process {
    pub cwd: Text,
    pub variables: Variables,
    /// What is left to read, or `None` if the command supplies no input.
    pub stdin: Option<Text>,
}

impl Process {
    /// The value of a variable that the command set, or else inherits from `machine`.
    pub fn variable(&self, name: &str, machine: &dyn Machine) -> Option<Text> {
        if let Some(values) = self.variables.get(name) {
            return values.first().cloned();
        }
        if let Some(value) = machine.variable(name) {
            return Some(value.into());
        }

        // The command's environment may have these although the hook's does not.
        let first_set = |names: [&str; 2]| names.iter().find_map(|name| machine.variable(name));
        let value = match name {
            "TMPDIR" | "TEMP" | "TMP" => first_set(["TMPDIR", "TEMP"]).unwrap_or(DEFAULT_TEMP_DIR),
            "HOME" | "USERPROFILE" => first_set(["HOME", "USERPROFILE"])?,
            _ => return None,
        };
        Some(value.into())
    }

    pub fn home(&self, machine: &dyn Machine) -> Text {
        self.variable("HOME", machine).unwrap_or_else(Text::unknown)
    }

    pub fn temp_dir(&self, machine: &dyn Machine) -> Text {
        match self.variable("TMPDIR", machine) {
            Some(directory) if !directory.is_empty() => directory,
            _ => DEFAULT_TEMP_DIR.into(),
        }
    }
}

/// The variables that the command itself set. Clones share those that neither has changed.
///
/// Each holds a list, as a shell's arrays do. An empty list is a variable that was unset.
#[derive(Clone, Debug, Default)]
pub struct Variables {
    values: NameMap<Vec<Text>>,
    /// Made of the hashes of all variables, so that most unequal sets are told apart at once.
    checksum: u64,
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&[Text]> {
        self.values.get(name).map(Vec::as_slice)
    }

    pub fn count(&self) -> usize {
        self.values.count()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.values.names()
    }

    /// The names of the variables that are not the same in `other`.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let mut names = Vec::new();
        for name in self.values.unshared_names(&other.values) {
            if self.get(name) != other.get(name) {
                names.push(name.to_owned());
            }
        }
        names
    }

    pub fn set(&mut self, name: &str, value: impl Into<Text>) {
        self.set_list(name, vec![value.into()]);
    }

    pub fn set_list(&mut self, name: &str, values: Vec<Text>) {
        self.forget(name);

        self.checksum ^= hash_of(name, &values);
        self.values.insert(name, values);
    }

    /// Forgets that the command set `name`, so that it is inherited again.
    pub fn forget(&mut self, name: &str) {
        let Some(values) = self.values.get(name) else {
            return;
        };

        self.checksum ^= hash_of(name, values);
        self.values.remove(name);
    }
}

impl PartialEq for Variables {
    fn eq(&self, other: &Self) -> bool {
        self.checksum == other.checksum && self.differences(other).is_empty()
    }
}

impl Eq for Variables {}

/// Only a bounded part of the values is read, since they may be long and grow in a loop.
fn hash_of(name: &str, values: &[Text]) -> u64 {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    values.len().hash(&mut hasher);

    if let Some(last) = values.last() {
        last.size().hash(&mut hasher);
        if last.size() <= MAX_HASHED_BYTES {
            last.known().hash(&mut hasher);
        }
    }
    hasher.finish()
}
