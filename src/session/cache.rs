//! The guard's cache of a server's answer, which lasts 20 seconds.
//!
//! A client's sandbox may give commands another `TMPDIR` than hooks have, so a task command cannot
//! always delete an entry. It changes a random epoch in the git directory instead, and an entry
//! counts only if it holds the current epoch.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::base::config::Config;
use crate::base::crypto;
use crate::base::env::Env;
use crate::base::fs::Access;
use crate::base::repo::Repo;
use crate::base::state_dir::StateDir;
use crate::board::Address;

const LIFETIME: SignedDuration = SignedDuration::from_secs(20);
const EPOCH_FILE: &str = "epoch";

/// Why the guard last allowed a write. A deny is never cached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cached {
    #[serde(rename = "Running")]
    TaskRunning,
    Outage,
}

/// The answer, when it was given, and the epoch at that time.
#[derive(Serialize, Deserialize)]
struct Entry(Cached, Timestamp, String);

/// The cache entry of one repo, server and session.
pub struct GuardCache {
    folder: PathBuf,
    file_name: String,
    state_dir: StateDir,
    /// This is read before the server is asked, so that a change meanwhile voids the answer.
    epoch: String,
}

impl GuardCache {
    /// Returns `None` for the local board, which is cheap enough to read each time.
    pub fn of(env: &Env, repo: &Repo, config: &Config, session: &str) -> Option<Self> {
        config.server.as_ref()?;
        let clone = repo.common_dir.display();
        let key = format!("{clone}\n{}\n{session}", Address::of(config).key());
        Some(Self::open(&env.temp_dir(), repo.state_dir(), &key))
    }

    fn open(temp_dir: &Path, state_dir: StateDir, key: &str) -> Self {
        Self {
            folder: temp_dir.join("workban"),
            file_name: crypto::sha256(key)[..32].to_owned(),
            epoch: state_dir.read_note(EPOCH_FILE).unwrap_or_default(),
            state_dir,
        }
    }

    pub fn lookup(&self, now: Timestamp) -> Option<Cached> {
        let json = crate::base::fs::read_text(&self.trusted_path()?).ok()??;
        let Entry(cached, stored_at, epoch) = serde_json::from_str(&json).ok()?;

        let age = now.duration_since(stored_at);
        let is_fresh = !age.is_negative() && age < LIFETIME;
        (is_fresh && epoch == self.epoch).then_some(cached)
    }

    /// Stores an answer. A failure only means that the server is asked again.
    pub fn store(&self, cached: Cached, now: Timestamp) {
        let _ = crate::base::fs::create_private_dir(&self.folder);
        let Some(path) = self.trusted_path() else {
            return;
        };
        let entry = Entry(cached, now, self.epoch.clone());
        let json = serde_json::to_string(&entry).expect("an entry has no map");
        let _ = overwrite(&path, &json, Access::Private);
    }

    /// Voids the entries of every session of this repo.
    pub fn forget(&self) {
        if let Some(path) = self.trusted_path() {
            let _ = fs::remove_file(path);
        }
        if let Ok(path) = self.state_dir.prepare_file(EPOCH_FILE)
            && let Ok(epoch) = crypto::random_hex()
        {
            let _ = overwrite(&path, &epoch, Access::Keep);
        }
    }

    /// Returns the entry's path, unless another user could have put a file there.
    fn trusted_path(&self) -> Option<PathBuf> {
        let metadata = fs::symlink_metadata(&self.folder).ok()?;
        if !metadata.is_dir() {
            return None;
        }
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;

            let is_ours = metadata.uid() == rustix::process::geteuid().as_raw();
            let others_can_write = metadata.mode() & 0o022 != 0;
            if !is_ours || others_can_write {
                return None;
            }
        }
        Some(self.folder.join(&self.file_name))
    }
}

fn overwrite(path: &Path, content: &str, access: Access) -> io::Result<()> {
    let mut file = crate::base::fs::no_follow(access)
        .create(true)
        .truncate(true)
        .open(path)?;
    file.write_all(content.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_holds_for_20_seconds_one_key_and_one_epoch() {
        let [git_dir, temp, sandbox_temp] = [(); 3].map(|()| tempfile::tempdir().unwrap());
        let cache =
            |temp: &Path, key| GuardCache::open(temp, StateDir::in_git_dir(git_dir.path()), key);
        let second = |second| Timestamp::from_second(second).unwrap();
        cache(temp.path(), "s1").store(Cached::TaskRunning, second(100));
        let found =
            [99, 100, 119, 120].map(|at| cache(temp.path(), "s1").lookup(second(at)).is_some());
        assert_eq!(found, [false, true, true, false]);
        assert_eq!(cache(temp.path(), "s2").lookup(second(100)), None);

        let asking = cache(temp.path(), "s1");
        cache(sandbox_temp.path(), "s1").forget();
        asking.store(Cached::TaskRunning, second(100));
        assert_eq!(cache(temp.path(), "s1").lookup(second(100)), None);
    }

    #[cfg(unix)]
    #[test]
    fn a_folder_that_others_can_write_is_not_used() {
        let temp = tempfile::tempdir().unwrap();
        let cache = GuardCache::open(temp.path(), StateDir::in_git_dir(temp.path()), "s1");
        cache.store(Cached::Outage, Timestamp::UNIX_EPOCH);
        assert_eq!(cache.lookup(Timestamp::UNIX_EPOCH), Some(Cached::Outage));
        fs::set_permissions(
            &cache.folder,
            std::os::unix::fs::PermissionsExt::from_mode(0o777),
        )
        .unwrap();
        assert_eq!(cache.lookup(Timestamp::UNIX_EPOCH), None);
    }
}
