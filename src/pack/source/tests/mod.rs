mod addresses;
mod fetching;
mod marketplaces;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::*;

/// A home with the repo `acme`, and an environment that knows only where git is.
struct Publisher {
    home: TempDir,
    repo: PathBuf,
    env: Env,
}

impl Publisher {
    fn new() -> Self {
        Self::with_format("sha1")
    }

    fn with_format(format: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let repo = home.path().join("acme");
        fs::create_dir(&repo).unwrap();
        fs::create_dir(home.path().join("tmp")).unwrap();

        let real = Env::capture(None).unwrap();
        let variables = vec![
            ("PATH".into(), real.var_os("PATH").unwrap().into()),
            ("HOME".into(), home.path().into()),
            ("TMPDIR".into(), home.path().join("tmp").into()),
            ("GIT_CONFIG_NOSYSTEM".into(), "1".into()),
        ];
        let env = Env::new(home.path().into(), variables);
        let publisher = Self { home, repo, env };
        publisher.git("config --global user.name Test");
        publisher.git("config --global user.email test@example.com");
        publisher.git(&format!("init -q -b main --object-format={format}"));
        publisher
    }

    fn git(&self, arguments: &str) -> String {
        let output = Command::new(self.env.which("git").unwrap())
            .env_clear()
            .envs(self.env.variables())
            .current_dir(&self.repo)
            .args(arguments.split(' '))
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    fn write(&self, files: &[(&str, &str)]) {
        for (path, text) in files {
            let path = self.repo.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    /// Commits these files, and returns the commit.
    fn publish(&self, files: &[(&str, &str)]) -> String {
        self.write(files);
        self.git("add -A");
        self.commit()
    }

    fn commit(&self) -> String {
        self.git("commit -q --allow-empty -m change");
        self.git("rev-parse HEAD")
    }

    /// Stages an entry that not every platform can have on disk.
    fn stage(&self, mode: &str, path: &str, content: &str) {
        fs::write(self.home.path().join("blob"), content).unwrap();
        let id = self.git("hash-object -w ../blob");
        self.git(&format!(
            "update-index --add --cacheinfo {mode},{id},{path}"
        ));
    }

    fn url(&self) -> String {
        url::Url::from_file_path(&self.repo).unwrap().into()
    }

    fn source(&self, follows: Follows, place: Place) -> GitSource {
        GitSource {
            url: self.url(),
            follows,
            place,
        }
    }

    fn fetch(&self, source: &GitSource, at: Option<&Revision>) -> Result<Fetched> {
        let fetched = fetch(source, at, &self.env, false);
        let left_behind = fs::read_dir(self.env.temp_dir()).unwrap().count();
        assert_eq!(left_behind, 0);
        fetched
    }

    fn fetch_place(&self, place: Place) -> Result<Fetched> {
        self.fetch(&self.source(Follows::DefaultBranch, place), None)
    }
}

fn range(typed: &str) -> Follows {
    Follows::Version(typed.to_owned(), typed.parse().unwrap())
}

fn reference(name: &str) -> Follows {
    Follows::Ref(name.to_owned())
}

fn plugin(name: &str) -> Place {
    Place::Plugin(name.to_owned())
}

fn folder(path: &str) -> Place {
    Place::Folder(path.to_owned())
}

fn paths(files: &Files) -> Vec<&str> {
    files.keys().map(String::as_str).collect()
}

fn text_of<'f>(fetched: &'f Fetched, path: &str) -> &'f str {
    fetched.files[path].content.as_text().unwrap()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, cause: &str) {
    let message = result.unwrap_err().in_one_line();
    assert!(message.contains(cause), "{message}");
}
