//! Opens the pack that an entry names, if its files are those that the entry was written for.
//!
//! An agent can edit the config, the lock and `.git`, so none of them decides what runs.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Files, Hook, Item, Kind, Pack, Server, counts_for_digest, digest, folder, layout};
use crate::base::config::packs::{self, PackConfig, REPO_FOLDER, Selection, USER_FOLDER};
use crate::base::env::Env;
use crate::base::error::{Error, IoContext, Result};
use crate::base::repo::Repo;
use crate::base::{fs, text};

const MAX_SHOWN_BYTES: usize = 200;

/// What an entry in a client's file says about a pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pin<'a> {
    pub name: &'a str,
    pub digest: &'a str,
    /// Whether it is one of the user's own packs.
    pub is_global: bool,
}

/// A pack whose files have the digest of a [`Pin`].
pub struct Verified {
    pub name: String,
    pub folder: PathBuf,
    /// The very bytes that were hashed.
    files: Files,
}

impl Pin<'_> {
    /// Returns the pack's folder for a session that has started in `directory`.
    pub fn find(self, directory: &Path, env: &Env) -> Option<PathBuf> {
        let name = packs::pack_name(self.name).ok()?;
        if self.is_global {
            let folder = env.config_dir().ok()?.join(USER_FOLDER).join(name);
            return folder.exists().then_some(folder);
        }
        let mut folders = directory.ancestors().map(|above| {
            let folder = above.join(REPO_FOLDER).join(&name);
            folder.components().collect::<PathBuf>()
        });
        folders.find(|folder| folder.exists())
    }

    /// Reads and checks the pack. An error is worded to follow "because".
    pub fn open(self, directory: &Path, env: &Env) -> Result<Verified> {
        let sync = self.sync_command();
        let Some(folder) = self.find(directory, env) else {
            let error = Error::refused("its folder is missing");
            return Err(error.hint(format!("restore it, and run `{sync}`")));
        };
        let files = folder::read(&folder, &counts_for_digest).map_err(|cause| {
            let error = Error::refused(format!("it cannot be read: {}", cause.message));
            error.hint(format!("mend that, and run `{sync}`"))
        })?;

        let found = digest(&files);
        if found != self.digest {
            return Err(changed(&folder, &files, &found).hint(format!(
                "review the change, run `{sync}`, and start a new session"
            )));
        }
        Ok(Verified {
            name: self.name.to_owned(),
            folder,
            files,
        })
    }

    fn sync_command(self) -> &'static str {
        if self.is_global {
            "workban sync --global"
        } else {
            "workban sync"
        }
    }
}

/// A digest does not tell which file differs. The newest usually is it, such as a script's own log.
fn changed(folder: &Path, files: &Files, digest: &str) -> Error {
    let paths = files.keys();
    let newest = paths.max_by_key(|path| fs::modified(&folder.join(path)));
    let newest =
        newest.map(|path| format!(", newest file {}", text::one_line(path, MAX_SHOWN_BYTES)));
    Error::refused(format!(
        "its files have changed since its entries were written (digest now {digest:.8}{})",
        newest.unwrap_or_default()
    ))
}

impl Verified {
    /// Returns the handler that has this place among all of the pack's, counted from 1.
    pub fn hook(&self, number: usize) -> Result<Hook> {
        let hook = match self.item(Kind::Hooks.name())? {
            Some(Item::Hooks(hooks)) => number.checked_sub(1).and_then(|it| hooks.get(it).cloned()),
            _ => None,
        };
        hook.ok_or_else(|| lacks(&format!("handler {number}")))
    }

    pub fn server(&self, name: &str) -> Result<Server> {
        match self.item(&format!("{}/{name}", Kind::Server.name()))? {
            Some(Item::Server(server)) => Ok(server),
            _ => Err(lacks(&format!("server `{name}`"))),
        }
    }

    fn item(&self, name: &str) -> Result<Option<Item>> {
        let pattern = glob::Pattern::new(&glob::Pattern::escape(name));
        let config = PackConfig {
            selection: Selection {
                only: pattern.into_iter().collect(),
                skip: Vec::new(),
            },
            ..PackConfig::default()
        };
        let pack = Pack::load(&self.name, self.files.clone(), &config)?;
        Ok(pack.items.into_iter().find(|item| item.name() == name))
    }

    /// Returns the root of the project for a session that has started in `directory`.
    ///
    /// That is the nearest work tree with such a pack, so a submodule belongs to the repo around it.
    pub fn project(&self, directory: &Path) -> PathBuf {
        let roots: Vec<PathBuf> = Repo::around(directory).map(|repo| repo.root).collect();
        let has_pack = |root: &&PathBuf| root.join(REPO_FOLDER).join(&self.name).exists();
        let root = roots.iter().find(has_pack).or(roots.first());
        root.map_or(directory, PathBuf::as_path).to_owned()
    }

    /// Names a script whose `#!` line ends in CR, as `core.autocrlf` makes it. It cannot start here.
    pub fn fault_of_line_endings(&self) -> Option<Error> {
        let has_cr = |bytes: &[u8]| {
            bytes.starts_with(b"#!") && bytes.iter().find(|it| b"\r\n".contains(it)) == Some(&b'\r')
        };
        let mut files = self.files.iter().filter(|_| cfg!(unix));
        let (path, _) =
            files.find(|(_, file)| file.is_executable && has_cr(file.content.bytes()))?;
        let path = text::one_line(path, MAX_SHOWN_BYTES);
        let error = Error::new(format!(
            "{path} of `{}` has CRLF line endings, and cannot start",
            self.name
        ));
        Some(error.hint(format!(
            "add `{REPO_FOLDER}/** -text` to .gitattributes, and check the pack out again"
        )))
    }

    /// Removes the bytecode that Python would run in place of the pack's sources.
    ///
    /// The digest leaves it out. No variable can keep Python from it, since `-I` ignores them all.
    pub fn remove_bytecode(&self) -> Result<()> {
        let is_source = |path: &&String| {
            let mut endings = [".py", ".pyw"].into_iter();
            endings.any(|ending| layout::without_suffix(path, ending).is_some())
        };
        let sources = self.files.keys().filter(is_source);
        let caches: BTreeSet<PathBuf> = sources
            .map(|path| self.folder.join(path).with_file_name("__pycache__"))
            .collect();

        for cache in caches {
            // This removes a link itself, and never what it leads to.
            match fs::if_present(std::fs::remove_dir_all(&cache)) {
                // Another handler, which runs at the same time, has just written to it.
                Err(cause) if cause.kind() == ErrorKind::DirectoryNotEmpty => {}
                removed => drop(removed.cannot("remove", &cache)?),
            }
        }
        Ok(())
    }
}

fn lacks(what: &str) -> Error {
    let what = text::one_line(what, MAX_SHOWN_BYTES);
    Error::refused(format!("it has no {what}")).hint("run `workban sync`")
}
