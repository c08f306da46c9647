//! A home with the repo `shop`, as the labelled commands assume it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use crate::guard::host::{Child, Entry, Machine};
use crate::guard::path::Flavor;

const FILES: &str = "\
    shop/.git/HEAD shop/README.md shop/CHANGELOG.md shop/notes.txt shop/package.json \
    shop/src/app.py shop/src/util.py shop/docs/guide.md shop/docs/api.md shop/data/prices.csv \
    shop/tests/test_app.py shop/scripts/check.sh shop/packages/ui/index.js shop-old/src/util.py \
    shop-old/docs/guide.md scratch/vendor/lib.py scratch/new.py scratch/notes.md";
/// Other paths of the home and of folders in it, none of which is a link.
const ALIASES: [(&str, &str); 4] = [
    ("S:/", "/shop/src"),
    ("C:/Users/DEVELO~1", ""),
    ("//server/dev", ""),
    ("/System/Volumes/Data/home/dev", ""),
];
const BUMP: &str = "#!/bin/sh\necho 0.2.0 > VERSION\n";

pub struct Fixture {
    flavor: Flavor,
    home: &'static str,
    temp: &'static str,
    work_trees: Vec<String>,
    git_dir: String,
    pub allowed: Vec<glob::Pattern>,
    pub allows_ignored: bool,
    pub is_merging: bool,
    /// How far the clock moves each time that it is read.
    pub tick: Duration,
    ticks: AtomicU32,
    /// The files that can be read, by their absolute paths. Git tracks none of them.
    texts: BTreeMap<String, String>,
}

impl Fixture {
    pub fn new(flavor: Flavor) -> Self {
        let (home, temp) = if flavor == Flavor::Windows {
            ("C:/Users/dev", r"C:\Temp")
        } else {
            ("/home/dev", "/tmp/t")
        };
        let work_trees = vec![format!("{home}/shop"), format!("{home}/linked")];
        Self {
            flavor,
            home,
            temp,
            work_trees,
            git_dir: format!("{home}/shop/.git"),
            allowed: Vec::new(),
            allows_ignored: false,
            is_merging: false,
            tick: Duration::ZERO,
            ticks: AtomicU32::new(0),
            texts: BTreeMap::from([(format!("{home}/shop/scripts/bump.sh"), BUMP.to_owned())]),
        }
    }

    /// The usual home, with these files added to `shop`. A `.gitignore` in its root is obeyed.
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let mut fixture = Self::new(Flavor::Posix);
        for (path, text) in files {
            let path = format!("{}/{path}", fixture.work_trees[0]);
            fixture.texts.insert(path, (*text).to_owned());
        }
        fixture
    }

    fn tracked_files(&self) -> impl Iterator<Item = String> {
        let files = FILES.split_whitespace();
        files.map(|file| format!("{}/{file}", self.home))
    }

    fn files(&self) -> impl Iterator<Item = String> {
        self.tracked_files()
            .chain(self.texts.keys().cloned())
            .chain(["/tmp/t/a".into(), "C:/Temp/a".into()])
    }

    fn is_excluded(&self, root: &str, path: &str) -> bool {
        let Some(rules) = self.texts.get(&format!("{root}/.gitignore")) else {
            return false;
        };

        let name_start = path.rfind('/').map(|slash| slash + 1);
        let is_directory = Some(self.entry(&format!("{root}/{path}")) != Entry::File);
        gix_ignore::parse(rules.as_bytes(), false).any(|(pattern, _, _)| {
            let case = gix_glob::pattern::Case::Sensitive;
            let mode = gix_glob::wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
            pattern.matches_repo_relative_path(path.into(), name_start, is_directory, case, mode)
        })
    }
}

impl Machine for Fixture {
    fn flavor(&self) -> Flavor {
        self.flavor
    }

    fn elapsed(&self) -> Duration {
        self.tick * self.ticks.fetch_add(1, Ordering::Relaxed)
    }

    fn entry(&self, path: &str) -> Entry {
        match self.files().find(|file| {
            file == path || file.starts_with(&format!("{}/", path.trim_end_matches('/')))
        }) {
            _ if path.ends_with("/scratch/srclink") => Entry::Link("../shop/src".into()),
            _ if ALIASES.iter().any(|(alias, _)| alias.starts_with(path)) => Entry::Directory,
            Some(file) if file == path => Entry::File,
            Some(_) => Entry::Directory,
            None => Entry::Missing,
        }
    }

    fn read(&self, path: &str, max_bytes: usize) -> Option<String> {
        let text = self.texts.get(path)?;
        (text.len() <= max_bytes).then(|| text.clone())
    }

    fn list(&self, directory: &str) -> Vec<Child> {
        let mut children = BTreeMap::new();
        for file in self.files() {
            if let Some(below) = file.strip_prefix(&format!("{directory}/")) {
                let name = below.split('/').next().unwrap();
                children.insert(name.to_owned(), below.contains('/'));
            }
        }
        children
            .into_iter()
            .map(|(name, is_directory)| Child { name, is_directory })
            .collect()
    }

    fn is_ignored(&self, root: &str, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        let mut paths = folders.chain([path]);
        paths.any(|path| self.is_excluded(root, path)) && !self.is_tracked(root, path)
    }

    fn is_tracked(&self, root: &str, path: &str) -> bool {
        let folder = format!("{root}/{path}/");
        self.tracked_files()
            .any(|file| format!("{file}/").starts_with(&folder))
    }

    fn allows_ignored(&self) -> bool {
        self.allows_ignored
    }

    fn variable(&self, name: &str) -> Option<&str> {
        [("HOME", self.home), ("TEMP", self.temp)]
            .into_iter()
            .find(|(key, _)| *key == name)
            .map(|(_, value)| value)
    }

    fn work_trees(&self) -> &[String] {
        &self.work_trees
    }

    fn git_dir(&self) -> &str {
        &self.git_dir
    }

    fn usual_spelling(&self, directory: &str) -> Option<String> {
        let (_, below_home) = ALIASES.iter().find(|(alias, _)| *alias == directory)?;
        Some(format!("{}{below_home}", self.home))
    }

    fn is_merging(&self, directory: &str) -> bool {
        self.is_merging && directory.starts_with(&self.work_trees[0])
    }

    fn allowed(&self) -> &[glob::Pattern] {
        &self.allowed
    }
}
