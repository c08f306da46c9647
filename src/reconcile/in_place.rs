//! What this user has last had in place of the packs' pieces.
//!
//! A sandboxed agent can edit a pack, the config, the lock and the git directory, and the repair
//! runs outside the sandbox. So this record is in the user's own data directory, and it knows a
//! piece by the real path of its file. It alone tells a repair from something new.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::crypto;
use crate::base::error::{IoContext, Result};
use crate::base::fs::{self, Access};

const FOLDER: &str = "in-place";
/// The part of a hash that is kept. Finding another text with the same is out of reach.
const HASH_LENGTH: usize = 32;
const LOCK_TIMEOUT: Duration = Duration::from_millis(400);

/// The hash of what each place has last held. A place is known by a hash too, so each line is short.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InPlace(BTreeMap<Place, String>);

/// One slot of one file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(String);

impl Place {
    pub fn new(real: &Path, slot: &str) -> Self {
        let name = [real.as_os_str().as_encoded_bytes(), slot.as_bytes()].join(&0);
        Self(short(&crypto::sha256(name)).to_owned())
    }
}

/// Returns the record's file for the scope whose lock is at `lock_file`.
pub fn file_for(lock_file: &Path, data_dir: &Path) -> PathBuf {
    data_dir.join(FOLDER).join(Place::new(lock_file, "").0)
}

impl InPlace {
    /// A record that cannot be read vouches for nothing.
    pub fn read(file: &Path) -> Self {
        let text = fs::read_text(file).ok().flatten().unwrap_or_default();
        let lines = text.lines().filter_map(|line| line.split_once(' '));
        Self(
            lines
                .map(|(place, hash)| (Place(place.into()), hash.into()))
                .collect(),
        )
    }

    pub fn write(&self, file: &Path) -> Result<()> {
        if self.0.is_empty() {
            fs::if_present(std::fs::remove_file(file)).cannot("remove", file)?;
            return Ok(());
        }

        let folder = file.parent().unwrap_or(file);
        fs::create_private_dir(folder).cannot("create", folder)?;
        let lines = self
            .0
            .iter()
            .flat_map(|(place, hash)| [&place.0, " ", hash, "\n"]);
        let _turn = fs::lock(&folder.join("lock"), LOCK_TIMEOUT)?;
        fs::write_atomic(file, lines.collect::<String>().as_bytes(), Access::Private)
    }

    pub fn knows(&self, place: &Place) -> bool {
        self.0.contains_key(place)
    }

    pub fn has(&self, place: &Place, hash: &str) -> bool {
        self.0.get(place).is_some_and(|known| known == short(hash))
    }

    pub fn note(&mut self, place: Place, hash: &str) {
        self.0.insert(place, short(hash).to_owned());
    }

    /// Takes over what `earlier` says of `place`, unless something has been noted for it.
    pub fn keep_from(&mut self, earlier: &Self, place: Place) {
        if let Some(hash) = earlier.0.get(&place) {
            self.0.entry(place).or_insert_with(|| hash.clone());
        }
    }
}

fn short(hash: &str) -> &str {
    &hash[hash.len() - HASH_LENGTH..]
}
