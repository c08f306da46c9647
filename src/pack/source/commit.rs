//! Reads a fetched commit without a checkout, so that no filter runs and no byte is converted.

use std::io::{self, BufRead, BufReader, Read as _, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use super::git::{Scratch, cannot_run};
use super::tree::Tree;
use crate::base::error::{Error, Result};
use crate::pack::folder::Read;
use crate::pack::listing::{self, Entry, Listing, MAX_ENTRIES};
use crate::pack::{File, Files};

const MAX_LINK_BYTES: u64 = 4096;
/// So many ids fit into the smallest pipe, of 4 KiB, so that asking never waits for git's answers.
const BLOBS_ASKED_AT_ONCE: usize = 60;

pub(super) struct Commit<'e> {
    id: String,
    /// `git cat-file --batch`. It comes before the repo, so that it ends before that is removed.
    objects: Process,
    repo: Scratch<'e>,
}

struct Object {
    id: String,
    kind: String,
    bytes: Vec<u8>,
}

struct Blob {
    id: String,
    size: u64,
    is_executable: bool,
}

/// A git that is read as it runs, and is ended when it is no longer needed.
struct Process {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Process {
    fn start(mut command: Command) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let started = command.stderr(Stdio::null()).spawn();
        let mut child = started.map_err(|cause| cannot_run(&cause))?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok(Self { child, output })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl<'e> Commit<'e> {
    /// Returns `None` if the repo lacks that commit.
    pub fn open(repo: Scratch<'e>, id: &str) -> Result<Option<Self>> {
        let mut commit = Self {
            id: id.to_owned(),
            objects: Process::start(repo.git(&["cat-file", "--batch", "--follow-symlinks"]))?,
            repo,
        };
        let found = commit.object(&format!("{id}^{{commit}}"), id)?;
        Ok(found.map(|_| commit))
    }

    /// Reads the object that git knows as `name`. `path` is what an error calls it.
    fn object(&mut self, name: &str, path: &str) -> Result<Option<Object>> {
        self.ask(&format!("{name}\n"))?;
        self.next_object(path)
    }

    /// Asks for one object on each line.
    fn ask(&mut self, lines: &str) -> Result<()> {
        let input = self.objects.child.stdin.as_mut().expect("it is piped");
        let written = input.write_all(lines.as_bytes());
        written.map_err(|cause| unreadable(&cause))
    }

    fn next_object(&mut self, path: &str) -> Result<Option<Object>> {
        let output = &mut self.objects.output;
        let mut header = String::new();
        output
            .read_line(&mut header)
            .map_err(|cause| unreadable(&cause))?;

        // The answer is `ID KIND SIZE`, `NAME missing`, or `CAUSE SIZE` for a link that leads nowhere.
        let Some((about, size)) = header.trim_end().rsplit_once(' ') else {
            return Err(unreadable(&io::ErrorKind::UnexpectedEof.into()));
        };
        let Ok(size) = size.parse() else {
            return Ok(None);
        };
        listing::check_size(size, path)?;
        let mut bytes = vec![0; usize::try_from(size).expect("it is within the limit") + 1];
        output
            .read_exact(&mut bytes)
            .map_err(|cause| unreadable(&cause))?;
        bytes.pop();

        Ok(about.split_once(' ').map(|(id, kind)| Object {
            id: id.to_owned(),
            kind: kind.to_owned(),
            bytes,
        }))
    }

    fn at(&mut self, path: &str, kind: &str) -> Result<Option<Object>> {
        let name = match path {
            "" => format!("{}^{{tree}}", self.id),
            _ => format!("{}:{path}", self.id),
        };
        Ok(self.object(&name, path)?.filter(|it| it.kind == kind))
    }

    fn blob(&mut self, id: &str, path: &str) -> Result<Vec<u8>> {
        self.ask(&format!("{id}\n"))?;
        self.next_blob(path)
    }

    fn next_blob(&mut self, path: &str) -> Result<Vec<u8>> {
        let object = self.next_object(path)?.map(|object| object.bytes);
        object.ok_or_else(|| unreadable(&io::ErrorKind::NotFound.into()))
    }

    /// Lists a tree as git prints it, so that one without end is refused early.
    fn list(&mut self, tree: &str, depth: &[&str]) -> Result<Listing<Blob>> {
        let mut command = self.repo.git(&["ls-tree", "-l", "-z"]);
        command.args(depth).arg(tree);
        let mut git = Process::start(command)?;

        let mut listing = Listing::new();
        for (index, line) in (&mut git.output).split(0).enumerate() {
            let bytes = line.map_err(|cause| unreadable(&cause))?;
            let line = String::from_utf8_lossy(&bytes);
            let (about, path) = line.split_once('\t').unwrap_or_default();
            if index == MAX_ENTRIES {
                return Err(listing::too_many_files(path));
            }
            if path.split('/').any(listing::is_litter) {
                continue;
            }
            let entry = match str::from_utf8(&bytes) {
                Ok(_) => self.entry(about, path)?,
                Err(_) => Entry::Unusable(listing::NOT_UTF8.to_owned()),
            };
            listing.insert(path.to_owned(), entry);
        }

        match git.child.wait() {
            Ok(status) if status.success() => Ok(listing),
            _ => Err(unreadable(&io::ErrorKind::InvalidData.into())),
        }
    }

    /// Reads `MODE KIND ID SIZE`.
    fn entry(&mut self, about: &str, path: &str) -> Result<Entry<Blob>> {
        let fields: Vec<&str> = about.split_whitespace().collect();
        let [mode, kind, id, size] = fields[..] else {
            return Err(unreadable(&io::ErrorKind::InvalidData.into()));
        };
        Ok(match (mode, kind, size.parse()) {
            (_, "tree", _) => Entry::Folder,
            (_, "commit", _) => Entry::Unusable("a submodule, which is not fetched".to_owned()),
            ("120000", _, Ok(..=MAX_LINK_BYTES)) => {
                Entry::Link(String::from_utf8_lossy(&self.blob(id, path)?).into_owned())
            }
            ("100644" | "100755", _, Ok(size)) => Entry::File(Blob {
                id: id.to_owned(),
                size,
                is_executable: mode == "100755",
            }),
            _ => Entry::Unusable("not a regular file".to_owned()),
        })
    }
}

impl Tree for Commit<'_> {
    fn names(&mut self) -> Result<Vec<String>> {
        Ok(self.list(&self.id.clone(), &[])?.into_keys().collect())
    }

    fn file(&mut self, path: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.at(path, "blob")?.map(|object| object.bytes))
    }

    fn folder(&mut self, path: &str) -> Result<Option<Read>> {
        let Some(tree) = self.at(path, "tree")? else {
            return Ok(None);
        };
        let listing = self.list(&tree.id, &["-r", "-t"])?;
        let resolved = listing::resolve(&listing, &|_| true)?;

        let mut total = 0;
        for (path, blob) in &resolved.files {
            total += blob.size;
            listing::check_size(total, path)?;
        }

        let mut files = Files::new();
        let blobs = Vec::from_iter(resolved.files);
        for batch in blobs.chunks(BLOBS_ASKED_AT_ONCE) {
            let lines = batch.iter().flat_map(|(_, blob)| [&blob.id, "\n"]);
            self.ask(&lines.collect::<String>())?;
            for (path, blob) in batch {
                let file = File {
                    content: self.next_blob(path)?.into(),
                    is_executable: blob.is_executable,
                };
                files.insert(path.clone(), file);
            }
        }
        let faults = resolved.faults;
        Ok(Some(Read { files, faults }))
    }
}

fn unreadable(cause: &io::Error) -> Error {
    Error::new(format!("cannot read what git has fetched: {cause}"))
}
