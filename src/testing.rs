//! What the library's tests share.

#[path = "../tests/cli/skip.rs"]
mod skip;

use std::fs;
use std::time::Duration;

use jiff::Timestamp;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

pub use self::skip::skip;
use crate::agent::Agent;
use crate::base::config;
use crate::base::env::Env;
use crate::base::repo::Repo;
use crate::reconcile::policy::Versions;
use crate::reconcile::{self, InitRequest, Mode, Report, Scope, Terms};
use crate::wanted::{Pending, Wanted};

pub const WRITE: Mode = Mode::Write {
    now: Timestamp::UNIX_EPOCH,
    run_lock_timeout: Duration::ZERO,
};

/// A temporary home with an empty repo, and an environment that knows nothing else.
pub struct Sandbox {
    pub repo: Repo,
    pub env: Env,
    _home: TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let git_dir = home.path().join("shop/.git");
        for folder in ["objects", "refs"] {
            fs::create_dir_all(git_dir.join(folder)).unwrap();
        }
        fs::write(git_dir.join("HEAD"), "ref: refs/heads/main\n").unwrap();
        let repo = Repo::containing(&home.path().join("shop")).unwrap();

        let variables = [
            ("HOME", ""),
            ("USERPROFILE", ""),
            ("XDG_CONFIG_HOME", "config"),
            ("XDG_DATA_HOME", "data"),
        ]
        .map(|(name, folder)| (name.into(), home.path().join(folder).into()));
        Self {
            env: Env::new(repo.root.clone(), variables.into()),
            repo,
            _home: home,
        }
    }

    /// The repo's scope under `config`.
    pub fn scope(&self, config: Option<&config::Config>) -> Scope {
        Wanted::in_repo(&self.repo, config, &Pending::default(), &self.env).scope
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::write(self.repo.root.join(path), text).unwrap();
    }

    pub fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.repo.root.join(path)).ok()
    }
}

/// Installs the parts of `agents` for the project "shop".
pub fn init<'s>(scope: &'s Scope, agents: &[Agent]) -> Report<'s> {
    let specs = agents.iter().flat_map(|agent| agent.adapter().parts());
    let request = InitRequest {
        parts: specs.map(|spec| spec.name.to_owned()).collect(),
        skipped: &[],
        applies_modules: false,
        edit_config: &|_| Ok(Some("project = \"shop\"\n".to_owned())),
    };
    let versions = Versions::without_server();
    let terms = Terms::new(&versions, false, &|_| Ok(false));
    reconcile::init(scope, &request, &terms, WRITE).unwrap()
}

/// Makes a property test try the same `cases` inputs on every run.
///
/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` turn it into a long search.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Generates one of `samples` with a few cuts, repeats, odd characters and pieces of the others.
pub fn mutations(samples: Vec<String>) -> impl Strategy<Value = String> {
    const CHARACTERS: &str = "'\"`$\\(){}[]<>|&;#*?~!@%=,.:/-+ \t\r\n\0\u{feff}é😀ꙮ0";
    let characters: Vec<char> = CHARACTERS.chars().collect();
    let edit = (
        0..4,
        any::<[Index; 3]>(),
        select(samples.clone()),
        select(characters),
    );

    (select(samples), prop::collection::vec(edit, 0..6)).prop_map(|(mut text, edits)| {
        for (kind, [start, length, extent], other, character) in edits {
            let start = offset_in(&text, start);
            let end = text.floor_char_boundary(start + length.index(24));
            match kind {
                0 => text.replace_range(start..end, ""),
                1 => text.insert_str(start, &text[start..end].repeat(1 + extent.index(40))),
                2 => text.replace_range(start..end, &other[offset_in(&other, extent)..]),
                _ => text.insert(start, character),
            }
        }
        text
    })
}

fn offset_in(text: &str, index: Index) -> usize {
    text.floor_char_boundary(index.index(text.len() + 1))
}
