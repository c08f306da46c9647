//! The layers of Codex's configuration for a start: the system's, the user's and the project's.

use std::path::{Path, PathBuf};

use super::settings::{self, Settings};
use crate::agent::selection::Start;
use crate::base::error::{Error, Result};
use crate::base::fs::real_path;
use crate::base::repo::Repo;

const PROJECT_FOLDER: &str = ".codex";
/// The names of the feature. Older versions used the second, which counts if no file has the first.
const FEATURE_NAMES: [&str; 2] = ["hooks", "codex_hooks"];

/// Whose hooks a folder holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// These need no approval.
    Administrator,
    User,
    Project {
        is_trusted: bool,
    },
}

/// A folder from which Codex takes `hooks.json`, and the hooks in `config.toml`.
pub struct HookFolder {
    pub owner: Owner,
    pub path: PathBuf,
}

pub struct Layers {
    requirements: Settings,
    /// The administrator's file that wins over all others but the requirements.
    managed: Settings,
    /// The files of trusted directories, the deepest first.
    projects: Vec<Settings>,
    pub user: Settings,
    system: Settings,
    pub project: Project,
    pub hook_folders: Vec<HookFolder>,
}

/// What Codex takes for the project.
#[derive(Default)]
pub struct Project {
    pub root: PathBuf,
    /// The root of the work tree, and that of the main checkout, if the two differ.
    pub worktree: Option<Worktree>,
}

pub struct Worktree {
    pub root: PathBuf,
    pub main: PathBuf,
}

impl Project {
    /// Returns the directory under which Codex records its trust.
    pub fn trusted_root(&self) -> &Path {
        match &self.worktree {
            Some(worktree) => &worktree.main,
            None => &self.root,
        }
    }

    /// In a linked worktree, hooks come from the same directory of the main checkout.
    fn hook_folder(&self, directory: &Path) -> PathBuf {
        if let Some(worktree) = &self.worktree
            && let Ok(relative) = directory.strip_prefix(&worktree.root)
        {
            return worktree.main.join(relative).join(PROJECT_FOLDER);
        }
        directory.join(PROJECT_FOLDER)
    }
}

impl Layers {
    /// Reads the layers, and fails if Codex would refuse to start with them.
    pub fn read(start: Start) -> Result<Self> {
        let system_folder = system_folder(start);
        let user_folder = settings::user_folder(start.env);
        let mut layers = Self {
            requirements: Settings::read(system_folder.join("requirements.toml"))?,
            managed: Settings::read(system_folder.join("managed_config.toml"))?,
            projects: Vec::new(),
            user: Settings::of_user(start.env)?,
            system: Settings::read(system_folder.join(settings::FILE))?,
            project: Project::default(),
            hook_folders: Vec::new(),
        };
        layers.project = layers.find_project(&start.env.cwd);

        let real_user_folder = real_path(&user_folder).ok();
        for directory in start.env.cwd.ancestors() {
            let folder = directory.join(PROJECT_FOLDER);
            if folder.is_dir() && real_path(&folder).ok() != real_user_folder {
                layers.add_project_layer(directory)?;
            }
            if directory == layers.project.root {
                break;
            }
        }

        for (owner, path) in [
            (Owner::User, user_folder),
            (Owner::Administrator, system_folder),
        ] {
            layers.hook_folders.push(HookFolder { owner, path });
        }
        Ok(layers)
    }

    fn add_project_layer(&mut self, directory: &Path) -> Result<()> {
        let is_trusted = self.trusts(directory) == Some(true);
        if is_trusted {
            self.projects.push(Settings::of_project(directory)?);
        }
        self.hook_folders.push(HookFolder {
            owner: Owner::Project { is_trusted },
            path: self.project.hook_folder(directory),
        });
        Ok(())
    }

    /// Returns the files that may say what a project is and whether it is trusted.
    fn outside_projects(&self) -> [&Settings; 3] {
        [&self.managed, &self.user, &self.system]
    }

    fn find_project(&self, directory: &Path) -> Project {
        let markers = self
            .outside_projects()
            .into_iter()
            .find_map(|settings| settings.strings("project_root_markers"))
            .unwrap_or_else(|| vec![".git"]);
        let root = directory
            .ancestors()
            .find(|folder| markers.iter().any(|marker| has_marker(folder, marker)))
            .unwrap_or(directory);

        let mut worktree = None;
        if let Some(repo) = Repo::around(directory).next()
            && let Some(main) = repo.main_work_tree()
            && main != repo.root
        {
            worktree = Some(Worktree {
                root: repo.root,
                main,
            });
        }
        Project {
            root: root.to_owned(),
            worktree,
        }
    }

    /// Returns whether Codex trusts a directory of the project, or `None` if it has never asked.
    pub fn trusts(&self, directory: &Path) -> Option<bool> {
        for key in [directory, &self.project.root, self.project.trusted_root()] {
            for settings in self.outside_projects() {
                if let Some(is_trusted) = settings.trusts(key) {
                    return Some(is_trusted);
                }
            }
        }
        None
    }

    /// Fails if the file that decides it turns the hooks feature off.
    pub fn check_feature(&self, start: Start) -> Result<()> {
        let mut configs = vec![&self.managed];
        configs.extend(&self.projects);
        configs.extend([&self.user, &self.system]);

        for files in [vec![&self.requirements], configs] {
            match decide_feature(&files) {
                None => {}
                Some((true, _)) => break,
                Some((false, settings)) => {
                    let file = start.display(&settings.path);
                    return Err(Error::new(format!("{file} turns Codex's hooks off"))
                        .hint(format!("set `hooks = true` under [features] in {file}")));
                }
            }
        }
        Ok(())
    }

    /// Fails if the administrator shuts out the hooks of `owner`.
    pub fn check_policy(&self, owner: Owner) -> Result<()> {
        let is_restricted = self.requirements.content["allow_managed_hooks_only"] == true;
        if !is_restricted || owner == Owner::Administrator {
            return Ok(());
        }

        let file = &self.requirements.path;
        Err(Error::new(format!(
            "`allow_managed_hooks_only` in {} shuts out the hooks of users and projects",
            file.display()
        ))
        .hint(format!(
            "ask your administrator to lift it, or to copy workban's hooks into {}",
            file.with_file_name(super::hook_file::NAME).display()
        )))
    }
}

/// Returns whether the feature is on, and the first of `files` that says so.
fn decide_feature<'a>(files: &[&'a Settings]) -> Option<(bool, &'a Settings)> {
    for name in FEATURE_NAMES {
        for settings in files {
            if let Some(is_on) = settings.feature(name) {
                return Some((is_on, settings));
            }
        }
    }
    None
}

fn has_marker(folder: &Path, marker: &str) -> bool {
    let path = folder.join(marker);
    // Codex passes over the empty `.git` directories that its sandbox leaves behind.
    if marker == ".git" && path.is_dir() {
        return path.join("HEAD").exists();
    }
    path.exists()
}

fn system_folder(start: Start) -> PathBuf {
    match start.env.path("ProgramData") {
        Some(program_data) if cfg!(windows) => program_data.join(r"OpenAI\Codex"),
        _ => PathBuf::from("/etc/codex"),
    }
}
