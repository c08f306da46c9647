//! What the runs of a pack's hooks tell each other. It is kept where no sandboxed agent can write.
//!
//! Each file has only the latest notes of all sessions, so none ever needs pruning. If one cannot be
//! kept, a hook runs twice or a text is repeated, which is better than neither.

use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

use crate::base::config::packs;
use crate::base::env::Env;
use crate::base::{crypto, fs};

const FOLDER: &str = "pack-runs";
const MAX_NOTES: usize = 256;
const KEY_LENGTH: usize = 16;
const LOCK_TIMEOUT: Duration = Duration::from_millis(500);

/// The hash of a key, and a text.
type Note = (String, String);

pub struct Notes {
    folder: Option<PathBuf>,
}

impl Notes {
    pub fn of(pack: &str, env: &Env) -> Self {
        let names = env.data_dir().ok().zip(packs::pack_name(pack).ok());
        let folder = names.map(|(data, pack)| data.join(FOLDER).join(pack));
        Self { folder }
    }

    /// Whether `entry` is the first that is called for this occurrence of `event`.
    ///
    /// Equal events can follow each other, so each entry counts its calls, and the one ahead runs.
    pub fn claim(&self, event: &str, entry: &str) -> bool {
        let key = hash(event);
        let is_ahead = self.update("claims", |notes| {
            let count = |entry: &str| {
                notes
                    .iter()
                    .filter(|it| it.0 == key && it.1 == entry)
                    .count()
            };
            let own = count(entry);
            let mut callers = notes.iter().filter(|it| it.0 == key);
            let is_ahead = callers.all(|it| count(&it.1) <= own);
            notes.push((key, entry.to_owned()));
            is_ahead
        });
        is_ahead.unwrap_or(true)
    }

    /// Whether this is the first time that `key` is asked about.
    pub fn is_news(&self, key: &str) -> bool {
        let note = (hash(key), String::new());
        let is_news = self.update("told", |notes| {
            let is_news = !notes.contains(&note);
            notes.extend(is_news.then_some(note));
            is_news
        });
        is_news.unwrap_or(true)
    }

    /// Keeps a text for later, and returns whether it could.
    pub fn defer(&self, key: &str, text: &str) -> bool {
        let note = (hash(key), text.to_owned());
        self.update("deferred", |notes| notes.push(note)).is_some()
    }

    pub fn take_deferred(&self, key: &str) -> Vec<String> {
        let key = hash(key);
        let taken = self.update("deferred", |notes| {
            let taken = notes.extract_if(.., |it| it.0 == key);
            taken.map(|(_, text)| text).collect()
        });
        taken.unwrap_or_default()
    }

    /// `change` either adds notes or removes some.
    fn update<T>(&self, name: &str, change: impl FnOnce(&mut Vec<Note>) -> T) -> Option<T> {
        let folder = self.folder.as_ref()?;
        fs::create_private_dir(folder).ok()?;
        let mut file = fs::lock(&folder.join(name), LOCK_TIMEOUT).ok()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;

        let mut notes: Vec<Note> = serde_json::from_slice(&bytes).unwrap_or_default();
        let count = notes.len();
        let result = change(&mut notes);
        if notes.len() != count {
            let latest = &notes[notes.len().saturating_sub(MAX_NOTES)..];
            let bytes = serde_json::to_vec(latest).ok()?;
            file.rewind().and_then(|()| file.write_all(&bytes)).ok()?;
            file.set_len(bytes.len() as u64).ok()?;
        }
        Some(result)
    }
}

fn hash(key: &str) -> String {
    crypto::sha256(key)[..KEY_LENGTH].to_owned()
}
